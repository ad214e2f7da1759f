// Integer and bit instructions. Those whose low bits do not depend on the width work on whole cells.
#include "emu/ptx/engine.h"

static inline uint64_t extended(const Step *step, uint64_t value) {
    return emu_extend(value, step->width, step->is_signed);
}

static __int128 number(const Step *step, uint64_t value) {
    return step->is_signed ? (__int128)(int64_t)extended(step, value) : extended(step, value);
}

FAST_OPERATION(add, a + b)
FAST_OPERATION(subtract, a - b)
FAST_OPERATION(multiply_add, a *b + c)
FAST_OPERATION(multiply_add_wide, extended(step, a) * extended(step, b) + c)
FAST_OPERATION(bit_and, a &b)
FAST_OPERATION(bit_or, a | b)
FAST_OPERATION(bit_xor, a ^ b)
FAST_OPERATION(shift_left, (uint32_t)b > 63 ? 0 : a << (uint32_t)b)
FAST_OPERATION(shift_right, (uint32_t)b > 63 ? 0 : emu_zero_extend(a, step->width) >> (uint32_t)b)
FAST_OPERATION(shift_right_signed, emu_sign_extend(a, step->width) >> ((uint32_t)b > 63 ? 63 : (uint32_t)b))

OPERATION(add_saturating) { return emu_clamp(number(step, a) + number(step, b), step->width, step->is_signed); }
OPERATION(subtract_saturating) { return emu_clamp(number(step, a) - number(step, b), step->width, step->is_signed); }

OPERATION(multiply_add_high) {
    uint64_t high = (unsigned __int128)number(step, a) * (unsigned __int128)number(step, b) >> step->width;
    return step->mode.saturate ? add_saturating(step, high, c, 0, 0) : high + c;
}

OPERATION(multiply_add_24) {
    uint64_t product = emu_extend(a, 24, step->is_signed) * emu_extend(b, 24, step->is_signed);
    if (ptx_has(step->instruction, PTX_MOD_HI)) product >>= 16;
    return step->mode.saturate ? add_saturating(step, product, c, 0, 0) : product + c;
}

// The hardware's division by zero gives all ones.
OPERATION(divide) { return extended(step, b) ? (uint64_t)(number(step, a) / number(step, b)) : UINT64_MAX; }
OPERATION(modulo) { return extended(step, b) ? (uint64_t)(number(step, a) % number(step, b)) : UINT64_MAX; }
OPERATION(negate) { return -a; }
OPERATION(absolute) { return number(step, a) < 0 ? -a : a; }
OPERATION(absolute_difference) { return (number(step, a) < number(step, b) ? b - a : a - b) + c; }

static uint64_t rectified(const Step *step, uint64_t value) {
    return step->mode.rectify && number(step, value) < 0 ? 0 : value;
}

OPERATION(minimum) { return rectified(step, number(step, a) < number(step, b) ? a : b); }
OPERATION(maximum) { return rectified(step, number(step, a) > number(step, b) ? a : b); }
OPERATION(complement) { return ~a; }
OPERATION(is_zero) { return !extended(step, a); }
OPERATION(count_ones) { return __builtin_popcountll(extended(step, a)); }
OPERATION(count_leading_zeros) { return step->width - 1 - (int32_t)emu_find_leading(a, step->width, false, false); }
OPERATION(reverse) { return emu_reverse_bits(a, step->width); }
OPERATION(logic) { return emu_logic(d, a, b, c); }
OPERATION(make_mask) { return emu_bit_mask(a, b, ptx_has(step->instruction, PTX_MOD_WRAP)); }

OPERATION(find_leading) {
    return emu_find_leading(a, step->width, step->is_signed, ptx_has(step->instruction, PTX_MOD_SHIFTAMT));
}

