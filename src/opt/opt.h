// The optimizer.
#pragma once
#include "ir/ir.h"
#include "opt/remark.h"

// Optimizes the module at the level in its context's options, and marks what is no longer needed as dropped. Back
// ends need this to have run, at any level: it also turns copies and fills of memory into loads and stores.
Remarks *opt_module(IrModule *module);

// For a back end that has expanded operations: moves their parts that do not change out of loops.
void opt_hoist_expansions(IrModule *module, IrFunction *function);
