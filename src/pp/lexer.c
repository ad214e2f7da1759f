// The lexer works on a file's bytes in place. It first scans a token as if lines were never joined by a backslash; in
// the rare case that one stands in or next to the token, it scans again in a copy without the joins.
#include "pp/literal.h"
#include "pp/scan.h"
#include "pp/state.h"

enum { RAW_DELIMITER_LIMIT = 16 };

Lexer lexer_start(const char *text, size_t length, SourceLocation location, bool is_system) {
    return (Lexer){.cursor = text,
                   .end = text + length,
                   .location_bias = location - (uint32_t)(uintptr_t)text,
                   .system_flag = is_system ? TOKEN_IN_SYSTEM_HEADER : 0};
}

void lexer_skip_byte_order_mark(Lexer *lexer) {
    if (!memcmp(lexer->cursor, "\xef\xbb\xbf", 3)) lexer->cursor += 3;
}

// ---- Joined lines, comments and spaces.

static const char *past_joins(const char *at) {
    while (*at == '\\') {
        const char *next = at + 1;
        while (scan_is_blank(*next)) next++;
        if (*next != '\n') break;
        at = next + 1;
    }
    return at;
}

// The backslash that joins the line ending at `newline` to the next, if there is one at or after `begin`.
static const char *joining_backslash(const char *begin, const char *newline) {
    while (newline > begin && scan_is_blank(newline[-1])) newline--;
    return newline > begin && newline[-1] == '\\' ? newline - 1 : NULL;
}

static const char *end_of_line(const Lexer *lexer, const char *begin) {
    for (const char *at = begin;; at++) {
        at = scan_to(at, '\n');
        if (*at ? !joining_backslash(begin, at) : at >= lexer->end) return at;
    }
}

static const char *past_block_comment(Preprocessor *pp, const Lexer *lexer, const char *opening, const char *begin) {
    for (const char *at = begin;; at++) {
        at = scan_to(at, '/');
        if (at >= lexer->end) break;
        const char *before = at;
        while (before && before > begin && before[-1] == '\n') before = joining_backslash(begin, before - 1);
        if (*at && before && before > begin && before[-1] == '*') return at + 1;
    }
    if (pp) diagnostic_error(pp->context, lexer_location(lexer, opening), "unterminated /* comment");
    return lexer->end;
}

// At a slash. Stays there if no comment starts.
static inline const char *past_comment(Preprocessor *pp, const Lexer *lexer, const char *at) {
    const char *second = UNLIKELY(at[1] == '\\') ? past_joins(at + 1) : at + 1;
    if (*second == '/') return end_of_line(lexer, second);
    return *second == '*' ? past_block_comment(pp, lexer, at, second + 1) : at;
}

static const char *past_any_space(Preprocessor *pp, Lexer *lexer, const char *at) {
    for (;;) {
        const char *next = at;
        if (*at == ' ') {
            next = scan_past_spaces(at);
        } else if (*at == '\n') {
            if (lexer->in_directive) return at;
            lexer->spacing |= TOKEN_STARTS_LINE;
            next++;
        } else if (*at == '/') {
            next = past_comment(pp, lexer, at);
        } else if (*at == '\\') {
            at = past_joins(at);
            if (at == next) return at;
            continue;
        } else if (scan_is_blank(*at) || (!*at && at < lexer->end)) {
            next++;
        }
        if (next == at) return at;
        lexer->spacing |= TOKEN_AFTER_SPACE;
        at = next;
    }
}

static inline const char *past_space(Preprocessor *pp, Lexer *lexer) {
    const char *at = lexer->cursor;
    bool is_space = *at == ' ';
    lexer->spacing |= is_space * TOKEN_AFTER_SPACE;
    at += is_space;
    return (unsigned char)*at <= ' ' || *at == '/' || *at == '\\' ? past_any_space(pp, lexer, at) : at;
}

char lexer_peek(Preprocessor *pp, Lexer *lexer) {
    lexer->cursor = past_space(pp, lexer);
    return *lexer->cursor;
}

// ---- The extent of a token.

// The length of \uXXXX or \UXXXXXXXX, or 0.
static unsigned universal_name_length(const char *at) {
    if (at[0] != '\\' || (at[1] | 0x20) != 'u') return 0;
    unsigned length = at[1] == 'u' ? 6 : 10;
    for (unsigned i = 2; i < length; i++)
        if (scan_digit_value(at[i]) == 16) return 0;
    return length;
}

