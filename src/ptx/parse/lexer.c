// Cuts PTX text into tokens, one at a time. The NUL after the text stops every scan.
#include "ptx/parse/parser.h"

#include <stdlib.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$'; }

static unsigned digit_value(char c) {
    if (is_digit(c)) return (unsigned)(c - '0');
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (unsigned)((c | 0x20) - 'a' + 10) : 16;
}

static const char *skip_word(const char *at) {
    while (is_letter(*at) || is_digit(*at)) at++;
    return at;
}

// After the dot of a modifier such as .L2::cache_hint.
static const char *skip_modifier(const char *at) {
    at = skip_word(at);
    while (at[0] == ':' && at[1] == ':') at = skip_word(at + 2);
    return at;
}

void ptx_fail_at(PtxParser *parser, const char *where, const char *format, ...) {
    if (!parser->error->message) {
        Text message = {.arena = parser->arena};
        va_list arguments;
        va_start(arguments, format);
        text_format_list(&message, format, arguments);
        va_end(arguments);
        *parser->error = (PtxError){where, text_string(&message)};
    }
    parser->cursor = parser->end;
    parser->token = (PtxToken){PTX_TOKEN_END, {parser->end, 0}};
}

void ptx_fail_expecting(PtxParser *parser, const char *wanted) {
    ptx_fail_at(parser, parser->token.text.start, "expected %s", wanted);
}

static const char *skip_space(PtxParser *parser, const char *at) {
    for (;;) {
        while (*at == ' ' || (*at >= '\t' && *at <= '\r')) at++;
        if (at[0] == '#' || (at[0] == '/' && at[1] == '/')) { // the preprocessor's line markers say nothing we need
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            if (!close) ptx_fail_at(parser, at, "unterminated comment");
            at = close ? close + 2 : parser->end;
        } else {
            return at;
        }
    }
}

// Null if there is no digit, or the number does not fit.
static const char *scan_digits(const char *at, unsigned base, uint64_t *value) {
    const char *start = at;
    for (*value = 0; digit_value(*at) < base; at++)
        if (__builtin_mul_overflow(*value, base, value) || __builtin_add_overflow(*value, digit_value(*at), value))
            return NULL;
    return at == start ? NULL : at;
}

static const char *scan_number(const char *at, PtxToken *token) {
    char prefix = at[0] == '0' ? (char)(at[1] | 0x20) : '\0';
    if (prefix == 'f' || prefix == 'd') {
        token->kind = prefix == 'f' ? PTX_TOKEN_FLOAT : PTX_TOKEN_DOUBLE;
        const char *end = scan_digits(at + 2, 16, &token->bits);
        return end && end - at == (prefix == 'f' ? 10 : 18) ? end : NULL;
    }
    const char *end = at;
    while (is_digit(*end)) end++;
    if (*end == '.' || (*end | 0x20) == 'e') {
        char *after;
        token->kind = PTX_TOKEN_DOUBLE;
        token->bits = bits_from_double(strtod(at, &after));
        return after;
    }
    token->kind = PTX_TOKEN_INTEGER;
    if (prefix == 'x' || prefix == 'b')
        end = scan_digits(at + 2, prefix == 'x' ? 16 : 2, &token->bits);
    else
        end = scan_digits(at, at[0] == '0' ? 8 : 10, &token->bits);
    return end && *end == 'U' ? end + 1 : end;
}

static const char *scan_string(const char *at) {
    for (at++; *at != '"'; at++) {
        if (*at == '\\') at++;
        if (!*at || *at == '\n') return NULL;
    }
    return at + 1;
}

static const char *scan_punctuation(const char *at, PtxToken *token) {
    static const char pairs[][3] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"}; // in the order of their kinds
    token->kind = (unsigned char)*at;
    if (*at == ',' || *at == ';') return at + 1;
    for (unsigned i = 0; i < COUNT_OF(pairs); i++) {
        if (at[0] != pairs[i][0] || at[1] != pairs[i][1]) continue;
        token->kind = PTX_TOKEN_SHIFT_LEFT + (int)i;
        return at + 2;
    }
    return *at > ' ' && *at <= '~' ? at + 1 : NULL;
}

void ptx_advance(PtxParser *parser) {
    const char *start = skip_space(parser, parser->cursor), *end = start;
    PtxToken token = {PTX_TOKEN_END};
    const char *complaint = "unexpected character";
    if (is_letter(*start) || (*start == '%' && (is_letter(start[1]) || is_digit(start[1])))) {
        token.kind = PTX_TOKEN_WORD;
        end = skip_word(start + 1);
    } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        end = scan_number(start, &token);
        if (end && (is_letter(*end) || is_digit(*end))) end = NULL;
        complaint = "invalid number";
    } else if (*start == '.' && is_letter(start[1])) {
        token.kind = PTX_TOKEN_DIRECTIVE;
        end = skip_modifier(start + 1);
    } else if (*start == '"') {
        token.kind = PTX_TOKEN_STRING;
        end = scan_string(start);
        complaint = "unterminated string";
    } else if (start != parser->end) {
        end = scan_punctuation(start, &token);
    }
    if (!end) {
        ptx_fail_at(parser, start, "%s", complaint);
        return;
    }
    token.text = (PtxText){start, (uint32_t)(end - start)};
    parser->token = token;
    parser->cursor = end;
}

PtxText ptx_take_dotted(PtxParser *parser) {
    const char *start = parser->token.text.start, *end = parser->cursor;
    while (*end == '.' && (is_letter(end[1]) || is_digit(end[1]))) end = skip_modifier(end + 1);
    parser->cursor = end;
    ptx_advance(parser);
    return (PtxText){start, (uint32_t)(end - start)};
}

void ptx_expect(PtxParser *parser, char punctuation) {
    if (!ptx_accept(parser, punctuation)) ptx_fail_expecting(parser, (char[]){'\'', punctuation, '\'', 0});
}

PtxText ptx_expect_word(PtxParser *parser) {
    PtxText text = parser->token.text;
    if (!ptx_accept(parser, PTX_TOKEN_WORD)) ptx_fail_expecting(parser, "a name");
    return text;
}

uint64_t ptx_expect_integer(PtxParser *parser) {
    uint64_t value = parser->token.bits;
    if (ptx_accept(parser, PTX_TOKEN_INTEGER)) return value;
    ptx_fail_expecting(parser, "an integer");
    return 0;
}
