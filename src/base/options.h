// What the user asked of one compile of device code, for one target.
#pragma once
#include "base/array.h"

typedef struct {
    const char *name, *text;
    size_t length;
} MemoryHeader;

typedef struct {
    const char *text; // NAME, NAME=VALUE or NAME(ARGS)=VALUE
    bool undefine;
} MacroOption;

typedef enum { BACKEND_AUTO, BACKEND_NATIVE, BACKEND_PTXAS } Backend;
typedef enum { EXPLAIN_NONE, EXPLAIN_TEXT, EXPLAIN_JSON, EXPLAIN_HTML } ExplainFormat;

typedef struct {
    // The source.
    bool runtime_compilation; // as NVRTC: no host code and no host headers
    uint32_t standard;        // 11, 14, 17 or 20
    StringArray include_paths, system_include_paths, pre_includes;
    Array(MacroOption) macros;
    Array(MemoryHeader) headers;
    bool default_device, relaxed_constexpr, extended_lambda, restrict_kernel_parameters;

    // The target.
    uint32_t architecture;    // 90 for sm_90
    char architecture_suffix; // 0, 'a' or 'f'
    Backend backend;
    bool relocatable;
    uint32_t max_registers; // 0: no limit
    const char *toolkit_path, *libdevice_path;

    // Arithmetic.
    bool fast_math, contract_fma, flush_to_zero, precise_division, precise_square_root;

    // The optimizer.
    uint32_t optimization_level;
    uint32_t growth_budget; // instructions that a function may grow to; 0: the default; UINT32_MAX: no limit
    bool verify_ir;         // after every pass
    bool print_ir;          // to the log, after every pass

    // Messages.
    bool no_warnings, warnings_are_errors, line_info;
    ExplainFormat explain;
} Options;

static inline Options options_default(void) {
    return (Options){.standard = 17,
                     .architecture = 75,
                     .contract_fma = true,
                     .precise_division = true,
                     .precise_square_root = true,
                     .optimization_level = 3};
}
