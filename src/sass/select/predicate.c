// Predication: a branch whose two arms are short single blocks that meet again becomes straight code. The optimizer has
// done so where the arms only compute; here their accesses to memory get guards. The rest runs whatever the outcome,
// and phis become selections. A rare call becomes a detour. Joins are visited in order, so inner branches go first and
// each block is copied once.
#include "sass/select/select.h"

// The most instructions, in both arms, that are cheaper than the branch. A divergent one also needs its lanes joined,
// and loads that are freed from their branches can overlap.
enum { UNIFORM_LIMIT = 5, DIVERGENT_LIMIT = 12, LOAD_BONUS = 8, SLOW_COST = 3 };

static bool needs_guard(const SassInst *inst) {
    return sass_has_effect(inst) || inst->op == SASS_DETOUR || sass_ops[inst->op].unit >= SASS_UNIT_NEAR;
}

static SassValue replacement_of(const SassSelector *selector, SassValue value) {
    while (value < selector->replaceable && selector->replacements[value]) value = selector->replacements[value];
    return value;
}

// The phi that is the only use of a result of one arm, if its source from the other arm is ready by then.
static SassInst *sole_phi(const SassSelector *selector, const SassOperand *result, const SassBlock *arm,
                          const SassBlock *other) {
    const SassFunction *function = selector->function;
    SassValue value = result->value;
    if (result->kind != SASS_REGISTER || !value || function->values.items[value].uses != 1) return NULL;
    for (SassInst **phi = arm->successors.items[0]->insts.items; (*phi)->op == SASS_PHI; phi++) {
        const SassOperand *mine = &(*phi)->operands[1 + arm->phi_index],
                          *theirs = &(*phi)->operands[1 + other->phi_index];
        if (!sass_has_value(mine) || mine->value != value) continue;
        if (!sass_has_value(theirs)) return *phi;
        array_for_each (inst, &other->insts)
            if (*inst == function->values.items[replacement_of(selector, theirs->value)].definition) return NULL;
        return *phi;
    }
    return NULL;
}

// The call that is all that a cold arm does, if it passes a few words in order and gets one value back for a phi.
static SassInst *rare_call(const SassSelector *selector, const SassBlock *arm, const SassBlock *other) {
    if (!arm->is_cold || arm->insts.count < 2 || other->insts.count != 1) return NULL;
    SassInst *call = arm->insts.items[arm->insts.count - 2];
    if (call->op != SASS_CALL || !call->callee->is_pure || !call->callee->is_compiled) return NULL;
    if (call->callee->source->signature.result_count != 1) return NULL;
    for (uint32_t i = 0; i + 2 < arm->insts.count; i++)
        if (arm->insts.items[i]->op != SASS_MOV) return NULL;
    sass_for_each_result (result, call)
        if (!sole_phi(selector, result, arm, other)) return NULL;
    unsigned reg = SASS_FIRST_ARGUMENT;
    sass_for_each_source (source, call)
        if (source->reg != reg++) return NULL;
    return call;
}

// Looks through an instruction that only loads an argument, or changes its sign.
static SassOperand detour_argument(const SassFunction *function, SassOperand argument) {
    const SassInst *inst = function->values.items[argument.value].definition;
    if (inst->op == SASS_MOV && inst->operand_count == 2) return inst->operands[1];
    if (inst->op != SASS_FADD && inst->op != SASS_DADD) return argument;
    const SassOperand *source = &inst->operands[inst->result_count], *last = &inst->operands[inst->operand_count - 1];
    if (inst->bits || source->width != inst->result_count || !sass_is_zero(*last) || !last->negate) return argument;
    unsigned part = argument.value - inst->operands->value;
    argument = source[part];
    argument.negate = source->negate && part + 1 == source->width;
    argument.absolute = source->absolute && part + 1 == source->width;
    return argument;
}

