// Floating-point instructions of every format. Ordinary float and double arithmetic uses the host's.
#include "emu/ptx/engine.h"
#include <math.h>

FAST_OPERATION(add_floats, emu_float_bits(emu_float(a) + emu_float(b)))
FAST_OPERATION(subtract_floats, emu_float_bits(emu_float(a) - emu_float(b)))
FAST_OPERATION(multiply_floats, emu_float_bits(emu_float(a) * emu_float(b)))
FAST_OPERATION(divide_floats, emu_float_bits(emu_float(a) / emu_float(b)))
FAST_OPERATION(fuse_floats, emu_float_bits(fmaf(emu_float(a), emu_float(b), emu_float(c))))
FAST_OPERATION(add_doubles, emu_double_bits(emu_double(a) + emu_double(b)))
FAST_OPERATION(subtract_doubles, emu_double_bits(emu_double(a) - emu_double(b)))
FAST_OPERATION(multiply_doubles, emu_double_bits(emu_double(a) * emu_double(b)))
FAST_OPERATION(divide_doubles, emu_double_bits(emu_double(a) / emu_double(b)))
FAST_OPERATION(fuse_doubles, emu_double_bits(fma(emu_double(a), emu_double(b), emu_double(c))))

static uint64_t sign_bit(const Step *step) { return 1ull << (step->width - 1); }
static double value_of(const Step *step, uint64_t bits) { return emu_real_value(step->mode, bits); }

OPERATION(add) { return emu_real_add(step->mode, a, b); }
OPERATION(subtract) { return emu_real_add(step->mode, a, isnan(value_of(step, b)) ? b : b ^ sign_bit(step)); }
OPERATION(multiply) { return emu_real_multiply(step->mode, a, b); }
OPERATION(fuse) { return emu_real_fma(step->mode, a, b, c); }
OPERATION(divide) { return emu_real_divide(step->mode, value_of(step, a), value_of(step, b)); }
OPERATION(reciprocal) { return emu_real_divide(step->mode, 1, value_of(step, a)); }
OPERATION(square_root) { return emu_real_sqrt(step->mode, a); }
OPERATION(copy_sign) { return (a & sign_bit(step)) | (b & ~sign_bit(step)); }

// These are arithmetic: they flush, and make a NaN quiet.
OPERATION(negate) {
    return emu_real_round(step->mode, isnan(value_of(step, a)) ? value_of(step, a) : -value_of(step, a));
}
OPERATION(absolute) {
    return emu_real_round(step->mode, isnan(value_of(step, a)) ? value_of(step, a) : fabs(value_of(step, a)));
}

OPERATION(extreme) {
    const PtxInstruction *instruction = step->instruction;
    uint64_t signs = ptx_has(instruction, PTX_MOD_ABS) ? sign_bit(step) : 0;
    uint64_t result = emu_real_extreme(step->mode, instruction->opcode == PTX_OP_MAX,
                                       ptx_has(instruction, PTX_MOD_PROPAGATE_NAN), a & ~signs, b & ~signs);
    return isnan(value_of(step, result)) ? result : result | ((a ^ b) & signs);
}

OPERATION(approximate) {
    if (step->mode.format == EMU_F64 && step->mode.flush)
        return (uint64_t)emu_real_approximate_high(step->variant, a >> 32) << 32;
    return emu_real_approximate(step->mode, step->variant, a);
}

// div.approx multiplies by a reciprocal that is flushed when it is subnormal.
OPERATION(divide_approximately) {
    double divisor = value_of(step, b), inverse = fabs(divisor) > 0x1p126 ? copysign(0, divisor) : 1 / divisor;
    return emu_real_round(step->mode, value_of(step, a) * inverse);
}

OPERATION(classify) {
    double value = value_of(step, a);
    bool subnormal = value != 0 && fabs(value) < ldexp(1, emu_real_min_exponent(step->mode.format));
    switch (ptx_modifier(step->instruction, PTX_CLASS_TEST)) {
    case PTX_MOD_FINITE: return isfinite(value) != 0;
    case PTX_MOD_INFINITE: return isinf(value) != 0;
    case PTX_MOD_NUMBER: return !isnan(value);
    case PTX_MOD_NOTANUMBER: return isnan(value) != 0;
    case PTX_MOD_NORMAL: return isfinite(value) && !subnormal;
    default: return subnormal;
    }
}

static const struct {
    Operation *compute;
    Handler *plain[2]; // for EMU_F32 and EMU_F64
    EmuFunction function;
} meanings[PTX_OP_COUNT] = {
    [PTX_OP_ADD] = {add, {run_add_floats, run_add_doubles}},
    [PTX_OP_SUB] = {subtract, {run_subtract_floats, run_subtract_doubles}},
    [PTX_OP_MUL] = {multiply, {run_multiply_floats, run_multiply_doubles}},
    [PTX_OP_FMA] = {fuse, {run_fuse_floats, run_fuse_doubles}},
    [PTX_OP_MAD] = {fuse, {run_fuse_floats, run_fuse_doubles}},
    [PTX_OP_DIV] = {divide, {run_divide_floats, run_divide_doubles}},
    [PTX_OP_RCP] = {reciprocal, .function = EMU_RCP},
    [PTX_OP_SQRT] = {square_root, .function = EMU_SQRT},
    [PTX_OP_RSQRT] = {approximate, .function = EMU_RSQRT},
    [PTX_OP_EX2] = {approximate, .function = EMU_EX2},
    [PTX_OP_LG2] = {approximate, .function = EMU_LG2},
    [PTX_OP_SIN] = {approximate, .function = EMU_SIN},
    [PTX_OP_COS] = {approximate, .function = EMU_COS},
    [PTX_OP_TANH] = {approximate, .function = EMU_TANH},
    [PTX_OP_COPYSIGN] = {copy_sign},
    [PTX_OP_NEG] = {negate},
    [PTX_OP_ABS] = {absolute},
    [PTX_OP_MIN] = {extreme},
    [PTX_OP_MAX] = {extreme},
    [PTX_OP_TESTP] = {classify},
};

bool emu_ptx_decode_real(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    PtxOpcode opcode = instruction->opcode;
    Operation *compute = meanings[opcode].compute;
    if (!compute || ptx_types[instruction->types[0]].class != PTX_FLOATING || instruction->types[1] ||
        ptx_has(instruction, PTX_MOD_OOB) || (compute == extreme && instruction->operand_count > 3))
        return false;
    if (ptx_has(instruction, PTX_MOD_APPROX)) compute = opcode == PTX_OP_DIV ? divide_approximately : approximate;
    Step *step = emu_ptx_emit_operation(decoder, compute, instruction->types[0]);
    step->variant = meanings[opcode].function;
    if (step->mode.format <= EMU_F64 && emu_is_plain(step->mode) && compute == meanings[opcode].compute &&
        meanings[opcode].plain[step->mode.format])
        step->run = meanings[opcode].plain[step->mode.format];
    return true;
}
