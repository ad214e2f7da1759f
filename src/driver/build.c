// Threads take the next index from a counter until none is left. The caller is one of them.
#include "driver/build.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    void (*task)(void *argument, uint32_t index);
    void *argument;
    uint32_t count;
    atomic_uint next, helpers_left;
} Work;

// Each thread starts at most one more, and only while tasks wait. If none can start, the others do its share.
static void *work_through(void *argument) {
    Work *work = argument;
    pthread_t helper;
    uint32_t index = work->next++;
    bool has_helper = index + 1 < work->count && work->helpers_left;
    if (has_helper) work->helpers_left--;
    has_helper = has_helper && !pthread_create(&helper, NULL, work_through, work);
    for (; index < work->count; index = work->next++) work->task(work->argument, index);
    if (has_helper) pthread_join(helper, NULL);
    return NULL;
}

void build_in_parallel(const Build *build, uint32_t count, void (*task)(void *argument, uint32_t index),
                       void *argument) {
    cpu_set_t processors;
    uint32_t threads = build->command->threads;
    if (!threads) threads = sched_getaffinity(0, sizeof processors, &processors) ? 1 : (uint32_t)CPU_COUNT(&processors);
    work_through(&(Work){task, argument, count, 0, threads - 1});
}

Context *build_new_context(const Options *options) {
    Context *context = context_create(options);
    if (context) return context;
    fputs("fatal error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

const char *build_tool(Context *context, const Command *command, const char *name) {
    const char *path = arena_format(&context->arena, "%s/bin/%s", command->toolkit.root, name);
    if (access(path, X_OK)) diagnostic_fatal(context, 0, "this build needs the toolkit's '%s': %m", path);
    return path;
}

void build_keep(const Build *build, Context *context, const char *input, const char *suffix, Bytes bytes) {
    const Command *command = build->command;
    if (!command->keep) return;
    const char *folder = command->keep_folder ? command->keep_folder : ".";
    const char *path = arena_format(&context->arena, "%s/%s.%s", folder, command_stem(&context->arena, input), suffix);
    workspace_write(build->workspace, context, path, bytes);
}
