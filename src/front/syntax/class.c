// Classes and enumerations. The body of a system header's class is kept as tokens until the class must be complete, its
// template is instantiated or one of its members is defined: most never are.
#include "front/syntax/parser.h"

static bool token_access(TokenKind kind, Access *access) {
    if (kind != TOKEN_PUBLIC && kind != TOKEN_PROTECTED && kind != TOKEN_PRIVATE) return false;
    *access = kind == TOKEN_PUBLIC ? ACCESS_PUBLIC : kind == TOKEN_PROTECTED ? ACCESS_PROTECTED : ACCESS_PRIVATE;
    return true;
}

static void parse_base(Parser *parser, Decl *record) {
    Front *front = parser->front;
    Access access = parser->access;
    bool is_virtual = false;
    parse_ignored_attributes(parser);
    for (; parser->kind == TOKEN_VIRTUAL || token_access(parser->kind, &access); parser_advance(parser))
        is_virtual |= parser->kind == TOKEN_VIRTUAL;
    BaseClass base = {NULL, parser_location(parser), access, is_virtual};
    base.type = parse_type_name(parser);
    base.type = parser_accept_expansion(parser, base.type) ? type_expansion(front, base.type)
                                                           : check_type_expanded(front, base.location, base.type);
    class_add_base(front, record, base);
}

static void parse_members(Parser *parser) {
    const Token *open = parser->at;
    parser_expect(parser, TOKEN_LEFT_BRACE);
    while (parser->kind != TOKEN_RIGHT_BRACE && parser->kind != TOKEN_END) {
        if (!token_access(parser->kind, &parser->access)) {
            parse_guarded_declaration(parser, PLACE_CLASS);
            continue;
        }
        const Token *keyword = parser->at;
        parser_advance(parser);
        if (!parser_accept(parser, TOKEN_COLON))
            front_error(parser->front, keyword->location, "expected ':' after %N", keyword->spelling);
    }
    parser_close(parser, open);
}

void parse_when_complete(Parser *parser, Decl *decl) {
    Front *front = parser->front;
    if (parser->class_depth)
        decl_list_add(front, &parser->pending, decl);
    else if (decl->kind == DECL_FUNCTION)
        function_require_body(front, decl, decl->location);
    else
        (decl->kind == DECL_FIELD ? field_initializer : parameter_default_argument)(front, decl, decl->location);
}

static void parse_pending(Parser *parser) {
    DeclList pending = parser->pending;
    parser->pending = (DeclList){0};
    for (uint32_t i = 0; i < pending.count && !parser->front->is_recovering; i++) {
        Decl *decl = pending.items[i];
        if (!decl->parent->is_invalid && decl->state == STATE_DECLARED) parse_when_complete(parser, decl);
    }
}

// From the bases to the attributes after the closing brace.
static void parse_class_body(Parser *parser, Decl *record) {
    Front *front = parser->front;
    Parser outer;
    memcpy(&outer, parser, offsetof(Parser, peeked));
    Surroundings saved = front->surroundings;
    class_begin(front, record);
    record->record.pack = parser->pack;
    front->scope = record->record.scope;
    front->context_decl = record;
    front->this_type = NULL;
    front->unevaluated = front->constant = 0;
    parser->access = record->record.is_class_keyword ? ACCESS_PRIVATE : ACCESS_PUBLIC;
    parser->header = NULL;
    parser->greater_closes = parser->is_extern_c = parser->is_direct_linkage = false;
    parser->class_depth++;
    for (bool more = parser_accept(parser, TOKEN_COLON); more; more = parser_accept(parser, TOKEN_COMMA))
        parse_base(parser, record);
    parse_members(parser);
    ParsedAttributes attributes = {0};
    // If the `;` was left out, attributes on the next line begin a declaration.
    if (parser->kind == TOKEN_ATTRIBUTE &&
        !(parser->at->flags & TOKEN_STARTS_LINE && token_is_simple_type(skip_attributes(parser->at)->kind)))
        parse_attributes(parser, &attributes);
    parser->after_class = attributes.flags & ~ATTRIBUTE_IS_PACKED;
    attributes.flags &= ATTRIBUTE_IS_PACKED;
    apply_attributes(parser, record, &attributes);
    if (front->is_recovering) decl_invalidate(front, record);
    if (!front->in_system_header) check_class(front, record);
    if (front->standard >= 20) class_declare_equality(front, record);
    class_finish(front, record);
    saved.is_recovering = front->is_recovering;
    front->surroundings = saved;
    parser->access = outer.access;
    parser->header = outer.header;
    parser->greater_closes = outer.greater_closes;
    parser->is_extern_c = outer.is_extern_c;
    parser->is_direct_linkage = outer.is_direct_linkage;
    if (!--parser->class_depth) parse_pending(parser);
}

