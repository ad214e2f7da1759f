// How types map to the IR: the words of a scalar, the pieces of a small object, and the signature of a function.
// A small trivially copyable class crosses a call as its scalar pieces, so that inlining leaves no memory behind.
#include "lower/state.h"

enum { PIECES_SIZE_LIMIT = 256, PIECES_COUNT_LIMIT = 32 };

bool lower_is_wide(Type *type) {
    if (type->kind == TYPE_ENUM) type = type_underlying(type);
    return type->kind == TYPE_INT128 || type->kind == TYPE_UNSIGNED_INT128 ||
           (type->kind == TYPE_MEMBER_POINTER && type->base->kind == TYPE_FUNCTION);
}

IrType lower_word_type(Lowering *lowering, Type *type) {
    switch (type->kind) {
    case TYPE_VOID: return IR_VOID;
    case TYPE_BOOL: return IR_I1;
    case TYPE_FLOAT: return IR_F32;
    case TYPE_DOUBLE:
    case TYPE_LONG_DOUBLE: return IR_F64;
    case TYPE_ENUM: return lower_word_type(lowering, type_underlying(type));
    case TYPE_FLOAT16:
    case TYPE_BFLOAT16:
    case TYPE_FLOAT128:
    case TYPE_VECTOR:
        diagnostic_fatal(lowering->context, lowering->builder ? lowering->builder->location : 0,
                         "type '%s' is not supported in device code", front_type_name(lowering->front, type));
    default: return type_is_integer(type) ? ir_integer_type(MIN(fundamental_types[type->kind].size, 8)) : IR_I64;
    }
}

static IrType stored_type(Lowering *lowering, Type *type) {
    IrType word = lower_word_type(lowering, type);
    return word == IR_I1 ? IR_I8 : word;
}

static void add_piece(Lowering *lowering, Shape *shape, uint64_t offset, IrType type) {
    array_push(&lowering->context->arena, &shape->pieces, (Piece){(uint32_t)offset, type});
}

static void add_pieces(Lowering *lowering, Shape *shape, Type *type, uint64_t offset) {
    array_for_each (piece, &lower_shape(lowering, type)->pieces)
        add_piece(lowering, shape, offset + piece->offset, piece->type);
}

// Whether the class's fields are separate objects at their natural alignment, each of which has pieces.
static bool has_plain_fields(Lowering *lowering, const ClassDecl *record) {
    if (record->is_union || record->pack || record->is_polymorphic || record->has_virtual_bases) return false;
    for (uint32_t i = 0; i < record->base_count; i++)
        if (lower_shape(lowering, record->bases[i].type)->passing != PASS_PIECES) return false;
    for (uint32_t i = 0; i < record->fields.count; i++) {
        Decl *field = record->fields.items[i];
        if (field->field.is_bit_field || field->is_packed || field->parent->is_packed) return false;
        if (decl_attribute(field, ATTRIBUTE_TYPE_ALIGNMENT)) return false;
        if (lower_shape(lowering, field->type)->passing >= PASS_COPY) return false;
    }
    return true;
}

static void split_object(Lowering *lowering, Shape *shape, Type *type, uint64_t size) {
    Front *front = lowering->front;
    if (type->kind == TYPE_ARRAY && lower_shape(lowering, type->base)->passing < PASS_COPY) {
        for (uint64_t offset = 0; offset < size; offset += layout_size(front, type->base))
            add_pieces(lowering, shape, type->base, offset);
    } else if (type->kind == TYPE_CLASS && has_plain_fields(lowering, &type->decl->record)) {
        const ClassDecl *record = &type->decl->record;
        for (uint32_t i = 0; i < record->base_count; i++)
            add_pieces(lowering, shape, record->bases[i].type, layout_of(front, type->decl)->base_offsets[i]);
        for (uint32_t i = 0; i < record->fields.count; i++)
            add_pieces(lowering, shape, record->fields.items[i]->type,
                       layout_field_offset(front, record->fields.items[i]));
    } else {
        uint64_t unit = MIN(layout_alignment(front, type), 8);
        for (uint64_t offset = 0; offset < size; offset += unit) {
            while (offset + unit > size) unit /= 2;
            add_piece(lowering, shape, offset, ir_integer_type((unsigned)unit));
        }
    }
}

static bool holds_member_pointer(Lowering *lowering, Type *type) {
    if (type->kind == TYPE_ARRAY) return lower_shape(lowering, type->base)->holds_member_pointer;
    const ClassDecl *record = &type->decl->record;
    for (uint32_t i = 0; i < record->base_count; i++)
        if (lower_shape(lowering, record->bases[i].type)->holds_member_pointer) return true;
    for (uint32_t i = 0; i < (record->is_union ? MIN(1, record->fields.count) : record->fields.count); i++)
        if (lower_shape(lowering, record->fields.items[i]->type)->holds_member_pointer) return true;
    return false;
}

