// Folding of changes of width and type. A 64-bit operation costs the GPU two or more instructions, so a truncation is
// pushed down to the extensions that it cancels. That is also how addresses in shared memory come to be 32 bits wide.
#include "ir/fold.h"

enum { NARROWING_DEPTH = 5 };

// Whether the low half of a 64-bit value can be had without any of its 64-bit arithmetic.
static bool narrows_freely(const IrBuilder *builder, IrValue value, unsigned depth) {
    const IrInst *inst = ir_built(builder, value);
    switch (inst->op) {
    case IR_CONSTANT:
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND:
    case IR_PACK: return true;
    case IR_SHL:
        return depth && ir_is_constant(builder, inst->operands[1]) &&
               narrows_freely(builder, inst->operands[0], depth - 1);
    case IR_MUL:
        // The product of two extended values is one instruction, and its high half is often wanted as well.
        if (!ir_is_constant(builder, inst->operands[1]) || ir_constant_bits(ir_built(builder, inst->operands[1])) >> 16)
            return false;
        return depth && narrows_freely(builder, inst->operands[0], depth - 1);
    case IR_AND:
        return depth && ir_is_constant(builder, inst->operands[1]) &&
               narrows_freely(builder, inst->operands[0], depth - 1);
    default: return false;
    }
}

static IrValue fold_truncate(IrBuilder *builder, IrType type, IrValue value) {
    IrInst source = fold_definition(builder, value);
    uint64_t low_bits = bits_mask(ir_type_bits(type)), mask;
    IrValue inner;
    context_check_stack(builder->module->context, builder->location);
    if (type == IR_I1) {
        IrValue bit = ir_binary_constant(builder, IR_AND, ir_resize(builder, IR_I32, value, false), 1);
        return ir_compare(builder, IR_NOT_EQUAL, bit, ir_constant(builder, IR_I32, 0));
    }
    if (!(fold_possible_bits(builder, value) & low_bits)) return ir_constant(builder, type, 0);
    if (source.op == IR_TRUNCATE || source.op == IR_ZERO_EXTEND || source.op == IR_SIGN_EXTEND || source.op == IR_PACK)
        return ir_resize(builder, type, source.operands[0], source.op == IR_SIGN_EXTEND);
    if (fold_match(builder, value, IR_AND, &inner, &mask) && (mask & low_bits) == low_bits)
        return ir_resize(builder, type, inner, false);
    if ((inner = fold_contributor(builder, value, low_bits))) return ir_resize(builder, type, inner, false);
    if (type != IR_I32 || !narrows_freely(builder, value, NARROWING_DEPTH)) return 0;
    IrValue left = ir_resize(builder, IR_I32, source.operands[0], false);
    return ir_binary(builder, (IrOp)source.op, left, ir_resize(builder, IR_I32, source.operands[1], false));
}

static IrValue fold_extend(IrBuilder *builder, const IrInst *inst) {
    IrValue value = inst->operands[0];
    IrInst source = fold_definition(builder, value);
    IrType type = (IrType)inst->type;
    if (inst->op == IR_SIGN_EXTEND && fold_is_non_negative(builder, value))
        return ir_resize(builder, type, value, false);
    if (source.op == IR_ZERO_EXTEND || (source.op == IR_SIGN_EXTEND && inst->op == IR_SIGN_EXTEND))
        return ir_convert(builder, (IrOp)source.op, type, source.operands[0]);
    if (source.op == IR_SELECT && ir_is_constant(builder, source.operands[1]) &&
        ir_is_constant(builder, source.operands[2]) && type == IR_I32) {
        IrValue if_true = ir_convert(builder, (IrOp)inst->op, type, source.operands[1]);
        return ir_select(builder, source.operands[0], if_true,
                         ir_convert(builder, (IrOp)inst->op, type, source.operands[2]));
    }
    if (inst->op != IR_ZERO_EXTEND || source.op != IR_TRUNCATE) return 0;
    IrValue whole = source.operands[0];
    uint64_t kept = bits_mask(ir_type_bits(source.type));
    if (!(fold_possible_bits(builder, whole) & ~kept)) return ir_resize(builder, type, whole, false);
    return type == IR_I32 && ir_type_of(builder, whole) == IR_I32 ? ir_binary_constant(builder, IR_AND, whole, kept)
                                                                  : 0;
}

static IrValue fold_pack(IrBuilder *builder, IrValue low, IrValue high) {
    IrInst low_half = fold_definition(builder, low), high_half = fold_definition(builder, high);
    IrValue whole;
    uint64_t amount;
    if (fold_equals(builder, high, 0)) return ir_resize(builder, IR_I64, low, false);
    if (low_half.op == IR_TRUNCATE && high_half.op == IR_TRUNCATE &&
        fold_match(builder, high_half.operands[0], IR_LSHR, &whole, &amount) && amount == 32 &&
        whole == low_half.operands[0])
        return whole;
    return 0;
}

IrValue fold_conversion(IrBuilder *builder, IrInst *inst) {
    IrValue value = inst->operands[0];
    IrInst source = fold_definition(builder, value);
    if (inst->op == IR_PACK) return fold_pack(builder, value, inst->operands[1]);
    if (source.type == inst->type) return value;
    if (inst->op == IR_TRUNCATE) return fold_truncate(builder, (IrType)inst->type, value);
    if (inst->op != IR_BITCAST) return fold_extend(builder, inst);
    return source.op == IR_BITCAST ? source.operands[0] : 0;
}
