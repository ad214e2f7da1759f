// Glvalues to places. A place carries the alignment that its path proves, which may be more than its type's (the first
// field of a float4, so that accesses can be merged) or less (a field of a packed class).
#include "lower/state.h"

uint32_t lower_alignment(Lowering *lowering, Place place) {
    return place.alignment ? place.alignment : layout_alignment(lowering->front, place.type);
}

static uint32_t alignment_at(uint32_t alignment, uint64_t offset) {
    return offset ? (uint32_t)MIN(alignment, offset & -offset) : alignment;
}

IrValue lower_offset(Lowering *lowering, IrValue address, int64_t offset) {
    return offset ? ir_binary_constant(lowering->builder, IR_OFFSET, address, (uint64_t)offset) : address;
}

Place lower_part(Lowering *lowering, Place whole, Type *type, uint64_t offset) {
    if (whole.type->qualifiers & QUALIFIER_VOLATILE) type = type_qualified(lowering->front, type, QUALIFIER_VOLATILE);
    return (Place){type, lower_offset(lowering, whole.address, (int64_t)offset),
                   alignment_at(lower_alignment(lowering, whole), offset)};
}

Place lower_field(Lowering *lowering, Place object, Decl *field) {
    uint64_t bits = layout_field_bits(lowering->front, field);
    Place place = lower_part(lowering, object, field->type, bits / 8);
    if (field->field.is_bit_field) {
        place.bit_offset = bits % 8;
        place.bit_width = (uint8_t)MIN(field->field.width, layout_size(lowering->front, field->type) * 8);
    }
    return place;
}

IrValue lower_new_slot(Lowering *lowering, Type *type, Name name, uint32_t alignment) {
    return ir_new_slot(lowering->builder,
                       (IrSlot){layout_size(lowering->front, type), alignment, name, lowering->builder->location});
}

// A slot is kept by its local address, which is available everywhere, since a jump may pass over its declaration.
Place lower_slot_place(Lowering *lowering, Type *type, IrValue slot) {
    return lower_memory(type, ir_to_generic(lowering->builder, IR_SPACE_LOCAL, slot));
}

Place lower_temporary(Lowering *lowering, Type *type) {
    return lower_slot_place(lowering, type, lower_new_slot(lowering, type, 0, layout_alignment(lowering->front, type)));
}

// Of what lives in variables, only special registers get here, so a copy will do.
IrValue lower_address(Lowering *lowering, Place place) {
    if (place.address) return place.address;
    Place copy = lower_temporary(lowering, place.type);
    lower_store(lowering, copy, lower_load(lowering, place));
    return copy.address;
}

static Place value_place(Lowering *lowering, Type *type, IrValue value) {
    Place place = {.type = type,
                   .variables = {ir_new_variable(lowering->builder, ir_type_of(lowering->builder, value))}};
    ir_set(lowering->builder, place.variables[0], value);
    return place;
}

static bool is_special_variable(const Expr *expr) {
    return expr->kind == EXPR_VARIABLE && expr->decl->is_builtin && expr->decl->attributes &&
           expr->decl->attributes->label;
}

// The label of threadIdx is "%tid", and its registers are the three from "tid.x" on.
static IrValue special_register(Lowering *lowering, const Decl *variable, uint32_t axis) {
    const char *label = name_text(lowering->context, variable->attributes->label) + 1;
    for (unsigned special = 0; special < IR_SPECIAL_COUNT; special++)
        if (strncmp(ir_specials[special].text, label, strlen(label)) == 0)
            return ir_special(lowering->builder, special + axis);
    return ir_constant(lowering->builder, IR_I32, 32); // warpSize
}

static Place special_place(Lowering *lowering, const Decl *variable) {
    if (variable->type->kind != TYPE_CLASS)
        return value_place(lowering, variable->type, special_register(lowering, variable, 0));
    Place copy = lower_temporary(lowering, variable->type);
    for (uint32_t axis = 0; axis < 3; axis++)
        lower_store_piece(lowering, copy, (Piece){axis * 4, IR_I32}, special_register(lowering, variable, axis));
    return copy;
}

static Place referent(Lowering *lowering, Place place) {
    return type_is_reference(place.type) ? lower_memory(place.type->base, lower_load(lowering, place).low) : place;
}

static Place variable_storage(Lowering *lowering, Decl *variable) {
    const Local *local = variable->variable.is_local ? lower_local(lowering, variable) : NULL;
    // A local that is not in this frame is a constant: one moved to the module, or one that a lambda did not capture.
    if (!local || !local->is_declared) return lower_global_place(lowering, variable);
    Place place = {variable->type, local->address, local->alignment, {local->variables[0], local->variables[1]}};
    if (local->slot) place.address = lower_slot_place(lowering, variable->type, local->slot).address;
    return place;
}

static Place member_place(Lowering *lowering, Expr *expr) {
    Expr *object = expr->member.object;
    if (is_special_variable(object))
        return value_place(lowering, expr->type,
                           special_register(lowering, object->decl, expr->member.decl->field.index));
    return referent(lowering, lower_field(lowering, lower_place(lowering, object), expr->member.decl));
}

