// Loop rotation: a loop that tests at its top becomes a test before it and a loop that tests at its bottom. That saves
// a branch on each trip, and makes the body something that surely runs, so that loads can be hoisted from it.
#include "opt/counter.h"

enum { LARGEST_HEADER = 24 };

static bool should_rotate(const IrModule *module, const IrFunction *function, const IrLoop *loop) {
    uint32_t stay;
    uint64_t size = 0;
    if (opt_bottom_test(function, loop) || !opt_is_exit_test(function, loop, loop->header, &stay)) return false;
    ir_for_each_inst (value, function, loop->header) {
        if (ir_effects(module, ir_inst(function, value)) & (IR_EFFECT_CONVERGES | IR_EFFECT_OTHER)) return false;
        size += opt_inst_size(function, ir_inst(function, value));
    }
    return size <= LARGEST_HEADER;
}

static bool rotate_loop(IrCopier *copier, IrLoopId id) {
    const IrFunction *source = copier->source;
    const IrLoop *loop = ir_loop(source, id);
    IrBlockId body = loop->header + 1;
    if (!should_rotate(copier->builder->module, source, loop)) return false;
    uint32_t first_copy = ir_copy_begin_repeats(copier, id), last_copy = first_copy;
    ir_copy_blocks(copier, loop->header, body);
    if (ir_copy_arrive(copier, body)) {
        IrOpenLoop open = ir_copy_open_loop(copier, id, loop->hint, true, 1);
        // What is cheap is computed again from the phis, which keeps it recognizable and frees a register.
        for (IrValue value = open.first; value < open.end; value++) {
            const IrInst *inst = ir_inst(source, value);
            if (ir_op_is(inst->op, IR_PURE) && inst->op != IR_RESULT && ir_ops[inst->op].cost <= 1)
                ir_copy_inst(copier, value);
        }
        ir_copy_blocks(copier, body, loop->end);
        last_copy = copier->edges.count;
        if (ir_copy_arrive(copier, loop->header)) ir_copy_blocks(copier, loop->header, body);
        ir_copy_arrive(copier, body);
        ir_copy_close_loop(copier, &open);
    }
    ir_copy_end_repeats(copier, id, first_copy, last_copy);
    return true;
}

// The passes that follow want to see which part of an address does not change.
static bool split_address(IrCopier *copier, IrValue value) {
    const IrInst *inst = ir_inst(copier->source, value);
    IrValue split =
        inst->op == IR_OFFSET && ir_block(copier->source, inst->block)->loop ? opt_split_offset(copier, inst) : 0;
    if (split) ir_copy_define(copier, value, split);
    return split;
}

bool opt_rotate_loops(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {.inst = split_address, .loop = rotate_loop};
    ir_copy_function(optimizer->module, function, &hooks, NULL);
    return true;
}
