// Moves constants to the outside of sums and products: (x + 3) * 5 + y becomes x * 5 + y + 15. That costs nothing, and
// the copies of an unrolled body then share all but the last addition. It drops the no-wrap flags, so it is done late.
#include "opt/optimizer.h"

// Whether the operand serves this instruction alone, and its copy is something plus a constant.
static bool splits(IrCopier *copier, const IrInst *inst, unsigned side, IrValue *rest, uint64_t *constant) {
    IrValue operand = inst->operands[side];
    return copier->source->use_counts.items[operand] == 1 && ir_inst(copier->source, operand)->block == inst->block &&
           fold_match(copier->builder, ir_copy_value(copier, operand), IR_ADD, rest, constant);
}

IrValue opt_reassociate(IrCopier *copier, const IrInst *inst) {
    IrBuilder *builder = copier->builder;
    bool scales = inst->op == IR_MUL || inst->op == IR_SHL;
    if (inst->type != IR_I32 || !(scales || inst->op == IR_ADD)) return 0;
    if (scales != ir_is_constant(builder, ir_copy_value(copier, inst->operands[1]))) return 0;
    for (unsigned side = 0; side < 2; side++) {
        IrValue rest, other = ir_copy_value(copier, inst->operands[!side]);
        uint64_t bits;
        if (!splits(copier, inst, side, &rest, &bits)) continue;
        IrValue constant = ir_constant(builder, IR_I32, bits);
        if (scales) constant = ir_binary(builder, (IrOp)inst->op, constant, other);
        return ir_binary(builder, IR_ADD, ir_binary(builder, (IrOp)inst->op, rest, other), constant);
    }
    return 0;
}
