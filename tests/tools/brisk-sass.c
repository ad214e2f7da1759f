// Takes PTX through the optimizer and the native back end, and prints each kernel's figures.
//
//     brisk-sass [-O0..-O3] [-maxrregcount=N] [-o CUBIN] [-stages] [-listing] [-no-verify]
//                [-wait-always] [-keep-order] [-plain-code] FILE
#include "opt/opt.h"
#include "ptx/ptx.h"
#include "sass/sass.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *path, *output;
    SassDebug debug;
    Text text;
} Job;

static void write_cubin(Context *context, const char *path, const Text *cubin) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(cubin->bytes, 1, cubin->length, file) != cubin->length || fclose(file))
        diagnostic_fatal(context, 0, "cannot write '%s'", path);
}

static void compile(Context *context, void *argument) {
    Job *job = argument;
    size_t length;
    const char *source = source_read_file(context, job->path, &length);
    if (!source) diagnostic_fatal(context, 0, "cannot read '%s'", job->path);
    IrModule *module = ptx_read_module(context, name_from_string(context, job->path), source, length);
    if (!module) return;
    opt_module(module);
    if (!ptx_check_target(module)) return;
    SassRefusal refusal = sass_find_refusal(module);
    if (refusal.what) diagnostic_fatal(context, refusal.location, "not covered: %s", refusal.what);
    uint64_t work = context->work;
    SassOutput output = sass_compile_module(module, &job->debug);
    array_for_each (kernel, &output.kernels)
        text_format(&job->text, "%s: %u registers, %u barriers, %u bytes of stack, %u stored, %u loaded, %u shared\n",
                    name_text(context, module->functions.items[kernel->function]->name), kernel->registers,
                    kernel->barriers, kernel->stack_bytes, kernel->spill_store_bytes, kernel->spill_load_bytes,
                    kernel->shared_bytes);
    text_format(&job->text, "work: %llu\n", (unsigned long long)(context->work - work));
    if (job->output) write_cubin(context, job->output, &output.cubin);
}

static void read_option(const char *argument, Options *options, Job *job) {
    if (!strncmp(argument, "-O", 2))
        options->optimization_level = (uint32_t)strtoul(argument + 2, NULL, 10);
    else if (!strncmp(argument, "-maxrregcount=", 14))
        options->max_registers = (uint32_t)strtoul(argument + 14, NULL, 10);
    else if (!strcmp(argument, "-stages"))
        job->debug.stages = &job->text;
    else if (!strcmp(argument, "-listing"))
        job->debug.listing = &job->text;
    else if (!strcmp(argument, "-no-verify"))
        options->verify_ir = false;
    else if (!strcmp(argument, "-wait-always"))
        job->debug.wait_always = true;
    else if (!strcmp(argument, "-keep-order"))
        job->debug.keep_order = true;
    else if (!strcmp(argument, "-plain-code"))
        job->debug.plain_code = true;
    else
        job->path = argument;
}

int main(int count, char **arguments) {
    Options options = options_default();
    options.architecture = 90;
    options.verify_ir = true;
    Job job = {"/dev/stdin"};
    for (int i = 1; i < count; i++) {
        if (!strcmp(arguments[i], "-o") && i + 1 < count)
            job.output = arguments[++i];
        else
            read_option(arguments[i], &options, &job);
    }
    Context *context = context_create(&options);
    if (!context) return EXIT_FAILURE;
    job.text.arena = &context->arena;
    ContextStatus status = context_run(context, compile, &job);
    if (job.text.length) fwrite(job.text.bytes, 1, job.text.length, stdout);
    fputs(context_log(context), stderr);
    context_destroy(context);
    return status == CONTEXT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
