// The parts of ptx_prepare_target and ptx_check_target.
#pragma once

#include "ptx/ptx.h"

void ptx_define_external_variables(IrModule *module);
// Reports each kernel that needs more local, shared or parameter memory than the target has, and a module with too
// much constant memory.
void ptx_check_limits(IrModule *module);
