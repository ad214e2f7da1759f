// Expressions with operators. Binary ones are read by precedence climbing, so a long chain is a loop.
#include "front/syntax/parser.h"

typedef enum {
    LEVEL_NONE,
    LEVEL_COMMA,
    LEVEL_ASSIGNMENT,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_EQUALITY,
    LEVEL_RELATION,
    LEVEL_THREE_WAY,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_MEMBER,
} Level;

static const struct {
    uint8_t level, binary, prefix;
} operators[TOKEN_KIND_COUNT] = {
    [TOKEN_COMMA] = {LEVEL_COMMA, OPERATOR_COMMA},
    [TOKEN_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_ASSIGN},
    [TOKEN_PLUS_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_ADD_ASSIGN},
    [TOKEN_MINUS_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_SUBTRACT_ASSIGN},
    [TOKEN_STAR_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_MULTIPLY_ASSIGN},
    [TOKEN_SLASH_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_DIVIDE_ASSIGN},
    [TOKEN_PERCENT_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_REMAINDER_ASSIGN},
    [TOKEN_AMP_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_BIT_AND_ASSIGN},
    [TOKEN_PIPE_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_BIT_OR_ASSIGN},
    [TOKEN_CARET_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_BIT_XOR_ASSIGN},
    [TOKEN_LESS_LESS_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_SHIFT_LEFT_ASSIGN},
    [TOKEN_GREATER_GREATER_EQUAL] = {LEVEL_ASSIGNMENT, OPERATOR_SHIFT_RIGHT_ASSIGN},
    [TOKEN_PIPE_PIPE] = {LEVEL_OR, OPERATOR_OR},
    [TOKEN_AMP_AMP] = {LEVEL_AND, OPERATOR_AND},
    [TOKEN_PIPE] = {LEVEL_BIT_OR, OPERATOR_BIT_OR},
    [TOKEN_CARET] = {LEVEL_BIT_XOR, OPERATOR_BIT_XOR},
    [TOKEN_AMP] = {LEVEL_BIT_AND, OPERATOR_BIT_AND, OPERATOR_ADDRESS},
    [TOKEN_EQUAL_EQUAL] = {LEVEL_EQUALITY, OPERATOR_EQUAL},
    [TOKEN_BANG_EQUAL] = {LEVEL_EQUALITY, OPERATOR_NOT_EQUAL},
    [TOKEN_LESS] = {LEVEL_RELATION, OPERATOR_LESS},
    [TOKEN_GREATER] = {LEVEL_RELATION, OPERATOR_GREATER},
    [TOKEN_LESS_EQUAL] = {LEVEL_RELATION, OPERATOR_LESS_EQUAL},
    [TOKEN_GREATER_EQUAL] = {LEVEL_RELATION, OPERATOR_GREATER_EQUAL},
    [TOKEN_SPACESHIP] = {LEVEL_THREE_WAY, OPERATOR_THREE_WAY},
    [TOKEN_LESS_LESS] = {LEVEL_SHIFT, OPERATOR_SHIFT_LEFT},
    [TOKEN_GREATER_GREATER] = {LEVEL_SHIFT, OPERATOR_SHIFT_RIGHT},
    [TOKEN_PLUS] = {LEVEL_SUM, OPERATOR_ADD, OPERATOR_PLUS},
    [TOKEN_MINUS] = {LEVEL_SUM, OPERATOR_SUBTRACT, OPERATOR_NEGATE},
    [TOKEN_STAR] = {LEVEL_PRODUCT, OPERATOR_MULTIPLY, OPERATOR_DEREFERENCE},
    [TOKEN_SLASH] = {LEVEL_PRODUCT, OPERATOR_DIVIDE},
    [TOKEN_PERCENT] = {LEVEL_PRODUCT, OPERATOR_REMAINDER},
    [TOKEN_DOT_STAR] = {LEVEL_MEMBER, OPERATOR_DOT_STAR},
    [TOKEN_ARROW_STAR] = {LEVEL_MEMBER, OPERATOR_ARROW_STAR},
    [TOKEN_BANG] = {.prefix = OPERATOR_NOT},
    [TOKEN_TILDE] = {.prefix = OPERATOR_COMPLEMENT},
    [TOKEN_PLUS_PLUS] = {.prefix = OPERATOR_PRE_INCREMENT},
    [TOKEN_MINUS_MINUS] = {.prefix = OPERATOR_PRE_DECREMENT},
};

