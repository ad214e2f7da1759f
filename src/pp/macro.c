// Macro definitions. Most macros of a system header are never used, so its #define only notes where the text is, and
// the text is read on first use. The user's own definitions are read at once, for their errors.
#include "pp/state.h"

typedef struct {
    Preprocessor *pp;
    Macro *macro;
    Lexer lexer;
    TokenArray parameters, body;
} Definition;

static bool reject(Definition *definition, const Token *token, const char *message) {
    diagnostic_error(definition->pp->context, token->location, "%s", message);
    return false;
}

static bool add_parameter(Definition *definition, Token name) {
    Preprocessor *pp = definition->pp;
    NameMeaning *meaning = pp_meaning(pp, name.spelling);
    if (meaning->parameter) return reject(definition, &name, "duplicate macro parameter name");
    if (definition->parameters.count == UINT16_MAX)
        return reject(definition, &name, "macro has more than the limit of 65535 parameters");
    array_push(pp->arena, &definition->parameters, name);
    meaning->parameter = (uint16_t)definition->parameters.count;
    return true;
}

// After the opening parenthesis.
static bool read_parameters(Definition *definition) {
    Preprocessor *pp = definition->pp;
    Token token;
    do {
        lexer_next(pp, &definition->lexer, &token);
        if (token.kind == TOKEN_RIGHT_PAREN && !definition->parameters.count) return true;
        if (token.kind == TOKEN_ELLIPSIS) {
            if (!add_parameter(definition, (Token){.location = token.location, .spelling = pp->variadic_arguments}))
                return false;
        } else {
            if (!token_is_word(&token)) return reject(definition, &token, "expected a macro parameter name");
            if (!add_parameter(definition, token)) return false;
            lexer_next(pp, &definition->lexer, &token);
        }
        definition->macro->is_variadic = token.kind == TOKEN_ELLIPSIS;
        if (definition->macro->is_variadic) lexer_next(pp, &definition->lexer, &token);
    } while (token.kind == TOKEN_COMMA && !definition->macro->is_variadic);
    return token.kind == TOKEN_RIGHT_PAREN || reject(definition, &token, "expected ')' after the macro's parameters");
}

// Where the reading of a body stands inside `__VA_OPT__( )`.
typedef struct {
    uint32_t opening, depth;
} OptionalPart;

// Gives parameters and the two ends of an optional part their own kinds.
static bool classify(Definition *definition, Token *token, OptionalPart *optional) {
    Preprocessor *pp = definition->pp;
    if (token_is_word(token) && pp->meanings.items[token->spelling].parameter) {
        token->kind = BODY_PARAMETER;
        token->spelling = pp->meanings.items[token->spelling].parameter - 1U;
    } else if (token->spelling == pp->variadic_option && definition->macro->is_variadic) {
        Token next;
        lexer_next(pp, &definition->lexer, &next);
        if (optional->depth) return reject(definition, token, "__VA_OPT__ cannot be nested");
        if (next.kind != TOKEN_LEFT_PAREN) return reject(definition, token, "expected '(' after __VA_OPT__");
        token->kind = BODY_OPTIONAL;
        *optional = (OptionalPart){definition->body.count, 1};
    } else if (optional->depth && token->kind == TOKEN_LEFT_PAREN) {
        optional->depth++;
    } else if (optional->depth && token->kind == TOKEN_RIGHT_PAREN && !--optional->depth) {
        token->kind = BODY_OPTIONAL_END;
        definition->body.items[optional->opening].spelling = definition->body.count - optional->opening;
    }
    return true;
}

