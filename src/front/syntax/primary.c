// Primary expressions: literals, names, casts, folds, requires-expressions and lambdas.
#include "front/syntax/parser.h"

static Expr *parse_literal(Parser *parser) {
    const Token *first = parser->at;
    uint32_t count = 1;
    while (first->kind == TOKEN_STRING && first[count].kind == TOKEN_STRING) count++;
    parser_seek(parser, first + count);
    return expr_literal(parser->front, first, count);
}

static Expr *parse_construction(Parser *parser, SourceLocation location, Type *type) {
    if (parser->kind == TOKEN_LEFT_PAREN || parser->kind == TOKEN_LEFT_BRACE)
        return expr_construct(parser->front, location, type,
                              parser->kind == TOKEN_LEFT_PAREN ? parse_parentheses(parser) : parse_braces(parser));
    if (!type_is_error(type))
        front_error(parser->front, location, "expected an expression, but %T is a type", type);
    else
        front_fail(parser->front);
    parser_give_up(parser);
    return expr_error(parser->front);
}

static Expr *parse_named_cast(Parser *parser, CastStyle style) {
    SourceLocation location = parser_location(parser);
    parser_advance(parser);
    parser_expect(parser, TOKEN_LESS);
    Type *type = parse_type_id(parser, PLACE_TYPE_ID);
    parser_close_angle(parser);
    parser_expect(parser, TOKEN_LEFT_PAREN);
    Expr *operand = parse_enclosed_expression(parser, parse_expression);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    return expr_cast(parser->front, location, style, type, operand);
}

static Expr *parse_member_path(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    uint32_t mark = pointer_stack_mark(front);
    do {
        pointer_stack_push(front, expr_designator(front, location, parser_expect_identifier(parser), NULL, NULL));
        while (parser_accept(parser, TOKEN_LEFT_BRACKET)) {
            pointer_stack_push(front, parse_expression(parser));
            parser_expect(parser, TOKEN_RIGHT_BRACKET);
        }
    } while (parser_accept(parser, TOKEN_DOT));
    ExprList path;
    path.items = pointer_stack_take(front, mark, &path.count);
    return expr_braces(front, location, path);
}

// The built-in functions whose first operand is a type. Returns NULL for any other name.
static Expr *parse_typed_builtin(Parser *parser, const NameReference *name) {
    Front *front = parser->front;
    const char *spelling = name_text(front->context, name->name);
    bool is_offsetof = !strcmp(spelling, "__builtin_offsetof");
    if (!is_offsetof && strcmp(spelling, "__builtin_bit_cast") != 0) return NULL;
    parser_expect(parser, TOKEN_LEFT_PAREN);
    Type *type = parse_type_id(parser, PLACE_TYPE_ID);
    parser_expect(parser, TOKEN_COMMA);
    Expr *operand = parse_enclosed_expression(parser, is_offsetof ? parse_member_path : parse_assignment);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    return is_offsetof ? expr_query(front, name->location, QUERY_OFFSETOF, type, operand)
                       : expr_cast(front, name->location, STYLE_BITS, type, operand);
}

// The warp functions that take no mask.
static bool is_withdrawn(const Front *front, DeclList found) {
    const Decl *last = found.count ? found.items[found.count - 1] : NULL;
    return last && last->is_builtin && last->is_deprecated && front->context->options->architecture >= 70 &&
           !front->context_decl->is_builtin;
}

static Expr *parse_named(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    ParsedName name;
    parse_name(parser, NAME_ORDINARY, &name);
    if (name.type) return parse_construction(parser, location, name.type);
    if (name.trait) return expr_trait(front, location, name.trait, parse_template_arguments(parser));
    if (front->is_recovering || (name.reference.qualifier && type_is_error(name.reference.qualifier))) {
        front_fail(front);
        return expr_error(front);
    }
    if (is_withdrawn(front, name.reference.lookup.found))
        front_error(front, location, "%N does not exist for sm_70 and later; use '%s_sync', which takes a mask",
                    name.reference.name, name_text(front->context, name.reference.name));
    Expr *builtin = name.reference.lookup.found.count ? NULL : parse_typed_builtin(parser, &name.reference);
    return builtin ? builtin : expr_name(front, &name.reference);
}

static Operator parse_fold_operator(Parser *parser) {
    Operator op = binary_operator(parser->kind);
    if (!op) parser_expected(parser, "the operator of a fold");
    parser_advance(parser);
    return op;
}

