// Template parameter lists, the declarations that they head, and concepts.
#include "front/syntax/parser.h"

enum { TEMPLATE_PARAMETER_LIMIT = UINT16_MAX, TEMPLATE_NESTING_LIMIT = 1024 };

static Decl *add_parameter(Parser *parser, TemplateParameters *parameters, ParameterKind kind, bool is_pack) {
    Front *front = parser->front;
    if (parameters->list.count == TEMPLATE_PARAMETER_LIMIT)
        diagnostic_fatal(front->context, parser_location(parser), "a template has more than %d parameters",
                         TEMPLATE_PARAMETER_LIMIT);
    Decl *parameter = decl_new(front, DECL_TEMPLATE_PARAMETER, 0, parser_location(parser));
    parameter->is_templated = true;
    parameter->is_pack = is_pack;
    parameter->parameter.kind = kind;
    parameter->parameter.position = (ParameterPosition){parameters->depth, (uint16_t)parameters->list.count, is_pack};
    if (kind != PARAMETER_VALUE) parameter->type = type_parameter(front, parameter->parameter.position);
    decl_list_add(front, &parameters->list, parameter);
    return parameter;
}

static void add_constraint(Front *front, TemplateParameters *parameters, Expr *constraint) {
    Expr *earlier = parameters->requires_clause;
    parameters->requires_clause =
        earlier ? expr_binary(front, constraint->location, OPERATOR_AND, earlier, constraint) : constraint;
}

static void constrain(Front *front, TemplateParameters *parameters, Decl *parameter, const NameReference *concept) {
    Type *type = parameter->type;
    if (parameter->parameter.kind == PARAMETER_VALUE)
        type = expr_decltype(front, expr_name(front, &(NameReference){parameter->name, parameter->location,
                                                                      .lookup.found = decl_alone(parameter)}));
    Expr *constraint = apply_constraint(front, concept, type);
    add_constraint(front, parameters,
                   parameter->is_pack ? expr_fold(front, concept->location, OPERATOR_AND, constraint, NULL)
                                      : check_expanded(front, constraint));
}

static TemplateParameters *open_parameters(Parser *parser) {
    Front *front = parser->front;
    if (front->template_depth == TEMPLATE_NESTING_LIMIT)
        diagnostic_fatal(front->context, parser_location(parser), "templates are nested more than %d deep",
                         TEMPLATE_NESTING_LIMIT);
    TemplateParameters *parameters = front_new(front, TemplateParameters);
    parameters->depth = front->template_depth++;
    return parameters;
}

Type *invent_template_parameter(Parser *parser, TemplateParameters **parameters, const NameReference *constraint,
                                bool is_pack) {
    if (!*parameters) *parameters = open_parameters(parser);
    Decl *parameter = add_parameter(parser, *parameters, PARAMETER_TYPE, is_pack);
    if (constraint) constrain(parser->front, *parameters, parameter, constraint);
    return parameter->type;
}

static bool ends_parameter(TokenKind kind) {
    return kind == TOKEN_COMMA || kind == TOKEN_EQUAL || kind == TOKEN_GREATER || kind == TOKEN_GREATER_GREATER;
}

// Tells `typename T` from `typename T::type N`.
static bool at_type_parameter(const Parser *parser) {
    if (parser->kind != TOKEN_TYPENAME && parser->kind != TOKEN_CLASS) return false;
    const Token *next = parser->at + 1;
    return next->kind == TOKEN_ELLIPSIS || ends_parameter(next->kind) ||
           (next->kind == TOKEN_IDENTIFIER &&
            (ends_parameter(next[1].kind) || (token_is_keyword(next[1].kind) && next[1].kind != TOKEN_CONST)));
}

static Decl *parse_named_parameter(Parser *parser, TemplateParameters *parameters, ParameterKind kind) {
    Decl *parameter = add_parameter(parser, parameters, kind, parser_accept(parser, TOKEN_ELLIPSIS));
    if (parser->kind == TOKEN_IDENTIFIER) parameter->name = parser_expect_identifier(parser);
    return parameter;
}

static Decl *parse_template_template_parameter(Parser *parser, TemplateParameters *parameters) {
    Front *front = parser->front;
    parser_advance(parser);
    TemplateParameters *own = parse_template_parameters(parser);
    scope_pop(front);
    front->template_depth--;
    if (!parser_accept(parser, TOKEN_TYPENAME)) parser_expect(parser, TOKEN_CLASS);
    Decl *parameter = parse_named_parameter(parser, parameters, PARAMETER_TEMPLATE);
    parameter->parameter.parameters = own;
    return parameter;
}

static Decl *parse_value_parameter(Parser *parser, TemplateParameters *parameters) {
    Front *front = parser->front;
    Specifiers specifiers;
    Declarator declarator;
    parse_specifiers(parser, PLACE_PARAMETER, &specifiers);
    parse_declarator(parser, &specifiers, &declarator);
    Decl *parameter = add_parameter(parser, parameters, PARAMETER_VALUE, declarator.is_pack);
    Type *type = type_decay(front, declarator.type);
    bool needs_cxx20 = type_is_floating(type) || type->kind == TYPE_CLASS || type->kind == TYPE_TEMPLATE;
    if (type->kind == TYPE_VOID || (needs_cxx20 && front->standard < 20)) {
        front_error(front, specifiers.location, "a template parameter cannot have type %T", type);
        type = front->types[TYPE_ERROR];
    }
    parameter->name = declarator.name.name;
    parameter->location = declarator.name.location;
    parameter->type = declarator.is_pack && type->holds & HOLDS_PACK
                          ? type_expansion(front, type)
                          : check_type_expanded(front, specifiers.location, type);
    if (specifiers.constraint && type->kind == TYPE_AUTO)
        constrain(front, parameters, parameter, specifiers.constraint);
    return parameter;
}

