// Numbers are written directly, because the writers of PTX add one for each operand.
#include "base/text.h"
#include <stdio.h>

void text_grow(Text *text, size_t added) {
    size_t capacity = MAX(text->capacity * 2, text->length + added + 64);
    text->bytes = arena_resize(text->arena, text->bytes, text->capacity, capacity);
    text->capacity = capacity;
}

void text_add_repeated(Text *text, char character, size_t count) {
    memset(text_reserve(text, count), character, count);
    text->length += count;
}

void text_add_unsigned(Text *text, uint64_t value) {
    size_t digits = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10) digits++;
    char *out = text_reserve(text, digits);
    text->length += digits;
    for (; digits; value /= 10) out[--digits] = (char)('0' + value % 10);
}

void text_add_signed(Text *text, int64_t value) {
    if (value < 0) text_add_char(text, '-');
    text_add_unsigned(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void text_add_hex(Text *text, uint64_t value, unsigned digits) {
    char *out = text_reserve(text, digits);
    text->length += digits;
    for (; digits; value >>= 4) out[--digits] = "0123456789ABCDEF"[value & 15];
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *out = text_reserve(text, 0);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(out, room, format, again);
    va_end(again);
    if (length < 0) return;
    if ((size_t)length >= room) vsnprintf(text_reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}
