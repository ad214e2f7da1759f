// Builds the replacement for one use of a macro: arguments in place of parameters, with #, ## and __VA_OPT__ applied.
//
// Tokens of the body get locations that lead back to the definition, so that a message can show the chain of
// expansions. Inside system headers, where most expansion happens, they just take the location of the use.
#include "pp/state.h"

typedef struct {
    Preprocessor *pp;
    MacroCall *call;
    TokenArray *output;
    uint32_t location_mask, location_bias;
    uint16_t system_flag;
    uint16_t spacing; // for the next token: an empty operand passes its own on
    bool is_pasting;  // a ## came after the last operand
    bool has_left;    // that operand, with those pasted to it, is not empty
} Substitution;

static inline Token place(const Substitution *substitution, const Token *token) {
    return (Token){token->kind, (token->flags & (TOKEN_AFTER_SPACE | TOKEN_MAY_EXPAND)) | substitution->system_flag,
                   (token->location & substitution->location_mask) + substitution->location_bias, token->spelling};
}

void pp_add_escaped(Text *text, const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\' || bytes[i] == '\n') text_add_char(text, '\\');
        if (bytes[i] != '\r') text_add_bytes(text, bytes[i] == '\n' ? "n" : &bytes[i], 1);
    }
}

static Token stringize(const Substitution *substitution, const Token *operand, TokenList list) {
    Preprocessor *pp = substitution->pp;
    Text *text = &pp->spelling;
    text->length = 0;
    text_add_char(text, '"');
    for (const Token *token = list.tokens; token != list.tokens + list.count; token++) {
        if (token != list.tokens && token->flags & TOKEN_SPACING) text_add_char(text, ' ');
        if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER)
            pp_add_escaped(text, pp_spelling(pp, token), name_length(pp->context, token->spelling));
        else
            text_add_name(text, token->spelling);
    }
    text_add_char(text, '"');
    pp->context->work += text->length;
    Token string = place(substitution, operand);
    if (!lexer_respell(pp, &string)) {
        diagnostic_error(pp->context, string.location, "'#' does not give a valid string literal");
        string = (Token){TOKEN_STRING, 0, string.location, name_from_string(pp->context, "\"\"")};
    }
    return string;
}

static bool paste(Preprocessor *pp, Token *left, const Token *right) {
    pp->spelling.length = 0;
    text_add_name(&pp->spelling, left->spelling);
    text_add_name(&pp->spelling, right->spelling);
    pp->context->work += pp->spelling.length / 4;
    if (lexer_respell(pp, left)) return true;
    diagnostic_error(pp->context, left->location, "pasting '%s' and '%s' does not give a valid token",
                     pp_spelling(pp, left), pp_spelling(pp, right));
    return false;
}

static void add_operand(Substitution *substitution, const Token *operand, TokenList list) {
    TokenArray *output = substitution->output;
    bool joins = substitution->is_pasting && substitution->has_left;
    if (!substitution->is_pasting) substitution->spacing |= operand->flags & TOKEN_AFTER_SPACE;
    substitution->has_left = joins || list.count;
    substitution->is_pasting = operand->flags & TOKEN_BEFORE_PASTE;
    if (!list.count) return;

    pp_count_expansion(substitution->pp, &substitution->call->name, list.count);
    if (joins && paste(substitution->pp, &array_last(output), list.tokens)) {
        array_append(substitution->pp->arena, output, list.tokens + 1, list.count - 1);
        return;
    }
    array_append(substitution->pp->arena, output, list.tokens, list.count);
    Token *first = &output->items[output->count - list.count];
    first->flags |= substitution->spacing;
    substitution->spacing = 0;
}

