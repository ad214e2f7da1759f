// Tells declarations and types from expressions. Only `T(` is ever in doubt; then the tokens after it are scanned for
// the shape of a declarator, which builds nothing but the names that it must look up.
#include "front/syntax/parser.h"

bool token_is_simple_type(TokenKind kind) {
    switch (kind) {
    case TOKEN_VOID:
    case TOKEN_BOOL:
    case TOKEN_CHAR:
    case TOKEN_CHAR8_T:
    case TOKEN_CHAR16_T:
    case TOKEN_CHAR32_T:
    case TOKEN_WCHAR_T:
    case TOKEN_SHORT:
    case TOKEN_INT:
    case TOKEN_LONG:
    case TOKEN_INT128:
    case TOKEN_SIGNED:
    case TOKEN_UNSIGNED:
    case TOKEN_FLOAT:
    case TOKEN_DOUBLE:
    case TOKEN_AUTO: return true;
    default: return false;
    }
}

static bool is_other_specifier(TokenKind kind) {
    switch (kind) {
    case TOKEN_CONST:
    case TOKEN_VOLATILE:
    case TOKEN_RESTRICT:
    case TOKEN_COMPLEX:
    case TOKEN_STRUCT:
    case TOKEN_CLASS:
    case TOKEN_UNION:
    case TOKEN_ENUM:
    case TOKEN_TYPEDEF:
    case TOKEN_STATIC:
    case TOKEN_EXTERN:
    case TOKEN_INLINE:
    case TOKEN_CONSTEXPR:
    case TOKEN_CONSTINIT:
    case TOKEN_CONSTEVAL:
    case TOKEN_REGISTER:
    case TOKEN_THREAD_LOCAL:
    case TOKEN_MUTABLE:
    case TOKEN_VIRTUAL:
    case TOKEN_FRIEND:
    case TOKEN_EXPLICIT:
    case TOKEN_ATTRIBUTE:
    case TOKEN_ALIGNAS:
    case TOKEN_DECLSPEC: return true;
    default: return false;
    }
}

typedef enum { START_EXPRESSION, START_TYPE, START_EITHER } Start;

// With START_EITHER, `*paren` is the `(` after a type.
static Start classify_start(Parser *parser, const Token **paren) {
    Cursor end = {parser->at + 1, parser_next_kind(parser)};
    if (token_starts_name(parser->kind)) {
        TokenKind next = end.kind;
        if (parser->kind == TOKEN_COLON_COLON && (next == TOKEN_NEW || next == TOKEN_DELETE)) return START_EXPRESSION;
        const ParsedName *name = peek_name(parser, &end);
        if (!name->type) {
            // Two names in a row are never an expression: the first was meant to be a type.
            bool is_constraint = name_as_concept(name) && (end.kind == TOKEN_AUTO || end.kind == TOKEN_DECLTYPE);
            return end.kind == TOKEN_IDENTIFIER || is_constraint ? START_TYPE : START_EXPRESSION;
        }
    } else if (!token_is_simple_type(parser->kind)) {
        return is_other_specifier(parser->kind) || parser_at_attribute(parser) ? START_TYPE : START_EXPRESSION;
    }
    *paren = end.at;
    return end.kind == TOKEN_LEFT_PAREN ? START_EITHER : end.kind == TOKEN_LEFT_BRACE ? START_EXPRESSION : START_TYPE;
}

static Start classify_at(Parser *parser, const Token *token, const Token **paren) {
    Cursor start = parser->cursor;
    parser_seek(parser, token);
    Start result = classify_start(parser, paren);
    parser_restore(parser, start);
    return result;
}

// Passes over `a::b<c>::d` by its tokens alone, and stops at a `*`, `~` or `operator` after a `::`.
static const Token *skip_qualified_name(const Token *token) {
    token += token->kind == TOKEN_COLON_COLON;
    for (;;) {
        token += token->kind == TOKEN_TEMPLATE;
        if (token->kind != TOKEN_IDENTIFIER) return token;
        const Token *end = (++token)->kind == TOKEN_LESS ? skip_angles(token) : NULL;
        if (end) token = end;
        if (token->kind != TOKEN_COLON_COLON) return token;
        token++;
    }
}

bool name_is_followed_by_parameters(const Token *token) {
    token = skip_qualified_name(token);
    if (token->kind == TOKEN_TILDE || token->kind == TOKEN_OPERATOR) return token[-1].kind == TOKEN_COLON_COLON;
    token = skip_attributes(token);
    return token->kind == TOKEN_LEFT_PAREN && !skip_pointer_operator(token + 1);
}

const Token *skip_pointer_operator(const Token *token) {
    if (token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_COLON_COLON) {
        token = skip_qualified_name(token);
        if (token->kind != TOKEN_STAR || token[-1].kind != TOKEN_COLON_COLON) return NULL;
    }
    if (token->kind != TOKEN_STAR && token->kind != TOKEN_AMP && token->kind != TOKEN_AMP_AMP) return NULL;
    do token = skip_attributes(token + 1);
    while (token->kind == TOKEN_CONST || token->kind == TOKEN_VOLATILE || token->kind == TOKEN_RESTRICT);
    return token;
}

