// The video instructions, and arithmetic on pairs of 16-bit integers. Where the chip has no instruction, each part is
// extended to a type in which nothing overflows, worked on alone, and put back.
#include "sass/expand/expander.h"

typedef enum { SUM = 1, DIFFERENCE, AVERAGE, DISTANCE, LEAST, GREATEST, COMPARISON, LEFT_SHIFT, RIGHT_SHIFT } Operation;

typedef struct {
    uint8_t operation, lanes;
} Video;

static const Video videos[PTX_OP_COUNT] = {
    [PTX_OP_VADD] = {SUM, 1},          [PTX_OP_VADD2] = {SUM, 2},          [PTX_OP_VADD4] = {SUM, 4},
    [PTX_OP_VSUB] = {DIFFERENCE, 1},   [PTX_OP_VSUB2] = {DIFFERENCE, 2},   [PTX_OP_VSUB4] = {DIFFERENCE, 4},
    [PTX_OP_VABSDIFF] = {DISTANCE, 1}, [PTX_OP_VABSDIFF2] = {DISTANCE, 2}, [PTX_OP_VABSDIFF4] = {DISTANCE, 4},
    [PTX_OP_VMIN] = {LEAST, 1},        [PTX_OP_VMIN2] = {LEAST, 2},        [PTX_OP_VMIN4] = {LEAST, 4},
    [PTX_OP_VMAX] = {GREATEST, 1},     [PTX_OP_VMAX2] = {GREATEST, 2},     [PTX_OP_VMAX4] = {GREATEST, 4},
    [PTX_OP_VSET] = {COMPARISON, 1},   [PTX_OP_VSET2] = {COMPARISON, 2},   [PTX_OP_VSET4] = {COMPARISON, 4},
    [PTX_OP_VSHL] = {LEFT_SHIFT, 1},   [PTX_OP_VAVRG2] = {AVERAGE, 2},     [PTX_OP_VAVRG4] = {AVERAGE, 4},
    [PTX_OP_VSHR] = {RIGHT_SHIFT, 1}};

IrValue sass_field_of(IrBuilder *builder, IrValue word, unsigned position, unsigned width, bool is_signed) {
    if (!is_signed)
        return ir_binary_constant(builder, IR_AND, ir_binary_constant(builder, IR_LSHR, word, position),
                                  bits_mask(width));
    return ir_binary_constant(builder, IR_ASHR, ir_binary_constant(builder, IR_SHL, word, 32 - position - width),
                              32 - width);
}

static IrValue with_field(IrBuilder *builder, IrValue word, unsigned position, unsigned width, IrValue field) {
    uint32_t choice = 0x3210; // the bytes of `field` are 4 to 7
    for (unsigned byte = 0; byte < width / 8; byte++) {
        unsigned digit = (position / 8 + byte) * 4;
        choice = (choice & ~(15U << digit)) | (4 + byte) << digit;
    }
    return IR_EMIT(builder, ((IrInst){.op = IR_PERMUTE, .type = IR_I32}), word, field,
                   sass_word_constant(builder, choice));
}

