// Folding: the rules that the builder applies to each new instruction. A rule returns the value that replaces the
// instruction, or 0, perhaps after rewriting it in place; an access that does nothing becomes IR_NOP. Rules look at a
// bounded number of operands, which are already folded.
#pragma once
#include "ir/draft.h"

IrValue ir_fold(IrBuilder *builder, IrInst *inst);
IrValue fold_integer(IrBuilder *builder, IrInst *inst);
IrValue fold_funnel(IrBuilder *builder, const IrInst *inst); // for add, or and xor
IrValue fold_conversion(IrBuilder *builder, IrInst *inst);
IrValue fold_comparison(IrBuilder *builder, IrInst *inst);
IrValue fold_select(IrBuilder *builder, IrInst *inst);
IrValue fold_float(IrBuilder *builder, IrInst *inst);
IrValue fold_address(IrBuilder *builder, IrInst *inst);
IrValue fold_access(IrBuilder *builder, IrInst *inst);
// Of the two sides of an `or` or a sum, the one that alone decides `bits`, or 0.
IrValue fold_contributor(const IrBuilder *builder, IrValue value, uint64_t bits);
// The value of a scalar load from a variable that never changes, or 0.
IrValue fold_constant_load(IrBuilder *builder, IrType type, IrValue address);

// The result of a pure instruction on constants of `operand_type`, with the bits that the GPU would give. False where
// only the GPU knows them.
bool ir_evaluate(const IrInst *inst, IrType operand_type, const uint64_t operands[3], uint64_t *result);

// A copy, which stays valid while the rule adds instructions.
static inline IrInst fold_definition(const IrBuilder *builder, IrValue value) { return *ir_built(builder, value); }

static inline bool fold_constant(const IrBuilder *builder, IrValue value, uint64_t *bits) {
    *bits = ir_constant_bits(ir_built(builder, value));
    return ir_is_constant(builder, value);
}

static inline bool fold_equals(const IrBuilder *builder, IrValue value, uint64_t wanted) {
    uint64_t bits;
    return fold_constant(builder, value, &bits) &&
           bits == bits_truncate(wanted, ir_type_bits(ir_type_of(builder, value)));
}

// Whether `value` is `op` of something and a constant.
static inline bool fold_match(const IrBuilder *builder, IrValue value, IrOp op, IrValue *left, uint64_t *right) {
    const IrInst *inst = ir_built(builder, value);
    if (inst->op != op || !fold_constant(builder, inst->operands[1], right)) return false;
    *left = inst->operands[0];
    return true;
}

static inline uint64_t fold_sign_bit(unsigned type) { return bits_mask(ir_type_bits(type)) / 2 + 1; }

static inline uint64_t fold_possible_bits(const IrBuilder *builder, IrValue value) {
    return builder->draft->values.items[value].possible_bits;
}

static inline bool fold_is_non_negative(const IrBuilder *builder, IrValue value) {
    return !(fold_possible_bits(builder, value) & fold_sign_bit(ir_type_of(builder, value)));
}

// The low (0) or high (1) 32 bits.
static inline IrValue fold_word(IrBuilder *builder, IrValue value, uint64_t index) {
    return ir_resize(builder, IR_I32, ir_binary_constant(builder, IR_LSHR, value, 32 * index), false);
}

static inline IrValue fold_flagged(IrBuilder *builder, IrOp op, unsigned flags, IrValue left, IrValue right) {
    IrInst inst = {.op = (uint8_t)op, .type = ir_built(builder, left)->type, .flags = (uint16_t)flags};
    return IR_EMIT(builder, inst, left, right);
}
