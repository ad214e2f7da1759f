// Selection of sums and products of 64 bits. They look through their operands for the shapes of address arithmetic,
// which the wide multiply-add does at once, and for those of long arithmetic: three terms, a carry that is taken from a
// comparison or added in, and both halves of one product.
#include "sass/select/select.h"

enum { PRODUCT_REACH = 8 }; // instructions within which the other half of a product is looked for

// A 64-bit value that is a word extended in one way, the other, or either.
typedef struct {
    SassOperand word;
    bool is_signed, is_unsigned;
} Narrow;

static SassWords wide_immediate(uint64_t bits) {
    return (SassWords){sass_immediate((uint32_t)bits), sass_immediate((uint32_t)(bits >> 32))};
}

static Narrow narrow(const SassSelector *selector, IrValue value) {
    const IrInst *inst = sass_source(selector, value);
    SassWords words = sass_words(selector, value);
    bool is_signed =
        inst->op == IR_SIGN_EXTEND || (inst->op == IR_CONSTANT && ir_constant_signed(inst) == (int32_t)words.low.value);
    return (Narrow){words.low, is_signed, sass_is_zero(words.high)};
}

static SassWords multiply_words(SassSelector *selector, SassOperand a, SassOperand b, bool is_signed,
                                SassWords addend) {
    return sass_split(selector, SASS_PAIR(selector, SASS_IMAD_WIDE, is_signed ? SASS_SIGNED : 0, .a = a, .b = b,
                                          .c = sass_pair(selector, addend.low, addend.high)));
}

SassOperand sass_multiply_add(SassSelector *selector, SassOperand a, SassOperand b, SassOperand addend) {
    if (sass_is_zero(a) || sass_is_zero(b)) return addend;
    return SASS_VALUE(selector, SASS_IMAD, SASS_SIGNED, .a = a, .b = b, .c = addend);
}

// Whether the value is a product of two words, which it then gives.
static bool is_wide_product(const SassSelector *selector, IrValue value, Narrow *left, Narrow *right) {
    const IrInst *inst = sass_source(selector, value);
    if (inst->op == IR_SIGN_EXTEND || inst->op == IR_ZERO_EXTEND) {
        *left = narrow(selector, value);
        *right = (Narrow){sass_immediate(1), true, true};
        return true;
    }
    if (inst->op != IR_MUL && inst->op != IR_SHL) return false;
    *left = narrow(selector, inst->operands[0]);
    if (inst->op == IR_MUL) {
        *right = narrow(selector, inst->operands[1]);
    } else {
        SassOperand amount = sass_word(selector, inst->operands[1]);
        if (amount.kind != SASS_IMMEDIATE || amount.value > 30) return false;
        *right = (Narrow){sass_immediate(1U << amount.value), true, true};
    }
    return (left->is_signed && right->is_signed) || (left->is_unsigned && right->is_unsigned);
}

static SassWords multiply_wide(SassSelector *selector, IrValue product, SassWords addend) {
    Narrow left, right;
    if (is_wide_product(selector, product, &left, &right))
        return multiply_words(selector, left.word, right.word, !(left.is_unsigned && right.is_unsigned), addend);
    const IrValue *operands = sass_source(selector, product)->operands;
    SassWords a = sass_words(selector, operands[0]), b = sass_words(selector, operands[1]);
    SassWords result = multiply_words(selector, a.low, b.low, false, addend);
    result.high = sass_multiply_add(selector, a.low, b.high, sass_multiply_add(selector, a.high, b.low, result.high));
    return result;
}

bool sass_is_wide_product(const SassSelector *selector, IrValue value) {
    Narrow left, right;
    return is_wide_product(selector, value, &left, &right);
}

static bool is_absorbable(const SassSelector *selector, IrValue value) {
    return sass_is_used_once(selector, value) && !selector->wants[value] &&
           selector->blocks[sass_source(selector, value)->block] == selector->block;
}

