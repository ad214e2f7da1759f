// Pulls the constants out of an index, so that a[i + 1] is a[i] and an offset that the access takes for nothing. An
// extension is crossed only where the arithmetic under it cannot wrap. The other terms are added oldest first, which
// leaves the part that a loop does not change ready to be hoisted.
#include "opt/optimizer.h"

enum { SEARCH_DEPTH = 6, MOST_TERMS = 4 };

typedef struct {
    IrValue value;
    IrOp extension; // or IR_NOP
    uint64_t factor;
} Term;

typedef struct {
    const IrFunction *function;
    bool splits_always; // narrow sums cost no more in pieces
    Term terms[MOST_TERMS];
    unsigned count, counters;
    uint64_t constant;
} Sum;

static uint64_t extended_constant(const IrInst *constant, IrOp extension) {
    return extension == IR_ZERO_EXTEND ? ir_constant_bits(constant) : (uint64_t)ir_constant_signed(constant);
}

static bool add_terms(Sum *sum, Term term, unsigned depth);

static bool add_operand_terms(Sum *sum, const IrInst *inst, Term term, unsigned depth) {
    unsigned exact = term.extension == IR_SIGN_EXTEND   ? IR_NO_SIGNED_WRAP
                     : term.extension == IR_ZERO_EXTEND ? IR_NO_UNSIGNED_WRAP
                                                        : 0;
    if (!depth || (inst->flags & exact) != exact || inst->count == 0 || inst->count > 2) return false;
    const IrInst *right = ir_inst(sum->function, inst->operands[1]);
    Term first = {inst->operands[0], term.extension, term.factor};
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
        return add_terms(sum, first, depth - 1) &&
               add_terms(sum,
                         (Term){inst->operands[1], term.extension, inst->op == IR_SUB ? -term.factor : term.factor},
                         depth - 1);
    case IR_MUL:
    case IR_SHL:
        if (right->op != IR_CONSTANT) return false;
        first.factor *=
            inst->op == IR_SHL ? (uint64_t)1 << ir_constant_bits(right) : extended_constant(right, term.extension);
        return add_terms(sum, first, depth - 1);
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND: first.extension = (IrOp)inst->op; return add_terms(sum, first, depth - 1);
    default: return false;
    }
}

static bool is_fixed_in(const IrFunction *function, IrBlockId header, IrValue value, unsigned depth) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->block < header) return true;
    if (!depth || !ir_op_is(inst->op, IR_PURE)) return false;
    ir_for_each_operand (operand, function, inst)
        if (!is_fixed_in(function, header, *operand, depth - 1)) return false;
    return true;
}

// Whether one side is a loop's counter and the other is fixed in that loop. Unrolling would split the later copies.
static bool adds_counter(const IrFunction *function, const IrInst *sum) {
    for (unsigned side = 0; side < 2 && sum->op == IR_ADD; side++) {
        const IrInst *phi = ir_inst(function, sum->operands[side]);
        if (phi->op == IR_PHI && ir_is_loop_header(function, phi->block) &&
            ir_is_innermost(function, ir_block(function, phi->block)->loop) &&
            is_fixed_in(function, phi->block, sum->operands[!side], SEARCH_DEPTH / 2))
            return true;
    }
    return false;
}

// Any other part that holds no constant stays whole. False if there is no room for it.
static bool add_terms(Sum *sum, Term term, unsigned depth) {
    const IrInst *inst = ir_inst(sum->function, term.value);
    if (inst->op == IR_CONSTANT) {
        sum->constant += term.factor * extended_constant(inst, term.extension);
        return true;
    }
    unsigned count = sum->count;
    uint64_t constant = sum->constant;
    bool may_split = sum->splits_always && !term.extension &&
                     (inst->op != IR_ADD || sum->function->use_counts.items[term.value] <= 2);
    unsigned counters = sum->counters;
    sum->counters += adds_counter(sum->function, inst);
    if (add_operand_terms(sum, inst, term, depth) &&
        (sum->constant != constant || sum->counters != counters || may_split))
        return true;
    sum->counters = counters;
    sum->count = count;
    sum->constant = constant;
    if (count == MOST_TERMS) return false;
    sum->terms[sum->count++] = term;
    return true;
}

IrValue opt_split_offset(IrCopier *copier, const IrInst *inst) {
    IrBuilder *builder = copier->builder;
    IrType type = (IrType)inst->type;
    Sum sum = {copier->source, type == IR_I32};
    add_terms(&sum, (Term){inst->operands[1], IR_NOP, 1}, SEARCH_DEPTH);
    int64_t constant = bits_sign_extend(sum.constant, ir_type_bits(type));
    if (!sum.count || (sum.count == 1 && !constant) || constant >= 1 << 23 || constant < -(1 << 23)) return 0;
    IrValue address = ir_copy_value(copier, inst->operands[0]);
    while (sum.count) {
        Term *oldest = sum.terms;
        for (Term *term = sum.terms; term < sum.terms + sum.count; term++)
            if (term->value < oldest->value) oldest = term;
        IrValue value =
            ir_resize(builder, type, ir_copy_value(copier, oldest->value), oldest->extension == IR_SIGN_EXTEND);
        address = ir_binary(builder, IR_OFFSET, address, ir_binary_constant(builder, IR_MUL, value, oldest->factor));
        *oldest = sum.terms[--sum.count];
    }
    return ir_binary_constant(builder, IR_OFFSET, address, sum.constant);
}
