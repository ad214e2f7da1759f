// --explain: why each kernel is as big as it is, what stayed in local memory, and what to change.
#pragma once
#include "opt/remark.h"

// What a native back end knows about registers on one source line of one function.
typedef struct {
    IrFunctionId function;
    SourceLocation location;
    uint32_t live_registers; // the most that were wanted at once, before spilling
    uint32_t spilled_values; // of those defined here
} ExplainPressure;

typedef struct {
    const char *name;
    double seconds;
    size_t bytes;
} ExplainPhase;

// What a native back end knows about one kernel, and its cubin does not say.
typedef struct {
    IrFunctionId function;
    uint32_t spill_bytes;
} ExplainResources;

// All but the first two may be empty.
typedef struct {
    const IrModule *module; // optimized, with options->explain set
    const Remarks *remarks;
    Array(ExplainPressure) pressures;
    Array(ExplainResources) resources;
    Array(ExplainPhase) phases;
    const void *cubin; // gives the totals of kernels that another assembler built
} ExplainInput;

void explain_write(const ExplainInput *input, ExplainFormat format, Text *text);
