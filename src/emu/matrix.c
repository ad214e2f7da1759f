// Every fragment is made of tiles of eight rows, in which four neighbouring lanes share a row.
// Real products are summed as Hopper's tensor cores do it: the exact products and the accumulator are aligned to the
// largest exponent among them, cut to 25 fraction bits, and added; a single-precision sum is then truncated.
#include "emu/matrix.h"
#include <limits.h>
#include <math.h>

enum { MAX_CELLS = 16 * 256, FRACTION_BITS = 25, BITS_PER_SUM = 256 };

static uint32_t cells_of(const EmuProduct *product, EmuMatrixRole role) {
    return role == EMU_MATRIX_A   ? product->m * product->k
           : role == EMU_MATRIX_B ? product->k * product->n
                                  : product->m * product->n;
}

uint32_t emu_fragment_size(const EmuProduct *product, EmuMatrixRole role, EmuElement element) {
    return cells_of(product, role) / EMU_LANES / emu_elements_per_register(element);
}

EmuCell emu_fragment_cell(const EmuProduct *product, EmuMatrixRole role, EmuElement element, uint32_t lane,
                          uint32_t index) {
    index %= cells_of(product, role) / EMU_LANES;
    uint32_t run = role == EMU_MATRIX_C ? 2 : emu_elements_per_register(element);
    uint32_t tile = index / run, line = lane / 4, place = lane % 4 * run + index % run, tile_length = 4 * run;
    if (role == EMU_MATRIX_B) {
        uint32_t tiles_down = product->k / tile_length;
        return (EmuCell){tile % tiles_down * tile_length + place, tile / tiles_down * 8 + line};
    }
    uint32_t tiles_down = product->m / 8;
    return (EmuCell){tile % tiles_down * 8 + line, tile / tiles_down * tile_length + place};
}

// Lays a fragment out so that the values which one sum needs are next to each other.
static void unpack(const EmuProduct *product, EmuMatrixRole role, EmuElement element, const EmuFragment *fragment,
                   double *cells) {
    uint32_t per_register = emu_elements_per_register(element);
    uint32_t length = role == EMU_MATRIX_C ? product->n : product->k;
    for (uint32_t index = 0; index < cells_of(product, role) / EMU_LANES; index++) {
        for (uint32_t lane = 0; lane < EMU_LANES; lane++) {
            uint64_t bits = fragment->registers[index / per_register][lane] >> index % per_register * element.width;
            EmuCell cell = emu_fragment_cell(product, role, element, lane, index);
            cells[role == EMU_MATRIX_B ? cell.column * length + cell.row : cell.row * length + cell.column] =
                element.is_real ? emu_real_value((EmuMode){.format = element.format}, bits)
                                : (double)(int64_t)emu_extend(bits, element.width, element.is_signed);
        }
    }
}

static int exponent_of(double value, EmuElement element) {
    int exponent = (int)(emu_double_bits(value) >> 52 & 0x7ff) - 1023, lowest = emu_real_min_exponent(element.format);
    return exponent < lowest ? lowest : exponent;
}

static uint64_t sum_aligned(const EmuProduct *product, EmuElement sum_type, const double *a, const double *b,
                            uint32_t count, double c) {
    EmuMode mode = {.format = sum_type.format, .rounding = sum_type.width == 32 ? EMU_TOWARD_ZERO : EMU_NEAREST};
    int top = c != 0 ? exponent_of(c, sum_type) : INT_MIN;
    double plain = c;
    for (uint32_t i = 0; i < count; i++) {
        int exponent = exponent_of(a[i], product->a) + exponent_of(b[i], product->b);
        if (a[i] * b[i] != 0 && exponent > top) top = exponent;
        plain += a[i] * b[i];
    }
    if (!isfinite(plain) || top == INT_MIN) return emu_real_round(mode, plain);
    double scale = ldexp(1, FRACTION_BITS - top);
    int64_t sum = (int64_t)(c * scale);
    for (uint32_t i = 0; i < count; i++) sum += (int64_t)(a[i] * b[i] * scale);
    return emu_real_round(mode, (double)sum / scale);
}

