// What values would like of their registers, found before any is chosen: to share one with a phi, to lie in a pair or
// quad, to be an argument, to be out of the way of calls, and to be in the other bank from what is read with them.
#include "sass/allocate/allocator.h"

enum { FEW_LIVE = 256 };

static SassValue find(SassWeb *webs, SassValue value) {
    while (webs[value].parent != value) value = webs[value].parent = webs[webs[value].parent].parent;
    return value;
}

static void join(SassWeb *webs, SassValue kept, SassValue joined) {
    kept = find(webs, kept);
    joined = find(webs, joined);
    webs[joined].parent = kept;
    webs[kept].has_phi |= webs[joined].has_phi;
}

// The source whose registers a result can take over: best one that descends from the same phi, else the accumulator.
static const SassOperand *inherited_source(SassWeb *webs, const SassValue *ancestors, const SassInst *inst) {
    const SassOperand *result = inst->operands, *last = result + inst->operand_count - 1, *found = NULL;
    if (last->slot == SASS_SLOT_KEEP && last->is_last) return last + 1 - result->width;
    SassValue web = find(webs, result->value);
    if (!webs[web].has_phi) return NULL;
    sass_for_each_source (source, inst) {
        if (source->kind != result->kind || source->width != result->width || !source->is_last) continue;
        if (ancestors[source->value] && find(webs, ancestors[source->value]) == web) return source;
        if (!webs[find(webs, source->value)].has_phi) found = source;
    }
    return found;
}

// For each value in a loop, the phi that it replaces through a chain of instructions.
static SassValue *find_ancestors(const SassAllocator *allocator) {
    SassValue *ancestors = arena_new_array(allocator->arena, SassValue, allocator->value_count);
    array_for_each (block, &allocator->function->blocks)
        for (uint32_t i = 0; (*block)->loop && i < (*block)->insts.count; i++) {
            const SassInst *inst = (*block)->insts.items[i];
            if (!inst->result_count || !sass_has_value(inst->operands)) continue;
            SassValue *ancestor = &ancestors[inst->operands->value];
            sass_for_each_source (source, inst)
                if (source->is_last && source->width && ancestors[source->value]) *ancestor = ancestors[source->value];
            if (inst->op == SASS_PHI) *ancestor = inst->operands->value;
        }
    return ancestors;
}

static void join_webs(SassAllocator *allocator) {
    SassWeb *webs = allocator->webs;
    const SassBlockArray *blocks = &allocator->function->blocks;
    array_for_each (block, blocks)
        for (SassInst **phi = (*block)->insts.items; (*phi)->op == SASS_PHI; phi++) {
            webs[find(webs, (*phi)->operands[0].value)].has_phi = true;
            sass_for_each_source (source, *phi)
                if (sass_has_value(source) && source->is_last) join(webs, (*phi)->operands[0].value, source->value);
        }
    const SassValue *ancestors = find_ancestors(allocator);
    for (uint32_t index = blocks->count; index--;)
        for (uint32_t i = blocks->items[index]->insts.count; i--;) {
            const SassInst *inst = blocks->items[index]->insts.items[i];
            if (!inst->result_count || !sass_has_value(inst->operands) || sass_is(inst, SASS_PINNED)) continue;
            const SassOperand *source = inherited_source(webs, ancestors, inst);
            if (source && source->slot != SASS_SLOT_KEEP &&
                (!blocks->items[index]->loop || sass_unit_varies(sass_ops[inst->op].unit)))
                continue;
            for (unsigned part = 0; source && part < source->width; part++)
                join(webs, inst->operands[part].value, source[part].value);
        }
    for (SassValue value = 1; value < allocator->value_count; value++) webs[value].parent = find(webs, value);
}

// A phi's source can share its register only if it is not needed after the edge, and goes to no other phi.
static void mark_dying_phi_sources(SassAllocator *allocator) {
    array_for_each (each, &allocator->function->blocks) {
        const SassBlock *block = *each;
        if (block->insts.items[0]->op != SASS_PHI) continue;
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            allocator->mark++;
            array_for_each (value, &block->live_in) allocator->marks[*value] = allocator->mark;
            for (SassInst **phi = block->insts.items; (*phi)->op == SASS_PHI; phi++) {
                SassOperand *source = &(*phi)->operands[1 + i];
                if (!sass_has_value(source)) continue;
                const SassValueInfo *info = &allocator->function->values.items[source->value];
                bool is_sibling = info->definition->op == SASS_PHI && info->block == block->index;
                source->is_last = allocator->marks[source->value] != allocator->mark && !is_sibling;
                allocator->marks[source->value] = allocator->mark;
            }
        }
    }
}

static void note_partners(SassAllocator *allocator, const SassOperand *group) {
    for (unsigned i = 0; i < group->width; i++) {
        SassPartner *partner = &allocator->partners[group[i].value];
        if (!partner->value && group[i].value != group[i ^ 1].value)
            *partner = (SassPartner){group[i ^ 1].value, i % 2};
    }
}

