// Names: qualifiers, template arguments, operators and destructors. Each part is looked up as it is read, since only
// that tells whether a `<` after it opens template arguments.
#include "front/syntax/parser.h"

typedef struct {
    Parser *parser;
    ParsedName *result;
    NameMode mode;
    Expr *object; // after `.` or `->`
    bool is_arrow;
    Name previous; // the identifier before the last `::`
} NameReader;

static bool is_qualified(const NameReference *name) { return name->qualifier || name->qualifier_namespace; }

// The class template or partial specialization whose members a declarator with this qualifier defines.
static Decl *pattern_for(Parser *parser, Type *type) {
    Front *front = parser->front;
    type = type_expand_alias(front, type);
    if (type->kind == TYPE_CLASS || type->kind == TYPE_ENUM) return type->decl;
    if (type->kind != TYPE_SPECIALIZATION || type->base->kind != TYPE_TEMPLATE) return NULL;
    Decl *generic = type->base->decl, *partial = NULL;
    for (const TemplateHeader *header = parser->header; header && !partial; header = header->outer)
        if (header->parameters)
            partial = find_partial_specialization(front, generic, header->parameters, type->arguments);
    if (!partial && type_equivalent(front, generic->generic.entity->type, type)) return generic->generic.entity;
    if (!partial) partial = find_partial_specialization(front, generic, NULL, type->arguments);
    return partial ? partial->generic.entity : NULL;
}

Decl *name_owner(Parser *parser, const NameReference *name) {
    if (!name->qualifier) return name->qualifier_namespace;
    Decl *owner = pattern_for(parser, name->qualifier);
    if (!owner || owner->kind != DECL_CLASS) return NULL;
    return owner->state == STATE_IN_PROGRESS || class_complete(parser->front, owner, name->location) ? owner : NULL;
}

static Lookup look_in_object(NameReader *reader, LookupKind kind) {
    Front *front = reader->parser->front;
    const NameReference *name = &reader->result->reference;
    Type *type = expr_is_error(reader->object) ? NULL : expr_accessed_type(front, reader->object, reader->is_arrow);
    Decl *record = type ? class_of_type(front, type) : NULL;
    if (record && record->state == STATE_DECLARED) class_complete(front, record, name->location);
    return record ? lookup_in_class(front, record, name->name, kind) : (Lookup){.is_dependent = true};
}

static void look_up(NameReader *reader, LookupKind kind) {
    Front *front = reader->parser->front;
    NameReference *name = &reader->result->reference;
    Decl *owner = name->qualifier && reader->mode == NAME_DECLARATOR ? name_owner(reader->parser, name) : NULL;
    if (owner) {
        name->lookup = lookup_in_class(front, owner, name->name, kind);
    } else if (name->qualifier) {
        name->lookup = lookup_in_type(front, name->qualifier, name->name, kind, name->location);
    } else if (name->qualifier_namespace) {
        name->lookup = lookup_in_namespace(front, name->qualifier_namespace, name->name, kind);
    } else if (!reader->object ||
               (!(name->lookup = look_in_object(reader, kind)).found.count && kind != LOOKUP_ORDINARY)) {
        name->lookup = lookup_unqualified(front, name->name, kind);
        name->is_qualifier_implied = name->lookup.is_dependent;
        if (name->is_qualifier_implied) name->qualifier = name->lookup.naming_class->type;
    }
}

static bool names_template(const Decl *decl) {
    if (decl->kind == DECL_TEMPLATE_PARAMETER) return decl->parameter.kind == PARAMETER_TEMPLATE;
    return decl->kind == DECL_TEMPLATE;
}

// Like nvcc, does without the keyword `template` if the member of a dependent class is one in the primary template.
static bool is_likely_template(const NameReader *reader) {
    Front *front = reader->parser->front;
    const NameReference *name = &reader->result->reference;
    Type *owner = name->qualifier;
    if (!owner && reader->object && !expr_is_error(reader->object))
        owner = expr_accessed_type(front, reader->object, reader->is_arrow);
    if (!owner || front->in_system_header || !skip_angles(reader->parser->at)) return false;
    DeclList found = lookup_in_primary(front, type_expand_alias(front, owner), name->name);
    return found.count && found.items[0]->kind == DECL_TEMPLATE;
}

