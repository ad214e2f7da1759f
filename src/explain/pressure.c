// Estimates register pressure where no native back end has measured it. In the IR's order of blocks, a value is taken
// to live from its definition to its last use, and to the end of any loop that uses it and does not define it, as in
// linear-scan allocation. Constants, parameters and predicates take no register.
#include "explain/report.h"

static IrValue end_of_use(const IrFunction *function, IrValue value, IrValue use) {
    IrBlockId home = ir_inst(function, value)->block;
    IrLoopId id = ir_block(function, ir_inst(function, use)->block)->loop;
    for (; id && !ir_loop_contains(ir_loop(function, id), home); id = ir_loop(function, id)->parent)
        use = ir_block(function, ir_loop(function, id)->end - 1)->end - 1;
    return use;
}

// An address at a constant offset becomes part of each access, so it is the base that stays alive.
static IrValue held_value(const IrFunction *function, IrValue value) {
    const IrInst *inst = ir_inst(function, value);
    return inst->op == IR_OFFSET && ir_inst(function, inst->operands[1])->op == IR_CONSTANT ? inst->operands[0] : value;
}

static const IrValue *find_last_uses(Arena *scratch, const IrFunction *function) {
    IrValue *last_uses = arena_new_array(scratch, IrValue, function->insts.count);
    for (IrValue user = ir_block(function, 1)->first; user < function->insts.count; user++) {
        const IrInst *inst = ir_inst(function, user);
        IrList operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < operands.count; i++) {
            IrValue value = held_value(function, operands.items[i]), use = user;
            if (inst->op == IR_PHI) use = ir_block(function, ir_predecessors(function, inst->block).items[i])->end - 1;
            if (ir_inst(function, value)->block)
                last_uses[value] = MAX(last_uses[value], end_of_use(function, value, use));
        }
    }
    return last_uses;
}

const uint32_t *explain_estimate_pressure(Context *context, const IrFunction *function) {
    const IrValue *last_uses = find_last_uses(&context->scratch, function);
    uint32_t *live = arena_new_array(&context->scratch, uint32_t, function->insts.count + 1);
    for (IrValue value = 1; value < function->insts.count; value++) {
        unsigned type = ir_inst(function, value)->type, registers = type == IR_I1 ? 0 : (ir_type_size(type) + 3) / 4;
        live[value] += live[value - 1];
        if (!last_uses[value]) continue;
        live[value + 1] += registers;
        live[last_uses[value] + 1] -= registers;
    }
    return live;
}