static IrValue apply(PtxReader *reader, Operation operation, IrValue left, IrValue right) {
    IrBuilder *builder = reader->builder;
    switch (operation) {
    case SUM: return ir_binary(builder, IR_ADD, left, right);
    case DIFFERENCE: return ir_binary(builder, IR_SUB, left, right);
    case DISTANCE: return ir_unary(builder, IR_ABS, ir_binary(builder, IR_SUB, left, right));
    case LEAST: return ir_binary(builder, IR_SMIN, left, right);
    case GREATEST: return ir_binary(builder, IR_SMAX, left, right);
    case AVERAGE: { // halves round away from zero
        IrValue sum = ir_binary(builder, IR_ADD, left, right);
        IrValue half = ir_resize(builder, IR_I32, sass_compare_with(builder, IR_GREATER_EQUAL, sum, 0), false);
        return ir_binary_constant(builder, IR_ASHR, ir_binary(builder, IR_ADD, sum, half), 1);
    }
    case COMPARISON: {
        unsigned condition = ptx_take_condition(reader, PTX_TYPE_S32);
        return ir_resize(builder, ir_type_of(builder, left), ir_compare(builder, condition, left, right), false);
    }
    default:
        right = ir_resize(builder, IR_I32, right, false);
        if (ptx_take(reader, PTX_MOD_WRAP))
            right = ir_binary_constant(builder, IR_AND, right, 31);
        else if (ptx_take(reader, PTX_MOD_CLAMP))
            right = ir_binary_constant(builder, IR_UMIN, right, 32);
        return ir_binary(builder, operation == LEFT_SHIFT ? IR_SHL : IR_ASHR, left, right);
    }
}

static IrValue saturate(PtxReader *reader, IrValue value, unsigned width) {
    if (!ptx_take(reader, PTX_MOD_SAT)) return value;
    bool is_signed = ptx_type_is_signed(reader->instruction->types[0]);
    int64_t greatest = (int64_t)bits_mask(width - is_signed);
    return sass_clamp(reader->builder, value, is_signed ? ~greatest : 0, greatest);
}

static PtxOperand without_selector(const PtxOperand *operand) {
    PtxOperand plain = *operand;
    plain.selector_bits = 0;
    return plain;
}

static IrValue whole_word(PtxReader *reader, uint32_t index) {
    PtxOperand plain = without_selector(ptx_take_operand(reader, index));
    return ptx_read(reader, &plain, PTX_TYPE_B32, PTX_SAME_WIDTH);
}

static bool define_word(PtxReader *reader, IrValue word) {
    PtxOperand plain = without_selector(ptx_take_operand(reader, 0));
    if (!ptx_fits(reader, &plain, IR_I32, PTX_SAME_WIDTH) || !ptx_accepts(reader)) return false;
    ptx_write(reader, &plain, word, false);
    return true;
}

// A comparison names no type for its result.
static bool source_is_signed(const PtxReader *reader, Video video, uint32_t side) {
    return ptx_type_is_signed(reader->instruction->types[side + (video.operation != COMPARISON)]);
}

// A destination with a selector is not covered: the chip does not merge as the manual says.
static bool expand_scalar_video(PtxReader *reader, Video video) {
    IrBuilder *builder = reader->builder;
    IrValue parts[2];
    for (uint32_t side = 0; side < 2; side++) {
        const PtxOperand *operand = ptx_take_operand(reader, side + 1);
        unsigned width = operand->selector_bits ? operand->selector_bits : 32,
                 position = operand->selector * width % 32;
        bool is_signed = source_is_signed(reader, video, side);
        parts[side] =
            ir_resize(builder, IR_I64, sass_field_of(builder, whole_word(reader, side + 1), position, width, is_signed),
                      is_signed);
    }
    IrValue result = saturate(reader, apply(reader, video.operation, parts[0], parts[1]), 32);
    Operation second = ptx_take(reader, PTX_MOD_ADD)   ? SUM
                       : ptx_take(reader, PTX_MOD_MIN) ? LEAST
                       : ptx_take(reader, PTX_MOD_MAX) ? GREATEST
                                                       : 0;
    bool is_signed = video.operation != COMPARISON && ptx_type_is_signed(reader->instruction->types[0]);
    if (second)
        result =
            apply(reader, second, result, ir_resize(builder, IR_I64, ptx_source(reader, 3, PTX_TYPE_B32), is_signed));
    return ptx_define(reader, ir_resize(builder, IR_I32, result, false));
}

static bool writes_lane(const PtxOperand *destination, unsigned lane) {
    for (unsigned i = 0; i < destination->selector_count; i++)
        if ((destination->selector >> 4 * i & 15) == lane) return true;
    return !destination->selector_bits;
}

