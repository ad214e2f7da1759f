// The atomic built-ins that take a memory order and a scope. An order that is not a constant counts as the strongest.
#include "lower/builtin.h"

static unsigned constant_or(const PrimitiveCall *call, uint32_t index, unsigned strongest) {
    WideInteger value;
    if (constant_integer(call->lowering->front, call->arguments[index], NULL, &value) && value >= 0 &&
        value < strongest)
        return (unsigned)value;
    lower_effects(call->lowering, call->arguments[index]);
    return strongest;
}

// An instruction with the order of argument `index` and the scope of the last one. PTX has sequential consistency only
// as a fence before the access.
static IrInst ordered(const PrimitiveCall *call, IrOp op, uint32_t index) {
    static const uint8_t orders[] = {IR_ORDER_RELAXED, IR_ORDER_ACQUIRE,         IR_ORDER_ACQUIRE,
                                     IR_ORDER_RELEASE, IR_ORDER_ACQUIRE_RELEASE, IR_ORDER_SEQUENTIAL};
    static const uint8_t scopes[] = {IR_SCOPE_BLOCK, IR_SCOPE_BLOCK, IR_SCOPE_CLUSTER, IR_SCOPE_DEVICE,
                                     IR_SCOPE_SYSTEM};
    IrInst inst = {.op = op, .order = orders[constant_or(call, index, COUNT_OF(orders) - 1)]};
    inst.scope = scopes[constant_or(call, call->argument_count - 1, COUNT_OF(scopes) - 1)];
    if (op == IR_FENCE) return inst;
    if (inst.order == IR_ORDER_SEQUENTIAL) {
        ir_emit(call->lowering->builder, (IrInst){.op = IR_FENCE, .order = inst.order, .scope = inst.scope}, NULL, 0);
        inst.order = IR_ORDER_ACQUIRE_RELEASE;
    }
    if (inst.order == IR_ORDER_ACQUIRE_RELEASE && op != IR_ATOMIC)
        inst.order = op == IR_LOAD ? IR_ORDER_ACQUIRE : IR_ORDER_RELEASE;
    Type *object = call->arguments[0]->type->base;
    uint64_t size = layout_size(call->lowering->front, object);
    if (!type_is_scalar(object) || size > 8 || (op == IR_ATOMIC && size < 4))
        diagnostic_fatal(call->lowering->context, call->arguments[0]->location,
                         "this atomic operation is not supported on type '%s'",
                         front_type_name(call->lowering->front, object));
    inst.type = lower_shape(call->lowering, object)->pieces.items[0].type;
    inst.align_log2 = bits_log2(size);
    return inst;
}

// Exchanges work on integers of the object's size.
static IrValue exchange(Lowering *lowering, IrInst inst, IrValue address, IrValue first, IrValue second) {
    IrType type = inst.type;
    inst.type = ir_integer_type(ir_type_size(type));
    IrValue operands[] = {address, lower_reinterpret(lowering, inst.type, first, false),
                          second ? lower_reinterpret(lowering, inst.type, second, false) : 0};
    return lower_reinterpret(lowering, type, ir_emit(lowering->builder, inst, operands, second ? 3 : 2), false);
}

Value lower_atomic_operation(const PrimitiveCall *call) {
    static const struct {
        const char *name;
        uint8_t if_unsigned, if_signed;
    } operations[] = {{"add", IR_ATOMIC_ADD, IR_ATOMIC_ADD},   {"sub", IR_ATOMIC_ADD, IR_ATOMIC_ADD},
                      {"and", IR_ATOMIC_AND, IR_ATOMIC_AND},   {"or", IR_ATOMIC_OR, IR_ATOMIC_OR},
                      {"xor", IR_ATOMIC_XOR, IR_ATOMIC_XOR},   {"min", IR_ATOMIC_UMIN, IR_ATOMIC_SMIN},
                      {"max", IR_ATOMIC_UMAX, IR_ATOMIC_SMAX}, {"exch", IR_ATOMIC_EXCHANGE, IR_ATOMIC_EXCHANGE}};
    Lowering *lowering = call->lowering;
    Type *type = call->arguments[1]->type;
    IrValue address = lower_primitive_word(call, 0), value = lower_primitive_word(call, 1);
    IrInst inst = ordered(call, IR_ATOMIC, 2);
    size_t index = 0;
    while (strcmp(operations[index].name, call->detail) != 0) index++;
    inst.mode =
        type_is_integer(type) && type_is_signed(type) ? operations[index].if_signed : operations[index].if_unsigned;
    if (inst.mode == IR_ATOMIC_EXCHANGE) return lower_word(exchange(lowering, inst, address, value, 0));
    if (!type_is_integer(type) && !(type_is_floating(type) && inst.mode == IR_ATOMIC_ADD))
        lower_error(lowering, "atomic '%s' is not supported on type '%s'", call->detail,
                    front_type_name(lowering->front, type));
    else if (strcmp(call->detail, "sub") == 0)
        value = lower_negate(lowering, type_is_integer(type) ? type_to_unsigned(lowering->front, type) : type,
                             lower_word(value))
                    .low;
    return lower_word(IR_EMIT(lowering->builder, inst, address, value));
}

Value lower_atomic_load(const PrimitiveCall *call) {
    IrValue address = lower_primitive_word(call, 0);
    return lower_from_words(call->lowering, call->type,
                            IR_EMIT(call->lowering->builder, ordered(call, IR_LOAD, 1), address), 0);
}

Value lower_atomic_store(const PrimitiveCall *call) {
    IrValue address = lower_primitive_word(call, 0), value = lower_primitive_word(call, 1);
    IrInst inst = ordered(call, IR_STORE, 2);
    value = lower_reinterpret(call->lowering, inst.type, value, false);
    inst.type = IR_VOID;
    IR_EMIT(call->lowering->builder, inst, address, value);
    return (Value){0};
}

// The arguments are the object, the expected value's address, the new value, `weak`, and the two orders.
Value lower_atomic_compare_exchange(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    IrValue address = lower_primitive_word(call, 0);
    Place expected = lower_memory(call->arguments[2]->type, lower_primitive_word(call, 1));
    IrValue value = lower_primitive_word(call, 2);
    IrInst inst = ordered(call, IR_ATOMIC, 4);
    inst.mode = IR_ATOMIC_COMPARE_EXCHANGE;
    IrValue wanted = lower_load(lowering, expected).low, found = exchange(lowering, inst, address, wanted, value);
    lower_store(lowering, expected, lower_word(found));
    IrType bits = ir_integer_type(ir_type_size(inst.type));
    wanted = lower_reinterpret(lowering, bits, wanted, false);
    return lower_word(ir_compare(lowering->builder, IR_EQUAL, wanted, lower_reinterpret(lowering, bits, found, false)));
}

Value lower_fence(const PrimitiveCall *call) {
    IrInst inst = ordered(call, IR_FENCE, 0);
    if (inst.order == IR_ORDER_RELAXED) return (Value){0};
    inst.order = MAX(inst.order, IR_ORDER_ACQUIRE_RELEASE);
    ir_emit(call->lowering->builder, inst, NULL, 0);
    return (Value){0};
}
