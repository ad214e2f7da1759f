// Searches through source text, sixteen bytes at a time. Every text has SOURCE_PADDING zero bytes after it, and every
// search stops at a zero byte.
#pragma once

#include "base/bits.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef unsigned char ScanBlock __attribute__((vector_size(16)));
typedef signed char ScanMatches __attribute__((vector_size(16)));

static inline ScanBlock scan_load(const char *at) {
    ScanBlock block;
    memcpy(&block, at, sizeof block);
    return block;
}

// The position of the first match, or 16.
static inline unsigned scan_first(ScanMatches matches) {
#ifdef __SSE2__
    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)matches) | 1U << 16);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    return halves[0] ? bits_trailing_zeros(halves[0]) / 8 : 8 + bits_trailing_zeros(halves[1]) / 8;
#endif
}

// Advances `at` to the first byte for which `stop`, an expression in `block`, holds.
#define SCAN_UNTIL(at, stop)                                                                                           \
    for (unsigned skipped = 16; skipped == 16; (at) += skipped) {                                                      \
        ScanBlock block = scan_load(at);                                                                               \
        skipped = scan_first(stop);                                                                                    \
    }

static inline const char *scan_to(const char *at, unsigned char wanted) {
    SCAN_UNTIL(at, (block == wanted) | (block == 0));
    return at;
}

static inline const char *scan_past_spaces(const char *at) {
    SCAN_UNTIL(at, block != ' ');
    return at;
}

// Stops at a byte outside ASCII too.
static inline const char *scan_past_word(const char *at) {
    SCAN_UNTIL(at, ~(((block | 0x20) - 'a' < 26) | (block - '0' < 10) | (block == '_') | (block == '$')));
    return at;
}

// To a byte that may open a comment or a literal, or to one of two others.
static inline const char *scan_to_quote_or(const char *at, unsigned char first, unsigned char second) {
    SCAN_UNTIL(at,
               (block == first) | (block == second) | (block == '/') | (block == '"') | (block == '\'') | (block == 0));
    return at;
}

static inline bool scan_is_digit(char byte) { return (unsigned char)(byte - '0') < 10; }
static inline bool scan_is_blank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r' && byte != '\n'); }

static inline bool scan_is_word(char byte) {
    return (unsigned char)((byte | 0x20) - 'a') < 26 || scan_is_digit(byte) || byte == '_' || byte == '$' ||
           byte & 0x80;
}

// The value of a hexadecimal digit, or 16.
static inline unsigned scan_digit_value(char byte) {
    if (scan_is_digit(byte)) return (unsigned)(byte - '0');
    return (unsigned char)((byte | 0x20) - 'a') < 6 ? (unsigned)((byte | 0x20) - 'a' + 10) : 16;
}
