// The C API: each call makes a context, parses the options, compiles, and copies the outputs into one block.
#include "api/reuse.h"
#include "api/toolkit.h"
#include <stdlib.h>

struct BriskResult {
    Bytes outputs[BRISK_OUTPUT_COUNT];
    size_t name_count;
    const char *names[]; // the bytes of the outputs and the names follow
};

typedef struct {
    const BriskRequest *request;
    Settings settings;
    bool options_are_valid;
    CompileOutput output;
} Call;

static void parse_options(Context *context, Call *call) {
    static const OptionTable *const tables[] = {&settings_library_options, &settings_options, &settings_ignored_options,
                                                &settings_refused_options, NULL};
    const BriskRequest *request = call->request;
    for (size_t i = 0; i < request->option_count;) {
        const char *option = request->options[i];
        size_t taken = option_apply(context, tables, &call->settings, request->options + i, request->option_count - i);
        if (!taken && option[strspn(option, " ")]) diagnostic_error(context, 0, "unknown option '%s'", option);
        i += MAX(taken, 1);
    }
    if (context->diagnostics.error_count) context_abandon(context);
    settings_finish(&call->settings);
    Toolkit toolkit = toolkit_find(context, call->settings.options.toolkit_path);
    if (call->settings.toolkit_version.major) toolkit.version = call->settings.toolkit_version;
    Options *options = &call->settings.options;
    toolkit_configure(&toolkit, options);
    if (call->settings.wants_cubin && !architecture_is_current(options->architecture, toolkit.version))
        diagnostic_fatal(context, 0, "CUDA %u has no assembler for sm_%u; -arch=compute_%u gives PTX",
                         toolkit.version.major, options->architecture, options->architecture);
    call->options_are_valid = true;
}

static void compile_request(Context *context, void *argument) {
    Call *call = argument;
    const BriskRequest *request = call->request;
    parse_options(context, call);
    for (const BriskFile *file = request->headers; file && file < request->headers + request->header_count; file++)
        array_push(&context->arena, &call->settings.options.headers,
                   (MemoryHeader){file->name, file->text, file->size});
    const char *path = request->source.name ? request->source.name : "default_program", *extension = strrchr(path, '.');
    CompileRequest compile = {
        .settings = &call->settings,
        .path = path,
        .text = {request->source.text ? request->source.text : "", request->source.size},
        .is_ptx = extension && !strcmp(extension, ".ptx") && !call->settings.is_cuda,
        .assemble = compile_assemble_in_process,
    };
    array_append(&context->arena, &compile.name_expressions, request->name_expressions, request->name_expression_count);
    reuse_compile(context, &compile, request->options, request->option_count, &call->output);
}

static const char *copy_out(char **cursor, const char *data, size_t size) {
    char *copy = *cursor;
    if (size) memcpy(copy, data, size);
    copy[size] = 0;
    *cursor += size + 1;
    return copy;
}

static BriskResult *make_result(const char *log, const CompileOutput *output) {
    Bytes outputs[BRISK_OUTPUT_COUNT] = {
        [BRISK_OUTPUT_LOG] = {log, strlen(log)},
        [BRISK_OUTPUT_PREPROCESSED] = output->preprocessed,
        [BRISK_OUTPUT_PTX] = output->ptx,
        [BRISK_OUTPUT_CUBIN] = output->cubin,
        [BRISK_OUTPUT_EXPLANATION] = output->explanation,
    };
    const StringArray *names = &output->lowered_names;
    size_t size = sizeof(BriskResult);
    for (size_t i = 0; i < BRISK_OUTPUT_COUNT; i++) size += outputs[i].size + ARENA_ALIGNMENT;
    array_for_each (name, names) size += sizeof *name + strlen(*name) + 1;
    BriskResult *result = malloc(size);
    if (!result) return NULL;

    char *cursor = (char *)(result->names + names->count);
    for (size_t i = 0; i < BRISK_OUTPUT_COUNT; i++) {
        result->outputs[i] = (Bytes){copy_out(&cursor, outputs[i].data, outputs[i].size), outputs[i].size};
        cursor += -(uintptr_t)cursor % ARENA_ALIGNMENT; // a cubin is read in place
    }
    result->name_count = names->count;
    for (size_t i = 0; i < names->count; i++)
        result->names[i] = copy_out(&cursor, names->items[i], strlen(names->items[i]));
    return result;
}

static BriskStatus public_status(ContextStatus status, const Call *call) {
    switch (status) {
    case CONTEXT_OK: return BRISK_OK;
    case CONTEXT_ERROR:
        return call->output.is_complete  ? BRISK_ERROR_TIME_FILE
               : call->options_are_valid ? BRISK_ERROR_SOURCE
                                         : BRISK_ERROR_OPTION;
    case CONTEXT_INTERNAL_ERROR: return BRISK_ERROR_INTERNAL;
    default: return BRISK_ERROR_MEMORY;
    }
}

BriskStatus brisk_compile(const BriskRequest *request, BriskResult **result) {
    Call call = {request, settings_default()};
    call.settings.options.runtime_compilation = true;
    *result = NULL;
    Context *context = context_create(&call.settings.options);
    if (!context) return BRISK_ERROR_MEMORY;
    ContextStatus status = context_run(context, compile_request, &call);
    *result = make_result(context_log(context), status == CONTEXT_OK ? &call.output : &(CompileOutput){0});
    context_destroy(context);
    return *result ? public_status(status, &call) : BRISK_ERROR_MEMORY;
}

BriskBytes brisk_result_output(const BriskResult *result, BriskOutput output) {
    return result && output < BRISK_OUTPUT_COUNT ? result->outputs[output] : (Bytes){""};
}

const char *brisk_result_lowered_name(const BriskResult *result, size_t index) {
    return result && index < result->name_count ? result->names[index] : NULL;
}

void brisk_result_free(BriskResult *result) { free(result); }
const char *brisk_version(void) { return BRISK_VERSION; }
