// Reconvergence. Lanes that a branch has split meet again only where they are told to: BSSY notes them in a barrier,
// and BSYNC waits for them. Every block where paths meet, or that a loop is left for, may end a region. The region
// starts at its dominator, moved out of the loops that the block is not in, and is all the blocks between the two in
// order. Lanes that jump past its end leave the barrier with BREAK. A lane only ever waits for lanes at earlier blocks,
// so no shape of control flow can deadlock; a loop that may be waiting for another lane has a YIELD, which lets the
// waiters go on.
//
// A barrier belongs to the whole warp. While some lanes wait inside a region for the others, at a shuffle say, those
// may pass through other regions, which must then not have the same barrier. So a region in which lanes may wait gets
// an upper barrier that no callee has, nor any region since the warp was last together. The rest share the lower ones.
// Lanes that leave a region run on while the others still hold its barrier. So a region with leavers is placed only
// once a region without any closes around it, on a barrier that nothing else in that one has. Even so, a BSYNC does not
// wait for lanes that wait elsewhere, so no region around a BREAK or a WARPSYNC is sure to bring all its lanes
// together.
//
// The regions also show where a warp is whole, and there WARPSYNC is dropped. Linear, since at most 14 regions overlap.
#include "sass/passes.h"

enum { LIGHT_BLOCK = 5, HEAVY_WORK = 24, HOPEFUL_PASSES = 4 };

typedef struct {
    SassBlock *from, *to;
} Edge;

typedef struct {
    SassBlock *start, *end;
} Region;

typedef struct {
    uint32_t work;    // in the blocks that it dominates
    bool only_exits;  // nothing else is left to do
    bool is_doomed;   // it ends in a trap
    bool has_barrier; // which makes a warp whole
    bool may_scatter; // through a call or reduction
    bool ends_whole;
    SassBlock *start; // of the region that ends here, if every lane that starts it arrives
} BlockFacts;

typedef struct {
    SassFunction *function;
    BlockFacts *facts;
    IndexArray open_splits; // blocks whose lanes are not known to have met again
    Array(Edge) edges;      // forward edges that may pass over the current block
    Array(Region) leaky;    // regions with leavers, not yet placed
    uint32_t busy_until[SASS_CALL_BARRIER];
    int64_t last_lag;  // the last block in which lanes may fall behind a BSYNC, by a YIELD, a BREAK or a WARPSYNC
    int64_t last_wait; // and in which they may wait for others
    unsigned upper_turn, callee_barriers;
    bool table_may_wait;
} Convergence;

static bool is_unknown_call(const SassInst *inst) { return sass_clobbered_registers(inst) == SASS_RZ; }

static bool may_spin(const SassInst *inst) {
    if (!sass_is_call(inst))
        return inst->is_ordered && sass_is(inst, SASS_READS) && inst->space != IR_SPACE_LOCAL && inst->result_count &&
               inst->operands[0].value;
    return inst->op == SASS_CALL ? !inst->callee->is_compiled || inst->callee->may_spin : inst->op == SASS_CALL_TABLE;
}

static bool callee_may_lag(const SassInst *call) {
    return may_spin(call) || (call->op == SASS_CALL && call->callee->may_lag);
}

static bool callee_may_wait(const SassFunction *callee) { return !callee->is_compiled || callee->may_wait; }

static bool may_wait(const Convergence *convergence, const SassInst *inst) {
    if (inst->op == SASS_CALL) return callee_may_wait(inst->callee);
    if (inst->op == SASS_CALL_TABLE) return convergence->table_may_wait;
    return inst->op == SASS_WARPSYNC || inst->op == SASS_WARPSYNC_ALL;
}

static void survey_callees(Convergence *convergence) {
    const SassFunction *function = convergence->function;
    array_for_each (callee, &function->callees) convergence->callee_barriers |= (*callee)->barrier_mask;
    for (uint32_t i = 0; function->calls_table && i < function->module->table.count; i++)
        convergence->table_may_wait |= callee_may_wait(function->module->table.items[i]);
}

static bool never_returns(const Convergence *convergence, const SassBlock *block) {
    return convergence->facts[block->index].only_exits || convergence->facts[block->index].is_doomed;
}

