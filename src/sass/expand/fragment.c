// wmma, whose fragments are made of the tiles of mma. A product with few rows and many columns is done transposed, with
// A and B changing places, so here the `tall` factor is the one that is cut into tiles of 16 rows.
//
// In every tile, lane 4g + t holds parts of line g: each of its values is the t-th of four along that line. A line of a
// factor runs along k, and a line of the sum is a row.
#include "sass/expand/matrix.h"

typedef enum { TALL, WIDE, SUM } Role;

typedef struct {
    uint32_t rows, columns, depth; // after any transposition
    uint32_t tile_rows;
    bool is_transposed;
} Geometry;

// A matrix in memory, in terms of its lines.
typedef struct {
    IrBuilder *builder;
    Role role;
    Geometry geometry;
    IrSpace space;
    IrValue base, stride;
    bool lines_are_contiguous;
    IrType element;
    uint32_t run;   // elements of a line that one lane holds side by side
    uint32_t count; // runs in a lane
} Matrix;

typedef struct {
    uint32_t line, along;
} Place;

static Geometry geometry_of(const PtxInstruction *instruction) {
    uint32_t rows = MAX(instruction->m, instruction->n);
    return (Geometry){rows, MIN(instruction->m, instruction->n), instruction->k, MIN(rows, 16),
                      instruction->n > instruction->m};
}

// Where run `index` of lane 0 starts.
static Place place_of(const Matrix *matrix, uint32_t index) {
    const Geometry *geometry = &matrix->geometry;
    uint32_t halves = matrix->role == WIDE ? 1 : geometry->tile_rows / 8, step = 4 * matrix->run;
    uint32_t steps = (matrix->role == SUM ? geometry->columns : geometry->depth) / step;
    return (Place){index / (halves * steps) * halves * 8 + index % halves * 8, index / halves % steps * step};
}

static IrValue lane_bits(IrBuilder *builder, unsigned position, unsigned width) {
    return sass_field_of(builder, ir_special(builder, IR_LANE), position, width, false);
}

// The address of element [major][minor], each the sum of a part that depends on the lane and a constant.
static IrValue element_address(const Matrix *matrix, IrValue major, IrValue minor, uint32_t more_major,
                               uint32_t more_minor) {
    IrBuilder *builder = matrix->builder;
    IrType type = ir_address_type(matrix->space);
    IrValue terms[] = {ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, major, matrix->stride), minor),
                       ir_binary_constant(builder, IR_MUL, matrix->stride, more_major),
                       sass_word_constant(builder, more_minor)};
    IrValue address = matrix->base;
    for (unsigned i = 0; i < COUNT_OF(terms); i++) {
        IrValue bytes = ir_binary_constant(builder, IR_MUL, ir_resize(builder, type, terms[i], false),
                                           ir_type_size(matrix->element));
        address = ir_binary(builder, IR_OFFSET, address, bytes);
    }
    return address;
}

// Of element `element` of this lane's run. With `crosswise`, of the run that it has in the transposed tile.
static IrValue run_address(const Matrix *matrix, Place place, uint32_t element, bool crosswise) {
    IrBuilder *builder = matrix->builder;
    IrValue line = lane_bits(builder, 2, 3),
            along = ir_binary_constant(builder, IR_MUL, lane_bits(builder, 0, 2), matrix->run);
    if (matrix->lines_are_contiguous) return element_address(matrix, line, along, place.line, place.along + element);
    if (crosswise) return element_address(matrix, line, along, place.along, place.line);
    return element_address(matrix, along, line, place.along + element, place.line);
}

static bool has_packed_runs(const Matrix *matrix) { return matrix->element < IR_I32; }

// Loads up to four tiles with each instruction. The bits of a tile's number each add to its place.
static void load_shared_tiles(const Matrix *matrix, SassFragment *fragment) {
    IrBuilder *builder = matrix->builder;
    uint32_t group = MIN(matrix->count, 4);
    IrValue line = sass_word_constant(builder, 0), along = line;
    for (unsigned bit = 0; 1U << bit < group; bit++) {
        Place step = place_of(matrix, 1U << bit);
        line = ir_binary(builder, IR_ADD, line,
                         ir_binary_constant(builder, IR_MUL, lane_bits(builder, 3 + bit, 1), step.line));
        along = ir_binary(builder, IR_ADD, along,
                          ir_binary_constant(builder, IR_MUL, lane_bits(builder, 3 + bit, 1), step.along));
    }
    bool is_plain = matrix->lines_are_contiguous;
    IrValue major = ir_binary(builder, IR_ADD, is_plain ? line : along, lane_bits(builder, 0, 3));
    for (fragment->count = 0; fragment->count < matrix->count; fragment->count += group) {
        Place place = place_of(matrix, fragment->count);
        IrValue address = is_plain ? element_address(matrix, major, along, place.line, place.along)
                                   : element_address(matrix, major, line, place.along, place.line);
        sass_load_tiles(builder, address, !is_plain, group, fragment->values + fragment->count);
    }
}

