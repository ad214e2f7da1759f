// Declarators. The type is built as the tokens are read; for `(*name)(...)` the parser passes over the parentheses,
// reads what follows them, and then comes back.
#include "front/abi/layout.h"
#include "front/syntax/parser.h"

static bool is_declaration(const Declarator *declarator) { return declarator->specifiers->place <= PLACE_BLOCK; }

static Type *parse_pointer_qualifiers(Parser *parser, Type *type, ParsedAttributes *attributes) {
    for (;;) {
        type = type_qualified(parser->front, type, parse_qualifiers(parser));
        if (parser_at_word(parser, parser->front->names.noinline)) {
            attributes->flags |= ATTRIBUTE_IS_NOINLINE;
            parser_advance(parser);
        } else if (parser_at_attribute(parser)) {
            parse_attributes(parser, attributes);
        } else if (!parser_accept(parser, TOKEN_INLINE)) { // __forceinline__ is often written after the `*`
            return type;
        }
    }
}

static bool at_member_pointer(const Parser *parser) {
    if (parser->kind == TOKEN_IDENTIFIER ? parser->at[1].kind != TOKEN_COLON_COLON && parser->at[1].kind != TOKEN_LESS
                                         : parser->kind != TOKEN_COLON_COLON)
        return false;
    return skip_pointer_operator(parser->at);
}

static Type *parse_pointers(Parser *parser, Type *type, ParsedAttributes *attributes) {
    Front *front = parser->front;
    for (;;) {
        SourceLocation location = parser_location(parser);
        if (parser->kind == TOKEN_STAR) {
            type = checked_pointer(front, location, type);
        } else if (parser->kind == TOKEN_AMP || parser->kind == TOKEN_AMP_AMP) {
            type = checked_reference(front, location, type, parser->kind == TOKEN_AMP_AMP);
        } else if (at_member_pointer(parser)) {
            ParsedName name;
            parse_name(parser, NAME_DECLARATOR, &name);
            if (!name.is_member_pointer)
                parser_expected(parser, "a class before '::*'");
            else
                type = checked_member_pointer(front, location, type, name.reference.qualifier);
        } else {
            return type;
        }
        parser_advance(parser);
        type = parse_pointer_qualifiers(parser, type, attributes);
    }
}

Type *parse_pointer_operators(Parser *parser, Type *type) {
    return parse_pointers(parser, type, &(ParsedAttributes){0});
}

Type *parse_array_suffixes(Parser *parser, Type *element) {
    if (parser->kind != TOKEN_LEFT_BRACKET || parser_at_attribute(parser)) return element;
    SourceLocation location = parser_location(parser);
    context_check_stack(parser->front->context, location);
    parser_advance(parser);
    parse_qualifiers(parser);
    Expr *bound =
        parser->kind == TOKEN_RIGHT_BRACKET ? NULL : parse_enclosed_expression(parser, parse_constant_expression);
    parser_expect(parser, TOKEN_RIGHT_BRACKET);
    return checked_array(parser->front, location, parse_array_suffixes(parser, element), bound, UNKNOWN_LENGTH);
}

// ---- Parameters.

static Decl *parse_parameter(Parser *parser, Declarator *owner) {
    Front *front = parser->front;
    Specifiers specifiers;
    Declarator declarator;
    parse_specifiers(parser, PLACE_PARAMETER, &specifiers);
    parse_declarator(parser, &specifiers, &declarator);
    Type *type = declarator.type;
    if (type->holds & HOLDS_AUTO && owner->may_be_generic)
        type = type_replace_auto(
            front, type,
            invent_template_parameter(parser, &owner->form.parameters, specifiers.constraint, declarator.is_pack));
    type = checked_concrete(front, specifiers.location, type);
    if (declarator.is_pack && !(type->holds & (HOLDS_PACK | HOLDS_ERROR)))
        front_error(front, specifiers.location, "the type %T before '...' names no parameter pack", type);
    if (specifiers.is_static || specifiers.is_extern || specifiers.is_inline || specifiers.is_constexpr)
        front_error(front, specifiers.location, "a parameter cannot be static, extern, inline or constexpr");
    Decl *parameter = decl_new(front, DECL_PARAMETER, declarator.name.name, declarator.name.location);
    type = type_of_parameter(front, type);
    parameter->type = declarator.is_pack ? type_expansion(front, type) : type;
    parameter->is_pack = declarator.is_pack;
    parameter->variable.is_local = true;
    apply_attributes(parser, parameter, &declarator.attributes);
    if (parameter->name) scope_declare_local(front, parameter);
    if (parser_accept(parser, TOKEN_EQUAL)) {
        parameter->variable.has_initializer = true;
        parameter->deferred = parser_defer(parser, front->scope);
        parser_skip_initializer(parser);
    }
    return parameter;
}

