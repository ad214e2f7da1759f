// Register allocation in one walk over the blocks, in the manner of Braun and Hack's spilling joined with their
// preference-guided colouring. At each point every live value is in one register, or else in its spill slot. An
// instruction has its sources reloaded or gathered, frees those that die, and takes registers for its results; when
// there are none, the value needed last is spilled. So allocation cannot fail. Where the two ends of an edge disagree,
// copies are added. The time is linear, with the size of the register file as a factor only while registers are short.
#include "sass/allocate/allocator.h"

enum {
    RELOAD_AHEAD = 16, // instructions by which a reload comes early, if there are many registers
    SPARE_REGISTERS = 4,
    ROOMY_FILE = 60,
};

static void reload(SassAllocator *allocator, SassValue value, unsigned reg) {
    if (allocator->places[value] != SASS_NOWHERE) return;
    sass_add_move(allocator, sass_placed(allocator, value, reg), sass_placed(allocator, value, SASS_NOWHERE));
    sass_occupy(allocator, value, reg);
}

static bool is_in_place(const SassAllocator *allocator, const SassOperand *group) {
    unsigned first = allocator->places[group->value];
    if (first == SASS_NOWHERE || first % group->width) return false;
    for (unsigned i = 1; i < group->width; i++)
        if (allocator->places[group[i].value] != first + i) return false;
    return true;
}

static void pin(SassAllocator *allocator, SassOperand *group, unsigned first) {
    for (unsigned i = 0; i < group->width; i++) {
        group[i].reg = first + i;
        sass_include(&sass_file(allocator, group->kind)->pinned, first + i);
    }
}

// The result overwrites what it keeps, so a value that lives on is kept as a copy.
static void place_kept(SassAllocator *allocator, const SassInst *inst, SassOperand *keep) {
    bool dies = is_in_place(allocator, keep);
    for (unsigned i = 0; i < keep->width; i++) dies &= keep[i].is_last;
    if (dies) {
        pin(allocator, keep, allocator->places[keep->value]);
        return;
    }
    unsigned first = sass_take_registers(allocator, inst->operands, keep->width, false);
    pin(allocator, keep, first);
    for (unsigned i = 0; i < keep->width; i++)
        sass_add_move(allocator, sass_placed(allocator, keep[i].value, first + i),
                      sass_placed(allocator, keep[i].value, allocator->places[keep[i].value]));
}

// Says whether all of them were in place already, which is the usual case.
static bool pin_sources(SassAllocator *allocator, SassInst *inst) {
    sass_for_each_source (source, inst) {
        if (!sass_has_value(source) || !source->width) continue;
        if (!is_in_place(allocator, source) || source->slot == SASS_SLOT_KEEP) return false;
        pin(allocator, source, allocator->places[source->value]);
    }
    return true;
}

static void unpin_all(SassAllocator *allocator) {
    for (unsigned file = 0; file < SASS_FILES; file++) allocator->files[file].pinned = (SassRegisterSet){0};
}

// Groups go first, since gathering one may move single values.
static void place_sources(SassAllocator *allocator, SassInst *inst) {
    unpin_all(allocator);
    for (unsigned width = 4; width; width /= 2)
        sass_for_each_source (source, inst) {
            if (!sass_has_value(source) || source->width != width || source->slot == SASS_SLOT_KEEP) continue;
            if (width == 1 && allocator->places[source->value] == SASS_NOWHERE)
                reload(allocator, source->value, sass_take_registers(allocator, source, 1, false));
            pin(allocator, source,
                is_in_place(allocator, source) ? allocator->places[source->value] : sass_assemble(allocator, source));
        }
    SassOperand *keep = sass_operand(inst, SASS_SLOT_KEEP);
    if (keep) place_kept(allocator, inst, keep);
}

static void free_dying(SassAllocator *allocator, const SassOperand *first, const SassOperand *end) {
    for (const SassOperand *operand = first; operand < end; operand++)
        if (operand->is_last && allocator->places[operand->value] != SASS_NOWHERE)
            sass_vacate(allocator, operand->value);
}

static void place_results(SassAllocator *allocator, SassInst *inst) {
    const SassOperand *last = &inst->operands[inst->operand_count - 1];
    sass_for_each_result (result, inst) {
        if (!sass_has_value(result) || !result->width) continue;
        bool is_kept = result->slot == SASS_SLOT_D && last->slot == SASS_SLOT_KEEP;
        unsigned first = is_kept
                             ? last->reg + 1U - result->width
                             : sass_take_registers(allocator, result, result->width, !sass_is(inst, SASS_EARLY_RESULT));
        pin(allocator, result, first);
        for (unsigned i = 0; i < result->width; i++) sass_define_in(allocator, result[i].value, first + i);
    }
}

