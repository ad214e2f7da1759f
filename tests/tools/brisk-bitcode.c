// Loads functions from libdevice, and prints them as PTX.
//
//     brisk-bitcode [-arch=N] [-ftz] [-O0] [-damage=COUNT] FILE [FUNCTION...]
//
// With no names it loads all of them. With -damage it instead loads them from COUNT copies of the file, each with a
// few bits changed or its end cut off, and fails if any ends in something else than success or an error message.
#include "api/toolkit.h"
#include "bitcode/library.h"
#include "opt/opt.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Options *options;
    const char *path;
    char **names;
    uint64_t seed; // 0: no damage
} Job;

// Half of the changes hit the index at the start, and the others the first of the functions asked for.
static void damage(BitcodeLibrary *library, uint8_t *image, const Job *job) {
    enum { INDEX_SIZE = 12 << 10, FUNCTION_SIZE = 2 << 10 };
    BitcodeLibrary intact = *library;
    bitcode_read_index(&intact);
    uint64_t function = bitcode_value(&intact, bitcode_find_function(&intact, job->names[0]))->bits * 4;
    uint64_t random = hash_combine(0, job->seed);
    if (random % 32 == 0) library->file.size = random / 32 % library->file.size;
    for (uint64_t changes = random % 3 + 1; changes; changes--) {
        random = hash_combine(random, changes);
        image[job->seed % 2 ? random / 8 % INDEX_SIZE : function + random / 8 % FUNCTION_SIZE] ^= 1U << random % 8;
    }
}

static void import(BitcodeLibrary *library, uint32_t id) {
    bitcode_require(&library->file, id != UINT32_MAX, "no such function");
    IrFunctionId function = bitcode_import_function(library, id);
    library->module->functions.items[function]->linkage = IR_LINKAGE_VISIBLE;
}

static void load(Context *context, void *argument) {
    const Job *job = argument;
    size_t size;
    uint8_t *image = (uint8_t *)source_read_file(context, job->path, &size);
    if (!image) diagnostic_fatal(context, 0, "cannot read '%s'", job->path);
    IrModule *module = ir_module_create(context);
    BitcodeLibrary library = {
        {context, job->path, image, size}, &context->arena, module, ptx_inline_reader_create(module)};
    if (job->seed) damage(&library, image, job);
    bitcode_read_index(&library);
    for (char **name = job->names; *name; name++) import(&library, bitcode_find_function(&library, *name));
    for (uint32_t id = 0; !job->names[0] && id < library.global_count; id++)
        if (library.values.items[id].kind == BITCODE_FUNCTION && library.values.items[id].bits) import(&library, id);
    bitcode_read_pending(&library);
    if (job->seed) return;

    job->options->toolkit_version = toolkit_find(context, NULL).version; // so that its ptxas reads the output
    opt_module(module);
    Text text = {.arena = &context->arena};
    ptx_write_module(module, &text);
    fputs(text_string(&text), stdout);
}

static ContextStatus run(Job *job) {
    Context *context = context_create(job->options);
    if (!context) return CONTEXT_OUT_OF_MEMORY;
    ContextStatus status = context_run(context, load, job);
    if (!job->seed || status > CONTEXT_ERROR) fputs(context_log(context), stderr);
    context_destroy(context);
    return status;
}

int main(int count, char **arguments) {
    Options options = options_default();
    options.architecture = 90;
    options.verify_ir = options.relocatable = true;
    uint64_t copies = 0, refused = 0;
    int next = 1;
    for (; next < count && arguments[next][0] == '-'; next++) {
        const char *argument = arguments[next];
        if (strncmp(argument, "-arch=", 6) == 0) options.architecture = (uint32_t)strtoul(argument + 6, NULL, 10);
        if (strncmp(argument, "-damage=", 8) == 0) copies = strtoul(argument + 8, NULL, 10);
        if (strcmp(argument, "-ftz") == 0) options.flush_to_zero = true;
        if (strcmp(argument, "-O0") == 0) options.optimization_level = 0;
    }
    if (next + (copies != 0) >= count) return EXIT_FAILURE;
    Job job = {&options, arguments[next], arguments + next + 1};
    if (!copies) return run(&job) == CONTEXT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
    for (job.seed = 1; job.seed <= copies; job.seed++) {
        ContextStatus status = run(&job);
        if (status > CONTEXT_ERROR) return fprintf(stderr, "in copy %zu\n", (size_t)job.seed), EXIT_FAILURE;
        refused += status == CONTEXT_ERROR;
    }
    printf("%zu of %zu damaged copies were refused\n", (size_t)refused, (size_t)copies);
    return EXIT_SUCCESS;
}
