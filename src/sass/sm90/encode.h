// The 128-bit instruction word of sm_90.
#pragma once
#include "sass/machine.h"

// For BRA, BRX and the relative calls: `bytes` count from the next instruction.
void sass_encode_distance(SassWord *word, int64_t bytes);
// An instruction that stands outside any function.
SassWord sass_encode_plain(SassOp op, unsigned stall);
