// Lowers a module on demand: it starts from the kernels and the device variables, and a function joins the list of work
// when code or data first refers to it. So the bodies that device code never reaches are not even parsed.
#include "lower/state.h"

static Decl *class_with_virtual_bases(const Decl *function) {
    bool has_variants =
        function->function.kind == FUNCTION_CONSTRUCTOR || function->function.kind == FUNCTION_DESTRUCTOR;
    return has_variants && function->parent->record.has_virtual_bases ? function->parent : NULL;
}

static bool is_always_inlined(const Decl *function) {
    return function->function.is_forceinline || function->is_builtin;
}

static Name symbol_name(Lowering *lowering, Instance instance) {
    Decl *decl = instance.decl;
    if (!decl->is_builtin && decl->attributes && decl->attributes->label) return decl->attributes->label;
    Text name = {.arena = &lowering->context->arena};
    // Mangling is costly in template libraries, and nothing outside sees the name of a function that is inlined.
    if (is_always_inlined(decl) && !(decl->function.space & SPACE_GLOBAL) && !decl->is_extern_c) {
        text_add(&name, "__inline$");
        text_add_unsigned(&name, decl->id * 3 + instance.variant);
    } else {
        text_add(&name, mangle_decl(lowering->front, decl, instance.variant));
    }
    if (instance.variant == MANGLE_BASE)
        text_format(&name, "$in%s$%llu", mangle_type(lowering->front, instance.placement.complete->type),
                    (unsigned long long)instance.placement.offset);
    if (instance.thunk)
        text_format(&name, "$thunk%x_%x_%x", (unsigned)instance.thunk->offset, (unsigned)instance.thunk->result.offset,
                    (unsigned)-instance.thunk->result.base_slot);
    return name_intern(lowering->context, name.bytes, name.length);
}

static IrLinkage linkage_of(const Lowering *lowering, Instance instance) {
    const Decl *decl = instance.decl;
    if (decl->function.space & SPACE_GLOBAL) {
        if (!lowering->options->relocatable) return IR_LINKAGE_VISIBLE;
        return decl->pattern || decl->is_inline ? IR_LINKAGE_WEAK : IR_LINKAGE_VISIBLE;
    }
    if (!lowering->options->relocatable || decl_has_internal_linkage(decl) || instance.thunk ||
        instance.variant == MANGLE_BASE || decl->is_inline || decl->is_builtin)
        return IR_LINKAGE_INTERNAL;
    if (decl->pattern) return decl->is_instantiated_explicitly ? IR_LINKAGE_WEAK : IR_LINKAGE_INTERNAL;
    return decl->is_weak ? IR_LINKAGE_WEAK : IR_LINKAGE_VISIBLE;
}

static IrLaunchBounds launch_bounds(const Decl *kernel) {
    IrLaunchBounds bounds = {.min_blocks = decl_attribute(kernel, ATTRIBUTE_MIN_BLOCKS),
                             .max_cluster_blocks = decl_attribute(kernel, ATTRIBUTE_MAX_CLUSTER_BLOCKS),
                             .max_registers = decl_attribute(kernel, ATTRIBUTE_MAX_REGISTERS)};
    for (int axis = 0; axis < 3; axis++) {
        if (decl_attribute(kernel, ATTRIBUTE_MAX_THREADS))
            bounds.max_threads[axis] = axis ? 1 : decl_attribute(kernel, ATTRIBUTE_MAX_THREADS);
        if (decl_attribute(kernel, ATTRIBUTE_CLUSTER_X))
            bounds.cluster_size[axis] = MAX(1, decl_attribute(kernel, ATTRIBUTE_CLUSTER_X + axis));
    }
    return bounds;
}

