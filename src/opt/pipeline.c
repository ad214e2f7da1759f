// The optimizer's pipeline. Functions are first simplified from the leaves of the call graph up, with only small
// callees inlined, so that each is simplified once and no chain of calls is copied over and over. Then, from the
// kernels down, each function that is still needed gets its large callees inlined, and goes through the rest.
#include "opt/opt.h"
#include "opt/optimizer.h"

static bool run(Optimizer *optimizer, IrFunction *function, bool (*pass)(Optimizer *, IrFunction *), const char *name) {
    Context *context = optimizer->context;
    ArenaMark mark = arena_mark(&context->scratch);
    bool changed = pass(optimizer, function);
    arena_release(&context->scratch, mark);
    if (changed && context->options->print_ir) {
        text_format(&context->diagnostics.log, "; after %s\n", name);
        ir_print_function(optimizer->module, function, &context->diagnostics.log);
    }
    return changed;
}

static bool simplify_root(Optimizer *optimizer, IrFunction *function) {
    opt_simplify(optimizer, function, true);
    return true;
}

static void optimize_root(Optimizer *optimizer, IrFunction *function) {
    run(optimizer, function, simplify_root, "simplify");
    if (optimizer->level == 0) {
        run(optimizer, function, opt_expand, "expand");
        return;
    }
    if (function->is_kernel) opt_mark_kernel_accesses(optimizer, function);
    run(optimizer, function, opt_narrow, "narrow");
    run(optimizer, function, opt_thread_jumps, "thread jumps");
    if (function->loops.count > 1) {
        run(optimizer, function, opt_rotate_loops, "rotate");
        run(optimizer, function, opt_hoist, "hoist");
        run(optimizer, function, opt_unswitch, "unswitch");
        run(optimizer, function, opt_promote, "promote");
        run(optimizer, function, opt_reduce_strength, "reduce strength");
        run(optimizer, function, opt_unroll_partly, "unroll");
    }
    run(optimizer, function, opt_expand, "expand");
    run(optimizer, function, opt_hoist, "hoist");
    run(optimizer, function, opt_sink, "sink");
    run(optimizer, function, opt_combine, "combine");
    run(optimizer, function, opt_share, "share");
    run(optimizer, function, opt_merge_stores, "merge stores");
}

// Vector accesses need aligned objects, and the layout of shared memory is the compiler's to choose.
static void align_shared_variables(IrModule *module) {
    for (IrGlobalId id = 1; id < module->globals.count; id++) {
        IrGlobal *global = module->globals.items[id];
        if (global->space == IR_SPACE_SHARED && global->size % 16 == 0) global->alignment = MAX(global->alignment, 16);
    }
}

// A second sweep is needed only when recursion leads back to a function that was passed over.
static void optimize_roots(Optimizer *optimizer, const IndexArray *order) {
    for (bool progressed = true; progressed;) {
        progressed = false;
        for (uint32_t i = order->count; i--;) {
            IrFunction *function = optimizer->module->functions.items[order->items[i]];
            Summary *summary = &optimizer->summaries[function->id];
            if (!summary->is_needed || summary->is_done || !ir_is_defined(function)) continue;
            optimizer->context->activity = function->source_name;
            optimize_root(optimizer, function);
            opt_keep_references(optimizer, function);
            summary->is_done = progressed = true;
        }
    }
}

Remarks *opt_module(IrModule *module) {
    Context *context = module->context;
    uint32_t budget = context->options->growth_budget;
    Optimizer optimizer = {context, module, context->options->optimization_level,
                           budget ? budget : OPT_DEFAULT_GROWTH_BUDGET};
    optimizer.summaries = arena_new_array(&context->arena, Summary, module->functions.count);
    optimizer.remarks = arena_new(&context->arena, Remarks);
    if (optimizer.level) align_shared_variables(module);

    IndexArray order = opt_order_callees_first(&optimizer);
    array_for_each (id, &order) {
        IrFunction *function = module->functions.items[*id];
        if (!ir_is_defined(function)) continue;
        context->activity = function->source_name;
        if (!function->is_kernel) opt_simplify(&optimizer, function, false);
        opt_summarize(&optimizer, function);
    }
    optimizer.has_constant_pointers = opt_finds_constant_pointers(module);
    opt_keep_visible(&optimizer);
    optimize_roots(&optimizer, &order);
    for (IrFunctionId id = 1; id < module->functions.count; id++)
        module->functions.items[id]->is_dropped = !optimizer.summaries[id].is_needed;
    context->activity = 0;
    return optimizer.remarks;
}

void opt_hoist_expansions(IrModule *module, IrFunction *function) {
    Optimizer optimizer = {module->context, module, module->context->options->optimization_level};
    if (optimizer.level) run(&optimizer, function, opt_hoist, "hoist");
}
