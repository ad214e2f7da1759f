// sm_1x has no instructions that count, reverse or permute bits, so these become shifts and masks.
#include "ptx/target/target.h"

// Ones in the lower half of each field of twice `width` bits: 0x55..., 0x33..., 0x0f..., and so on.
static uint64_t lower_halves(unsigned width) { return UINT64_MAX / (((uint64_t)1 << width) + 1); }

static IrValue shifted_field(IrBuilder *builder, IrValue value, unsigned shift, uint64_t mask) {
    return ir_binary_constant(builder, IR_AND, ir_binary_constant(builder, IR_LSHR, value, shift), mask);
}

// Neighbouring fields of 1, 2, 4... bits are added to count, and swapped to reverse.
static IrValue combine_fields(IrBuilder *builder, IrValue value, bool swaps) {
    for (unsigned width = 1; width < ir_type_bits(ir_type_of(builder, value)); width *= 2) {
        IrValue lower = shifted_field(builder, value, 0, lower_halves(width));
        IrValue upper = shifted_field(builder, value, width, lower_halves(width));
        value = ir_binary(builder, IR_ADD, ir_binary_constant(builder, IR_SHL, lower, swaps ? width : 0), upper);
    }
    return value;
}

static IrValue count_ones(IrBuilder *builder, IrValue value) {
    return ir_resize(builder, IR_I32, combine_fields(builder, value, false), false);
}

static IrValue count_leading_zeros(IrBuilder *builder, IrValue value) {
    for (unsigned shift = 1; shift < ir_type_bits(ir_type_of(builder, value)); shift *= 2)
        value = ir_binary(builder, IR_OR, value, ir_binary_constant(builder, IR_LSHR, value, shift));
    return count_ones(builder, ir_not(builder, value));
}

// Each digit of the selector names one of eight bytes, and its top bit asks for that byte's sign.
static IrValue permute(IrBuilder *builder, const IrValue *operands) {
    IrValue bytes = ir_emit(builder, (IrInst){.op = IR_PACK, .type = IR_I64}, operands, 2);
    IrValue result = ir_constant(builder, IR_I32, 0);
    for (unsigned i = 0; i < 4; i++) {
        IrValue place = ir_binary_constant(builder, IR_SHL, shifted_field(builder, operands[2], 4 * i, 7), 3);
        IrValue byte = ir_resize(builder, IR_I8, ir_binary(builder, IR_LSHR, bytes, place), false);
        IrValue sign_shift = ir_binary_constant(builder, IR_MUL, shifted_field(builder, operands[2], 4 * i + 3, 1), 7);
        byte = ir_binary(builder, IR_ASHR, ir_resize(builder, IR_I32, byte, true), sign_shift);
        byte = ir_binary_constant(builder, IR_SHL, shifted_field(builder, byte, 0, 0xff), (uint64_t)8 * i);
        result = ir_binary(builder, IR_OR, result, byte);
    }
    return result;
}

IrValue ptx_expand_bit_operation(IrBuilder *builder, IrOp op, const IrValue *operands) {
    switch (op) {
    case IR_POPCOUNT: return count_ones(builder, operands[0]);
    case IR_LEADING_ZEROS: return count_leading_zeros(builder, operands[0]);
    case IR_REVERSE_BITS: return combine_fields(builder, operands[0], true);
    default: return permute(builder, operands);
    }
}
