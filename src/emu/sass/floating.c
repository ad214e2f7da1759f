// Floating-point instructions and conversions.
#include "emu/sass/engine.h"
#include <math.h>

enum { SATURATE_BIT = 77, FLUSH_BIT = 80 };

static uint64_t with_sign(const WordOperand *operand, uint64_t bits, int width) {
    uint64_t sign = width == 64 && isnan(emu_double(bits)) ? 0 : 1ull << (width - 1);
    return (operand->absolute ? bits & ~sign : bits) ^ (operand->negate ? sign : 0);
}

static int width_of(const WordInst *inst) { return inst->pipe == PIPE_DOUBLE ? 64 : 32; }

static inline Sources with_signs(const WordInst *inst, Sources in, int width) {
    return (Sources){with_sign(&inst->a, in.a, width), with_sign(&inst->b, in.b, width),
                     with_sign(&inst->c, in.c, width), in.x};
}

static EmuMode comparison_mode(const WordInst *inst) {
    return (EmuMode){.format = inst->pipe == PIPE_DOUBLE ? EMU_F64 : EMU_F32, .flush = word_bit(inst, FLUSH_BIT)};
}

static EmuMode arithmetic_mode(const WordInst *inst) {
    EmuMode mode = comparison_mode(inst);
    mode.rounding = word_field(inst, 78, 2);
    mode.saturate = word_bit(inst, SATURATE_BIT);
    return mode;
}

OPERATION(add) {
    in = with_signs(inst, in, width_of(inst));
    return (Results){emu_real_add(arithmetic_mode(inst), in.a, inst->op == WORD_DADD ? in.c : in.b)};
}

OPERATION(multiply) {
    in = with_signs(inst, in, width_of(inst));
    EmuMode mode = arithmetic_mode(inst);
    int scale = inst->op == WORD_FMUL ? (int)word_field(inst, 84, 3) - 4 : 0;
    if (!scale) return (Results){emu_real_multiply(mode, in.a, in.b)};
    return (Results){emu_real_round(mode, ldexp(emu_real_value(mode, in.a) * emu_real_value(mode, in.b), scale))};
}

OPERATION(fuse) {
    in = with_signs(inst, in, width_of(inst));
    return (Results){emu_real_fma(arithmetic_mode(inst), in.a, in.b, in.c)};
}

// FADD, FMUL and FFMA in their usual mode are all a * b + c, on whole warps at a time.
EMU_VECTORIZED static void run_arithmetic(Warp *warp, const WordInst *inst, EmuMask mask) {
    enum { UNSCALED = 4 };
    const uint32_t one = emu_float_bits(1), sign = emu_float_bits(-0.0F);
    bool adds = inst->op == WORD_FADD, multiplies = inst->op == WORD_FMUL;
    if (!emu_is_plain(arithmetic_mode(inst)) || (multiplies && word_field(inst, 84, 3) != UNSCALED)) {
        (adds ? add : multiplies ? multiply : fuse)(warp, inst, mask);
        return;
    }
    const WordOperand unit = {FILE_IMMEDIATE, .value = one}, zero = {FILE_IMMEDIATE, .value = sign};
    const WordOperand *operands[] = {&inst->a, adds ? &unit : &inst->b,
                                     adds         ? &inst->b
                                     : multiplies ? &zero
                                                  : &inst->c};
    float sources[3][EMU_LANES];
    Values values;
    for (int i = 0; i < 3; i++) {
        uint32_t kept = operands[i]->absolute ? ~sign : ~0U, flipped = operands[i]->negate ? sign : 0;
        emu_sass_read(warp, operands[i], values);
        for (int lane = 0; lane < EMU_LANES; lane++) sources[i][lane] = emu_float((values[lane] & kept) ^ flipped);
    }
    for (int lane = 0; lane < EMU_LANES; lane++)
        values[lane] = emu_float_bits(fmaf(sources[0][lane], sources[1][lane], sources[2][lane]));
    emu_sass_write(warp, &inst->d, mask, values);
}

OPERATION(choose) {
    in = with_signs(inst, in, 32);
    return (Results){in.x ? in.a : in.b};
}

// `in` holds one element of each source, before its sign is changed.
static uint64_t extreme_of(const WordInst *inst, EmuMode mode, Sources in) {
    int width = emu_real_width(mode.format);
    uint64_t sign = word_bit(inst, 82) ? (in.a ^ in.b) & 1ull << (width - 1) : 0;
    in = with_signs(inst, in, width);
    uint64_t result = emu_real_extreme(mode, !in.x, word_bit(inst, 81), in.a, in.b);
    return isnan(emu_real_value(mode, result)) ? result : result | sign;
}

OPERATION(extreme) { return (Results){extreme_of(inst, comparison_mode(inst), in)}; }

