// The tables of options for device code. briskcc puts its own tables before these, and the library its one.
#include "api/settings.h"
#include <ctype.h>
#include <stdlib.h>

#define SETTING(member) offsetof(Settings, member)
#define OPTION(member) offsetof(Settings, options.member)

Settings settings_default(void) {
    return (Settings){.options = options_default(), .memory_limit = (size_t)SETTINGS_DEFAULT_MEMORY_MB << 20};
}

static unsigned arithmetic_bit(size_t offset) { return 1U << (offset - OPTION(fast_math)); }

void settings_finish(Settings *settings) {
    Options *options = &settings->options;
    if (options->fast_math) {
        unsigned given = settings->explicit_arithmetic;
        if (!(given & arithmetic_bit(OPTION(flush_to_zero)))) options->flush_to_zero = true;
        if (!(given & arithmetic_bit(OPTION(precise_division)))) options->precise_division = false;
        if (!(given & arithmetic_bit(OPTION(precise_square_root)))) options->precise_square_root = false;
    }
    options->line_info |= options->device_debug;
    if (options->device_debug && !settings->optimize_debug) options->optimization_level = 0;
}

void settings_set_architecture(Settings *settings, Architecture architecture) {
    settings->options.architecture = architecture.number;
    settings->options.architecture_suffix = architecture.suffix;
    settings->wants_cubin = architecture.is_real;
}

Architecture settings_parse_architecture(const OptionUse *use, const char *name) {
    Architecture architecture = architecture_parse(name);
    if (!architecture.number)
        diagnostic_error(use->context, 0, "unknown GPU architecture '%s' in option '%s'; expected one such as sm_90",
                         name, use->name);
    return architecture;
}

void settings_add_macro(Arena *arena, Settings *settings, const char *text, bool undefine) {
    array_push(arena, &settings->options.macros, (MacroOption){text, undefine});
}

static void define(const OptionUse *use) { settings_add_macro(&use->context->arena, use->target, use->value, false); }
static void undefine(const OptionUse *use) { settings_add_macro(&use->context->arena, use->target, use->value, true); }
static void clear(const OptionUse *use) { *(bool *)use->field = false; }
static void set_backend(const OptionUse *use) { *(Backend *)use->field = option_choice(use); }
static void set_explain(const OptionUse *use) { *(ExplainFormat *)use->field = EXPLAIN_TEXT + option_choice(use); }
static void set_level(const OptionUse *use) { *(uint32_t *)use->field = option_choice(use); }
static void preprocess(const OptionUse *use) { *(Goal *)use->field = GOAL_PREPROCESS; }
static void check_only(const OptionUse *use) { *(Goal *)use->field = GOAL_CHECK; }

static void set_warnings_as_errors(const OptionUse *use) {
    *(bool *)use->field |= !!strstr(use->value, "all-warnings");
}

static void set_extensible(const OptionUse *use) {
    settings_add_macro(&use->context->arena, use->target, "__CUDACC_EWP__", false);
}

static void set_minimal(const OptionUse *use) {
    settings_add_macro(&use->context->arena, use->target, "__CUDACC_RTC_MINIMAL__", false);
}

static void set_toolkit_version(const OptionUse *use) {
    const char *dot = strchrnul(use->value, '.');
    const char *major = arena_string(&use->context->arena, use->value, (size_t)(dot - use->value));
    *(Version *)use->field = (Version){option_number(use, major), *dot ? option_number(use, dot + 1) : 0};
}

static void set_architecture(const OptionUse *use) {
    settings_set_architecture(use->target, settings_parse_architecture(use, use->value));
}

static void set_standard(const OptionUse *use) {
    static const uint32_t standards[] = {11, 11, 14, 17, 20};
    *(uint32_t *)use->field = standards[option_choice(use)];
}

static void set_arithmetic(const OptionUse *use) {
    option_set_boolean(use);
    ((Settings *)use->target)->explicit_arithmetic |= arithmetic_bit(use->spec->offset);
}

static void set_time(const OptionUse *use) {
    Settings *settings = use->target;
    settings->time = true;
    settings->time_path = use->value && strcmp(use->value, "-") != 0 ? use->value : NULL;
}

