// Reads numbers, characters and strings from their spellings. Source text is UTF-8, and so are plain strings; a byte
// that is not valid UTF-8 stands for itself.
#include "pp/literal.h"

#include "pp/scan.h"

#include <stdlib.h>

// ---- Numbers.

static const char *past_digits(const char *at, unsigned radix) {
    while (scan_digit_value(*at) < radix || (*at == '\'' && scan_digit_value(at[1]) < radix)) at++;
    return at;
}

static bool read_integer_suffix(const char *at, NumberLiteral *number) {
    for (; *at; at++) {
        if ((*at | 0x20) == 'u' && !number->is_unsigned) {
            number->is_unsigned = true;
        } else if ((*at | 0x20) == 'l' && !number->suffix) {
            number->suffix = at[1] == at[0] ? NUMBER_SUFFIX_LONG_LONG : NUMBER_SUFFIX_LONG;
            at += at[1] == at[0];
        } else if ((*at | 0x20) == 'z' && !number->suffix) {
            number->suffix = NUMBER_SUFFIX_SIZE;
        } else {
            return false;
        }
    }
    return true;
}

static bool read_floating_suffix(const char *at, NumberLiteral *number) {
    static const struct {
        char text[5];
        uint8_t suffix;
    } suffixes[] = {
        {"", NUMBER_SUFFIX_NONE},         {"f", NUMBER_SUFFIX_FLOAT},       {"l", NUMBER_SUFFIX_LONG},
        {"f16", NUMBER_SUFFIX_FLOAT16},   {"f32", NUMBER_SUFFIX_FLOAT},     {"f64", NUMBER_SUFFIX_NONE},
        {"bf16", NUMBER_SUFFIX_BFLOAT16}, {"f128", NUMBER_SUFFIX_FLOAT128}, {"q", NUMBER_SUFFIX_FLOAT128},
    };
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (strcasecmp(at, suffixes[i].text) != 0) continue;
        number->suffix = suffixes[i].suffix;
        return true;
    }
    return false;
}

static bool reject(Context *context, const Token *token, const char *problem) {
    diagnostic_error(context, token->location, "%s in '%s'", problem, name_text(context, token->spelling));
    return false;
}

static bool read_integer(Context *context, const Token *token, const char *at, unsigned radix, NumberLiteral *number) {
    bool is_too_large = false;
    for (const char *end = name_text(context, token->spelling) + number->digit_count; at < end; at++) {
        if (*at == '\'') continue;
        if (scan_digit_value(*at) >= radix) return reject(context, token, "invalid digit");
        is_too_large |= __builtin_mul_overflow(number->integer, radix, &number->integer);
        is_too_large |= __builtin_add_overflow(number->integer, scan_digit_value(*at), &number->integer);
    }
    return !is_too_large || number->user_suffix || reject(context, token, "integer is too large for any type");
}

// The compile runs in the C locale and rounds to nearest.
static void read_floating(Context *context, const char *text, NumberLiteral *number) {
    if (strchr(text, '\'')) {
        Text digits = {.arena = &context->arena};
        for (uint32_t i = 0; i < number->digit_count; i++)
            if (text[i] != '\'') text_add_char(&digits, text[i]);
        text = text_string(&digits);
    }
    number->floating = number->suffix == NUMBER_SUFFIX_FLOAT ? strtof(text, NULL) : strtod(text, NULL);
}

bool literal_read_number(Context *context, const Token *token, NumberLiteral *number) {
    const char *text = name_text(context, token->spelling);
    *number = (NumberLiteral){0};
    unsigned radix = text[0] == '0' ? 8 : 10;
    if (radix == 8 && (text[1] | 0x20) == 'x' && (scan_digit_value(text[2]) < 16 || text[2] == '.')) radix = 16;
    if (radix == 8 && (text[1] | 0x20) == 'b' && scan_is_digit(text[2])) radix = 2;
    const char *digits = radix == 16 || radix == 2 ? text + 2 : text, *at = past_digits(digits, MAX(radix, 10));
    number->is_floating = *at == '.' && radix != 2;
    if (number->is_floating) at = past_digits(at + 1, MAX(radix, 10));
    if (radix != 2 && (*at | 0x20) == (radix == 16 ? 'p' : 'e')) {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (!scan_is_digit(*exponent)) return reject(context, token, "exponent has no digits");
        at = past_digits(exponent, 10);
        number->is_floating = true;
    } else if (number->is_floating && radix == 16) {
        return reject(context, token, "hexadecimal floating literal needs an exponent");
    }
    number->digit_count = (uint32_t)(at - text);
    number->is_decimal = radix == 10;

    if (!(number->is_floating ? read_floating_suffix : read_integer_suffix)(at, number)) {
        const char *end = at;
        while (scan_is_word(*end)) end++;
        if (*end) return reject(context, token, "invalid suffix");
        number->is_unsigned = false;
        number->suffix = NUMBER_SUFFIX_NONE;
        number->user_suffix = name_from_string(context, at);
    }
    if (!number->is_floating) return read_integer(context, token, digits, radix, number);
    read_floating(context, text, number);
    return true;
}