static void shape_object(Lowering *lowering, Shape *shape, Type *type) {
    bool is_flexible = type->kind == TYPE_ARRAY && type->length == UNKNOWN_LENGTH;
    uint64_t size = is_flexible ? 0 : layout_data_size(lowering->front, type);
    shape->holds_member_pointer = holds_member_pointer(lowering, type);
    shape->passing =
        type_is_trivial_for_calls(lowering->front, type_innermost_element(type)) ? PASS_COPY : PASS_ADDRESS;
    if (shape->passing == PASS_ADDRESS || size > PIECES_SIZE_LIMIT) return;
    split_object(lowering, shape, type, size);
    if (shape->pieces.count <= PIECES_COUNT_LIMIT)
        shape->passing = PASS_PIECES;
    else
        shape->pieces.count = 0;
}

const Shape *lower_shape(Lowering *lowering, Type *type) {
    type = type->unqualified;
    Shape *shape = map_get_pointer(&lowering->shapes, (uintptr_t)type);
    if (shape) return shape;
    context_check_stack(lowering->context, 0);
    shape = arena_new(&lowering->context->arena, Shape);
    if (lower_is_object(type)) {
        shape_object(lowering, shape, type);
    } else if (type->kind != TYPE_VOID) {
        shape->passing = PASS_VALUE;
        shape->holds_member_pointer = type->kind == TYPE_MEMBER_POINTER && !lower_is_wide(type);
        add_piece(lowering, shape, 0, stored_type(lowering, type));
        if (lower_is_wide(type)) add_piece(lowering, shape, 8, IR_I64);
    }
    map_put_pointer(&lowering->context->arena, &lowering->shapes, (uintptr_t)type, shape);
    return shape;
}

typedef Array(IrParameter) ParameterArray;

static void add_pointer(Lowering *lowering, ParameterArray *list) {
    array_push(&lowering->context->arena, list, (IrParameter){.type = IR_I64});
}

static void add_parameter(Lowering *lowering, ParameterArray *list, Type *type) {
    const Shape *shape = lower_shape(lowering, type);
    if (shape->passing >= PASS_COPY) add_pointer(lowering, list);
    array_for_each (piece, &shape->pieces) {
        IrParameter parameter = {.type = piece->type};
        if (shape->passing == PASS_PIECES || lower_is_wide(type)) {
            parameter.passing = piece == shape->pieces.items ? IR_PASS_FIRST : IR_PASS_NEXT;
            parameter.offset = piece->offset;
            parameter.size = (uint32_t)layout_size(lowering->front, type);
            parameter.alignment = layout_alignment(lowering->front, type);
        } else {
            parameter.is_signed = type_is_integer_or_enum(type) && type_is_signed(type);
        }
        array_push(&lowering->context->arena, list, parameter);
    }
}

// The operands are: where to put a result that is not passed in words, `this`, the arguments, and the buffer that holds
// those of an ellipsis.
IrSignature lower_signature(Lowering *lowering, Type *type, bool has_this) {
    ParameterArray parameters = {0}, results = {0};
    add_parameter(lowering, lower_shape(lowering, type->base)->passing >= PASS_COPY ? &parameters : &results,
                  type->base);
    if (has_this) add_pointer(lowering, &parameters);
    for (uint32_t i = 0; i < type->parameter_count; i++) add_parameter(lowering, &parameters, type->parameters[i]);
    if (type->function.is_variadic) add_pointer(lowering, &parameters);
    return (IrSignature){parameters.items, results.items, parameters.count, results.count};
}

IrSignature lower_kernel_signature(Lowering *lowering, Decl *kernel) {
    DeclList decls = kernel->function.parameters;
    ParameterArray parameters = {0};
    for (uint32_t i = 0; i < decls.count; i++) {
        Type *type = decls.items[i]->type;
        if (lower_is_object(type) || lower_is_wide(type)) {
            array_push(&lowering->context->arena, &parameters,
                       (IrParameter){.type = IR_I32,
                                     .passing = IR_PASS_BYTES,
                                     .is_grid_constant = decls.items[i]->variable.is_grid_constant,
                                     .size = (uint32_t)MIN(layout_size(lowering->front, type), UINT32_MAX),
                                     .alignment = layout_alignment(lowering->front, type)});
        } else {
            add_parameter(lowering, &parameters, type);
        }
        array_last(&parameters).name = decls.items[i]->name;
        array_last(&parameters).is_restrict =
            type->kind == TYPE_POINTER &&
            (type->qualifiers & QUALIFIER_RESTRICT || lowering->options->restrict_kernel_parameters);
    }
    return (IrSignature){.parameters = parameters.items, .parameter_count = parameters.count};
}