static IrValue load_packed_run(const Matrix *matrix, Place place) {
    IrBuilder *builder = matrix->builder;
    if (matrix->lines_are_contiguous || matrix->element == IR_I16) {
        IrValue word = sass_load_vector(builder, matrix->space, run_address(matrix, place, 0, true), IR_I32, 1);
        return matrix->lines_are_contiguous ? word : sass_transpose_tile(builder, word);
    }
    IrValue word = sass_word_constant(builder, 0);
    for (uint32_t i = 0; i < matrix->run; i++) {
        IrValue byte =
            sass_load_vector(builder, matrix->space, run_address(matrix, place, i, false), matrix->element, 1);
        word = ir_binary(builder, IR_OR, word,
                         ir_binary_constant(builder, IR_SHL, ir_resize(builder, IR_I32, byte, false), 8 * (uint64_t)i));
    }
    return word;
}

static SassFragment load(const Matrix *matrix) {
    SassFragment fragment = {0};
    if (matrix->space == IR_SPACE_SHARED &&
        (matrix->element == IR_I16 || (matrix->element == IR_I8 && matrix->lines_are_contiguous))) {
        load_shared_tiles(matrix, &fragment);
        return fragment;
    }
    uint32_t width = matrix->lines_are_contiguous ? matrix->run : 1;
    for (uint32_t index = 0; index < matrix->count; index++) {
        Place place = place_of(matrix, index);
        if (has_packed_runs(matrix)) fragment.values[fragment.count++] = load_packed_run(matrix, place);
        for (uint32_t first = 0; !has_packed_runs(matrix) && first < matrix->run; first += width) {
            IrValue loaded = sass_load_vector(matrix->builder, matrix->space, run_address(matrix, place, first, false),
                                              matrix->element, width);
            for (uint32_t i = 0; i < width; i++)
                fragment.values[fragment.count++] = ir_result(matrix->builder, loaded, i);
        }
    }
    return fragment;
}

static void store(const Matrix *matrix, const SassFragment *fragment) {
    IrBuilder *builder = matrix->builder;
    const IrValue *values = fragment->values;
    uint32_t run = has_packed_runs(matrix) ? 1 : matrix->run, width = matrix->lines_are_contiguous ? run : 1;
    for (uint32_t index = 0; index < matrix->count; index++) {
        for (uint32_t first = 0; first < run; first += width, values += width) {
            IrValue operands[] = {run_address(matrix, place_of(matrix, index), first, has_packed_runs(matrix)),
                                  values[0], values[width - 1]};
            if (has_packed_runs(matrix) && !matrix->lines_are_contiguous)
                operands[1] = sass_transpose_tile(builder, values[0]);
            unsigned size = width * ir_type_size(ir_type_of(builder, operands[1]));
            ir_emit(builder, (IrInst){.op = IR_STORE, .space = matrix->space, .align_log2 = bits_log2(size)}, operands,
                    width + 1);
        }
    }
}

static bool expand_access(PtxReader *reader, bool loads) {
    const PtxInstruction *instruction = reader->instruction;
    PtxType type = instruction->types[0];
    Matrix matrix = {reader->builder, SUM, geometry_of(instruction), .element = ptx_ir_type(type), .run = 2};
    bool is_a = ptx_take(reader, PTX_MOD_A), is_b = ptx_take(reader, PTX_MOD_B),
         is_row_major = ptx_take_class(reader, PTX_CLASS_LAYOUT) == PTX_MOD_ROW;
    if (matrix.element < IR_I8 || !(is_a || is_b || ptx_take(reader, loads ? PTX_MOD_C : PTX_MOD_D))) return false;
    matrix.lines_are_contiguous = is_row_major != (is_a || is_b ? is_b : matrix.geometry.is_transposed);
    if (is_a || is_b) {
        matrix.role = is_a != matrix.geometry.is_transposed ? TALL : WIDE;
        matrix.run = MAX(4 / ir_type_size(matrix.element), 1);
    }
    uint32_t rows = is_b ? instruction->k : instruction->m, columns = is_a ? instruction->k : instruction->n;
    uint32_t size = sass_fragment_size(type, rows, columns);
    matrix.count = rows * columns / 32 / matrix.run;
    if (!size || size > SASS_MOST_FRAGMENT_VALUES || rows % 4 || columns % 4 || matrix.geometry.columns < 8 ||
        (matrix.role == SUM ? matrix.element == IR_I8 : instruction->k < 4 * matrix.run))
        return false;
    matrix.base = sass_narrowed_address(reader, loads, &matrix.space);
    matrix.stride = instruction->operand_count > 2 ? ptx_source(reader, 2, PTX_TYPE_B32)
                                                   : sass_word_constant(reader->builder, is_row_major ? columns : rows);
    SassFragment fragment = loads ? load(&matrix) : sass_read_fragment(reader, 1, type);
    if (loads) return sass_define_fragment(reader, &fragment);
    if (fragment.count != size) return false;
    store(&matrix, &fragment);
    return ptx_accepts(reader);
}