// Whether the `<` at the cursor begins the arguments of the name that was just looked up.
static bool opens_arguments(const NameReader *reader) {
    const NameReference *name = &reader->result->reference;
    DeclList found = name->lookup.found;
    for (uint32_t i = 0; i < found.count; i++)
        if (names_template(found.items[i]) || (found.items[i]->kind == DECL_CLASS && found.items[i]->primary))
            return true;
    if (reader->mode == NAME_TYPE || reader->mode == NAME_DECLARATOR) return true;
    if (name->lookup.is_dependent && is_likely_template(reader)) return true;
    if (name->lookup.is_dependent ||
        (found.count && (found.items[0]->kind != DECL_FUNCTION || decl_is_member(found.items[0]))))
        return false;
    // Argument-dependent lookup may find a template; and if nothing does, this gives the better message.
    return skip_angles(reader->parser->at);
}

static bool is_undeclared(const ParsedName *name) {
    const NameReference *reference = &name->reference;
    return !name->type && !reference->lookup.found.count && !reference->lookup.is_dependent && !is_qualified(reference);
}

static TemplateArgument parse_template_argument(Parser *parser) {
    Front *front = parser->front;
    if (parser->reads_symbol && parser->kind == TOKEN_AMP) return parse_symbol_address(parser);
    Cursor end;
    const ParsedName *name = token_starts_name(parser->kind) ? peek_name(parser, &end) : NULL;
    if (name && name->is_template_name && end.kind != TOKEN_LEFT_PAREN && end.kind != TOKEN_LEFT_BRACE) {
        parser_restore(parser, end);
        return argument_of_template(name->type);
    }
    if (parser->kind == TOKEN_LEFT_BRACE) return argument_of_expression(parse_braces(parser));
    if (starts_type_id(parser, TYPE_IN_ARGUMENTS)) return argument_of_type(parse_type_id(parser, PLACE_TYPE_ID));
    if (name && is_undeclared(peek_name(parser, &end)) && end.kind != TOKEN_LEFT_PAREN && end.kind != TOKEN_LESS) {
        lookup_report_failure(front, &peek_name(parser, &end)->reference);
        parser_restore(parser, end);
        return argument_of_type(front->types[TYPE_ERROR]);
    }
    return argument_of_value(front, parse_constant_expression(parser));
}

TemplateArguments *parse_template_arguments(Parser *parser) {
    Front *front = parser->front;
    context_check_stack(front->context, parser_location(parser));
    bool was_closing = parser->greater_closes, is_angled = parser->kind == TOKEN_LESS;
    uint32_t mark = argument_stack_mark(front);
    parser->greater_closes = is_angled;
    parser_advance(parser);
    while (is_angled ? !parser_at_closing_angle(parser) : parser->kind != TOKEN_RIGHT_PAREN) {
        TemplateArgument argument =
            is_angled ? parse_template_argument(parser) : argument_of_type(parse_type_id(parser, PLACE_TYPE_ID));
        if (parser->kind == TOKEN_ELLIPSIS && !(argument_holds(&argument) & (HOLDS_PACK | HOLDS_ERROR))) {
            front_error(front, parser_location(parser), "the pattern before '...' names no parameter pack");
            argument = argument_of_type(front->types[TYPE_ERROR]);
        }
        argument.is_expansion = parser_accept(parser, TOKEN_ELLIPSIS);
        argument_stack_push(front, argument);
        if (!parser_accept(parser, TOKEN_COMMA)) break;
    }
    if (is_angled)
        parser_close_angle(parser);
    else
        parser_expect(parser, TOKEN_RIGHT_PAREN);
    parser->greater_closes = was_closing;
    return argument_stack_take(front, mark);
}

