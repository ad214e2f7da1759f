// Selection of floating-point operations and conversions. The special function unit flushes denormals, so where they
// must be kept the operand is scaled into range and the result scaled back, in the steps that give ptxas's bits.
#include "sass/select/select.h"

#define SIGN_BIT 0x80000000U

static SassOperand single(float value) { return sass_immediate(bits_from_float(value)); }
static SassWords double_words(double value) {
    uint64_t bits = bits_from_double(value);
    return (SassWords){sass_immediate((uint32_t)bits), sass_immediate((uint32_t)(bits >> 32))};
}

// An immediate has no modifiers, so its bits change instead.
static SassOperand modify(SassSelector *selector, SassOperand operand, bool absolute, bool negate) {
    SassWords words = sass_split(selector, operand);
    SassOperand *top = operand.width == 2 ? &words.high : &words.low;
    if (top->kind == SASS_IMMEDIATE && sass_is_immediate(words.low) && !operand.negate && !operand.absolute) {
        *top = sass_immediate((absolute ? top->value & ~SIGN_BIT : top->value) ^ (negate ? SIGN_BIT : 0));
        return operand.width == 2 ? sass_pair(selector, words.low, words.high) : words.low;
    }
    operand.negate = (operand.negate && !absolute) != negate;
    operand.absolute |= absolute;
    return operand;
}

// The whole of a float as one operand, with any negation or absolute value as a modifier.
static SassOperand float_operand(SassSelector *selector, IrValue value) {
    bool absolute = false, negate = false;
    for (unsigned step = 0; step < 2 && !absolute; step++) {
        const IrInst *inst = ir_inst(selector->source, value);
        if ((inst->op != IR_FNEGATE && inst->op != IR_FABS) || (inst->flags & IR_FLUSH && !selector->flushes)) break;
        if (inst->op == IR_FNEGATE)
            negate = !negate;
        else
            absolute = true;
        value = inst->operands[0];
    }
    SassOperand operand = sass_whole(selector, value);
    if (absolute || negate) operand = modify(selector, operand, absolute, negate);
    return operand.kind == SASS_IMMEDIATE && operand.value == SIGN_BIT ? sass_negate(sass_zero()) : operand;
}

SassOperand sass_choose_float(SassSelector *selector, const IrInst *select) {
    SassOperand test = sass_word(selector, select->operands[0]);
    SassOperand if_true = float_operand(selector, select->operands[1]),
                if_false = float_operand(selector, select->operands[2]);
    if (test.value && (if_true.negate || if_true.absolute || if_false.negate || if_false.absolute))
        return SASS_VALUE(selector, SASS_FSEL, .a = if_true, .b = if_false, .x = test);
    return sass_choose(selector, test, sass_word(selector, select->operands[1]),
                       sass_word(selector, select->operands[2]));
}

static uint64_t flush_bit(const IrInst *inst) { return inst->flags & IR_FLUSH ? SASS_FLUSH : 0; }

static SassOperand add(SassSelector *selector, uint64_t bits, SassOperand a, SassOperand b) {
    if (a.width == 2) return SASS_PAIR(selector, SASS_DADD, bits & SASS_ROUNDING(3), .a = a, .c = b);
    return SASS_VALUE(selector, SASS_FADD, bits, .a = a, .b = b);
}

static SassOperand multiply(SassSelector *selector, uint64_t bits, SassOperand a, SassOperand b) {
    return SASS_VALUE(selector, SASS_FMUL, bits, .a = a, .b = b);
}

// Applies the operand's modifiers, and those in `bits`, by adding minus zero.
static SassOperand settle(SassSelector *selector, uint64_t bits, SassOperand operand) {
    return add(selector, bits, operand, sass_negate(sass_zero()));
}

static SassOperand compare(SassSelector *selector, uint64_t bits, SassOperand a, SassOperand b) {
    bool is_double = a.width == 2;
    return SASS_TEST(selector, is_double ? SASS_DSETP : SASS_FSETP, is_double ? bits & ~SASS_FLUSH : bits, .a = a,
                     .b = b, .x = sass_truth(true));
}

