// Layout: the final order of blocks, and their branches. Blocks keep their order, but for cold ones, which go last. A
// few copies on an edge are done under the branch's own guard, empty blocks are passed over, and a branch to an exit is
// itself an exit. Afterwards a block's successors are the targets of its branches, and the block that it falls into.
#include "sass/passes.h"

enum { GUARDED_COPIES = 2, GUARDED_LOOP_COPIES = 12 };

static bool only_exits(const SassBlock *block) {
    return block->insts.count == 1 && sass_terminator(block)->op == SASS_EXIT;
}

// Moves a short arm's instructions before its branch.
static void hoist_arm(SassFunction *function, SassBlock *block, unsigned side) {
    SassBlock *arm = block->successors.items[side];
    if (arm->successors.count != 1 || arm->is_cold) return;
    if (arm->insts.count - 1 > (arm->successors.items[0]->index <= arm->index ? GUARDED_LOOP_COPIES : GUARDED_COPIES))
        return;
    for (uint32_t i = 0; i + 1 < arm->insts.count; i++) {
        const SassInst *inst = arm->insts.items[i];
        bool is_simple = sass_ops[inst->op].unit <= SASS_UNIT_MULTIPLY && inst->result_count == 1 &&
                         inst->operands->kind == SASS_REGISTER;
        if ((!is_simple && inst->op != SASS_BREAK) || sass_operand(inst, SASS_SLOT_GUARD)) return;
    }
    SassOperand guard = sass_terminator(block)->operands[0];
    for (uint32_t i = 0; i + 1 < arm->insts.count; i++)
        sass_insert(
            function, block, block->insts.count - 1,
            sass_with_guard(function, arm->insts.items[i], side ? sass_negate(guard) : guard, (SassOperand){0}));
    arm->insts.items[0] = sass_terminator(arm);
    arm->insts.count = 1;
}

// Where a branch to each block really goes. A header stays, so that an empty loop is still one.
static SassBlock **find_destinations(SassFunction *function) {
    SassBlock **destinations = (SassBlock **)arena_new_array(function->arena, SassBlock *, function->blocks.count);
    for (uint32_t index = function->blocks.count; index--;) {
        SassBlock *block = function->blocks.items[index];
        destinations[index] = block;
        if (!index || block->insts.count > 1 || block->successors.count != 1 || sass_is_loop_header(block)) continue;
        SassBlock *next = block->successors.items[0];
        destinations[index] = next->index <= index ? next : destinations[next->index];
    }
    return destinations;
}

static void add_branch(SassFunction *function, SassBlock *block, SassBlock *target, SassOperand guard,
                       SourceLocation location) {
    SassInst *branch = SASS_BUILD(function, location, only_exits(target) ? SASS_EXIT : SASS_BRA, .guard = guard);
    branch->target = target;
    array_push(function->arena, &block->insts, branch);
}

// A plain branch to the next block stays for now, to carry any waits. The encoder drops it if it has none.
static void finish_branches(SassFunction *function, SassBlock *block, const SassBlock *next) {
    SassBlock **targets = block->successors.items;
    SassInst *last = sass_terminator(block);
    if (last->op == SASS_BRX)
        array_for_each (target, &block->successors)
            add_branch(function, block, *target, (SassOperand){0}, last->location);
    if (last->op != SASS_BRA) return;
    block->insts.count--;
    unsigned plain = 0;
    if (block->successors.count == 2 && targets[0] != targets[1]) {
        plain =
            targets[1] == next || (targets[0] != next && (only_exits(targets[0]) || targets[0]->index <= block->index));
        SassOperand guard = last->operands[0];
        guard.value = 0;
        add_branch(function, block, targets[!plain], plain ? guard : sass_negate(guard), last->location);
    }
    add_branch(function, block, targets[plain], (SassOperand){0}, last->location);
    if (targets[plain] == next) sass_terminator(block)->op = SASS_FALL;
}

SassBlockArray sass_lay_out(SassFunction *function) {
    array_for_each (block, &function->blocks)
        for (unsigned side = 0; side < 2 && (*block)->successors.count == 2 && !function->module->debug.plain_code;
             side++)
            hoist_arm(function, *block, side);
    SassBlock **destinations = find_destinations(function);
    SassBlockArray order = {0};
    uint32_t kept = 0;
    array_for_each (each, &function->blocks) {
        SassBlock *block = *each;
        if (destinations[block->index] != block || (block->index && only_exits(block))) continue;
        array_for_each (successor, &block->successors) *successor = destinations[(*successor)->index];
        function->blocks.items[kept++] = block;
    }
    function->blocks.count = kept;
    for (unsigned is_cold = 0; is_cold < 2; is_cold++)
        array_for_each (block, &function->blocks)
            if ((*block)->is_cold == is_cold) array_push(function->arena, &order, *block);
    for (uint32_t i = 0; i < order.count; i++)
        finish_branches(function, order.items[i], i + 1 < order.count ? order.items[i + 1] : NULL);
    return order;
}
