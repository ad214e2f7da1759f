// Each operation finds its exact result as a 128-bit significand, with a sticky last bit for all that lies below,
// and one function rounds that to the format. Zeros, infinities and NaNs are left to the host's doubles.
#include "emu/real.h"
#include <float.h>
#include <math.h>

typedef unsigned __int128 Wide;

// significand * 2^exponent
typedef struct {
    bool negative;
    int exponent;
    Wide significand;
} Exact;

static const struct {
    int exponent_bits, fraction_bits;
    int padding;      // unused bits below the fraction
    bool no_infinity; // the top exponent holds numbers, and one NaN
} formats[] = {
    [EMU_F32] = {8, 23},      [EMU_F64] = {11, 52},         [EMU_F16] = {5, 10}, [EMU_BF16] = {8, 7},
    [EMU_TF32] = {8, 10, 13}, [EMU_E4M3] = {4, 3, 0, true}, [EMU_E5M2] = {5, 2},
};

#define F64_QUIET_BIT (1ull << 51)

static int magnitude_bits(EmuFormat format) { return formats[format].exponent_bits + formats[format].fraction_bits; }
static uint64_t nan_of(EmuFormat format) { return (1ull << magnitude_bits(format)) - 1; }
static uint64_t smallest_normal(EmuFormat format) { return 1ull << formats[format].fraction_bits; }

// The first magnitude past the finite ones.
static uint64_t overflow_of(EmuFormat format) {
    return formats[format].no_infinity ? nan_of(format) : nan_of(format) + 1 - smallest_normal(format);
}

int emu_real_width(EmuFormat format) { return 1 + magnitude_bits(format) + formats[format].padding; }
int emu_real_min_exponent(EmuFormat format) { return 2 - (1 << (formats[format].exponent_bits - 1)); }

double emu_real_unpack(EmuMode mode, uint64_t bits) {
    EmuFormat format = mode.format;
    bits >>= formats[format].padding;
    uint64_t magnitude = bits & nan_of(format), normal = smallest_normal(format);
    int biased = (int)(magnitude >> formats[format].fraction_bits);
    double value;
    if (magnitude >= overflow_of(format)) {
        value = magnitude % normal ? NAN : INFINITY;
    } else {
        int exponent = (biased ? biased - 1 : 0) + emu_real_min_exponent(format) - formats[format].fraction_bits;
        uint64_t significand = biased ? normal + (magnitude & (normal - 1)) : mode.flush ? 0 : magnitude;
        value = (double)significand * emu_double((uint64_t)(exponent + 1023) << 52);
    }
    return bits >> magnitude_bits(format) & 1 ? -value : value;
}

static Exact exact_of(double value) {
    uint64_t bits = emu_double_bits(value), fraction = bits & ((1ull << 52) - 1);
    int biased = (int)(bits >> 52 & 0x7ff);
    return (Exact){bits >> 63, (biased ? biased : 1) - 1075, biased ? fraction | 1ull << 52 : fraction};
}

static int top_bit(Wide value) {
    return value >> 64 ? 127 - __builtin_clzll((uint64_t)(value >> 64)) : 63 - __builtin_clzll((uint64_t)value);
}

static Wide shift_sticky(Wide value, int count) {
    if (count <= 0) return value << -count;
    return count > 127 ? value != 0 : value >> count | (value << (128 - count) != 0);
}

static Exact with_top_bit(Exact value, int bit) {
    int count = bit - top_bit(value.significand);
    return (Exact){value.negative, value.exponent - count, value.significand << count};
}

static uint64_t assemble(EmuMode mode, bool negative, uint64_t magnitude) {
    EmuFormat format = mode.format;
    uint64_t one = (uint64_t)(1 - emu_real_min_exponent(format)) * smallest_normal(format);
    if (negative && (mode.saturate || mode.rectify)) return 0;
    if (mode.saturate && magnitude > one) magnitude = one;
    if (mode.finite && magnitude >= overflow_of(format)) magnitude = overflow_of(format) - 1;
    if (mode.flush && format != EMU_F64 && magnitude < smallest_normal(format)) magnitude = 0;
    return ((uint64_t)negative << magnitude_bits(format) | magnitude) << formats[format].padding;
}