static SassOperand compare_size(SassSelector *selector, unsigned condition, SassOperand operand, float bound) {
    return compare(selector, SASS_CONDITION(condition), modify(selector, operand, true, false), single(bound));
}

static SassOperand scale_if(SassSelector *selector, SassOperand test, SassOperand operand, SassOperand factor) {
    return SASS_VALUE(selector, SASS_FMUL, .a = operand, .b = factor, .guard = test, .keep = operand);
}

static SassOperand special(SassSelector *selector, unsigned function, SassOperand operand) {
    return SASS_VALUE(selector, SASS_MUFU, SASS_AT(74, function), .b = operand);
}

static SassOperand approximate_function(SassSelector *selector, const IrInst *inst, unsigned function) {
    if (inst->flags & IR_FLUSH) return special(selector, function, float_operand(selector, inst->operands[0]));
    SassOperand operand = sass_word(selector, inst->operands[0]);
    if (function == SASS_EX2) {
        SassOperand is_tiny = compare(selector, SASS_CONDITION(IR_LESS), operand, single(-126));
        SassOperand result = special(selector, function, scale_if(selector, is_tiny, operand, single(0.5F)));
        return scale_if(selector, is_tiny, result, result);
    }
    SassOperand is_tiny = compare_size(selector, IR_LESS, operand, 0x1p-126F);
    if (function == SASS_RCP) {
        SassOperand factor = sass_choose(selector, is_tiny, single(0x1p24F), single(1));
        factor = sass_choose(selector, compare_size(selector, IR_GREATER, operand, 0x1p126F), single(0.25F), factor);
        return multiply(selector, 0, special(selector, function, multiply(selector, 0, operand, factor)), factor);
    }
    SassOperand result = special(selector, function, scale_if(selector, is_tiny, operand, single(0x1p24F)));
    if (function == SASS_LG2)
        return SASS_VALUE(selector, SASS_FADD, .a = result, .b = single(-24), .guard = is_tiny, .keep = result);
    return scale_if(selector, is_tiny, result, single(function == SASS_RSQ ? 0x1p12F : 0x1p-12F));
}

static SassOperand approximate_division(SassSelector *selector, const IrInst *inst) {
    SassOperand top = sass_word(selector, inst->operands[0]), bottom = sass_word(selector, inst->operands[1]);
    SassOperand original = bottom;
    if (inst->flags & IR_FULL_RANGE) {
        SassOperand is_huge = compare_size(selector, IR_GREATER, original, 0x1p126F);
        top = scale_if(selector, is_huge, top, single(0.25F));
        bottom = scale_if(selector, is_huge, bottom, single(0.25F));
    }
    if (!(inst->flags & IR_FLUSH)) {
        SassOperand is_tiny = compare_size(selector, IR_LESS, original, 0x1p-126F);
        top = scale_if(selector, is_tiny, top, single(0x1p24F));
        bottom = scale_if(selector, is_tiny, bottom, single(0x1p24F));
    }
    return multiply(selector, flush_bit(inst), top, special(selector, SASS_RCP, bottom));
}

static SassOperand approximate(SassSelector *selector, const IrInst *inst) {
    IrValue operand = inst->operands[0];
    if (inst->type == IR_F64) {
        unsigned function = inst->op == IR_FRSQRT ? SASS_RSQ64H : SASS_RCP64H;
        SassOperand high = sass_in_register(selector, sass_words(selector, operand).high);
        return sass_pair(selector, sass_zero(), special(selector, function, high));
    }
    switch (inst->op) {
    case IR_FDIV: return approximate_division(selector, inst);
    case IR_FRECIPROCAL: return approximate_function(selector, inst, SASS_RCP);
    case IR_FSQRT: return approximate_function(selector, inst, SASS_SQRT);
    case IR_FRSQRT: return approximate_function(selector, inst, SASS_RSQ);
    case IR_FEXP2: return approximate_function(selector, inst, SASS_EX2);
    case IR_FLOG2: return approximate_function(selector, inst, SASS_LG2);
    case IR_FTANH: return special(selector, SASS_TANH, float_operand(selector, operand));
    default: // the unit takes its angles in turns
        return special(
            selector, inst->op == IR_FSIN ? SASS_SIN : SASS_COS,
            multiply(selector, SASS_ROUNDING(IR_ROUND_ZERO), float_operand(selector, operand), single(0.15915494F)));
    }
}