// Unlike scan_past_word, it passes letters outside ASCII, in UTF-8 or as universal character names.
static const char *past_word(const char *at) {
    for (;;) {
        at = scan_past_word(at);
        unsigned length = *at & 0x80 ? !stray_symbol_length(at) : universal_name_length(at);
        if (!length) return at;
        at += length;
    }
}

static const char *past_number(const Preprocessor *pp, const char *at) {
    for (at++;; at++) {
        if (*at & 0x80 && stray_symbol_length(at)) return at;
        if (scan_is_word(*at) || *at == '.') continue;
        bool is_exponent = (*at == '+' || *at == '-') && ((at[-1] | 0x20) == 'e' || (at[-1] | 0x20) == 'p');
        bool is_separator = *at == '\'' && pp->standard >= 14 && scan_is_word(at[1]);
        if (!is_exponent && !is_separator) return at;
    }
}

// From an opening quote to after the closing one, or to the end of the line if `*is_closed` comes back false.
static const char *past_quoted(const char *at, const char *end, bool *is_closed, bool *has_join) {
    char quote = *at++;
    bool is_escaped = false;
    while (at < end && *at != '\n' && (*at != quote || is_escaped)) {
        const char *joined = *at == '\\' ? past_joins(at) : at;
        if (joined != at) {
            *has_join = true;
            at = joined;
        } else {
            is_escaped = *at++ == '\\' && !is_escaped;
        }
    }
    *is_closed = at < end && *at == quote;
    return at + *is_closed;
}

// From the quote of R"delimiter( to after )delimiter". Null if it is malformed or not closed.
static const char *past_raw_string(const char *quote, const char *end) {
    size_t length = 0;
    while (length <= RAW_DELIMITER_LIMIT && !strchr("() \\\t\r\n", quote[1 + length])) length++;
    if (length > RAW_DELIMITER_LIMIT || quote[1 + length] != '(') return NULL;
    char closing[RAW_DELIMITER_LIMIT + 2] = ")";
    memcpy(closing + 1, quote + 1, length);
    closing[length + 1] = '"';
    const char *found = memmem(quote, (size_t)(end - quote), closing, length + 2);
    return found ? found + length + 2 : NULL;
}

static bool is_literal_prefix(const char *word, const char *quote) {
    size_t length = (size_t)(quote - word) - (*quote == '"' && quote[-1] == 'R');
    if (length == 2) return word[0] == 'u' && word[1] == '8';
    return length == 0 || (length == 1 && (*word == 'L' || *word == 'u' || *word == 'U'));
}

typedef struct {
    const char *end;
    TokenKind kind;
    bool has_join;
} Extent;

static Extent scan_literal(Preprocessor *pp, const char *begin, const char *quote, const char *end) {
    Extent extent = {.kind = *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER};
    bool is_closed;
    if (quote > begin && quote[-1] == 'R') {
        extent.end = past_raw_string(quote, end);
        is_closed = extent.end;
        if (!is_closed) extent.end = end;
    } else {
        extent.end = past_quoted(quote, end, &is_closed, &extent.has_join);
    }
    if (!is_closed) extent.kind = TOKEN_STRAY;
    if (!is_closed || !scan_is_word(*extent.end) || scan_is_digit(*extent.end)) return extent;

    // Older code writes "%"PRIu64, where the word is a macro and no suffix.
    const char *after = past_word(extent.end);
    Name suffix = name_intern(pp->context, extent.end, (size_t)(after - extent.end));
    bool is_reserved = extent.end[0] != '_' || extent.end[1] == '_';
    if (!is_reserved || !pp_meaning(pp, suffix)->macro) extent.end = after;
    return extent;
}

// The punctuators that start with one byte: that byte alone, doubled, before `=`, and doubled before `=`.
typedef struct {
    uint8_t single, doubled, assigning, doubled_assigning;
} PunctuatorFamily;

