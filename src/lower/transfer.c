// The built-ins that move a scalar or a vector of any type: loads and stores with cache hints, textures and surfaces.
// Each writes its PTX for the type at hand.
#include "lower/builtin.h"

#include <stdlib.h>

enum { TEXEL_CHANNELS = 4 };

void lower_add_register_list(Text *text, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) text_format(text, "%s%%%u", i ? ", " : "{", first + i);
    text_add_char(text, '}');
}

static const Shape *vector_shape(const PrimitiveCall *call, Type *type) {
    const Shape *shape = lower_shape(call->lowering, type);
    bool is_valid = bits_is_power_of_two(shape->pieces.count) && shape->pieces.count <= 4 && !lower_is_wide(type);
    array_for_each (piece, &shape->pieces) is_valid &= piece->type == shape->pieces.items[0].type;
    if (!is_valid)
        diagnostic_fatal(call->lowering->context, call->arguments[0]->location,
                         "'%s' is not a number or a vector of 2 or 4 numbers",
                         front_type_name(call->lowering->front, type));
    return shape;
}

// Such as ".v4.b32".
static const char *vector_suffix(const PrimitiveCall *call, const Shape *shape) {
    static const char *const lengths[] = {[1] = "", [2] = ".v2", [4] = ".v4"};
    return arena_format(&call->lowering->context->arena, "%s.b%u", lengths[shape->pieces.count],
                        ir_type_bits(shape->pieces.items[0].type));
}

static void add_data(Text *text, uint32_t first, const Shape *shape) {
    if (shape->pieces.count > 1)
        lower_add_register_list(text, first, shape->pieces.count);
    else
        text_format(text, "%%%u", first);
}

// __ldg is an ordinary load that the optimizer may merge and move.
static Value load_read_only(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    IrBuilder *builder = lowering->builder;
    const Shape *shape = vector_shape(call, call->type);
    IrValue address = ir_to_space(builder, IR_SPACE_GLOBAL, lower_primitive_word(call, 0));
    uint32_t size = (uint32_t)layout_size(lowering->front, call->type);
    array_for_each (piece, &shape->pieces) {
        uint32_t alignment = piece->offset ? piece->offset & -piece->offset : size;
        IrValue word = ir_load(builder, piece->type, IR_SPACE_GLOBAL, lower_offset(lowering, address, piece->offset),
                               alignment, IR_READ_ONLY);
        if (shape->passing == PASS_VALUE) return lower_word(word);
        lower_store_piece(lowering, call->result, *piece, word);
    }
    return (Value){0};
}

Value lower_hinted_load(const PrimitiveCall *call) {
    if (strcmp(call->detail, "nc") == 0) return load_read_only(call);
    Lowering *lowering = call->lowering;
    const Shape *shape = vector_shape(call, call->type);
    OperandArray operands = {0};
    lower_add_outputs(lowering, &operands, call->type);
    lower_add_inputs(lowering, &operands, call->arguments[0]);
    Text text = {.arena = &lowering->context->arena};
    text_format(&text, "ld.global.%s%s ", call->detail, vector_suffix(call, shape));
    add_data(&text, 0, shape);
    text_format(&text, ", [%%%u];", shape->pieces.count);
    return lower_run_ptx(lowering, text_string(&text), operands, true, call->type, call->result);
}

Value lower_hinted_store(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    const Shape *shape = vector_shape(call, call->arguments[1]->type);
    OperandArray operands = {0};
    lower_add_inputs(lowering, &operands, call->arguments[0]);
    lower_add_inputs(lowering, &operands, call->arguments[1]);
    Text text = {.arena = &lowering->context->arena};
    text_format(&text, "st.global.%s%s [%%0], ", call->detail, vector_suffix(call, shape));
    add_data(&text, 1, shape);
    text_add_char(&text, ';');
    return lower_run_ptx(lowering, text_string(&text), operands, true, call->type, call->result);
}

