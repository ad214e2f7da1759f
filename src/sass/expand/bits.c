// The scalar integer instructions that have no IR operation: carry chains, bit fields, 24-bit and saturating
// arithmetic, and a few tests and selections.
#include "sass/expand/expander.h"

// One word of a sum. The flag is the chip's: after a subtraction it is set if nothing was borrowed.
static IrValue add_word(IrBuilder *builder, IrValue left, IrValue right, bool subtracts, IrValue *carry) {
    IrValue zero = sass_word_constant(builder, 0), both;
    if (*carry)
        both = SASS_MACHINE(builder, ((SassMachine){SASS_IADD3, SASS_EXTENDED, subtracts ? "DPa~bcxy" : "DPabcxy"}),
                            left, right, zero, *carry, ir_constant(builder, IR_I1, false));
    else
        both = SASS_MACHINE(builder, ((SassMachine){SASS_IADD3, 0, subtracts ? "DPa-bc" : "DPabc"}), left, right, zero);
    *carry = ir_result(builder, both, 1);
    return ir_result(builder, both, 0);
}

// Both halves of a product of words come from one wide multiplication, which value numbering shares.
static IrValue product_half(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    bool is_high = ptx_take(reader, PTX_MOD_HI), is_signed = ptx_type_is_signed(type);
    IrValue left = ptx_source(reader, 1, type), right = ptx_source(reader, 2, type);
    if (!is_high && !ptx_take(reader, PTX_MOD_LO)) ptx_reject(reader);
    if (ptx_types[type].bits == 64)
        return ir_binary(builder, !is_high ? IR_MUL : is_signed ? IR_SMUL_HIGH : IR_UMUL_HIGH, left, right);
    SassMachine machine = {SASS_IMAD_WIDE, SASS_AT(73, is_signed), "Dabc", IR_I64};
    return sass_bits_at(builder, SASS_MACHINE(builder, machine, left, right, ir_constant(builder, IR_I64, 0)),
                        is_high ? 32 : 0, IR_I32);
}

static IrValue expand_carry_step(SassExpander *expander, PtxType type) {
    PtxReader *reader = expander->reader;
    IrBuilder *builder = reader->builder;
    PtxOpcode opcode = reader->instruction->opcode;
    bool multiplies = opcode == PTX_OP_MAD || opcode == PTX_OP_MADC,
         subtracts = opcode == PTX_OP_SUB || opcode == PTX_OP_SUBC;
    if (!expander->has_carry) expander->carry = ir_new_variable(builder, IR_I1);
    expander->has_carry = true;
    IrValue left = multiplies ? product_half(reader, type) : ptx_source(reader, 1, type);
    IrValue right = ptx_source(reader, multiplies ? 3 : 2, type), words[2] = {0};
    IrValue carry =
        opcode == PTX_OP_ADDC || opcode == PTX_OP_SUBC || opcode == PTX_OP_MADC ? ir_get(builder, expander->carry) : 0;
    for (unsigned i = 0; i < ptx_types[type].bits / 32U; i++) {
        IrValue word = sass_bits_at(builder, left, 32 * i, IR_I32);
        words[i] = add_word(builder, word, sass_bits_at(builder, right, 32 * i, IR_I32), subtracts, &carry);
    }
    if (ptx_take(reader, PTX_MOD_CC)) ir_set(builder, expander->carry, carry);
    return words[1] ? sass_pack_words(builder, IR_I64, words[0], words[1]) : words[0];
}

static IrValue saturating(IrBuilder *builder, IrOp op, IrValue left, IrValue right) {
    IrValue wide = ir_resize(builder, IR_I64, left, true);
    wide = ir_binary(builder, op, wide, ir_resize(builder, IR_I64, right, true));
    return ir_resize(builder, IR_I32, sass_clamp(builder, wide, INT32_MIN, INT32_MAX), false);
}

static IrValue expand_saturating(PtxReader *reader, PtxType type) {
    if (type != PTX_TYPE_S32 || !ptx_take(reader, PTX_MOD_SAT)) return 0;
    PtxOpcode opcode = reader->instruction->opcode;
    IrValue left = opcode == PTX_OP_MAD ? product_half(reader, type) : ptx_source(reader, 1, type);
    return saturating(reader->builder, opcode == PTX_OP_SUB ? IR_SUB : IR_ADD, left,
                      ptx_source(reader, opcode == PTX_OP_MAD ? 3 : 2, type));
}

