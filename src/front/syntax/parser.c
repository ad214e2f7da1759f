// The parser's cursor: pragmas, skipping, syntax errors and recovery from them.
#include "front/syntax/parser.h"

#include "pp/literal.h"

void parser_start(Parser *parser, Front *front, const Token *tokens) {
    memset(parser, 0, offsetof(Parser, peeked));
    parser->front = front;
    parser_seek(parser, tokens);
}

void parser_start_deferred(Parser *parser, Front *front, const Deferred *deferred) {
    front->scope = deferred->scope;
    front->horizon = deferred->horizon;
    front->template_depth = deferred->template_depth;
    front->in_system_header = deferred->tokens->flags & TOKEN_IN_SYSTEM_HEADER;
    parser_start(parser, front, deferred->tokens);
    parser->pack = deferred->pack;
    parser->is_extern_c = deferred->is_extern_c;
}

Deferred *parser_defer(Parser *parser, Scope *scope) {
    Front *front = parser->front;
    Deferred *deferred = arena_allocate(&front->context->arena, sizeof(Deferred));
    uint32_t horizon = front->in_builtin ? front->horizon : MIN(front->horizon, front->decl_count);
    *deferred = (Deferred){parser->at, scope, horizon, front->template_depth, parser->pack, parser->is_extern_c};
    return deferred;
}

void parser_restore(Parser *parser, Cursor cursor) {
    if (!parser->front->is_recovering) parser->cursor = cursor;
}

void parser_seek(Parser *parser, const Token *token) {
    parser_restore(parser, (Cursor){token, token->kind});
    if (parser->kind == TOKEN_PRAGMA) parser_read_pragmas(parser);
}

// pack(), pack(n), pack(push), pack(push, n) and pack(pop)
static void read_pack(Parser *parser, const Token *token) {
    Context *context = parser->front->context;
    if (token[0].kind == TOKEN_LEFT_PAREN && token[1].kind == TOKEN_RIGHT_PAREN) parser->pack = 0;
    for (NumberLiteral number; token->kind != TOKEN_PRAGMA_END; token++) {
        const char *word = name_text(context, token->spelling);
        if (!strcmp(word, "push"))
            array_push(&context->arena, &parser->pack_stack, parser->pack);
        else if (!strcmp(word, "pop"))
            parser->pack = parser->pack_stack.count ? array_pop(&parser->pack_stack) : 0;
        else if (token->kind != TOKEN_NUMBER || !literal_read_number(context, token, &number))
            continue;
        else if (number.integer <= 16 && !(number.integer & (number.integer - 1)))
            parser->pack = (uint8_t)number.integer;
        else
            front_warning(parser->front, token->location, "#pragma pack takes 1, 2, 4, 8 or 16");
    }
}

// A pragma takes effect once, however often the cursor passes it.
void parser_read_pragmas(Parser *parser) {
    const Token *token = parser->at, *unroll = NULL;
    for (; token->kind == TOKEN_PRAGMA; token++) {
        const char *word = name_text(parser->front->context, token[1].spelling);
        if (!strcmp(word, "unroll") || !strcmp(word, "nounroll")) {
            unroll = token + 1;
        } else if (!parser->last_pragma || token > parser->last_pragma) {
            parser->last_pragma = token;
            if (!strcmp(word, "pack"))
                read_pack(parser, token + 2);
            else
                parser->skips_space_check = true;
        }
        while (token->kind != TOKEN_PRAGMA_END) token++;
    }
    parser->cursor = (Cursor){token, token->kind};
    if (!unroll) return;
    parser->unroll = unroll;
    parser->unroll_target = token;
}

// ---- Errors.

void parser_give_up(Parser *parser) {
    if (!parser->front->is_recovering) parser->failed_at = parser->at;
    parser->front->is_recovering = true;
    parser->kind = TOKEN_END;
}

void parser_fail(Parser *parser, SourceLocation location, const char *message) {
    front_error(parser->front, location, "%s", message);
    parser_give_up(parser);
}

void parser_expected(Parser *parser, const char *what) {
    if (parser->at->kind == TOKEN_END)
        front_error(parser->front, parser_location(parser), "expected %s at the end of the input", what);
    else if (token_is_keyword(parser->kind) && !strcmp(what, "a name"))
        front_error(parser->front, parser_location(parser), "expected a name, but %N is a keyword",
                    parser->at->spelling);
    else
        front_error(parser->front, parser_location(parser), "expected %s before %N", what, parser->at->spelling);
    parser_give_up(parser);
}