static const PunctuatorFamily families[256] = {
    ['('] = {TOKEN_LEFT_PAREN},
    [')'] = {TOKEN_RIGHT_PAREN},
    ['['] = {TOKEN_LEFT_BRACKET},
    [']'] = {TOKEN_RIGHT_BRACKET},
    ['{'] = {TOKEN_LEFT_BRACE},
    ['}'] = {TOKEN_RIGHT_BRACE},
    [';'] = {TOKEN_SEMICOLON},
    [','] = {TOKEN_COMMA},
    ['?'] = {TOKEN_QUESTION},
    ['~'] = {TOKEN_TILDE},
    ['.'] = {TOKEN_DOT},
    [':'] = {TOKEN_COLON, TOKEN_COLON_COLON},
    ['#'] = {TOKEN_HASH, TOKEN_HASH_HASH},
    ['='] = {TOKEN_EQUAL, TOKEN_EQUAL_EQUAL},
    ['!'] = {TOKEN_BANG, 0, TOKEN_BANG_EQUAL},
    ['*'] = {TOKEN_STAR, 0, TOKEN_STAR_EQUAL},
    ['/'] = {TOKEN_SLASH, 0, TOKEN_SLASH_EQUAL},
    ['%'] = {TOKEN_PERCENT, 0, TOKEN_PERCENT_EQUAL},
    ['^'] = {TOKEN_CARET, 0, TOKEN_CARET_EQUAL},
    ['+'] = {TOKEN_PLUS, TOKEN_PLUS_PLUS, TOKEN_PLUS_EQUAL},
    ['-'] = {TOKEN_MINUS, TOKEN_MINUS_MINUS, TOKEN_MINUS_EQUAL},
    ['&'] = {TOKEN_AMP, TOKEN_AMP_AMP, TOKEN_AMP_EQUAL},
    ['|'] = {TOKEN_PIPE, TOKEN_PIPE_PIPE, TOKEN_PIPE_EQUAL},
    ['<'] = {TOKEN_LESS, TOKEN_LESS_LESS, TOKEN_LESS_EQUAL, TOKEN_LESS_LESS_EQUAL},
    ['>'] = {TOKEN_GREATER, TOKEN_GREATER_GREATER, TOKEN_GREATER_EQUAL, TOKEN_GREATER_GREATER_EQUAL},
};

static inline Extent scan_punctuator(const Preprocessor *pp, const char *at) {
    PunctuatorFamily family = families[(unsigned char)at[0]];
    if (family.doubled && at[1] == at[0]) {
        bool assigns = family.doubled_assigning && at[2] == '=';
        return (Extent){at + 2 + assigns, assigns ? family.doubled_assigning : family.doubled};
    }
    if (family.assigning && at[1] == '=') {
        bool is_spaceship = at[0] == '<' && at[2] == '>' && pp->standard >= 20;
        return (Extent){at + 2 + is_spaceship, is_spaceship ? TOKEN_SPACESHIP : family.assigning};
    }
    if (at[0] == '-' && at[1] == '>')
        return at[2] == '*' ? (Extent){at + 3, TOKEN_ARROW_STAR} : (Extent){at + 2, TOKEN_ARROW};
    if (at[0] == '.' && at[1] == '*') return (Extent){at + 2, TOKEN_DOT_STAR};
    if (at[0] == '.' && at[1] == '.' && at[2] == '.') return (Extent){at + 3, TOKEN_ELLIPSIS};
    return (Extent){at + 1, family.single};
}

static Extent scan_digraph(const char *at) {
    if (at[0] == '<' && at[1] == ':' && (at[2] != ':' || at[3] == ':' || at[3] == '>'))
        return (Extent){at + 2, TOKEN_LEFT_BRACKET};
    if (at[0] == '<' && at[1] == '%') return (Extent){at + 2, TOKEN_LEFT_BRACE};
    if (at[0] == ':' && at[1] == '>') return (Extent){at + 2, TOKEN_RIGHT_BRACKET};
    if (at[0] == '%' && at[1] == '>') return (Extent){at + 2, TOKEN_RIGHT_BRACE};
    if (at[0] != '%' || at[1] != ':') return (Extent){0};
    return at[2] == '%' && at[3] == ':' ? (Extent){at + 4, TOKEN_HASH_HASH} : (Extent){at + 2, TOKEN_HASH};
}

static Extent scan_token(Preprocessor *pp, const char *at, const char *end) {
    if (scan_is_digit(*at) || (*at == '.' && scan_is_digit(at[1]))) return (Extent){past_number(pp, at), TOKEN_NUMBER};
    if (families[(unsigned char)*at].single) {
        Extent digraph = scan_digraph(at);
        return digraph.end ? digraph : scan_punctuator(pp, at);
    }
    const char *after = past_word(at);
    if ((*after == '"' || *after == '\'') && (after == at || is_literal_prefix(at, after)))
        return scan_literal(pp, at, after, end);
    return after == at ? (Extent){at + MAX(stray_symbol_length(at), 1), TOKEN_STRAY}
                       : (Extent){after, TOKEN_IDENTIFIER};
}

