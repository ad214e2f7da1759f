// If-conversion. From a branch, a region grows over the blocks that are cheap and safe to run on every path, until all
// its edges lead to one block, or to two. The region is then copied as straight code, with selects for phis and at most
// one branch. That also joins the tests of && and ||. Regions are of bounded size.
//
// While it is copied, the region's edges form a list in which the first whose guard holds is the one taken. So an
// else-if chain needs only its own tests as guards, and no conjunctions of them.
#include "opt/alias.h"

enum { MOST_BLOCKS = 20, MOST_COST = 12, MOST_SELECTS = 12 };

typedef struct {
    IrBlockId from, to;
    IrValue guard;
} RegionEdge;

typedef struct {
    IrCopier *copier;
    const IrFunction *source;
    IrBlockId blocks[MOST_BLOCKS];
    RegionEdge edges[MOST_BLOCKS + 2]; // those that leave it
    unsigned block_count, edge_count;
} Region;

static unsigned count_edges_to(const Region *region, IrBlockId target) {
    unsigned count = 0;
    for (unsigned i = 0; i < region->edge_count; i++) count += region->edges[i].to == target;
    return count;
}

static void add_edges(Region *region, IrBlockId block) {
    IrList successors = ir_successors(region->source, block);
    for (uint32_t i = 0; i < successors.count; i++)
        region->edges[region->edge_count++] = (RegionEdge){block, successors.items[i]};
}

static void remove_edges_to(Region *region, IrBlockId target) {
    unsigned kept = 0;
    for (unsigned i = 0; i < region->edge_count; i++)
        if (region->edges[i].to != target) region->edges[kept++] = region->edges[i];
    region->edge_count = kept;
}

// More than MOST_COST if the block cannot join the region.
static unsigned speculation_cost(const Region *region, IrBlockId id, IrLoopId loop) {
    const IrFunction *source = region->source;
    const IrBlock *block = ir_block(source, id);
    const IrInst *terminator = ir_terminator(source, id);
    unsigned cost = 0;
    if (id <= region->blocks[0] || block->end - block->first > 4 * MOST_COST ||
        count_edges_to(region, id) != block->predecessor_count)
        return UINT8_MAX;
    if (terminator->op == IR_JUMP ? ir_is_loop_header(source, ir_successors(source, id).items[0])
                                  : terminator->op != IR_BRANCH)
        return UINT8_MAX;
    if (block->loop != loop) return block->end - block->first == 1 && terminator->op == IR_JUMP ? 0 : UINT8_MAX;
    for (IrValue value = block->first; value + 1 < block->end; value++) {
        const IrInst *inst = ir_inst(source, value);
        bool is_safe = inst->op == IR_LOAD ? inst->space >= IR_SPACE_CONSTANT &&
                                                 opt_cannot_fault(region->copier->builder->module, source, inst)
                                           : inst->op == IR_PHI || ir_op_is(inst->op, IR_PURE);
        if (!is_safe) return UINT8_MAX;
        cost += (unsigned)opt_inst_size(source, inst) * (inst->type == IR_F64 ? 2 : 1);
    }
    return cost;
}

// The number of selects that the edges to `target` need.
static unsigned count_selects(const Region *region, IrBlockId target) {
    unsigned selects = 0;
    ir_for_each_phi (phi, region->source, target) {
        IrList operands = ir_operands(region->source, ir_inst(region->source, phi));
        IrValue previous = 0;
        for (unsigned i = 0; i < region->edge_count && selects <= MOST_SELECTS; i++) {
            if (region->edges[i].to != target) continue;
            IrValue operand = operands.items[ir_predecessor_index(region->source, target, region->edges[i].from)];
            selects += previous && previous != operand;
            previous = operand;
        }
    }
    return selects;
}

// The number of different targets, up to three, of which the first two are stored.
static unsigned find_targets(const Region *region, IrBlockId targets[2]) {
    targets[0] = region->edges[0].to;
    targets[1] = 0;
    for (unsigned i = 1; i < region->edge_count; i++) {
        IrBlockId to = region->edges[i].to;
        if (to == targets[0] || to == targets[1]) continue;
        if (targets[1]) return 3;
        targets[1] = to;
    }
    return targets[1] ? 2 : 1;
}

// Takes the cheapest block each time. Returns how many of the blocks make the best region, or 0 for none.
static unsigned grow_region(Region *region) {
    IrLoopId loop = ir_block(region->source, region->blocks[0])->loop;
    unsigned total = 0, best = 0, branches = 0, joined_branches = 0;
    while (region->block_count < MOST_BLOCKS) {
        IrBlockId next = 0, targets[2];
        unsigned cheapest = MOST_COST + 1 - total;
        for (unsigned i = 0; i < region->edge_count && cheapest; i++) {
            unsigned cost = speculation_cost(region, region->edges[i].to, loop);
            if (cost < cheapest) next = region->edges[i].to;
            cheapest = MIN(cheapest, cost);
        }
        if (!next) break;
        total += cheapest;
        branches += ir_terminator(region->source, next)->op == IR_BRANCH;
        region->blocks[region->block_count++] = next;
        remove_edges_to(region, next);
        add_edges(region, next);
        unsigned count = find_targets(region, targets);
        if (count == 3 ||
            count_selects(region, targets[0]) + (count == 2 ? count_selects(region, targets[1]) : 0) > MOST_SELECTS)
            continue;
        if (count == 1) return region->block_count;
        if (branches > joined_branches) best = region->block_count;
        joined_branches = branches;
    }
    return best;
}

