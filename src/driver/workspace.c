// Children read and write files in memory, so there are no pipes to keep drained. The signals that end a build are
// blocked in every thread but one, which cleans up; it takes the lock first, so it never meets a half-written output.
#include "driver/workspace.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Child {
    pid_t id;
    const ProcessGroup *group;
    struct Child *next;
} Child;

struct Workspace {
    bool verbose, dry_run;
    sigset_t signals, original_mask;
    pthread_t watcher;
    pthread_mutex_t lock;  // for what follows
    char folder[PATH_MAX]; // empty until it is needed
    unsigned path_count;
    Child *children;
    char status[72];
};

static void remove_folder(Workspace *workspace) {
    DIR *folder = workspace->folder[0] ? opendir(workspace->folder) : NULL;
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(workspace->folder);
}

// A compiler's driver does not pass the signal on to the compiler proper. It is halted, so that it starts no more.
static void stop_process(pid_t id) {
    kill(id, SIGSTOP);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", id, id);
    char children[256] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool has_children = file >= 0 && read(file, children, sizeof children - 1) > 0;
    if (file >= 0) close(file);
    kill(id, SIGTERM);
    kill(id, SIGCONT);
    for (char *at = children; has_children && strchr(at, ' '); at++) stop_process((pid_t)strtol(at, &at, 10));
}

void workspace_cancel(Workspace *workspace, ProcessGroup *group) {
    pthread_mutex_lock(&workspace->lock);
    group->is_cancelled = true;
    for (const Child *child = workspace->children; child; child = child->next)
        if (child->group == group) stop_process(child->id);
    pthread_mutex_unlock(&workspace->lock);
}

void workspace_set_status(Workspace *workspace, const char *subject, const char *activity) {
    pthread_mutex_lock(&workspace->lock);
    snprintf(workspace->status, sizeof workspace->status, "%.40s: %s", basename(subject), activity);
    pthread_mutex_unlock(&workspace->lock);
}

// Shows the status each second meanwhile, and wipes it at the end.
static int wait_for_signal(Workspace *workspace) {
    const char *terminal = getenv("TERM");
    bool shows_status = isatty(STDERR_FILENO) && !workspace->verbose && terminal && strcmp(terminal, "dumb") != 0;
    int number, seconds = 0;
    while ((number = sigtimedwait(&workspace->signals, NULL, shows_status ? &(struct timespec){1} : NULL)) < 0) {
        if (errno != EAGAIN) continue;
        pthread_mutex_lock(&workspace->lock);
        dprintf(STDERR_FILENO, "\033[K%s (%d s)\r", workspace->status, ++seconds);
        pthread_mutex_unlock(&workspace->lock);
    }
    if (seconds) dprintf(STDERR_FILENO, "\033[K");
    return number;
}

// SIGUSR1 tells it that the work is done.
static void *watch_signals(void *argument) {
    Workspace *workspace = argument;
    int number = wait_for_signal(workspace);
    if (number == SIGUSR1) return NULL;
    pthread_mutex_lock(&workspace->lock);
    for (const Child *child = workspace->children; child; child = child->next) stop_process(child->id);
    for (const Child *child = workspace->children; child; child = child->next) waitpid(child->id, NULL, 0);
    remove_folder(workspace);
    pthread_sigmask(SIG_UNBLOCK, &workspace->signals, NULL);
    raise(number);
    _exit(128 + number);
}

Workspace *workspace_open(Context *context, bool verbose, bool dry_run) {
    static const int ending[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    Workspace *workspace = arena_new(&context->arena, Workspace);
    workspace->verbose = verbose;
    workspace->dry_run = dry_run;
    pthread_mutex_init(&workspace->lock, NULL);
    sigemptyset(&workspace->signals);
    sigaddset(&workspace->signals, SIGUSR1);
    for (size_t i = 0; i < COUNT_OF(ending); i++) {
        struct sigaction action;
        sigaction(ending[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) sigaddset(&workspace->signals, ending[i]);
    }
    // A closed pipe or a limit on the size of files only fails the write, so that the driver lives to clean up.
    sigset_t blocked = workspace->signals;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &workspace->original_mask);
    if ((errno = pthread_create(&workspace->watcher, NULL, watch_signals, workspace)))
        diagnostic_fatal(context, 0, "cannot start a thread: %m");
    return workspace;
}

void workspace_close(Workspace *workspace) {
    pthread_kill(workspace->watcher, SIGUSR1);
    pthread_join(workspace->watcher, NULL);
    remove_folder(workspace);
    pthread_sigmask(SIG_SETMASK, &workspace->original_mask, NULL);
}

static bool write_all(int file, Bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = write(file, bytes.data + done, bytes.size - done);
        if (count < 0) return false;
        done += (size_t)count;
    }
    return true;
}