// ---- Tokens.

static inline void make_word(Preprocessor *pp, Name name, Token *token) {
    const NameMeaning *meaning = LIKELY(name < pp->meanings.count) ? &pp->meanings.items[name] : pp_meaning(pp, name);
    token->kind = meaning->kind ? meaning->kind : TOKEN_IDENTIFIER;
    token->flags |= TOKEN_MAY_EXPAND;
    token->spelling = name;
}

// A word is the same whether a letter is written as UTF-8 or as a universal character name.
static Name intern_word(Preprocessor *pp, const char *at, const char *end) {
    if (!memchr(at, '\\', (size_t)(end - at))) return name_intern_padded(pp->context, at, (size_t)(end - at));
    Text word = {.arena = pp->arena};
    while (at < end) {
        unsigned length = universal_name_length(at);
        uint32_t code = 0;
        for (unsigned i = 2; i < length; i++) code = code * 16 + scan_digit_value(at[i]);
        if (length)
            literal_add_utf8(&word, code);
        else
            text_add_char(&word, *at);
        at += length ? length : 1;
    }
    return name_intern(pp->context, word.bytes, word.length);
}

static void make_token(Preprocessor *pp, const char *begin, Extent extent, Token *token) {
    if (extent.kind == TOKEN_IDENTIFIER) {
        make_word(pp, intern_word(pp, begin, extent.end), token);
        return;
    }
    token->kind = extent.kind;
    token->spelling = name_intern_padded(pp->context, begin, (size_t)(extent.end - begin));
}

// Scans in ever longer copies without joins, until the token ends well inside one. Returns its end in the original.
static const char *lex_joined(Preprocessor *pp, const Lexer *lexer, const char *begin, Token *token) {
    enum { LOOKAHEAD = 12 };
    ArenaMark mark = arena_mark(&pp->context->scratch);
    const char *at = begin;
    for (size_t size = 32;; size *= 2) {
        char *copy = arena_zeroed(&pp->context->scratch, size + SOURCE_PADDING);
        size_t length = 0;
        for (at = begin; length < size && at < lexer->end; at = past_joins(at + 1)) copy[length++] = *at;
        Extent extent = scan_token(pp, copy, copy + length);
        if (at < lexer->end && extent.end + LOOKAHEAD > copy + length) continue;
        make_token(pp, copy, extent, token);
        at = begin;
        for (const char *counted = copy; counted < extent.end; counted++) at = past_joins(at) + 1;
        break;
    }
    arena_release(&pp->context->scratch, mark);
    return at;
}

static const char *lex_uncommon(Preprocessor *pp, const Lexer *lexer, const char *at, Token *token) {
    if (at >= lexer->end || *at == '\n') {
        token->kind = TOKEN_END;
        token->spelling = 0;
        return at;
    }
    Extent extent = scan_token(pp, at, lexer->end);
    bool is_raw = extent.kind == TOKEN_STRING && strchr(at, '"')[-(*at != '"')] == 'R';
    bool may_go_on = extent.end[0] == '\\' || (extent.end[0] > ' ' && extent.end[1] == '\\');
    if (!is_raw && (extent.has_join || may_go_on)) return lex_joined(pp, lexer, at, token);
    make_token(pp, at, extent, token);
    return extent.end;
}

void lexer_next(Preprocessor *pp, Lexer *lexer, Token *token) {
    const char *at = past_space(pp, lexer);
    token->flags = lexer->spacing | lexer->system_flag;
    token->location = lexer_location(lexer, at);
    lexer->spacing = 0;
    if (families[(unsigned char)*at].single) {
        bool may_be_other = at[0] == '%' || (at[0] == '.' && scan_is_digit(at[1])) ||
                            (at[0] == '<' && (at[1] == ':' || at[1] == '%')) || (at[0] == ':' && at[1] == '>');
        Extent extent = scan_punctuator(pp, at);
        if (LIKELY(!may_be_other && extent.end[0] != '\\' && (extent.end[0] != '.' || extent.end[1] != '\\'))) {
            token->kind = extent.kind;
            token->spelling = pp->punctuators[extent.kind];
            lexer->cursor = extent.end;
            return;
        }
    } else if (!scan_is_digit(*at)) {
        const char *after = scan_past_word(at);
        if (LIKELY(after != at && *after != '"' && *after != '\'' && *after != '\\' && !(*after & 0x80))) {
            make_word(pp, name_intern_padded(pp->context, at, (size_t)(after - at)), token);
            lexer->cursor = after;
            return;
        }
    }
    lexer->cursor = lex_uncommon(pp, lexer, at, token);
}

