// What starts no token. Characters outside ASCII count as letters, except for the punctuation and the spaces that come
// with text pasted from documents and web pages; the message about one says which character was probably meant.
#include "pp/literal.h"
#include "pp/state.h"

enum { FULLWIDTH_FIRST = 0xff01, FULLWIDTH_LAST = 0xff5e };

typedef struct {
    uint16_t first, last;
    char resembles; // or 0
} Symbols;

// The first range that holds a character counts.
// clang-format off
static const Symbols symbols[] = {
    {0x00a0, 0x00a0, ' '}, {0x00d7, 0x00d7, '*'}, {0x00f7, 0x00f7, '/'}, {0x037e, 0x037e, ';'},
    {0x2000, 0x200b, ' '}, {0x2010, 0x2015, '-'}, {0x2018, 0x2019, '\''}, {0x201c, 0x201d, '"'},
    {0x202f, 0x202f, ' '}, {0x2060, 0x2060, ' '}, {0x2212, 0x2212, '-'}, {0x2217, 0x2217, '*'},
    {0x3000, 0x3000, ' '}, {0xfeff, 0xfeff, ' '},
    {0x00a1, 0x00a7}, {0x00ab, 0x00ac}, {0x00b0, 0x00b1}, {0x00bb, 0x00bb}, {0x200e, 0x203e}, {0x2190, 0x245f},
    {0x3001, 0x3003},
};
// clang-format on

// All zero for a letter.
static Symbols classify(uint32_t code) {
    if (code >= FULLWIDTH_FIRST && code <= FULLWIDTH_LAST)
        return (Symbols){FULLWIDTH_FIRST, FULLWIDTH_LAST, (char)(code - FULLWIDTH_FIRST + '!')};
    for (const Symbols *range = symbols; range < symbols + COUNT_OF(symbols); range++)
        if (code >= range->first && code <= range->last) return *range;
    return (Symbols){0};
}

unsigned stray_symbol_length(const char *at) {
    const char *next = at;
    uint32_t code = literal_read_utf8(&next);
    return next > at + 1 && classify(code).first ? (unsigned)(next - at) : 0;
}

static void report_symbol(Context *context, SourceLocation location, const char *text) {
    const char *rest = text;
    uint32_t code = literal_read_utf8(&rest);
    char resembles = classify(code).resembles;
    if (resembles == ' ')
        diagnostic_error(context, location, "stray U+%04X in the program: it is not a plain space", code);
    else if (resembles)
        diagnostic_error(context, location, "stray '%s' (U+%04X) in the program: it is not '%c'", text, code,
                         resembles);
    else
        diagnostic_error(context, location, "stray '%s' (U+%04X) in the program", text, code);
}

void stray_report(Preprocessor *pp, const Token *token) {
    const char *text = pp_spelling(pp, token), *quote = strpbrk(text, "\"'");
    if (quote && quote > text && quote[-1] == 'R')
        diagnostic_error(pp->context, token->location, "malformed or unterminated raw string literal");
    else if (quote)
        diagnostic_error(pp->context, token->location, "missing terminating %c character", *quote);
    else if (stray_symbol_length(text))
        report_symbol(pp->context, token->location, text);
    else if (*text > ' ' && *text < 127)
        diagnostic_error(pp->context, token->location, "stray '%c' in the program", *text);
    else
        diagnostic_error(pp->context, token->location, "stray byte 0x%02x in the program", (unsigned char)*text);
}
