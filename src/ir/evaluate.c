// Evaluates instructions on constants, as the GPU does. Approximate operations and the bits of a NaN are the chip's
// own, so those are left to it. Directed rounding uses the host's, which IEEE 754 makes the same.
#include "ir/fold.h"
#include <fenv.h>
#include <math.h>

static uint64_t reverse_bits(uint64_t value, unsigned width) {
    uint64_t reversed = 0;
    for (unsigned i = 0; i < width; i++) reversed |= (value >> i & 1) << (width - 1 - i);
    return reversed;
}

static uint64_t permute(uint64_t bytes, uint64_t selector) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static bool evaluate_division(IrOp op, uint64_t a, uint64_t b, unsigned width, uint64_t *result) {
    int64_t signed_a = bits_sign_extend(a, width), signed_b = bits_sign_extend(b, width);
    if (!b) return false;
    if (op == IR_UDIV || op == IR_UREM)
        *result = op == IR_UDIV ? a / b : a % b;
    else if (signed_b == -1)
        *result = op == IR_SDIV ? -a : 0;
    else
        *result = (uint64_t)(op == IR_SDIV ? signed_a / signed_b : signed_a % signed_b);
    return true;
}

static uint64_t evaluate_integer(const IrInst *inst, unsigned width, uint64_t a, uint64_t b, uint64_t c) {
    int64_t signed_a = bits_sign_extend(a, width), signed_b = bits_sign_extend(b, width);
    switch (inst->op) {
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_SMUL_HIGH: return (uint64_t)((__int128)signed_a * signed_b >> width);
    case IR_UMUL_HIGH: return (uint64_t)((unsigned __int128)a * b >> width);
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return b < width ? a << b : 0;
    case IR_LSHR: return b < width ? a >> b : 0;
    case IR_ASHR: return (uint64_t)(signed_a >> MIN(b, 63));
    case IR_SMIN: return signed_a < signed_b ? a : b;
    case IR_SMAX: return signed_a > signed_b ? a : b;
    case IR_UMIN: return MIN(a, b);
    case IR_UMAX: return MAX(a, b);
    case IR_ABS: return signed_a < 0 ? -a : a;
    case IR_POPCOUNT: return (uint64_t)__builtin_popcountll(a);
    case IR_LEADING_ZEROS: return a ? width - 1 - bits_log2(a) : width;
    case IR_REVERSE_BITS: return reverse_bits(a, width);
    case IR_FUNNEL_LEFT: return (b << 32 | a) << (c & 31) >> 32;
    case IR_FUNNEL_RIGHT: return (b << 32 | a) >> (c & 31);
    case IR_PERMUTE: return permute(b << 32 | a, c);
    case IR_COMPARE: {
        bool is_less = inst->mode & IR_UNSIGNED ? a < b : signed_a < signed_b;
        return (inst->mode & (is_less ? IR_LESS : a == b ? IR_EQUAL : IR_GREATER)) != 0;
    }
    case IR_SIGN_EXTEND: return (uint64_t)signed_a;
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_BITCAST: return a;
    case IR_PACK: return b << 32 | a;
    default: return a + b; // add and offset
    }
}

static double decode(uint64_t bits, IrType type, bool flushes) {
    if (type == IR_F64) return bits_to_double(bits);
    return bits_to_float((uint32_t)(flushes && !(bits & 0x7f800000) ? bits & 0x80000000 : bits));
}

