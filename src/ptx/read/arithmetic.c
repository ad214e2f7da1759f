// Translates the instructions that compute on integers, floats and predicates into IR operations.
#include "ptx/read/reader.h"

typedef struct {
    uint8_t source_count, if_signed, if_unsigned, if_float;
} Direct;

// The instructions that are one IR operation. Untyped bits and predicates count as unsigned.
static const Direct direct[PTX_OP_COUNT] = {
    [PTX_OP_ADD] = {2, IR_ADD, IR_ADD, IR_FADD},
    [PTX_OP_SUB] = {2, IR_SUB, IR_SUB, IR_FSUB},
    [PTX_OP_MUL] = {2, .if_float = IR_FMUL},
    [PTX_OP_MAD] = {3, .if_float = IR_FMA},
    [PTX_OP_FMA] = {3, .if_float = IR_FMA},
    [PTX_OP_DIV] = {2, IR_SDIV, IR_UDIV, IR_FDIV},
    [PTX_OP_REM] = {2, IR_SREM, IR_UREM},
    [PTX_OP_MIN] = {2, IR_SMIN, IR_UMIN, IR_FMIN},
    [PTX_OP_MAX] = {2, IR_SMAX, IR_UMAX, IR_FMAX},
    [PTX_OP_ABS] = {1, IR_ABS, .if_float = IR_FABS},
    [PTX_OP_NEG] = {1, .if_float = IR_FNEGATE},
    [PTX_OP_AND] = {2, IR_AND, IR_AND},
    [PTX_OP_OR] = {2, IR_OR, IR_OR},
    [PTX_OP_XOR] = {2, IR_XOR, IR_XOR},
    [PTX_OP_RCP] = {1, .if_float = IR_FRECIPROCAL},
    [PTX_OP_SQRT] = {1, .if_float = IR_FSQRT},
    [PTX_OP_RSQRT] = {1, .if_float = IR_FRSQRT},
    [PTX_OP_EX2] = {1, .if_float = IR_FEXP2},
    [PTX_OP_LG2] = {1, .if_float = IR_FLOG2},
    [PTX_OP_SIN] = {1, .if_float = IR_FSIN},
    [PTX_OP_COS] = {1, .if_float = IR_FCOS},
    [PTX_OP_TANH] = {1, .if_float = IR_FTANH},
};

static bool is_integer(PtxType type) {
    const PtxTypeInfo *info = &ptx_types[type];
    return info->class <= PTX_SIGNED && info->lanes == 1 && info->bits >= 8 && info->bits <= 64;
}

static bool is_float(PtxType type) { return type == PTX_TYPE_F32 || type == PTX_TYPE_F64; }

int ptx_ir_rounding(PtxModifier modifier) {
    if (modifier == PTX_MOD_RN || modifier == PTX_MOD_RNI) return IR_ROUND_NEAREST;
    if (modifier == PTX_MOD_RZ || modifier == PTX_MOD_RZI) return IR_ROUND_ZERO;
    if (modifier == PTX_MOD_RM || modifier == PTX_MOD_RMI) return IR_ROUND_DOWN;
    return modifier == PTX_MOD_RP || modifier == PTX_MOD_RPI ? IR_ROUND_UP : -1;
}

static bool rounds_to_float(PtxModifier modifier) { return modifier >= PTX_MOD_RN && modifier <= PTX_MOD_RP; }
static bool rounds_to_integer(PtxModifier modifier) { return modifier >= PTX_MOD_RNI && modifier <= PTX_MOD_RPI; }

static uint16_t take_flush(PtxReader *reader, bool has_single) {
    if (!has_single) return 0;
    return (uint16_t)(ptx_take(reader, PTX_MOD_FTZ) ? IR_FLUSH : reader->implied_flags);
}

