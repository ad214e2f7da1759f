// Uniform registers as relief from pressure. A value that is the same in all lanes, and lives across the most crowded
// block, can wait in one register for the whole warp, from where most instructions can read it directly. Uniform
// registers are written only where the warp is whole, so lanes on different paths never disturb each other's.
#include "sass/passes.h"

enum { UNIFORM_REGISTERS = SASS_URZ - SASS_REDUCE_REGISTER - 1, CHEAP_COPIES = 2 };

typedef struct {
    bool is_candidate;
    uint64_t copy_weight; // of the uses that would need it back in a general register
    SassValue uniform;
} Choice;

// Gives the instruction with a uniform register as that source, if it can take one there.
static bool fold(const SassInst *inst, const SassOperand *source, SassValue uniform, SassForm *form) {
    if (sass_ops[inst->op].unit > SASS_UNIT_WIDE || !sass_is(inst, SASS_FORMS) || source->width != 1 ||
        source->slot > SASS_SLOT_C)
        return false;
    sass_for_each_source (other, inst)
        if (other->width > 1) return false;
    *form = sass_form_of(inst);
    form->slots[source->slot].kind = SASS_UNIFORM;
    form->slots[source->slot].value = uniform;
    return sass_arrange(form);
}

static void weigh_uses(const SassFunction *function, Choice *choices) {
    array_for_each (block, &function->blocks)
        array_for_each (inst, &(*block)->insts) {
            bool has_folded = false;
            sass_for_each_source (source, *inst) {
                if (!sass_has_value(source) || !choices[source->value].is_candidate) continue;
                SassForm form;
                if ((*inst)->op == SASS_PHI)
                    choices[source->value].is_candidate = false;
                else if (!has_folded && fold(*inst, source, 1, &form))
                    has_folded = true;
                else
                    choices[source->value].copy_weight += (*block)->weight;
            }
        }
}

static SassInst *rewrite_sources(SassFunction *function, const Choice *choices, uint32_t count, SassInst *inst,
                                 SassInstArray *written) {
    for (uint32_t i = inst->result_count; i < inst->operand_count; i++) {
        SassOperand *source = &inst->operands[i];
        if (!sass_has_value(source) || source->value >= count || !choices[source->value].uniform) continue;
        SassOperand uniform = {choices[source->value].uniform, SASS_UNIFORM, .width = 1};
        SassForm form;
        if (fold(inst, source, uniform.value, &form)) {
            inst = sass_build(function, &form, inst->location);
            i = inst->result_count - 1U; // the sources may have changed places
            continue;
        }
        SassOperand copy = sass_new_values(function, SASS_REGISTER, 1);
        array_push(function->arena, written, SASS_BUILD(function, inst->location, SASS_MOV, .d = copy, .b = uniform));
        source->value = copy.value;
    }
    return inst;
}

static void rewrite(SassFunction *function, const Choice *choices, uint32_t count) {
    array_for_each (block, &function->blocks) {
        SassInstArray written = {0};
        array_for_each (each, &(*block)->insts) {
            SassInst *inst = rewrite_sources(function, choices, count, *each, &written);
            array_push(function->arena, &written, inst);
            sass_for_each_result (result, inst) {
                if (!sass_has_value(result) || !choices[result->value].uniform) continue;
                array_push(function->arena, &written,
                           SASS_BUILD(function, inst->location, SASS_R2UR,
                                      .d = {choices[result->value].uniform, SASS_UNIFORM, .width = 1},
                                      .a = {result->value, SASS_REGISTER, .width = 1}));
            }
        }
        (*block)->insts = written;
    }
    sass_remove_dead_code(function);
}

static const SassBlock *most_crowded(const SassFunction *function) {
    const SassBlock *crowded = function->blocks.items[0];
    array_for_each (block, &function->blocks)
        if ((*block)->pressure > crowded->pressure) crowded = *block;
    return crowded;
}

static bool has_calls(const SassFunction *function) {
    for (uint32_t i = 0; function->callees.count && i < function->blocks.count; i++)
        array_for_each (inst, &function->blocks.items[i]->insts)
            if (sass_is_call(*inst)) return true;
    return function->calls_table || function->calls_system;
}

bool sass_use_uniform_registers(SassFunction *function, uint32_t wanted, bool takes_fewer) {
    if (!function->source->is_kernel || has_calls(function)) return false;
    const SassBlock *crowded = most_crowded(function);
    uint32_t count = function->values.count, found = 0;
    Choice *choices = NULL;
    array_for_each (value, &crowded->live_in) {
        const SassValueInfo *info = &function->values.items[*value];
        if (!info->is_uniform || info->kind != SASS_REGISTER || info->definition->op == SASS_PHI ||
            !function->blocks.items[info->block]->is_whole)
            continue;
        const SassOperand *guard = sass_operand(info->definition, SASS_SLOT_GUARD);
        if (guard && !sass_operand(info->definition, SASS_SLOT_KEEP)) continue;
        if (!choices) choices = arena_new_array(function->arena, Choice, count);
        choices[*value].is_candidate = true;
        found++;
    }
    if (!found || (found < wanted && !takes_fewer)) return false;
    weigh_uses(function, choices);
    IndexArray chosen = {0};
    array_for_each (value, &crowded->live_in) {
        uint64_t affordable = takes_fewer ? (uint64_t)CHEAP_COPIES * crowded->weight : crowded->weight / 2;
        if (choices[*value].is_candidate && choices[*value].copy_weight <= affordable &&
            chosen.count < UNIFORM_REGISTERS)
            array_push(function->arena, &chosen, *value);
    }
    if (!chosen.count || (chosen.count < wanted && !takes_fewer)) return false;
    array_for_each (value, &chosen) choices[*value].uniform = sass_new_values(function, SASS_UNIFORM, 1).value;
    rewrite(function, choices, count);
    return true;
}
