// Narrowing. One sweep backwards finds the bits of each integer that anything depends on. Masks and extensions that
// only set other bits are dropped, and 64-bit arithmetic whose high half is not wanted is done in 32 bits.
#include "opt/optimizer.h"

static uint64_t all_bits(const IrInst *inst) { return bits_mask(ir_type_bits(inst->type)); }

static bool has_constant(const IrFunction *function, const IrInst *inst, uint64_t *constant) {
    const IrInst *right = ir_inst(function, inst->operands[1]);
    *constant = ir_constant_bits(right);
    return right->op == IR_CONSTANT;
}

// The bits of operand `index` that decide the `wanted` bits of the result.
static uint64_t wanted_of_operand(const IrFunction *function, const IrInst *inst, uint32_t index, uint64_t wanted) {
    uint64_t constant;
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL: return bits_fill_down(wanted);
    case IR_AND: return has_constant(function, inst, &constant) ? wanted & constant : wanted;
    case IR_OR:
    case IR_XOR:
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND: return wanted;
    case IR_SELECT: return index ? wanted : UINT64_MAX;
    case IR_SIGN_EXTEND: return wanted & ~all_bits(ir_inst(function, inst->operands[0])) ? UINT64_MAX : wanted;
    case IR_SHL: return index ? UINT64_MAX : bits_fill_down(wanted);
    case IR_LSHR: return !index && has_constant(function, inst, &constant) ? wanted << constant : UINT64_MAX;
    default: return UINT64_MAX;
    }
}

static uint64_t *find_wanted_bits(const IrFunction *function, Arena *scratch) {
    uint64_t *wanted = arena_new_array(scratch, uint64_t, function->insts.count);
    for (IrLoopId loop = 1; loop < function->loops.count; loop++)
        ir_for_each_phi (phi, function, ir_loop(function, loop)->header)
            wanted[ir_inst(function, phi)->operands[1]] = UINT64_MAX;
    for (IrValue value = function->insts.count - 1; value; value--) {
        const IrInst *inst = ir_inst(function, value);
        IrList operands = ir_operands(function, inst);
        wanted[value] &= all_bits(inst);
        for (uint32_t i = 0; i < operands.count; i++)
            wanted[operands.items[i]] |= wanted_of_operand(function, inst, i, wanted[value]);
    }
    return wanted;
}

// An older value with the same wanted bits, or 0.
static IrValue find_equivalent(const IrFunction *function, const IrInst *inst, uint64_t wanted) {
    uint64_t constant;
    if (inst->op == IR_AND && has_constant(function, inst, &constant) && !(wanted & ~constant))
        return inst->operands[0];
    if (inst->op != IR_ZERO_EXTEND && inst->op != IR_SIGN_EXTEND) return 0;
    const IrInst *part = ir_inst(function, inst->operands[0]);
    bool is_undone = part->op == IR_TRUNCATE && ir_inst(function, part->operands[0])->type == inst->type;
    return is_undone && !(wanted & ~all_bits(part)) ? part->operands[0] : 0;
}

static bool fits_half(const IrFunction *function, const IrInst *inst, uint64_t wanted) {
    uint64_t amount;
    if (inst->type != IR_I64 || wanted >> 32) return false;
    if (inst->op == IR_LSHR) return has_constant(function, inst, &amount) && amount < 32 && !(wanted << amount >> 32);
    return (inst->op >= IR_ADD && inst->op <= IR_MUL) || (inst->op >= IR_AND && inst->op <= IR_SHL) ||
           inst->op == IR_SELECT;
}

static bool narrow_inst(IrCopier *copier, IrValue value) {
    IrBuilder *builder = copier->builder;
    const IrFunction *source = copier->source;
    IrInst inst = *ir_inst(source, value);
    uint64_t wanted = ((const uint64_t *)copier->state)[value];
    if (!ir_op_is(inst.op, IR_PURE) || !ir_type_is_integer(inst.type)) return false;
    IrValue equivalent = find_equivalent(source, &inst, wanted), *operands = ir_copy_operands(copier, &inst);
    // An operand's other bits may have changed, so what the flags promise may no longer hold.
    if (inst.count && (~wanted_of_operand(source, &inst, 0, wanted) & all_bits(&inst)))
        inst.flags &= (uint16_t) ~(IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP | IR_EXACT);
    IrType type = (IrType)inst.type;
    if (fits_half(source, &inst, wanted)) {
        inst = (IrInst){.op = inst.op, .type = IR_I32, .count = inst.count};
        for (unsigned i = inst.op == IR_SELECT; i < inst.count; i++)
            operands[i] = ir_resize(builder, IR_I32, operands[i], false);
    }
    IrValue copy = equivalent ? ir_copy_value(copier, equivalent) : ir_emit(builder, inst, operands, inst.count);
    ir_copy_define(copier, value, ir_resize(builder, type, copy, false));
    return true;
}

bool opt_narrow(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {narrow_inst};
    uint64_t *wanted = find_wanted_bits(function, &optimizer->context->scratch);
    opt_for_each_value (value, function) {
        const IrInst *inst = ir_inst(function, value);
        if (!find_equivalent(function, inst, wanted[value]) && !fits_half(function, inst, wanted[value])) continue;
        ir_copy_function(optimizer->module, function, &hooks, wanted);
        return true;
    }
    return false;
}