Operator binary_operator(TokenKind kind) { return operators[kind].binary; }

Expr *parse_enclosed_expression(Parser *parser, Expr *(*parse)(Parser *parser)) {
    bool was_closing = parser->greater_closes;
    parser->greater_closes = false;
    Expr *expr = parse(parser);
    parser->greater_closes = was_closing;
    return expr;
}

// ---- Lists.

static bool at_designator(Parser *parser) {
    if (parser->kind != TOKEN_LEFT_BRACKET) return parser->kind == TOKEN_DOT;
    TokenKind after = skip_brackets(parser->at)->kind;
    return after == TOKEN_EQUAL || after == TOKEN_DOT;
}

static Expr *parse_designation(Parser *parser) {
    SourceLocation location = parser_location(parser);
    context_check_stack(parser->front->context, location);
    Name name = parser_accept(parser, TOKEN_DOT) ? parser_expect_identifier(parser) : 0;
    Expr *index = !name && parser_accept(parser, TOKEN_LEFT_BRACKET) ? parse_constant_expression(parser) : NULL;
    if (index) parser_expect(parser, TOKEN_RIGHT_BRACKET);
    bool is_last = !at_designator(parser) || (!name && !index);
    if (is_last && parser->kind != TOKEN_LEFT_BRACE) parser_expect(parser, TOKEN_EQUAL);
    Expr *value = is_last ? parse_initializer_clause(parser) : parse_designation(parser);
    return expr_designator(parser->front, location, name, index, value);
}

static Expr *parse_list_item(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    if (at_designator(parser)) return parse_designation(parser);
    Expr *item = parse_initializer_clause(parser);
    return parser_accept(parser, TOKEN_ELLIPSIS) ? expr_expansion(front, location, item) : item;
}

static ExprList parse_list(Parser *parser, TokenKind open) {
    Front *front = parser->front;
    context_check_stack(front->context, parser_location(parser));
    uint32_t mark = pointer_stack_mark(front);
    TokenKind close = open + 1;
    const Token *first = parser->at;
    parser_expect(parser, open);
    while (parser->kind != close) {
        pointer_stack_push(front, parse_enclosed_expression(parser, parse_list_item));
        if (!parser_accept(parser, TOKEN_COMMA)) break;
        if (parser->kind == TOKEN_RIGHT_PAREN) parser_expected(parser, "an expression");
    }
    parser_close(parser, first);
    ExprList list;
    list.items = pointer_stack_take(front, mark, &list.count);
    return list;
}

// At `(`.
static ExprList parse_arguments(Parser *parser) { return parse_list(parser, TOKEN_LEFT_PAREN); }

Expr *parse_braces(Parser *parser) {
    SourceLocation location = parser_location(parser);
    return expr_braces(parser->front, location, parse_list(parser, TOKEN_LEFT_BRACE));
}

Expr *parse_parentheses(Parser *parser) {
    SourceLocation location = parser_location(parser);
    return expr_parentheses(parser->front, location, parse_arguments(parser));
}

Expr *parse_initializer_clause(Parser *parser) {
    return parser->kind == TOKEN_LEFT_BRACE ? parse_braces(parser) : parse_assignment(parser);
}

// ---- Postfix and prefix operators.

// Whether the tokens are `<...>()`, which is no comparison.
static bool is_template_call(const Token *open) {
    const Token *end = skip_angles(open);
    return end && end->kind == TOKEN_LEFT_PAREN && end[1].kind == TOKEN_RIGHT_PAREN && open[1].kind != TOKEN_IDENTIFIER;
}

