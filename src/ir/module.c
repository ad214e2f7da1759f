// A module's tables, and the questions about instructions that need them.
#include "ir/ir.h"

IrModule *ir_module_create(Context *context) {
    Arena *arena = &context->arena;
    IrModule *module = arena_new(arena, IrModule);
    module->context = context;
    array_extend(arena, &module->functions, 1);
    array_extend(arena, &module->globals, 1);
    array_extend(arena, &module->signatures, 1);
    array_extend(arena, &module->assemblies, 1);
    array_extend(arena, &module->sites, 1);
    return module;
}

static IrSignature copy_signature(Arena *arena, IrSignature signature) {
    signature.parameters = arena_copy(arena, signature.parameters, signature.parameter_count * sizeof(IrParameter));
    signature.results = arena_copy(arena, signature.results, signature.result_count * sizeof(IrParameter));
    return signature;
}

IrFunction *ir_add_function(IrModule *module, Name name, IrSignature signature) {
    Arena *arena = &module->context->arena;
    IrFunction *function = arena_new(arena, IrFunction);
    function->id = module->functions.count;
    function->name = function->source_name = name;
    function->signature = copy_signature(arena, signature);
    function->effects = IR_EFFECT_ALL;
    array_push(arena, &module->functions, function);
    if (name) map_put(arena, &module->functions_by_name, name, function->id);
    return function;
}

IrGlobalId ir_add_global(IrModule *module, IrGlobal global) {
    Arena *arena = &module->context->arena;
    IrGlobalId id = module->globals.count;
    array_push(arena, &module->globals, arena_copy(arena, &global, sizeof global));
    if (global.name) map_put(arena, &module->globals_by_name, global.name, id);
    return id;
}

uint32_t ir_add_signature(IrModule *module, IrSignature signature) {
    Arena *arena = &module->context->arena;
    array_push(arena, &module->signatures, copy_signature(arena, signature));
    return module->signatures.count - 1;
}

static bool is_same_assembly(const IrAssembly *a, const IrAssembly *b) {
    return a->mnemonic == b->mnemonic && a->text == b->text && a->result_count == b->result_count &&
           (!a->result_count || memcmp(a->result_types, b->result_types, a->result_count) == 0);
}

uint32_t ir_add_assembly(IrModule *module, IrAssembly assembly) {
    Arena *arena = &module->context->arena;
    uint64_t types = hash_bytes(assembly.result_types, assembly.result_count);
    uint64_t key = hash_combine(types, map_pair_key(assembly.mnemonic, assembly.text)) | 1;
    uint32_t known = (uint32_t)map_get(&module->assemblies_by_text, key);
    if (known && is_same_assembly(&module->assemblies.items[known], &assembly)) return known;
    assembly.result_types = arena_copy(arena, assembly.result_types, assembly.result_count);
    map_put(arena, &module->assemblies_by_text, key, module->assemblies.count);
    array_push(arena, &module->assemblies, assembly);
    return module->assemblies.count - 1;
}

IrSiteId ir_add_site(IrModule *module, IrSite site) {
    Arena *arena = &module->context->arena;
    uint64_t *known = map_slot(arena, &module->sites_by_content, hash_bytes(&site, sizeof site) | 1);
    if (!*known) {
        *known = module->sites.count;
        array_push(arena, &module->sites, site);
    }
    return (IrSiteId)*known;
}

uint32_t ir_predecessor_index(const IrFunction *function, IrBlockId block, IrBlockId predecessor) {
    return ir_block(function, block)->predecessor_count == 1 ? 0 : ir_block(function, predecessor)->index_in_successor;
}

static unsigned assembly_effects(unsigned flags) {
    return (flags & IR_READS_MEMORY ? IR_EFFECT_READS : 0) | (flags & IR_WRITES_MEMORY ? IR_EFFECT_WRITES : 0) |
           (flags & IR_CONVERGENT ? IR_EFFECT_CONVERGES : 0) | (flags & IR_VOLATILE ? IR_EFFECT_OTHER : 0);
}

unsigned ir_effects(const IrModule *module, const IrInst *inst) {
    unsigned ordered = inst->order || (inst->flags & IR_VOLATILE) ? IR_EFFECT_OTHER : 0;
    switch (inst->op) {
    case IR_LOAD: return IR_EFFECT_READS | ordered;
    case IR_STORE:
    case IR_FILL_MEMORY: return IR_EFFECT_WRITES | ordered;
    case IR_COPY_MEMORY: return IR_EFFECT_READS | IR_EFFECT_WRITES | ordered;
    case IR_ATOMIC:
    case IR_FENCE: return IR_EFFECT_READS | IR_EFFECT_WRITES | IR_EFFECT_OTHER;
    case IR_BARRIER:
    case IR_WARP_BARRIER:
    case IR_CALL_POINTER: return IR_EFFECT_ALL;
    case IR_SHUFFLE:
    case IR_VOTE: return IR_EFFECT_CONVERGES;
    case IR_CALL: return module->functions.items[inst->detail]->effects;
    case IR_ASSEMBLY: return assembly_effects(inst->flags);
    case IR_EXIT:
    case IR_TRAP: return IR_EFFECT_OTHER;
    default: return 0;
    }
}
