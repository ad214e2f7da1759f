// Tells from its tokens alone where a declaration at namespace scope ends, and the one name through which it can be
// reached. It gives up on anything that declares several names, or that must be compiled even if nothing names it.
#include "front/syntax/parser.h"

typedef struct {
    Front *front;
    const Token *start, *at;
    Name first;                       // of the latest name, which may be qualified
    bool is_qualified, has_arguments; // that name
    bool has_type;                    // something came before it
    bool is_template, is_specialization, is_typedef, is_extern;
    bool is_optional; // a definition that is made only where it is used
} Reader;

static const Outline nothing = {0};

// The declaration may be the first of the source.
static TokenKind kind_before(const Reader *reader, const Token *token) {
    return token == reader->start ? TOKEN_SEMICOLON : token[-1].kind;
}

static bool is_open(TokenKind kind) {
    return kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET || kind == TOKEN_LEFT_BRACE;
}

// A comparison makes the angles look unbalanced, and then the result is NULL.
static const Token *past_angles(const Token *token) {
    for (int depth = 0;; token++) {
        switch (token->kind) {
        case TOKEN_LESS: depth++; continue;
        case TOKEN_GREATER: depth--; break;
        case TOKEN_GREATER_GREATER: depth -= 2; break;
        case TOKEN_LEFT_BRACE:
            if (token[1].kind != TOKEN_RIGHT_BRACE || token[-1].kind == TOKEN_RIGHT_PAREN) return NULL;
            token++;
            continue;
        case TOKEN_LEFT_PAREN:
        case TOKEN_LEFT_BRACKET: token = skip_brackets(token) - 1; continue;
        case TOKEN_END:
        case TOKEN_SEMICOLON:
        case TOKEN_RIGHT_BRACE:
        case TOKEN_OPERATOR: return NULL;
        default: continue;
        }
        if (depth <= 0) return depth ? NULL : token + 1;
    }
}

static Outline finish(const Reader *reader, Name name, const Token *end) {
    bool is_dependent = reader->is_qualified || reader->has_arguments || reader->is_specialization;
    return end ? (Outline){name, end, is_dependent} : nothing;
}

// The token after the `;`. Outside a template, a comma may begin a second declarator.
static const Token *past_semicolon(const Reader *reader, const Token *token) {
    for (; token->kind != TOKEN_SEMICOLON; token = is_open(token->kind) ? skip_brackets(token) : token + 1)
        if (token->kind == TOKEN_END || token->kind == TOKEN_RIGHT_BRACE ||
            (token->kind == TOKEN_COMMA && !reader->is_template))
            return NULL;
    return token + 1;
}

// A kernel is compiled whether or not it is named.
static const Token *past_attributes(const Reader *reader, const Token *token) {
    const Token *end = skip_attributes(token);
    for (; token < end; token++)
        if (token->spelling == reader->front->names.global) return NULL;
    return end;
}

static Outline outline_function(Reader *reader, Name name) {
    if (reader->is_typedef || skip_pointer_operator(reader->at + 1)) return nothing;
    const Token *token = skip_brackets(reader->at);
    if (token->kind == TOKEN_LEFT_PAREN) return nothing;
    while (token) {
        switch (token->kind) {
        case TOKEN_SEMICOLON: return finish(reader, name, token + 1);
        case TOKEN_COLON: token = skip_member_initializers(token); // fall through
        case TOKEN_LEFT_BRACE:
            if (token->kind != TOKEN_LEFT_BRACE || !reader->is_optional) return nothing;
            return finish(reader, name, skip_brackets(token));
        case TOKEN_LESS: token = past_angles(token); break;
        case TOKEN_LEFT_PAREN:
        case TOKEN_LEFT_BRACKET: token = skip_brackets(token); break;
        case TOKEN_ATTRIBUTE: token = token[1].kind == TOKEN_LEFT_PAREN ? past_attributes(reader, token) : NULL; break;
        case TOKEN_END:
        case TOKEN_COMMA:
        case TOKEN_RIGHT_BRACE:
        case TOKEN_REQUIRES:
        case TOKEN_DEFAULT:
        case TOKEN_TRY: return nothing;
        default: token++;
        }
    }
    return nothing;
}

