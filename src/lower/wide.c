// 128-bit integers as pairs of 64-bit words. Division and the conversions to and from floats call built-in functions.
#include "lower/state.h"

static Value call_helper(Lowering *lowering, const char *name, Value first, Value second) {
    Decl *helper = lower_find_builtin(lowering, name);
    uint32_t base = lowering->arguments.count;
    lower_push_value(lowering, first);
    if (second.low) lower_push_value(lowering, second);
    IrValue call = lower_emit_call(lowering, lower_function_id(lowering, (Instance){helper}), base);
    return (Value){ir_result(lowering->builder, call, 0),
                   lower_is_wide(helper->type->base) ? ir_result(lowering->builder, call, 1) : 0};
}

static IrValue is_below(IrBuilder *builder, IrValue left, IrValue right) {
    return ir_resize(builder, IR_I64, ir_compare(builder, IR_LESS | IR_UNSIGNED, left, right), false);
}

// Shifts clamp their unsigned amounts, so a term whose amount is negative is zero.
static Value shift(IrBuilder *builder, IrOp op, Value value, IrValue amount) {
    IrValue under = ir_binary(builder, IR_SUB, ir_constant(builder, IR_I32, 64), amount);
    IrValue over = ir_binary_constant(builder, IR_SUB, amount, 64);
    bool is_left = op == IR_SHL;
    IrValue source = is_left ? value.low : value.high, target = is_left ? value.high : value.low;
    IrValue near = ir_binary(builder, IR_OR, ir_binary(builder, is_left ? IR_SHL : IR_LSHR, target, amount),
                             ir_binary(builder, is_left ? IR_LSHR : IR_SHL, source, under));
    IrValue is_far = ir_compare(builder, IR_GREATER_EQUAL | IR_UNSIGNED, amount, ir_constant(builder, IR_I32, 64));
    target = ir_select(builder, is_far, ir_binary(builder, op, source, over), near);
    source = ir_binary(builder, op, source, amount);
    return is_left ? (Value){source, target} : (Value){target, source};
}

static Value by_words(IrBuilder *builder, IrOp op, Value left, Value right) {
    IrValue low = ir_binary(builder, op, left.low, right.low);
    return (Value){low, ir_binary(builder, op, left.high, right.high)};
}

static Value multiply(IrBuilder *builder, Value left, Value right) {
    IrValue high = ir_binary(builder, IR_UMUL_HIGH, left.low, right.low);
    high = ir_binary(builder, IR_ADD, high, ir_binary(builder, IR_MUL, left.low, right.high));
    high = ir_binary(builder, IR_ADD, high, ir_binary(builder, IR_MUL, left.high, right.low));
    return (Value){ir_binary(builder, IR_MUL, left.low, right.low), high};
}

Value lower_wide_arithmetic(Lowering *lowering, Operator op, bool is_signed, Value left, Value right) {
    IrBuilder *builder = lowering->builder;
    switch (op) {
    case OPERATOR_ADD: {
        Value sum = by_words(builder, IR_ADD, left, right);
        return (Value){sum.low, ir_binary(builder, IR_ADD, sum.high, is_below(builder, sum.low, left.low))};
    }
    case OPERATOR_SUBTRACT: {
        Value difference = by_words(builder, IR_SUB, left, right);
        return (Value){difference.low,
                       ir_binary(builder, IR_SUB, difference.high, is_below(builder, left.low, right.low))};
    }
    case OPERATOR_MULTIPLY: return multiply(builder, left, right);
    case OPERATOR_DIVIDE:
        return call_helper(lowering, is_signed ? "__signed_quotient" : "__unsigned_quotient", left, right);
    case OPERATOR_REMAINDER:
        return call_helper(lowering, is_signed ? "__signed_remainder" : "__unsigned_remainder", left, right);
    case OPERATOR_BIT_AND: return by_words(builder, IR_AND, left, right);
    case OPERATOR_BIT_OR: return by_words(builder, IR_OR, left, right);
    case OPERATOR_BIT_XOR: return by_words(builder, IR_XOR, left, right);
    case OPERATOR_SHIFT_LEFT: return shift(builder, IR_SHL, left, right.low);
    default: return shift(builder, is_signed ? IR_ASHR : IR_LSHR, left, right.low);
    }
}

IrValue lower_wide_compare(Lowering *lowering, unsigned condition, Value left, Value right) {
    IrBuilder *builder = lowering->builder;
    bool is_order = condition != IR_EQUAL && condition != IR_NOT_EQUAL;
    IrValue by_low = ir_compare(builder, condition | (is_order ? IR_UNSIGNED : 0), left.low, right.low);
    IrValue by_high = ir_compare(builder, condition, left.high, right.high);
    return ir_select(builder, ir_compare(builder, IR_EQUAL, left.high, right.high), by_low, by_high);
}

Value lower_wide_convert(Lowering *lowering, Type *to, Type *from, Value value) {
    IrBuilder *builder = lowering->builder;
    if (type_is_floating(from))
        return call_helper(lowering, "__double_to_wide",
                           lower_convert(lowering, lowering->front->types[TYPE_DOUBLE], from, value), (Value){0});
    if (type_is_floating(to)) {
        Value is_signed = lower_word(ir_constant(builder, IR_I1, type_is_signed(from)));
        return call_helper(lowering, to->kind == TYPE_FLOAT ? "__wide_to_float" : "__wide_to_double", value, is_signed);
    }
    if (!lower_is_wide(to)) return lower_word(ir_resize(builder, lower_word_type(lowering, to), value.low, false));
    if (value.high) return value;
    IrValue low = ir_resize(builder, IR_I64, value.low, type_is_signed(from));
    return (Value){low, type_is_signed(from) ? ir_binary(builder, IR_ASHR, low, ir_constant(builder, IR_I32, 63))
                                             : lower_long(lowering, 0)};
}
