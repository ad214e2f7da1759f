// Declarations at namespace, class and block scope, apart from variables, functions, classes and templates.
#include "front/syntax/parser.h"

// ---- Typedefs.

static void declare_alias(Parser *parser, const Declarator *declarator, TemplateParameters *parameters) {
    Front *front = parser->front;
    Decl *alias = decl_new(front, DECL_TYPEDEF, declarator->name.name, declarator->name.location);
    Type *type = alias->type = declarator->type;
    alias->access = parser->access;
    if (type_has_placeholder(type)) {
        front_error(front, alias->location, "%N cannot stand for %T", alias->name, type);
        alias->type = front->types[TYPE_ERROR];
    }
    if (declarator->attributes.values)
        typedef_set_attributes(front, alias, declarator->attributes.values, declarator->specifiers->tag);
    declare_typedef(front, alias, parameters);
}

static void parse_alias(Parser *parser) {
    NameReference name = {.location = parser_location(parser)};
    name.name = parser_expect_identifier(parser);
    ParsedAttributes attributes = {0};
    parse_attributes(parser, &attributes);
    parser_advance(parser);
    const TemplateHeader *header = parser->header;
    parser->header = NULL;
    Specifiers specifiers;
    Declarator declarator;
    parse_specifiers(parser, header ? PLACE_TYPE_ID : PLACE_ALIAS, &specifiers);
    if (attributes.values) specifiers.attributes.values = attributes.values;
    parse_declarator(parser, &specifiers, &declarator);
    parser->header = header;
    declarator.name = name;
    declarator.type = check_type_expanded(parser->front, name.location, declarator.type);
    declare_alias(parser, &declarator, header ? header->parameters : NULL);
}

// ---- Simple declarations.

static bool names_function(const Front *front, const Declarator *declarator) {
    Name name = declarator->name.name;
    return declarator->operator_token || name == front->names.destructor || name == front->names.conversion;
}

// Returns whether a function's body ended the declaration.
static bool parse_one_declarator(Parser *parser, const Specifiers *specifiers, Type **deduced) {
    Front *front = parser->front;
    Declarator declarator;
    parse_declarator(parser, specifiers, &declarator);
    if (front->is_recovering) return false;

    // Outside a function, only the declared name tells whose access applies; a function may be a friend.
    if (specifiers->naming_class && !front->body && !declarator.form.owner && !parser->header &&
        !specifiers->is_friend && !front->in_system_header &&
        !class_befriends_name(specifiers->naming_class, declarator.name.name))
        check_member_access(front, specifiers->named, specifiers->naming_class, specifiers->location);
    if (declarator.type->kind == TYPE_FUNCTION && !specifiers->is_typedef) return parse_function(parser, &declarator);
    if (!specifiers->type) {
        front_error(front, specifiers->location, "the declaration of %N has no type", declarator.name.name);
        parser_give_up(parser);
    } else if (names_function(front, &declarator)) {
        parser_fail(parser, declarator.name.location,
                    "only a function can have the name of an operator or a destructor");
    } else if (specifiers->place == PLACE_NAMESPACE && parser->kind == TOKEN_COLON) {
        parser_fail(parser, parser_location(parser), "a member's name follows its class's after '::', not ':'");
    } else if (declarator.type->kind == TYPE_VOID && parser->kind == TOKEN_LEFT_BRACE) {
        parser_expected(parser, "the function's parameters, in '(' and ')',");
    } else if (specifiers->is_typedef) {
        if (declarator.form.parameters)
            front_error(front, specifiers->location, "a typedef cannot be a template; write 'using name = type'");
        declare_alias(parser, &declarator, NULL);
    } else if (specifiers->is_virtual || specifiers->is_explicit || specifiers->is_friend) {
        parser_fail(parser, specifiers->location, "only a function can be virtual, explicit or a friend");
    } else if (specifiers->place == PLACE_BLOCK) {
        parse_local_variable(parser, &declarator, deduced);
    } else if (specifiers->place == PLACE_CLASS && !specifiers->is_static) {
        parse_field(parser, &declarator);
    } else {
        parse_static_variable(parser, &declarator);
    }
    return false;
}

static void parse_declarators(Parser *parser, const Specifiers *specifiers) {
    Type *deduced = NULL;
    do {
        if (parse_one_declarator(parser, specifiers, &deduced)) return;
    } while (!parser->header && parser_accept(parser, TOKEN_COMMA));
    parser_expect(parser, TOKEN_SEMICOLON);
}

