// What the enclosing branches have decided. A condition keeps the blocks that its latest branch leads to, and is
// decided wherever one of those dominates. A comparison may also follow from the latest one on the same operands.
#include "ir/fold.h"

enum { DEEPEST_CONDITION = 2 };

static DraftOutcome known_of(const IrDraft *draft, IrValue value) {
    return value < draft->outcomes.count ? draft->outcomes.items[value] : (DraftOutcome){0};
}

static uint64_t operands_key(IrValue left, IrValue right) { return map_pair_key(MIN(left, right), MAX(left, right)); }

// A conjunction that holds, or a disjunction that fails, decides its operands too.
static void record(IrBuilder *builder, IrValue condition, bool outcome, IrBlockId block, unsigned depth) {
    IrDraft *draft = builder->draft;
    if (condition >= draft->outcomes.count)
        array_extend(draft->arena, &draft->outcomes, condition + 1 - draft->outcomes.count);
    draft->outcomes.items[condition].ways[outcome] = block;
    const IrInst *inst = ir_built(builder, condition);
    if (inst->op == IR_COMPARE && ir_is_constant(builder, inst->operands[1]))
        draft->outcomes.items[inst->operands[0]].comparison = condition;
    else if (inst->op == IR_COMPARE)
        map_put(draft->arena, &draft->comparisons, operands_key(inst->operands[0], inst->operands[1]), condition);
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
    DraftOutcome known = known_of(builder->draft, condition);
    for (int outcome = 1; outcome >= 0; outcome--)
        if (known.ways[outcome] && draft_dominates(builder, known.ways[outcome], draft_current(builder)))
            return outcome;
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
    IrValue latest = ir_is_constant(builder, right)
                         ? known_of(builder->draft, left).comparison
                         : (IrValue)map_get(&builder->draft->comparisons, operands_key(left, right));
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