static void gather_facts(Convergence *convergence) {
    for (uint32_t index = convergence->function->blocks.count; index--;) {
        SassBlock *block = convergence->function->blocks.items[index];
        BlockFacts *facts = &convergence->facts[index];
        facts->work += block->insts.count;
        array_for_each (each, &block->insts) {
            const SassInst *inst = *each;
            if (sass_is(inst, SASS_CONVERGENT) || sass_is_call(inst)) facts->work += HEAVY_WORK;
            if (inst->op >= SASS_BAR && inst->op <= SASS_BAR_II) facts->has_barrier = true;
            if (sass_is_call(inst) && (inst->op != SASS_CALL || !inst->callee->keeps_whole)) facts->may_scatter = true;
        }
        SassOp last = sass_terminator(block)->op;
        const BlockFacts *next =
            block->successors.count == 1 ? &convergence->facts[block->successors.items[0]->index] : NULL;
        facts->only_exits = block->insts.count == 1 && (last == SASS_EXIT || (next && next->only_exits));
        facts->is_doomed = last == SASS_TRAP || (next && next->is_doomed);
        unsigned ways = 0;
        array_for_each (successor, &block->successors) ways += !never_returns(convergence, *successor);
        if (ways < 2) block->is_divergent = false;
        if (index)
            convergence->facts[block->dominator->index].work +=
                facts->work + (sass_is_loop_header(block) ? HEAVY_WORK : 0);
    }
}

static SassBlock *region_start(const SassFunction *function, const SassBlock *block) {
    SassBlock *start = block->dominator;
    while (start->loop && !sass_loop_contains(start->loop, block))
        start = function->blocks.items[start->loop->first]->predecessors.items[0];
    return start;
}

// Whether the lanes may as well meet at the next block.
static bool leads_to_join(const Convergence *convergence, const SassBlock *block) {
    if (block->successors.count != 1 || block->insts.count - sass_phi_count(block) > LIGHT_BLOCK) return false;
    const SassBlock *next = block->successors.items[0];
    return next->predecessors.count > 1 && !sass_is_loop_header(next) &&
           convergence->facts[block->index].work < HEAVY_WORK;
}

static bool is_worth_breaking_for(const Convergence *convergence, const SassBlock *block) {
    return convergence->facts[block->index].work >= HEAVY_WORK ||
           (block->loop && sass_dominates(block, convergence->function->blocks.items[block->loop->last]));
}

static SassInst *barrier_inst(SassFunction *function, SassOp op, unsigned barrier, const SassBlock *block) {
    return SASS_BUILD(function, sass_terminator(block)->location, op, .d = sass_fixed(SASS_BARRIER, barrier));
}

static void add_region(SassFunction *function, Region region, unsigned barrier) {
    SassInst *set = barrier_inst(function, SASS_BSSY, barrier, region.start);
    set->target = region.end;
    sass_insert(function, region.start, region.start->insts.count - 1, set);
    uint32_t position = sass_phi_count(region.end);
    while (region.end->insts.items[position]->op == SASS_BREAK) position++;
    sass_insert(function, region.end, position, barrier_inst(function, SASS_BSYNC, barrier, region.end));
    function->barrier_mask |= 1 << barrier;
}

static bool leaves(const Convergence *convergence, Region region, const SassBlock *target) {
    return target->index > region.end->index && !never_returns(convergence, target);
}

static void add_breaks(const Convergence *convergence, Region region, unsigned barrier) {
    SassFunction *function = convergence->function;
    for (uint32_t index = region.start->index; index < region.end->index; index++) {
        SassBlock *from = function->blocks.items[index];
        array_for_each (to, &from->successors) {
            if (!leaves(convergence, region, *to)) continue;
            SassInst *leave = barrier_inst(function, SASS_BREAK, barrier, from);
            if ((*to)->predecessors.count == 1)
                sass_insert(function, *to, 0, leave);
            else
                sass_insert(function, from, from->insts.count - 1, leave);
        }
    }
}

// Whether lanes that leave for `target` may go round a loop to the region's start, with no outer region to stop them.
static bool may_come_back(Region region, const SassBlock *target, const Region *outer, unsigned outer_count) {
    const SassLoop *loop = region.start->loop;
    while (loop && !sass_loop_contains(loop, target)) loop = loop->parent;
    for (unsigned i = 0; loop && i < outer_count; i++)
        if (outer[i].start->index <= region.start->index && outer[i].end->index >= target->index &&
            sass_loop_contains(loop, outer[i].start))
            return false;
    return loop;
}

static bool any_comes_back(const Convergence *convergence, Region region, const Region *outer, unsigned outer_count) {
    for (uint32_t index = region.start->index; index < region.end->index; index++)
        array_for_each (to, &convergence->function->blocks.items[index]->successors)
            if (leaves(convergence, region, *to) && may_come_back(region, *to, outer, outer_count)) return true;
    return false;
}

