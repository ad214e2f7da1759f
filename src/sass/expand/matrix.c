// The tensor core instructions that are one machine instruction each: mma, ldmatrix, stmatrix and movmatrix.
#include "sass/expand/matrix.h"

typedef struct {
    PtxType element;
    uint8_t m, k;
    uint16_t op;
    uint64_t bits;
} Shape;

static const Shape shapes[] = {
    {PTX_TYPE_F16, 16, 16, SASS_HMMA, SASS_BIT(75)},
    {PTX_TYPE_F16, 16, 8, SASS_HMMA_SHORT, 0},
    {PTX_TYPE_BF16, 16, 16, SASS_HMMA, SASS_BIT(75) | SASS_AT(82, 1)},
    {PTX_TYPE_BF16, 16, 8, SASS_HMMA_SHORT, SASS_AT(82, 1)},
    {PTX_TYPE_TF32, 16, 8, SASS_HMMA, SASS_AT(82, 2)},
    {PTX_TYPE_TF32, 16, 4, SASS_HMMA_SHORT, SASS_BIT(78) | SASS_AT(82, 2)},
    {PTX_TYPE_U8, 16, 32, SASS_IMMA, SASS_BIT(86) | SASS_BIT(75)},
    {PTX_TYPE_U8, 16, 16, SASS_IMMA, SASS_BIT(86)},
    {PTX_TYPE_U8, 8, 16, SASS_IMMA, 0},
    {PTX_TYPE_F64, 8, 4, SASS_DMMA, 0},
};

static IrValue all_lanes(IrBuilder *builder) { return sass_word_constant(builder, UINT32_MAX); }
static PtxType without_sign(PtxType type) { return type == PTX_TYPE_S8 ? PTX_TYPE_U8 : type; }

SassFragment sass_read_fragment(PtxReader *reader, uint32_t index, PtxType type) {
    const PtxOperand *operand = ptx_take_operand(reader, index);
    bool is_vector = operand->kind == PTX_OPERAND_VECTOR;
    SassFragment fragment = {.count = is_vector ? MIN(operand->count, SASS_MOST_FRAGMENT_VALUES) : 1};
    if (is_vector && operand->count > fragment.count) ptx_reject(reader);
    PtxType held = type == PTX_TYPE_F64 || type == PTX_TYPE_F32 ? type : PTX_TYPE_B32;
    for (uint32_t i = 0; i < fragment.count; i++)
        fragment.values[i] = ptx_read(reader, is_vector ? &operand->elements[i] : operand, held, PTX_SAME_WIDTH);
    return fragment;
}

// A destination that is longer than the fragment repeats it.
bool sass_define_fragment(PtxReader *reader, const SassFragment *fragment) {
    const PtxOperand *operand = ptx_take_operand(reader, 0);
    bool is_vector = operand->kind == PTX_OPERAND_VECTOR;
    uint32_t count = is_vector ? operand->count : 1;
    if (!fragment->count || count % fragment->count) return false;
    for (uint32_t i = 0; i < count; i++) {
        const PtxOperand *element = is_vector ? &operand->elements[i] : operand;
        IrValue value = fragment->values[i % fragment->count];
        if (ptx_fits(reader, element, ir_type_of(reader->builder, value), PTX_SAME_WIDTH))
            ptx_write(reader, element, value, false);
    }
    return ptx_accepts(reader);
}

uint64_t sass_take_product_modes(PtxReader *reader, PtxType sum) {
    if (sum == PTX_TYPE_S32) return SASS_AT(82, ptx_take(reader, PTX_MOD_SATFINITE));
    return sum == PTX_TYPE_F64 ? SASS_ROUNDING(MAX(ptx_ir_rounding(ptx_take_class(reader, PTX_CLASS_ROUNDING)), 0)) : 0;
}

static char *add_group(char *layout, char slot, uint32_t count) { return (char *)memset(layout, slot, count) + count; }

bool sass_multiply(IrBuilder *builder, const SassProduct *product, const IrValue *a, const IrValue *b, const IrValue *c,
                   IrValue *d) {
    const Shape *shape = shapes;
    while (shape->element != without_sign(product->a) || shape->m != product->m || shape->k != product->k)
        if (++shape == shapes + COUNT_OF(shapes)) return false;
    PtxType natural_sum = shape->op == SASS_IMMA ? PTX_TYPE_S32 : shape->op == SASS_DMMA ? PTX_TYPE_F64 : PTX_TYPE_F32;
    if (without_sign(product->b) != shape->element ||
        (product->sum != natural_sum && (product->sum != PTX_TYPE_F16 || product->a != PTX_TYPE_F16)))
        return false;
    char layout[2 * SASS_MOST_FRAGMENT_VALUES] = {0};
    SassMachine machine = {shape->op, shape->bits | product->bits, layout, ir_type_of(builder, c[0]), IR_CONVERGENT};
    machine.bits |=
        SASS_AT(76, product->sum == PTX_TYPE_F32 || product->a == PTX_TYPE_S8) | SASS_AT(78, product->b == PTX_TYPE_S8);

    const IrValue *groups[] = {a, b, c};
    uint32_t sizes[] = {sass_fragment_size(product->a, product->m, product->k),
                        sass_fragment_size(product->b, product->k, 8), sass_fragment_size(product->sum, product->m, 8)};
    IrValue inputs[2 * SASS_MOST_FRAGMENT_VALUES] = {all_lanes(builder)};
    uint32_t count = 1;
    char *end = add_group(add_group(layout, 'D', sizes[2]), 'm', 1);
    for (unsigned group = 0; group < COUNT_OF(groups); group++) {
        end = add_group(end, (char)('a' + group), sizes[group]);
        for (uint32_t i = 0; i < sizes[group]; i++) inputs[count++] = groups[group][i];
    }
    IrValue results = sass_emit_machine(builder, machine, inputs, count);
    for (uint32_t i = 0; i < sizes[2]; i++) d[i] = ir_result(builder, results, i);
    return true;
}