static void take_float_modifiers(PtxReader *reader, IrInst *inst) {
    PtxModifier rounding = ptx_take_class(reader, PTX_CLASS_ROUNDING);
    bool is_single = inst->type == IR_F32, is_valid = !rounding;
    if (rounds_to_float(rounding)) inst->mode = (uint8_t)ptx_ir_rounding(rounding);
    inst->flags = take_flush(reader, is_single);
    if (inst->op >= IR_FADD && inst->op <= IR_FMA) {
        is_valid |= rounds_to_float(rounding);
        if (is_single && ptx_take(reader, PTX_MOD_SAT)) inst->flags |= IR_SATURATE;
        if (!rounding && inst->op != IR_FMA && reader->context->options->contract_fma) inst->flags |= IR_CONTRACT;
    } else if (inst->op >= IR_FDIV && inst->op <= IR_FSQRT) {
        bool is_full = rounding == PTX_MOD_FULL && inst->op == IR_FDIV;
        bool is_rough_double = !is_single && inst->op == IR_FRECIPROCAL && rounding == PTX_MOD_APPROX;
        if (is_rough_double && ptx_take(reader, PTX_MOD_FTZ)) inst->flags |= IR_FLUSH;
        if (is_full || rounding == PTX_MOD_APPROX) inst->flags |= IR_APPROXIMATE | (is_full ? IR_FULL_RANGE : 0);
        is_valid = inst->flags & IR_APPROXIMATE ? is_single || (inst->flags & IR_FLUSH) : rounds_to_float(rounding);
    } else if (inst->op >= IR_FRSQRT && inst->op <= IR_FTANH) {
        is_valid = rounding == PTX_MOD_APPROX && (is_single || inst->op == IR_FRSQRT);
        if (ptx_take(reader, PTX_MOD_FTZ)) inst->flags |= IR_FLUSH;
    }
    if (!is_valid) ptx_reject(reader);
}

static IrValue translate_direct(PtxReader *reader, PtxType type, IrOp op) {
    IrInst inst = {.op = op, .type = ptx_ir_type(type)};
    uint32_t count = direct[reader->instruction->opcode].source_count;
    IrValue sources[3];
    for (uint32_t i = 0; i < count; i++) sources[i] = ptx_source(reader, i + 1, type);
    if (is_float(type)) take_float_modifiers(reader, &inst);
    return reader->is_rejected ? 0 : ir_emit(reader->builder, inst, sources, count);
}

static IrValue translate_multiply(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    bool is_signed = ptx_type_is_signed(type), is_wide = ptx_take(reader, PTX_MOD_WIDE);
    IrType narrow = ptx_ir_type(type), wide = (IrType)(narrow + 1);
    IrValue left = ptx_source(reader, 1, type), right = ptx_source(reader, 2, type), product;
    if (is_wide || (narrow == IR_I16 && ptx_take(reader, PTX_MOD_HI))) {
        if (narrow != IR_I16 && narrow != IR_I32) return 0;
        left = ir_resize(builder, wide, left, is_signed);
        product = ir_binary(builder, IR_MUL, left, ir_resize(builder, wide, right, is_signed));
        if (!is_wide) product = ir_resize(builder, narrow, ir_binary_constant(builder, IR_LSHR, product, 16), false);
    } else if (ptx_take(reader, PTX_MOD_HI)) {
        product = ir_binary(builder, is_signed ? IR_SMUL_HIGH : IR_UMUL_HIGH, left, right);
    } else {
        product = ptx_take(reader, PTX_MOD_LO) ? ir_binary(builder, IR_MUL, left, right) : 0;
    }
    if (!product || reader->instruction->opcode == PTX_OP_MUL) return product;
    PtxType addend = !is_wide ? type : wide == IR_I64 ? PTX_TYPE_B64 : PTX_TYPE_B32;
    return ir_binary(builder, IR_ADD, product, ptx_source(reader, 3, addend));
}

// A field at a known place within the word is two shifts, or a shift and a mask.
static IrValue translate_extract(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    const PtxOperand *start = ptx_take_operand(reader, 2), *length = ptx_take_operand(reader, 3);
    uint64_t width = ptx_types[type].bits;
    if (start->kind != PTX_OPERAND_INTEGER || length->kind != PTX_OPERAND_INTEGER || start->bits >= width ||
        !length->bits || length->bits > width - start->bits)
        return 0;
    IrValue value = ptx_source(reader, 1, type);
    if (!ptx_type_is_signed(type)) {
        value = ir_binary_constant(builder, IR_LSHR, value, start->bits);
        return ir_binary_constant(builder, IR_AND, value, bits_mask((unsigned)length->bits));
    }
    value = ir_binary_constant(builder, IR_SHL, value, width - start->bits - length->bits);
    return ir_binary_constant(builder, IR_ASHR, value, width - length->bits);
}

