// Recognizes counters by their shape; folding has already brought them to one.
#include "opt/counter.h"

bool opt_is_exit_test(const IrFunction *function, const IrLoop *loop, IrBlockId block, uint32_t *stay) {
    if (ir_terminator(function, block)->op != IR_BRANCH) return false;
    IrList successors = ir_successors(function, block);
    *stay = !ir_loop_contains(loop, successors.items[0]);
    return !ir_loop_contains(loop, successors.items[!*stay]);
}

unsigned opt_test_parts(const IrFunction *function, IrBlockId block, uint32_t stay,
                        IrValue parts[OPT_MOST_TEST_PARTS]) {
    unsigned count = 1;
    parts[0] = ir_terminator(function, block)->operands[0];
    for (unsigned i = 0; i < count; i++) {
        for (const IrInst *inst;
             count < OPT_MOST_TEST_PARTS && (inst = ir_inst(function, parts[i]))->op == (stay ? IR_OR : IR_AND);) {
            parts[i] = inst->operands[0];
            parts[count++] = inst->operands[1];
        }
    }
    return count;
}

IrBlockId opt_bottom_test(const IrFunction *function, const IrLoop *loop) {
    const IrBlock *latch = ir_block(function, loop->end - 1);
    uint32_t stay;
    if (latch->end - latch->first > 1 || latch->predecessor_count != 1) return 0;
    IrBlockId block = ir_predecessors(function, loop->end - 1).items[0];
    return ir_block(function, block)->loop == latch->loop && opt_is_exit_test(function, loop, block, &stay) ? block : 0;
}

IrValue opt_counter_step(const IrFunction *function, const IrLoop *loop, IrValue phi) {
    if (ir_inst(function, phi)->op != IR_PHI || ir_inst(function, phi)->block != loop->header) return 0;
    const IrInst *next = ir_inst(function, ir_inst(function, phi)->operands[1]);
    IrValue step = 0;
    if ((next->op == IR_ADD || next->op == IR_OFFSET) && next->operands[0] == phi) step = next->operands[1];
    if (next->op == IR_ADD && next->operands[1] == phi) step = next->operands[0];
    return ir_inst(function, step)->block < loop->header ? step : 0;
}

static bool match_counter(const IrFunction *function, const IrLoop *loop, IrValue tested, Counter *counter) {
    const IrInst *inst = ir_inst(function, tested);
    counter->tests_next = inst->op == IR_ADD || inst->op == IR_OFFSET;
    for (unsigned side = 0; side < 2; side++) {
        counter->phi = counter->tests_next ? inst->operands[side] : tested;
        counter->step = opt_counter_step(function, loop, counter->phi);
        if (counter->step && (!counter->tests_next || ir_inst(function, counter->phi)->operands[1] == tested))
            return true;
    }
    return false;
}

bool opt_find_counter(const IrFunction *function, const IrLoop *loop, IrBlockId block, Counter *counter) {
    if (!block || !opt_is_exit_test(function, loop, block, &counter->stay)) return false;
    counter->block = block;
    counter->test = ir_terminator(function, block)->operands[0];
    const IrInst *test = ir_inst(function, counter->test);
    if (test->op != IR_COMPARE) return false;
    for (unsigned side = 0; side < 2; side++) {
        counter->bound = test->operands[!side];
        if (ir_inst(function, counter->bound)->block >= loop->header ||
            !match_counter(function, loop, test->operands[side], counter))
            continue;
        counter->condition = (side ? ir_condition_swapped(test->mode) : test->mode) ^ (counter->stay ? IR_ORDERED : 0);
        return true;
    }
    return false;
}
