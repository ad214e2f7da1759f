// Integer, bit and predicate instructions.
#include "emu/sass/engine.h"

enum { SIGNED_BIT = 73, EXTENDED_BIT = 74, HIGH_BIT = 80 };

// A negated addend is its complement plus one; in the upper words of a sum, the carry brings that one.
static unsigned __int128 addend(const WordOperand *operand, uint64_t value, int width, bool extended) {
    if (!operand->negate) return emu_zero_extend(value, width);
    return (unsigned __int128)emu_zero_extend(~value, width) + !extended;
}

static uint32_t negated(const WordOperand *operand, uint64_t value) { return operand->negate ? -value : value; }
static uint32_t inverted(const WordOperand *operand, uint64_t value) { return operand->negate ? ~value : value; }

OPERATION(move) { return (Results){in.b}; }
OPERATION(choose) { return (Results){in.x ? in.a : in.b}; }

OPERATION(add_three) {
    bool extended = word_bit(inst, EXTENDED_BIT);
    uint64_t sum = addend(&inst->a, in.a, 32, extended) + addend(&inst->b, in.b, 32, extended) +
                   addend(&inst->c, in.c, 32, extended) + (extended ? in.x + in.y : 0);
    return (Results){sum, sum >> 32 >= 1, sum >> 32 >= 2};
}

OPERATION(shift_and_add) {
    bool extended = word_bit(inst, EXTENDED_BIT);
    uint64_t wide = word_bit(inst, SIGNED_BIT) ? (uint64_t)emu_sign_extend(in.a, 32) : in.c << 32 | in.a;
    uint64_t shifted = wide << word_field(inst, 75, 5) >> 32 * word_bit(inst, HIGH_BIT);
    uint64_t sum = addend(&inst->a, shifted, 32, extended) + addend(&inst->b, in.b, 32, extended) + (extended && in.x);
    return (Results){sum, sum >> 32};
}

OPERATION(multiply_add) {
    bool is_signed = word_bit(inst, SIGNED_BIT), extended = word_bit(inst, EXTENDED_BIT);
    int width = inst->op == WORD_IMAD ? 32 : 64;
    uint64_t product = emu_extend(in.a, 32, is_signed) * emu_extend(in.b, 32, is_signed);
    unsigned __int128 sum =
        emu_zero_extend(product, width) + addend(&inst->c, in.c, width, extended) + (extended && in.x);
    return (Results){inst->op == WORD_IMAD_HI ? sum >> 32 : sum, sum >> width};
}

// With .EX, Z is the outcome for the low words, which decides if these are equal.
OPERATION(compare) {
    EmuRelation relation = emu_compare_integers(in.a, in.b, 32, word_bit(inst, SIGNED_BIT));
    bool outcome = word_bit(inst, 72) && relation == EMU_EQUAL ? in.z : (relation & word_field(inst, 76, 3)) != 0;
    unsigned join = word_field(inst, 74, 2);
    return (Results){0, joined(join, outcome, in.x), joined(join, !outcome, in.x)};
}

OPERATION(logic) {
    uint32_t result = emu_logic(word_field(inst, 72, 8), in.a, in.b, in.c);
    return (Results){result, joined(!word_bit(inst, 80), result != 0, in.x)};
}

// Each of the three sources is a predicate or the sign of a register.
OPERATION(predicate_logic) {
    unsigned row = (inst->a.file ? in.a >> 31 : in.x) << 2 | (inst->b.file ? in.b >> 31 : in.y) << 1 |
                   (inst->c.file ? in.c >> 31 : in.z);
    unsigned table =
        inst->op == WORD_PLOP3 ? word_field(inst, 64, 3) | word_field(inst, 72, 5) << 3 : word_field(inst, 72, 8);
    return (Results){0, table >> row & 1, word_field(inst, 16, 8) >> row & 1};
}

OPERATION(funnel_shift) {
    unsigned type = word_field(inst, 73, 2), limit = type < 2 ? 64 : 32;
    unsigned count = word_bit(inst, 75) ? in.b % limit : in.b < limit ? in.b : limit;
    uint64_t both = in.c << 32 | in.a;
    __int128 value = type % 2 ? (__int128)both : (int64_t)both;
    uint64_t shifted = word_bit(inst, 76) ? (uint64_t)(value >> count) : (uint64_t)((unsigned __int128)value << count);
    return (Results){shifted >> 32 * word_bit(inst, HIGH_BIT)};
}

OPERATION(extend_from) {
    unsigned width = word_bit(inst, 75) ? in.b % 32 : in.b < 32 ? in.b : 32;
    return (Results){width ? emu_extend(in.a, width, word_bit(inst, SIGNED_BIT)) : 0};
}

