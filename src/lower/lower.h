// Lowering: from the front end's resolved trees to the IR.
#pragma once

#include "front/front.h"
#include "ir/ir.h"

// Lowers the kernels, the device variables, and whatever they use. Errors go to the context. Functions of libdevice
// (__nv_sinf) and of the driver (vprintf, malloc, free, __assertfail) are only declared.
IrModule *lower_module(Front *front);