static void set_memory_limit(const OptionUse *use) {
    char *unit;
    unsigned long long count = strtoull(use->value, &unit, 10);
    bool in_gigabytes = !strcasecmp(unit, "G") || !strcasecmp(unit, "GB");
    bool in_megabytes = !*unit || !strcasecmp(unit, "M") || !strcasecmp(unit, "MB");
    if (!isdigit((unsigned char)use->value[0]) || count > UINT32_MAX || !(in_gigabytes || in_megabytes))
        option_reject(use, "a size such as 500M or 16G");
    else
        *(size_t *)use->field = count << (in_gigabytes ? 30 : 20);
}

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) != 0 ? NULL : text + strlen(prefix);
}

static void add_assembler_options(const OptionUse *use) {
    Settings *settings = use->target;
    StringArray words = option_split(&use->context->arena, use->value);
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *name = word + strspn(word, "-"),
                   *count = after_prefix(name, "maxrregcount");
        if (!strcmp(name, "v") || !strcmp(name, "verbose")) {
            settings->resource_usage = true;
        } else if (count && (*count == '=' || i + 1 < words.count)) {
            settings->options.max_registers = option_number(use, *count ? count + 1 : words.items[++i]);
        } else {
            array_push(&use->context->arena, &settings->assembler_options, word);
            bool is_harmless = name[0] == 'O' || after_prefix(name, "warn") || !strcmp(name, "w") ||
                               after_prefix(name, "allow-expensive") || after_prefix(name, "suppress-");
            if (!is_harmless && !settings->needs_assembler) settings->needs_assembler = word;
        }
    }
}

static void add_optimizer_options(const OptionUse *use) {
    Options *options = use->field;
    StringArray words = option_split(&use->context->arena, use->value);
    array_for_each (word, &words) {
        const char *level = after_prefix(*word, "-O"), *limit = after_prefix(*word, "-OPT:Olimit=");
        if (limit) {
            uint32_t budget = option_number(use, limit);
            options->growth_budget = budget ? budget : UINT32_MAX;
        } else if (level && level[0] >= '0' && level[0] <= '3' && !level[1]) {
            options->optimization_level = (uint32_t)(level[0] - '0');
        } else {
            option_reject(use, "-O0 to -O3, or -OPT:Olimit=N");
        }
    }
}

#define BOOLEAN "true|false"