static Expr *parse_member_access(Parser *parser, Expr *object) {
    Front *front = parser->front;
    bool is_arrow = parser->kind == TOKEN_ARROW;
    if (is_arrow) object = expr_follow_arrow(front, parser_location(parser), object);
    parser_advance(parser);
    ParsedName name;
    parse_member_name(parser, object, is_arrow, &name);
    if (parser->kind == TOKEN_LESS && expr_is_dependent(object) && is_template_call(parser->at))
        parser_fail(parser, name.reference.location,
                    "write 'template' before this name, since the object's type is dependent");
    return front->is_recovering ? expr_error(front) : expr_access(front, object, is_arrow, &name.reference);
}

static Expr *parse_launch(Parser *parser, Expr *callee) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    uint32_t mark = pointer_stack_mark(front);
    parser_advance(parser);
    do {
        parser_advance(parser);
        pointer_stack_push(front, parse_enclosed_expression(parser, parse_initializer_clause));
    } while (parser->kind == TOKEN_COMMA);
    parser_expect(parser, TOKEN_GREATER_GREATER);
    parser_expect(parser, TOKEN_GREATER);
    ExprList configuration;
    configuration.items = pointer_stack_take(front, mark, &configuration.count);
    return expr_launch(front, location, callee, configuration, parse_arguments(parser));
}

static Expr *parse_postfix(Parser *parser, Expr *expr) {
    Front *front = parser->front;
    for (;;) {
        SourceLocation location = parser_location(parser);
        switch (parser->kind) {
        case TOKEN_LEFT_PAREN:
            expr = expr_call(front, expr->location ? expr->location : location, expr, parse_arguments(parser));
            break;
        case TOKEN_LEFT_BRACKET: {
            const Token *open = parser->at;
            parser_advance(parser);
            Expr *index = parser->kind == TOKEN_LEFT_BRACE ? parse_braces(parser)
                                                           : parse_enclosed_expression(parser, parse_expression);
            parser_close(parser, open);
            expr = expr_binary(front, location, OPERATOR_SUBSCRIPT, expr, index);
            break;
        }
        case TOKEN_DOT:
        case TOKEN_ARROW: expr = parse_member_access(parser, expr); break;
        case TOKEN_PLUS_PLUS:
        case TOKEN_MINUS_MINUS:
            expr =
                expr_unary(front, location,
                           parser->kind == TOKEN_PLUS_PLUS ? OPERATOR_POST_INCREMENT : OPERATOR_POST_DECREMENT, expr);
            parser_advance(parser);
            break;
        case TOKEN_LESS_LESS: return parser->at[1].kind == TOKEN_LESS ? parse_launch(parser, expr) : expr;
        default: return expr;
        }
    }
}

static Expr *parse_unary(Parser *parser);

// Reads `( type-id )` if that is what stands here.
static Type *parse_parenthesized_type(Parser *parser, TypeContext context, Place place) {
    if (parser->kind != TOKEN_LEFT_PAREN) return NULL;
    Cursor start = parser->cursor;
    parser_advance(parser);
    if (!starts_type_id(parser, context)) {
        parser_restore(parser, start);
        return NULL;
    }
    Type *type = parse_type_id(parser, place);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    return type;
}

static Expr *parse_pack_size(Parser *parser, SourceLocation location) {
    Front *front = parser->front;
    parser_expect(parser, TOKEN_LEFT_PAREN);
    NameReference name = {.location = parser_location(parser)};
    name.name = parser_expect_identifier(parser);
    name.lookup = lookup_unqualified(front, name.name, LOOKUP_ORDINARY);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    if (!name.lookup.found.count)
        lookup_report_failure(front, &name);
    else if (!name.lookup.found.items[0]->is_pack)
        front_error(front, name.location, "%N is not a parameter pack", name.name);
    else
        return expr_pack_size(front, location, name.lookup.found.items[0]);
    return expr_error(front);
}

// Of `(name)`, where that is an aligned typedef; otherwise 0.
static uint32_t parse_typedef_alignment(Parser *parser) {
    if (parser->kind != TOKEN_LEFT_PAREN || !token_starts_name(parser_next_kind(parser))) return 0;
    Cursor start = parser->cursor, end;
    parser_advance(parser);
    DeclList found = peek_name(parser, &end)->reference.lookup.found;
    uint32_t alignment = found.count && end.kind == TOKEN_RIGHT_PAREN ? typedef_alignment(found.items[0]).value : 0;
    parser_restore(parser, alignment ? end : start);
    if (alignment) parser_advance(parser);
    return alignment;
}