OPERATION(compare) {
    in = with_signs(inst, in, width_of(inst));
    unsigned relations = word_field(inst, 76, 4), join = word_field(inst, 74, 2);
    bool outcome = emu_real_compare(comparison_mode(inst), in.a, in.b) & relations, second = !outcome;
    if (inst->op == WORD_DSETP && relations % 15 == 0) { // .MIN and .MAX: whether to take A, and whether both are NaN
        outcome =
            !isnan(emu_double(in.a)) && emu_real_extreme(comparison_mode(inst), relations, false, in.a, in.b) == in.a;
        second = isnan(emu_double(in.a)) && isnan(emu_double(in.b));
    }
    outcome = joined(join, outcome, in.x);
    return (Results){emu_float_bits(outcome), outcome, joined(join, second, in.x)};
}

// Whether a division needs its slow path. Saying yes too often is always safe.
OPERATION(check_division) {
    enum { LOWEST = 127 - 60, HIGHEST = 127 + 60 };
    unsigned a = in.a >> 23 & 0xff, b = in.b >> 23 & 0xff;
    return (Results){0, a < LOWEST || a > HIGHEST || b < LOWEST || b > HIGHEST};
}

OPERATION(special_function) {
    static const uint8_t functions[16] = {EMU_COS,   EMU_SIN, EMU_EX2,   EMU_LG2,  EMU_RCP,
                                          EMU_RSQRT, EMU_RCP, EMU_RSQRT, EMU_SQRT, EMU_TANH};
    static const uint8_t formats[4] = {EMU_F32, EMU_F16, EMU_BF16};
    unsigned code = word_field(inst, 74, 4);
    EmuFunction function = functions[code];
    EmuMode mode = {.format = formats[word_field(inst, 72, 2)]};
    mode.flush = mode.format != EMU_F16 && function != EMU_TANH;
    uint64_t source = with_sign(&inst->b, in.b >> 16 * inst->b.part, emu_real_width(mode.format));
    if (code == 6 || code == 7) return (Results){emu_real_approximate_high(function, source)};
    if (function != EMU_SIN && function != EMU_COS) return (Results){emu_real_approximate(mode, function, source)};
    double angle = fmod(emu_real_value(mode, source), 1) * 2 * M_PI; // given in turns
    return (Results){emu_real_round(mode, function == EMU_SIN ? sin(angle) : cos(angle))};
}

// ---- Conversions. The result's size or format is at bit 75, and the source's at bit 84.

static EmuMode side_of(const WordInst *inst, unsigned position) {
    static const uint8_t formats[8] = {[1] = EMU_F16, [2] = EMU_F32, [3] = EMU_F64, [4] = EMU_BF16};
    EmuFormat format = formats[word_field(inst, position, 3)];
    return (EmuMode){format, word_field(inst, 78, 2), .flush = format == EMU_F32 && word_bit(inst, FLUSH_BIT)};
}

static uint64_t real_source(const WordInst *inst, Sources in) {
    int width = emu_real_width(side_of(inst, 84).format);
    return with_sign(&inst->b, width == 16 ? in.b >> 16 * inst->b.part : in.b, width);
}

OPERATION(real_to_real) {
    return (Results){emu_real_convert(side_of(inst, 75), side_of(inst, 84), real_source(inst, in))};
}

OPERATION(real_to_integral) {
    EmuMode mode = side_of(inst, 84);
    return (Results){
        emu_real_round(mode, emu_real_integral(mode.rounding, emu_real_value(mode, real_source(inst, in))))};
}

OPERATION(real_to_integer) {
    int width = 8 << word_field(inst, 75, 2);
    EmuMode mode = side_of(inst, 84);
    uint64_t source = real_source(inst, in);
    if (!isnan(emu_real_value(mode, source)))
        return (Results){emu_real_to_integer(mode, source, width, word_bit(inst, 72))};
    return (Results){word_bit(inst, 77) ? 0 : emu_extend(1ull << (width - 1), width, word_bit(inst, 72))};
}

OPERATION(integer_to_real) {
    int width = 8 << word_field(inst, 84, 2);
    uint64_t source = emu_extend(width < 32 ? in.b >> width * inst->b.part : in.b, width, word_bit(inst, 74));
    return (Results){emu_real_from_integer(side_of(inst, 75), source, word_bit(inst, 74))};
}

OPERATION(reals_to_bytes) {
    EmuMode mode = {.rounding = word_field(inst, 78, 2)};
    uint8_t high = emu_real_to_integer(mode, in.a, 8, word_bit(inst, 76)),
            low = emu_real_to_integer(mode, in.b, 8, word_bit(inst, 76));
    return (Results){(in.c << 8 | high) << 8 | low};
}

