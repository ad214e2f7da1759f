// Integer arithmetic at the target's widths, bit casts, and hashing.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

static inline uint64_t bits_mask(unsigned width) { return width >= 64 ? UINT64_MAX : ((uint64_t)1 << width) - 1; }
static inline uint64_t bits_truncate(uint64_t value, unsigned width) { return value & bits_mask(width); }

static inline int64_t bits_sign_extend(uint64_t value, unsigned width) {
    unsigned unused = (64 - width) & 63;
    return (int64_t)(value << unused) >> unused;
}

static inline bool bits_is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }
// Rounds down. The value is not zero.
static inline unsigned bits_log2(uint64_t value) { return 63 - (unsigned)__builtin_clzll(value); }
// Sets every bit below the highest that is set.
static inline uint64_t bits_fill_down(uint64_t value) { return value ? bits_mask(bits_log2(value) + 1) : 0; }
static inline unsigned bits_trailing_zeros(uint64_t value) { return value ? (unsigned)__builtin_ctzll(value) : 64; }
static inline uint64_t bits_align_up(uint64_t value, uint64_t align) { return (value + align - 1) & ~(align - 1); }

typedef union {
    float value;
    uint32_t bits;
} BitsFloat;

typedef union {
    double value;
    uint64_t bits;
} BitsDouble;

static inline uint32_t bits_from_float(float value) { return (BitsFloat){.value = value}.bits; }
static inline uint64_t bits_from_double(double value) { return (BitsDouble){.value = value}.bits; }
static inline float bits_to_float(uint32_t bits) { return (BitsFloat){.bits = bits}.value; }
static inline double bits_to_double(uint64_t bits) { return (BitsDouble){.bits = bits}.value; }

// Mixes `value` into `hash`. All bits of the result are usable as a table index.
static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    unsigned __int128 product = (unsigned __int128)(hash ^ value ^ 0x2545f4914f6cdd1dU) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Reads whole words, the last of which overlaps the one before, so that it never reads past the end.
static inline uint64_t hash_bytes(const void *data, size_t length) {
    const unsigned char *bytes = data;
    uint64_t hash = length * 0x9e3779b97f4a7c15U, word = 0;
    if (length >= 8) {
        for (size_t at = 0; at + 8 < length; at += 8) {
            memcpy(&word, bytes + at, 8);
            hash = hash_combine(hash, word);
        }
        memcpy(&word, bytes + length - 8, 8);
    } else if (length >= 4) {
        uint32_t head, tail;
        memcpy(&head, bytes, 4);
        memcpy(&tail, bytes + length - 4, 4);
        word = (uint64_t)head << 32 | tail;
    } else if (length) {
        word = (uint64_t)bytes[0] << 16 | (uint64_t)bytes[length / 2] << 8 | bytes[length - 1];
    }
    return hash_combine(hash, word);
}
