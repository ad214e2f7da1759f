// Operations on scalar values. Integers are computed in 128 bits and then checked against their type. A float is
// computed as a double and rounded, which is exact for the four operations.
#include "front/constant/evaluator.h"

#include <math.h>

typedef unsigned __int128 WideUnsigned;

static unsigned width_of(Type *type) { return fundamental_types[type_underlying(type)->kind].size * 8U; }

WideInteger integer_wrap(Type *type, WideInteger value) {
    const FundamentalType *fundamental =
        &fundamental_types[(type->kind == TYPE_ENUM ? type_underlying(type) : type)->kind];
    unsigned unused = 128 - fundamental->size * 8U;
    WideUnsigned raised = (WideUnsigned)value << unused;
    return fundamental->is_signed ? (WideInteger)raised >> unused : (WideInteger)(raised >> unused);
}

enum { EXTRA_FRACTION_BITS = 29, FLOAT_FRACTION = 0x7fffff, FLOAT_EXPONENT = 0x7f800000 };

// These two keep a signalling NaN as it is, which the processor's conversions would not.
double float_from_bits(uint32_t bits) {
    if (!isnan(bits_to_float(bits))) return bits_to_float(bits);
    return bits_to_double((uint64_t)(bits >> 31) << 63 | bits_from_double(INFINITY) |
                          (uint64_t)(bits & FLOAT_FRACTION) << EXTRA_FRACTION_BITS);
}

uint32_t float_to_bits(double value) {
    uint64_t bits = bits_from_double(value);
    uint32_t fraction = bits >> EXTRA_FRACTION_BITS & FLOAT_FRACTION;
    if (!isnan(value) || !fraction) return bits_from_float((float)value);
    return (uint32_t)(bits >> 63) << 31 | FLOAT_EXPONENT | fraction;
}

static bool is_data_member_pointer(const Type *type) {
    return type->kind == TYPE_MEMBER_POINTER && type->base->kind != TYPE_FUNCTION;
}

Value value_null(Type *type) { return is_data_member_pointer(type) ? (Value){-1} : (Value){.address = {0}}; }

bool value_is_true(Type *type, Value value) {
    if (type_is_integer_or_enum(type)) return value.integer;
    if (type_is_floating(type)) return value.floating != 0;
    return is_data_member_pointer(type) ? value.integer != -1 : !address_is_null(value.address);
}

static Value rounded(Evaluator *evaluator, Type *type, double value, SourceLocation location) {
    if (type->kind != TYPE_FLOAT && type->kind != TYPE_DOUBLE && type->kind != TYPE_LONG_DOUBLE)
        evaluator_fail(evaluator, location, "values of type %T are not supported there", type);
    return (Value){.floating = type->kind == TYPE_FLOAT ? (float)value : value};
}

Value value_convert(Evaluator *evaluator, Value value, Type *from, Type *to, SourceLocation location) {
    if (from->unqualified == to->unqualified) return value;
    if (type_underlying(to)->kind == TYPE_BOOL) return (Value){value_is_true(from, value)};
    if (!type_is_floating(from)) {
        if (!type_is_floating(to)) return (Value){integer_wrap(to, value.integer)};
        bool is_negative = type_is_signed(from) && value.integer < 0;
        WideUnsigned magnitude = is_negative ? -(WideUnsigned)value.integer : (WideUnsigned)value.integer;
        double size = to->kind == TYPE_FLOAT ? (float)magnitude : (double)magnitude; // rounded only once
        return rounded(evaluator, to, is_negative ? -size : size, location);
    }
    if (type_is_floating(to)) return rounded(evaluator, to, value.floating, location);
    double whole = trunc(value.floating), limit = ldexp(1, (int)width_of(to) - type_is_signed(to));
    if (!(whole < limit && whole >= (type_is_signed(to) ? -limit : 0)))
        evaluator_fail(evaluator, location, "the value is out of the range of %T", to);
    return (Value){whole < 0 ? (WideInteger)whole : (WideInteger)(WideUnsigned)whole};
}

static Value combine_floating(Evaluator *evaluator, Operator op, Type *type, double a, double b,
                              SourceLocation location) {
    double result = op == OPERATOR_ADD        ? a + b
                    : op == OPERATOR_SUBTRACT ? a - b
                    : op == OPERATOR_MULTIPLY ? a * b
                                              : a / b;
    return rounded(evaluator, type, result, location);
}

