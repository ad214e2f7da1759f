// Relief from register pressure, for values that live through crowded blocks: mostly what was hoisted out of loops. One
// that is cheap to make, from constants and from values that outlive it, is made again at each use. One that is the
// same in all lanes waits in a uniform register, from where most instructions can read it directly. Those are written
// only where the warp is whole, so lanes on different paths never disturb each other's.
//
// A plan visits the blocks in order, and picks the cheapest values until each block is down to the target. It is
// carried out only if it gets there at a price that the caller accepts.
#include "sass/passes.h"

enum {
    FIRST_UNIFORM = SASS_REDUCE_REGISTER + 2,
    LONGEST_REPEAT = 4, // in cycles
    SHARING_REACH = 8,  // instructions within which uses share one copy
    MOST_LIVE = 600,    // in a block that is worth looking at
};

#define NO_WAY UINT64_MAX

typedef enum { STAYS, REPEATED, UNIFORM } Way;

typedef struct {
    uint64_t use_weight;  // of its uses, counting neighbours once
    uint64_t copy_weight; // of those that could not read a uniform register
    uint32_t last_block;  // in which it is live
    uint32_t position;    // of its last use so far, or of its latest copy
    SassValue mate;       // the other half of a pair that it is read in
    SassValue uniform, copy;
    uint8_t way;
    bool is_high;   // in that pair
    bool is_needed; // to repeat another
} Relief;

typedef struct {
    SassFunction *function;
    Relief *values;
    uint32_t value_count;
    bool has_uniforms;
    uint64_t total_weight, price;
    uint32_t next_uniform;
    IndexArray chosen;
    SassInstArray written;
    uint32_t position, block_start;
} Reliever;

static const SassValueInfo *info_of(const Reliever *reliever, SassValue value) {
    return &reliever->function->values.items[value];
}

static bool can_be_uniform(const Reliever *reliever, SassValue value) {
    const SassValueInfo *info = info_of(reliever, value);
    if (!reliever->has_uniforms || !info->is_uniform || info->kind != SASS_REGISTER) return false;
    return reliever->function->blocks.items[info->block]->is_whole &&
           (!sass_operand(info->definition, SASS_SLOT_GUARD) || sass_operand(info->definition, SASS_SLOT_KEEP));
}

// Gives the instruction with uniform registers as that source, if it can take them there.
static bool fold(const SassInst *inst, const SassOperand *source, SassValue uniform, SassForm *form) {
    if (!sass_is(inst, SASS_FORMS) || !source->width || source->slot > SASS_SLOT_C) return false;
    *form = sass_form_of(inst);
    form->slots[source->slot].kind = SASS_UNIFORM;
    form->slots[source->slot].value = uniform;
    return sass_arrange(form);
}

static void note_use(Reliever *reliever, SassValue value, const SassBlock *block, bool is_copied) {
    Relief *relief = &reliever->values[value];
    if (relief->position < reliever->block_start || relief->position + SHARING_REACH < reliever->position) {
        relief->use_weight += block->weight;
        relief->position = reliever->position;
    }
    if (is_copied) relief->copy_weight += block->weight;
}

static void note_uses(Reliever *reliever, const SassBlock *block, const SassInst *inst) {
    bool has_folded = false, folds = false;
    SassForm form;
    sass_for_each_source (source, inst) {
        if (!sass_has_value(source)) continue;
        if (source->width) {
            folds = !has_folded && can_be_uniform(reliever, source->value) && fold(inst, source, 0, &form);
            has_folded |= folds;
        }
        note_use(reliever, source->value, block, !folds);
        if (!folds || source->width != 2 || !can_be_uniform(reliever, source[1].value)) continue;
        Relief *low = &reliever->values[source->value], *high = &reliever->values[source[1].value];
        if (low->mate || high->mate || low == high) continue;
        low->mate = source[1].value;
        high->mate = source->value;
        high->is_high = true;
    }
}

