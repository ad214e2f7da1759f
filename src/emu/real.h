// Floating-point arithmetic as the GPU does it, on bit patterns of any format and in any rounding mode.
// It shares nothing with the compiler's constant folder, so each checks the other.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum { EMU_F32, EMU_F64, EMU_F16, EMU_BF16, EMU_TF32, EMU_E4M3, EMU_E5M2 } EmuFormat;
typedef enum { EMU_NEAREST, EMU_DOWN, EMU_UP, EMU_TOWARD_ZERO, EMU_NEAREST_AWAY } EmuRounding;

typedef struct {
    uint8_t format;    // EmuFormat
    uint8_t rounding;  // EmuRounding
    bool flush : 1;    // subnormal operands and results count as zero
    bool saturate : 1; // results are clamped to [0, 1]
    bool rectify : 1;  // negative results become zero
    bool finite : 1;   // an overflow gives the largest finite value
} EmuMode;

// How two values compare. A comparison is the set of relations that make it true.
typedef enum { EMU_LESS = 1, EMU_EQUAL = 2, EMU_GREATER = 4, EMU_UNORDERED = 8 } EmuRelation;

typedef enum { EMU_RCP, EMU_RSQRT, EMU_SQRT, EMU_EX2, EMU_LG2, EMU_SIN, EMU_COS, EMU_TANH } EmuFunction;

#define EMU_F32_NAN 0x7fffffffu

static inline float emu_float(uint64_t bits) {
    return (union {
               uint32_t bits;
               float value;
           }){(uint32_t)bits}
        .value;
}
static inline double emu_double(uint64_t bits) {
    return (union {
               uint64_t bits;
               double value;
           }){bits}
        .value;
}
// The bits of a result: every NaN that single precision computes is the same one.
static inline uint32_t emu_float_bits(float value) {
    return value != value ? EMU_F32_NAN
                          : (union {
                                float value;
                                uint32_t bits;
                            }){value}
                                .bits;
}
static inline uint64_t emu_double_bits(double value) {
    return (union {
               double value;
               uint64_t bits;
           }){value}
        .bits;
}
// Whether the host's own arithmetic gives this mode's results.
static inline bool emu_is_plain(EmuMode mode) {
    return mode.rounding == EMU_NEAREST && !mode.flush && !mode.saturate && !mode.rectify && !mode.finite;
}

int emu_real_width(EmuFormat format);
int emu_real_min_exponent(EmuFormat format);
// A double holds every value of every format exactly.
double emu_real_unpack(EmuMode mode, uint64_t bits);
static inline double emu_real_value(EmuMode mode, uint64_t bits) {
    if (mode.format == EMU_F64) return emu_double(bits);
    if (mode.format == EMU_F32 && (!mode.flush || bits & 0x7f800000)) return emu_float(bits);
    return emu_real_unpack(mode, bits);
}

uint64_t emu_real_round(EmuMode mode, double value);
uint64_t emu_real_convert(EmuMode to, EmuMode from, uint64_t a);

// Rounds a * b + c once. The format must hold each of them.
uint64_t emu_real_fuse(EmuMode mode, double a, double b, double c);

static inline bool emu_is_plain_float(EmuMode mode) { return mode.format == EMU_F32 && emu_is_plain(mode); }

static inline uint64_t emu_real_fma(EmuMode mode, uint64_t a, uint64_t b, uint64_t c) {
    if (emu_is_plain_float(mode)) return emu_float_bits(__builtin_fmaf(emu_float(a), emu_float(b), emu_float(c)));
    return emu_real_fuse(mode, emu_real_value(mode, a), emu_real_value(mode, b), emu_real_value(mode, c));
}

static inline uint64_t emu_real_add(EmuMode mode, uint64_t a, uint64_t b) {
    if (emu_is_plain_float(mode)) return emu_float_bits(emu_float(a) + emu_float(b));
    return emu_real_fuse(mode, emu_real_value(mode, a), 1, emu_real_value(mode, b));
}

// The zero that is added leaves the sign of a zero product as it is.
static inline uint64_t emu_real_multiply(EmuMode mode, uint64_t a, uint64_t b) {
    if (emu_is_plain_float(mode)) return emu_float_bits(emu_float(a) * emu_float(b));
    return emu_real_fuse(mode, emu_real_value(mode, a), emu_real_value(mode, b),
                         mode.rounding == EMU_DOWN ? 0.0 : -0.0);
}

uint64_t emu_real_divide(EmuMode mode, double a, double b);
uint64_t emu_real_sqrt(EmuMode mode, uint64_t a);
// The special function unit, rounded correctly: within the hardware's error bound, but not bit for bit.
uint64_t emu_real_approximate(EmuMode mode, EmuFunction function, uint64_t a);
// The reciprocal or reciprocal square root of the high word of a double.
uint32_t emu_real_approximate_high(EmuFunction function, uint32_t high);

EmuRelation emu_real_compare(EmuMode mode, uint64_t a, uint64_t b);
uint64_t emu_real_extreme(EmuMode mode, bool maximum, bool propagate_nan, uint64_t a, uint64_t b);

double emu_real_integral(EmuRounding rounding, double value);
uint64_t emu_real_from_integer(EmuMode mode, uint64_t value, bool is_signed);
// The result is clamped to `width` bits and extended to 64.
uint64_t emu_real_to_integer(EmuMode mode, uint64_t a, int width, bool is_signed);