static Expr *parse_query(Parser *parser, QueryKind query) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    parser_advance(parser);
    if (query == QUERY_SIZEOF && parser_accept(parser, TOKEN_ELLIPSIS)) return parse_pack_size(parser, location);
    front->unevaluated++;
    uint32_t alignment = query == QUERY_ALIGNOF ? parse_typedef_alignment(parser) : 0;
    if (alignment) {
        front->unevaluated--;
        return expr_integer(front, location, front->types[TYPE_UNSIGNED_LONG], alignment);
    }
    Type *type = query == QUERY_NOEXCEPT ? NULL : parse_parenthesized_type(parser, TYPE_IN_PARENTHESES, PLACE_TYPE_ID);
    Expr *operand = NULL;
    if (!type && (query == QUERY_NOEXCEPT || query == QUERY_TYPEID)) {
        parser_expect(parser, TOKEN_LEFT_PAREN);
        operand = parse_enclosed_expression(parser, parse_expression);
        parser_expect(parser, TOKEN_RIGHT_PAREN);
    } else if (!type) {
        operand = parse_unary(parser);
    }
    front->unevaluated--;
    return expr_query(front, location, query, type, operand);
}

static Expr *parse_new(Parser *parser, bool is_global) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    parser_advance(parser);
    ExprList placement = {0};
    Expr *bound = NULL;
    Type *type = parse_parenthesized_type(parser, TYPE_IN_CAST, PLACE_RESULT);
    if (!type && parser->kind == TOKEN_LEFT_PAREN) {
        placement = parse_arguments(parser);
        type = parse_parenthesized_type(parser, TYPE_IN_CAST, PLACE_RESULT);
    }
    if (!type) {
        Specifiers specifiers;
        parse_specifiers(parser, PLACE_RESULT, &specifiers);
        type = parse_pointer_operators(parser, specifiers.type);
        if (parser_next_kind(parser) == TOKEN_RIGHT_BRACKET && parser->kind == TOKEN_LEFT_BRACKET) {
            type = parse_array_suffixes(parser, type);
        } else if (parser_accept(parser, TOKEN_LEFT_BRACKET)) {
            bound = parse_enclosed_expression(parser, parse_expression);
            parser_expect(parser, TOKEN_RIGHT_BRACKET);
            type = parse_array_suffixes(parser, type);
        }
    }
    Expr *initializer = parser->kind == TOKEN_LEFT_PAREN   ? parse_parentheses(parser)
                        : parser->kind == TOKEN_LEFT_BRACE ? parse_braces(parser)
                                                           : NULL;
    return expr_new(front, location, is_global, placement, type, bound, initializer);
}

static Expr *parse_delete(Parser *parser, bool is_global) {
    SourceLocation location = parser_location(parser);
    parser_advance(parser);
    bool is_array = parser->kind == TOKEN_LEFT_BRACKET && parser_next_kind(parser) == TOKEN_RIGHT_BRACKET;
    if (is_array) parser_skip_brackets(parser);
    return expr_delete(parser->front, location, is_global, is_array, parse_unary(parser));
}