// Completes a label whose texel takes the first `count` operands. With `tells_residence`, one more output follows.
static const char *fill_template(const PrimitiveCall *call, const char *suffix, uint32_t count, bool tells_residence) {
    Text text = {.arena = &call->lowering->context->arena};
    if (tells_residence) text_add(&text, "{ .reg .pred p; ");
    for (char *at = (char *)call->detail; *at;) {
        char character = *at++;
        if (character == '^') {
            text_add(&text, suffix);
        } else if (character == '#') {
            lower_add_register_list(&text, 0, count);
            if (tells_residence) text_add(&text, "|p");
        } else if (character == '%') {
            text_format(&text, "%%%lu", count + tells_residence + strtoul(at, &at, 10));
        } else {
            text_add_char(&text, character);
        }
    }
    if (tells_residence) text_format(&text, " selp.u16 %%%u, 1, 0, p; }", count);
    return text_string(&text);
}

Value lower_texture(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    IrType piece = vector_shape(call, call->type)->pieces.items[0].type;
    Type *channel = call->type;
    while (channel->kind == TYPE_CLASS && channel->decl->record.fields.count)
        channel = channel->decl->record.fields.items[0]->type;
    if (ir_type_size(piece) > 4 || !type_is_arithmetic(channel)) {
        lower_error(lowering, "a texture cannot hold '%s'", front_type_name(lowering->front, call->type));
        context_abandon(lowering->context);
    }
    OperandArray operands = {0};
    for (int i = 0; i < TEXEL_CHANNELS; i++)
        array_push(&lowering->context->arena, &operands, (PtxInlineOperand){MAX(piece, IR_I32), true});
    Type *last = call->arguments[call->argument_count - 1]->type;
    bool tells_residence = last->kind == TYPE_POINTER;
    if (tells_residence) lower_add_outputs(lowering, &operands, last->base);
    for (uint32_t i = 0; i < call->argument_count; i++) lower_add_inputs(lowering, &operands, call->arguments[i]);
    const char *suffix = piece == IR_F32 ? ".f32" : type_is_signed(channel) ? ".s32" : ".u32";
    const char *text = fill_template(call, suffix, TEXEL_CHANNELS, tells_residence);
    Value texel = lower_run_ptx(lowering, text, operands, false, call->type, call->result);
    if (tells_residence)
        lower_store_piece(lowering, lower_memory(last->base, array_last(&operands).value), (Piece){0, IR_I8},
                          ir_resize(lowering->builder, IR_I8, operands.items[TEXEL_CHANNELS].value, false));
    return texel;
}

// `operands` holds the texel. The surface and its coordinates start at argument `first`, and the boundary mode is last.
static Value access_surface(const PrimitiveCall *call, OperandArray operands, uint32_t first, Type *texel, Type *type,
                            Place result) {
    static const char *const modes[] = {".zero", ".clamp", ".trap"};
    Lowering *lowering = call->lowering;
    uint32_t last = call->argument_count - 1, count = operands.count;
    const char *suffix = arena_format(&lowering->context->arena, "%s%s", vector_suffix(call, vector_shape(call, texel)),
                                      modes[lower_primitive_choice(call, last, COUNT_OF(modes))]);
    for (uint32_t i = first; i < last; i++) lower_add_inputs(lowering, &operands, call->arguments[i]);
    return lower_run_ptx(lowering, fill_template(call, suffix, count, false), operands, true, type, result);
}

Value lower_surface_read(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    bool stores = call->type->kind == TYPE_VOID;
    Type *texel = stores ? call->arguments[0]->type->base : call->type;
    Place result = stores ? lower_memory(texel, lower_primitive_word(call, 0)) : call->result;
    OperandArray operands = {0};
    lower_add_outputs(lowering, &operands, texel);
    Value value = access_surface(call, operands, stores, texel, texel, result);
    if (stores && value.low) lower_store(lowering, result, value);
    return value;
}

Value lower_surface_write(const PrimitiveCall *call) {
    OperandArray operands = {0};
    lower_add_inputs(call->lowering, &operands, call->arguments[0]);
    return access_surface(call, operands, 1, call->arguments[0]->type, call->type, call->result);
}