#define sass_for_each_phi_source(source, block)                                                                        \
    for (SassInst **phi = (block)->successors.count == 1 ? (block)->successors.items[0]->insts.items : NULL;           \
         phi && (*phi)->op == SASS_PHI; phi++)                                                                         \
        for (SassOperand *source = &(*phi)->operands[1 + (block)->phi_index]; source && sass_has_value(source);        \
             source = NULL)

static void survey(Reliever *reliever) {
    array_for_each (each, &reliever->function->blocks) {
        const SassBlock *block = *each;
        reliever->block_start = reliever->position + 1;
        array_for_each (value, &block->live_in) reliever->values[*value].last_block = block->index;
        array_for_each (inst, &block->insts) {
            reliever->position++;
            if ((*inst)->op != SASS_PHI) note_uses(reliever, block, *inst);
        }
        sass_for_each_phi_source (source, block) note_use(reliever, source->value, block, true);
        reliever->total_weight += (uint64_t)block->weight * block->insts.count;
        reliever->function->context->work += block->insts.count + block->live_in.count / 8;
    }
}

// Whether a source is at hand wherever a value that lives to this block is used.
static bool outlives(const Reliever *reliever, const SassOperand *source, uint32_t last_block) {
    const Relief *relief = &reliever->values[source->value];
    return source->kind == SASS_REGISTER && relief->last_block >= last_block && relief->way != REPEATED;
}

// What is left of `cycles` after making a value again; negative if they are too few. With `commits`, marks what it
// needs.
static int32_t afford_repeat(Reliever *reliever, SassValue value, uint32_t last_block, int32_t cycles, bool commits) {
    const SassInst *inst = info_of(reliever, value)->definition;
    unsigned unit = sass_ops[inst->op].unit;
    if (!sass_ops[inst->op].opcode || sass_has_effect(inst) || sass_operand(inst, SASS_SLOT_GUARD)) return -1;
    cycles -= unit < SASS_UNIT_WIDE ? 1 : unit <= SASS_UNIT_DOUBLE || inst->op == SASS_S2R ? 2 : LONGEST_REPEAT + 1;
    sass_for_each_source (source, inst) {
        if (!sass_has_value(source) || cycles < 0) continue;
        if (outlives(reliever, source, last_block))
            reliever->values[source->value].is_needed |= commits;
        else
            cycles = afford_repeat(reliever, source->value, last_block, cycles, commits);
    }
    return cycles;
}

static uint64_t price_of(Reliever *reliever, SassValue value, Way *way) {
    const Relief *relief = &reliever->values[value];
    if (relief->way || info_of(reliever, value)->kind != SASS_REGISTER) return NO_WAY;
    int32_t left = relief->is_needed ? -1 : afford_repeat(reliever, value, relief->last_block, LONGEST_REPEAT, false);
    uint64_t repeated = left < 0 ? NO_WAY : relief->use_weight * (LONGEST_REPEAT - left), uniform = NO_WAY;
    if (can_be_uniform(reliever, value) && reliever->next_uniform + 3 <= SASS_URZ)
        uniform = relief->copy_weight + reliever->function->blocks.items[info_of(reliever, value)->block]->weight;
    *way = repeated <= uniform ? REPEATED : UNIFORM;
    return MIN(repeated, uniform);
}

// Each value has a uniform register to itself. Gives how many values it chose.
static uint32_t choose(Reliever *reliever, SassValue value, Way way) {
    Arena *arena = reliever->function->arena;
    Relief *relief = &reliever->values[value];
    if (way == REPEATED) afford_repeat(reliever, value, relief->last_block, LONGEST_REPEAT, true);
    bool is_pair = way == UNIFORM && relief->mate && !reliever->values[relief->mate].way;
    SassValue members[] = {is_pair && relief->is_high ? relief->mate : value, relief->is_high ? value : relief->mate};
    reliever->next_uniform += is_pair && reliever->next_uniform % 2;
    for (unsigned i = 0; i <= is_pair; i++) {
        reliever->values[members[i]].way = way;
        if (way == UNIFORM) reliever->values[members[i]].uniform = reliever->next_uniform++;
        array_push(arena, &reliever->chosen, members[i]);
    }
    return 1 + is_pair;
}

