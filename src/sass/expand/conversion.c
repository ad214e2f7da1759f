// The forms of cvt that have no IR operation: to and from the small floating formats, and to narrow or saturated
// integers. A half widens to a float exactly, so most conversions from one go that way.
#include "sass/expand/expander.h"

typedef struct {
    PtxReader *reader;
    IrBuilder *builder;
    PtxType to, from;
    PtxModifier rounding;
    int mode; // the IrRounding, or -1
    bool flushes, saturates;
} Conversion;

// How F2F and I2F name a floating type.
static unsigned format_code(PtxType type) {
    return type == PTX_TYPE_F16 ? 1 : type == PTX_TYPE_F32 ? 2 : type == PTX_TYPE_F64 ? 3 : 4;
}

static bool is_byte_pair(PtxType type) { return type == PTX_TYPE_E4M3X2 || type == PTX_TYPE_E5M2X2; }
static bool is_integer(PtxType type) {
    return ptx_types[type].class <= PTX_SIGNED && ptx_ir_type(type) && ptx_types[type].lanes == 1;
}

static IrValue source(const Conversion *self, uint32_t index) {
    return ptx_read(self->reader, ptx_take_operand(self->reader, index), self->from, PTX_MAY_BE_WIDER);
}

static IrValue adjust(const Conversion *self, IrValue value, bool flushes, bool saturates) {
    IrInst inst = {.op = IR_FCONVERT, .type = ir_type_of(self->builder, value)};
    inst.flags = (flushes && inst.type == IR_F32 ? IR_FLUSH : 0) | (saturates ? IR_SATURATE : 0);
    return inst.flags ? IR_EMIT(self->builder, inst, value) : value;
}

static IrValue real_source(const Conversion *self) {
    return sass_is_half(self->from) ? sass_widen_half(self->builder, self->from, source(self, 1)) : source(self, 1);
}

static IrValue clamp_to(IrBuilder *builder, IrValue value, bool is_signed, PtxType to) {
    unsigned width = ir_type_bits(ir_type_of(builder, value));
    uint64_t greatest = bits_mask(ptx_types[to].bits - ptx_type_is_signed(to));
    if (is_signed && !ptx_type_is_signed(to))
        value = ir_binary_constant(builder, IR_SMAX, value, 0);
    else if (is_signed && ptx_types[to].bits < width)
        value = ir_binary_constant(builder, IR_SMAX, value, ~greatest);
    if (greatest < bits_mask(width - is_signed))
        value = ir_binary_constant(builder, is_signed ? IR_SMIN : IR_UMIN, value, greatest);
    return ir_resize(builder, ptx_ir_type(to), value, is_signed);
}

static IrValue to_integer(const Conversion *self) {
    IrBuilder *builder = self->builder;
    if (is_integer(self->from)) {
        bool is_signed = ptx_type_is_signed(self->from);
        IrValue value = ir_resize(builder, MAX(ptx_ir_type(self->from), IR_I32), source(self, 1), is_signed);
        return self->saturates && !self->rounding ? clamp_to(builder, value, is_signed, self->to) : 0;
    }
    if (self->mode < 0) return 0;
    bool is_signed = ptx_type_is_signed(self->to);
    IrInst inst = {.op = is_signed ? IR_TO_SIGNED : IR_TO_UNSIGNED,
                   .type = MAX(ptx_ir_type(self->to), IR_I32),
                   .mode = (uint8_t)self->mode,
                   .flags = self->flushes && self->from == PTX_TYPE_F32 ? IR_FLUSH : 0};
    IrValue real = real_source(self), result = clamp_to(builder, IR_EMIT(builder, inst, real), is_signed, self->to);
    if (self->from != PTX_TYPE_F64) return result;
    IrValue top_bit = ir_constant(builder, ptx_ir_type(self->to), (uint64_t)1 << (ptx_types[self->to].bits - 1));
    return ir_select(builder, ir_compare(builder, IR_UNORDERED, real, real), top_bit, result);
}