// The sources of two phis that are partners are partners too. Those phis are neighbours.
static void pass_partners_back(SassAllocator *allocator, const SassBlock *block) {
    for (SassInst **phi = block->insts.items; phi[0]->op == SASS_PHI && phi[1]->op == SASS_PHI; phi++) {
        SassPartner partner = allocator->partners[phi[0]->operands->value];
        for (uint32_t i = 1; partner.value == phi[1]->operands->value && i < phi[0]->operand_count; i++) {
            SassOperand pair[] = {phi[partner.is_high]->operands[i], phi[!partner.is_high]->operands[i]};
            pair->width = 2;
            if (sass_has_value(&pair[0]) && sass_has_value(&pair[1])) note_partners(allocator, pair);
        }
    }
}

static void note_group(SassAllocator *allocator, const SassOperand *group, uint32_t weight) {
    note_partners(allocator, group);
    for (unsigned i = 0; i < group->width; i++) {
        SassWeb *web = sass_web(allocator, group[i].value);
        if (web->group &&
            (weight < web->group_weight || (weight == web->group_weight && group->width <= web->group->width)))
            continue;
        web->group = group;
        web->group_index = i;
        web->group_weight = weight;
    }
}

// Each bank gives one operand a cycle. A source that the instruction before had in the same slot comes from a cache.
static void note_rivals(SassAllocator *allocator, const SassInst *inst, const SassInst *before, uint32_t weight) {
    SassValue read[3];
    unsigned count = 0;
    sass_for_each_source (source, inst) {
        if (source->kind != SASS_REGISTER || !source->value || source->slot > SASS_SLOT_C) continue;
        const SassOperand *cached = before ? sass_operand(before, source->slot) : NULL;
        if (!cached || cached->kind != SASS_REGISTER || cached->value != source->value) read[count++] = source->value;
    }
    for (unsigned i = 0; i < count && count > 1; i++) {
        SassWeb *web = sass_web(allocator, read[i]);
        uint32_t certainty = count == 2 ? weight : weight / 2;
        SassValue rival = read[i ? i - 1 : 1];
        const SassOperand *made = allocator->function->values.items[rival].definition->operands;
        if (made->width > 1) {
            int64_t votes = web->bank_votes + ((rival - made->value) % 2 ? -(int64_t)certainty : certainty);
            web->bank_votes = (int32_t)MAX(-INT32_MAX, MIN(INT32_MAX, votes));
        } else if (certainty > web->rival_weight) {
            web->rival = rival;
            web->rival_weight = certainty;
        }
    }
}

static void note_wishes(SassAllocator *allocator, const SassBlock *block) {
    const SassInst *before = NULL;
    array_for_each (each, &block->insts) {
        const SassInst *inst = *each;
        sass_for_each_result (result, inst)
            if (sass_has_value(result)) sass_web(allocator, result->value)->definitions_left++;
        bool is_fixed = sass_is_call(inst) || inst->op == SASS_RET;
        sass_for_each_operand (operand, inst) {
            if (!sass_has_value(operand)) continue;
            SassWeb *web = sass_web(allocator, operand->value);
            if (is_fixed && operand->is_last && !web->floor && web->wanted == SASS_NOWHERE && !block->is_cold)
                web->wanted = operand->reg;
            else if (!is_fixed && operand->width > 1 && (operand->slot > SASS_SLOT_Q || web->has_phi))
                note_group(allocator, operand, block->weight);
        }
        if (sass_ops[inst->op].unit == SASS_UNIT_FMA) note_rivals(allocator, inst, before, block->weight);
        before = inst;
    }
}

static void note_floors(SassAllocator *allocator, const SassBlock *block, SassValueSet *live) {
    sass_live_out(block, live);
    for (uint32_t i = block->insts.count; i-- && block->insts.items[i]->op != SASS_PHI;) {
        const SassInst *inst = block->insts.items[i];
        sass_for_each_result (result, inst)
            if (sass_has_value(result)) sass_set_remove(live, result->value);
        unsigned clobbered = sass_is_call(inst) ? sass_clobbered_registers(inst) : SASS_RZ;
        for (uint32_t k = 0; clobbered != SASS_RZ && live->count < FEW_LIVE && k < live->count; k++) {
            SassWeb *web = sass_web(allocator, live->members[k]);
            web->floor = MAX(web->floor, clobbered);
        }
        sass_for_each_source (source, inst)
            if (sass_has_value(source)) sass_set_add(live, source->value);
    }
}

void sass_find_webs(SassAllocator *allocator) {
    SassFunction *function = allocator->function;
    allocator->webs = arena_allocate(allocator->arena, sizeof(SassWeb) * allocator->value_count);
    for (SassValue value = 0; value < allocator->value_count; value++) {
        const SassValueInfo *info = &function->values.items[value];
        allocator->webs[value] =
            (SassWeb){.parent = value, .wanted = info->kind == SASS_UNIFORM ? info->uniform_register : SASS_NOWHERE};
    }
    allocator->partners = arena_new_array(allocator->arena, SassPartner, allocator->value_count);
    mark_dying_phi_sources(allocator);
    join_webs(allocator);
    if (function->callees.count) {
        SassValueSet live = sass_new_set(function);
        array_for_each (block, &function->blocks) note_floors(allocator, *block, &live);
    }
    array_for_each (block, &function->blocks) note_wishes(allocator, *block);
    for (uint32_t i = function->blocks.count; i--;) pass_partners_back(allocator, function->blocks.items[i]);
}
