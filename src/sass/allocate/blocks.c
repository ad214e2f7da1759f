// Allocation at the ends of blocks. A block starts as its most frequent predecessor ended. Before a loop that will be
// short of registers, values that it does not use give theirs up. When all blocks are done, each edge into a join gets
// the stores, copies and reloads that turn one state into the other.
#include "sass/allocate/allocator.h"

static void mark_live_in(SassAllocator *allocator, const SassBlock *block) {
    allocator->mark++;
    array_for_each (value, &block->live_in) allocator->marks[*value] = allocator->mark;
}

static SassSnapshot take_snapshot(SassAllocator *allocator) {
    SassSnapshot snapshot = {0};
    for (unsigned i = 0; i < SASS_FILES; i++) {
        const SassFile *file = &allocator->files[i];
        snapshot.ends[i] = file->end;
        if (file->end) snapshot.holders[i] = arena_copy(allocator->arena, file->holders, file->end * sizeof(SassValue));
    }
    allocator->function->context->work += allocator->files->end / 16;
    return snapshot;
}

static SassValue held(const SassSnapshot *snapshot, unsigned file, unsigned reg) {
    return reg < snapshot->ends[file] ? snapshot->holders[file][reg] : 0;
}

static void restore(SassAllocator *allocator, const SassSnapshot *snapshot) {
    for (unsigned i = 0; i < SASS_FILES; i++) {
        SassFile *file = &allocator->files[i];
        for (unsigned reg = 0; reg < file->end; reg++) {
            SassValue value = held(snapshot, i, reg);
            if (value == file->holders[reg]) continue;
            if (file->holders[reg]) sass_vacate(allocator, file->holders[reg]);
            if (value && allocator->places[value] != SASS_NOWHERE) sass_vacate(allocator, value);
            if (value) sass_occupy(allocator, value, reg);
        }
    }
}

static void free_dead_values(SassAllocator *allocator) {
    mark_live_in(allocator, allocator->block);
    for (SassFile *file = allocator->files; file < allocator->files + SASS_FILES; file++)
        for (const SassValue *holder = file->holders; holder < file->holders + file->end; holder++)
            if (*holder && allocator->marks[*holder] != allocator->mark) sass_vacate(allocator, *holder);
}

static uint32_t model_predecessor(const SassBlock *block) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < block->predecessors.count; i++) {
        const SassBlock *other = block->predecessors.items[i], *chosen = block->predecessors.items[best];
        if (other->index < block->index &&
            (other->weight > chosen->weight ||
             (other->weight == chosen->weight && other->insts.count > chosen->insts.count)))
            best = i;
    }
    return best;
}

static void place_phi(SassAllocator *allocator, SassOperand *result, unsigned source_reg) {
    SassFile *file = sass_file(allocator, result->kind);
    const SassWeb *web = sass_web(allocator, result->value);
    bool inherits = source_reg != SASS_NOWHERE && sass_holds(&file->free, source_reg) && source_reg >= web->floor &&
                    (!sass_is_loop_header(allocator->block) || web->wanted == source_reg);
    unsigned reg = inherits ? source_reg : sass_choose_registers(allocator, result, 1, true);
    ENSURE(allocator->function->context, reg != SASS_NOWHERE || result->kind == SASS_REGISTER);
    if (reg == SASS_NOWHERE && sass_grow(allocator)) reg = sass_choose_registers(allocator, result, 1, true);
    if (reg == SASS_NOWHERE) {
        reg = sass_find_victim(allocator);
        SassValue victim = file->holders[reg];
        if (sass_distance(allocator, victim) <= sass_distance(allocator, result->value)) {
            sass_keep_in_memory(allocator, result->value);
            return;
        }
        sass_drop(allocator, victim);
    }
    sass_define_in(allocator, result->value, reg);
    if (sass_is_loop_header(allocator->block)) sass_web(allocator, result->value)->wanted = reg;
}

