// Follows each slot's address through offsets, phis and selects, and records the accesses that it reaches. One pass.
#include "opt/alias.h"
#include "opt/slots.h"

enum { STRIDE_SEARCH_DEPTH = 5, LARGEST_STRIDE = 1 << 30, SMALL_COPY = 256 };

static uint32_t common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return (uint32_t)MIN(a, LARGEST_STRIDE);
}

static uint64_t magnitude(int64_t value) { return value < 0 ? -(uint64_t)value : (uint64_t)value; }

// A number that divides a byte offset. An offset within an object has not wrapped, so this holds for any factor.
static uint32_t find_stride(const IrFunction *function, IrValue value, unsigned depth) {
    const IrInst *inst = ir_inst(function, value);
    int64_t constant;
    if (opt_is_constant(function, value, &constant))
        return magnitude(constant) <= LARGEST_STRIDE ? (uint32_t)magnitude(constant) : 1;
    if (!depth) return 1;
    switch (inst->op) {
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: return find_stride(function, inst->operands[0], depth - 1);
    case IR_SHL: return opt_is_constant(function, inst->operands[1], &constant) && constant < 30 ? 1U << constant : 1;
    case IR_MUL: return find_stride(function, inst->operands[1], 0);
    case IR_AND:
        return opt_is_constant(function, inst->operands[1], &constant)
                   ? 1U << MIN(bits_trailing_zeros((uint64_t)constant), 30)
                   : 1;
    case IR_SELECT:
        return common_divisor(find_stride(function, inst->operands[1], depth - 1),
                              find_stride(function, inst->operands[2], depth - 1));
    default: return 1;
    }
}

static SlotAddress join(SlotAddress a, SlotAddress b) {
    if (a.slot != b.slot) return (SlotAddress){0};
    a.stride = common_divisor(common_divisor(a.stride, b.stride), magnitude((int64_t)a.offset - b.offset));
    return a;
}

static SlotAddress derive_address(const SlotUses *uses, const IrInst *inst) {
    const IrFunction *function = uses->function;
    IrList operands = ir_operands(function, inst);
    if (inst->op == IR_SLOT) return (SlotAddress){inst->detail};
    if (inst->op == IR_SELECT) return join(uses->addresses[operands.items[1]], uses->addresses[operands.items[2]]);
    if (inst->op != IR_OFFSET && inst->op != IR_PHI) return (SlotAddress){0};
    SlotAddress address = uses->addresses[operands.items[0]];
    int64_t constant;
    if (!address.slot) return address;
    if (inst->op == IR_OFFSET && opt_is_constant(function, operands.items[1], &constant))
        address.offset = (int32_t)((uint32_t)address.offset + (uint32_t)constant);
    else if (inst->op == IR_OFFSET)
        address.stride =
            MAX(common_divisor(address.stride, find_stride(function, operands.items[1], STRIDE_SEARCH_DEPTH)), 1);
    else if (ir_is_loop_header(function, inst->block))
        address.stride = 1;
    else
        for (uint32_t i = 1; i < operands.count; i++) address = join(address, uses->addresses[operands.items[i]]);
    return address;
}

SlotPlaces opt_slot_places(const SlotUses *uses, IrValue value, uint64_t size, unsigned align_log2) {
    SlotAddress address = uses->addresses[value];
    const IrSlot *slot = &uses->function->slots.items[address.slot];
    if (size > slot->size || slot->size > LARGEST_STRIDE) return (SlotPlaces){0};
    uint32_t last = (uint32_t)(slot->size - size), alignment = MIN(1U << align_log2, slot->alignment);
    if (!address.stride) return (SlotPlaces){(uint32_t)address.offset, 1, (uint32_t)address.offset <= last};
    if (address.stride < alignment) address = (SlotAddress){address.slot, alignment, 0};
    uint32_t first = (uint32_t)(((int64_t)address.offset % address.stride + address.stride) % address.stride);
    return (SlotPlaces){first, address.stride, first <= last ? (last - first) / address.stride + 1 : 0};
}

static bool writes_constant(const IrFunction *function, const IrInst *inst) {
    return inst->op != IR_COPY_MEMORY && ir_inst(function, inst->operands[1])->op == IR_CONSTANT;
}

