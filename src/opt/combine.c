// The last pass: joins instructions into the wider ones that the GPU has, namely vectors and fused multiply-adds.
#include "opt/vectorize.h"

static bool is_float_sum(const IrInst *inst) { return inst->op == IR_FADD || inst->op == IR_FSUB; }

static bool combine_inst(IrCopier *copier, IrValue value) {
    const IrInst *inst = ir_inst(copier->source, value);
    if (inst->op == IR_LOAD || inst->op == IR_STORE)
        return copier->state && opt_vectorize_access(copier->state, copier, value);
    IrValue fused = is_float_sum(inst) ? opt_contract(copier, inst) : 0;
    if (fused) ir_copy_define(copier, value, fused);
    return fused;
}

bool opt_combine(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {combine_inst};
    Vectorizer *vectorizer = opt_find_vectors(optimizer, function);
    bool has_work = vectorizer;
    for (IrValue value = 1; value < function->insts.count && !has_work; value++)
        has_work = is_float_sum(ir_inst(function, value));
    if (has_work) ir_copy_function(optimizer->module, function, &hooks, vectorizer);
    return has_work;
}
