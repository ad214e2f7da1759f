// Scheduling: list scheduling of each stretch between pinned instructions, within a sliding window, so that it is
// linear. An instruction's deadline is its own position, or earlier if a later one would have to wait for it. Of those
// that are ready, the one with the first deadline goes next. So loads rise, and what need not move keeps the source's
// order.
//
// Pressure is bounded by a profile: what it would be after each remaining instruction, if they all kept their order.
// The first of them, the frontier, may always go. Another may go only if the profile up to its place then stays within
// the budget. So a block that fitted the budget still does, whatever was started early.
#include "sass/passes.h"
#include "sass/sm90/timing.h"

enum {
    WINDOW = 256,
    HORIZON = 48,     // how much later than the frontier's a deadline may be, to be worth a register
    NEAR_RESERVE = 3, // registers that loads from nearby memory leave for the arithmetic between them
    FAR_LEAD = 200,   // a deadline so far before an instruction's place comes from a load from afar
    ADDRESS_RESERVE = 4,
    ALIAS_QUERIES = 8,      // how many stores an access may pass
    SPILL_SLACK = 4,        // registers to schedule with where values are spilled anyway
    GAP_SHARE = 16,         // the part of the registers that is left for the gaps between groups
    SPILLED_LOAD_SHARE = 6, // the part of the registers that loads may have in flight at the price of more spills
    PREDICATE_BUDGET = 7,
    FILES = 3,
    URGENT = INT32_MIN / 2,
    HIGHEST_LEVEL = INT16_MAX / 2, // of the profile; an instruction that has gone is at its negative
};

typedef struct {
    uint32_t to, next, latency;
} Edge;

typedef struct {
    SassInst *inst;
    uint32_t edges, blockers;
    uint32_t tracked; // a mask of its sources that count towards pressure, each value once
    int32_t deadline, earliest;
    bool is_done, is_refused;
} Node;

typedef struct {
    uint32_t node, previous;
} Use;

typedef struct {
    uint32_t node;      // its definition, as a number in the whole function
    uint32_t uses_left; // instructions
    uint32_t last_use;  // of those, as an index into `uses`
    SassValue heir;     // the value that will want its register
    int32_t ready_at;
    bool dies;
} Tracked;

typedef Array(uint64_t) Heap; // of a key in the high half and a node in the low

// The accesses to one space that later ones may have to follow.
typedef struct {
    IndexArray writes, reads;
} Accesses;

enum { SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACES };

typedef struct {
    SassFunction *function;
    Arena *arena;
    int32_t budget[FILES], live[FILES];
    bool spills; // somewhere in the function
    Tracked *values;
    uint32_t base; // the number of this stretch's first node
    Array(Node) nodes;
    Array(Edge) edges;
    Array(Use) uses;
    Array(int16_t) profiles[FILES]; // by node
    Accesses accesses[SPACES];
    IndexArray convergent;
    uint32_t last_ordered; // plus one
    Heap ready, waiting, refused;
    uint32_t frontier;
    int32_t time, pipe_free_at[SASS_UNIT_COUNT];
    SassEstimate estimate;
} Scheduler;

static void heap_push(Arena *arena, Heap *heap, int32_t key, uint32_t node) {
    uint64_t entry = map_pair_key((uint32_t)key + 0x80000000U, node);
    array_push(arena, heap, entry);
    uint32_t at = heap->count - 1;
    for (; at && heap->items[(at - 1) / 2] > entry; at = (at - 1) / 2) heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = entry;
}

static uint32_t heap_pop(Heap *heap) {
    uint64_t top = heap->items[0], entry = array_pop(heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (heap->items[child] >= entry) break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = entry;
    return (uint32_t)top;
}

static Node *heap_top(const Scheduler *scheduler, const Heap *heap) {
    return &scheduler->nodes.items[(uint32_t)heap->items[0]];
}

static void add_edge(Scheduler *scheduler, uint32_t from, uint32_t to, uint32_t latency) {
    Node *nodes = scheduler->nodes.items;
    array_push(scheduler->arena, &scheduler->edges, {to, nodes[from].edges, latency});
    nodes[from].edges = scheduler->edges.count - 1;
    nodes[to].blockers++;
}

static int32_t access_size(const SassInst *inst) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 8, 16, 0};
    return inst->op >= SASS_LDS && inst->op <= SASS_ST ? sizes[sass_field(inst->bits, 73, 3)] : 0;
}

