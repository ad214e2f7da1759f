// The operations that lanes do together, and which of them have rivals.
#pragma once
#include "sass/expand/expander.h"

static inline bool sass_is_shuffle(SassOp op) { return op >= SASS_SHFL && op <= SASS_SHFL_II; }
// The matrix instructions are not among these: all lanes must reach the same one.
bool sass_is_collective(const IrModule *module, const IrInst *inst);

static inline uint32_t sass_mask_index(const IrInst *inst, uint32_t operand_count) {
    return inst->op == IR_ASSEMBLY ? 0 : operand_count - 1;
}

// By value, whether lanes may be at another operation, or a call of one, while some are at this; or null for none.
// Sets `involves_call` if functions that this one calls are affected.
const bool *sass_find_rivals(const IrModule *module, const IrFunction *function, bool *involves_call);