// F2FP makes a pair from two floats or from the pair in B, or one value from B; what is left over comes from C.
OPERATION(repack) {
    static const uint8_t targets[8] = {EMU_F16, EMU_BF16, EMU_TF32, EMU_TF32, EMU_E5M2, EMU_E4M3};
    static const uint8_t origins[4] = {EMU_F32, EMU_F16, EMU_E5M2, EMU_E4M3};
    EmuMode from = {origins[word_field(inst, 73, 2)]};
    EmuMode to = {targets[word_bit(inst, 76) | word_field(inst, 86, 2) << 1], word_field(inst, 79, 2),
                  .rectify = word_bit(inst, 75), .finite = word_bit(inst, 77)};
    int width = emu_real_width(to.format), source_width = emu_real_width(from.format);
    uint64_t b = source_width == 32 ? with_sign(&inst->b, in.b, 32) : in.b, result = emu_real_convert(to, from, b);
    bool is_single = word_bit(inst, 78) && !word_bit(inst, 90);
    if (!is_single) result |= emu_real_convert(to, from, source_width == 32 ? in.a : b >> source_width) << width;
    return (Results){width << !is_single == 16 ? result | in.c << 16 : result};
}

// ---- Pairs of halves

static uint64_t half_of(const WordOperand *operand, uint64_t pair, int half) {
    return pair >> 16 * (operand->part < 2 ? half : operand->part - 2) & 0xffff;
}

static Sources halves(const WordInst *inst, Sources in, int half) {
    return (Sources){half_of(&inst->a, in.a, half), half_of(&inst->b, in.b, half), half_of(&inst->c, in.c, half), in.x};
}

static EmuMode half_mode(const WordInst *inst, unsigned format_bit) {
    return (EmuMode){word_bit(inst, format_bit) ? EMU_BF16 : EMU_F16, .flush = word_bit(inst, FLUSH_BIT)};
}

static uint64_t half_result(const WordInst *inst, Sources in) {
    EmuMode mode = half_mode(inst, 85);
    if (inst->op == WORD_HMNMX2) return extreme_of(inst, mode, in);
    in = with_signs(inst, in, 16);
    mode.saturate = word_bit(inst, SATURATE_BIT);
    if (inst->op == WORD_HMUL2) return emu_real_multiply(mode, in.a, in.b);
    if (inst->op == WORD_HADD2 && word_bit(inst, 78))
        return emu_real_fuse((EmuMode){EMU_F32, .saturate = mode.saturate}, emu_real_value(mode, in.a), 1,
                             emu_real_value(mode, in.b));
    if (inst->op == WORD_HADD2) return emu_real_add(mode, in.a, in.b);
    mode.rectify = word_bit(inst, 79);
    return emu_real_fma(mode, in.a, in.b, in.c);
}

OPERATION(half_arithmetic) {
    uint64_t low = half_result(inst, halves(inst, in, 0));
    bool gives_float = inst->op == WORD_HADD2 && word_bit(inst, 78);
    return (Results){gives_float ? low : half_result(inst, halves(inst, in, 1)) << 16 | low};
}

OPERATION(half_compare) {
    EmuMode mode = half_mode(inst, 65);
    bool outcomes[2];
    for (int half = 0; half < 2; half++) {
        Sources pair = with_signs(inst, halves(inst, in, half), 16);
        outcomes[half] = emu_real_compare(mode, pair.a, pair.b) & word_field(inst, 76, 4);
    }
    bool both = inst->op == WORD_HSETP2 && word_bit(inst, 71), all = outcomes[0] && outcomes[1];
    bool low = joined(word_field(inst, 69, 2), both ? all : outcomes[0], in.x);
    bool high = joined(word_field(inst, 69, 2), both ? !all : outcomes[1], in.x);
    uint64_t truth = word_bit(inst, 71) ? emu_real_round(mode, 1) : 0xffff;
    return (Results){truth * high << 16 | truth * low, low, high};
}

Handler *const emu_sass_real_ops[WORD_OP_COUNT] = {
    [WORD_FADD] = run_arithmetic,
    [WORD_DADD] = add,
    [WORD_FMUL] = run_arithmetic,
    [WORD_DMUL] = multiply,
    [WORD_FFMA] = run_arithmetic,
    [WORD_DFMA] = fuse,
    [WORD_FSEL] = choose,
    [WORD_FMNMX] = extreme,
    [WORD_FSET] = compare,
    [WORD_FSETP] = compare,
    [WORD_DSETP] = compare,
    [WORD_FCHK] = check_division,
    [WORD_MUFU] = special_function,
    [WORD_F2F] = real_to_real,
    [WORD_F2F64] = real_to_real,
    [WORD_FRND] = real_to_integral,
    [WORD_FRND64] = real_to_integral,
    [WORD_F2I] = real_to_integer,
    [WORD_F2I64] = real_to_integer,
    [WORD_I2F] = integer_to_real,
    [WORD_I2F64] = integer_to_real,
    [WORD_I2FP] = integer_to_real,
    [WORD_F2IP] = reals_to_bytes,
    [WORD_F2FP] = repack,
    [WORD_HADD2] = half_arithmetic,
    [WORD_HMUL2] = half_arithmetic,
    [WORD_HFMA2] = half_arithmetic,
    [WORD_HFMA2_MMA] = half_arithmetic,
    [WORD_HMNMX2] = half_arithmetic,
    [WORD_HSET2] = half_compare,
    [WORD_HSETP2] = half_compare,
};