static bool are_apart(const SassInst *first, const SassInst *second) {
    int32_t first_size = access_size(first), second_size = access_size(second);
    if (!first_size || !second_size || first->space != second->space) return false;
    const SassOperand *a = first->operands + first->result_count, *b = second->operands + second->result_count;
    if (a->value != b->value || a->reg != b->reg || (a->width == 2 && a[1].value != b[1].value)) return false;
    return first->offset + first_size <= second->offset || second->offset + second_size <= first->offset;
}

// Writes keep their order, so following one is following all before it.
static void order_access(Scheduler *scheduler, Accesses *accesses, uint32_t node, bool writes) {
    const Node *nodes = scheduler->nodes.items;
    uint32_t count = accesses->writes.count;
    for (unsigned asked = 0; count && !writes && asked < ALIAS_QUERIES; asked++, count--)
        if (!are_apart(nodes[accesses->writes.items[count - 1]].inst, nodes[node].inst)) break;
    if (count) add_edge(scheduler, accesses->writes.items[count - 1], node, 1);
    if (writes) {
        array_for_each (read, &accesses->reads) add_edge(scheduler, *read, node, 1);
        accesses->reads.count = 0;
    }
    array_push(scheduler->arena, writes ? &accesses->writes : &accesses->reads, node);
}

static void order_effects(Scheduler *scheduler, uint32_t node) {
    static const uint8_t spaces[] = {[IR_SPACE_GENERIC] = 7,
                                     [IR_SPACE_GLOBAL] = 1 << SPACE_GLOBAL,
                                     [IR_SPACE_SHARED] = 1 << SPACE_SHARED,
                                     [IR_SPACE_LOCAL] = 1 << SPACE_LOCAL,
                                     [IR_SPACE_PARAMETER] = 0};
    const SassInst *inst = scheduler->nodes.items[node].inst;
    bool is_ordered = inst->is_ordered || sass_is(inst, SASS_ORDERED);
    if ((is_ordered || sass_is(inst, SASS_CONVERGENT)) && scheduler->last_ordered)
        add_edge(scheduler, scheduler->last_ordered - 1, node, 1);
    if (is_ordered) {
        array_for_each (earlier, &scheduler->convergent) add_edge(scheduler, *earlier, node, 1);
        scheduler->convergent.count = 0;
        scheduler->last_ordered = node + 1;
    } else if (sass_is(inst, SASS_CONVERGENT)) {
        array_push(scheduler->arena, &scheduler->convergent, node);
    }
    unsigned touched = sass_is(inst, SASS_ORDERED)                          ? 7
                       : sass_is(inst, SASS_UPDATES) && !inst->is_invariant ? spaces[inst->space]
                                                                            : 0;
    for (unsigned space = 0; touched >> space; space++)
        if (touched >> space & 1)
            order_access(scheduler, &scheduler->accesses[space], node, is_ordered || sass_is(inst, SASS_WRITES));
}

// Follows the pressure through an instruction in its original place.
static void track_pressure(Scheduler *scheduler, const SassInst *inst, int32_t *live) {
    sass_for_each_source (source, inst) {
        if (!source->is_last || !sass_has_value(source) || inst->op == SASS_PHI ||
            scheduler->values[source->value].dies)
            continue;
        scheduler->values[source->value].dies = true;
        live[source->kind - SASS_REGISTER]--;
    }
    sass_for_each_result (result, inst)
        if (sass_has_value(result) && !result->is_last) live[result->kind - SASS_REGISTER]++;
}

