// The report for a terminal: a section for each kernel, with the few heaviest entries of each list. Places are written
// as in diagnostics, so that editors can follow them.
#include "explain/report.h"
#include "opt/optimizer.h"

enum { MOST_ENTRIES = 10, SMALLEST_SHARE = 100 }; // growth under 1% of the kernel is left out

typedef struct {
    const ExplainReport *report;
    const ExplainKernel *kernel;
    Text *text;
} Writer;

// An entry of the kernel or of a function that it calls.
typedef struct {
    const ExplainFunction *function;
    const void *item;
    uint64_t weight;
    uint32_t order;
} Entry;

typedef Array(Entry) Entries;

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->weight != b->weight ? explain_largest_first(a->weight, b->weight)
                                  : explain_smallest_first(a->order, b->order);
}

static void add_entry(const Writer *self, Entries *entries, Entry entry) {
    entry.order = entries->count;
    array_push(&self->report->context->arena, entries, entry);
}

// The kernel, and then the functions that it reaches.
static const ExplainFunction *part_of(const ExplainKernel *kernel, uint32_t index) {
    return index ? kernel->reached.items[index - 1] : kernel->function;
}

static void write_place(const Writer *self, const char *before, ExplainLineId id, const char *after) {
    const ExplainLine *line = &self->report->lines.items[id];
    if (id)
        text_format(self->text, "%s%s:%u%s", before, name_text(self->report->context, line->path), line->number, after);
}

static void write_host(const Writer *self, const ExplainFunction *function) {
    if (function != self->kernel->function)
        text_format(self->text, ", in '%s'", explain_function_name(self->report, function->source->id));
    text_add_char(self->text, '\n');
}

static uint32_t begin_list(const Writer *self, const char *heading, Entries *entries) {
    explain_sort(entries, compare_entries);
    if (entries->count) text_format(self->text, "\n  %s\n", heading);
    return MIN(entries->count, MOST_ENTRIES);
}

static void end_list(const Writer *self, const Entries *entries) {
    if (entries->count > MOST_ENTRIES)
        text_format(self->text, "    and %s more; --explain=json lists them\n",
                    explain_count(self->report, entries->count - MOST_ENTRIES, NULL));
}

static void write_share(const Writer *self, uint64_t size) {
    text_format(self->text, "    %9s %3u%%  ", explain_count(self->report, size, NULL),
                (unsigned)(size * 100 / MAX(self->kernel->size, 1)));
}

static void write_growth(const Writer *self, const ExplainFunction *function, const ExplainGrowth *growth) {
    const ExplainReport *report = self->report;
    const char *times = growth->total.count == 1 ? "once" : explain_count(report, growth->total.count, "time");
    write_share(self, growth->total.size);
    write_place(self, "", growth->total.line, ": ");
    if (growth->total.kind == EXPLAIN_LOOP)
        text_format(self->text, "loop, unrolled %s", times);
    else
        text_format(self->text, "'%s'%s, inlined %s", explain_function_name(report, growth->total.callee),
                    growth->has_many_callees ? " with other instances" : "", times);
    write_host(self, function);
    if (growth->advice) text_format(self->text, "%20schange: %s\n", "", growth->advice);
}

// What happens inside a system header is counted at the call that leads there, and a chain of calls on one line that
// each hold all of the next at its first link.
static bool is_worth_a_line(const Writer *self, const ExplainFunction *function, const ExplainGrowth *growth) {
    const ExplainNode *total = &growth->total;
    if (total->size * SMALLEST_SHARE < self->kernel->size || !total->line ||
        source_is_system(self->report->context, self->report->lines.items[total->line].location))
        return false;
    if (growth->advice || growth == function->growth.items) return true;
    const ExplainNode *before = &growth[-1].total;
    return before->line != total->line || before->size != total->size || before->kind != total->kind;
}