const OptionTable settings_options = {
    "Device code",
    (const OptionSpec[]){
        {"--std -std", "c++03|c++11|c++14|c++17|c++20", set_standard, OPTION(standard),
         "The C++ dialect. The default is c++17. Device code in c++03 is read as c++11."},
        {"--expt-relaxed-constexpr -expt-relaxed-constexpr", NULL, option_set, OPTION(relaxed_constexpr),
         "Let device code call constexpr host functions."},
        {"--extended-lambda -extended-lambda --expt-extended-lambda -expt-extended-lambda", NULL, option_set,
         OPTION(extended_lambda), "Allow __device__ on lambdas in host code."},
        {"--restrict -restrict", NULL, option_set, OPTION(restrict_kernel_parameters),
         "Take every pointer parameter of a kernel as restrict."},
        {"--ftemplate-depth -ftemplate-depth", "N", option_set_number, OPTION(template_depth),
         "The deepest nesting of instantiations."},
        {"--relocatable-device-code -rdc", BOOLEAN, option_set_boolean, OPTION(relocatable),
         "Make device code that is linked with other files' later."},
        {"--use_fast_math -use_fast_math", NULL, option_set, OPTION(fast_math),
         "Use the fast math intrinsics, -ftz=true, -prec-div=false and -prec-sqrt=false."},
        {"--ftz -ftz", BOOLEAN, set_arithmetic, OPTION(flush_to_zero), "Flush subnormal floats to zero."},
        {"--prec-div -prec-div", BOOLEAN, set_arithmetic, OPTION(precise_division),
         "Round float division as IEEE 754 does (the default)."},
        {"--prec-sqrt -prec-sqrt", BOOLEAN, set_arithmetic, OPTION(precise_square_root),
         "Round float square roots as IEEE 754 does (the default)."},
        {"--fmad -fmad", BOOLEAN, set_arithmetic, OPTION(contract_fma), "Fuse multiplies with adds (the default)."},
        {"--maxrregcount -maxrregcount", "N", option_set_number, OPTION(max_registers),
         "The most registers for a thread."},
        {"--backend -backend", "auto|native|ptxas", set_backend, OPTION(backend),
         "Who makes machine code. auto is Brisk on sm_90, and NVIDIA's assembler for what Brisk does not cover."},
        {"--ptxas-options -Xptxas", "OPTIONS", add_assembler_options, 0,
         "Options for NVIDIA's assembler. -v and -maxrregcount hold for both back ends."},
        {"--opencc-options -Xopencc", "OPTIONS", add_optimizer_options, SETTING(options),
         "-O0 to -O3 for device code alone, and -OPT:Olimit=N, the growth budget in instructions (0 lifts it)."},
        {"--device-debug -G", NULL, option_set, OPTION(device_debug), "No optimization, and line tables."},
        {"--dopt -dopt", "on", option_set_boolean, SETTING(optimize_debug), "Optimize in spite of -G."},
        {"--generate-line-info -lineinfo", NULL, option_set, OPTION(line_info), "Make line tables."},
        {"--fdevice-syntax-only -fdevice-syntax-only", NULL, check_only, SETTING(goal),
         "Check device code, and make none."},
        {"--disable-warnings -w", NULL, option_set, OPTION(no_warnings), "Show no warnings."},
        {"--diag-suppress -diag-suppress --cudafe-options -Xcudafe", "LIST", option_set, OPTION(suppresses_some),
         "Whatever the list holds, do not warn of unreferenced variables."},
        {"--brief-diagnostics -brief-diag", BOOLEAN, option_set_boolean, OPTION(brief_diagnostics),
         "Leave the source lines out of messages."},
        {"--extensible-whole-program -ewp", NULL, set_extensible, 0, "Define __CUDACC_EWP__."},
        {"--resource-usage -res-usage", NULL, option_set, SETTING(resource_usage),
         "Show each kernel's registers, stack, spills, and shared and constant memory."},
        {"--explain -explain", "[=text|json|html]", set_explain, OPTION(explain),
         "Say what made each kernel big, what stayed in local memory, and what to change."},
        {"--time", "[=FILE]", set_time, 0, "Show each phase's time and memory, or append them to FILE as CSV."},
        {"-time", "FILE", set_time, 0, "The same as --time=FILE."},
        {"--fdevice-time-trace -fdevice-time-trace", "NAME", option_set_string, SETTING(trace_path),
         "Write the phases' times to NAME.json, for a trace viewer."},
        {"--max-memory -max-memory", "SIZE", set_memory_limit, SETTING(memory_limit),
         "The most memory for one compile, such as 500M. The default is 8G, and 0 means no limit."},
        {"--cuda-path", "DIR", option_set_string, OPTION(toolkit_path), "The CUDA toolkit to use."},
        {"--verbose -v", NULL, option_set, SETTING(verbose),
         "Show the commands that run, and why a module went to NVIDIA's assembler."},
        {"--verify-ir", NULL, option_set, OPTION(verify_ir), "Check the IR after every pass."},
        {"--print-ir", NULL, option_set, OPTION(print_ir), "Show the IR after every pass."},
        {0},
    },
};

