// Estimates what full unrolling would cost and gain for each loop. A value is "determined" if it would be a constant,
// or a constant place in a slot, once every counted loop around it is unrolled. Determined instructions cost nothing,
// and an array whose every address is determined is freed by the loops that those addresses depend on. Linear.
#include "opt/counter.h"
#include "opt/simplify.h"

enum { GUESSED_TRIPS = 4, MOST_SWEEPS = 4 };

typedef struct {
    const IrCopier *copier;
    const IrFunction *function;
    const Frame *frame;
    LoopPlan *loops;
    bool *is_determined;
    bool *is_variable; // header phis that a sweep has shown not to be determined
    bool *is_stuck;    // by slot
} Planner;

static bool operands_are_determined(const Planner *self, const IrInst *inst) {
    ir_for_each_operand (operand, self->function, inst)
        if (!self->is_determined[*operand]) return false;
    return true;
}

static bool is_determined(const Planner *self, IrValue value) {
    const IrInst *inst = ir_inst(self->function, value);
    switch (inst->op) {
    case IR_PARAMETER: return ir_is_constant(self->copier->builder, self->copier->values[value]);
    case IR_SPECIAL: return false;
    case IR_PHI:
        if (ir_is_loop_header(self->function, inst->block))
            return !self->is_variable[value] && self->is_determined[inst->operands[0]];
        return operands_are_determined(self, inst) &&
               operands_are_determined(self,
                                       ir_terminator(self->function, ir_block(self->function, inst->block)->dominator));
    case IR_LOAD:
        return self->is_determined[inst->operands[0]] &&
               opt_reads_known_bytes(self->copier->builder->module, self->function, inst);
    default: return ir_op_is(inst->op, IR_PURE) && operands_are_determined(self, inst);
    }
}

static void find_counted_loops(Planner *self) {
    const IrFunction *function = self->function;
    for (IrLoopId id = 1; id < function->loops.count; id++) self->loops[id].is_counted = false;
    ir_for_each_block (block, function) {
        IrLoopId id = ir_block(function, block)->loop;
        uint32_t stay;
        IrValue parts[OPT_MOST_TEST_PARTS];
        if (!id || !opt_is_exit_test(function, ir_loop(function, id), block, &stay) ||
            ir_loop(function, id)->hint.unroll == IR_UNROLL_NEVER)
            continue;
        for (unsigned i = opt_test_parts(function, block, stay, parts); i--;)
            self->loops[id].is_counted |= self->is_determined[parts[i]];
    }
}

// Assumes the best of each header's phis, and returns whether that held.
static bool sweep(Planner *self) {
    const IrFunction *function = self->function;
    bool held = true;
    opt_for_each_value (value, function) self->is_determined[value] = is_determined(self, value);
    find_counted_loops(self);
    for (IrLoopId id = 1; id < function->loops.count; id++) {
        ir_for_each_phi (phi, function, ir_loop(function, id)->header) {
            if (!self->is_determined[phi] ||
                (self->loops[id].is_counted && self->is_determined[ir_inst(function, phi)->operands[1]]))
                continue;
            self->is_variable[phi] = true;
            held = false;
        }
    }
    return held;
}

static void mark_operands(const IrFunction *function, IrValue value, uint32_t *freed, uint32_t bytes, unsigned depth) {
    ir_for_each_operand (operand, function, ir_inst(function, value)) {
        freed[*operand] = MAX(freed[*operand], bytes);
        if (depth > 1 && ir_inst(function, *operand)->op != IR_PHI)
            mark_operands(function, *operand, freed, bytes, depth - 1);
    }
}

static void find_freeing_loops(Planner *self, const SlotUses *slots) {
    const IrFunction *function = self->function;
    uint32_t *freed =
        arena_new_array(&self->frame->round->optimizer->context->scratch, uint32_t, function->insts.count);
    for (uint32_t slot = 1; slot < function->slots.count; slot++)
        self->is_stuck[slot] = slots->slots[slot].escape || slots->slots[slot].fate >= SLOT_FORWARDED;
    opt_for_each_value (value, function) {
        if (!self->is_determined[value]) self->is_stuck[slots->addresses[value].slot] = true;
    }
    for (IrValue value = function->insts.count - 1; value; value--) {
        const IrInst *inst = ir_inst(function, value);
        const SlotAddress *address = &slots->addresses[value];
        if (address->slot && address->stride && !self->is_stuck[address->slot])
            freed[value] = (uint32_t)MIN(function->slots.items[address->slot].size, UINT32_MAX);
        if (inst->op == IR_PHI && freed[value] && ir_is_loop_header(function, inst->block)) {
            LoopPlan *plan = &self->loops[ir_block(function, inst->block)->loop];
            const IrInst *branch = ir_terminator(function, inst->block);
            plan->freed_bytes = MAX(plan->freed_bytes, freed[value]);
            // The loop's test has to fold too, which may take the unrolling of an outer loop.
            if (branch->op == IR_BRANCH && self->is_determined[branch->operands[0]])
                mark_operands(function, branch->operands[0], freed, freed[value], 3);
        }
        if (freed[value]) mark_operands(function, value, freed, freed[value], 1);
    }
}

