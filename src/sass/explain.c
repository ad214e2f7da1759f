// What --explain shows of registers: for each source line, the most values that were live at once, and how many of
// those defined there were spilled.
#include "sass/passes.h"

static ExplainPressure *entry_for(SassFunction *function, SourceLocation location) {
    SassModule *module = function->module;
    Arena *arena = &function->context->arena;
    uint64_t *number = map_slot(arena, &module->explained, map_pair_key(function->source->id, location));
    if (!*number) {
        array_push(arena, &module->output.pressures, {function->source->id, location});
        *number = module->output.pressures.count;
    }
    return &module->output.pressures.items[*number - 1];
}

void sass_explain_pressure(SassFunction *function) {
    SassValueSet live = sass_new_set(function);
    array_for_each (block, &function->blocks) {
        live.count = 0;
        array_for_each (value, &(*block)->live_in)
            if (function->values.items[*value].kind == SASS_REGISTER) sass_set_add(&live, *value);
        array_for_each (each, &(*block)->insts) {
            const SassInst *inst = *each;
            ExplainPressure *entry = entry_for(function, inst->location);
            entry->live_registers = MAX(entry->live_registers, live.count);
            sass_for_each_source (source, inst)
                if (source->is_last && inst->op != SASS_PHI) sass_set_remove(&live, source->value);
            sass_for_each_result (result, inst)
                if (result->kind == SASS_REGISTER && result->value && !result->is_last)
                    sass_set_add(&live, result->value);
        }
    }
}

void sass_explain_spills(SassFunction *function) {
    SassValueSet spilled = sass_new_set(function);
    array_for_each (block, &function->blocks)
        array_for_each (inst, &(*block)->insts)
            sass_for_each_result (result, *inst) {
                if (result->kind != SASS_SPILLED || !sass_set_add(&spilled, result->value)) continue;
                const SassInst *definition = function->values.items[result->value].definition;
                if (definition) entry_for(function, definition->location)->spilled_values++;
            }
}
