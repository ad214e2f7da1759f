// The frame of a function: its parameters, its locals and its result. Also the bodies that no source spells out:
// thunks, deleting destructors, and built-ins whose address is taken.
#include "front/build.h"
#include "lower/builtin.h"

Local *lower_local(Lowering *lowering, const Decl *variable) {
    uint64_t *entry = map_slot(&lowering->context->arena, &lowering->local_indexes, variable->id + 1);
    if (*entry >> 32 != lowering->serial) {
        *entry = map_pair_key(lowering->serial, lowering->locals.count);
        array_push(&lowering->context->arena, &lowering->locals, (Local){0});
    }
    return &lowering->locals.items[(uint32_t)*entry];
}

Place lower_declare_local(Lowering *lowering, Decl *variable) {
    Type *type = variable->type;
    Local *local = lower_local(lowering, variable);
    local->is_declared = true;
    if (variable == lowering->frame.named_result) {
        local->address = lowering->frame.result_address;
        return lower_memory(type, local->address);
    }
    if (!type_is_reference(type) &&
        (local->is_addressed || lower_is_object(type) || type->qualifiers & QUALIFIER_VOLATILE)) {
        local->alignment = layout_decl_alignment(lowering->front, variable);
        local->slot = lower_new_slot(lowering, type, variable->name, local->alignment);
        Place place = lower_slot_place(lowering, type, local->slot);
        place.alignment = local->alignment;
        return place;
    }
    local->variables[0] = ir_new_variable(lowering->builder, lower_word_type(lowering, type));
    if (lower_is_wide(type)) local->variables[1] = ir_new_variable(lowering->builder, IR_I64);
    return (Place){.type = type, .variables = {local->variables[0], local->variables[1]}};
}

static void adopt_object(Lowering *lowering, Decl *parameter, IrValue address) {
    Local *local = lower_local(lowering, parameter);
    local->is_declared = true;
    local->address = address;
}

static void receive_kernel_parameter(Lowering *lowering, Decl *parameter, uint32_t index) {
    IrBuilder *builder = lowering->builder;
    Type *type = parameter->type;
    IrValue value = ir_parameter(builder, index);
    if (builder->function->signature.parameters[index].passing != IR_PASS_BYTES) {
        if (type->kind == TYPE_POINTER && type->base->kind != TYPE_FUNCTION)
            value = ir_to_generic(builder, IR_SPACE_GLOBAL, value);
        lower_store(lowering, lower_declare_local(lowering, parameter), lower_from_words(lowering, type, value, 0));
        return;
    }
    Place bytes = lower_memory(type->unqualified, ir_to_generic(builder, IR_SPACE_PARAMETER, value));
    if (parameter->variable.is_grid_constant)
        adopt_object(lowering, parameter, bytes.address);
    else if (lower_is_object(type))
        lower_copy(lowering, lower_declare_local(lowering, parameter), bytes);
    else
        lower_store(lowering, lower_declare_local(lowering, parameter), lower_load(lowering, bytes));
}

// Takes the operands from `index` on, and returns the index after them.
static uint32_t receive_parameter(Lowering *lowering, Decl *parameter, uint32_t index) {
    IrBuilder *builder = lowering->builder;
    const Shape *shape = lower_shape(lowering, parameter->type);
    if (shape->passing >= PASS_COPY) {
        adopt_object(lowering, parameter, ir_parameter(builder, index));
        return index + 1;
    }
    Place place = lower_declare_local(lowering, parameter);
    if (shape->passing == PASS_PIECES) {
        array_for_each (piece, &shape->pieces)
            lower_store_piece(lowering, place, *piece, ir_parameter(builder, index++));
        return index;
    }
    IrValue high = shape->pieces.count > 1 ? ir_parameter(builder, index + 1) : 0;
    lower_store(lowering, place, lower_from_words(lowering, parameter->type, ir_parameter(builder, index), high));
    return index + shape->pieces.count;
}

static void receive_parameters(Lowering *lowering, Decl *function) {
    IrBuilder *builder = lowering->builder;
    uint32_t index = 0;
    if (lower_shape(lowering, function->type->base)->passing >= PASS_COPY)
        lowering->frame.result_address = ir_parameter(builder, index++);
    if (function_has_this(function)) lowering->frame.this_value = ir_parameter(builder, index++);
    for (uint32_t i = 0; i < function->function.parameters.count; i++) {
        Decl *parameter = function->function.parameters.items[i];
        if (builder->function->is_kernel)
            receive_kernel_parameter(lowering, parameter, i);
        else
            index = receive_parameter(lowering, parameter, index);
    }
    if (function->type->function.is_variadic) lowering->frame.variadic_buffer = ir_parameter(builder, index);
}

// Returns the words pushed since `first`. A function that ends without its result returns undefined ones.
static void return_words(Lowering *lowering, uint32_t first) {
    IrBuilder *builder = lowering->builder;
    const IrSignature *signature = &builder->function->signature;
    for (uint32_t i = lowering->arguments.count - first; i < signature->result_count; i++)
        lower_push_value(lowering, lower_word(ir_undefined(builder, signature->results[i].type)));
    ir_return(builder, lowering->arguments.items + first, signature->result_count);
    lowering->arguments.count = first;
}

