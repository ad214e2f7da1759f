// Checks each kernel against the target's sizes of local, shared, constant and parameter memory. An error gives both
// sizes, and notes point at the largest objects. The call graph is walked only if the whole module is over a limit.
#include "ptx/target/target.h"

#include <inttypes.h>
#include <stdlib.h>

enum { OBJECTS_SHOWN = 5, CONSTANT_LIMIT = 0x10000 };

typedef struct {
    uint64_t size;
    uint32_t alignment, order;
    Name name;
    SourceLocation location;
} Object;

typedef struct {
    uint64_t stack;       // its frame and the deepest chain of frames below
    IrFunctionId deepest; // the callee that starts that chain
    bool is_measured;
    IrFunctionId shared_seen_from; // the last kernel whose walk reached it
    IndexArray callees, shared;
} Summary;

typedef struct {
    Context *context;
    const IrModule *module;
    Summary *summaries;
    IrFunctionId *global_seen_from;
    Array(Object) objects;
} Limits;

static uint64_t local_limit(uint32_t architecture) { return architecture < PTX_FERMI ? 0x4000 : 0x80000; }
static uint64_t shared_limit(const Options *options) {
    if (options->architecture_suffix == 'a') return options->architecture < 120 ? 0x38c00 : 0x18c00;
    return options->architecture < PTX_FERMI ? 0x4000 : 0xc000;
}
static uint64_t parameter_limit(uint32_t architecture) {
    return architecture < PTX_FERMI ? 256 : architecture < 70 ? 4096 : 32764;
}

static uint64_t place_after(uint64_t end, uint64_t size, uint32_t alignment) {
    return MIN(bits_align_up(end, MAX(alignment, 1)) + MIN(size, (uint64_t)1 << 61), (uint64_t)1 << 62);
}

static void add_object(Limits *limits, uint64_t size, uint32_t alignment, Name name, SourceLocation location) {
    array_push(&limits->context->arena, &limits->objects,
               (Object){size, alignment, limits->objects.count, name, location});
}

static void add_global(Limits *limits, const IrGlobal *global) {
    add_object(limits, global->size, global->alignment, global->source_name, global->location);
}

static int compare_objects(const void *left, const void *right) {
    const Object *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size ? 1 : -1) : (a->order > b->order) - (a->order < b->order);
}

// Takes the gathered objects, and reports them if they do not fit. `kernel` is NULL for the module as a whole.
static void check_objects(Limits *limits, const IrFunction *kernel, const char *memory, uint64_t limit) {
    Context *context = limits->context;
    uint64_t total = 0;
    uint32_t count = limits->objects.count;
    array_for_each (object, &limits->objects) total = place_after(total, object->size, object->alignment);
    limits->objects.count = 0;
    if (total <= limit) return;

    Object *objects = limits->objects.items;
    qsort(objects, count, sizeof *objects, compare_objects);
    const char *user =
        kernel ? arena_format(&context->arena, "kernel '%s'", name_text(context, kernel->source_name)) : "the file";
    diagnostic_error(context, kernel ? kernel->location : objects->location,
                     "%s uses too much %s: %" PRIu64 " bytes (0x%" PRIx64 "), and sm_%u allows %" PRIu64 " (0x%" PRIx64
                     ")",
                     user, memory, total, total, context->options->architecture, limit, limit);
    for (uint32_t i = 0; i < MIN(count, OBJECTS_SHOWN); i++) {
        const char *name = objects[i].name ? name_text(context, objects[i].name) : "(unnamed)";
        diagnostic_note(context, objects[i].location, "'%s' takes %" PRIu64 " bytes", name, objects[i].size);
    }
}

static uint64_t frame_size(const IrFunction *function) {
    uint64_t size = 0;
    for (uint32_t i = 1; i < function->slots.count; i++)
        size = place_after(size, function->slots.items[i].size, function->slots.items[i].alignment);
    return size;
}

static void summarize(Limits *limits) {
    Arena *arena = &limits->context->arena;
    const IrModule *module = limits->module;
    limits->summaries = arena_new_array(arena, Summary, module->functions.count);
    limits->global_seen_from = arena_new_array(arena, IrFunctionId, module->globals.count);
    for (IrFunctionId id = 1; id < module->functions.count; id++) {
        if (module->functions.items[id]->is_dropped) continue;
        Summary *summary = &limits->summaries[id];
        array_for_each (inst, &module->functions.items[id]->insts) {
            if (inst->op == IR_CALL) array_push(arena, &summary->callees, inst->detail);
            if (inst->op == IR_GLOBAL && module->globals.items[inst->detail]->space == IR_SPACE_SHARED)
                array_push(arena, &summary->shared, inst->detail);
        }
    }
}

