// Checks the emulator's own rounding against the host's hardware, in all four modes, on seeded values.
#include "emu/real.h"
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { TRIALS = 40000 };

static uint64_t state = 1;
static unsigned checks, failures;

static uint64_t next_random(void) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 29;
}

// Favours the ends of the exponent's range, sizes near 1, and runs of equal bits, which make ties.
static uint64_t random_real(int exponent_bits, int fraction_bits) {
    uint64_t top = (1ull << exponent_bits) - 1, run = (1ull << next_random() % fraction_bits) - 1;
    uint64_t exponents[] = {0,       1,      top - 1, top, next_random() & top, top / 2 + next_random() % 64 - 32,
                            top / 2, top / 2};
    uint64_t fractions[] = {0, next_random(), next_random() | run, next_random() & ~run};
    uint64_t fraction = fractions[next_random() % 4] & ((1ull << fraction_bits) - 1);
    return ((next_random() & 1) << exponent_bits | exponents[next_random() % 8]) << fraction_bits | fraction;
}

static void check(const char *name, EmuMode mode, uint64_t actual, double expected, uint64_t a, uint64_t b) {
    double value = emu_real_value(mode, actual);
    checks++;
    if (isnan(expected) ? isnan(value) : emu_double_bits(value) == emu_double_bits(expected)) return;
    if (failures++ < 10)
        printf("%s of %" PRIx64 ", %" PRIx64 " in format %d, rounding %d: %a, not %a\n", name, a, b, mode.format,
               mode.rounding, value, expected);
}

// The host rounds only the expected value in the mode under test. The operands are volatile so that it does so there.
#define CHECK(name, actual, Type, expected)                                                                            \
    do {                                                                                                               \
        fesetround(host_modes[mode.rounding]);                                                                         \
        volatile Type rounded = expected;                                                                              \
        fesetround(FE_TONEAREST);                                                                                      \
        check(name, mode, actual, rounded, a, b);                                                                      \
    } while (0)

#define CHECK_FORMAT(Type, fuse, root)                                                                                 \
    volatile Type x = (Type)emu_real_value(mode, a), y = (Type)emu_real_value(mode, b),                                \
                  z = (Type)emu_real_value(mode, c);                                                                   \
    volatile int64_t integer = (int64_t)next_random() >> next_random() % 64;                                           \
    CHECK("add", emu_real_add(mode, a, b), Type, x + y);                                                               \
    CHECK("multiply", emu_real_multiply(mode, a, b), Type, x *y);                                                      \
    CHECK("fma", emu_real_fma(mode, a, b, c), Type, fuse(x, y, z));                                                    \
    CHECK("divide", emu_real_divide(mode, x, y), Type, x / y);                                                         \
    CHECK("sqrt", emu_real_sqrt(mode, a), Type, root(x));                                                              \
    CHECK("from integer", emu_real_from_integer(mode, integer, true), Type, (Type)integer)

static const int host_modes[] = {
    [EMU_NEAREST] = FE_TONEAREST, [EMU_DOWN] = FE_DOWNWARD, [EMU_UP] = FE_UPWARD, [EMU_TOWARD_ZERO] = FE_TOWARDZERO};

static void check_floats(EmuMode mode) {
    uint64_t a = random_real(8, 23), b = random_real(8, 23), c = random_real(8, 23);
    CHECK_FORMAT(float, fmaf, sqrtf);
    volatile double wide = emu_double(a = random_real(11, 52));
    CHECK("narrow", emu_real_round(mode, wide), float, (float)wide);
}

static void check_doubles(EmuMode mode) {
    uint64_t a = random_real(11, 52), b = random_real(11, 52), c = random_real(11, 52);
    if (next_random() % 4 == 0) c = emu_double_bits(-emu_double(a) * emu_double(b)); // all but cancels
    CHECK_FORMAT(double, fma, sqrt);
}

// The host has no arithmetic on these, but each value must come back from a double, and a midpoint go to the even side.
static void check_small_format(EmuFormat format) {
    EmuMode mode = {format};
    for (uint64_t bits = 0; isfinite(emu_real_value(mode, bits + 1)); bits++) {
        double low = emu_real_value(mode, bits), high = emu_real_value(mode, bits + 1), middle = (low + high) / 2;
        check("negate", mode, emu_real_round(mode, -low), -low, bits, 0);
        check("tie", mode, emu_real_round(mode, middle), bits % 2 ? high : low, bits, 0);
        check("above a tie", mode, emu_real_round(mode, nextafter(middle, high)), high, bits, 0);
    }
    printf("largest %g\n", emu_real_value(mode, emu_real_round((EmuMode){format, .finite = true}, INFINITY)));
}

int main(void) {
    for (int trial = 0; trial < TRIALS; trial++) {
        check_floats((EmuMode){EMU_F32, trial % 4});
        check_doubles((EmuMode){EMU_F64, trial % 4});
    }
    static const EmuFormat small[] = {EMU_F16, EMU_BF16, EMU_E4M3, EMU_E5M2};
    for (size_t i = 0; i < sizeof small / sizeof *small; i++) check_small_format(small[i]);
    printf("%u failures in %u checks\n", failures, checks);
    return failures != 0;
}
