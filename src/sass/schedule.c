// Scheduling: list scheduling of each stretch between pinned instructions, within a sliding window, so that it is
// linear. An instruction's deadline is its own position, or earlier if a later one would have to wait for it. Of those
// that are ready, the one with the first deadline goes next. So loads rise, and what need not move keeps the source's
// order.
//
// Pressure is bounded as follows. The first unscheduled instruction, the frontier, may always go. A value defined ahead
// of its turn is charged for until the frontier passes it, unless it takes the place of one that dies; and an
// instruction may go early only if the highest original pressure up to its place, plus the charges, stays within the
// budget.
#include "sass/passes.h"
#include "sass/sm90/timing.h"

enum {
    WINDOW = 256,
    CHUNK = 8,         // instructions whose highest pressure is kept as one number
    HORIZON = 24,      // how much later than the frontier's a deadline may be, to be worth a register
    ALIAS_QUERIES = 6, // how many stores an access may pass
    SPILL_SLACK = 4,   // registers to schedule with where values are spilled anyway
    PREDICATE_BUDGET = 7,
    FILES = 3,
};

typedef struct {
    uint32_t to, next, latency;
} Edge;

typedef struct {
    SassInst *inst;
    uint32_t edges, blockers;
    int32_t deadline, earliest;
    bool is_done, is_refused;
} Node;