// A recursive call counts as nothing: its depth is not known. The chain of `deepest` has no cycle, because it only
// leads to functions that were finished first.
static uint64_t measure_stack(Limits *limits, IrFunctionId id) {
    Summary *summary = &limits->summaries[id];
    if (summary->is_measured) return summary->stack;
    context_check_stack(limits->context, 0);
    summary->is_measured = true;
    uint64_t below = 0;
    array_for_each (callee, &summary->callees) {
        if (measure_stack(limits, *callee) <= below) continue;
        below = limits->summaries[*callee].stack;
        summary->deepest = *callee;
    }
    return summary->stack = place_after(below, frame_size(limits->module->functions.items[id]), 1);
}

static void gather_local(Limits *limits, IrFunctionId kernel) {
    measure_stack(limits, kernel);
    for (IrFunctionId id = kernel; id; id = limits->summaries[id].deepest) {
        const IrFunction *function = limits->module->functions.items[id];
        for (uint32_t i = 1; i < function->slots.count; i++) {
            const IrSlot *slot = &function->slots.items[i];
            add_object(limits, slot->size, slot->alignment, slot->name, slot->location);
        }
    }
}

static void gather_shared(Limits *limits, IrFunctionId kernel, IrFunctionId id) {
    Summary *summary = &limits->summaries[id];
    if (summary->shared_seen_from == kernel) return;
    context_check_stack(limits->context, 0);
    summary->shared_seen_from = kernel;
    array_for_each (global, &summary->shared) {
        const IrGlobal *variable = limits->module->globals.items[*global];
        if (limits->global_seen_from[*global] != kernel && !variable->is_external) add_global(limits, variable);
        limits->global_seen_from[*global] = kernel;
    }
    array_for_each (callee, &summary->callees) gather_shared(limits, kernel, *callee);
    limits->context->work += summary->callees.count + summary->shared.count;
}

static void gather_parameters(Limits *limits, const IrFunction *kernel) {
    for (uint32_t i = 0; i < kernel->signature.parameter_count; i++) {
        const IrParameter *parameter = &kernel->signature.parameters[i];
        uint32_t size = ir_type_size(parameter->type);
        if (parameter->passing == IR_PASS_SCALAR)
            add_object(limits, size, size, parameter->name, kernel->location);
        else if (parameter->passing != IR_PASS_NEXT)
            add_object(limits, parameter->size, parameter->alignment, parameter->name, kernel->location);
    }
}

void ptx_check_limits(IrModule *module) {
    Limits limits = {module->context, module};
    uint32_t architecture = module->context->options->architecture;
    uint64_t all_shared = 0, all_local = 0, most_shared = shared_limit(module->context->options);
    for (IrGlobalId id = 1; id < module->globals.count; id++) {
        const IrGlobal *global = module->globals.items[id];
        if (global->is_dropped || global->is_external) continue;
        if (global->space == IR_SPACE_CONSTANT) add_global(&limits, global);
        if (global->space == IR_SPACE_SHARED) all_shared = place_after(all_shared + global->alignment, global->size, 1);
    }
    check_objects(&limits, NULL, "constant memory", CONSTANT_LIMIT);
    for (IrFunctionId id = 1; id < module->functions.count; id++)
        if (!module->functions.items[id]->is_dropped)
            all_local = place_after(all_local, frame_size(module->functions.items[id]), 1);

    bool checks_shared = all_shared > most_shared, checks_local = all_local > local_limit(architecture);
    if (checks_shared || checks_local) summarize(&limits);
    for (IrFunctionId id = 1; id < module->functions.count; id++) {
        const IrFunction *kernel = module->functions.items[id];
        if (!kernel->is_kernel || kernel->is_dropped) continue;
        gather_parameters(&limits, kernel);
        check_objects(&limits, kernel, "parameter space", parameter_limit(architecture));
        if (checks_shared) gather_shared(&limits, id, id);
        check_objects(&limits, kernel, "shared memory", most_shared);
        if (checks_local) gather_local(&limits, id);
        check_objects(&limits, kernel, "local memory", local_limit(architecture));
    }
}
