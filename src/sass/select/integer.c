// Selection of integer operations. A 64-bit value is two words; their sums and products are in sums.c. Patterns on
// single words wait for combine.c.
#include "sass/select/select.h"

static SassOperand shift(SassSelector *selector, uint64_t bits, SassOperand low, SassOperand amount, SassOperand high) {
    return SASS_VALUE(selector, SASS_SHF, bits, .a = low, .b = amount, .c = high);
}

static SassOperand shift_word(SassSelector *selector, IrOp op, SassOperand word, SassOperand amount) {
    if (sass_is_zero(amount) || sass_is_zero(word)) return word;
    if (op == IR_SHL) return shift(selector, SASS_SHIFT_U32, word, amount, sass_zero());
    return shift(selector, SASS_RIGHT | SASS_HIGH | (op == IR_ASHR ? SASS_SHIFT_S32 : SASS_SHIFT_U32), sass_zero(),
                 amount, word);
}

SassOperand sass_sign_of(SassSelector *selector, SassOperand word) {
    return shift_word(selector, IR_ASHR, word, sass_immediate(31));
}

static SassWords logic_wide(SassSelector *selector, unsigned table, SassWords a, SassWords b) {
    SassOperand low = sass_logic(selector, table, a.low, b.low);
    return (SassWords){low, sass_logic(selector, table, a.high, b.high)};
}

static SassWords shift_wide(SassSelector *selector, IrValue value) {
    const IrInst *inst = sass_source(selector, value);
    SassWords words = sass_words(selector, inst->operands[0]);
    SassOperand amount = sass_word(selector, inst->operands[1]);
    if (amount.kind == SASS_IMMEDIATE && amount.value >= 32) {
        SassOperand rest = sass_immediate(amount.value - 32);
        if (inst->op == IR_SHL) return (SassWords){sass_zero(), shift_word(selector, IR_SHL, words.low, rest)};
        SassOperand low = shift_word(selector, inst->op, words.high, rest);
        return (SassWords){low, inst->op == IR_ASHR ? sass_sign_of(selector, words.high) : sass_zero()};
    }
    if (inst->op != IR_SHL) {
        uint64_t type = inst->op == IR_ASHR ? SASS_SHIFT_S64 : SASS_SHIFT_U64;
        SassOperand low = shift(selector, SASS_RIGHT | type, words.low, amount, words.high);
        return (SassWords){low, shift_word(selector, inst->op, words.high, amount)};
    }
    if (sass_is_wide_product(selector, value)) return sass_select_product(selector, value);
    SassOperand high = shift(selector, SASS_SHIFT_U64 | SASS_HIGH, words.low, amount, words.high);
    return (SassWords){shift_word(selector, IR_SHL, words.low, amount), high};
}

SassOperand sass_compare(SassSelector *selector, unsigned condition, SassWords left, SassWords right) {
    uint64_t bits = SASS_CONDITION(condition & IR_ORDERED), sign = condition & IR_UNSIGNED ? 0 : SASS_SIGNED;
    SassOperand yes = sass_truth(true);
    unsigned relation = condition & IR_ORDERED; // against the least or greatest low word, the high words decide
    if (left.high.kind && sass_is_immediate(right.low) &&
        (right.low.value == 0 ? relation == IR_LESS || relation == IR_GREATER_EQUAL
                              : right.low.value == UINT32_MAX && (relation == IR_GREATER || relation == IR_LESS_EQUAL)))
        return SASS_TEST(selector, SASS_ISETP, bits | sign, .a = left.high, .b = right.high, .x = yes);
    SassOperand low =
        SASS_TEST(selector, SASS_ISETP, bits | (left.high.kind ? 0 : sign), .a = left.low, .b = right.low, .x = yes);
    if (!left.high.kind || (sass_is_zero(left.high) && sass_is_zero(right.high))) return low;
    return SASS_TEST(selector, SASS_ISETP, bits | sign | SASS_COMPARE_HIGH, .a = left.high, .b = right.high, .x = yes,
                     .z = low);
}

static unsigned logic_table(IrOp op) {
    return op == IR_AND ? SASS_A & SASS_B : op == IR_OR ? SASS_A | SASS_B : SASS_A ^ SASS_B;
}

// LOP3 can tell whether its result is zero.
static SassOperand test_bits(SassSelector *selector, unsigned table, SassOperand a, SassOperand b) {
    return SASS_TEST(selector, SASS_LOP3, SASS_TABLE(table), .d = sass_zero(), .a = a, .b = b, .c = sass_zero());
}