static IrValue expand_short_product(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    bool is_signed = ptx_type_is_signed(type), is_high = ptx_take(reader, PTX_MOD_HI);
    IrValue factors[2];
    for (uint32_t i = 0; i < 2; i++) {
        factors[i] = sass_field_of(builder, ptx_source(reader, i + 1, type), 0, 24, is_signed);
        if (is_high) factors[i] = ir_resize(builder, IR_I64, factors[i], is_signed);
    }
    if (!is_high && !ptx_take(reader, PTX_MOD_LO)) return 0;
    IrValue product =
        sass_bits_at(builder, ir_binary(builder, IR_MUL, factors[0], factors[1]), is_high ? 16 : 0, IR_I32);
    if (reader->instruction->opcode == PTX_OP_MUL24) return product;
    IrValue addend = ptx_source(reader, 3, type);
    return ptx_take(reader, PTX_MOD_SAT) ? saturating(builder, IR_ADD, product, addend)
                                         : ir_binary(builder, IR_ADD, product, addend);
}

static IrValue expand_distance(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    bool is_signed = ptx_type_is_signed(type);
    IrValue left = ptx_source(reader, 1, type), right = ptx_source(reader, 2, type);
    IrValue larger = ir_binary(builder, is_signed ? IR_SMAX : IR_UMAX, left, right);
    IrValue distance =
        ir_binary(builder, IR_SUB, larger, ir_binary(builder, is_signed ? IR_SMIN : IR_UMIN, left, right));
    return ir_binary(builder, IR_ADD, distance, ptx_source(reader, 3, type));
}

// Shifts clamp, so this is all ones for a length of the type's width or more.
static IrValue low_bits(IrBuilder *builder, IrType type, IrValue length) {
    return ir_not(builder, ir_binary(builder, IR_SHL, ir_constant(builder, type, UINT64_MAX), length));
}

static IrValue byte_operand(PtxReader *reader, uint32_t index) {
    return ir_binary_constant(reader->builder, IR_AND, ptx_source(reader, index, PTX_TYPE_U32), 0xff);
}

static IrValue extend_field(IrBuilder *builder, IrValue value, IrValue length, bool is_signed) {
    IrType type = ir_type_of(builder, value);
    if (!is_signed) return ir_binary(builder, IR_AND, value, low_bits(builder, type, length));
    IrValue unused = ir_binary_constant(
        builder, IR_SMAX, ir_binary(builder, IR_SUB, sass_word_constant(builder, ir_type_bits(type)), length), 0);
    return ir_binary(builder, IR_ASHR, ir_binary(builder, IR_SHL, value, unused), unused);
}

static IrValue expand_extract(PtxReader *reader, PtxType type) {
    bool is_signed = ptx_type_is_signed(type);
    IrValue value = ptx_source(reader, 1, type);
    value = ir_binary(reader->builder, is_signed ? IR_ASHR : IR_LSHR, value, byte_operand(reader, 2));
    return extend_field(reader->builder, value, byte_operand(reader, 3), is_signed);
}

static IrValue expand_insert(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    IrValue base = ptx_source(reader, 2, type), position = byte_operand(reader, 3);
    IrValue mask = ir_binary(builder, IR_SHL, low_bits(builder, ptx_ir_type(type), byte_operand(reader, 4)), position);
    IrValue field = ir_binary(builder, IR_AND, ir_binary(builder, IR_SHL, ptx_source(reader, 1, type), position), mask);
    return ir_binary(builder, IR_OR, field, ir_binary(builder, IR_AND, base, ir_not(builder, mask)));
}

// A count of bits under .wrap or .clamp.
static IrValue take_count(PtxReader *reader, uint32_t index) {
    IrValue count = ptx_source(reader, index, PTX_TYPE_U32);
    if (ptx_take(reader, PTX_MOD_WRAP)) return ir_binary_constant(reader->builder, IR_AND, count, 31);
    if (!ptx_take(reader, PTX_MOD_CLAMP)) ptx_reject(reader);
    return ir_binary_constant(reader->builder, IR_UMIN, count, 32);
}

static IrValue expand_find(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    IrValue value = ptx_source(reader, 1, type);
    bool counts_from_top = ptx_take(reader, PTX_MOD_SHIFTAMT);
    if (ptx_types[type].bits == 32)
        return SASS_MACHINE(
            builder,
            ((SassMachine){SASS_FLO, SASS_AT(73, ptx_type_is_signed(type)) | SASS_AT(74, counts_from_top), "Db"}),
            value);
    if (ptx_type_is_signed(type))
        value = ir_binary(builder, IR_XOR, value, ir_binary_constant(builder, IR_ASHR, value, 63));
    IrValue zeros = ir_convert(builder, IR_LEADING_ZEROS, IR_I32, value);
    if (!counts_from_top) return ir_binary(builder, IR_SUB, sass_word_constant(builder, 63), zeros);
    return ir_select(builder, sass_compare_with(builder, IR_EQUAL, zeros, 64), sass_word_constant(builder, UINT32_MAX),
                     zeros);
}

