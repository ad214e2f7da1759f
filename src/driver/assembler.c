// Runs NVIDIA's assembler, for the chips and the modules that Brisk's own back end does not cover.
#include "driver/build.h"

// The assembler's threads each take a kernel. Its command line is recorded in the cubin, so their number is left to it.
static bool is_worth_splitting(const Settings *settings, Bytes ptx) {
    enum { SMALLEST_SIZE = 1 << 16, FIRST_TOOLKIT = 13 };
    const char *first = memmem(ptx.data, ptx.size, ".entry ", 7);
    array_for_each (option, &settings->assembler_options)
        if (strstr(*option, "split-compile")) return false;
    return ptx.size >= SMALLEST_SIZE && settings->options.toolkit_version.major >= FIRST_TOOLKIT && first &&
           memmem(first + 1, (size_t)(ptx.data + ptx.size - first - 1), ".entry ", 7);
}

Bytes assembler_run(const Build *build, Context *context, const CompileRequest *request, Bytes ptx) {
    Arena *arena = &context->arena;
    const Settings *settings = request->settings;
    const Options *options = &settings->options;
    const char *stem = command_stem(arena, request->path);
    const char *source =
        workspace_write_temporary(build->workspace, context, arena_format(arena, "%.190s.ptx", stem), ptx);
    const char *cubin = workspace_path(build->workspace, context, "device.cubin");
    Architecture target = {options->architecture, options->architecture_suffix, true};

    Process process = {0};
    process_add(arena, &process, build_tool(context, build->command, "ptxas"), "-arch",
                architecture_name(arena, target));
    if (options->max_registers)
        process_add(arena, &process, arena_format(arena, "-maxrregcount=%u", options->max_registers));
    if (options->relocatable) process_add(arena, &process, "--compile-only");
    if (options->line_info) process_add(arena, &process, "--generate-line-info");
    if (!options->contract_fma) process_add(arena, &process, "--fmad=false");
    if (options->no_warnings) process_add(arena, &process, "--disable-warnings");
    if (settings->resource_usage) process_add(arena, &process, "--verbose");
    if (is_worth_splitting(settings, ptx)) process_add(arena, &process, "--split-compile=0");
    process_add_all(arena, &process, settings->assembler_options);
    process_add(arena, &process, source, "-o", cubin);
    workspace_run(build->workspace, context, &process);
    return workspace_read(build->workspace, context, cubin);
}
