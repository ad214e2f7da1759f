// Declaration specifiers. The keywords of fundamental types are counted in one word, which a table then looks up.
#include "front/syntax/parser.h"

enum {
    WORD_VOID = 1 << 0,
    WORD_BOOL = 1 << 2,
    WORD_CHAR = 1 << 4,
    WORD_SHORT = 1 << 6,
    WORD_INT = 1 << 8,
    WORD_LONG = 1 << 10,
    WORD_INT128 = 1 << 12,
    WORD_FLOAT = 1 << 14,
    WORD_DOUBLE = 1 << 16,
    WORD_SIGNED = 1 << 18,
    WORD_UNSIGNED = 1 << 20,
    WORD_CHAR8 = 1 << 22,
    WORD_CHAR16 = 1 << 24,
    WORD_CHAR32 = 1 << 26,
    WORD_WCHAR = 1 << 28,
};

static const uint32_t token_words[TOKEN_KIND_COUNT] = {
    [TOKEN_VOID] = WORD_VOID,       [TOKEN_BOOL] = WORD_BOOL,         [TOKEN_CHAR] = WORD_CHAR,
    [TOKEN_SHORT] = WORD_SHORT,     [TOKEN_INT] = WORD_INT,           [TOKEN_LONG] = WORD_LONG,
    [TOKEN_INT128] = WORD_INT128,   [TOKEN_FLOAT] = WORD_FLOAT,       [TOKEN_DOUBLE] = WORD_DOUBLE,
    [TOKEN_SIGNED] = WORD_SIGNED,   [TOKEN_UNSIGNED] = WORD_UNSIGNED, [TOKEN_CHAR8_T] = WORD_CHAR8,
    [TOKEN_CHAR16_T] = WORD_CHAR16, [TOKEN_CHAR32_T] = WORD_CHAR32,   [TOKEN_WCHAR_T] = WORD_WCHAR,
};

static TypeKind kind_of_words(uint32_t words) {
    bool is_unsigned = words & WORD_UNSIGNED;
    uint32_t rest = words - (is_unsigned ? WORD_UNSIGNED : words & WORD_SIGNED);
    switch (rest) {
    case WORD_CHAR: return is_unsigned ? TYPE_UNSIGNED_CHAR : rest == words ? TYPE_CHAR : TYPE_SIGNED_CHAR;
    case WORD_SHORT:
    case WORD_SHORT + WORD_INT: return TYPE_SHORT + is_unsigned;
    case 0:
    case WORD_INT: return TYPE_INT + is_unsigned;
    case WORD_LONG:
    case WORD_LONG + WORD_INT: return TYPE_LONG + is_unsigned;
    case 2 * WORD_LONG:
    case 2 * WORD_LONG + WORD_INT: return TYPE_LONG_LONG + is_unsigned;
    case WORD_INT128: return TYPE_INT128 + is_unsigned;
    default: break;
    }
    switch (words) {
    case WORD_VOID: return TYPE_VOID;
    case WORD_BOOL: return TYPE_BOOL;
    case WORD_FLOAT: return TYPE_FLOAT;
    case WORD_DOUBLE: return TYPE_DOUBLE;
    case WORD_LONG + WORD_DOUBLE: return TYPE_LONG_DOUBLE;
    case WORD_CHAR8: return TYPE_CHAR8;
    case WORD_CHAR16: return TYPE_CHAR16;
    case WORD_CHAR32: return TYPE_CHAR32;
    case WORD_WCHAR: return TYPE_WCHAR;
    default: return TYPE_ERROR;
    }
}

static unsigned qualifier_of(TokenKind kind) {
    return kind == TOKEN_CONST      ? QUALIFIER_CONST
           : kind == TOKEN_VOLATILE ? QUALIFIER_VOLATILE
           : kind == TOKEN_RESTRICT ? QUALIFIER_RESTRICT
                                    : 0;
}

unsigned parse_qualifiers(Parser *parser) {
    unsigned qualifiers = 0;
    for (unsigned one; (one = qualifier_of(parser->kind)); parser_advance(parser)) qualifiers |= one;
    return qualifiers;
}

static bool *flag_for(Specifiers *specifiers, TokenKind kind) {
    switch (kind) {
    case TOKEN_TYPEDEF: return &specifiers->is_typedef;
    case TOKEN_STATIC: return &specifiers->is_static;
    case TOKEN_EXTERN: return &specifiers->is_extern;
    case TOKEN_INLINE: return &specifiers->is_inline;
    case TOKEN_CONSTEXPR: return &specifiers->is_constexpr;
    case TOKEN_CONSTEVAL: return &specifiers->is_consteval;
    case TOKEN_VIRTUAL: return &specifiers->is_virtual;
    case TOKEN_EXPLICIT: return &specifiers->is_explicit;
    case TOKEN_FRIEND: return &specifiers->is_friend;
    case TOKEN_MUTABLE: return &specifiers->is_mutable;
    case TOKEN_THREAD_LOCAL: return &specifiers->is_thread_local;
    default: return NULL;
    }
}

static void parse_explicit_condition(Parser *parser, Specifiers *specifiers) {
    parser_advance(parser);
    Expr *condition = parse_whole_constant(parser);
    if (expr_is_dependent(condition))
        specifiers->explicit_condition = condition;
    else
        value_of_condition(parser->front, condition, &specifiers->is_explicit);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
}

