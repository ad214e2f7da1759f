// What the libFuzzer targets share. Each defines fuzz_stage. An error in the input is a fine answer; an internal error
// is a finding, as a sanitizer's report is.
#pragma once

#include "api/compile.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *text; // padded as a source is
    size_t length;
    Settings *settings; // its options are the context's
} FuzzInput;

static void fuzz_stage(Context *context, FuzzInput input);

static void fuzz_task(Context *context, void *argument) {
    FuzzInput input = *(FuzzInput *)argument;
    input.text = source_pad(context, input.text, input.length);
    fuzz_stage(context, input);
}

// Whether a source might include a file from outside the empty folder that the targets run in.
static inline bool fuzz_names_a_path(FuzzInput input) {
    return memmem(input.text, input.length, "\"/", 2) || memmem(input.text, input.length, "</", 2) ||
           memmem(input.text, input.length, "../", 3);
}

// The whole pipeline, to PTX and machine code.
static inline void fuzz_compile(Context *context, FuzzInput input, bool is_ptx) {
    CompileRequest request = {input.settings, "input", {input.text, input.length}, is_ptx};
    compile_run(context, &request, &(CompileOutput){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Settings settings = {options_default(), .wants_cubin = true, .memory_limit = 1 << 30};
    Options *options = &settings.options;
    options->runtime_compilation = options->default_device = options->no_source_include = options->verify_ir = true;
    options->architecture = 90;
    options->backend = BACKEND_NATIVE;
    options->libdevice_path = getenv("LIBDEVICE");
    options->standard = size % 2 ? 20 : 17;
    Context *context = context_create(options);
    if (!context) return 0;
    context->memory_limit = settings.memory_limit;
    if (context_run(context, fuzz_task, &(FuzzInput){(const char *)data, size, &settings}) == CONTEXT_INTERNAL_ERROR) {
        fputs(context_log(context), stderr);
        abort();
    }
    context_destroy(context);
    return 0;
}
