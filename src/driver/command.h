// briskcc's command line, parsed.
#pragma once
#include "api/settings.h"
#include "api/toolkit.h"

// What to make. Each mode but the first few names a file for each input.
typedef enum {
    MODE_LINK,
    MODE_LIBRARY,
    MODE_DEVICE_LINK,
    MODE_OBJECT,
    MODE_HOST_SOURCE,
    MODE_FATBIN,
    MODE_CUBIN,
    MODE_PTX,
    MODE_PREPROCESS,
    MODE_DEPENDENCIES,
} Mode;

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_CUDA,
    LANGUAGE_PTX,
    LANGUAGE_LINKER,
    LANGUAGE_DEVICE_LINKER,
    LANGUAGE_BY_NAME,
} Language;

typedef enum { QUERY_NONE, QUERY_HELP, QUERY_VERSION, QUERY_REAL, QUERY_VIRTUAL, QUERY_TOOLKIT } Query;
typedef enum { RUNTIME_STATIC, RUNTIME_SHARED, RUNTIME_NONE } Runtime;

typedef struct {
    const char *path;
    Language language;
} Input;

static inline bool command_is_standard_input(const Input *input) { return !strcmp(input->path, "-"); }

// One pass of the device compiler, and the images made from it.
typedef struct {
    Architecture virtual;
    bool keeps_ptx;
    Array(Architecture) reals;
} Target;

typedef struct {
    bool wanted, skips_system_headers, adds_phony_targets;
    const char *path, *target;
} DependencyOptions;

typedef struct {
    Settings settings;
    Query query;
    Mode mode;
    Mode linked_form; // with -dlink: MODE_DEVICE_LINK for an object file, MODE_CUBIN or MODE_FATBIN
    bool names_lto;
    Array(Input) inputs;
    Language language;
    const char *output, *output_folder;

    const char *architecture; // as given
    StringArray codes;        // as given
    Array(Target) targets;    // in ascending order
    bool emulate, use_nvcc;

    const char *host_compiler, *archiver, *host_standard;
    StringArray host_options;         // for every run of the host compiler
    StringArray preprocessor_options; // -D, -U, -I, -isystem and -include, in order
    StringArray linker_options, library_paths, libraries, archiver_options, device_linker_options;
    Runtime runtime;
    bool no_device_runtime, no_device_link;
    bool forwards_to_compiler, forwards_to_linker;

    DependencyOptions dependencies;
    bool run;
    StringArray run_arguments;
    bool dry_run, keep;
    const char *keep_folder;
    uint32_t threads;

    StringArray nvcc_arguments; // the command line less Brisk's own options
    Toolkit toolkit;
} Command;

// Abandons the context's task if the command line has errors.
void command_parse(Context *context, Command *command, StringArray arguments);
void command_add_help(Text *text);

// For the tables of options (options.c). The last is null.
extern const OptionTable *const command_tables[];
bool command_is_own_option(const char *argument);

// Link-time optimization is done as plain separate compilation.
OptionAction command_use_lto;
// Takes lto_N for sm_N. Reports an unknown name, and then gives number 0.
Architecture command_parse_architecture(const OptionUse *use, const char *name);
// Adds the image `code` of the virtual architecture `virtual` (targets.c).
void command_add_target(Context *context, Command *command, Architecture virtual, Architecture code);
void command_finish_targets(Context *context, Command *command);

// The name of a file without its folder and extension.
const char *command_stem(Arena *arena, const char *path);
// Where the output for `input` goes; null for standard output.
const char *command_output_path(Arena *arena, const Command *command, const char *input);