static SassOperand select_compare(SassSelector *selector, const IrInst *inst) {
    SassWords left = sass_words(selector, inst->operands[0]), right = sass_words(selector, inst->operands[1]);
    unsigned relation = inst->mode & IR_ORDERED;
    SassOperand carry = sass_carry_for(selector, inst);
    if (carry.kind) return carry;
    if (!sass_is_zero(right.low) || (right.high.kind && !sass_is_zero(right.high)))
        return sass_compare(selector, inst->mode, left, right);
    if (relation != IR_EQUAL && relation != IR_NOT_EQUAL) return sass_compare(selector, inst->mode, left, right);
    const IrInst *tested = sass_source(selector, inst->operands[0]);
    SassOperand is_set;
    if (left.high.kind && !sass_is_zero(left.high))
        is_set = test_bits(selector, SASS_A | SASS_B, left.low, left.high);
    else if (tested->op == IR_AND && sass_is_used_once(selector, inst->operands[0]))
        is_set = test_bits(selector, SASS_A & SASS_B, sass_word(selector, tested->operands[0]),
                           sass_word(selector, tested->operands[1]));
    else
        return sass_compare(selector, inst->mode, left, right);
    return relation == IR_EQUAL ? sass_negate(is_set) : is_set;
}

SassWords sass_choose_words(SassSelector *selector, SassOperand test, SassWords if_true, SassWords if_false) {
    SassWords result = {sass_choose(selector, test, if_true.low, if_false.low)};
    if (if_true.high.kind) result.high = sass_choose(selector, test, if_true.high, if_false.high);
    return result;
}

static SassOperand predicate_logic(SassSelector *selector, IrOp op, SassOperand a, SassOperand b) {
    if (op == IR_XOR && !b.value) return b.negate ? a : sass_negate(a);
    return SASS_TEST(selector, SASS_PLOP3, SASS_PREDICATE_TABLE(logic_table(op)), .x = a, .y = b,
                     .z = sass_truth(true));
}

static SassOperand extend_bytes(SassSelector *selector, SassOperand word, unsigned first, IrType type, bool is_signed) {
    enum { ZERO = 4, SIGN_OF = 8 };
    unsigned last = first + (type == IR_I16), fill = is_signed ? SIGN_OF | last : ZERO;
    unsigned choice = first | (type == IR_I16 ? last : fill) << 4 | fill << 8 | fill << 12;
    return SASS_VALUE(selector, SASS_PRMT, .a = word, .b = sass_immediate(choice), .c = sass_zero());
}

// Loads give small integers extended with zeros, and can as well extend the sign.
static SassOperand extend_small(SassSelector *selector, IrValue value, bool is_signed) {
    const IrInst *inst = sass_source(selector, value);
    SassOperand word = sass_word(selector, value);
    if (inst->type == IR_I32) return word;
    if (inst->type == IR_I1)
        return sass_choose(selector, word, sass_immediate(is_signed ? UINT32_MAX : 1), sass_zero());
    bool is_loaded = (inst->op == IR_RESULT ? sass_source(selector, inst->operands[0]) : inst)->op == IR_LOAD;
    if (!is_signed && is_loaded) return word;
    const IrInst *shifted = inst->op == IR_TRUNCATE ? sass_source(selector, inst->operands[0]) : inst;
    if (shifted->type == IR_I32 && (shifted->op == IR_LSHR || shifted->op == IR_ASHR)) {
        SassOperand count = sass_word(selector, shifted->operands[1]);
        if (count.kind == SASS_IMMEDIATE && count.value % 8 == 0 && count.value + ir_type_bits(inst->type) <= 32)
            return extend_bytes(selector, sass_word(selector, shifted->operands[0]), count.value / 8, inst->type,
                                is_signed);
    }
    if (!is_signed)
        return sass_logic(selector, SASS_A & SASS_B, word, sass_immediate(bits_mask(ir_type_bits(inst->type))));
    SassInst *load = sass_has_value(&word) ? selector->function->values.items[word.value].definition : NULL;
    if (inst->op == IR_LOAD && load && sass_unit_varies(sass_ops[load->op].unit) &&
        sass_is_used_once(selector, value)) {
        load->bits |= SASS_AT(73, SASS_SIZE_S8);
        return word;
    }
    return extend_bytes(selector, word, 0, inst->type, true);
}

static SassWords extend(SassSelector *selector, const IrInst *inst) {
    SassWords result = {extend_small(selector, inst->operands[0], inst->op == IR_SIGN_EXTEND)};
    if (inst->type == IR_I64)
        result.high = inst->op == IR_SIGN_EXTEND ? sass_sign_of(selector, result.low) : sass_zero();
    return result;
}

static SassOperand leading_zeros(SassSelector *selector, SassWords words) {
    SassOperand word = words.low, last = sass_immediate(31);
    if (words.high.kind) {
        SassOperand has_high = sass_compare(selector, IR_NOT_EQUAL, (SassWords){words.high}, (SassWords){sass_zero()});
        word = sass_choose(selector, has_high, words.high, words.low);
        last = sass_choose(selector, has_high, last, sass_immediate(63));
    }
    return sass_add(selector, sass_negate(SASS_VALUE(selector, SASS_FLO, .b = word)), last);
}

