// Sampling, as the appendix on texture fetching in CUDA's programming guide gives it: the weights of an interpolation
// have eight bits. The hardware also rounds the sum more coarsely than a float, which is not imitated.
#include "emu/texture.h"
#include "emu/lanes.h"
#include <inttypes.h>
#include <math.h>

enum { WEIGHT_STEPS = 256, CUBE_FACES = 6 };

const EmuTexture *emu_texture(EmuWarp *warp, uint32_t lane, uint64_t handle) {
    const EmuRegion *region = emu_region_at(handle);
    if (!region || region->kind != EMU_MEMORY_TEXTURE || (uintptr_t)region->start != handle)
        emu_fault(warp, lane, EMU_BAD_ADDRESS, "0x%" PRIx64 " is not a texture or a surface", handle);
    const EmuTexture *texture = (const EmuTexture *)region->start;
    if (!emu_region_at((uintptr_t)texture->image.bytes))
        emu_fault(warp, lane, EMU_BAD_ADDRESS, "the memory of a texture or a surface has been freed");
    return texture;
}

static uint32_t read_channel(const EmuTexture *texture, const uint8_t *bytes) {
    const EmuImage *image = &texture->image;
    int width = 8 * (int)image->channel_bytes;
    bool is_signed = image->kind == EMU_TEXEL_SIGNED;
    uint64_t bits = emu_extend(emu_read(bytes, image->channel_bytes), width, is_signed);
    if (image->kind == EMU_TEXEL_REAL)
        return width == 16 ? emu_real_convert((EmuMode){EMU_F32}, (EmuMode){EMU_F16}, bits) : bits;
    if (!texture->has_unit_values) return bits;
    return emu_float_bits(fmaxf((float)(int64_t)bits / (float)((1ULL << (width - is_signed)) - 1), -1));
}

static bool is_inside(const EmuImage *image, const int64_t at[3]) {
    return (uint64_t)at[0] < image->size[0] && (uint64_t)at[1] < image->size[1] && (uint64_t)at[2] < image->size[2];
}

void emu_fetch_texel(const EmuTexture *texture, const int64_t at[3], uint32_t channels[4]) {
    const EmuImage *image = &texture->image;
    memset(channels, 0, 4 * sizeof *channels);
    if (!is_inside(image, at)) return;
    const uint8_t *texel =
        image->bytes + (at[2] * image->size[1] + at[1]) * image->pitch + at[0] * emu_texel_bytes(image);
    for (size_t i = 0; i < image->channels; i++) channels[i] = read_channel(texture, texel + i * image->channel_bytes);
}

static int64_t clamped(int64_t index, int64_t size) { return index < 0 ? 0 : index < size ? index : size - 1; }

// Only coordinates that run from 0 to 1 repeat.
static int64_t past_edge(const EmuTexture *texture, uint32_t axis, int64_t index) {
    int64_t size = (int64_t)texture->image.size[axis], turned = (index % (2 * size) + 2 * size) % (2 * size);
    EmuEdge edge = texture->edges[axis];
    if (edge == EMU_BORDER) return index;
    if (edge == EMU_CLAMP || !texture->has_unit_coordinates) return clamped(index, size);
    return turned < size ? turned : edge == EMU_WRAP ? turned - size : 2 * size - 1 - turned;
}

// The first of the texels around a point, and how far the point is toward the next on each axis.
typedef struct {
    uint32_t axes;
    bool is_cube;
    int64_t first[3];
    float weights[3];
} Footprint;

// Turns a direction into a place on the face that it points at.
static EmuSample on_face(EmuSample sample) {
    float x = sample.at[0], y = sample.at[1], z = sample.at[2];
    uint32_t axis = fabsf(z) >= fmaxf(fabsf(x), fabsf(y)) ? 2 : fabsf(y) >= fabsf(x);
    float major = sample.at[axis], length = fabsf(major);
    float across = axis == 0 ? -z / major : x / (axis == 1 ? length : major),
          down = axis == 1 ? z / major : -y / length;
    return (EmuSample){2, true, sample.layer * CUBE_FACES + 2 * axis + (major < 0), {(across + 1) / 2, (down + 1) / 2}};
}

static Footprint footprint_of(const EmuTexture *texture, EmuSample sample, bool interpolates) {
    if (sample.is_cube) sample = on_face(sample);
    Footprint footprint = {sample.axes, sample.is_cube, {0, 0, clamped(sample.layer, (int64_t)texture->image.size[2])}};
    for (uint32_t axis = 0; axis < sample.axes; axis++) {
        double place = isnan(sample.at[axis]) ? 0 : sample.at[axis];
        if (texture->has_unit_coordinates || sample.is_cube) place *= (double)texture->image.size[axis];
        if (interpolates) place = floor((place - 0.5) * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS;
        place = fmin(fmax(place, INT32_MIN), INT32_MAX);
        footprint.first[axis] = (int64_t)floor(place);
        footprint.weights[axis] = (float)(place - floor(place));
    }
    return footprint;
}

// A corner has a bit for each axis on which it is the second texel.
static void fetch_corner(const EmuTexture *texture, const Footprint *footprint, uint32_t corner, uint32_t channels[4]) {
    int64_t at[3] = {0, 0, footprint->first[2]};
    for (uint32_t axis = 0; axis < footprint->axes; axis++) {
        int64_t index = footprint->first[axis] + (corner >> axis & 1);
        at[axis] =
            footprint->is_cube ? clamped(index, (int64_t)texture->image.size[axis]) : past_edge(texture, axis, index);
    }
    emu_fetch_texel(texture, at, channels);
    if (!is_inside(&texture->image, at)) memcpy(channels, texture->border, texture->image.channels * sizeof *channels);
}

void emu_sample(const EmuTexture *texture, EmuSample sample, uint32_t channels[4]) {
    Footprint footprint = footprint_of(texture, sample, texture->interpolates);
    if (!texture->interpolates) {
        fetch_corner(texture, &footprint, 0, channels);
        return;
    }
    double sums[4] = {0};
    for (uint32_t corner = 0; corner < 1U << footprint.axes; corner++) {
        double weight = 1;
        for (uint32_t axis = 0; axis < footprint.axes; axis++)
            weight *= corner >> axis & 1 ? footprint.weights[axis] : 1 - footprint.weights[axis];
        if (weight == 0) continue;
        fetch_corner(texture, &footprint, corner, channels);
        for (int i = 0; i < 4; i++) sums[i] += weight * emu_float(channels[i]);
    }
    for (int i = 0; i < 4; i++) channels[i] = emu_float_bits((float)sums[i]);
}

void emu_sample_corners(const EmuTexture *texture, EmuSample sample, uint32_t channel, uint32_t corners[4]) {
    static const uint32_t order[] = {2, 3, 1, 0};
    Footprint footprint = footprint_of(texture, sample, true);
    for (int i = 0; i < 4; i++) {
        uint32_t channels[4];
        fetch_corner(texture, &footprint, order[i], channels);
        corners[i] = channels[channel];
    }
}