// Values that the callee would change move above its registers, or to memory, as the arguments take their places.
static void place_fixed_sources(SassAllocator *allocator, SassInst *inst) {
    SassFile *file = allocator->files;
    SassCopies copies = {0};
    unsigned clobbered = sass_is_call(inst) ? sass_clobbered_registers(inst) : 0;
    sass_for_each_source (source, inst) {
        array_push(allocator->arena, &copies,
                   {sass_placed(allocator, source->value, source->reg),
                    sass_placed(allocator, source->value, allocator->places[source->value])});
        file->end = MAX(file->end, source->reg + 1U);
    }
    free_dying(allocator, inst->operands + inst->result_count, inst->operands + inst->operand_count);
    for (unsigned reg = 0; reg < MIN(clobbered, file->limit); reg++) sass_include(&file->pinned, reg);
    SassRegisterSet busy = {0};
    for (unsigned reg = 0; reg < file->limit; reg++) {
        SassValue value = file->holders[reg];
        if (value && reg >= clobbered) sass_include(&busy, reg);
        if (!value || reg >= clobbered) continue;
        SassOperand from = sass_placed(allocator, value, reg);
        unsigned to = sass_choose_registers(allocator, &from, 1, false);
        while (to == SASS_NOWHERE && clobbered != SASS_RZ && sass_grow(allocator)) {
            for (unsigned low = reg; low < MIN(clobbered, file->limit); low++) sass_include(&file->pinned, low);
            to = sass_choose_registers(allocator, &from, 1, false);
        }
        if (to == SASS_NOWHERE)
            sass_store(allocator, value, reg);
        else
            array_push(allocator->arena, &copies, {sass_placed(allocator, value, to), from});
        sass_vacate(allocator, value);
        if (to == SASS_NOWHERE) continue;
        sass_occupy(allocator, value, to);
        sass_settle(allocator, value, to);
    }
    sass_add_parallel_copy(allocator, &copies, busy, 0);
}

static void note_live_registers(SassAllocator *allocator, SassInst *detour) {
    SassLiveRegisters live = {0};
    for (unsigned reg = 0; reg < allocator->files->end; reg++)
        if (allocator->files->holders[reg]) sass_include(&live.registers, reg);
    for (unsigned reg = 0; reg < SASS_PT; reg++)
        live.has_predicates |= sass_file(allocator, SASS_PREDICATE)->holders[reg];
    detour->bits = allocator->function->detours.count;
    array_push(allocator->arena, &allocator->function->detours, live);
}

static void allocate_inst(SassAllocator *allocator, SassInst *inst) {
    SassOperand *sources = inst->operands + inst->result_count, *end = inst->operands + inst->operand_count;
    allocator->location = inst->location;
    if (sass_is_call(inst) || inst->op == SASS_RET || inst->op == SASS_ENTRY) {
        place_fixed_sources(allocator, inst);
        sass_for_each_result (result, inst) {
            // Only the registers below the limit are looked after.
            while (result->reg >= allocator->files->limit && sass_grow(allocator)) continue;
            sass_define_in(allocator, result->value, result->reg);
        }
    } else {
        if (!pin_sources(allocator, inst)) place_sources(allocator, inst);
        free_dying(allocator, sources, end);
        if (inst->op == SASS_DETOUR) note_live_registers(allocator, inst);
        place_results(allocator, inst);
    }
    array_push(allocator->arena, &allocator->written, inst);
    free_dying(allocator, inst->operands, sources);
    unpin_all(allocator);
    if (!sass_unit_varies(sass_ops[inst->op].unit)) return;
    sass_for_each_operand (operand, inst) // an unused result arrives late too
        if (operand->kind == SASS_REGISTER && (operand >= sources || operand->is_last))
            sass_note_late_read(allocator, operand->reg);
}

static bool waits_in_memory(const SassAllocator *allocator, const SassOperand *group) {
    for (unsigned i = 0; i < group->width; i++) {
        const SassSpill *spill = &allocator->spills[group[i].value];
        if (allocator->places[group[i].value] != SASS_NOWHERE || (!spill->store_weight && !spill->is_in_memory))
            return false;
    }
    return group->width;
}

