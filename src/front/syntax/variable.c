// Declarations of variables, and initializers.
//
// An initializer in a system header or a template, or of a host variable, is kept as tokens until something needs it.
#include "front/syntax/parser.h"

Expr *parse_initializer(Parser *parser, bool *is_copy) {
    *is_copy = parser_accept(parser, TOKEN_EQUAL);
    if (*is_copy) return parse_initializer_clause(parser);
    if (parser->kind == TOKEN_LEFT_BRACE) return parse_braces(parser);
    return parser->kind == TOKEN_LEFT_PAREN ? parse_parentheses(parser) : NULL;
}

static bool at_initializer(const Parser *parser) {
    return parser->kind == TOKEN_EQUAL || parser->kind == TOKEN_LEFT_BRACE || parser->kind == TOKEN_LEFT_PAREN;
}

static void initialize(Parser *parser, Decl *variable) {
    Front *front = parser->front;
    bool is_copy;
    front->constant += variable->is_constexpr;
    Expr *written = parse_initializer(parser, &is_copy);
    front->constant -= variable->is_constexpr;
    variable_initialize(front, variable, written, is_copy);
}

void parse_deferred_initializer(Front *front, Decl *decl) {
    Parser parser;
    parser_start_deferred(&parser, front, decl->deferred);
    decl->deferred = NULL;
    bool is_copy = true;
    if (decl->kind == DECL_VARIABLE) {
        initialize(&parser, decl);
    } else {
        Expr *value =
            decl->kind == DECL_FIELD ? parse_initializer(&parser, &is_copy) : parse_initializer_clause(&parser);
        if (decl->is_templated)
            value = check_expanded(front, value);
        else
            value =
                is_copy ? expr_initialize(front, decl->type, value) : expr_initialize_direct(front, decl->type, value);
        *(decl->kind == DECL_FIELD ? &decl->field.initializer : &decl->variable.initializer) = value;
    }
    if (parser.kind != TOKEN_COMMA && parser.kind != TOKEN_SEMICOLON && parser.kind != TOKEN_RIGHT_PAREN)
        parser_expected(&parser, "the end of the initializer");
}

static Decl *make_variable(Parser *parser, const Declarator *declarator) {
    Front *front = parser->front;
    const Specifiers *specifiers = declarator->specifiers;
    Decl *variable = decl_new(front, DECL_VARIABLE, declarator->name.name, declarator->name.location);
    variable->type =
        specifiers->is_constexpr ? type_qualified(front, declarator->type, QUALIFIER_CONST) : declarator->type;
    if (specifiers->constraint) variable->type = type_constrain_auto(front, variable->type, specifiers->constraint);
    variable->access = parser->access;
    variable->is_static = specifiers->is_static;
    variable->variable.was_extern = specifiers->is_extern || parser->is_direct_linkage;
    variable->variable.has_initializer = at_initializer(parser);
    variable->is_extern = variable->variable.was_extern && !variable->variable.has_initializer;
    variable->is_inline = specifiers->is_inline;
    variable->is_constexpr = specifiers->is_constexpr;
    variable->is_extern_c = parser->is_extern_c && specifiers->place == PLACE_NAMESPACE && !declarator->form.parameters;
    variable->variable.is_thread_local = specifiers->is_thread_local;
    variable->variable.bindings = declarator->bindings;
    for (uint32_t i = 0; i < declarator->bindings.count; i++) declarator->bindings.items[i]->binding.object = variable;
    apply_attributes(parser, variable, &declarator->attributes);
    variable_settle_space(front, variable);
    if (!front->in_system_header) check_variable(parser, declarator, variable);
    if (variable->type->kind == TYPE_VOID) {
        front_error(front, variable->location, "the variable %N cannot have type 'void'", variable->name);
        variable->type = front->types[TYPE_ERROR];
    }
    if (type_is_error(variable->type)) decl_invalidate(front, variable);
    return variable;
}

static void declare_bindings(Front *front, DeclList bindings) {
    for (uint32_t i = 0; i < bindings.count; i++) scope_declare_local(front, bindings.items[i]);
}