// SASS_CALL_BARRIER if none is free.
static unsigned choose_barrier(Convergence *convergence, const SassBlock *start) {
    enum { FIRST_UPPER = SASS_CALL_BARRIER / 2, UPPER_COUNT = SASS_CALL_BARRIER - FIRST_UPPER };
    const SassFunction *function = convergence->function;
    if (convergence->last_wait <= start->index) {
        for (unsigned barrier = 0; barrier < (function->is_reentrant ? SASS_SCRATCH_BARRIERS : FIRST_UPPER); barrier++)
            if (convergence->busy_until[barrier] <= start->index) return barrier;
        return SASS_CALL_BARRIER;
    }
    uint32_t together_at = function->source->is_kernel ? MIN(start->index, convergence->open_splits.items[0]) : 0;
    for (unsigned i = 0; i < UPPER_COUNT && !function->is_reentrant; i++) {
        unsigned barrier = FIRST_UPPER + convergence->upper_turn++ % UPPER_COUNT;
        if (convergence->busy_until[barrier] <= together_at && !(convergence->callee_barriers >> barrier & 1))
            return barrier;
    }
    return SASS_CALL_BARRIER;
}

// Places the regions with leavers that lie in `whole`, the outer ones first.
static void place_leaky_regions(Convergence *convergence, Region whole) {
    Region placed[1 + SASS_CALL_BARRIER] = {whole};
    unsigned count = 1, tries = 0;
    while (convergence->leaky.count && array_last(&convergence->leaky).start->index >= whole.start->index) {
        Region region = convergence->leaky.items[--convergence->leaky.count];
        if (tries++ >= SASS_CALL_BARRIER || any_comes_back(convergence, region, placed, count)) continue;
        unsigned barrier = choose_barrier(convergence, whole.start);
        if (barrier == SASS_CALL_BARRIER) continue;
        add_region(convergence->function, region, barrier);
        add_breaks(convergence, region, barrier);
        convergence->busy_until[barrier] = whole.end->index;
        convergence->last_lag = whole.end->index;
        placed[count++] = region;
    }
}

static void consider_region(Convergence *convergence, SassBlock *block) {
    SassFunction *function = convergence->function;
    SassBlock *start = region_start(function, block);
    if (sass_is_loop_header(block) || (block->predecessors.count == 1 && start == block->dominator)) return;
    if (!convergence->open_splits.count || array_last(&convergence->open_splits) < start->index) return;
    if (never_returns(convergence, block) || leads_to_join(convergence, block)) return;
    while (convergence->edges.count && array_last(&convergence->edges).to->index <= block->index)
        convergence->edges.count--;
    Region region = {start, block};
    if (convergence->edges.count && array_last(&convergence->edges).from->index >= start->index) {
        // Lanes on their way out must not wait for those at the end. And a pure function may be called by a detour,
        // after which the warp is taken to be as whole as before.
        if (convergence->last_wait <= start->index && !function->is_pure && is_worth_breaking_for(convergence, block))
            array_push(function->arena, &convergence->leaky, region);
        return;
    }
    unsigned barrier = choose_barrier(convergence, start);
    if (barrier == SASS_CALL_BARRIER) return;
    add_region(function, region, barrier);
    convergence->busy_until[barrier] = block->index;
    place_leaky_regions(convergence, region);
    while (convergence->open_splits.count && array_last(&convergence->open_splits) >= start->index)
        convergence->open_splits.count--;
    if (convergence->last_lag <= start->index) convergence->facts[block->index].start = start;
}

// All calls share one barrier, so one in which lanes may wait has it only if no others can be elsewhere.
static bool can_rejoin_after(const Convergence *convergence, const SassInst *inst) {
    const SassFunction *function = convergence->function;
    if (function->is_reentrant || (inst->op != SASS_CALL && inst->op != SASS_CALL_TABLE)) return false;
    if (may_wait(convergence, inst) && (convergence->open_splits.count || !function->source->is_kernel)) return false;
    return inst->op == SASS_CALL_TABLE ||
           (!inst->callee->keeps_whole && !(inst->callee->barrier_mask >> SASS_CALL_BARRIER & 1));
}

