// Directives. A group that is not taken is skipped from one # to the next without making tokens. A file that is one
// `#ifndef X` group is remembered as guarded by X, and is not entered again while X is defined.
#include "pp/literal.h"
#include "pp/scan.h"
#include "pp/state.h"

#define X(kind, name) name,
static const char directive_names[][16] = {"", DIRECTIVES(X)};
#undef X

void pp_enter_directives(Preprocessor *pp) {
    for (unsigned directive = 1; directive < DIRECTIVE_COUNT; directive++)
        pp_meaning(pp, name_from_string(pp->context, directive_names[directive]))->directive = (uint8_t)directive;
}

static Directive read_directive_name(Preprocessor *pp, Token *name) {
    lexer_next(pp, &pp->lexer, name);
    return token_is_word(name) ? pp->meanings.items[name->spelling].directive : DIRECTIVE_NONE;
}

static bool read_macro_name(Preprocessor *pp, Token *name) {
    lexer_next(pp, &pp->lexer, name);
    if (token_is_word(name) && name->spelling != pp->defined) return true;
    if (name->kind == TOKEN_END)
        diagnostic_error(pp->context, name->location, "macro name missing");
    else
        diagnostic_error(pp->context, name->location, "'%s' cannot be the name of a macro", pp_spelling(pp, name));
    return false;
}

static void expect_end_of_line(Preprocessor *pp, Directive directive) {
    Token token;
    pp_read(pp, &token);
    if (token.kind == TOKEN_END) return;
    diagnostic_warning(pp->context, token.location, "extra tokens at the end of #%s", directive_names[directive]);
    while (token.kind != TOKEN_END) pp_read(pp, &token);
}

// ---- Conditionals.

// `negated` is X if the test is that X is not defined.
static bool test(Preprocessor *pp, Directive directive, Name *negated) {
    if (directive == DIRECTIVE_IF || directive == DIRECTIVE_ELIF) return pp_condition(pp, negated);
    Token name;
    if (!read_macro_name(pp, &name)) return false;
    expect_end_of_line(pp, directive);
    if (directive == DIRECTIVE_IFDEF || directive == DIRECTIVE_ELIFDEF) return pp_macro(pp, name.spelling);
    *negated = name.spelling;
    return !pp_macro(pp, name.spelling);
}

// Handles #elif, #else or #endif. Returns whether the text after it is live.
static bool continue_conditional(Preprocessor *pp, Directive directive, const Token *name) {
    Input *input = &array_last(&pp->inputs);
    if (pp->conditionals.count == input->outer_conditionals) {
        diagnostic_error(pp->context, name->location, "#%s without #if", directive_names[directive]);
        return true;
    }
    Name guard = 0;
    if (pp->conditionals.count == input->outer_conditionals + 1) {
        guard = input->guard;
        input->guard = 0;
    }
    if (directive == DIRECTIVE_ENDIF) {
        pp->conditionals.count--;
        expect_end_of_line(pp, directive);
        if (!guard) return true;
        Lexer rest = pp->lexer;
        rest.in_directive = false;
        if (!lexer_peek(pp, &rest)) input->found.header->guard = guard;
        return true;
    }
    Conditional *conditional = &array_last(&pp->conditionals);
    if (conditional->has_else)
        diagnostic_error(pp->context, name->location, "#%s after #else", directive_names[directive]);
    conditional->has_else |= directive == DIRECTIVE_ELSE;
    if (directive == DIRECTIVE_ELSE) expect_end_of_line(pp, directive);
    if (conditional->was_taken) return false;
    conditional->was_taken = directive == DIRECTIVE_ELSE || test(pp, directive, &guard);
    return conditional->was_taken;
}

// Skips groups until one is taken or the innermost conditional ends.
static void skip_groups(Preprocessor *pp) {
    for (uint32_t depth = 0; lexer_skip_to_directive(pp, &pp->lexer); pp->context->work++) {
        char first = lexer_peek(pp, &pp->lexer);
        if (first != 'i' && first != 'e') continue;
        Token name;
        Directive directive = read_directive_name(pp, &name);
        if (directive == DIRECTIVE_NONE || directive > DIRECTIVE_ENDIF) continue;
        if (directive <= DIRECTIVE_IFNDEF)
            depth++;
        else if (depth)
            depth -= directive == DIRECTIVE_ENDIF;
        else if (continue_conditional(pp, directive, &name))
            return;
    }
}

static void begin_conditional(Preprocessor *pp, Directive directive, const Token *hash) {
    Name negated = 0;
    bool is_taken = test(pp, directive, &negated);
    Input *input = &array_last(&pp->inputs);
    if (hash->location == input->first_token) input->guard = negated;
    array_push(pp->arena, &pp->conditionals, (Conditional){hash->location, is_taken});
    if (!is_taken) skip_groups(pp);
}

// ---- The others.