static IrFunction *declare_function(Lowering *lowering, Instance instance, Name name) {
    Decl *decl = instance.decl;
    bool is_kernel = decl->function.space & SPACE_GLOBAL;
    IrFunction *function = ir_add_function(lowering->module, name,
                                           is_kernel ? lower_kernel_signature(lowering, decl)
                                                     : lower_signature(lowering, decl->type, function_has_this(decl)));
    function->source_name = decl->name;
    if (is_kernel || lowering->options->explain)
        function->source_name = name_from_string(lowering->context, front_display_name(lowering->front, decl));
    function->location = decl->location;
    function->linkage = linkage_of(lowering, instance);
    function->is_kernel = is_kernel;
    if (is_kernel) function->bounds = launch_bounds(decl);
    if (is_always_inlined(decl)) function->inlining = IR_INLINE_ALWAYS;
    if (decl->function.is_noinline) function->inlining = IR_INLINE_NEVER;
    return function;
}

IrFunctionId lower_function_id(Lowering *lowering, Instance instance) {
    if (instance.variant == MANGLE_BASE && !class_with_virtual_bases(instance.decl)) instance.variant = MANGLE_COMPLETE;
    if (instance.variant != MANGLE_BASE) instance.placement = (Placement){instance.decl->parent, 0};
    // The few other instances are found by their names.
    bool is_plain = instance.variant == MANGLE_COMPLETE && !instance.thunk;
    IrFunctionId known = is_plain ? (IrFunctionId)map_get(&lowering->functions, instance.decl->id + 1) : 0;
    if (known) return known;

    function_require_result(lowering->front, instance.decl, instance.decl->location);
    Name name = symbol_name(lowering, instance);
    instance.function = ir_find_function(lowering->module, name);
    if (!instance.function) instance.function = declare_function(lowering, instance, name);
    array_push(&lowering->context->arena, &lowering->instances, instance);
    if (is_plain)
        map_put(&lowering->context->arena, &lowering->functions, instance.decl->id + 1, instance.function->id);
    return instance.function->id;
}

IrFunctionId lower_external_function(Lowering *lowering, const char *name, Type *type) {
    Name symbol = name_from_string(lowering->context, name);
    IrFunction *function = ir_find_function(lowering->module, symbol);
    if (!function) function = ir_add_function(lowering->module, symbol, lower_signature(lowering, type, false));
    return function->id;
}

Decl *lower_find_builtin(Lowering *lowering, const char *name) {
    Front *front = lowering->front;
    Lookup lookup =
        lookup_in_namespace(front, front->global, name_from_string(lowering->context, name), LOOKUP_ORDINARY);
    for (uint32_t i = 0; i < lookup.found.count; i++)
        if (lookup.found.items[i]->is_builtin) return lookup.found.items[i];
    diagnostic_internal(lowering->context, "the built-in '%s' is missing", name);
}

// The front end has judged whether the program may call a constexpr host function.
bool lower_runs_on_device(const Decl *function) {
    return function->is_builtin || function->is_constexpr || function->is_implicit || function->function.is_defaulted ||
           (function->function.space & (SPACE_DEVICE | SPACE_GLOBAL));
}

IrModule *lower_module(Front *front) {
    Context *context = front->context;
    Lowering lowering = {.context = context, .options = context->options, .front = front};
    lowering.module = ir_module_create(context);
    uint32_t variables = 0, kernels = 0, functions = 0, bodies = 0;
    for (;;) { // Any step may lengthen any of the lists.
        if (variables < front_device_variables(front).count)
            lower_device_variable(&lowering, front_device_variables(front).items[variables++]);
        else if (kernels < front_kernels(front).count)
            lower_function_id(&lowering, (Instance){front_kernels(front).items[kernels++]});
        else if (context->options->relocatable && functions < front_device_functions(front).count)
            lower_function_id(&lowering, (Instance){front_device_functions(front).items[functions++]});
        else if (bodies < lowering.instances.count)
            lower_function_body(&lowering, lowering.instances.items[bodies++]);
        else
            return lowering.module;
    }
}