void parse_parameters(Parser *parser, Declarator *declarator, FunctionTraits *traits) {
    Front *front = parser->front;
    bool was_closing = parser->greater_closes;
    const TemplateHeader *header = parser->header;
    uint32_t mark = pointer_stack_mark(front);
    parser->greater_closes = false;
    parser->header = NULL;
    parser_expect(parser, TOKEN_LEFT_PAREN);
    declarator->function = (FunctionSuffix){.scope = scope_push(front, SCOPE_PARAMETERS)};
    while (parser->kind != TOKEN_RIGHT_PAREN && parser->kind != TOKEN_ELLIPSIS) {
        Decl *parameter = parse_parameter(parser, declarator);
        parameter->variable.index = pointer_stack_mark(front) - mark;
        bool is_void = parameter->type == front->types[TYPE_VOID] && !parameter->name && !parameter->variable.index &&
                       parser->kind == TOKEN_RIGHT_PAREN;
        if (!is_void) pointer_stack_push(front, parameter);
        if (!parser_accept(parser, TOKEN_COMMA)) break;
        if (parser->kind == TOKEN_RIGHT_PAREN) parser_expected(parser, "a parameter");
    }
    traits->is_variadic = parser_accept(parser, TOKEN_ELLIPSIS);
    if (parser->kind == TOKEN_SEMICOLON) parser_expected(parser, "',' or ')'");
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    DeclList *parameters = &declarator->function.parameters;
    parameters->items = pointer_stack_take(front, mark, &parameters->count);
    parser->greater_closes = was_closing;
    parser->header = header;
}

void parse_noexcept(Parser *parser, FunctionSuffix *function, FunctionTraits *traits) {
    TokenKind keyword = parser->kind;
    if (keyword != TOKEN_NOEXCEPT && keyword != TOKEN_THROW) return;
    parser_advance(parser);
    function->has_noexcept = traits->is_noexcept = true;
    if (parser->kind != TOKEN_LEFT_PAREN) return;
    TokenKind first = parser_next_kind(parser);
    bool is_literal = (first == TOKEN_TRUE || first == TOKEN_FALSE) && parser->at[2].kind == TOKEN_RIGHT_PAREN;
    traits->is_noexcept = keyword == TOKEN_THROW ? first == TOKEN_RIGHT_PAREN : is_literal && first == TOKEN_TRUE;
    if (keyword == TOKEN_NOEXCEPT && !is_literal)
        function->noexcept_tokens = parser_defer(parser, parser->front->scope);
    parser_skip_brackets(parser);
}

Type *make_function_type(Parser *parser, Type *result, DeclList parameters, FunctionTraits traits) {
    Front *front = parser->front;
    uint32_t mark = pointer_stack_mark(front);
    for (uint32_t i = 0; i < parameters.count; i++) pointer_stack_push(front, parameters.items[i]->type);
    TypeList types = {parameters.count ? (Type **)front->tables->pointer_stack.items + mark : NULL, parameters.count};
    Type *type = checked_function(front, parser->at[-1].location, result, types, traits);
    front->tables->pointer_stack.count = mark;
    return type;
}