// What stands between parentheses.
static Expr *parse_enclosed(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    if (parser->kind == TOKEN_LEFT_BRACE && front->body) {
        stmt_begin_sealed(front);
        stmt_begin_block(front, location);
        parse_statements(parser);
        Stmt *block = stmt_end_block(front);
        stmt_end_sealed(front);
        return expr_statements(front, location, block);
    }
    if (parser_accept(parser, TOKEN_ELLIPSIS)) {
        Operator op = parse_fold_operator(parser);
        return expr_fold(front, location, op, NULL, parse_expression(parser));
    }
    Expr *left = parse_expression(parser);
    if (parser_next_kind(parser) != TOKEN_ELLIPSIS || !binary_operator(parser->kind))
        return expr_parenthesize(front, left);
    Operator op = parse_fold_operator(parser);
    parser_advance(parser);
    if (parser->kind == TOKEN_RIGHT_PAREN) return expr_fold(front, location, op, left, NULL);
    if (parse_fold_operator(parser) != op) front_error(front, location, "the two operators of a fold must be the same");
    return expr_fold(front, location, op, left, parse_expression(parser));
}

// ---- Constraints.

static Requirement parse_requirement(Parser *parser) {
    Front *front = parser->front;
    Cursor end;
    if (parser_accept(parser, TOKEN_REQUIRES))
        return (Requirement){REQUIRE_NESTED, .expr = parse_constant_expression(parser)};
    if (parser->kind == TOKEN_TYPENAME && peek_name(parser, &end) && end.kind == TOKEN_SEMICOLON)
        return (Requirement){REQUIRE_TYPE, .type = parse_type_id(parser, PLACE_TYPE_ID)};
    bool is_compound = parser_accept(parser, TOKEN_LEFT_BRACE);
    Requirement requirement = {REQUIRE_EXPRESSION, .expr = parse_expression(parser)};
    if (!is_compound) return requirement;
    parser_expect(parser, TOKEN_RIGHT_BRACE);
    requirement.is_noexcept = parser_accept(parser, TOKEN_NOEXCEPT);
    if (!parser_accept(parser, TOKEN_ARROW)) return requirement;
    ParsedName name;
    parse_name(parser, NAME_ORDINARY, &name);
    if (name_as_concept(&name))
        requirement.result = arena_copy(&front->context->arena, &name.reference, sizeof(NameReference));
    else
        front_error(front, name.reference.location, "expected a concept after '->'");
    return requirement;
}

static Expr *parse_requires_expression(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    Scope *scope = front->scope;
    parser_advance(parser);
    Declarator declarator = {0};
    if (parser->kind == TOKEN_LEFT_PAREN) parse_parameters(parser, &declarator, &(FunctionTraits){0});
    Array(Requirement) items = {0};
    front->unevaluated++;
    parser_expect(parser, TOKEN_LEFT_BRACE);
    while (parser->kind != TOKEN_RIGHT_BRACE && parser->kind != TOKEN_END) {
        array_push(&front->context->arena, &items, parse_requirement(parser));
        parser_expect(parser, TOKEN_SEMICOLON);
    }
    parser_expect(parser, TOKEN_RIGHT_BRACE);
    front->unevaluated--;
    front->scope = scope;
    Requirements *requirements = front_new(front, Requirements);
    *requirements = (Requirements){declarator.function.parameters.items, items.items,
                                   declarator.function.parameters.count, items.count};
    return expr_requires(front, location, requirements);
}

static Expr *parse_constraint(Parser *parser, TokenKind joiner) {
    Expr *left = NULL;
    do {
        SourceLocation location = parser->at[-1].location;
        Expr *right = joiner == TOKEN_PIPE_PIPE ? parse_constraint(parser, TOKEN_AMP_AMP) : parse_primary(parser);
        left = left ? expr_binary(parser->front, location, binary_operator(joiner), left, right) : right;
    } while (parser_accept(parser, joiner));
    return left;
}

Expr *parse_requires_clause(Parser *parser) {
    if (!parser_accept(parser, TOKEN_REQUIRES)) return NULL;
    parser->front->unevaluated++;
    Expr *clause = parse_constraint(parser, TOKEN_PIPE_PIPE);
    parser->front->unevaluated--;
    return check_expanded(parser->front, clause);
}

// ---- Lambdas.