// ---- Characters and strings.

enum { LAST_CODE_POINT = 0x10ffff, FIRST_SURROGATE = 0xd800, FIRST_LOW_SURROGATE = 0xdc00, LAST_SURROGATE = 0xdfff };

// The parts of a literal's spelling.
typedef struct {
    const char *begin, *end; // between the quotes, and any raw delimiters
    LiteralEncoding encoding;
    bool is_raw;
    Name suffix;
} Quoted;

static Quoted split_quoted(Context *context, const Token *token) {
    const char *text = name_text(context, token->spelling), *quote = strpbrk(text, "\"'");
    const char *end = text + name_length(context, token->spelling),
               *closing = memrchr(text, *quote, (size_t)(end - text));
    Quoted quoted = {quote + 1, closing, ENCODING_PLAIN, quote > text && quote[-1] == 'R',
                     name_intern(context, closing + 1, (size_t)(end - closing - 1))};
    if (text[0] == 'u') quoted.encoding = text[1] == '8' ? ENCODING_UTF8 : ENCODING_UTF16;
    if (text[0] == 'U') quoted.encoding = ENCODING_UTF32;
    if (text[0] == 'L') quoted.encoding = ENCODING_WIDE;
    if (quoted.is_raw) {
        quoted.begin = strchr(quote, '(') + 1;
        quoted.end -= quoted.begin - quote - 1;
    }
    return quoted;
}

static uint32_t unit_size_of(LiteralEncoding encoding) {
    return encoding <= ENCODING_UTF8 ? 1 : encoding == ENCODING_UTF16 ? 2 : 4;
}

void literal_add_utf8(Text *text, uint32_t code) {
    unsigned trailing = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
    text_add_char(text, (char)((trailing ? 0xff80U >> trailing : 0) | code >> 6 * trailing));
    while (trailing--) text_add_char(text, (char)(0x80 | (code >> 6 * trailing & 0x3f)));
}

