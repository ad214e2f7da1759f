// Integer division by multiplying with a fixed-point reciprocal. The float unit gives a first reciprocal that is too
// small by about 2^-21. Newton's step keeps it too small while squaring the error, so that in the end the quotient is
// short by at most two, which two comparisons of the remainder put right. Dividing by zero gives all ones, as ptxas
// does.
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

IrValue sass_integer_reciprocal(IrBuilder *builder, IrOp op, IrValue divisor) {
    return reciprocal(builder, magnitude(builder, op, divisor));
}

static IrValue with_sign(IrBuilder *builder, IrOp op, Division division, IrValue dividend, IrValue divisor) {
    IrValue result = wants_quotient(op) ? division.quotient : division.remainder;
    if (!is_signed(op)) return result;
    IrValue sign = wants_quotient(op) ? ir_binary(builder, IR_XOR, dividend, divisor) : dividend;
    return ir_select(builder, sass_compare_with(builder, IR_LESS, sign, 0), sass_negative(builder, result), result);
}

static IrValue expand_word(IrBuilder *builder, IrOp op, IrValue dividend, IrValue divisor) {
    IrValue top = magnitude(builder, op, dividend);
    return with_sign(builder, op, divide(builder, top, magnitude(builder, op, divisor)), dividend, divisor);
}

void sass_build_long_division(IrBuilder *builder) {
    IrValue dividend = ir_parameter(builder, 0);
    Division division = divide(builder, dividend, ir_parameter(builder, 1));
    ir_return(builder, (IrValue[]){division.quotient, division.remainder}, 2);
}

// Most 64-bit divisions are of small numbers, so those are done in place and the others by a routine.
static IrValue expand_long(SassExpander *expander, IrOp op, IrValue dividend, IrValue divisor) {
    IrBuilder *builder = expander->builder;
    IrVariable result = ir_new_variable(builder, IR_I64);
    IrBlockId small = ir_new_block(builder), large = ir_new_block(builder), join = ir_new_block(builder);
    IrValue high_dividend = sass_bits_at(builder, dividend, 32, IR_I32);
    IrValue high_bits = ir_binary(builder, IR_OR, high_dividend, sass_bits_at(builder, divisor, 32, IR_I32));
    ir_branch(builder, sass_compare_with(builder, IR_EQUAL, high_bits, 0), small, large, 0);

    sass_continue_at(builder, small);
    IrValue low_dividend = ir_resize(builder, IR_I32, dividend, false);
    IrValue word = expand_word(builder, wants_quotient(op) ? IR_UDIV : IR_UREM, low_dividend,
                               ir_resize(builder, IR_I32, divisor, false));
    ir_set(builder, result, ir_resize(builder, IR_I64, word, false));
    ir_jump(builder, join);

    sass_continue_at(builder, large);
    IrValue top = magnitude(builder, op, dividend);
    IrValue both =
        sass_call_routine(expander, (IrInst){.op = IR_UDIV, .type = IR_I64}, top, magnitude(builder, op, divisor));
    IrValue part = ir_result(builder, both, !wants_quotient(op));
    ir_set(builder, result, with_sign(builder, op, (Division){part, part}, dividend, divisor));
    sass_continue_at(builder, join);
    return ir_get(builder, result);
}

IrValue sass_expand_division(SassExpander *expander, IrOp op, IrValue dividend, IrValue divisor) {
    IrBuilder *builder = expander->builder;
    IrType type = ir_type_of(builder, divisor);
    IrValue result =
        type == IR_I64 ? expand_long(expander, op, dividend, divisor) : expand_word(builder, op, dividend, divisor);
    return ir_select(builder, sass_compare_with(builder, IR_EQUAL, divisor, 0), ir_constant(builder, type, UINT64_MAX),
                     result);
}
