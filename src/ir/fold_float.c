// Folding of floating-point operations. Every rule is exact, for zeros and infinities too, except that where the
// options ask for approximations, a reciprocal takes the shortest way, as in nvcc.
#include "ir/fold.h"
#include <math.h>

static bool float_constant(const IrBuilder *builder, IrValue value, double *number) {
    uint64_t bits;
    if (!fold_constant(builder, value, &bits)) return false;
    *number = ir_type_of(builder, value) == IR_F32 ? bits_to_float((uint32_t)bits) : bits_to_double(bits);
    return true;
}

static IrValue emit_as(IrBuilder *builder, IrInst inst, IrOp op, const IrValue *operands, uint32_t count) {
    inst.op = (uint8_t)op;
    return ir_emit(builder, inst, operands, count);
}

// Whether the operation does nothing to its result beyond rounding it.
static bool is_plain(const IrInst *inst) { return !(inst->flags & (IR_FLUSH | IR_SATURATE)); }

static IrValue fold_divide(IrBuilder *builder, const IrInst *inst) {
    double number;
    int exponent;
    if (float_constant(builder, inst->operands[1], &number) && fabs(frexp(number, &exponent)) == 0.5 &&
        exponent > -120 && exponent < 120) {
        IrInst product = {
            .op = IR_FMUL, .type = inst->type, .mode = inst->mode, .flags = inst->flags & (IR_FLUSH | IR_CONTRACT)};
        return IR_EMIT(builder, product, inst->operands[0], ir_float_constant(builder, (IrType)inst->type, 1 / number));
    }
    if (!float_constant(builder, inst->operands[0], &number) || number != 1) return 0;
    if (inst->flags & IR_APPROXIMATE && builder->module->context->options->precise_division) return 0; // as written
    IrInst reciprocal = *inst;
    reciprocal.flags &= (uint16_t)~IR_FULL_RANGE;
    return emit_as(builder, reciprocal, IR_FRECIPROCAL, &inst->operands[1], 1);
}

static IrValue fold_reciprocal(IrBuilder *builder, const IrInst *inst, IrInst divisor) {
    const Options *options = builder->module->context->options;
    if (!(inst->flags & IR_APPROXIMATE) || inst->type != IR_F32 || options->precise_division) return 0;
    if (divisor.op == IR_FSQRT && divisor.flags & IR_APPROXIMATE)
        return emit_as(builder, divisor, IR_FRSQRT, divisor.operands, 1);
    return divisor.op == IR_FEXP2 && options->fast_math
               ? IR_EMIT(builder, divisor, ir_unary(builder, IR_FNEGATE, divisor.operands[0]))
               : 0;
}

// A float widened to double, or a constant that is one exactly, as that float.
static IrValue as_single(IrBuilder *builder, IrValue value) {
    const IrInst *inst = ir_built(builder, value);
    double number;
    if (inst->op == IR_FCONVERT && is_plain(inst) && ir_type_of(builder, inst->operands[0]) == IR_F32)
        return inst->operands[0];
    return float_constant(builder, value, &number) && (float)number == number
               ? ir_float_constant(builder, IR_F32, number)
               : 0;
}

// One operation on two floats gives the same whether it is done in float, or in double and then rounded.
static IrValue fold_narrowing(IrBuilder *builder, const IrInst *inst) {
    IrInst wide = fold_definition(builder, inst->operands[0]);
    if (wide.type == inst->type) return is_plain(inst) ? inst->operands[0] : 0;
    if (inst->type != IR_F32 || !is_plain(inst)) return 0;
    if (wide.op == IR_FCONVERT) return as_single(builder, inst->operands[0]);
    bool is_basic = wide.op == IR_FADD || wide.op == IR_FSUB || wide.op == IR_FMUL || wide.op == IR_FDIV;
    if (!is_basic || wide.mode || inst->mode || (wide.flags & ~IR_CONTRACT)) return 0;
    IrValue a = as_single(builder, wide.operands[0]), b = as_single(builder, wide.operands[1]);
    wide.type = IR_F32;
    return a && b ? IR_EMIT(builder, wide, a, b) : 0;
}

static IrValue fold_float_comparison(IrBuilder *builder, const IrInst *inst) {
    if (inst->mode == 0 || inst->mode == (IR_ORDERED | IR_UNORDERED))
        return ir_constant(builder, IR_I1, inst->mode != 0);
    if (ir_type_of(builder, inst->operands[0]) != IR_F64 || ir_built(builder, inst->operands[0])->op != IR_FCONVERT)
        return 0;
    IrValue a = as_single(builder, inst->operands[0]), b = as_single(builder, inst->operands[1]);
    return a && b ? ir_compare(builder, inst->mode, a, b) : 0;
}

IrValue fold_float(IrBuilder *builder, IrInst *inst) {
    IrValue a = inst->operands[0];
    IrInst left = fold_definition(builder, a);
    double right = NAN;
    if (inst->count > 1) float_constant(builder, inst->operands[1], &right);
    switch (inst->op) {
    case IR_FADD: return right == 0 && signbit(right) && is_plain(inst) && !inst->mode ? a : 0;
    case IR_FSUB: return right == 0 && !signbit(right) && is_plain(inst) && !inst->mode ? a : 0;
    case IR_FMUL: return right == 1 && is_plain(inst) ? a : 0;
    case IR_FMA:
        if (right != 1) return 0;
        inst->flags &= (uint16_t)~IR_CONTRACT;
        return emit_as(builder, *inst, IR_FADD, (IrValue[]){a, inst->operands[2]}, 2);
    case IR_FDIV: return fold_divide(builder, inst);
    case IR_FRECIPROCAL: return fold_reciprocal(builder, inst, left);
    case IR_FNEGATE: return left.op == IR_FNEGATE && is_plain(inst) && is_plain(&left) ? left.operands[0] : 0;
    case IR_FABS:
        return (left.op == IR_FNEGATE || left.op == IR_FABS) && is_plain(&left)
                   ? IR_EMIT(builder, *inst, left.operands[0])
                   : 0;
    case IR_FCONVERT: return fold_narrowing(builder, inst);
    case IR_FCOMPARE: return fold_float_comparison(builder, inst);
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: // a conversion can round by itself
        if (left.op != IR_FROUND || left.flags & IR_SATURATE) return 0;
        return IR_EMIT(builder, ((IrInst){.op = inst->op, .type = inst->type, .mode = left.mode, .flags = left.flags}),
                       left.operands[0]);
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED:
        if (left.type != IR_I64) return 0;
        if (left.op == IR_ZERO_EXTEND) return emit_as(builder, *inst, IR_FROM_UNSIGNED, left.operands, 1);
        return left.op == IR_SIGN_EXTEND && inst->op == IR_FROM_SIGNED ? IR_EMIT(builder, *inst, left.operands[0]) : 0;
    default: return 0;
    }
}