OPERATION(make_mask) { return (Results){emu_bit_mask(in.a, in.b, word_bit(inst, 75))}; }
OPERATION(absolute) { return (Results){in.b >> 31 ? -in.b : in.b}; }
OPERATION(permute) { return (Results){emu_permute(word_field(inst, 72, 3), in.a, in.c, in.b)}; }
OPERATION(reverse) { return (Results){emu_reverse_bits(in.b, 32)}; }
OPERATION(count_ones) { return (Results){__builtin_popcount(inverted(&inst->b, in.b))}; }

OPERATION(find_leading) {
    uint32_t found = emu_find_leading(inverted(&inst->b, in.b), 32, word_bit(inst, SIGNED_BIT), word_bit(inst, 74));
    return (Results){found, found != UINT32_MAX};
}

// VIADD, VIMNMX, VIMNMX3 and VIADDMNMX, on one word or on two halves.
OPERATION(add_or_bound) {
    bool adds = inst->op == WORD_VIADD || inst->op == WORD_VIADDMNMX, is_signed = word_bit(inst, 72);
    int width = word_bit(inst, 73) ? 16 : 32;
    EmuCombiner bound = in.x ? EMU_MIN : EMU_MAX;
    uint64_t result = 0;
    for (int at = 0; at < 32; at += width) {
        uint64_t a = in.a >> at, b = negated(&inst->b, in.b >> at), c = negated(&inst->c, in.c >> at);
        uint64_t value = emu_combine_integers(adds ? EMU_ADD : bound, width, is_signed, a, b);
        if (inst->c.file) value = emu_combine_integers(bound, width, is_signed, value, c);
        if (word_bit(inst, 76) && emu_sign_extend(value, width) < 0) value = 0;
        result |= emu_zero_extend(value, width) << at;
    }
    return (Results){result};
}

OPERATION(absolute_difference) {
    int width = inst->op == WORD_VABSDIFF4 ? 8 : 32;
    bool is_signed = word_bit(inst, SIGNED_BIT), sums = width == 32 || word_bit(inst, 75);
    uint64_t result = sums ? in.c : 0;
    for (int at = 0; at < 32; at += width) {
        int64_t difference =
            (int64_t)(emu_extend(in.a >> at, width, is_signed) - emu_extend(in.b >> at, width, is_signed));
        result += (uint64_t)(difference < 0 ? -difference : difference) << (sums ? 0 : at);
    }
    return (Results){result};
}

OPERATION(dot_product) {
    return (Results){emu_dot_product(in.a, word_bit(inst, 76) ? 16 : 8, word_bit(inst, 73),
                                     in.b >> 16 * word_bit(inst, 77), word_bit(inst, 74), in.c)};
}

OPERATION(narrow) {
    int width = word_bit(inst, 77) ? 16 : 8;
    uint64_t high = emu_clamp((int32_t)in.a, width, word_bit(inst, 76)),
             low = emu_clamp((int32_t)in.b, width, word_bit(inst, 76));
    if (inst->op == WORD_I2I) return (Results){low};
    return (Results){(in.c << width | emu_zero_extend(high, width)) << width | emu_zero_extend(low, width)};
}

Handler *const emu_sass_integer_ops[WORD_OP_COUNT] = {
    [WORD_MOV] = move,
    [WORD_SEL] = choose,
    [WORD_IADD3] = add_three,
    [WORD_LEA] = shift_and_add,
    [WORD_IMAD] = multiply_add,
    [WORD_IMAD_WIDE] = multiply_add,
    [WORD_IMAD_HI] = multiply_add,
    [WORD_ISETP] = compare,
    [WORD_LOP3] = logic,
    [WORD_PLOP3... WORD_PLOP3_ABC] = predicate_logic,
    [WORD_SHF] = funnel_shift,
    [WORD_SGXT] = extend_from,
    [WORD_BMSK] = make_mask,
    [WORD_IABS] = absolute,
    [WORD_PRMT] = permute,
    [WORD_BREV] = reverse,
    [WORD_UBREV] = reverse,
    [WORD_POPC] = count_ones,
    [WORD_UPOPC] = count_ones,
    [WORD_FLO] = find_leading,
    [WORD_UFLO] = find_leading,
    [WORD_VIADD] = add_or_bound,
    [WORD_VIMNMX] = add_or_bound,
    [WORD_VIMNMX3] = add_or_bound,
    [WORD_VIADDMNMX] = add_or_bound,
    [WORD_VABSDIFF] = absolute_difference,
    [WORD_VABSDIFF4] = absolute_difference,
    [WORD_IDP] = dot_product,
    [WORD_I2I] = narrow,
    [WORD_I2IP] = narrow,
};