// The value of one of `target`'s phis, given that one of the region's edges to it is taken.
static IrValue select_operand(const Region *region, IrBlockId target, IrValue phi) {
    IrList operands = ir_operands(region->source, ir_inst(region->source, phi));
    IrValue value = 0;
    for (unsigned i = region->edge_count; i--;) {
        const RegionEdge *edge = &region->edges[i];
        if (edge->to != target) continue;
        IrValue operand =
            ir_copy_value(region->copier, operands.items[ir_predecessor_index(region->source, target, edge->from)]);
        value = value ? ir_select(region->copier->builder, edge->guard, operand, value) : operand;
    }
    return value;
}

// Whether the edge taken leads to `target`.
static IrValue condition_of(const Region *region, IrBlockId target) {
    IrBuilder *builder = region->copier->builder;
    IrValue condition = ir_constant(builder, IR_I1, region->edges[region->edge_count - 1].to == target);
    for (unsigned i = region->edge_count - 1; i--;)
        condition = ir_select(builder, region->edges[i].guard,
                              ir_constant(builder, IR_I1, region->edges[i].to == target), condition);
    return condition;
}

static bool contains(const Region *region, IrBlockId block) {
    for (unsigned i = 1; i < region->block_count; i++)
        if (region->blocks[i] == block) return true;
    return false;
}

// Whether the way through `block` goes on within the region, rather than just leaving it.
static bool leads_on(const Region *region, IrBlockId block) {
    while (contains(region, block) && ir_terminator(region->source, block)->op == IR_JUMP)
        block = ir_successors(region->source, block).items[0];
    return contains(region, block);
}

// Puts the edges out of `block` at `place` in the list. The one that leads on goes second, where it needs no test.
static void leave_block(Region *region, IrBlockId block, IrValue guard, unsigned place) {
    IrBuilder *builder = region->copier->builder;
    IrList successors = ir_successors(region->source, block);
    RegionEdge *edges = region->edges + place;
    memmove(edges + successors.count, edges, (region->edge_count - place) * sizeof(RegionEdge));
    region->edge_count += successors.count;
    unsigned first = successors.count == 2 && leads_on(region, successors.items[0]);
    edges[0] = (RegionEdge){block, successors.items[first], guard};
    if (successors.count == 1) return;
    IrValue test = ir_copy_value(region->copier, ir_terminator(region->source, block)->operands[0]);
    edges[0].guard = ir_binary(builder, IR_AND, guard, first ? ir_not(builder, test) : test);
    edges[1] = (RegionEdge){block, successors.items[!first], guard};
}

// Neighbouring edges to the block give up their place to it. Otherwise it goes first, under its exact condition.
static IrValue enter_block(const Region *region, IrBlockId block, unsigned *place) {
    IrBuilder *builder = region->copier->builder;
    IrValue guard = ir_constant(builder, IR_I1, 0);
    for (*place = 0; region->edges[*place].to != block;) ++*place;
    for (unsigned i = *place, end = i + count_edges_to(region, block); i < end; i++) {
        if (region->edges[i].to != block) {
            *place = 0;
            return condition_of(region, block);
        }
        guard = i + 1 == region->edge_count ? ir_constant(builder, IR_I1, 1)
                                            : ir_binary(builder, IR_OR, guard, region->edges[i].guard);
    }
    return guard;
}

static void copy_speculated(Region *region, IrBlockId block) {
    const IrBlock *range = ir_block(region->source, block);
    unsigned place;
    IrValue guard = enter_block(region, block, &place);
    for (IrValue value = range->first; value + 1 < range->end; value++) {
        if (ir_inst(region->source, value)->op == IR_PHI)
            ir_copy_define(region->copier, value, select_operand(region, block, value));
        else
            ir_copy_inst(region->copier, value);
    }
    remove_edges_to(region, block);
    leave_block(region, block, guard, place);
}

static void leave_region(const Region *region, IrBlockId target) {
    IndexArray arguments = {0};
    ir_for_each_phi (phi, region->source, target)
        array_push(region->copier->builder->draft->arena, &arguments, select_operand(region, target, phi));
    ir_copy_edge_with(region->copier, target, arguments.items, arguments.count);
}

static void branch_out_of_region(const Region *region, const IrBlockId targets[2]) {
    IrBuilder *builder = region->copier->builder;
    unsigned simpler = count_edges_to(region, targets[1]) < count_edges_to(region, targets[0]);
    IrValue condition = condition_of(region, targets[simpler]);
    int outcome = draft_outcome(builder, condition);
    if (outcome >= 0) {
        leave_region(region, targets[outcome ? simpler : !simpler]);
        return;
    }
    IrBlockId first_way = draft_fork_branch(builder, condition, 0);
    for (unsigned way = 0; way < 2; way++) {
        draft_resume(builder, first_way + way);
        leave_region(region, targets[way ^ simpler]);
    }
}

bool opt_convert_branches(IrCopier *copier, IrBlockId block) {
    const IrInst *branch = ir_terminator(copier->source, block);
    if (branch->op != IR_BRANCH || draft_outcome(copier->builder, ir_copy_value(copier, branch->operands[0])) >= 0)
        return false;
    Region region = {copier, copier->source, {block}, .block_count = 1};
    add_edges(&region, block);
    unsigned count = grow_region(&region);
    if (!count) return false;

    region.edge_count = 0;
    region.block_count = count;
    leave_block(&region, block, ir_constant(copier->builder, IR_I1, 1), 0);
    for (unsigned i = 1; i < count; i++) copy_speculated(&region, region.blocks[i]);
    IrBlockId targets[2];
    ir_copy_locate(copier, branch);
    if (find_targets(&region, targets) == 1)
        leave_region(&region, targets[0]);
    else
        branch_out_of_region(&region, targets);
    return true;
}
