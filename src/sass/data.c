// Where data goes: variables in their banks and sections, kernel parameters, and the pool of constants.
#include "sass/module.h"

static uint64_t place(uint64_t *size, const IrGlobal *global) {
    uint64_t offset = bits_align_up(*size, MAX(global->alignment, 1));
    *size = offset + global->size;
    return offset;
}

void sass_place_variables(SassModule *module) {
    const IrModule *source = module->source;
    module->global_offsets = arena_new_array(&module->context->arena, uint64_t, source->globals.count);
    module->global_alignment = 8;
    for (IrGlobalId id = 1; id < source->globals.count; id++) {
        const IrGlobal *global = source->globals.items[id];
        if (global->is_dropped || global->space == IR_SPACE_SHARED) continue;
        uint64_t *size = global->space == IR_SPACE_CONSTANT ? &module->output.constant_bytes
                         : sass_is_initialized(global)      ? &module->initialized_bytes
                                                            : &module->zeroed_bytes;
        module->global_offsets[id] = place(size, global);
        module->global_alignment = MAX(module->global_alignment, global->alignment);
    }
    module->output.global_bytes = module->initialized_bytes + module->zeroed_bytes;
}

// The launch's dynamic memory follows the static variables. Zero marks a variable that has no place yet.
uint32_t sass_place_shared(SassModule *module, const SassFunctionArray *functions, uint32_t *alignment) {
    enum { DYNAMIC_ALIGNMENT = 16 };
    uint64_t *offsets = module->global_offsets, end = SASS_SHARED_START;
    uint32_t dynamic_alignment = 1;
    *alignment = 0;
    array_for_each (function, functions)
        array_for_each (id, &(*function)->shared_variables) offsets[*id] = 0;
    array_for_each (function, functions)
        array_for_each (id, &(*function)->shared_variables) {
            const IrGlobal *global = module->source->globals.items[*id];
            if (global->is_external)
                dynamic_alignment = MAX(dynamic_alignment, MAX(global->alignment, DYNAMIC_ALIGNMENT));
            else if (!offsets[*id])
                offsets[*id] = place(&end, global);
            *alignment = MAX(*alignment, MAX(global->alignment, dynamic_alignment));
        }
    end = bits_align_up(end, dynamic_alignment);
    array_for_each (function, functions)
        array_for_each (id, &(*function)->shared_variables)
            if (!offsets[*id]) offsets[*id] = end;
    return (uint32_t)(end - SASS_SHARED_START);
}

uint32_t sass_parameter_size(const IrParameter *parameter) {
    return parameter->passing == IR_PASS_SCALAR ? ir_type_size(parameter->type) : parameter->size;
}

uint32_t sass_place_parameters(const IrSignature *signature, uint32_t *offsets) {
    uint64_t end = 0, start = 0;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        const IrParameter *parameter = &signature->parameters[i];
        uint32_t size = sass_parameter_size(parameter);
        if (parameter->passing != IR_PASS_NEXT) {
            start = bits_align_up(end, parameter->passing == IR_PASS_SCALAR ? size : MAX(parameter->alignment, 1));
            end = start + size;
        }
        if (offsets) offsets[i] = (uint32_t)start + (parameter->passing >= IR_PASS_FIRST ? parameter->offset : 0);
    }
    return (uint32_t)MIN(end, UINT32_MAX);
}

SassOperand sass_pooled(SassModule *module, SassPoolEntry entry) {
    Arena *arena = &module->context->arena;
    bool is_literal = !entry.global && !entry.function;
    Map *map = is_literal ? &module->pooled_literals : &module->pooled_addresses;
    uint64_t key = is_literal ? entry.bits : map_pair_key(entry.global, entry.function);
    uint64_t number = key ? map_get(map, key) : 0;
    if (!number) {
        if (is_literal && (!key || map->count == SASS_POOL_LITERALS)) return (SassOperand){0};
        array_push(arena, &module->pool, entry);
        map_put(arena, map, key, number = module->pool.count);
    }
    return sass_constant(SASS_BANK_POOL, (uint32_t)(number - 1) * 8);
}
