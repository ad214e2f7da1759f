// briskcc: parses the command line, compiles the inputs side by side, links, and runs the program if asked to.
#include "driver/build.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Context *context;
    ContextStatus status;
    const Build *build;
    const Input *input;
    const char *object;
} InputJob;

typedef struct {
    StringArray arguments;
    Command command;
    Build build;
    InputJob *jobs;
} Driver;

// Build systems know nvcc by the last three lines.
static void add_version(Text *text, const Toolkit *toolkit) {
    Version version = toolkit->version;
    text_format(text, "briskcc: Brisk %s, a CUDA C++ compiler. It is not NVIDIA's, and takes the place of:\n",
                brisk_version());
    text_add(text, "nvcc: NVIDIA (R) Cuda compiler driver\n");
    text_format(text, "Cuda compilation tools, release %1$u.%2$u, V%1$u.%2$u.%3$u\n", version.major, version.minor,
                version.patch);
    text_format(text, "Build brisk_%s\n", brisk_version());
}

static void answer_query(Context *context, const Command *command) {
    Text text = {.arena = &context->arena};
    switch (command->query) {
    case QUERY_HELP: command_add_help(&text); break;
    case QUERY_VERSION: add_version(&text, &command->toolkit); break;
    case QUERY_TOOLKIT:
        toolkit_require(context, &command->toolkit);
        text_format(&text, "%s\n", command->toolkit.root);
        break;
    default:
        for (const uint32_t *number = architecture_numbers; *number; number++) {
            Architecture architecture = {*number, 0, command->query == QUERY_REAL};
            if (architecture_is_current(*number, command->toolkit.version))
                text_format(&text, "%s\n", architecture_name(&context->arena, architecture));
        }
    }
    fputs(text_string(&text), stdout);
}

// CMake reads these lines of nvcc's to find the toolkit and the default target.
static void describe_setup(Arena *arena, const Command *command) {
    const Toolkit *toolkit = &command->toolkit;
    fprintf(stderr, "#$ BRISK=%s\n#$ TOP=%s\n", brisk_version(), toolkit->root);
    fprintf(stderr, "#$ NVVMIR_LIBRARY_DIR=%s/nvvm/libdevice\n", toolkit->root);
    fprintf(stderr, "#$ PATH=%s/bin:%s\n", toolkit->root, getenv("PATH") ? getenv("PATH") : "");
    fprintf(stderr, "#$ INCLUDES=\"-I%s\"\n", toolkit->include);
    fprintf(stderr, "#$ SYSTEM_INCLUDES=\"-isystem\" \"%s/cccl\"\n", toolkit->include);
    fprintf(stderr, "#$ LIBRARIES=%s\n", workspace_quote(arena, link_toolkit_folders(arena, command)));
    array_for_each (target, &command->targets)
        fprintf(stderr, "#$ # device code: -arch %s\n", architecture_name(arena, target->virtual));
}

static _Noreturn void hand_to_nvcc(Context *context, const Command *command) {
    Arena *arena = &context->arena;
    Process nvcc = {0};
    process_add(arena, &nvcc, build_tool(context, command, "nvcc"));
    process_add_all(arena, &nvcc, command->nvcc_arguments);
    if (command->emulate) {
        process_add(arena, &nvcc, "-no-compress", "-cudart=none", "-cudadevrt=none");
        if (command->mode == MODE_LINK) {
            process_add(arena, &nvcc, "--no-device-link", "-forward-unknown-to-host-compiler");
            process_add_all(arena, &nvcc, link_emulator_arguments(context));
        }
    }
    // They are among the arguments already.
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    workspace_become(context, nvcc.arguments);
}

static void compile_input(Context *context, void *argument) {
    InputJob *job = argument;
    job->object = unit_compile(job->build, context, job->input);
}

static void run_job(void *argument, uint32_t index) {
    InputJob *job = (InputJob *)argument + index;
    job->status = context_run(job->context, compile_input, job);
}

