// Texture and surface instructions. After its results, each step has the handle and four coordinates, the layer first.
#include "emu/texture.h"
#include "emu/ptx/engine.h"

enum { COORDINATES = 4, CHANNELS = 4, RESULTS = CHANNELS + 1 }; // the last result says that the texel is resident

typedef struct {
    uint8_t axes;
    bool is_layered, is_cube;
} Geometry;

static Geometry geometry_of(const PtxInstruction *instruction) {
    static const Geometry geometries[PTX_MOD_COUNT] = {[PTX_MOD_1D] = {1},
                                                       [PTX_MOD_2D] = {2},
                                                       [PTX_MOD_3D] = {3},
                                                       [PTX_MOD_A1D] = {1, true},
                                                       [PTX_MOD_A2D] = {2, true},
                                                       [PTX_MOD_CUBE] = {3, false, true},
                                                       [PTX_MOD_ACUBE] = {3, true, true}};
    return geometries[ptx_modifier(instruction, PTX_CLASS_GEOMETRY)];
}

// A lane's coordinates as integers, with the layer on the last axis.
static void read_indices(const Warp *warp, const Step *step, uint32_t lane, int64_t at[3]) {
    Geometry geometry = geometry_of(step->instruction);
    uint32_t first = step->result_count + 1;
    at[1] = 0;
    at[2] = geometry.is_layered ? (int32_t)operand_row(warp, step, first++)[lane] : 0;
    for (uint32_t axis = 0; axis < geometry.axes; axis++)
        at[axis] = (int32_t)operand_row(warp, step, first + axis)[lane];
}

static EmuSample read_sample(const Warp *warp, const Step *step, uint32_t lane) {
    Geometry geometry = geometry_of(step->instruction);
    uint32_t first = step->result_count + 1;
    EmuSample sample = {geometry.axes, geometry.is_cube,
                        geometry.is_layered ? operand_row(warp, step, first++)[lane] : 0};
    for (uint32_t axis = 0; axis < geometry.axes; axis++)
        sample.at[axis] = emu_float(operand_row(warp, step, first + axis)[lane]);
    return sample;
}

static void run_texture(Warp *warp, const Step *step, EmuMask mask) {
    const PtxInstruction *instruction = step->instruction;
    emu_for_each_lane(lane, mask) {
        const EmuTexture *texture = emu_texture(&warp->base, lane, operand_row(warp, step, RESULTS)[lane]);
        uint32_t channels[RESULTS] = {[CHANNELS] = true};
        int64_t at[3];
        if (instruction->opcode == PTX_OP_TLD4) {
            emu_sample_corners(texture, read_sample(warp, step, lane), step->variant, channels);
        } else if (instruction->types[1] == PTX_TYPE_F32) {
            emu_sample(texture, read_sample(warp, step, lane), channels);
        } else {
            read_indices(warp, step, lane, at);
            emu_fetch_texel(texture, at, channels);
        }
        for (uint32_t i = 0; i < RESULTS; i++) operand_row(warp, step, i)[lane] = channels[i];
    }
}

// A surface's first coordinate counts bytes. Returns NULL for a place outside it, if the instruction allows those.
static uint8_t *locate_on_surface(Warp *warp, const Step *step, uint32_t lane, uint32_t size) {
    const EmuImage *image = &emu_texture(&warp->base, lane, operand_row(warp, step, step->result_count)[lane])->image;
    int64_t at[3], last[3] = {(int64_t)(image->size[0] * emu_texel_bytes(image) - size), (int64_t)image->size[1] - 1,
                              (int64_t)image->size[2] - 1};
    read_indices(warp, step, lane, at);
    if (at[0] % size) emu_fault(&warp->base, lane, EMU_MISALIGNED, "misaligned access of %u bytes to a surface", size);
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] >= 0 && at[axis] <= last[axis]) continue;
        if (ptx_has(step->instruction, PTX_MOD_ZERO)) return NULL;
        if (!ptx_has(step->instruction, PTX_MOD_CLAMP) || last[axis] < 0)
            emu_fault(&warp->base, lane, EMU_BAD_ADDRESS, "out-of-bounds access of %u bytes to a surface", size);
        at[axis] = at[axis] < 0 ? 0 : last[axis];
    }
    return image->bytes + (at[2] * image->size[1] + at[1]) * image->pitch + at[0];
}

