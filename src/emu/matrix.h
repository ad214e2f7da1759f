// Tensor cores: how a matrix is spread over the registers of a warp, and how matrices are multiplied.
#pragma once
#include "emu/lanes.h"

enum { EMU_FRAGMENT_REGISTERS = 8 };

typedef enum { EMU_MATRIX_A, EMU_MATRIX_B, EMU_MATRIX_C } EmuMatrixRole;

typedef struct {
    uint8_t width;  // bits
    uint8_t format; // EmuFormat, if real
    bool is_real, is_signed;
} EmuElement;

typedef struct {
    uint16_t m, n, k;
    EmuElement a, b, c, d;
    EmuRounding rounding; // of doubles
    uint16_t terms;       // products that one aligned sum takes, if fewer than the tensor core could
    bool saturate;        // integer sums are clamped
    bool differ;          // single bits are combined by xor, not by and
} EmuProduct;

// A register holds 32 bits of elements, or one double.
typedef struct {
    uint64_t registers[EMU_FRAGMENT_REGISTERS][EMU_LANES];
} EmuFragment;

typedef struct {
    uint32_t row, column;
} EmuCell;

static inline uint32_t emu_elements_per_register(EmuElement element) {
    return element.width < 32 ? 32 / element.width : 1;
}

// The registers that hold one copy of a matrix. Those of a longer fragment repeat them.
uint32_t emu_fragment_size(const EmuProduct *product, EmuMatrixRole role, EmuElement element);
// Where element `index` of a lane's fragment lies. B has k rows and n columns.
EmuCell emu_fragment_cell(const EmuProduct *product, EmuMatrixRole role, EmuElement element, uint32_t lane,
                          uint32_t index);
void emu_multiply_matrices(const EmuProduct *product, const EmuFragment *a, const EmuFragment *b, const EmuFragment *c,
                           EmuFragment *d);

// Moves 8x8 matrices of 16-bit elements between memory and one register each. Lane 8i+j gives row j of matrix i.
void emu_move_tiles(EmuWarp *warp, EmuSpace space, EmuAccess access, const uint64_t addresses[EMU_LANES],
                    uint32_t count, bool transpose, EmuFragment *tiles);
uint32_t emu_transposed_tile(const uint64_t tile[EMU_LANES], uint32_t lane);
void emu_require_whole_warp(EmuWarp *warp, EmuMask mask);