Decl *declare_local_variable(Parser *parser, Declarator *declarator) {
    Front *front = parser->front;
    Decl *variable = make_variable(parser, declarator);
    if (declarator->form.owner) front_error(front, variable->location, "a local variable cannot have a qualified name");
    variable->state = STATE_DEFINED;
    if (variable->is_extern && variable->variable.memory != MEMORY_SHARED)
        return declare_variable(front, variable, &declarator->form);
    // Dynamic shared memory may be declared again and again.
    DeclList same = variable->is_extern ? scope_peek(front->scope, variable->name) : (DeclList){0};
    if (same.count && same.items[0]->type != variable->type && !type_is_dependent(variable->type))
        report_redefinition(front, variable, same.items[0]);
    else if (variable->is_extern)
        scope_add(front, front->scope, variable);
    else if (variable->name)
        scope_declare_local(front, variable);
    declare_bindings(front, declarator->bindings);
    return variable;
}

void parse_local_initializer(Parser *parser, Decl *variable) {
    if (variable->is_extern || variable->parent->kind != DECL_FUNCTION) return;
    variable->state = STATE_IN_PROGRESS;
    initialize(parser, variable);
    variable->state = STATE_DEFINED;
}

// A host constant of such a type may rest on what only the host has, as std::complex does.
static bool is_library_object(const Decl *variable) {
    const Type *type = type_innermost_element(variable->type);
    return type->kind == TYPE_AUTO || ((type->kind == TYPE_CLASS || type->kind == TYPE_TEMPLATE) &&
                                       type->decl->is_in_system_header && !type->decl->is_builtin);
}

void parse_static_variable(Parser *parser, Declarator *declarator) {
    Front *front = parser->front;
    Decl *fresh = make_variable(parser, declarator);
    if (declarator->specifiers->place == PLACE_CLASS) {
        fresh->is_inline |= fresh->is_constexpr;
        fresh->is_extern = !fresh->is_inline;
    }
    declarator->form.is_definition = !fresh->is_extern;
    Decl *variable = declare_variable(front, fresh, &declarator->form);
    declare_bindings(front, declarator->bindings);
    bool is_device = variable->variable.memory != MEMORY_DEFAULT;
    if (fresh->variable.has_initializer) {
        variable->variable.has_initializer = true;
        variable->variable.is_initialized_later = variable != fresh;
        variable->state = STATE_DECLARED;
        variable->deferred = parser_defer(parser, declarator->scope);
        parser_skip_initializer(parser);
        bool is_checked = is_device || (variable->is_constexpr && !is_library_object(variable)) ||
                          declarator->bindings.count || front->context->options->runtime_compilation;
        if (is_checked && !variable->is_templated && !front->in_system_header)
            variable_initializer(front, variable, variable->location);
    } else if (!variable->is_extern && !variable->variable.has_initializer && !declarator->form.is_instantiation &&
               (is_device || type_is_const(variable->type))) {
        Activity activity;
        activity_begin(front, &activity, ACTIVITY_PARSE, variable, variable->location);
        variable_initialize(front, variable, NULL, false);
        finish_definition(front, variable, activity_end(front, &activity));
    }
    note_definition(front, variable);
}

// What `auto` stands for in a variable's type.
static Type *deduced_part(const Type *declared, Type *type) {
    for (; declared->kind != TYPE_AUTO && declared->base && type->base; declared = declared->base) type = type->base;
    return declared->kind == TYPE_AUTO && !(type->holds & (HOLDS_AUTO | HOLDS_DEPENDENT | HOLDS_ERROR))
               ? type_without_reference(type)->unqualified
               : NULL;
}

void parse_local_variable(Parser *parser, Declarator *declarator, Type **deduced) {
    Front *front = parser->front;
    Decl *variable = declare_local_variable(parser, declarator);
    parse_local_initializer(parser, variable);
    if (variable->parent->kind == DECL_FUNCTION) stmt_declaration(front, variable);
    if (!front->in_system_header && !variable->is_templated) decl_list_add(front, &parser->locals, variable);
    Type *own = declarator->type->holds & HOLDS_AUTO ? deduced_part(declarator->type, variable->type) : NULL;
    if (own && *deduced && own != *deduced)
        front_error(front, variable->location, "'auto' is %T for %N, but %T earlier in the declaration", own,
                    variable->name, *deduced);
    if (own) *deduced = own;
}
