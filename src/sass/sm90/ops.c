// The op table, as data.
#include "sass/sm90/ops.h"

#define SASS_OP_ROW(name, opcode, unit, properties, bits, syntax) {opcode, properties, SASS_UNIT_##unit, bits},
const SassOpInfo sass_ops[SASS_OP_COUNT] = {SASS_OPS(SASS_OP_ROW)};
