// Folding of integer arithmetic and logic. Subtracting a constant becomes adding, multiplying by a power of two becomes
// a shift, and signed operations on values that cannot be negative become unsigned, so that later rules see one form.
#include "ir/fold.h"

enum { NO_WRAP = IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP };

static IrValue constant_like(IrBuilder *builder, const IrInst *inst, uint64_t bits) {
    return ir_constant(builder, (IrType)inst->type, bits);
}

// Sets the flags of an operation whose true result is at most `largest`.
static void note_range(const IrBuilder *builder, IrInst *inst, unsigned __int128 largest) {
    if ((inst->flags & IR_NO_SIGNED_WRAP) && fold_is_non_negative(builder, inst->operands[0]) &&
        fold_is_non_negative(builder, inst->operands[1]))
        inst->flags |= IR_NO_UNSIGNED_WRAP;
    if (largest <= bits_mask(ir_type_bits(inst->type))) inst->flags |= IR_NO_UNSIGNED_WRAP;
    if (largest < fold_sign_bit(inst->type)) inst->flags |= IR_NO_SIGNED_WRAP;
}

static bool is_negation(const IrBuilder *builder, const IrInst *inst) {
    return inst->op == IR_SUB && fold_equals(builder, inst->operands[0], 0);
}

static IrValue fold_add(IrBuilder *builder, IrInst *inst) {
    IrValue a = inst->operands[0], b = inst->operands[1], inner;
    IrInst left = fold_definition(builder, a), right = fold_definition(builder, b);
    unsigned width = ir_type_bits(inst->type);
    uint64_t constant, inner_constant;
    if (fold_constant(builder, b, &constant)) {
        if (!constant) return a;
        if (fold_match(builder, a, IR_ADD, &inner, &inner_constant)) {
            __int128 sum = (__int128)bits_sign_extend(constant, width) + bits_sign_extend(inner_constant, width);
            unsigned flags = inst->flags & left.flags;
            if (sum != bits_sign_extend((uint64_t)sum, width)) flags &= ~(unsigned)IR_NO_SIGNED_WRAP;
            return fold_flagged(builder, IR_ADD, flags, inner, constant_like(builder, inst, (uint64_t)sum));
        }
        if (left.op == IR_SUB && fold_constant(builder, left.operands[0], &inner_constant))
            return ir_binary(builder, IR_SUB, constant_like(builder, inst, constant + inner_constant),
                             left.operands[1]);
    }
    if (is_negation(builder, &right)) return ir_binary(builder, IR_SUB, a, right.operands[1]);
    if (is_negation(builder, &left) && right.op != IR_CONSTANT) return ir_binary(builder, IR_SUB, b, left.operands[1]);
    if (left.op == IR_SUB && left.operands[1] == b) return left.operands[0];
    if (right.op == IR_SUB && right.operands[1] == a) return right.operands[0];
    note_range(builder, inst, (unsigned __int128)fold_possible_bits(builder, a) + fold_possible_bits(builder, b));
    return fold_funnel(builder, inst);
}

// Whether `flipped - sign` is (x ^ s) - s, where s is x's sign in every bit.
static bool is_absolute(const IrBuilder *builder, const IrInst *flipped, IrValue sign) {
    IrValue value;
    uint64_t amount;
    if (flipped->op != IR_XOR || !fold_match(builder, sign, IR_ASHR, &value, &amount)) return false;
    unsigned side = flipped->operands[0] == sign;
    return amount + 1 == ir_type_bits(flipped->type) && flipped->operands[side] == value &&
           flipped->operands[!side] == sign;
}

