// Compiles one input. For CUDA, the host compiler and a device compile for each target run side by side, each with a
// context of its own. A device compile that meets kernel templates waits for the host's, which alone knows what
// instances the program launches; where no object file is wanted, that is the only reason to run it. An error in device
// code stops it, since only that error is shown.
#include "api/fatbin.h"
#include "api/phase.h"
#include "driver/host/prune.h"
#include "driver/host/registration.h"
#include <pthread.h>

typedef struct Unit Unit;

typedef struct {
    Context *context;
    ContextStatus status;
    pthread_mutex_t lock; // held while the context is in use
    ProcessGroup programs;
    bool has_run, has_instances;
    Bytes source;
    HostAssembly assembly;
    HostInstances instances;
    Dependencies dependencies;
} HostJob;

typedef struct {
    Unit *unit;
    const Target *target;
    Settings settings;
    Context *context;
    ContextStatus status;
    CompileOutput output;
    FatbinImages images;
} DeviceJob;

struct Unit {
    const Build *build;
    const Command *command;
    const Input *input;
    bool needs_host;
    HostJob host;
    Array(DeviceJob) devices;
    const char *object;
};

static Bytes preprocess_for_host(Unit *unit, Context *context) {
    Arena *arena = &context->arena;
    // The object file of PTX holds only what registers it.
    const Input *input = unit->input->language == LANGUAGE_PTX ? &(Input){"/dev/null", LANGUAGE_CUDA} : unit->input;
    Process process = host_compiler_start(context, unit->command, input->language);
    process.group = &unit->host.programs;
    process.captures_output = true;
    if (input->language == LANGUAGE_CUDA) {
        Bytes prelude = {host_prelude, strlen(host_prelude)};
        process_add(arena, &process, "-include",
                    workspace_write_temporary(unit->build->workspace, context, HOST_PRELUDE_NAME, prelude));
    }
    // gcc spends a third of this run on where macros came from, which only keeps optional warnings out of system ones.
    bool tracks_macros = context->options->host_is_clang || input->language != LANGUAGE_CUDA;
    array_for_each (option, &unit->command->host_options) {
        tracks_macros |= strstr(*option, "pedantic") || (!strncmp(*option, "-W", 2) && strcmp(*option, "-Wall") != 0);
    }
    if (!tracks_macros) process_add(arena, &process, "-ftrack-macro-expansion=0");
    host_compiler_add_preprocessing(context, unit->command, input->language, &process);
    process_add(arena, &process, "-E", input->path);
    workspace_run(unit->build->workspace, context, &process);
    return process.output;
}

static Process translate(Unit *unit, Context *context, Bytes source, bool may_fail) {
    Process process = host_compiler_start(context, unit->command, LANGUAGE_CUDA);
    process.group = &unit->host.programs;
    process.input = source;
    process.captures_output = true;
    process.may_fail = may_fail;
    host_compiler_name_side_files(context, unit->command, unit->input->path, &process);
    // nvcc takes `using Scan = Scan<T>;` in a class, and CUB counts on it. gcc does so only with this option.
    if (!context->options->host_is_clang) process_add(&context->arena, &process, "-fms-extensions");
    if (unit->command->mode > MODE_OBJECT) process_add(&context->arena, &process, "-O0", "-g0", "-w");
    // Only in its CUDA mode does clang number all lambdas as the ABI says, so that the device side can tell them apart.
    bool is_cuda = context->options->host_is_clang && context->options->extended_lambda;
    if (is_cuda) process_add(&context->arena, &process, "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version");
    process_add(&context->arena, &process, "-fno-lto", "-S", "-x", is_cuda ? "cuda-cpp-output" : "c++-cpp-output", "-",
                "-o", "-");
    workspace_run(unit->build->workspace, context, &process);
    return process;
}

// Errors are always those of the whole text, so that pruning can never be what stops a build.
static Bytes translate_pruned(Unit *unit, Context *context) {
    Bytes whole = unit->host.source;
    Text pruned = {.arena = &context->arena};
    Bytes padded = {source_pad(context, whole.data, whole.size), whole.size};
    if (host_prune(context, padded, unit->command->toolkit.include, &pruned)) {
        build_keep(unit->build, context, unit->input->path, "pruned.ii", bytes_of(&pruned));
        Process process = translate(unit, context, bytes_of(&pruned), true);
        if (!process.has_failed) return process.output;
    }
    return translate(unit, context, whole, false).output;
}

static void run_host_compiler(Context *context, void *argument) {
    Unit *unit = argument;
    HostJob *host = &unit->host;
    const Command *command = unit->command;
    double start = phase_now();
    Bytes preprocessed = preprocess_for_host(unit, context);
    HostSource source = host_scan(context, preprocessed.data, preprocessed.size);
    if (command->dependencies.wanted) host->dependencies = dependencies_from_markers(&source);
    if (command->mode == MODE_DEPENDENCIES) return;

    Text rewritten = {.arena = &context->arena};
    HostNames names = host_rewrite(source, &rewritten);
    registration_add_runtime(&rewritten, context->options);
    host->source = bytes_of(&rewritten);
    build_keep(unit->build, context, unit->input->path, "host.ii", host->source);

    host->assembly = host_read_assembly(context, translate_pruned(unit, context), names);
    if (command->settings.time && !command->settings.time_path)
        text_format(&context->diagnostics.log, "%s for the host: %.3f ms\n", unit->input->path,
                    (phase_now() - start) * 1e3);
}

