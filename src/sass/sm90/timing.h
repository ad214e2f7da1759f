// How long the instructions of sm_90 take. Nothing interlocks, so the fixed latencies decide whether code is right;
// they are those measured on an H100, or what ptxas leaves where that is more. The others only guide scheduling.
#pragma once
#include "sass/machine.h"

typedef struct {
    // Cycles until a result in a general register can be read: by the same pipe, by another that has a fixed latency,
    // and by memory and the other units. For a unit whose latency varies, a typical one.
    uint16_t to_same, to_other, to_memory;
    uint8_t pipe;     // units with the same number forward results to each other at once
    uint8_t interval; // between two instructions of one warp
} SassTiming;

// clang-format off
static const SassTiming sass_timings[SASS_UNIT_COUNT] = {
    [SASS_UNIT_ALU]          = {4, 5, 5, 0, 2},
    [SASS_UNIT_FMA]          = {4, 5, 5, 1, 1},
    [SASS_UNIT_MULTIPLY]     = {4, 5, 5, 1, 2},
    [SASS_UNIT_WIDE]         = {5, 5, 6, 1, 2},
    [SASS_UNIT_HALF]         = {6, 6, 6, 2, 2},
    [SASS_UNIT_DOUBLE]       = {8, 10, 7, 3, 2},
    [SASS_UNIT_SHORT_TENSOR] = {18, 18, 18, 4, 2},
    [SASS_UNIT_TENSOR]       = {24, 25, 25, 4, 2},
    [SASS_UNIT_LONG_TENSOR]  = {34, 34, 34, 4, 2},
    [SASS_UNIT_DISPATCH]     = {7, 7, 7, 5, 2},
    [SASS_UNIT_TO_UNIFORM]   = {14, 14, 14, 6, 2},
    [SASS_UNIT_CONTROL]      = {7, 7, 7, 7, 1},
    [SASS_UNIT_SPECIAL]      = {24, 24, 24, 8, 1},
    [SASS_UNIT_NEAR]         = {40, 40, 40, 9, 1},
    [SASS_UNIT_LOCAL]        = {60, 60, 60, 9, 1},
    [SASS_UNIT_FAR]          = {400, 400, 400, 9, 1},
};
// clang-format on

enum {
    SASS_GUARD_LATENCY = 13,
    SASS_DOUBLE_TEST_LATENCY = 6,
    SASS_WIDE_CARRY_LATENCY = 9,
    SASS_DOUBLE_INPUT_LATENCY = 6,
    SASS_TENSOR_INPUT_LATENCY = 7,
    SASS_READ_SPAN = 12, // instructions after which one of varying latency has probably read its sources
};

// From the issue of an instruction in unit `writer` to that of one in `reader`, which has the result as `source`.
static inline unsigned sass_latency(unsigned writer, unsigned reader, const SassOperand *source) {
    const SassTiming *timing = &sass_timings[writer];
    unsigned latency = reader >= SASS_UNIT_CONTROL                 ? timing->to_memory
                       : timing->pipe == sass_timings[reader].pipe ? timing->to_same
                                                                   : timing->to_other;
    if (source->kind == SASS_PREDICATE && (source->slot == SASS_SLOT_GUARD || reader >= SASS_UNIT_HALF))
        return MAX(latency, SASS_GUARD_LATENCY + (unsigned)(writer >= SASS_UNIT_HALF && writer != SASS_UNIT_DISPATCH));
    if (source->kind == SASS_PREDICATE && writer == SASS_UNIT_WIDE) return SASS_WIDE_CARRY_LATENCY;
    if (source->kind == SASS_PREDICATE && writer == SASS_UNIT_DOUBLE && reader == SASS_UNIT_ALU)
        return SASS_DOUBLE_TEST_LATENCY;
    if (reader < SASS_UNIT_WIDE || reader >= SASS_UNIT_CONTROL) return latency;
    if (reader == SASS_UNIT_WIDE) return writer == SASS_UNIT_WIDE ? 6 : latency;
    return MAX(latency, sass_unit_is_tensor(reader) ? SASS_TENSOR_INPUT_LATENCY : SASS_DOUBLE_INPUT_LATENCY);
}

// All registers in one range of numbers, for the passes after allocation. RZ, PT and the like have none.
enum { SASS_FIRST_PREDICATE = 256, SASS_FIRST_UNIFORM = 264, SASS_REGISTER_NUMBERS = 328, SASS_NO_NUMBER = SASS_RZ };

static inline unsigned sass_register_number(const SassOperand *operand) {
    if (operand->kind == SASS_REGISTER) return operand->reg;
    if (operand->kind == SASS_PREDICATE && operand->reg != SASS_PT) return SASS_FIRST_PREDICATE + operand->reg;
    return operand->kind == SASS_UNIFORM && operand->reg != SASS_URZ ? SASS_FIRST_UNIFORM + operand->reg
                                                                     : SASS_NO_NUMBER;
}