static void write_sizes(const Writer *self) {
    const ExplainReport *report = self->report;
    const ExplainKernel *kernel = self->kernel;
    Entries growth = {0}, called = {0};
    for (uint32_t i = 0; i <= kernel->reached.count; i++) {
        const ExplainFunction *function = part_of(kernel, i);
        if (i) add_entry(self, &called, (Entry){function, .weight = function->size});
        array_for_each (each, &function->growth)
            if (is_worth_a_line(self, function, each))
                add_entry(self, &growth, (Entry){function, each, each->total.size});
    }
    for (uint32_t i = 0, count = begin_list(self, "Instructions added by calls and loops:", &growth); i < count; i++)
        write_growth(self, growth.items[i].function, growth.items[i].item);
    end_list(self, &growth);
    for (uint32_t i = 0, count = begin_list(self, "Functions that it calls:", &called); i < count; i++) {
        const ExplainFunction *function = called.items[i].function;
        write_share(self, function->size);
        write_place(self, "", function->line, ": ");
        text_format(self->text, "'%s'\n", explain_function_name(report, function->source->id));
    }
    end_list(self, &called);
}

// Neighbours with the same reason share one statement of it.
static void write_findings(const Writer *self, ExplainFindingKind kind) {
    static const char *const headings[] = {
        "Objects in local memory:", "Spills:", "Calls not inlined:", "Loops not unrolled:"};
    Entries entries = {0};
    for (uint32_t i = 0; i <= self->kernel->reached.count; i++)
        array_for_each (finding, &part_of(self->kernel, i)->findings)
            if (finding->kind == kind)
                add_entry(self, &entries, (Entry){part_of(self->kernel, i), finding, finding->weight});
    for (uint32_t i = 0, count = begin_list(self, headings[kind], &entries); i < count; i++) {
        const ExplainFinding *finding = entries.items[i].item, *next = i + 1 < count ? entries.items[i + 1].item : NULL;
        text_add(self->text, "    ");
        write_place(self, "", finding->line, ": ");
        text_add(self->text, finding->summary);
        write_host(self, entries.items[i].function);
        if (next && next->cause == finding->cause && !strcmp(next->reason, finding->reason)) continue;
        text_add(self->text, "      why: ");
        write_place(self, "at ", finding->cause, ", ");
        text_format(self->text, "%s\n      change: %s\n", finding->reason, finding->advice);
    }
    end_list(self, &entries);
}

static void write_totals(const Writer *self) {
    const ExplainReport *report = self->report;
    const ExplainKernel *kernel = self->kernel;
    Text *text = self->text;
    write_place(self, "", kernel->function->line, ": ");
    text_format(text, "kernel '%s' for %s\n", explain_function_name(report, kernel->function->source->id),
                report->target);
    text_format(text, "  code: about %s, which %s the instruction cache of %s\n",
                explain_count(report, kernel->size, "instruction"),
                kernel->size > OPT_CACHE_SIZE ? "overflows" : "fits", explain_count(report, OPT_CACHE_SIZE, NULL));
    text_format(text, "  registers: %s%u", kernel->is_assembled ? "" : "about ", kernel->registers);
    if (kernel->spill_bytes)
        text_format(text, ", with %s of spill stores", explain_count(report, kernel->spill_bytes, "byte"));
    text_format(text, "\n  memory: %s local, %s shared\n", explain_count(report, kernel->local_bytes, "byte"),
                explain_count(report, kernel->shared_bytes, "byte"));
    ExplainOccupancy usual = kernel->usual;
    if (!usual.threads) return;
    text_format(text, "  occupancy: %s%u%% with blocks of %u threads", kernel->is_assembled ? "" : "about ",
                100 * usual.warps / usual.most_warps, usual.threads);
    if (usual.warps < usual.most_warps) text_format(text, ", limited by %s", explain_limit_names[usual.limit]);
    if (kernel->occupancy_advice) text_format(text, "\n    change: %s", kernel->occupancy_advice);
    text_add_char(text, '\n');
}

void explain_write_text(const ExplainReport *report, Text *text) {
    if (!report->kernels.count) text_add(text, "There are no kernels to explain.\n");
    array_for_each (kernel, &report->kernels) {
        Writer self = {report, kernel, text};
        if (kernel != report->kernels.items) text_add_char(text, '\n');
        write_totals(&self);
        write_sizes(&self);
        for (ExplainFindingKind kind = 0; kind < EXPLAIN_FINDING_KINDS; kind++) write_findings(&self, kind);
    }
}