static void include(Preprocessor *pp, Directive directive, const Token *name) {
    bool is_angled;
    lexer_peek(pp, &pp->lexer);
    SourceLocation location = lexer_location(&pp->lexer, pp->lexer.cursor);
    Name header = pp_read_header_name(pp, location, &is_angled);
    expect_end_of_line(pp, directive);
    if (pp->is_collecting)
        diagnostic_error(pp->context, name->location, "#include cannot appear in the arguments of a macro");
    else if (header)
        pp_include(pp, header, is_angled, directive == DIRECTIVE_INCLUDE_NEXT, location);
}

// `#line 12 "file"`, or `# 12 "file" flags` as preprocessors print it, where the flag 3 marks a system header.
static void set_line(Preprocessor *pp, Token token, bool is_marker) {
    uint64_t line = 0;
    const char *digit = pp_spelling(pp, &token);
    for (; scan_is_digit(*digit) && line <= INT32_MAX; digit++) line = line * 10 + (uint64_t)(*digit - '0');
    bool is_valid = token.kind == TOKEN_NUMBER && !*digit && line <= INT32_MAX;
    if (!is_valid) diagnostic_error(pp->context, token.location, "#line needs a decimal number below 2^31");

    SourceFile *source = array_last(&pp->inputs).source;
    Name path = source->line_marks.count ? array_last(&source->line_marks).path : 0;
    StringLiteral string;
    pp_next(pp, &token);
    if (token.kind == TOKEN_STRING && literal_read_string(pp->context, &token, 1, &string)) {
        path = name_from_string(pp->context, string.bytes);
        if (is_marker) pp->lexer.system_flag = 0;
    } else if (token.kind != TOKEN_END) {
        diagnostic_error(pp->context, token.location, "#line needs a file's name in quotes");
    }
    for (; token.kind != TOKEN_END; pp_next(pp, &token))
        if (is_marker && pp_spells(pp, &token, "3")) pp->lexer.system_flag = TOKEN_IN_SYSTEM_HEADER;
    uint32_t offset = (uint32_t)(pp->lexer.cursor - source->text) + 1;
    if (is_valid) source_add_line_mark(pp->context, source, (SourceLineMark){offset, (uint32_t)line, path});
}

static void report(Preprocessor *pp, Directive directive, const Token *name) {
    Text message = {.arena = pp->arena};
    text_add(&message, directive == DIRECTIVE_ERROR ? "#error" : "#warning");
    Token token;
    for (lexer_next(pp, &pp->lexer, &token); token.kind != TOKEN_END; lexer_next(pp, &pp->lexer, &token)) {
        if (token.flags & TOKEN_AFTER_SPACE) text_add_char(&message, ' ');
        text_add_name(&message, token.spelling);
    }
    (directive == DIRECTIVE_ERROR ? diagnostic_error : diagnostic_warning)(pp->context, name->location, "%s",
                                                                           text_string(&message));
}

static void run_directive(Preprocessor *pp, Directive directive, const Token *hash, const Token *name) {
    Token operand;
    switch (directive) {
    case DIRECTIVE_IF:
    case DIRECTIVE_IFDEF:
    case DIRECTIVE_IFNDEF: begin_conditional(pp, directive, hash); break;
    case DIRECTIVE_DEFINE:
        if (read_macro_name(pp, &operand)) macro_define(pp, &operand);
        break;
    case DIRECTIVE_UNDEF:
        if (!read_macro_name(pp, &operand)) break;
        pp->meanings.items[operand.spelling].macro = NULL;
        expect_end_of_line(pp, directive);
        break;
    case DIRECTIVE_LINE:
        pp_next(pp, &operand);
        set_line(pp, operand, false);
        break;
    case DIRECTIVE_ERROR:
    case DIRECTIVE_WARNING: report(pp, directive, name); break;
    case DIRECTIVE_PRAGMA: pp_pragma(pp, &pp->lexer, hash); break;
    case DIRECTIVE_IDENT: break;
    case DIRECTIVE_NONE:
        if (name->kind == TOKEN_NUMBER)
            set_line(pp, *name, true);
        else if (name->kind != TOKEN_END)
            diagnostic_error(pp->context, name->location, "unknown directive '#%s'", pp_spelling(pp, name));
        break;
    default:
        if (!continue_conditional(pp, directive, name)) skip_groups(pp);
    }
}

void pp_directive(Preprocessor *pp, const Token *hash) {
    uint32_t depth = pp->inputs.count;
    Token name;
    pp->lexer.in_directive = true;
    pp->context->work++;
    Directive directive = read_directive_name(pp, &name);
    if (directive == DIRECTIVE_INCLUDE || directive == DIRECTIVE_INCLUDE_NEXT)
        include(pp, directive, &name);
    else
        run_directive(pp, directive, hash, &name);
    if (pp->inputs.count == depth) lexer_skip_line(pp, &pp->lexer);
    pp->lexer.in_directive = false;
}
