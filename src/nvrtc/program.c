// Decides who compiles a program. Brisk does, unless the options ask for an IR that only NVIDIA's compiler makes, or it
// fails and BRISK_FALLBACK is set. BRISK_FALLBACK=always passes everything on, for comparing.
#include "nvrtc/program.h"
#include "api/phase.h"
#include "nvrtc/original.h"
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static bool copy_file(BriskFile *file, const char *name, const char *text) {
    *file = (BriskFile){strdup(name), strdup(text), strlen(text)};
    return file->name && file->text;
}

static void free_file(const BriskFile *file) {
    free((void *)file->name);
    free((void *)file->text);
}

Program *program_create(const char *source, const char *name, size_t header_count, const char *const *headers,
                        const char *const *header_names) {
    Program *program = calloc(1, sizeof(Program) + header_count * sizeof(BriskFile));
    if (!program) return NULL;
    BriskFile *files = (BriskFile *)(program + 1);
    program->request.headers = files;
    program->request.header_count = header_count;
    bool copied = copy_file(&program->request.source, name && *name ? name : "default_program", source);
    for (size_t i = 0; i < header_count && copied; i++) copied = copy_file(&files[i], header_names[i], headers[i]);
    if (copied) return program;
    program_destroy(program);
    return NULL;
}

static void forget_outputs(Program *program) {
    brisk_result_free(program->result);
    if (program->delegate) ORIGINAL(nvrtcDestroyProgram, &program->delegate);
    program->result = NULL;
    program->delegate = NULL;
    program->succeeded = false;
}

void program_destroy(Program *program) {
    const BriskRequest *request = &program->request;
    forget_outputs(program);
    free_file(&request->source);
    for (size_t i = 0; i < request->header_count; i++) free_file(&request->headers[i]);
    for (size_t i = 0; i < request->name_expression_count; i++) free((void *)request->name_expressions[i]);
    free((void *)request->name_expressions);
    free(program);
}

NvrtcResult program_add_name(Program *program, const char *expression) {
    BriskRequest *request = &program->request;
    const char **names = (const char **)request->name_expressions;
    if (request->name_expression_count == program->name_capacity) {
        size_t capacity = 2 * program->name_capacity + 4;
        if (!(names = reallocarray(names, capacity, sizeof *names))) return NVRTC_ERROR_OUT_OF_MEMORY;
        request->name_expressions = names;
        program->name_capacity = capacity;
    }
    if (!(names[request->name_expression_count] = strdup(expression))) return NVRTC_ERROR_OUT_OF_MEMORY;
    request->name_expression_count++;
    return NVRTC_SUCCESS;
}

static bool is_switched_on(const char *variable) {
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

// These options ask for NVIDIA's own forms of IR, or for the headers inside its library.
static bool needs_original(const BriskRequest *request) {
    static const char *const names[] = {"dlto",        "dlink-time-opt", "gen-opt-lto",        "optix-ir",
                                        "enable-tile", "tile-only",      "use-bundled-headers"};
    for (size_t i = 0; i < request->option_count; i++) {
        const char *option = request->options[i] + strspn(request->options[i], " -");
        size_t length = strcspn(option, " =");
        for (size_t k = 0; k < COUNT_OF(names); k++)
            if (strlen(names[k]) == length && !memcmp(option, names[k], length)) return true;
    }
    return false;
}

static NvrtcResult create_delegate(Program *program) {
    const BriskRequest *request = &program->request;
    size_t count = request->header_count;
    const char **texts = calloc(2 * count + 1, sizeof *texts);
    if (!texts) return NVRTC_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++) {
        texts[i] = request->headers[i].text;
        texts[count + i] = request->headers[i].name;
    }
    NvrtcResult result = ORIGINAL(nvrtcCreateProgram, &program->delegate, request->source.text, request->source.name,
                                  (int)count, texts, texts + count);
    free(texts);
    for (size_t i = 0; i < request->name_expression_count && !result; i++)
        result = ORIGINAL(nvrtcAddNameExpression, program->delegate, request->name_expressions[i]);
    if (!result && program->callback)
        ORIGINAL(nvrtcSetFlowCallback, program->delegate, program->callback, program->payload);
    return result;
}

static NvrtcResult compile_with_original(Program *program) {
    const BriskRequest *request = &program->request;
    NvrtcResult result = create_delegate(program);
    return result ? result
                  : ORIGINAL(nvrtcCompileProgram, program->delegate, (int)request->option_count, request->options);
}

static char *copy_trimmed(const char *option) {
    size_t length = strlen(option);
    while (length && option[length - 1] == ' ') length--;
    return strndup(option, length);
}

