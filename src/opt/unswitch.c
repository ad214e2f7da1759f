// Unswitching: a small innermost loop with a branch that goes the same way on every trip becomes two loops, one for
// each way. The builder knows the outcome inside each, so the branch folds as the loop is copied.
#include "ir/uniformity.h"
#include "opt/optimizer.h"

enum { LARGEST_LOOP = 96 };

// The condition to decide before the loop, or 0. Lanes that took different loops would run them one after the other.
static IrValue find_condition(const IrModule *module, const IrFunction *function, IrLoopId id, const bool *diverges) {
    const IrLoop *loop = ir_loop(function, id);
    IrValue condition = 0;
    uint64_t size = 0;
    if (!ir_is_innermost(function, id)) return 0;
    opt_for_each_in_loop (value, function, loop) {
        const IrInst *inst = ir_inst(function, value);
        size += opt_inst_size(function, inst);
        if (size > LARGEST_LOOP || (ir_effects(module, inst) & IR_EFFECT_CONVERGES)) return 0;
        if (!condition && inst->op == IR_BRANCH && ir_inst(function, inst->operands[0])->block < loop->header &&
            !(diverges && diverges[value]))
            condition = inst->operands[0];
    }
    return condition;
}

static bool unswitch_loop(IrCopier *copier, IrLoopId id) {
    IrBuilder *builder = copier->builder;
    const IrLoop *loop = ir_loop(copier->source, id);
    IrValue condition = find_condition(builder->module, copier->source, id, copier->state);
    if (!condition) return false;
    condition = ir_copy_value(copier, condition);
    if (draft_outcome(builder, condition) >= 0) return false;
    IndexArray initial = ir_copy_header_values(copier, loop, false);
    uint32_t first_copy = ir_copy_begin_repeats(copier, id), last_copy = first_copy;
    IrBlockId ways = draft_fork_branch(builder, condition, 0);
    for (unsigned way = 0; way < 2; way++) {
        builder->block = ways + way;
        ir_copy_edge_with(copier, loop->header, initial.items, initial.count);
        last_copy = copier->edges.count;
        ir_copy_arrive(copier, loop->header);
        ir_copy_loop(copier, id, loop->hint);
    }
    ir_copy_end_repeats(copier, id, first_copy, last_copy);
    return true;
}

static bool has_candidate(const IrModule *module, const IrFunction *function, const bool *diverges) {
    for (IrLoopId id = 1; id < function->loops.count; id++)
        if (find_condition(module, function, id, diverges)) return true;
    return false;
}

bool opt_unswitch(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {.loop = unswitch_loop};
    if (optimizer->level < 3 || !has_candidate(optimizer->module, function, NULL)) return false;
    const bool *diverges = ir_find_divergence(function, &optimizer->context->scratch);
    if (!has_candidate(optimizer->module, function, diverges)) return false;
    ir_copy_function(optimizer->module, function, &hooks, (void *)diverges);
    return true;
}