// The sum, difference, product, quotient and root of floats may be rounded twice, through double, without harm; a fused
// product and a conversion from an integer may not. Volatile keeps the work inside the caller's rounding mode.
static double compute(const IrInst *inst, const volatile double *x, uint64_t integer, unsigned width) {
    bool is_single = inst->type == IR_F32;
    volatile int64_t signed_integer = bits_sign_extend(integer, width);
    volatile uint64_t unsigned_integer = integer;
    switch (inst->op) {
    case IR_FADD: return x[0] + x[1];
    case IR_FSUB: return x[0] - x[1];
    case IR_FMUL: return x[0] * x[1];
    case IR_FMA: return is_single ? fmaf((float)x[0], (float)x[1], (float)x[2]) : fma(x[0], x[1], x[2]);
    case IR_FDIV: return x[0] / x[1];
    case IR_FRECIPROCAL: return 1 / x[0];
    case IR_FSQRT: return sqrt(x[0]);
    case IR_FNEGATE: return -x[0];
    case IR_FABS: return fabs(x[0]);
    case IR_FMIN: return x[0] == x[1] ? (signbit(x[0]) ? x[0] : x[1]) : fmin(x[0], x[1]);
    case IR_FMAX: return x[0] == x[1] ? (signbit(x[0]) ? x[1] : x[0]) : fmax(x[0], x[1]);
    case IR_FCONVERT: return x[0];
    case IR_FROM_SIGNED: return is_single ? (float)signed_integer : (double)signed_integer;
    case IR_FROM_UNSIGNED: return is_single ? (float)unsigned_integer : (double)unsigned_integer;
    case IR_FROUND:
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: return nearbyint(x[0]);
    default: return NAN;
    }
}

static uint64_t saturate_to_integer(double whole, unsigned width, bool is_signed) {
    double limit = ldexp(1, (int)width - is_signed);
    if (whole >= limit) return bits_mask(width - is_signed);
    if (is_signed) return (uint64_t)(int64_t)fmax(whole, -limit);
    return whole > 0 ? (uint64_t)whole : 0;
}

static bool evaluate_float(const IrInst *inst, IrType operand_type, const uint64_t operands[3], uint64_t *result) {
    static const int host_modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    bool flushes = inst->flags & IR_FLUSH;
    double x[3];
    if (inst->flags & IR_APPROXIMATE) return false;
    if ((inst->op == IR_FNEGATE || inst->op == IR_FABS) && isnan(decode(operands[0], operand_type, false))) {
        uint64_t sign = (uint64_t)1 << (ir_type_bits(operand_type) - 1); // as nvcc folds it, so that -NAN is negative
        *result = inst->op == IR_FNEGATE ? operands[0] ^ sign : operands[0] & ~sign;
        return true;
    }
    for (unsigned i = 0; i < 3; i++) x[i] = decode(operands[i], operand_type, flushes);
    if (inst->op == IR_FCOMPARE) {
        unsigned outcome = x[0] < x[1] ? IR_LESS : x[0] == x[1] ? IR_EQUAL : x[0] > x[1] ? IR_GREATER : IR_UNORDERED;
        *result = (inst->mode & outcome) != 0;
        return true;
    }
    if (inst->mode) fesetround(host_modes[inst->mode]);
    volatile double value = compute(inst, x, operands[0], ir_type_bits(operand_type));
    if (inst->type == IR_F32) value = (float)value;
    if (inst->mode) fesetround(FE_TONEAREST);
    if (isnan(value)) return false;
    if (ir_type_is_integer(inst->type)) {
        *result = saturate_to_integer(value, ir_type_bits(inst->type), inst->op == IR_TO_SIGNED);
        return true;
    }
    if (flushes && value != 0 && fabs(value) <= 0x1p-126)
        return false; // where the chip flushes depends on how it rounds
    if (inst->flags & IR_SATURATE) value = value > 0 ? fmin(value, 1) : 0;
    *result = inst->type == IR_F32 ? bits_from_float((float)value) : bits_from_double(value);
    return true;
}

bool ir_evaluate(const IrInst *inst, IrType operand_type, const uint64_t operands[3], uint64_t *result) {
    unsigned width = ir_type_bits(operand_type);
    if (inst->op >= IR_FADD) return evaluate_float(inst, operand_type, operands, result);
    if (ir_op_divides(inst->op)) return evaluate_division((IrOp)inst->op, operands[0], operands[1], width, result);
    if (inst->op > IR_OFFSET) return false;
    *result = evaluate_integer(inst, width, operands[0], operands[1], operands[2]);
    return true;
}
