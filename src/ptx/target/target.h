// The parts of ptx_prepare_target and ptx_check_target.
#pragma once

#include "ptx/ptx.h"

void ptx_define_external_variables(IrModule *module);
// For IR_POPCOUNT, IR_LEADING_ZEROS, IR_REVERSE_BITS and IR_PERMUTE.
IrValue ptx_expand_bit_operation(IrBuilder *builder, IrOp op, const IrValue *operands);
// Reports each kernel that needs more local, shared or parameter memory than the target has, and a module with too
// much constant memory.
void ptx_check_limits(IrModule *module);