static Type *parse_decltype(Parser *parser) {
    Front *front = parser->front;
    bool is_typeof = parser->kind == TOKEN_TYPEOF;
    parser_advance(parser);
    parser_expect(parser, TOKEN_LEFT_PAREN);
    Type *type;
    front->unevaluated++;
    if (parser->kind == TOKEN_AUTO && parser_next_kind(parser) == TOKEN_RIGHT_PAREN) {
        parser_advance(parser);
        type = type_auto(front, true);
    } else if (is_typeof && starts_type_id(parser, TYPE_IN_PARENTHESES)) {
        type = parse_type_id(parser, PLACE_TYPE_ID);
    } else {
        TemplateArgument operand =
            argument_of_type(type = expr_decltype(front, parse_enclosed_expression(parser, parse_expression)));
        if (is_typeof)
            type = trait_transform(front, TRAIT_REMOVE_REFERENCE, arguments_intern(front, &operand, 1),
                                   parser_location(parser));
    }
    front->unevaluated--;
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    return type;
}

// The names that the compiler knows, wherever the program has not declared them.
static void read_unknown_name(NameReader *reader) {
    static const struct {
        const char *spelling;
        TypeKind kind;
    } types[] = {{"_Float16", TYPE_FLOAT16},    {"__bf16", TYPE_BFLOAT16},   {"_Float32", TYPE_FLOAT},
                 {"_Float64", TYPE_DOUBLE},     {"_Float32x", TYPE_DOUBLE},  {"_Float64x", TYPE_LONG_DOUBLE},
                 {"__float128", TYPE_FLOAT128}, {"_Float128", TYPE_FLOAT128}};
    Parser *parser = reader->parser;
    ParsedName *result = reader->result;
    const char *spelling = name_text(parser->front->context, result->reference.name);
    if (spelling[0] != '_') return;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (!strcmp(spelling, types[i].spelling)) result->type = parser->front->types[types[i].kind];
    TypeTrait trait =
        parser->kind == TOKEN_LEFT_PAREN || parser->kind == TOKEN_LESS ? trait_find(spelling) : TRAIT_NONE;
    if (trait < TRAIT_FIRST_TRANSFORM)
        result->trait = trait;
    else
        result->type =
            trait_transform(parser->front, trait, parse_template_arguments(parser), result->reference.location);
}

// A template template parameter's own default arguments apply, not those of the template that it comes to stand for.
static TemplateArguments *with_defaults(Front *front, const TemplateParameters *parameters,
                                        TemplateArguments *written) {
    uint32_t mark = argument_stack_mark(front);
    for (uint32_t i = 0; i < written->count; i++) argument_stack_push(front, written->items[i]);
    for (uint32_t i = written->count;
         i < parameters->list.count && !(written->count && written->items[written->count - 1].is_expansion); i++) {
        TemplateArgument argument = parameters->list.items[i]->parameter.default_argument;
        if (!argument.kind || argument_holds(&argument) & HOLDS_DEPENDENT) break;
        argument_stack_push(front, argument);
    }
    return argument_stack_take(front, mark);
}

// Works out the type that the name, as far as it has been read, stands for.
static void settle_type(NameReader *reader, bool is_taken_as_type, bool has_keyword) {
    Front *front = reader->parser->front;
    ParsedName *result = reader->result;
    NameReference *name = &result->reference;
    Decl *decl = name->lookup.found.count ? name->lookup.found.items[0] : NULL;
    if (name->qualifier && type_is_error(name->qualifier)) {
        if (is_taken_as_type) result->type = name->qualifier;
        return;
    }
    if (name->lookup.is_dependent && name->qualifier &&
        (is_taken_as_type || (has_keyword && !name->arguments && reader->parser->kind != TOKEN_LEFT_PAREN))) {
        result->type = type_member(front, name->qualifier, name->name);
        result->is_template_name = has_keyword && !name->arguments;
    } else if (decl && decl_as_type(decl) && !name->lookup.is_ambiguous) {
        bool is_usable = decl_check_usable(front, decl, name->location);
        if (front->body && name->qualifier && is_usable)
            check_member_access(front, decl, name->lookup.naming_class, name->location);
        result->type = !is_usable                                                     ? front->types[TYPE_ERROR]
                       : name->arguments && decl->kind == DECL_CLASS && decl->primary ? decl->primary->type
                                                                                      : decl->type;
        result->is_template_name = is_usable && names_template(decl) && !name->arguments;
        if (decl->kind == DECL_TEMPLATE_PARAMETER && names_template(decl) && name->arguments)
            name->arguments = with_defaults(front, decl->parameter.parameters, name->arguments);
    } else {
        return;
    }
    if (name->arguments) result->type = template_apply(front, result->type, name->arguments, name->location);
}

