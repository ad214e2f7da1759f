// Where every way into a block ends by storing to one address, the block does the store instead. Lanes that had parted
// then write together, in one memory transaction. Only the last few instructions of each way are looked at.
#include "opt/alias.h"

enum { MOST_STORES = 4, SEARCHED = 24 };

// The stores that a block does first on behalf of the ways into it: from the last, less those that it hands on.
typedef struct {
    IrValue stores[MOST_STORES];
    uint8_t count, handed_on;
} Merge;

typedef struct {
    const IrModule *module;
    const IrFunction *function;
    Merge *merges;  // by block
    bool *is_moved; // by value
    Map variables;  // by address and type
} Merger;

// The store that has `rank` others after it in the block, and nothing else with an effect, or 0.
static IrValue find_last_store(const Merger *self, IrBlockId id, unsigned rank) {
    const IrBlock *block = ir_block(self->function, id);
    for (IrValue value = block->end - 1; value-- > block->first;) {
        const IrInst *inst = ir_inst(self->function, value);
        if (block->end - value > SEARCHED) return 0;
        if (!ir_effects(self->module, inst)) continue;
        if (inst->op != IR_STORE || !opt_is_single_access(inst)) return 0;
        if (!rank--) return value;
    }
    return self->merges[id].stores[rank];
}

static bool merge_one_more(Merger *self, IrBlockId block) {
    const IrFunction *function = self->function;
    IrList ways = ir_predecessors(function, block);
    Merge *merge = &self->merges[block];
    IrValue first = find_last_store(self, ways.items[0], merge->count);
    const IrInst *model = ir_inst(function, first);
    for (uint32_t i = 1; first && i < ways.count; i++) {
        const IrInst *store = ir_inst(function, find_last_store(self, ways.items[i], merge->count));
        if (store->op != IR_STORE || store->operands[0] != model->operands[0] || store->space != model->space ||
            store->align_log2 != model->align_log2 ||
            opt_moved_type(function, store) != opt_moved_type(function, model))
            return false;
    }
    for (uint32_t i = 0; first && i < ways.count; i++) {
        IrValue store = find_last_store(self, ways.items[i], merge->count);
        self->merges[ways.items[i]].handed_on += self->is_moved[store];
        self->is_moved[store] = true;
    }
    if (first) merge->stores[merge->count++] = first;
    return first;
}

static IrVariable variable_for(IrCopier *copier, const IrInst *store) {
    Merger *self = copier->state;
    IrType type = opt_moved_type(copier->source, store);
    uint64_t *variable =
        map_slot(copier->builder->draft->arena, &self->variables, map_pair_key(store->operands[0], type));
    if (!*variable) *variable = ir_new_variable(copier->builder, type);
    return (IrVariable)*variable;
}

static bool store_on_arrival(IrCopier *copier, IrBlockId block) {
    Merge *merge = &((Merger *)copier->state)->merges[block];
    while (merge->count > merge->handed_on) {
        const IrInst *store = ir_inst(copier->source, merge->stores[--merge->count]);
        IrValue stored = ir_get(copier->builder, variable_for(copier, store));
        IR_EMIT(copier->builder, *store, ir_copy_value(copier, store->operands[0]), stored);
    }
    return false;
}

static bool merge_inst(IrCopier *copier, IrValue value) {
    const Merger *self = copier->state;
    const IrInst *inst = ir_inst(copier->source, value);
    store_on_arrival(copier, inst->block);
    if (self->is_moved[value])
        ir_set(copier->builder, variable_for(copier, inst), ir_copy_value(copier, inst->operands[1]));
    return self->is_moved[value];
}

bool opt_merge_stores(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {merge_inst, store_on_arrival};
    if (function->blocks.count == 2) return false;
    Arena *scratch = &optimizer->context->scratch;
    Merger self = {optimizer->module, function, arena_new_array(scratch, Merge, function->blocks.count),
                   arena_new_array(scratch, bool, function->insts.count)};
    bool found = false;
    ir_for_each_block (block, function) {
        if (ir_block(function, block)->predecessor_count < 2 || ir_is_loop_header(function, block)) continue;
        while (self.merges[block].count < MOST_STORES && merge_one_more(&self, block)) found = true;
    }
    if (found) ir_copy_function(optimizer->module, function, &hooks, &self);
    return found;
}