// Whether the words are likely to be in a pair of registers anyway.
static bool is_pair(const SassSelector *selector, IrValue value) {
    SassWords words = sass_words(selector, value);
    return sass_has_value(&words.low) && sass_has_value(&words.high) && words.high.value == words.low.value + 1;
}

// Adds `term` to `base` along with the work that makes it, if there is an instruction for that.
static bool fuse_into_sum(SassSelector *selector, IrValue term, IrValue base, bool is_address, SassWords *sum) {
    const IrInst *inst = sass_source(selector, term);
    SassWords addend = sass_words(selector, base);
    Narrow left, right;
    if (inst->op == IR_ZERO_EXTEND && !(is_address ? sass_has_value(&addend.low) : is_pair(selector, base)))
        return false;
    if (is_wide_product(selector, term, &left, &right) ||
        (inst->op == IR_MUL && is_absorbable(selector, term) && sass_source(selector, base)->op != IR_CONSTANT)) {
        *sum = multiply_wide(selector, term, addend);
        return true;
    }
    if (inst->op != IR_SHL) return false;
    SassOperand amount = sass_word(selector, inst->operands[1]);
    if (amount.kind != SASS_IMMEDIATE || amount.value > 31) return false;
    SassWords index = sass_words(selector, inst->operands[0]);
    SassOperand carry = sass_new_values(selector->function, SASS_PREDICATE, 1);
    uint64_t bits = SASS_LEA_SHIFT(amount.value);
    sum->low = SASS_VALUE(selector, SASS_LEA, bits, .p = carry, .a = index.low, .b = addend.low);
    sum->high = SASS_VALUE(selector, SASS_LEA, bits | SASS_HIGH | SASS_EXTENDED, .a = index.low, .b = addend.high,
                           .c = index.high, .x = carry);
    return true;
}

// The predicate whose truth a value is, or an absent operand.
static SassOperand as_carry(const SassSelector *selector, IrValue value) {
    const IrInst *inst = sass_source(selector, value);
    if (inst->op == IR_ZERO_EXTEND && sass_source(selector, inst->operands[0])->type == IR_I1)
        return sass_word(selector, inst->operands[0]);
    return (SassOperand){0};
}

// Word by word. One of the terms may be a truth, unless there are three others. `carry` may be null.
static SassWords add_terms(SassSelector *selector, const IrValue *terms, unsigned count, SassOperand *carry) {
    SassForm form = {SASS_IADD3, .x = sass_truth(false), .y = sass_truth(false)};
    SassWords words[3] = {wide_immediate(0), wide_immediate(0), wide_immediate(0)}, sum = {0};
    unsigned word_count = 0;
    for (unsigned i = 0; i < count; i++) {
        if (form.bits || !as_carry(selector, terms[i]).kind) {
            words[word_count++] = sass_words(selector, terms[i]);
            continue;
        }
        form.bits = SASS_EXTENDED;
        form.x = as_carry(selector, terms[i]);
    }
    if (!form.bits) form.x = form.y = (SassOperand){0};
    form.p = sass_new_values(selector->function, SASS_PREDICATE, 1);
    if (word_count == 3) form.q = sass_new_values(selector->function, SASS_PREDICATE, 1);
    for (unsigned i = 0; i < 3; i++) form.slots[SASS_SLOT_A + i] = words[i].low;
    sum.low = sass_emit_value(selector, 1, &form);
    if (sass_source(selector, terms[0])->type == IR_I64) {
        form = (SassForm){SASS_IADD3, SASS_EXTENDED, .x = form.p, .y = form.q.kind ? form.q : sass_truth(false)};
        if (carry) form.p = sass_new_values(selector->function, SASS_PREDICATE, 1);
        for (unsigned i = 0; i < 3; i++) form.slots[SASS_SLOT_A + i] = words[i].high;
        sum.high = sass_emit_value(selector, 1, &form);
    }
    if (carry) *carry = form.p;
    return sum;
}