static uint64_t take_packing_bits(const Conversion *self) {
    if (self->rounding != PTX_MOD_RN && self->rounding != PTX_MOD_RZ) ptx_reject(self->reader);
    return SASS_AT(75, ptx_take(self->reader, PTX_MOD_RELU)) | SASS_AT(77, ptx_take(self->reader, PTX_MOD_SATFINITE)) |
           SASS_AT(79, self->rounding == PTX_MOD_RZ ? 3 : 0);
}

static IrValue integer_to_half(const Conversion *self) {
    IrBuilder *builder = self->builder;
    bool is_signed = ptx_type_is_signed(self->from), is_long = ptx_types[self->from].bits == 64;
    IrValue value = ir_resize(builder, is_long ? IR_I64 : IR_I32, source(self, 1), is_signed);
    uint64_t bits = SASS_AT(75, format_code(self->to)) | SASS_AT(84, 2 + is_long) | SASS_AT(74, is_signed) |
                    SASS_ROUNDING(self->mode);
    return SASS_MACHINE(builder, ((SassMachine){is_long ? SASS_I2F64_HALF : SASS_I2F_HALF, bits, "Db", IR_I16}), value);
}

static IrValue to_half(const Conversion *self) {
    IrBuilder *builder = self->builder;
    if (is_integer(self->from)) return self->mode < 0 || self->saturates ? 0 : integer_to_half(self);
    bool is_whole = self->rounding >= PTX_MOD_RNI && self->rounding <= PTX_MOD_RPI;
    bool is_directed = !is_whole && (self->mode == IR_ROUND_DOWN || self->mode == IR_ROUND_UP);
    bool flush_matters = self->flushes && self->from == PTX_TYPE_F32 && sass_is_bfloat(self->to);
    IrValue value = adjust(self, real_source(self), flush_matters, self->saturates);
    if (is_whole)
        value = IR_EMIT(builder,
                        ((IrInst){.op = IR_FROUND, .type = ir_type_of(builder, value), .mode = (uint8_t)self->mode}),
                        value);
    if (is_directed || self->from == PTX_TYPE_F64) {
        bool is_double = self->from == PTX_TYPE_F64;
        uint64_t bits =
            SASS_AT(75, format_code(self->to)) | SASS_AT(84, 2 + is_double) | SASS_ROUNDING(MAX(self->mode, 0));
        return SASS_MACHINE(builder, ((SassMachine){is_double ? SASS_F2F64 : SASS_F2F, bits, "Db", IR_I16}), value);
    }
    uint64_t bits = SASS_AT(76, sass_is_bfloat(self->to)) | (is_whole || !self->rounding ? 0 : take_packing_bits(self));
    return ir_resize(builder, IR_I16, sass_narrow_floats(builder, bits, value, sass_word_constant(builder, 0)), false);
}

static IrValue from_half(const Conversion *self) {
    if (self->to == PTX_TYPE_F32)
        return adjust(self, real_source(self), self->flushes && sass_is_bfloat(self->from), self->saturates);
    SassMachine machine = {SASS_F2F64, SASS_AT(75, format_code(self->to)) | SASS_AT(84, format_code(self->from)), "Db",
                           IR_F64};
    return adjust(self, SASS_MACHINE(self->builder, machine, source(self, 1)), false, self->saturates);
}

static IrValue is_finite(IrBuilder *builder, IrValue bits) {
    IrValue size = ir_unary(builder, IR_FABS, ptx_coerce(builder, bits, IR_F32, false));
    return ir_compare(builder, IR_LESS, size, ir_float_constant(builder, IR_F32, __builtin_inf()));
}

// .rna rounds ties away from zero, by adding half a place to the size. .satfinite steps back from infinity.
static IrValue to_tensor_float(const Conversion *self) {
    enum { LAST_PLACE = 1 << 13 };
    IrBuilder *builder = self->builder;
    IrValue bits = ptx_coerce(builder, source(self, 1), IR_I32, false), zero = sass_word_constant(builder, 0);
    if (self->rounding != PTX_MOD_RNA)
        return SASS_MACHINE(builder, ((SassMachine){SASS_F2FP_TF32, take_packing_bits(self), "Dab"}), zero, bits);
    bits =
        ir_select(builder, is_finite(builder, bits), ir_binary_constant(builder, IR_ADD, bits, LAST_PLACE / 2), bits);
    bits = ir_binary_constant(builder, IR_AND, bits, -(uint64_t)LAST_PLACE);
    if (!ptx_take(self->reader, PTX_MOD_SATFINITE)) return bits;
    return ir_select(builder, is_finite(builder, bits), bits, ir_binary_constant(builder, IR_SUB, bits, LAST_PLACE));
}

