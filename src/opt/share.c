// Sharing: what both arms of a branch compute or load is done once, before it. Lanes that part then repeat less. Cheap
// work that small blocks repeat is shared too, since those will run under a predicate, and so on every path anyway.
// Equal instructions are sought only close to one another, which also keeps the shared value's life short.
#include "opt/alias.h"

enum { TABLE_SIZE = 256, SEARCHED_PER_BLOCK = 64, SMALL_BLOCK = 24, MOST_LEVELS = 3, FARTHEST = 128 };

typedef struct {
    const IrModule *module;
    const IrFunction *function;
    IrBlockId *homes;
    IrValue *twins; // an earlier value that stands for this one, or 0
    IrValue latest[TABLE_SIZE];
} Sharer;

static IrValue leader(const Sharer *self, IrValue value) { return self->twins[value] ? self->twins[value] : value; }

// The instruction as it would be anywhere.
static IrInst placeless(const Sharer *self, IrValue value) {
    IrInst inst = *ir_inst(self->function, value);
    for (unsigned i = 0; i < inst.count; i++) inst.operands[i] = leader(self, inst.operands[i]);
    inst.block = inst.location = inst.site = 0;
    return inst;
}

static bool is_arm_of(const IrFunction *function, IrBlockId id, IrBlockId fork) {
    const IrBlock *block = ir_block(function, id);
    return block->dominator == fork && block->predecessor_count == 1 && ir_block(function, fork)->successor_count == 2;
}

static bool is_small(const IrFunction *function, IrBlockId id) {
    return ir_block(function, id)->end - ir_block(function, id)->first <= SMALL_BLOCK;
}

// Where the earlier of two equal instructions can serve both, or 0.
static IrBlockId find_home(const Sharer *self, IrValue earlier, IrValue later) {
    const IrFunction *function = self->function;
    const IrInst *inst = ir_inst(function, earlier);
    IrBlockId block = ir_inst(function, later)->block, home = self->homes[earlier];
    for (unsigned level = 0; !ir_dominates(function, home, block); level++) {
        if (level == MOST_LEVELS || ir_is_loop_header(function, home)) return 0;
        home = ir_block(function, home)->dominator;
    }
    ir_for_each_operand (operand, function, inst)
        if (self->homes[*operand] && !ir_dominates(function, self->homes[*operand], home)) return 0;
    if (is_arm_of(function, inst->block, home) && is_arm_of(function, block, home)) return home;
    bool is_cheap = inst->op != IR_LOAD && opt_inst_size(function, inst) <= 1 && is_small(function, inst->block);
    bool is_near = later - ir_block(function, home)->end < FARTHEST &&
                   ir_block(function, home)->loop == ir_block(function, inst->block)->loop &&
                   ir_block(function, home)->loop == ir_block(function, block)->loop;
    return is_cheap && is_near ? home : 0;
}

static void seek_twin(Sharer *self, IrValue value) {
    IrInst inst = placeless(self, value);
    IrValue *latest = &self->latest[hash_bytes(&inst, sizeof inst) % TABLE_SIZE];
    IrInst other = placeless(self, *latest);
    IrBlockId home = memcmp(&inst, &other, sizeof inst) == 0 ? find_home(self, *latest, value) : 0;
    if (home)
        self->homes[self->twins[value] = *latest] = self->homes[value] = home;
    else
        *latest = value;
}

static void search_block(Sharer *self, IrBlockId id) {
    const IrBlock *block = ir_block(self->function, id);
    bool may_load = true;
    for (IrValue value = block->first; value < MIN(block->end - 1, block->first + SEARCHED_PER_BLOCK); value++) {
        const IrInst *inst = ir_inst(self->function, value);
        if (ir_op_is(inst->op, IR_PURE)) {
            if (inst->op != IR_RESULT) seek_twin(self, value);
        } else if (inst->op == IR_LOAD && opt_is_plain_access(inst)) {
            if (may_load && inst->type != IR_TUPLE) seek_twin(self, value);
        } else {
            may_load &= !ir_effects(self->module, inst);
        }
    }
}

bool opt_share(Optimizer *optimizer, IrFunction *function) {
    if (function->blocks.count == 2) return false;
    Arena *scratch = &optimizer->context->scratch;
    Sharer self = {optimizer->module, function, arena_new_array(scratch, IrBlockId, function->insts.count),
                   arena_new_array(scratch, IrValue, function->insts.count)};
    opt_for_each_value (value, function) self.homes[value] = ir_inst(function, value)->block;
    for (IrBlockId block = 2; block < function->blocks.count; block++) search_block(&self, block);
    return opt_move_to_homes(optimizer->module, function, self.homes, self.twins);
}