// Leaves the arm with a detour in the place of its call. That needs only a guard that always holds, for now.
static void make_detour(SassSelector *selector, SassBlock *arm, const SassBlock *other, SassInst *call) {
    SassFunction *function = selector->function;
    unsigned width = call->result_count;
    SassInst *detour = sass_new_inst(function, SASS_DETOUR, width, call->operand_count + 1 + width);
    SassOperand *guard = &detour->operands[call->operand_count];
    detour->callee = call->callee;
    detour->location = call->location;
    for (uint32_t i = width; i < call->operand_count; i++) {
        detour->operands[i] = detour_argument(function, call->operands[i]);
        detour->operands[i].slot = SASS_SLOT_FREE;
        detour->operands[i].width = 1;
    }
    *guard = sass_truth(true);
    guard->slot = SASS_SLOT_GUARD;
    for (unsigned i = 0; i < width; i++) {
        SassOperand *sources = sole_phi(selector, &call->operands[i], arm, other)->operands + 1;
        SassValue kept = sass_in_register(selector, sources[other->phi_index]).value, value = call->operands[i].value;
        detour->operands[i] = (SassOperand){value, SASS_REGISTER, SASS_SLOT_D, .width = i ? 0 : width};
        guard[1 + i] = (SassOperand){kept, SASS_REGISTER, SASS_SLOT_KEEP, .width = i ? 0 : width};
        sources[other->phi_index] = sources[arm->phi_index];
        function->values.items[value].definition = detour;
    }
    arm->insts.items[arm->insts.count - 2] = detour;
}

static bool is_worth_predicating(const SassSelector *selector, const SassBlock *head) {
    SassBlock *const *arms = head->successors.items;
    if (rare_call(selector, arms[0], arms[1]) || rare_call(selector, arms[1], arms[0])) return true;
    int room = head->is_divergent ? DIVERGENT_LIMIT : UNIFORM_LIMIT, bonus = 0;
    array_for_each (arm, &head->successors) {
        if ((*arm)->insts.count > DIVERGENT_LIMIT + LOAD_BONUS + 1) return false;
        for (uint32_t i = 0; i + 1 < (*arm)->insts.count; i++) {
            const SassInst *inst = (*arm)->insts.items[i];
            if (sass_is(inst, SASS_PINNED | SASS_ORDERED | SASS_CONVERGENT)) return false;
            unsigned unit = sass_ops[inst->op].unit;
            if (sass_has_effect(inst) && sass_operand(inst, SASS_SLOT_KEEP)) return false;
            if (unit == SASS_UNIT_FAR && inst->result_count) bonus = LOAD_BONUS;
            room -= unit == SASS_UNIT_SPECIAL || inst->op == SASS_DETOUR || (*arm)->is_cold ? SLOW_COST : 1;
        }
    }
    return room + bonus >= 0;
}

// `other` holds those instructions of the other arm that are not yet copied.
static void copy_arm(SassSelector *selector, SassBlock *arm, const SassBlock *other, SassOperand test) {
    SassFunction *function = selector->function;
    SassOperand inner = {0}, both = {0};
    for (uint32_t i = 0; i + 1 < arm->insts.count; i++) {
        SassInst *inst = arm->insts.items[i];
        SassOperand *guard = needs_guard(inst) ? sass_operand(inst, SASS_SLOT_GUARD) : NULL;
        if (guard) {
            if (guard->value != inner.value || guard->negate != inner.negate || !both.kind) {
                inner = *guard;
                both = inner.value || inner.negate ? sass_choose(selector, test, inner, sass_truth(false)) : test;
            }
            *guard = both;
            guard->slot = SASS_SLOT_GUARD;
        } else if (needs_guard(inst)) {
            SassInst *phi = inst->result_count == 1 ? sole_phi(selector, inst->operands, arm, other) : NULL;
            SassOperand keep = phi ? sass_in_register(selector, phi->operands[1 + other->phi_index]) : (SassOperand){0};
            if (phi) phi->operands[1 + other->phi_index] = phi->operands[1 + arm->phi_index];
            inst = sass_with_guard(function, inst, test, keep);
        }
        array_push(function->arena, &selector->block->insts, inst);
    }
    arm->insts.count = 0;
}

static void flatten(SassSelector *selector, SassBlock *head, SassBlock *join) {
    SassBlock *taken = head->successors.items[0], *skipped = head->successors.items[1];
    SassInst *branch = array_pop(&head->insts);
    SassOperand test = branch->operands[0];
    selector->location = branch->location;
    sass_enter_block(selector, head);
    for (unsigned side = 0; side < 2; side++) {
        SassBlock *arm = head->successors.items[side], *other = head->successors.items[!side];
        SassInst *call = rare_call(selector, arm, other);
        if (call) make_detour(selector, arm, other, call);
    }
    copy_arm(selector, skipped, taken, sass_negate(test));
    copy_arm(selector, taken, skipped, test);
    for (SassInst **phi = join->insts.items; (*phi)->op == SASS_PHI; phi++) {
        const SassOperand *sources = (*phi)->operands + 1;
        sass_set_phi_source(selector, *phi, taken->phi_index,
                            sass_choose(selector, test, sources[taken->phi_index], sources[skipped->phi_index]));
    }
    SASS_EMIT(selector, SASS_BRA);
    head->successors.items[0] = join;
    head->successors.count = 1;
    head->phi_index = taken->phi_index;
    head->is_divergent = false;
    join->predecessors.items[taken->phi_index] = head;
    join->predecessors.items[skipped->phi_index] = NULL;
}

