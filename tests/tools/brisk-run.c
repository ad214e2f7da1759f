// Compiles a file in process and runs its kernels on the emulator, with no host compiler. See `usage` below.
#include "brisk.h"
#include "emu/lanes.h"
#include "run/gpu.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: brisk-run [OPTION...] FILE.cu|FILE.ptx|FILE.cubin\n"
    "  --kernel=NAME       run this kernel; give it again to run several in turn (default: test)\n"
    "  --grid=X[,Y[,Z]]    --block=X[,Y[,Z]]    --shared=BYTES    --stack=BYTES\n"
    "  --arg=TYPE:VALUE    the next argument; TYPE is u8 to u64, s8 to s64, x8 to x64 (printed in hex), f32 or f64\n"
    "  --in=TYPE:COUNT[:VALUE,...]    the next argument is a buffer: zeros, the values repeated, `iota` or @FILE\n"
    "  --out=TYPE:COUNT[:VALUE,...]   the same, and printed on one line at the end\n"
    "  --record=FILE       give each kernel fresh buffers, and write the bytes of its --out buffers to FILE\n"
    "  --gpu               run on the GPU\n"
    "  --seconds=N         end with SIGALRM if one kernel takes longer\n"
    "  --serve             run each line of standard input, whose words tabs part, and print its status\n"
    "Other options go to the compiler. With --backend=native or ptxas, the machine code runs; otherwise the PTX.\n"
    "PTX with no such options runs as it is written. The exit status is 1 for a compile error and 2 for a fault.\n";

typedef struct {
    char kind;
    uint32_t size;
    uint64_t value;   // a buffer's address on the device
    uint8_t *content; // of a buffer, on the host
    size_t count;
    bool is_output;
} Argument;

typedef struct {
    const char *path;
    const char **options, **kernels;
    Argument *arguments;
    size_t option_count, kernel_count, argument_count;
    bool wants_machine_code, has_architecture, on_gpu;
    unsigned seconds;
    FILE *record;
    EmuModule *module;
    uintptr_t gpu_module;
    EmuLaunch launch;
} Command;

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static BriskFile read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) err(EXIT_FAILURE, "%s", path);
    size_t size = ftell(file);
    char *text = emu_new(size + 1, 1);
    rewind(file);
    if (fread(text, 1, size, file) != size) err(EXIT_FAILURE, "%s", path);
    fclose(file);
    return (BriskFile){path, text, size};
}

static void read_dimensions(const char *text, uint32_t *dimensions) {
    char *end;
    for (int axis = 0; axis < 3 && *text; axis++, text = end + (*end == ',')) dimensions[axis] = strtoul(text, &end, 0);
}

static uint64_t read_value(const Argument *argument, const char *text, char **end) {
    uint64_t value = argument->kind != 'f' ? strtoull(text, end, 0)
                     : argument->size == 4 ? emu_float_bits(strtof(text, end))
                                           : emu_double_bits(strtod(text, end));
    if (*end == text) errx(EXIT_FAILURE, "not a number: %s", text);
    return value;
}

static void fill(const Argument *argument, const char *values) {
    if (*values == '@') {
        BriskFile file = read_file(values + 1);
        if (file.size < argument->count * argument->size) errx(EXIT_FAILURE, "%s is too short", file.name);
        memcpy(argument->content, file.text, argument->count * argument->size);
        free((void *)file.text);
        return;
    }
    EmuMode mode = {.format = argument->size == 4 ? EMU_F32 : EMU_F64};
    char *next = "";
    for (size_t i = 0; i < argument->count; i++) {
        uint64_t value = strcmp(values, "iota")  ? read_value(argument, *next == ',' ? next + 1 : values, &next)
                         : argument->kind == 'f' ? emu_real_from_integer(mode, i, false)
                                                 : i;
        emu_write(argument->content + i * argument->size, argument->size, value);
    }
}

static Argument read_argument(const char *text, bool is_buffer, bool is_output) {
    char *rest = "";
    Argument argument = {text[0], text[0] ? strtoul(text + 1, &rest, 10) / 8 : 0};
    if (*rest++ != ':' || !strchr("usxf", argument.kind) || __builtin_popcount(argument.size) != 1 || argument.size > 8)
        errx(EXIT_FAILURE, "not a type and a value: %s", text);
    if (!is_buffer) {
        argument.value = read_value(&argument, rest, &rest);
        return argument;
    }
    argument.count = strtoul(rest, &rest, 0);
    argument.content = emu_allocate_static(argument.count * argument.size, EMU_MEMORY_PINNED);
    argument.is_output = is_output;
    if (*rest == ':') fill(&argument, rest + 1);
    return argument;
}

