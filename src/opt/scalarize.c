// Scalar replacement: rewrites the accesses to slots as their plan says. A split slot's address is copied as the
// number 0, so each address within it folds to a byte offset: a constant picks its cells, and anything else is compared
// with each offset that it may be. Linear in the accesses, times the few places of an indexed one.
#include "opt/alias.h"
#include "opt/slots.h"

// One side of an access, in the function being built.
typedef struct {
    const SlotUse *use; // if the slot is split
    SlotPlaces places;
    IrValue address;
    IrInst access; // otherwise, the modifiers for a real one
} Place;

IrValue *opt_start_scalarizing(const SlotUses *uses, IrBuilder *builder) {
    const IrFunction *function = uses->function;
    IrValue *addresses = arena_new_array(builder->draft->arena, IrValue, function->slots.count);
    for (uint32_t i = 1; i < function->slots.count; i++) {
        const SlotUse *use = &uses->slots[i];
        if (use->fate == SLOT_FORWARDED)
            addresses[i] = ir_binary_constant(builder, IR_OFFSET, draft_number(builder, &use->source),
                                              (uint64_t)use->source_offset);
        else if (use->fate != SLOT_KEPT)
            addresses[i] = ir_constant(builder, IR_I32, 0);
    }
    return addresses;
}

static IrVariable cell_variable(IrBuilder *builder, const SlotUse *use, uint32_t start) {
    if (!use->cell_variables[start])
        use->cell_variables[start] = ir_new_variable(builder, (IrType)use->cell_types[start]);
    return use->cell_variables[start];
}

static uint32_t cell_start(const SlotUse *use, uint32_t offset) {
    while (!use->cell_types[offset]) offset--;
    return offset;
}

static IrValue as_type(IrBuilder *builder, IrType type, IrValue value) {
    return ir_convert(builder, IR_BITCAST, type, value);
}

// `size` bytes of `value` from byte `from`, moved to byte `to` of an integer of `type` whose other bytes are zero.
static IrValue move_bytes(IrBuilder *builder, IrValue value, uint32_t from, uint32_t size, IrType type, uint32_t to) {
    value = as_type(builder, ir_integer_type(ir_type_size(ir_type_of(builder, value))), value);
    value = ir_resize(builder, type, ir_binary_constant(builder, IR_LSHR, value, 8 * (uint64_t)from), false);
    return ir_binary_constant(builder, IR_SHL, ir_binary_constant(builder, IR_AND, value, bits_mask(8 * size)),
                              8 * (uint64_t)to);
}

static IrValue read_cells(IrBuilder *builder, const SlotUse *use, uint32_t offset, IrType type) {
    uint32_t size = ir_type_size(type), end = offset + size;
    if (use->cell_types[offset] && ir_type_size(use->cell_types[offset]) == size)
        return as_type(builder, type, ir_get(builder, cell_variable(builder, use, offset)));
    if (size == 8 && use->cell_types[offset + 4]) {
        IrValue low = read_cells(builder, use, offset, IR_I32);
        return as_type(builder, type, ir_binary(builder, IR_PACK, low, read_cells(builder, use, offset + 4, IR_I32)));
    }
    IrType integer = ir_integer_type(size);
    IrValue whole = ir_constant(builder, integer, 0);
    for (uint32_t at = offset, next; at < end; at = next) {
        uint32_t start = cell_start(use, at);
        next = MIN(start + ir_type_size(use->cell_types[start]), end);
        IrValue cell = ir_get(builder, cell_variable(builder, use, start));
        whole =
            ir_binary(builder, IR_OR, whole, move_bytes(builder, cell, at - start, next - at, integer, at - offset));
    }
    return as_type(builder, type, whole);
}

static void write_cells(IrBuilder *builder, const SlotUse *use, uint32_t offset, IrValue value) {
    uint32_t size = ir_type_size(ir_type_of(builder, value)), end = offset + size;
    for (uint32_t at = offset, next; at < end; at = next) {
        uint32_t start = cell_start(use, at), cell_size = ir_type_size(use->cell_types[start]);
        IrType integer = ir_integer_type(cell_size);
        IrVariable variable = cell_variable(builder, use, start);
        next = MIN(start + cell_size, end);
        bool is_exact = next - at == size && size == cell_size;
        IrValue part = is_exact ? value : move_bytes(builder, value, at - offset, next - at, integer, at - start);
        if (next - at < cell_size) {
            uint64_t replaced = bits_mask(8 * (next - at)) << 8 * (at - start);
            IrValue rest =
                ir_binary_constant(builder, IR_AND, as_type(builder, integer, ir_get(builder, variable)), ~replaced);
            part = ir_binary(builder, IR_OR, rest, part);
        }
        ir_set(builder, variable, as_type(builder, (IrType)use->cell_types[start], part));
    }
}

