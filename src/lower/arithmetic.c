// Operators and conversions on scalars. Signed overflow is undefined, and each float operation carries what the options
// say about contraction, flushing and precision.
#include "lower/state.h"

// By Operator. The operation for signed integers, for unsigned ones, and for floats.
static const uint8_t operations[][3] = {
    [OPERATOR_ADD] = {IR_ADD, IR_ADD, IR_FADD},
    [OPERATOR_SUBTRACT] = {IR_SUB, IR_SUB, IR_FSUB},
    [OPERATOR_MULTIPLY] = {IR_MUL, IR_MUL, IR_FMUL},
    [OPERATOR_DIVIDE] = {IR_SDIV, IR_UDIV, IR_FDIV},
    [OPERATOR_REMAINDER] = {IR_SREM, IR_UREM},
    [OPERATOR_BIT_AND] = {IR_AND, IR_AND},
    [OPERATOR_BIT_OR] = {IR_OR, IR_OR},
    [OPERATOR_BIT_XOR] = {IR_XOR, IR_XOR},
    [OPERATOR_SHIFT_LEFT] = {IR_SHL, IR_SHL},
    [OPERATOR_SHIFT_RIGHT] = {IR_ASHR, IR_LSHR},
};

static const uint8_t conditions[] = {
    [OPERATOR_EQUAL] = IR_EQUAL,     [OPERATOR_NOT_EQUAL] = IR_NOT_EQUAL,   [OPERATOR_LESS] = IR_LESS,
    [OPERATOR_GREATER] = IR_GREATER, [OPERATOR_LESS_EQUAL] = IR_LESS_EQUAL, [OPERATOR_GREATER_EQUAL] = IR_GREATER_EQUAL,
};

static unsigned flush_flag(const Lowering *lowering, IrType type) {
    return type == IR_F32 && lowering->options->flush_to_zero ? IR_FLUSH : 0;
}

static unsigned float_flags(const Lowering *lowering, IrOp op, IrType type) {
    const Options *options = lowering->options;
    unsigned flags = flush_flag(lowering, type);
    if (op != IR_FDIV) return flags | (options->contract_fma ? IR_CONTRACT : 0);
    if (type == IR_F64 || options->precise_division) return flags;
    return flags | IR_APPROXIMATE | (options->fast_math ? 0 : IR_FULL_RANGE);
}

Value lower_arithmetic(Lowering *lowering, Operator op, Type *type, Value left, Value right) {
    IrBuilder *builder = lowering->builder;
    bool is_signed = type_is_signed(type);
    if (op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT)
        right = lower_word(ir_resize(builder, IR_I32, right.low, false));
    if (left.high) return lower_wide_arithmetic(lowering, op, is_signed, left, right);
    IrInst inst = {.op = operations[op][!is_signed], .type = ir_type_of(builder, left.low)};
    if (ir_type_is_float(inst.type)) {
        inst.op = operations[op][2];
        inst.flags = float_flags(lowering, inst.op, inst.type);
    } else if (is_signed && op <= OPERATOR_MULTIPLY) {
        inst.flags = IR_NO_SIGNED_WRAP;
    }
    return lower_word(IR_EMIT(builder, inst, left.low, right.low));
}

Value lower_negate(Lowering *lowering, Type *type, Value value) {
    if (!type_is_floating(type))
        return lower_arithmetic(lowering, OPERATOR_SUBTRACT, type, lower_zero_value(lowering, type), value);
    IrType word = lower_word_type(lowering, type);
    return lower_word(
        IR_EMIT(lowering->builder, ((IrInst){IR_FNEGATE, word, .flags = flush_flag(lowering, word)}), value.low));
}

IrValue lower_square_root(Lowering *lowering, IrValue value) {
    IrInst inst = {IR_FSQRT, ir_type_of(lowering->builder, value)};
    inst.flags = flush_flag(lowering, inst.type);
    if (inst.type == IR_F32 && !lowering->options->precise_square_root) inst.flags |= IR_APPROXIMATE;
    return IR_EMIT(lowering->builder, inst, value);
}