static void print_buffer(const Argument *argument, const uint8_t *bytes) {
    for (size_t i = 0; i < argument->count; i++) {
        uint64_t bits = emu_read(bytes + i * argument->size, argument->size);
        if (argument->kind == 'f')
            printf("%.*g", argument->size == 4 ? 9 : 17, argument->size == 4 ? emu_float(bits) : emu_double(bits));
        if (argument->kind == 's') printf("%" PRId64, emu_sign_extend(bits, (int)argument->size * 8));
        if (argument->kind == 'u') printf("%" PRIu64, bits);
        if (argument->kind == 'x') printf("%0*" PRIx64, (int)argument->size * 2, bits);
        putchar(i + 1 < argument->count ? ' ' : '\n');
    }
}

static bool ends_with(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) && !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

static void read_word(Command *command, const char *word) {
    const char *value;
    if ((value = after(word, "--kernel="))) {
        command->kernels[command->kernel_count++] = value;
    } else if ((value = after(word, "--grid="))) {
        read_dimensions(value, command->launch.grid);
    } else if ((value = after(word, "--block="))) {
        read_dimensions(value, command->launch.block);
    } else if ((value = after(word, "--shared="))) {
        command->launch.dynamic_shared = strtoul(value, NULL, 0);
    } else if ((value = after(word, "--stack="))) {
        command->launch.stack_limit = strtoul(value, NULL, 0);
    } else if ((value = after(word, "--arg=")) || (value = after(word, "--in=")) || (value = after(word, "--out="))) {
        command->arguments[command->argument_count++] =
            read_argument(value, !after(word, "--arg="), after(word, "--out="));
    } else if ((value = after(word, "--record="))) {
        if (!(command->record = fopen(value, "wb"))) err(EXIT_FAILURE, "%s", value);
    } else if ((value = after(word, "--seconds="))) {
        command->seconds = strtoul(value, NULL, 0);
    } else if (!strcmp(word, "--gpu")) {
        command->on_gpu = true;
    } else if (word[0] != '-') {
        command->path = word;
    } else {
        command->options[command->option_count++] = word;
        command->wants_machine_code |= after(word, "--backend=") != NULL;
        command->has_architecture |= after(word, "-arch") || after(word, "--gpu-architecture");
    }
}

static void send_buffers(Command *command) {
    for (size_t i = 0; i < command->argument_count; i++) {
        Argument *argument = &command->arguments[i];
        size_t size = argument->count * argument->size;
        command->launch.arguments[i] = &argument->value;
        if (!argument->content) continue;
        if (command->on_gpu) {
            if (!argument->value) GPU(cuMemAlloc_v2, (uintptr_t)&argument->value, size);
            GPU(cuMemcpyHtoD_v2, argument->value, (uintptr_t)argument->content, size);
        } else {
            if (!argument->value) argument->value = (uintptr_t)emu_allocate_static(size, EMU_MEMORY_DEVICE);
            memcpy((void *)(uintptr_t)argument->value, argument->content, size);
        }
    }
}

static void report_buffers(const Command *command) {
    for (const Argument *argument = command->arguments; argument < command->arguments + command->argument_count;
         argument++) {
        size_t size = argument->count * argument->size;
        if (!argument->is_output) continue;
        uint8_t *copy = command->on_gpu ? emu_new(size, 1) : NULL,
                *bytes = copy ? copy : (uint8_t *)(uintptr_t)argument->value;
        if (copy) GPU(cuMemcpyDtoH_v2, (uintptr_t)copy, argument->value, size);
        if (!command->record) print_buffer(argument, bytes);
        if (command->record && (fwrite(bytes, 1, size, command->record) != size || fflush(command->record)))
            err(EXIT_FAILURE, "--record");
        free(copy);
    }
}

static int emulate(Command *command, EmuKernel *kernel) {
    if (kernel->parameter_count > command->argument_count)
        return warnx("%s takes %u arguments", kernel->name, kernel->parameter_count), 1;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].size > sizeof(uint64_t))
            return warnx("argument %u of %s is too large", i + 1, kernel->name), 1;
    kernel->max_dynamic_shared = EMU_MAX_SHARED - kernel->shared_bytes;
    EmuStatus status = emu_launch(kernel, &command->launch);
    if (status == EMU_BAD_CONFIGURATION)
        warnx("%s cannot be launched with this grid, block and shared memory", kernel->name);
    return status ? 2 : 0;
}

