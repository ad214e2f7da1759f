// Gives the allocation checker a small loop, first allocated rightly and then with one fault after another.
#include "sass/check/check.h"
#include <stdio.h>

#define FAULTS(X)                                                                                                      \
    X(NONE)                                                                                                            \
    X(WRONG_REGISTER) X(OVERWRITTEN_IN_LOOP) X(LOST_SWAP) X(SHARED_SLOT) X(LIVE_ACROSS_CALL) X(ODD_PAIR) X(PAST_LIMIT)
#define ENUMERATE(name) name,
#define NAME(name) #name,
typedef enum { FAULTS(ENUMERATE) FAULT_COUNT } Fault;

enum { START = 1, KEPT, COUNTER, NEXT, LOW, HIGH, VALUE_COUNT, LIMIT = 32 };

static SassOperand in(SassSlot slot, SassValue value, unsigned reg) {
    return (SassOperand){value, SASS_REGISTER, slot, reg, 1};
}
static SassOperand spilled(SassSlot slot, SassValue value) { return (SassOperand){value, SASS_SPILLED, slot, 0, 1}; }

static SassInst *add(SassFunction *function, SassBlock *block, SassOp op, unsigned results, const SassOperand *operands,
                     size_t count) {
    SassInst *inst = sass_new_inst(function, op, results, count);
    memcpy(inst->operands, operands, count * sizeof *operands);
    array_push(function->arena, &block->insts, inst);
    return inst;
}

#define ADD(block, op, results, ...)                                                                                   \
    add(function, block, op, results, (SassOperand[]){__VA_ARGS__},                                                    \
        sizeof((SassOperand[]){__VA_ARGS__}) / sizeof(SassOperand))
#define D(value, reg) in(SASS_SLOT_D, value, reg)
#define B(value, reg) in(SASS_SLOT_B, value, reg)

static void build_and_check(Context *context, void *argument) {
    Fault fault = *(Fault *)argument;
    SassFunction *function = &(SassFunction){.context = context, .arena = &context->arena, .register_limit = LIMIT};
    array_extend(function->arena, &function->values, VALUE_COUNT)[KEPT].spill_offset = fault == SHARED_SLOT ? 0 : 4;
    SassBlock *blocks = arena_new_array(function->arena, SassBlock, 3), *entry = blocks, *loop = blocks + 1,
              *after = blocks + 2;
    for (uint32_t i = 0; i < 3; i++) blocks[i].index = i, array_push(function->arena, &function->blocks, &blocks[i]);
    array_push(function->arena, &loop->predecessors, entry);
    array_push(function->arena, &loop->predecessors, loop);
    array_push(function->arena, &after->predecessors, loop);

    ADD(entry, SASS_MOV, 1, D(START, 2));
    ADD(entry, SASS_MOV, 1, D(KEPT, 3));
    if (fault != LOST_SWAP) ADD(entry, SASS_SWAP, 2, D(KEPT, 2), D(START, 3));
    ADD(loop, SASS_PHI, 1, D(COUNTER, 4), in(SASS_SLOT_FREE, START, 3),
        in(SASS_SLOT_FREE, NEXT, fault == OVERWRITTEN_IN_LOOP ? 2 : 5));
    ADD(loop, SASS_IADD3, 1, D(NEXT, fault == OVERWRITTEN_IN_LOOP ? 2 : 5), in(SASS_SLOT_A, COUNTER, 4), B(KEPT, 2));
    ADD(after, SASS_MOVE, 1, spilled(SASS_SLOT_D, KEPT), in(SASS_SLOT_FREE, KEPT, fault == WRONG_REGISTER ? 5 : 2));
    ADD(after, SASS_MOVE, 1, spilled(SASS_SLOT_D, NEXT), in(SASS_SLOT_FREE, NEXT, 5));
    ADD(after, SASS_CALL_SYSTEM, 0, in(SASS_SLOT_FREE, NEXT, 5));
    if (fault != LIVE_ACROSS_CALL) ADD(after, SASS_MOVE, 1, D(KEPT, 2), spilled(SASS_SLOT_FREE, KEPT));
    unsigned pair = fault == ODD_PAIR ? 7 : fault == PAST_LIMIT ? LIMIT : 6;
    SassInst *product =
        ADD(after, SASS_IMAD_WIDE, 2, D(LOW, pair), D(HIGH, pair + 1), in(SASS_SLOT_A, KEPT, 2), B(KEPT, 2));
    product->operands[0].width = 2, product->operands[1].width = 0;
    sass_check_allocation(function);
}

int main(void) {
    static const char *const names[] = {FAULTS(NAME)};
    Options options = options_default();
    for (Fault fault = NONE; fault < FAULT_COUNT; fault++) {
        Context *context = context_create(&options);
        bool is_accepted = context_run(context, build_and_check, &fault) == CONTEXT_OK;
        printf("%s: %s", names[fault], is_accepted ? "accepted\n" : context_log(context));
        context_destroy(context);
    }
}