// The operators # and ## become flags on their operands.
static bool read_body(Definition *definition) {
    Preprocessor *pp = definition->pp;
    TokenArray *body = &definition->body;
    OptionalPart optional = {0};
    for (uint16_t after_paste = 0;;) {
        Token token;
        lexer_next(pp, &definition->lexer, &token);
        if (token.kind == TOKEN_HASH_HASH) {
            if (!body->count || array_last(body).kind == BODY_OPTIONAL)
                return reject(definition, &token, "'##' cannot appear at the start of a macro expansion");
            array_last(body).flags |= TOKEN_BEFORE_PASTE;
            after_paste = TOKEN_AFTER_PASTE;
            continue;
        }
        uint16_t flags = (token.flags & TOKEN_AFTER_SPACE) | after_paste;
        if (token.kind == TOKEN_HASH && definition->macro->kind == MACRO_FUNCTION) {
            lexer_next(pp, &definition->lexer, &token);
            flags |= TOKEN_STRINGIZED;
        }
        if (!classify(definition, &token, &optional)) return false;
        if (flags & TOKEN_STRINGIZED && token.kind != BODY_PARAMETER && token.kind != BODY_OPTIONAL)
            return reject(definition, &token, "'#' is not followed by a macro parameter");
        if (after_paste && (token.kind == TOKEN_END || token.kind == BODY_OPTIONAL_END))
            return reject(definition, &token, "'##' cannot appear at the end of a macro expansion");
        if (token.kind == TOKEN_END) return !optional.depth || reject(definition, &token, "unterminated __VA_OPT__");
        if (after_paste || token.kind >= BODY_PARAMETER) definition->macro->is_plain = false;
        token.flags = flags | (token.flags & TOKEN_MAY_EXPAND);
        array_push(pp->arena, body, token);
        after_paste = 0;
    }
}

void macro_read_definition(Preprocessor *pp, Macro *macro) {
    Definition definition = {pp, macro, lexer_start(macro->text, macro->length, macro->location, false),
                             pp_take_buffer(pp), pp_take_buffer(pp)};
    definition.lexer.in_directive = true;
    macro->kind = *macro->text == '(' ? MACRO_FUNCTION : MACRO_OBJECT;
    macro->is_plain = true;
    definition.lexer.cursor += macro->kind == MACRO_FUNCTION;
    bool is_valid = (macro->kind == MACRO_OBJECT || read_parameters(&definition)) && read_body(&definition);

    array_for_each (parameter, &definition.parameters) pp->meanings.items[parameter->spelling].parameter = 0;
    macro->parameter_count = (uint16_t)definition.parameters.count;
    macro->body_count = is_valid ? definition.body.count : 0;
    macro->body = arena_copy(pp->arena, definition.body.items, macro->body_count * sizeof(Token));
    if (macro->body_count) macro->body[0].flags &= ~TOKEN_AFTER_SPACE;
    pp_return_buffer(pp, definition.body);
    pp_return_buffer(pp, definition.parameters);
}

static bool is_same_definition(const Macro *a, const Macro *b) {
    if (a->kind != b->kind || a->parameter_count != b->parameter_count || a->body_count != b->body_count) return false;
    for (uint32_t i = 0; i < a->body_count; i++) {
        const Token *left = &a->body[i], *right = &b->body[i];
        if (left->kind != right->kind || left->flags != right->flags || left->spelling != right->spelling) return false;
    }
    return a->is_variadic == b->is_variadic;
}

void macro_define(Preprocessor *pp, const Token *name) {
    Lexer *lexer = &pp->lexer;
    Macro *macro = arena_new(pp->arena, Macro), *old = pp_macro(pp, name->spelling);
    macro->text = lexer->cursor;
    macro->location = lexer_location(lexer, lexer->cursor);
    macro->is_system = lexer->system_flag;
    if (*lexer->cursor == '\\' && lexer_peek(pp, lexer) == '(' && !lexer->spacing) { // only a joined line is between
        macro->text = lexer->cursor;
        macro->location = lexer_location(lexer, lexer->cursor);
    }
    lexer_skip_line(pp, lexer);
    macro->length = (uint32_t)(lexer->cursor - macro->text);
    pp->meanings.items[name->spelling].macro = macro;
    if (macro->is_system) return;

    macro_read_definition(pp, macro);
    if (!old) return;
    if (old->kind == MACRO_UNREAD) macro_read_definition(pp, old);
    if (is_same_definition(macro, old)) return;
    diagnostic_warning(pp->context, name->location, "'%s' macro redefined", pp_spelling(pp, name));
    if (old->location) diagnostic_note(pp->context, old->location - 1, "previous definition is here");
}