// After a class's `}`, a new line that begins with a type means that the `;` was left out.
static bool lacks_semicolon(Parser *parser, const Specifiers *specifiers) {
    if (!specifiers->tag || !(parser->at->flags & TOKEN_STARTS_LINE || token_is_simple_type(parser->kind)))
        return false;
    return parser->kind == TOKEN_IDENTIFIER ? parser_next_kind(parser) == TOKEN_IDENTIFIER
                                            : token_is_keyword(parser->kind) && parser->kind != TOKEN_OPERATOR;
}

static void parse_simple_declaration(Parser *parser, Place place) {
    Front *front = parser->front;
    Specifiers specifiers;
    parse_specifiers(parser, place, &specifiers);
    if (specifiers.type && (parser->kind == TOKEN_SEMICOLON || lacks_semicolon(parser, &specifiers))) {
        Decl *tag = specifiers.tag;
        if (specifiers.is_friend && !specifiers.is_complete && place == PLACE_CLASS)
            declare_friend_type(front, check_type_expanded(front, specifiers.location, specifiers.type));
        else if (tag && tag->kind == DECL_CLASS && !tag->name && !specifiers.is_typedef &&
                 !type_is_error(specifiers.type))
            declare_anonymous_object(parser, &specifiers);
        else if (specifiers.is_constexpr)
            front_error(front, specifiers.location, "only a variable or a function can be constexpr");
        else if (!tag && !specifiers.is_complete && !type_is_error(specifiers.type))
            front_warning(front, specifiers.location, "this declares nothing");
        parser_expect(parser, TOKEN_SEMICOLON);
    } else {
        parse_declarators(parser, &specifiers);
    }
}

// ---- Other declarations.

static void parse_static_assert(Parser *parser, Place place) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    bool is_templated = front->template_depth || front->context_decl->is_templated;
    if (front->keeper && !is_templated && place != PLACE_BLOCK) { // its failure would never be reported
        parser_skip_statement(parser);
        return;
    }
    parser_advance(parser);
    parser_expect(parser, TOKEN_LEFT_PAREN);
    Expr *condition = parse_whole_constant(parser);
    Name message = parser_accept(parser, TOKEN_COMMA) ? parse_string(parser) : 0;
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    parser_expect(parser, TOKEN_SEMICOLON);
    if (!is_templated) {
        check_static_assertion(front, location, condition, message);
    } else if (!expr_is_error(condition)) {
        Decl *assertion = decl_new(front, DECL_STATIC_ASSERT, 0, location);
        assertion->assertion.condition = condition;
        assertion->assertion.message = message;
        if (place == PLACE_BLOCK)
            stmt_declaration(front, assertion);
        else
            declare_here(front, assertion);
    }
}

static Decl *parse_namespace_name(Parser *parser) {
    ParsedName name;
    parse_name(parser, NAME_USING, &name);
    NameReference *reference = &name.reference;
    if (!reference->qualifier && !reference->qualifier_namespace)
        reference->lookup = lookup_unqualified(parser->front, reference->name, LOOKUP_QUALIFIER);
    Decl *found = reference->lookup.found.count == 1 ? reference->lookup.found.items[0] : NULL;
    if (found && decl_without_alias(found)->kind == DECL_NAMESPACE) return decl_without_alias(found);
    if (found)
        front_error(parser->front, reference->location, "%D is not a namespace", found);
    else
        lookup_report_failure(parser->front, reference);
    return NULL;
}

static void parse_using_enum(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    Type *type = parse_type_name(parser);
    if (type->kind != TYPE_ENUM) {
        if (!type_is_error(type)) front_error(front, location, "%T is not an enumeration", type);
        return;
    }
    if (type_is_dependent(type)) {
        front_error(front, location, "'using enum' cannot name %T, which depends on a template", type);
        return;
    }
    DeclList enumerators = type->decl->enumeration.enumerators;
    for (uint32_t i = 0; i < enumerators.count; i++) scope_add(front, front->scope, enumerators.items[i]);
}

static void parse_using_declarators(Parser *parser) {
    do {
        bool is_typename = parser_accept(parser, TOKEN_TYPENAME);
        ParsedName name;
        parse_name(parser, NAME_USING, &name);
        bool expands = parser_accept_expansion(parser, name.reference.qualifier);
        if (!name.reference.qualifier && !name.reference.qualifier_namespace)
            parser_expected(parser, "'::' or '='");
        else if (expands || check_name_expanded(parser->front, &name.reference))
            declare_using(parser->front, &name.reference, is_typename, expands, parser->access);
    } while (parser_accept(parser, TOKEN_COMMA));
}