void parser_close(Parser *parser, const Token *open) {
    TokenKind closer = open->kind + 1;
    if (parser->front->is_recovering || parser_accept(parser, closer)) return;
    parser_expected_token(parser, closer);
    front_note(parser->front, open->location, "to match this %N", open->spelling);
}

// A semicolon that is missing at the end of a line is reported there, and then taken as read.
void parser_expected_token(Parser *parser, TokenKind kind) {
    Front *front = parser->front;
    if (kind == TOKEN_SEMICOLON && !front->is_recovering &&
        (parser->at->flags & TOKEN_STARTS_LINE || parser->kind == TOKEN_RIGHT_BRACE)) {
        const Token *last = parser->at - 1;
        bool is_plain = !source_is_expansion(last->location);
        front_error(front, last->location + (is_plain ? name_length(front->context, last->spelling) : 0),
                    "expected ';' after %N", last->spelling);
        return;
    }
    parser_expected(parser,
                    front->is_recovering ? "" : arena_format(&front->context->arena, "'%s'", token_kind_text(kind)));
}

Name parser_expect_identifier(Parser *parser) {
    Name name = parser->at->spelling;
    if (parser_accept(parser, TOKEN_IDENTIFIER)) return name;
    parser_expected(parser, "a name");
    return 0;
}

bool parser_accept_expansion(Parser *parser, const Type *pattern) {
    SourceLocation location = parser_location(parser);
    if (!parser_accept(parser, TOKEN_ELLIPSIS) || (pattern && type_is_error(pattern))) return false;
    if (pattern && pattern->holds & HOLDS_PACK) return true;
    front_error(parser->front, location, "the pattern before '...' names no parameter pack");
    return false;
}

bool parser_at_closing_angle(const Parser *parser) {
    return parser->kind == TOKEN_GREATER || parser->kind == TOKEN_GREATER_GREATER ||
           parser->kind == TOKEN_GREATER_EQUAL || parser->kind == TOKEN_GREATER_GREATER_EQUAL;
}

void parser_close_angle(Parser *parser) {
    if (parser->kind == TOKEN_GREATER_GREATER)
        parser->kind = TOKEN_GREATER;
    else if (parser->kind == TOKEN_GREATER_EQUAL)
        parser->kind = TOKEN_EQUAL;
    else if (parser->kind == TOKEN_GREATER_GREATER_EQUAL)
        parser->kind = TOKEN_GREATER_EQUAL;
    else
        parser_expect(parser, TOKEN_GREATER);
}

static bool continues_after_brace(TokenKind kind) {
    return kind == TOKEN_SEMICOLON || kind == TOKEN_COMMA || kind == TOKEN_RIGHT_PAREN || kind == TOKEN_ELSE ||
           kind == TOKEN_LEFT_BRACE;
}

// Whether the rest of the line closes a bracket that it did not open, so that a `;` before it ends nothing.
static bool line_closes_bracket(const Token *token) {
    for (int depth = 0; token->kind != TOKEN_END && !(token->flags & TOKEN_STARTS_LINE); token++) {
        depth += token->kind == TOKEN_LEFT_PAREN || token->kind == TOKEN_LEFT_BRACKET;
        depth -= token->kind == TOKEN_RIGHT_PAREN || token->kind == TOKEN_RIGHT_BRACKET;
        if (depth < 0 || token->kind == TOKEN_LEFT_BRACE || token->kind == TOKEN_RIGHT_BRACE ||
            token->kind == TOKEN_SEMICOLON)
            return depth < 0;
    }
    return false;
}

void parser_recover(Parser *parser, const Token *start) {
    if (!parser->front->is_recovering) return;
    const Token *token = start;
    uint32_t header_depth = 0; // of parentheses, inside the header of a `for`
    while (token->kind != TOKEN_END && token->kind != TOKEN_RIGHT_BRACE) {
        TokenKind kind = token->kind;
        if (kind == TOKEN_LEFT_PAREN && (header_depth || (token > start && token[-1].kind == TOKEN_FOR)))
            header_depth++;
        if (kind == TOKEN_RIGHT_PAREN && header_depth) header_depth--;
        token = kind == TOKEN_LEFT_BRACE ? skip_brackets(token) : token + 1;
        if (token <= parser->failed_at) continue;
        if (kind == TOKEN_SEMICOLON ? !header_depth && token->kind != TOKEN_ELSE && !line_closes_bracket(token)
                                    : kind == TOKEN_LEFT_BRACE && !continues_after_brace(token->kind))
            break;
    }
    if (token->kind == TOKEN_END) return;
    parser->front->is_recovering = false;
    memset((void *)parser->peeked_at, 0, sizeof parser->peeked_at);
    parser_seek(parser, token == start ? token + 1 : token);
}

