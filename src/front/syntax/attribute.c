// Attributes in all their spellings, CUDA's qualifiers among them. One that the table lacks is passed over.
#include "builtin/builtin.h"
#include "front/front.h"
#include "front/syntax/parser.h"
#include "pp/literal.h"

typedef enum { OPERANDS_IGNORED, OPERANDS_VALUES, OPERANDS_VECTOR_SIZE, OPERANDS_ABI_TAG, OPERANDS_MODE } OperandForm;

typedef struct {
    const char *name;
    uint32_t flag;
    uint32_t standard; // what __has_cpp_attribute says, if it is a standard one
    uint8_t form;      // OperandForm
    uint8_t first_value, value_count;
} AttributeRow;

static const AttributeRow attribute_rows[] = {
    {"device", ATTRIBUTE_IS_DEVICE},
    {"host", ATTRIBUTE_IS_HOST},
    {"global", ATTRIBUTE_IS_GLOBAL},
    {"shared", ATTRIBUTE_IS_SHARED},
    {"constant", ATTRIBUTE_IS_CONSTANT},
    {"managed", ATTRIBUTE_IS_MANAGED},
    {"grid_constant", ATTRIBUTE_IS_GRID_CONSTANT},
    {"always_inline", ATTRIBUTE_IS_FORCEINLINE},
    {"noinline", ATTRIBUTE_IS_NOINLINE},
    {"noreturn", ATTRIBUTE_IS_NORETURN, 200809},
    {"packed", ATTRIBUTE_IS_PACKED},
    {"weak", ATTRIBUTE_IS_WEAK},
    {"used", ATTRIBUTE_IS_USED},
    {"deprecated", ATTRIBUTE_IS_DEPRECATED, 201309},
    {"maybe_unused", ATTRIBUTE_IS_UNUSED, 201603},
    {"unused", ATTRIBUTE_IS_UNUSED},
    {"mode", 0, 0, OPERANDS_MODE},
    {"cleanup", ATTRIBUTE_IS_CLEANED_UP},
    {"no_unique_address", ATTRIBUTE_IS_OVERLAPPING, 201803},
    {"aligned", 0, 0, OPERANDS_VALUES, ATTRIBUTE_ALIGNMENT, 1},
    {"launch_bounds", 0, 0, OPERANDS_VALUES, ATTRIBUTE_MAX_THREADS, 3},
    {"maxnreg", 0, 0, OPERANDS_VALUES, ATTRIBUTE_MAX_REGISTERS, 1},
    {"cluster_dims", 0, 0, OPERANDS_VALUES, ATTRIBUTE_CLUSTER_X, 3},
    {"vector_size", 0, 0, OPERANDS_VECTOR_SIZE},
    {"abi_tag", 0, 0, OPERANDS_ABI_TAG},
    // These change nothing, but programs ask for them.

    {"fallthrough", 0, 201603},
    {"likely", 0, 201803},
    {"unlikely", 0, 201803},
    {"nodiscard", 0, 201907},
    {"const"},
    {"pure"},
    {"visibility"},
    {"nothrow"},
    {"nonnull"},
    {"may_alias"},
    {"warn_unused_result"},
};

enum { DEFAULT_ALIGNMENT = 16 };

// As `word` or as `__word__`.
static bool is_spelled(Context *context, Name name, const char *word) {
    const char *text = name_text(context, name);
    size_t length = name_length(context, name);
    if (length > 4 && text[0] == '_' && text[1] == '_' && text[length - 2] == '_' && text[length - 1] == '_') {
        text += 2;
        length -= 4;
    }
    return word[0] == text[0] && !strncmp(word, text, length) && !word[length];
}

static const AttributeRow *find_row(Context *context, Name name) {
    for (size_t i = 0; i < COUNT_OF(attribute_rows); i++)
        if (is_spelled(context, name, attribute_rows[i].name)) return &attribute_rows[i];
    return NULL;
}

long front_has_feature(Context *context, PpQuery query, Name scope, Name name) {
    const char *text = name_text(context, name);
    if (query == PP_HAS_BUILTIN) {
        if (trait_find(text) || expr_is_special_builtin(text) || !strcmp(text, "__builtin_offsetof") ||
            !strcmp(text, "__builtin_bit_cast"))
            return 1;
        return !strncmp(text, "__", 2) &&
               builtin_find(BUILTIN_GLOBAL, text, name_length(context, name), !context->options->runtime_compilation)
                   .text;
    }
    const AttributeRow *row = find_row(context, name);
    if (!row) return 0;
    if (query == PP_HAS_CPP_ATTRIBUTE && !scope) return row->standard;
    return !scope || is_spelled(context, scope, "gnu");
}

static Attributes *values_of(Front *front, ParsedAttributes *attributes) {
    // The specifiers' attributes are shared by their declarators, so a change is made to a copy.
    Attributes *values = front_new(front, Attributes);
    if (attributes->values) *values = *attributes->values;
    return attributes->values = values;
}

