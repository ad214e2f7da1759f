// Spilling. The victim is the value whose next use is furthest off in block order, where a use in a later trip of a
// loop comes before any use after the loop. A value is stored wherever it is evicted, or once after its definition if
// that runs less often; one that needs no register to compute is made again instead. Slots are shared by a linear scan.
#include "sass/allocate/allocator.h"

enum { LOOP_LEVELS = 6 }; // in which a use on a later trip is sought

static void note_use(SassAllocator *allocator, const SassOperand *source, uint32_t position, bool records) {
    if (source->kind != SASS_REGISTER || !source->value) return;
    SassSpill *spill = &allocator->spills[source->value];
    if (records) allocator->use_positions[spill->use_end] = position;
    spill->use_end++;
}

// Counts the uses, or with `records` lists them.
static void for_each_use(SassAllocator *allocator, bool records) {
    for (uint32_t index = 0; index < allocator->function->blocks.count; index++) {
        const SassBlock *block = allocator->function->blocks.items[index];
        const SassInstArray *insts = &allocator->originals[index];
        for (uint32_t i = 0; i < insts->count; i++) {
            uint32_t position = allocator->block_starts[index] + i;
            if (insts->items[i]->op == SASS_PHI) continue;
            sass_for_each_source (source, insts->items[i]) note_use(allocator, source, position, records);
        }
        if (block->successors.count != 1) continue;
        for (SassInst **phi = allocator->originals[block->successors.items[0]->index].items; (*phi)->op == SASS_PHI;
             phi++) {
            const SassOperand *source = &(*phi)->operands[1 + block->phi_index];
            note_use(allocator, source, allocator->block_starts[index + 1] - 1, records);
            if (!source->is_last || !sass_is_loop_header(block->successors.items[0])) continue;
            allocator->spills[source->value].heir = (*phi)->operands->value;
            allocator->spills[source->value].heir_position = allocator->block_starts[index + 1] - 1;
        }
    }
}

static SassSpill *spill_of(SassAllocator *allocator, SassValue value) {
    if (!allocator->spills) {
        allocator->spills = arena_new_array(allocator->arena, SassSpill, allocator->value_count);
        for_each_use(allocator, false);
        uint32_t total = 0;
        for (SassSpill *spill = allocator->spills; spill < allocator->spills + allocator->value_count; spill++) {
            spill->first_use = spill->next_use = total;
            total += spill->use_end;
            spill->use_end = spill->first_use;
        }
        allocator->use_positions = arena_allocate(allocator->arena, sizeof(uint32_t) * total);
        for_each_use(allocator, true);
    }
    return &allocator->spills[value];
}

bool sass_is_repeatable(const SassAllocator *allocator, SassValue value) {
    const SassInst *inst = allocator->function->values.items[value].definition;
    if (!inst || inst->result_count != 1 ||
        sass_is(inst, ~(SASS_FORMS | SASS_B_AS_C | SASS_COMMUTES | SASS_EARLY_OFFSET)))
        return false;
    sass_for_each_source (source, inst)
        if (sass_has_value(source)) return false;
    return inst->op != SASS_S2R || !inst->is_ordered;
}

