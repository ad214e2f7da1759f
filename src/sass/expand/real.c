// Correctly rounded division and square root, by Markstein's method: refine the chip's estimate with Newton's steps,
// then correct the result with a residual that a fused multiply-add gives exactly. Where an operand or the result is
// near the ends of the range, a shared routine scales the operands, runs the same steps, and deals with overflow and
// underflow.
#include "sass/expand/expander.h"

// The fields of a float, as constants of the integer type that holds its bits.
typedef struct {
    IrBuilder *builder;
    IrType real, bits;
    unsigned precision; // stored bits of the significand
    uint32_t bias;
    uint64_t sign, infinity, smallest; // the last is the smallest normal number
} Format;

static Format format_of(IrBuilder *builder, IrType type) {
    unsigned width = ir_type_bits(type), precision = type == IR_F32 ? 23 : 52;
    uint64_t sign = (uint64_t)1 << (width - 1), smallest = (uint64_t)1 << precision;
    return (Format){
        builder,         type,    ir_integer_type(width / 8), precision, (uint32_t)(sign / smallest / 2 - 1), sign,
        sign - smallest, smallest};
}

static IrValue number(const Format *format, double value) {
    return ir_float_constant(format->builder, format->real, value);
}
static IrValue pattern(const Format *format, uint64_t bits) { return ir_constant(format->builder, format->bits, bits); }
static IrValue to_bits(const Format *format, IrValue value) {
    return ptx_coerce(format->builder, value, format->bits, false);
}
static IrValue to_real(const Format *format, IrValue bits) {
    return ptx_coerce(format->builder, bits, format->real, false);
}

static IrValue fused(IrBuilder *builder, IrValue a, IrValue b, IrValue c) {
    return IR_EMIT(builder, ((IrInst){.op = IR_FMA, .type = ir_type_of(builder, a)}), a, b, c);
}

// c - a * b
static IrValue residual(IrBuilder *builder, IrValue a, IrValue b, IrValue c) {
    return fused(builder, ir_unary(builder, IR_FNEGATE, a), b, c);
}

static IrValue estimate(IrBuilder *builder, IrOp op, IrValue value) {
    return IR_EMIT(builder,
                   ((IrInst){.op = op, .type = ir_type_of(builder, value), .flags = IR_APPROXIMATE | IR_FLUSH}), value);
}

static IrValue refined_reciprocal(IrBuilder *builder, IrValue divisor) {
    IrType type = ir_type_of(builder, divisor);
    IrValue one = ir_float_constant(builder, type, 1), inverse = estimate(builder, IR_FRECIPROCAL, divisor);
    if (type == IR_F64) {
        // The last bit makes the estimate too large when the divisor's bits are all ones, the one case that needs it.
        inverse =
            sass_pack_words(builder, type, sass_word_constant(builder, 1), sass_bits_at(builder, inverse, 32, IR_I32));
        IrValue error = residual(builder, divisor, inverse, one);
        inverse = fused(builder, inverse, fused(builder, error, error, error), inverse);
    }
    return fused(builder, inverse, residual(builder, divisor, inverse, one), inverse);
}

// Given the nearest result, and its error with the right sign and roughly the right size, rounds in another direction.
static IrValue redirect(IrBuilder *builder, IrRounding mode, IrValue nearest, IrValue rest, IrValue factor) {
    if (mode == IR_ROUND_NEAREST) return nearest;
    return IR_EMIT(builder, ((IrInst){.op = IR_FMA, .type = ir_type_of(builder, nearest), .mode = mode}), rest, factor,
                   nearest);
}

static IrValue rounded_reciprocal(IrBuilder *builder, IrRounding mode, IrValue one, IrValue divisor) {
    IrValue inverse = refined_reciprocal(builder, divisor);
    return redirect(builder, mode, inverse, residual(builder, divisor, inverse, one), inverse);
}

