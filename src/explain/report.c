// Gathers the report: first each function of the output by itself, then each kernel with all that it calls.
#include "explain/report.h"

enum { FEWEST_REGISTERS = 16, MOST_REGISTERS = 255, RESERVED_REGISTERS = 4 };

// Text that the compiler supplies counts as nowhere.
ExplainLineId explain_line(ExplainReport *report, SourceLocation location) {
    Context *context = report->context;
    SourcePosition position = source_position(context, location);
    if (!position.file || !strcmp(name_text(context, position.file->path), "<built-in>")) return 0;
    uint64_t *known =
        map_slot(&context->arena, &report->lines_by_place, map_pair_key(position.line, position.path + 1));
    if (!*known) {
        *known = report->lines.count;
        array_push(&context->arena, &report->lines, (ExplainLine){position.path, position.line, location});
    }
    return (ExplainLineId)*known;
}

// A routine of libdevice goes by the name that programs call it by, and the back end's $OPERATION_KEY by its operation.
const char *explain_plain_name(const ExplainReport *report, Name name) {
    static const char prefix[] = "__nv_";
    const char *text = name_text(report->context, name);
    if (*text == '$')
        return arena_format(&report->context->arena, "built-in %.*s", (int)strcspn(text + 1, "_"), text + 1);
    return strncmp(text, prefix, strlen(prefix)) ? text : text + strlen(prefix);
}

const char *explain_function_name(const ExplainReport *report, IrFunctionId id) {
    const IrFunction *function = report->input->module->functions.items[id];
    return explain_plain_name(report, function->source_name ? function->source_name : function->name);
}

const char *explain_count(const ExplainReport *report, uint64_t count, const char *noun) {
    Text text = {.arena = &report->context->arena};
    uint64_t unit = 1;
    while (count / unit >= 1000) unit *= 1000;
    text_add_unsigned(&text, count / unit);
    while (unit /= 1000) text_format(&text, ",%03u", (unsigned)(count / unit % 1000));
    if (noun) text_format(&text, " %s%s", noun, count == 1 ? "" : "s");
    return text_string(&text);
}

static void find_references(const ExplainReport *report, ExplainFunction *function) {
    Arena *arena = &report->context->arena;
    const IrModule *module = report->input->module;
    Map seen = {0};
    array_for_each (inst, &function->source->insts) {
        if (inst->op == IR_GLOBAL && module->globals.items[inst->detail]->space == IR_SPACE_SHARED)
            array_push(arena, &function->shared, inst->detail);
        if ((inst->op == IR_CALL || inst->op == IR_FUNCTION) &&
            !(*map_slot(&report->context->scratch, &seen, inst->detail))++)
            array_push(arena, &function->callees, inst->detail);
    }
}

static void gather_function(ExplainReport *report, ExplainFunction *function, const IrFunction *source) {
    Context *context = report->context;
    ArenaMark mark = arena_mark(&context->scratch);
    function->source = source;
    function->line = explain_line(report, source->location);
    function->is_pressure_measured = report->input->pressures.count;
    for (uint32_t i = 1; i < source->slots.count; i++) function->local_bytes += source->slots.items[i].size;
    find_references(report, function);
    explain_measure_growth(report, function,
                           function->is_pressure_measured ? NULL : explain_estimate_pressure(context, source));
    arena_release(&context->scratch, mark);
}

static void add_measured_pressure(ExplainReport *report) {
    Arena *arena = &report->context->arena;
    Map costs = {0};
    for (IrFunctionId id = 1; id < report->input->module->functions.count; id++)
        array_for_each (cost, &report->functions[id].costs)
            map_put_pointer(arena, &costs, map_pair_key(id, cost->line), cost);
    array_for_each (pressure, &report->input->pressures) {
        ExplainFunction *function = &report->functions[pressure->function];
        function->live_registers = MAX(function->live_registers, pressure->live_registers);
        ExplainLineId line = explain_line(report, pressure->location);
        ExplainCost *cost = map_get_pointer(&costs, map_pair_key(pressure->function, line));
        if (!cost) continue;
        cost->live_registers = MAX(cost->live_registers, pressure->live_registers);
        cost->spilled_values += pressure->spilled_values;
    }
}

static int compare_functions(const void *left, const void *right) {
    const ExplainFunction *a = *(const ExplainFunction *const *)left, *b = *(const ExplainFunction *const *)right;
    return a->size != b->size ? explain_largest_first(a->size, b->size)
                              : explain_smallest_first(a->source->id, b->source->id);
}

// Each mark is the last kernel that reached the function or the variable.
typedef struct {
    IrFunctionId *functions, *globals;
} Marks;

static void add_to_kernel(const ExplainReport *report, ExplainKernel *kernel, const ExplainFunction *function,
                          Marks marks) {
    IrFunctionId id = kernel->function->source->id;
    kernel->size += function->size;
    kernel->local_bytes += function->local_bytes;
    kernel->registers = MAX(kernel->registers, MIN(function->live_registers + RESERVED_REGISTERS, MOST_REGISTERS));
    array_for_each (global, &function->shared) {
        if (marks.globals[*global] != id) kernel->shared_bytes += report->input->module->globals.items[*global]->size;
        marks.globals[*global] = id;
    }
    array_for_each (callee, &function->callees) {
        const ExplainFunction *called = &report->functions[*callee];
        if (marks.functions[*callee] != id && called->source && !called->source->is_kernel)
            array_push(&report->context->arena, &kernel->reached, called);
        marks.functions[*callee] = id;
    }
}

static void gather_kernels(ExplainReport *report) {
    Arena *arena = &report->context->arena;
    const IrModule *module = report->input->module;
    Marks marks = {arena_new_array(arena, IrFunctionId, module->functions.count),
                   arena_new_array(arena, IrFunctionId, module->globals.count)};
    const ExplainResources **totals = arena_new_array(arena, const ExplainResources *, module->functions.count);
    array_for_each (resources, &report->input->resources) totals[resources->function] = resources;
    for (IrFunctionId id = 1; id < module->functions.count; id++) {
        ExplainKernel kernel = {&report->functions[id], .registers = FEWEST_REGISTERS};
        if (!kernel.function->source || !kernel.function->source->is_kernel) continue;
        add_to_kernel(report, &kernel, kernel.function, marks);
        for (uint32_t i = 0; i < kernel.reached.count; i++)
            add_to_kernel(report, &kernel, kernel.reached.items[i], marks);
        explain_sort(&kernel.reached, compare_functions);
        if (totals[id]) kernel.spill_bytes = totals[id]->spill_bytes;
        array_push(arena, &report->kernels, kernel);
    }
}

ExplainReport explain_gather(const ExplainInput *input) {
    const IrModule *module = input->module;
    Context *context = module->context;
    const Options *options = context->options;
    ExplainReport report = {
        context, input,
        arena_format(&context->arena, "sm_%u%.1s", options->architecture, &options->architecture_suffix)};
    array_extend(&context->arena, &report.lines, 1);
    report.functions = arena_new_array(&context->arena, ExplainFunction, module->functions.count);
    for (IrFunctionId id = 1; id < module->functions.count; id++) {
        const IrFunction *source = module->functions.items[id];
        if (!source->is_dropped && ir_is_defined(source)) gather_function(&report, &report.functions[id], source);
    }
    add_measured_pressure(&report);
    gather_kernels(&report);
    if (input->cubin) explain_read_cubin(&report);
    explain_collect_findings(&report);
    array_for_each (kernel, &report.kernels) explain_find_occupancy(&report, kernel);
    return report;
}
