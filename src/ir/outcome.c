// What the enclosing branches have decided. A condition keeps the blocks that its latest branch leads to, and is
// decided wherever one of those dominates. A comparison may also follow from the latest one on the same operands.
#include "ir/fold.h"

enum { DEEPEST_CONDITION = 2 };

// All constants count as one operand.
static uint64_t operands_key(const IrBuilder *builder, IrValue left, IrValue right) {
    return ir_is_constant(builder, right) ? map_pair_key(left, 0) : map_pair_key(MIN(left, right), MAX(left, right));
}

// A conjunction that holds, or a disjunction that fails, decides its operands too.
static void record(IrBuilder *builder, IrValue condition, bool outcome, IrBlockId block, unsigned depth) {
    IrDraft *draft = builder->draft;
    uint64_t *blocks = map_slot(draft->arena, &draft->outcomes, condition);
    *blocks = outcome ? map_pair_key(block, (uint32_t)*blocks) : map_pair_key((uint32_t)(*blocks >> 32), block);
    const IrInst *inst = ir_built(builder, condition);
    if (inst->op == IR_COMPARE)
        map_put(draft->arena, &draft->outcomes, operands_key(builder, inst->operands[0], inst->operands[1]), condition);
    if (!depth || inst->op != (outcome ? IR_AND : IR_OR)) return;
    record(builder, inst->operands[0], outcome, block, depth - 1);
    record(builder, inst->operands[1], outcome, block, depth - 1);
}

void draft_record_branch(IrBuilder *builder, IrValue condition, IrBlockId first_way) {
    record(builder, condition, true, first_way, DEEPEST_CONDITION);
    record(builder, condition, false, first_way + 1, DEEPEST_CONDITION);
}

int draft_outcome(const IrBuilder *builder, IrValue condition) {
    const IrInst *inst = ir_built(builder, condition);
    if (inst->op == IR_CONSTANT || inst->op == IR_UNDEFINED) return (int)inst->operands[0];
    uint64_t blocks = map_get(&builder->draft->outcomes, condition);
    if (blocks >> 32 && draft_dominates(builder, (IrBlockId)(blocks >> 32), draft_current(builder))) return 1;
    if ((IrBlockId)blocks && draft_dominates(builder, (IrBlockId)blocks, draft_current(builder))) return 0;
    return -1;
}

static bool has_order(unsigned condition) { return !(condition & IR_LESS) != !(condition & IR_GREATER); }

static __int128 bound_of(const IrBuilder *builder, IrValue constant, bool is_unsigned) {
    const IrInst *inst = ir_built(builder, constant);
    return is_unsigned ? (__int128)ir_constant_bits(inst) : ir_constant_signed(inst);
}

// How a value can compare with `bound`, if its comparison with another one, `known_bound`, has one of the `outcomes`.
static unsigned move_bound(unsigned outcomes, __int128 known_bound, __int128 bound) {
    unsigned away = known_bound < bound ? IR_LESS : IR_GREATER, toward = away ^ IR_NOT_EQUAL;
    return outcomes & toward ? IR_ORDERED : away;
}

unsigned draft_possible_outcomes(const IrBuilder *builder, unsigned condition, IrValue left, IrValue right) {
    IrValue latest = (IrValue)map_get(&builder->draft->outcomes, operands_key(builder, left, right));
    const IrInst *known = ir_built(builder, latest);
    int held = latest ? draft_outcome(builder, latest) : -1;
    if (held < 0 || (has_order(condition) && has_order(known->mode) && (condition ^ known->mode) & IR_UNSIGNED))
        return IR_ORDERED;
    unsigned outcomes = (held ? known->mode : ~known->mode) & IR_ORDERED;
    if (known->operands[0] != left) return ir_condition_swapped(outcomes);
    if (known->operands[1] == right) return outcomes;
    bool is_unsigned = (condition | known->mode) & IR_UNSIGNED;
    return move_bound(outcomes, bound_of(builder, known->operands[1], is_unsigned),
                      bound_of(builder, right, is_unsigned));
}