static void parse_using(Parser *parser) {
    Front *front = parser->front;
    parser_advance(parser);
    SourceLocation location = parser_location(parser);
    if (parser_accept(parser, TOKEN_NAMESPACE)) {
        if (front->context_decl->kind == DECL_CLASS)
            front_error(front, location, "'using namespace' is not allowed in a class");
        Decl *space = parse_namespace_name(parser);
        if (space) scope_add_directive(front, front->scope, space);
    } else if (parser_accept(parser, TOKEN_ENUM)) {
        parse_using_enum(parser);
    } else if (parser->kind == TOKEN_IDENTIFIER && skip_attributes(parser->at + 1)->kind == TOKEN_EQUAL) {
        parse_alias(parser);
    } else {
        parse_using_declarators(parser);
    }
    parse_ignored_attributes(parser);
    parser_expect(parser, TOKEN_SEMICOLON);
}

static void parse_namespace_member(Parser *parser) {
    const Front *front = parser->front;
    bool may_wait = parser->at->flags & TOKEN_IN_SYSTEM_HEADER && !front->in_builtin && !front->is_strict &&
                    front->scope->kind == SCOPE_NAMESPACE;
    if (!may_wait || !parser_leave_dormant(parser)) parse_guarded_declaration(parser, PLACE_NAMESPACE);
}

static void parse_declarations(Parser *parser) {
    const Token *open = parser->at;
    parser_expect(parser, TOKEN_LEFT_BRACE);
    while (parser->kind != TOKEN_RIGHT_BRACE && parser->kind != TOKEN_END) parse_namespace_member(parser);
    parser_close(parser, open);
}

static void parse_namespace_alias(Parser *parser) {
    Front *front = parser->front;
    Decl *alias = decl_new(front, DECL_NAMESPACE_ALIAS, parser->at->spelling, parser_location(parser));
    parser_seek(parser, parser->at + 2);
    alias->target = parse_namespace_name(parser);
    DeclList previous = scope_find(front, front->scope, alias->name, LOOKUP_ORDINARY);
    if (alias->target && !previous.count)
        scope_add(front, front->scope, alias);
    else if (alias->target && decl_without_alias(previous.items[0]) != alias->target)
        report_redefinition(front, alias, previous.items[0]);
    parser_expect(parser, TOKEN_SEMICOLON);
}

static void parse_namespace(Parser *parser, Place place) {
    Front *front = parser->front;
    bool is_inline = parser_accept(parser, TOKEN_INLINE);
    parser_advance(parser);
    if (parser->kind == TOKEN_IDENTIFIER && parser->at[1].kind == TOKEN_EQUAL) {
        parse_namespace_alias(parser);
        return;
    }
    if (place != PLACE_NAMESPACE || parser->header) {
        parser_fail(parser, parser_location(parser), "a namespace can be defined only in another namespace");
        return;
    }
    Decl *outer = front->context_decl;
    ParsedAttributes attributes = {0};
    parse_attributes(parser, &attributes);
    do {
        is_inline |= parser_accept(parser, TOKEN_INLINE);
        SourceLocation location = parser_location(parser);
        Name name = parser->kind == TOKEN_IDENTIFIER ? parser_expect_identifier(parser) : 0;
        front->context_decl = namespace_open(front, name, location, is_inline);
        front->scope = front->context_decl->members;
        is_inline = false;
    } while (parser_accept(parser, TOKEN_COLON_COLON));
    parse_attributes(parser, &attributes);
    apply_attributes(parser, front->context_decl, &attributes);
    parse_declarations(parser);
    front->context_decl = outer;
    front->scope = outer->members;
}

static void parse_linkage(Parser *parser, Place place) {
    bool was_extern_c = parser->is_extern_c, was_direct = parser->is_direct_linkage;
    parser_advance(parser);
    SourceLocation location = parser_location(parser);
    const char *language = name_text(parser->front->context, parse_string(parser));
    parser->is_extern_c = !strcmp(language, "C");
    if (!parser->is_extern_c && strcmp(language, "C++") != 0)
        front_error(parser->front, location, "unknown language linkage '%s'", language);
    parser->is_direct_linkage = parser->kind != TOKEN_LEFT_BRACE;
    if (parser->is_direct_linkage)
        parse_declaration(parser, place);
    else
        parse_declarations(parser);
    parser->is_extern_c = was_extern_c;
    parser->is_direct_linkage = was_direct;
}

// Whether the tokens can only be a statement, which is a common mistake after a stray `}`.
static bool at_statement(const Parser *parser) {
    switch (parser->kind) {
    case TOKEN_IF:
    case TOKEN_ELSE:
    case TOKEN_FOR:
    case TOKEN_WHILE:
    case TOKEN_DO:
    case TOKEN_SWITCH:
    case TOKEN_RETURN: return true;
    case TOKEN_IDENTIFIER: {
        TokenKind next = parser->at[1].kind;
        return next == TOKEN_EQUAL || next == TOKEN_DOT || next == TOKEN_LESS_LESS ||
               (next == TOKEN_LEFT_BRACKET && parser->at[2].kind != TOKEN_LEFT_BRACKET);
    }
    default: return false;
    }
}

