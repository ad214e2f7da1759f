// An access through a choice of addresses, as in `i < n ? in[i] : zero` on objects, would keep `zero` in local memory.
// It becomes a branch with an access in each arm. Once the object is in registers, if-conversion may undo the branch.
#include "opt/alias.h"

enum { LARGEST_SLOT = 64, MOST_CHOICES = 2 };

// An address as a base, a constant offset, and the space that the base is in.
static Access take_apart(const IrBuilder *builder, IrValue address, IrSpace space) {
    const IrInst *inst = ir_built(builder, address);
    if (inst->op == IR_TO_GENERIC) return take_apart(builder, inst->operands[0], (IrSpace)inst->space);
    Access access = {address, .space = space};
    uint64_t offset;
    if (fold_match(builder, address, IR_OFFSET, &access.base, &offset)) access.offset = (int64_t)offset;
    return access;
}

static bool may_be_small_slot(const IrBuilder *builder, IrValue address, unsigned depth) {
    const IrInst *base = ir_built(builder, take_apart(builder, address, IR_SPACE_GENERIC).base);
    if (base->op == IR_SLOT) return builder->body.slots.items[base->detail].size <= LARGEST_SLOT;
    return base->op == IR_SELECT && depth &&
           (may_be_small_slot(builder, base->operands[1], depth - 1) ||
            may_be_small_slot(builder, base->operands[2], depth - 1));
}

static IrValue access_in_arms(IrBuilder *builder, IrInst inst, const IrValue *operands, unsigned index) {
    Access access = take_apart(builder, operands[index], (IrSpace)(index ? inst.mode : inst.space));
    IrInst choice = fold_definition(builder, access.base);
    IrVariable result = inst.type ? ir_new_variable(builder, (IrType)inst.type) : 0;
    IrBlockId ways = draft_fork_branch(builder, choice.operands[0], 0), done = ir_new_block(builder);
    IrValue chosen[3];
    memcpy(chosen, operands, inst.count * sizeof(IrValue));
    if (index)
        inst.mode = (uint8_t)access.space;
    else
        inst.space = access.space;
    for (unsigned way = 0; way < 2; way++) {
        draft_resume(builder, ways + way);
        chosen[index] = ir_binary_constant(builder, IR_OFFSET, choice.operands[1 + way], (uint64_t)access.offset);
        IrValue value = ir_emit(builder, inst, chosen, inst.count);
        if (result) ir_set(builder, result, value);
        ir_jump(builder, done);
    }
    ir_enter_block(builder, done);
    return result ? ir_get(builder, result) : 0;
}

bool opt_split_choice(IrCopier *copier, IrValue value) {
    IrBuilder *builder = copier->builder;
    const IrInst *inst = ir_inst(copier->source, value);
    bool is_load = inst->op == IR_LOAD && opt_is_single_access(inst);
    if (!(is_load || opt_is_simple_write(inst)) || inst->count == IR_OPERAND_LIST) return false;
    for (unsigned index = 0; index <= (inst->op == IR_COPY_MEMORY); index++) {
        IrValue address = ir_copy_value(copier, inst->operands[index]);
        const IrInst *base = ir_built(builder, take_apart(builder, address, IR_SPACE_GENERIC).base);
        if (base->op != IR_SELECT || draft_outcome(builder, base->operands[0]) >= 0 ||
            !may_be_small_slot(builder, address, MOST_CHOICES))
            continue;
        ir_copy_define(copier, value, access_in_arms(builder, *inst, ir_copy_operands(copier, inst), index));
        return true;
    }
    return false;
}
