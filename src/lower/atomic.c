// The atomic built-ins that take a memory order and a scope. An order that is not a constant counts as the strongest.
// Loads, stores and exchanges work on an integer of the object's size; their indirect forms pass values by address.
#include "lower/builtin.h"

// The orders as the source numbers them.
enum { RELAXED, CONSUME, ACQUIRE, RELEASE, ACQUIRE_RELEASE, SEQUENTIAL };

static unsigned constant_or(const PrimitiveCall *call, uint32_t index, unsigned strongest) {
    WideInteger value;
    if (constant_integer(call->lowering->front, call->arguments[index], NULL, &value) && value >= 0 &&
        value < strongest)
        return (unsigned)value;
    lower_effects(call->lowering, call->arguments[index]);
    return strongest;
}

static Type *object_type(const PrimitiveCall *call) { return call->arguments[0]->type->base->unqualified; }

static _Noreturn void refuse_type(const PrimitiveCall *call) {
    diagnostic_fatal(call->lowering->context, call->arguments[0]->location,
                     "this atomic operation is not supported on type '%s'",
                     front_type_name(call->lowering->front, object_type(call)));
}

static IrType bits_type(const PrimitiveCall *call) {
    uint64_t size = layout_size(call->lowering->front, object_type(call));
    if (size > 8 || !bits_is_power_of_two(size)) refuse_type(call);
    return ir_integer_type((unsigned)size);
}

static unsigned order_at(const PrimitiveCall *call, uint32_t index) { return constant_or(call, index, SEQUENTIAL); }

// An instruction with that order and the scope of the last argument. PTX has sequential consistency only as a fence
// before the access.
static IrInst ordered(const PrimitiveCall *call, IrOp op, unsigned order) {
    static const uint8_t orders[] = {IR_ORDER_RELAXED, IR_ORDER_ACQUIRE,         IR_ORDER_ACQUIRE,
                                     IR_ORDER_RELEASE, IR_ORDER_ACQUIRE_RELEASE, IR_ORDER_SEQUENTIAL};
    static const uint8_t scopes[] = {IR_SCOPE_BLOCK, IR_SCOPE_BLOCK, IR_SCOPE_CLUSTER, IR_SCOPE_DEVICE,
                                     IR_SCOPE_SYSTEM};
    IrInst inst = {.op = op, .order = orders[order]};
    inst.scope = scopes[constant_or(call, call->argument_count - 1, COUNT_OF(scopes) - 1)];
    if (op == IR_FENCE) return inst;
    if (inst.order == IR_ORDER_SEQUENTIAL) {
        ir_emit(call->lowering->builder, (IrInst){.op = IR_FENCE, .order = inst.order, .scope = inst.scope}, NULL, 0);
        inst.order = IR_ORDER_ACQUIRE_RELEASE;
    }
    if (inst.order == IR_ORDER_ACQUIRE_RELEASE && op != IR_ATOMIC)
        inst.order = op == IR_LOAD ? IR_ORDER_ACQUIRE : IR_ORDER_RELEASE;
    if (op == IR_ATOMIC && bits_type(call) < IR_I32) refuse_type(call);
    inst.type = op == IR_STORE ? IR_VOID : bits_type(call);
    inst.align_log2 = bits_log2(ir_type_size(bits_type(call)));
    return inst;
}

static bool is_indirect(const PrimitiveCall *call) { return strcmp(call->detail, "indirect") == 0; }
static Place pointee(const PrimitiveCall *call, uint32_t index) {
    return lower_memory(object_type(call), lower_primitive_word(call, index));
}

static IrValue take_bits(const PrimitiveCall *call, uint32_t index) {
    if (is_indirect(call)) return lower_load_piece(call->lowering, pointee(call, index), (Piece){0, bits_type(call)});
    if (!type_is_scalar(object_type(call))) refuse_type(call);
    return lower_reinterpret(call->lowering, bits_type(call), lower_primitive_word(call, index), false);
}

// As the call's result, or else through argument `index`.
static Value give_bits(const PrimitiveCall *call, uint32_t index, IrValue bits) {
    if (is_indirect(call)) {
        lower_store_piece(call->lowering, pointee(call, index), (Piece){0, bits_type(call)}, bits);
        return (Value){0};
    }
    if (!type_is_scalar(call->type)) refuse_type(call);
    return lower_word(lower_reinterpret(call->lowering, lower_word_type(call->lowering, call->type), bits, false));
}

