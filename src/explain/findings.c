// Puts into words what a programmer can act on: objects in local memory, spills, and refusals to inline or unroll.
#include "explain/report.h"

static void add(const ExplainReport *report, ExplainFunction *function, ExplainFinding finding) {
    array_push(&report->context->arena, &function->findings, finding);
}

static uint64_t object_key(IrFunctionId function, SourceLocation location, Name name) {
    return explain_key(function, location, name, 0);
}

static void add_refusal(ExplainReport *report, const Remark *remark) {
    Arena *arena = &report->context->arena;
    ExplainFinding finding = {EXPLAIN_NOT_UNROLLED, explain_line(report, remark->location), .weight = remark->size,
                              .summary = "the loop is not unrolled as asked"};
    finding.reason = remark->reason;
    finding.advice = remark->advice;
    if (remark->kind == REMARK_NOT_INLINED) {
        finding.kind = EXPLAIN_NOT_INLINED;
        finding.subject = explain_plain_name(report, remark->subject);
        finding.summary = arena_format(arena, "'%s' (%s) stays a call", finding.subject,
                                       explain_count(report, remark->size, "instruction"));
    }
    add(report, &report->functions[remark->function], finding);
}

// Inlining and unrolling may have made several copies of one object.
static void add_objects(ExplainReport *report, ExplainFunction *function, const Map *remarks) {
    Context *context = report->context;
    const IrFunction *source = function->source;
    Map copies = {0};
    for (uint32_t i = 1; i < source->slots.count; i++)
        ++*map_slot(&context->arena, &copies,
                    object_key(source->id, source->slots.items[i].location, source->slots.items[i].name));
    for (uint32_t i = 1; i < source->slots.count; i++) {
        const IrSlot *slot = &source->slots.items[i];
        uint64_t key = object_key(source->id, slot->location, slot->name), count = map_get(&copies, key);
        if (!count) continue;
        map_put(&context->arena, &copies, key, 0);
        ExplainFinding finding = {EXPLAIN_LOCAL_MEMORY, explain_line(report, slot->location),
                                  .weight = count * slot->size};
        const Remark *remark = map_get_pointer(remarks, key);
        if (remark) {
            finding.cause = explain_line(report, remark->cause);
            finding.reason = remark->reason;
            finding.advice = remark->advice;
        } else if (context->options->optimization_level == 0) {
            finding.reason = "optimization is off";
            finding.advice = "compile without -G, and with device code at -O1 or above";
        } else {
            finding.reason = "the code that the back end made for an operation needs it in memory";
            finding.advice = "nothing";
        }
        finding.subject = slot->name ? name_text(context, slot->name) : NULL;
        finding.summary = arena_format(
            &context->arena, "%s takes %s%s",
            slot->name ? arena_format(&context->arena, "'%s'", finding.subject) : "a temporary",
            explain_count(report, finding.weight, "byte"),
            count > 1 ? arena_format(&context->arena, " in %s copies", explain_count(report, count, NULL)) : "");
        add(report, function, finding);
    }
}

static void add_spills(const ExplainReport *report, ExplainFunction *function) {
    Arena *arena = &report->context->arena;
    const IrLaunchBounds *bounds = &function->source->bounds;
    const ExplainCost *peak = function->costs.items;
    array_for_each (cost, &function->costs)
        if (cost->live_registers > peak->live_registers) peak = cost;
    bool is_capped = report->context->options->max_registers || bounds->max_registers || bounds->max_threads[0];
    const char *reason = NULL;
    array_for_each (cost, &function->costs) {
        if (!cost->spilled_values) continue;
        if (!reason)
            reason = arena_format(arena, "up to %s are wanted at once",
                                  explain_count(report, function->live_registers, "register"));
        ExplainFinding finding = {EXPLAIN_SPILL, cost->line, peak->line, cost->spilled_values, .reason = reason};
        finding.summary =
            arena_format(arena, "%s spilled to the stack", explain_count(report, cost->spilled_values, "value"));
        finding.advice = is_capped
                             ? "allow more registers (-maxrregcount, __launch_bounds__), or keep fewer values alive"
                             : "keep fewer values alive: unroll less, or work on a smaller tile in each thread";
        add(report, function, finding);
    }
}

static int compare_findings(const void *left, const void *right) {
    const ExplainFinding *a = left, *b = right;
    if (a->kind != b->kind) return explain_smallest_first(a->kind, b->kind);
    if (a->weight != b->weight) return explain_largest_first(a->weight, b->weight);
    if (a->line != b->line) return explain_smallest_first(a->line, b->line);
    return a->cause != b->cause ? explain_smallest_first(a->cause, b->cause) : strcmp(a->summary, b->summary);
}

void explain_collect_findings(ExplainReport *report) {
    Arena *arena = &report->context->arena;
    Map objects = {0}, refusals = {0};
    array_for_each (remark, report->input->remarks) {
        if (remark->kind == REMARK_LOCAL_MEMORY) {
            map_put_pointer(arena, &objects, object_key(remark->function, remark->location, remark->subject), remark);
            continue;
        }
        uint64_t key = object_key(remark->function, explain_line(report, remark->location), remark->subject);
        if (!(*map_slot(arena, &refusals, key))++) add_refusal(report, remark);
    }
    for (IrFunctionId id = 1; id < report->input->module->functions.count; id++) {
        ExplainFunction *function = &report->functions[id];
        if (!function->source) continue;
        add_objects(report, function, &objects);
        add_spills(report, function);
        explain_sort(&function->findings, compare_findings);
    }
}