static SassOperand select_word(SassSelector *selector, const IrInst *inst, SassOperand a, SassOperand b) {
    SassOperand third = inst->count > 2 ? sass_word(selector, inst->operands[2]) : sass_zero();
    switch (inst->op) {
    case IR_OFFSET: return sass_add(selector, a, b);
    case IR_SUB: return sass_add(selector, a, sass_negate(b));
    case IR_MUL: return sass_multiply_add(selector, a, b, sass_zero());
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH:
        return SASS_VALUE(selector, SASS_IMAD_HI, inst->op == IR_SMUL_HIGH ? SASS_SIGNED : 0, .a = a, .b = b,
                          .c = third);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        if (inst->type == IR_I1) return predicate_logic(selector, inst->op, a, b);
        return sass_logic(selector, logic_table(inst->op), a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift_word(selector, inst->op, a, b);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
        return SASS_VALUE(selector, SASS_VIMNMX, inst->op == IR_SMIN || inst->op == IR_SMAX ? SASS_SIGNED_BOUND : 0,
                          .a = a, .b = b, .x = sass_truth(inst->op == IR_SMIN || inst->op == IR_UMIN));
    case IR_ABS: return SASS_VALUE(selector, SASS_IABS, .b = a);
    case IR_REVERSE_BITS: return SASS_VALUE(selector, SASS_BREV, .b = a);
    case IR_FUNNEL_LEFT: return shift(selector, SASS_WRAP | SASS_SHIFT_U32 | SASS_HIGH, a, third, b);
    case IR_FUNNEL_RIGHT: return shift(selector, SASS_WRAP | SASS_SHIFT_U32 | SASS_RIGHT, a, third, b);
    case IR_PERMUTE: return SASS_VALUE(selector, SASS_PRMT, .a = a, .b = third, .c = b);
    default: diagnostic_internal(selector->function->context, "cannot select '%s'", ir_ops[inst->op].text);
    }
}

static SassWords select_wide(SassSelector *selector, IrValue value, SassWords a, SassWords b) {
    const IrInst *inst = sass_source(selector, value);
    switch (inst->op) {
    case IR_OFFSET: return sass_select_sum(selector, value);
    case IR_SUB: return sass_subtract_wide(selector, a, b);
    case IR_MUL:
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH: return sass_select_product(selector, value);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return logic_wide(selector, logic_table(inst->op), a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift_wide(selector, value);
    case IR_SMIN: return sass_choose_words(selector, sass_compare(selector, IR_LESS, a, b), a, b);
    case IR_SMAX: return sass_choose_words(selector, sass_compare(selector, IR_GREATER, a, b), a, b);
    case IR_UMIN: return sass_choose_words(selector, sass_compare(selector, IR_LESS | IR_UNSIGNED, a, b), a, b);
    case IR_UMAX: return sass_choose_words(selector, sass_compare(selector, IR_GREATER | IR_UNSIGNED, a, b), a, b);
    case IR_ABS: {
        SassOperand is_negative = sass_compare(selector, IR_LESS, (SassWords){a.high}, (SassWords){sass_zero()});
        return sass_choose_words(selector, is_negative,
                                 sass_subtract_wide(selector, (SassWords){sass_zero(), sass_zero()}, a), a);
    }
    case IR_REVERSE_BITS: {
        SassOperand low = SASS_VALUE(selector, SASS_BREV, .b = a.high);
        return (SassWords){low, SASS_VALUE(selector, SASS_BREV, .b = a.low)};
    }
    case IR_PACK: return (SassWords){a.low, b.low};
    default: diagnostic_internal(selector->function->context, "cannot select a 64-bit '%s'", ir_ops[inst->op].text);
    }
}

void sass_select_integer(SassSelector *selector, IrValue value) {
    const IrInst *inst = sass_source(selector, value);
    SassWords a = sass_words(selector, inst->operands[0]), *result = &selector->words[value];
    SassWords b = sass_words(selector, inst->count > 1 ? inst->operands[1] : 0);
    switch (inst->op) {
    case IR_ADD:
        if (inst->type == IR_I64 || selector->wants[value] == SASS_WANTS_CARRY)
            *result = sass_select_sum(selector, value);
        else
            result->low = sass_add(selector, a.low, b.low);
        break;
    case IR_BITCAST: *result = a; break;
    case IR_TRUNCATE: result->low = a.low; break;
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: *result = extend(selector, inst); break;
    case IR_COMPARE: result->low = select_compare(selector, inst); break;
    case IR_SELECT:
        if (inst->type == IR_F32)
            result->low = sass_choose_float(selector, inst);
        else
            *result = sass_choose_words(selector, a.low, b, sass_words(selector, inst->operands[2]));
        break;
    case IR_LEADING_ZEROS: result->low = leading_zeros(selector, a); break;
    case IR_POPCOUNT:
        result->low = SASS_VALUE(selector, SASS_POPC, .b = a.low);
        if (a.high.kind) result->low = sass_add(selector, result->low, SASS_VALUE(selector, SASS_POPC, .b = a.high));
        break;
    default:
        if (inst->type == IR_I64)
            *result = select_wide(selector, value, a, b);
        else
            result->low = select_word(selector, inst, a.low, b.low);
    }
}
