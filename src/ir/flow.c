// Gives a draft's control flow its finished form. One pass in reverse postorder finds the dominators of a reducible
// graph, and shows whether it is one. Loops are found from the inside out, and the order is then regrouped so that each
// loop's blocks are consecutive.
#include "ir/draft.h"

static uint32_t *per_block(const IrBuilder *builder) {
    return arena_new_array(builder->draft->arena, uint32_t, builder->draft->blocks.count);
}

// Reverse postorder. The last successor is searched first, so that the first comes first.
static void find_order(IrBuilder *builder, DraftFlow *flow) {
    uint32_t count = builder->draft->blocks.count, free_place = count, depth = 0;
    uint32_t *order = per_block(builder), *stack = per_block(builder), *searched = per_block(builder);
    flow->position = per_block(builder);
    stack[depth++] = DRAFT_ENTRY;
    flow->position[DRAFT_ENTRY] = 1;
    while (depth) {
        IrBlockId block = stack[depth - 1];
        IrList successors = draft_successors(builder, block);
        if (searched[block] == successors.count) {
            order[--free_place] = stack[--depth];
            continue;
        }
        IrBlockId next = successors.items[successors.count - ++searched[block]];
        if (!flow->position[next]) stack[depth++] = next;
        flow->position[next] = 1;
    }
    flow->order = (IndexArray){order + free_place - 1, count - free_place + 1};
    for (uint32_t i = 1; i < flow->order.count; i++) flow->position[flow->order.items[i]] = i;
    builder->module->context->work += count;
}

// Also forgets the edges from unreachable blocks, which lead to no phis: only the copier makes those so early.
static void find_dominators(IrBuilder *builder, const DraftFlow *flow) {
    for (uint32_t i = 2; i < flow->order.count; i++) {
        IndexArray *predecessors = &draft_block(builder, flow->order.items[i])->predecessors;
        IrBlockId dominator = 0;
        uint32_t kept = 0;
        array_for_each (from, predecessors) {
            if (!flow->position[*from]) continue;
            predecessors->items[kept++] = *from;
            if (flow->position[*from] < i)
                dominator = dominator ? draft_common_dominator(builder, dominator, *from) : *from;
        }
        predecessors->count = kept;
        draft_set_dominator(builder, flow->order.items[i], dominator);
    }
}

// One block through which all the jumps from `sources` reach `target`.
static IrBlockId funnel(IrBuilder *builder, IndexArray sources, IrBlockId target) {
    if (sources.count == 1) return sources.items[0];
    IrBlockId block = ir_new_block(builder);
    draft_block(builder, block)->predecessors = sources;
    array_for_each (from, &sources) builder->draft->edges.items[draft_block(builder, *from)->successor_start] = block;
    builder->block = block;
    ir_jump(builder, target);
    return block;
}

// Leaves each header one edge from outside and one back edge, in that order. Returns whether blocks were added.
static bool simplify_headers(IrBuilder *builder, const DraftFlow *flow) {
    uint32_t block_count = builder->draft->blocks.count;
    for (uint32_t i = 2; i < flow->order.count; i++) {
        IrBlockId header = flow->order.items[i];
        IndexArray all = draft_block(builder, header)->predecessors, sides[2] = {0};
        bool has_back_edge = false;
        array_for_each (from, &all) has_back_edge |= flow->position[*from] >= i;
        if (!has_back_edge) continue;
        array_for_each (from, &all) array_push(builder->draft->arena, &sides[flow->position[*from] >= i], *from);
        draft_block(builder, header)->predecessors = (IndexArray){0};
        for (unsigned side = 0; side < 2; side++) all.items[side] = funnel(builder, sides[side], header);
        all.count = 2;
        draft_block(builder, header)->predecessors = all;
    }
    return builder->draft->blocks.count != block_count;
}

static IrBlockId outermost_so_far(IrBlockId *outer, IrBlockId header) {
    while (outer[header] != header) header = outer[header] = outer[outer[header]];
    return header;
}

// Walks back from each latch to its header, stepping over the inner loops, which were found before.
static bool find_loops(IrBuilder *builder, DraftFlow *flow) {
    IrBlockId *outer = per_block(builder);
    IndexArray stack = {0};
    flow->header = per_block(builder);
    flow->parent = per_block(builder);
    flow->size = per_block(builder);
    for (uint32_t i = flow->order.count - 1; i > 1; i--) {
        IrBlockId header = flow->order.items[i];
        const IndexArray *predecessors = &draft_block(builder, header)->predecessors;
        if (predecessors->count != 2 || flow->position[predecessors->items[1]] < i) continue;
        flow->header[header] = outer[header] = header;
        flow->size[header] = 1;
        array_push(builder->draft->arena, &stack, predecessors->items[1]);
        while (stack.count) {
            IrBlockId block = array_pop(&stack);
            if (flow->header[block]) {
                block = outermost_so_far(outer, flow->header[block]);
                if (block == header) continue;
                flow->parent[block] = outer[block] = header;
                flow->size[header] += flow->size[block];
            } else {
                flow->header[block] = header;
                flow->size[header]++;
            }
            const IndexArray *before = &draft_block(builder, block)->predecessors;
            array_append(builder->draft->arena, &stack, before->items, before->count);
        }
    }
    return stack.items;
}

// A header reserves room for its whole loop, which the loop's other blocks then fill in their old order.
static void group_loops(IrBuilder *builder, DraftFlow *flow) {
    uint32_t *next_place = per_block(builder), *grouped = per_block(builder);
    next_place[0] = 1;
    for (uint32_t i = 1; i < flow->order.count; i++) {
        IrBlockId block = flow->order.items[i], header = flow->header[block];
        if (header == block) {
            next_place[header] = next_place[flow->parent[header]];
            next_place[flow->parent[header]] += flow->size[header];
        }
        flow->position[block] = next_place[header]++;
        grouped[flow->position[block]] = block;
    }
    flow->order.items = grouped;
}

static void number_tree_and_edges(IrBuilder *builder, DraftFlow *flow) {
    uint32_t *subtree = per_block(builder);
    flow->tree_first = per_block(builder);
    flow->tree_end = per_block(builder);
    flow->index_in_successor = per_block(builder);
    for (uint32_t i = flow->order.count - 1; i; i--) {
        IrBlockId block = flow->order.items[i];
        subtree[draft_block(builder, block)->dominators.parent] += ++subtree[block];
    }
    flow->tree_end[0] = 1;
    for (uint32_t i = 1; i < flow->order.count; i++) {
        IrBlockId id = flow->order.items[i];
        const DraftBlock *block = draft_block(builder, id);
        flow->tree_first[id] = flow->tree_end[block->dominators.parent];
        flow->tree_end[block->dominators.parent] += subtree[id];
        flow->tree_end[id] = flow->tree_first[id] + 1;
        for (uint32_t k = 0; k < block->predecessors.count; k++)
            flow->index_in_successor[block->predecessors.items[k]] = k;
    }
}

DraftFlow draft_shape_flow(IrBuilder *builder) {
    DraftFlow flow = {0};
    find_order(builder, &flow);
    while (!builder->draft->in_order) {
        find_dominators(builder, &flow);
        if (!draft_make_single_entries(builder, &flow) && !simplify_headers(builder, &flow)) break;
        find_order(builder, &flow);
    }
    if (find_loops(builder, &flow)) group_loops(builder, &flow);
    number_tree_and_edges(builder, &flow);
    return flow;
}
