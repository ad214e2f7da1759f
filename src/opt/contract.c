// Contraction of a product and a sum into a fused multiply-add. It follows NVIDIA's compiler, so that results agree
// with it to the bit: a product is fused only if every use of it can be, and of two such products in one sum, the one
// with fewer uses is, and otherwise the left.
#include "opt/optimizer.h"

typedef enum { PRODUCT_UNDECIDED, PRODUCT_FUSED, PRODUCT_KEPT } ProductFate;

struct Contraction {
    uint32_t sum_uses;  // of a product or its negation: those that could absorb it
    uint8_t fate;       // of a product: ProductFate
    uint8_t fused_side; // of a sum: 0, or 1 + the operand to fuse
};

// The product that an operand is, perhaps negated, or 0.
static IrValue find_product(const IrFunction *function, const IrInst *sum, IrValue operand) {
    const IrInst *inst = ir_inst(function, operand);
    if (inst->op == IR_FNEGATE) inst = ir_inst(function, operand = inst->operands[0]);
    bool matches = inst->op == IR_FMUL && !inst->mode && inst->flags == (sum->flags & ~IR_SATURATE);
    return matches && inst->block == sum->block ? operand : 0;
}

static bool may_contract(const IrInst *inst) {
    return (inst->op == IR_FADD || inst->op == IR_FSUB) && inst->flags & IR_CONTRACT && !inst->mode;
}

static bool has_only_sum_uses(const IrFunction *function, const Contraction *plan, IrValue value) {
    return plan[value].sum_uses == function->use_counts.items[value];
}

static void choose_product(const IrFunction *function, Contraction *plan, IrValue value) {
    const IrInst *sum = ir_inst(function, value);
    IrValue products[2];
    for (unsigned i = 0; i < 2; i++) {
        IrValue product = find_product(function, sum, sum->operands[i]);
        products[i] =
            product && has_only_sum_uses(function, plan, product) && plan[product].fate != PRODUCT_KEPT ? product : 0;
    }
    unsigned side = !products[0];
    if (products[0] && products[1])
        side = plan[products[0]].fate != plan[products[1]].fate
                   ? plan[products[1]].fate == PRODUCT_FUSED
                   : function->use_counts.items[products[1]] < function->use_counts.items[products[0]];
    if (!products[side]) return;
    if (!plan[products[!side]].fate) plan[products[!side]].fate = PRODUCT_KEPT;
    plan[products[side]].fate = PRODUCT_FUSED;
    plan[value].fused_side = (uint8_t)(1 + side);
}

const Contraction *opt_plan_contraction(Optimizer *optimizer, const IrFunction *function) {
    Contraction *plan = NULL;
    for (IrValue value = 1; value < function->insts.count; value++) {
        const IrInst *sum = ir_inst(function, value);
        for (unsigned i = 0; i < 2 && may_contract(sum); i++) {
            IrValue operand = sum->operands[i], product = find_product(function, sum, operand);
            if (!product) continue;
            if (!plan) plan = arena_new_array(&optimizer->context->scratch, Contraction, function->insts.count);
            plan[operand].sum_uses++;
            if (operand != product && has_only_sum_uses(function, plan, operand)) plan[product].sum_uses++;
        }
    }
    for (IrValue value = 1; plan && value < function->insts.count; value++)
        if (may_contract(ir_inst(function, value))) choose_product(function, plan, value);
    return plan;
}

IrValue opt_contract(const Contraction *plan, IrCopier *copier, IrValue value) {
    if (!plan || !plan[value].fused_side) return 0;
    const IrFunction *source = copier->source;
    IrBuilder *builder = copier->builder;
    const IrInst *inst = ir_inst(source, value);
    unsigned side = plan[value].fused_side - 1U;
    bool is_negated = ir_inst(source, inst->operands[side])->op == IR_FNEGATE;
    const IrInst *product = ir_inst(source, find_product(source, inst, inst->operands[side]));
    IrValue factor = ir_copy_value(copier, product->operands[0]), other = ir_copy_value(copier, product->operands[1]);
    IrValue addend = ir_copy_value(copier, inst->operands[!side]);
    if (is_negated != (inst->op == IR_FSUB && side)) {
        IrValue *negated = ir_is_constant(builder, other) ? &other : &factor;
        *negated = ir_unary(builder, IR_FNEGATE, *negated);
    }
    if (inst->op == IR_FSUB && !side) addend = ir_unary(builder, IR_FNEGATE, addend);
    IrInst fused = {.op = IR_FMA, .type = inst->type, .flags = inst->flags & (uint16_t)~IR_CONTRACT};
    return IR_EMIT(builder, fused, factor, other, addend);
}
