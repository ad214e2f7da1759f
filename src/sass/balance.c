// Shares the simplest integer work between the two pipes that can do it. Each takes an integer instruction every other
// cycle, and the multiplier's also does half of the float arithmetic. Where the other is the busier over a short
// stretch, its moves, shifts and sums become multiply-adds.
#include "sass/passes.h"
#include "sass/sm90/timing.h"

static bool is_rz(SassOperand operand) { return operand.kind == SASS_REGISTER && operand.reg == SASS_RZ; }

// A selection that leaves one of its choices in place is a guarded move of the other. A guard is read much earlier than
// a source, so this pays only if the predicate was set a while ago.
static bool as_guarded_move(const SassInstArray *insts, uint32_t position, SassForm *result) {
    enum { GUARD_DISTANCE = SASS_GUARD_LATENCY / 2 };
    const SassInst *inst = insts->items[position];
    if (inst->op != SASS_SEL || position < GUARD_DISTANCE) return false;
    SassForm form = sass_form_of(inst);
    bool keeps_a = form.a.reg == form.d.reg, keeps_b = form.b.kind == SASS_REGISTER && form.b.reg == form.d.reg;
    if (form.guard.kind || form.b.kind == SASS_UNIFORM || keeps_a == keeps_b) return false;
    for (uint32_t i = position - GUARD_DISTANCE; i < position; i++)
        sass_for_each_result (earlier, insts->items[i])
            if (earlier->kind == SASS_PREDICATE && earlier->reg == form.x.reg) return false;
    *result = (SassForm){SASS_IMAD,
                         .d = sass_physical(form.d),
                         .a = sass_zero(),
                         .b = sass_zero(),
                         .c = sass_physical(keeps_a ? form.b : form.a),
                         .guard = sass_physical(keeps_a ? sass_negate(form.x) : form.x)};
    return true;
}

// The same operation in the multiplier's pipe, if there is one.
static bool as_multiplication(const SassInst *inst, SassForm *result) {
    if ((inst->op != SASS_MOV && inst->op != SASS_IADD3 && inst->op != SASS_SHF && inst->op != SASS_LEA) ||
        inst->result_count != 1)
        return false;
    SassForm form = sass_form_of(inst);
    for (unsigned slot = 0; slot < SASS_SLOT_FREE; slot++) form.slots[slot] = sass_physical(form.slots[slot]);
    *result = (SassForm){SASS_IMAD, .d = form.d, .a = form.a, .c = form.b, .x = form.x, .guard = form.guard};
    if (form.a.negate || form.b.kind == SASS_UNIFORM) return false;
    switch (inst->op) {
    case SASS_MOV: result->a = result->b = sass_zero(); return true;
    case SASS_SHF:
        result->b = sass_immediate(1U << form.b.value % 32);
        result->c = sass_zero();
        return form.bits == SASS_SHIFT_U32 && form.b.kind == SASS_IMMEDIATE && form.b.value < 32;
    case SASS_LEA:
        result->b = sass_immediate(1U << sass_field(form.bits, 75, 5));
        return !(form.bits & (SASS_HIGH | SASS_EXTENDED)) && form.b.kind == SASS_REGISTER;
    default:
        if (!is_rz(form.c) || (form.y.kind && form.y.reg != SASS_PT)) return false;
        if (form.b.kind != SASS_REGISTER) {
            *result = (SassForm){SASS_VIADD, .d = form.d, .a = form.a, .b = form.b, .guard = form.guard};
            return !form.bits && !form.b.negate;
        }
        result->b = sass_immediate(1);
        result->bits = form.bits;
        return true;
    }
}

static void balance_block(SassFunction *function, SassInstArray *insts) {
    static const int8_t loads[SASS_UNIT_COUNT] = {
        [SASS_UNIT_ALU] = 2, [SASS_UNIT_FMA] = -1, [SASS_UNIT_MULTIPLY] = -2, [SASS_UNIT_WIDE] = -4};
    enum { LOOK_AHEAD = 8, MEMORY = 16 };
    int excess = 0;
    for (uint32_t i = 0; i < insts->count + LOOK_AHEAD; i++) {
        if (i < insts->count) excess = MAX(-MEMORY, MIN(MEMORY, excess + loads[sass_ops[insts->items[i]->op].unit]));
        SassForm form;
        uint32_t at = i - LOOK_AHEAD;
        if (i < LOOK_AHEAD || excess < 3) continue;
        if (!as_multiplication(insts->items[at], &form) && !as_guarded_move(insts, at, &form)) continue;
        insts->items[at] = sass_replace(function, insts->items[at], &form);
        excess -= 4;
    }
}

void sass_balance_pipes(SassFunction *function) {
    array_for_each (block, &function->blocks) balance_block(function, &(*block)->insts);
}