static bool expand_product(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    const PtxType *types = instruction->types;
    SassProduct product = {instruction->m, instruction->k, types[1],
                           types[2],       types[0],       sass_take_product_modes(reader, types[0])};
    SassFragment a = sass_read_fragment(reader, 1, product.a), b = sass_read_fragment(reader, 2, product.b);
    SassFragment c = sass_read_fragment(reader, 3, product.sum), d = {.count = c.count};
    bool fits = instruction->n == 8 && types[3] == product.sum &&
                a.count == sass_fragment_size(product.a, product.m, product.k) &&
                b.count == sass_fragment_size(product.b, product.k, 8) &&
                c.count == sass_fragment_size(product.sum, product.m, 8);
    return fits && ptx_take_class(reader, PTX_CLASS_LAYOUT) == PTX_MOD_ROW && ptx_take(reader, PTX_MOD_COL) &&
           sass_multiply(reader->builder, &product, a.values, b.values, c.values, d.values) &&
           sass_define_fragment(reader, &d);
}

static uint64_t tile_bits(bool transposes, uint32_t count) {
    return SASS_AT(78, transposes) | SASS_AT(72, bits_log2(count));
}

void sass_load_tiles(IrBuilder *builder, IrValue address, bool transposes, uint32_t count, IrValue *tiles) {
    SassMachine machine = {SASS_LDSM, tile_bits(transposes, count), &"DDDDm@"[4 - count],
                           .flags = IR_CONVERGENT | IR_READS_MEMORY, IR_SPACE_SHARED};
    IrValue results = SASS_MACHINE(builder, machine, all_lanes(builder), address);
    for (uint32_t i = 0; i < count; i++) tiles[i] = ir_result(builder, results, i);
}

IrValue sass_transpose_tile(IrBuilder *builder, IrValue tile) {
    return SASS_MACHINE(builder, ((SassMachine){SASS_MOVM, 0, "Dma", .flags = IR_CONVERGENT}), all_lanes(builder),
                        tile);
}

static bool expand_tile_access(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    bool loads = reader->instruction->opcode == PTX_OP_LDMATRIX, transposes = ptx_take(reader, PTX_MOD_TRANS);
    uint32_t count = ptx_take(reader, PTX_MOD_X4) ? 4 : ptx_take(reader, PTX_MOD_X2) ? 2 : ptx_take(reader, PTX_MOD_X1);
    IrSpace space;
    IrValue address = sass_narrowed_address(reader, loads, &space);
    if (!space) address = ir_to_space(builder, space = IR_SPACE_SHARED, address);
    if (!count || space != IR_SPACE_SHARED) return false;
    if (loads) {
        SassFragment tiles = {.count = count};
        sass_load_tiles(builder, address, transposes, count, tiles.values);
        return sass_define_fragment(reader, &tiles);
    }
    SassFragment tiles = sass_read_fragment(reader, 1, PTX_TYPE_B32);
    if (tiles.count != count) return false;
    IrValue inputs[2 + 4] = {all_lanes(builder), address};
    char layout[] = "m@bbbb";
    layout[2 + count] = '\0';
    memcpy(inputs + 2, tiles.values, count * sizeof *inputs);
    SassMachine machine = {SASS_STSM, tile_bits(transposes, count), layout, .flags = IR_CONVERGENT | IR_WRITES_MEMORY,
                           space};
    sass_emit_machine(builder, machine, inputs, 2 + count);
    return ptx_accepts(reader);
}

bool sass_expand_matrix(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    bool is_tile = instruction->m == 8 && instruction->n == 8 && instruction->types[0] == PTX_TYPE_B16;
    ptx_take(reader, PTX_MOD_SYNC);
    ptx_take(reader, PTX_MOD_ALIGNED);
    switch (instruction->opcode) {
    case PTX_OP_MMA: return expand_product(reader);
    case PTX_OP_WMMA: return sass_expand_fragments(reader);
    case PTX_OP_LDMATRIX:
    case PTX_OP_STMATRIX: return is_tile && expand_tile_access(reader);
    case PTX_OP_MOVMATRIX:
        return is_tile && ptx_take(reader, PTX_MOD_TRANS) &&
               ptx_define(reader, sass_transpose_tile(reader->builder, ptx_source(reader, 1, PTX_TYPE_B32)));
    default: return false;
    }
}