void inherit_alignment(Front *front, ParsedAttributes *attributes, const Specifiers *specifiers, Type *declared) {
    AttributeValue alignment = typedef_alignment(specifiers->named);
    if ((alignment.value || alignment.expr) &&
        type_innermost_element(declared)->unqualified == type_innermost_element(specifiers->type)->unqualified)
        values_of(front, attributes)->values[ATTRIBUTE_TYPE_ALIGNMENT] = alignment;
}

static void raise_alignment(Front *front, ParsedAttributes *attributes, uint32_t alignment) {
    AttributeValue *slot = &values_of(front, attributes)->values[ATTRIBUTE_ALIGNMENT];
    slot->value = MAX(slot->value, alignment);
}

// Dependent alignments wait in a list, since there may be several.
static void add_operand(Front *front, ParsedAttributes *attributes, AttributeValueKind kind, Expr *operand) {
    Attributes *values = values_of(front, attributes);
    operand = check_expanded(front, operand);
    if (kind == ATTRIBUTE_ALIGNMENT && expr_is_dependent(operand)) {
        Expr *items[] = {operand, values->values[kind].expr};
        operand = expr_braces(front, operand->location, (ExprList){items, items[1] ? 2 : 1});
    }
    attribute_set_value(front, values, kind, operand);
}

Name parse_string(Parser *parser) {
    const Token *first = parser->at;
    uint32_t count = 0;
    for (; parser->kind == TOKEN_STRING && parser->at == first + count; count++) parser_advance(parser);
    StringLiteral string;
    if (!count) parser_expected(parser, "a string literal");
    if (!count || !literal_read_string(parser->front->context, first, count, &string)) return 0;
    return name_intern(parser->front->context, string.bytes, (size_t)string.length * string.unit_size);
}

static uint32_t parse_integer_mode(Parser *parser) {
    static const struct {
        const char *name;
        uint32_t size;
    } modes[] = {{"QI", 1}, {"byte", 1}, {"HI", 2}, {"SI", 4}, {"DI", 8}, {"word", 8}, {"pointer", 8}, {"TI", 16}};
    SourceLocation location = parser_location(parser);
    Name name = parser_expect_identifier(parser);
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (is_spelled(parser->front->context, name, modes[i].name)) return modes[i].size;
    front_error(parser->front, location, "the mode %N is not supported", name);
    return 0;
}

static void parse_operands(Parser *parser, const AttributeRow *row, ParsedAttributes *attributes) {
    Front *front = parser->front;
    parser_advance(parser);
    for (unsigned i = 0; parser->kind != TOKEN_RIGHT_PAREN && parser->kind != TOKEN_END; i++) {
        if (i) parser_expect(parser, TOKEN_COMMA);
        if (row->form == OPERANDS_MODE) {
            attributes->integer_size = parse_integer_mode(parser);
            continue;
        }
        if (row->form == OPERANDS_ABI_TAG) {
            Name tag = parse_string(parser);
            if (!i) values_of(front, attributes)->abi_tag = tag;
            continue;
        }
        Expr *operand = parse_enclosed_expression(parser, parse_constant_expression);
        uint64_t size;
        if (row->form == OPERANDS_VECTOR_SIZE)
            attributes->vector_size = value_of_size(front, operand, "the vector's size", &size) ? (uint32_t)size : 0;
        else if (i < row->value_count)
            add_operand(front, attributes, row->first_value + i, operand);
        else
            front_error(front, operand->location, "too many operands for '%s'", row->name);
    }
    parser_expect(parser, TOKEN_RIGHT_PAREN);
}

static const AttributeRow *known_row(Front *front, Name name) {
    uint64_t *known = map_slot(&front->context->arena, &front->tables->attribute_kinds, name + 1);
    if (!*known) *known = (uintptr_t)find_row(front->context, name) + 1;
    return (const AttributeRow *)(uintptr_t)(*known - 1);
}

// In double brackets, all but the standard ones need the scope `gnu`, of their own or from a `using`.
static void parse_attribute(Parser *parser, ParsedAttributes *attributes, bool is_gnu) {
    Front *front = parser->front;
    if (parser->kind != TOKEN_IDENTIFIER && !token_is_keyword(parser->kind)) return;
    Name name = parser->at->spelling;
    parser_advance(parser);
    if (parser_accept(parser, TOKEN_COLON_COLON)) {
        is_gnu = is_spelled(front->context, name, "gnu");
        name = parser->at->spelling;
        parser_advance(parser);
    }
    const AttributeRow *row = known_row(front, name);
    if (row && !is_gnu && !row->standard) row = NULL;
    if (row) attributes->flags |= row->flag;
    if (parser->kind == TOKEN_LEFT_PAREN) {
        if (row && row->form)
            parse_operands(parser, row, attributes);
        else
            parser_skip_brackets(parser);
    } else if (row && row->form == OPERANDS_VALUES && row->first_value == ATTRIBUTE_ALIGNMENT) {
        raise_alignment(front, attributes, DEFAULT_ALIGNMENT);
    }
}

