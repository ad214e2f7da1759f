// Analyses of a machine function: dominators, loops, dead code and liveness. As the blocks are in reverse postorder
// with each loop in one piece, none of them has to iterate. Liveness takes the two passes of Boissinot and others, "A
// Non-Iterative Data-Flow Algorithm for Computing Liveness Sets in Strict SSA Programs".
#include "sass/passes.h"

// `met` marks the blocks already known to lie below the answer, so that a join of many paths walks each block once.
static SassBlock *find_dominator(const SassBlock *block, uint32_t *met) {
    SassBlock *dominator = NULL;
    array_for_each (predecessor, &block->predecessors) {
        SassBlock *other = *predecessor;
        if (other->index >= block->index) continue;
        if (!dominator) dominator = other;
        while (other != dominator && met[other->index] != block->index) {
            SassBlock **lower = other->index > dominator->index ? &other : &dominator;
            met[(*lower)->index] = block->index;
            *lower = (*lower)->dominator;
        }
    }
    return dominator;
}

static void number_dominator_tree(SassFunction *function) {
    SassBlock **blocks = function->blocks.items;
    uint32_t *sizes = arena_new_array(function->arena, uint32_t, function->blocks.count);
    for (uint32_t i = function->blocks.count; --i;) sizes[blocks[i]->dominator->index] += sizes[i] + 1;
    blocks[0]->tree_first = 0;
    blocks[0]->tree_end = 1;
    for (uint32_t i = 1; i < function->blocks.count; i++) { // tree_end grows as each child takes its range
        blocks[i]->tree_first = blocks[i]->dominator->tree_end;
        blocks[i]->tree_end = blocks[i]->tree_first + 1;
        blocks[i]->dominator->tree_end += sizes[i] + 1;
    }
}

static void guess_weight(SassBlock *block) {
    bool is_cold = block->index != 0;
    array_for_each (predecessor, &block->predecessors)
        if ((*predecessor)->index < block->index && !(*predecessor)->is_cold) is_cold = false;
    block->is_cold |= is_cold;
    unsigned depth = block->loop ? MIN(block->loop->depth, 6) : 0;
    block->weight = (block->is_cold ? 1U : 64U) << (3 * depth);
}

void sass_analyze_flow(SassFunction *function) {
    for (uint32_t i = 0; i < function->blocks.count; i++) function->blocks.items[i]->index = i;
    uint32_t *met = arena_new_array(function->arena, uint32_t, function->blocks.count);
    SassLoop *loop = NULL;
    array_for_each (each, &function->blocks) {
        SassBlock *block = *each;
        while (loop && loop->last < block->index) loop = loop->parent;
        if (block->predecessors.count == 2 && block->predecessors.items[1]->index >= block->index) {
            SassLoop inner = {block->index, block->predecessors.items[1]->index, loop, loop ? loop->depth + 1 : 1};
            loop = arena_copy(function->arena, &inner, sizeof(inner));
        }
        block->loop = loop;
        block->dominator = find_dominator(block, met);
        guess_weight(block);
    }
    number_dominator_tree(function);
}

static bool has_used_result(const SassFunction *function, const SassInst *inst) {
    sass_for_each_result (result, inst)
        if (sass_has_value(result) && function->values.items[result->value].uses) return true;
    return false;
}

// Counts the uses by `root`, and by whatever was passed over as unused and is needed after all.
static void count_uses(SassFunction *function, SassInst *root, SassInstArray *pending) {
    SassValueInfo *infos = function->values.items;
    for (SassInst *inst = root; inst; inst = pending->count ? array_pop(pending) : NULL)
        sass_for_each_source (source, inst) {
            if (!sass_has_value(source)) continue;
            SassValueInfo *info = &infos[source->value];
            info->uses++;
            if (!info->is_passed_over) continue;
            array_push(function->arena, pending, info->definition);
            sass_for_each_result (result, info->definition)
                if (sass_has_value(result)) infos[result->value].is_passed_over = false;
        }
}

static bool is_needed(const SassFunction *function, const SassInst *inst) {
    return has_used_result(function, inst) || sass_has_effect(inst);
}

// Going backwards, all uses of a value are met before it but those by the phis of a loop. Says whether all of the block
// was found to be needed.
static bool sweep(SassFunction *function, const SassBlock *block, SassInstArray *pending) {
    bool is_all_needed = true;
    for (uint32_t i = block->insts.count; i--;) {
        SassInst *inst = block->insts.items[i];
        bool needed = is_needed(function, inst);
        sass_for_each_result (result, inst) {
            if (!sass_has_value(result)) continue;
            function->values.items[result->value].block = block->index;
            function->values.items[result->value].is_passed_over = !needed;
        }
        if (needed) count_uses(function, inst, pending);
        is_all_needed &= needed;
    }
    function->context->work += block->insts.count;
    return is_all_needed;
}

