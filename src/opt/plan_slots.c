// Decides each slot's fate from its uses. A slot that is split is cut into cells wherever an access begins or ends, so
// that unions and copies work too: an access is then one cell, or is put together from several.
#include "opt/alias.h"
#include "opt/slots.h"

enum {
    FEW_PLACES = 8, // a run-time index costs a comparison and a select for each place that it may mean
    MOST_PLACES = 16,
    FEW_INDEXED_ACCESSES = 4,
    LARGEST_INDEXED_SLOT = 256,
    LARGEST_SPARSE_SLOT = 4096,
    FIRST_ARCHITECTURE_WITH_GENERIC_PARAMETERS = 70,
    CELL_EDGE = IR_TUPLE, // a cell of unknown type starts here
};

static bool selects_are_cheap(const SlotUse *use, const IrSlot *slot) {
    return slot->size <= LARGEST_INDEXED_SLOT &&
           use->most_places <= (use->indexed_count <= FEW_INDEXED_ACCESSES ? MOST_PLACES : FEW_PLACES);
}

static bool is_mostly_copied(const SlotUse *use, const IrSlot *slot) { return use->scalar_bytes * 4 < slot->size; }

static bool can_split(const SlotUse *use, const IrSlot *slot, SlotStage stage) {
    if (use->lent || (slot->size > LARGEST_SPARSE_SLOT && use->scalar_bytes * 16 < slot->size)) return false;
    if (use->has_unaligned_copy && stage == SLOTS_BEFORE_INLINING) return false;
    return !use->indexed || (stage == SLOTS_AT_LAST && selects_are_cheap(use, slot));
}

static bool forward_copy(Optimizer *optimizer, const IrFunction *function, SlotUse *use, const IrSlot *slot) {
    const IrInst *copy = ir_inst(function, use->first_write);
    if (use->write_count != 1 || copy->op != IR_COPY_MEMORY || ir_inst(function, copy->operands[0])->op != IR_SLOT)
        return false;
    IrInst read = *copy;
    read.operands[0] = copy->operands[1];
    Access from = opt_access(function, &read);
    use->source = *ir_inst(function, from.base);
    use->source_offset = from.offset;
    use->source_space = (IrSpace)copy->mode;
    if ((uint64_t)from.size != slot->size || 1U << copy->align_log2 < slot->alignment) return false;
    if (use->source.op == IR_GLOBAL) return optimizer->module->globals.items[use->source.detail]->is_read_only;
    if (use->source.op != IR_PARAMETER || use->source_space != IR_SPACE_PARAMETER) return false;
    if (!use->lent) return true;
    if (optimizer->context->options->architecture < FIRST_ARCHITECTURE_WITH_GENERIC_PARAMETERS) return false;
    function->signature.parameters[use->source.detail].is_grid_constant = true;
    return true;
}

// A slot that one block fills with constants before anything reads it becomes a table of the module.
static bool forward_constants(Optimizer *optimizer, const SlotUses *uses, uint32_t index) {
    const IrFunction *function = uses->function;
    const IrSlot *slot = &function->slots.items[index];
    SlotUse *use = &uses->slots[index];
    if (!use->has_only_constant_writes || use->first_read < use->last_write || is_mostly_copied(use, slot) ||
        ir_inst(function, use->first_write)->block != ir_inst(function, use->last_write)->block)
        return false;
    uint8_t *bytes = arena_new_array(&optimizer->context->scratch, uint8_t, slot->size);
    for (IrValue value = use->first_write; value <= use->last_write; value++) {
        const IrInst *inst = ir_inst(function, value);
        if ((inst->op != IR_STORE && inst->op != IR_FILL_MEMORY) || inst->count > 3 ||
            uses->addresses[inst->operands[0]].slot != index)
            continue;
        uint64_t size = (uint64_t)opt_access(function, inst).size,
                 bits = ir_constant_bits(ir_inst(function, inst->operands[1]));
        SlotPlaces place = opt_slot_places(uses, inst->operands[0], size, 0);
        if (!place.count) continue;
        if (inst->op == IR_STORE)
            memcpy(bytes + place.first, &bits, size);
        else
            memset(bytes + place.first, (int)bits, size);
    }
    use->source =
        (IrInst){.op = IR_GLOBAL, .type = IR_I64, .operands = {0, 0, opt_intern_table(optimizer, slot, bytes)}};
    use->source_offset = 0;
    use->source_space = IR_SPACE_GLOBAL;
    return true;
}

static SlotFate choose_fate(Optimizer *optimizer, const SlotUses *uses, uint32_t index, SlotStage stage) {
    const IrSlot *slot = &uses->function->slots.items[index];
    SlotUse *use = &uses->slots[index];
    if (use->escape) return SLOT_KEPT;
    if (!use->first_read) return SLOT_UNREAD;
    if (forward_copy(optimizer, uses->function, use, slot)) return SLOT_FORWARDED;
    if (can_split(use, slot, stage)) return SLOT_SPLIT;
    return stage == SLOTS_AT_LAST && forward_constants(optimizer, uses, index) ? SLOT_FORWARDED : SLOT_KEPT;
}

// A large object that only passes through on its way to memory is better copied by a loop than through registers.
static void keep_large_copies(const SlotUses *uses) {
    const IrFunction *function = uses->function;
    for (IrValue value = function->insts.count - 1; value; value--) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op != IR_COPY_MEMORY) continue;
        uint32_t from = uses->addresses[inst->operands[1]].slot;
        SlotUse *source = &uses->slots[from];
        SlotFate destination = uses->slots[uses->addresses[inst->operands[0]].slot].fate;
        if (source->fate == SLOT_SPLIT && source->large_copy && destination == SLOT_KEPT &&
            is_mostly_copied(source, &function->slots.items[from]))
            source->fate = SLOT_KEPT;
    }
}