static IrValue fold_subtract(IrBuilder *builder, IrInst *inst) {
    IrValue a = inst->operands[0], b = inst->operands[1];
    IrInst left = fold_definition(builder, a), right = fold_definition(builder, b);
    uint64_t constant;
    if (a == b) return constant_like(builder, inst, 0);
    if (fold_constant(builder, b, &constant)) {
        unsigned flags = constant == fold_sign_bit(inst->type) ? 0 : inst->flags & IR_NO_SIGNED_WRAP;
        return fold_flagged(builder, IR_ADD, flags, a, constant_like(builder, inst, -constant));
    }
    if (is_negation(builder, &right)) return ir_binary(builder, IR_ADD, a, right.operands[1]);
    if (right.op == IR_SUB && right.operands[0] == a) return right.operands[1];
    if (is_absolute(builder, &left, b)) return ir_unary(builder, IR_ABS, right.operands[0]);
    if (left.op == IR_TO_GENERIC && right.op == IR_TO_GENERIC && left.space == right.space)
        return ir_resize(builder, IR_I64, ir_binary(builder, IR_SUB, left.operands[0], right.operands[0]), true);
    bool left_is_sum = left.op == IR_ADD || left.op == IR_OFFSET,
         right_is_sum = right.op == IR_ADD || right.op == IR_OFFSET;
    if (left_is_sum && left.operands[0] == b) return left.operands[1];
    if (left_is_sum && left.operands[1] == b) return left.operands[0];
    if (right_is_sum && right.operands[0] == a)
        return ir_binary(builder, IR_SUB, constant_like(builder, inst, 0), right.operands[1]);
    if (left_is_sum && right_is_sum && left.operands[0] == right.operands[0] &&
        ir_is_constant(builder, right.operands[1]))
        return ir_binary(builder, IR_SUB, left.operands[1], right.operands[1]);
    if (fold_is_non_negative(builder, a) && fold_is_non_negative(builder, b)) inst->flags |= IR_NO_SIGNED_WRAP;
    return 0;
}

// The flags that survive when two constant factors are merged: both must be positive, and so must their product.
static unsigned merged_factor_flags(const IrInst *outer, const IrInst *inner, uint64_t a, uint64_t b) {
    return (unsigned __int128)a * b < fold_sign_bit(outer->type) ? outer->flags & inner->flags & NO_WRAP : 0;
}

// Whether `value` is something times a constant.
static bool match_scaled(const IrBuilder *builder, IrValue value, IrValue *scaled, uint64_t *factor) {
    if (fold_match(builder, value, IR_MUL, scaled, factor)) return true;
    if (!fold_match(builder, value, IR_SHL, scaled, factor)) return false;
    *factor = (uint64_t)1 << *factor;
    return true;
}

static IrValue merge_factors(IrBuilder *builder, const IrInst *inst, uint64_t factor) {
    IrValue inner;
    uint64_t inner_factor;
    if (!match_scaled(builder, inst->operands[0], &inner, &inner_factor)) return 0;
    unsigned flags = merged_factor_flags(inst, ir_built(builder, inst->operands[0]), factor, inner_factor);
    return fold_flagged(builder, IR_MUL, flags, inner, constant_like(builder, inst, factor * inner_factor));
}

static IrValue fold_multiply(IrBuilder *builder, IrInst *inst) {
    IrValue a = inst->operands[0], b = inst->operands[1];
    uint64_t constant;
    if (fold_constant(builder, b, &constant)) {
        if (constant <= 1) return constant ? a : b;
        if (fold_equals(builder, b, UINT64_MAX))
            return fold_flagged(builder, IR_SUB, inst->flags & IR_NO_SIGNED_WRAP, constant_like(builder, inst, 0), a);
        if (bits_is_power_of_two(constant)) {
            unsigned flags = constant == fold_sign_bit(inst->type) ? 0 : inst->flags;
            return fold_flagged(builder, IR_SHL, flags, a, ir_constant(builder, IR_I32, bits_log2(constant)));
        }
        IrValue merged = merge_factors(builder, inst, constant);
        if (merged) return merged;
    }
    note_range(builder, inst, (unsigned __int128)fold_possible_bits(builder, a) * fold_possible_bits(builder, b));
    return 0;
}

