// The last pass: joins instructions into the wider ones that the GPU has, namely vectors and fused multiply-adds.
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
    IrValue fused = opt_contract(plans->contraction, copier, value);
    if (fused) ir_copy_define(copier, value, fused);
    return fused;
}

bool opt_combine(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {combine_inst};
    Plans plans = {opt_find_vectors(optimizer, function), opt_plan_contraction(optimizer, function)};
    if (!plans.vectorizer && !plans.contraction) return false;
    ir_copy_function(optimizer->module, function, &hooks, &plans);
    return true;
}