static void add_dependences(Scheduler *scheduler, uint32_t node) {
    const SassInst *inst = scheduler->nodes.items[node].inst;
    unsigned unit = sass_ops[inst->op].unit;
    sass_for_each_source (source, inst) {
        if (!sass_has_value(source)) continue;
        Tracked *value = &scheduler->values[source->value];
        if (!value->uses_left || scheduler->uses.items[value->last_use].node != node) {
            array_push(scheduler->arena, &scheduler->uses, {node, value->last_use});
            value->last_use = scheduler->uses.count - 1;
            value->uses_left++;
            scheduler->nodes.items[node].tracked |= 1U << (source - inst->operands);
        }
        if (value->node >= scheduler->base) {
            uint32_t definition = value->node - scheduler->base;
            add_edge(scheduler, definition, node,
                     sass_latency(sass_ops[scheduler->nodes.items[definition].inst->op].unit, unit, source));
        } else {
            scheduler->nodes.items[node].earliest = MAX(scheduler->nodes.items[node].earliest, value->ready_at);
        }
        if (value->heir && scheduler->values[value->heir].node > scheduler->base + node)
            add_edge(scheduler, node, scheduler->values[value->heir].node - scheduler->base, 1);
    }
    if (inst->is_ordered || sass_is(inst, SASS_UPDATES | SASS_ORDERED | SASS_CONVERGENT))
        order_effects(scheduler, node);
}

// The pinned instruction after the stretch only sets deadlines.
static void set_deadlines(Scheduler *scheduler, const SassInst *pinned) {
    Node *nodes = scheduler->nodes.items;
    sass_for_each_source (source, pinned) {
        if (!sass_has_value(source) || scheduler->values[source->value].node < scheduler->base) continue;
        Node *node = &nodes[scheduler->values[source->value].node - scheduler->base];
        int32_t latency = (int32_t)sass_latency(sass_ops[node->inst->op].unit, SASS_UNIT_CONTROL, source);
        node->deadline = MIN(node->deadline, (int32_t)scheduler->nodes.count - latency);
    }
    for (uint32_t i = scheduler->nodes.count; i--;)
        for (const Edge *edge = &scheduler->edges.items[nodes[i].edges]; edge->latency;
             edge = &scheduler->edges.items[edge->next])
            nodes[i].deadline = MIN(nodes[i].deadline, nodes[edge->to].deadline - (int32_t)edge->latency);
}

static void build_graph(Scheduler *scheduler, SassInst **insts, uint32_t count) {
    scheduler->nodes.count = scheduler->edges.count = scheduler->uses.count = 0;
    scheduler->convergent.count = scheduler->last_ordered = 0;
    for (unsigned space = 0; space < SPACES; space++)
        scheduler->accesses[space].reads.count = scheduler->accesses[space].writes.count = 0;
    array_reserve(scheduler->arena, &scheduler->nodes, count);
    array_reserve(scheduler->arena, &scheduler->edges, 2 * count);
    array_extend(scheduler->arena, &scheduler->edges, 1);
    for (unsigned file = 0; file < FILES; file++) array_reserve(scheduler->arena, &scheduler->profiles[file], count);
    for (uint32_t i = 0; i < count; i++) {
        array_push(scheduler->arena, &scheduler->nodes, {insts[i], .deadline = (int32_t)i});
        sass_for_each_result (result, insts[i])
            if (sass_has_value(result)) scheduler->values[result->value].node = scheduler->base + i;
        const SassOperand *last = &insts[i]->operands[insts[i]->operand_count - 1];
        if (insts[i]->result_count && last->slot == SASS_SLOT_KEEP && last->is_last)
            scheduler->values[last->value].heir = insts[i]->operands[0].value;
    }
    int32_t live[FILES] = {scheduler->live[0], scheduler->live[1], scheduler->live[2]};
    for (uint32_t i = 0; i < count; i++) {
        add_dependences(scheduler, i);
        track_pressure(scheduler, insts[i], live);
        int32_t brief[FILES] = {sass_scratch_registers(insts[i])};
        sass_for_each_result (result, insts[i])
            if (result->is_last) brief[result->kind - SASS_REGISTER]++;
        for (unsigned file = 0; file < FILES; file++)
            scheduler->profiles[file].items[i] = (int16_t)MIN(live[file] + brief[file], HIGHEST_LEVEL);
    }
    set_deadlines(scheduler, insts[count]);
}