static int run_kernel(Command *command, const char *name) {
    char mangled[256]; // in case it takes no arguments and is not extern "C"
    snprintf(mangled, sizeof mangled, "_Z%zu%sv", strlen(name), name);
    for (int attempt = 0; attempt < 2; attempt++) {
        const char *symbol = attempt ? mangled : name;
        uintptr_t on_gpu = command->on_gpu ? gpu_kernel(command->gpu_module, symbol) : 0;
        EmuKernel *kernel = command->on_gpu ? NULL : emu_module_kernel(command->module, symbol);
        if (on_gpu) return gpu_launch(on_gpu, &command->launch), 0;
        if (kernel) return emulate(command, kernel);
    }
    return warnx("%s has no kernel named %s", command->path, name), 1;
}

static int run_image(Command *command, const void *image) {
    if (command->on_gpu)
        command->gpu_module = gpu_load(image, command->launch.stack_limit);
    else if (!(command->module = emu_module_load(image)))
        return 1;
    int status = 0;
    for (size_t i = 0; i < command->kernel_count && !status; i++) {
        if (!i || command->record) send_buffers(command);
        alarm(command->seconds);
        status = run_kernel(command, command->kernels[i]);
        alarm(0);
        if (!status && (i + 1 == command->kernel_count || command->record)) report_buffers(command);
    }
    if (command->module) emu_module_unload(command->module);
    if (command->on_gpu) GPU(cuModuleUnload, command->gpu_module);
    return status;
}

static int compile_and_run(Command *command, BriskFile source) {
    if (!command->has_architecture)
        command->options[command->option_count++] = command->wants_machine_code ? "-arch=sm_90" : "-arch=compute_90";
    BriskResult *result;
    BriskStatus compiled = brisk_compile(
        &(BriskRequest){source, .options = command->options, .option_count = command->option_count}, &result);
    fputs(brisk_result_output(result, BRISK_OUTPUT_LOG).data, stderr);
    BriskOutput output = command->wants_machine_code ? BRISK_OUTPUT_CUBIN : BRISK_OUTPUT_PTX;
    int status = compiled == BRISK_OK ? run_image(command, brisk_result_output(result, output).data) : 1;
    brisk_result_free(result);
    return status;
}

static void free_buffers(const Command *command) {
    for (size_t i = 0; i < command->argument_count; i++) {
        const Argument *argument = &command->arguments[i];
        if (!argument->content) continue;
        emu_free(argument->content, EMU_MEMORY_PINNED);
        if (!command->on_gpu)
            emu_free((void *)(uintptr_t)argument->value, EMU_MEMORY_DEVICE);
        else if (argument->value)
            GPU(cuMemFree_v2, argument->value);
    }
}

static int run_command(int argc, char **argv) {
    const char *options[argc], *kernels[argc];
    Argument arguments[argc];
    void *pointers[argc];
    Command command = {
        .options = options,
        .kernels = kernels,
        .arguments = arguments,
        .launch = {.grid = {1, 1, 1}, .block = {1, 1, 1}, .arguments = pointers, .output = stdout, .scrambles = true}};
    for (int i = 1; i < argc; i++) read_word(&command, argv[i]);
    if (!command.path) return fputs(usage, stderr), 1;
    if (!command.kernel_count) kernels[command.kernel_count++] = "test";
    BriskFile source = read_file(command.path);
    bool is_ready = ends_with(command.path, ".cubin") || (ends_with(command.path, ".ptx") && !command.option_count);
    int status = is_ready ? run_image(&command, source.text) : compile_and_run(&command, source);
    free((void *)source.text);
    free_buffers(&command);
    if (command.record) fclose(command.record);
    return status;
}

static int serve(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        char **words = (char **)emu_new(strlen(line) + 1, sizeof *words);
        int count = 1;
        for (char *word = strtok(line, "\t\n"); word; word = strtok(NULL, "\t\n")) words[count++] = word;
        printf("\nbrisk-run: status %d\n", run_command(count, words));
        fflush(stdout);
        free((void *)words);
    }
    free(line);
    return 0;
}

int main(int argc, char **argv) { return argc == 2 && !strcmp(argv[1], "--serve") ? serve() : run_command(argc, argv); }
