// (x << n) | (y >> width - n) is a funnel shift, which is a rotation if x is y.
#include "ir/fold.h"

static IrValue funnel(IrBuilder *builder, IrOp op, IrValue low, IrValue high, IrValue amount) {
    return IR_EMIT(builder, ((IrInst){.op = (uint8_t)op, .type = IR_I32}), low, high, amount);
}

static IrValue wide_funnel(IrBuilder *builder, IrValue low, IrValue high, uint64_t amount) {
    IrValue words[3], results[2];
    for (unsigned i = 0; i < 3; i++) {
        unsigned index = i + (amount < 32);
        words[i] = fold_word(builder, index < 2 ? low : high, index % 2);
    }
    for (unsigned i = 0; i < 2; i++)
        results[i] = funnel(builder, IR_FUNNEL_LEFT, words[i], words[i + 1], ir_constant(builder, IR_I32, amount % 32));
    return ir_binary(builder, IR_PACK, results[0], results[1]);
}

static IrValue unmasked(const IrBuilder *builder, IrValue amount) {
    IrValue inner;
    uint64_t mask;
    return fold_match(builder, amount, IR_AND, &inner, &mask) && mask == 31 ? inner : amount;
}

// Whether `amount` is below 32, and `other` is the rest of a full turn.
static bool completes_turn(const IrBuilder *builder, IrValue amount, IrValue other) {
    const IrInst *rest = ir_built(builder, unmasked(builder, other));
    if (fold_possible_bits(builder, amount) > 31 || rest->op != IR_SUB) return false;
    if (unmasked(builder, other) == other)
        return fold_equals(builder, rest->operands[0], 32) && rest->operands[1] == amount;
    return (fold_equals(builder, rest->operands[0], 32) || fold_equals(builder, rest->operands[0], 0)) &&
           unmasked(builder, rest->operands[1]) == unmasked(builder, amount);
}

IrValue fold_funnel(IrBuilder *builder, const IrInst *inst) {
    unsigned side = ir_built(builder, inst->operands[1])->op == IR_SHL;
    IrInst up = fold_definition(builder, inst->operands[side]), down = fold_definition(builder, inst->operands[!side]);
    IrValue high = up.operands[0], low = down.operands[0];
    uint64_t left, right;
    if (up.op != IR_SHL || down.op != IR_LSHR) return 0;
    if (fold_constant(builder, up.operands[1], &left) && fold_constant(builder, down.operands[1], &right)) {
        if (left + right != ir_type_bits(inst->type)) return 0;
        return inst->type == IR_I64 ? wide_funnel(builder, low, high, left)
                                    : funnel(builder, IR_FUNNEL_LEFT, low, high, up.operands[1]);
    }
    // With an amount of zero, the two halves overlap.
    if (inst->type != IR_I32 || inst->op != IR_OR || low != high) return 0;
    if (completes_turn(builder, up.operands[1], down.operands[1]))
        return funnel(builder, IR_FUNNEL_LEFT, low, high, unmasked(builder, up.operands[1]));
    if (completes_turn(builder, down.operands[1], up.operands[1]))
        return funnel(builder, IR_FUNNEL_RIGHT, low, high, unmasked(builder, down.operands[1]));
    return 0;
}