// Division by other constants is expanded late, once it can no longer fold.
static IrValue fold_division(IrBuilder *builder, IrInst *inst) {
    IrValue a = inst->operands[0], b = inst->operands[1];
    bool is_quotient = inst->op == IR_SDIV || inst->op == IR_UDIV,
         is_signed = inst->op == IR_SDIV || inst->op == IR_SREM;
    uint64_t divisor;
    if (is_signed && fold_is_non_negative(builder, a) && fold_is_non_negative(builder, b))
        return ir_binary(builder, is_quotient ? IR_UDIV : IR_UREM, a, b);
    if (!is_signed && inst->type == IR_I64 &&
        !((fold_possible_bits(builder, a) | fold_possible_bits(builder, b)) >> 32)) {
        IrValue narrow = ir_binary(builder, (IrOp)inst->op, ir_resize(builder, IR_I32, a, false),
                                   ir_resize(builder, IR_I32, b, false));
        return ir_resize(builder, IR_I64, narrow, false);
    }
    if (!fold_constant(builder, b, &divisor) || !divisor) return 0;
    if (divisor == 1) return is_quotient ? a : constant_like(builder, inst, 0);
    if (is_signed) {
        bool is_exact = (inst->flags & IR_EXACT) || !(fold_possible_bits(builder, a) & (divisor - 1));
        if (!is_exact || !bits_is_power_of_two(divisor) || divisor == fold_sign_bit(inst->type)) return 0;
        if (!is_quotient) return constant_like(builder, inst, 0);
        return fold_flagged(builder, IR_ASHR, IR_EXACT, a, ir_constant(builder, IR_I32, bits_log2(divisor)));
    }
    if (fold_possible_bits(builder, a) < divisor) return is_quotient ? constant_like(builder, inst, 0) : a;
    if (!bits_is_power_of_two(divisor)) return 0;
    return is_quotient ? ir_binary_constant(builder, IR_LSHR, a, bits_log2(divisor))
                       : ir_binary_constant(builder, IR_AND, a, divisor - 1);
}

static bool is_complement(const IrBuilder *builder, IrValue a, IrValue b) {
    const IrInst *left = ir_built(builder, a), *right = ir_built(builder, b);
    if (left->op == IR_XOR && left->operands[0] == b) return fold_equals(builder, left->operands[1], UINT64_MAX);
    if (right->op == IR_XOR && right->operands[0] == a) return fold_equals(builder, right->operands[1], UINT64_MAX);
    return left->op == IR_COMPARE && right->op == IR_COMPARE && left->operands[0] == right->operands[0] &&
           left->operands[1] == right->operands[1] && (left->mode ^ right->mode) == IR_ORDERED;
}

IrValue fold_contributor(const IrBuilder *builder, IrValue value, uint64_t bits) {
    const IrInst *inst = ir_built(builder, value);
    bool are_lowest = !(bits & (bits + 1)); // which no carry enters
    if (inst->op != IR_OR && inst->op != IR_XOR && !(inst->op == IR_ADD && are_lowest)) return 0;
    if (!(fold_possible_bits(builder, inst->operands[1]) & bits)) return inst->operands[0];
    return fold_possible_bits(builder, inst->operands[0]) & bits ? 0 : inst->operands[1];
}

static IrValue fold_logic_with_constant(IrBuilder *builder, const IrInst *inst, uint64_t constant) {
    IrValue a = inst->operands[0], b = inst->operands[1], inner;
    IrInst left = fold_definition(builder, a);
    uint64_t possible = fold_possible_bits(builder, a), inner_constant;
    if (inst->op == IR_AND ? !(possible & ~constant) : !constant) return a;
    if (inst->op == IR_OR && !(possible & ~constant)) return b;
    if (fold_match(builder, a, (IrOp)inst->op, &inner, &inner_constant))
        return ir_binary(builder, (IrOp)inst->op, inner, ir_binary(builder, (IrOp)inst->op, left.operands[1], b));
    if (inst->op == IR_AND && (inner = fold_contributor(builder, a, constant))) {
        context_check_stack(builder->module->context, builder->location);
        return ir_binary(builder, IR_AND, inner, b);
    }
    if (inst->op == IR_XOR && (left.op == IR_COMPARE || left.op == IR_FCOMPARE)) {
        left.mode ^= left.op == IR_COMPARE ? IR_ORDERED : IR_ORDERED | IR_UNORDERED;
        return IR_EMIT(builder, left, left.operands[0], left.operands[1]);
    }
    return 0;
}