// Says whether the block gets down to the target. No value may cost more than `dearest`.
static bool plan_block(Reliever *reliever, const SassBlock *block, uint32_t target, uint64_t dearest) {
    int64_t excess = (int64_t)block->pressure - target;
    if (excess <= 0 || block->live_in.count > MOST_LIVE) return excess <= 0;
    array_for_each (value, &block->live_in) excess -= reliever->values[*value].way != STAYS;
    while (excess > 0) {
        uint64_t lowest = NO_WAY;
        SassValue best = 0;
        Way best_way = STAYS, way = STAYS;
        array_for_each (value, &block->live_in) {
            uint64_t price = price_of(reliever, *value, &way);
            if (price >= lowest || reliever->values[*value].last_block <= block->index) continue;
            lowest = price;
            best = *value;
            best_way = way;
        }
        reliever->function->context->work += block->live_in.count / 4;
        if (!best || lowest > dearest) return false;
        reliever->price += lowest;
        excess -= choose(reliever, best, best_way);
    }
    return true;
}

static bool plan(Reliever *reliever, SassTarget target) {
    array_for_each (value, &reliever->chosen) reliever->values[*value].way = STAYS;
    for (SassValue value = 0; reliever->chosen.count && value < reliever->value_count; value++)
        reliever->values[value].is_needed = false;
    reliever->chosen.count = reliever->price = 0;
    reliever->next_uniform = FIRST_UNIFORM;
    uint64_t allowance = reliever->total_weight / 100 * target.percent;
    array_for_each (block, &reliever->function->blocks)
        if (!plan_block(reliever, *block, target.pressure, allowance - MIN(allowance, reliever->price)) &&
            !target.takes_less)
            return false;
    return reliever->chosen.count;
}

static SassInst *replace_sources(Reliever *reliever, SassInst *inst, uint32_t last_block);

// A register with a chosen value in it, or with one that repeating another needs.
static SassValue copy_of(Reliever *reliever, SassValue value, uint32_t last_block, SourceLocation location) {
    SassFunction *function = reliever->function;
    Relief *relief = &reliever->values[value];
    if (relief->copy && relief->position >= reliever->block_start &&
        relief->position + (info_of(reliever, value)->kind == SASS_REGISTER ? SHARING_REACH : 0) >= reliever->position)
        return relief->copy;
    relief->position = reliever->position;
    if (relief->way == UNIFORM) {
        SassOperand copy = sass_new_values(function, SASS_REGISTER, 1);
        array_push(
            function->arena, &reliever->written,
            SASS_BUILD(function, location, SASS_MOV, .d = copy, .b = {relief->uniform, SASS_UNIFORM, .width = 1}));
        return relief->copy = copy.value;
    }
    SassInst *inst = sass_copy_inst(function, info_of(reliever, value)->definition);
    sass_for_each_result (result, inst) {
        if (!sass_has_value(result)) continue;
        Relief *each = &reliever->values[result->value];
        each->position = reliever->position;
        each->copy = result->value = sass_new_values(function, result->kind, 1).value;
    }
    array_push(function->arena, &reliever->written, replace_sources(reliever, inst, last_block));
    return relief->copy;
}

static bool is_uniform_group(const Reliever *reliever, const SassOperand *group) {
    for (unsigned i = 0; i < group->width; i++)
        if (group[i].value >= reliever->value_count || reliever->values[group[i].value].way != UNIFORM) return false;
    const Relief *low = &reliever->values[group->value];
    return group->width == 1 || (group->width == 2 && reliever->values[group[1].value].uniform == low->uniform + 1 &&
                                 info_of(reliever, low->uniform)->uniform_register % 2 == 0);
}