static void list_instances(Context *context, void *argument) {
    Unit *unit = argument;
    unit->host.instances = host_find_instances(unit->build, context, &unit->host.assembly);
}

// The first caller does the work, and the others wait for it.
static bool require_host(Unit *unit, bool with_instances) {
    HostJob *host = &unit->host;
    pthread_mutex_lock(&host->lock);
    if (!host->has_run) host->status = context_run(host->context, run_host_compiler, unit);
    if (with_instances && !host->has_instances && host->status == CONTEXT_OK)
        host->status = context_run(host->context, list_instances, unit);
    host->has_run = true;
    host->has_instances |= with_instances;
    bool succeeded = host->status == CONTEXT_OK;
    pthread_mutex_unlock(&host->lock);
    return succeeded;
}

static HostInstances find_instances(Context *context, const CompileRequest *request) {
    Unit *unit = ((DeviceJob *)request->state)->unit;
    if (!require_host(unit, true)) context_abandon(context);
    return unit->host.instances;
}

static void show_phase(const CompileRequest *request, const char *phase) {
    workspace_set_status(((DeviceJob *)request->state)->unit->build->workspace, request->path, phase);
}

static Bytes assemble(Context *context, const CompileRequest *request, Bytes ptx) {
    return assembler_run(((DeviceJob *)request->state)->unit->build, context, request, ptx);
}

static void add_image(DeviceJob *job, Architecture architecture, Bytes code) {
    Arena *arena = &job->context->arena;
    const char *suffix =
        arena_format(arena, "%s.%s", architecture_name(arena, architecture), architecture.is_real ? "cubin" : "ptx");
    array_push(arena, &job->images, (FatbinImage){architecture, code});
    build_keep(job->unit->build, job->context, job->unit->input->path, suffix, code);
}

// The chip of the virtual architecture's own number gets its code straight from the source, and others from the PTX.
static void compile_target(Context *context, void *argument) {
    DeviceJob *job = argument;
    const Target *target = job->target;
    const Input *input = job->unit->input;
    Architecture first = target->virtual;
    array_for_each (real, &target->reals) first.is_real |= real->number == first.number && real->suffix == first.suffix;
    settings_set_architecture(&job->settings, first);
    job->settings.no_ptx = !target->keeps_ptx && target->reals.count == first.is_real;

    CompileRequest request = {&job->settings,
                              input->path,
                              .is_ptx = input->language == LANGUAGE_PTX,
                              .find_instances = find_instances,
                              .reads_host_code = !job->unit->needs_host,
                              .assemble = assemble,
                              .show_phase = show_phase,
                              .state = job};
    compile_run(context, &request, &job->output);
    if (job->settings.goal != GOAL_CODE) return;
    request.text = job->output.ptx;
    request.is_ptx = true;
    job->settings.options.explain = EXPLAIN_NONE;
    array_for_each (real, &target->reals) {
        CompileOutput output = job->output;
        if (real->number != first.number || real->suffix != first.suffix) {
            settings_set_architecture(&job->settings, *real);
            compile_run(context, &request, memset(&output, 0, sizeof output));
        }
        add_image(job, *real, output.cubin);
    }
    if (target->keeps_ptx) add_image(job, target->virtual, job->output.ptx);
}

// The host's job comes first, since it takes longest.
static void run_job(void *argument, uint32_t index) {
    Unit *unit = argument;
    if (unit->needs_host && !index) {
        require_host(unit, false);
    } else if (!unit->command->dry_run) {
        DeviceJob *job = &unit->devices.items[index - unit->needs_host];
        job->status = context_run(job->context, compile_target, job);
        if (job->context->diagnostics.error_count) workspace_cancel(unit->build->workspace, &unit->host.programs);
        if (unit->needs_host) workspace_set_status(unit->build->workspace, unit->input->path, "host code");
    }
}

// Targets mostly say the same, which is then shown once. So is an error that both sides find: the device's.
static void report(Unit *unit, Context *context) {
    Text *log = &context->diagnostics.log;
    bool device_failed = false, device_told_why = false;
    const char *previous = "";
    array_for_each (job, &unit->devices) {
        const char *messages = context_log(job->context);
        if (strcmp(messages, previous) != 0 && !device_told_why) text_add(log, messages);
        previous = messages;
        device_failed |= job->status != CONTEXT_OK;
        device_told_why |= job->context->diagnostics.error_count > 0;
    }
    if (!device_told_why) text_add(log, context_log(unit->host.context));
    if (device_failed || unit->host.status != CONTEXT_OK) context_abandon(context);
}

