// Reads and writes the operands of decoded instructions.
#include "emu/sass/engine.h"

void emu_sass_refuse(Warp *warp, EmuMask mask, const char *problem) {
    emu_fault(&warp->base, __builtin_ctz(mask), EMU_BAD_INSTRUCTION, "%s", problem);
}

// The hardware reads zeros past the end of a bank.
uint64_t emu_sass_constant(const Warp *warp, uint32_t bank, uint32_t offset, uint32_t size) {
    Bytes bytes = bank < BANKS ? warp->kernel->banks[bank] : (Bytes){0};
    uint64_t value = 0;
    if (offset < bytes.size)
        memcpy(&value, bytes.bytes + offset, size < bytes.size - offset ? size : bytes.size - offset);
    return value;
}

WordOperand emu_sass_slice(WordOperand operand, uint32_t first, uint32_t width) {
    if (word_is_variable(&operand)) operand.index += first;
    operand.width = width;
    return operand;
}

EMU_VECTORIZED void emu_sass_read(Warp *warp, const WordOperand *operand, uint64_t values[restrict EMU_LANES]) {
    bool is_pair = operand->width == 2;
    uint64_t value = 0;
    if (operand->file == FILE_REGISTER && operand->index != SASS_RZ) {
        const uint32_t *low = warp->registers[operand->index],
                       *high = warp->registers[is_pair ? operand->index + 1 : SASS_RZ];
        for (int lane = 0; lane < EMU_LANES; lane++) values[lane] = (uint64_t)high[lane] << 32 | low[lane];
        return;
    }
    if (operand->file == FILE_UNIFORM && operand->index != SASS_URZ)
        memcpy(&value, &warp->uniforms[operand->index], 4 << is_pair);
    if (operand->file == FILE_CONSTANT) value = emu_sass_constant(warp, operand->index, operand->value, 4 << is_pair);
    // An immediate is the high half of a double, and a signed 64-bit integer.
    if (operand->file == FILE_IMMEDIATE)
        value = !is_pair ? operand->value
                : warp->current->pipe == PIPE_WIDE || warp->current->pipe == PIPE_UNIFORM
                    ? (uint64_t)(int32_t)operand->value
                    : (uint64_t)operand->value << 32;
    for (int lane = 0; lane < EMU_LANES; lane++) values[lane] = value;
}

EMU_VECTORIZED void emu_sass_write(Warp *warp, const WordOperand *operand, EmuMask mask, const Values values) {
    if (!word_is_variable(operand)) return;
    for (uint32_t i = 0; i < operand->width; i++) {
        if (operand->file == FILE_UNIFORM)
            warp->uniforms[operand->index + i] = values[__builtin_ctz(mask)] >> 32 * i;
        else if (mask == EMU_ALL_LANES)
            for (int lane = 0; lane < EMU_LANES; lane++)
                warp->registers[operand->index + i][lane] = values[lane] >> 32 * i;
        else
            emu_for_each_lane(lane, mask) warp->registers[operand->index + i][lane] = values[lane] >> 32 * i;
    }
}

void emu_sass_fill(Warp *warp, const WordOperand *operand, EmuMask mask, uint64_t value) {
    Values values;
    for (int lane = 0; lane < EMU_LANES; lane++) values[lane] = value;
    emu_sass_write(warp, operand, mask, values);
}

EmuMask emu_sass_test(const Warp *warp, const WordOperand *predicate) {
    if (!predicate->file) return EMU_ALL_LANES;
    EmuMask holds = (predicate->file == FILE_PREDICATE ? warp->predicates : warp->uniform_predicates)[predicate->index];
    return predicate->negate ? ~holds : holds;
}

void emu_sass_set(Warp *warp, const WordOperand *predicate, EmuMask mask, EmuMask values) {
    if (!word_is_variable(predicate)) return;
    if (predicate->file == FILE_PREDICATE)
        warp->predicates[predicate->index] = (warp->predicates[predicate->index] & ~mask) | (values & mask);
    else
        warp->uniform_predicates[predicate->index] = values & mask ? EMU_ALL_LANES : 0;
}

void emu_sass_read_fragment(Warp *warp, WordOperand operand, uint32_t step, EmuFragment *fragment) {
    for (uint32_t i = 0; i * step < operand.width; i++) {
        WordOperand slice = emu_sass_slice(operand, i * step, step);
        emu_sass_read(warp, &slice, fragment->registers[i]);
    }
}

void emu_sass_write_fragment(Warp *warp, WordOperand operand, uint32_t step, const EmuFragment *fragment) {
    for (uint32_t i = 0; i * step < operand.width; i++) {
        WordOperand slice = emu_sass_slice(operand, i * step, step);
        emu_sass_write(warp, &slice, EMU_ALL_LANES, fragment->registers[i]);
    }
}