// fns: the position of the n-th set bit from a base, by a binary search on counts. Searching downwards is searching
// upwards in the reversed word.
static IrValue expand_nth_set_bit(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    IrValue mask = ptx_source(reader, 1, PTX_TYPE_B32), base = ptx_source(reader, 2, PTX_TYPE_B32);
    IrValue offset = ptx_source(reader, 3, PTX_TYPE_S32), goes_down = sass_compare_with(builder, IR_LESS, offset, 0);
    IrValue start = ir_select(builder, goes_down, ir_binary_constant(builder, IR_XOR, base, 31), base);
    mask = ir_select(builder, goes_down, ir_unary(builder, IR_REVERSE_BITS, mask), mask);
    IrValue reach = ir_select(builder, sass_compare_with(builder, IR_EQUAL, offset, 0), sass_word_constant(builder, 1),
                              sass_word_constant(builder, UINT32_MAX));
    mask = ir_binary(builder, IR_AND, mask, ir_binary(builder, IR_SHL, reach, start));
    IrValue wanted = ir_binary_constant(builder, IR_UMAX, ir_unary(builder, IR_ABS, offset), 1),
            position = sass_word_constant(builder, 0);
    for (unsigned step = 16; step; step /= 2) {
        IrValue further = ir_binary_constant(builder, IR_ADD, position, step);
        IrValue below =
            ir_unary(builder, IR_POPCOUNT, ir_binary(builder, IR_AND, mask, low_bits(builder, IR_I32, further)));
        position = ir_select(builder, ir_compare(builder, IR_LESS | IR_UNSIGNED, below, wanted), further, position);
    }
    position = ir_select(builder, goes_down, ir_binary_constant(builder, IR_XOR, position, 31), position);
    IrValue is_missing = ir_compare(builder, IR_LESS | IR_UNSIGNED, ir_unary(builder, IR_POPCOUNT, mask), wanted);
    return ir_select(builder, is_missing, sass_word_constant(builder, UINT32_MAX), position);
}

// `order` gives the PTX operands that go to A, B and C.
static IrValue three_words(PtxReader *reader, SassOp op, uint64_t bits, const char *order) {
    IrValue sources[3];
    for (uint32_t i = 0; i < 3; i++) sources[i] = ptx_source(reader, (uint32_t)(order[i] - '0'), PTX_TYPE_B32);
    return sass_emit_machine(reader->builder, (SassMachine){op, bits, "Dabc"}, sources, 3);
}

static IrValue expand_table(PtxReader *reader) {
    const PtxOperand *table = ptx_take_operand(reader, 4);
    return table->kind == PTX_OPERAND_INTEGER ? three_words(reader, SASS_LOP3, SASS_TABLE(table->bits), "123") : 0;
}

static IrValue expand_funnel(PtxReader *reader) {
    bool is_left = ptx_take(reader, PTX_MOD_L);
    if (!ptx_take(reader, PTX_MOD_CLAMP) || (!is_left && !ptx_take(reader, PTX_MOD_R))) return 0;
    return three_words(reader, SASS_SHF, SASS_SHIFT_U32 | (is_left ? SASS_HIGH : SASS_RIGHT), "132");
}

static IrValue expand_permute(PtxReader *reader) {
    PtxModifier mode = ptx_take_class(reader, PTX_CLASS_PERMUTE);
    return mode ? three_words(reader, SASS_PRMT, SASS_AT(72, mode - PTX_MOD_F4E + 1), "132") : 0;
}

static IrValue expand_dot_product(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    uint64_t bits =
        SASS_AT(73, ptx_type_is_signed(instruction->types[0])) | SASS_AT(74, ptx_type_is_signed(instruction->types[1]));
    if (instruction->opcode == PTX_OP_DP2A)
        bits |= SASS_BIT(76) | SASS_AT(77, !ptx_take(reader, PTX_MOD_LO) && ptx_take(reader, PTX_MOD_HI));
    return three_words(reader, SASS_IDP, bits, "123");
}