static IrValue translate_three_words(PtxReader *reader, IrOp op) {
    IrValue sources[3];
    for (uint32_t i = 0; i < 3; i++) sources[i] = ptx_source(reader, i + 1, PTX_TYPE_B32);
    return ir_emit(reader->builder, (IrInst){.op = op, .type = IR_I32}, sources, 3);
}

static IrValue translate_funnel(PtxReader *reader) {
    const PtxOperand *amount = ptx_take_operand(reader, 3);
    bool is_small = amount->kind == PTX_OPERAND_INTEGER && amount->bits < 32;
    if (!ptx_take(reader, PTX_MOD_WRAP) && !(is_small && ptx_take(reader, PTX_MOD_CLAMP))) return 0;
    if (ptx_take(reader, PTX_MOD_L)) return translate_three_words(reader, IR_FUNNEL_LEFT);
    return ptx_take(reader, PTX_MOD_R) ? translate_three_words(reader, IR_FUNNEL_RIGHT) : 0;
}

static IrValue translate_shift(PtxReader *reader, PtxType type, IrOp op) {
    IrValue value = ptx_source(reader, 1, type);
    return ir_binary(reader->builder, op, value, ptx_source(reader, 2, PTX_TYPE_U32));
}

static IrValue translate_integer(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    IrType ir_type = ptx_ir_type(type);
    switch (reader->instruction->opcode) {
    case PTX_OP_MUL:
    case PTX_OP_MAD: return translate_multiply(reader, type);
    case PTX_OP_NEG: return ir_binary(builder, IR_SUB, ir_constant(builder, ir_type, 0), ptx_source(reader, 1, type));
    case PTX_OP_SHL: return translate_shift(reader, type, IR_SHL);
    case PTX_OP_SHR: return translate_shift(reader, type, ptx_type_is_signed(type) ? IR_ASHR : IR_LSHR);
    default: break;
    }
    if (ir_type < IR_I32) return 0;
    switch (reader->instruction->opcode) {
    case PTX_OP_POPC: return ir_convert(builder, IR_POPCOUNT, IR_I32, ptx_source(reader, 1, type));
    case PTX_OP_CLZ: return ir_convert(builder, IR_LEADING_ZEROS, IR_I32, ptx_source(reader, 1, type));
    case PTX_OP_BREV: return ir_unary(builder, IR_REVERSE_BITS, ptx_source(reader, 1, type));
    case PTX_OP_BFE: return translate_extract(reader, type);
    case PTX_OP_PRMT: return translate_three_words(reader, IR_PERMUTE);
    case PTX_OP_SHF: return translate_funnel(reader);
    default: return 0;
    }
}

static IrValue translate_convert(PtxReader *reader) {
    PtxType to = reader->instruction->types[0], from = reader->instruction->types[1];
    if (!(is_integer(to) || is_float(to)) || !(is_integer(from) || is_float(from))) return 0;
    IrValue value = ptx_read(reader, ptx_take_operand(reader, 1), from, PTX_MAY_BE_WIDER);
    IrInst inst = {.type = ptx_ir_type(to)};
    if (is_integer(to) && is_integer(from))
        return ir_resize(reader->builder, inst.type, value, ptx_type_is_signed(from));

    PtxModifier rounding = ptx_take_class(reader, PTX_CLASS_ROUNDING);
    inst.mode = (uint8_t)MAX(ptx_ir_rounding(rounding), 0);
    inst.flags = take_flush(reader, to == PTX_TYPE_F32 || from == PTX_TYPE_F32);
    if (is_integer(from)) {
        if (!rounds_to_float(rounding)) return 0;
        inst.op = ptx_type_is_signed(from) ? IR_FROM_SIGNED : IR_FROM_UNSIGNED;
        inst.flags = 0; // no integer becomes a denormal
        if (ptx_types[from].bits < 32) value = ir_resize(reader->builder, IR_I32, value, ptx_type_is_signed(from));
    } else if (is_integer(to)) {
        if (!rounds_to_integer(rounding) || inst.type < IR_I32) return 0;
        inst.op = ptx_type_is_signed(to) ? IR_TO_SIGNED : IR_TO_UNSIGNED;
        ptx_take(reader, PTX_MOD_SAT); // it saturates in any case
    } else if (to == from && rounds_to_integer(rounding)) {
        inst.op = IR_FROUND;
    } else {
        if (ptx_types[to].bits < ptx_types[from].bits ? !rounds_to_float(rounding) : rounding) return 0;
        inst.op = IR_FCONVERT;
        if (ptx_take(reader, PTX_MOD_SAT)) inst.flags |= IR_SATURATE;
        if (to == from && !inst.flags) return value;
    }
    return IR_EMIT(reader->builder, inst, value);
}

