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

typedef struct {
    uint32_t major, minor, patch;
} Version;

typedef enum { BACKEND_AUTO, BACKEND_NATIVE, BACKEND_PTXAS } Backend;
typedef enum { EXPLAIN_NONE, EXPLAIN_TEXT, EXPLAIN_JSON, EXPLAIN_HTML } ExplainFormat;

typedef struct {
    // The source.
    bool runtime_compilation; // as NVRTC: no host code and no host headers
    uint32_t standard;        // 11, 14, 17 or 20
    StringArray quote_paths;  // searched first, and only by #include "..."
    StringArray include_paths, system_include_paths, pre_includes;
    Array(MacroOption) macros;
    Array(MemoryHeader) headers;
    bool default_device, relaxed_constexpr, extended_lambda, restrict_kernel_parameters;
    bool per_thread_stream;       // --default-stream per-thread
    bool no_source_include;       // #include "..." does not look beside the main source
    bool no_builtin_move_forward; // with runtime compilation: std::move and std::forward are not predeclared
    bool no_builtin_initializer_list;
    bool device_int128;            // with runtime compilation: __CUDACC_RTC_INT128__ is defined
    uint32_t template_depth;       // 0: the default
    Version toolkit_version;       // as __CUDACC_VER_MAJOR__, _MINOR__ and _BUILD__
    Version host_version;          // of the gcc whose headers are searched, as __GNUC__; zero with runtime compilation
    bool host_is_clang;            // which numbers lambdas differently
    const char *architecture_list; // __CUDA_ARCH_LIST__, such as "800,900"; null: only this target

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
    bool device_debug;      // -G, which also sets level 0 and `line_info`
    bool verify_ir;         // after every pass
    bool print_ir;          // to the log, after every pass

    // Messages.
    bool suppresses_some; // a warning was named to be suppressed
    bool no_warnings, warnings_are_errors, brief_diagnostics, line_info;
    bool color; // the log goes to a terminal
    ExplainFormat explain;
} Options;

static inline Options options_default(void) {
    return (Options){.standard = 17,
                     .toolkit_version = {13, 0, 0},
                     .architecture = 75,
                     .contract_fma = true,
                     .precise_division = true,
                     .precise_square_root = true,
                     .optimization_level = 3};
}