void parse_deferred_class(Front *front, Decl *record) {
    Parser parser;
    Keeper keeper;
    parser_start_deferred(&parser, front, record->deferred);
    record->deferred = NULL;
    uint32_t limit = dormant_hold_later(front, front->horizon); // those may need the class to be complete
    keep_begin(front, &keeper, true);
    parse_class_body(&parser, record);
    keep_end(front, &keeper);
    dormant_release(front, limit);
}

// The `;` after a class's body, or NULL if declarators come first. Braces may stand among a template's bases too.
static const Token *end_of_body(const Token *token, bool is_template) {
    while (token->kind != TOKEN_SEMICOLON && token->kind != TOKEN_END) {
        bool is_body = token->kind == TOKEN_LEFT_BRACE;
        token = is_body ? skip_brackets(token) : token + 1;
        if (is_body && !is_template) break;
    }
    return token->kind == TOKEN_SEMICOLON ? token : NULL;
}

static void define_class(Parser *parser, Decl *record, const DeclarationForm *form) {
    Front *front = parser->front;
    Scope *scope = front->scope;
    Decl *context = front->context_decl;
    if (form->owner)
        enter_owner(front, form->owner);
    else if (record->parent != context && record->parent->kind == DECL_NAMESPACE)
        enter_owner(front, record->parent);
    bool is_kept = record->name && front->keeper && !front->in_builtin && record->parent->kind == DECL_NAMESPACE,
         is_known = record->is_builtin && !front->in_builtin;
    const Token *end = is_kept ? end_of_body(parser->at, form->parameters) : NULL;
    if (is_known) {
        while (parser->kind != TOKEN_LEFT_BRACE && parser->kind != TOKEN_END) parser_advance(parser);
        parser_skip_brackets(parser);
    } else if (end) {
        record->deferred = parser_defer(parser, front->scope);
        parser_seek(parser, end);
    } else {
        parse_class_body(parser, record);
    }
    front->scope = scope;
    front->context_decl = context;
}

// Reads the name in the head of a class or enumeration, if it has one.
static void parse_tag_name(Parser *parser, ParsedAttributes *attributes, ParsedName *name) {
    parse_attributes(parser, attributes);
    *name = (ParsedName){.reference.location = parser_location(parser)};
    if (parser->kind == TOKEN_IDENTIFIER || parser->kind == TOKEN_COLON_COLON)
        parse_name(parser, NAME_DECLARATOR, name);
    bool declares = parser->kind == TOKEN_LEFT_BRACE || parser->kind == TOKEN_COLON || parser->kind == TOKEN_SEMICOLON;
    if (declares && !check_name_expanded(parser->front, &name->reference)) parser_give_up(parser);
}

// Among parameters, or in an expression in a class or template, a new type would have no place in what is instantiated.
static void check_tag_place(Parser *parser, Place place, SourceLocation location) {
    ScopeKind scope = parser->front->scope->kind;
    if (place == PLACE_PARAMETER || (place >= PLACE_TYPE_ID && scope != SCOPE_BLOCK && scope != SCOPE_NAMESPACE))
        parser_fail(parser, location, "a type cannot be defined here");
}

static void note_local_tag(Parser *parser, Decl *tag) {
    if (tag->is_templated && tag->parent->kind == DECL_FUNCTION && parser->front->body)
        stmt_declaration(parser->front, tag);
}