// Whether a term would be made by the instruction that adds it.
static bool is_product(const SassSelector *selector, IrValue value) {
    IrOp op = sass_source(selector, value)->op;
    return op == IR_MUL || op == IR_SHL || op == IR_SIGN_EXTEND;
}

// A product joins only two words, which it would otherwise need to have paired with zeros.
static bool are_three_terms(const SassSelector *selector, const IrValue *terms) {
    unsigned products = 0, words = 0, constants = 0;
    for (unsigned i = 0; i < 3; i++) {
        products += is_product(selector, terms[i]);
        words += !is_product(selector, terms[i]) && sass_is_zero(sass_words(selector, terms[i]).high);
        constants += sass_word(selector, terms[i]).kind != SASS_REGISTER;
    }
    return constants < 2 && (!products || words == 2);
}

SassWords sass_select_sum(SassSelector *selector, IrValue value) {
    const IrInst *inst = sass_source(selector, value);
    const IrValue *operands = inst->operands;
    SassOperand carry;
    SassWords sum;
    if (selector->wants[value] == SASS_WANTS_CARRY) {
        sum = add_terms(selector, operands, 2, &carry);
        map_put(selector->function->arena, &selector->carries, value, carry.value);
        return sum;
    }
    for (unsigned side = 0; side < 2 && inst->op == IR_ADD; side++) {
        const IrInst *inner = sass_source(selector, operands[side]);
        if (inner->op != IR_ADD || !is_absorbable(selector, operands[side])) continue;
        IrValue terms[] = {inner->operands[0], inner->operands[1], operands[!side]};
        if (are_three_terms(selector, terms)) return add_terms(selector, terms, 3, NULL);
    }
    if (as_carry(selector, operands[0]).kind || as_carry(selector, operands[1]).kind)
        return add_terms(selector, operands, 2, NULL);
    if (fuse_into_sum(selector, operands[1], operands[0], inst->op == IR_OFFSET, &sum) ||
        fuse_into_sum(selector, operands[0], operands[1], false, &sum))
        return sum;
    return sass_add_wide(selector, sass_words(selector, operands[0]), sass_words(selector, operands[1]));
}

// The sum of which a comparison asks whether it wrapped around, or 0. `wrapped` is the outcome if it did.
static IrValue tested_sum(const SassSelector *selector, const IrInst *compare, bool *wrapped) {
    if (!(compare->mode & IR_UNSIGNED)) return 0;
    for (unsigned side = 0; side < 2; side++) {
        unsigned relation = (side ? ir_condition_swapped(compare->mode) : compare->mode) & IR_ORDERED;
        const IrInst *sum = sass_source(selector, compare->operands[side]);
        IrValue other = compare->operands[!side];
        if (sum->op != IR_ADD || sum->block != compare->block || ir_type_bits(sum->type) < 32) continue;
        *wrapped = relation == IR_LESS;
        if ((*wrapped || relation == IR_GREATER_EQUAL) && (sum->operands[0] == other || sum->operands[1] == other))
            return compare->operands[side];
    }
    return 0;
}

SassOperand sass_carry_for(const SassSelector *selector, const IrInst *compare) {
    bool wrapped;
    IrValue sum = tested_sum(selector, compare, &wrapped);
    if (!sum) return (SassOperand){0};
    return (SassOperand){(SassValue)map_get(&selector->carries, sum), SASS_PREDICATE, .width = 1, .negate = !wrapped};
}

// The other half of the same 128-bit product, or 0.
static IrValue other_half(const SassSelector *selector, IrValue value) {
    const IrInst *inst = sass_source(selector, value);
    const IrBlock *block = ir_block(selector->source, inst->block);
    for (IrValue other = MAX(block->first + PRODUCT_REACH, value) - PRODUCT_REACH;
         other < MIN(block->end, value + PRODUCT_REACH); other++) {
        const IrInst *half = sass_source(selector, other);
        if (half->op == (inst->op == IR_MUL ? IR_UMUL_HIGH : IR_MUL) && half->operands[0] == inst->operands[0] &&
            half->operands[1] == inst->operands[1])
            return other;
    }
    return 0;
}

