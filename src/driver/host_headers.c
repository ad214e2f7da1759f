// Finds the host compiler's folders of headers, which device code includes from too. The sure way is to have it
// preprocess an empty file, but starting the compiler proper takes as long as compiling a small kernel. So the system's
// own gcc, whose layout is known, is only asked for its version.
#include "driver/build.h"
#include <stdlib.h>
#include <unistd.h>

static Version parse_version(const char *text) {
    Version version = {0};
    uint32_t *parts[] = {&version.major, &version.minor, &version.patch};
    char *end = NULL;
    for (size_t i = 0; i < COUNT_OF(parts) && (!end || *end == '.'); i++)
        *parts[i] = (uint32_t)strtoul(end ? end + 1 : text, &end, 10);
    return version;
}

// The rest of the line after `label`, or null.
static const char *after_label(Arena *arena, const char *report, const char *label) {
    const char *found = strstr(report, label);
    if (found) found += strlen(label);
    return found ? arena_string(arena, found, strcspn(found, "\n")) : NULL;
}

static bool add_folder(Arena *arena, StringArray *folders, const char *path) {
    bool exists = !access(path, F_OK);
    if (exists) array_push(arena, folders, path);
    return exists;
}

// gcc's report names /usr/lib*/gcc/TRIPLE/VERSION/lto-wrapper. Returns false for any other installation.
static bool add_standard_folders(Arena *arena, const char *report, StringArray *folders) {
    const char *wrapper = after_label(arena, report, "COLLECT_LTO_WRAPPER=/usr/lib");
    const char *triple = wrapper ? strstr(wrapper, "/gcc/") : NULL;
    if (!triple || strstr(report, "--with-sysroot") || strstr(report, "--with-gxx-include-dir")) return false;
    triple += strlen("/gcc/");
    const char *version = strchr(triple, '/');
    if (!version) return false;
    triple = arena_string(arena, triple, (size_t)(version++ - triple));
    version = arena_string(arena, version, strcspn(version, "/"));

    StringArray found = {0};
    if (!add_folder(arena, &found, arena_format(arena, "/usr/include/c++/%s", version)) ||
        !(add_folder(arena, &found, arena_format(arena, "/usr/include/%s/c++/%s", triple, version)) ||
          add_folder(arena, &found, arena_format(arena, "/usr/include/c++/%s/%s", version, triple))) ||
        !add_folder(arena, &found, arena_format(arena, "/usr/include/c++/%s/backward", version)) ||
        !add_folder(arena, &found, arena_format(arena, "/usr/lib/gcc/%s/%s/include", triple, version)))
        return false;
    add_folder(arena, &found, "/usr/local/include");
    add_folder(arena, &found, arena_format(arena, "/usr/lib/gcc/%s/%s/include-fixed", triple, version));
    add_folder(arena, &found, arena_format(arena, "/usr/include/%s", triple));
    add_folder(arena, &found, "/usr/include");
    array_append(arena, folders, found.items, found.count);
    return true;
}

// They are the report's only lines that are a space and the path of a folder, whatever its language.
static void add_reported_folders(Arena *arena, const char *report, Options *options) {
    const char *gcc = after_label(arena, report, "Selected GCC installation: ");
    for (const char *line = report; (line = strstr(line, "\n /")); line++) {
        const char *path = after_label(arena, line, "\n "), *library = strstr(path, "/c++/");
        // Device code is read as gcc would read it, so it needs gcc's stddef.h and not clang's.
        if (gcc && strstr(path, "/clang/")) path = arena_format(arena, "%s/include", gcc);
        if (add_folder(arena, &options->system_include_paths, path) && library && !options->host_version.major)
            options->host_version = parse_version(library + strlen("/c++/"));
    }
}

static const char *ask(const Build *build, Context *context, Process *process) {
    workspace_run(build->workspace, context, process);
    return process->errors.data;
}

void host_compiler_probe(const Build *build, Context *context, Options *options) {
    Arena *arena = &context->arena;
    const Command *command = build->command;
    StringArray given = options->system_include_paths, *folders = &options->system_include_paths;
    *folders = (StringArray){0};
    add_folder(arena, folders, command->toolkit.include);
    add_folder(arena, folders, arena_format(arena, "%s/cccl", command->toolkit.include));
    array_append(arena, folders, given.items, given.count);

    Process probe = {.input = {""}, .captures_output = true, .captures_errors = true, .is_quiet = true};
    process_add(arena, &probe, host_compiler_program(arena, command), "-v");
    array_for_each (option, &command->host_options) {
        if (!strncmp(*option, "--sysroot=", 10) || !strncmp(*option, "--gcc-", 6)) process_add(arena, &probe, *option);
    }
    bool is_plain = probe.arguments.count == 2 && !getenv("CPATH") && !getenv("CPLUS_INCLUDE_PATH");
    const char *report = is_plain ? ask(build, context, &probe) : "";
    if (!strstr(report, "\ngcc version ") || !add_standard_folders(arena, report, folders)) {
        process_add(arena, &probe, "-E", "-x", "c++", "-");
        report = ask(build, context, &probe);
        add_reported_folders(arena, report, options);
    }
    const char *version = after_label(arena, report, "\ngcc version ");
    if (version) options->host_version = parse_version(version);
    options->host_is_clang = strstr(report, "clang version");
}
