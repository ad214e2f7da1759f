// Function declarations and bodies. Every body is first passed over and kept as tokens. The user's own device functions
// are then parsed at once, or when their class is complete; the others when something needs them, which for most of a
// header's, and for host functions, is never.
#include "front/syntax/parser.h"

static FunctionKind function_kind(Parser *parser, Declarator *declarator) {
    Front *front = parser->front;
    NameReference *name = &declarator->name;
    Decl *owner = declarator->form.owner ? declarator->form.owner : front->context_decl;
    if (name->name == front->names.conversion) return FUNCTION_CONVERSION;
    if (name->name == front->names.destructor) return FUNCTION_DESTRUCTOR;
    if (declarator->specifiers->type) return FUNCTION_ORDINARY;
    if ((owner->kind == DECL_CLASS && name->name == owner->name) || (declarator->form.is_friend && name->qualifier)) {
        name->name = front->names.constructor;
        if (!declarator->form.owner) name->arguments = NULL;
        return FUNCTION_CONSTRUCTOR;
    }
    DeclList found = lookup_unqualified(front, name->name, LOOKUP_TAG).found;
    if (declarator->function.has_trailing_result && found.count && found.items[0]->kind == DECL_TEMPLATE)
        return FUNCTION_DEDUCTION_GUIDE;
    front_error(front, name->location, "the function %N needs a return type", name->name);
    if (declarator->is_function)
        declarator->type =
            type_function_with(front, declarator->type, front->types[TYPE_ERROR], declarator->type->function);
    return FUNCTION_ORDINARY;
}

Decl *make_function(Parser *parser, const Declarator *declarator, Decl *parent) {
    Front *front = parser->front;
    const Specifiers *specifiers = declarator->specifiers;
    Decl *function =
        declarator->is_function
            ? decl_new(front, DECL_FUNCTION, declarator->name.name, declarator->name.location)
            : function_new(front, parent, declarator->name.name, declarator->type, declarator->name.location);
    FunctionDecl *self = &function->function;
    function->parent = parent;
    function->type = declarator->type;
    function->access = parser->access;
    function->is_static = specifiers->is_static;
    function->is_constexpr = specifiers->is_constexpr || specifiers->is_consteval;
    function->is_inline = specifiers->is_inline || function->is_constexpr || function->is_builtin;
    if (declarator->is_function) {
        self->parameters = declarator->function.parameters;
        self->noexcept_tokens = declarator->function.noexcept_tokens;
        self->has_written_noexcept = declarator->function.has_noexcept;
        self->has_trailing_result = declarator->function.has_trailing_result;
    }
    for (uint32_t i = 0; i < self->parameters.count; i++) {
        self->parameters.items[i]->parent = function;
        self->parameters.items[i]->is_templated = function->is_templated;
    }
    if (function->type->base->holds & HOLDS_AUTO) self->declared_result = function->type->base;
    self->operator_token = declarator->operator_token;
    self->is_virtual = specifiers->is_virtual;
    self->is_explicit = specifiers->is_explicit;
    self->explicit_condition = specifiers->explicit_condition;
    self->is_consteval = specifiers->is_consteval;
    self->space = 0;
    apply_attributes(parser, function, &declarator->attributes);
    self->is_forceinline |= function->is_builtin;
    return function;
}

static void parse_function_tail(Parser *parser, Declarator *declarator, Decl *function) {
    Front *front = parser->front;
    FunctionDecl *self = &function->function;
    if (parser->kind == TOKEN_REQUIRES) {
        Surroundings saved = front->surroundings;
        if (declarator->is_function) front->scope = declarator->function.scope;
        front->context_decl = function->parent;
        if (function_has_this(function))
            front->this_type = type_qualified(front, function->parent->type, function->type->function.qualifiers);
        self->requires_clause = parse_requires_clause(parser);
        saved.is_recovering = front->is_recovering;
        front->surroundings = saved;
    }
    for (;; parser_advance(parser)) {
        parse_ignored_attributes(parser);
        if (parser_at_word(parser, front->names.final))
            self->is_final = true;
        else if (parser_at_word(parser, front->names.override))
            self->is_override = true;
        else
            break;
    }
    if (!parser_accept(parser, TOKEN_EQUAL)) return;
    self->is_defaulted = parser->kind == TOKEN_DEFAULT;
    self->is_deleted = parser->kind == TOKEN_DELETE;
    self->is_pure = parser->kind == TOKEN_NUMBER && !strcmp(name_text(front->context, parser->at->spelling), "0");
    if (!self->is_defaulted && !self->is_deleted && !self->is_pure)
        parser_expected(parser, "'0', 'default' or 'delete'");
    parser_advance(parser);
}

