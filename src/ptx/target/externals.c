// What a module declares and does not define, where no device linker follows. As with nvcc, such a variable becomes a
// definition, and such a function may stay in PTX but not in machine code.
#include "ptx/target/target.h"

static bool is_external_variable(const IrGlobal *global) {
    return global->is_external && global->space != IR_SPACE_SHARED;
}

void ptx_define_external_variables(IrModule *module) {
    Context *context = module->context;
    for (IrGlobalId id = 1; !context->options->relocatable && id < module->globals.count; id++) {
        IrGlobal *global = module->globals.items[id];
        if (!is_external_variable(global) || !global->size) continue;
        diagnostic_warning(context, global->location, "'%s' is declared extern, and is defined here without -rdc=true",
                           name_text(context, global->source_name ? global->source_name : global->name));
        global->is_external = false;
        global->linkage = IR_LINKAGE_VISIBLE;
    }
}

// What the driver links in by itself.
static bool is_system_call(const char *name) {
    static const char *const names[] = {"vprintf",      "vfprintf",  "malloc",          "free",
                                        "__assertfail", "__profile", "cudaGraphLaunch", "cudaGraphSetConditional"};
    static const char *const families[] = {"cudaGraphKernelNode", "__cuda_syscall"};
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    for (unsigned i = 0; i < COUNT_OF(families); i++)
        if (strncmp(name, families[i], strlen(families[i])) == 0) return true;
    return false;
}

// The name of what the instruction refers to, if that has no definition.
static Name unresolved_name(const IrModule *module, const IrInst *inst) {
    if (inst->op == IR_GLOBAL) {
        const IrGlobal *global = module->globals.items[inst->detail];
        return !is_external_variable(global) ? 0 : global->source_name ? global->source_name : global->name;
    }
    if (inst->op != IR_CALL && inst->op != IR_FUNCTION) return 0;
    const IrFunction *callee = module->functions.items[inst->detail];
    if (ir_is_defined(callee) || is_system_call(name_text(module->context, callee->name))) return 0;
    return callee->source_name ? callee->source_name : callee->name;
}

void ptx_check_references(IrModule *module) {
    Context *context = module->context;
    Map reported = {0};
    for (IrFunctionId id = 1; !context->options->relocatable && id < module->functions.count; id++) {
        const IrFunction *function = module->functions.items[id];
        if (function->is_dropped) continue;
        array_for_each (inst, &function->insts) {
            Name name = unresolved_name(module, inst);
            if (name && !(*map_slot(&context->arena, &reported, name))++)
                diagnostic_error(context, inst->location ? inst->location : function->location,
                                 "unresolved external %s '%s'", inst->op == IR_GLOBAL ? "variable" : "function",
                                 name_text(context, name));
        }
        context->work += function->insts.count;
    }
}
