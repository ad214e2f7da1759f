// Calls. The operands of a call gather on one stack, in the order that shape.c gives the signature.
#include "lower/builtin.h"

// A function, or else a pointer to one.
typedef struct {
    Type *type;
    IrFunctionId function;
    IrValue pointer, object;
} Callee;

void lower_push_value(Lowering *lowering, Value value) {
    if (ir_type_of(lowering->builder, value.low) == IR_I1)
        value.low = ir_resize(lowering->builder, IR_I8, value.low, false);
    array_push(&lowering->context->arena, &lowering->arguments, value.low);
    if (value.high) array_push(&lowering->context->arena, &lowering->arguments, value.high);
}

void lower_push_pieces(Lowering *lowering, Place place) {
    array_for_each (piece, &lower_shape(lowering, place.type)->pieces)
        lower_push_value(lowering, lower_word(lower_load_piece(lowering, place, *piece)));
}

// The value that words from memory or from a call stand for: there a bool is a byte.
Value lower_from_words(Lowering *lowering, Type *type, IrValue low, IrValue high) {
    if (lower_word_type(lowering, type) != IR_I1) return (Value){low, high};
    return lower_word(ir_compare(lowering->builder, IR_NOT_EQUAL, low, ir_constant(lowering->builder, IR_I8, 0)));
}

IrValue lower_emit_call(Lowering *lowering, IrFunctionId callee, uint32_t first) {
    IrValue call = ir_call(lowering->builder, callee, lowering->arguments.items + first);
    lowering->arguments.count = first;
    return call;
}

void lower_push_argument(Lowering *lowering, Type *type, Expr *argument) {
    switch (lower_shape(lowering, type)->passing) {
    case PASS_PIECES: lower_push_pieces(lowering, lower_readable(lowering, argument)); break;
    case PASS_ADDRESS: lower_push_value(lowering, lower_word(lower_place(lowering, argument).address)); break;
    case PASS_COPY: {
        Place copy = lower_temporary(lowering, type);
        lower_initialize(lowering, copy, argument);
        lower_push_value(lowering, lower_word(copy.address));
        break;
    }
    default: lower_push_value(lowering, lower_scalar_initializer(lowering, type, argument)); break;
    }
}

// The arguments of an ellipsis lie one after another in local memory, each at its own alignment, as vprintf expects.
IrValue lower_variadic_buffer(Lowering *lowering, ExprList arguments, uint32_t first) {
    Front *front = lowering->front;
    if (first == arguments.count) return lower_long(lowering, 0);
    IrSlot slot = {.alignment = 8, .location = lowering->builder->location};
    for (uint32_t i = first; i < arguments.count; i++) {
        Type *type = arguments.items[i]->type;
        slot.size = bits_align_up(slot.size, layout_alignment(front, type)) + layout_size(front, type);
        slot.alignment = MAX(slot.alignment, layout_alignment(front, type));
    }
    Place buffer = lower_slot_place(lowering, front->types[TYPE_CHAR], ir_new_slot(lowering->builder, slot));
    buffer.alignment = slot.alignment;
    uint64_t offset = 0;
    for (uint32_t i = first; i < arguments.count; i++) {
        Expr *argument = arguments.items[i];
        offset = bits_align_up(offset, layout_alignment(front, argument->type));
        Place place = lower_part(lowering, buffer, argument->type, offset);
        if (expr_is_glvalue(argument))
            lower_copy(lowering, place, lower_place(lowering, argument));
        else
            lower_initialize(lowering, place, argument);
        offset += layout_size(front, argument->type);
    }
    return buffer.address;
}

static Value finish_call(Lowering *lowering, Callee callee, ExprList arguments, Place result) {
    IrBuilder *builder = lowering->builder;
    Type *type = callee.type;
    const Shape *shape = lower_shape(lowering, type->base);
    SourceLocation location = builder->location;
    uint32_t first = lowering->arguments.count;
    if (shape->passing >= PASS_COPY) lower_push_value(lowering, lower_word(result.address));
    if (callee.object) lower_push_value(lowering, lower_word(callee.object));
    for (uint32_t i = 0; i < type->parameter_count; i++)
        lower_push_argument(lowering, type->parameters[i], arguments.items[i]);
    if (type->function.is_variadic)
        lower_push_value(lowering, lower_word(lower_variadic_buffer(lowering, arguments, type->parameter_count)));

    builder->location = location;
    IrValue call = 0;
    if (callee.function) {
        call = lower_emit_call(lowering, callee.function, first);
    } else {
        uint32_t signature = ir_add_signature(lowering->module, lower_signature(lowering, type, callee.object));
        call = ir_call_pointer(builder, signature, callee.pointer, lowering->arguments.items + first);
        lowering->arguments.count = first;
    }
    if (shape->passing == PASS_VALUE) {
        IrValue low = ir_result(builder, call, 0);
        return lower_from_words(lowering, type->base, low, shape->pieces.count > 1 ? ir_result(builder, call, 1) : 0);
    }
    for (uint32_t i = 0; i < shape->pieces.count; i++)
        lower_store_piece(lowering, result, shape->pieces.items[i], ir_result(builder, call, i));
    return (Value){0};
}

