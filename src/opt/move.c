// Moves instructions between blocks, for hoisting, sinking and sharing. Those in one block keep their order.
#include "opt/optimizer.h"

static bool is_scheduled(const IrInst *inst) {
    return inst->block && inst->op != IR_PHI && !ir_op_is(inst->op, IR_TERMINATOR);
}

static bool moves_work(const IrFunction *function, const IrBlockId *homes) {
    opt_for_each_value (value, function) {
        const IrInst *inst = ir_inst(function, value);
        if (homes[value] != inst->block && opt_inst_size(function, inst)) return true;
    }
    return false;
}

static bool use_twin(IrCopier *copier, IrValue value) {
    const IrValue *twins = copier->state;
    if (twins[value]) ir_copy_define(copier, value, ir_copy_value(copier, twins[value]));
    return twins[value];
}

bool opt_move_to_homes(IrModule *module, IrFunction *function, const IrBlockId *homes, IrValue *twins) {
    static const IrCopyHooks hooks = {use_twin};
    if (!moves_work(function, homes)) return false;
    Arena *scratch = &module->context->scratch;
    uint32_t *starts = arena_new_array(scratch, uint32_t, function->blocks.count + 2);
    IrValue *schedule = arena_new_array(scratch, IrValue, function->insts.count);
    opt_for_each_value (value, function) starts[homes[value] + 2] += is_scheduled(ir_inst(function, value));
    ir_for_each_block (block, function) starts[block + 2] += starts[block + 1];
    opt_for_each_value (value, function) {
        if (is_scheduled(ir_inst(function, value))) schedule[starts[homes[value] + 1]++] = value;
    }
    IrCopier copier = {ir_copy_builder(module, function), function, twins ? &hooks : NULL, twins, .schedule = schedule,
                       .schedule_starts = starts};
    ir_copy_start(&copier, NULL, NULL);
    ir_copy_body(&copier, NULL);
    ir_builder_finish(copier.builder);
    return true;
}