static uint64_t round_exact(EmuMode mode, Exact value) {
    EmuFormat format = mode.format;
    if (!value.significand) return assemble(mode, value.negative, 0);
    int lowest = emu_real_min_exponent(format), exponent = value.exponent + top_bit(value.significand);
    if (exponent < lowest) exponent = lowest;
    // Two bits below the last one kept: a half, and whether there is anything more.
    uint64_t kept =
        (uint64_t)shift_sticky(value.significand, exponent - formats[format].fraction_bits - 2 - value.exponent);
    bool outward = mode.rounding == (value.negative ? EMU_DOWN : EMU_UP);
    bool nearest = mode.rounding == EMU_NEAREST || mode.rounding == EMU_NEAREST_AWAY;
    kept += outward ? 3 : mode.rounding == EMU_NEAREST ? 1 + (kept >> 2 & 1) : nearest ? 2 : 0;
    Wide magnitude = (Wide)(exponent - lowest) * smallest_normal(format) + (kept >> 2);
    if (magnitude >= overflow_of(format)) magnitude = overflow_of(format) - !(nearest || outward);
    return assemble(mode, value.negative, (uint64_t)magnitude);
}

// The host rounds as the GPU does, and a result well within the normal range has nothing to be flushed.
static bool is_ordinary(EmuMode mode, float rounded) {
    return mode.format == EMU_F32 && mode.rounding == EMU_NEAREST && fabsf(rounded) > FLT_MIN && isfinite(rounded);
}

static uint64_t assemble_float(EmuMode mode, float value) {
    return assemble(mode, value < 0, emu_float_bits(fabsf(value)));
}

uint64_t emu_real_round(EmuMode mode, double value) {
    if (emu_is_plain_float(mode)) return emu_float_bits((float)value);
    if (is_ordinary(mode, (float)value)) return assemble_float(mode, (float)value);
    if (mode.format == EMU_F64 && emu_is_plain(mode) && !isnan(value)) return emu_double_bits(value);
    if (isinf(value)) return assemble(mode, value < 0, overflow_of(mode.format));
    if (!isnan(value)) return round_exact(mode, exact_of(value));
    if (mode.saturate) return 0;
    if (mode.format == EMU_F64) return emu_double_bits(value) | F64_QUIET_BIT;
    return nan_of(mode.format) << formats[mode.format].padding;
}

// To or from double precision, a NaN keeps its sign and the top of its payload.
uint64_t emu_real_convert(EmuMode to, EmuMode from, uint64_t a) {
    double value = emu_real_value(from, a);
    if (!isnan(value) || to.saturate || (from.format != EMU_F64 && to.format != EMU_F64))
        return emu_real_round(to, value);
    if (from.flush) a = nan_of(from.format);
    uint64_t payload = a << (64 - formats[from.format].fraction_bits) | 1ull << 63;
    uint64_t sign = a >> magnitude_bits(from.format) & 1;
    return sign << magnitude_bits(to.format) | overflow_of(to.format) |
           payload >> (64 - formats[to.format].fraction_bits);
}

static uint64_t round_sum(EmuMode mode, Exact x, Exact y) {
    if (!x.significand && !y.significand && x.negative != y.negative) y.negative = mode.rounding == EMU_DOWN;
    if (!x.significand || !y.significand) return round_exact(mode, x.significand ? x : y);
    x = with_top_bit(x, 125);
    y = with_top_bit(y, 125);
    bool ordered = x.exponent != y.exponent ? x.exponent > y.exponent : x.significand >= y.significand;
    Exact large = ordered ? x : y, small = ordered ? y : x;
    Wide aligned = shift_sticky(small.significand, large.exponent - small.exponent);
    large.significand += large.negative == small.negative ? aligned : -aligned;
    if (!large.significand) large.negative = mode.rounding == EMU_DOWN;
    return round_exact(mode, large);
}

uint64_t emu_real_fuse(EmuMode mode, double a, double b, double c) {
    if (mode.format == EMU_F64 && emu_is_plain(mode)) return emu_double_bits(fma(a, b, c));
    float rounded = mode.format == EMU_F32 ? fmaf((float)a, (float)b, (float)c) : 0;
    if (is_ordinary(mode, rounded)) return assemble_float(mode, rounded);
    if (!isfinite(a) || !isfinite(b) || !isfinite(c)) return emu_real_round(mode, fma(a, b, c));
    Exact x = exact_of(a), y = exact_of(b);
    Exact product = {x.negative != y.negative, x.exponent + y.exponent, x.significand * y.significand};
    return round_sum(mode, product, exact_of(c));
}

// A quotient or a root that is first rounded to a double still rounds to the nearest value of a narrower format.
static bool rounds_twice_safely(EmuMode mode) { return mode.rounding == EMU_NEAREST; }