static void make_qualifier(NameReader *reader) {
    Front *front = reader->parser->front;
    ParsedName *result = reader->result;
    NameReference *name = &result->reference;
    Decl *decl = name->lookup.found.count == 1 ? name->lookup.found.items[0] : NULL, *space = NULL;
    Type *type = result->type;
    if (decl && decl_without_alias(decl)->kind == DECL_NAMESPACE) {
        space = decl_without_alias(decl);
    } else if (!type || result->is_template_name ||
               !(type->kind == TYPE_CLASS || type->kind == TYPE_ENUM || type->holds & (HOLDS_DEPENDENT | HOLDS_ERROR) ||
                 reader->object)) {
        if (result->is_template_name)
            front_error(front, name->location, "the template %N needs arguments before '::'", name->name);
        else if (type)
            front_error(front, name->location, "%T cannot stand before '::', since it has no members", type);
        else if (decl)
            front_error(front, name->location, "%D is not a class, a namespace or an enumeration", decl);
        else
            lookup_report_failure(front, name);
        type = front->types[TYPE_ERROR];
    }
    reader->previous = name->name;
    *result = (ParsedName){.reference = {.qualifier = space ? NULL : type->unqualified, .qualifier_namespace = space}};
    parser_advance(reader->parser);
}

static bool continues_qualified(const NameReader *reader) {
    const Parser *parser = reader->parser;
    return parser->kind == TOKEN_COLON_COLON && (parser->at[1].kind != TOKEN_STAR || reader->mode == NAME_DECLARATOR);
}

static void read_conversion_name(NameReader *reader) {
    Parser *parser = reader->parser;
    Front *front = parser->front;
    NameReference *name = &reader->result->reference;
    Scope *outer = front->scope;
    Decl *context = front->context_decl, *owner = name->qualifier && !front->body ? name_owner(parser, name) : NULL;
    if (owner) front->scope = scope_new(front, SCOPE_CLASS, outer, front->context_decl = owner);
    Specifiers specifiers;
    parse_specifiers(parser, PLACE_RESULT, &specifiers);
    name->name = front->names.conversion;
    name->named_type = parse_pointer_operators(parser, specifiers.type);
    front->scope = outer;
    front->context_decl = context;
}

static void read_literal_operator_name(Parser *parser, NameReference *name) {
    Context *context = parser->front->context;
    const char *spelling = name_text(context, parser->at->spelling);
    parser_advance(parser);
    const char *suffix = spelling[2] ? "" : name_text(context, parser_expect_identifier(parser));
    name->name = name_from_string(context, arena_format(&context->arena, "operator%s%s", spelling, suffix));
}

