// The optimizer's pipeline.
#include "ir/copy.h"
#include "opt/opt.h"

void opt_clean_function(IrModule *module, IrFunction *function) { ir_copy_function(module, function, NULL, NULL); }

Remarks *opt_module(IrModule *module) {
    for (IrFunctionId id = 1; id < module->functions.count; id++)
        if (ir_is_defined(module->functions.items[id])) opt_clean_function(module, module->functions.items[id]);
    return arena_new(&module->context->arena, Remarks);
}