// Before the caller's options go those that make Brisk stand for this NVRTC, and after them the words of BRISK_OPTIONS.
static BriskStatus compile_in_place_of_original(Program *program) {
    char version[16];
    snprintf(version, sizeof version, "%d.%d", NVRTC_MAJOR, original_minor_version());
    const char *toolkit = getenv("BRISK_CUDA_PATH"), *added = getenv("BRISK_OPTIONS");
    const char *own[] = {"--cuda-source", "--cuda-version", version, "--cuda-path", toolkit};
    size_t own_count = COUNT_OF(own) - (toolkit && *toolkit ? 0 : 2), count = 0;

    BriskRequest request = program->request;
    char **options = calloc(own_count + request.option_count + (added ? strlen(added) : 0), sizeof *options);
    if (!options) return BRISK_ERROR_MEMORY;
    for (size_t i = 0; i < own_count; i++) options[count++] = strdup(own[i]);
    for (size_t i = 0; i < request.option_count; i++) options[count++] = copy_trimmed(request.options[i]);
    for (; added && *(added += strspn(added, " ")); added += strcspn(added, " "))
        options[count++] = strndup(added, strcspn(added, " "));
    request.options = (const char **)options;
    request.option_count = count;
    bool is_copied = true;
    for (size_t i = 0; i < count; i++) is_copied &= options[i] != NULL;
    BriskStatus status = is_copied ? brisk_compile(&request, &program->result) : BRISK_ERROR_MEMORY;
    while (count) free(options[--count]);
    free(options);
    return status;
}

static NvrtcResult compile_with_brisk(Program *program) {
    static const NvrtcResult results[] = {
        [BRISK_OK] = NVRTC_SUCCESS,
        [BRISK_ERROR_OPTION] = NVRTC_ERROR_INVALID_OPTION,
        [BRISK_ERROR_SOURCE] = NVRTC_ERROR_COMPILATION,
        [BRISK_ERROR_MEMORY] = NVRTC_ERROR_OUT_OF_MEMORY,
        [BRISK_ERROR_INTERNAL] = NVRTC_ERROR_INTERNAL_ERROR,
        [BRISK_ERROR_TIME_FILE] = NVRTC_ERROR_TIME_FILE_WRITE_FAILED,
    };
    return results[compile_in_place_of_original(program)];
}

// Once in a process, or each time with BRISK_LOG.
static void tell_of_fallback(const Program *program) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&told) && !is_switched_on("BRISK_LOG")) return;
    const char *log = brisk_result_output(program->result, BRISK_OUTPUT_LOG).data, *error = strstr(log, "error: ");
    while (error && error > log && error[-1] != '\n') error--;
    if (!error) error = "out of memory";
    fprintf(stderr, "brisk: NVIDIA's NVRTC compiled %s, which Brisk could not: %.*s\n", program->request.source.name,
            (int)strcspn(error, "\n"), error);
}

static NvrtcResult compile_with_either(Program *program) {
    const char *fallback = getenv("BRISK_FALLBACK");
    bool is_for_nvidia = needs_original(&program->request) || (fallback && !strcmp(fallback, "always"));
    if (is_for_nvidia && original_is_available()) return compile_with_original(program);
    NvrtcResult result = compile_with_brisk(program);
    if (!result || !is_switched_on("BRISK_FALLBACK") || !original_is_available()) return result;
    if (!(result = compile_with_original(program))) tell_of_fallback(program);
    return result;
}

static bool is_cancelled(const Program *program) {
    return program->callback && program->callback(program->payload, NULL);
}

NvrtcResult program_compile(Program *program, size_t option_count, const char *const *options) {
    BriskRequest *request = &program->request;
    forget_outputs(program);
    program->was_compiled = true;
    if (is_cancelled(program)) return NVRTC_ERROR_CANCELLED;
    request->options = options;
    request->option_count = option_count;
    const char *folder = getenv("BRISK_DUMP");
    int error = folder && *folder ? program_dump(request, folder) : 0;
    if (error) fprintf(stderr, "brisk: cannot save the request in %s: %s\n", folder, strerror(error));

    double start = phase_now();
    NvrtcResult result = compile_with_either(program);
    if (is_switched_on("BRISK_LOG"))
        fprintf(stderr, "brisk: %s: %s by %s in %.2f ms\n", request->source.name, result ? "refused" : "compiled",
                program->delegate ? "NVIDIA's NVRTC" : "Brisk", (phase_now() - start) * 1e3);
    if (!program->delegate && is_cancelled(program)) {
        forget_outputs(program);
        result = NVRTC_ERROR_CANCELLED;
    }
    request->options = NULL;
    request->option_count = 0;
    program->succeeded = !result;
    return result;
}
