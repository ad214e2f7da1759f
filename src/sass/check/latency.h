// What the hazard checker knows about time on sm_90.
#pragma once
#include "sass/check/decode.h"

// The fewest cycles from the issue of `producer` to that of `consumer`, if the register `index` of the first one's
// `result` is also in the second one's `use`, as a source or as a result.
uint32_t latency_between(const WordInst *producer, const WordOperand *result, const WordInst *consumer,
                         const WordOperand *use, uint32_t index);
// No consumer needs more than this.
uint32_t latency_limit(const WordInst *producer, const WordOperand *result);

// Of two instructions that take a varying time, whether the first has read its sources, or written its results,
// by the time that the second has.
bool latency_reads_in_order(const WordInst *first, const WordInst *second);
bool latency_writes_in_order(const WordInst *first, const WordInst *second);