static Bytes make_fatbin(const Unit *unit, Context *context) {
    FatbinImages images = {0};
    array_for_each (job, &unit->devices) array_append(&context->arena, &images, job->images.items, job->images.count);
    return fatbin_write(&context->arena, images, context->options->relocatable);
}

static const char *make_object(Unit *unit, Context *context) {
    Registration registration = {&unit->host.assembly, &array_last(&unit->devices).output, make_fatbin(unit, context)};
    Bytes assembly = registration_finish_assembly(unit->build, context, &registration);
    build_keep(unit->build, context, unit->input->path, "host.s", assembly);
    return host_compiler_assemble(unit->build, context, unit->input->path, assembly);
}

static void write_dependencies(Unit *unit, Context *context) {
    Dependencies all = {0};
    array_append(&context->arena, &all, unit->host.dependencies.items, unit->host.dependencies.count);
    array_for_each (job, &unit->devices) {
        array_for_each (file, &job->context->sources.files) {
            array_push(&context->arena, &all, (Dependency){name_text(job->context, (*file)->path), (*file)->is_system});
        }
    }
    dependencies_write(unit->build, context, unit->input, all);
}

static void write_outputs(Context *context, void *argument) {
    Unit *unit = argument;
    const Command *command = unit->command;
    Workspace *workspace = unit->build->workspace;
    const CompileOutput *device = &array_last(&unit->devices).output;
    const char *path = command_output_path(&context->arena, command, unit->input->path);
    report(unit, context);
    if (device->explanation.size) workspace_write(workspace, context, NULL, device->explanation);
    if (command->mode <= MODE_OBJECT)
        unit->object = make_object(unit, context);
    else if (command->mode == MODE_HOST_SOURCE)
        workspace_write(workspace, context, path, unit->host.source);
    else if (command->mode == MODE_PREPROCESS)
        workspace_write(workspace, context, path, device->preprocessed);
    else if (command->mode == MODE_FATBIN)
        workspace_write(workspace, context, path, make_fatbin(unit, context));
    else if (command->mode != MODE_DEPENDENCIES && unit->devices.items->images.count)
        workspace_write(workspace, context, path, unit->devices.items->images.items->code);
    if (command->dependencies.wanted) write_dependencies(unit, context);
}

static const char *compile_cuda(const Build *build, Context *context, const Input *input) {
    const Command *command = build->command;
    Unit unit = {build, command, input, .host.lock = PTHREAD_MUTEX_INITIALIZER};
    unit.needs_host = command->mode <= MODE_HOST_SOURCE || command->mode == MODE_DEPENDENCIES;
    array_extend(&context->arena, &unit.devices, command->targets.count);
    unit.host.context = build_new_context(context->options);
    for (uint32_t i = 0; i < unit.devices.count; i++) {
        DeviceJob *job = &unit.devices.items[i];
        *job = (DeviceJob){&unit, &command->targets.items[i], command->settings};
        job->context = build_new_context(&job->settings.options);
    }
    build_in_parallel(build, unit.devices.count + unit.needs_host, run_job, &unit);
    ContextStatus status = context_run(context, write_outputs, &unit);
    array_for_each (job, &unit.devices) context_destroy(job->context);
    context_destroy(unit.host.context);
    if (status != CONTEXT_OK) context_abandon(context);
    return unit.object;
}

static const char *compile_host_only(const Build *build, Context *context, const Input *input) {
    Arena *arena = &context->arena;
    const Command *command = build->command;
    const char *object = NULL;
    if (command->mode <= MODE_OBJECT) {
        Process process = host_compiler_start(context, command, input->language);
        object = workspace_path(build->workspace, context,
                                arena_format(arena, "%.190s.o", command_stem(arena, input->path)));
        workspace_set_status(build->workspace, input->path, "host code");
        host_compiler_add_preprocessing(context, command, input->language, &process);
        host_compiler_name_side_files(context, command, input->path, &process);
        process_add(arena, &process, "-c", input->path, "-o", object);
        workspace_run(build->workspace, context, &process);
        if (!command->dependencies.wanted) return object;
    }
    Bytes text = preprocess_for_host(&(Unit){build, command, input}, context);
    if (command->mode == MODE_PREPROCESS)
        workspace_write(build->workspace, context, command_output_path(arena, command, input->path), text);
    if (command->dependencies.wanted) {
        HostSource source = host_scan(context, text.data, text.size);
        dependencies_write(build, context, input, dependencies_from_markers(&source));
    }
    return object;
}

const char *unit_compile(const Build *build, Context *context, const Input *input) {
    if (input->language >= LANGUAGE_LINKER) return input->path;
    const char *object = (input->language < LANGUAGE_CUDA ? compile_host_only : compile_cuda)(build, context, input);
    if (build->command->mode == MODE_OBJECT)
        workspace_install(build->workspace, context, command_output_path(&context->arena, build->command, input->path),
                          object);
    return object;
}
