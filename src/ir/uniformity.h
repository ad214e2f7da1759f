// Which values may differ between the lanes of a warp that compute them together.
#pragma once
#include "ir/ir.h"

// A flag for each value. That of a branch or switch says whether it may split a warp.
const bool *ir_find_divergence(const IrFunction *function, Arena *arena);