// By how many registers of each file the instruction would raise the pressure now.
static void find_growth(const Scheduler *scheduler, const Node *node, int32_t *growth) {
    sass_for_each_result (result, node->inst)
        if (sass_has_value(result)) growth[result->kind - SASS_REGISTER]++;
    for (uint32_t mask = node->tracked; mask; mask &= mask - 1) {
        const SassOperand *source = &node->inst->operands[bits_trailing_zeros(mask)];
        const Tracked *value = &scheduler->values[source->value];
        if (value->dies && value->uses_left == 1) growth[source->kind - SASS_REGISTER]--;
    }
}

static bool is_spilling(const Scheduler *scheduler) { return scheduler->live[0] > scheduler->budget[0] + SPILL_SLACK; }

// Whether it is a load from afar, or leads to one.
static bool is_pressing(const Scheduler *scheduler, uint32_t index) {
    return scheduler->nodes.items[index].deadline + FAR_LEAD < (int32_t)index;
}

// How many general registers may be in use if the instruction goes early. Loads from afar have the first claim, so the
// address of one is made early only if there is room for its result too. Where values spill anyway, such a load is
// worth spilling another for.
static int32_t budget_for(const Scheduler *scheduler, uint32_t index) {
    unsigned unit = sass_ops[scheduler->nodes.items[index].inst->op].unit;
    int32_t budget = scheduler->budget[0];
    if (!is_pressing(scheduler, index)) return budget - (unit == SASS_UNIT_NEAR ? NEAR_RESERVE : 0);
    if (scheduler->spills) budget = MAX(budget, scheduler->profiles[0].items[index] + budget / SPILLED_LOAD_SHARE);
    return budget - (unit == SASS_UNIT_FAR ? 0 : ADDRESS_RESERVE);
}

// Loads from afar that are needed sooner have the first claim to registers, even while their addresses are not ready.
static int32_t owed_to_earlier_loads(const Scheduler *scheduler, uint32_t index) {
    const Node *nodes = scheduler->nodes.items;
    int32_t owed = 0;
    if (sass_ops[nodes[index].inst->op].unit != SASS_UNIT_FAR) return 0;
    for (uint32_t i = scheduler->frontier; i < index; i++)
        if (!nodes[i].is_done && sass_ops[nodes[i].inst->op].unit == SASS_UNIT_FAR) owed += nodes[i].inst->result_count;
    return owed;
}

static bool fits(const Scheduler *scheduler, uint32_t index) {
    if (index == scheduler->frontier) return true;
    const Node *node = &scheduler->nodes.items[index];
    int32_t growth[FILES] = {0}, scratch = sass_scratch_registers(node->inst);
    find_growth(scheduler, node, growth);
    if (scratch && scheduler->live[0] + scratch > scheduler->budget[0]) return false;
    for (unsigned file = 0; file < FILES; file++) {
        if (growth[file] <= 0) continue;
        if (node->deadline > scheduler->nodes.items[scheduler->frontier].deadline + HORIZON) return false;
        if (!file && is_spilling(scheduler) && index <= scheduler->frontier + 2 * SPILL_SLACK) continue;
        int32_t room = (file ? scheduler->budget[file] : budget_for(scheduler, index)) - growth[file];
        if (scheduler->live[file] + (file ? 0 : owed_to_earlier_loads(scheduler, index)) > room) return false;
        for (uint32_t i = scheduler->frontier; i < index; i++)
            if (scheduler->profiles[file].items[i] > room) return false;
    }
    return true;
}

static void shift_profile(Scheduler *scheduler, unsigned file, uint32_t first, uint32_t end, int32_t change) {
    int16_t *levels = scheduler->profiles[file].items;
    end = MIN(end, scheduler->frontier + WINDOW);
    for (uint32_t i = first; i < end && change; i++) levels[i] = (int16_t)(levels[i] + change);
}