static void cut_at_access(const SlotUses *uses, const IrInst *inst, IrValue address) {
    const IrFunction *function = uses->function;
    uint8_t *types = uses->slots[uses->addresses[address].slot].cell_types;
    if (!types) return;
    uint64_t size = (uint64_t)opt_access(function, inst).size;
    uint8_t type = inst->op == IR_LOAD    ? inst->type
                   : inst->op == IR_STORE ? ir_inst(function, inst->operands[1])->type
                                          : CELL_EDGE;
    SlotPlaces places = opt_slot_places(uses, address, size, inst->align_log2);
    for (uint32_t i = 0, at = places.first; i < places.count; i++, at += places.stride) {
        if (!types[at] || types[at] == CELL_EDGE) types[at] = type;
        if (!types[at + size]) types[at + size] = CELL_EDGE;
    }
}

// Gives each cell a type that fills it, cutting further where none does.
static void settle_cells(uint8_t *types, const IrSlot *slot) {
    for (uint64_t at = 0, size; at < slot->size; at += size) {
        bool has_type = types[at] && types[at] != CELL_EDGE;
        uint64_t most =
            has_type ? ir_type_size(types[at]) : MIN(MAX(slot->alignment, 4), 1U << MIN(bits_trailing_zeros(at), 3));
        for (size = 1; size < most && at + size < slot->size && !types[at + size];) size++;
        if (has_type && size == most) continue;
        size = (uint64_t)1 << bits_log2(size);
        types[at] = ir_integer_type((unsigned)size);
    }
}

static void cut_into_cells(Optimizer *optimizer, const SlotUses *uses) {
    const IrFunction *function = uses->function;
    Arena *scratch = &optimizer->context->scratch;
    for (uint32_t i = 1; i < function->slots.count; i++) {
        if (uses->slots[i].fate != SLOT_SPLIT) continue;
        uses->slots[i].cell_types = arena_new_array(scratch, uint8_t, function->slots.items[i].size + 1);
        uses->slots[i].cell_variables = arena_new_array(scratch, IrVariable, function->slots.items[i].size);
    }
    opt_for_each_value (value, function) {
        const IrInst *inst = ir_inst(function, value);
        if (!ir_op_accesses(inst->op)) continue;
        cut_at_access(uses, inst, ir_operands(function, inst).items[0]);
        if (inst->op == IR_COPY_MEMORY) cut_at_access(uses, inst, inst->operands[1]);
    }
    for (uint32_t i = 1; i < function->slots.count; i++)
        if (uses->slots[i].fate == SLOT_SPLIT) settle_cells(uses->slots[i].cell_types, &function->slots.items[i]);
}

const SlotUses *opt_plan_slots(Optimizer *optimizer, const IrFunction *function, SlotStage stage) {
    SlotUses *uses = opt_find_slot_uses(optimizer, function);
    for (uint32_t i = 1; i < function->slots.count; i++) uses->slots[i].fate = choose_fate(optimizer, uses, i, stage);
    keep_large_copies(uses);
    for (uint32_t i = 1; i < function->slots.count; i++) uses->changes |= uses->slots[i].fate != SLOT_KEPT;
    if (uses->changes) cut_into_cells(optimizer, uses);
    return uses;
}

static void explain_escape(Optimizer *optimizer, const IrInst *inst, Remark *remark) {
    if (inst->op == IR_CALL) {
        const IrFunction *callee = optimizer->module->functions.items[inst->detail];
        remark->reason = arena_format(&optimizer->context->arena, "its address is passed to '%s', which is not inlined",
                                      name_text(optimizer->context, callee->source_name));
        remark->advice = ir_is_defined(callee) ? "let the function be inlined, or pass the object by value"
                                               : "nothing; the function needs it in memory";
    } else if (inst->flags & IR_VOLATILE) {
        remark->reason =
            inst->op == IR_ASSEMBLY ? "its address is given to inline assembly" : "it is accessed as volatile";
        remark->advice = "drop volatile if the object need not be in memory";
    } else if (inst->op == IR_COPY_MEMORY || inst->op == IR_FILL_MEMORY) {
        remark->reason = "it is copied or filled with a size that is not a constant";
        remark->advice = "make the size a constant";
    } else {
        remark->reason = "its address is stored, converted, or mixed with that of another object";
        remark->advice = "choose between values rather than between pointers to them";
    }
}

void opt_remark_on_slots(Optimizer *optimizer, const SlotUses *uses) {
    const IrFunction *function = uses->function;
    for (uint32_t i = 1; i < function->slots.count; i++) {
        const IrSlot *slot = &function->slots.items[i];
        const SlotUse *use = &uses->slots[i];
        IrValue escape = use->escape ? use->escape : use->lent, other = use->indexed ? use->indexed : use->large_copy;
        const IrInst *cause = ir_inst(function, escape ? escape : other);
        Remark remark = {REMARK_LOCAL_MEMORY,
                         function->id,
                         slot->location,
                         cause->location,
                         slot->name,
                         slot->size,
                         "it is large, and mostly copied as a whole",
                         "pass it by reference, or work on it in place"};
        if (escape) {
            explain_escape(optimizer, cause, &remark);
        } else if (use->indexed) {
            remark.reason = "it is indexed by a value known only at run time, and is too large for selects";
            remark.advice = "make the index a constant, with #pragma unroll or a template argument, or move the array "
                            "to shared memory";
        }
        opt_remark(optimizer, remark);
    }
}
