// Sinking: what only one arm of a branch uses is computed in that arm, and what only the code after a loop uses is
// computed there. An expression that would keep more values alive than the one that it makes stays where it is.
#include "opt/optimizer.h"

enum { MOST_INPUTS = 2, COSTLY = 8, MOST_LEVELS = 16 };

// For each value, how many registers feed the tree of single-use instructions that it heads.
static uint8_t *count_inputs(const IrFunction *function, Arena *scratch) {
    uint8_t *inputs = arena_new_array(scratch, uint8_t, function->insts.count);
    opt_for_each_value (value, function) {
        const IrInst *inst = ir_inst(function, value);
        if (!ir_op_is(inst->op, IR_PURE) || inst->op == IR_RESULT) continue;
        unsigned count = 0;
        ir_for_each_operand (operand, function, inst) {
            const IrInst *input = ir_inst(function, *operand);
            bool follows = ir_op_is(input->op, IR_PURE) && input->op != IR_RESULT && input->block == inst->block &&
                           function->use_counts.items[*operand] == 1;
            count += follows ? inputs[*operand] : input->block != 0;
        }
        inputs[value] = (uint8_t)MIN(count, UINT8_MAX);
    }
    return inputs;
}

// A block that dominates both, and is dominated by `definition`: the nearest, unless that is far.
static IrBlockId meet(const IrFunction *function, IrBlockId a, IrBlockId b, IrBlockId definition) {
    for (unsigned level = 0; level < MOST_LEVELS; level++, a = ir_block(function, a)->dominator)
        if (!b || ir_dominates(function, a, b)) return a;
    return definition;
}

// The last arm of a branch on the way from `definition` to `users` that is in no further loop.
static IrBlockId find_arm(const IrFunction *function, IrBlockId definition, IrBlockId users) {
    for (unsigned level = 0; level < MOST_LEVELS && users != definition; level++) {
        const IrBlock *block = ir_block(function, users);
        bool is_arm = block->predecessor_count == 1 && ir_block(function, block->dominator)->successor_count > 1;
        if (is_arm && ir_loop(function, block->loop)->header <= definition) return users;
        users = block->dominator;
    }
    return definition;
}

bool opt_sink(Optimizer *optimizer, IrFunction *function) {
    if (function->blocks.count == 2) return false;
    Arena *scratch = &optimizer->context->scratch;
    const uint8_t *inputs = count_inputs(function, scratch);
    IrBlockId *homes = arena_new_array(scratch, IrBlockId, function->insts.count); // at first, where the uses meet
    bool *is_carried = arena_new_array(scratch, bool, function->insts.count);
    for (IrLoopId loop = 1; loop < function->loops.count; loop++)
        ir_for_each_phi (phi, function, ir_loop(function, loop)->header)
            is_carried[ir_inst(function, phi)->operands[1]] = true;

    for (IrValue value = function->insts.count - 1; value; value--) {
        const IrInst *inst = ir_inst(function, value);
        bool may_sink = inst->block && ir_op_is(inst->op, IR_PURE) && inst->op != IR_RESULT && !is_carried[value] &&
                        inputs[value] <= MOST_INPUTS + (opt_inst_size(function, inst) >= COSTLY);
        homes[value] = may_sink ? find_arm(function, inst->block, homes[value]) : inst->block;
        IrList operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < operands.count; i++) {
            IrValue operand = operands.items[i];
            IrBlockId definition = ir_inst(function, operand)->block;
            IrBlockId use = inst->op == IR_PHI ? ir_predecessors(function, inst->block).items[i] : homes[value];
            if (definition && operand < value) homes[operand] = meet(function, use, homes[operand], definition);
        }
    }
    return opt_move_to_homes(optimizer->module, function, homes, NULL);
}