static bool has_selectors(const PtxInstruction *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].selector_bits) return true;
    return false;
}

// A selector numbers the parts of both sources together.
static bool expand_lanes(PtxReader *reader, Video video) {
    IrBuilder *builder = reader->builder;
    const PtxInstruction *instruction = reader->instruction;
    IrValue words[2] = {whole_word(reader, 1), whole_word(reader, 2)}, result = ptx_source(reader, 3, PTX_TYPE_B32);
    bool accumulates = ptx_take(reader, PTX_MOD_ADD);
    if (reader->is_rejected) return false;
    if (instruction->opcode == PTX_OP_VABSDIFF4 && !has_selectors(instruction) && !ptx_has(instruction, PTX_MOD_SAT) &&
        instruction->types[1] == instruction->types[2]) {
        uint64_t bits = SASS_AT(73, source_is_signed(reader, video, 0)) | SASS_AT(75, accumulates);
        IrValue addend = accumulates ? result : sass_word_constant(builder, 0);
        return define_word(
            reader, SASS_MACHINE(builder, ((SassMachine){SASS_VABSDIFF4, bits, "Dabc"}), words[0], words[1], addend));
    }
    unsigned width = 32U / video.lanes;
    for (unsigned lane = 0; lane < video.lanes; lane++) {
        if (!writes_lane(instruction->operands, lane)) continue;
        IrValue parts[2];
        for (uint32_t side = 0; side < 2; side++) {
            const PtxOperand *operand = &instruction->operands[side + 1];
            unsigned part = operand->selector_bits ? operand->selector >> 4 * lane & 15 : side * video.lanes + lane;
            parts[side] = sass_field_of(builder, words[part >= video.lanes], part * width % 32, width,
                                        source_is_signed(reader, video, side));
        }
        IrValue value = saturate(reader, apply(reader, video.operation, parts[0], parts[1]), width);
        result = accumulates ? ir_binary(builder, IR_ADD, result, value)
                             : with_field(builder, result, lane * width, width, value);
    }
    return define_word(reader, result);
}

// add, min and max on s16x2 and u16x2, and with .relu. The chip has all of these.
static IrValue expand_pairs(PtxReader *reader, PtxType type, Operation operation) {
    IrBuilder *builder = reader->builder;
    IrValue left = ptx_source(reader, 1, type), right = ptx_source(reader, 2, type);
    if (operation == SUM) return SASS_MACHINE(builder, ((SassMachine){SASS_VIADD, SASS_HALVES, "Dab"}), left, right);
    uint64_t bits = ptx_types[type].lanes == 2 ? SASS_HALVES : 0;
    if (ptx_type_is_signed(type)) bits |= SASS_SIGNED_BOUND | (ptx_take(reader, PTX_MOD_RELU) ? SASS_RELU : 0);
    IrValue takes_least = ir_constant(builder, IR_I1, operation == LEAST);
    return SASS_MACHINE(builder, ((SassMachine){SASS_VIMNMX, bits, "Dabx"}), left, right, takes_least);
}

bool sass_expand_packed(PtxReader *reader) {
    PtxOpcode opcode = reader->instruction->opcode;
    PtxType type = reader->instruction->types[0];
    Video video = videos[opcode];
    if (video.lanes) return video.lanes == 1 ? expand_scalar_video(reader, video) : expand_lanes(reader, video);
    Operation operation = opcode == PTX_OP_ADD   ? SUM
                          : opcode == PTX_OP_MIN ? LEAST
                          : opcode == PTX_OP_MAX ? GREATEST
                                                 : 0;
    bool is_packed = type == PTX_TYPE_S16X2 || type == PTX_TYPE_U16X2 ||
                     (type == PTX_TYPE_S32 && operation != SUM && ptx_has(reader->instruction, PTX_MOD_RELU));
    return operation && is_packed && ptx_define(reader, expand_pairs(reader, type, operation));
}
