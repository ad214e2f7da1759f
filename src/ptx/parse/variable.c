// Parses the declarations of registers, variables and parameters, and lays out initial values as bytes.
#include "ptx/parse/parser.h"

// Bounds the memory that a few characters of a nested initializer can ask for, and keeps sizes from overflowing.
#define INITIALIZER_SIZE_LIMIT ((uint64_t)1 << 30)
#define VARIABLE_SIZE_LIMIT ((uint64_t)1 << 48)

typedef struct {
    PtxType type;
    uint32_t vector, alignment;
    bool is_managed;
} Element;

typedef Array(uint64_t) Extents;

// The state space that the current token names, if any; `.reg` is not one.
static PtxModifier ptx_space_of_token(const PtxParser *parser) {
    PtxText text = parser->token.text;
    if (parser->token.kind != PTX_TOKEN_DIRECTIVE) return PTX_MOD_NONE;
    if (ptx_text_is(text, ".param")) return PTX_MOD_PARAM;
    PtxModifier modifier = ptx_find_modifier(text.start + 1, text.length - 1);
    return ptx_modifiers[modifier].class == PTX_CLASS_SPACE ? modifier : PTX_MOD_NONE;
}

static uint32_t parse_alignment(PtxParser *parser) {
    const char *where = parser->token.text.start;
    uint64_t alignment = ptx_expect_integer(parser);
    if (!bits_is_power_of_two(alignment) || alignment > UINT32_MAX) ptx_fail_at(parser, where, "invalid alignment");
    return (uint32_t)alignment;
}

// Everything between the state space and the name.
static Element parse_element(PtxParser *parser) {
    Element element = {.vector = 1};
    while (parser->token.kind == PTX_TOKEN_DIRECTIVE) {
        PtxText text = parser->token.text;
        ptx_advance(parser);
        if (ptx_text_is(text, ".align")) {
            element.alignment = parse_alignment(parser);
        } else if (ptx_text_is(text, ".v2") || ptx_text_is(text, ".v4")) {
            element.vector = (uint32_t)(text.start[2] - '0');
        } else if (ptx_text_is(text, ".attribute")) {
            ptx_expect(parser, '(');
            element.is_managed = ptx_accept_word(parser, ".managed");
            ptx_expect(parser, ')');
        } else if (ptx_text_is(text, ".ptr")) { // describes what a parameter points to, which is only a hint
            if (ptx_space_of_token(parser)) ptx_advance(parser);
            if (ptx_accept_word(parser, ".align")) parse_alignment(parser);
        } else {
            element.type = ptx_find_type(text.start + 1, text.length - 1);
            if (!element.type) ptx_fail_at(parser, text.start, "unknown type '%.*s'", (int)text.length, text.start);
        }
    }
    if (!element.type) ptx_fail_expecting(parser, "a type");
    return element;
}

void ptx_parse_registers(PtxParser *parser) {
    Element element = parse_element(parser);
    do {
        PtxText name = ptx_expect_word(parser);
        if (element.vector > 1) {
            uint32_t base = parser->operand_stack.count;
            for (uint32_t i = 0; i < element.vector; i++)
                array_push(parser->arena, &parser->operand_stack, ptx_new_register(parser, element.type));
            ptx_bind(parser, name, ptx_pop_operands(parser, PTX_OPERAND_VECTOR, base));
        } else if (ptx_accept(parser, '<')) {
            ptx_bind_range(parser, name, ptx_expect_integer(parser), element.type);
            ptx_expect(parser, '>');
        } else {
            ptx_bind(parser, name, ptx_new_register(parser, element.type));
        }
    } while (ptx_accept(parser, ','));
    ptx_expect(parser, ';');
}

static uint32_t size_of_type(PtxType type) { return (ptx_types[type].bits + 7U) / 8; }

// The name and its extents. An extent that is left out is 0.
static PtxVariable parse_declarator(PtxParser *parser, PtxModifier space, Element element, Extents *extents) {
    uint32_t size = size_of_type(element.type) * element.vector;
    PtxVariable variable = {.name = ptx_expect_word(parser),
                            .space = space,
                            .type = element.type,
                            .is_array = parser->token.kind == '[',
                            .is_managed = element.is_managed,
                            .alignment = MAX(element.alignment, MAX(size, 1)),
                            .size = size,
                            .function = parser->function};
    while (ptx_accept(parser, '[')) {
        uint64_t extent = parser->token.kind == ']' && !extents->count ? 0 : ptx_parse_constant(parser).bits;
        if (__builtin_mul_overflow(variable.size, extent, &variable.size) ||
            MAX(variable.size, extent) > VARIABLE_SIZE_LIMIT)
            ptx_fail_at(parser, variable.name.start, "the array is too large");
        array_push(parser->arena, extents, extent);
        ptx_expect(parser, ']');
    }
    if (element.vector > 1) array_push(parser->arena, extents, element.vector);
    return variable;
}

static PtxVariable *add_variable(PtxParser *parser, PtxVariable declared) {
    PtxVariable *variable = arena_copy(parser->arena, &declared, sizeof declared);
    variable->index = parser->module->variable_count++;
    return variable;
}