static int open_memory_file(Context *context, Bytes contents) {
    int file = memfd_create("briskcc", MFD_CLOEXEC);
    if (file < 0 || !write_all(file, contents)) diagnostic_fatal(context, 0, "cannot make a file in memory: %m");
    lseek(file, 0, SEEK_SET);
    return file;
}

static Bytes close_memory_file(Context *context, int file) {
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = arena_allocate(&context->arena, size + SOURCE_PADDING);
    ssize_t count = pread(file, bytes, size, 0);
    close(file);
    if (count != (ssize_t)size) diagnostic_fatal(context, 0, "cannot read a program's output of %zu bytes", size);
    memset(bytes + size, 0, SOURCE_PADDING);
    return (Bytes){bytes, size};
}

const char *workspace_quote(Arena *arena, StringArray arguments) {
    Text line = {.arena = arena};
    array_for_each (argument, &arguments) {
        bool is_plain = **argument && !strpbrk(*argument, " \t\n\"'\\$`&|;<>()*?[]{}#~!");
        text_add(&line, &" \""[!line.length]);
        line.length -= is_plain;
        for (const char *at = *argument; *at; at++) text_format(&line, strchr("\"\\$`", *at) ? "\\%c" : "%c", *at);
        if (!is_plain) text_add_char(&line, '"');
    }
    return text_string(&line);
}

static char *const *terminate(Arena *arena, StringArray arguments) {
    char **list = arena_new_array(arena, char *, arguments.count + 1);
    return memcpy(list, arguments.items, arguments.count * sizeof *list);
}

// Returns the status as waitpid gives it, or -1 with errno set, to ECANCELED if the group is cancelled. A negative
// file is inherited.
static int spawn_and_wait(Workspace *workspace, const ProcessGroup *group, char *const *arguments, const int files[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        if (files[i] >= 0) posix_spawn_file_actions_adddup2(&actions, files[i], i);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &workspace->original_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    pthread_mutex_lock(&workspace->lock);
    Child child = {.group = group, .next = workspace->children};
    int error = group && group->is_cancelled ? ECANCELED : 0, status = -1;
    if (!error) error = posix_spawnp(&child.id, arguments[0], &actions, &attributes, arguments, environ);
    if (!error) workspace->children = &child;
    pthread_mutex_unlock(&workspace->lock);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if ((errno = error)) return -1;

    // The child is reaped only once it is off the list, so that its id cannot pass to another process meanwhile.
    waitid(P_PID, (id_t)child.id, &(siginfo_t){0}, WEXITED | WNOWAIT);
    pthread_mutex_lock(&workspace->lock);
    Child **link = &workspace->children;
    while (*link != &child) link = &(*link)->next;
    *link = child.next;
    if (group && group->is_cancelled) error = ECANCELED;
    pthread_mutex_unlock(&workspace->lock);
    waitpid(child.id, &status, 0);
    return (errno = error) ? -1 : status;
}

void workspace_run(Workspace *workspace, Context *context, Process *process) {
    const char *program = process->arguments.items[0];
    process->output = process->errors = (Bytes){source_pad(context, "", 0)};
    if (workspace->verbose && !process->is_quiet)
        fprintf(stderr, "#$ %s\n", workspace_quote(&context->arena, process->arguments));
    if (workspace->dry_run && !process->is_quiet) return;

    int files[3] = {process->input.data ? open_memory_file(context, process->input) : -1,
                    process->captures_output ? open_memory_file(context, (Bytes){0}) : -1,
                    open_memory_file(context, (Bytes){0})};
    int status = spawn_and_wait(workspace, process->group, terminate(&context->arena, process->arguments), files);
    if (status == -1 && errno != ECANCELED) diagnostic_error(context, 0, "cannot run '%s': %m", program);
    if (files[0] >= 0) close(files[0]);
    if (files[1] >= 0) process->output = close_memory_file(context, files[1]);
    process->errors = close_memory_file(context, files[2]);
    process->has_failed = status;
    if (status > 0 && process->may_fail) return;
    if (status > 0 || (!status && !process->captures_errors)) text_add(&context->diagnostics.log, process->errors.data);
    if (status > 0 && WIFSIGNALED(status))
        diagnostic_error(context, 0, "'%s' ended with the signal '%s'", program, strsignal(WTERMSIG(status)));
    else if (status > 0 && !process->errors.size)
        diagnostic_error(context, 0, "'%s' failed with status %d", program, WEXITSTATUS(status));
    if (status) context_abandon(context);
}

void workspace_become(Context *context, StringArray arguments) {
    execvp(arguments.items[0], terminate(&context->arena, arguments));
    diagnostic_fatal(context, 0, "cannot run '%s': %m", arguments.items[0]);
}

const char *workspace_path(Workspace *workspace, Context *context, const char *name) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = P_tmpdir;
    int error = 0;
    pthread_mutex_lock(&workspace->lock);
    if (!workspace->folder[0]) {
        snprintf(workspace->folder, sizeof workspace->folder, "%s/briskcc-XXXXXX", parent);
        if (!mkdtemp(workspace->folder)) error = errno;
        if (error) workspace->folder[0] = 0;
    }
    unsigned number = workspace->path_count++;
    pthread_mutex_unlock(&workspace->lock);
    if (error) diagnostic_fatal(context, 0, "cannot make a temporary folder in '%s': %s", parent, strerror(error));
    return arena_format(&context->arena, "%s/%u-%.200s", workspace->folder, number, name);
}