static void run_surface(Warp *warp, const Step *step, EmuMask mask) {
    size_t size = step->width / 8, count = step->instruction->vector;
    emu_for_each_lane(lane, mask) {
        uint8_t *host = locate_on_surface(warp, step, lane, size * count);
        for (uint32_t i = 0; i < count; i++) {
            if (step->result_count)
                operand_row(warp, step, i)[lane] = host ? emu_read(host + i * size, size) : 0;
            else if (host)
                emu_write(host + i * size, size, operand_row(warp, step, 1 + COORDINATES + i)[lane]);
        }
    }
}

// Only texture and surface objects are covered, not the references that CUDA 12 removed.
static bool push_place(Decoder *decoder, const PtxOperand *place, PtxType type) {
    if (place->kind != PTX_OPERAND_ADDRESS || place->count != 2 || place->elements[0].kind != PTX_OPERAND_REGISTER)
        return false;
    const PtxOperand *list = &place->elements[1];
    bool is_vector = list->kind == PTX_OPERAND_VECTOR;
    emu_ptx_push(decoder, emu_ptx_slot(decoder, &place->elements[0], PTX_TYPE_U64));
    for (uint32_t i = 0; i < COORDINATES; i++) {
        bool is_layer = !i && geometry_of(decoder->instruction).is_layered;
        const PtxOperand *coordinate = !is_vector ? list : &list->elements[i < list->count ? i : 0];
        emu_ptx_push(decoder, emu_ptx_slot(decoder, coordinate, is_layer ? PTX_TYPE_U32 : type));
    }
    return true;
}

// With one level of detail, an explicit level or gradient changes nothing.
static bool decode_texture(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    uint32_t operands = 2 + ptx_has(instruction, PTX_MOD_LEVEL) + 2 * ptx_has(instruction, PTX_MOD_GRAD);
    uint32_t results = emu_ptx_push_operand(decoder, 0, instruction->types[0]);
    if (results == CHANNELS) emu_ptx_push(decoder, emu_ptx_temporary(decoder));
    if (results < CHANNELS || ptx_types[instruction->types[0]].bits != 32 || instruction->operand_count != operands ||
        !push_place(decoder, &instruction->operands[1], instruction->types[1]))
        return false;
    emu_ptx_emit(decoder, run_texture, instruction->types[0], RESULTS)->variant =
        ptx_has(instruction, PTX_MOD_G) + 2 * ptx_has(instruction, PTX_MOD_B) + 3 * ptx_has(instruction, PTX_MOD_A);
    return true;
}

static bool decode_surface(Decoder *decoder, bool loads) {
    const PtxInstruction *instruction = decoder->instruction;
    PtxType type = instruction->types[0];
    return ptx_has(instruction, PTX_MOD_B) && instruction->operand_count == 2 &&
           (!loads || emu_ptx_push_operand(decoder, 0, type) == instruction->vector) &&
           push_place(decoder, &instruction->operands[loads], PTX_TYPE_S32) &&
           (loads || emu_ptx_push_operand(decoder, 1, type) == instruction->vector) &&
           emu_ptx_emit(decoder, run_surface, type, loads ? instruction->vector : 0);
}

bool emu_ptx_decode_texture(Decoder *decoder) {
    PtxOpcode opcode = decoder->instruction->opcode;
    if (!geometry_of(decoder->instruction).axes) return false;
    if (opcode == PTX_OP_TEX || opcode == PTX_OP_TLD4) return decode_texture(decoder);
    return (opcode == PTX_OP_SULD || opcode == PTX_OP_SUST) && decode_surface(decoder, opcode == PTX_OP_SULD);
}