// The block that branches to `arm` and to one other, if both then go to the same place.
static SassBlock *head_of(const SassBlock *arm) {
    SassBlock *head = arm->predecessors.count == 1 ? arm->predecessors.items[0] : NULL;
    if (!head || head->successors.count != 2 || sass_terminator(head)->op != SASS_BRA) return NULL;
    const SassBlock *other = head->successors.items[head->successors.items[0] == arm];
    return other->successors.count == 1 && other->successors.items[0] == arm->successors.items[0] ? head : NULL;
}

static void close_gaps(SassBlock *join) {
    uint32_t kept = 0, phi_count = sass_phi_count(join);
    for (uint32_t i = 0; i < join->predecessors.count; i++) {
        SassBlock *predecessor = join->predecessors.items[i];
        if (!predecessor) continue;
        for (uint32_t k = 0; k < phi_count; k++)
            join->insts.items[k]->operands[1 + kept] = join->insts.items[k]->operands[1 + i];
        predecessor->phi_index = kept;
        join->predecessors.items[kept++] = predecessor;
    }
    join->predecessors.count = kept;
    for (uint32_t k = 0; k < phi_count; k++) join->insts.items[k]->operand_count = 1 + kept;
}

// A phi with one source. If that is a value, the phi's uses take it at the end; otherwise it is loaded here.
static void resolve_phi(SassSelector *selector, const SassInst *phi) {
    SassOperand result = phi->operands[0], source = phi->operands[1];
    if (sass_has_value(&source))
        selector->replacements[result.value] = source.value;
    else if (result.kind == SASS_REGISTER)
        SASS_EMIT(selector, SASS_MOV, .d = result, .b = source);
    else
        SASS_EMIT(selector, SASS_PLOP3, SASS_PREDICATE_TABLE(SASS_A), .p = result, .x = source, .y = source,
                  .z = source);
}

static void absorb(SassSelector *selector, SassBlock *join) {
    SassBlock *head = join->predecessors.items[0];
    head->insts.count--;
    sass_enter_block(selector, head);
    array_for_each (inst, &join->insts) {
        if ((*inst)->op == SASS_PHI)
            resolve_phi(selector, *inst);
        else
            array_push(selector->function->arena, &head->insts, *inst);
    }
    head->successors = join->successors;
    head->phi_index = join->phi_index;
    head->is_divergent = join->is_divergent;
    array_for_each (successor, &head->successors)
        (*successor)->predecessors.items[head->successors.count == 1 ? head->phi_index : 0] = head;
    join->insts.count = 0;
}

static void replace_values(const SassSelector *selector) {
    array_for_each (block, &selector->function->blocks)
        array_for_each (inst, &(*block)->insts)
            sass_for_each_source (source, *inst)
                if (sass_has_value(source)) source->value = replacement_of(selector, source->value);
}

void sass_predicate(SassSelector *selector) {
    SassFunction *function = selector->function;
    uint32_t value_count = function->values.count, kept = 0;
    array_for_each (each, &function->blocks) {
        SassBlock *join = *each;
        bool changed = false;
        for (uint32_t i = 0; i < join->predecessors.count && join->predecessors.count > 1; i++)
            for (SassBlock *arm = join->predecessors.items[i];
                 arm && (arm = head_of(arm)) && is_worth_predicating(selector, arm);) {
                flatten(selector, arm, join);
                changed = true;
            }
        if (!changed) continue;
        if (!selector->replaceable) selector->replacements = arena_new_array(function->arena, SassValue, value_count);
        selector->replaceable = value_count;
        close_gaps(join);
        if (join->predecessors.count == 1) absorb(selector, join);
    }
    if (!selector->replaceable) return;
    array_for_each (block, &function->blocks)
        if ((*block)->insts.count) function->blocks.items[kept++] = *block;
    function->blocks.count = kept;
    replace_values(selector);
}