static SassFragment change_precision(IrBuilder *builder, const SassFragment *from, bool widens) {
    SassFragment to = {0};
    for (uint32_t i = 0; widens && i < 2 * from->count; i++)
        to.values[to.count++] =
            sass_widen_half(builder, PTX_TYPE_F16, sass_bits_at(builder, from->values[i / 2], i % 2 * 16, IR_I16));
    for (uint32_t i = 0; !widens && i < from->count; i += 2)
        to.values[to.count++] = sass_narrow_floats(builder, 0, from->values[i], from->values[i + 1]);
    return to;
}

// With halves the mnemonic names only the types of D and C, which may differ. The layouts mattered only to the loads.
static bool expand_product(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    const PtxType *types = instruction->types;
    Geometry geometry = geometry_of(instruction);
    PtxType factor = types[2] ? types[1] : PTX_TYPE_F16, addend = types[2] ? types[3] : types[1];
    SassProduct product = {geometry.tile_rows, geometry.depth, factor, types[2] ? types[2] : factor,
                           types[0] == addend ? addend : PTX_TYPE_F32};
    if (factor == PTX_TYPE_TF32) product.k = 4; // in two steps, which round as those of ptxas do
    product.bits = sass_take_product_modes(reader, product.sum);
    for (uint32_t i = 0; i < instruction->modifier_count; i++)
        if (ptx_modifiers[instruction->modifiers[i]].class == PTX_CLASS_LAYOUT)
            reader->taken_modifiers |= (uint64_t)1 << i;
    SassFragment tall = sass_read_fragment(reader, 1 + geometry.is_transposed, factor);
    SassFragment wide = sass_read_fragment(reader, 2 - geometry.is_transposed, factor),
                 sum = sass_read_fragment(reader, 3, addend);
    if (product.a != product.b || !geometry.depth || geometry.depth % product.k || geometry.columns < 8 ||
        tall.count < sass_fragment_size(factor, geometry.rows, geometry.depth) ||
        wide.count < sass_fragment_size(factor, geometry.depth, geometry.columns) ||
        sum.count != sass_fragment_size(addend, geometry.rows, geometry.columns) ||
        geometry.rows * geometry.columns > 256)
        return false;
    if (addend != product.sum) sum = change_precision(reader->builder, &sum, true);

    IrValue *tile = sum.values;
    for (uint32_t row = 0; row < geometry.rows; row += product.m) {
        for (uint32_t column = 0; column < geometry.columns;
             column += 8, tile += sass_fragment_size(product.sum, product.m, 8)) {
            for (uint32_t k = 0; k < geometry.depth; k += product.k) {
                const IrValue *a = tall.values + sass_fragment_size(factor, row, geometry.depth) +
                                   sass_fragment_size(factor, product.m, k);
                const IrValue *b =
                    wide.values + sass_fragment_size(factor, geometry.depth, column) + sass_fragment_size(factor, k, 8);
                if (!sass_multiply(reader->builder, &product, a, b, tile, tile)) return false;
            }
        }
    }
    if (types[0] != product.sum) sum = change_precision(reader->builder, &sum, false);
    return sass_define_fragment(reader, &sum);
}

bool sass_expand_fragments(PtxReader *reader) {
    if (ptx_take(reader, PTX_MOD_MMA)) return expand_product(reader);
    if (ptx_take(reader, PTX_MOD_LOAD)) return expand_access(reader, true);
    return ptx_take(reader, PTX_MOD_STORE) && expand_access(reader, false);
}
