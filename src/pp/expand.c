// Macro expansion, by a stack of token ranges that are read before the file goes on. A macro is active while its range
// is on the stack, and a name read while its macro is active loses the right to expand for good, so no hide sets are
// needed. An argument is expanded at most once, and only if the body asks for it.
#include "pp/state.h"

enum { EXPANSION_OVERHEAD = 4 }; // counted for each use of a macro, beside its tokens

TokenArray pp_take_buffer(Preprocessor *pp) {
    if (pp->spare_buffers.count) return array_pop(&pp->spare_buffers);
    TokenArray buffer = {0};
    array_reserve(pp->arena, &buffer, 32);
    return buffer;
}

void pp_return_buffer(Preprocessor *pp, TokenArray buffer) {
    buffer.count = 0;
    array_push(pp->arena, &pp->spare_buffers, buffer);
}

void pp_push_tokens(Preprocessor *pp, TokenArray buffer, Macro *macro) {
    if (macro) macro->is_active = true;
    array_push(pp->arena, &pp->expansions, (Expansion){buffer.items, buffer.items + buffer.count, buffer, macro});
}

void pp_expansion_overflow(Preprocessor *pp, const Token *name) {
    diagnostic_fatal(pp->context, name->location, "macro expansion is over the limit of %d tokens", PP_EXPANSION_LIMIT);
}

// The innermost expansion that has tokens left or is a barrier, after leaving those inside it. Null for the file.
static inline Expansion *current_expansion(Preprocessor *pp) {
    while (pp->expansions.count) {
        Expansion *expansion = &array_last(&pp->expansions);
        if (expansion->next != expansion->end || expansion->is_barrier) return expansion;
        if (expansion->macro) expansion->macro->is_active = false;
        pp->spacing |= expansion->trailing_spacing;
        pp_return_buffer(pp, expansion->buffer);
        pp->expansions.count--;
    }
    return NULL;
}

// False if the file gave no token, but a directive or its end.
static inline bool read_from_file(Preprocessor *pp, Token *token) {
    lexer_next(pp, &pp->lexer, token);
    if (LIKELY(token->kind != TOKEN_HASH && token->kind != TOKEN_END) || pp->lexer.in_directive) return true;
    if (token->kind == TOKEN_END) return pp->is_collecting || !pp_next_input(pp);
    if (!(token->flags & TOKEN_STARTS_LINE)) return true;
    pp_directive(pp, token);
    return false;
}

// Returns the macro that the token may call, if any.
static inline __attribute__((always_inline)) Macro *read_token(Preprocessor *pp, Token *token) {
    for (;;) {
        Expansion *expansion = current_expansion(pp);
        if (expansion) {
            *token = expansion->next != expansion->end ? *expansion->next++ : (Token){TOKEN_END};
            break;
        }
        if (read_from_file(pp, token)) break;
    }
    token->flags |= pp->spacing;
    pp->spacing = 0;
    Macro *macro = pp_macro(pp, token->flags & TOKEN_MAY_EXPAND ? token->spelling : 0);
    if (!macro || !macro->is_active) return macro;
    token->flags &= ~TOKEN_MAY_EXPAND;
    return NULL;
}

void pp_read(Preprocessor *pp, Token *token) { read_token(pp, token); }

bool pp_take_open_parenthesis(Preprocessor *pp) {
    Expansion *expansion = current_expansion(pp);
    if (expansion) {
        bool is_there = expansion->next != expansion->end && expansion->next->kind == TOKEN_LEFT_PAREN;
        if (!is_there) return false;
        expansion->next++;
        pp->spacing = 0;
        return true;
    }
    if (lexer_peek(pp, &pp->lexer) != '(') return false;
    pp->lexer.cursor++;
    pp->lexer.spacing = pp->spacing = 0;
    return true;
}