// The first source goes to the upper part.
static IrValue to_pair(const Conversion *self) {
    IrBuilder *builder = self->builder;
    uint64_t bits = take_packing_bits(self);
    IrValue high = source(self, 1), zero = sass_word_constant(builder, 0), low;
    if (self->to == PTX_TYPE_F16X2 && is_byte_pair(self->from))
        return SASS_MACHINE(builder,
                            ((SassMachine){SASS_F2FP_HALVES, bits | SASS_AT(73, self->from == PTX_TYPE_E4M3X2), "Dab"}),
                            zero, high);
    if (self->from == PTX_TYPE_F16X2) {
        low = sass_widen_half(builder, self->from, ir_resize(builder, IR_I16, high, false));
        high = sass_widen_half(builder, self->from, sass_bits_at(builder, high, 16, IR_I16));
    } else if (self->from == PTX_TYPE_F32) {
        low = source(self, 2);
    } else {
        return 0;
    }
    if (sass_is_half(self->to))
        return sass_narrow_floats(builder, bits | SASS_AT(76, sass_is_bfloat(self->to)), low, high);
    return SASS_MACHINE(
        builder, ((SassMachine){SASS_F2FP_BYTES, bits | SASS_AT(76, self->to == PTX_TYPE_E4M3X2), "Dabc", IR_I16}),
        high, low, zero);
}

// cvt.pack.sat: two saturated integers side by side, with the bits of a third operand above them.
static IrValue pack_integers(const Conversion *self) {
    IrBuilder *builder = self->builder;
    unsigned width = ptx_types[self->to].bits;
    int64_t greatest = (int64_t)bits_mask(width - ptx_type_is_signed(self->to));
    if (self->from != PTX_TYPE_S32 || width > 16 || ptx_types[self->to].class > PTX_SIGNED) return 0;
    IrValue packed = width < 16 ? ptx_source(self->reader, 3, PTX_TYPE_B32) : sass_word_constant(builder, 0);
    for (uint32_t i = 1; i <= 2; i++) {
        IrValue part = sass_clamp(builder, source(self, i), ptx_type_is_signed(self->to) ? ~greatest : 0, greatest);
        part = ir_binary_constant(builder, IR_AND, part, bits_mask(width));
        packed = ir_binary(builder, IR_OR, ir_binary_constant(builder, IR_SHL, packed, width), part);
    }
    return packed;
}

static IrValue convert(const Conversion *self) {
    bool is_real = self->from == PTX_TYPE_F32 || self->from == PTX_TYPE_F64;
    bool is_half = self->from == PTX_TYPE_F16 || self->from == PTX_TYPE_BF16;
    if (ptx_take(self->reader, PTX_MOD_PACK)) return pack_integers(self);
    if (self->to == PTX_TYPE_TF32) return self->from == PTX_TYPE_F32 ? to_tensor_float(self) : 0;
    if (is_byte_pair(self->to) || self->to == PTX_TYPE_F16X2 || self->to == PTX_TYPE_BF16X2) return to_pair(self);
    if (!is_real && !is_half && !is_integer(self->from)) return 0;
    if (is_integer(self->to)) return to_integer(self);
    if (sass_is_half(self->to)) return to_half(self);
    return is_half && (self->to == PTX_TYPE_F32 || self->to == PTX_TYPE_F64) ? from_half(self) : 0;
}

bool sass_expand_conversion(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    if (instruction->opcode != PTX_OP_CVT) return false;
    PtxModifier rounding = ptx_take_class(reader, PTX_CLASS_ROUNDING);
    Conversion self = {
        reader,   reader->builder,           instruction->types[0],         instruction->types[1],
        rounding, ptx_ir_rounding(rounding), ptx_take(reader, PTX_MOD_FTZ), ptx_take(reader, PTX_MOD_SAT)};
    return ptx_define(reader, convert(&self));
}