// A phi whose source is in memory stays there, in the same slot, unless its loop has room for it.
static bool inherit_slot(SassAllocator *allocator, const SassInst *phi, uint32_t model) {
    const SassOperand *source = &phi->operands[1 + model];
    if (!allocator->spills || source->kind != SASS_REGISTER || !source->is_last) return false;
    if (sass_is_repeatable(allocator, source->value)) return false;
    if (sass_is_loop_header(allocator->block) && allocator->block->pressure < allocator->function->register_limit)
        return false;
    sass_keep_in_memory(allocator, phi->operands->value);
    sass_share_slot(allocator, phi->operands->value, source->value);
    return true;
}

// The phis that can stay where their sources are go first, so that no other takes such a place.
static void place_phis(SassAllocator *allocator, uint32_t model) {
    SassBlock *block = allocator->block;
    uint32_t count = sass_phi_count(block);
    uint8_t *source_regs = arena_allocate(allocator->arena, count);
    for (uint32_t i = 0; i < count; i++) {
        const SassOperand *source = &block->insts.items[i]->operands[1 + model];
        source_regs[i] = sass_has_value(source) && source->is_last ? allocator->places[source->value] : SASS_NOWHERE;
    }
    free_dead_values(allocator);
    for (unsigned pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < count; i++)
            if ((source_regs[i] == SASS_NOWHERE) == pass &&
                !(pass && inherit_slot(allocator, block->insts.items[i], model)))
                place_phi(allocator, block->insts.items[i]->operands, source_regs[i]);
}

// Leaves in registers as many values as can stay there throughout the loop, those that it uses first.
static void prepare_loop(SassAllocator *allocator) {
    const SassBlock *header = allocator->block;
    SassBlock **blocks = allocator->function->blocks.items;
    SassFile *file = allocator->files;
    uint32_t pressure = 0, live = 0, taken = 0;
    for (uint32_t i = header->loop->first; i <= header->loop->last; i++)
        if (!blocks[i]->is_cold) pressure = MAX(pressure, blocks[i]->pressure);
    if (pressure < allocator->function->register_limit && !allocator->spills) return;
    array_for_each (value, &header->live_in) live += sass_kind_of(allocator, *value) == SASS_REGISTER;
    for (SassInst **phi = header->insts.items; (*phi)->op == SASS_PHI; phi++)
        live += (*phi)->operands->kind == SASS_REGISTER;
    for (unsigned reg = 0; reg < file->limit; reg++) taken += file->holders[reg] != 0;
    int64_t room = (int64_t)allocator->function->register_limit - 1 - pressure + live - taken;
    uint32_t length = allocator->block_starts[header->loop->last + 1] - allocator->position;
    for (; room < 0; room++) {
        unsigned reg = sass_find_victim(allocator);
        if (reg == SASS_NOWHERE || sass_distance(allocator, file->holders[reg]) <= length) return;
        sass_drop(allocator, file->holders[reg]);
    }
    array_for_each (value, &header->live_in) {
        if (allocator->places[*value] != SASS_NOWHERE || sass_distance(allocator, *value) > length) continue;
        SassOperand operand = sass_placed(allocator, *value, 0);
        unsigned reg = sass_choose_registers(allocator, &operand, 1, true);
        if (reg == SASS_NOWHERE || room <= 0) { // takes the place of one that the loop does not use
            reg = sass_find_victim(allocator);
            if (reg == SASS_NOWHERE || sass_distance(allocator, file->holders[reg]) <= length) return;
            sass_drop(allocator, file->holders[reg]);
            room++;
        }
        sass_occupy(allocator, *value, reg);
        room--;
    }
}

void sass_drop(SassAllocator *allocator, SassValue value) {
    const SassValueInfo *info = &allocator->function->values.items[value];
    sass_vacate(allocator, value);
    if (info->definition->op == SASS_PHI && info->block == allocator->block->index)
        sass_keep_in_memory(allocator, value);
}

