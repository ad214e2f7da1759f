// Shortening lives within a crowded block. A value that is cheap to make, from others that are still alive, need not
// wait in a register for a distant use: it is made there instead. That is free where it has only one use, and otherwise
// is done only in blocks that would spill.
#include "sass/passes.h"

enum { LONG_WAIT = 32 };

typedef struct {
    uint32_t touched; // the position of its definition, or of its latest use
    uint32_t end;     // of its last use, if that is in this block
    SassValue latest; // its copy
} Life;

typedef struct {
    SassFunction *function;
    Life *lives;
    uint32_t value_count;
    uint32_t start, position; // counted through all blocks
    bool repeats;
} Shortener;

static bool can_make_again(const Shortener *shortener, SassValue value) {
    const SassValueInfo *info = &shortener->function->values.items[value];
    const SassInst *inst = info->definition;
    const Life *life = &shortener->lives[value];
    if (life->touched < shortener->start || life->touched + LONG_WAIT > shortener->position) return false;
    if (life->end < shortener->start || (info->uses > 1 && !shortener->repeats)) return false;
    if (inst->result_count != 1 || !sass_ops[inst->op].opcode || sass_ops[inst->op].unit > SASS_UNIT_MULTIPLY)
        return false;
    sass_for_each_source (source, inst) {
        if (!sass_has_value(source)) continue;
        if (source->kind != SASS_REGISTER || source->value >= shortener->value_count) return false;
        const Life *other = &shortener->lives[source->value];
        if (other->latest || (other->end >= shortener->start && other->end < shortener->position)) return false;
    }
    return !sass_operand(inst, SASS_SLOT_GUARD);
}

// Says whether it changed anything.
static bool shorten_block(Shortener *shortener, SassBlock *block) {
    SassFunction *function = shortener->function;
    shortener->start = ++shortener->position;
    for (uint32_t i = sass_phi_count(block); i < block->insts.count; i++)
        sass_for_each_source (source, block->insts.items[i])
            if (source->is_last) shortener->lives[source->value].end = shortener->start + i;
    SassInstArray written = {0};
    array_for_each (each, &block->insts) {
        SassInst *inst = *each;
        sass_for_each_source (source, inst) {
            if (source->kind != SASS_REGISTER || !source->value || inst->op == SASS_PHI) continue;
            Life *life = &shortener->lives[source->value];
            if (life->touched < shortener->start) continue;
            if (can_make_again(shortener, source->value)) {
                SassInst *copy = sass_copy_inst(function, function->values.items[source->value].definition);
                life->latest = copy->operands[0].value = sass_new_values(function, SASS_REGISTER, 1).value;
                sass_note_definitions(function, copy);
                array_push(function->arena, &written, copy);
            }
            life->touched = shortener->position;
            if (life->latest) source->value = life->latest;
        }
        sass_for_each_result (result, inst)
            if (sass_has_value(result)) shortener->lives[result->value].touched = shortener->position;
        array_push(function->arena, &written, inst);
        shortener->position++;
    }
    function->context->work += written.count;
    bool changed = written.count > block->insts.count;
    block->insts = written;
    return changed;
}

bool sass_shorten_lives(SassFunction *function, uint32_t crowded) {
    Shortener shortener = {function, arena_new_array(function->arena, Life, function->values.count),
                           function->values.count};
    bool changed = false;
    array_for_each (block, &function->blocks) {
        shortener.repeats = (*block)->pressure >= function->register_limit;
        if ((*block)->pressure > crowded) changed |= shorten_block(&shortener, *block);
    }
    if (changed) sass_remove_dead_code(function);
    return changed;
}