static void report_overflow(Evaluator *evaluator, SourceLocation location, const char *reason, Type *type) {
    if (!evaluator_tolerates(evaluator)) evaluator_fail(evaluator, location, reason, type);
    if (!evaluator->is_lenient) front_warning(evaluator->front, location, reason, type);
}

static WideInteger shift(Evaluator *evaluator, Operator op, Type *type, WideInteger value, WideInteger count,
                         SourceLocation location) {
    if (count < 0) evaluator_fail(evaluator, location, "it shifts by a negative count", NULL);
    if (count >= width_of(type)) {
        report_overflow(evaluator, location, "the count is out of range for a shift of %T", type);
        return op == OPERATOR_SHIFT_RIGHT && type_is_signed(type) && value < 0 ? -1 : 0;
    }
    if (op == OPERATOR_SHIFT_LEFT) return integer_wrap(type, (WideInteger)((WideUnsigned)value << count));
    return type_is_signed(type) ? value >> count : (WideInteger)((WideUnsigned)value >> count);
}

Value value_combine(Evaluator *evaluator, Operator op, Type *type, Value left, Value right, SourceLocation location) {
    if (type_is_floating(type)) return combine_floating(evaluator, op, type, left.floating, right.floating, location);
    __int128 a = left.integer, b = right.integer, exact = 0;
    bool overflows = false;
    switch (op) {
    case OPERATOR_BIT_AND: return (Value){a & b};
    case OPERATOR_BIT_OR: return (Value){a | b};
    case OPERATOR_BIT_XOR: return (Value){a ^ b};
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT: return (Value){shift(evaluator, op, type, a, b, location)};
    case OPERATOR_ADD: overflows = __builtin_add_overflow(a, b, &exact); break;
    case OPERATOR_SUBTRACT: overflows = __builtin_sub_overflow(a, b, &exact); break;
    case OPERATOR_MULTIPLY: overflows = __builtin_mul_overflow(a, b, &exact); break;
    default:
        if (!b) evaluator_fail(evaluator, location, "it divides by zero", NULL);
        if (!type_is_signed(type)) {
            WideUnsigned quotient = (WideUnsigned)a / (WideUnsigned)b;
            return (Value){
                (WideInteger)(op == OPERATOR_DIVIDE ? quotient : (WideUnsigned)a - quotient * (WideUnsigned)b)};
        }
        if (b != -1) return (Value){op == OPERATOR_DIVIDE ? a / b : a % b};
        if (op == OPERATOR_DIVIDE) overflows = __builtin_sub_overflow((__int128)0, a, &exact);
    }
    WideInteger result = integer_wrap(type, exact);
    if ((overflows || result != exact) && type_is_signed(type))
        report_overflow(evaluator, location, "the result is out of the range of %T", type);
    return (Value){result};
}

typedef enum { ORDER_LESS, ORDER_EQUAL, ORDER_GREATER, ORDER_NONE } Order;

#define ORDER_OF(a, b) ((a) < (b) ? ORDER_LESS : (a) > (b) ? ORDER_GREATER : (a) == (b) ? ORDER_EQUAL : ORDER_NONE)

static Order order_of(Type *type, Value left, Value right) {
    if (type_is_floating(type)) return ORDER_OF(left.floating, right.floating);
    if (type_is_integer_or_enum(type) && !type_is_signed(type))
        return ORDER_OF((WideUnsigned)left.integer, (WideUnsigned)right.integer);
    if (type_is_integer_or_enum(type) || is_data_member_pointer(type)) return ORDER_OF(left.integer, right.integer);
    if (left.address.serial != right.address.serial) return ORDER_NONE;
    if (type->kind == TYPE_MEMBER_POINTER && !address_is_null(left.address) && left.adjustment != right.adjustment)
        return ORDER_NONE;
    return ORDER_OF(left.address.offset, right.address.offset);
}

bool value_compare(Evaluator *evaluator, Operator op, Type *type, Value left, Value right, SourceLocation location) {
    Order order = order_of(type, left, right);
    if (op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL) return (order == ORDER_EQUAL) == (op == OPERATOR_EQUAL);
    if (order == ORDER_NONE && !type_is_floating(type))
        evaluator_fail(evaluator, location, "it orders pointers to different objects", NULL);
    if (order == ORDER_EQUAL) return op == OPERATOR_LESS_EQUAL || op == OPERATOR_GREATER_EQUAL;
    return order == (op == OPERATOR_LESS || op == OPERATOR_LESS_EQUAL ? ORDER_LESS : ORDER_GREATER);
}