// The results now live from here, and a source that this was the last to use lives only until its other users.
static void account(Scheduler *scheduler, uint32_t index) {
    const Node *nodes = scheduler->nodes.items;
    const SassInst *inst = nodes[index].inst;
    int32_t growth[FILES] = {0};
    for (uint32_t mask = nodes[index].tracked; mask; mask &= mask - 1) {
        const SassOperand *source = &inst->operands[bits_trailing_zeros(mask)];
        Tracked *value = &scheduler->values[source->value];
        const Use *uses = scheduler->uses.items;
        if (!--value->uses_left) {
            if (value->dies) growth[source->kind - SASS_REGISTER]--;
        } else if (value->dies && uses[value->last_use].node == index) {
            while (nodes[uses[value->last_use].node].is_done) value->last_use = uses[value->last_use].previous;
            uint32_t first = MAX(uses[value->last_use].node, scheduler->frontier);
            shift_profile(scheduler, source->kind - SASS_REGISTER, first, index, -1);
        }
    }
    sass_for_each_source (source, inst)
        source->is_last = sass_has_value(source) && scheduler->values[source->value].dies &&
                          !scheduler->values[source->value].uses_left;
    sass_for_each_source (source, inst)
        if (source->is_last) scheduler->values[source->value].dies = false;
    sass_for_each_result (result, inst)
        if (sass_has_value(result) && !result->is_last) growth[result->kind - SASS_REGISTER]++;
    for (unsigned file = 0; file < FILES; file++) {
        scheduler->live[file] += growth[file];
        shift_profile(scheduler, file, scheduler->frontier, index, growth[file]);
        scheduler->profiles[file].items[index] = -HIGHEST_LEVEL;
    }
}

static void release(Scheduler *scheduler, uint32_t index) {
    const Node *node = &scheduler->nodes.items[index];
    if (node->earliest <= scheduler->time)
        heap_push(scheduler->arena, &scheduler->ready, node->deadline, index);
    else
        heap_push(scheduler->arena, &scheduler->waiting, node->earliest, index);
}

// Where values are being spilled, an instruction that needs no further register goes as soon as it can, from however
// far: its sources are at hand now, and would have to be spilled until its turn.
static void hasten(Scheduler *scheduler, uint32_t index) {
    Node *node = &scheduler->nodes.items[index];
    if (node->blockers || node->is_done || node->deadline == URGENT) return;
    int32_t growth[FILES] = {0};
    find_growth(scheduler, node, growth);
    if (growth[0] > 0 || growth[1] > 0) return;
    node->deadline = URGENT;
    release(scheduler, index);
}

static void hasten_neighbours(Scheduler *scheduler, const Node *node) {
    sass_for_each_source (source, node->inst) {
        if (!sass_has_value(source)) continue;
        const Tracked *value = &scheduler->values[source->value];
        if (value->dies && value->uses_left == 1) hasten(scheduler, scheduler->uses.items[value->last_use].node);
    }
    for (const Edge *edge = &scheduler->edges.items[node->edges]; edge->latency;
         edge = &scheduler->edges.items[edge->next])
        hasten(scheduler, edge->to);
}

static void advance_frontier(Scheduler *scheduler) {
    Node *nodes = scheduler->nodes.items;
    uint32_t count = scheduler->nodes.count;
    for (; scheduler->frontier < count && nodes[scheduler->frontier].is_done; scheduler->frontier++) {
        uint32_t entering = scheduler->frontier + WINDOW;
        if (entering < count && !nodes[entering].blockers) release(scheduler, entering);
    }
    if (scheduler->frontier == count || !nodes[scheduler->frontier].is_refused) return;
    nodes[scheduler->frontier].is_refused = false;
    release(scheduler, scheduler->frontier);
}

static void issue(Scheduler *scheduler, uint32_t index) {
    Node *nodes = scheduler->nodes.items;
    const SassTiming *timing = &sass_timings[sass_ops[nodes[index].inst->op].unit];
    int32_t time = MAX(scheduler->time, scheduler->pipe_free_at[timing->pipe]);
    scheduler->time = time + 1;
    scheduler->pipe_free_at[timing->pipe] = time + timing->interval;
    nodes[index].is_done = true;
    nodes[index].is_refused = false;
    account(scheduler, index);
    sass_for_each_result (result, nodes[index].inst)
        if (sass_has_value(result)) scheduler->values[result->value].ready_at = time + timing->to_other;
    for (const Edge *edge = &scheduler->edges.items[nodes[index].edges]; edge->latency;
         edge = &scheduler->edges.items[edge->next]) {
        Node *next = &nodes[edge->to];
        next->earliest = MAX(next->earliest, time + (int32_t)edge->latency);
        if (!--next->blockers && edge->to < scheduler->frontier + WINDOW) release(scheduler, edge->to);
    }
    if (is_spilling(scheduler)) hasten_neighbours(scheduler, &nodes[index]);
    advance_frontier(scheduler);
}