// The first use at or after `position`, among those before `end`.
static uint32_t first_use_from(const SassAllocator *allocator, uint32_t first, uint32_t end, uint32_t position) {
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (allocator->use_positions[middle] < position)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

uint32_t sass_distance(SassAllocator *allocator, SassValue value) {
    SassSpill *spill = spill_of(allocator, value);
    const uint32_t *uses = allocator->use_positions, *starts = allocator->block_starts;
    while (spill->next_use < spill->use_end && uses[spill->next_use] < allocator->position) spill->next_use++;
    uint32_t next = spill->next_use < spill->use_end ? uses[spill->next_use] : UINT32_MAX / 4;
    uint32_t home = allocator->function->values.items[value].block, detour = 0;
    if (spill->heir && next <= spill->heir_position && next + 2 >= spill->heir_position) {
        const SassSpill *heir = &allocator->spills[spill->heir]; // it is really needed when the phi is
        if (heir->is_in_memory || heir->first_use == heir->use_end) return UINT32_MAX / 4;
        return next - allocator->position + uses[heir->first_use] -
               starts[allocator->function->values.items[spill->heir].block];
    }
    const SassLoop *loop = allocator->block->loop;
    for (unsigned level = 0; level < LOOP_LEVELS && loop && next >= starts[loop->last + 1];
         level++, loop = loop->parent) {
        uint32_t start = starts[loop->first], length = starts[loop->last + 1] - start;
        uint32_t earlier = first_use_from(allocator, spill->first_use, spill->next_use, start);
        if (home < loop->first && earlier < spill->next_use)
            return uses[earlier] + length - allocator->position + detour;
        detour = MIN(detour + 2 * length, UINT32_MAX / 4);
    }
    return next - allocator->position + detour;
}

unsigned sass_find_victim(SassAllocator *allocator) {
    const SassFile *file = allocator->files;
    unsigned victim = SASS_NOWHERE;
    uint32_t furthest = 0;
    for (unsigned reg = 0; reg < file->limit; reg++) {
        uint32_t use = allocator->distances[reg];
        if (use <= allocator->position && file->holders[reg])
            use = allocator->distances[reg] = allocator->position + 1 + sass_distance(allocator, file->holders[reg]);
        if (use <= furthest || !file->holders[reg] || sass_holds(&file->pinned, reg)) continue;
        victim = reg;
        furthest = use;
    }
    allocator->function->context->work += file->limit / 32;
    return victim;
}

static uint32_t last_use(const SassAllocator *allocator, const SassSpill *spill) {
    return spill->first_use == spill->use_end ? 0 : allocator->use_positions[spill->use_end - 1];
}

void sass_share_slot(SassAllocator *allocator, SassValue value, SassValue other) {
    SassSpill *spill = spill_of(allocator, value);
    spill->slot_owner = sass_slot_of(allocator, other);
    SassSpill *owner = &allocator->spills[spill->slot_owner];
    owner->shared_until = MAX(owner->shared_until, last_use(allocator, spill));
}

// Whether a value can be stored in the slot of the phi that it goes to: neither the phi's old value is needed any more,
// nor any other that has the slot.
static bool can_inherit_slot(SassAllocator *allocator, SassValue value, const SassSpill *spill) {
    const SassFunction *function = allocator->function;
    const SassSpill *heir = &allocator->spills[spill->heir];
    if (!spill->heir || !heir->is_in_memory || spill->store_weight) return false;
    const SassLoop *loop = function->blocks.items[function->values.items[spill->heir].block]->loop;
    return allocator->block->loop == loop &&
           function->blocks.items[function->values.items[value].block]->loop == loop &&
           last_use(allocator, heir) < allocator->position &&
           allocator->spills[sass_slot_of(allocator, spill->heir)].shared_until < allocator->position;
}

void sass_store(SassAllocator *allocator, SassValue value, unsigned reg) {
    SassSpill *spill = spill_of(allocator, value);
    if (spill->is_in_memory || sass_is_repeatable(allocator, value)) return;
    if (spill->stored_in && sass_dominates(spill->stored_in, allocator->block)) return;
    if (can_inherit_slot(allocator, value, spill)) sass_share_slot(allocator, value, spill->heir);
    spill->stored_in = allocator->block;
    spill->store_weight += allocator->block->weight;
    SassInst *store =
        sass_new_move(allocator, sass_placed(allocator, value, SASS_NOWHERE), sass_placed(allocator, value, reg));
    store->is_spill = true;
    sass_note_late_read(allocator, reg);
    array_push(allocator->arena, &allocator->written, store);
}

void sass_keep_in_memory(SassAllocator *allocator, SassValue value) { spill_of(allocator, value)->is_in_memory = true; }

static bool is_stored_at_definition(const SassAllocator *allocator, SassValue value) {
    if (value >= allocator->value_count || allocator->spills[value].slot_owner) return false;
    const SassFunction *function = allocator->function;
    return function->blocks.items[function->values.items[value].block]->weight < allocator->spills[value].store_weight;
}

// A store waits a few instructions for its value, as long as nothing changes the register.
typedef struct {
    SassInst *store;
    uint32_t due;
} Delayed;

static bool overwrites(const SassInst *inst, unsigned reg) {
    sass_for_each_result (result, inst)
        if (result->kind == SASS_REGISTER && result->reg == reg) return true;
    return (sass_is(inst, SASS_PINNED) && inst->op != SASS_PHI) || inst->op == SASS_DETOUR;
}

static void move_stores(SassAllocator *allocator, SassBlock *block) {
    enum { ARITHMETIC_DELAY = 4, LOAD_DELAY = 16 };
    SassInstArray written = {0};
    Array(Delayed) delayed = {0};
    array_reserve(allocator->arena, &written, block->insts.count + 2);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        SassInst *inst = block->insts.items[i];
        uint32_t kept = 0;
        array_for_each (each, &delayed) {
            const SassOperand *stored = &each->store->operands[1];
            bool is_reloaded = inst->op == SASS_MOVE && inst->operands[1].kind == SASS_SPILLED &&
                               inst->operands[1].value == stored->value;
            if (inst->op != SASS_PHI && (each->due <= i || is_reloaded || overwrites(inst, stored->reg)))
                array_push(allocator->arena, &written, each->store);
            else
                delayed.items[kept++] = *each;
        }
        delayed.count = kept;
        if (inst->is_spill && is_stored_at_definition(allocator, inst->operands[0].value)) continue;
        array_push(allocator->arena, &written, inst);
        if (inst->op == SASS_MOVE || inst->op == SASS_SWAP) continue;
        allocator->location = inst->location;
        sass_for_each_result (result, inst) {
            if (result->kind != SASS_REGISTER || !is_stored_at_definition(allocator, result->value)) continue;
            SassInst *store = sass_new_move(allocator, sass_placed(allocator, result->value, SASS_NOWHERE),
                                            sass_placed(allocator, result->value, result->reg));
            array_push(allocator->arena, &delayed,
                       {store, i + (sass_unit_varies(sass_ops[inst->op].unit) ? LOAD_DELAY : ARITHMETIC_DELAY)});
        }
    }
    block->insts = written;
}

