// The rows of the op table (ops.h) that only inline PTX selects.
#pragma once

#define SASS_ASSEMBLY_OPS(X)