static Expr *parse_unary(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    context_check_stack(front->context, location);
    Operator prefix = operators[parser->kind].prefix;
    if (prefix) {
        parser_advance(parser);
        return expr_unary(front, location, prefix, parse_unary(parser));
    }
    switch (parser->kind) {
    case TOKEN_REAL:
    case TOKEN_IMAG: {
        bool is_imaginary = parser->kind == TOKEN_IMAG;
        parser_advance(parser);
        return expr_complex_part(front, location, is_imaginary, parse_unary(parser));
    }
    case TOKEN_LEFT_PAREN: {
        Type *type = parse_parenthesized_type(parser, TYPE_IN_CAST, PLACE_TYPE_ID);
        if (!type) break;
        if (parser->kind == TOKEN_LEFT_BRACE)
            return parse_postfix(parser, expr_construct(front, location, type, parse_braces(parser)));
        return expr_cast(front, location, STYLE_C, type, parse_unary(parser));
    }
    case TOKEN_SIZEOF: return parse_query(parser, QUERY_SIZEOF);
    case TOKEN_ALIGNOF: return parse_query(parser, QUERY_ALIGNOF);
    case TOKEN_NOEXCEPT: return parse_query(parser, QUERY_NOEXCEPT);
    case TOKEN_TYPEID: return parse_postfix(parser, parse_query(parser, QUERY_TYPEID));
    case TOKEN_NEW: return parse_new(parser, false);
    case TOKEN_DELETE: return parse_delete(parser, false);
    case TOKEN_EXTENSION: parser_advance(parser); return parse_unary(parser);
    case TOKEN_COLON_COLON:
        if (parser->at[1].kind != TOKEN_NEW && parser->at[1].kind != TOKEN_DELETE) break;
        parser_advance(parser);
        return (parser->kind == TOKEN_NEW ? parse_new : parse_delete)(parser, true);
    default: break;
    }
    return parse_postfix(parser, parse_primary(parser));
}

// ---- Binary operators.

// An operator before `...` belongs to a fold, and one before `>` to the `>>>` of a launch.
static Level current_level(const Parser *parser) {
    Level level = operators[parser->kind].level;
    if (!level || parser->at[1].kind == TOKEN_ELLIPSIS || parser->at[1].kind == TOKEN_GREATER) return LEVEL_NONE;
    return parser->greater_closes && parser->kind != TOKEN_GREATER_EQUAL && parser_at_closing_angle(parser) ? LEVEL_NONE
                                                                                                            : level;
}

static Expr *parse_binary(Parser *parser, Level lowest) {
    Expr *left = parse_unary(parser);
    for (Level level; (level = current_level(parser)) >= lowest;) {
        SourceLocation location = parser_location(parser);
        Operator op = operators[parser->kind].binary;
        parser_advance(parser);
        left = expr_binary(parser->front, location, op, left, parse_binary(parser, level + 1));
    }
    return left;
}

static Expr *parse_conditional(Parser *parser) {
    Expr *condition = parse_binary(parser, LEVEL_OR);
    SourceLocation location = parser_location(parser);
    if (!parser_accept(parser, TOKEN_QUESTION)) return condition;
    Expr *then = parser->kind == TOKEN_COLON ? NULL : parse_enclosed_expression(parser, parse_expression);
    parser_expect(parser, TOKEN_COLON);
    return expr_conditional(parser->front, location, condition, then, parse_assignment(parser));
}

Expr *parse_constant_expression(Parser *parser) {
    parser->front->constant++;
    Expr *expr = parse_conditional(parser);
    parser->front->constant--;
    return expr;
}

Expr *parse_whole_constant(Parser *parser) {
    return check_expanded(parser->front, parse_enclosed_expression(parser, parse_constant_expression));
}

Expr *parse_assignment(Parser *parser) {
    SourceLocation location = parser_location(parser);
    context_check_stack(parser->front->context, location);
    if (parser_accept(parser, TOKEN_THROW)) {
        TokenKind kind = parser->kind;
        bool is_bare =
            kind == TOKEN_SEMICOLON || kind == TOKEN_RIGHT_PAREN || kind == TOKEN_COLON || kind == TOKEN_COMMA;
        return expr_throw(parser->front, location, is_bare ? NULL : parse_assignment(parser));
    }
    Expr *left = parse_conditional(parser);
    if (current_level(parser) != LEVEL_ASSIGNMENT) return left;
    location = parser_location(parser);
    Operator op = operators[parser->kind].binary;
    parser_advance(parser);
    return expr_binary(parser->front, location, op, left, parse_initializer_clause(parser));
}

Expr *parse_expression(Parser *parser) {
    Expr *left = parse_assignment(parser);
    while (current_level(parser) == LEVEL_COMMA) {
        SourceLocation location = parser_location(parser);
        parser_advance(parser);
        left = expr_binary(parser->front, location, OPERATOR_COMMA, left, parse_assignment(parser));
    }
    return left;
}