// The span of each slot, in instructions. One that a loop finds filled stays so until the loop ends.
typedef struct {
    uint32_t start, end;
    SassValue next_ending; // the list of those that end at the same place
    SassValue twin;        // the slot that it shares eight bytes with, as long as both are in use
    bool is_placed, is_half;
} Span;

static Span *find_spans(SassAllocator *allocator) {
    SassFunction *function = allocator->function;
    uint32_t *starts = allocator->block_starts, position = 0;
    for (uint32_t i = 0; i < function->blocks.count; i++)
        starts[i + 1] = starts[i] + function->blocks.items[i]->insts.count;
    Span *spans = arena_new_array(allocator->arena, Span, function->values.count);
    array_for_each (block, &function->blocks)
        array_for_each (inst, &(*block)->insts) {
            position++;
            if ((*inst)->op != SASS_MOVE && (*inst)->op != SASS_PHI) continue;
            sass_for_each_operand (operand, *inst) {
                if (operand->kind != SASS_SPILLED) continue;
                Span *span = &spans[sass_slot_of(allocator, operand->value)];
                if (!span->start) span->start = position;
                span->end = MAX(span->end, position);
                for (const SassLoop *loop = (*block)->loop; loop && starts[loop->first] >= span->start;
                     loop = loop->parent)
                    span->end = MAX(span->end, starts[loop->last + 1]);
            }
        }
    return spans;
}

typedef struct {
    SassAllocator *allocator;
    Span *spans;
    IndexArray free_offsets[2]; // of four bytes, and of eight
} Slots;

static uint32_t take_offset(Slots *slots, bool is_pair) {
    SassFunction *function = slots->allocator->function;
    if (slots->free_offsets[is_pair].count) return array_pop(&slots->free_offsets[is_pair]);
    if (is_pair && function->frame_bytes % 8) {
        array_push(function->arena, &slots->free_offsets[0], function->frame_bytes);
        function->frame_bytes += 4;
    }
    function->frame_bytes += 4U << is_pair;
    return function->frame_bytes - (4U << is_pair);
}

// The halves of a pair get neighbouring slots, so that one instruction can store or load both.
static void place_slot(Slots *slots, SassValue value) {
    SassAllocator *allocator = slots->allocator;
    SassValueInfo *infos = allocator->function->values.items;
    SassPartner partner = value < allocator->value_count ? allocator->partners[value] : (SassPartner){0};
    SassValue slot = sass_slot_of(allocator, value), twin = sass_slot_of(allocator, partner.value);
    Span *span = &slots->spans[slot], *other = &slots->spans[twin];
    if (span->is_placed) return;
    span->is_placed = true;
    span->is_half = other->start && !other->is_placed && other->start < span->end;
    infos[slot].spill_offset = take_offset(slots, span->is_half);
    if (!span->is_half) return;
    other->is_placed = other->is_half = true;
    span->twin = twin;
    other->twin = slot;
    infos[twin].spill_offset = infos[slot].spill_offset;
    infos[partner.is_high ? slot : twin].spill_offset += 4;
}

static void free_slot(Slots *slots, SassValue slot) {
    const Span *span = &slots->spans[slot];
    uint32_t offset = slots->allocator->function->values.items[slot].spill_offset;
    if (span->twin)
        slots->spans[span->twin].twin = 0;
    else
        array_push(slots->allocator->arena, &slots->free_offsets[span->is_half], span->is_half ? offset & ~7U : offset);
}

static void assign_slots(SassAllocator *allocator) {
    SassFunction *function = allocator->function;
    Span *spans = find_spans(allocator);
    Slots slots = {allocator, spans};
    SassValue *endings =
        arena_new_array(allocator->arena, SassValue, allocator->block_starts[function->blocks.count] + 1);
    uint32_t position = 0;
    array_for_each (block, &function->blocks)
        array_for_each (inst, &(*block)->insts) {
            const SassOperand *result = (*inst)->operands;
            position++;
            SassValue slot =
                (*inst)->result_count && result->kind == SASS_SPILLED ? sass_slot_of(allocator, result->value) : 0;
            if (slot && spans[slot].start == position) {
                place_slot(&slots, result->value);
                spans[slot].next_ending = endings[spans[slot].end];
                endings[spans[slot].end] = slot;
            }
            if ((*inst)->op == SASS_MOVE && result[1].kind == SASS_SPILLED)
                (*inst)->is_last_load = spans[sass_slot_of(allocator, result[1].value)].end == position;
            for (SassValue value = endings[position]; value; value = spans[value].next_ending) free_slot(&slots, value);
        }
}

void sass_finish_spills(SassAllocator *allocator) {
    array_for_each (block, &allocator->function->blocks) move_stores(allocator, *block);
    assign_slots(allocator);
    SassValueInfo *infos = allocator->function->values.items;
    for (SassValue value = 1; value < allocator->value_count; value++)
        infos[value].spill_offset = infos[sass_slot_of(allocator, value)].spill_offset;
}
