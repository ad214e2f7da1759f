// Command lines for gcc and clang.
#include "driver/build.h"
#include <stdlib.h>
#include <sys/stat.h>

const char *host_compiler_program(Arena *arena, const Command *command) {
    const char *given = command->host_compiler ? command->host_compiler : getenv("NVCC_CCBIN");
    struct stat status;
    if (!given || !*given) return "g++";
    return !stat(given, &status) && S_ISDIR(status.st_mode) ? arena_format(arena, "%s/g++", given) : given;
}

Process host_compiler_start(Context *context, const Command *command, Language language) {
    Arena *arena = &context->arena;
    Process process = {0};
    process_add(arena, &process, host_compiler_program(arena, command));
    if (language == LANGUAGE_CXX || language == LANGUAGE_CUDA) {
        // Host and device code must agree on the dialect, whatever the host compiler's default is.
        const char *standard = command->host_standard || language == LANGUAGE_CXX ? command->host_standard : "gnu++17";
        if (standard) process_add(arena, &process, arena_format(arena, "-std=%s", standard));
    }
    if (language != LANGUAGE_LINKER && command->settings.options.color)
        process_add(arena, &process, "-fdiagnostics-color=always");
    if (command->settings.options.no_warnings) process_add(arena, &process, "-w");
    array_for_each (option, &command->host_options) {
        bool is_for_linking = !strcmp(*option, "-shared") || !strncmp(*option, "-Wl,", 4);
        if (language == LANGUAGE_LINKER || !is_for_linking) process_add(arena, &process, *option);
    }
    return process;
}

static void add_cuda_macros(Arena *arena, const Options *options, Language language, Process *process) {
    Version version = options->toolkit_version;
    process_add(arena, process, "-D__NVCC__", "-D__BRISK__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__=1");
    process_add(arena, process, arena_format(arena, "-D__CUDACC_VER_MAJOR__=%u", version.major));
    process_add(arena, process, arena_format(arena, "-D__CUDACC_VER_MINOR__=%u", version.minor));
    process_add(arena, process, arena_format(arena, "-D__CUDACC_VER_BUILD__=%u", version.patch));
    process_add(arena, process, arena_format(arena, "-D__CUDA_API_VER_MAJOR__=%u", version.major));
    process_add(arena, process, arena_format(arena, "-D__CUDA_API_VER_MINOR__=%u", version.minor));
    process_add(arena, process, arena_format(arena, "-D__CUDA_ARCH_LIST__=%s", options->architecture_list));
    if (options->per_thread_stream) process_add(arena, process, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    if (language != LANGUAGE_CUDA) return;
    // The toolkit's headers refuse the host compilers that nvcc cannot parse, which Brisk has no need to.
    process_add(arena, process, "-D__CUDACC__", "-D__NV_NO_HOST_COMPILER_CHECK");
    if (options->extended_lambda) process_add(arena, process, "-D__CUDACC_EXTENDED_LAMBDA__");
    if (options->relaxed_constexpr) process_add(arena, process, "-D__CUDACC_RELAXED_CONSTEXPR__");
    if (options->relocatable) process_add(arena, process, "-D__CUDACC_RDC__");
    if (options->device_debug) process_add(arena, process, "-D__CUDACC_DEBUG__");
}

void host_compiler_add_preprocessing(Context *context, const Command *command, Language language, Process *process) {
    Arena *arena = &context->arena;
    const char *include = command->toolkit.include;
    add_cuda_macros(arena, &command->settings.options, language, process);
    process_add(arena, process, "-isystem", include, "-isystem", arena_format(arena, "%s/cccl", include));
    process_add_all(arena, process, command->preprocessor_options);
    process_add(arena, process, "-x",
                language == LANGUAGE_C          ? "c"
                : language == LANGUAGE_ASSEMBLY ? "assembler-with-cpp"
                                                : "c++");
}

// gcc names the files of --coverage, -gsplit-dwarf and their like after its output, which is a temporary one here.
void host_compiler_name_side_files(Context *context, const Command *command, const char *input, Process *process) {
    enum { FIRST_GCC = 11 };
    Arena *arena = &context->arena;
    const Options *options = context->options;
    if (options->host_is_clang || options->host_version.major < FIRST_GCC) return;
    const char *object = command->mode == MODE_OBJECT ? command_output_path(arena, command, input) : NULL;
    if (!object) object = basename(input);
    process_add(arena, process, "-dumpdir", arena_string(arena, object, (size_t)(basename(object) - object)),
                "-dumpbase", command_stem(arena, object));
}

const char *host_compiler_assemble(const Build *build, Context *context, const char *input, Bytes assembly) {
    Arena *arena = &context->arena;
    const char *name = arena_format(arena, "%.190s.o", command_stem(arena, input));
    const char *object = workspace_path(build->workspace, context, name);
    Process process = {.input = assembly};
    process_add(arena, &process, host_compiler_program(arena, build->command));
    array_for_each (option, &build->command->host_options) {
        if (!strncmp(*option, "-Wa,", 4) || !strncmp(*option, "--target=", 9) || !strncmp(*option, "-gz", 3) ||
            !strcmp(*option, "-gsplit-dwarf"))
            process_add(arena, &process, *option);
    }
    host_compiler_name_side_files(context, build->command, input, &process);
    process_add(arena, &process, "-c", "-x", "assembler", "-", "-o", object);
    workspace_run(build->workspace, context, &process);
    return object;
}
