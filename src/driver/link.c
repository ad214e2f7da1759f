// The last step: the host compiler links a program or a shared library, or the archiver makes a static one.
#include "driver/build.h"
#include <unistd.h>

StringArray link_emulator_arguments(Context *context) {
    Arena *arena = &context->arena;
    const char *folder = toolkit_own_folder(arena);
    const char *library = arena_format(arena, "%s/libbrisk_emu.a", folder);
    if (access(library, R_OK)) library = arena_format(arena, "%s/../lib/brisk/libbrisk_emu.a", folder);
    if (access(library, R_OK)) diagnostic_fatal(context, 0, "-deviceemu needs '%s': %m", library);
    Process list = {0};
    process_add(arena, &list, library, "-lm", "-lpthread", "-ldl");
    if (BRISK_SANITIZE[0]) process_add(arena, &list, "-fsanitize=" BRISK_SANITIZE);
    return list.arguments;
}

// NVIDIA's wheels have only the names with a version.
static const char *shared_runtime(Arena *arena, const Toolkit *toolkit) {
    if (!access(arena_format(arena, "%s/libcudart.so", toolkit->library), F_OK)) return "-lcudart";
    return arena_format(arena, "-l:libcudart.so.%u", toolkit->version.major);
}

static void add_libraries(Context *context, const Command *command, Process *process) {
    Arena *arena = &context->arena;
    array_for_each (folder, &command->library_paths) process_add(arena, process, arena_format(arena, "-L%s", *folder));
    array_for_each (name, &command->libraries) {
        bool is_runtime = !strcmp(*name, "cudart") || !strcmp(*name, "cudart_static");
        if (!is_runtime || !command->emulate) process_add(arena, process, arena_format(arena, "-l%s", *name));
    }
    process_add_all(arena, process, link_toolkit_folders(arena, command));
    if (command->emulate) {
        process_add_all(arena, process, link_emulator_arguments(context));
        return;
    }
    if (!command->no_device_runtime) process_add(arena, process, "-lcudadevrt");
    if (command->runtime == RUNTIME_STATIC) process_add(arena, process, "-lcudart_static", "-lrt", "-lpthread", "-ldl");
    if (command->runtime == RUNTIME_SHARED) process_add(arena, process, shared_runtime(arena, &command->toolkit));
}

StringArray link_toolkit_folders(Arena *arena, const Command *command) {
    StringArray folders = {0};
    array_push(arena, &folders, arena_format(arena, "-L%s/stubs", command->toolkit.library));
    array_push(arena, &folders, arena_format(arena, "-L%s", command->toolkit.library));
    return folders;
}

static const char *link_program(const Build *build, Context *context, StringArray objects) {
    Arena *arena = &context->arena;
    const Command *command = build->command;
    const char *program = workspace_path(build->workspace, context, "a.out");
    Process process = host_compiler_start(context, command, LANGUAGE_LINKER);
    array_for_each (option, &command->linker_options) process_add(arena, &process, "-Xlinker", *option);
    process_add(arena, &process, "-Wl,--start-group");
    if (!command->no_device_link && !command->emulate && device_link_is_needed(context, command, objects))
        process_add(arena, &process, device_link(build, context, objects));
    process_add_all(arena, &process, objects);
    add_libraries(context, command, &process);
    // -ccbin may name the compiler for C.
    if (!strstr(basename(process.arguments.items[0]), "++")) process_add(arena, &process, "-lstdc++", "-lm");
    process_add(arena, &process, "-Wl,--end-group", "-o", program);
    workspace_run(build->workspace, context, &process);
    return program;
}

// A member is named after its file, so the temporary ones keep their numbers.
static const char *make_archive(const Build *build, Context *context, StringArray objects) {
    const Command *command = build->command;
    const char *archive = workspace_path(build->workspace, context, "a.a");
    Process process = {0};
    process_add(&context->arena, &process, command->archiver ? command->archiver : "ar");
    process_add_all(&context->arena, &process, command->archiver_options);
    process_add(&context->arena, &process, "qcsD", archive);
    process_add_all(&context->arena, &process, objects);
    workspace_run(build->workspace, context, &process);
    return archive;
}

void link_objects(const Build *build, Context *context, StringArray objects) {
    Mode mode = build->command->mode;
    const char *path = command_output_path(&context->arena, build->command, "");
    workspace_set_status(build->workspace, "briskcc", "link");
    if (mode == MODE_DEVICE_LINK && build->command->linked_form != MODE_DEVICE_LINK) {
        workspace_write(build->workspace, context, path, device_link_code(build, context, objects));
        return;
    }
    const char *made = (mode == MODE_LINK      ? link_program
                        : mode == MODE_LIBRARY ? make_archive
                                               : device_link)(build, context, objects);
    workspace_install(build->workspace, context, path, made);
}