static Outline outline_operator(Reader *reader) {
    const Token *token = reader->at;
    TokenKind kind = token[1].kind;
    reader->is_qualified = reader->first && token[-1].kind == TOKEN_COLON_COLON;
    if (kind < TOKEN_FIRST_PUNCTUATOR || token_is_keyword(kind)) return nothing;
    reader->at += is_open(kind) ? 3 : 2;
    reader->has_arguments = false;
    if (reader->at[-1].kind == TOKEN_END || reader->at->kind != TOKEN_LEFT_PAREN) return nothing;
    if (reader->is_qualified) return outline_function(reader, reader->first);
    return kind_before(reader, token) == TOKEN_COLON_COLON
               ? nothing
               : outline_function(reader, operator_name(reader->front, kind, false));
}

// At a class's name. Returns false if the class only names the type of what is declared.
static bool outline_class(Reader *reader, Outline *outline) {
    const Token *name = reader->at, *token = name + 1;
    reader->has_arguments = token->kind == TOKEN_LESS;
    *outline = nothing;
    if (reader->has_arguments && !(token = past_angles(token))) return true;
    token += token->spelling == reader->front->names.final;
    if (token->kind == TOKEN_COLON) {
        while (token && token->kind != TOKEN_LEFT_BRACE && token->kind != TOKEN_SEMICOLON && token->kind != TOKEN_END)
            token = token->kind == TOKEN_LESS ? past_angles(token)
                    : is_open(token->kind)    ? skip_brackets(token)
                                              : token + 1;
        if (!token) return true;
    }
    if (token->kind == TOKEN_LEFT_BRACE)
        token = skip_brackets(token);
    else if (token->kind != TOKEN_SEMICOLON)
        return token->kind == TOKEN_COLON_COLON;
    if (token->kind == TOKEN_SEMICOLON && !reader->is_typedef) *outline = finish(reader, name->spelling, token + 1);
    return true;
}

// An alias may declare a class, or an enumeration and its enumerators.
static bool has_tag_keyword(const Token *token, const Token *end) {
    for (; token < end; token++)
        if (token->kind == TOKEN_ENUM || token->kind == TOKEN_STRUCT || token->kind == TOKEN_CLASS ||
            token->kind == TOKEN_UNION)
            return true;
    return false;
}

static Outline outline_using(Reader *reader) {
    const Token *token = reader->at + 1, *end = past_semicolon(reader, token);
    if (!end || token->kind == TOKEN_NAMESPACE || token->kind == TOKEN_ENUM) return nothing;
    if (token->kind == TOKEN_IDENTIFIER && token[1].kind != TOKEN_COLON_COLON)
        return has_tag_keyword(token, end) ? nothing : finish(reader, token->spelling, end);
    return end[-2].kind == TOKEN_IDENTIFIER && end[-3].kind == TOKEN_COLON_COLON ? finish(reader, end[-2].spelling, end)
                                                                                 : nothing;
}

// At the `=`, `{` or `;` after the name of a variable or typedef.
static Outline outline_object(Reader *reader) {
    TokenKind last = kind_before(reader, reader->at);
    bool is_named = last == TOKEN_IDENTIFIER || (reader->has_arguments && last != TOKEN_RIGHT_PAREN);
    bool is_needless =
        reader->is_typedef || reader->is_optional || (reader->is_extern && reader->at->kind == TOKEN_SEMICOLON);
    if (!reader->first || !reader->has_type || !is_named || !is_needless) return nothing;
    return finish(reader, reader->first, past_semicolon(reader, reader->at));
}

// At a `(` that follows a name. Without a type, only a constructor or a deduction guide can begin so.
static Outline outline_parentheses(Reader *reader) {
    if (!reader->first || reader->at[-1].kind == TOKEN_STAR || reader->at[-1].kind == TOKEN_AMP) return nothing;
    if (!reader->has_type && !reader->is_qualified) {
        if (skip_brackets(reader->at)->kind != TOKEN_ARROW) return nothing;
        reader->is_specialization = true;
    }
    return outline_function(reader, reader->first);
}

