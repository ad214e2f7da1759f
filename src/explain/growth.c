// Where a function's instructions came from. Each instruction names the chain of inlined calls and unrolled loops that
// it went through; the chains are merged into a tree. One walk of the tree then adds up each source line, call and
// loop, counting a subtree only where no ancestor has counted it already, as happens with recursive templates. Linear.
#include "explain/report.h"
#include "opt/optimizer.h"

// A call or loop gets advice if it makes a quarter of a function that overflows the instruction cache.
enum { ADVISED_SHARE = 4, WORTH_A_CALL = 32 };

typedef struct {
    ExplainReport *report;
    ExplainFunction *function;
    Arena *arena, *scratch;
    Map nodes_by_site, nodes_by_content, costs_by_line, growth_by_origin;
    Map paths_by_site, counted_paths; // a path is a hash of the places of a site and of those around it
    IndexArray chain;
} Tally;

static uint32_t find_node(Tally *tally, ExplainNode node) {
    uint64_t key = explain_key(node.parent, node.line, node.kind, node.callee);
    uint64_t *known = map_slot(tally->scratch, &tally->nodes_by_content, key);
    if (!*known) {
        *known = tally->function->nodes.count;
        array_push(tally->arena, &tally->function->nodes, node);
    }
    return (uint32_t)*known;
}

static ExplainLineId line_within(Tally *tally, uint32_t parent, SourceLocation location) {
    ExplainLineId line = explain_line(tally->report, location);
    return line ? line : tally->function->nodes.items[parent].line;
}

// A call counts once, however many trips the loops around it had: multiply_calls allows for those.
static void count_site(Tally *tally, ExplainNode *node, IrSiteId id) {
    IrSite site = tally->report->input->module->sites.items[id];
    uint64_t outer = site.parent ? map_get(&tally->paths_by_site, site.parent) : 0;
    uint64_t path = hash_combine(outer, map_pair_key(site.callee, site.location)) | 1;
    map_put(tally->scratch, &tally->paths_by_site, id, path);
    if (!site.callee) node->count = MAX(node->count, MAX(site.copies, 1));
    if (site.callee && !(*map_slot(tally->scratch, &tally->counted_paths, path))++) node->count++;
}

static uint32_t node_of_site(Tally *tally, IrSiteId id) {
    const IrSite *sites = tally->report->input->module->sites.items;
    uint32_t node = 0;
    for (; id && !(node = (uint32_t)map_get(&tally->nodes_by_site, id)); id = sites[id].parent)
        array_push(tally->scratch, &tally->chain, id);
    while (tally->chain.count) {
        id = array_pop(&tally->chain);
        IrSite site = sites[id];
        node = find_node(tally, (ExplainNode){site.callee ? EXPLAIN_CALL : EXPLAIN_LOOP, node,
                                              line_within(tally, node, site.location), site.callee});
        count_site(tally, &tally->function->nodes.items[node], id);
        map_put(tally->scratch, &tally->nodes_by_site, id, node);
    }
    return node;
}

static ExplainCost *cost_of(Tally *tally, ExplainLineId line) {
    uint64_t *number = map_slot(tally->scratch, &tally->costs_by_line, (uint64_t)line + 1);
    if (!*number) {
        array_push(tally->arena, &tally->function->costs, (ExplainCost){line});
        *number = tally->function->costs.count;
    }
    return &tally->function->costs.items[*number - 1];
}

static void build_tree(Tally *tally, const uint32_t *live) {
    ExplainFunction *function = tally->function;
    const IrFunction *source = function->source;
    array_push(tally->arena, &function->nodes, (ExplainNode){EXPLAIN_FUNCTION, 0, function->line, source->id});
    for (IrValue value = ir_block(source, 1)->first; value < source->insts.count; value++) {
        const IrInst *inst = ir_inst(source, value);
        uint64_t size = opt_inst_size(source, inst);
        uint32_t parent = node_of_site(tally, inst->site);
        ExplainCost *cost = cost_of(tally, line_within(tally, parent, inst->location));
        cost->own_size += size;
        if (live) {
            cost->live_registers = MAX(cost->live_registers, live[value]);
            function->live_registers = MAX(function->live_registers, live[value]);
        }
        if (!size) continue;
        uint32_t leaf = find_node(tally, (ExplainNode){EXPLAIN_LINE, parent, cost->line});
        function->nodes.items[leaf].size += size;
    }
    ExplainNode *nodes = function->nodes.items;
    for (uint32_t i = function->nodes.count - 1; i; i--) nodes[nodes[i].parent].size += nodes[i].size;
    function->size = nodes->size;
}

// A call within an unrolled loop is copied with the loop's body.
static void multiply_calls(const Tally *tally) {
    ExplainNode *nodes = tally->function->nodes.items;
    uint64_t *copies = arena_new_array(tally->scratch, uint64_t, tally->function->nodes.count);
    copies[0] = 1;
    for (uint32_t i = 1; i < tally->function->nodes.count; i++) {
        uint64_t around = copies[nodes[i].parent];
        copies[i] = nodes[i].kind == EXPLAIN_LOOP ? opt_saturating_product(around, nodes[i].count) : around;
        if (nodes[i].kind == EXPLAIN_CALL) nodes[i].count = opt_saturating_product(around, nodes[i].count);
    }
}