static StringArray compile_inputs(Context *context, Driver *driver) {
    const Command *command = &driver->command;
    uint32_t count = command->inputs.count;
    driver->jobs = arena_new_array(&context->arena, InputJob, count + 1);
    for (uint32_t i = 0; i < count; i++)
        driver->jobs[i] = (InputJob){build_new_context(context->options), .build = &driver->build,
                                     .input = &command->inputs.items[i]};
    build_in_parallel(&driver->build, count, run_job, driver->jobs);

    StringArray objects = {0};
    bool failed = false;
    for (const InputJob *job = driver->jobs; job->context; job++) {
        text_add(&context->diagnostics.log, context_log(job->context));
        array_push(&context->arena, &objects, job->object);
        failed |= job->status != CONTEXT_OK;
    }
    if (failed) context_abandon(context);
    return objects;
}

// Host and device compilers each read the source, so it must be a file.
static const char *save_standard_input(const Build *build, Context *context) {
    Bytes text = workspace_read(build->workspace, context, "/dev/stdin");
    return workspace_write_temporary(build->workspace, context, "stdin", text);
}

static void make_outputs(Context *context, void *argument) {
    Driver *driver = argument;
    Command *command = &driver->command;
    bool has_cuda = false, has_source = false;
    array_for_each (input, &command->inputs) {
        has_cuda |= input->language == LANGUAGE_CUDA;
        has_source |= input->language <= LANGUAGE_CUDA;
        if (command_is_standard_input(input)) input->path = save_standard_input(&driver->build, context);
    }
    if (has_source) host_compiler_probe(&driver->build, context, &command->settings.options);
    if (has_cuda) host_compiler_share_macros(&driver->build, context, &command->settings);
    StringArray objects = compile_inputs(context, driver);
    if (command->mode < MODE_OBJECT) link_objects(&driver->build, context, objects);
}

static void drive(Context *context, void *argument) {
    Driver *driver = argument;
    Command *command = &driver->command;
    command_parse(context, command, driver->arguments);
    if (command->query) {
        answer_query(context, command);
        return;
    }
    toolkit_require(context, &command->toolkit);
    if (command->settings.verbose && !command->use_nvcc) describe_setup(&context->arena, command);
    if (context->diagnostics.error_count) return;
    if (command->use_nvcc) hand_to_nvcc(context, command);

    driver->build = (Build){command, workspace_open(context, command->settings.verbose, command->dry_run)};
    // Leaving a task restores its mask of signals, so the workspace closes in the task that opened it.
    ContextStatus status = context_run(context, make_outputs, driver);
    workspace_close(driver->build.workspace);
    if (status != CONTEXT_OK) context_abandon(context);
}

static void run_program(Context *context, void *argument) {
    const Command *command = argument;
    const char *path = command_output_path(&context->arena, command, "");
    if (!path) diagnostic_fatal(context, 0, "-run needs the program in a file");
    Process program = {0};
    process_add(&context->arena, &program, path[0] == '/' ? path : arena_format(&context->arena, "./%s", path));
    process_add_all(&context->arena, &program, command->run_arguments);
    workspace_become(context, program.arguments);
}

static ContextStatus run_and_report(Context *context, void (*task)(Context *context, void *argument), void *argument) {
    context->diagnostics.log.length = 0;
    ContextStatus status = context_run(context, task, argument);
    fputs(context_log(context), stderr);
    return status;
}

int main(int count, const char **arguments) {
    Driver driver = {{arguments + 1, (uint32_t)count - 1}, {settings_default()}};
    Command *command = &driver.command;
    command->settings.options.color = isatty(STDERR_FILENO);
    Context *context = build_new_context(&command->settings.options);
    ContextStatus status = run_and_report(context, drive, &driver);
    for (const InputJob *job = driver.jobs; job && job->context; job++) context_destroy(job->context);
    if (status == CONTEXT_OK && command->run && command->mode == MODE_LINK && !command->dry_run && !command->query)
        status = run_and_report(context, run_program, command);
    context_destroy(context);
    return status == CONTEXT_OK && !fflush(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