static Decl *parse_template_parameter(Parser *parser, TemplateParameters *parameters) {
    if (parser->kind == TOKEN_TEMPLATE) return parse_template_template_parameter(parser, parameters);
    if (at_type_parameter(parser)) {
        parser_advance(parser);
        return parse_named_parameter(parser, parameters, PARAMETER_TYPE);
    }
    Cursor end;
    const ParsedName *name = token_starts_name(parser->kind) ? peek_name(parser, &end) : NULL;
    if (!name || !name_as_concept(name) || end.kind == TOKEN_AUTO || end.kind == TOKEN_DECLTYPE)
        return parse_value_parameter(parser, parameters);
    NameReference concept = name->reference;
    parser_restore(parser, end);
    Decl *parameter = parse_named_parameter(parser, parameters, PARAMETER_TYPE);
    constrain(parser->front, parameters, parameter, &concept);
    return parameter;
}

static TemplateArgument parse_default_argument(Parser *parser, ParameterKind kind) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    if (kind == PARAMETER_VALUE)
        return argument_of_value(front, check_expanded(front, parse_constant_expression(parser)));
    Type *type = kind == PARAMETER_TYPE ? parse_type_id(parser, PLACE_TYPE_ID) : parse_type_name(parser);
    return (kind == PARAMETER_TYPE ? argument_of_type
                                   : argument_of_template)(check_type_expanded(front, location, type));
}

TemplateParameters *parse_template_parameters(Parser *parser) {
    Front *front = parser->front;
    context_check_stack(front->context, parser_location(parser));
    bool was_closing = parser->greater_closes;
    parser->greater_closes = true;
    parser_expect(parser, TOKEN_LESS);
    TemplateParameters *parameters = open_parameters(parser);
    scope_push(front, SCOPE_TEMPLATE);
    while (!parser_at_closing_angle(parser)) {
        Decl *parameter = parse_template_parameter(parser, parameters);
        if (parser_accept(parser, TOKEN_EQUAL))
            parameter->parameter.default_argument = parse_default_argument(parser, parameter->parameter.kind);
        if (parameter->name) scope_declare_local(front, parameter);
        if (!parser_accept(parser, TOKEN_COMMA)) break;
    }
    parser_close_angle(parser);
    parser->greater_closes = was_closing;
    Expr *clause = parse_requires_clause(parser);
    if (clause) add_constraint(front, parameters, clause);
    return parameters;
}

// No instance of the class would give a value to a further parameter.
static void check_header_of(Parser *parser, Decl *owner, SourceLocation location) {
    if (!owner->is_templated || !owner->primary || owner->arguments) return;
    const TemplateParameters *own = owner->primary->generic.parameters;
    for (const TemplateHeader *header = parser->header; header; header = header->outer)
        if (header->parameters && header->parameters->depth == own->depth &&
            header->parameters->list.count > own->list.count)
            parser_fail(parser, location, "there are more template parameters here than the class has");
}

// Each class template in the qualifier takes one list, and one more is the declaration's own.
void settle_template_headers(Parser *parser, DeclarationForm *form) {
    const TemplateHeader *last = parser->header;
    if (!last) return;
    form->is_instantiation = !last->parameters;
    if (form->is_instantiation) return;
    uint32_t available = 0, needed = 0;
    for (const TemplateHeader *header = last; header; header = header->outer) available++;
    for (Decl *owner = form->owner; owner && owner->kind == DECL_CLASS && !form->is_friend; owner = owner->parent) {
        needed += owner->primary && !owner->is_specialized;
        check_header_of(parser, owner, form->name->location);
    }
    form->is_specialization = !last->parameters->list.count;
    if (available > needed && !form->is_specialization) form->parameters = last->parameters;
}

static void parse_concept(Parser *parser) {
    Front *front = parser->front;
    parser_advance(parser);
    Decl *concept = decl_new(front, DECL_CONCEPT, 0, parser_location(parser));
    concept->name = parser_expect_identifier(parser);
    concept->type = front->types[TYPE_BOOL];
    parse_ignored_attributes(parser);
    parser_expect(parser, TOKEN_EQUAL);
    front->unevaluated++;
    concept->constraint = parse_whole_constant(parser);
    front->unevaluated--;
    declare_here(front, template_new(front, parser->header->parameters, concept));
    parser_expect(parser, TOKEN_SEMICOLON);
}

void parse_template_declaration(Parser *parser, Place place) {
    Front *front = parser->front;
    if (place == PLACE_BLOCK || (place == PLACE_CLASS && front->body)) {
        parser_fail(parser, parser_location(parser), "a template cannot be declared inside a function");
        return;
    }
    parser_advance(parser);
    if (parser->kind == TOKEN_LEFT_PAREN || parser->kind == TOKEN_LEFT_BRACKET ||
        (parser->header && parser->kind != TOKEN_LESS))
        parser_expected_token(parser, TOKEN_LESS);
    Scope *scope = front->scope;
    uint16_t depth = front->template_depth;
    TemplateHeader header = {parser->kind == TOKEN_LESS ? parse_template_parameters(parser) : NULL, parser->header};
    // An empty list counts for the depth only of a list with parameters after it.
    if (parser->kind != TOKEN_TEMPLATE)
        for (const TemplateHeader *empty = &header; empty && empty->parameters && !empty->parameters->list.count;
             empty = empty->outer)
            front->template_depth--;
    parser->header = &header;
    if (parser->kind == TOKEN_CONCEPT && header.parameters && header.parameters->list.count)
        parse_concept(parser);
    else
        parse_declaration(parser, place);
    parser->header = header.outer;
    front->scope = scope;
    front->template_depth = depth;
}