static IrValue fold_logic(IrBuilder *builder, const IrInst *inst) {
    IrValue a = inst->operands[0], b = inst->operands[1];
    IrInst left = fold_definition(builder, a), right = fold_definition(builder, b);
    uint64_t constant;
    if (a == b) return inst->op == IR_XOR ? constant_like(builder, inst, 0) : a;
    if (inst->op == IR_AND && !(fold_possible_bits(builder, a) & fold_possible_bits(builder, b)))
        return constant_like(builder, inst, 0);
    if (fold_constant(builder, b, &constant)) return fold_logic_with_constant(builder, inst, constant);
    if (is_complement(builder, a, b)) return constant_like(builder, inst, inst->op == IR_AND ? 0 : UINT64_MAX);
    if (inst->op == IR_OR && left.op == IR_AND && right.op == IR_AND && left.operands[0] == right.operands[0] &&
        ir_is_constant(builder, left.operands[1]) && ir_is_constant(builder, right.operands[1]))
        return ir_binary(builder, IR_AND, left.operands[0],
                         ir_binary(builder, IR_OR, left.operands[1], right.operands[1]));
    if (left.op == IR_ZERO_EXTEND && right.op == IR_ZERO_EXTEND && ir_type_of(builder, left.operands[0]) == IR_I1 &&
        ir_type_of(builder, right.operands[0]) == IR_I1)
        return ir_resize(builder, (IrType)inst->type,
                         ir_binary(builder, (IrOp)inst->op, left.operands[0], right.operands[0]), false);
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *nested = side ? &right : &left;
        IrValue other = side ? a : b;
        if (nested->op < IR_AND || nested->op > IR_XOR) continue;
        if (nested->operands[0] != other && nested->operands[1] != other) {
            // x | (~x & y) is x | y, and likewise with the operations exchanged.
            if (inst->op != IR_XOR && nested->op == (inst->op == IR_OR ? IR_AND : IR_OR) &&
                is_complement(builder, other, nested->operands[0]))
                return ir_binary(builder, (IrOp)inst->op, other, nested->operands[1]);
        } else if (inst->op == IR_XOR) {
            if (nested->op == IR_XOR) return nested->operands[nested->operands[0] == other];
        } else if (nested->op != IR_XOR) {
            return nested->op == inst->op ? inst->operands[side] : other;
        }
    }
    return inst->op == IR_AND ? 0 : fold_funnel(builder, inst);
}

static IrValue fold_shift_right(IrBuilder *builder, const IrInst *inst, uint64_t amount) {
    IrValue a = inst->operands[0], inner;
    IrInst left = fold_definition(builder, a);
    unsigned width = ir_type_bits(inst->type);
    uint64_t inner_amount;
    if (!(fold_possible_bits(builder, a) >> amount)) return constant_like(builder, inst, 0);
    if (fold_match(builder, a, (IrOp)inst->op, &inner, &inner_amount))
        return ir_binary_constant(builder, (IrOp)inst->op, inner, amount + inner_amount);
    if (fold_match(builder, a, IR_SHL, &inner, &inner_amount) && inner_amount == amount) {
        if (inst->op == IR_LSHR) return ir_binary_constant(builder, IR_AND, inner, bits_mask(width) >> amount);
        if (left.flags & IR_NO_SIGNED_WRAP) return inner;
    }
    if (inst->op == IR_ASHR) return 0;
    if (left.op == IR_ASHR && amount + 1 == width)
        return ir_binary_constant(builder, IR_LSHR, left.operands[0], amount);
    if (left.op == IR_PACK && amount >= 32)
        return ir_resize(builder, IR_I64, ir_binary_constant(builder, IR_LSHR, left.operands[1], amount - 32), false);
    if (left.op == IR_ZERO_EXTEND && ir_type_of(builder, left.operands[0]) == IR_I32)
        return ir_resize(builder, IR_I64, ir_binary_constant(builder, IR_LSHR, left.operands[0], amount), false);
    inner = fold_contributor(builder, a, ~bits_mask((unsigned)amount));
    context_check_stack(builder->module->context, builder->location);
    return inner ? ir_binary_constant(builder, IR_LSHR, inner, amount) : 0;
}

