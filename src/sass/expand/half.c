// Arithmetic and comparisons on halves and bfloats. The chip works on pairs. A single value takes the low half of its
// register, or is picked from the high half of a pair; whatever comes out in the other half is ignored.
#include "sass/expand/expander.h"

enum { BOTH_LOW = 2, BOTH_HIGH = 3 };

// Where the choice of halves is encoded for A, B and C.
static const uint8_t choice_positions[] = {74, 60, 81};

static IrValue pick_half(IrBuilder *builder, IrValue half, unsigned slot, uint64_t *bits) {
    const IrInst *inst = ir_built(builder, half);
    const IrInst *shift = inst->op == IR_TRUNCATE ? ir_built(builder, inst->operands[0]) : NULL;
    const IrInst *amount =
        shift && shift->op == IR_LSHR && shift->type == IR_I32 ? ir_built(builder, shift->operands[1]) : NULL;
    bool is_high = amount && amount->op == IR_CONSTANT && ir_constant_bits(amount) == 16;
    *bits |= SASS_AT(choice_positions[slot], is_high ? BOTH_HIGH : BOTH_LOW);
    return is_high ? shift->operands[0] : half;
}

static void take_sources(PtxReader *reader, PtxType type, uint32_t count, IrValue *sources, uint64_t *bits) {
    for (uint32_t i = 0; i < count; i++) {
        sources[i] = ptx_source(reader, i + 1, type);
        if (ptx_types[type].lanes == 1) sources[i] = pick_half(reader->builder, sources[i], i, bits);
    }
}

static uint64_t take_bit(PtxReader *reader, PtxModifier modifier, unsigned position) {
    return SASS_AT(position, ptx_take(reader, modifier));
}

IrValue sass_widen_half(IrBuilder *builder, PtxType type, IrValue half) {
    if (sass_is_bfloat(type))
        return ptx_coerce(builder, ir_binary_constant(builder, IR_SHL, ir_resize(builder, IR_I32, half, false), 16),
                          IR_F32, false);
    SassMachine machine = {SASS_HADD2, SASS_BIT(78), "D-ab", IR_F32};
    half = pick_half(builder, half, 1, &machine.bits);
    return SASS_MACHINE(builder, machine, sass_word_constant(builder, 0), half);
}

IrValue sass_narrow_floats(IrBuilder *builder, uint64_t bits, IrValue low, IrValue high) {
    return SASS_MACHINE(builder, ((SassMachine){SASS_F2FP, bits, "Dab"}), high, low);
}

IrValue sass_join_halves(IrBuilder *builder, IrValue low, IrValue high) {
    IrValue lower = ir_resize(builder, IR_I32, low, false), upper = ir_resize(builder, IR_I32, high, false);
    return ir_binary(builder, IR_OR, lower, ir_binary_constant(builder, IR_SHL, upper, 16));
}

static IrValue expand_arithmetic(PtxReader *reader, PtxType type, SassOp op, const char *layout, uint32_t count) {
    SassMachine machine = {op, SASS_AT(85, sass_is_bfloat(type)) | take_bit(reader, PTX_MOD_FTZ, 80), layout,
                           ptx_ir_type(type)};
    IrValue sources[3] = {0, sass_word_constant(reader->builder, 0)};
    take_sources(reader, type, count, sources, &machine.bits);
    ptx_take(reader, PTX_MOD_RN);
    machine.bits |= take_bit(reader, PTX_MOD_SAT, 77);
    if (op == SASS_HFMA2 && ptx_take(reader, PTX_MOD_RELU)) machine.bits |= SASS_BIT(79) | SASS_TRUE_X;
    return sass_emit_machine(reader->builder, machine, sources, MAX(count, 2));
}

// Also for floats, whose .NaN and .xorsign forms have no IR operation.
static IrValue expand_extreme(PtxReader *reader, PtxType type) {
    bool mixes_signs = ptx_take(reader, PTX_MOD_XORSIGN) && ptx_take(reader, PTX_MOD_ABS);
    SassMachine machine = {SASS_HMNMX2, take_bit(reader, PTX_MOD_FTZ, 80) | take_bit(reader, PTX_MOD_PROPAGATE_NAN, 81),
                           mixes_signs ? "D|a|bx" : "Dabx", ptx_ir_type(type)};
    IrValue sources[3] = {[2] = ir_constant(reader->builder, IR_I1, reader->instruction->opcode == PTX_OP_MIN)};
    if (type == PTX_TYPE_F32) {
        machine.op = mixes_signs ? SASS_FMNMX_SIGNED : SASS_FMNMX;
        for (uint32_t i = 0; i < 2; i++) sources[i] = ptx_source(reader, i + 1, type);
    } else {
        machine.bits |= SASS_AT(82, mixes_signs) | SASS_AT(85, sass_is_bfloat(type));
        take_sources(reader, type, 2, sources, &machine.bits);
    }
    return sass_emit_machine(reader->builder, machine, sources, 3);
}