static uint64_t estimate_trips(const Planner *self, const IrLoop *loop) {
    const IrFunction *function = self->function;
    IrBlockId bottom = opt_bottom_test(function, loop);
    Counter counter;
    int64_t parts[3];
    if (!opt_find_counter(function, loop, bottom ? bottom : loop->header, &counter)) return GUESSED_TRIPS;
    IrValue values[] = {ir_inst(function, counter.phi)->operands[0], counter.bound, counter.step};
    for (unsigned i = 0; i < 3; i++)
        if (ir_inst(function, values[i])->block ||
            !opt_is_constant(&self->copier->builder->body, self->copier->values[values[i]], &parts[i]))
            return GUESSED_TRIPS;
    __int128 trips = parts[2] ? ((__int128)parts[1] - parts[0]) / parts[2] : 0;
    return trips > 0 ? (uint64_t)MIN(trips, UINT32_MAX) : 1;
}

// Such a read takes a slow instruction while its address varies, and is a mere operand once that is known.
static bool will_read_known_constant(const Planner *self, const IrInst *inst) {
    return inst->op == IR_LOAD && inst->space == IR_SPACE_CONSTANT && self->is_determined[inst->operands[0]] &&
           ir_inst(self->function, inst->operands[0])->block;
}

static uint64_t remaining_size(const Planner *self, IrValue value) {
    const IrInst *inst = ir_inst(self->function, value);
    const SlotUses *slots = self->frame->slots;
    if (self->is_determined[value] || (inst->op == IR_BRANCH && self->is_determined[inst->operands[0]])) return 0;
    if (will_read_known_constant(self, inst)) return 0;
    if (slots && ir_op_accesses(inst->op)) {
        uint32_t slot = slots->addresses[ir_operands(self->function, inst).items[0]].slot;
        if (slot && !self->is_stuck[slot]) return 0;
    }
    return opt_expanded_size(self->frame->round->optimizer, self->function, inst);
}

static void measure_loops(Planner *self) {
    const IrFunction *function = self->function;
    const IrModule *module = self->copier->builder->module;
    ir_for_each_block (block, function) {
        LoopPlan *plan = &self->loops[ir_block(function, block)->loop];
        if (plan == self->loops) continue;
        ir_for_each_inst (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            plan->size = opt_saturating_sum(plan->size, remaining_size(self, value));
            plan->indexes_constants |= will_read_known_constant(self, inst);
            plan->has_effects |= (ir_effects(module, inst) & ~(unsigned)IR_EFFECT_READS) != 0;
        }
    }
    for (IrLoopId id = function->loops.count - 1; id; id--) {
        const IrLoop *loop = ir_loop(function, id);
        LoopPlan *plan = &self->loops[id], *parent = &self->loops[loop->parent];
        plan->size = MAX(plan->size, 1);
        uint64_t unrolled =
            plan->is_counted ? opt_saturating_product(plan->size, estimate_trips(self, loop)) : UINT64_MAX;
        bool will_unroll = unrolled <= opt_unrolling_limit(self->frame->round, loop->hint, plan);
        parent->size = opt_saturating_sum(parent->size, will_unroll ? unrolled : plan->size + 3);
        parent->has_effects |= plan->has_effects;
        parent->indexes_constants |= plan->indexes_constants;
        parent->keeps_inner_loop |= plan->keeps_inner_loop || !will_unroll;
    }
}

LoopPlan *opt_plan_loops(const IrCopier *copier, const Frame *frame) {
    const IrFunction *function = copier->source;
    Arena *scratch = &frame->round->optimizer->context->scratch;
    Planner self = {copier, function, frame, arena_new_array(scratch, LoopPlan, function->loops.count)};
    self.is_determined = arena_new_array(scratch, bool, function->insts.count);
    self.is_variable = arena_new_array(scratch, bool, function->insts.count);
    self.is_stuck = arena_new_array(scratch, bool, function->slots.count);
    for (unsigned count = 1; !sweep(&self) && count < MOST_SWEEPS;) count++;
    if (frame->slots) find_freeing_loops(&self, frame->slots);
    measure_loops(&self);
    return self.loops;
}
