// Which bits of a new value can be one, from those of its operands. High zeros bound the value, which removes masks,
// extensions and comparisons; low zeros are an address's alignment.
#include "ir/fold.h"

static uint64_t multiples_of(uint64_t alignment) { return ~(MAX(alignment, 1) - 1); }
static uint64_t low_zeros(unsigned count) { return ~bits_mask(count); }

static uint64_t special_bits(const IrFunction *function, IrSpecial special) {
    const uint32_t *limit = function->bounds.max_threads;
    uint64_t largest = ir_specials[special].largest;
    uint64_t threads = (uint64_t)limit[0] * MAX(limit[1], 1) * MAX(limit[2], 1);
    if (function->is_kernel && threads && special <= IR_BLOCK_SIZE_Z)
        largest = MIN(largest, threads - (special <= IR_THREAD_Z));
    return bits_fill_down(largest);
}

static uint64_t sum_bits(const IrInst *inst, uint64_t a, uint64_t b) {
    uint64_t sum, sign = fold_sign_bit(inst->type);
    if (!(a & b)) return a | b;
    uint64_t bits =
        low_zeros(bits_trailing_zeros(a | b)) & (__builtin_add_overflow(a, b, &sum) ? UINT64_MAX : bits_fill_down(sum));
    return (inst->flags & IR_NO_SIGNED_WRAP) && !((a | b) & sign) ? bits & ~sign : bits;
}

static uint64_t product_bits(const IrInst *inst, uint64_t a, uint64_t b) {
    uint64_t product, sign = fold_sign_bit(inst->type);
    uint64_t bits = low_zeros(bits_trailing_zeros(a) + bits_trailing_zeros(b));
    if (!__builtin_mul_overflow(a, b, &product)) bits &= bits_fill_down(product);
    return (inst->flags & IR_NO_SIGNED_WRAP) && !((a | b) & sign) ? bits & ~sign : bits;
}

static uint64_t shift_bits(const IrBuilder *builder, const IrInst *inst, uint64_t a) {
    unsigned width = ir_type_bits(inst->type);
    uint64_t amount, sign = fold_sign_bit(inst->type);
    bool is_constant = fold_constant(builder, inst->operands[1], &amount) && amount < width;
    if (inst->op == IR_SHL) {
        uint64_t bits = is_constant ? a << amount : low_zeros(bits_trailing_zeros(a));
        return (inst->flags & IR_NO_SIGNED_WRAP) && !(a & sign) ? bits & ~sign : bits;
    }
    if (inst->op == IR_ASHR && (a & sign)) return UINT64_MAX;
    return is_constant ? a >> amount : bits_fill_down(a);
}

static uint64_t permutation_bits(const IrBuilder *builder, const IrInst *inst, uint64_t bytes) {
    uint64_t selector, bits = 0;
    if (!fold_constant(builder, inst->operands[2], &selector) || (selector & 0x8888)) return UINT64_MAX;
    for (unsigned i = 0; i < 4; i++) bits |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return bits;
}

static uint64_t operation_bits(const IrBuilder *builder, const IrInst *inst) {
    uint64_t a = fold_possible_bits(builder, inst->operands[0]), divisor;
    uint64_t b = inst->count > 1 ? fold_possible_bits(builder, inst->operands[1]) : 0;
    switch (inst->op) {
    case IR_ADD:
    case IR_OFFSET: return sum_bits(inst, a, b);
    case IR_SUB: return low_zeros(bits_trailing_zeros(a | b));
    case IR_MUL: return product_bits(inst, a, b);
    case IR_UMUL_HIGH: return bits_fill_down((uint64_t)((unsigned __int128)a * b >> ir_type_bits(inst->type)));
    case IR_UDIV:
        return fold_constant(builder, inst->operands[1], &divisor) && divisor ? bits_fill_down(a / divisor)
                                                                              : UINT64_MAX;
    case IR_UREM:
        return fold_constant(builder, inst->operands[1], &divisor) && divisor ? bits_fill_down(divisor - 1)
                                                                              : UINT64_MAX;
    case IR_AND: return a & b;
    case IR_OR:
    case IR_XOR:
    case IR_SMIN:
    case IR_UMAX: return a | b;
    case IR_SMAX: return a & b & fold_sign_bit(inst->type) ? a | b : (a | b) & ~fold_sign_bit(inst->type);
    case IR_UMIN: return (a | b) & bits_fill_down(MIN(a, b));
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift_bits(builder, inst, a);
    case IR_POPCOUNT:
    case IR_LEADING_ZEROS: return 127;
    case IR_PERMUTE: return permutation_bits(builder, inst, a | b << 32);
    case IR_SELECT: return b | fold_possible_bits(builder, inst->operands[2]);
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND: return a;
    case IR_SIGN_EXTEND: return (uint64_t)bits_sign_extend(a, ir_type_bits(ir_type_of(builder, inst->operands[0])));
    case IR_PACK: return a | b << 32;
    case IR_TO_GENERIC:
    case IR_TO_SPACE: return low_zeros(MIN(bits_trailing_zeros(a), 4));
    default: return UINT64_MAX;
    }
}

static uint64_t source_bits(const IrBuilder *builder, const IrInst *inst) {
    const IrFunction *function = builder->function;
    switch (inst->op) {
    case IR_SLOT: return multiples_of(builder->body.slots.items[inst->detail].alignment);
    case IR_GLOBAL: return multiples_of(builder->module->globals.items[inst->detail]->alignment);
    case IR_SPECIAL: return special_bits(function, (IrSpecial)inst->mode);
    case IR_PARAMETER: {
        const IrParameter *parameter = &function->signature.parameters[inst->detail];
        return parameter->passing == IR_PASS_BYTES ? multiples_of(parameter->alignment) : UINT64_MAX;
    }
    default: return UINT64_MAX;
    }
}

uint64_t draft_possible_bits(const IrBuilder *builder, const IrInst *inst) {
    if (inst->op == IR_CONSTANT) return ir_constant_bits(inst);
    uint64_t all = bits_mask(ir_type_bits(inst->type));
    if (!ir_type_is_integer(inst->type) || !ir_op_is(inst->op, IR_PURE)) return all;
    return all & (inst->count ? operation_bits(builder, inst) : source_bits(builder, inst));
}