static IrValue expand_function(PtxReader *reader, PtxType type, unsigned function) {
    IrBuilder *builder = reader->builder;
    SassMachine machine = {SASS_MUFU, SASS_AT(74, function) | SASS_AT(72, 1 + sass_is_bfloat(type)), "Db", IR_I16};
    ptx_take(reader, PTX_MOD_APPROX);
    if (sass_is_bfloat(type)) ptx_take(reader, PTX_MOD_FTZ);
    IrValue source = ptx_source(reader, 1, type), low = SASS_MACHINE(builder, machine, source);
    if (ptx_types[type].lanes == 1) return low;
    return sass_join_halves(builder, low, SASS_MACHINE(builder, machine, sass_bits_at(builder, source, 16, IR_I16)));
}

static IrValue compare(PtxReader *reader, PtxType type, SassMachine machine) {
    IrValue sources[3] = {[2] = ir_constant(reader->builder, IR_I1, true)};
    machine.bits |= SASS_AT(65, sass_is_bfloat(type)) | take_bit(reader, PTX_MOD_FTZ, 80) |
                    SASS_CONDITION(ptx_take_condition(reader, type));
    take_sources(reader, type, 2, sources, &machine.bits);
    return sass_emit_machine(reader->builder, machine, sources, 3);
}

static bool expand_setp(PtxReader *reader, PtxType type) {
    if (ptx_types[type].lanes == 1)
        return ptx_define(
            reader, ptx_combine_predicate(reader, compare(reader, type, (SassMachine){SASS_HSETP2, 0, "Pabx"}), 3));
    const PtxOperand *pair = ptx_take_operand(reader, 0);
    if (pair->kind != PTX_OPERAND_PAIR) return false;
    IrValue both = compare(reader, type, (SassMachine){SASS_HSETP2, 0, "PQabx"});
    for (uint32_t i = 0; i < 2; i++) {
        IrValue outcome = ptx_combine_predicate(reader, ir_result(reader->builder, both, i), 3);
        if (ptx_fits(reader, &pair->elements[i], IR_I1, PTX_SAME_WIDTH))
            ptx_write(reader, &pair->elements[i], outcome, false);
    }
    return ptx_accepts(reader);
}

// A true outcome is 1.0 in a floating result, and all ones in an integer.
static IrValue expand_set(PtxReader *reader, PtxType result, PtxType type) {
    IrBuilder *builder = reader->builder;
    IrValue zero = ir_constant(builder, ptx_ir_type(result), 0);
    if (ptx_types[type].lanes == 2) {
        IrValue outcomes = compare(reader, type, (SassMachine){SASS_HSET2, SASS_AT(71, result == type), "Dabx"});
        return result == type || ptx_types[result].class != PTX_FLOATING ? outcomes : 0;
    }
    IrValue outcome = sass_is_half(type) ? compare(reader, type, (SassMachine){SASS_HSETP2, 0, "Pabx"})
                                         : ptx_translate_comparison(reader, type);
    if (!outcome || ptx_types[result].lanes == 2) return 0;
    uint64_t truth = result == PTX_TYPE_F16    ? 0x3c00
                     : result == PTX_TYPE_BF16 ? 0x3f80
                     : result == PTX_TYPE_F32  ? bits_from_float(1)
                                               : UINT64_MAX;
    return ir_select(builder, ptx_combine_predicate(reader, outcome, 3),
                     ir_constant(builder, ptx_ir_type(result), truth), zero);
}

bool sass_expand_half(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    PtxType type = instruction->types[0];
    if (instruction->opcode == PTX_OP_SET && ptx_ir_type(type) &&
        (sass_is_half(type) || sass_is_half(instruction->types[1])))
        return ptx_define(reader, expand_set(reader, type, instruction->types[1]));
    if ((instruction->opcode == PTX_OP_MIN || instruction->opcode == PTX_OP_MAX) &&
        (sass_is_half(type) || type == PTX_TYPE_F32))
        return ptx_define(reader, expand_extreme(reader, type));
    if (!sass_is_half(type)) return false;
    switch (instruction->opcode) {
    case PTX_OP_ADD: return ptx_define(reader, expand_arithmetic(reader, type, SASS_HADD2, "Dab", 2));
    case PTX_OP_SUB: return ptx_define(reader, expand_arithmetic(reader, type, SASS_HADD2, "Da-b", 2));
    case PTX_OP_NEG: return ptx_define(reader, expand_arithmetic(reader, type, SASS_HADD2, "D-a-b", 1));
    case PTX_OP_ABS: return ptx_define(reader, expand_arithmetic(reader, type, SASS_HADD2, "D|a-b", 1));
    case PTX_OP_MUL: return ptx_define(reader, expand_arithmetic(reader, type, SASS_HMUL2, "Dab", 2));
    case PTX_OP_FMA: return ptx_define(reader, expand_arithmetic(reader, type, SASS_HFMA2, "Dabc", 3));
    case PTX_OP_EX2: return ptx_define(reader, expand_function(reader, type, SASS_EX2));
    case PTX_OP_TANH: return ptx_define(reader, expand_function(reader, type, SASS_TANH));
    case PTX_OP_SETP: return expand_setp(reader, type);
    default: return false;
    }
}