static void read_operator_name(NameReader *reader) {
    Parser *parser = reader->parser;
    NameReference *name = &reader->result->reference;
    parser_advance(parser);
    TokenKind kind = parser->kind;
    bool is_allocation = kind == TOKEN_NEW || kind == TOKEN_DELETE;
    if (kind == TOKEN_STRING) {
        read_literal_operator_name(parser, name);
    } else if (is_allocation || kind == TOKEN_CO_AWAIT ||
               (kind >= TOKEN_FIRST_PUNCTUATOR && !token_is_keyword(kind) && kind != TOKEN_COLON_COLON)) {
        parser_advance(parser);
        bool is_array =
            is_allocation && parser->kind == TOKEN_LEFT_BRACKET && parser_next_kind(parser) == TOKEN_RIGHT_BRACKET;
        if (is_array) parser_skip_brackets(parser);
        if (kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET) parser_expect(parser, kind + 1);
        name->name = operator_name(parser->front, kind, is_array);
        reader->result->operator_token = kind;
    } else {
        read_conversion_name(reader);
    }
}

static void read_destructor_name(NameReader *reader) {
    Parser *parser = reader->parser;
    NameReference *name = &reader->result->reference;
    ParsedName inner = {.reference.location = name->location};
    NameReader type_reader = {parser, &inner, NAME_TYPE, reader->object, reader->is_arrow};
    parser_advance(parser);
    if (parser->kind == TOKEN_DECLTYPE) {
        inner.type = parse_decltype(parser);
    } else {
        inner.reference.name = parser_expect_identifier(parser);
        if (parser->kind == TOKEN_LESS) inner.reference.arguments = parse_template_arguments(parser);
        bool is_repeated = name->qualifier && (inner.reference.name == reader->previous || !reader->object);
        if (!is_repeated) look_up(&type_reader, LOOKUP_TAG);
        settle_type(&type_reader, true, false);
        if (is_repeated)
            inner.type = name->qualifier;
        else if (inner.is_template_name)
            inner.type = NULL;
    }
    name->name = parser->front->names.destructor;
    name->named_type = inner.type;
}

// Whether `object.name<...>` begins with a base class rather than a member.
static bool begins_with_base(const Parser *parser) {
    const Token *end = parser->kind == TOKEN_LESS ? skip_angles(parser->at) : NULL;
    return end && end->kind == TOKEN_COLON_COLON;
}

// In a symbol, a function may stand before `::`. Returns whether one did.
static bool read_local_type(NameReader *reader) {
    Parser *parser = reader->parser;
    NameReference *name = &reader->result->reference;
    if (parser->kind != TOKEN_LEFT_PAREN && (parser->kind != TOKEN_COLON_COLON || name->lookup.found.count))
        return false;
    if (name->qualifier && name->qualifier->kind == TYPE_CLASS && name->name == name->qualifier->decl->name)
        name->name = parser->front->names.constructor;
    look_up(reader, LOOKUP_ORDINARY);
    if (!at_local_type(parser, name)) return false;
    *reader->result = (ParsedName){.reference.location = name->location, .type = parse_local_type(parser, name)};
    return true;
}

// Reads one part of a name. Returns whether it can be a qualifier.
static bool read_part(NameReader *reader) {
    Parser *parser = reader->parser;
    NameReference *name = &reader->result->reference;
    bool has_keyword = parser_accept(parser, TOKEN_TEMPLATE),
         is_identifier = parser->kind != TOKEN_OPERATOR && parser->kind != TOKEN_TILDE;
    name->location = parser_location(parser);
    if (is_identifier)
        name->name = parser_expect_identifier(parser);
    else if (parser->kind == TOKEN_OPERATOR)
        read_operator_name(reader);
    else
        read_destructor_name(reader);
    bool is_unbound = reader->mode == NAME_DECLARATOR || (reader->object && !is_qualified(name));
    if (!name->name || (is_unbound && parser->kind != TOKEN_LESS && parser->kind != TOKEN_COLON_COLON)) return false;
    look_up(reader, is_identifier && (parser->kind == TOKEN_COLON_COLON ||
                                      (is_unbound && reader->object && begins_with_base(parser)))
                        ? LOOKUP_QUALIFIER
                        : LOOKUP_ORDINARY);
    if (!name->lookup.found.count && !is_qualified(name) && !is_unbound) read_unknown_name(reader);
    if (parser->kind == TOKEN_LESS && !reader->result->type && (has_keyword || opens_arguments(reader)))
        name->arguments = parse_template_arguments(parser);
    if (parser->reads_symbol && read_local_type(reader)) return continues_qualified(reader);
    bool is_qualifier = is_identifier && continues_qualified(reader);
    if (is_qualifier || (!is_unbound && is_identifier && reader->mode != NAME_USING))
        settle_type(reader, is_qualifier || reader->mode == NAME_TYPE, has_keyword);
    else if (is_unbound)
        name->lookup = (Lookup){0};
    return is_qualifier;
}