PtxVariable *ptx_parse_parameter(PtxParser *parser) {
    bool is_register = ptx_accept_word(parser, ".reg");
    if (!is_register && !ptx_accept_word(parser, ".param")) ptx_fail_expecting(parser, "a parameter");
    Element element = parse_element(parser);
    PtxModifier space = is_register ? PTX_MOD_NONE : PTX_MOD_PARAM;
    PtxVariable *variable = add_variable(parser, parse_declarator(parser, space, element, &(Extents){0}));
    PtxOperand meaning = {.kind = PTX_OPERAND_VARIABLE, .variable = variable};
    if (is_register) {
        if (variable->is_array) ptx_fail_at(parser, variable->name.start, "a register cannot be an array");
        meaning = ptx_new_register(parser, element.type);
        variable->reg = meaning.index;
    }
    ptx_bind(parser, variable->name, meaning);
    return variable;
}

static PtxRelocation parse_address(PtxParser *parser, uint64_t offset) {
    PtxRelocation relocation = {.offset = offset, .is_generic = ptx_accept_word(parser, "generic")};
    if (relocation.is_generic) ptx_expect(parser, '(');
    const char *where = parser->token.text.start;
    PtxOperand target = ptx_parse_name(parser);
    if (target.kind == PTX_OPERAND_VARIABLE)
        relocation.variable = target.variable;
    else if (target.kind == PTX_OPERAND_FUNCTION)
        relocation.function = target.function;
    else
        ptx_fail_at(parser, where, "expected a variable or a function");
    if (relocation.is_generic) ptx_expect(parser, ')');
    relocation.addend = ptx_parse_offset(parser);
    return relocation;
}

static void parse_scalar_value(PtxParser *parser, PtxVariable *variable, Text *data) {
    uint64_t bits[2] = {0};
    if (ptx_at_name(parser)) {
        array_push(parser->arena, &variable->relocations, parse_address(parser, data->length));
    } else {
        PtxOperand value = ptx_parse_constant(parser);
        if (ptx_accept(parser, '(')) { // an unaligned address comes a byte at a time: 0xFF(a), 0xFF00(a), ...
            PtxRelocation relocation = parse_address(parser, data->length);
            if (value.bits == 0xFF) array_push(parser->arena, &variable->relocations, relocation);
            ptx_expect(parser, ')');
        } else {
            bits[0] = ptx_immediate_bits(&value, variable->type);
        }
    }
    text_add_bytes(data, bits, size_of_type(variable->type));
    parser->context->work++;
}

static void parse_value(PtxParser *parser, PtxVariable *variable, Text *data, const uint64_t *extents, uint32_t rank) {
    if (!rank) {
        parse_scalar_value(parser, variable, data);
        return;
    }
    context_check_stack(parser->context, 0);
    uint64_t stride = size_of_type(variable->type), start = data->length, count = 0;
    for (uint32_t i = 1; i < rank && stride <= INITIALIZER_SIZE_LIMIT; i++) stride *= MIN(extents[i], UINT32_MAX);
    ptx_expect(parser, '{');
    while (parser->token.kind != '}' && parser->token.kind != PTX_TOKEN_END) {
        uint64_t offset = start + count++ * stride;
        if (extents[0] && count > extents[0])
            ptx_fail_at(parser, parser->token.text.start, "too many initial values");
        else if (offset > INITIALIZER_SIZE_LIMIT)
            ptx_fail_at(parser, variable->name.start, "the array is too large");
        else if (offset > data->length)
            text_add_repeated(data, 0, offset - data->length);
        parse_value(parser, variable, data, extents + 1, rank - 1);
        if (!ptx_accept(parser, ',')) break;
    }
    ptx_expect(parser, '}');
    if (!extents[0]) variable->size = count * stride;
}

static void parse_initializer(PtxParser *parser, PtxVariable *variable, const Extents *extents) {
    Text data = {.arena = parser->arena};
    parse_value(parser, variable, &data, extents->items, extents->count);
    variable->data = (uint8_t *)data.bytes;
    variable->data_size = data.length;
    bool fits = data.length <= variable->size;
    array_for_each (relocation, &variable->relocations) fits &= relocation->offset + 8 <= data.length;
    if (!fits) ptx_fail_at(parser, variable->name.start, "the initial value does not fit the variable");
}

// A module may declare a variable .extern before or after defining it.
static PtxVariable *declare_variable(PtxParser *parser, PtxVariable declared) {
    PtxOperand earlier;
    if (!parser->function && ptx_look_up(parser, declared.name, &earlier) && earlier.kind == PTX_OPERAND_VARIABLE) {
        if (declared.linkage == PTX_LINK_EXTERN) return earlier.variable;
        if (earlier.variable->linkage == PTX_LINK_EXTERN) {
            declared.index = earlier.variable->index;
            *earlier.variable = declared;
            return earlier.variable;
        }
    }
    PtxVariable *variable = add_variable(parser, declared);
    ptx_bind(parser, variable->name, (PtxOperand){.kind = PTX_OPERAND_VARIABLE, .variable = variable});
    if (parser->function)
        array_push(parser->arena, &parser->function->variables, variable);
    else
        array_push(parser->arena, &parser->module->variables, variable);
    return variable;
}

void ptx_parse_variables(PtxParser *parser, PtxLinkage linkage) {
    PtxModifier space = ptx_space_of_token(parser);
    if (!space || (space == PTX_MOD_PARAM && !parser->function)) ptx_fail_expecting(parser, "a declaration");
    ptx_advance(parser);
    Element element = parse_element(parser);
    do {
        Extents extents = {0};
        PtxVariable declared = parse_declarator(parser, space, element, &extents);
        declared.linkage = linkage;
        PtxVariable *variable = declare_variable(parser, declared);
        if (linkage != PTX_LINK_EXTERN && ptx_accept(parser, '=')) parse_initializer(parser, variable, &extents);
    } while (ptx_accept(parser, ','));
    ptx_expect(parser, ';');
}