static IrValue fold_shift(IrBuilder *builder, IrInst *inst) {
    IrValue a = inst->operands[0], inner;
    unsigned width = ir_type_bits(inst->type);
    uint64_t amount, inner_amount;
    inst->operands[1] = ir_resize(builder, IR_I32, inst->operands[1], false);
    if (inst->op == IR_ASHR && fold_is_non_negative(builder, a))
        return ir_binary(builder, IR_LSHR, a, inst->operands[1]);
    if (!fold_possible_bits(builder, a)) return a;
    if (!fold_constant(builder, inst->operands[1], &amount)) return 0;
    if (!amount) return a;
    if (amount >= width)
        return inst->op == IR_ASHR ? ir_binary_constant(builder, IR_ASHR, a, width - 1)
                                   : constant_like(builder, inst, 0);
    if (inst->op != IR_SHL) return fold_shift_right(builder, inst, amount);
    if ((fold_match(builder, a, IR_LSHR, &inner, &inner_amount) ||
         fold_match(builder, a, IR_ASHR, &inner, &inner_amount)) &&
        inner_amount == amount)
        return ir_built(builder, a)->flags & IR_EXACT
                   ? inner
                   : ir_binary_constant(builder, IR_AND, inner, UINT64_MAX << amount);
    uint64_t mask;
    if (fold_match(builder, a, IR_AND, &inner, &mask) && fold_match(builder, inner, IR_LSHR, &inner, &inner_amount) &&
        inner_amount == amount)
        return ir_binary_constant(builder, IR_AND, inner, mask << amount);
    IrValue merged = merge_factors(builder, inst, (uint64_t)1 << amount);
    note_range(builder, inst, (unsigned __int128)fold_possible_bits(builder, a) << amount);
    return merged;
}

static IrValue fold_extreme(IrBuilder *builder, const IrInst *inst) {
    IrValue a = inst->operands[0], b = inst->operands[1];
    uint64_t constant;
    if (a == b) return a;
    if (!fold_constant(builder, b, &constant)) return 0;
    bool is_signed = inst->op == IR_SMIN || inst->op == IR_SMAX,
         is_minimum = inst->op == IR_SMIN || inst->op == IR_UMIN;
    if (is_signed && !fold_is_non_negative(builder, a)) return 0;
    if (!constant || (is_signed && !fold_is_non_negative(builder, b))) return is_minimum ? b : a;
    if (fold_possible_bits(builder, a) <= constant) return is_minimum ? a : b;
    return 0;
}

IrValue fold_integer(IrBuilder *builder, IrInst *inst) {
    switch (inst->op) {
    case IR_ADD: return fold_add(builder, inst);
    case IR_SUB: return fold_subtract(builder, inst);
    case IR_MUL: return fold_multiply(builder, inst);
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH: return fold_equals(builder, inst->operands[1], 0) ? inst->operands[1] : 0;
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM: return fold_division(builder, inst);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return fold_logic(builder, inst);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return fold_shift(builder, inst);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX: return fold_extreme(builder, inst);
    case IR_ABS: return fold_is_non_negative(builder, inst->operands[0]) ? inst->operands[0] : 0;
    case IR_FUNNEL_LEFT: return fold_equals(builder, inst->operands[2], 0) ? inst->operands[1] : 0;
    case IR_FUNNEL_RIGHT: return fold_equals(builder, inst->operands[2], 0) ? inst->operands[0] : 0;
    case IR_PERMUTE: return fold_equals(builder, inst->operands[2], 0x3210) ? inst->operands[0] : 0;
    default: return 0;
    }
}