static void parse_alignas(Parser *parser, ParsedAttributes *attributes) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    parser_expect(parser, TOKEN_LEFT_PAREN);
    Expr *operand = starts_type_id(parser, TYPE_IN_PARENTHESES)
                        ? expr_query(front, location, QUERY_ALIGNOF, parse_type_id(parser, PLACE_TYPE_ID), NULL)
                        : parse_enclosed_expression(parser, parse_constant_expression);
    if (parser_accept(parser, TOKEN_ELLIPSIS)) operand = expr_expansion(front, location, operand);
    add_operand(front, attributes, ATTRIBUTE_ALIGNMENT, operand);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
}

void parse_attributes(Parser *parser, ParsedAttributes *attributes) {
    while (parser_at_attribute(parser)) {
        TokenKind keyword = parser->kind, open = keyword == TOKEN_LEFT_BRACKET ? keyword : TOKEN_LEFT_PAREN;
        if (keyword != TOKEN_LEFT_BRACKET) parser_advance(parser);
        if (keyword == TOKEN_ALIGNAS) {
            parse_alignas(parser, attributes);
            continue;
        }
        int depth = keyword == TOKEN_DECLSPEC ? 1 : 2;
        for (int i = 0; i < depth; i++) parser_expect(parser, open);
        Name scope = parser_accept(parser, TOKEN_USING) ? parser_expect_identifier(parser) : 0;
        if (scope) parser_expect(parser, TOKEN_COLON);
        bool is_gnu = keyword != TOKEN_LEFT_BRACKET || (scope && is_spelled(parser->front->context, scope, "gnu"));
        do parse_attribute(parser, attributes, is_gnu);
        while (parser_accept(parser, TOKEN_COMMA) || parser->kind == TOKEN_IDENTIFIER);
        for (int i = 0; i < depth; i++) parser_expect(parser, open + 1);
    }
}

void parse_ignored_attributes(Parser *parser) {
    if (parser_at_attribute(parser)) parser_seek(parser, skip_attributes(parser->at));
}

void parse_asm_label(Parser *parser, ParsedAttributes *attributes) {
    if (!parser_accept(parser, TOKEN_ASM)) return;
    parser_expect(parser, TOKEN_LEFT_PAREN);
    values_of(parser->front, attributes)->label = parse_string(parser);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
}

static MemorySpace memory_space(Front *front, const Decl *decl, uint32_t flags) {
    uint32_t named = flags & (ATTRIBUTE_IS_SHARED | ATTRIBUTE_IS_CONSTANT | ATTRIBUTE_IS_MANAGED);
    if (named & (named - 1))
        front_error(front, decl->location, "a variable can be only one of __shared__, __constant__ and __managed__");
    if (flags & ATTRIBUTE_IS_GLOBAL) front_error(front, decl->location, "only a function can be __global__");
    if (named)
        return named & ATTRIBUTE_IS_SHARED     ? MEMORY_SHARED
               : named & ATTRIBUTE_IS_CONSTANT ? MEMORY_CONSTANT
                                               : MEMORY_MANAGED;
    return flags & ATTRIBUTE_IS_DEVICE ? MEMORY_DEVICE : MEMORY_DEFAULT;
}

void apply_attributes(Parser *parser, Decl *decl, const ParsedAttributes *attributes) {
    Front *front = parser->front;
    uint32_t flags = attributes->flags;
    if (attributes->values) merge_attributes(front, decl, attributes->values);
    if (!flags) return;
    decl->is_packed |= (flags & ATTRIBUTE_IS_PACKED) != 0;
    decl->is_weak |= (flags & ATTRIBUTE_IS_WEAK) != 0;
    decl->is_deprecated |= (flags & ATTRIBUTE_IS_DEPRECATED) != 0;
    decl->is_used |= (flags & ATTRIBUTE_IS_USED) != 0;
    decl->is_referenced |= (flags & (ATTRIBUTE_IS_UNUSED | ATTRIBUTE_IS_USED | ATTRIBUTE_IS_CLEANED_UP)) != 0;
    if (decl->kind == DECL_VARIABLE) {
        decl->variable.memory = memory_space(front, decl, flags);
        if (flags & ATTRIBUTE_IS_CLEANED_UP && is_device_code(decl_enclosing(front->context_decl, DECL_FUNCTION)))
            front_warning(front, decl->location, "the attribute 'cleanup' has no effect in device code, as with nvcc");
        return;
    }
    if (flags & (ATTRIBUTE_IS_SHARED | ATTRIBUTE_IS_CONSTANT | ATTRIBUTE_IS_MANAGED))
        front_error(front, decl->location, "only a variable can be __shared__, __constant__ or __managed__");
    if (decl->kind == DECL_FIELD) decl->field.has_no_unique_address = flags & ATTRIBUTE_IS_OVERLAPPING;
    if (decl->kind == DECL_PARAMETER) decl->variable.is_grid_constant = flags & ATTRIBUTE_IS_GRID_CONSTANT;
    if (decl->kind != DECL_FUNCTION) return;
    decl->function.space = flags & (SPACE_HOST | SPACE_DEVICE | SPACE_GLOBAL);
    decl->function.is_forceinline = flags & ATTRIBUTE_IS_FORCEINLINE;
    decl->function.is_noinline = flags & ATTRIBUTE_IS_NOINLINE;
    decl->function.is_noreturn = flags & ATTRIBUTE_IS_NORETURN;
}
