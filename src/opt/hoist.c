// Loop-invariant code motion. Each instruction goes to the end of the block before the outermost loop that it does not
// depend on. What runs only under a condition is hoisted in limited amounts, since each value then holds a register for
// the whole loop. A load must also run on every trip, and nothing in the loop may write what it reads.
#include "opt/alias.h"

enum { CONDITIONAL_PER_LOOP = 24, MOST_WRITES_COMPARED = 32, MOST_LEVELS = 8 };

typedef struct {
    const IrModule *module;
    const IrFunction *function;
    IrBlockId *homes;       // by value
    IrBlockId *first_exits; // by loop: the first block that may leave it
    uint8_t *written_spaces, *conditional_counts;
    IndexArray writes;
    uint32_t *writes_before; // by block
} Hoister;

static void survey_loops(Hoister *self, Arena *scratch) {
    const IrFunction *function = self->function;
    ir_for_each_block (block, function) {
        IrList successors = ir_successors(function, block);
        self->writes_before[block] = self->writes.count;
        if (!ir_block(function, block)->loop) continue;
        ir_for_each_inst (value, function, block)
            if (opt_written_spaces(self->module, ir_inst(function, value))) array_push(scratch, &self->writes, value);
        for (uint32_t i = 0; i < successors.count; i++) {
            IrLoopId id = ir_block(function, block)->loop;
            for (; id && successors.items[i] >= ir_loop(function, id)->end; id = ir_loop(function, id)->parent)
                if (!self->first_exits[id]) self->first_exits[id] = block;
        }
    }
    self->writes_before[function->blocks.count] = self->writes.count;
}

static bool loop_may_write(const Hoister *self, IrLoopId id, const IrInst *load) {
    const IrFunction *function = self->function;
    unsigned spaces = opt_spaces_of(load->space);
    if (!(self->written_spaces[id] & spaces) || opt_never_changes(self->module, function, load)) return false;
    uint32_t first = self->writes_before[ir_loop(function, id)->header],
             end = self->writes_before[ir_loop(function, id)->end];
    if (end - first > MOST_WRITES_COMPARED) return true;
    for (uint32_t i = first; i < end; i++) {
        const IrInst *write = ir_inst(function, self->writes.items[i]);
        if (!(opt_written_spaces(self->module, write) & spaces)) continue;
        if (!opt_is_simple_write(write) || opt_may_alias(self->module, function, &function->signature,
                                                         opt_access(function, load), opt_access(function, write)))
            return true;
    }
    return false;
}

// Whether `inst`, if it were in `block`, could move to just before the block's loop.
static bool can_leave(Hoister *self, const IrInst *inst, IrBlockId block) {
    const IrFunction *function = self->function;
    IrLoopId id = ir_block(function, block)->loop;
    const IrLoop *loop = ir_loop(function, id);
    ir_for_each_operand (operand, function, inst)
        if (self->homes[*operand] >= loop->header) return false;
    bool is_on_every_trip = ir_dominates(function, block, loop->end - 1);
    bool surely_runs = is_on_every_trip && (!self->first_exits[id] || block <= self->first_exits[id]);
    if (inst->op == IR_LOAD &&
        (!(surely_runs || opt_cannot_fault(self->module, function, inst)) || loop_may_write(self, id, inst)))
        return false;
    if (inst->op == IR_CALL) return surely_runs;
    if (is_on_every_trip || !opt_inst_size(function, inst)) return true;
    if (self->conditional_counts[id] == CONDITIONAL_PER_LOOP) return false;
    self->conditional_counts[id]++;
    return true;
}

static bool is_movable(const Hoister *self, const IrInst *inst) {
    if (inst->op == IR_LOAD) return opt_is_plain_access(inst);
    if (inst->op == IR_CALL || inst->op == IR_ASSEMBLY) return !ir_effects(self->module, inst);
    return ir_op_is(inst->op, IR_PURE);
}

static IrBlockId find_home(Hoister *self, const IrInst *inst) {
    const IrFunction *function = self->function;
    IrBlockId block = inst->block;
    if (inst->op == IR_RESULT) return self->homes[inst->operands[0]];
    if (!ir_block(function, block)->loop || !is_movable(self, inst)) return block;
    for (unsigned level = 0; level < MOST_LEVELS && ir_block(function, block)->loop && can_leave(self, inst, block);
         level++)
        block = ir_predecessors(function, ir_loop(function, ir_block(function, block)->loop)->header).items[0];
    return block;
}

// What costs nothing beside its user, as a constant offset does, would cost a register by itself. So it leaves a loop
// only with a user, or if every trip needs it as a value.
static void recall_free_values(const Hoister *self, Arena *scratch) {
    const IrFunction *function = self->function;
    IrBlockId *needed_by = arena_new_array(scratch, IrBlockId, function->insts.count); // the earliest home of a user
    bool *is_computed_with = arena_new_array(scratch, bool, function->insts.count);
    for (IrValue value = function->insts.count - 1; value; value--) {
        const IrInst *inst = ir_inst(function, value);
        IrBlockId *home = &self->homes[value];
        if (*home != inst->block && inst->op != IR_RESULT && !opt_inst_size(function, inst)) {
            const IrLoop *loop = ir_loop(function, ir_block(function, inst->block)->loop);
            if (!is_computed_with[value] || !ir_dominates(function, inst->block, loop->end - 1))
                *home = needed_by[value] ? MIN(needed_by[value], inst->block) : inst->block;
        }
        ir_for_each_operand (operand, function, inst) {
            needed_by[*operand] = needed_by[*operand] ? MIN(needed_by[*operand], *home) : *home;
            is_computed_with[*operand] |= ir_op_is(inst->op, IR_PURE);
        }
    }
}

bool opt_hoist(Optimizer *optimizer, IrFunction *function) {
    if (function->loops.count == 1) return false;
    Arena *scratch = &optimizer->context->scratch;
    Hoister self = {optimizer->module, function, arena_new_array(scratch, IrBlockId, function->insts.count)};
    self.first_exits = arena_new_array(scratch, IrBlockId, function->loops.count);
    self.conditional_counts = arena_new_array(scratch, uint8_t, function->loops.count);
    self.writes_before = arena_new_array(scratch, uint32_t, function->blocks.count + 1);
    self.written_spaces = opt_loop_writes(optimizer->module, function);
    survey_loops(&self, scratch);
    opt_for_each_value (value, function) self.homes[value] = find_home(&self, ir_inst(function, value));
    recall_free_values(&self, scratch);
    return opt_move_to_homes(optimizer->module, function, self.homes, NULL);
}