static void parse_capture(Parser *parser, Lambda *lambda) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    bool is_copied_this = parser_accept(parser, TOKEN_STAR);
    if (is_copied_this || parser->kind == TOKEN_THIS) {
        parser_expect(parser, TOKEN_THIS);
        lambda_capture(front, lambda, location, is_copied_this ? CAPTURE_COPY : CAPTURE_REFERENCE, NULL, NULL, false);
        return;
    }
    CaptureKind kind = parser_accept(parser, TOKEN_AMP) ? CAPTURE_REFERENCE : CAPTURE_COPY;
    bool is_pack = parser_accept(parser, TOKEN_ELLIPSIS), is_copy;
    NameReference name = {parser_expect_identifier(parser), location};
    Scope *captures = front->scope;
    front->scope = captures->parent;
    Expr *initializer = parse_initializer(parser, &is_copy);
    if (!initializer) name.lookup = lookup_unqualified(front, name.name, LOOKUP_ORDINARY);
    front->scope = captures;
    if (initializer) {
        Decl *variable = decl_new(front, DECL_VARIABLE, name.name, location);
        variable->type =
            kind == CAPTURE_REFERENCE ? type_lvalue_reference(front, type_auto(front, false)) : type_auto(front, false);
        variable->state = STATE_DEFINED;
        variable->variable.is_local = true;
        variable->is_pack = is_pack;
        lambda_capture(front, lambda, location, kind, variable, initializer, is_pack);
        scope_declare_local(front, variable);
    } else if (name.lookup.found.count) {
        lambda_capture(front, lambda, location, kind, name.lookup.found.items[0], NULL,
                       parser_accept(parser, TOKEN_ELLIPSIS));
    } else {
        lookup_report_failure(front, &name);
    }
}

static Lambda *parse_introducer(Parser *parser, Decl *closure) {
    Front *front = parser->front;
    parser_advance(parser);
    TokenKind next = parser_next_kind(parser);
    CaptureKind implicit = parser->kind == TOKEN_EQUAL ? CAPTURE_COPY
                           : parser->kind == TOKEN_AMP && (next == TOKEN_COMMA || next == TOKEN_RIGHT_BRACKET)
                               ? CAPTURE_REFERENCE
                               : CAPTURE_NONE;
    Lambda *lambda = lambda_begin(front, closure->location, closure, implicit);
    scope_push(front, SCOPE_BLOCK);
    if (implicit) parser_advance(parser);
    for (bool more = implicit ? parser_accept(parser, TOKEN_COMMA) : parser->kind != TOKEN_RIGHT_BRACKET; more;
         more = parser_accept(parser, TOKEN_COMMA))
        parse_capture(parser, lambda);
    parser_expect(parser, TOKEN_RIGHT_BRACKET);
    return lambda;
}

static void parse_lambda_declarator(Parser *parser, Declarator *declarator, Specifiers *specifiers) {
    Front *front = parser->front;
    FunctionTraits traits = {.qualifiers = QUALIFIER_CONST};
    parse_attributes(parser, &declarator->attributes);
    if (parser->kind == TOKEN_LESS) declarator->form.parameters = parse_template_parameters(parser);
    if (declarator->form.parameters && !declarator->form.parameters->list.count)
        parser_fail(parser, declarator->name.location, "a lambda's list of template parameters cannot be empty");
    parse_attributes(parser, &declarator->attributes);
    if (parser->kind == TOKEN_LEFT_PAREN)
        parse_parameters(parser, declarator, &traits);
    else
        scope_push(front, SCOPE_PARAMETERS);
    for (;; parser_advance(parser)) {
        parse_attributes(parser, &declarator->attributes);
        if (parser->kind == TOKEN_MUTABLE)
            traits.qualifiers = 0;
        else if (parser->kind == TOKEN_CONSTEVAL)
            specifiers->is_consteval = true;
        else if (parser->kind != TOKEN_CONSTEXPR)
            break;
    }
    parse_noexcept(parser, &declarator->function, &traits);
    parse_attributes(parser, &declarator->attributes);
    declarator->function.has_trailing_result = parser_accept(parser, TOKEN_ARROW);
    Type *result =
        declarator->function.has_trailing_result ? parse_type_id(parser, PLACE_RESULT) : type_auto(front, false);
    declarator->type = make_function_type(parser, result, declarator->function.parameters, traits);
}

static void settle_lambda_space(Decl *closure, Decl *call) {
    const Decl *outer = decl_enclosing(closure, DECL_FUNCTION);
    unsigned around = !outer                                  ? SPACE_HOST | SPACE_DEVICE
                      : outer->function.space == SPACE_GLOBAL ? SPACE_DEVICE
                                                              : outer->function.space;
    call->function.has_written_space = call->function.space;
    if (around & SPACE_HOST && call->function.space & SPACE_DEVICE)
        closure->record.extended_lambda_space = call->function.space;
    if (!call->function.space) call->function.space = (uint8_t)around;
}