void sass_find_wants(SassSelector *selector) {
    const IrFunction *source = selector->source;
    selector->wants = arena_new_array(selector->function->arena, uint8_t, source->insts.count);
    for (IrValue value = ir_block(source, 1)->first; value < source->insts.count; value++) {
        const IrInst *inst = ir_inst(source, value);
        bool wrapped;
        if (inst->op == IR_COMPARE) selector->wants[tested_sum(selector, inst, &wrapped)] = SASS_WANTS_CARRY;
        if (inst->op == IR_UMUL_HIGH && inst->type == IR_I64 && other_half(selector, value))
            selector->wants[value] = selector->wants[other_half(selector, value)] = SASS_WANTS_WHOLE_PRODUCT;
    }
}

SassWords sass_subtract_wide(SassSelector *selector, SassWords left, SassWords right) {
    if (sass_is_immediate(right.low) && sass_is_immediate(right.high))
        return sass_add_wide(selector, left, wide_immediate(-map_pair_key(right.high.value, right.low.value)));
    if (right.low.kind == SASS_IMMEDIATE) right.low = sass_in_register(selector, right.low);
    right.low = sass_negate(right.low);
    right.high = sass_is_immediate(right.high) ? sass_immediate(~right.high.value) : sass_negate(right.high);
    return sass_add_wide(selector, left, right);
}

// Gives the upper half of the unsigned product, and the lower one in `low`.
static SassWords multiply_whole(SassSelector *selector, SassWords a, SassWords b, SassWords *low) {
    SassOperand overflow = sass_new_values(selector->function, SASS_PREDICATE, 1);
    SassOperand carry = sass_new_values(selector->function, SASS_PREDICATE, 1);
    SassOperand first = SASS_PAIR(selector, SASS_IMAD_WIDE, .a = a.high, .b = b.low, .c = sass_zero());
    SassWords middle =
        sass_split(selector, SASS_PAIR(selector, SASS_IMAD_WIDE, .p = overflow, .a = a.low, .b = b.high, .c = first));
    *low = multiply_words(selector, a.low, b.low, false, wide_immediate(0));
    low->high = SASS_VALUE(selector, SASS_IADD3, .p = carry, .a = low->high, .b = middle.low, .c = sass_zero());
    SassOperand addend =
        sass_pair(selector, middle.high, sass_choose(selector, overflow, sass_immediate(1), sass_zero()));
    return sass_split(selector, SASS_PAIR(selector, SASS_IMAD_WIDE, SASS_EXTENDED, .a = a.high, .b = b.high,
                                          .c = addend, .x = carry));
}

SassWords sass_select_product(SassSelector *selector, IrValue value) {
    const IrInst *inst = sass_source(selector, value);
    bool is_whole = selector->wants[value] == SASS_WANTS_WHOLE_PRODUCT;
    if (sass_word(selector, value).kind) return sass_words(selector, value); // made with its other half
    if (!is_whole && (inst->op == IR_MUL || inst->op == IR_SHL))
        return multiply_wide(selector, value, wide_immediate(0));
    SassWords a = sass_words(selector, inst->operands[0]), b = sass_words(selector, inst->operands[1]), low;
    SassWords high = multiply_whole(selector, a, b, &low);
    IrValue other = is_whole ? other_half(selector, value) : 0;
    if (other > value) selector->words[other] = inst->op == IR_MUL ? high : low;
    for (unsigned side = 0; inst->op == IR_SMUL_HIGH && side < 2; side++) { // a negative factor was 2^64 too large
        SassOperand sign = sass_sign_of(selector, side ? b.high : a.high);
        SassWords excess = side ? a : b;
        excess.low = sass_logic(selector, SASS_A & SASS_B, sign, excess.low);
        excess.high = sass_logic(selector, SASS_A & SASS_B, sign, excess.high);
        high = sass_subtract_wide(selector, high, excess);
    }
    return inst->op == IR_MUL ? low : high;
}