// In a repeated instruction, `last_block` is that of the value that it is for; otherwise it is zero.
static SassInst *replace_sources(Reliever *reliever, SassInst *inst, uint32_t last_block) {
    sass_for_each_source (source, inst) {
        if (source->kind != SASS_REGISTER || !source->value || !is_uniform_group(reliever, source)) continue;
        SassForm form;
        if (!fold(inst, source, reliever->values[source->value].uniform, &form)) continue;
        inst = sass_rebuild(reliever->function, inst, &form);
        break;
    }
    sass_for_each_source (source, inst) {
        if (!sass_has_value(source) || source->value >= reliever->value_count) continue;
        const Relief *relief = &reliever->values[source->value];
        if (relief->way || (last_block && !outlives(reliever, source, last_block)))
            source->value =
                copy_of(reliever, source->value, last_block ? last_block : relief->last_block, inst->location);
    }
    return inst;
}

static void publish_results(Reliever *reliever, const SassInst *inst) {
    sass_for_each_result (result, inst) {
        if (!sass_has_value(result) || reliever->values[result->value].way != UNIFORM) continue;
        array_push(reliever->function->arena, &reliever->written,
                   SASS_BUILD(reliever->function, inst->location, SASS_R2UR,
                              .d = {reliever->values[result->value].uniform, SASS_UNIFORM, .width = 1},
                              .a = {result->value, SASS_REGISTER, .width = 1}));
    }
}

// Definitions stay as they were, for later repeats to copy, so the instructions that change are copies too.
static void rewrite_block(Reliever *reliever, SassBlock *block) {
    SassFunction *function = reliever->function;
    uint32_t phi_count = sass_phi_count(block);
    reliever->block_start = reliever->position + 1;
    reliever->written = (SassInstArray){0};
    array_append(function->arena, &reliever->written, block->insts.items, phi_count);
    for (uint32_t i = 0; i < phi_count; i++) publish_results(reliever, block->insts.items[i]);
    for (uint32_t i = phi_count; i < block->insts.count; i++) {
        SassInst *inst = block->insts.items[i];
        reliever->position++;
        if (i + 1 == block->insts.count)
            sass_for_each_phi_source (source, block) {
                const Relief *relief = &reliever->values[source->value];
                if (relief->way) source->value = copy_of(reliever, source->value, relief->last_block, inst->location);
            }
        bool changes = false;
        sass_for_each_source (source, inst) changes |= sass_has_value(source) && reliever->values[source->value].way;
        if (changes) inst = replace_sources(reliever, sass_copy_inst(function, inst), 0);
        array_push(function->arena, &reliever->written, inst);
        publish_results(reliever, inst);
    }
    block->insts = reliever->written;
}

static void carry_out(Reliever *reliever) {
    SassFunction *function = reliever->function;
    array_for_each (value, &reliever->chosen) {
        Relief *relief = &reliever->values[*value];
        if (relief->way != UNIFORM) continue;
        SassValue uniform = sass_new_values(function, SASS_UNIFORM, 1).value;
        function->values.items[uniform].uniform_register = (uint8_t)relief->uniform;
        relief->uniform = uniform;
    }
    array_for_each (block, &function->blocks) rewrite_block(reliever, *block);
    array_for_each (block, &function->blocks)
        array_for_each (inst, &(*block)->insts) sass_note_definitions(function, *inst);
    sass_remove_dead_code(function);
}

static bool has_calls(const SassFunction *function) {
    for (uint32_t i = 0; function->callees.count && i < function->blocks.count; i++)
        array_for_each (inst, &function->blocks.items[i]->insts)
            if (sass_is_call(*inst)) return true;
    return function->calls_table || function->calls_system;
}

bool sass_relieve(SassFunction *function, const SassTarget *targets, unsigned count) {
    if (function->blocks.count == 1 || !count) return false;
    Reliever reliever = {function, arena_new_array(function->arena, Relief, function->values.count),
                         function->values.count, function->source->is_kernel && !has_calls(function)};
    survey(&reliever);
    for (unsigned i = 0; i < count; i++) {
        if (!plan(&reliever, targets[i])) continue;
        carry_out(&reliever);
        return true;
    }
    return false;
}
