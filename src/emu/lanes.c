// Each operation is written out plainly from its definition in the PTX manual.
#include "emu/lanes.h"

int64_t emu_clamp(__int128 value, int width, bool is_signed) {
    __int128 largest = UINT64_MAX >> (64 - width + is_signed), smallest = is_signed ? -largest - 1 : 0;
    return (int64_t)(value < smallest ? smallest : value > largest ? largest : value);
}

void emu_gather(uint64_t values[EMU_LANES], EmuMask mask, uint8_t *const hosts[EMU_LANES], uint32_t offset,
                uint32_t size, bool is_signed) {
    if (mask == EMU_ALL_LANES && size == 4 && !is_signed) {
#pragma GCC unroll 32
        for (int lane = 0; lane < EMU_LANES; lane++) values[lane] = emu_read(hosts[lane] + offset, 4);
        return;
    }
    emu_for_each_lane(lane, mask) values[lane] =
        emu_extend(emu_read(hosts[lane] + offset, size), 8 * (int)size, is_signed);
}

uint64_t emu_reverse_bits(uint64_t value, int width) {
    uint64_t result = 0;
    for (int bit = 0; bit < width; bit++) result = result << 1 | (value >> bit & 1);
    return result;
}

uint32_t emu_find_leading(uint64_t value, int width, bool is_signed, bool as_shift) {
    value = emu_extend(value, width, is_signed);
    if (is_signed && value >> 63) value = ~value;
    if (!value) return UINT32_MAX;
    int position = 63 - __builtin_clzll(value);
    return as_shift ? width - 1 - position : position;
}

uint32_t emu_bit_mask(uint32_t position, uint32_t length, bool wrap) {
    if (wrap) position &= 31, length &= 31;
    return position > 31 ? 0 : (length > 31 ? UINT32_MAX : (1u << length) - 1) << position;
}

uint32_t emu_dot_product(uint32_t a, int width, bool a_signed, uint32_t b, bool b_signed, uint32_t sum) {
    for (int i = 0; i * width < 32; i++)
        sum += emu_extend(a >> i * width, width, a_signed) * emu_extend(b >> i * 8, 8, b_signed);
    return sum;
}

static uint32_t selected_byte(EmuPermutation kind, uint32_t selector, uint32_t place) {
    uint32_t start = selector & 3;
    switch (kind) {
    case EMU_PERMUTE_INDEXED: return selector >> 4 * place & 15;
    case EMU_PERMUTE_FORWARD: return start + place;
    case EMU_PERMUTE_BACKWARD: return (start - place) & 7;
    case EMU_PERMUTE_REPLICATE_8: return start;
    case EMU_PERMUTE_CLAMP_LEFT: return place > start ? place : start;
    case EMU_PERMUTE_CLAMP_RIGHT: return place < start ? place : start;
    case EMU_PERMUTE_REPLICATE_16: return (start & 1) * 2 + (place & 1);
    }
    return 0;
}

uint32_t emu_permute(EmuPermutation kind, uint32_t low, uint32_t high, uint32_t selector) {
    uint64_t bytes = (uint64_t)high << 32 | low;
    uint32_t result = 0;
    for (uint32_t place = 0; place < 4; place++) {
        uint32_t choice = selected_byte(kind, selector, place), byte = bytes >> 8 * (choice & 7) & 0xff;
        if (choice & 8) byte = byte & 0x80 ? 0xff : 0;
        result |= byte << 8 * place;
    }
    return result;
}

int emu_shuffle_source(EmuShuffle kind, uint32_t lane, uint32_t operand, uint32_t control) {
    int self = (int)lane, amount = (int)(operand & 31), segment = (int)(control >> 8 & 31);
    int first = self & segment, bound = first | ((int)(control & 31) & ~segment);
    if (kind == EMU_SHUFFLE_UP) return self - amount >= bound ? self - amount : -1;
    int source = kind == EMU_SHUFFLE_DOWN        ? self + amount
                 : kind == EMU_SHUFFLE_BUTTERFLY ? self ^ amount
                                                 : first | (amount & ~segment);
    return source <= bound ? source : -1;
}

uint64_t emu_combine_integers(EmuCombiner combiner, int width, bool is_signed, uint64_t old, uint64_t operand) {
    EmuRelation relation = emu_compare_integers(old, operand, width, is_signed);
    switch (combiner) {
    case EMU_ADD: return old + operand;
    case EMU_MIN: return relation == EMU_LESS ? old : operand;
    case EMU_MAX: return relation == EMU_GREATER ? old : operand;
    case EMU_INCREMENT: return relation == EMU_LESS ? old + 1 : 0;
    case EMU_DECREMENT: return !old || relation == EMU_GREATER ? operand : old - 1;
    case EMU_AND: return old & operand;
    case EMU_OR: return old | operand;
    case EMU_XOR: return old ^ operand;
    case EMU_EXCHANGE: return operand;
    }
    return old;
}

uint64_t emu_combine_reals(EmuCombiner combiner, int width, EmuMode mode, uint64_t old, uint64_t operand) {
    uint64_t result = 0;
    for (int at = 0; at < width; at += emu_real_width(mode.format)) {
        uint64_t a = old >> at, b = operand >> at;
        result |=
            (combiner == EMU_ADD ? emu_real_add(mode, a, b) : emu_real_extreme(mode, combiner == EMU_MAX, false, a, b))
            << at;
    }
    return result;
}
