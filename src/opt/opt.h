// The optimizer.
#pragma once
#include "ir/ir.h"
#include "opt/remark.h"

// Optimizes the module at the level in its context's options, and marks what is no longer needed as dropped. Back
// ends need this to have run, at any level: it also turns copies and fills of memory into loads and stores.
Remarks *opt_module(IrModule *module);

// The light clean-up for a back end that has expanded operations in one function.
void opt_clean_function(IrModule *module, IrFunction *function);