// The constant part goes to the other side, so that the fields of one element share their comparisons.
static IrValue is_at(IrBuilder *builder, IrValue address, uint32_t offset) {
    uint64_t constant;
    if (!fold_match(builder, address, IR_ADD, &address, &constant) &&
        !fold_match(builder, address, IR_OFFSET, &address, &constant))
        constant = 0;
    return ir_compare(builder, IR_EQUAL, address, ir_constant(builder, IR_I32, offset - constant));
}

static IrValue real_address(IrBuilder *builder, const Place *place, uint32_t offset, IrInst *access) {
    *access = place->access;
    access->align_log2 = MIN(access->align_log2, bits_trailing_zeros(offset));
    return ir_binary_constant(builder, IR_OFFSET, place->address, offset);
}

static IrValue read_place(IrBuilder *builder, const Place *place, uint32_t offset, IrType type) {
    if (!place->use) {
        IrInst load;
        IrValue address = real_address(builder, place, offset, &load);
        load.op = IR_LOAD;
        load.type = (uint8_t)type;
        return IR_EMIT(builder, load, address);
    }
    IrValue value = 0;
    for (uint32_t i = 0, at = place->places.first; i < place->places.count; i++, at += place->places.stride) {
        IrValue candidate = read_cells(builder, place->use, at + offset, type);
        value = value ? ir_select(builder, is_at(builder, place->address, at), candidate, value) : candidate;
    }
    return value ? value : ir_undefined(builder, type);
}

static void write_place(IrBuilder *builder, const Place *place, uint32_t offset, IrValue value) {
    if (!place->use) {
        IrInst store;
        IrValue address = real_address(builder, place, offset, &store);
        store.op = IR_STORE;
        store.flags = 0;
        IR_EMIT(builder, store, address, value);
        return;
    }
    for (uint32_t i = 0, at = place->places.first; i < place->places.count; i++, at += place->places.stride) {
        IrValue written = value;
        if (place->places.count > 1) {
            IrValue old = read_cells(builder, place->use, at + offset, ir_type_of(builder, value));
            written = ir_select(builder, is_at(builder, place->address, at), value, old);
        }
        write_cells(builder, place->use, at + offset, written);
    }
}

static const SlotUse *use_of(const SlotUses *uses, IrValue address) {
    return &uses->slots[uses->addresses[address].slot];
}

static Place find_place(const SlotUses *uses, IrCopier *copier, const IrInst *inst, unsigned index) {
    IrValue address = inst->operands[index];
    const SlotUse *use = use_of(uses, address);
    Place place = {.address = ir_copy_value(copier, address)};
    place.access =
        (IrInst){.flags = inst->flags, .space = index ? inst->mode : inst->space, .align_log2 = inst->align_log2};
    if (use->fate == SLOT_FORWARDED) place.access.space = use->source_space;
    if (use->fate != SLOT_SPLIT) {
        unsigned known = MIN(bits_trailing_zeros(fold_possible_bits(copier->builder, place.address)), 4);
        place.access.align_log2 = MAX(inst->align_log2, known);
        return place;
    }
    place.use = use;
    place.places = opt_slot_places(uses, address, (uint64_t)opt_access(uses->function, inst).size, inst->align_log2);
    return place;
}

// A copy or fill moves the cells of a split side one by one, unless real memory on the other is not aligned for them.
static IrType piece_type(const Place *to, const Place *from, uint32_t offset, uint64_t remaining) {
    const Place *guide = to->use ? to : from, *other = to->use ? from : to;
    uint32_t at = guide->places.first + offset, start = cell_start(guide->use, at);
    IrType type = (IrType)guide->use->cell_types[start];
    uint64_t size = MIN(start + ir_type_size(type) - at, remaining);
    if (!other->use) size = MIN(size, (uint64_t)1 << MIN(other->access.align_log2, bits_trailing_zeros(offset)));
    return size == ir_type_size(type) ? type : ir_integer_type(1U << bits_log2(size));
}