bool lexer_respell(Preprocessor *pp, Token *token) {
    Text *text = &pp->spelling;
    memset(text_reserve(text, SOURCE_PADDING), 0, SOURCE_PADDING);
    Extent extent = scan_token(pp, text->bytes, text->bytes + text->length);
    if (extent.end != text->bytes + text->length || extent.kind == TOKEN_STRAY) return false;
    token->flags &= ~TOKEN_MAY_EXPAND;
    make_token(pp, text->bytes, extent, token);
    return true;
}

Name lexer_header_name(Preprocessor *pp, Lexer *lexer) {
    char closing = *lexer->cursor == '<' ? '>' : '"';
    pp->spelling.length = 0;
    const char *at = past_joins(lexer->cursor + 1);
    while (*at && *at != '\n' && *at != closing) {
        const char *run = at++;
        SCAN_UNTIL(at, (block == (unsigned char)closing) | (block == '\\') | (block == '\n') | (block == 0));
        text_add_bytes(&pp->spelling, run, (size_t)(at - run));
        at = past_joins(at);
    }
    if (*at != closing) return 0;
    lexer->cursor = at + 1;
    lexer->spacing = 0;
    return name_intern(pp->context, pp->spelling.bytes, pp->spelling.length);
}

// ---- Skipping without making tokens.

// At a quote, with nothing but whole tokens between `begin` and it.
static const char *skip_literal(const Lexer *lexer, const char *begin, const char *quote) {
    const char *word = quote;
    while (word > begin && scan_is_word(word[-1])) word--;
    if (*quote == '\'' && word < quote && scan_is_digit(*word)) { // a digit separator
        while (*quote == '\'' && scan_is_word(quote[1])) quote = scan_past_word(quote + 1);
        return quote + (*quote == '\'');
    }
    if (word < quote && quote[-1] == 'R' && is_literal_prefix(word, quote)) {
        const char *after = past_raw_string(quote, lexer->end);
        return after ? after : lexer->end;
    }
    bool is_closed, has_join;
    return past_quoted(quote, lexer->end, &is_closed, &has_join);
}

void lexer_skip_line(Preprocessor *pp, Lexer *lexer) {
    const char *at = lexer->cursor;
    while (*at != '\n' || joining_backslash(lexer->cursor, at)) {
        if (at >= lexer->end) break;
        const char *next = at;
        if (*at == '/') next = past_comment(pp, lexer, at);
        if (*at == '"' || *at == '\'') next = skip_literal(lexer, lexer->cursor, at);
        at = scan_to_quote_or(next + (next == at), '\n', '\n');
    }
    lexer->cursor = at;
}

// `blank_to` is the end of the last comment that only blanks and comments came before in its line.
static bool starts_line(const char *begin, const char *at, const char *blank_to) {
    for (;;) {
        while (at > begin && scan_is_blank(at[-1])) at--;
        if (at == blank_to) return true;
        if (at == begin || at[-1] != '\n') return false;
        at = joining_backslash(begin, at - 1);
        if (!at) return true;
    }
}

bool lexer_skip_to_directive(Preprocessor *pp, Lexer *lexer) {
    const char *begin = lexer->cursor, *blank_to = NULL;
    for (const char *at = begin, *next; (at = scan_to_quote_or(at, '#', '%')) < lexer->end; at = next + (next == at)) {
        next = at;
        if (*at == '/') {
            next = past_comment(pp, lexer, at);
            if (next != at && *next != '\n' && starts_line(begin, at, blank_to)) blank_to = next;
        } else if (*at == '"' || *at == '\'') {
            next = skip_literal(lexer, begin, at);
        } else if ((*at == '#' || (*at == '%' && at[1] == ':')) && starts_line(begin, at, blank_to)) {
            lexer->cursor = at + (*at == '#' ? 1 : 2);
            return true;
        }
    }
    lexer->cursor = lexer->end;
    return false;
}
