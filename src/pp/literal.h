// The values of literal tokens. #if and the parser share these readers. Each reports its own errors
// and returns false after one.
#pragma once

#include "base/context.h"
#include "pp/token.h"

typedef enum {
    NUMBER_SUFFIX_NONE,
    NUMBER_SUFFIX_LONG,      // l: long, or long double
    NUMBER_SUFFIX_LONG_LONG, // ll
    NUMBER_SUFFIX_SIZE,      // z
    NUMBER_SUFFIX_FLOAT,     // f, f32
    NUMBER_SUFFIX_FLOAT16,   // f16
    NUMBER_SUFFIX_BFLOAT16,  // bf16
    NUMBER_SUFFIX_FLOAT128,  // q, f128
} NumberSuffix;

typedef struct {
    bool is_floating, is_unsigned, is_decimal;
    NumberSuffix suffix;
    Name user_suffix;     // of a user-defined literal, or 0
    uint32_t digit_count; // the length of the spelling without its suffix
    uint64_t integer;
    double floating; // correctly rounded: to float with NUMBER_SUFFIX_FLOAT, otherwise to double
} NumberLiteral;

bool literal_read_number(Context *context, const Token *token, NumberLiteral *number);

typedef enum { ENCODING_PLAIN, ENCODING_UTF8, ENCODING_UTF16, ENCODING_UTF32, ENCODING_WIDE } LiteralEncoding;

typedef struct {
    LiteralEncoding encoding;
    bool is_multiple; // 'ab', whose type is int
    Name user_suffix;
    int64_t value; // a plain char is signed
} CharacterLiteral;

bool literal_read_character(Context *context, const Token *token, CharacterLiteral *character);

typedef struct {
    LiteralEncoding encoding;
    Name user_suffix;
    uint32_t unit_size; // 1, 2 or 4 bytes
    uint32_t length;    // in units, without the zero unit that follows them
    const char *bytes;  // little-endian units, in the context's arena
} StringLiteral;

// Joins `count` adjacent TOKEN_STRINGs.
bool literal_read_string(Context *context, const Token *tokens, uint32_t count, StringLiteral *string);

void literal_add_utf8(Text *text, uint32_t code);
// Passes one character. A byte that is not valid UTF-8 stands for itself.
uint32_t literal_read_utf8(const char **cursor);
