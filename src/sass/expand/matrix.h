// Tensor cores: what mma (matrix.c) and wmma (fragment.c) share.
#pragma once
#include "sass/expand/expander.h"

enum { SASS_MOST_FRAGMENT_VALUES = 8 };

// The values of one lane: words, or doubles.
typedef struct {
    IrValue values[SASS_MOST_FRAGMENT_VALUES];
    uint32_t count;
} SassFragment;

// A product that is one instruction. Its n is always 8.
typedef struct {
    uint32_t m, k;
    PtxType a, b, sum;
    uint64_t bits; // saturation or rounding
} SassProduct;

// How many values of a lane hold a matrix.
static inline uint32_t sass_fragment_size(PtxType type, uint32_t rows, uint32_t columns) {
    return rows * columns * MIN(ptx_types[type].bits, 32U) / (32 * 32);
}

// Both reject the instruction if the operand does not hold values for elements of the type.
SassFragment sass_read_fragment(PtxReader *reader, uint32_t index, PtxType type);
bool sass_define_fragment(PtxReader *reader, const SassFragment *fragment);

uint64_t sass_take_product_modes(PtxReader *reader, PtxType sum);
// Gives a * b + c in `d`, or false if the chip has no such instruction.
bool sass_multiply(IrBuilder *builder, const SassProduct *product, const IrValue *a, const IrValue *b, const IrValue *c,
                   IrValue *d);
// 8x8 tiles of 16-bit elements, a word of each to a lane. Lane 8i + j gives the shared address of row j of tile i.
void sass_load_tiles(IrBuilder *builder, IrValue address, bool transposes, uint32_t count, IrValue *tiles);
IrValue sass_transpose_tile(IrBuilder *builder, IrValue tile);

bool sass_expand_fragments(PtxReader *reader);