void sass_start_block(SassAllocator *allocator, SassBlock *block) {
    allocator->block = block;
    allocator->position = allocator->block_starts[block->index];
    allocator->written = (SassInstArray){0};
    array_reserve(allocator->arena, &allocator->written, block->insts.count + 2);
    if (!block->index) return;
    uint32_t model = model_predecessor(block);
    uint32_t before = block->predecessors.items[model]->index;
    if (before + 1 != block->index) restore(allocator, &allocator->exits[before]);
    if (allocator->spills) memset(allocator->distances, 0, sizeof(allocator->distances));
    place_phis(allocator, model);
    if (block->predecessors.count == 1) return;
    if (sass_is_loop_header(block)) prepare_loop(allocator);
    for (SassInst **phi = block->insts.items; (*phi)->op == SASS_PHI; phi++) {
        SassOperand *result = (*phi)->operands;
        *result = sass_placed(allocator, result->value, allocator->places[result->value]);
        array_push(allocator->arena, &allocator->written, *phi);
    }
    allocator->entries[block->index] = take_snapshot(allocator);
}

void sass_end_block(SassAllocator *allocator) {
    allocator->block->insts = allocator->written;
    allocator->exits[allocator->block->index] = take_snapshot(allocator);
}

// The allocator is in the state at the end of the predecessor.
static void join_edge(SassAllocator *allocator, const SassBlock *block, SassCopies *copies) {
    const SassSnapshot *entry = &allocator->entries[block->index];
    const SassValueInfo *infos = allocator->function->values.items;
    SassRegisterSet busy = {0};
    copies->count = 0;
    if (allocator->spills) mark_live_in(allocator, block);
    for (unsigned i = 0; i < SASS_FILES; i++)
        for (unsigned reg = 0; reg < entry->ends[i]; reg++) {
            SassValue value = entry->holders[i][reg];
            if (!value) continue;
            allocator->marks[value] = 0;
            if (!i) sass_include(&busy, reg);
            if (allocator->places[value] == reg || infos[value].block == block->index) continue;
            array_push(allocator->arena, copies,
                       {sass_placed(allocator, value, reg), sass_placed(allocator, value, allocator->places[value])});
        }
    const SassFile *file = allocator->files;
    for (unsigned reg = 0; allocator->spills && reg < file->end; reg++)
        if (allocator->marks[file->holders[reg]] == allocator->mark) sass_store(allocator, file->holders[reg], reg);
    for (SassInst **phi = block->insts.items; (*phi)->op == SASS_PHI; phi++) {
        SassOperand *source = &(*phi)->operands[1 + allocator->block->phi_index], result = (*phi)->operands[0],
                    origin = *source;
        if (sass_has_value(source)) { // what the phi then reads is in the place of its result
            origin = sass_placed(allocator, source->value, allocator->places[source->value]);
            if (result.kind != SASS_SPILLED ||
                (origin.kind == SASS_SPILLED &&
                 sass_slot_of(allocator, origin.value) == sass_slot_of(allocator, result.value)))
                result.value = source->value;
            *source = result;
            source->slot = SASS_SLOT_FREE;
        }
        array_push(allocator->arena, copies, {result, origin});
    }
    sass_add_parallel_copy(allocator, copies, busy, file->holders[0]);
}

void sass_join_edges(SassAllocator *allocator) {
    SassCopies copies = {0};
    array_for_each (each, &allocator->function->blocks) {
        SassBlock *from = *each;
        if (from->successors.count != 1 || from->successors.items[0]->predecessors.count == 1) continue;
        restore(allocator, &allocator->exits[from->index]);
        SassInst *jump = array_pop(&from->insts);
        allocator->block = from;
        allocator->written = from->insts;
        allocator->location = jump->location;
        allocator->position = 0;
        join_edge(allocator, from->successors.items[0], &copies);
        array_push(allocator->arena, &allocator->written, jump);
        from->insts = allocator->written;
    }
}