static IrValue rounded_quotient(IrBuilder *builder, IrRounding mode, IrValue dividend, IrValue divisor) {
    IrValue inverse = refined_reciprocal(builder, divisor), first = ir_binary(builder, IR_FMUL, dividend, inverse);
    IrValue nearest = fused(builder, inverse, residual(builder, divisor, first, dividend), first);
    return redirect(builder, mode, nearest, residual(builder, divisor, nearest, dividend), inverse);
}

// One step of the third order, which is all that rsqrt.approx.f64 is.
static IrValue double_inverse_root(IrBuilder *builder, IrValue value) {
    Format format = format_of(builder, IR_F64);
    IrValue inverse = estimate(builder, IR_FRSQRT, value);
    IrValue error = residual(builder, ir_binary(builder, IR_FMUL, inverse, inverse), value, number(&format, 1));
    IrValue factor = fused(builder, error, number(&format, 0.375), number(&format, 0.5));
    return fused(builder, factor, ir_binary(builder, IR_FMUL, inverse, error), inverse);
}

static IrValue rounded_root(IrBuilder *builder, IrRounding mode, IrValue value) {
    Format format = format_of(builder, ir_type_of(builder, value));
    IrValue inverse = format.real == IR_F64 ? double_inverse_root(builder, value) : estimate(builder, IR_FRSQRT, value),
            half;
    if (format.real == IR_F64) { // on the integer unit, which is idle
        IrValue high =
            ir_binary_constant(builder, IR_SUB, sass_bits_at(builder, inverse, 32, IR_I32), format.smallest >> 32);
        half = sass_pack_words(builder, IR_F64, sass_bits_at(builder, inverse, 0, IR_I32), high);
    } else {
        half = ir_binary(builder, IR_FMUL, inverse, number(&format, 0.5));
    }
    IrValue root = ir_binary(builder, IR_FMUL, value, inverse);
    root = fused(builder, residual(builder, root, root, value), half, root);
    return redirect(builder, mode, root, residual(builder, root, root, value), half);
}

static IrValue top_word(const Format *format, IrValue value, IrType type) {
    return sass_bits_at(format->builder, value, ir_type_bits(format->real) - 32, type);
}

static uint32_t top_word_of(const Format *format, uint64_t bits) {
    return (uint32_t)(bits >> (ir_type_bits(format->real) - 32));
}

// Whether the size of a value is under a biased exponent, or it is not a number. The top word of a double is compared
// as a float, which takes all from 2^1017 on for NaN too.
static IrValue is_extreme(const Format *format, IrValue value, unsigned exponent) {
    IrBuilder *builder = format->builder;
    IrValue bound = ir_constant(builder, IR_F32, top_word_of(format, exponent * format->smallest));
    return ir_compare(builder, IR_LESS | IR_UNORDERED, ir_unary(builder, IR_FABS, top_word(format, value, IR_F32)),
                      bound);
}

// Whether a value is not both positive and finite with at least a biased exponent.
static IrValue is_outside(const Format *format, IrValue value, unsigned exponent) {
    uint32_t least = top_word_of(format, exponent * format->smallest);
    IrValue distance = ir_binary_constant(format->builder, IR_SUB, top_word(format, value, IR_I32), least);
    return sass_compare_with(format->builder, IR_GREATER_EQUAL | IR_UNSIGNED, distance,
                             top_word_of(format, format->infinity) - least);
}

// From here on, a residual is not lost to underflow.
static unsigned least_exact_exponent(const Format *format) { return format->precision + 3; }

// A divisor that is zero, denormal or not finite makes the quotient NaN, and a huge float makes it zero.
static IrValue quotient_is_doubtful(const Format *format, IrValue quotient, IrValue dividend, IrValue divisor) {
    IrBuilder *builder = format->builder;
    IrValue doubt = is_extreme(format, dividend, least_exact_exponent(format));
    if (format->real == IR_F64) doubt = ir_binary(builder, IR_OR, doubt, is_extreme(format, divisor, 0));
    return ir_binary(builder, IR_OR, doubt, is_extreme(format, quotient, 2));
}

