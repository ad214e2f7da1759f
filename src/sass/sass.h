// Brisk's own back end: optimized IR to a cubin for sm_90, without NVIDIA's assembler.
#pragma once
#include "explain/explain.h"
#include "ir/ir.h"

// What -Xptxas -v reports. The figures include all that the kernel calls.
typedef struct {
    IrFunctionId function;
    uint32_t registers, barriers;
    uint32_t frame_bytes, stack_bytes; // its own frame; the deepest chain of frames, counting a recursive one once
    uint32_t spill_store_bytes, spill_load_bytes;
    uint32_t shared_bytes, parameter_bytes;
} SassKernel;

typedef struct {
    Text cubin; // in the context's arena
    Array(SassKernel) kernels;
    uint64_t global_bytes, constant_bytes;
    Array(ExplainPressure) pressures; // only with options->explain
} SassOutput;

typedef struct {
    const char *what; // such as "the instruction 'tex.2d.v4.f32.s32'"; null if the whole module is covered
    SourceLocation location;
} SassRefusal;

// Aids to finding a fault. The first three each rule out one stage.
typedef struct {
    bool wait_always; // every instruction finishes before the next one starts
    bool keep_order;  // no scheduling
    bool plain_code;  // no predication, combining or uniform registers
    bool check;       // run the allocation and hazard checkers; options->verify_ir does so too
    Text *stages;     // receives the machine IR after each stage
    Text *listing;    // receives each encoded instruction: its word, then its text as nvdisasm spells it
} SassDebug;

// The first thing in the module, or in its options, that this back end does not cover. Changes nothing, so after a
// refusal the module can still be written as PTX.
SassRefusal sass_find_refusal(const IrModule *module);

// For an optimized module with no refusal. Rewrites its functions in ways that PTX cannot express. `debug` may be null.
SassOutput sass_compile_module(IrModule *source, const SassDebug *debug);
