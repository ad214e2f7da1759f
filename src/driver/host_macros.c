// Options such as -march=native and -fno-rtti change the host compiler's macros, and with them the types that headers
// declare. Device code must see the same, so the macros are listed with those options and without, and compared.
#include "driver/build.h"

// The common ones that say nothing to device code are not worth two runs of the host compiler.
static bool may_change_macros(const char *option) {
    static const char *const idle[] = {"-m64",   "-fPI",         "-fpi",          "-fopenmp",
                                       "-fdiag", "-fvisibility", "-fno-strict-a", "-fpermissive"};
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (!strncmp(option, idle[i], strlen(idle[i]))) return false;
    return option[0] == '-' && (option[1] == 'm' || option[1] == 'f') && strcmp(option, "-mllvm") != 0;
}

// Each as -D takes it. The features of the language are left out, since Brisk has its own.
static StringArray list_macros(const Build *build, Context *context, StringArray options) {
    static const char define[] = "#define ";
    Arena *arena = &context->arena;
    Process process = {.input = {""}, .captures_output = true, .captures_errors = true, .is_quiet = true};
    process_add(arena, &process, host_compiler_program(arena, build->command), "-dM", "-E", "-x", "c++", "-");
    process_add_all(arena, &process, options);
    workspace_run(build->workspace, context, &process);
    StringArray macros = {0};
    for (const char *at = process.output.data; (at = strstr(at, define));) {
        at += strlen(define);
        char *macro = arena_format(arena, "%.*s ", (int)strcspn(at, "\n"), at);
        *strchr(macro, ' ') = '=';
        if (strncmp(macro, "__cpp_", 6) != 0) array_push(arena, &macros, macro);
    }
    return macros;
}

static void add_missing(Context *context, Settings *settings, StringArray macros, StringArray others, bool undefine) {
    Arena *arena = &context->arena;
    Map known = {0};
    array_for_each (macro, &others) map_put(arena, &known, name_from_string(context, *macro), 1);
    array_for_each (macro, &macros) {
        if (map_get(&known, name_from_string(context, *macro))) continue;
        settings_add_macro(arena, settings, undefine ? arena_string(arena, *macro, strcspn(*macro, "=(")) : *macro,
                           undefine);
    }
}

void host_compiler_share_macros(const Build *build, Context *context, Settings *settings) {
    StringArray options = {0};
    array_for_each (option, &build->command->host_options)
        if (may_change_macros(*option)) array_push(&context->arena, &options, *option);
    if (!options.count) return;
    StringArray plain = list_macros(build, context, (StringArray){0}), changed = list_macros(build, context, options);
    Options before = settings->options;
    memset(&settings->options.macros, 0, sizeof before.macros);
    add_missing(context, settings, plain, changed, true);
    add_missing(context, settings, changed, plain, false);
    array_append(&context->arena, &settings->options.macros, before.macros.items, before.macros.count);
}