unsigned ptx_take_condition(PtxReader *reader, PtxType type) {
    static const uint8_t conditions[PTX_MOD_NAN + 1] = {
        [PTX_MOD_EQ] = IR_EQUAL,      [PTX_MOD_NE] = IR_NOT_EQUAL,      [PTX_MOD_LT] = IR_LESS,
        [PTX_MOD_LE] = IR_LESS_EQUAL, [PTX_MOD_GT] = IR_GREATER,        [PTX_MOD_GE] = IR_GREATER_EQUAL,
        [PTX_MOD_LS] = IR_LESS_EQUAL, [PTX_MOD_HS] = IR_GREATER_EQUAL,  [PTX_MOD_EQU] = IR_EQUAL,
        [PTX_MOD_NEU] = IR_NOT_EQUAL, [PTX_MOD_LTU] = IR_LESS,          [PTX_MOD_LEU] = IR_LESS_EQUAL,
        [PTX_MOD_GTU] = IR_GREATER,   [PTX_MOD_GEU] = IR_GREATER_EQUAL, [PTX_MOD_NUM] = IR_ORDERED};
    PtxModifier compare = ptx_take_class(reader, PTX_CLASS_COMPARE);
    unsigned condition = conditions[compare];
    if (ptx_types[type].class == PTX_FLOATING) {
        if (!compare) ptx_reject(reader);
        return compare >= PTX_MOD_EQU && compare != PTX_MOD_NUM ? condition | IR_UNORDERED : condition;
    }
    if (!compare) condition = ptx_take(reader, PTX_MOD_LO) ? IR_LESS : ptx_take(reader, PTX_MOD_HI) ? IR_GREATER : 0;
    if (!condition || compare >= PTX_MOD_EQU) ptx_reject(reader);
    bool is_ordering = condition != IR_EQUAL && condition != IR_NOT_EQUAL;
    return is_ordering && !ptx_type_is_signed(type) ? condition | IR_UNSIGNED : condition;
}

IrValue ptx_combine_predicate(PtxReader *reader, IrValue condition, uint32_t index) {
    IrOp op = ptx_take(reader, PTX_MOD_AND)   ? IR_AND
              : ptx_take(reader, PTX_MOD_OR)  ? IR_OR
              : ptx_take(reader, PTX_MOD_XOR) ? IR_XOR
                                              : IR_NOP;
    return op ? ir_binary(reader->builder, op, condition, ptx_source(reader, index, PTX_TYPE_PRED)) : condition;
}

IrValue ptx_translate_comparison(PtxReader *reader, PtxType type) {
    if (!is_integer(type) && !is_float(type)) return 0;
    IrInst inst = {.op = is_float(type) ? IR_FCOMPARE : IR_COMPARE, .type = IR_I1};
    inst.mode = (uint8_t)ptx_take_condition(reader, type);
    inst.flags = take_flush(reader, type == PTX_TYPE_F32);
    IrValue left = ptx_source(reader, 1, type), right = ptx_source(reader, 2, type);
    return reader->is_rejected ? 0 : IR_EMIT(reader->builder, inst, left, right);
}