// Hides the latency of reloads, if the values that make way for them are needed later still.
static void reload_early(SassAllocator *allocator, const SassInst *inst, uint32_t ahead) {
    if (sass_is(inst, SASS_PINNED)) return;
    sass_for_each_source (source, inst) {
        if (source->kind != SASS_REGISTER || !source->value || !waits_in_memory(allocator, source)) continue;
        unsigned width = source->width;
        unsigned first = sass_choose_registers(allocator, source, width, false);
        if (first == SASS_NOWHERE) {
            unsigned victim = sass_find_victim(allocator);
            if (sass_distance(allocator, allocator->files->holders[victim]) <= 2 * ahead) return;
            sass_evict(allocator, victim);
            first = sass_choose_registers(allocator, source, width, false);
        }
        for (unsigned i = 0; first != SASS_NOWHERE && i < width; i++) reload(allocator, source[i].value, first + i);
    }
}

// A register cannot be written just after it was stored. So where values spill, a few registers are freed in advance.
static void store_early(SassAllocator *allocator, unsigned spare, uint32_t ahead) {
    while (sass_count_registers(&allocator->files->free) < spare) {
        unsigned victim = sass_find_victim(allocator);
        if (sass_distance(allocator, allocator->files->holders[victim]) <= 2 * ahead) return;
        sass_evict(allocator, victim);
    }
}

static void allocate_block(SassAllocator *allocator, SassBlock *block) {
    SassInstArray insts = block->insts;
    sass_start_block(allocator, block);
    uint32_t ahead = allocator->function->register_limit >= ROOMY_FILE ? RELOAD_AHEAD : RELOAD_AHEAD / 4,
             calm_until = 0;
    uint32_t limit = allocator->function->register_limit;
    unsigned spare = block->pressure > limit + SPARE_REGISTERS && limit >= ROOMY_FILE ? SPARE_REGISTERS : 0;
    for (uint32_t i = allocator->written.count; i < insts.count; i++) {
        allocator->position = allocator->block_starts[block->index] + i;
        if (i % SASS_READ_SPAN == 0) {
            allocator->lately_read[1] = allocator->lately_read[0];
            allocator->lately_read[0] = (SassRegisterSet){0};
        }
        if (allocator->spills && i + ahead < insts.count) {
            while (calm_until < i + ahead && (calm_until < i || !sass_is_call(insts.items[calm_until]))) calm_until++;
            if (calm_until == i + ahead && spare) store_early(allocator, spare, ahead);
            if (calm_until == i + ahead) reload_early(allocator, insts.items[i + ahead], ahead);
        }
        allocate_inst(allocator, insts.items[i]);
    }
    sass_end_block(allocator);
    allocator->function->context->work += insts.count;
}

void sass_allocate(SassFunction *function, uint32_t goal) {
    Arena *arena = function->arena;
    uint32_t block_count = function->blocks.count, value_count = function->values.count;
    SassAllocator *allocator = arena_new(arena, SassAllocator);
    allocator->function = function;
    allocator->arena = arena;
    allocator->value_count = value_count;
    allocator->places = memset(arena_allocate(arena, value_count), SASS_NOWHERE, value_count);
    allocator->marks = arena_new_array(arena, uint32_t, value_count);
    allocator->entries = arena_new_array(arena, SassSnapshot, block_count);
    allocator->exits = arena_new_array(arena, SassSnapshot, block_count);
    allocator->originals = arena_new_array(arena, SassInstArray, block_count);
    allocator->block_starts = arena_new_array(arena, uint32_t, block_count + 1);
    for (uint32_t i = 0; i < block_count; i++) {
        allocator->originals[i] = function->blocks.items[i]->insts;
        allocator->block_starts[i + 1] = allocator->block_starts[i] + allocator->originals[i].count;
    }
    const unsigned limits[SASS_FILES] = {goal, SASS_PT, SASS_URZ},
                   firsts[SASS_FILES] = {0, 0, SASS_REDUCE_REGISTER + 1};
    for (unsigned file = 0; file < SASS_FILES; file++) {
        allocator->files[file].limit = limits[file];
        for (unsigned reg = firsts[file]; reg < limits[file]; reg++) sass_include(&allocator->files[file].free, reg);
    }
    sass_exclude(&allocator->files->free, SASS_STACK_POINTER);
    sass_find_webs(allocator);
    array_for_each (block, &function->blocks) allocate_block(allocator, *block);
    sass_join_edges(allocator);
    if (allocator->spills) sass_finish_spills(allocator);
    arena_discard(arena, allocator->webs, sizeof(SassWeb) * value_count);
    function->own_registers = MAX(allocator->files->end, SASS_FIRST_ARGUMENT);
}
