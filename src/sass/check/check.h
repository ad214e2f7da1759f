// Checks of the back end's work, which share no reasoning with the passes that they check.
// A failure is an internal error that names the instruction.
#pragma once
#include "sass/machine.h"

// After allocation, while the stand-ins are still there: every source must find its value in the place that it names.
void sass_check_allocation(const SassFunction *function);

// On a kernel's whole linked code: no instruction may see a register too early or change one too early.
void sass_check_hazards(Context *context, const SassWord *code, size_t count, const char *name);