static void end_argument(Preprocessor *pp, MacroCall *call) {
    uint32_t begin = call->argument_count++ ? array_last(&pp->arguments).end : 0;
    MacroArgument argument = {begin, call->written.count};
    if (argument.end > begin) {
        argument.leading_spacing = call->written.items[begin].flags & TOKEN_SPACING;
        call->written.items[begin].flags &= ~TOKEN_SPACING;
    }
    array_push(pp->arena, &pp->arguments, argument);
}

bool macro_call_collect(Preprocessor *pp, MacroCall *call, uint32_t limit) {
    bool was_collecting = pp->is_collecting;
    pp->is_collecting = true;
    call->written = pp_take_buffer(pp);
    call->first_argument = pp->arguments.count;
    Token token;
    for (uint32_t depth = 0;;) {
        read_token(pp, &token);
        if (token.kind == TOKEN_END || (token.kind == TOKEN_RIGHT_PAREN && !depth)) break;
        depth += token.kind == TOKEN_LEFT_PAREN || token.kind == TOKEN_PRAGMA;
        depth -= token.kind == TOKEN_RIGHT_PAREN || (token.kind == TOKEN_PRAGMA_END && depth);
        if (token.kind == TOKEN_COMMA && !depth && call->argument_count + 1 < limit) {
            end_argument(pp, call);
            continue;
        }
        if (token.flags & TOKEN_STARTS_LINE) token.flags = (token.flags & ~TOKEN_STARTS_LINE) | TOKEN_AFTER_SPACE;
        array_push(pp->arena, &call->written, token);
    }
    end_argument(pp, call);
    pp->is_collecting = was_collecting;
    pp_count_expansion(pp, &call->name, call->written.count);
    if (token.kind != TOKEN_END) return true;
    diagnostic_error(pp->context, call->name.location, "unterminated call of the macro '%s'",
                     pp_spelling(pp, &call->name));
    return false;
}

static bool holds_macro(const Preprocessor *pp, TokenList list) {
    for (uint32_t i = 0; i < list.count; i++)
        if (list.tokens[i].flags & TOKEN_MAY_EXPAND && pp_macro(pp, list.tokens[i].spelling)) return true;
    return false;
}

TokenList macro_call_argument(Preprocessor *pp, MacroCall *call, uint32_t index, bool expanded) {
    MacroArgument argument = pp->arguments.items[call->first_argument + index];
    TokenList written = {call->written.items + argument.begin, argument.end - argument.begin};
    if (!expanded) return written;
    if (argument.state == ARGUMENT_UNSEEN) {
        argument.state = holds_macro(pp, written) ? ARGUMENT_EXPANDED : ARGUMENT_WITHOUT_MACROS;
        if (argument.state == ARGUMENT_EXPANDED) {
            if (!call->expanded.items) call->expanded = pp_take_buffer(pp);
            argument.expanded_begin = call->expanded.count;
            pp_expand_tokens(pp, written.tokens, written.count, &call->expanded);
            argument.expanded_end = call->expanded.count;
            argument.trailing_spacing = call->expanded.items[call->expanded.count].flags & TOKEN_SPACING;
        }
        pp->arguments.items[call->first_argument + index] = argument;
    }
    if (argument.state == ARGUMENT_WITHOUT_MACROS) return written;
    return (TokenList){call->expanded.items + argument.expanded_begin, argument.expanded_end - argument.expanded_begin};
}

void macro_call_finish(Preprocessor *pp, MacroCall *call) {
    pp->arguments.count = call->first_argument;
    if (call->expanded.items) pp_return_buffer(pp, call->expanded);
    pp_return_buffer(pp, call->written);
}

static bool collect_arguments(Preprocessor *pp, MacroCall *call) {
    const Macro *macro = call->macro;
    if (!macro_call_collect(pp, call, macro->is_variadic ? macro->parameter_count : UINT32_MAX)) return false;
    uint32_t count = call->argument_count - (macro->parameter_count <= macro->is_variadic && !call->written.count &&
                                             call->argument_count == 1);
    call->omits_variadic = macro->is_variadic && count + 1 == macro->parameter_count;
    if (call->omits_variadic) end_argument(pp, call);
    if (call->omits_variadic || count == macro->parameter_count) return true;
    diagnostic_error(pp->context, call->name.location, "macro '%s' takes %s%u argument%s, but %u %s given",
                     pp_spelling(pp, &call->name), macro->is_variadic ? "at least " : "",
                     macro->parameter_count - macro->is_variadic,
                     macro->parameter_count - macro->is_variadic == 1 ? "" : "s", count, count == 1 ? "is" : "are");
    diagnostic_note(pp->context, macro->location - 1, "the macro is defined here");
    return false;
}