void lower_return(Lowering *lowering, Expr *result) {
    Type *type = lowering->frame.instance.decl->type->base;
    uint32_t first = lowering->arguments.count;
    if (lowering->frame.named_result) result = NULL;
    switch (result ? lower_shape(lowering, type)->passing : PASS_NOTHING) {
    case PASS_NOTHING:
        if (result) lower_effects(lowering, result);
        break;
    case PASS_VALUE: lower_push_value(lowering, lower_scalar_initializer(lowering, type, result)); break;
    case PASS_PIECES: lower_push_pieces(lowering, lower_readable(lowering, result)); break;
    default: lower_initialize(lowering, lower_memory(type, lowering->frame.result_address), result); break;
    }
    lower_run_cleanups(lowering, 0);
    return_words(lowering, first);
}

static void lower_thunk(Lowering *lowering, Instance instance) {
    IrBuilder *builder = lowering->builder;
    const VirtualEntry *thunk = instance.thunk;
    uint32_t this_index = lower_shape(lowering, instance.decl->type->base)->passing >= PASS_COPY;
    for (uint32_t i = 0; i < builder->function->signature.parameter_count; i++) {
        IrValue operand = ir_parameter(builder, i);
        lower_push_value(lowering,
                         lower_word(i == this_index ? lower_offset(lowering, operand, thunk->offset) : operand));
    }
    instance.thunk = NULL;
    IrValue call = lower_emit_call(lowering, lower_function_id(lowering, instance), 0);
    if (vtable_adjusts(thunk->result)) {
        IrBlockId if_null = ir_new_block(builder), otherwise = ir_new_block(builder);
        ir_branch(builder, ir_compare(builder, IR_EQUAL, call, lower_long(lowering, 0)), if_null, otherwise, 0);
        ir_enter_block(builder, if_null);
        lower_push_value(lowering, lower_word(call));
        return_words(lowering, 0);
        ir_enter_block(builder, otherwise);
        if (thunk->result.base_slot)
            call = ir_binary(builder, IR_OFFSET, call, lower_table_entry(lowering, call, thunk->result.base_slot));
        call = lower_offset(lowering, call, thunk->result.offset);
    }
    for (uint32_t i = 0; i < builder->function->signature.result_count; i++)
        lower_push_value(lowering, lower_word(ir_result(builder, call, i)));
    return_words(lowering, 0);
}

static void lower_deleting_destructor(Lowering *lowering, Decl *destructor) {
    lowering->frame.this_value = ir_parameter(lowering->builder, 0);
    if (!destructor->function.is_trivial)
        lower_call_member(lowering, (Instance){destructor}, lowering->frame.this_value, (ExprList){0}, false);
    lower_effects(lowering, expr_free_object(lowering->front, destructor->location, destructor->parent));
    return_words(lowering, 0);
}

// The body is `return builtin(parameters...);`.
static void lower_builtin_wrapper(Lowering *lowering, Decl *builtin) {
    Arena *arena = &lowering->context->arena;
    DeclList parameters = builtin->function.parameters;
    Expr **arguments = (Expr **)arena_allocate(arena, sizeof(Expr *) * parameters.count);
    Expr *nodes = arena_new_array(arena, Expr, parameters.count * 2 + 2), *callee = nodes++, *call = nodes++;
    for (uint32_t i = 0; i < parameters.count; i++, nodes += 2) {
        Decl *parameter = parameters.items[i];
        nodes[0] = (Expr){EXPR_VARIABLE, .category = VALUE_LVALUE, .type = parameter->type, .decl = parameter};
        nodes[1] = (Expr){EXPR_LOAD, .type = parameter->type, .operand = nodes};
        arguments[i] = type_is_reference(parameter->type) ? &nodes[0] : &nodes[1];
    }
    *callee = (Expr){EXPR_FUNCTION, .type = builtin->type, .decl = builtin};
    *call = (Expr){EXPR_CALL, .type = builtin->type->base, .call = {callee, NULL, {arguments, parameters.count}}};
    receive_parameters(lowering, builtin);
    lower_return(lowering, call);
}

void lower_function_body(Lowering *lowering, Instance instance) {
    Decl *decl = instance.decl;
    bool is_written = !instance.thunk && instance.variant != MANGLE_DELETING && !lower_builtin_label(decl);
    if (ir_is_defined(instance.function)) return;
    if (is_written && !function_require_body(lowering->front, decl, decl->location)) return;

    lowering->context->activity = instance.function->source_name;
    lowering->frame = (Frame){.instance = instance};
    lowering->serial++;
    lowering->locals.count = lowering->labels.count = 0;
    lowering->builder = ir_builder_start(lowering->module, instance.function);
    lowering->builder->location = decl->location;
    if (is_written) {
        lower_scan_body(lowering, decl->function.body);
        receive_parameters(lowering, decl);
        lower_statement(lowering, decl->function.body);
        if (lowering->builder->block) return_words(lowering, 0);
    } else if (instance.thunk) {
        lower_thunk(lowering, instance);
    } else if (instance.variant == MANGLE_DELETING) {
        lower_deleting_destructor(lowering, decl);
    } else {
        lower_builtin_wrapper(lowering, decl);
    }
    ir_builder_finish(lowering->builder);
    lowering->builder = NULL;
}