typedef enum { NAME_FORBIDDEN, NAME_OPTIONAL, NAME_REQUIRED } NameRule;

static const Token *scan_declarator(Parser *parser, const Token *token, NameRule rule);

static bool is_parameter_list(Parser *parser, const Token *open) {
    context_check_stack(parser->front->context, open->location);
    for (const Token *token = open + 1;; token++) {
        if (token->kind == TOKEN_RIGHT_PAREN || (token->kind == TOKEN_ELLIPSIS && token[1].kind == TOKEN_RIGHT_PAREN))
            return true;
        Start start = classify_at(parser, token, &token);
        if (start != START_EITHER) return start == START_TYPE;
        token = scan_declarator(parser, token, NAME_OPTIONAL);
        if (!token || token->kind != TOKEN_COMMA)
            return token && (token->kind == TOKEN_RIGHT_PAREN || token->kind == TOKEN_EQUAL);
    }
}

static const Token *skip_function_qualifiers(const Token *token) {
    while (token->kind == TOKEN_CONST || token->kind == TOKEN_VOLATILE) token++;
    if ((token->kind == TOKEN_AMP || token->kind == TOKEN_AMP_AMP)) token++;
    if (token->kind != TOKEN_NOEXCEPT && token->kind != TOKEN_THROW) return token;
    return token[1].kind == TOKEN_LEFT_PAREN ? skip_brackets(token + 1) : token + 1;
}

// Returns the token after the declarator, or NULL if there is none.
static const Token *scan_declarator(Parser *parser, const Token *token, NameRule rule) {
    context_check_stack(parser->front->context, token->location);
    for (const Token *next; (next = skip_pointer_operator(token));) token = next;
    if (token->kind == TOKEN_ELLIPSIS && rule == NAME_OPTIONAL) token++;
    if (token->kind == TOKEN_LEFT_PAREN &&
        (rule == NAME_REQUIRED || skip_pointer_operator(token + 1) || !is_parameter_list(parser, token))) {
        const Token *inner = token + 1;
        token = scan_declarator(parser, inner, rule);
        if (!token || token == inner || token++->kind != TOKEN_RIGHT_PAREN) return NULL;
    } else if (token->kind == TOKEN_IDENTIFIER && rule != NAME_FORBIDDEN) {
        token++;
    } else if (rule == NAME_REQUIRED) {
        return NULL;
    }
    while (token->kind == TOKEN_LEFT_BRACKET) token = skip_brackets(token);
    if (token->kind == TOKEN_LEFT_PAREN && is_parameter_list(parser, token))
        return skip_function_qualifiers(skip_brackets(token));
    return token;
}

bool starts_type_id(Parser *parser, TypeContext context) {
    const Token *paren, *first = parser->at;
    Start start = classify_start(parser, &paren);
    if (start != START_EITHER) return start == START_TYPE;
    if (context == TYPE_IN_CAST && !skip_pointer_operator(paren + 1)) return false;
    const Token *end = scan_declarator(parser, paren, NAME_FORBIDDEN);
    if (!end || end == paren) return false;
    if (end->kind == TOKEN_ARROW) return first->kind == TOKEN_AUTO;
    if (context != TYPE_IN_ARGUMENTS) return end->kind == TOKEN_RIGHT_PAREN;
    return end->kind == TOKEN_COMMA || end->kind == TOKEN_GREATER || end->kind == TOKEN_GREATER_GREATER ||
           end->kind == TOKEN_ELLIPSIS;
}

bool starts_declaration(Parser *parser) {
    const Token *paren;
    Start start = classify_start(parser, &paren);
    if (start != START_EITHER) return start == START_TYPE;
    const Token *end = scan_declarator(parser, paren, NAME_REQUIRED);
    if (!end) return false;
    if (end->kind == TOKEN_LEFT_PAREN) end = skip_brackets(end);
    return end->kind == TOKEN_SEMICOLON || end->kind == TOKEN_EQUAL || end->kind == TOKEN_COMMA ||
           end->kind == TOKEN_LEFT_BRACE || end->kind == TOKEN_COLON || end->kind == TOKEN_ATTRIBUTE;
}

bool starts_parameters(Parser *parser) {
    const Token *after = skip_brackets(parser->at);
    bool may_be_initializer = after->kind == TOKEN_SEMICOLON || after->kind == TOKEN_COMMA ||
                              after->kind == TOKEN_RIGHT_PAREN || after->kind == TOKEN_ATTRIBUTE;
    return !may_be_initializer || is_parameter_list(parser, parser->at);
}

bool starts_nested_declarator(Parser *parser) {
    const Token *inner = skip_attributes(parser->at + 1), *ignored;
    if (skip_pointer_operator(inner) || inner->kind == TOKEN_LEFT_PAREN || inner->kind == TOKEN_LEFT_BRACKET)
        return true;
    if (inner->kind == TOKEN_ELLIPSIS) return inner[1].kind != TOKEN_RIGHT_PAREN;
    return inner->kind == TOKEN_IDENTIFIER && inner[1].kind == TOKEN_RIGHT_PAREN &&
           classify_at(parser, inner, &ignored) == START_EXPRESSION;
}