uint64_t emu_real_divide(EmuMode mode, double a, double b) {
    if (rounds_twice_safely(mode) || !isfinite(a) || !isfinite(b) || a == 0 || b == 0)
        return emu_real_round(mode, a / b);
    Exact x = with_top_bit(exact_of(a), 125), y = with_top_bit(exact_of(b), 52);
    Wide quotient = x.significand / y.significand | (x.significand % y.significand != 0);
    return round_exact(mode, (Exact){x.negative != y.negative, x.exponent - y.exponent, quotient});
}

uint64_t emu_real_sqrt(EmuMode mode, uint64_t a) {
    double value = emu_real_value(mode, a);
    if (rounds_twice_safely(mode) || !isfinite(value) || value <= 0) return emu_real_round(mode, sqrt(value));
    Exact square = with_top_bit(exact_of(value), 120);
    if (square.exponent & 1) square = with_top_bit(square, 121);
    Wide root = (uint64_t)sqrt((double)square.significand);
    root = (root + square.significand / root) / 2; // one Newton step leaves it at most one too large
    if (root * root > square.significand) root--;
    return round_exact(mode, (Exact){false, square.exponent / 2, root | (root * root != square.significand)});
}

static double evaluate(EmuFunction function, double value) {
    switch (function) {
    case EMU_RCP: return 1 / value;
    case EMU_RSQRT: return 1 / sqrt(value);
    case EMU_SQRT: return sqrt(value);
    case EMU_EX2: return exp2(value);
    case EMU_LG2: return log2(value);
    case EMU_SIN: return sin(value);
    case EMU_COS: return cos(value);
    case EMU_TANH: return tanh(value);
    }
    return NAN;
}

uint64_t emu_real_approximate(EmuMode mode, EmuFunction function, uint64_t a) {
    return emu_real_round(mode, evaluate(function, emu_real_value(mode, a)));
}

static double flushed(double value) { return fpclassify(value) == FP_SUBNORMAL ? copysign(0, value) : value; }

uint32_t emu_real_approximate_high(EmuFunction function, uint32_t high) {
    double result = flushed(evaluate(function, flushed(emu_double((uint64_t)high << 32))));
    return isnan(result) ? EMU_F32_NAN : emu_double_bits(result) >> 32;
}

EmuRelation emu_real_compare(EmuMode mode, uint64_t a, uint64_t b) {
    double x = emu_real_value(mode, a), y = emu_real_value(mode, b);
    return x < y ? EMU_LESS : x == y ? EMU_EQUAL : x > y ? EMU_GREATER : EMU_UNORDERED;
}

uint64_t emu_real_extreme(EmuMode mode, bool maximum, bool propagate_nan, uint64_t a, uint64_t b) {
    double x = emu_real_value(mode, a), y = emu_real_value(mode, b);
    if (isnan(x) || isnan(y)) return emu_real_round(mode, propagate_nan ? NAN : isnan(x) ? y : x);
    bool less = x == y ? signbit(x) != 0 : x < y;
    return emu_real_round(mode, less != maximum ? x : y);
}

double emu_real_integral(EmuRounding rounding, double value) {
    static double (*const functions[])(double) = {[EMU_NEAREST] = nearbyint,
                                                  [EMU_DOWN] = floor,
                                                  [EMU_UP] = ceil,
                                                  [EMU_TOWARD_ZERO] = trunc,
                                                  [EMU_NEAREST_AWAY] = round};
    return functions[rounding](value);
}

uint64_t emu_real_from_integer(EmuMode mode, uint64_t value, bool is_signed) {
    bool negative = is_signed && value >> 63;
    if (emu_is_plain_float(mode)) return emu_float_bits(is_signed ? (float)(int64_t)value : (float)value);
    return round_exact(mode, (Exact){negative, 0, negative ? -value : value});
}

uint64_t emu_real_to_integer(EmuMode mode, uint64_t a, int width, bool is_signed) {
    double value = emu_real_integral(mode.rounding, emu_real_value(mode, a));
    uint64_t largest = UINT64_MAX >> (64 - width + is_signed), smallest = is_signed ? ~largest : 0;
    if (isnan(value)) return mode.format != EMU_F64 && width < 64 ? 0 : is_signed ? smallest : 1ull << (width - 1);
    if (value >= (double)largest) return largest;
    if (value <= (double)(int64_t)smallest) return smallest;
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}
