// Joins instructions into the wider ones that the GPU has: vectors, fused multiply-adds and byte permutations.
#include "opt/vectorize.h"

typedef struct {
    Vectorizer *vectorizer;
    const Contraction *contraction;
} Plans;

static bool combine_inst(IrCopier *copier, IrValue value) {
    const Plans *plans = copier->state;
    const IrInst *inst = ir_inst(copier->source, value);
    if (inst->op == IR_LOAD || inst->op == IR_STORE)
        return plans->vectorizer && opt_vectorize_access(plans->vectorizer, copier, value);
    IrValue joined = opt_may_permute(copier->source, inst)
                         ? opt_permute_bytes(copier->builder, ir_copy_plainly(copier, value))
                         : opt_contract(plans->contraction, copier, value);
    if (joined) ir_copy_define(copier, value, joined);
    return joined;
}

bool opt_combine(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {combine_inst};
    Plans plans = {opt_find_vectors(optimizer, function), opt_plan_contraction(optimizer, function)};
    bool has_work = plans.vectorizer || plans.contraction;
    for (IrValue value = 1; value < function->insts.count && !has_work; value++)
        has_work = opt_may_permute(function, ir_inst(function, value));
    if (has_work) ir_copy_function(optimizer->module, function, &hooks, &plans);
    return has_work;
}