// DSETP.MIN and .MAX tell whether to take the first operand, and whether the second is a NaN that must be made quiet.
static SassOperand double_extreme(SassSelector *selector, const IrInst *inst) {
    SassWords left = sass_words(selector, inst->operands[0]), right = sass_words(selector, inst->operands[1]);
    left = (SassWords){sass_in_register(selector, left.low), sass_in_register(selector, left.high)};
    SassOperand is_nan = sass_new_values(selector->function, SASS_PREDICATE, 1);
    SassOperand takes_left = SASS_TEST(selector, SASS_DSETP, SASS_CONDITION(inst->op == IR_FMIN ? 0 : 15), .q = is_nan,
                                       .a = sass_pair(selector, left.low, left.high),
                                       .b = sass_whole(selector, inst->operands[1]), .x = sass_truth(true));
    SassWords result = sass_choose_words(selector, takes_left, left, right);
    result.high = SASS_VALUE(selector, SASS_LOP3, SASS_TABLE(SASS_A | SASS_B), .a = right.high,
                             .b = sass_immediate(0x80000), .c = sass_zero(), .guard = is_nan, .keep = result.high);
    return sass_pair(selector, result.low, result.high);
}

static SassOperand saturate_double(SassSelector *selector, SassOperand operand) {
    SassWords one = double_words(1), words = sass_split(selector, operand);
    SassOperand is_positive = compare(selector, SASS_CONDITION(IR_GREATER), operand, sass_zero());
    SassOperand is_small = compare(selector, SASS_CONDITION(IR_LESS), operand, sass_pair(selector, one.low, one.high));
    words =
        sass_choose_words(selector, is_positive, sass_choose_words(selector, is_small, words, one), double_words(0));
    return sass_pair(selector, words.low, words.high);
}

static SassOperand saturate(SassSelector *selector, const IrInst *inst, SassOperand operand) {
    if (!(inst->flags & IR_SATURATE)) return operand;
    if (operand.width == 2) return saturate_double(selector, operand);
    return add(selector, SASS_SATURATE | flush_bit(inst), sass_zero(), operand);
}

// `op` is the form for 32 bits; that for 64 follows it in the table.
static SassOperand convert(SassSelector *selector, SassOp op, const IrInst *inst, uint64_t bits, SassOperand operand) {
    unsigned width = ir_type_bits(inst->type) / 32;
    bits |= SASS_AT(75, 1 + width) | SASS_AT(84, 1 + operand.width) | SASS_ROUNDING(inst->mode);
    return sass_emit_value(selector, width, &(SassForm){op + (width == 2 || operand.width == 2), bits, .b = operand});
}

static SassOperand change_precision(SassSelector *selector, const IrInst *inst) {
    IrValue source = inst->operands[0];
    bool flushes = inst->flags & IR_FLUSH;
    if (ir_inst(selector->source, source)->type == inst->type) {
        SassOperand operand = sass_whole(selector, source);
        return flushes && operand.width == 1 && !(inst->flags & IR_SATURATE) ? settle(selector, SASS_FLUSH, operand)
                                                                             : operand;
    }
    SassOperand operand = float_operand(selector, source);
    if (inst->type == IR_F64) {
        IrInst exact = {.type = IR_F64};
        return convert(selector, SASS_F2F, &exact, 0,
                       flushes ? multiply(selector, SASS_FLUSH, operand, single(1)) : operand);
    }
    SassOperand result = convert(selector, SASS_F2F, inst, 0, operand);
    if (!flushes) return result;
    SassWords least = double_words(0x1p-126);
    SassOperand is_tiny = compare(selector, SASS_CONDITION(IR_LESS), modify(selector, operand, true, false),
                                  sass_pair(selector, least.low, least.high));
    return scale_if(selector, is_tiny, result, sass_zero());
}