static void add_parameter(Substitution *substitution, const Token *token) {
    MacroCall *call = substitution->call;
    bool is_operand = token->flags & (TOKEN_STRINGIZED | TOKEN_BEFORE_PASTE | TOKEN_AFTER_PASTE);
    TokenList list = macro_call_argument(substitution->pp, call, token->spelling, !is_operand);
    if (token->flags & TOKEN_STRINGIZED) {
        Token string = stringize(substitution, token, list);
        add_operand(substitution, token, (TokenList){&string, 1});
        return;
    }
    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no such arguments.
    bool is_variadic = call->macro->is_variadic && token->spelling + 1 == call->macro->parameter_count;
    Token operand = *token;
    MacroArgument argument = substitution->pp->arguments.items[call->first_argument + token->spelling];
    if (is_variadic && token->flags & TOKEN_AFTER_PASTE && token[-1].kind == TOKEN_COMMA) {
        bool drops_if_empty = call->omits_variadic || substitution->pp->context->options->runtime_compilation;
        if (!list.count && drops_if_empty) substitution->output->count--;
        operand.flags = (token->flags & ~TOKEN_AFTER_SPACE) | argument.leading_spacing;
        substitution->is_pasting = false;
    }
    add_operand(substitution, &operand, list);
    if (!is_operand) substitution->spacing |= argument.trailing_spacing;
}

static void add_body(Substitution *substitution, const Token *token, const Token *end);

static void add_optional(Substitution *substitution, const Token *opening) {
    Preprocessor *pp = substitution->pp;
    const Token *closing = opening + opening->spelling, *begin = opening + 1;
    if (!macro_call_argument(pp, substitution->call, substitution->call->macro->parameter_count - 1U, true).count)
        begin = closing;
    if (opening->flags & TOKEN_STRINGIZED) {
        TokenArray buffer = pp_take_buffer(pp);
        Substitution inner = *substitution;
        inner.output = &buffer;
        inner.is_pasting = false;
        add_body(&inner, begin, closing);
        Token string = stringize(substitution, opening, (TokenList){buffer.items, buffer.count});
        add_operand(substitution, opening, (TokenList){&string, 1});
        pp_return_buffer(pp, buffer);
    } else {
        add_operand(substitution, opening, (TokenList){0});
        substitution->is_pasting = true; // to nothing, unless a ## comes before the __VA_OPT__
        add_body(substitution, begin, closing);
    }
    substitution->is_pasting = closing->flags & TOKEN_BEFORE_PASTE;
}

static void add_body(Substitution *substitution, const Token *token, const Token *end) {
    for (; token < end; token++) {
        if (token->kind == BODY_PARAMETER) {
            add_parameter(substitution, token);
        } else if (token->kind == BODY_OPTIONAL) {
            add_optional(substitution, token);
            token += token->spelling;
        } else {
            Token placed = place(substitution, token);
            if (substitution->is_pasting || token->flags & TOKEN_BEFORE_PASTE) {
                placed.flags &= ~TOKEN_AFTER_SPACE;
                add_operand(substitution, token, (TokenList){&placed, 1});
                continue;
            }
            placed.flags |= substitution->spacing;
            substitution->spacing = 0;
            substitution->has_left = true;
            array_push(substitution->pp->arena, substitution->output, placed);
        }
    }
}

uint16_t macro_substitute(Preprocessor *pp, MacroCall *call, TokenArray *output) {
    const Macro *macro = call->macro;
    Substitution substitution = {pp, call, output, 0, call->name.location, call->name.flags & TOKEN_IN_SYSTEM_HEADER};
    if (!substitution.system_flag) {
        SourceLocation start =
            source_add_expansion(pp->context, call->name.spelling, macro->location, macro->length, call->name.location);
        substitution.location_mask = UINT32_MAX;
        substitution.location_bias = start - macro->location;
    }
    if (!macro->is_plain) {
        add_body(&substitution, macro->body, macro->body + macro->body_count);
        return substitution.spacing;
    }
    array_reserve(pp->arena, output, macro->body_count);
    for (uint32_t i = 0; i < macro->body_count; i++) output->items[i] = place(&substitution, &macro->body[i]);
    output->count = macro->body_count;
    return 0;
}