// ---- Skipping.

const Token *skip_brackets(const Token *open) {
    unsigned opener = open->kind, closer = opener + 1;
    const Token *token = open + 1;
    for (uint32_t depth = 1; depth && token->kind != TOKEN_END; token++)
        depth += (token->kind == opener) - (token->kind == closer);
    return token;
}

static bool opens_brackets(TokenKind kind) {
    return kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET || kind == TOKEN_LEFT_BRACE;
}

static bool ends_any_list(TokenKind kind) {
    return kind == TOKEN_END || kind == TOKEN_SEMICOLON || kind == TOKEN_RIGHT_PAREN || kind == TOKEN_RIGHT_BRACKET ||
           kind == TOKEN_RIGHT_BRACE;
}

const Token *skip_angles(const Token *open) {
    bool has_defaults = open[-1].kind == TOKEN_RIGHT_BRACKET &&
                        (open[1].kind == TOKEN_CLASS || open[1].kind == TOKEN_TYPENAME); // a lambda's
    int depth = 0;
    for (const Token *token = open; !ends_any_list(token->kind) && (token->kind != TOKEN_EQUAL || has_defaults);) {
        depth += token->kind == TOKEN_LESS &&
                 (token == open || token[-1].kind == TOKEN_IDENTIFIER || token_is_keyword(token[-1].kind));
        depth -= (token->kind == TOKEN_GREATER) + 2 * (token->kind == TOKEN_GREATER_GREATER);
        token = opens_brackets(token->kind) ? skip_brackets(token) : token + 1;
        if (depth <= 0) return token;
    }
    return NULL;
}

const Token *skip_attributes(const Token *token) {
    for (;;) {
        bool has_keyword =
            token->kind == TOKEN_ATTRIBUTE || token->kind == TOKEN_ALIGNAS || token->kind == TOKEN_DECLSPEC;
        if (has_keyword ? token[1].kind != TOKEN_LEFT_PAREN
                        : token->kind != TOKEN_LEFT_BRACKET || token[1].kind != TOKEN_LEFT_BRACKET)
            return token;
        token = skip_brackets(token + has_keyword);
    }
}

const Token *skip_member_initializers(const Token *colon) {
    const Token *token = colon;
    for (bool may_end = false;
         token->kind != TOKEN_END && token->kind != TOKEN_SEMICOLON && (token->kind != TOKEN_LEFT_BRACE || !may_end);) {
        may_end = token->kind == TOKEN_LEFT_PAREN || token->kind == TOKEN_LEFT_BRACE || token->kind == TOKEN_ELLIPSIS;
        token = may_end && token->kind != TOKEN_ELLIPSIS ? skip_brackets(token) : token + 1;
    }
    return token;
}

void parser_skip_brackets(Parser *parser) {
    if (parser->kind == TOKEN_END) return;
    const Token *open = parser->at, *end = skip_brackets(open);
    uint32_t depth = 0;
    for (const Token *token = open; end->kind == TOKEN_END && token < end; token++)
        depth += (token->kind == open->kind) - (token->kind == open->kind + 1);
    parser_seek(parser, end);
    if (!depth) return;
    parser_expected_token(parser, open->kind + 1);
    front_note(parser->front, open->location, "to match this %N", open->spelling);
}

void parser_skip_initializer(Parser *parser) {
    const Token *token = parser->at;
    while (!ends_any_list(token->kind) && token->kind != TOKEN_COMMA) {
        const Token *end = token->kind == TOKEN_LESS     ? skip_angles(token)
                           : opens_brackets(token->kind) ? skip_brackets(token)
                                                         : NULL;
        token = end ? end : token + 1;
    }
    parser_seek(parser, token);
}

void parser_skip_statement(Parser *parser) {
    const Token *token = parser->at;
    while (!ends_any_list(token->kind)) token = opens_brackets(token->kind) ? skip_brackets(token) : token + 1;
    parser_seek(parser, token);
    parser_expect(parser, TOKEN_SEMICOLON);
}