static void note_calls_and_spins(Convergence *convergence, SassBlock *block) {
    SassFunction *function = convergence->function;
    unsigned changed = 0;
    bool spins = false;
    array_for_each (inst, &block->insts) {
        spins |= may_spin(*inst);
        if (may_wait(convergence, *inst)) convergence->last_wait = convergence->last_lag = block->index;
        (*inst)->rejoins = can_rejoin_after(convergence, *inst);
        if ((*inst)->rejoins) changed |= 1 << SASS_CALL_BARRIER;
        if (sass_is_call(*inst)) changed |= is_unknown_call(*inst) ? bits_mask(SASS_SCRATCH_BARRIERS) : 0;
        if ((*inst)->op == SASS_CALL || (*inst)->op == SASS_DETOUR) changed |= (*inst)->callee->barrier_mask;
        if (sass_is_call(*inst) && callee_may_lag(*inst)) convergence->last_lag = block->index;
    }
    function->barrier_mask |= changed;
    for (unsigned barrier = 0; changed && barrier < SASS_CALL_BARRIER; barrier++)
        if (changed >> barrier & 1) convergence->busy_until[barrier] = block->index;
    function->may_spin |= spins;
    if (!spins || !block->loop) return;
    convergence->last_lag = block->index;
    SassBlock *header = function->blocks.items[block->loop->first];
    uint32_t position = sass_phi_count(header);
    if (header->insts.items[position]->op != SASS_YIELD)
        sass_insert(function, header, position, SASS_BUILD(function, sass_terminator(block)->location, SASS_YIELD));
}

// Says whether every loop header that it took to be whole is so.
static bool spread_wholeness(Convergence *convergence, bool trusts_loops) {
    bool holds = true;
    array_for_each (each, &convergence->function->blocks) {
        SassBlock *block = *each;
        BlockFacts *facts = &convergence->facts[block->index];
        if (sass_is_loop_header(block) && !trusts_loops) block->is_whole = false;
        if (facts->start)
            block->is_whole = convergence->facts[facts->start->index].ends_whole;
        else
            array_for_each (predecessor, &block->predecessors)
                if ((*predecessor)->index < block->index)
                    block->is_whole &=
                        convergence->facts[(*predecessor)->index].ends_whole && !(*predecessor)->is_divergent;
        facts->ends_whole = (block->is_whole || facts->has_barrier) && !facts->may_scatter;
        if (!block->loop || block->loop->last != block->index || facts->ends_whole) continue;
        holds &= !block->successors.items[0]->is_whole;
        block->successors.items[0]->is_whole = false;
    }
    return holds;
}

// A __syncwarp still keeps accesses to memory in order.
static void drop_needless_syncs(SassFunction *function, SassBlock *block) {
    bool is_together = block->is_whole && function->source->is_kernel;
    uint32_t kept = 0;
    array_for_each (each, &block->insts) {
        SassInst *inst = *each;
        bool is_sync = inst->op == SASS_WARPSYNC || inst->op == SASS_WARPSYNC_ALL;
        if (is_sync && is_together && !inst->is_ordered) continue;
        if (is_sync && is_together)
            inst = SASS_BUILD(function, inst->location, SASS_NOP);
        else if (inst->op == SASS_WARPSYNC_ALL)
            is_together = true;
        else if (sass_is_call(inst))
            is_together &= inst->op == SASS_CALL && inst->callee->keeps_whole;
        block->insts.items[kept++] = inst;
    }
    block->insts.count = kept;
}

void sass_converge(SassFunction *function) {
    Convergence convergence = {function, arena_new_array(function->arena, BlockFacts, function->blocks.count),
                               .last_lag = -1, .last_wait = -1};
    survey_callees(&convergence);
    gather_facts(&convergence);
    array_for_each (each, &function->blocks) {
        SassBlock *block = *each;
        block->is_whole = true;
        if (block->index) consider_region(&convergence, block);
        note_calls_and_spins(&convergence, block);
        if (block->is_divergent || convergence.facts[block->index].may_scatter)
            array_push(function->arena, &convergence.open_splits, block->index);
        array_for_each (successor, &block->successors)
            if ((*successor)->index > block->index + 1 && !never_returns(&convergence, *successor))
                array_push(function->arena, &convergence.edges, {block, *successor});
        function->context->work += block->insts.count;
    }
    if (function->source->is_kernel)
        place_leaky_regions(&convergence, (Region){function->blocks.items[0], array_last(&function->blocks)});
    for (unsigned pass = 1; !spread_wholeness(&convergence, pass < HOPEFUL_PASSES); pass++) {
    }
    unsigned returns = 0;
    bool returns_whole = true;
    array_for_each (block, &function->blocks) {
        drop_needless_syncs(function, *block);
        if (sass_terminator(*block)->op != SASS_RET) continue;
        returns++;
        returns_whole &= convergence.facts[(*block)->index].ends_whole;
    }
    function->may_lag = convergence.last_lag >= 0;
    function->may_wait = convergence.last_wait >= 0;
    function->keeps_whole = returns_whole || !returns;
}