IrValue sass_expand_real(SassExpander *expander, IrInst inst, const IrValue *operands) {
    IrBuilder *builder = expander->builder;
    Format format = format_of(builder, inst.type);
    IrValue left = operands[0], right = inst.op == IR_FDIV ? operands[1] : 0, result, doubt;
    IrInst operation = inst;
    if (inst.type == IR_F64) operation.flags = 0;
    if (inst.op == IR_FRECIPROCAL) {
        operation.op = IR_FDIV;
        right = left;
        left = number(&format, 1);
    }
    if (right) {
        result = inst.op == IR_FDIV ? rounded_quotient(builder, inst.mode, left, right)
                                    : rounded_reciprocal(builder, inst.mode, left, right);
        doubt = quotient_is_doubtful(&format, result, left, right);
    } else {
        result = inst.op == IR_FSQRT ? rounded_root(builder, inst.mode, left) : double_inverse_root(builder, left);
        doubt = is_outside(&format, left, inst.op == IR_FSQRT ? least_exact_exponent(&format) : 1);
    }
    SassDetour detour = sass_open_detour(builder, doubt, result, IR_UNLIKELY);
    return sass_close_detour(builder, detour, sass_call_routine(expander, operation, left, right));
}

// Starts code that runs only if the condition holds, and that must end by returning. Gives where to go on otherwise.
static IrBlockId begin_special_case(IrBuilder *builder, IrValue condition) {
    IrBlockId special = ir_new_block(builder), usual = ir_new_block(builder);
    ir_branch(builder, condition, special, usual, 0);
    sass_continue_at(builder, special);
    return usual;
}

static void return_bits(const Format *format, IrValue bits) {
    ir_return(format->builder, (IrValue[]){to_real(format, bits)}, 1);
}

typedef struct {
    IrValue bits, size; // with and without the sign
    IrValue is_zero, is_infinite, is_nan;
} Operand;

static Operand classify(const Format *format, uint32_t index, bool flushes) {
    IrBuilder *builder = format->builder;
    Operand operand = {to_bits(format, ir_parameter(builder, index))};
    operand.size = ir_binary_constant(builder, IR_AND, operand.bits, format->sign - 1);
    operand.is_zero = sass_compare_with(builder, IR_LESS | IR_UNSIGNED, operand.size, flushes ? format->smallest : 1);
    operand.is_infinite = sass_compare_with(builder, IR_EQUAL, operand.size, format->infinity);
    operand.is_nan = sass_compare_with(builder, IR_GREATER | IR_UNSIGNED, operand.size, format->infinity);
    return operand;
}

// Floats have one NaN. Doubles keep the payload of an operand.
static IrValue invalid_result(const Format *format) {
    return pattern(format,
                   format->real == IR_F32 ? format->sign - 1 : format->sign | format->infinity | format->smallest / 2);
}

static IrValue unless_nan(const Format *format, const Operand *operand, IrValue otherwise) {
    IrBuilder *builder = format->builder;
    IrValue quiet = format->real == IR_F32 ? invalid_result(format)
                                           : ir_binary_constant(builder, IR_OR, operand->bits, format->smallest / 2);
    return ir_select(builder, operand->is_nan, quiet, otherwise);
}

static IrValue exponent_of(const Format *format, IrValue size) {
    return sass_bits_at(format->builder, size, format->precision, IR_I32);
}

static IrValue with_exponent(const Format *format, IrValue bits, uint32_t exponent) {
    IrValue fraction = ir_binary_constant(format->builder, IR_AND, bits, format->smallest - 1);
    return ir_binary_constant(format->builder, IR_OR, fraction, exponent * format->smallest);
}