static void note_access(SlotUses *uses, IrValue value, IrValue address, bool writes) {
    const IrFunction *function = uses->function;
    const IrInst *inst = ir_inst(function, value);
    SlotUse *use = &uses->slots[uses->addresses[address].slot];
    uint64_t size = (uint64_t)opt_access(function, inst).size;
    bool is_scalar = inst->op == IR_LOAD || inst->op == IR_STORE, is_indexed = uses->addresses[address].stride;
    if (!is_scalar && ir_inst(function, inst->operands[2])->op != IR_CONSTANT) use->escape = value;
    if (is_scalar) use->scalar_bytes += size;
    if (inst->op == IR_COPY_MEMORY && !inst->align_log2 && size > 1 && !(writes ? inst->mode : inst->space))
        use->has_unaligned_copy = true;
    if (is_indexed) {
        uint32_t places = opt_slot_places(uses, address, size, inst->align_log2).count;
        use->indexed = use->indexed ? use->indexed : value;
        use->indexed_count++;
        use->most_places = MAX(use->most_places, places);
    }
    if (!writes) {
        use->first_read = use->first_read ? use->first_read : value;
        if (size > SMALL_COPY) use->large_copy = value;
        return;
    }
    if (!use->write_count++) {
        use->first_write = value;
        use->has_only_constant_writes = true;
    }
    use->last_write = value;
    use->has_only_constant_writes &= !is_indexed && writes_constant(function, inst);
}

// Whether the only thing done with a generic pointer is to pass it to functions that just read through it.
static bool is_only_lent(Optimizer *optimizer, const IrInst *user, uint32_t index) {
    if (user->op != IR_CALL || index >= 64) return false;
    return opt_read_only_parameters(optimizer, optimizer->module->functions.items[user->detail]) >> index & 1;
}

static void note_use(SlotUses *uses, IrValue value, uint32_t index) {
    const IrInst *inst = ir_inst(uses->function, value);
    IrList operands = ir_operands(uses->function, inst);
    uint32_t slot = uses->addresses[operands.items[index]].slot;
    bool is_single = inst->op == IR_LOAD ? inst->type != IR_TUPLE : inst->op != IR_STORE || operands.count == 2;
    bool is_address = index == 0 || (index == 1 && inst->op == IR_COPY_MEMORY);
    if (ir_op_accesses(inst->op) && inst->op != IR_ATOMIC && is_address && is_single && opt_is_plain_access(inst))
        note_access(uses, value, operands.items[index], index == 0 && inst->op != IR_LOAD);
    else if (inst->op == IR_COMPARE || inst->op == IR_SUB)
        uses->slots[slot].escape =
            uses->addresses[operands.items[!index]].slot == slot ? uses->slots[slot].escape : value;
    else if (inst->op != IR_TO_GENERIC && (uses->addresses[value].slot != slot || (inst->op == IR_OFFSET && index)))
        uses->slots[slot].escape = value;
}

static void note_uses(Optimizer *optimizer, SlotUses *uses, IrValue value) {
    const IrFunction *function = uses->function;
    const IrInst *inst = ir_inst(function, value);
    IrList operands = ir_operands(function, inst);
    for (uint32_t i = 0; i < operands.count; i++) {
        const IrInst *operand = ir_inst(function, operands.items[i]);
        if (uses->addresses[operands.items[i]].slot) note_use(uses, value, i);
        // A loop's phi was assumed to stay within the slot that it starts in.
        if (inst->op == IR_PHI && uses->addresses[operands.items[i]].slot != uses->addresses[value].slot)
            uses->slots[uses->addresses[value].slot].escape = value;
        if (operand->op != IR_TO_GENERIC || !uses->addresses[operand->operands[0]].slot) continue;
        SlotUse *use = &uses->slots[uses->addresses[operand->operands[0]].slot];
        *(is_only_lent(optimizer, inst, i) ? &use->lent : &use->escape) = value;
        use->first_read = use->first_read ? use->first_read : value;
    }
}

SlotUses *opt_find_slot_uses(Optimizer *optimizer, const IrFunction *function) {
    Arena *scratch = &optimizer->context->scratch;
    SlotUses *uses = arena_new(scratch, SlotUses);
    uses->function = function;
    uses->addresses = arena_new_array(scratch, SlotAddress, function->insts.count);
    uses->slots = arena_new_array(scratch, SlotUse, function->slots.count);
    opt_for_each_value (value, function) {
        if (ir_inst(function, value)->type == IR_I32)
            uses->addresses[value] = derive_address(uses, ir_inst(function, value));
    }
    opt_for_each_value (value, function) note_uses(optimizer, uses, value);
    return uses;
}