const OptionTable settings_library_options = {
    "The library's own",
    (const OptionSpec[]){
        {"--gpu-architecture -arch", "ARCH", set_architecture, 0,
         "compute_N for PTX, or sm_N for a cubin too. The default is compute_75."},
        {"--define-macro -D", "NAME[=VALUE]", define, 0, "Define a macro."},
        {"--undefine-macro -U", "NAME", undefine, 0, "Undefine a macro."},
        {"--include-path -I", "DIR", option_append, OPTION(include_paths), "Search a folder for headers."},
        {"--pre-include -include", "FILE", option_append, OPTION(pre_includes), "Include a header first."},
        {"--no-source-include -no-source-include", NULL, option_set, OPTION(no_source_include),
         "Do not search the source's own folder."},
        {"--preprocess -E", NULL, preprocess, SETTING(goal), "Only preprocess."},
        {"--cuda-source", NULL, option_set, SETTING(is_cuda), "Read CUDA C++, even if the name ends in .ptx."},
        {"--no-ptx", NULL, option_set, SETTING(no_ptx), "Make only the cubin."},
        {"--optimize -O", "0|1|2|3", set_level, OPTION(optimization_level), "The default is 3."},
        {"--device-c -dc", NULL, option_set, OPTION(relocatable), "The same as -rdc=true."},
        {"--device-w -dw", NULL, clear, OPTION(relocatable), "The same as -rdc=false."},
        {"--device-as-default-execution-space -default-device", NULL, option_set, OPTION(default_device),
         "Take functions and variables with no execution or memory space as __device__."},
        {"--device-int128 -device-int128", NULL, option_set, OPTION(device_int128), "Define __CUDACC_RTC_INT128__."},
        {"--builtin-move-forward -builtin-move-forward", BOOLEAN, option_clear_boolean, OPTION(no_builtin_move_forward),
         "Declare std::move and std::forward (the default)."},
        {"--builtin-initializer-list -builtin-initializer-list", BOOLEAN, option_clear_boolean,
         OPTION(no_builtin_initializer_list), "Declare std::initializer_list (the default)."},
        {"--warning-as-error -Werror", "KINDS", set_warnings_as_errors, OPTION(warnings_are_errors),
         "With all-warnings, make warnings errors."},
        {"--Wreorder -Wreorder --Wconversion -Wconversion --fno-signed-zeros -fno-signed-zeros --ffinite-math-only "
         "-ffinite-math-only --utf-8 -utf-8 --simt-only -simt-only",
         NULL, option_ignore, 0, "No effect."},
        {"--dlink-time-opt -dlto", NULL, option_refuse, 0, "only NVIDIA's compiler makes LTO IR"},
        {"--fmax-errors -fmax-errors", "N", option_ignore, 0, "No effect."},
        {"--nvvm-version -nvvm-version", "VERSION", option_ignore, 0, "No effect."},
        {"--no-cache -no-cache", NULL, option_set, SETTING(no_reuse), "Read every header anew."},
        {"--minimal -minimal", NULL, set_minimal, 0, "Define __CUDACC_RTC_MINIMAL__."},
        {"--cuda-version", "MAJOR.MINOR", set_toolkit_version, SETTING(toolkit_version),
         "The version of CUDA to compile for. The default is the toolkit's."},
        {"--pch -pch --device-float128 -device-float128", NULL, option_ignore, 0, "No effect."},
        {"--create-pch -create-pch --use-pch -use-pch --pch-dir -pch-dir --pch-verbose -pch-verbose --pch-messages "
         "-pch-messages --instantiate-templates-in-pch -instantiate-templates-in-pch --modify-stack-limit "
         "-modify-stack-limit",
         "VALUE", option_ignore, 0, "No effect."},
        {0},
    },
};

const OptionTable settings_ignored_options = {
    "Accepted, with no effect on device code",
    (const OptionSpec[]){
        {"--Ofast-compile -Ofc", "LEVEL", option_ignore},
        {"--extra-device-vectorization -extra-device-vectorization", NULL, option_ignore},
        {"--jump-table-density -jtd", "N", option_ignore},
        {"--split-compile -split-compile --split-compile-extended -split-compile-extended", "N", option_ignore},
        {"--device-stack-protector -device-stack-protector", "[=" BOOLEAN "]", option_ignore},
        {"--frandom-seed -frandom-seed", "[=SEED]", option_ignore},
        {"--optimization-info -opt-info", "KIND", option_ignore},
        {"--ftemplate-backtrace-limit -ftemplate-backtrace-limit", "N", option_ignore},
        {"--display-error-number -err-no --no-display-error-number -no-err-no", NULL, option_ignore},
        {"--diag-error -diag-error --diag-warn -diag-warn", "NUMBERS", option_ignore},
        {"--version-ident -dQ", BOOLEAN, option_ignore},
        {"--Wno-deprecated-gpu-targets -Wno-deprecated-gpu-targets", NULL, option_ignore},
        {0},
    },
};

const OptionTable settings_refused_options = {
    "Refused",
    (const OptionSpec[]){
        {"--lto -lto --gen-opt-lto -gen-opt-lto --ltoir -ltoir", NULL, option_refuse, 0,
         "only NVIDIA's compiler makes LTO IR"},
        {"--optix-ir -optix-ir", NULL, option_refuse, 0, "only NVIDIA's compiler makes OptiX IR"},
        {"--m32 -m32", NULL, option_refuse, 0, "Brisk makes 64-bit code only"},
        {0},
    },
};