static Type *parse_trailing_result(Parser *parser, Declarator *declarator, Type *written, FunctionTraits traits) {
    Front *front = parser->front;
    if (declarator->specifiers->type && written->kind != TYPE_AUTO)
        front_error(front, parser_location(parser), "a function with a trailing return type must begin with 'auto'");
    parser_advance(parser);
    Type *outer_this = front->this_type;
    if (front->context_decl->kind == DECL_CLASS && is_declaration(declarator))
        front->this_type = type_qualified(front, front->context_decl->type, traits.qualifiers);
    Type *result = parse_type_id(parser, PLACE_RESULT);
    front->this_type = outer_this;
    declarator->function.has_trailing_result = true;
    return result;
}

// Only a function's own noexcept waits until it is needed; one that is part of another type is read at once.
static Type *parse_function_suffix(Parser *parser, Declarator *declarator, Type *result, bool is_own) {
    Front *front = parser->front;
    FunctionTraits traits = {0};
    declarator->may_be_generic = is_own && !front->body;
    parse_parameters(parser, declarator, &traits);
    traits.qualifiers = parse_qualifiers(parser) & QUALIFIER_CV;
    if (parser->kind == TOKEN_AMP || parser->kind == TOKEN_AMP_AMP) {
        traits.ref_qualifier = parser->kind == TOKEN_AMP ? REF_QUALIFIER_LVALUE : REF_QUALIFIER_RVALUE;
        parser_advance(parser);
        parse_qualifiers(parser);
    }
    parse_noexcept(parser, &declarator->function, &traits);
    parse_attributes(parser, &declarator->attributes);
    if (parser->kind == TOKEN_ARROW) result = parse_trailing_result(parser, declarator, result, traits);
    Type *type = make_function_type(parser, result, declarator->function.parameters, traits);
    declarator->is_function = is_own;
    if (!is_own && declarator->function.noexcept_tokens) {
        Cursor end = parser->cursor;
        parser_seek(parser, declarator->function.noexcept_tokens->tokens + 1);
        type = type_with_noexcept(front, type, parse_enclosed_expression(parser, parse_constant_expression));
        parser_restore(parser, end);
    }
    scope_pop(front);
    return type;
}

// ---- The name.

static bool has_template_header(const Decl *owner) { return owner->primary && owner->is_templated; }

static Scope *scope_inside(Front *front, const Scope *scope, Scope *parent) {
    Scope *copy = arena_copy(&front->context->arena, scope, sizeof *scope);
    copy->parent = parent;
    return copy;
}

// The scopes of a class and of those around it, each inside that of its template's parameters, which its members hide.
static Scope *owner_scopes(Front *front, Decl *owner, Scope *headers) {
    if (owner->kind != DECL_CLASS)
        return owner->kind == DECL_NAMESPACE && headers->kind == SCOPE_NAMESPACE ? owner->members : headers;
    bool takes_header = has_template_header(owner) && headers->kind == SCOPE_TEMPLATE;
    Scope *outside = owner_scopes(front, owner->parent, takes_header ? headers->parent : headers);
    return scope_new(front, SCOPE_CLASS, takes_header ? scope_inside(front, headers, outside) : outside, owner);
}

// The last `count` template headers are the declaration's own, and hide the members.
static Scope *own_scopes(Front *front, Decl *owner, Scope *headers, int count) {
    if (count <= 0) return owner_scopes(front, owner, headers);
    return scope_inside(front, headers, own_scopes(front, owner, headers->parent, count - 1));
}

void enter_owner(Front *front, Decl *owner) {
    int count = 0;
    for (const Scope *scope = front->scope; scope->kind == SCOPE_TEMPLATE; scope = scope->parent) count++;
    for (const Decl *outer = owner; outer->kind == DECL_CLASS; outer = outer->parent)
        count -= has_template_header(outer);
    front->scope = own_scopes(front, owner, front->scope, count);
    front->context_decl = owner;
}

static void parse_bindings(Parser *parser, Declarator *declarator) {
    do {
        parser_advance(parser);
        Decl *binding = decl_new(parser->front, DECL_BINDING, 0, parser_location(parser));
        binding->name = parser_expect_identifier(parser);
        binding->binding.index = declarator->bindings.count;
        decl_list_add(parser->front, &declarator->bindings, binding);
    } while (parser->kind == TOKEN_COMMA);
    parser_expect(parser, TOKEN_RIGHT_BRACKET);
}

