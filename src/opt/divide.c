// Integer division, which the GPU does in software. By a constant it becomes a multiplication (Granlund and Montgomery,
// "Division by invariant integers using multiplication"), and at 64 bits it first tries the far cheaper 32.
#include "opt/optimizer.h"

typedef struct {
    uint64_t multiplier;
    unsigned shift;
} Reciprocal;

// The smallest reciprocal, rounded up, that is exact for all dividends up to `largest` and fits the width.
static bool find_reciprocal(uint64_t divisor, uint64_t largest, unsigned width, Reciprocal *reciprocal) {
    for (unsigned shift = 0; shift <= bits_log2(divisor); shift++) {
        unsigned __int128 power = (unsigned __int128)1 << (width + shift), multiplier = power / divisor + 1;
        *reciprocal = (Reciprocal){(uint64_t)multiplier, shift};
        if ((multiplier * divisor - power) * largest < power) return true;
    }
    return false;
}

static IrValue divide_unsigned(IrBuilder *builder, IrValue dividend, uint64_t divisor) {
    unsigned width = ir_type_bits(ir_type_of(builder, dividend)), zeros = bits_trailing_zeros(divisor),
             log = bits_log2(divisor);
    Reciprocal reciprocal;
    if (bits_is_power_of_two(divisor)) return ir_binary_constant(builder, IR_LSHR, dividend, log);
    if (find_reciprocal(divisor, fold_possible_bits(builder, dividend), width, &reciprocal))
        return ir_binary_constant(builder, IR_LSHR,
                                  ir_binary_constant(builder, IR_UMUL_HIGH, dividend, reciprocal.multiplier),
                                  reciprocal.shift);
    if (zeros) return divide_unsigned(builder, ir_binary_constant(builder, IR_LSHR, dividend, zeros), divisor >> zeros);
    // The multiplier needs one bit more than the width, so the dividend is added in, by halves.
    unsigned __int128 excess = ((unsigned __int128)2 << log) - divisor;
    IrValue high = ir_binary_constant(builder, IR_UMUL_HIGH, dividend, (uint64_t)((excess << width) / divisor + 1));
    IrValue half_rest = ir_binary_constant(builder, IR_LSHR, ir_binary(builder, IR_SUB, dividend, high), 1);
    return ir_binary_constant(builder, IR_LSHR, ir_binary(builder, IR_ADD, half_rest, high), log);
}

static IrValue divide_signed(IrBuilder *builder, IrValue dividend, uint64_t magnitude) {
    IrType type = ir_type_of(builder, dividend);
    unsigned width = ir_type_bits(type), log = bits_log2(magnitude);
    if (bits_is_power_of_two(magnitude)) {
        IrValue bias = ir_binary_constant(builder, IR_LSHR, ir_binary_constant(builder, IR_ASHR, dividend, width - 1),
                                          width - log);
        return ir_binary_constant(builder, IR_ASHR, ir_binary(builder, IR_ADD, dividend, bias), log);
    }
    Reciprocal reciprocal;
    ENSURE(builder->module->context, find_reciprocal(magnitude, fold_sign_bit(type), width, &reciprocal));
    IrValue high = ir_binary_constant(builder, IR_SMUL_HIGH, dividend, reciprocal.multiplier);
    if (reciprocal.multiplier & fold_sign_bit(type)) high = ir_binary(builder, IR_ADD, high, dividend);
    IrValue floor = ir_binary_constant(builder, IR_ASHR, high, reciprocal.shift);
    return ir_binary(builder, IR_ADD, floor, ir_binary_constant(builder, IR_LSHR, dividend, width - 1));
}

static IrValue divide_wide(IrBuilder *builder, IrOp op, IrValue dividend, IrValue divisor) {
    IrVariable result = ir_new_variable(builder, IR_I64);
    IrBlockId narrow = ir_new_block(builder), wide = ir_new_block(builder), done = ir_new_block(builder);
    IrValue high_bits = ir_resize(
        builder, IR_I32, ir_binary_constant(builder, IR_LSHR, ir_binary(builder, IR_OR, dividend, divisor), 32), false);
    IrValue fits = ir_compare(builder, IR_EQUAL, high_bits, ir_constant(builder, IR_I32, 0));
    if (draft_outcome(builder, fits) >= 0) return ir_binary(builder, op, dividend, divisor);
    ir_branch(builder, fits, narrow, wide, 0);
    ir_enter_block(builder, narrow);
    IrValue low_dividend = ir_resize(builder, IR_I32, dividend, false),
            low_divisor = ir_resize(builder, IR_I32, divisor, false);
    ir_set(builder, result,
           ir_resize(builder, IR_I64,
                     ir_binary(builder, op == IR_SDIV || op == IR_UDIV ? IR_UDIV : IR_UREM, low_dividend, low_divisor),
                     false));
    ir_jump(builder, done);
    ir_enter_block(builder, wide);
    ir_set(builder, result, ir_binary(builder, op, dividend, divisor));
    ir_enter_block(builder, done);
    return ir_get(builder, result);
}

// By a constant, `op` is a quotient.
IrValue opt_divide(IrBuilder *builder, IrOp op, IrValue dividend, IrValue divisor) {
    IrType type = ir_type_of(builder, dividend);
    uint64_t constant;
    if (!fold_constant(builder, divisor, &constant))
        return type == IR_I64 ? divide_wide(builder, op, dividend, divisor) : ir_binary(builder, op, dividend, divisor);
    if (!constant) return ir_binary(builder, op, dividend, divisor);
    if (op == IR_UDIV) return divide_unsigned(builder, dividend, constant);
    if (!(constant & fold_sign_bit(type))) return divide_signed(builder, dividend, constant);
    return ir_binary(builder, IR_SUB, ir_constant(builder, type, 0),
                     divide_signed(builder, dividend, bits_truncate(-constant, ir_type_bits(type))));
}
