// Textures and surfaces, without mipmaps. A kernel's handle for either is the address of an EmuTexture.
#pragma once
#include "emu/machine.h"

typedef enum { EMU_TEXEL_SIGNED, EMU_TEXEL_UNSIGNED, EMU_TEXEL_REAL } EmuTexelKind;
typedef enum { EMU_WRAP, EMU_CLAMP, EMU_MIRROR, EMU_BORDER } EmuEdge;

// The layers of an image, and the six faces of each cube, lie along its last axis.
typedef struct {
    uint8_t *bytes;
    size_t size[3], pitch;
    uint32_t channels, channel_bytes;
    EmuTexelKind kind;
} EmuImage;

typedef struct {
    EmuImage image;
    EmuEdge edges[3];
    float border[4];
    bool interpolates;
    bool has_unit_coordinates; // they run from 0 to 1
    bool has_unit_values;      // integers are read as floats from 0, or -1, to 1
} EmuTexture;

typedef struct {
    uint32_t axes; // 1 to 3; a cube has 3
    bool is_cube;
    uint32_t layer;
    float at[3];
} EmuSample;

static inline size_t emu_texel_bytes(const EmuImage *image) { return (size_t)image->channels * image->channel_bytes; }

// Ends the launch if the handle is not one, or if its memory has been freed.
const EmuTexture *emu_texture(EmuWarp *warp, uint32_t lane, uint64_t handle);
// The bits of four channels. A texel outside the image is zeros.
void emu_fetch_texel(const EmuTexture *texture, const int64_t at[3], uint32_t channels[4]);
void emu_sample(const EmuTexture *texture, EmuSample sample, uint32_t channels[4]);
// One channel of each of the four texels that interpolation would use.
void emu_sample_corners(const EmuTexture *texture, EmuSample sample, uint32_t channel, uint32_t corners[4]);
