// Matrix instructions: mma, wmma, ldmatrix, stmatrix and movmatrix. All need the whole warp at one step.
// A wmma fragment has the layout that mma gives the same matrix, as it does on the hardware.
#include "emu/ptx/engine.h"

static void gather(const Warp *warp, const Step *step, uint32_t first, uint32_t count, EmuFragment *fragment) {
    for (uint32_t i = 0; i < count; i++)
        memcpy(fragment->registers[i], operand_row(warp, step, first + i), sizeof(Row));
}

static void scatter(Warp *warp, const Step *step, const EmuFragment *fragment) {
    for (uint32_t i = 0; i < step->result_count; i++)
        memcpy(operand_row(warp, step, i), fragment->registers[i], sizeof(Row));
}

static void finish_product(Warp *warp, const Step *step, EmuMask mask) {
    emu_require_whole_warp(&warp->base, mask);
    EmuFragment sources[3], result;
    uint32_t first = step->result_count;
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t count = step->instruction->operands[1 + i].count;
        gather(warp, step, first, count, &sources[i]);
        first += count;
    }
    emu_multiply_matrices(step->product, &sources[0], &sources[1], &sources[2], &result);
    scatter(warp, step, &result);
}

// After its results, the step has an address, a stride, and then the fragment if it stores.
static void finish_fragment_transfer(Warp *warp, const Step *step, EmuMask mask) {
    emu_require_whole_warp(&warp->base, mask);
    EmuElement element = step->product->a;
    EmuAccess access = step->result_count ? EMU_READ : EMU_WRITE;
    uint32_t count = step->result_count ? step->result_count : step->operand_count - 4u;
    uint32_t per_register = emu_elements_per_register(element), size = (element.width + 7) / 8;
    bool by_rows = ptx_has(step->instruction, PTX_MOD_ROW);
    Row addresses;
    emu_ptx_addresses(warp, step, step->result_count, addresses);
    EmuFragment fragment = {0};
    if (access == EMU_WRITE) gather(warp, step, 2, count, &fragment);
    for (uint32_t lane = 0; lane < EMU_LANES; lane++) {
        uint64_t stride = (uint32_t)operand_row(warp, step, step->result_count + 1)[lane];
        for (uint32_t index = 0; index < count * per_register; index++) {
            EmuCell cell = emu_fragment_cell(step->product, step->variant, element, lane, index);
            uint64_t bit =
                (by_rows ? cell.row * stride + cell.column : cell.column * stride + cell.row) * element.width;
            uint8_t *host =
                emu_locate_one(&warp->base, lane, step->access.space, access, size, addresses[lane] + bit / 8);
            uint64_t *held = &fragment.registers[index / per_register][lane],
                     shift = index % per_register * element.width;
            if (access == EMU_WRITE)
                emu_write(host, size, *held >> shift);
            else
                *held |= emu_zero_extend(emu_read(host, size) >> bit % 8, element.width) << shift;
        }
    }
    scatter(warp, step, &fragment);
}

static void finish_tile_transfer(Warp *warp, const Step *step, EmuMask mask) {
    emu_require_whole_warp(&warp->base, mask);
    uint32_t count = step->operand_count - 3u;
    Row addresses;
    emu_ptx_addresses(warp, step, step->result_count, addresses);
    EmuFragment tiles;
    if (!step->result_count) gather(warp, step, 1, count, &tiles);
    emu_move_tiles(&warp->base, step->access.space, step->result_count ? EMU_READ : EMU_WRITE, addresses, count,
                   ptx_has(step->instruction, PTX_MOD_TRANS), &tiles);
    scatter(warp, step, &tiles);
}

static void finish_transpose(Warp *warp, const Step *step, EmuMask mask) {
    emu_require_whole_warp(&warp->base, mask);
    for (uint32_t lane = 0; lane < EMU_LANES; lane++)
        operand_row(warp, step, 0)[lane] = emu_transposed_tile(warp->offered, lane);
}

static EmuElement element_of(const PtxInstruction *instruction, PtxType type) {
    return (EmuElement){ptx_types[type].bits, emu_ptx_mode(instruction, type).format,
                        ptx_types[type].class == PTX_FLOATING, ptx_types[type].class == PTX_SIGNED};
}

static EmuProduct *new_product(Decoder *decoder, PtxType d, PtxType a, PtxType b, PtxType c) {
    const PtxInstruction *instruction = decoder->instruction;
    EmuProduct *product = arena_new(&decoder->module->context->arena, EmuProduct);
    *product = (EmuProduct){instruction->m,
                            instruction->n,
                            instruction->k,
                            .a = element_of(instruction, a),
                            .b = element_of(instruction, b),
                            .c = element_of(instruction, c),
                            .d = element_of(instruction, d),
                            .rounding = emu_ptx_mode(instruction, d).rounding,
                            .terms = instruction->opcode == PTX_OP_WMMA && a == PTX_TYPE_TF32 ? 4 : 0,
                            .saturate = ptx_has(instruction, PTX_MOD_SATFINITE),
                            .differ = ptx_has(instruction, PTX_MOD_XOR)};
    return product;
}

