// Follows each symbol from the front end's declaration to the optimized module, by name.
#include "api/symbols.h"

void symbols_resolve_instances(SymbolNames *names, Context *context, Front *front, HostInstances instances) {
    array_for_each (instance, &instances) {
        Decl *decl = front_resolve_symbol(front, instance->mangled, instance->demangled);
        Name name = decl ? name_from_string(context, front_mangled_name(front, decl)) : 0;
        if (name) map_put_pointer(&context->arena, &names->instances, name, instance->mangled);
    }
}

// A build may compile one file twice with different macros, so they count too.
static uint64_t hash_compile(const Options *options, const char *path) {
    uint64_t hash = hash_bytes(path, strlen(path));
    array_for_each (macro, &options->macros) hash = hash_combine(hash, hash_bytes(macro->text, strlen(macro->text)));
    return hash;
}

static void add_tag(SymbolNames *names, Context *context, Name *name, Map *index, uint64_t tag) {
    Name original = *name;
    const char *tagged =
        arena_format(&context->arena, "%s_%012llx", name_text(context, original), (unsigned long long)tag);
    *name = name_from_string(context, tagged);
    map_put(&context->arena, &names->original_names, *name, original);
    map_put(&context->arena, index, *name, map_get(index, original));
}

void symbols_make_unique(SymbolNames *names, Front *front, IrModule *module, const char *path) {
    Context *context = module->context;
    uint64_t tag = hash_compile(context->options, path) >> 16;
    DeclList lists[] = {front_kernels(front), front_device_variables(front)};
    for (const DeclList *list = lists; list < lists + COUNT_OF(lists); list++) {
        for (uint32_t i = 0; i < list->count; i++) {
            Name name = name_from_string(context, front_mangled_name(front, list->items[i]));
            IrFunction *kernel = ir_find_function(module, name);
            IrGlobal *variable = module->globals.items[ir_find_global(module, name)];
            // A kernel's template arguments may be local to the file.
            bool is_own_instance = kernel && list->items[i]->pattern && !list->items[i]->is_instantiated_explicitly;
            if (!is_own_instance && !decl_has_internal_linkage(list->items[i])) continue;
            if (kernel && kernel->name == name) add_tag(names, context, &kernel->name, &module->functions_by_name, tag);
            if (variable && variable->name == name)
                add_tag(names, context, &variable->name, &module->globals_by_name, tag);
        }
    }
}

static DeviceSymbol describe(const SymbolNames *names, Context *context, Name name, DeviceSymbolKind kind,
                             uint64_t size) {
    Name original = map_get(&names->original_names, name) ? (Name)map_get(&names->original_names, name) : name;
    const char *instance = map_get_pointer(&names->instances, original);
    return (DeviceSymbol){name_text(context, name), instance ? instance : name_text(context, original), kind, size};
}

static uint64_t parameter_bytes(const IrFunction *kernel) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < kernel->signature.parameter_count; i++) {
        const IrParameter *parameter = &kernel->signature.parameters[i];
        bytes += parameter->passing == IR_PASS_BYTES ? parameter->size : ir_type_bits(parameter->type) / 8;
    }
    return bytes;
}

void symbols_list(const SymbolNames *names, const IrModule *module, CompileOutput *output) {
    Context *context = module->context;
    for (uint32_t i = 1; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        if (function->is_kernel && !function->is_dropped && ir_is_defined(function))
            array_push(&context->arena, &output->symbols,
                       describe(names, context, function->name, SYMBOL_KERNEL, parameter_bytes(function)));
    }
    for (uint32_t i = 1; i < module->globals.count; i++) {
        const IrGlobal *global = module->globals.items[i];
        if (global->linkage == IR_LINKAGE_INTERNAL || global->is_dropped || global->is_external) continue;
        DeviceSymbolKind kind = global->space == IR_SPACE_CONSTANT ? SYMBOL_CONSTANT : SYMBOL_GLOBAL;
        if (global->is_managed) kind = SYMBOL_MANAGED;
        array_push(&context->arena, &output->symbols, describe(names, context, global->name, kind, global->size));
    }
}
