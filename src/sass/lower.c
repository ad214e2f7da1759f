// After allocation: turns the stand-ins into real instructions, and opens and closes the frame.
#include "sass/passes.h"

typedef struct {
    SassFunction *function;
    SassInstArray written;
    SourceLocation location;
} Lowering;

static SassInst *add(Lowering *lowering, const SassForm *form) {
    SassInst *inst = sass_build(lowering->function, form, lowering->location);
    array_push(lowering->function->arena, &lowering->written, inst);
    return inst;
}

#define ADD(lowering, ...) add(lowering, &(SassForm){__VA_ARGS__})

static SassOperand stack_pointer(void) { return sass_fixed(SASS_REGISTER, SASS_STACK_POINTER); }

static SassOperand register_pair(unsigned first) {
    return (SassOperand){.kind = SASS_REGISTER, .reg = first, .width = 2};
}

// Makes the last instruction, an access of one word, that of two if this is the other half.
static bool widen_access(Lowering *lowering, const SassForm *form) {
    SassInst *last = lowering->written.count ? array_last(&lowering->written) : NULL;
    if (!last || !last->is_spill || last->op != form->op || last->offset != (form->offset ^ 4)) return false;
    SassSlot slot = form->op == SASS_STL ? SASS_SLOT_B : SASS_SLOT_D;
    unsigned reg = form->slots[slot].reg;
    if (sass_operand(last, slot)->reg != (reg ^ 1) || reg % 2 != form->offset / 4 % 2U) return false;
    SassForm wide = *form;
    wide.bits = (last->bits == form->bits ? form->bits : SASS_EVICT_NORMAL) & ~SASS_AT(73, 7);
    wide.bits |= SASS_AT(73, SASS_SIZE_64);
    wide.offset &= ~7;
    wide.slots[slot] = register_pair(reg & ~1U);
    lowering->written.count--;
    add(lowering, &wide)->space = IR_SPACE_LOCAL;
    return true;
}

static void access_slot(Lowering *lowering, SassForm form, SassValue value) {
    form.bits |= SASS_AT(73, SASS_SIZE_32);
    form.a = stack_pointer();
    form.offset = (int32_t)lowering->function->values.items[value].spill_offset;
    *(form.op == SASS_STL ? &lowering->function->spill_store_bytes : &lowering->function->spill_load_bytes) += 4;
    if (widen_access(lowering, &form)) return;
    SassInst *access = add(lowering, &form);
    access->space = IR_SPACE_LOCAL;
    access->is_spill = true;
}

static void lower_move(Lowering *lowering, const SassInst *move) {
    SassOperand to = sass_physical(move->operands[0]), from = sass_physical(move->operands[1]);
    if (to.kind == SASS_SPILLED)
        access_slot(lowering, (SassForm){SASS_STL, SASS_EVICT_NORMAL, .b = from}, to.value);
    else if (from.kind == SASS_SPILLED)
        access_slot(lowering,
                    (SassForm){SASS_LDL, move->is_last_load ? SASS_EVICT_LAST_USE : SASS_EVICT_NORMAL, .d = to},
                    from.value);
    else if (to.kind == SASS_PREDICATE)
        ADD(lowering, SASS_PLOP3, SASS_PREDICATE_TABLE(SASS_A), .p = to, .x = from, .y = sass_truth(true),
            .z = sass_truth(true));
    else
        ADD(lowering, SASS_MOV, .d = to, .b = from);
}

static void lower_swap(Lowering *lowering, SassOperand left, SassOperand right) {
    for (unsigned step = 0; step < 3; step++) {
        SassOperand to = step == 1 ? right : left;
        if (left.kind == SASS_PREDICATE)
            ADD(lowering, SASS_PLOP3, SASS_PREDICATE_TABLE(SASS_A ^ SASS_B), .p = to, .x = left, .y = right,
                .z = sass_truth(true));
        else
            ADD(lowering, SASS_LOP3, SASS_TABLE(SASS_A ^ SASS_B), .d = to, .a = left, .b = right, .c = sass_zero());
    }
}

// Around a few instructions that may split the warp. A BSSY with no target ends at the next BSYNC.
static void add_barrier(Lowering *lowering, SassOp op, unsigned barrier) {
    ADD(lowering, op, .d = sass_fixed(SASS_BARRIER, barrier));
}