// Whether the name at the cursor, which names a type, begins a constructor or a deduction guide.
static bool begins_declarator(Parser *parser, const Specifiers *specifiers, const ParsedName *name, Cursor end) {
    if (specifiers->place > PLACE_CLASS || specifiers->is_typedef) return false;
    const Token *open = skip_attributes(end.at);
    if (open->kind != TOKEN_LEFT_PAREN || skip_pointer_operator(open + 1)) return false;
    if (name->is_template_name) return true;
    if (specifiers->place != PLACE_CLASS || specifiers->is_friend ||
        parser->at->spelling != parser->front->context_decl->name)
        return false;
    // `T (name)(...)` declares a member that returns T.
    return name->reference.name == parser->at->spelling && skip_brackets(open)->kind != TOKEN_LEFT_PAREN;
}

// Returns false if the name is not a specifier.
static bool parse_named_specifier(Parser *parser, Specifiers *specifiers) {
    Front *front = parser->front;
    Cursor end;
    const ParsedName *name = peek_name(parser, &end);
    if (name->type) {
        if (begins_declarator(parser, specifiers, name, end)) return false;
        specifiers->type = name->type;
        const Lookup *lookup = &name->reference.lookup;
        specifiers->named = lookup->found.count ? lookup->found.items[0] : NULL;
        specifiers->naming_class = name->reference.qualifier ? lookup->naming_class : NULL;
        parser_restore(parser, end);
        if (parser->kind == TOKEN_LESS && !type_is_error(specifiers->type) && specifiers->place <= PLACE_PARAMETER &&
            skip_angles(parser->at)) {
            front_error(front, parser_location(parser), "%T is not a template", specifiers->type);
            parser_give_up(parser);
        }
    } else if (name_as_concept(name)) {
        specifiers->constraint = arena_copy(&front->context->arena, &name->reference, sizeof(NameReference));
        parser_restore(parser, end);
    } else if (specifiers->place <= PLACE_CLASS && name_is_followed_by_parameters(parser->at)) {
        return false;
    } else {
        bool is_implied = specifiers->place != PLACE_BLOCK || !name->reference.lookup.is_dependent;
        if (!is_implied)
            front_error(front, parser_location(parser), "'typename' is needed before the dependent name %N",
                        name->reference.name);
        if (name->reference.qualifier && type_is_error(name->reference.qualifier)) {
            specifiers->type = name->reference.qualifier;
            parser_restore(parser, end);
        } else {
            specifiers->type = parse_type_name(parser);
        }
    }
    return true;
}

typedef struct {
    uint32_t words;
    unsigned qualifiers;
    bool is_complex;
} TypeWords;

static bool parse_specifier(Parser *parser, Specifiers *specifiers, TypeWords *type) {
    Front *front = parser->front;
    TokenKind kind = parser->kind;
    bool has_type = specifiers->type || type->words, *flag;
    if (parser_at_word(parser, front->names.noinline)) {
        specifiers->attributes.flags |= ATTRIBUTE_IS_NOINLINE;
    } else if (token_starts_name(kind)) {
        return !has_type && parse_named_specifier(parser, specifiers);
    } else if (token_words[kind]) {
        if (specifiers->tag) return false;
        type->words += (type->words & 3 * token_words[kind]) == 3 * token_words[kind] ? 0 : token_words[kind];
    } else if (qualifier_of(kind)) {
        type->qualifiers |= qualifier_of(kind);
    } else if (parser_at_attribute(parser)) {
        parse_attributes(parser, &specifiers->attributes);
        return true;
    } else if ((flag = flag_for(specifiers, kind))) {
        if (specifiers->place >= PLACE_ALIAS) return false;
        *flag = true;
        parser_advance(parser);
        if (kind == TOKEN_EXPLICIT && parser->kind == TOKEN_LEFT_PAREN) parse_explicit_condition(parser, specifiers);
        return true;
    } else if (kind == TOKEN_STRUCT || kind == TOKEN_CLASS || kind == TOKEN_UNION || kind == TOKEN_ENUM) {
        if (has_type) return false;
        specifiers->type = (kind == TOKEN_ENUM ? parse_enum_specifier : parse_class_specifier)(parser, specifiers);
        return true;
    } else if (kind == TOKEN_AUTO && !has_type) {
        specifiers->type = type_auto(front, false);
    } else if (kind == TOKEN_COMPLEX) {
        type->is_complex = true;
    } else if (kind != TOKEN_REGISTER && kind != TOKEN_EXTENSION && kind != TOKEN_CONSTINIT) {
        return false;
    }
    parser_advance(parser);
    return true;
}

void parse_specifiers(Parser *parser, Place place, Specifiers *specifiers) {
    Front *front = parser->front;
    *specifiers = (Specifiers){place, parser_location(parser)};
    TypeWords type = {0};
    while (parse_specifier(parser, specifiers, &type)) continue;
    if (type.words) {
        TypeKind kind = specifiers->type ? TYPE_ERROR : kind_of_words(type.words);
        if (kind == TYPE_ERROR && !(specifiers->type && type_is_error(specifiers->type)))
            front_error(front, specifiers->location, "these type specifiers cannot be combined");
        specifiers->type = front->types[kind];
    }
    if (!specifiers->type && place > PLACE_CLASS) {
        parser_expected(parser, "a type");
        specifiers->type = front->types[TYPE_ERROR];
    }
    if (specifiers->is_static + specifiers->is_extern + specifiers->is_typedef + specifiers->is_mutable > 1)
        front_error(front, specifiers->location,
                    "only one of 'static', 'extern', 'typedef' and 'mutable' can be given");
    if (!specifiers->type) return;
    if (type.is_complex) specifiers->type = type_complex(front, specifiers->location, specifiers->type);
    specifiers->type = type_qualified(front, specifiers->type, type.qualifiers);
}

Type *parse_simple_type(Parser *parser) {
    uint32_t word = token_words[parser->kind];
    parser_advance(parser);
    return word ? parser->front->types[kind_of_words(word)] : type_auto(parser->front, false);
}