// All is read before any is written, which lets the real accesses become vectors.
static void rewrite_copy(IrBuilder *builder, const Place *to, const Place *from, uint64_t size) {
    IndexArray pieces = {0};
    if ((to->use && !to->places.count) || (from->use && !from->places.count)) return;
    for (uint32_t offset = 0; offset < size; offset += ir_type_size(ir_type_of(builder, array_last(&pieces))))
        array_push(builder->draft->arena, &pieces,
                   read_place(builder, from, offset, piece_type(to, from, offset, size - offset)));
    uint32_t offset = 0;
    array_for_each (piece, &pieces) {
        write_place(builder, to, offset, *piece);
        offset += ir_type_size(ir_type_of(builder, *piece));
    }
}

static void rewrite_fill(IrBuilder *builder, const Place *to, IrValue byte, uint64_t size) {
    for (uint32_t offset = 0; to->places.count && offset < size;) {
        IrType type = piece_type(to, to, offset, size - offset), integer = ir_integer_type(ir_type_size(type));
        IrValue repeated =
            ir_binary_constant(builder, IR_MUL, ir_resize(builder, integer, byte, false), UINT64_MAX / 255);
        write_place(builder, to, offset, as_type(builder, type, repeated));
        offset += ir_type_size(type);
    }
}

static bool rewrite_access(const SlotUses *uses, IrCopier *copier, IrValue value) {
    IrBuilder *builder = copier->builder;
    const IrInst *inst = ir_inst(uses->function, value);
    SlotFate fate = inst->count == IR_OPERAND_LIST ? SLOT_KEPT : use_of(uses, inst->operands[0])->fate;
    if (!fate && (inst->op != IR_COPY_MEMORY || !use_of(uses, inst->operands[1])->fate)) return false;
    if (inst->op != IR_LOAD && fate >= SLOT_FORWARDED) return true;
    Place place = find_place(uses, copier, inst, 0);
    uint64_t size = (uint64_t)opt_access(uses->function, inst).size;
    if (inst->op == IR_LOAD) ir_copy_define(copier, value, read_place(builder, &place, 0, (IrType)inst->type));
    if (inst->op == IR_STORE) write_place(builder, &place, 0, ir_copy_value(copier, inst->operands[1]));
    if (inst->op == IR_FILL_MEMORY) rewrite_fill(builder, &place, ir_copy_value(copier, inst->operands[1]), size);
    if (inst->op != IR_COPY_MEMORY) return true;
    Place from = find_place(uses, copier, inst, 1);
    IrInst copy = *inst;
    copy.mode = from.access.space;
    if (place.use || from.use)
        rewrite_copy(builder, &place, &from, size);
    else
        IR_EMIT(builder, copy, place.address, from.address, ir_copy_value(copier, inst->operands[2]));
    return true;
}

// A forwarded slot's addresses may have become wider, and are in another space.
static IrValue rewrite_forwarded_address(IrCopier *copier, const IrInst *inst, const SlotUse *use) {
    IrBuilder *builder = copier->builder;
    const IrValue *operands = ir_copy_operands(copier, inst);
    switch (inst->op) {
    case IR_TO_GENERIC: return ir_to_generic(builder, use->source_space, operands[0]);
    case IR_SELECT: return ir_select(builder, operands[0], operands[1], operands[2]);
    case IR_SUB: return ir_resize(builder, IR_I32, ir_binary(builder, IR_SUB, operands[0], operands[1]), true);
    default:
        return ir_binary(builder, IR_OFFSET, operands[0],
                         ir_resize(builder, ir_type_of(builder, operands[0]), operands[1], true));
    }
}

bool opt_scalarize_inst(const SlotUses *uses, IrCopier *copier, IrValue value) {
    const IrInst *inst = ir_inst(uses->function, value);
    if (!uses->changes) return false;
    if (ir_op_accesses(inst->op)) return rewrite_access(uses, copier, value);
    if (inst->op != IR_OFFSET && inst->op != IR_TO_GENERIC && inst->op != IR_SELECT && inst->op != IR_SUB) return false;
    const SlotUse *use = use_of(uses, inst->operands[inst->op == IR_SELECT]);
    if (use->fate != SLOT_FORWARDED) return false;
    ir_copy_define(copier, value, rewrite_forwarded_address(copier, inst, use));
    return true;
}
