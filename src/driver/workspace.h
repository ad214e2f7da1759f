// The driver's dealings with the system: other programs, temporary files and outputs. However the driver ends, by an
// error or by a signal, its children stop, its temporary files go, and no output is left half written.
// Any thread may call these, each with its own context.
#pragma once
#include "api/compile.h"

typedef struct Workspace Workspace;

// Call it before any other thread starts.
Workspace *workspace_open(Context *context, bool verbose, bool dry_run);
void workspace_close(Workspace *workspace);

// Says what is going on. A terminal shows this once the build has taken a while.
void workspace_set_status(Workspace *workspace, const char *subject, const char *activity);

// The programs of one job, which another thread may find to be of no use. A zeroed one is not cancelled.
typedef struct {
    bool is_cancelled; // under the workspace's lock
} ProcessGroup;

typedef struct {
    StringArray arguments;
    ProcessGroup *group;  // may be null
    Bytes input;          // with null data, the driver's own standard input
    bool captures_output; // otherwise it goes to the driver's
    bool captures_errors; // otherwise they go to the context's log
    bool is_quiet;        // it only answers a question, so it is not shown, and a dry run runs it too
    bool may_fail;        // then a failure only sets `has_failed`, and its errors are not logged
    bool has_failed;
    Bytes output, errors; // results, with SOURCE_PADDING after them
} Process;

#define process_add(arena, process, ...)                                                                               \
    array_append(arena, &(process)->arguments, ((const char *[]){__VA_ARGS__}),                                        \
                 sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))

static inline void process_add_all(Arena *arena, Process *process, StringArray arguments) {
    array_append(arena, &process->arguments, arguments.items, arguments.count);
}

// Runs a program without a shell, and abandons the context's task if it fails.
void workspace_run(Workspace *workspace, Context *context, Process *process);
// Stops the group's programs, and starts no more. Their tasks are abandoned without a message.
void workspace_cancel(Workspace *workspace, ProcessGroup *group);
// Replaces the driver with a program.
_Noreturn void workspace_become(Context *context, StringArray arguments);
// The arguments as a shell would take them.
const char *workspace_quote(Arena *arena, StringArray arguments);

// A new path in the temporary folder that ends in `name`.
const char *workspace_path(Workspace *workspace, Context *context, const char *name);
const char *workspace_write_temporary(Workspace *workspace, Context *context, const char *name, Bytes bytes);
Bytes workspace_read(Workspace *workspace, Context *context, const char *path);
// Each makes an output at once or not at all. A null path is standard output.
void workspace_write(Workspace *workspace, Context *context, const char *path, Bytes bytes);
void workspace_install(Workspace *workspace, Context *context, const char *path, const char *temporary);