Type *parse_class_specifier(Parser *parser, Specifiers *specifiers) {
    Front *front = parser->front;
    TokenKind keyword = parser->kind;
    parser_advance(parser);
    ParsedAttributes attributes = {0};
    ParsedName name;
    parse_tag_name(parser, &attributes, &name);
    bool is_final = parser_at_word(parser, front->names.final) &&
                    (parser->at[1].kind == TOKEN_LEFT_BRACE || parser->at[1].kind == TOKEN_COLON);
    if (is_final) parser_advance(parser);
    DeclarationForm form = {&name.reference, .access = parser->access};
    form.is_definition =
        specifiers->place != PLACE_RESULT && (parser->kind == TOKEN_LEFT_BRACE || parser->kind == TOKEN_COLON);
    specifiers->is_complete =
        parser->kind == TOKEN_SEMICOLON && specifiers->place <= PLACE_BLOCK && !specifiers->is_typedef;
    if (!form.is_definition && !name.reference.name) parser_expected(parser, "a name or '{'");
    if (form.is_definition) check_tag_place(parser, specifiers->place, name.reference.location);
    if (parser->header && !name.reference.name)
        parser_fail(parser, name.reference.location, "a class template needs a name");
    if (front->is_recovering) return front->types[TYPE_ERROR];
    if (!form.is_definition && !specifiers->is_complete)
        return declare_elaborated(front, &name.reference, DECL_CLASS, keyword == TOKEN_UNION);
    form.owner = name_owner(parser, &name.reference);
    settle_template_headers(parser, &form);
    if (specifiers->is_friend && specifiers->place == PLACE_CLASS) {
        declare_friend_class(front, &form);
        return front->types[TYPE_VOID];
    }
    Decl *record = specifiers->tag = declare_class(front, &form, keyword == TOKEN_UNION);
    if (form.parameters && record->primary && !record->arguments && !front->in_system_header)
        check_class_parameters(front, record->primary->generic.parameters);
    attributes.flags &= ATTRIBUTE_IS_PACKED;
    apply_attributes(parser, record, &attributes);
    if (!form.is_definition) return record->type;
    record->record.is_final = is_final;
    record->record.is_class_keyword = keyword == TOKEN_CLASS;
    parser->after_class = 0;
    define_class(parser, record, &form);
    specifiers->attributes.flags |= parser->after_class;
    note_local_tag(parser, record);
    return record->type;
}

// ---- Fields.

static Decl *make_field(Parser *parser, Name name, SourceLocation location, Type *type) {
    Decl *field = decl_new(parser->front, DECL_FIELD, name, location);
    field->type = type;
    field->access = parser->access;
    if (!field_check_type(parser->front, field)) decl_invalidate(parser->front, field);
    return field;
}

static void check_new_member(Front *front, Scope *scope, Decl *decl) {
    DeclList previous = scope_find(front, scope, decl->name, LOOKUP_ORDINARY);
    Decl *other = previous.count ? previous.items[0] : NULL;
    if (!other || other->kind == DECL_CLASS || other->kind == DECL_ENUM || other->is_invalid) return;
    if (other->is_builtin && scope->kind == SCOPE_NAMESPACE)
        scope_remove_builtins(front, scope, decl->name);
    else if (!decl_is_function(other)) // which the scope itself reports
        report_redefinition(front, decl, other);
}

void parse_field(Parser *parser, Declarator *declarator) {
    Front *front = parser->front;
    Decl *field = make_field(parser, declarator->name.name, declarator->name.location, declarator->type);
    field->field.is_mutable = declarator->specifiers->is_mutable;
    if (!front->in_system_header) check_field(parser, declarator, field);
    if (parser->header) decl_invalidate(front, field); // its type has not been checked, and never will be
    if (parser_accept(parser, TOKEN_COLON)) field_set_width(front, field, parse_whole_constant(parser));
    parse_attributes(parser, &declarator->attributes);
    apply_attributes(parser, field, &declarator->attributes);
    check_new_member(front, scope_for_declarations(front), field);
    declare_here(front, field);
    if (parser->kind != TOKEN_EQUAL && parser->kind != TOKEN_LEFT_BRACE) return;
    field->field.has_initializer = true;
    field->field.is_directly_initialized = parser->kind == TOKEN_LEFT_BRACE;
    field->deferred = parser_defer(parser, front->scope);
    parser_skip_initializer(parser);
    if (front->body) parse_when_complete(parser, field);
}

void declare_anonymous_object(Parser *parser, const Specifiers *specifiers) {
    Front *front = parser->front;
    Decl *object, *record = specifiers->tag;
    record->record.is_anonymous = true;
    if (specifiers->place == PLACE_CLASS) {
        declare_here(front, object = make_field(parser, 0, record->location, specifiers->type));
    } else {
        object = decl_new(front, DECL_VARIABLE, 0, record->location);
        object->type = specifiers->type;
        object->is_static = specifiers->is_static || specifiers->place == PLACE_NAMESPACE;
        object->state = STATE_DEFINED;
        apply_attributes(parser, object, &specifiers->attributes);
        variable_settle_space(front, object);
        variable_initialize(front, object, NULL, false);
        if (specifiers->place == PLACE_BLOCK) stmt_declaration(front, object);
    }
    class_add_anonymous_members(front, object);
}

