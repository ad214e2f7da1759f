// Contraction of a product and a sum into a fused multiply-add, where both allow it. Of two products, the one with
// fewer uses is fused, and otherwise the left, as NVIDIA's compiler does, so that results agree with it to the bit.
#include "opt/optimizer.h"

// The product that an operand is, perhaps negated, or 0.
static IrValue find_product(const IrFunction *function, const IrInst *sum, IrValue operand, bool *is_negated) {
    const IrInst *inst = ir_inst(function, operand);
    *is_negated = inst->op == IR_FNEGATE;
    if (*is_negated) inst = ir_inst(function, operand = inst->operands[0]);
    bool matches = inst->op == IR_FMUL && !inst->mode && inst->flags == (sum->flags & ~IR_SATURATE);
    return matches && inst->block == sum->block ? operand : 0;
}

IrValue opt_contract(IrCopier *copier, const IrInst *inst) {
    const IrFunction *source = copier->source;
    IrBuilder *builder = copier->builder;
    if (!(inst->flags & IR_CONTRACT) || inst->mode) return 0;
    bool is_negated[2];
    IrValue products[2];
    for (unsigned i = 0; i < 2; i++) products[i] = find_product(source, inst, inst->operands[i], &is_negated[i]);
    unsigned side =
        !products[0] || (products[1] && source->use_counts.items[products[1]] < source->use_counts.items[products[0]]);
    if (!products[side]) return 0;
    const IrInst *product = ir_inst(source, products[side]);
    IrValue factor = ir_copy_value(copier, product->operands[0]), other = ir_copy_value(copier, product->operands[1]);
    IrValue addend = ir_copy_value(copier, inst->operands[!side]);
    if (is_negated[side] != (inst->op == IR_FSUB && side)) {
        IrValue *negated = ir_is_constant(builder, other) ? &other : &factor;
        *negated = ir_unary(builder, IR_FNEGATE, *negated);
    }
    if (inst->op == IR_FSUB && !side) addend = ir_unary(builder, IR_FNEGATE, addend);
    IrInst fused = {.op = IR_FMA, .type = inst->type, .flags = inst->flags & (uint16_t)~IR_CONTRACT};
    return IR_EMIT(builder, fused, factor, other, addend);
}
