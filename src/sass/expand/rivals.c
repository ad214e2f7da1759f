// Finds where lanes of a warp may be at two shuffles, votes or their like at once. One such pair can put lanes out of
// step at every other operation as far as the next barrier of the whole block, so the answer is by region: the code
// that is connected without passing a barrier. Linear: only operations that are neighbours in block order are compared.
#include "sass/expand/rivals.h"
#include "ir/uniformity.h"

bool sass_is_collective(const IrModule *module, const IrInst *inst) {
    if (inst->op != IR_ASSEMBLY) return inst->op >= IR_WARP_BARRIER && inst->op <= IR_VOTE;
    if (!(inst->flags & IR_CONVERGENT)) return false;
    SassOp op = sass_decode_machine(module, inst).op;
    return sass_is_shuffle(op) || op == SASS_MATCH || op == SASS_REDUCE || op == SASS_BAR;
}

static bool may_call_collective(const IrModule *module, const IrInst *inst) {
    const IrFunction *callee = inst->op == IR_CALL ? module->functions.items[inst->detail] : NULL;
    return callee ? ir_is_defined(callee) && callee->effects & IR_EFFECT_CONVERGES : inst->op == IR_CALL_POINTER;
}

typedef struct {
    const IrFunction *function;
    Arena *arena;
    const bool *diverges;    // found on first need
    IrBlockId *reached_from; // the latest block with an operation that leads here
    IrBlockId *first_in;     // by loop: its first block with an operation
    IrBlockId previous;      // the latest block with an operation
    IrBlockId barrier;       // and with a barrier of the whole block
    IndexArray merged;       // by region: a forest, whose roots stand for the connected regions
    uint32_t *region_of;     // by value
    bool *has_rivals;        // by region
    bool wants_all;          // that operation waits for every lane, and no barrier has come since
} Search;

static bool splits(Search *search, IrBlockId block) {
    if (!search->diverges) search->diverges = ir_find_divergence(search->function, search->arena);
    return search->diverges[ir_block(search->function, block)->end - 1];
}

static bool is_below_split(Search *search, IrBlockId block, IrBlockId other) {
    const IrFunction *function = search->function;
    for (; !ir_dominates(function, block, other); block = ir_block(function, block)->dominator) {
        IrList predecessors = ir_predecessors(function, block);
        if (predecessors.count == 1 && splits(search, predecessors.items[0])) return true;
    }
    return false;
}

static bool is_left_apart(Search *search, const IrLoop *loop) {
    for (IrBlockId block = loop->header; block < loop->end; block++) {
        IrList successors = ir_successors(search->function, block);
        for (uint32_t i = 0; i < successors.count; i++)
            if (successors.items[i] >= loop->end && splits(search, block)) return true;
    }
    return false;
}

// Whether lanes may be at an operation in this block while others are at the previous one: in the other arm of a
// branch, or because they have passed it by or left its loop sooner.
static bool rivals_previous(Search *search, IrBlockId block) {
    const IrFunction *function = search->function;
    IrBlockId previous = search->previous;
    if (search->reached_from[block] != previous)
        return is_below_split(search, block, previous) || is_below_split(search, previous, block);
    if (!search->wants_all || previous == block) return false;
    for (IrLoopId id = ir_block(function, previous)->loop; id && !ir_loop_contains(ir_loop(function, id), block);
         id = ir_loop(function, id)->parent)
        if (is_left_apart(search, ir_loop(function, id))) return true;
    return is_below_split(search, previous, block);
}

// At the end of a loop: whether lanes that pass its last operation by may be at its first on their next trip.
static bool rivals_next_trip(Search *search, IrLoopId loop) {
    IrBlockId first = search->first_in[loop];
    return first && search->wants_all && search->barrier < ir_loop(search->function, loop)->header &&
           is_below_split(search, search->previous, first);
}