// `Base::member;`, as a using-declaration was written before C++98.
static bool at_access_declaration(const Token *token) {
    return token[0].kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_COLON_COLON &&
           token[2].kind == TOKEN_IDENTIFIER && token[3].kind == TOKEN_SEMICOLON;
}

void parse_declaration(Parser *parser, Place place) {
    context_check_stack(parser->front->context, parser_location(parser));
    while (parser_accept(parser, TOKEN_EXTENSION)) continue;
    if (parser->kind == TOKEN_LEFT_BRACKET) {
        TokenKind after = skip_attributes(parser->at)->kind;
        if (after == TOKEN_SEMICOLON || after == TOKEN_USING) parse_ignored_attributes(parser);
    }
    TokenKind next = parser_next_kind(parser);
    if (parser->kind == TOKEN_SEMICOLON)
        parser_advance(parser);
    else if (place != PLACE_BLOCK && at_statement(parser))
        parser_fail(parser, parser_location(parser), "a statement can stand only inside a function");
    else if (parser->kind == TOKEN_LEFT_BRACE)
        parser_fail(parser, parser_location(parser),
                    "this body belongs to no function; is there a stray ';' before it?");
    else if (parser->kind == TOKEN_RIGHT_BRACE)
        parser_fail(parser, parser_location(parser), "this '}' closes nothing");
    else if (parser->kind == TOKEN_TEMPLATE)
        parse_template_declaration(parser, place);
    else if (parser->kind == TOKEN_USING)
        parse_using(parser);
    else if (place == PLACE_CLASS && at_access_declaration(parser->at))
        parse_using_declarators(parser);
    else if (parser->kind == TOKEN_STATIC_ASSERT)
        parse_static_assert(parser, place);
    else if (parser->kind == TOKEN_NAMESPACE || (parser->kind == TOKEN_INLINE && next == TOKEN_NAMESPACE))
        parse_namespace(parser, place);
    else if (parser->kind == TOKEN_EXTERN && next == TOKEN_STRING)
        parse_linkage(parser, place);
    // Neither matters to device code: a template that is used is instantiated all the same.
    else if (parser->kind == TOKEN_ASM || (parser->kind == TOKEN_EXTERN && next == TOKEN_TEMPLATE))
        parser_skip_statement(parser);
    else
        parse_simple_declaration(parser, place);
}

void parse_guarded_declaration(Parser *parser, Place place) {
    Front *front = parser->front;
    Tables *tables = front->tables;
    const Token *start = parser->at;
    bool is_system = start->flags & TOKEN_IN_SYSTEM_HEADER;
    if (!is_system) tables->builtin_horizon = MIN(tables->builtin_horizon, front->decl_count);
    Decl *outer_declared = tables->last_declared;
    uint16_t depth = front->template_depth;
    Keeper keeper;
    tables->last_declared = NULL;
    keep_begin(front, &keeper, is_system);
    parse_declaration(parser, place);
    if (keeper.error.text && tables->last_declared) decl_invalidate(front, tables->last_declared);
    keep_end(front, &keeper);
    tables->last_declared = outer_declared;
    front->template_depth = depth;
    parser_recover(parser, start);
    // An error that swallows the rest of the input cannot be kept.
    if (front->is_recovering && keeper.error.text && !front->in_builtin)
        diagnostic_fatal(front->context, keeper.error.location, "%s", keeper.error.text);
}

static void parse_to_end(Front *front, Scope *scope, const Token *tokens) {
    Parser parser;
    front->scope = scope;
    parser_start(&parser, front, tokens);
    while (parser.kind != TOKEN_END) parse_namespace_member(&parser);
    front->is_recovering = false;
}

void parse_unit(Front *front, const Token *tokens) { parse_to_end(front, front->global->members, tokens); }

void parse_builtin(Front *front, Scope *scope, const char *text, uint32_t length) {
    // Those of std only import global names, and the headers import them back.
    uint32_t limit = dormant_hold_later(front, scope->parent ? 0 : UINT32_MAX);
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_PARSE, scope->owner, 0);
    front->in_builtin = true;
    front->horizon = front->tables->builtin_horizon;
    parse_to_end(front, scope, pp_lex_text(front->pp, "<built-in>", text, length).tokens);
    activity_end(front, &activity);
    dormant_release(front, limit);
}