// The front end rejects such calls from __device__ functions. From a __host__ __device__ one they are allowed, as long
// as they never run.
static Value call_host_function(Lowering *lowering, Decl *function) {
    if (lowering->builder->block && !lowering->frame.instance.decl->is_in_system_header &&
        !lowering->frame.instance.decl->function.skips_space_check)
        diagnostic_warning(lowering->context, lowering->builder->location,
                           "'%s' is a host function; this call will stop the kernel if it runs",
                           front_display_name(lowering->front, function));
    ir_stop(lowering->builder, IR_TRAP);
    return lower_is_object(function->type->base) ? (Value){0} : lower_undefined(lowering, function->type->base);
}

static Value call_function(Lowering *lowering, Instance instance, IrValue object, ExprList arguments, Place result,
                           bool is_virtual) {
    Decl *decl = instance.decl;
    if (is_virtual) {
        int64_t slot = vtable_slot(lowering->front, decl) + (instance.variant == MANGLE_DELETING);
        return finish_call(lowering, (Callee){decl->type, 0, lower_table_entry(lowering, object, slot), object},
                           arguments, result);
    }
    if (!lower_runs_on_device(decl)) return call_host_function(lowering, decl);
    IrFunctionId function = lower_function_id(lowering, instance);
    return finish_call(lowering, (Callee){decl->type, function, 0, object}, arguments, result);
}

void lower_call_member(Lowering *lowering, Instance callee, IrValue object, ExprList arguments, bool is_virtual) {
    call_function(lowering, callee, object, arguments, (Place){0}, is_virtual);
}

Value lower_call_external(Lowering *lowering, const char *name, Expr *call, Place result) {
    Type *type = call->call.callee->decl->type;
    return finish_call(lowering, (Callee){type, lower_external_function(lowering, name, type)}, call->call.arguments,
                       result);
}

// An odd first word is one more than the offset of a virtual function's entry.
static Callee member_pointer_callee(Lowering *lowering, Expr *access) {
    IrBuilder *builder = lowering->builder;
    IrValue object = lower_place(lowering, access->binary.left).address;
    Value member = lower_value(lowering, access->binary.right);
    object = ir_binary(builder, IR_OFFSET, object, member.high);
    IrVariable pointer = ir_new_variable(builder, IR_I64);
    IrBlockId look_up = ir_new_block(builder), done = ir_new_block(builder);
    IrValue low_bit = ir_binary_constant(builder, IR_AND, member.low, 1);
    ir_set(builder, pointer, member.low);
    ir_branch(builder, ir_compare(builder, IR_NOT_EQUAL, low_bit, lower_long(lowering, 0)), look_up, done, 0);
    ir_enter_block(builder, look_up);
    IrValue table = ir_load(builder, IR_I64, IR_SPACE_GENERIC, object, LAYOUT_POINTER_SIZE, 0);
    IrValue entry = ir_binary(builder, IR_OFFSET, table, ir_binary_constant(builder, IR_SUB, member.low, 1));
    ir_set(builder, pointer, ir_load(builder, IR_I64, IR_SPACE_GENERIC, entry, LAYOUT_POINTER_SIZE, 0));
    ir_enter_block(builder, done);
    return (Callee){access->binary.right->type->base, 0, ir_get(builder, pointer), object};
}

Value lower_call(Lowering *lowering, Expr *call, Place result) {
    Expr *target = call->call.callee;
    if (target->kind != EXPR_FUNCTION) {
        Callee callee = target->kind == EXPR_MEMBER_AT
                            ? member_pointer_callee(lowering, target)
                            : (Callee){target->type->base, 0, lower_value(lowering, target).low};
        lowering->builder->location = call->location;
        return finish_call(lowering, callee, call->call.arguments, result);
    }
    if (lower_builtin_label(target->decl)) return lower_builtin_call(lowering, call, result);
    IrValue object = call->call.object ? lower_place(lowering, call->call.object).address : 0;
    lowering->builder->location = call->location;
    return call_function(lowering, (Instance){target->decl}, object, call->call.arguments, result,
                         call->flags & EXPR_IS_VIRTUAL);
}

IrValue lower_function_address(Lowering *lowering, Decl *function) {
    IrFunctionId id = lower_taken_function(lowering, (Instance){function});
    return id ? ir_function_address(lowering->builder, id) : lower_long(lowering, 0);
}
