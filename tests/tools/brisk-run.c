// Compiles a file in process and runs its kernels on the emulator, with no host compiler. See `usage` below.
#include "brisk.h"
#include "emu/lanes.h"
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#pragma weak brisk_compile
#pragma weak brisk_result_output
#pragma weak brisk_result_free

static const char usage[] =
    "usage: brisk-run [OPTION...] FILE.cu|FILE.ptx|FILE.cubin\n"
    "  --kernel=NAME       run this kernel; give it again to run several in turn (default: test)\n"
    "  --grid=X[,Y[,Z]]    --block=X[,Y[,Z]]    --shared=BYTES    --stack=BYTES\n"
    "  --arg=TYPE:VALUE    the next argument; TYPE is u8 to u64, s8 to s64, x8 to x64 (printed in hex), f32 or f64\n"
    "  --in=TYPE:COUNT[:VALUE,...]    the next argument is a buffer: zeros, or the values repeated, or `iota`\n"
    "  --out=TYPE:COUNT[:VALUE,...]   the same, and printed on one line at the end\n"
    "Other options go to the compiler. With --backend=native or ptxas, the machine code runs; otherwise the PTX.\n"
    "PTX with no such options runs as it is written. The exit status is 1 for a compile error and 2 for a fault.\n";

typedef struct {
    char kind;
    uint32_t size;
    uint64_t value; // a buffer's address
    size_t printed_count;
} Argument;

typedef struct {
    const char *path;
    const char **options, **kernels;
    Argument *arguments;
    size_t option_count, kernel_count, argument_count;
    bool wants_machine_code, has_architecture;
    EmuLaunch launch;
} Command;

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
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

static void fill(const Argument *argument, uint8_t *buffer, size_t count, const char *values) {
    EmuMode mode = {.format = argument->size == 4 ? EMU_F32 : EMU_F64};
    char *next = "";
    for (size_t i = 0; i < count; i++) {
        uint64_t value = strcmp(values, "iota")  ? read_value(argument, *next == ',' ? next + 1 : values, &next)
                         : argument->kind == 'f' ? emu_real_from_integer(mode, i, false)
                                                 : i;
        emu_write(buffer + i * argument->size, argument->size, value);
    }
}

static Argument read_argument(const char *text, bool is_buffer, bool is_printed) {
    char *rest = "";
    Argument argument = {text[0], text[0] ? strtoul(text + 1, &rest, 10) / 8 : 0};
    if (*rest++ != ':' || !strchr("usxf", argument.kind) || __builtin_popcount(argument.size) != 1 || argument.size > 8)
        errx(EXIT_FAILURE, "not a type and a value: %s", text);
    if (!is_buffer) {
        argument.value = read_value(&argument, rest, &rest);
        return argument;
    }
    size_t count = strtoul(rest, &rest, 0);
    uint8_t *buffer = emu_allocate_static(count * argument.size, EMU_MEMORY_DEVICE);
    if (*rest == ':') fill(&argument, buffer, count, rest + 1);
    argument.value = (uintptr_t)buffer;
    argument.printed_count = is_printed ? count : 0;
    return argument;
}

static void print_buffer(const Argument *argument) {
    for (size_t i = 0; i < argument->printed_count; i++) {
        uint64_t bits = emu_read((uint8_t *)(uintptr_t)argument->value + i * argument->size, argument->size);
        if (argument->kind == 'f')
            printf("%.*g", argument->size == 4 ? 9 : 17, argument->size == 4 ? emu_float(bits) : emu_double(bits));
        if (argument->kind == 's') printf("%" PRId64, emu_sign_extend(bits, (int)argument->size * 8));
        if (argument->kind == 'u') printf("%" PRIu64, bits);
        if (argument->kind == 'x') printf("%0*" PRIx64, (int)argument->size * 2, bits);
        putchar(i + 1 < argument->printed_count ? ' ' : '\n');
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
    } else if (word[0] != '-') {
        command->path = word;
    } else {
        command->options[command->option_count++] = word;
        command->wants_machine_code |= after(word, "--backend=") != NULL;
        command->has_architecture |= after(word, "-arch") || after(word, "--gpu-architecture");
    }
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

static int run_kernel(Command *command, EmuModule *module, const char *name) {
    EmuKernel *kernel = emu_module_kernel(module, name);
    if (!kernel) { // perhaps it takes no arguments and is not extern "C"
        char mangled[256];
        snprintf(mangled, sizeof mangled, "_Z%zu%sv", strlen(name), name);
        kernel = emu_module_kernel(module, mangled);
    }
    if (!kernel) return warnx("%s has no kernel named %s", command->path, name), 1;
    if (kernel->parameter_count > command->argument_count)
        return warnx("%s takes %u arguments", name, kernel->parameter_count), 1;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        if (kernel->parameters[i].size > sizeof(uint64_t))
            return warnx("argument %u of %s is too large", i + 1, name), 1;
        command->launch.arguments[i] = &command->arguments[i].value;
    }
    kernel->max_dynamic_shared = EMU_MAX_SHARED - kernel->shared_bytes;
    EmuStatus status = emu_launch(kernel, &command->launch);
    if (status == EMU_BAD_CONFIGURATION) warnx("%s cannot be launched with this grid, block and shared memory", name);
    return status ? 2 : 0;
}

static int run_image(Command *command, const void *image) {
    EmuModule *module = emu_module_load(image);
    if (!module) return 1;
    int status = 0;
    for (size_t i = 0; i < command->kernel_count && !status; i++)
        status = run_kernel(command, module, command->kernels[i]);
    for (size_t i = 0; i < command->argument_count && !status; i++) print_buffer(&command->arguments[i]);
    emu_module_unload(module);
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

int main(int argc, char **argv) {
    const char *options[argc], *kernels[argc];
    Argument arguments[argc];
    void *pointers[argc];
    Command command = {.options = options,
                       .kernels = kernels,
                       .arguments = arguments,
                       .launch = {.grid = {1, 1, 1}, .block = {1, 1, 1}, .arguments = pointers, .output = stdout}};
    for (int i = 1; i < argc; i++) read_word(&command, argv[i]);
    if (!command.path) return fputs(usage, stderr), 1;
    if (!command.kernel_count) kernels[command.kernel_count++] = "test";
    BriskFile source = read_file(command.path);
    bool is_ready = ends_with(command.path, ".cubin") || (ends_with(command.path, ".ptx") && !command.option_count);
    int status = is_ready ? run_image(&command, source.text) : compile_and_run(&command, source);
    free((void *)source.text);
    return status;
}