static void read_identifier(Reader *reader) {
    const Token *token = reader->at++;
    TokenKind before = kind_before(reader, token);
    reader->has_arguments = false;
    if (before == TOKEN_COLON_COLON || before == TOKEN_TEMPLATE || before == TOKEN_TILDE) {
        reader->is_qualified = true;
        reader->has_type |= !reader->first;
        return;
    }
    reader->has_type |= reader->first != 0;
    reader->first = token->spelling;
    reader->is_qualified = false;
}

// After what can only be a part of a type.
static void read_type(Reader *reader, const Token *end) {
    reader->at = end;
    reader->first = 0;
    reader->has_type = true;
    reader->is_qualified = reader->has_arguments = false;
}

static bool read_template_headers(Reader *reader) {
    while (reader->at->kind == TOKEN_TEMPLATE) {
        if (reader->at[1].kind != TOKEN_LESS) return false;
        reader->is_specialization = reader->at[2].kind == TOKEN_GREATER;
        reader->is_template = reader->is_optional = !reader->is_specialization;
        if (!(reader->at = past_angles(reader->at + 1))) return false;
    }
    return true;
}

// Passes over a token that comes before the declared name, and what belongs to it. Leaves NULL to give up.
static void read_specifier(Reader *reader) {
    const Token *token = reader->at++;
    switch (token->kind) {
    case TOKEN_LESS:
        reader->has_arguments = true;
        reader->at = past_angles(token);
        break;
    case TOKEN_ATTRIBUTE:
    case TOKEN_LEFT_BRACKET:
        reader->at = past_attributes(reader, token);
        if (reader->at == token) reader->at = NULL;
        break;
    case TOKEN_PRAGMA:
        while (reader->at++->kind != TOKEN_PRAGMA_END) continue;
        break;
    case TOKEN_DECLTYPE:
        read_type(reader, reader->at->kind == TOKEN_LEFT_PAREN ? skip_brackets(reader->at) : NULL);
        break;
    case TOKEN_STAR:
    case TOKEN_AMP:
    case TOKEN_AMP_AMP:
    case TOKEN_CONCEPT: read_type(reader, reader->at); break;
    case TOKEN_TYPEDEF: reader->is_typedef = true; break;
    case TOKEN_EXTERN:
        reader->is_extern = true;
        reader->at += reader->at->kind == TOKEN_STRING;
        break;
    case TOKEN_INLINE:
    case TOKEN_STATIC:
    case TOKEN_CONSTEXPR: reader->is_optional = true; break;
    case TOKEN_COLON_COLON:
    case TOKEN_TEMPLATE:
    case TOKEN_TILDE:
    case TOKEN_TYPENAME:
    case TOKEN_CONST:
    case TOKEN_VOLATILE:
    case TOKEN_RESTRICT:
    case TOKEN_EXTENSION: break;
    default: read_type(reader, token_is_simple_type(token->kind) ? reader->at : NULL);
    }
}

Outline outline_declaration(Front *front, const Token *start) {
    Reader reader = {front, start, start};
    if (!read_template_headers(&reader)) return nothing;
    if (reader.at->kind == TOKEN_USING) return outline_using(&reader);
    for (Outline outline; reader.at;) {
        switch (reader.at->kind) {
        case TOKEN_IDENTIFIER: read_identifier(&reader); break;
        case TOKEN_OPERATOR: return outline_operator(&reader);
        case TOKEN_LEFT_PAREN: return outline_parentheses(&reader);
        case TOKEN_EQUAL:
        case TOKEN_LEFT_BRACE:
        case TOKEN_SEMICOLON: return outline_object(&reader);
        case TOKEN_STRUCT:
        case TOKEN_CLASS:
        case TOKEN_UNION:
            reader.at = skip_attributes(reader.at + 1);
            if (reader.at->kind != TOKEN_IDENTIFIER) return nothing;
            if (outline_class(&reader, &outline)) return outline;
            break;
        default: read_specifier(&reader);
        }
    }
    return nothing;
}
