// Folding of integer comparisons and of selects.
#include "ir/fold.h"

static IrValue truth(IrBuilder *builder, bool value) { return ir_constant(builder, IR_I1, value); }
static bool is_equality(unsigned condition) { return condition == IR_EQUAL || condition == IR_NOT_EQUAL; }

// Decides a comparison of which only the `outcomes` can happen.
static IrValue decide(IrBuilder *builder, unsigned condition, unsigned outcomes) {
    if (!(outcomes & condition)) return truth(builder, false);
    return outcomes & ~condition ? 0 : truth(builder, true);
}

static unsigned order_of(__int128 a, __int128 b) { return a < b ? IR_LESS : a == b ? IR_EQUAL : IR_GREATER; }

static IrValue fold_by_range(IrBuilder *builder, unsigned condition, IrValue value, uint64_t constant) {
    IrType type = ir_type_of(builder, value);
    uint64_t possible = fold_possible_bits(builder, value), sign = fold_sign_bit(type);
    __int128 low = 0, high = possible, bound = constant;
    if (!(condition & IR_UNSIGNED)) {
        low = possible & sign ? -(__int128)sign : 0;
        high = possible & ~sign;
        bound = bits_sign_extend(constant, ir_type_bits(type));
    }
    unsigned outcomes =
        (low < bound ? IR_LESS : 0) | (high > bound ? IR_GREATER : 0) | (constant & ~possible ? 0 : IR_EQUAL);
    return decide(builder, condition, outcomes);
}

// A value as `base + distance`, where the sum cannot wrap in the way that would change the comparison.
static IrValue split_distance(const IrBuilder *builder, unsigned condition, IrValue value, __int128 *distance) {
    const IrInst *inst = ir_built(builder, value);
    unsigned no_wrap = condition & IR_UNSIGNED ? IR_NO_UNSIGNED_WRAP : IR_NO_SIGNED_WRAP;
    IrValue base = value;
    uint64_t bits;
    *distance = 0;
    if (fold_match(builder, value, IR_OFFSET, &base, &bits))
        *distance = bits_sign_extend(bits, ir_type_bits(inst->type));
    else if ((is_equality(condition) || (inst->flags & no_wrap)) && fold_match(builder, value, IR_ADD, &base, &bits))
        *distance = condition & IR_UNSIGNED ? (__int128)bits : bits_sign_extend(bits, ir_type_bits(inst->type));
    return base;
}

// Whether a generic pointer leads to an object, and so is not null.
static bool is_object_address(const IrBuilder *builder, const IrInst *pointer) {
    if (pointer->op == IR_FUNCTION) return true;
    if (pointer->op != IR_TO_GENERIC) return false;
    const IrInst *base = ir_built(builder, pointer->operands[0]);
    for (unsigned depth = 0; depth < 4 && base->op == IR_OFFSET; depth++) base = ir_built(builder, base->operands[0]);
    return base->op == IR_SLOT || base->op == IR_GLOBAL;
}

static IrValue fold_against_constant(IrBuilder *builder, unsigned condition, IrValue value, IrValue constant) {
    IrInst left = fold_definition(builder, value);
    uint64_t bits = ir_constant_bits(ir_built(builder, constant)), inner_bits;
    IrValue inner = fold_by_range(builder, condition, value, bits);
    if (inner) return inner;
    if (left.op == IR_SELECT && ir_is_constant(builder, left.operands[1]) &&
        ir_is_constant(builder, left.operands[2])) {
        IrValue if_true = ir_compare(builder, condition, left.operands[1], constant);
        return ir_select(builder, left.operands[0], if_true,
                         ir_compare(builder, condition, left.operands[2], constant));
    }
    if ((left.op == IR_ZERO_EXTEND || left.op == IR_SIGN_EXTEND) && ir_type_of(builder, left.operands[0]) == IR_I1) {
        IrValue set = ir_constant(builder, (IrType)left.type, left.op == IR_ZERO_EXTEND ? 1 : UINT64_MAX);
        IrValue if_true = ir_compare(builder, condition, set, constant);
        IrValue if_false = ir_compare(builder, condition, ir_constant(builder, (IrType)left.type, 0), constant);
        return ir_select(builder, left.operands[0], if_true, if_false);
    }
    if (!is_equality(condition)) return 0;
    if (!bits && is_object_address(builder, &left)) return truth(builder, condition == IR_NOT_EQUAL);
    if (!bits && (left.op == IR_SUB || left.op == IR_XOR))
        return ir_compare(builder, condition, left.operands[0], left.operands[1]);
    if (!bits && fold_match(builder, value, IR_SREM, &inner, &inner_bits) && bits_is_power_of_two(inner_bits))
        return ir_compare(builder, condition, ir_binary_constant(builder, IR_AND, inner, inner_bits - 1), constant);
    if (fold_match(builder, value, IR_XOR, &inner, &inner_bits))
        return ir_compare(builder, condition, inner, ir_constant(builder, (IrType)left.type, bits ^ inner_bits));
    return 0;
}

// Whether a 64-bit value is a 32-bit one, extended in the given way.
static bool is_extended(const IrBuilder *builder, IrValue value, bool is_signed) {
    const IrInst *inst = ir_built(builder, value);
    if (inst->op == IR_CONSTANT && is_signed) return ir_constant_signed(inst) == (int32_t)inst->operands[0];
    if (inst->op == IR_SIGN_EXTEND) return is_signed;
    return !(fold_possible_bits(builder, value) >> (is_signed ? 31 : 32));
}

