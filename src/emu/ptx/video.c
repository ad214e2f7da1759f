// The video instructions, which work on whole words, on halves or on bytes, picked by selectors on their operands.
#include "emu/ptx/engine.h"

typedef enum { NONE, ADD, SUBTRACT, DIFFERENCE, MINIMUM, MAXIMUM, AVERAGE, COMPARE, SHIFT_LEFT, SHIFT_RIGHT } Kind;

static const struct {
    uint8_t kind, width;
} meanings[PTX_OP_COUNT] = {
    [PTX_OP_VADD] = {ADD, 32},
    [PTX_OP_VADD2] = {ADD, 16},
    [PTX_OP_VADD4] = {ADD, 8},
    [PTX_OP_VSUB] = {SUBTRACT, 32},
    [PTX_OP_VSUB2] = {SUBTRACT, 16},
    [PTX_OP_VSUB4] = {SUBTRACT, 8},
    [PTX_OP_VABSDIFF] = {DIFFERENCE, 32},
    [PTX_OP_VABSDIFF2] = {DIFFERENCE, 16},
    [PTX_OP_VABSDIFF4] = {DIFFERENCE, 8},
    [PTX_OP_VMIN] = {MINIMUM, 32},
    [PTX_OP_VMIN2] = {MINIMUM, 16},
    [PTX_OP_VMIN4] = {MINIMUM, 8},
    [PTX_OP_VMAX] = {MAXIMUM, 32},
    [PTX_OP_VMAX2] = {MAXIMUM, 16},
    [PTX_OP_VMAX4] = {MAXIMUM, 8},
    [PTX_OP_VSET] = {COMPARE, 32},
    [PTX_OP_VSET2] = {COMPARE, 16},
    [PTX_OP_VSET4] = {COMPARE, 8},
    [PTX_OP_VAVRG2] = {AVERAGE, 16},
    [PTX_OP_VAVRG4] = {AVERAGE, 8},
    [PTX_OP_VSHL] = {SHIFT_LEFT, 32},
    [PTX_OP_VSHR] = {SHIFT_RIGHT, 32},
};

static int64_t apply(const PtxInstruction *instruction, int64_t a, int64_t b) {
    int64_t count = ptx_has(instruction, PTX_MOD_WRAP) ? b & 31 : (uint64_t)b > 32 ? 32 : b;
    switch (meanings[instruction->opcode].kind) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case DIFFERENCE: return a < b ? b - a : a - b;
    case MINIMUM: return a < b ? a : b;
    case MAXIMUM: return a > b ? a : b;
    case AVERAGE: return (a + b + (a + b >= 0)) >> 1;
    case SHIFT_LEFT: return emu_sign_extend((uint64_t)a << count, 34);
    case SHIFT_RIGHT: return a >> count;
    default: return (emu_compare_integers(a, b, 64, true) & emu_ptx_relations(instruction)) != 0;
    }
}

// `which` is 0 for the first source and 1 for the second. A comparison names no type for its result.
static bool source_is_signed(const PtxInstruction *instruction, int which) {
    return instruction->types[which + (meanings[instruction->opcode].kind != COMPARE)] == PTX_TYPE_S32;
}

static int64_t word_part(const PtxInstruction *instruction, int which, uint64_t value) {
    const PtxOperand *operand = &instruction->operands[1 + which];
    return (int64_t)emu_extend(value >> operand->selector_bits * (operand->selector & 3),
                               operand->selector_bits ? operand->selector_bits : 32,
                               source_is_signed(instruction, which));
}

OPERATION(on_words) {
    const PtxInstruction *instruction = step->instruction;
    const PtxOperand *target = &instruction->operands[0];
    int width = target->selector_bits ? target->selector_bits : 32;
    int64_t result = apply(instruction, word_part(instruction, 0, a), word_part(instruction, 1, b));
    if (step->mode.saturate) result = emu_clamp(result, width, step->is_signed);
    if (ptx_modifier(instruction, PTX_CLASS_OPERATION))
        return emu_combine_integers(emu_ptx_combiner(instruction), 64, true, result,
                                    emu_extend(c, 32, step->is_signed));
    uint32_t position = target->selector_bits * (target->selector & 3), mask = emu_bit_mask(position, width, false);
    return (c & ~mask) | ((uint64_t)result << position & mask);
}

static int64_t element(const PtxInstruction *instruction, int which, uint64_t both, int index, int width) {
    const PtxOperand *operand = &instruction->operands[1 + which];
    int chosen = operand->selector_bits ? operand->selector >> 4 * index & 15 : which * 32 / width + index;
    return (int64_t)emu_extend(both >> chosen * width % 64, width, source_is_signed(instruction, which));
}

static bool is_written(const PtxOperand *target, int index) {
    for (int digit = 0; digit < target->selector_count; digit++)
        if ((target->selector >> 4 * digit & 15) == index) return true;
    return !target->selector_count;
}

OPERATION(on_elements) {
    const PtxInstruction *instruction = step->instruction;
    int width = meanings[instruction->opcode].width;
    uint64_t both = b << 32 | (uint32_t)a;
    for (int i = 0; i < 32 / width; i++) {
        if (!is_written(&instruction->operands[0], i)) continue;
        int64_t result =
            apply(instruction, element(instruction, 0, both, i, width), element(instruction, 1, both, i, width));
        if (step->mode.saturate) result = emu_clamp(result, width, step->is_signed);
        uint64_t mask = emu_bit_mask(i * width, width, false);
        c = ptx_has(instruction, PTX_MOD_ADD) ? c + result : (c & ~mask) | ((uint64_t)result << i * width & mask);
    }
    return c;
}

bool emu_ptx_decode_video(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    int width = meanings[instruction->opcode].width;
    return width && instruction->operand_count >= 3 &&
           emu_ptx_emit_operation(decoder, width == 32 ? on_words : on_elements, instruction->types[0]);
}