OPERATION(permute) {
    PtxModifier kind = ptx_modifier(step->instruction, PTX_CLASS_PERMUTE);
    return emu_permute(kind ? EMU_PERMUTE_FORWARD + kind - PTX_MOD_F4E : EMU_PERMUTE_INDEXED, a, b, c);
}

OPERATION(funnel_shift) {
    uint32_t count = ptx_has(step->instruction, PTX_MOD_WRAP) ? c & 31 : (uint32_t)c > 32 ? 32 : c;
    uint64_t both = b << 32 | (uint32_t)a;
    return ptx_has(step->instruction, PTX_MOD_L) ? both << count >> 32 : both >> count;
}

OPERATION(extract_field) {
    uint32_t position = b & 0xff, length = c & 0xff;
    uint64_t shifted = (uint64_t)(number(step, a) >> (position > 64 ? 64 : position));
    return length ? emu_extend(shifted, length > 64 ? 64 : length, step->is_signed) : 0;
}

OPERATION(insert_field) {
    uint32_t position = c & 0xff, length = d & 0xff;
    if (position > 63) return b;
    uint64_t mask = (length > 63 ? UINT64_MAX : (1ull << length) - 1) << position;
    return (b & ~mask) | (a << position & mask);
}

OPERATION(extend_from) {
    uint32_t width = ptx_has(step->instruction, PTX_MOD_WRAP) ? b & 31 : (uint32_t)b > 32 ? 32 : b;
    return width ? emu_extend(a, width, step->is_signed) : 0;
}

OPERATION(find_nth_set) {
    int64_t offset = (int32_t)c, direction = offset < 0 ? -1 : 1, left = offset * direction;
    if (!offset) return a >> (b & 31) & 1 ? b : UINT32_MAX;
    for (int64_t position = (uint32_t)b; position >= 0 && position < 32; position += direction)
        if (a >> position & 1 && !--left) return position;
    return UINT32_MAX;
}

OPERATION(dot_product) {
    const PtxInstruction *instruction = step->instruction;
    return emu_dot_product(a, instruction->opcode == PTX_OP_DP2A ? 16 : 8, step->is_signed,
                           ptx_has(instruction, PTX_MOD_HI) ? b >> 16 : b, instruction->types[1] == PTX_TYPE_S32, c);
}

// The flag holds a carry. A subtraction adds the complement, so after one it means "no borrow".
static void run_with_carry(Warp *warp, const Step *step, EmuMask mask) {
    PtxOpcode opcode = step->instruction->opcode;
    bool subtracts = opcode == PTX_OP_SUB || opcode == PTX_OP_SUBC,
         multiplies = opcode == PTX_OP_MAD || opcode == PTX_OP_MADC;
    bool carries_in = opcode == PTX_OP_ADDC || opcode == PTX_OP_SUBC || opcode == PTX_OP_MADC;
    bool carries_out = ptx_has(step->instruction, PTX_MOD_CC), high = ptx_has(step->instruction, PTX_MOD_HI);
    uint64_t *carry = warp->frame[SLOT_CARRY];
    emu_for_each_lane(lane, mask) {
        uint64_t a = operand_row(warp, step, 1)[lane], b = operand_row(warp, step, 2)[lane];
        if (multiplies) {
            a = high ? multiply_add_high(step, a, b, 0, 0) : a * b;
            b = operand_row(warp, step, 3)[lane];
        }
        unsigned __int128 sum = (unsigned __int128)emu_zero_extend(a, step->width) +
                                emu_zero_extend(subtracts ? ~b : b, step->width) +
                                (carries_in ? carry[lane] & 1 : subtracts);
        operand_row(warp, step, 0)[lane] = (uint64_t)sum;
        if (carries_out) carry[lane] = (uint64_t)(sum >> step->width);
    }
}

typedef struct {
    Operation *compute;
    Handler *run;
} Meaning;

