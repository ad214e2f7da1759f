// Reads PTX into the IR, optimizes, and prints the result as PTX or as IR.
//
//     brisk-ptx [-O0..-O3] [-arch=90] [-ir] [-lineinfo] [-rdc] [-no-verify] FILE
#include "api/toolkit.h"
#include "opt/opt.h"
#include "ptx/ptx.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Options *options;
    const char *path;
    bool prints_ir;
} Job;

static void compile(Context *context, void *argument) {
    const Job *job = argument;
    job->options->toolkit_version = toolkit_find(context, NULL).version; // so that its ptxas reads the output
    size_t length;
    const char *source = source_read_file(context, job->path, &length);
    if (!source) diagnostic_fatal(context, 0, "cannot read '%s'", job->path);
    IrModule *module = ptx_read_module(context, name_from_string(context, job->path), source, length);
    if (!module) return;
    ptx_prepare_target(module);
    opt_module(module);
    ptx_check_references(module);
    if (!ptx_check_target(module)) return;
    Text text = {.arena = &context->arena};
    if (job->prints_ir)
        ir_print_module(module, &text);
    else
        ptx_write_module(module, &text);
    fputs(text_string(&text), stdout);
}

int main(int count, char **arguments) {
    Options options = options_default();
    options.architecture = 90;
    options.verify_ir = true;
    Job job = {&options, "/dev/stdin"};
    for (int i = 1; i < count; i++) {
        const char *argument = arguments[i];
        if (strncmp(argument, "-O", 2) == 0)
            options.optimization_level = (uint32_t)strtoul(argument + 2, NULL, 10);
        else if (strncmp(argument, "-arch=", 6) == 0)
            options.architecture = (uint32_t)strtoul(argument + 6, NULL, 10);
        else if (strcmp(argument, "-ir") == 0)
            job.prints_ir = true;
        else if (strcmp(argument, "-lineinfo") == 0)
            options.line_info = true;
        else if (strcmp(argument, "-rdc") == 0)
            options.relocatable = true;
        else if (strcmp(argument, "-no-verify") == 0)
            options.verify_ir = false;
        else
            job.path = argument;
    }
    Context *context = context_create(&options);
    if (!context) return EXIT_FAILURE;
    ContextStatus status = context_run(context, compile, &job);
    fputs(context_log(context), stderr);
    context_destroy(context);
    return status == CONTEXT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