// Where errors are being kept, an error in the lambda explains its failure better than an earlier one.
static void parse_lambda_body(Parser *parser, Decl *call) {
    Front *front = parser->front;
    KeptError earlier = {0};
    if (front->keeper) {
        earlier = *front->keeper;
        front->keeper->text = NULL;
    }
    uint32_t errors = front->error_count;
    parse_function_block(parser, call);
    if (earlier.text && !front->keeper->text) *front->keeper = earlier;
    finish_definition(front, call, front->error_count == errors);
}

static Expr *parse_lambda(Parser *parser) {
    Front *front = parser->front;
    Scope *scope = front->scope;
    uint16_t depth = front->template_depth;
    Parser outer;
    memcpy(&outer, parser, offsetof(Parser, peeked));
    parser->header = NULL;
    parser->access = ACCESS_PUBLIC;
    parser->class_depth = 0;
    parser->pending = (DeclList){0};
    Decl *closure = class_new(front, 0, parser_location(parser));
    Lambda *lambda = parse_introducer(parser, closure);
    Specifiers specifiers = {PLACE_CLASS, .is_inline = true, .is_constexpr = front->standard >= 17};
    Declarator declarator = {&specifiers, .name = {front->names.call, closure->location}, .is_function = true,
                             .may_be_generic = true, .operator_token = TOKEN_LEFT_PAREN};
    parse_lambda_declarator(parser, &declarator, &specifiers);
    Decl *call = make_function(parser, &declarator, closure);
    front->context_decl = call; // so that a pack in the clause is the lambda's
    call->function.requires_clause = parse_requires_clause(parser);
    front->context_decl = closure->parent;
    call->function.has_body = true;
    settle_lambda_space(closure, call);
    class_add_member(front, closure,
                     declarator.form.parameters ? template_new(front, declarator.form.parameters, call) : call);
    lambda_set_call(front, lambda, call);
    call->state = STATE_IN_PROGRESS;
    parse_local_defaults(parser, call);
    parse_lambda_body(parser, call);
    front->scope = scope;
    front->template_depth = depth;
    parser->header = outer.header;
    parser->access = outer.access;
    parser->class_depth = outer.class_depth;
    parser->pending = outer.pending;
    return lambda_end(front, lambda);
}

Expr *parse_primary(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    switch (parser->kind) {
    case TOKEN_NUMBER:
    case TOKEN_CHARACTER:
    case TOKEN_STRING:
    case TOKEN_TRUE:
    case TOKEN_FALSE:
    case TOKEN_NULLPTR:
    case TOKEN_NULL: return parse_literal(parser);
    case TOKEN_IDENTIFIER:
    case TOKEN_COLON_COLON:
    case TOKEN_TYPENAME:
    case TOKEN_DECLTYPE:
    case TOKEN_TYPEOF:
    case TOKEN_OPERATOR: return parse_named(parser);
    case TOKEN_THIS: parser_advance(parser); return expr_this(front, location);
    case TOKEN_STATIC_CAST: return parse_named_cast(parser, STYLE_STATIC);
    case TOKEN_CONST_CAST: return parse_named_cast(parser, STYLE_CONST);
    case TOKEN_REINTERPRET_CAST: return parse_named_cast(parser, STYLE_REINTERPRET);
    case TOKEN_DYNAMIC_CAST: return parse_named_cast(parser, STYLE_DYNAMIC);
    case TOKEN_LEFT_BRACKET: return parse_enclosed_expression(parser, parse_lambda);
    case TOKEN_REQUIRES: return parse_enclosed_expression(parser, parse_requires_expression);
    case TOKEN_LEFT_PAREN: {
        context_check_stack(front->context, location);
        const Token *open = parser->at;
        parser_advance(parser);
        Expr *expr = parse_enclosed_expression(parser, parse_enclosed);
        parser_close(parser, open);
        return expr;
    }
    case TOKEN_CO_AWAIT:
    case TOKEN_CO_YIELD:
    case TOKEN_CO_RETURN:
        front_error(front, location, "%N is not supported in device code", parser->at->spelling);
        parser_give_up(parser);
        return expr_error(front);
    default: break;
    }
    if (token_is_simple_type(parser->kind)) return parse_construction(parser, location, parse_simple_type(parser));
    parser_expected(parser, "an expression");
    return expr_error(front);
}