uint32_t literal_read_utf8(const char **cursor) {
    const unsigned char *at = (const unsigned char *)(*cursor)++;
    unsigned trailing = (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
    uint32_t code = *at & 0x3fU >> trailing;
    for (unsigned i = 1; i <= trailing; i++) {
        if ((at[i] & 0xc0) != 0x80) return *at;
        code = code << 6 | (at[i] & 0x3f);
    }
    *cursor += trailing;
    return trailing ? code : *at;
}

static void add_unit(Text *units, uint32_t unit, uint32_t size) { text_add_bytes(units, &unit, size); }

static void add_code_point(Text *units, uint32_t code, uint32_t size) {
    if (size == 1) {
        literal_add_utf8(units, code);
    } else if (size == 2 && code > 0xffff) {
        add_unit(units, FIRST_SURROGATE + ((code - 0x10000) >> 10), size);
        add_unit(units, FIRST_LOW_SURROGATE + (code & 0x3ff), size);
    } else {
        add_unit(units, code, size);
    }
}

// Reads at most `limit` digits, and saturates.
static uint64_t read_digits(const char **cursor, unsigned radix, size_t limit) {
    uint64_t value = 0;
    for (; limit && scan_digit_value(**cursor) < radix; limit--, ++*cursor)
        value = MIN(value, UINT32_MAX + 1ULL) * radix + scan_digit_value(**cursor);
    return value;
}

// After the backslash.
static bool add_escape(Context *context, const Token *token, const char **cursor, Text *units, uint32_t size) {
    static const char letters[] = "ntrabfveE\\'\"?", values[] = "\n\t\r\a\b\f\v\033\033\\'\"?";
    const char *start = *cursor;
    if (*start == 'x' || scan_digit_value(*start) < 8) {
        *cursor += *start == 'x';
        uint64_t value = *start == 'x' ? read_digits(cursor, 16, SIZE_MAX) : read_digits(cursor, 8, 3);
        if (*start == 'x' && *cursor == start + 1) return reject(context, token, "\\x has no digits");
        if (value > bits_mask(size * 8))
            diagnostic_warning(context, token->location, "escape sequence is out of range");
        add_unit(units, (uint32_t)value, size);
    } else if (*start == 'u' || *start == 'U') {
        size_t count = *(*cursor)++ == 'u' ? 4 : 8;
        uint64_t code = read_digits(cursor, 16, count);
        if (*cursor != start + 1 + count || code > LAST_CODE_POINT ||
            (code >= FIRST_SURROGATE && code <= LAST_SURROGATE))
            return reject(context, token, "invalid universal character name");
        add_code_point(units, (uint32_t)code, size);
    } else if (*start && strchr(letters, *start)) {
        add_unit(units, (uint32_t)values[strchr(letters, *(*cursor)++) - letters], size);
    } else {
        diagnostic_warning(context, token->location, "unknown escape sequence; its backslash is ignored");
    }
    return true;
}

static bool add_quoted(Context *context, const Token *token, Quoted quoted, Text *units, uint32_t size) {
    for (const char *at = quoted.begin; at < quoted.end;) {
        if (*at == '\\' && !quoted.is_raw) {
            at++;
            if (!add_escape(context, token, &at, units, size)) return false;
        } else if (at[0] == '\r' && at[1] == '\n') {
            at++;
        } else if (size == 1) {
            text_add_char(units, *at++);
        } else {
            add_code_point(units, literal_read_utf8(&at), size);
        }
    }
    return true;
}

bool literal_read_character(Context *context, const Token *token, CharacterLiteral *character) {
    Quoted quoted = split_quoted(context, token);
    uint32_t size = unit_size_of(quoted.encoding), value = 0;
    Text units = {.arena = &context->arena};
    if (!add_quoted(context, token, quoted, &units, size)) return false;
    if (!units.length) {
        diagnostic_error(context, token->location, "empty character literal");
        return false;
    }
    *character = (CharacterLiteral){quoted.encoding, units.length > size, quoted.suffix};
    if (character->is_multiple && quoted.encoding) return reject(context, token, "more than one code unit");
    if (character->is_multiple) {
        for (size_t i = 0; i < units.length; i++) value = value << 8 | (unsigned char)units.bytes[i];
        character->value = (int32_t)value;
        return true;
    }
    memcpy(&value, units.bytes, size);
    bool is_signed = quoted.encoding == ENCODING_PLAIN || quoted.encoding == ENCODING_WIDE;
    character->value = is_signed ? bits_sign_extend(value, size * 8) : (int64_t)value;
    return true;
}

bool literal_read_string(Context *context, const Token *tokens, uint32_t count, StringLiteral *string) {
    *string = (StringLiteral){0};
    for (uint32_t i = 0; i < count; i++) {
        Quoted quoted = split_quoted(context, &tokens[i]);
        if ((quoted.encoding && string->encoding && quoted.encoding != string->encoding) ||
            (quoted.suffix && string->user_suffix && quoted.suffix != string->user_suffix)) {
            diagnostic_error(context, tokens[i].location, "cannot join strings with different prefixes or suffixes");
            return false;
        }
        if (quoted.encoding) string->encoding = quoted.encoding;
        if (quoted.suffix) string->user_suffix = quoted.suffix;
    }
    string->unit_size = unit_size_of(string->encoding);
    Text units = {.arena = &context->arena};
    for (uint32_t i = 0; i < count; i++)
        if (!add_quoted(context, &tokens[i], split_quoted(context, &tokens[i]), &units, string->unit_size))
            return false;
    string->length = (uint32_t)(units.length / string->unit_size);
    add_unit(&units, 0, string->unit_size);
    string->bytes = units.bytes;
    return true;
}