static bool translate_setp(PtxReader *reader, PtxType type) {
    IrValue condition = ptx_translate_comparison(reader, type);
    if (!condition) return false;
    const PtxOperand *pair = ptx_take_operand(reader, 0);
    IrValue first = ptx_combine_predicate(reader, condition, 3);
    if (pair->kind != PTX_OPERAND_PAIR) return ptx_define(reader, first);
    IrValue second = ptx_combine_predicate(reader, ir_not(reader->builder, condition), 3);
    for (int i = 0; i < 2; i++) ptx_fits(reader, &pair->elements[i], IR_I1, PTX_SAME_WIDTH);
    if (!ptx_accepts(reader)) return false;
    ptx_write(reader, &pair->elements[0], first, false);
    ptx_write(reader, &pair->elements[1], second, false);
    return true;
}

static IrValue translate_set(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    IrValue condition = ptx_types[type].bits == 32 && (is_integer(type) || is_float(type))
                            ? ptx_translate_comparison(reader, reader->instruction->types[1])
                            : 0;
    if (!condition) return 0;
    condition = ptx_combine_predicate(reader, condition, 3);
    IrValue truth = ir_constant(builder, IR_I32, is_float(type) ? bits_from_float(1) : UINT32_MAX);
    return ir_select(builder, condition, truth, ir_constant(builder, IR_I32, 0));
}

// The type of each of the `count` parts of a packed word, if there is one.
static PtxType part_type(PtxType whole, uint32_t count) {
    unsigned bits = is_integer(whole) && (count == 2 || count == 4) ? ptx_types[whole].bits / count : 0;
    return bits == 32 ? PTX_TYPE_B32 : bits == 16 ? PTX_TYPE_B16 : bits == 8 ? PTX_TYPE_B8 : PTX_TYPE_NONE;
}

static IrValue translate_pack(PtxReader *reader, PtxType type, const PtxOperand *vector) {
    IrBuilder *builder = reader->builder;
    PtxType part = part_type(type, vector->count);
    if (!part) return 0;
    IrValue words[2] = {0};
    for (uint32_t i = 0; i < vector->count; i++) {
        unsigned position = i * ptx_types[part].bits;
        IrValue value = ir_resize(builder, IR_I32, ptx_read(reader, &vector->elements[i], part, PTX_SAME_WIDTH), false);
        IrValue *word = &words[position / 32];
        *word =
            *word ? ir_binary(builder, IR_OR, *word, ir_binary_constant(builder, IR_SHL, value, position % 32)) : value;
    }
    if (words[1]) return ir_emit(builder, (IrInst){.op = IR_PACK, .type = IR_I64}, words, 2);
    return ir_resize(builder, ptx_ir_type(type), words[0], false);
}

static bool translate_unpack(PtxReader *reader, PtxType type, const PtxOperand *vector) {
    PtxType part = part_type(type, vector->count);
    if (!part) return false;
    IrValue whole = ptx_source(reader, 1, type);
    for (uint32_t i = 0; i < vector->count; i++)
        ptx_fits(reader, &vector->elements[i], ptx_ir_type(part), PTX_SAME_WIDTH);
    if (!ptx_accepts(reader)) return false;
    for (uint32_t i = 0; i < vector->count; i++) {
        IrValue shifted = ir_binary_constant(reader->builder, IR_LSHR, whole, (uint64_t)i * ptx_types[part].bits);
        ptx_write(reader, &vector->elements[i], ir_resize(reader->builder, ptx_ir_type(part), shifted, false), false);
    }
    return true;
}

static bool translate_move(PtxReader *reader, PtxType type) {
    const PtxOperand *to = ptx_take_operand(reader, 0), *from = ptx_take_operand(reader, 1);
    if (reader->instruction->vector > 1) return false;
    if (to->kind == PTX_OPERAND_VECTOR) return translate_unpack(reader, type, to);
    if (from->kind == PTX_OPERAND_VECTOR) return ptx_define(reader, translate_pack(reader, type, from));
    return ptx_define(reader, ptx_source(reader, 1, type));
}