static Place dereference(Lowering *lowering, Expr *expr) {
    Expr *sum = expr->operand, *base = sum->kind == EXPR_POINTER_ADD ? sum->binary.left : sum;
    if (base->kind != EXPR_CAST || base->op != CAST_DECAY || base->cast.operand->type->kind != TYPE_ARRAY)
        return lower_memory(expr->type, lower_value(lowering, sum).low);

    // An element of an array is aligned as its array is.
    Place array = lower_place(lowering, base->cast.operand);
    if (base == sum) return (Place){expr->type, array.address, lower_alignment(lowering, array)};
    Expr *index = sum->binary.right;
    uint64_t stride = layout_size(lowering->front, expr->type) * (index->kind == EXPR_INTEGER ? index->integer : 1);
    IrValue address =
        lower_pointer_add(lowering, sum->op, sum->type, array.address, index->type, lower_value(lowering, index));
    return (Place){expr->type, address, alignment_at(lower_alignment(lowering, array), stride)};
}

static Decl *class_of(Type *type) { return (type->kind == TYPE_POINTER ? type->base : type)->decl; }

static bool is_object_under_construction(const Lowering *lowering, const Expr *expr) {
    uint8_t kind = lowering->frame.instance.decl->function.kind;
    if (expr->kind == EXPR_DEREFERENCE) expr = expr->operand;
    return (kind == FUNCTION_CONSTRUCTOR || kind == FUNCTION_DESTRUCTOR) && expr->kind == EXPR_THIS &&
           class_of(expr->type) == lowering->frame.instance.decl->parent;
}

static IrValue virtual_base_address(Lowering *lowering, const Expr *cast, IrValue address) {
    IrBuilder *builder = lowering->builder;
    Decl *derived = class_of(cast->cast.operand->type), *base = class_of(cast->type);
    if (is_object_under_construction(lowering, cast->cast.operand)) {
        Placement placement = lowering->frame.instance.placement;
        uint64_t offset = layout_virtual_base_offset(lowering->front, placement.complete, base) - placement.offset;
        return lower_offset(lowering, address, (int64_t)offset);
    }
    int64_t slot = vtable_virtual_base_slot(lowering->front, derived, base);
    return ir_binary(builder, IR_OFFSET, address, lower_table_entry(lowering, address, slot));
}

IrValue lower_table_entry(Lowering *lowering, IrValue object, int64_t slot) {
    IrValue table = ir_load(lowering->builder, IR_I64, IR_SPACE_GENERIC, object, LAYOUT_POINTER_SIZE, 0);
    IrValue entry = lower_offset(lowering, table, slot * LAYOUT_POINTER_SIZE);
    return ir_load(lowering->builder, IR_I64, IR_SPACE_GENERIC, entry, LAYOUT_POINTER_SIZE, 0);
}

// The address is not null.
IrValue lower_convert_class_address(Lowering *lowering, const Expr *cast, IrValue address) {
    Decl *from = class_of(cast->cast.operand->type), *to = class_of(cast->type);
    if (cast->op == CAST_TO_VIRTUAL_BASE) return virtual_base_address(lowering, cast, address);
    if (cast->op == CAST_TO_BASE)
        return lower_offset(lowering, address, (int64_t)layout_base_offset(lowering->front, from, to));
    return lower_offset(lowering, address, -(int64_t)layout_base_offset(lowering->front, to, from));
}

static Place cast_place(Lowering *lowering, Expr *cast) {
    Place place = lower_place(lowering, cast->cast.operand);
    if (cast->op == CAST_NO_OP) {
        place.type = cast->type;
        return place;
    }
    if (cast->op == CAST_REINTERPRET) return lower_memory(cast->type, lower_address(lowering, place));
    if (cast->op == CAST_TO_BASE)
        return lower_part(lowering, place, cast->type,
                          layout_base_offset(lowering->front, place.type->decl, cast->type->decl));
    return lower_memory(cast->type, lower_convert_class_address(lowering, cast, place.address));
}

Place lower_place(Lowering *lowering, Expr *expr) {
    context_check_stack(lowering->context, expr->location);
    lowering->context->work++;
    switch (expr->kind) {
    case EXPR_VARIABLE:
        if (is_special_variable(expr)) return special_place(lowering, expr->decl);
        return referent(lowering, variable_storage(lowering, expr->decl));
    case EXPR_FUNCTION: return lower_memory(expr->type, lower_function_address(lowering, expr->decl));
    case EXPR_STRING: return lower_memory(expr->type, lower_string(lowering, expr));
    case EXPR_DEREFERENCE: return dereference(lowering, expr);
    case EXPR_MEMBER: return member_place(lowering, expr);
    case EXPR_MEMBER_AT: {
        IrValue object = lower_place(lowering, expr->binary.left).address;
        return lower_memory(
            expr->type, ir_binary(lowering->builder, IR_OFFSET, object, lower_value(lowering, expr->binary.right).low));
    }
    case EXPR_CAST: return cast_place(lowering, expr);
    case EXPR_ASSIGN:
    case EXPR_COMPOUND_ASSIGN: return lower_assignment(lowering, expr, NULL);
    case EXPR_CALL: return lower_memory(expr->type, lower_call(lowering, expr, (Place){0}).low);
    case EXPR_TEMPORARY: return lower_materialize(lowering, expr);
    default: {
        Request request = {WANT_PLACE};
        lower_sequence(lowering, expr, &request);
        return request.place;
    }
    }
}