static void skip_body(Parser *parser) {
    parser_accept(parser, TOKEN_TRY);
    if (parser->kind == TOKEN_COLON) parser_seek(parser, skip_member_initializers(parser->at));
    if (parser->kind != TOKEN_LEFT_BRACE) parser_expected(parser, "the function's body");
    parser_skip_brackets(parser);
    while (parser_accept(parser, TOKEN_CATCH)) {
        parser_skip_brackets(parser);
        parser_skip_brackets(parser);
    }
}

static void define_function(Parser *parser, const Declarator *declarator, Decl *function) {
    Front *front = parser->front;
    if (!function->is_builtin || front->in_builtin) {
        function->function.has_body = true;
        function->deferred =
            parser_defer(parser, declarator->is_function ? declarator->function.scope : declarator->scope);
    }
    skip_body(parser);
    if (front->is_recovering || !function->deferred || type_is_error(function->type)) return;
    note_definition(front, function);
    bool is_checked =
        !function->is_templated && !function->is_in_system_header && function->function.space != SPACE_HOST;
    if (!is_checked && !front->body && !front->checks_all_bodies) return;
    parse_when_complete(parser, function);
}

void parse_local_defaults(Parser *parser, const Decl *function) {
    DeclList parameters = function->function.parameters;
    for (uint32_t i = 0; parser->front->body && !parser->front->is_recovering && i < parameters.count; i++)
        if (parameters.items[i]->deferred) parse_when_complete(parser, parameters.items[i]);
}

// The mistakes after which it cannot be declared at all.
static bool check_place(Parser *parser, const Declarator *declarator, const Decl *function, bool has_body) {
    FunctionKind kind = function->function.kind;
    const DeclarationForm *form = &declarator->form;
    SourceLocation location = function->location;
    if (kind && kind != FUNCTION_DEDUCTION_GUIDE && !decl_is_member(function) && !form->is_friend)
        parser_fail(parser, location, "a destructor or a conversion function must be a member of a class");
    else if (kind == FUNCTION_DESTRUCTOR && form->parameters && !form->is_friend)
        parser_fail(parser, location, "a destructor cannot be a template");
    else if (has_body && kind && form->is_friend)
        parser_fail(parser, location, "a friend declaration cannot define a member of a class");
    else if (has_body && declarator->specifiers->place == PLACE_BLOCK)
        parser_fail(parser, parser_location(parser), "a function cannot be defined inside another; is a '}' missing?");
    else
        return true;
    return false;
}