static void parse_declared_name(Parser *parser, Declarator *declarator) {
    Front *front = parser->front;
    if (!is_declaration(declarator)) {
        if (parser->kind == TOKEN_IDENTIFIER && declarator->specifiers->place == PLACE_PARAMETER)
            declarator->name.name = parser_expect_identifier(parser);
        return;
    }
    if (parser->kind != TOKEN_IDENTIFIER && parser->kind != TOKEN_COLON_COLON && parser->kind != TOKEN_OPERATOR &&
        parser->kind != TOKEN_TILDE) {
        if (parser->kind == TOKEN_DOT && declarator->specifiers->type)
            parser_fail(parser, parser_location(parser),
                        "'.' needs an object before it, not a type; a static member is named with '::'");
        else if (parser->kind == TOKEN_LEFT_BRACKET && declarator->specifiers->type)
            parser_fail(parser, parser_location(parser), "an array's brackets come after its name, not after its type");
        else if (parser->kind != TOKEN_COLON || declarator->specifiers->place != PLACE_CLASS)
            parser_expected(parser, declarator->specifiers->type ? "a name" : "a declaration");
        return;
    }
    ParsedName name;
    parse_name(parser, NAME_DECLARATOR, &name);
    declarator->name = name.reference;
    declarator->operator_token = name.operator_token;
    Decl *owner = declarator->form.owner = name_owner(parser, &name.reference);
    Type *qualifier = name.reference.qualifier;
    if (qualifier && !owner && !declarator->specifiers->is_friend) {
        if (!type_is_error(qualifier))
            front_error(front, name.reference.location, "%T is not a class whose members can be defined here",
                        qualifier);
        parser_give_up(parser);
    }
    settle_template_headers(parser, &declarator->form);
    if (owner) enter_owner(front, owner);
    declarator->scope = front->scope;
}

// Whether a `...` here makes a pack of the parameter, rather than being the ellipsis of C.
static bool at_pack(const Parser *parser, const Declarator *declarator, const Type *type) {
    if (parser->kind != TOKEN_ELLIPSIS || declarator->specifiers->place != PLACE_PARAMETER) return false;
    return type->holds & (HOLDS_PACK | HOLDS_AUTO) || parser->at[1].kind != TOKEN_RIGHT_PAREN;
}

static bool at_function_suffix(Parser *parser, const Declarator *declarator, const Type *type) {
    if (parser->kind != TOKEN_LEFT_PAREN) return false;
    Place place = declarator->specifiers->place;
    if (place == PLACE_CLASS && parser_next_kind(parser) == TOKEN_NUMBER)
        parser_fail(parser, parser_location(parser), "a member's initializer takes '=' or braces, not parentheses");
    if (place != PLACE_BLOCK && place != PLACE_NAMESPACE) return true;
    return type->kind == TYPE_VOID || declarator->operator_token || starts_parameters(parser);
}

static Type *parse_suffixes(Parser *parser, Declarator *declarator, Type *type, bool is_own) {
    parse_attributes(parser, &declarator->attributes);
    if (!(is_own ? at_function_suffix(parser, declarator, type) : parser->kind == TOKEN_LEFT_PAREN))
        return parse_array_suffixes(parser, type);
    return parse_function_suffix(parser, declarator, type,
                                 is_own && is_declaration(declarator) && !declarator->specifiers->is_typedef);
}

// Whether the parentheses at the cursor hold only a name, as in `(max)(...)`.
static bool holds_only_name(const Parser *parser, const Token *end) {
    const Token *first = skip_attributes(parser->at + 1);
    return !skip_pointer_operator(first) && first->kind != TOKEN_LEFT_PAREN &&
           (end[-2].kind == TOKEN_IDENTIFIER || end[-3].kind == TOKEN_OPERATOR);
}

