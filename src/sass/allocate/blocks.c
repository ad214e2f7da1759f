// Allocation at the ends of blocks. A block starts as its most frequent predecessor ended. Before a loop that will be
// short of registers, values that it does not use give theirs up. When all blocks are done, each edge into a join gets
// the stores, copies and reloads that turn one state into the other.
#include "sass/allocate/allocator.h"

static void mark_live_in(SassAllocator *allocator, const SassBlock *block) {
    allocator->mark++;
    array_for_each (value, &block->live_in) allocator->marks[*value] = allocator->mark;
}

// Lists the values in registers, and perhaps frees them.
static SassPlaces take_state(SassAllocator *allocator, bool clears) {
    SassPlaces places = {0};
    for (SassFile *file = allocator->files; file < allocator->files + SASS_FILES; file++)
        for (unsigned word = 0; word * 64 < file->end; word++)
            for (uint64_t bits = ~file->free.words[word] & bits_mask(file->end - word * 64); bits; bits &= bits - 1) {
                unsigned reg = word * 64 + bits_trailing_zeros(bits);
                SassValue value = file->holders[reg];
                if (!value) continue;
                array_push(allocator->arena, &places, {value, reg});
                if (clears) sass_vacate(allocator, value);
            }
    return places;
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

// The phis that can stay where their sources are go first, so that no other takes such a place.
static void place_phis(SassAllocator *allocator, uint32_t model, const SassPlaces *before) {
    SassBlock *block = allocator->block;
    uint32_t count = sass_phi_count(block);
    uint8_t *source_regs = arena_allocate(allocator->arena, count);
    array_for_each (place, before) allocator->places[place->value] = place->reg;
    for (uint32_t i = 0; i < count; i++) {
        const SassOperand *source = &block->insts.items[i]->operands[1 + model];
        source_regs[i] = sass_has_value(source) && source->is_last ? allocator->places[source->value] : SASS_NOWHERE;
    }
    array_for_each (place, before)
        if (allocator->marks[place->value] != allocator->mark) allocator->places[place->value] = SASS_NOWHERE;
    for (unsigned pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < count; i++)
            if ((source_regs[i] == SASS_NOWHERE) == pass)
                place_phi(allocator, block->insts.items[i]->operands, source_regs[i]);
}

// Leaves in registers as many values as can stay there throughout the loop, those that it uses first.
static void prepare_loop(SassAllocator *allocator) {
    const SassBlock *header = allocator->block;
    SassBlock **blocks = allocator->function->blocks.items;
    SassFile *file = allocator->files;
    uint32_t pressure = 0, live = 0, held = 0;
    for (uint32_t i = header->loop->first; i <= header->loop->last; i++)
        if (!blocks[i]->is_cold) pressure = MAX(pressure, blocks[i]->pressure);
    if (pressure < allocator->function->register_limit && !allocator->spills) return;
    array_for_each (value, &header->live_in) live += sass_kind_of(allocator, *value) == SASS_REGISTER;
    for (SassInst **phi = header->insts.items; (*phi)->op == SASS_PHI; phi++)
        live += (*phi)->operands->kind == SASS_REGISTER;
    for (unsigned reg = 0; reg < file->limit; reg++) held += file->holders[reg] != 0;
    int64_t room = (int64_t)allocator->function->register_limit - 1 - pressure + live - held;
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
    const SassPlaces *before = &allocator->exits[block->predecessors.items[model]->index];
    mark_live_in(allocator, block);
    array_for_each (place, before)
        if (allocator->marks[place->value] == allocator->mark) sass_occupy(allocator, place->value, place->reg);
    allocator->function->context->work += (before->count + block->live_in.count) / 8;
    if (block->predecessors.count == 1) return;
    place_phis(allocator, model, before);
    if (sass_is_loop_header(block)) prepare_loop(allocator);
    for (SassInst **phi = block->insts.items; (*phi)->op == SASS_PHI; phi++) {
        SassOperand *result = (*phi)->operands;
        *result = sass_placed(allocator, result->value, allocator->places[result->value]);
        array_push(allocator->arena, &allocator->written, *phi);
    }
    allocator->entries[block->index] = take_state(allocator, false);
}

void sass_end_block(SassAllocator *allocator) {
    allocator->block->insts = allocator->written;
    allocator->exits[allocator->block->index] = take_state(allocator, true);
}

// `places` has the state at the end of the predecessor.
static void join_edge(SassAllocator *allocator, const SassBlock *block, SassCopies *copies) {
    SassBlock *from = allocator->block;
    const SassPlaces *entry = &allocator->entries[block->index];
    SassRegisterSet busy = {0};
    copies->count = 0;
    mark_live_in(allocator, block);
    array_for_each (place, entry) {
        if (allocator->marks[place->value] != allocator->mark) continue;
        allocator->marks[place->value] = 0;
        unsigned reg = allocator->places[place->value];
        if (sass_kind_of(allocator, place->value) == SASS_REGISTER) sass_include(&busy, place->reg);
        if (reg != place->reg)
            array_push(allocator->arena, copies,
                       {sass_placed(allocator, place->value, place->reg), sass_placed(allocator, place->value, reg)});
    }
    SassValue in_first = 0;
    array_for_each (place, &allocator->exits[from->index]) {
        if (allocator->marks[place->value] == allocator->mark) sass_store(allocator, place->value, place->reg);
        if (place->reg == 0 && sass_kind_of(allocator, place->value) == SASS_REGISTER) in_first = place->value;
    }
    for (SassInst **phi = block->insts.items; (*phi)->op == SASS_PHI; phi++) {
        SassOperand *source = &(*phi)->operands[1 + from->phi_index], result = (*phi)->operands[0], origin = *source;
        if (sass_has_value(source)) { // what the phi then reads is in the place of its result
            origin = sass_placed(allocator, source->value, allocator->places[source->value]);
            if (result.kind != SASS_SPILLED) result.value = source->value;
            *source = result;
            source->slot = SASS_SLOT_FREE;
        }
        array_push(allocator->arena, copies, {result, origin});
    }
    sass_add_parallel_copy(allocator, copies, busy, in_first);
}

void sass_join_edges(SassAllocator *allocator) {
    SassCopies copies = {0};
    array_for_each (each, &allocator->function->blocks) {
        SassBlock *from = *each;
        if (from->successors.count != 1 || from->successors.items[0]->predecessors.count == 1) continue;
        const SassPlaces *exit = &allocator->exits[from->index];
        array_for_each (place, exit) allocator->places[place->value] = place->reg;
        SassInst *jump = array_pop(&from->insts);
        allocator->block = from;
        allocator->written = from->insts;
        allocator->location = jump->location;
        join_edge(allocator, from->successors.items[0], &copies);
        array_push(allocator->arena, &allocator->written, jump);
        from->insts = allocator->written;
        array_for_each (place, exit) allocator->places[place->value] = SASS_NOWHERE;
    }
}
