// Reads and writes places. A bit-field, or a scalar that lacks its alignment, is reached through the largest aligned
// chunks that cover only its own bytes, since a neighbouring field may belong to another thread.
#include "lower/state.h"

// Some bytes of a place, and which of the value's bits they hold.
typedef struct {
    Piece piece;
    unsigned first_bit, bit_count, shift; // in the value; and where the first lies in the chunk
} Chunk;

static unsigned access_flags(Place place) { return place.type->qualifiers & QUALIFIER_VOLATILE ? IR_VOLATILE : 0; }

static Place piece_place(Lowering *lowering, Place place, Piece piece) {
    return lower_part(lowering, place, place.type, piece.offset);
}

static IrValue load_aligned(Lowering *lowering, Place place, IrType type) {
    return ir_load(lowering->builder, type, IR_SPACE_GENERIC, place.address, place.alignment, access_flags(place));
}

static void store_aligned(Lowering *lowering, Place place, IrValue value) {
    ir_store(lowering->builder, IR_SPACE_GENERIC, place.address, value, place.alignment, access_flags(place));
}

static Chunk chunk_at(Place place, unsigned first_bit) {
    unsigned start = place.bit_offset + first_bit, end = place.bit_offset + place.bit_width;
    unsigned offset = start / 8, size = MIN(place.alignment, 8);
    while (offset % size || offset + size > (end + 7) / 8) size /= 2;
    return (Chunk){{offset, ir_integer_type(size)}, first_bit, MIN(end, (offset + size) * 8) - start, start % 8};
}

static IrValue shift_by(IrBuilder *builder, IrOp op, IrValue value, unsigned amount) {
    return ir_binary(builder, op, value, ir_constant(builder, IR_I32, amount));
}

static IrType bits_type(Place place) { return place.bit_offset + place.bit_width > 32 ? IR_I64 : IR_I32; }

// The field's bits, extended to an I32 or I64.
static IrValue load_bits(Lowering *lowering, Place place, bool is_signed) {
    IrBuilder *builder = lowering->builder;
    IrType type = bits_type(place);
    IrValue bits = ir_constant(builder, type, 0);
    for (unsigned bit = 0; bit < place.bit_width;) {
        Chunk chunk = chunk_at(place, bit);
        IrValue part = load_aligned(lowering, piece_place(lowering, place, chunk.piece), chunk.piece.type);
        part = shift_by(builder, IR_LSHR, ir_resize(builder, type, part, false), chunk.shift);
        bits = ir_binary(builder, IR_OR, bits, shift_by(builder, IR_SHL, part, bit));
        bit += chunk.bit_count;
    }
    unsigned unused = ir_type_bits(type) - place.bit_width;
    if (is_signed) return shift_by(builder, IR_ASHR, shift_by(builder, IR_SHL, bits, unused), unused);
    return ir_binary_constant(builder, IR_AND, bits, bits_mask(place.bit_width));
}

static void store_bits(Lowering *lowering, Place place, IrValue value) {
    IrBuilder *builder = lowering->builder;
    IrType type = bits_type(place);
    value = ir_resize(builder, type, value, false);
    for (unsigned bit = 0; bit < place.bit_width;) {
        Chunk chunk = chunk_at(place, bit);
        Place bytes = piece_place(lowering, place, chunk.piece);
        IrValue part = shift_by(builder, IR_SHL, shift_by(builder, IR_LSHR, value, bit), chunk.shift);
        if (chunk.bit_count < ir_type_bits(chunk.piece.type)) {
            uint64_t mask = bits_mask(chunk.bit_count) << chunk.shift;
            IrValue old = ir_resize(builder, type, load_aligned(lowering, bytes, chunk.piece.type), false);
            part = ir_binary(builder, IR_OR, ir_binary_constant(builder, IR_AND, old, ~mask),
                             ir_binary_constant(builder, IR_AND, part, mask));
        }
        store_aligned(lowering, bytes, ir_resize(builder, chunk.piece.type, part, false));
        bit += chunk.bit_count;
    }
}

IrValue lower_load_piece(Lowering *lowering, Place place, Piece piece) {
    place = piece_place(lowering, place, piece);
    if (place.alignment >= ir_type_size(piece.type)) return load_aligned(lowering, place, piece.type);
    place.bit_width = ir_type_bits(piece.type);
    return lower_reinterpret(lowering, piece.type, load_bits(lowering, place, false), false);
}