static IrValue translate_copysign(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    IrType bits = ir_integer_type(ptx_types[type].bits / 8);
    uint64_t rest = bits_mask(ptx_types[type].bits - 1);
    IrValue sign = ptx_coerce(builder, ptx_source(reader, 1, type), bits, false);
    IrValue magnitude = ptx_coerce(builder, ptx_source(reader, 2, type), bits, false);
    sign = ir_binary_constant(builder, IR_AND, sign, rest + 1);
    return ir_binary(builder, IR_OR, sign, ir_binary_constant(builder, IR_AND, magnitude, rest));
}

// A step of a carry chain on words, as a 64-bit sum whose upper half is the next carry or borrow.
static bool translate_carry_step(PtxReader *reader, PtxType type) {
    IrBuilder *builder = reader->builder;
    PtxOpcode opcode = reader->instruction->opcode;
    bool multiplies = opcode == PTX_OP_MAD || opcode == PTX_OP_MADC;
    IrOp op = opcode == PTX_OP_SUB || opcode == PTX_OP_SUBC ? IR_SUB : IR_ADD;
    IrValue sum = ptx_source(reader, 1, type), last = ptx_source(reader, 2, type);
    if (ptx_ir_type(type) != IR_I32) return false;
    if (multiplies) {
        IrOp high = ptx_type_is_signed(type) ? IR_SMUL_HIGH : IR_UMUL_HIGH;
        sum = ir_binary(builder, ptx_take(reader, PTX_MOD_LO) || !ptx_take(reader, PTX_MOD_HI) ? IR_MUL : high, sum,
                        last);
        last = ptx_source(reader, 3, type);
    }
    sum = ir_resize(builder, IR_I64, sum, false);
    sum = ir_binary(builder, op, sum, ir_resize(builder, IR_I64, last, false));
    if (opcode == PTX_OP_ADDC || opcode == PTX_OP_SUBC || opcode == PTX_OP_MADC)
        sum = ir_binary(builder, op, sum, ir_resize(builder, IR_I64, reader->carry, false));
    if (ptx_take(reader, PTX_MOD_CC))
        reader->carry = ir_compare(builder, IR_GREATER | IR_UNSIGNED, sum, ir_constant(builder, IR_I64, UINT32_MAX));
    return ptx_define(reader, ir_resize(builder, IR_I32, sum, false));
}

static IrValue translate_select(PtxReader *reader, PtxType type) {
    IrValue if_true = ptx_source(reader, 1, type), if_false = ptx_source(reader, 2, type);
    return ir_select(reader->builder, ptx_source(reader, 3, PTX_TYPE_PRED), if_true, if_false);
}

bool ptx_translate_arithmetic(PtxReader *reader) {
    PtxOpcode opcode = reader->instruction->opcode;
    PtxType type = reader->instruction->types[0];
    if (reader->carry && ptx_uses_carry(reader->instruction)) return translate_carry_step(reader, type);
    switch (opcode) {
    case PTX_OP_COPYSIGN: return is_float(type) && ptx_define(reader, translate_copysign(reader, type));
    case PTX_OP_MOV: return translate_move(reader, type);
    case PTX_OP_SETP: return translate_setp(reader, type);
    case PTX_OP_SET: return ptx_define(reader, translate_set(reader, type));
    case PTX_OP_SELP: return ptx_define(reader, translate_select(reader, type));
    case PTX_OP_CVT: return ptx_define(reader, translate_convert(reader));
    default: break;
    }
    bool is_logic = opcode == PTX_OP_AND || opcode == PTX_OP_OR || opcode == PTX_OP_XOR || opcode == PTX_OP_NOT;
    if (!is_float(type) && !is_integer(type) && !(is_logic && type == PTX_TYPE_PRED)) return false;
    const Direct *row = &direct[opcode];
    IrOp op = is_float(type) ? row->if_float : ptx_type_is_signed(type) ? row->if_signed : row->if_unsigned;
    if (op) return ptx_define(reader, translate_direct(reader, type, op));
    if (is_float(type)) return false;
    if (opcode == PTX_OP_NOT) return ptx_define(reader, ir_not(reader->builder, ptx_source(reader, 1, type)));
    return ptx_define(reader, translate_integer(reader, type));
}