// The significand, from 1 up to 2, of a size that is finite and not zero.
static IrValue normalize(const Format *format, IrValue size, IrValue *exponent) {
    IrBuilder *builder = format->builder;
    IrValue is_denormal = sass_compare_with(builder, IR_LESS | IR_UNSIGNED, size, format->smallest);
    IrValue scaled = to_bits(format, ir_binary(builder, IR_FMUL, to_real(format, size), number(format, 0x1p64)));
    size = ir_select(builder, is_denormal, scaled, size);
    *exponent = exponent_of(format, size);
    *exponent = ir_select(builder, is_denormal, ir_binary_constant(builder, IR_SUB, *exponent, 64), *exponent);
    return to_real(format, with_exponent(format, size, format->bias));
}

// Rounds a significand that has two extra bits, the last of them sticky, and puts it together with a biased exponent of
// any size. The significand's leading one adds to the exponent, so a carry out of it needs no care.
static IrValue round_and_pack(const Format *format, IrInst operation, IrValue significand, IrValue exponent,
                              IrValue is_negative) {
    IrBuilder *builder = format->builder;
    IrValue one = sass_word_constant(builder, 1), is_tiny = ir_compare(builder, IR_LESS, exponent, one);
    if (operation.flags & IR_FLUSH) {
        significand = ir_select(builder, is_tiny, pattern(format, 0), significand);
    } else {
        IrValue shift = ir_binary_constant(builder, IR_SMAX, ir_binary(builder, IR_SUB, one, exponent), 0);
        IrValue kept = ir_binary(builder, IR_LSHR, significand, shift);
        IrValue is_inexact = ir_compare(builder, IR_NOT_EQUAL, ir_binary(builder, IR_SHL, kept, shift), significand);
        significand = ir_binary(builder, IR_OR, kept, ir_resize(builder, format->bits, is_inexact, false));
    }
    IrValue goes_outwards = operation.mode == IR_ROUND_DOWN ? is_negative
                            : operation.mode == IR_ROUND_UP
                                ? ir_not(builder, is_negative)
                                : ir_constant(builder, IR_I1, operation.mode == IR_ROUND_NEAREST);
    IrValue increment = ir_select(builder, goes_outwards, pattern(format, 3), pattern(format, 0));
    if (operation.mode == IR_ROUND_NEAREST) { // a tie carries only into an odd last place
        IrValue last_place =
            ir_binary_constant(builder, IR_AND, ir_binary_constant(builder, IR_LSHR, significand, 2), 1);
        increment = ir_binary_constant(builder, IR_ADD, last_place, 1);
    }
    significand = ir_binary_constant(builder, IR_LSHR, ir_binary(builder, IR_ADD, significand, increment), 2);
    exponent = ir_binary(builder, IR_SUB, sass_clamp(builder, exponent, 1, 2 * (int64_t)format->bias + 1), one);
    IrValue field =
        ir_binary_constant(builder, IR_SHL, ir_resize(builder, format->bits, exponent, false), format->precision);
    IrValue largest =
        ir_select(builder, goes_outwards, pattern(format, format->infinity), pattern(format, format->infinity - 1));
    return ir_binary(builder, IR_UMIN, ir_binary(builder, IR_ADD, field, significand), largest);
}

static IrValue either(IrBuilder *builder, IrValue left, IrValue right) {
    return ir_binary(builder, IR_OR, left, right);
}