// Returns true if `token` is a result, and false if the result is still to be read.
static bool expand_macro(Preprocessor *pp, Macro *macro, Token *token) {
    if (!pp->expansions.count) pp->expansion_start = pp->context->work;
    if (macro->kind == MACRO_UNREAD) macro_read_definition(pp, macro);
    if (macro->kind > MACRO_FUNCTION) return pp_expand_special(pp, macro, token);
    if (macro->kind == MACRO_FUNCTION && !pp_take_open_parenthesis(pp)) return true;

    MacroCall call = {*token, macro};
    pp_count_expansion(pp, token, macro->body_count + EXPANSION_OVERHEAD);
    if ((macro->kind == MACRO_OBJECT || collect_arguments(pp, &call)) && macro->body_count) {
        TokenArray result = pp_take_buffer(pp);
        uint16_t trailing_spacing = macro_substitute(pp, &call, &result);
        pp_push_tokens(pp, result, macro);
        array_last(&pp->expansions).trailing_spacing = trailing_spacing;
    }
    if (macro->kind == MACRO_FUNCTION) macro_call_finish(pp, &call);
    pp->spacing = token->flags & TOKEN_SPACING;
    return false;
}

void pp_next(Preprocessor *pp, Token *token) {
    for (Macro *macro; (macro = read_token(pp, token)) && !expand_macro(pp, macro, token);) {
    }
}

static void make_room(Preprocessor *pp, Arena *arena, TokenArray *output) {
    if (output->count >= PP_TOKEN_LIMIT)
        diagnostic_fatal(pp->context, array_last(output).location, "the program is over the limit of %d tokens",
                         PP_TOKEN_LIMIT);
    array_reserve(arena, output, (size_t)output->count + 1);
}

void pp_expand_all(Preprocessor *pp, Arena *arena, TokenArray *output) {
    static const int8_t depth_changes[TOKEN_KIND_COUNT] = {
        [TOKEN_LEFT_PAREN] = 1,   [TOKEN_LEFT_BRACKET] = 1,   [TOKEN_LEFT_BRACE] = 1,
        [TOKEN_RIGHT_PAREN] = -1, [TOKEN_RIGHT_BRACKET] = -1, [TOKEN_RIGHT_BRACE] = -1};
    for (int depth = 0;; output->count++) {
        if (UNLIKELY(output->count == output->capacity)) make_room(pp, arena, output);
        Token *token = &output->items[output->count];
        for (Macro *macro; (macro = read_token(pp, token)) && !expand_macro(pp, macro, token);) {
        }
        if (token->kind == TOKEN_END) return;
        pp->has_odd_token |= (token->kind == TOKEN_STRAY) | (token->kind == TOKEN_HASH);
        depth += depth_changes[token->kind];
        if (UNLIKELY(depth > PP_BRACKET_LIMIT))
            diagnostic_fatal(pp->context, token->location, "brackets are nested deeper than the limit of %d",
                             PP_BRACKET_LIMIT);
    }
}

void pp_expand_tokens(Preprocessor *pp, const Token *tokens, uint32_t count, TokenArray *output) {
    if (!count) return;
    if (++pp->argument_depth > PP_NESTING_LIMIT)
        diagnostic_fatal(pp->context, tokens->location, "macro calls are nested deeper than the limit of %d",
                         PP_NESTING_LIMIT);
    array_push(pp->arena, &pp->expansions, (Expansion){tokens, tokens + count, .is_barrier = true});
    pp_expand_all(pp, pp->arena, output);
    pp->expansions.count--;
    pp->argument_depth--;
}
