// Links the toolkit's math library, libdevice, into a module.
#pragma once

#include "ir/ir.h"

// Gives a body to each function that the module only declares, whose name starts with __nv_, and that the file at the
// options' libdevice_path defines. Only those functions and their helpers are read. A file that is missing or
// malformed ends the compile with an error.
void bitcode_link(IrModule *module);