static SassOperand from_integer(SassSelector *selector, const IrInst *inst) {
    SassOperand operand = sass_whole(selector, inst->operands[0]);
    uint64_t bits = SASS_AT(74, inst->op == IR_FROM_SIGNED);
    if (inst->type == IR_F32 && operand.width == 1 && (inst->mode == IR_ROUND_NEAREST || inst->mode == IR_ROUND_ZERO))
        return SASS_VALUE(selector, SASS_I2FP, bits | SASS_ROUNDING(inst->mode), .b = operand);
    return convert(selector, SASS_I2F, inst, bits, operand);
}

static SassOperand to_integer(SassSelector *selector, const IrInst *inst) {
    SassOperand operand = float_operand(selector, inst->operands[0]);
    uint64_t bits = SASS_AT(72, inst->op == IR_TO_SIGNED);
    if (operand.width == 1) bits |= flush_bit(inst) | SASS_AT(77, inst->type == IR_I32); // .NTZ: NaN gives zero
    return convert(selector, SASS_F2I, inst, bits, operand);
}

static SassOperand arithmetic(SassSelector *selector, const IrInst *inst) {
    SassOperand a = float_operand(selector, inst->operands[0]), b = float_operand(selector, inst->operands[1]);
    bool is_double = inst->type == IR_F64;
    uint64_t bits = SASS_ROUNDING(inst->mode);
    if (!is_double) bits |= flush_bit(inst) | (inst->flags & IR_SATURATE ? SASS_SATURATE : 0);
    switch (inst->op) {
    case IR_FADD: return add(selector, bits, a, b);
    case IR_FSUB: return add(selector, bits, a, modify(selector, b, false, true));
    case IR_FMUL:
        return is_double ? SASS_PAIR(selector, SASS_DMUL, bits, .a = a, .b = b) : multiply(selector, bits, a, b);
    case IR_FMA:
        return sass_emit_value(selector, a.width,
                               &(SassForm){is_double ? SASS_DFMA : SASS_FFMA, bits, .a = a, .b = b,
                                           .c = float_operand(selector, inst->operands[2])});
    case IR_FCOMPARE:
        if (inst->mode == 0 || inst->mode == (IR_ORDERED | IR_UNORDERED)) return sass_truth(inst->mode);
        return compare(selector, SASS_CONDITION(inst->mode) | flush_bit(inst), a, b);
    default:
        if (is_double) return double_extreme(selector, inst);
        return SASS_VALUE(selector, SASS_FMNMX, flush_bit(inst), .a = a, .b = b, .x = sass_truth(inst->op == IR_FMIN));
    }
}

static SassOperand select_float(SassSelector *selector, const IrInst *inst) {
    switch (inst->op) {
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_FMIN:
    case IR_FMAX:
    case IR_FCOMPARE: return arithmetic(selector, inst);
    case IR_FNEGATE:
    case IR_FABS:
        return settle(
            selector, flush_bit(inst),
            modify(selector, float_operand(selector, inst->operands[0]), inst->op == IR_FABS, inst->op == IR_FNEGATE));
    case IR_FROUND: {
        SassOperand operand = float_operand(selector, inst->operands[0]);
        return saturate(selector, inst,
                        convert(selector, SASS_FRND, inst, operand.width == 1 ? flush_bit(inst) : 0, operand));
    }
    case IR_FCONVERT: return saturate(selector, inst, change_precision(selector, inst));
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED: return saturate(selector, inst, from_integer(selector, inst));
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: return to_integer(selector, inst);
    default:
        ENSURE(selector->function->context, inst->op >= IR_FRSQRT || inst->flags & IR_APPROXIMATE);
        return approximate(selector, inst);
    }
}

void sass_select_float(SassSelector *selector, IrValue value) {
    const IrInst *inst = ir_inst(selector->source, value);
    selector->flushes = inst->flags & IR_FLUSH;
    sass_define(selector, value, select_float(selector, inst));
    selector->flushes = false;
}
