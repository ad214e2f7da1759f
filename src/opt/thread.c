// Jump threading. A small block that only tests a phi is what remains of a flag, or of an inlined function's bool
// result. An edge that brings it a constant gets its own copy of the block, in which the test folds. The block's values
// that are used later then have several definitions, so they go through variables.
#include "opt/optimizer.h"

enum { LARGEST_BLOCK = 16 };

// The phi of `block` that alone decides its terminator, or 0.
static IrValue find_deciding_phi(const IrFunction *function, IrBlockId id) {
    const IrBlock *block = ir_block(function, id);
    if (block->predecessor_count < 2 || block->successor_count < 2 || ir_is_loop_header(function, id) ||
        block->end - block->first > LARGEST_BLOCK)
        return 0;
    IrValue tested = ir_terminator(function, id)->operands[0];
    for (const IrInst *inst; (inst = ir_inst(function, tested))->op != IR_PHI; tested = inst->operands[0]) {
        bool is_step =
            inst->count == 1 || (inst->count == 2 && ir_inst(function, inst->operands[1])->op == IR_CONSTANT);
        if (inst->block != id || !is_step) return 0;
    }
    unsigned others = 0;
    for (IrValue value = block->first; value + 1 < block->end; value++) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op != IR_PHI && (!ir_op_is(inst->op, IR_PURE) || opt_inst_size(function, inst) > 1 || ++others > 3))
            return 0;
    }
    return ir_inst(function, tested)->block == id ? tested : 0;
}

static bool can_thread(const IrFunction *function, IrBlockId from) {
    if (ir_terminator(function, from)->op != IR_JUMP) return false;
    IrBlockId target = ir_successors(function, from).items[0];
    IrValue phi = find_deciding_phi(function, target);
    if (!phi) return false;
    IrValue brought = ir_operands(function, ir_inst(function, phi)).items[ir_predecessor_index(function, target, from)];
    return ir_inst(function, brought)->op == IR_CONSTANT;
}

static bool thread_jump(IrCopier *copier, IrBlockId block) {
    const IrFunction *source = copier->source;
    const bool *is_threaded = copier->state;
    if (is_threaded[block]) {
        // Its own terminator still sees this copy's values, and all later code reads the variables.
        ir_copy_terminator(copier, block);
        ir_for_each_inst (value, source, block)
            if (copier->variables[value]) copier->values[value] = 0;
        return true;
    }
    if (!can_thread(source, block)) return false;
    IrBlockId target = ir_successors(source, block).items[0];
    uint32_t others = copier->waiting[target];
    copier->waiting[target] = 0;
    ir_copy_edge(copier, block, target);
    ir_copy_arrive(copier, target);
    ir_copy_blocks(copier, target, target + 1);
    copier->waiting[target] = others;
    return true;
}

bool opt_thread_jumps(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {.terminator = thread_jump};
    bool *is_threaded = arena_new_array(&optimizer->context->scratch, bool, function->blocks.count), found = false;
    ir_for_each_block (block, function)
        if (can_thread(function, block)) found = is_threaded[ir_successors(function, block).items[0]] = true;
    if (!found) return false;
    IrCopier copier = {ir_copy_builder(optimizer->module, function), function, &hooks, is_threaded};
    ir_copy_start(&copier, NULL, NULL);
    ir_for_each_block (block, function)
        if (is_threaded[block]) ir_copy_through_variables(&copier, block, block + 1);
    ir_copy_body(&copier, NULL);
    ir_builder_finish(copier.builder);
    return true;
}