static IrValue narrow_comparison(IrBuilder *builder, unsigned condition, IrValue a, IrValue b) {
    if (is_extended(builder, a, false) && is_extended(builder, b, false))
        condition |= IR_UNSIGNED;
    else if (!is_extended(builder, a, true) || !is_extended(builder, b, true))
        return 0;
    IrValue left = ir_resize(builder, IR_I32, a, false);
    return ir_compare(builder, condition, left, ir_resize(builder, IR_I32, b, false));
}

IrValue fold_comparison(IrBuilder *builder, IrInst *inst) {
    IrValue a = inst->operands[0], b = inst->operands[1], folded;
    if (is_equality(inst->mode & IR_ORDERED)) inst->mode &= IR_ORDERED;
    unsigned condition = inst->mode;
    __int128 left_distance, right_distance;
    if (split_distance(builder, condition, a, &left_distance) == split_distance(builder, condition, b, &right_distance))
        return decide(builder, condition, order_of(left_distance, right_distance));
    if ((folded = decide(builder, condition, draft_possible_outcomes(builder, condition, a, b)))) return folded;
    if (ir_is_constant(builder, b) && (folded = fold_against_constant(builder, condition, a, b))) return folded;

    IrInst left = fold_definition(builder, a), right = fold_definition(builder, b);
    if (left.op == IR_TO_GENERIC && right.op == IR_TO_GENERIC && left.space == right.space) {
        // A pointer may step just below the start of a small space.
        if (left.space != IR_SPACE_GLOBAL) condition &= IR_ORDERED;
        return ir_compare(builder, condition, left.operands[0], right.operands[0]);
    }
    if (is_equality(condition) && left.op == right.op && (left.op == IR_SLOT || left.op == IR_FUNCTION))
        return truth(builder, condition == IR_NOT_EQUAL);
    return left.type == IR_I64 ? narrow_comparison(builder, condition, a, b) : 0;
}

static IrValue fold_select_of_truths(IrBuilder *builder, IrValue condition, IrValue a, IrValue b) {
    if (a == condition || fold_equals(builder, a, 1)) return ir_binary(builder, IR_OR, condition, b);
    if (b == condition || fold_equals(builder, b, 0)) return ir_binary(builder, IR_AND, condition, a);
    if (ir_is_constant(builder, a)) return ir_binary(builder, IR_AND, ir_not(builder, condition), b);
    if (ir_is_constant(builder, b)) return ir_binary(builder, IR_OR, ir_not(builder, condition), a);
    return 0;
}

static IrValue fold_select_on_comparison(IrBuilder *builder, const IrInst *test, IrValue a, IrValue b) {
    IrValue left = test->operands[0], right = test->operands[1];
    unsigned condition = test->mode;
    if (!is_equality(condition) && !(condition & IR_UNSIGNED) && fold_equals(builder, right, 0)) {
        IrValue positive = condition & IR_GREATER ? a : b;
        const IrInst *negative = ir_built(builder, condition & IR_GREATER ? b : a);
        if (positive == left && negative->op == IR_SUB && negative->operands[1] == left &&
            fold_equals(builder, negative->operands[0], 0))
            return ir_unary(builder, IR_ABS, left);
    }
    if (a == right && b == left)
        condition = ir_condition_swapped(condition);
    else if (a != left || b != right)
        return 0;
    if (is_equality(condition)) return condition == IR_EQUAL ? b : a;
    if (condition & IR_UNSIGNED) return ir_binary(builder, condition & IR_LESS ? IR_UMIN : IR_UMAX, a, b);
    return ir_binary(builder, condition & IR_LESS ? IR_SMIN : IR_SMAX, a, b);
}

IrValue fold_select(IrBuilder *builder, IrInst *inst) {
    IrValue condition = inst->operands[0], a = inst->operands[1], b = inst->operands[2];
    int outcome = draft_outcome(builder, condition);
    if (outcome >= 0) return outcome ? a : b;
    IrInst test = fold_definition(builder, condition), left = fold_definition(builder, a),
           right = fold_definition(builder, b);
    if (a == b || right.op == IR_UNDEFINED) return a;
    if (left.op == IR_UNDEFINED) return b;
    if (test.op == IR_XOR && fold_equals(builder, test.operands[1], 1))
        return ir_select(builder, test.operands[0], b, a);
    if (left.op == IR_SELECT && left.operands[0] == condition)
        return ir_select(builder, condition, left.operands[1], b);
    if (right.op == IR_SELECT && right.operands[0] == condition)
        return ir_select(builder, condition, a, right.operands[2]);
    if (inst->type == IR_I1) return fold_select_of_truths(builder, condition, a, b);
    if (left.op == IR_TO_GENERIC && right.op == IR_TO_GENERIC && left.space == right.space)
        return ir_to_generic(builder, (IrSpace)left.space,
                             ir_select(builder, condition, left.operands[0], right.operands[0]));
    if (!ir_type_is_integer(inst->type)) return 0;
    if (fold_equals(builder, a, 1) && fold_equals(builder, b, 0))
        return ir_resize(builder, (IrType)inst->type, condition, false);
    if (fold_equals(builder, a, 0) && fold_equals(builder, b, 1))
        return ir_resize(builder, (IrType)inst->type, ir_not(builder, condition), false);
    return test.op == IR_COMPARE ? fold_select_on_comparison(builder, &test, a, b) : 0;
}