// The instances of a template are one origin: they share the place of their definition.
static ExplainGrowth *growth_of(Tally *tally, const ExplainNode *node) {
    const IrFunction *callee = tally->report->input->module->functions.items[node->callee];
    uint32_t origin = !callee ? 0 : callee->location ? callee->location : ~callee->id;
    uint64_t *number = map_slot(tally->scratch, &tally->growth_by_origin, map_pair_key(origin, node->line + 1));
    if (!*number) {
        ExplainNode empty = {node->kind, .line = node->line, .callee = node->callee};
        array_push(tally->arena, &tally->function->growth, (ExplainGrowth){empty, tally->function->growth.count});
        *number = tally->function->growth.count;
    }
    return &tally->function->growth.items[*number - 1];
}

// In preorder, a node lies below the last one counted for a line or an origin just if it starts before that one ends.
typedef struct {
    uint32_t node, end;
} Visit;

static const Visit *list_in_preorder(const Tally *tally) {
    const ExplainNode *nodes = tally->function->nodes.items;
    uint32_t count = tally->function->nodes.count;
    uint32_t *descendants = arena_new_array(tally->scratch, uint32_t, count);
    uint32_t *next_free = arena_new_array(tally->scratch, uint32_t, count);
    Visit *visits = arena_new_array(tally->scratch, Visit, count);
    for (uint32_t i = count - 1; i; i--) descendants[nodes[i].parent] += descendants[i] + 1;
    next_free[0] = 1;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t position = next_free[nodes[i].parent];
        next_free[i] = position + 1;
        visits[position] = (Visit){i, next_free[nodes[i].parent] += descendants[i] + 1};
    }
    return visits;
}

static bool is_outermost(uint32_t *counted_end, uint32_t position, Visit visit) {
    if (position < *counted_end) return false;
    *counted_end = visit.end;
    return true;
}

static void add_up(Tally *tally) {
    ExplainFunction *function = tally->function;
    const Visit *visits = list_in_preorder(tally);
    uint32_t *cost_ends = arena_new_array(tally->scratch, uint32_t, function->costs.count + function->nodes.count);
    uint32_t *growth_ends = arena_new_array(tally->scratch, uint32_t, function->nodes.count);
    for (uint32_t at = 1; at < function->nodes.count; at++) {
        const ExplainNode *node = &function->nodes.items[visits[at].node];
        ExplainCost *cost = cost_of(tally, node->line);
        if (is_outermost(&cost_ends[cost - function->costs.items], at, visits[at])) cost->size += node->size;
        if (node->kind == EXPLAIN_LINE || !node->size || (node->kind == EXPLAIN_LOOP && node->count == 1)) continue;
        ExplainGrowth *growth = growth_of(tally, node);
        ExplainNode *total = &growth->total;
        if (is_outermost(&growth_ends[growth - function->growth.items], at, visits[at])) total->size += node->size;
        total->count = node->kind == EXPLAIN_CALL ? total->count + node->count : MAX(total->count, node->count);
        growth->has_many_callees |= node->callee != total->callee;
    }
}

// Of the loops, and of the calls, the outermost whose one copy would fit the cache is the place to act.
static void advise(ExplainFunction *function) {
    bool is_advised[EXPLAIN_LINE] = {0};
    if (function->size <= OPT_CACHE_SIZE) return;
    array_for_each (growth, &function->growth) {
        const ExplainNode *total = &growth->total;
        if (total->size * ADVISED_SHARE < function->size) break;
        if (is_advised[total->kind] || total->count < 2 || total->size / total->count > OPT_CACHE_SIZE / 2) continue;
        if (total->kind == EXPLAIN_LOOP)
            growth->advice = "unroll it less, with #pragma unroll 1 or a small factor";
        else if (total->size / total->count >= WORTH_A_CALL)
            growth->advice = "mark the function __noinline__, so that its calls share one copy";
        is_advised[total->kind] = growth->advice;
    }
}

static int compare_growth(const void *left, const void *right) {
    const ExplainGrowth *a = left, *b = right;
    if (a->total.size != b->total.size) return explain_largest_first(a->total.size, b->total.size);
    return explain_smallest_first(a->order, b->order);
}

static int compare_costs(const void *left, const void *right) {
    const ExplainCost *a = left, *b = right;
    return a->size != b->size ? explain_largest_first(a->size, b->size) : explain_smallest_first(a->line, b->line);
}

void explain_measure_growth(ExplainReport *report, ExplainFunction *function, const uint32_t *live) {
    Tally tally = {report, function, &report->context->arena, &report->context->scratch};
    build_tree(&tally, live);
    multiply_calls(&tally);
    add_up(&tally);
    explain_sort(&function->growth, compare_growth);
    explain_sort(&function->costs, compare_costs);
    advise(function);
}
