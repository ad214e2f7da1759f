// Loop rotation: a loop that tests at its top becomes a test before it and a loop that tests at its bottom. That saves
// a branch on each trip, and makes the body something that surely runs, so that loads can be hoisted from it.
#include "opt/counter.h"

enum { LARGEST_HEADER = 24 };

static bool should_rotate(const IrModule *module, const IrFunction *function, const IrLoop *loop) {
    uint32_t stay;
    uint64_t size = 0;
    if (loop->height > OPT_TALLEST_NEST || opt_bottom_test(function, loop) ||
        !opt_is_exit_test(function, loop, loop->header, &stay))
        return false;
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

// An `int` counter tested against a `size_t` is tested against that bound clamped to its own range instead.
static IrValue narrow_test(IrCopier *copier, const IrInst *test, const IrLoop *loop) {
    IrBuilder *builder = copier->builder;
    unsigned side = ir_inst(copier->source, test->operands[0])->block < loop->header;
    unsigned condition = side ? ir_condition_swapped(test->mode) : test->mode, outcomes = condition & IR_ORDERED;
    IrInst wide = fold_definition(builder, ir_copy_value(copier, test->operands[side]));
    if (ir_inst(copier->source, test->operands[!side])->block >= loop->header || wide.op != IR_ZERO_EXTEND ||
        wide.type != IR_I64 || ir_type_of(builder, wide.operands[0]) != IR_I32 ||
        !fold_is_non_negative(builder, wide.operands[0]) || (outcomes != IR_LESS && outcomes != IR_GREATER_EQUAL))
        return 0;
    IrValue bound = ir_copy_value(copier, test->operands[!side]);
    if (!(condition & IR_UNSIGNED)) bound = ir_binary_constant(builder, IR_SMAX, bound, 0);
    bound = ir_resize(builder, IR_I32, ir_binary_constant(builder, IR_UMIN, bound, fold_sign_bit(IR_I32)), false);
    return ir_compare(builder, outcomes | IR_UNSIGNED, wide.operands[0], bound);
}

// The passes that follow want to see the counter in a test, and which part of an address does not change.
static bool prepare_inst(IrCopier *copier, IrValue value) {
    const IrInst *inst = ir_inst(copier->source, value);
    IrLoopId loop = ir_block(copier->source, inst->block)->loop;
    IrValue copy = 0;
    if (loop && inst->op == IR_OFFSET) copy = opt_split_offset(copier, inst);
    if (loop && inst->op == IR_COMPARE) copy = narrow_test(copier, inst, ir_loop(copier->source, loop));
    if (copy) ir_copy_define(copier, value, copy);
    return copy;
}

bool opt_rotate_loops(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {.inst = prepare_inst, .loop = rotate_loop};
    ir_copy_function(optimizer->module, function, &hooks, NULL);
    return true;
}
