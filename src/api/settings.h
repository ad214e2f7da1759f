// The options that briskcc and the library share, and what they set.
#pragma once
#include "api/architecture.h"
#include "api/option.h"

typedef enum { GOAL_CODE, GOAL_PREPROCESS, GOAL_CHECK } Goal;

enum { SETTINGS_DEFAULT_MEMORY_MB = 8192 };

// A table's target starts with this.
typedef struct {
    Options options; // for the stages
    Goal goal;
    bool wants_cubin;
    bool is_cuda;  // whatever the name of the source is
    bool no_ptx;   // it is then written only for NVIDIA's assembler
    bool no_reuse; // of the state after the #includes of earlier compiles
    bool verbose, resource_usage;
    bool time;
    const char *time_path; // null: the log
    const char *trace_path;
    Version toolkit_version; // if not zero, it overrides that of the toolkit that is found
    size_t memory_limit;     // 0: none
    StringArray assembler_options;
    const char *needs_assembler; // one of them whose effect only NVIDIA's assembler has
    bool optimize_debug;
    unsigned explicit_arithmetic; // the switches that --use_fast_math leaves alone
} Settings;

extern const OptionTable settings_options, settings_library_options, settings_ignored_options, settings_refused_options;

Settings settings_default(void);
// Works out what follows from several options together. Call it after the last.
void settings_finish(Settings *settings);
void settings_set_architecture(Settings *settings, Architecture architecture);
// Reports an unknown name, and then gives number 0.
Architecture settings_parse_architecture(const OptionUse *use, const char *name);
void settings_add_macro(Arena *arena, Settings *settings, const char *text, bool undefine);
