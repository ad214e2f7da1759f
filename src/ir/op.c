// The tables of operations and special registers.
#include "ir/op.h"

#define OP_INFO(enumerator, text, properties, cost) {text, properties, cost},
const IrOpInfo ir_ops[IR_OP_COUNT] = {IR_OPS(OP_INFO)};

#define SPECIAL_INFO(enumerator, text, largest) {text, largest},
const IrSpecialInfo ir_specials[IR_SPECIAL_COUNT] = {IR_SPECIALS(SPECIAL_INFO)};