static Meaning meaning_of(const PtxInstruction *instruction) {
    static const Meaning plain[PTX_OP_COUNT] = {
        [PTX_OP_ADD] = {add, run_add},
        [PTX_OP_SUB] = {subtract, run_subtract},
        [PTX_OP_AND] = {bit_and, run_bit_and},
        [PTX_OP_OR] = {bit_or, run_bit_or},
        [PTX_OP_XOR] = {bit_xor, run_bit_xor},
        [PTX_OP_SHL] = {shift_left, run_shift_left},
        [PTX_OP_SHR] = {shift_right, run_shift_right},
        [PTX_OP_ADDC] = {add, run_with_carry},
        [PTX_OP_SUBC] = {add, run_with_carry},
        [PTX_OP_MADC] = {add, run_with_carry},
        [PTX_OP_MUL24] = {multiply_add_24},
        [PTX_OP_MAD24] = {multiply_add_24},
        [PTX_OP_DIV] = {divide},
        [PTX_OP_REM] = {modulo},
        [PTX_OP_NEG] = {negate},
        [PTX_OP_ABS] = {absolute},
        [PTX_OP_SAD] = {absolute_difference},
        [PTX_OP_MIN] = {minimum},
        [PTX_OP_MAX] = {maximum},
        [PTX_OP_NOT] = {complement},
        [PTX_OP_CNOT] = {is_zero},
        [PTX_OP_POPC] = {count_ones},
        [PTX_OP_CLZ] = {count_leading_zeros},
        [PTX_OP_BREV] = {reverse},
        [PTX_OP_LOP3] = {logic},
        [PTX_OP_BMSK] = {make_mask},
        [PTX_OP_BFIND] = {find_leading},
        [PTX_OP_PRMT] = {permute},
        [PTX_OP_SHF] = {funnel_shift},
        [PTX_OP_BFE] = {extract_field},
        [PTX_OP_BFI] = {insert_field},
        [PTX_OP_SZEXT] = {extend_from},
        [PTX_OP_FNS] = {find_nth_set},
        [PTX_OP_DP2A] = {dot_product},
        [PTX_OP_DP4A] = {dot_product},
    };
    PtxOpcode opcode = instruction->opcode;
    if (ptx_has(instruction, PTX_MOD_CC)) return plain[PTX_OP_ADDC];
    if (opcode == PTX_OP_MUL || opcode == PTX_OP_MAD) {
        if (ptx_has(instruction, PTX_MOD_HI)) return (Meaning){multiply_add_high};
        if (ptx_has(instruction, PTX_MOD_WIDE)) return (Meaning){multiply_add_wide, run_multiply_add_wide};
        return (Meaning){multiply_add, run_multiply_add};
    }
    if ((opcode == PTX_OP_ADD || opcode == PTX_OP_SUB) && ptx_has(instruction, PTX_MOD_SAT))
        return (Meaning){opcode == PTX_OP_ADD ? add_saturating : subtract_saturating};
    if (opcode == PTX_OP_SHR && ptx_types[instruction->types[0]].class == PTX_SIGNED)
        return (Meaning){shift_right_signed, run_shift_right_signed};
    return plain[opcode];
}

bool emu_ptx_decode_integer(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    const PtxTypeInfo *type = &ptx_types[instruction->types[0]];
    Meaning meaning = meaning_of(instruction);
    if (!meaning.compute || !type->bits || type->bits > 64 || type->class == PTX_FLOATING ||
        !instruction->operand_count || instruction->operands[0].kind == PTX_OPERAND_PAIR)
        return false;
    bool lacks_addend = instruction->opcode == PTX_OP_MUL || instruction->opcode == PTX_OP_MUL24;
    Slot zero = emu_ptx_constant(decoder, 0);
    Step *step = emu_ptx_emit_operation(decoder, meaning.compute, instruction->types[0]);
    if (lacks_addend) step->operands[3] = zero;
    if (meaning.run && type->lanes == 1) step->run = meaning.run;
    return true;
}