static void lower_reduction(Lowering *lowering, const SassInst *inst) {
    SassOperand result = sass_fixed(SASS_UNIFORM, SASS_REDUCE_REGISTER);
    const SassOperand *mask = sass_operand(inst, SASS_SLOT_B);
    if (mask) {
        add_barrier(lowering, SASS_BSSY, SASS_BRIEF_BARRIER);
        ADD(lowering, SASS_WARPSYNC, SASS_BIT(85), .a = sass_physical(*mask));
    }
    ADD(lowering, SASS_REDUX, inst->bits, .d = result, .a = sass_physical(inst->operands[1]));
    ADD(lowering, SASS_MOV, .d = sass_physical(inst->operands[0]), .b = result);
    if (mask) add_barrier(lowering, SASS_BSYNC, SASS_BRIEF_BARRIER);
}

static void lower_call(Lowering *lowering, const SassInst *inst) {
    const SassOperand *address = sass_operand(inst, SASS_SLOT_A);
    if (inst->rejoins) add_barrier(lowering, SASS_BSSY, SASS_CALL_BARRIER);
    ADD(lowering, SASS_LEPC,
        .d = register_pair(inst->op == SASS_CALL_SYSTEM ? SASS_SYSTEM_RETURN_ADDRESS : SASS_RETURN_ADDRESS));
    ADD(lowering, inst->op, .a = address ? sass_physical(*address) : (SassOperand){0})->callee = inst->callee;
    if (inst->rejoins) add_barrier(lowering, SASS_BSYNC, SASS_CALL_BARRIER);
}

static void move_stack_pointer(Lowering *lowering, int32_t bytes) {
    if (bytes)
        ADD(lowering, SASS_IADD3, .d = stack_pointer(), .a = stack_pointer(), .b = sass_immediate(bytes),
            .c = sass_zero());
}

static void open_frame(Lowering *lowering) {
    SassFunction *function = lowering->function;
    bool uses_stack =
        function->frame_bytes || function->calls_system || function->calls_table || function->source->slots.count > 1;
    array_for_each (callee, &function->callees) uses_stack |= !(*callee)->is_compiled || (*callee)->uses_stack;
    function->uses_stack = uses_stack;
    function->frame_bytes = (uint32_t)bits_align_up(function->frame_bytes, SASS_STACK_ALIGNMENT);
    if (uses_stack && function->source->is_kernel)
        ADD(lowering, SASS_MOV, .d = stack_pointer(), .b = sass_constant(0, SASS_BANK0_STACK));
    move_stack_pointer(lowering, -(int32_t)function->frame_bytes);
    if (function->frame_alignment <= SASS_STACK_ALIGNMENT) return;
    ADD(lowering, SASS_LOP3, SASS_TABLE(SASS_A & SASS_B), .d = stack_pointer(), .a = stack_pointer(),
        .b = sass_immediate(-function->frame_alignment), .c = sass_zero());
    function->frame_bytes += function->frame_alignment;
}

static void lower_inst(Lowering *lowering, SassInst *inst) {
    SassFunction *function = lowering->function;
    lowering->location = inst->location;
    switch (inst->op) {
    case SASS_PHI:
    case SASS_ENTRY:
    case SASS_NOP: break;
    case SASS_MOVE: lower_move(lowering, inst); break;
    case SASS_SWAP: lower_swap(lowering, sass_physical(inst->operands[0]), sass_physical(inst->operands[1])); break;
    case SASS_REDUCE: lower_reduction(lowering, inst); break;
    case SASS_CALL:
    case SASS_CALL_TABLE:
    case SASS_CALL_SYSTEM: lower_call(lowering, inst); break;
    case SASS_RET:
        move_stack_pointer(lowering, (int32_t)function->frame_bytes);
        ADD(lowering, SASS_RET, .a = register_pair(SASS_RETURN_ADDRESS));
        break;
    default:
        if (inst->is_incoming) inst->offset += (int32_t)function->frame_bytes;
        array_push(function->arena, &lowering->written, inst);
    }
}

void sass_lower(SassFunction *function) {
    Lowering lowering = {function, .location = function->source->location};
    array_for_each (each, &function->blocks) {
        SassBlock *block = *each;
        lowering.written = (SassInstArray){0};
        array_reserve(function->arena, &lowering.written, block->insts.count + 2);
        if (!block->index) open_frame(&lowering);
        array_for_each (inst, &block->insts) lower_inst(&lowering, *inst);
        array_discard(function->arena, &block->insts);
        block->insts = lowering.written;
        function->context->work += block->insts.count;
    }
}