void sass_remove_dead_code(SassFunction *function) {
    array_for_each (info, &function->values) info->uses = info->is_passed_over = 0;
    SassInstArray pending = {0};
    SassBlockArray doubtful = {0};
    for (uint32_t index = function->blocks.count; index--;)
        if (!sweep(function, function->blocks.items[index], &pending))
            array_push(function->arena, &doubtful, function->blocks.items[index]);
    array_for_each (block, &doubtful) {
        uint32_t kept = 0;
        array_for_each (inst, &(*block)->insts)
            if (is_needed(function, *inst)) (*block)->insts.items[kept++] = *inst;
        (*block)->insts.count = kept;
    }
}

void sass_live_out(const SassBlock *block, SassValueSet *live) {
    live->count = 0;
    array_for_each (successor, &block->successors) {
        const IndexArray *values = &(*successor)->live_in;
        if (live->count) {
            array_for_each (value, values) sass_set_add(live, *value);
        } else {
            for (uint32_t i = 0; i < values->count; i++) live->positions[live->members[i] = values->items[i]] = i;
            live->count = values->count;
        }
        for (SassInst **phi = (*successor)->insts.items; (*phi)->op == SASS_PHI; phi++) {
            const SassOperand *source = &(*phi)->operands[1 + block->phi_index];
            if (sass_has_value(source)) sass_set_add(live, source->value);
        }
    }
}

// What is live at a loop's header is live throughout the loop.
static void spread_over_loops(SassFunction *function, SassValueSet *live) {
    array_for_each (each, &function->blocks) {
        SassBlock *block = *each;
        const SassLoop *loop = sass_is_loop_header(block) ? block->loop->parent : block->loop;
        if (!loop) continue;
        live->count = 0;
        array_for_each (value, &block->live_in) sass_set_add(live, *value);
        const IndexArray *carried = &function->blocks.items[loop->first]->live_in;
        array_for_each (value, carried)
            if (!sass_set_has(live, *value)) array_push(function->arena, &block->live_in, *value);
        function->context->work += carried->count / 8;
    }
}

void sass_find_live_values(SassFunction *function) {
    SassValueSet live = sass_new_set(function);
    array_for_each (block, &function->blocks) (*block)->live_in.count = 0;
    for (uint32_t index = function->blocks.count; --index;) {
        SassBlock *block = function->blocks.items[index];
        sass_live_out(block, &live);
        for (uint32_t i = block->insts.count; i--;) {
            const SassInst *inst = block->insts.items[i];
            sass_for_each_result (result, inst)
                if (sass_has_value(result)) sass_set_remove(&live, result->value);
            if (inst->op == SASS_PHI) continue;
            sass_for_each_source (source, inst)
                if (sass_has_value(source)) sass_set_add(&live, source->value);
        }
        array_append(function->arena, &block->live_in, live.members, live.count);
        function->context->work += block->insts.count + live.count / 8;
    }
    spread_over_loops(function, &live);
}

// Moves `live`, and its number of general registers, from after an instruction to before it. Gives the most that the
// instruction itself has in use.
static uint32_t step_back(SassInst *inst, SassValueSet *live, uint32_t *count) {
    uint32_t after = *count;
    sass_for_each_result (result, inst) {
        if (!sass_has_value(result)) continue;
        result->is_last = !sass_set_remove(live, result->value);
        if (result->kind != SASS_REGISTER) continue;
        if (result->is_last)
            after++;
        else
            --*count;
    }
    if (inst->op == SASS_PHI) return after;
    after += (uint32_t)sass_scratch_registers(inst);
    if (sass_is_call(inst) && sass_clobbered_registers(inst) != SASS_RZ)
        after = MAX(after, *count + sass_clobbered_registers(inst) - 1);
    sass_for_each_source (source, inst) source->is_last = sass_has_value(source) && !sass_set_has(live, source->value);
    sass_for_each_source (source, inst)
        if (source->is_last && sass_set_add(live, source->value)) *count += source->kind == SASS_REGISTER;
    return MAX(after, *count);
}

uint32_t sass_measure_pressure(SassFunction *function) {
    ArenaMark mark = arena_mark(function->arena);
    SassValueSet live = sass_new_set(function);
    uint32_t highest = 0;
    array_for_each (each, &function->blocks) {
        SassBlock *block = *each;
        sass_live_out(block, &live);
        uint32_t count = 0;
        for (uint32_t i = 0; i < live.count; i++)
            count += function->values.items[live.members[i]].kind == SASS_REGISTER;
        block->pressure = count;
        for (uint32_t i = block->insts.count; i--;) {
            uint32_t pressure = step_back(block->insts.items[i], &live, &count);
            block->pressure = MAX(block->pressure, pressure);
        }
        highest = MAX(highest, block->pressure);
        function->context->work += block->insts.count + live.count / 8;
    }
    arena_release(function->arena, mark);
    return highest;
}