void lower_store_piece(Lowering *lowering, Place place, Piece piece, IrValue value) {
    place = piece_place(lowering, place, piece);
    if (place.alignment >= ir_type_size(piece.type)) {
        store_aligned(lowering, place, value);
        return;
    }
    place.bit_width = ir_type_bits(piece.type);
    store_bits(lowering, place, lower_reinterpret(lowering, bits_type(place), value, false));
}

// One 64-bit word of a bit-field of a 128-bit type.
static Place word_of_bit_field(Lowering *lowering, Place place, bool is_high) {
    Place word = lower_part(lowering, place, place.type, is_high ? 8 : 0);
    word.bit_offset = place.bit_offset;
    word.bit_width = is_high ? place.bit_width - 64 : MIN(place.bit_width, 64);
    return word;
}

static Value load_wide_bits(Lowering *lowering, Place place) {
    IrBuilder *builder = lowering->builder;
    bool is_signed = type_is_signed(place.type);
    IrValue low = load_bits(lowering, word_of_bit_field(lowering, place, false), is_signed);
    low = ir_resize(builder, IR_I64, low, is_signed);
    if (place.bit_width <= 64)
        return (Value){low, is_signed ? shift_by(builder, IR_ASHR, low, 63) : lower_long(lowering, 0)};
    IrValue high = load_bits(lowering, word_of_bit_field(lowering, place, true), is_signed);
    return (Value){low, ir_resize(builder, IR_I64, high, is_signed)};
}

Value lower_load(Lowering *lowering, Place place) {
    IrBuilder *builder = lowering->builder;
    bool is_wide = lower_is_wide(place.type);
    if (!place.address)
        return (Value){ir_get(builder, place.variables[0]), is_wide ? ir_get(builder, place.variables[1]) : 0};
    IrType type = lower_word_type(lowering, place.type);
    if (type == IR_I1) type = IR_I8;
    if (place.bit_width) {
        if (is_wide) return load_wide_bits(lowering, place);
        bool is_signed = type_is_signed(place.type);
        return lower_from_words(lowering, place.type,
                                ir_resize(builder, type, load_bits(lowering, place, is_signed), is_signed), 0);
    }
    IrValue low = lower_load_piece(lowering, place, (Piece){0, type});
    return lower_from_words(lowering, place.type, low,
                            is_wide ? lower_load_piece(lowering, place, (Piece){8, IR_I64}) : 0);
}

void lower_store(Lowering *lowering, Place place, Value value) {
    IrBuilder *builder = lowering->builder;
    if (!place.address) {
        ir_set(builder, place.variables[0], value.low);
        if (value.high) ir_set(builder, place.variables[1], value.high);
    } else if (place.bit_width > 64) {
        store_bits(lowering, word_of_bit_field(lowering, place, false), value.low);
        store_bits(lowering, word_of_bit_field(lowering, place, true), value.high);
    } else if (place.bit_width) {
        store_bits(lowering, place, value.low);
    } else {
        if (ir_type_of(builder, value.low) == IR_I1) value.low = ir_resize(builder, IR_I8, value.low, false);
        lower_store_piece(lowering, place, (Piece){0, ir_type_of(builder, value.low)}, value.low);
        if (value.high) lower_store_piece(lowering, place, (Piece){8, IR_I64}, value.high);
    }
}

// The tail padding of a class that may be a base is left alone, since a derived class may have fields there.
void lower_copy(Lowering *lowering, Place to, Place from) {
    uint64_t size = layout_data_size(lowering->front, to.type);
    if (!size) return;
    ir_copy_memory(lowering->builder, to.address, from.address, lower_long(lowering, size),
                   MIN(lower_alignment(lowering, to), lower_alignment(lowering, from)),
                   access_flags(to) | access_flags(from));
}

void lower_fill_zeros(Lowering *lowering, Place place, uint64_t size) {
    if (!size) return;
    ir_fill_memory(lowering->builder, place.address, ir_constant(lowering->builder, IR_I8, 0),
                   lower_long(lowering, size), lower_alignment(lowering, place), access_flags(place));
}
