// Integer division by multiplying with a fixed-point reciprocal. The float unit gives a first reciprocal that is too
// small by about 2^-21. Newton's step keeps it too small while squaring the error, so that in the end the quotient is
// short by at most two, which two comparisons of the remainder put right. Dividing a word by zero gives all ones, as
// ptxas does.
#include "sass/expand/expander.h"

typedef struct {
    IrValue quotient, remainder;
} Division;

static bool is_signed(IrOp op) { return op == IR_SDIV || op == IR_SREM; }
static bool wants_quotient(IrOp op) { return op == IR_SDIV || op == IR_UDIV; }

// A little less than 2^width / divisor.
static IrValue reciprocal(IrBuilder *builder, IrValue divisor) {
    IrType type = ir_type_of(builder, divisor);
    IrValue real = IR_EMIT(builder, ((IrInst){.op = IR_FROM_UNSIGNED, .type = IR_F32}), divisor);
    real = IR_EMIT(builder, ((IrInst){.op = IR_FRECIPROCAL, .type = IR_F32, .flags = IR_APPROXIMATE | IR_FLUSH}), real);
    real = ir_binary(builder, IR_FMUL, real,
                     ir_float_constant(builder, IR_F32, (type == IR_I32 ? 0x1p32 : 0x1p64) * (1 - 0x1p-21)));
    IrValue inverse = IR_EMIT(builder, ((IrInst){.op = IR_TO_UNSIGNED, .type = type, .mode = IR_ROUND_ZERO}), real);
    for (unsigned step = 0; step < ir_type_bits(type) / 32; step++) {
        IrValue shortfall = ir_binary(builder, IR_MUL, inverse, sass_negative(builder, divisor));
        inverse = ir_binary(builder, IR_ADD, inverse, ir_binary(builder, IR_UMUL_HIGH, inverse, shortfall));
    }
    return inverse;
}

static Division divide(IrBuilder *builder, IrValue dividend, IrValue divisor) {
    IrValue quotient = ir_binary(builder, IR_UMUL_HIGH, dividend, reciprocal(builder, divisor));
    IrValue remainder =
        ir_binary(builder, IR_ADD, dividend, ir_binary(builder, IR_MUL, quotient, sass_negative(builder, divisor)));
    for (int step = 0; step < 2; step++) {
        IrValue is_short = ir_compare(builder, IR_GREATER_EQUAL | IR_UNSIGNED, remainder, divisor);
        quotient = ir_select(builder, is_short, ir_binary_constant(builder, IR_ADD, quotient, 1), quotient);
        remainder = ir_select(builder, is_short, ir_binary(builder, IR_SUB, remainder, divisor), remainder);
    }
    return (Division){quotient, remainder};
}

static IrValue magnitude(IrBuilder *builder, IrOp op, IrValue value) {
    return is_signed(op) ? ir_unary(builder, IR_ABS, value) : value;
}

static IrValue with_sign(IrBuilder *builder, IrOp op, Division division, IrValue dividend, IrValue divisor) {
    IrValue result = wants_quotient(op) ? division.quotient : division.remainder;
    if (!is_signed(op)) return result;
    IrValue sign = wants_quotient(op) ? ir_binary(builder, IR_XOR, dividend, divisor) : dividend;
    return ir_select(builder, sass_compare_with(builder, IR_LESS, sign, 0), sass_negative(builder, result), result);
}

void sass_build_long_division(IrBuilder *builder) {
    IrValue dividend = ir_parameter(builder, 0);
    Division division = divide(builder, dividend, ir_parameter(builder, 1));
    ir_return(builder, (IrValue[]){division.quotient, division.remainder}, 2);
}

// The optimizer has already given divisions of small 64-bit numbers a way round the routine.
IrValue sass_expand_division(SassExpander *expander, IrOp op, IrValue dividend, IrValue divisor) {
    IrBuilder *builder = expander->builder;
    IrValue top = magnitude(builder, op, dividend), bottom = magnitude(builder, op, divisor);
    if (ir_type_of(builder, divisor) == IR_I64) {
        IrValue both = sass_call_routine(expander, (IrInst){.op = IR_UDIV, .type = IR_I64}, top, bottom);
        IrValue part = ir_result(builder, both, !wants_quotient(op));
        return with_sign(builder, op, (Division){part, part}, dividend, divisor);
    }
    IrValue result = with_sign(builder, op, divide(builder, top, bottom), dividend, divisor);
    return ir_select(builder, sass_compare_with(builder, IR_EQUAL, divisor, 0), sass_word_constant(builder, UINT32_MAX),
                     result);
}