static uint64_t sum_products(const EmuProduct *product, const double *a, const double *b, double c) {
    if (!product->d.is_real) {
        for (uint32_t i = 0; i < product->k; i++) c += product->differ ? a[i] != b[i] : a[i] * b[i];
        return (uint32_t)(product->saturate ? emu_clamp((int64_t)c, 32, true) : (int64_t)c);
    }
    EmuElement sum_type = product->c.width > product->d.width ? product->c : product->d;
    EmuMode mode = {.format = sum_type.format, .rounding = product->rounding};
    uint32_t stride = mode.format == EMU_F64 ? 1 : product->terms ? product->terms : BITS_PER_SUM / product->a.width;
    if (stride > product->k) stride = product->k;
    for (uint32_t i = 0; i < product->k; i += stride)
        c = emu_real_value(mode, mode.format == EMU_F64 ? emu_real_fuse(mode, a[i], b[i], c)
                                                        : sum_aligned(product, sum_type, a + i, b + i, stride, c));
    return emu_real_round((EmuMode){.format = product->d.format}, c);
}

void emu_multiply_matrices(const EmuProduct *product, const EmuFragment *a, const EmuFragment *b, const EmuFragment *c,
                           EmuFragment *d) {
    double left[MAX_CELLS], right[MAX_CELLS], addend[EMU_FRAGMENT_REGISTERS * EMU_LANES];
    unpack(product, EMU_MATRIX_A, product->a, a, left);
    unpack(product, EMU_MATRIX_B, product->b, b, right);
    unpack(product, EMU_MATRIX_C, product->c, c, addend);
    *d = (EmuFragment){0};
    uint32_t per_register = emu_elements_per_register(product->d);
    for (uint32_t index = 0; index < cells_of(product, EMU_MATRIX_C) / EMU_LANES; index++) {
        for (uint32_t lane = 0; lane < EMU_LANES; lane++) {
            EmuCell cell = emu_fragment_cell(product, EMU_MATRIX_C, product->d, lane, index);
            uint64_t bits =
                sum_products(product, left + (size_t)cell.row * product->k, right + (size_t)cell.column * product->k,
                             addend[cell.row * product->n + cell.column]);
            d->registers[index / per_register][lane] |= bits << index % per_register * product->d.width;
        }
    }
}

uint32_t emu_transposed_tile(const uint64_t tile[EMU_LANES], uint32_t lane) {
    uint32_t column = lane / 4, source = lane % 4 * 8 + column / 2, shift = column % 2 * 16;
    return (uint16_t)(tile[source] >> shift) | (uint32_t)(tile[source + 4] >> shift) << 16;
}

void emu_move_tiles(EmuWarp *warp, EmuSpace space, EmuAccess access, const uint64_t addresses[EMU_LANES],
                    uint32_t count, bool transpose, EmuFragment *tiles) {
    uint8_t *rows[EMU_LANES];
    emu_locate(warp, EMU_ALL_LANES >> (EMU_LANES - 8 * count), space, access, 16, addresses, rows);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *tile = tiles->registers[i], loaded[EMU_LANES];
        for (size_t lane = 0; lane < EMU_LANES; lane++) {
            uint8_t *host = rows[8 * i + lane / 4] + lane % 4 * 4;
            if (access == EMU_WRITE)
                emu_write(host, 4, transpose ? emu_transposed_tile(tile, lane) : tile[lane]);
            else
                loaded[lane] = emu_read(host, 4);
        }
        for (uint32_t lane = 0; access == EMU_READ && lane < EMU_LANES; lane++)
            tile[lane] = transpose ? emu_transposed_tile(loaded, lane) : loaded[lane];
    }
}

void emu_require_whole_warp(EmuWarp *warp, EmuMask mask) {
    if (mask != EMU_ALL_LANES)
        emu_fault(warp, __builtin_ctz(mask), EMU_BAD_INSTRUCTION, "a matrix instruction ran with only lanes 0x%08x",
                  mask);
}