static bool names_all_lanes(const IrFunction *function, const IrInst *inst) {
    IrList operands = ir_operands(function, inst);
    if (inst->op == IR_CALL || inst->op == IR_CALL_POINTER || !operands.count) return false;
    const IrInst *mask = ir_inst(function, operands.items[sass_mask_index(inst, operands.count)]);
    return mask->op == IR_CONSTANT && (uint32_t)ir_constant_bits(mask) == UINT32_MAX;
}

static void note_operation(Search *search, IrBlockId block, const IrInst *inst) {
    const IrFunction *function = search->function;
    search->reached_from[block] = search->previous = block;
    search->wants_all = names_all_lanes(function, inst);
    for (IrLoopId id = ir_block(function, block)->loop; id && !search->first_in[id]; id = ir_loop(function, id)->parent)
        search->first_in[id] = block;
}

static uint32_t root_of(Search *search, uint32_t region) {
    uint32_t *merged = search->merged.items;
    while (merged[region] != region) region = merged[region] = merged[merged[region]];
    return region;
}

// Each block starts the region of its own number, and each barrier a further one. A function's caller connects its
// ends, so only a kernel is cut.
static void find_regions(Search *search) {
    const IrFunction *function = search->function;
    ir_for_each_block (block, function) array_push(search->arena, &search->merged, block);
    ir_for_each_block (block, function) {
        uint32_t region = block;
        ir_for_each_inst (value, function, block) {
            if (function->is_kernel && ir_inst(function, value)->op == IR_BARRIER) {
                region = search->merged.count;
                array_push(search->arena, &search->merged, region);
            }
            search->region_of[value] = region;
        }
        IrList successors = ir_successors(function, block);
        for (uint32_t i = 0; i < successors.count; i++)
            search->merged.items[root_of(search, successors.items[i])] = root_of(search, region);
    }
}

static bool *rivalry_at(Search *search, IrValue value) {
    return &search->has_rivals[root_of(search, search->region_of[value])];
}

// Returns whether there are any.
static bool mark_regions(const IrModule *module, Search *search, bool *has_calls) {
    const IrFunction *function = search->function;
    bool has_any = false;
    IrValue previous = 0;
    ir_for_each_block (block, function) {
        ir_for_each_inst (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            bool is_call = may_call_collective(module, inst);
            *has_calls |= is_call;
            if (is_call || sass_is_collective(module, inst)) {
                if (!(*rivalry_at(search, value) && *rivalry_at(search, previous)) && rivals_previous(search, block))
                    has_any = *rivalry_at(search, value) = *rivalry_at(search, previous) = true;
                note_operation(search, block, inst);
                previous = value;
            } else if (inst->op == IR_BARRIER) {
                search->barrier = block;
                search->wants_all = false;
            }
        }
        IrLoopId loop = ir_block(function, block)->loop;
        if (loop && block + 1 == ir_loop(function, loop)->end && !*rivalry_at(search, previous) &&
            rivals_next_trip(search, loop))
            has_any = *rivalry_at(search, previous) = true;
        IrList successors = ir_successors(function, block);
        for (const IrBlockId *next = successors.items; next < successors.items + successors.count; next++)
            search->reached_from[*next] = MAX(search->reached_from[*next], search->reached_from[block]);
    }
    return has_any;
}

const bool *sass_find_rivals(const IrModule *module, const IrFunction *function, bool *involves_call) {
    Arena *scratch = &module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Search search = {function, scratch, .reached_from = arena_new_array(scratch, IrBlockId, function->blocks.count),
                     .first_in = arena_new_array(scratch, IrBlockId, function->loops.count + 1),
                     .region_of = arena_new_array(scratch, uint32_t, function->insts.count)};
    array_extend(scratch, &search.merged, 1);
    find_regions(&search);
    search.has_rivals = arena_new_array(scratch, bool, search.merged.count);
    bool has_calls = false, *by_value = NULL;
    if (mark_regions(module, &search, &has_calls)) {
        *involves_call |= has_calls;
        by_value = arena_new_array(&module->context->arena, bool, function->insts.count);
        for (IrValue value = 1; value < function->insts.count; value++) by_value[value] = *rivalry_at(&search, value);
    }
    arena_release(scratch, mark);
    return by_value;
}
