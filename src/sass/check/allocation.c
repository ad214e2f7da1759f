// The allocation checker runs the function on names instead of numbers: each register and stack slot holds the name of
// the value last put there. Where paths join, a place keeps its name only if all of them agree. Once nothing changes
// any more, every source must find its own name in the place that it was given. It uses no liveness and no dominance.
#include "sass/check/check.h"

enum {
    FIRST_PREDICATE = SASS_RZ + 1,
    FIRST_UNIFORM = FIRST_PREDICATE + SASS_PT + 1,
    FIRST_SLOT = FIRST_UNIFORM + SASS_URZ + 1
};
#define NO_PLACE UINT32_MAX

typedef struct {
    const SassFunction *function;
    uint32_t place_count;
    SassValue **exits; // what each place holds after each block; null until a path reaches it
    SassValue *held, *edge;
    bool is_final; // mistakes are reported
} Checker;

static _Noreturn void fail(const Checker *checker, const SassBlock *block, const SassInst *inst,
                           const SassOperand *operand, const char *problem) {
    Context *context = checker->function->context;
    Text text = {.arena = &context->arena};
    sass_print_inst(inst, true, &text);
    diagnostic_internal(context, "register allocation: in block %u, operand %td (value %u) of `%s` %s", block->index,
                        operand - inst->operands, operand->value, text_string(&text), problem);
}

static bool is_named(const SassOperand *operand) { return sass_has_value(operand) || operand->kind == SASS_SPILLED; }

static uint32_t place_of(const Checker *checker, const SassOperand *operand) {
    switch (operand->kind) {
    case SASS_REGISTER: return operand->reg;
    case SASS_PREDICATE: return FIRST_PREDICATE + operand->reg % (SASS_PT + 1);
    case SASS_UNIFORM: return FIRST_UNIFORM + operand->reg % (SASS_URZ + 1);
    case SASS_SPILLED: return FIRST_SLOT + checker->function->values.items[operand->value].spill_offset / 4;
    default: return NO_PLACE;
    }
}

static void check_source(const Checker *checker, const SassValue *held, const SassBlock *block, const SassInst *inst,
                         const SassOperand *source) {
    if (!checker->is_final || !is_named(source)) return;
    SassValue found = held[place_of(checker, source)];
    if (found == source->value) return;
    Arena *arena = &checker->function->context->arena;
    fail(checker, block, inst, source,
         found ? arena_format(arena, "finds value %u in its place", found) : "is not in its place on every path");
}

static void define(const Checker *checker, SassValue *held, const SassOperand *result) {
    uint32_t place = place_of(checker, result);
    if (place != NO_PLACE) held[place] = is_named(result) ? result->value : 0;
}

static const char *misplacement(const Checker *checker, const SassInst *inst, const SassOperand *operand) {
    uint32_t limit = operand->kind == SASS_REGISTER  ? checker->function->register_limit
                     : operand->kind == SASS_UNIFORM ? SASS_URZ
                                                     : SASS_PT;
    if (operand->reg >= limit) return "is beyond the register limit";
    if (operand->kind == SASS_REGISTER && operand->reg == SASS_STACK_POINTER) return "is in the stack pointer";
    if (operand->width > 1 && operand->reg % (operand->width < 4 ? operand->width : 4))
        return "starts a misaligned group";
    for (uint32_t i = 1; i < operand->width; i++)
        if (operand[i].kind != operand->kind || operand[i].reg != operand->reg + i)
            return "starts a group that is not consecutive";
    bool is_result = operand < inst->operands + inst->result_count;
    sass_for_each_result (result, inst) {
        if (result >= operand || place_of(checker, result) != place_of(checker, operand)) continue;
        if (is_result) return "shares a register with another result";
        if (operand->slot == SASS_SLOT_KEEP) return NULL;
        if (sass_is(inst, SASS_EARLY_RESULT)) return "is overwritten by a result before it is read";
    }
    return operand->slot == SASS_SLOT_KEEP && !is_result ? "is not in the register of the result" : NULL;
}

static void check_places(const Checker *checker, const SassBlock *block, const SassInst *inst) {
    sass_for_each_operand (operand, inst) {
        const char *problem = sass_has_value(operand) ? misplacement(checker, inst, operand) : NULL;
        if (problem) fail(checker, block, inst, operand, problem);
    }
}

static void run_inst(Checker *checker, const SassBlock *block, const SassInst *inst) {
    SassValue *held = checker->held;
    if (checker->is_final) check_places(checker, block, inst);
    if (inst->op == SASS_PHI) return;
    sass_for_each_source (source, inst) check_source(checker, held, block, inst, source);
    if (inst->op == SASS_SWAP) {
        SassValue *first = &held[place_of(checker, &inst->operands[0])],
                  *second = &held[place_of(checker, &inst->operands[1])];
        SassValue kept = *first;
        *first = *second, *second = kept;
        return;
    }
    if (sass_is_call(inst)) {
        memset(held, 0, sass_clobbered_registers(inst) * sizeof *held);
        memset(held + FIRST_PREDICATE, 0, (FIRST_SLOT - FIRST_PREDICATE) * sizeof *held);
    }
    sass_for_each_result (result, inst) define(checker, held, result);
}

// A block's phis are one parallel copy on each edge into it.
static void run_edge(Checker *checker, const SassBlock *block, uint32_t edge, const SassValue *before) {
    memcpy(checker->edge, before, checker->place_count * sizeof *before);
    uint32_t count = sass_phi_count(block);
    for (uint32_t i = 0; i < count; i++) {
        const SassInst *phi = block->insts.items[i];
        check_source(checker, before, block, phi, &phi->operands[1 + edge]);
        define(checker, checker->edge, &phi->operands[0]);
    }
}

// Returns whether what the block leaves behind has changed.
static bool run_block(Checker *checker, const SassBlock *block) {
    size_t size = checker->place_count * sizeof(SassValue);
    bool is_reached = block == checker->function->blocks.items[0];
    memset(checker->held, 0, size);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const SassValue *before = checker->exits[block->predecessors.items[i]->index];
        if (!before) continue;
        run_edge(checker, block, i, before);
        for (uint32_t place = 0; place < checker->place_count; place++)
            checker->held[place] =
                !is_reached || checker->held[place] == checker->edge[place] ? checker->edge[place] : 0;
        is_reached = true;
    }
    if (!is_reached) return false;
    array_for_each (inst, &block->insts) run_inst(checker, block, *inst);
    SassValue **after = &checker->exits[block->index];
    if (*after && !memcmp(*after, checker->held, size)) return false;
    if (!*after) *after = arena_allocate(&checker->function->context->scratch, size);
    memcpy(*after, checker->held, size);
    return true;
}

void sass_check_allocation(const SassFunction *function) {
    Arena *scratch = &function->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Checker checker = {function, FIRST_SLOT, arena_new_array(scratch, SassValue *, function->blocks.count)};
    array_for_each (block, &function->blocks)
        array_for_each (inst, &(*block)->insts)
            sass_for_each_operand (operand, *inst) {
                uint32_t place = place_of(&checker, operand);
                if (place != NO_PLACE && place >= checker.place_count) checker.place_count = place + 1;
            }
    checker.held = arena_new_array(scratch, SassValue, checker.place_count);
    checker.edge = arena_new_array(scratch, SassValue, checker.place_count);
    for (bool changed = true; changed;) {
        changed = false;
        array_for_each (block, &function->blocks) changed |= run_block(&checker, *block);
    }
    checker.is_final = true;
    array_for_each (block, &function->blocks) run_block(&checker, *block);
    arena_release(scratch, mark);
}
