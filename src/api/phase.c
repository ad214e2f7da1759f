// A phase's memory is the most that the compile held during it.
#include "api/phase.h"
#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

double phase_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void phase_change(PhaseClock *clock, const char *name) {
    Context *context = clock->context;
    double now = phase_now();
    ExplainPhase ended = {context->phase, now - clock->start, context->memory_peak};
    if (ended.name) array_push(&context->arena, &clock->report->phases, ended);
    if (name && clock->request->show_phase) clock->request->show_phase(clock->request, name);
    context->activity = 0;
    context->phase = name;
    clock->start = now;
    clock->peak = MAX(clock->peak, context->memory_peak);
    context->memory_peak = context->memory_used;
}

void phase_enter(PhaseClock *clock, const char *name) {
    if (clock->context->diagnostics.error_count) context_abandon(clock->context);
    phase_change(clock, name);
}

static void add_csv_field(Text *text, const char *field) {
    text_add_char(text, '"');
    for (; *field; field++) text_add_repeated(text, *field, *field == '"' ? 2 : 1);
    text_add(text, "\",");
}

static void write_file(Context *context, const char *path, int mode, const Text *text) {
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
    ssize_t written = file < 0 ? -1 : write(file, text->bytes, text->length);
    int error = written < 0 ? errno : (size_t)written < text->length ? ENOSPC : 0;
    if (file >= 0) close(file);
    if (error) diagnostic_fatal(context, 0, "cannot write '%s': %s", path, strerror(error));
}

// Each compile appends with one write, so that parallel ones do not interleave.
static void append_csv(const PhaseClock *clock, const char *file_path, const char *source, const char *target) {
    Text rows = {.arena = &clock->context->arena};
    if (access(file_path, F_OK)) text_add(&rows, "source,target,phase,milliseconds,bytes\n");
    array_for_each (phase, &clock->report->phases) {
        add_csv_field(&rows, source);
        text_format(&rows, "%s,%s,%.3f,%zu\n", target, phase->name, phase->seconds * 1e3, phase->bytes);
    }
    write_file(clock->context, file_path, O_APPEND, &rows);
}

void phase_report(const PhaseClock *clock) {
    const Settings *settings = clock->request->settings;
    const char *path = clock->request->path;
    Context *context = clock->context;
    const Options *options = context->options;
    Architecture architecture = {options->architecture, options->architecture_suffix, settings->wants_cubin};
    const char *target = architecture_name(&context->arena, architecture);
    if (settings->time_path) {
        append_csv(clock, settings->time_path, path, target);
        return;
    }
    static const char row[] = "  %-18s %10.3f ms %8.1f MB\n";
    Text *log = &context->diagnostics.log;
    double total = 0;
    text_format(log, "%s for %s:\n", path, target);
    array_for_each (phase, &clock->report->phases) {
        text_format(log, row, phase->name, phase->seconds * 1e3, (double)phase->bytes / (1 << 20));
        total += phase->seconds;
    }
    text_format(log, row, "total", total * 1e3, (double)clock->peak / (1 << 20));
    text_format(log, "  %-18s %10llu steps\n", "work", (unsigned long long)context->work);
}

void phase_write_trace(const PhaseClock *clock) {
    Text trace = {.arena = &clock->context->arena};
    long start = 0;
    text_add(&trace, "{\"traceEvents\": [");
    array_for_each (phase, &clock->report->phases) {
        long duration = (long)(phase->seconds * 1e6);
        text_format(&trace, "%s\n{\"name\": \"%s\", \"ph\": \"X\", \"pid\": 1, \"tid\": 1, \"ts\": %ld, \"dur\": %ld}",
                    phase == clock->report->phases.items ? "" : ",", phase->name, start, duration);
        start += duration;
    }
    text_add(&trace, "]}\n");
    write_file(clock->context, arena_format(trace.arena, "%s.json", clock->request->settings->trace_path), O_TRUNC,
               &trace);
}