Value lower_atomic_operation(const PrimitiveCall *call) {
    static const struct {
        const char *name;
        uint8_t if_unsigned, if_signed;
    } operations[] = {{"add", IR_ATOMIC_ADD, IR_ATOMIC_ADD},  {"sub", IR_ATOMIC_ADD, IR_ATOMIC_ADD},
                      {"and", IR_ATOMIC_AND, IR_ATOMIC_AND},  {"or", IR_ATOMIC_OR, IR_ATOMIC_OR},
                      {"xor", IR_ATOMIC_XOR, IR_ATOMIC_XOR},  {"min", IR_ATOMIC_UMIN, IR_ATOMIC_SMIN},
                      {"max", IR_ATOMIC_UMAX, IR_ATOMIC_SMAX}};
    Lowering *lowering = call->lowering;
    Type *type = object_type(call);
    size_t index = 0;
    while (strcmp(operations[index].name, call->detail) != 0) index++;
    if (!type_is_integer(type) && !(type_is_floating(type) && operations[index].if_signed == IR_ATOMIC_ADD))
        refuse_type(call);
    IrValue address = lower_primitive_word(call, 0), value = lower_primitive_word(call, 1);
    IrInst inst = ordered(call, IR_ATOMIC, order_at(call, 2));
    inst.type = lower_word_type(lowering, type);
    inst.mode = type_is_signed(type) ? operations[index].if_signed : operations[index].if_unsigned;
    if (strcmp(call->detail, "sub") == 0)
        value = lower_negate(lowering, type_is_integer(type) ? type_to_unsigned(lowering->front, type) : type,
                             lower_word(value))
                    .low;
    return lower_word(IR_EMIT(lowering->builder, inst, address, value));
}

Value lower_atomic_load(const PrimitiveCall *call) {
    IrValue address = lower_primitive_word(call, 0);
    IrInst inst = ordered(call, IR_LOAD, order_at(call, 1 + is_indirect(call)));
    return give_bits(call, 1, IR_EMIT(call->lowering->builder, inst, address));
}

Value lower_atomic_store(const PrimitiveCall *call) {
    IrValue address = lower_primitive_word(call, 0), bits = take_bits(call, 1);
    IR_EMIT(call->lowering->builder, ordered(call, IR_STORE, order_at(call, 2)), address, bits);
    return (Value){0};
}

Value lower_atomic_exchange(const PrimitiveCall *call) {
    IrValue address = lower_primitive_word(call, 0), bits = take_bits(call, 1);
    IrInst inst = ordered(call, IR_ATOMIC, order_at(call, 2 + is_indirect(call)));
    inst.mode = IR_ATOMIC_EXCHANGE;
    return give_bits(call, 2, IR_EMIT(call->lowering->builder, inst, address, bits));
}

// The arguments are the object, the expected value's address, the new value, `weak`, and the two orders. The expected
// value is written only on failure: after a success, it may belong to another thread.
Value lower_atomic_compare_exchange(const PrimitiveCall *call) {
    Lowering *lowering = call->lowering;
    IrBuilder *builder = lowering->builder;
    IrValue address = lower_primitive_word(call, 0);
    Place expected = pointee(call, 1);
    IrValue bits = take_bits(call, 2);
    lower_effects(lowering, call->arguments[3]);
    unsigned on_success = order_at(call, 4), on_failure = order_at(call, 5);
    bool needs_both = on_success == RELEASE && (on_failure == CONSUME || on_failure == ACQUIRE);
    IrInst inst = ordered(call, IR_ATOMIC, needs_both ? ACQUIRE_RELEASE : MAX(on_success, on_failure));
    inst.mode = IR_ATOMIC_COMPARE_EXCHANGE;
    IrValue wanted = lower_load_piece(lowering, expected, (Piece){0, inst.type});
    IrValue found = IR_EMIT(builder, inst, address, wanted, bits);
    IrValue is_equal = ir_compare(builder, IR_EQUAL, wanted, found);
    IrBlockId failed = ir_new_block(builder), done = ir_new_block(builder);
    ir_branch(builder, is_equal, done, failed, 0);
    ir_enter_block(builder, failed);
    lower_store_piece(lowering, expected, (Piece){0, inst.type}, found);
    ir_enter_block(builder, done);
    return lower_word(is_equal);
}

Value lower_fence(const PrimitiveCall *call) {
    IrInst inst = ordered(call, IR_FENCE, order_at(call, 0));
    if (inst.order == IR_ORDER_RELAXED) return (Value){0};
    inst.order = MAX(inst.order, IR_ORDER_ACQUIRE_RELEASE);
    ir_emit(call->lowering->builder, inst, NULL, 0);
    return (Value){0};
}
