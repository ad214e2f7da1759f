// Pragmas. The preprocessor obeys its own, passes on those that the parser knows, and drops the rest without reading
// them. When it prints, it passes on all but its own.
#include "pp/literal.h"
#include "pp/state.h"

// The rest of the line, all at the pragma's own location if the text is not in a file.
static void read_operands(Preprocessor *pp, Lexer *lexer, const Token *introducer, TokenArray *output) {
    Token token;
    for (lexer_next(pp, lexer, &token); token.kind != TOKEN_END; lexer_next(pp, lexer, &token)) {
        if (lexer != &pp->lexer) token.location = introducer->location;
        array_push(pp->arena, output, token);
    }
}

// The adjacent strings that are the operand, with or without parentheses. Null after a warning.
static const char *read_text(Preprocessor *pp, Lexer *lexer, const Token *introducer) {
    TokenArray written = pp_take_buffer(pp), expanded = pp_take_buffer(pp);
    read_operands(pp, lexer, introducer, &written);
    pp_expand_tokens(pp, written.items, written.count, &expanded);
    uint32_t first = expanded.count && expanded.items[0].kind == TOKEN_LEFT_PAREN, end = first;
    while (end < expanded.count && expanded.items[end].kind == TOKEN_STRING) end++;
    StringLiteral string = {0};
    if (end == first)
        diagnostic_warning(pp->context, introducer->location, "this pragma needs a string, and is ignored");
    else
        literal_read_string(pp->context, expanded.items + first, end - first, &string);
    pp_return_buffer(pp, expanded);
    pp_return_buffer(pp, written);
    return string.bytes;
}

static void push_or_pop_macro(Preprocessor *pp, const char *text, bool pushes) {
    Name name = text ? name_from_string(pp->context, text) : 0;
    if (!name) return;
    NameMeaning *meaning = pp_meaning(pp, name);
    PushedMacro *top = map_get_pointer(&pp->pushed_macros, name);
    if (pushes) {
        top = arena_copy(pp->arena, &(PushedMacro){meaning->macro, top}, sizeof(PushedMacro));
    } else if (top) {
        meaning->macro = top->macro;
        top = top->below;
    }
    map_put_pointer(pp->arena, &pp->pushed_macros, name, top);
}

static void report(Preprocessor *pp, Lexer *lexer, const Token *introducer,
                   void (*say)(Context *, SourceLocation, const char *, ...)) {
    const char *text = read_text(pp, lexer, introducer);
    if (text) say(pp->context, introducer->location, "%s", text);
}

static bool obey_gcc_pragma(Preprocessor *pp, Lexer *lexer, const Token *introducer) {
    Token word;
    lexer_next(pp, lexer, &word);
    if (pp_spells(pp, &word, "system_header")) {
        if (!pp->inputs.count || array_last(&pp->inputs).source == pp->main_source) return true;
        pp->lexer.system_flag = TOKEN_IN_SYSTEM_HEADER;
        array_last(&pp->inputs).source->is_system = true;
    } else if (pp_spells(pp, &word, "warning")) {
        report(pp, lexer, introducer, diagnostic_warning);
    } else if (pp_spells(pp, &word, "error")) {
        report(pp, lexer, introducer, diagnostic_error);
    } else {
        return pp_spells(pp, &word, "poison");
    }
    return true;
}

// Returns whether the pragma was the preprocessor's.
static bool obey(Preprocessor *pp, Lexer *lexer, const Token *introducer, const Token *word) {
    if (pp_spells(pp, word, "GCC")) return obey_gcc_pragma(pp, lexer, introducer);
    if (pp_spells(pp, word, "once"))
        pp_mark_once(pp);
    else if (pp_spells(pp, word, "push_macro") || pp_spells(pp, word, "pop_macro"))
        push_or_pop_macro(pp, read_text(pp, lexer, introducer), pp_spells(pp, word, "push_macro"));
    else if (pp_spells(pp, word, "message") && !pp->is_printing)
        report(pp, lexer, introducer, diagnostic_remark);
    else
        return false;
    return true;
}

static void pass_on(Preprocessor *pp, Lexer *lexer, const Token *introducer, bool expands) {
    Token edge = {TOKEN_PRAGMA, introducer->flags & TOKEN_IN_SYSTEM_HEADER, introducer->location};
    TokenArray written = pp_take_buffer(pp), tokens = pp_take_buffer(pp);
    read_operands(pp, lexer, introducer, &written);
    uint32_t kept = expands ? 1 : written.count;
    array_push(pp->arena, &tokens, edge);
    array_append(pp->arena, &tokens, written.items, kept);
    pp_expand_tokens(pp, written.items + kept, written.count - kept, &tokens);
    edge.kind = TOKEN_PRAGMA_END;
    array_push(pp->arena, &tokens, edge);
    array_for_each (token, &tokens) token->flags &= ~TOKEN_MAY_EXPAND;
    pp_return_buffer(pp, written);
    pp_push_tokens(pp, tokens, NULL);
}

static bool has_expanded_operands(const Preprocessor *pp, const Token *word) {
    return pp_spells(pp, word, "unroll") || pp_spells(pp, word, "pack");
}

static bool is_for_parser(const Preprocessor *pp, const Token *word) {
    return has_expanded_operands(pp, word) || pp_spells(pp, word, "nounroll") ||
           pp_spells(pp, word, "nv_exec_check_disable") || pp_spells(pp, word, "hd_warning_disable");
}

void pp_pragma(Preprocessor *pp, Lexer *lexer, const Token *introducer) {
    Lexer start = *lexer;
    Token word;
    lexer_next(pp, lexer, &word);
    if (obey(pp, lexer, introducer, &word)) return;
    if (pp_spells(pp, &word, "nv_diag_suppress") || pp_spells(pp, &word, "diag_suppress"))
        pp->context->diagnostics.suppresses_some |= !(introducer->flags & TOKEN_IN_SYSTEM_HEADER);
    if (!is_for_parser(pp, &word) && !pp->is_printing) return;
    *lexer = start;
    pass_on(pp, lexer, introducer, has_expanded_operands(pp, &word) && !pp->is_printing);
}

// nvcc reads the preprocessed text anew, so there `#define UNROLL #pragma unroll` works at the start of a line.
uint32_t pp_convert_made_pragma(Preprocessor *pp, Token *hash, uint32_t *kept) {
    if (!(hash->flags & TOKEN_STARTS_LINE) || !pp_spells(pp, hash + 1, "pragma")) return 0;
    uint32_t count = 2;
    while (hash[count].kind != TOKEN_END && hash[count].kind != TOKEN_PRAGMA && hash[count].kind != TOKEN_STRAY &&
           !(hash[count].flags & TOKEN_STARTS_LINE))
        count++;
    *kept = count > 2 && is_for_parser(pp, hash + 2) ? count : 0;
    memmove(hash + 1, hash + 2, (count - 2) * sizeof(Token));
    hash[0] = (Token){TOKEN_PRAGMA, hash->flags & TOKEN_IN_SYSTEM_HEADER, hash->location};
    hash[count - 1] = (Token){TOKEN_PRAGMA_END, hash->flags, hash->location};
    return count;
}