// The most urgent of those refused before gets another chance at each step.
static void reconsider(Scheduler *scheduler) {
    Heap *refused = &scheduler->refused;
    while (refused->count && !heap_top(scheduler, refused)->is_refused) heap_pop(refused);
    if (!refused->count || !fits(scheduler, (uint32_t)refused->items[0])) return;
    heap_top(scheduler, refused)->is_refused = false;
    release(scheduler, heap_pop(refused));
}

static uint32_t pick(Scheduler *scheduler) {
    reconsider(scheduler);
    for (;;) {
        if (!scheduler->ready.count)
            scheduler->time = MAX(scheduler->time, heap_top(scheduler, &scheduler->waiting)->earliest);
        while (scheduler->waiting.count && heap_top(scheduler, &scheduler->waiting)->earliest <= scheduler->time)
            release(scheduler, heap_pop(&scheduler->waiting));
        uint32_t index = heap_pop(&scheduler->ready);
        if (scheduler->nodes.items[index].is_done) continue; // it was hastened
        if (fits(scheduler, index)) return index;
        scheduler->nodes.items[index].is_refused = true;
        scheduler->estimate.is_starved |= is_pressing(scheduler, index);
        heap_push(scheduler->arena, &scheduler->refused, scheduler->nodes.items[index].deadline, index);
    }
}

static void schedule_stretch(Scheduler *scheduler, SassInst **insts, uint32_t count) {
    build_graph(scheduler, insts, count);
    scheduler->frontier = scheduler->refused.count = scheduler->ready.count = scheduler->waiting.count = 0;
    for (uint32_t i = 0; i < MIN(count, WINDOW); i++)
        if (!scheduler->nodes.items[i].blockers) release(scheduler, i);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = pick(scheduler);
        insts[i] = scheduler->nodes.items[index].inst;
        issue(scheduler, index);
    }
    scheduler->base += count;
}

static void schedule_block(Scheduler *scheduler, SassBlock *block) {
    memset(scheduler->live, 0, sizeof(scheduler->live));
    array_for_each (value, &block->live_in)
        scheduler->live[scheduler->function->values.items[*value].kind - SASS_REGISTER]++;
    SassInst **insts = block->insts.items;
    int32_t start = scheduler->time;
    for (uint32_t first = 0, end = 0; end < block->insts.count; end++) {
        SassInst *pinned = insts[end];
        if (!sass_is(pinned, SASS_PINNED)) continue;
        if (end > first) schedule_stretch(scheduler, insts + first, end - first);
        track_pressure(scheduler, pinned, scheduler->live);
        sass_for_each_source (source, pinned)
            if (source->is_last) scheduler->values[source->value].dies = false;
        if (pinned->op == SASS_PHI && sass_is_loop_header(block) && sass_has_value(&pinned->operands[2]))
            scheduler->values[pinned->operands[0].value].heir = pinned->operands[2].value;
        first = end + 1;
    }
    scheduler->estimate.cycles += (uint64_t)block->weight * (uint32_t)(scheduler->time - start);
    scheduler->estimate.insts += (uint64_t)block->weight * block->insts.count;
    scheduler->function->context->work += block->insts.count;
}

SassEstimate sass_schedule(SassFunction *function, uint32_t goal) {
    uint32_t budget = goal - 1 - goal / GAP_SHARE;
    ArenaMark mark = arena_mark(function->arena);
    Scheduler scheduler = {function,
                           function->arena,
                           {(int32_t)budget, PREDICATE_BUDGET, SASS_URZ / 2},
                           .values = arena_new_array(function->arena, Tracked, function->values.count),
                           .base = 1};
    array_for_each (block, &function->blocks) scheduler.spills |= (*block)->pressure >= function->register_limit;
    array_for_each (block, &function->blocks) schedule_block(&scheduler, *block);
    arena_release(function->arena, mark);
    return scheduler.estimate;
}