static Type *parse_from(Parser *parser, Declarator *declarator, Type *type) {
    context_check_stack(parser->front->context, parser_location(parser));
    parse_attributes(parser, &declarator->attributes);
    type = parse_pointers(parser, type, &declarator->attributes);
    if (at_pack(parser, declarator, type)) declarator->is_pack = parser_accept(parser, TOKEN_ELLIPSIS);
    declarator->name.location = parser_location(parser);
    if (parser->kind == TOKEN_LEFT_PAREN && (is_declaration(declarator) || starts_nested_declarator(parser))) {
        const Token *inner = parser->at + 1, *end = skip_brackets(parser->at);
        if (end - inner > 1 && holds_only_name(parser, end)) {
            parser_advance(parser);
            parse_from(parser, declarator, type);
            parser_expect(parser, TOKEN_RIGHT_PAREN);
            return parse_suffixes(parser, declarator, type, true);
        }
        parser_skip_brackets(parser);
        type = parse_suffixes(parser, declarator, type, false);
        Cursor after = parser->cursor;
        parser_seek(parser, inner);
        type = parse_from(parser, declarator, type);
        parser_expect(parser, TOKEN_RIGHT_PAREN);
        parser_restore(parser, after);
        return type;
    }
    if (parser->kind == TOKEN_LEFT_BRACKET && is_declaration(declarator) && type->holds & HOLDS_AUTO) {
        parse_bindings(parser, declarator);
        return type;
    }
    parse_declared_name(parser, declarator);
    if (declarator->name.name == parser->front->names.conversion) type = declarator->name.named_type;
    return parse_suffixes(parser, declarator, type, true);
}

static Type *vector_of(Front *front, Type *element, uint32_t size) {
    if (!type_is_arithmetic(element)) return element;
    return type_intern(
        front,
        &(Type){.kind = TYPE_VECTOR, .base = element->unqualified, .length = size / layout_size(front, element)});
}

static Type *integer_of_size(Front *front, Type *written, uint32_t size) {
    if (!type_is_integer(written)) return written;
    TypeKind kind = TYPE_SIGNED_CHAR;
    while (fundamental_types[kind].size != size || fundamental_types[kind].is_signed != type_is_signed(written) ||
           (kind >= TYPE_CHAR8 && kind <= TYPE_WCHAR))
        kind++;
    return type_qualified(front, front->types[kind], written->qualifiers);
}

static void check_packs(Parser *parser, Declarator *declarator) {
    Type *type = check_type_expanded(parser->front, declarator->name.location, declarator->type);
    if (type != declarator->type || !check_name_expanded(parser->front, &declarator->name)) parser_give_up(parser);
    declarator->type = type;
}

void parse_declarator(Parser *parser, const Specifiers *specifiers, Declarator *declarator) {
    Front *front = parser->front;
    Scope *scope = front->scope;
    Decl *context = front->context_decl;
    *declarator = (Declarator){specifiers, .scope = scope, .attributes = specifiers->attributes};
    declarator->form =
        (DeclarationForm){&declarator->name, .is_friend = specifiers->is_friend, .access = parser->access};
    declarator->type = parse_from(parser, declarator, specifiers->type ? specifiers->type : front->types[TYPE_VOID]);
    if (is_declaration(declarator)) parse_asm_label(parser, &declarator->attributes);
    parse_attributes(parser, &declarator->attributes);
    if (specifiers->named && specifiers->named->attributes)
        inherit_alignment(front, &declarator->attributes, specifiers, declarator->type);
    if (declarator->attributes.integer_size)
        declarator->type = integer_of_size(front, declarator->type, declarator->attributes.integer_size);
    if (declarator->attributes.vector_size)
        declarator->type = vector_of(front, declarator->type, declarator->attributes.vector_size);
    front->scope = scope;
    front->context_decl = context;
    if (is_declaration(declarator)) check_packs(parser, declarator);
}

Type *parse_type_id(Parser *parser, Place place) {
    Specifiers specifiers;
    parse_specifiers(parser, place, &specifiers);
    Type *type = specifiers.type;
    if (parser->kind != TOKEN_COMMA && parser->kind != TOKEN_RIGHT_PAREN && parser->kind != TOKEN_SEMICOLON &&
        !parser_at_closing_angle(parser)) {
        Declarator declarator;
        parse_declarator(parser, &specifiers, &declarator);
        type = declarator.type;
    }
    return place == PLACE_RESULT ? type : checked_concrete(parser->front, specifiers.location, type);
}
