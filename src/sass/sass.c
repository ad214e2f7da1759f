// The back end for a whole module. Functions are compiled callees first, so that a caller knows which registers each
// call changes; then every kernel is linked with what it reaches.
#include "sass/check/check.h"
#include "sass/expand/expand.h"
#include "sass/passes.h"

static void take_address(SassModule *module, IrFunctionId id) {
    SassFunction *function = &module->functions[id];
    if (function->table_offset) return;
    array_push(&module->context->arena, &module->table, function);
    function->table_offset = module->table.count * sizeof(SassWord);
}

// Notes what a function refers to.
static void survey(SassModule *module, SassFunction *function) {
    Arena *arena = &module->context->arena;
    module->visits++;
    array_for_each (inst, &function->source->insts) {
        if (inst->op == IR_FUNCTION) take_address(module, inst->detail);
        if (inst->op == IR_CALL_POINTER) function->calls_table = true;
        if (inst->op == IR_GLOBAL && module->source->globals.items[inst->detail]->space == IR_SPACE_SHARED)
            array_push(arena, &function->shared_variables, inst->detail);
        if (inst->op != IR_CALL) continue;
        SassFunction *callee = &module->functions[inst->detail];
        if (!ir_is_defined(callee->source))
            function->calls_system = true;
        else if (callee->visit != module->visits)
            array_push(arena, &function->callees, callee);
        callee->visit = module->visits;
    }
}

static void reach(SassModule *module, SassFunctionArray *reached, SassFunction *function) {
    if (function->visit != module->visits) array_push(&module->context->arena, reached, function);
    function->visit = module->visits;
}

// Lists the roots, and after them all that they may call.
static void find_reached(SassModule *module, SassFunction *const *roots, uint32_t root_count,
                         SassFunctionArray *reached) {
    bool has_table = false;
    module->visits++;
    reached->count = 0;
    for (uint32_t i = 0; i < root_count; i++) reach(module, reached, roots[i]);
    for (uint32_t i = 0; i < reached->count; i++) {
        const SassFunction *function = reached->items[i];
        array_for_each (callee, &function->callees) reach(module, reached, *callee);
        if (!function->calls_table || has_table) continue;
        has_table = true;
        array_for_each (callee, &module->table) reach(module, reached, *callee);
    }
    module->context->work += reached->count;
}

// A depth-first walk. Gives the functions that a kernel reaches, callees first, and lists those that calls lead back
// to.
static SassFunctionArray order_callees_first(SassModule *module, const SassFunctionArray *reached,
                                             SassFunctionArray *recursive) {
    enum { UNSEEN, OPEN, CLOSED };
    Arena *arena = &module->context->arena;
    uint8_t *states = arena_new_array(arena, uint8_t, module->source->functions.count);
    uint32_t *next_callees = arena_new_array(arena, uint32_t, module->source->functions.count);
    SassFunctionArray order = {0}, path = {0};
    array_for_each (root, reached) {
        if (states[(*root)->source->id] == UNSEEN) array_push(arena, &path, *root);
        while (path.count) {
            SassFunction *function = array_last(&path);
            IrFunctionId id = function->source->id;
            states[id] = OPEN;
            if (next_callees[id] == function->callees.count) {
                states[id] = CLOSED;
                array_push(arena, &order, array_pop(&path));
                continue;
            }
            SassFunction *callee = function->callees.items[next_callees[id]++];
            if (states[callee->source->id] == UNSEEN)
                array_push(arena, &path, callee);
            else if (states[callee->source->id] == OPEN)
                array_push(arena, recursive, callee);
        }
    }
    return order;
}

static SassFunctionArray find_kernels(SassModule *module) {
    const IrModule *source = module->source;
    SassFunctionArray kernels = {0};
    module->functions = arena_new_array(&module->context->arena, SassFunction, source->functions.count);
    for (IrFunctionId id = 1; id < source->functions.count; id++)
        module->functions[id] =
            (SassFunction){module->context, module, source->functions.items[id], .register_limit = SASS_RZ};
    for (IrGlobalId id = 1; id < source->globals.count; id++)
        array_for_each (relocation, &source->globals.items[id]->relocations)
            if (relocation->function && !source->globals.items[id]->is_dropped)
                take_address(module, relocation->function);
    for (IrFunctionId id = 1; id < source->functions.count; id++) {
        SassFunction *function = &module->functions[id];
        if (function->source->is_dropped || !ir_is_defined(function->source)) continue;
        survey(module, function);
        if (function->source->is_kernel) array_push(&module->context->arena, &kernels, function);
    }
    return kernels;
}

static void compile_callees(SassModule *module, const SassFunctionArray *kernels, SassFunctionArray *reached) {
    array_for_each (kernel, kernels) {
        uint32_t limit = sass_register_limit(module->context->options, &(*kernel)->source->bounds);
        find_reached(module, kernel, 1, reached);
        array_for_each (function, reached) (*function)->register_limit = MIN((*function)->register_limit, limit);
    }
    SassFunctionArray reentrant = {0};
    array_append(&module->context->arena, &reentrant, module->table.items, module->table.count);
    find_reached(module, kernels->items, kernels->count, reached);
    SassFunctionArray order = order_callees_first(module, reached, &reentrant);
    find_reached(module, reentrant.items, reentrant.count, reached);
    array_for_each (function, reached) (*function)->is_reentrant = true;
    array_for_each (function, &order)
        if (!(*function)->source->is_kernel) sass_compile_function(*function);
}

SassOutput sass_compile_module(IrModule *source, const SassDebug *debug) {
    Context *context = source->context;
    sass_expand_module(source);
    SassModule *module = arena_new(&context->arena, SassModule);
    *module = (SassModule){context, source, debug ? *debug : (SassDebug){0}};
    module->debug.check |= context->options->verify_ir;
    SassFunctionArray kernels = find_kernels(module), reached = {0};
    sass_place_variables(module);
    compile_callees(module, &kernels, &reached);
    array_for_each (kernel, &kernels) {
        SassImage image = {0};
        find_reached(module, kernel, 1, &reached);
        image.figures.shared_bytes = sass_place_shared(module, &reached, &image.shared_alignment);
        sass_compile_function(*kernel);
        sass_link_kernel(module, &reached, &image);
        if (module->debug.check)
            sass_check_hazards(context, image.code.items, image.code.count,
                               name_text(context, (*kernel)->source->name));
        array_push(&context->arena, &module->images, image);
        array_push(&context->arena, &module->output.kernels, image.figures);
    }
    sass_write_cubin(module);
    return module->output;
}
