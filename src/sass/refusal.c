// What the back end does not cover, found before anything is changed.
#include "sass/expand/expand.h"
#include "sass/module.h"

enum { PARAMETER_BYTES = 32000 };                // an offset in a bank has 15 bits and a sign
enum { KERNELS = 16000, FRAME_BYTES = 1 << 22 }; // an ELF file has at most 65,279 sections

static bool is_system_function(const Context *context, Name name) {
    static const char *const names[] = {"vprintf", "__assertfail", "malloc", "free"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name_text(context, name), names[i])) return true;
    return false;
}

static const char *describe(Context *context, const char *kind, Name name) {
    return arena_format(&context->arena, "%s '%s'", kind, name_text(context, name));
}

static const char *refuse_pointer(Context *context, const IrFunction *function) {
    if (function->is_kernel) return describe(context, "the address of the kernel", function->name);
    return ir_is_defined(function) ? NULL : describe(context, "the address of the external function", function->name);
}

static const char *refuse_inst(const IrModule *module, const IrFunction *function, const IrInst *inst) {
    Context *context = module->context;
    switch (inst->op) {
    case IR_CALL: {
        const IrFunction *callee = module->functions.items[inst->detail];
        if (ir_is_defined(callee) || is_system_function(context, callee->name)) return NULL;
        return describe(context, "a call of the external function", callee->name);
    }
    case IR_FUNCTION: return refuse_pointer(context, module->functions.items[inst->detail]);
    case IR_SLOT: {
        const IrSlot *slot = &function->slots.items[inst->detail];
        if (slot->size > FRAME_BYTES) return "a local object of over 4 MB";
        return slot->alignment > SASS_STACK_ALIGNMENT && !function->is_kernel
                   ? "a local object aligned to over 16 bytes, outside a kernel"
                   : NULL;
    }
    default: return NULL;
    }
}

static SassRefusal refuse_function(const IrModule *module, const IrFunction *function) {
    if (function->bounds.cluster_size[0] || function->bounds.max_cluster_blocks)
        return (SassRefusal){"thread block clusters", function->location};
    if (function->is_kernel && sass_place_parameters(&function->signature, NULL) > PARAMETER_BYTES)
        return (SassRefusal){"over 32,000 bytes of kernel parameters", function->location};
    for (IrValue value = 1; value < function->insts.count; value++) {
        const IrInst *inst = ir_inst(function, value);
        const char *what = refuse_inst(module, function, inst);
        if (what) return (SassRefusal){what, inst->location ? inst->location : function->location};
    }
    return (SassRefusal){0};
}

static const char *refuse_global(const IrModule *module, const IrGlobal *global) {
    if (global->is_external && global->space != IR_SPACE_SHARED)
        return describe(module->context, "the external variable", global->name);
    array_for_each (relocation, &global->relocations) {
        const char *what = relocation->function
                               ? refuse_pointer(module->context, module->functions.items[relocation->function])
                               : NULL;
        if (what) return what;
    }
    return NULL;
}

SassRefusal sass_find_refusal(const IrModule *module) {
    Context *context = module->context;
    if (context->options->architecture != 90)
        return (SassRefusal){arena_format(&context->arena, "the target sm_%u", context->options->architecture)};
    if (context->options->relocatable) return (SassRefusal){"relocatable device code"};
    uint32_t addresses = 0, kernels = 0;
    for (IrGlobalId id = 1; id < module->globals.count; id++) {
        const IrGlobal *global = module->globals.items[id];
        if (global->is_dropped) continue;
        const char *what = refuse_global(module, global);
        if (global->space == IR_SPACE_GLOBAL && ++addresses > SASS_POOL_ADDRESSES) what = "over 4000 device variables";
        if (what) return (SassRefusal){what, global->location};
    }
    for (IrFunctionId id = 1; id < module->functions.count; id++) {
        const IrFunction *function = module->functions.items[id];
        if (function->is_dropped || !ir_is_defined(function)) continue;
        SassRefusal refusal = refuse_function(module, function);
        if (function->is_kernel && ++kernels > KERNELS)
            refusal = (SassRefusal){"over 16,000 kernels", function->location};
        if (refusal.what) return refusal;
    }
    return sass_find_uncovered_assembly(module);
}