// ---- Enumerations.

static void parse_enumerators(Parser *parser, Decl *enumeration, Decl *owner) {
    Front *front = parser->front;
    Scope *outer = front->scope, *home = scope_for_declarations(front);
    Decl *context = front->context_decl;
    if (owner) {
        home = owner->kind == DECL_CLASS ? owner->record.scope : owner->members;
        enter_owner(front, owner);
    }
    enumeration->state = STATE_IN_PROGRESS;
    enumeration->enumeration.scope->parent = front->scope;
    front->scope = enumeration->enumeration.scope;
    parser_advance(parser);
    while (parser->kind != TOKEN_RIGHT_BRACE) {
        SourceLocation location = parser_location(parser);
        Name name = parser_expect_identifier(parser);
        parse_ignored_attributes(parser);
        Expr *value = parser_accept(parser, TOKEN_EQUAL) ? parse_whole_constant(parser) : NULL;
        if (scope_find(front, front->scope, name, LOOKUP_ORDINARY).count) {
            front_error(front, location, "redefinition of the enumerator %N", name);
        } else if (name) {
            Decl *enumerator = enum_add(front, enumeration, name, location, value);
            if (!enumeration->enumeration.is_scoped) {
                check_new_member(front, home, enumerator);
                scope_add(front, home, enumerator);
            }
        }
        if (!parser_accept(parser, TOKEN_COMMA)) break;
    }
    if (!parser_accept(parser, TOKEN_RIGHT_BRACE)) parser_expected(parser, "',' or '}'");
    front->scope = outer;
    front->context_decl = context;
}

// In a class, `enum E : 3` is a bit-field.
static Type *parse_enum_base(Parser *parser, Place place) {
    if (parser->kind != TOKEN_COLON || parser->at[1].kind == TOKEN_NUMBER || place == PLACE_RESULT) return NULL;
    parser_advance(parser);
    Specifiers specifiers;
    parse_specifiers(parser, PLACE_RESULT, &specifiers);
    return check_type_expanded(parser->front, specifiers.location, specifiers.type);
}

Type *parse_enum_specifier(Parser *parser, Specifiers *specifiers) {
    Front *front = parser->front;
    parser_advance(parser);
    bool is_scoped = parser_accept(parser, TOKEN_CLASS) || parser_accept(parser, TOKEN_STRUCT);
    ParsedAttributes attributes = {0};
    ParsedName name;
    parse_tag_name(parser, &attributes, &name);
    Type *underlying = parse_enum_base(parser, specifiers->place);
    DeclarationForm form = {&name.reference, .access = parser->access};
    form.is_definition = parser->kind == TOKEN_LEFT_BRACE && specifiers->place != PLACE_RESULT;
    if (!name.reference.name && (is_scoped || !form.is_definition))
        parser_expected(parser, is_scoped ? "a name" : "a name or '{'");
    if (form.is_definition && parser->header && !name.reference.qualifier)
        parser_fail(parser, name.reference.location, "an enumeration cannot be a template");
    bool is_elaborated = !form.is_definition && !is_scoped && !underlying;
    if (!is_elaborated) check_tag_place(parser, specifiers->place, name.reference.location);
    if (front->is_recovering) return front->types[TYPE_ERROR];
    if (is_elaborated) return declare_elaborated(front, &name.reference, DECL_ENUM, false);
    form.owner = name_owner(parser, &name.reference);
    Decl *enumeration = specifiers->tag = declare_enum(front, &form, is_scoped, underlying);
    merge_attributes(front, enumeration, attributes.values);
    if (!form.is_definition) return enumeration->type;
    if (enumeration->state == STATE_DEFINED) { // a built-in
        parser_skip_brackets(parser);
        return enumeration->type;
    }
    parse_enumerators(parser, enumeration, form.owner);
    if (parser->kind == TOKEN_ATTRIBUTE) parse_attributes(parser, &attributes);
    enumeration->is_packed = attributes.flags & ATTRIBUTE_IS_PACKED;
    enum_finish(front, enumeration);
    note_local_tag(parser, enumeration);
    return enumeration->type;
}
