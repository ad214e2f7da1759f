// What folding does for every operation: it widens narrow arithmetic, evaluates constants, puts a constant operand
// second, and then hands over to the rules for the operation's family.
#include "ir/fold.h"

static bool is_signed_operation(const IrInst *inst) {
    switch (inst->op) {
    case IR_SMUL_HIGH:
    case IR_SDIV:
    case IR_SREM:
    case IR_ASHR:
    case IR_SMIN:
    case IR_SMAX:
    case IR_ABS:
    case IR_FROM_SIGNED: return true;
    case IR_COMPARE: return !(inst->mode & IR_UNSIGNED) && inst->mode != IR_EQUAL && inst->mode != IR_NOT_EQUAL;
    default: return false;
    }
}

static bool needs_widening(const IrInst *inst, IrType operand_type) {
    if (operand_type > IR_I16 || operand_type == IR_VOID) return false;
    if (inst->op == IR_AND || inst->op == IR_OR || inst->op == IR_XOR) return operand_type != IR_I1;
    return (inst->op >= IR_ADD && inst->op <= IR_COMPARE) || inst->op == IR_FROM_SIGNED || inst->op == IR_FROM_UNSIGNED;
}

static IrValue widen(IrBuilder *builder, const IrInst *narrow, unsigned width) {
    IrInst wide = *narrow;
    IrValue operands[2] = {0};
    bool is_high = narrow->op == IR_SMUL_HIGH || narrow->op == IR_UMUL_HIGH;
    for (unsigned i = 0; i < narrow->count; i++)
        operands[i] = ir_resize(builder, IR_I32, narrow->operands[i], is_signed_operation(narrow));
    if (narrow->op > IR_PERMUTE) return ir_emit(builder, wide, operands, narrow->count);
    wide = (IrInst){.op = is_high ? IR_MUL : narrow->op, .type = IR_I32};
    IrValue result = ir_emit(builder, wide, operands, narrow->count);
    if (is_high) result = ir_binary_constant(builder, IR_LSHR, result, width);
    if (narrow->op == IR_REVERSE_BITS) result = ir_binary_constant(builder, IR_LSHR, result, 32 - width);
    if (narrow->op == IR_LEADING_ZEROS) result = ir_binary_constant(builder, IR_SUB, result, 32 - width);
    return ir_resize(builder, (IrType)narrow->type, result, false);
}

// An undefined operand may be taken for zero.
static IrValue fold_constants(IrBuilder *builder, IrInst *inst) {
    uint64_t bits[3] = {0}, result;
    unsigned constants = 0;
    for (unsigned i = 0; i < inst->count; i++) {
        const IrInst *operand = ir_built(builder, inst->operands[i]);
        if (UNLIKELY(operand->op == IR_UNDEFINED)) {
            if (inst->op >= IR_TRUNCATE && inst->op <= IR_BITCAST && inst->op != IR_ZERO_EXTEND &&
                inst->op != IR_SIGN_EXTEND)
                return ir_undefined(builder, (IrType)inst->type);
            inst->operands[i] = ir_constant(builder, (IrType)operand->type, 0);
        }
        if (fold_constant(builder, inst->operands[i], &bits[i])) constants |= 1U << i;
    }
    if (constants == bits_mask(inst->count) && ir_evaluate(inst, ir_type_of(builder, inst->operands[0]), bits, &result))
        return ir_constant(builder, (IrType)inst->type, result);
    bool is_comparison = inst->op == IR_COMPARE || inst->op == IR_FCOMPARE;
    if ((constants & 3) == 1 && (is_comparison || ir_op_is(inst->op, IR_COMMUTATIVE))) {
        IrValue constant = inst->operands[0];
        inst->operands[0] = inst->operands[1];
        inst->operands[1] = constant;
        if (is_comparison) inst->mode = (uint8_t)ir_condition_swapped(inst->mode);
    }
    return 0;
}

static bool has_same_types(const IrParameter *a, const IrParameter *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (a[i].type != b[i].type) return false;
    return true;
}

// A call through a known pointer is a direct call, unless the program has cast it to another type.
static void fold_call_pointer(IrBuilder *builder, IrInst *inst) {
    IrList operands = ir_operands(&builder->body, inst);
    const IrInst *pointer = ir_built(builder, operands.items[0]);
    if (pointer->op != IR_FUNCTION) return;
    const IrFunction *callee = builder->module->functions.items[pointer->detail];
    const IrSignature *actual = &callee->signature, *expected = &builder->module->signatures.items[inst->detail];
    if (callee->is_kernel || actual->parameter_count != expected->parameter_count ||
        actual->result_count != expected->result_count ||
        !has_same_types(actual->parameters, expected->parameters, actual->parameter_count) ||
        !has_same_types(actual->results, expected->results, actual->result_count))
        return;
    IrValue *arguments = arena_copy(builder->draft->arena, operands.items + 1, (operands.count - 1) * sizeof(IrValue));
    inst->op = IR_CALL;
    inst->detail = callee->id;
    draft_set_operands(builder, inst, arguments, operands.count - 1);
}

IrValue ir_fold(IrBuilder *builder, IrInst *inst) {
    IrOp op = (IrOp)inst->op;
    if (op == IR_COPY) return inst->operands[0];
    if (op == IR_SELECT) return fold_select(builder, inst);
    if (ir_op_accesses(op)) return fold_access(builder, inst);
    if (op == IR_CALL_POINTER) fold_call_pointer(builder, inst);
    if (op < IR_ADD || op > IR_TO_UNSIGNED) return 0;

    IrType operand_type = ir_type_of(builder, inst->operands[0]);
    if (UNLIKELY(needs_widening(inst, operand_type))) return widen(builder, inst, ir_type_bits(operand_type));
    IrValue constant = fold_constants(builder, inst);
    if (constant) return constant;
    if (op < IR_COMPARE) return fold_integer(builder, inst);
    if (op == IR_COMPARE) return fold_comparison(builder, inst);
    if (op <= IR_PACK) return fold_conversion(builder, inst);
    return op <= IR_IS_IN_SPACE ? fold_address(builder, inst) : fold_float(builder, inst);
}
