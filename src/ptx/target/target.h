// The parts of ptx_check_target.
#pragma once

#include "ptx/ptx.h"

// Reports each kernel that needs more local, shared or parameter memory than the target has, and a module with too
// much constant memory.
void ptx_check_limits(IrModule *module);