static void build_division(const Format *format, IrInst operation) {
    IrBuilder *builder = format->builder;
    Operand top = classify(format, 0, operation.flags & IR_FLUSH),
            bottom = classify(format, 1, operation.flags & IR_FLUSH);
    IrValue sign = ir_binary_constant(builder, IR_AND, ir_binary(builder, IR_XOR, top.bits, bottom.bits), format->sign);
    IrValue overflows = either(builder, top.is_infinite, bottom.is_zero),
            vanishes = either(builder, top.is_zero, bottom.is_infinite);
    IrValue has_nan = either(builder, top.is_nan, bottom.is_nan);
    IrBlockId usual = begin_special_case(builder, either(builder, has_nan, either(builder, overflows, vanishes)));
    IrValue special = ir_select(builder, overflows, ir_binary_constant(builder, IR_OR, sign, format->infinity), sign);
    special = ir_select(builder, ir_binary(builder, IR_AND, overflows, vanishes), invalid_result(format), special);
    return_bits(format, unless_nan(format, &top, unless_nan(format, &bottom, special)));

    sass_continue_at(builder, usual);
    IrValue top_exponent, bottom_exponent;
    IrValue dividend = normalize(format, top.size, &top_exponent),
            divisor = normalize(format, bottom.size, &bottom_exponent);
    IrValue nearest = rounded_quotient(builder, IR_ROUND_NEAREST, dividend, divisor),
            rest = residual(builder, divisor, nearest, dividend);
    // A quotient is never halfway between two floats. If it was rounded up, it lies over halfway above the one before.
    IrValue went_up = ir_compare(builder, IR_LESS, rest, number(format, 0));
    IrValue went_down = ir_compare(builder, IR_GREATER, rest, number(format, 0));
    IrValue truncated =
        ir_binary(builder, IR_SUB, to_bits(format, nearest), ir_resize(builder, format->bits, went_up, false));
    IrValue extra = ir_select(builder, went_up, pattern(format, 3), ir_resize(builder, format->bits, went_down, false));
    IrValue significand =
        ir_binary(builder, IR_OR, ir_binary_constant(builder, IR_SHL, with_exponent(format, truncated, 1), 2), extra);
    IrValue exponent = ir_binary(builder, IR_ADD, exponent_of(format, truncated),
                                 ir_binary(builder, IR_SUB, top_exponent, bottom_exponent));
    IrValue is_negative = sass_compare_with(builder, IR_NOT_EQUAL, sign, 0);
    return_bits(format,
                ir_binary(builder, IR_OR, sign, round_and_pack(format, operation, significand, exponent, is_negative)));
}

// For the square root and its approximate inverse, neither of which can overflow or underflow.
static void build_root(const Format *format, IrInst operation) {
    IrBuilder *builder = format->builder;
    bool is_inverse = operation.op == IR_FRSQRT;
    Operand operand = classify(format, 0, operation.flags & IR_FLUSH);
    IrValue is_unusual = sass_compare_with(builder, IR_GREATER_EQUAL | IR_UNSIGNED, operand.bits, format->infinity);
    IrBlockId usual = begin_special_case(builder, either(builder, is_unusual, operand.is_zero));
    IrValue of_zero = ir_binary_constant(builder, IR_AND, operand.bits, format->sign);
    if (is_inverse) of_zero = ir_binary_constant(builder, IR_OR, of_zero, format->infinity);
    IrValue special = ir_select(builder, sass_compare_with(builder, IR_LESS, operand.bits, 0), invalid_result(format),
                                pattern(format, is_inverse ? 0 : format->infinity));
    return_bits(format, unless_nan(format, &operand, ir_select(builder, operand.is_zero, of_zero, special)));

    sass_continue_at(builder, usual);
    IrValue value = ir_parameter(builder, 0), is_small = ir_compare(builder, IR_LESS, value, number(format, 1)), root;
    double scale = format->real == IR_F32 ? 0x1p32 : 0x1p64;
    value = ir_binary(builder, IR_FMUL, value,
                      ir_select(builder, is_small, number(format, scale * scale), number(format, 1)));
    root = is_inverse ? double_inverse_root(builder, value) : rounded_root(builder, operation.mode, value);
    IrValue factor = ir_select(builder, is_small, number(format, is_inverse ? scale : 1 / scale), number(format, 1));
    return_bits(format, ir_binary(builder, IR_FMUL, root, factor));
}

void sass_build_real_routine(IrBuilder *builder, IrInst operation) {
    Format format = format_of(builder, operation.type);
    if (operation.op == IR_FDIV)
        build_division(&format, operation);
    else
        build_root(&format, operation);
}
