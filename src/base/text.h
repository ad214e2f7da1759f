// A growable byte buffer. Start one as `Text text = {.arena = arena};`.
#pragma once
#include "base/arena.h"
#include <stdarg.h>

typedef struct {
    char *bytes;
    size_t length, capacity;
    Arena *arena;
} Text;

void text_grow(Text *text, size_t added);

// Makes room for `added` more bytes and a NUL, and returns where they go. The caller then adds to `length`.
static inline char *text_reserve(Text *text, size_t added) {
    if (UNLIKELY(text->capacity - text->length <= added)) text_grow(text, added);
    return text->bytes + text->length;
}

static inline void text_add_bytes(Text *text, const void *bytes, size_t length) {
    if (!length) return;
    memcpy(text_reserve(text, length), bytes, length);
    text->length += length;
}

static inline void text_add(Text *text, const char *string) { text_add_bytes(text, string, strlen(string)); }

static inline void text_add_char(Text *text, char character) {
    *text_reserve(text, 1) = character;
    text->length++;
}

// The contents with a NUL after them, valid until the next addition.
static inline char *text_string(Text *text) {
    *text_reserve(text, 0) = 0;
    return text->bytes;
}

void text_add_repeated(Text *text, char character, size_t count);
void text_add_unsigned(Text *text, uint64_t value);
void text_add_signed(Text *text, int64_t value);
// Exactly `digits` upper-case digits.
void text_add_hex(Text *text, uint64_t value, unsigned digits);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_format_list(Text *text, const char *format, va_list arguments);