bool parse_function(Parser *parser, Declarator *declarator) {
    Front *front = parser->front;
    Place place = declarator->specifiers->place;
    FunctionKind kind = function_kind(parser, declarator);
    Decl *function =
        make_function(parser, declarator, declarator->form.owner ? declarator->form.owner : front->context_decl);
    FunctionDecl *self = &function->function;
    self->kind = kind;
    if (self->operator_token == TOKEN_NEW || self->operator_token == TOKEN_DELETE)
        function->is_static |= decl_is_member(function) && !declarator->form.is_friend;
    parse_function_tail(parser, declarator, function);
    bool has_body = parser->kind == TOKEN_LEFT_BRACE || parser->kind == TOKEN_COLON || parser->kind == TOKEN_TRY;
    if (place == PLACE_CLASS && declarator->form.owner == front->context_decl && !declarator->form.is_friend) {
        front_warning(front, function->location, "a member needs no qualifier inside its class");
        declarator->form.owner = NULL;
    }
    if (parser->kind == TOKEN_COLON && kind != FUNCTION_CONSTRUCTOR)
        parser_fail(parser, parser_location(parser), "only a constructor can initialize members after ':'");
    if (!check_place(parser, declarator, function, has_body)) return false;
    declarator->form.is_definition = has_body || self->is_defaulted || self->is_deleted;
    self->is_user_provided = !self->is_defaulted && !self->is_deleted;
    self->skips_space_check = parser->skips_space_check;
    parser->skips_space_check = false;
    function->is_inline |= place == PLACE_CLASS && declarator->form.is_definition;
    function->is_constexpr |= place == PLACE_CLASS && self->is_defaulted;
    function->is_extern_c =
        parser->is_extern_c && place != PLACE_CLASS && !decl_is_member(function) && !function->is_templated;
    if (declarator->form.is_friend && place == PLACE_CLASS)
        function->parent = decl_enclosing(front->context_decl, DECL_NAMESPACE);
    else if (declarator->form.is_friend)
        front_error(front, function->location, "'friend' is allowed only in a class");
    declarator->form.is_friend &= place == PLACE_CLASS;
    function_settle_space(front, function);
    if (!front->in_system_header) check_function(parser, declarator, function);
    if (type_is_error(function->type)) decl_invalidate(front, function);
    function = declare_function(front, function, &declarator->form);
    if (!front->in_system_header) check_default_arguments(front, function);
    parse_local_defaults(parser, function);
    if (has_body) define_function(parser, declarator, function);
    return has_body;
}

// ---- Bodies.

static void parse_member_initializer(Parser *parser, Decl *record) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    Decl *field = NULL;
    TokenKind next = parser_next_kind(parser);
    if (parser->kind == TOKEN_IDENTIFIER && (next == TOKEN_LEFT_PAREN || next == TOKEN_LEFT_BRACE)) {
        DeclList found = lookup_own_members(front, record, parser->at->spelling, LOOKUP_ORDINARY);
        if (found.count && (found.items[0]->kind == DECL_FIELD || found.items[0]->kind == DECL_INDIRECT_FIELD))
            field = found.items[0];
        else if (found.count && found.items[0]->kind == DECL_VARIABLE)
            parser_fail(parser, location, "a constructor cannot initialize a static member");
    }
    Type *base = NULL;
    if (field) {
        parser_advance(parser);
    } else {
        Scope *scope = front->scope;
        front->scope = scope->parent; // the parameters do not hide a base
        base = parse_type_name(parser);
        front->scope = scope;
    }
    if (parser->kind != TOKEN_LEFT_PAREN && parser->kind != TOKEN_LEFT_BRACE) parser_expected(parser, "'(' or '{'");
    Expr *list = parser->kind == TOKEN_LEFT_BRACE ? parse_braces(parser) : parse_parentheses(parser);
    bool expands = parser_accept_expansion(parser, base);
    if (!expands) list = check_expanded(front, list);
    if (!expands && base) base = check_type_expanded(front, location, base);
    if (field || !type_is_error(base)) body_add_initializer(front, location, field, base, list, expands);
}

void parse_function_block(Parser *parser, Decl *function) {
    Front *front = parser->front;
    body_begin(front, function);
    if (function->function.kind == FUNCTION_CONSTRUCTOR) {
        for (bool more = parser_accept(parser, TOKEN_COLON); more; more = parser_accept(parser, TOKEN_COMMA))
            parse_member_initializer(parser, function->parent);
        body_finish_initializers(front);
    }
    parse_statements(parser);
    body_end(front, parser->at[-1].location);
}

void parse_deferred_body(Front *front, Decl *function) {
    Parser parser;
    parser_start_deferred(&parser, front, function->deferred);
    function->deferred = NULL;
    if (parser.kind == TOKEN_TRY)
        front_error(front, parser_location(&parser), "device code does not support exception handling");
    parser_accept(&parser, TOKEN_TRY);
    parse_function_block(&parser, function);
    report_unreferenced(front, parser.locals);
}

Expr *parse_deferred_noexcept(Front *front, Decl *function) {
    Parser parser;
    parser_start_deferred(&parser, front, function->function.noexcept_tokens);
    function->function.noexcept_tokens = NULL;
    parser_advance(&parser);
    Expr *condition = parse_whole_constant(&parser);
    parser_expect(&parser, TOKEN_RIGHT_PAREN);
    return condition;
}