static IrValue expand_test(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    if (type != PTX_TYPE_F32 && type != PTX_TYPE_F64) return 0;
    IrValue size = ir_unary(builder, IR_FABS, ptx_source(reader, 1, type));
    IrValue infinity = ir_float_constant(builder, ptx_ir_type(type), __builtin_inf());
    IrValue is_tiny =
        ir_compare(builder, IR_LESS, size,
                   ir_float_constant(builder, ptx_ir_type(type), type == PTX_TYPE_F32 ? 0x1p-126 : 0x1p-1022));
    IrValue is_denormal = ir_binary(builder, IR_AND, is_tiny, sass_compare_with(builder, IR_NOT_EQUAL, size, 0));
    switch (ptx_take_class(reader, PTX_CLASS_TEST)) {
    case PTX_MOD_FINITE: return ir_compare(builder, IR_LESS, size, infinity);
    case PTX_MOD_INFINITE: return ir_compare(builder, IR_EQUAL, size, infinity);
    case PTX_MOD_NUMBER: return ir_compare(builder, IR_ORDERED, size, infinity);
    case PTX_MOD_NOTANUMBER: return ir_compare(builder, IR_UNORDERED, size, infinity);
    case PTX_MOD_SUBNORMAL: return is_denormal;
    case PTX_MOD_NORMAL:
        return ir_binary(builder, IR_XOR, ir_compare(builder, IR_LESS, size, infinity), is_denormal); // zero is
    default: return 0;
    }
}

static IrValue expand_choice_by_sign(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    PtxType tested = reader->instruction->types[1];
    if (tested != PTX_TYPE_S32 && tested != PTX_TYPE_F32) return 0;
    IrInst compare = {.op = tested == PTX_TYPE_F32 ? IR_FCOMPARE : IR_COMPARE, .type = IR_I1, .mode = IR_GREATER_EQUAL};
    if (tested == PTX_TYPE_F32 && ptx_take(reader, PTX_MOD_FTZ)) compare.flags = IR_FLUSH;
    IrValue if_true = ptx_source(reader, 1, type), if_false = ptx_source(reader, 2, type),
            sign = ptx_source(reader, 3, tested);
    return ir_select(builder, IR_EMIT(builder, compare, sign, ir_constant(builder, ptx_ir_type(tested), 0)), if_true,
                     if_false);
}

static IrValue expand_on_words(SassExpander *expander, PtxType type) {
    PtxReader *reader = expander->reader;
    IrBuilder *builder = reader->builder;
    if (ptx_uses_carry(reader->instruction)) return expand_carry_step(expander, type);
    switch (reader->instruction->opcode) {
    case PTX_OP_BFE: return expand_extract(reader, type);
    case PTX_OP_BFI: return expand_insert(reader, type);
    case PTX_OP_BFIND: return expand_find(reader, type);
    default: break;
    }
    if (ptx_types[type].bits != 32) return 0;
    switch (reader->instruction->opcode) {
    case PTX_OP_ADD:
    case PTX_OP_SUB:
    case PTX_OP_MAD: return expand_saturating(reader, type);
    case PTX_OP_MUL24:
    case PTX_OP_MAD24: return expand_short_product(reader, type);
    case PTX_OP_SZEXT: {
        IrValue value = ptx_source(reader, 1, type);
        return extend_field(builder, value, take_count(reader, 2), ptx_type_is_signed(type));
    }
    case PTX_OP_BMSK: {
        IrValue position = take_count(reader, 1);
        return ir_binary(builder, IR_SHL, low_bits(builder, IR_I32, take_count(reader, 2)), position);
    }
    case PTX_OP_FNS: return expand_nth_set_bit(reader);
    case PTX_OP_LOP3: return expand_table(reader);
    case PTX_OP_SHF: return expand_funnel(reader);
    case PTX_OP_PRMT: return expand_permute(reader);
    case PTX_OP_DP2A:
    case PTX_OP_DP4A: return expand_dot_product(reader);
    default: return 0;
    }
}

bool sass_expand_bits(SassExpander *expander) {
    PtxReader *reader = expander->reader;
    IrBuilder *builder = reader->builder;
    PtxOpcode opcode = reader->instruction->opcode;
    PtxType type = reader->instruction->types[0];
    if (ptx_ir_type(type) < IR_I16 || ptx_types[type].lanes > 1) return false;
    if (opcode == PTX_OP_TESTP) return ptx_define(reader, expand_test(reader, type));
    if (opcode == PTX_OP_SLCT) return ptx_define(reader, expand_choice_by_sign(reader, type));
    if (ptx_types[type].class > PTX_SIGNED) return false;
    if (opcode == PTX_OP_SAD) return ptx_define(reader, expand_distance(reader, type));
    if (opcode == PTX_OP_CNOT)
        return ptx_define(reader,
                          ir_resize(builder, ptx_ir_type(type),
                                    sass_compare_with(builder, IR_EQUAL, ptx_source(reader, 1, type), 0), false));
    return ptx_types[type].bits >= 32 && ptx_define(reader, expand_on_words(expander, type));
}