static void read_name(NameReader *reader) {
    Parser *parser = reader->parser;
    ParsedName *result = reader->result;
    NameReference *name = &result->reference;
    *result = (ParsedName){.reference.location = parser_location(parser)};
    if (reader->mode != NAME_USING && parser_accept(parser, TOKEN_TYPENAME)) reader->mode = NAME_TYPE;
    if (parser_accept(parser, TOKEN_COLON_COLON)) {
        name->qualifier_namespace = parser->front->global;
    } else if (parser->kind == TOKEN_DECLTYPE || parser->kind == TOKEN_TYPEOF) {
        result->type = parse_decltype(parser);
        if (!continues_qualified(reader)) return;
        make_qualifier(reader);
    }
    while (!(result->is_member_pointer = parser->kind == TOKEN_STAR && name->qualifier) && read_part(reader))
        make_qualifier(reader);
    if (!name->qualifier || result->is_member_pointer) return;
    if (reader->mode == NAME_USING && name->name == reader->previous) name->name = parser->front->names.constructor;
    // `A::A(` is a constructor, not a type.
    if (reader->mode == NAME_ORDINARY && result->type == name->qualifier && name->name == reader->previous &&
        parser->kind == TOKEN_LEFT_PAREN)
        result->type = NULL;
}

static int find_peeked(const Parser *parser) {
    for (int i = 0; i < PEEKED_NAME_COUNT; i++)
        if (parser->peeked_at[i] == parser->at) return i;
    return -1;
}

const ParsedName *peek_name(Parser *parser, Cursor *end) {
    int index = find_peeked(parser);
    if (index < 0) {
        Cursor start = parser->cursor;
        ParsedName name;
        read_name(&(NameReader){parser, &name, NAME_ORDINARY});
        index = (int)(parser->next_peeked++ % PEEKED_NAME_COUNT);
        parser->peeked_at[index] = start.at;
        parser->peeked[index].name = name;
        parser->peeked[index].end = parser->cursor;
        parser_restore(parser, start);
    }
    *end = parser->peeked[index].end;
    return &parser->peeked[index].name;
}

void parse_name(Parser *parser, NameMode mode, ParsedName *name) {
    int index = mode == NAME_ORDINARY ? find_peeked(parser) : -1;
    if (index < 0) {
        read_name(&(NameReader){parser, name, mode});
        return;
    }
    *name = parser->peeked[index].name;
    parser_restore(parser, parser->peeked[index].end);
}

void parse_member_name(Parser *parser, Expr *object, bool is_arrow, ParsedName *name) {
    read_name(&(NameReader){parser, name, NAME_ORDINARY, object, is_arrow});
}

Decl *name_as_concept(const ParsedName *name) {
    DeclList found = name->reference.lookup.found;
    return found.count == 1 && decl_entity(found.items[0])->kind == DECL_CONCEPT ? found.items[0] : NULL;
}

Type *parse_type_name(Parser *parser) {
    Front *front = parser->front;
    ParsedName name;
    parse_name(parser, NAME_TYPE, &name);
    if (name.type) return name.type;
    Lookup lookup = name.reference.lookup;
    if (!lookup.found.count || lookup.is_ambiguous) {
        lookup_report_failure(front, &name.reference);
    } else {
        front_error(front, name.reference.location, "%D is not a type", lookup.found.items[0]);
        front_note(front, lookup.found.items[0]->location, "it is declared here");
    }
    return front->types[TYPE_ERROR];
}
