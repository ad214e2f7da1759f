// Operations that mean the same in PTX and in machine code: bit tricks, shuffles, reductions and atomics.
#pragma once
#include "emu/machine.h"
#include "emu/real.h"

static inline uint64_t emu_zero_extend(uint64_t value, int width) { return value << (64 - width) >> (64 - width); }
static inline int64_t emu_sign_extend(uint64_t value, int width) {
    return (int64_t)(value << (64 - width)) >> (64 - width);
}
static inline uint64_t emu_extend(uint64_t value, int width, bool is_signed) {
    return is_signed ? (uint64_t)emu_sign_extend(value, width) : emu_zero_extend(value, width);
}

static inline EmuRelation emu_compare_integers(uint64_t a, uint64_t b, int width, bool is_signed) {
    uint64_t flip = (uint64_t)is_signed << 63, x = a << (64 - width) ^ flip, y = b << (64 - width) ^ flip;
    return x < y ? EMU_LESS : x == y ? EMU_EQUAL : EMU_GREATER;
}

// Clamps a number to the range of a narrower integer.
int64_t emu_clamp(__int128 value, int width, bool is_signed);
// The function of three bits whose truth table is given, applied to each bit.
static inline uint32_t emu_logic(uint32_t table, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = 0;
#pragma GCC unroll 8
    for (int row = 0; row < 8; row++)
        result |= -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

uint64_t emu_reverse_bits(uint64_t value, int width);
// The position of the highest bit that differs from the sign, or with `as_shift` its distance from the top; else -1.
uint32_t emu_find_leading(uint64_t value, int width, bool is_signed, bool as_shift);
uint32_t emu_bit_mask(uint32_t position, uint32_t length, bool wrap);
// Adds to `sum` the products of a's elements, of `width` bits, with as many of b's bytes.
uint32_t emu_dot_product(uint32_t a, int width, bool a_signed, uint32_t b, bool b_signed, uint32_t sum);

typedef enum {
    EMU_PERMUTE_INDEXED,
    EMU_PERMUTE_FORWARD,
    EMU_PERMUTE_BACKWARD,
    EMU_PERMUTE_REPLICATE_8,
    EMU_PERMUTE_CLAMP_LEFT,
    EMU_PERMUTE_CLAMP_RIGHT,
    EMU_PERMUTE_REPLICATE_16,
} EmuPermutation;
uint32_t emu_permute(EmuPermutation kind, uint32_t low, uint32_t high, uint32_t selector);

typedef enum { EMU_SHUFFLE_INDEX, EMU_SHUFFLE_UP, EMU_SHUFFLE_DOWN, EMU_SHUFFLE_BUTTERFLY } EmuShuffle;
// The lane that a shuffle reads, or -1 if that is out of range.
int emu_shuffle_source(EmuShuffle kind, uint32_t lane, uint32_t operand, uint32_t control);

typedef enum {
    EMU_ADD,
    EMU_MIN,
    EMU_MAX,
    EMU_INCREMENT,
    EMU_DECREMENT,
    EMU_AND,
    EMU_OR,
    EMU_XOR,
    EMU_EXCHANGE,
} EmuCombiner;
// One step of an atomic update or of a reduction.
uint64_t emu_combine_integers(EmuCombiner combiner, int width, bool is_signed, uint64_t old, uint64_t operand);
// The same for as many floating-point values as fit in `width` bits.
uint64_t emu_combine_reals(EmuCombiner combiner, int width, EmuMode mode, uint64_t old, uint64_t operand);

static inline uint64_t emu_read(const uint8_t *host, uint32_t size) {
    uint64_t value = 0;
    switch (size) {
    case 1: return *host;
    case 2: memcpy(&value, host, 2); return value;
    case 4: memcpy(&value, host, 4); return value;
    default: memcpy(&value, host, 8); return value;
    }
}

// Reads `size` bytes for each lane, at `offset` from where its access was located.
void emu_gather(uint64_t values[EMU_LANES], EmuMask mask, uint8_t *const hosts[EMU_LANES], uint32_t offset,
                uint32_t size, bool is_signed);

static inline void emu_write(uint8_t *host, uint32_t size, uint64_t value) {
    switch (size) {
    case 1: *host = (uint8_t)value; break;
    case 2: memcpy(host, &value, 2); break;
    case 4: memcpy(host, &value, 4); break;
    default: memcpy(host, &value, 8); break;
    }
}