// Two null pointers to member functions are equal whatever their adjustments.
static IrValue member_functions_equal(IrBuilder *builder, Value left, Value right) {
    IrValue is_null = ir_compare(builder, IR_EQUAL, left.low, ir_constant(builder, IR_I64, 0));
    IrValue same_object = ir_binary(builder, IR_OR, is_null, ir_compare(builder, IR_EQUAL, left.high, right.high));
    return ir_binary(builder, IR_AND, ir_compare(builder, IR_EQUAL, left.low, right.low), same_object);
}

IrValue lower_compare(Lowering *lowering, Operator op, Type *type, Value left, Value right) {
    IrBuilder *builder = lowering->builder;
    IrType word = ir_type_of(builder, left.low);
    unsigned condition = conditions[op];
    if (ir_type_is_float(word)) {
        if (op == OPERATOR_NOT_EQUAL) condition |= IR_UNORDERED;
        return IR_EMIT(builder, ((IrInst){IR_FCOMPARE, IR_I1, condition, .flags = flush_flag(lowering, word)}),
                       left.low, right.low);
    }
    if (left.high && type->kind == TYPE_MEMBER_POINTER) {
        IrValue equal = member_functions_equal(builder, left, right);
        return op == OPERATOR_EQUAL ? equal : ir_not(builder, equal);
    }
    bool is_signed = type_is_integer_or_enum(type) && type_is_signed(type);
    if (!is_signed && op != OPERATOR_EQUAL && op != OPERATOR_NOT_EQUAL) condition |= IR_UNSIGNED;
    if (left.high) return lower_wide_compare(lowering, condition, left, right);
    if (word < IR_I32) {
        left.low = ir_resize(builder, IR_I32, left.low, is_signed);
        right.low = ir_resize(builder, IR_I32, right.low, is_signed);
    }
    return ir_compare(builder, condition, left.low, right.low);
}

Value lower_convert(Lowering *lowering, Type *to, Type *from, Value value) {
    IrBuilder *builder = lowering->builder;
    if (to->unqualified == from->unqualified) return value;
    IrType target = lower_word_type(lowering, to), source = ir_type_of(builder, value.low);
    if (target == IR_I1 && source != IR_I1)
        return lower_word(lower_compare(lowering, OPERATOR_NOT_EQUAL, from, value, lower_zero_value(lowering, from)));
    if (value.high || lower_is_wide(to)) return lower_wide_convert(lowering, to, from, value);

    IrInst inst = {.type = target};
    if (ir_type_is_float(source) && ir_type_is_float(target)) {
        if (source == target) return value;
        inst.op = IR_FCONVERT;
        inst.flags = flush_flag(lowering, IR_F32);
    } else if (ir_type_is_float(source)) {
        inst = (IrInst){type_is_signed(to) ? IR_TO_SIGNED : IR_TO_UNSIGNED, MAX(target, IR_I32), IR_ROUND_ZERO,
                        .flags = flush_flag(lowering, source)};
        return lower_word(ir_resize(builder, target, IR_EMIT(builder, inst, value.low), false));
    } else if (ir_type_is_float(target)) {
        inst.op = type_is_signed(from) ? IR_FROM_SIGNED : IR_FROM_UNSIGNED;
        value.low = ir_resize(builder, MAX(source, IR_I32), value.low, type_is_signed(from));
    } else {
        return lower_word(ir_resize(builder, target, value.low, type_is_signed(from)));
    }
    return lower_word(IR_EMIT(builder, inst, value.low));
}

IrValue lower_pointer_add(Lowering *lowering, Operator op, Type *pointer, IrValue address, Type *index_type,
                          Value index) {
    IrBuilder *builder = lowering->builder;
    uint64_t stride = pointer->base->kind == TYPE_FUNCTION ? 1 : layout_size(lowering->front, pointer->base);
    IrValue count = ir_resize(builder, IR_I64, index.low, type_is_signed(index_type));
    IrValue bytes = ir_binary_constant(builder, IR_MUL, count, op == OPERATOR_SUBTRACT ? -stride : stride);
    return ir_binary(builder, IR_OFFSET, address, bytes);
}