// Pushes a fragment, and says whether the shape is made of whole tiles that its registers can hold.
static bool push_fragment(Decoder *decoder, uint32_t index, PtxType type, const EmuProduct *product,
                          EmuMatrixRole role) {
    EmuElement element = element_of(decoder->instruction, type);
    uint32_t count = emu_ptx_push_operand(decoder, index, type);
    if (!element.width || element.width > 64 || !count ||
        decoder->instruction->operands[index].kind != PTX_OPERAND_VECTOR)
        return false;
    uint32_t needed = emu_fragment_size(product, role, element);
    bool tiled = product->m % 8 == 0 && product->n % 8 == 0 &&
                 (role == EMU_MATRIX_C || product->k % (4 * emu_elements_per_register(element)) == 0);
    return tiled && needed && needed <= count && count <= EMU_FRAGMENT_REGISTERS;
}

static bool decode_product(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    const PtxType *written = instruction->types;
    PtxType types[4] = {written[0], written[1], written[2], written[3]};
    if (!written[2]) types[1] = types[2] = PTX_TYPE_F16, types[3] = written[1]; // wmma names only D and C for halves
    const EmuProduct *product = new_product(decoder, types[0], types[1], types[2], types[3]);
    static const EmuMatrixRole roles[] = {EMU_MATRIX_C, EMU_MATRIX_A, EMU_MATRIX_B, EMU_MATRIX_C};
    for (uint32_t i = 0; i < 4; i++)
        if (!push_fragment(decoder, i, types[i], product, roles[i])) return false;
    if (ptx_has(instruction, PTX_MOD_SP)) return false;
    emu_ptx_emit_collective(decoder, finish_product, instruction->operands[0].count, 0, 0)->product = product;
    return true;
}

static bool decode_fragment_transfer(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    PtxType type = instruction->types[0];
    const EmuProduct *product = new_product(decoder, type, type, type, type);
    EmuMatrixRole role = ptx_has(instruction, PTX_MOD_A)   ? EMU_MATRIX_A
                         : ptx_has(instruction, PTX_MOD_B) ? EMU_MATRIX_B
                                                           : EMU_MATRIX_C;
    bool loads = ptx_has(instruction, PTX_MOD_LOAD);
    if (loads && !push_fragment(decoder, 0, type, product, role)) return false;
    Step address = emu_ptx_push_address(decoder, loads, ptx_modifier(instruction, PTX_CLASS_SPACE));
    uint32_t rows = role == EMU_MATRIX_B ? product->k : product->m,
             columns = role == EMU_MATRIX_A ? product->k : product->n;
    if (!emu_ptx_push_operand(decoder, 2, PTX_TYPE_U32))
        emu_ptx_push(decoder, emu_ptx_constant(decoder, ptx_has(instruction, PTX_MOD_ROW) ? columns : rows));
    if (!loads && !push_fragment(decoder, 1, type, product, role)) return false;
    Step *step =
        emu_ptx_emit_collective(decoder, finish_fragment_transfer, loads ? instruction->operands[0].count : 0, 0, 0);
    step->access = address.access;
    step->product = product;
    step->variant = role;
    return true;
}

static bool decode_tile_transfer(Decoder *decoder, bool loads) {
    const PtxInstruction *instruction = decoder->instruction;
    uint32_t count = loads ? emu_ptx_push_operand(decoder, 0, PTX_TYPE_B32) : 0;
    Step address = emu_ptx_push_address(decoder, loads, ptx_modifier(instruction, PTX_CLASS_SPACE));
    if (!loads) count = emu_ptx_push_operand(decoder, 1, PTX_TYPE_B32);
    if (!count || count > 4 || instruction->types[0] != PTX_TYPE_B16) return false;
    emu_ptx_emit_collective(decoder, finish_tile_transfer, loads ? count : 0, 0, 0)->access = address.access;
    return true;
}

bool emu_ptx_decode_tensor(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    switch (instruction->opcode) {
    case PTX_OP_MMA: return decode_product(decoder);
    case PTX_OP_WMMA:
        return ptx_has(instruction, PTX_MOD_MMA) ? decode_product(decoder) : decode_fragment_transfer(decoder);
    case PTX_OP_LDMATRIX: return decode_tile_transfer(decoder, true);
    case PTX_OP_STMATRIX: return decode_tile_transfer(decoder, false);
    case PTX_OP_MOVMATRIX:
        if (instruction->operand_count != 2) return false;
        emu_ptx_push_operand(decoder, 0, PTX_TYPE_B32);
        return emu_ptx_emit_collective(decoder, finish_transpose, 1,
                                       emu_ptx_slot(decoder, &instruction->operands[1], PTX_TYPE_B32), 0);
    default: return false;
    }
}