// Returns an errno.
static int write_file(const char *path, int flags, mode_t mode, Bytes bytes) {
    int file = open(path, flags | O_WRONLY | O_CLOEXEC, mode);
    int error = file >= 0 && write_all(file, bytes) ? 0 : errno;
    return file >= 0 && close(file) && !error ? errno : error;
}

const char *workspace_write_temporary(Workspace *workspace, Context *context, const char *name, Bytes bytes) {
    const char *path = workspace_path(workspace, context, name);
    if ((errno = write_file(path, O_CREAT, 0600, bytes))) diagnostic_fatal(context, 0, "cannot write '%s': %m", path);
    return path;
}

Bytes workspace_read(Workspace *workspace, Context *context, const char *path) {
    Bytes bytes = {""};
    if (!workspace->dry_run) bytes.data = source_read_file(context, path, &bytes.size);
    if (!bytes.data) diagnostic_fatal(context, 0, "cannot read '%s': %m", path);
    return bytes;
}

// A regular file is written beside its place and renamed. A device or a pipe is written to.
static void write_output(Workspace *workspace, Context *context, const char *path, Bytes bytes, mode_t mode) {
    struct stat existing;
    int error;
    if (workspace->dry_run) return;
    if (!path) {
        error = write_all(STDOUT_FILENO, bytes) ? 0 : errno;
    } else if (!strncmp(path, "/dev/", 5) ? !lstat(path, &existing) && !S_ISREG(existing.st_mode)
                                          : !stat(path, &existing) && !S_ISREG(existing.st_mode)) {
        error = write_file(path, O_APPEND, 0, bytes);
    } else {
        const char *partial =
            arena_format(&context->arena, "%.*s.briskcc-%d", (int)(basename(path) - path), path, getpid());
        pthread_mutex_lock(&workspace->lock);
        error = write_file(partial, O_CREAT | O_TRUNC | O_NOFOLLOW, mode, bytes);
        if (!error && rename(partial, path)) error = errno;
        if (error) unlink(partial);
        pthread_mutex_unlock(&workspace->lock);
    }
    if (error == EPIPE) context_abandon(context);
    if (error) diagnostic_fatal(context, 0, "cannot write '%s': %s", path ? path : "-", strerror(error));
}

void workspace_write(Workspace *workspace, Context *context, const char *path, Bytes bytes) {
    write_output(workspace, context, path, bytes, 0666);
}

void workspace_install(Workspace *workspace, Context *context, const char *path, const char *temporary) {
    struct stat existing;
    bool may_rename = path && (lstat(path, &existing) || S_ISREG(existing.st_mode));
    if (workspace->dry_run || (may_rename && !rename(temporary, path))) return;
    mode_t mode = access(temporary, X_OK) ? 0666 : 0777;
    write_output(workspace, context, path, workspace_read(workspace, context, temporary), mode);
}