typedef struct {
    uint32_t node; // its definition, as a number in the whole function
    uint32_t uses_left;
    SassValue heir; // the value that will want its register
    bool dies, is_charged;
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
    int32_t budget[FILES], live[FILES], charges[FILES];
    Tracked *values;
    uint32_t base; // the number of this stretch's first node
    Array(Node) nodes;
    Array(Edge) edges;
    Array(int32_t) peaks; // for each chunk and file
    Accesses accesses[SPACES];
    IndexArray convergent;
    uint32_t last_ordered; // plus one
    Heap ready, waiting, refused;
    uint32_t frontier;
    int32_t time;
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
static void track_pressure(Scheduler *scheduler, const SassInst *inst) {
    sass_for_each_source (source, inst) {
        if (!source->is_last || inst->op == SASS_PHI || scheduler->values[source->value].dies) continue;
        scheduler->values[source->value].dies = true;
        scheduler->live[source->kind - SASS_REGISTER]--;
    }
    sass_for_each_result (result, inst)
        if (sass_has_value(result) && !result->is_last) scheduler->live[result->kind - SASS_REGISTER]++;
}

static void add_dependences(Scheduler *scheduler, uint32_t node) {
    const SassInst *inst = scheduler->nodes.items[node].inst;
    unsigned unit = sass_ops[inst->op].unit;
    sass_for_each_source (source, inst) {
        if (!sass_has_value(source)) continue;
        Tracked *value = &scheduler->values[source->value];
        value->uses_left++;
        if (value->node >= scheduler->base) {
            uint32_t definition = value->node - scheduler->base;
            add_edge(scheduler, definition, node,
                     sass_latency(sass_ops[scheduler->nodes.items[definition].inst->op].unit, unit, source));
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
    scheduler->nodes.count = scheduler->edges.count = scheduler->peaks.count = 0;
    scheduler->convergent.count = scheduler->last_ordered = 0;
    for (unsigned space = 0; space < SPACES; space++)
        scheduler->accesses[space].reads.count = scheduler->accesses[space].writes.count = 0;
    array_reserve(scheduler->arena, &scheduler->nodes, count);
    array_reserve(scheduler->arena, &scheduler->edges, 2 * count);
    array_extend(scheduler->arena, &scheduler->edges, 1);
    array_extend(scheduler->arena, &scheduler->peaks, (size_t)(count / CHUNK + 1) * FILES);
    for (uint32_t i = 0; i < count; i++) {
        array_push(scheduler->arena, &scheduler->nodes, {insts[i], .deadline = (int32_t)i});
        sass_for_each_result (result, insts[i])
            if (sass_has_value(result)) scheduler->values[result->value].node = scheduler->base + i;
        const SassOperand *last = &insts[i]->operands[insts[i]->operand_count - 1];
        if (insts[i]->result_count && last->slot == SASS_SLOT_KEEP && last->is_last)
            scheduler->values[last->value].heir = insts[i]->operands[0].value;
    }
    for (uint32_t i = 0; i < count; i++) {
        add_dependences(scheduler, i);
        int32_t *peaks = &scheduler->peaks.items[(size_t)i / CHUNK * FILES];
        for (unsigned file = 0; file < FILES && i % CHUNK == 0; file++) peaks[file] = scheduler->live[file];
        track_pressure(scheduler, insts[i]);
        for (unsigned file = 0; file < FILES; file++) peaks[file] = MAX(peaks[file], scheduler->live[file]);
    }
    set_deadlines(scheduler, insts[count]);
}

static bool fits(const Scheduler *scheduler, uint32_t index) {
    if (index == scheduler->frontier) return true;
    const Node *node = &scheduler->nodes.items[index];
    int32_t growth[FILES] = {0}, unused[FILES] = {0};
    sass_for_each_result (result, node->inst)
        if (sass_has_value(result)) (result->is_last ? unused : growth)[result->kind - SASS_REGISTER]++;
    sass_for_each_source (source, node->inst)
        if (sass_has_value(source) && scheduler->values[source->value].dies &&
            scheduler->values[source->value].uses_left == 1)
            growth[source->kind - SASS_REGISTER]--;
    for (unsigned file = 0; file < FILES; file++) {
        int32_t need = growth[file] + unused[file];
        if (need <= 0) continue;
        if (node->deadline > scheduler->nodes.items[scheduler->frontier].deadline + HORIZON) return false;
        int32_t room = scheduler->budget[file] - scheduler->charges[file] - need;
        int32_t current = scheduler->peaks.items[(size_t)scheduler->frontier / CHUNK * FILES + file];
        if (!file && current > scheduler->budget[file] + SPILL_SLACK)
            return scheduler->charges[file] + need <= SPILL_SLACK;
        for (size_t chunk = scheduler->frontier / CHUNK; chunk <= index / CHUNK; chunk++)
            if (scheduler->peaks.items[chunk * FILES + file] > room) return false;
    }
    return true;
}

static void discharge(Scheduler *scheduler, const SassOperand *operand) {
    Tracked *value = &scheduler->values[operand->value];
    scheduler->charges[operand->kind - SASS_REGISTER] -= value->is_charged;
    value->is_charged = false;
}

static void account(Scheduler *scheduler, const SassInst *inst) {
    int32_t vacated[FILES] = {0};
    sass_for_each_source (source, inst) {
        if (!sass_has_value(source)) continue;
        Tracked *value = &scheduler->values[source->value];
        source->is_last = !--value->uses_left && value->dies;
        if (!source->is_last) continue;
        vacated[source->kind - SASS_REGISTER] += !value->is_charged;
        discharge(scheduler, source);
        value->dies = false;
    }
    sass_for_each_result (result, inst) {
        if (!sass_has_value(result) || result->is_last || vacated[result->kind - SASS_REGISTER]-- > 0) continue;
        scheduler->values[result->value].is_charged = true;
        scheduler->charges[result->kind - SASS_REGISTER]++;
    }
}

static void release(Scheduler *scheduler, uint32_t index) {
    const Node *node = &scheduler->nodes.items[index];
    if (node->earliest <= scheduler->time)
        heap_push(scheduler->arena, &scheduler->ready, node->deadline, index);
    else
        heap_push(scheduler->arena, &scheduler->waiting, node->earliest, index);
}

static void advance_frontier(Scheduler *scheduler) {
    Node *nodes = scheduler->nodes.items;
    uint32_t count = scheduler->nodes.count;
    for (; scheduler->frontier < count && nodes[scheduler->frontier].is_done; scheduler->frontier++) {
        sass_for_each_result (result, nodes[scheduler->frontier].inst)
            if (sass_has_value(result)) discharge(scheduler, result);
        uint32_t entering = scheduler->frontier + WINDOW;
        if (entering < count && !nodes[entering].blockers) release(scheduler, entering);
    }
    if (scheduler->frontier == count || !nodes[scheduler->frontier].is_refused) return;
    nodes[scheduler->frontier].is_refused = false;
    release(scheduler, scheduler->frontier);
}

static void issue(Scheduler *scheduler, uint32_t index) {
    Node *nodes = scheduler->nodes.items;
    int32_t time = scheduler->time++;
    nodes[index].is_done = true;
    account(scheduler, nodes[index].inst);
    for (const Edge *edge = &scheduler->edges.items[nodes[index].edges]; edge->latency;
         edge = &scheduler->edges.items[edge->next]) {
        Node *next = &nodes[edge->to];
        next->earliest = MAX(next->earliest, time + (int32_t)edge->latency);
        if (!--next->blockers && edge->to < scheduler->frontier + WINDOW) release(scheduler, edge->to);
    }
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
        if (fits(scheduler, index)) return index;
        scheduler->nodes.items[index].is_refused = true;
        heap_push(scheduler->arena, &scheduler->refused, scheduler->nodes.items[index].deadline, index);
    }
}

static void schedule_stretch(Scheduler *scheduler, SassInst **insts, uint32_t count) {
    build_graph(scheduler, insts, count);
    scheduler->frontier = scheduler->refused.count = 0;
    scheduler->time = 0;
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
    for (uint32_t first = 0, end = 0; end < block->insts.count; end++) {
        SassInst *pinned = insts[end];
        if (!sass_is(pinned, SASS_PINNED)) continue;
        if (end > first) schedule_stretch(scheduler, insts + first, end - first);
        track_pressure(scheduler, pinned);
        sass_for_each_source (source, pinned)
            if (source->is_last) scheduler->values[source->value].dies = false;
        if (pinned->op == SASS_PHI && sass_is_loop_header(block) && sass_has_value(&pinned->operands[2]))
            scheduler->values[pinned->operands[0].value].heir = pinned->operands[2].value;
        first = end + 1;
    }
    scheduler->function->context->work += block->insts.count;
}

void sass_schedule(SassFunction *function, uint32_t budget) {
    Scheduler scheduler = {function,
                           function->arena,
                           {(int32_t)budget, PREDICATE_BUDGET, SASS_URZ / 2},
                           .values = arena_new_array(function->arena, Tracked, function->values.count),
                           .base = 1};
    array_for_each (block, &function->blocks) schedule_block(&scheduler, *block);
}
