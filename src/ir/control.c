// Blocks, edges and variables of a draft. Every way out of a branch or switch is a new block, so no edge is critical.
#include "ir/fold.h"
#include <stdlib.h>

enum { MOST_CASES_AS_BRANCHES = 4 }; // which, unlike a switch, can become selects

static const DraftAncestry *ancestry(const IrBuilder *builder, IrBlockId block) {
    return &draft_block(builder, block)->dominators;
}

void draft_set_dominator(IrBuilder *builder, IrBlockId block, IrBlockId dominator) {
    const DraftAncestry *parent = ancestry(builder, dominator), *skipped = ancestry(builder, parent->skip);
    bool joins = parent->depth - skipped->depth == skipped->depth - ancestry(builder, skipped->skip)->depth;
    draft_block(builder, block)->dominators =
        (DraftAncestry){dominator, joins ? skipped->skip : dominator, parent->depth + 1};
}

static IrBlockId ancestor_at(const IrBuilder *builder, IrBlockId block, uint32_t depth) {
    for (const DraftAncestry *node; (node = ancestry(builder, block))->depth > depth;)
        block = ancestry(builder, node->skip)->depth >= depth ? node->skip : node->parent;
    return block;
}

IrBlockId draft_common_dominator(const IrBuilder *builder, IrBlockId a, IrBlockId b) {
    a = ancestor_at(builder, a, ancestry(builder, b)->depth);
    b = ancestor_at(builder, b, ancestry(builder, a)->depth);
    while (a != b) {
        const DraftAncestry *above_a = ancestry(builder, a), *above_b = ancestry(builder, b);
        bool may_skip = above_a->skip != above_b->skip;
        a = may_skip ? above_a->skip : above_a->parent;
        b = may_skip ? above_b->skip : above_b->parent;
    }
    return a;
}

bool draft_dominates(const IrBuilder *builder, IrBlockId above, IrBlockId below) {
    if (!above || above == below) return true;
    uint32_t depth = ancestry(builder, above)->depth;
    return depth && ancestor_at(builder, below, depth) == above;
}

IrBlockId ir_new_block(IrBuilder *builder) {
    array_extend(builder->draft->arena, &builder->draft->blocks, 1);
    return builder->draft->blocks.count - 1;
}

void ir_enter_block(IrBuilder *builder, IrBlockId block) {
    ir_jump(builder, block);
    builder->block = builder->draft->last_active = block;
    if (!builder->draft->in_order) return;
    const IndexArray *predecessors = &draft_block(builder, block)->predecessors;
    IrBlockId dominator = predecessors->count ? predecessors->items[0] : 0;
    for (uint32_t i = 1; i < predecessors->count; i++)
        dominator = draft_common_dominator(builder, dominator, predecessors->items[i]);
    draft_set_dominator(builder, block, dominator);
}

void draft_resume(IrBuilder *builder, IrBlockId block) {
    builder->block = block;
    // Another block may have displaced what this one set, and a get would then see the value on entry.
    if (block != builder->draft->last_active && draft_block(builder, block)->has_sets)
        ir_enter_block(builder, ir_new_block(builder));
    builder->draft->last_active = builder->block;
}

bool ir_is_reached(const IrBuilder *builder, IrBlockId block) {
    return draft_block(builder, block)->predecessors.count;
}
void ir_hint_loop(IrBuilder *builder, IrBlockId header, IrLoopHint hint) { draft_block(builder, header)->hint = hint; }

void draft_terminate(IrBuilder *builder, IrInst inst, const IrBlockId *targets, uint32_t count) {
    IrDraft *draft = builder->draft;
    IrBlockId from = builder->block;
    if (!from) return;
    DraftBlock *block = draft_block(builder, from);
    block->terminator = draft_append(builder, &inst, from);
    block->successor_start = draft->edges.count;
    block->successor_count = count;
    array_append(draft->arena, &draft->edges, targets, count);
    for (uint32_t i = 0; i < count; i++)
        array_push(draft->arena, &draft_block(builder, targets[i])->predecessors, from);
    builder->block = 0;
}

void ir_jump(IrBuilder *builder, IrBlockId target) { draft_terminate(builder, (IrInst){.op = IR_JUMP}, &target, 1); }
void ir_stop(IrBuilder *builder, IrOp op) { draft_terminate(builder, (IrInst){.op = (uint8_t)op}, NULL, 0); }

void ir_return(IrBuilder *builder, const IrValue *results, uint32_t count) {
    IrInst inst = {.op = IR_RETURN};
    draft_set_operands(builder, &inst, results, count);
    draft_terminate(builder, inst, NULL, 0);
}

static IrBlockId fork_into(IrBuilder *builder, IrInst inst, uint32_t ways) {
    IrDraft *draft = builder->draft;
    IrBlockId from = builder->block, first = draft->blocks.count, pair[2];
    IrBlockId *targets = ways == 2 ? pair : arena_new_array(draft->arena, IrBlockId, ways);
    array_extend(draft->arena, &draft->blocks, ways);
    for (uint32_t i = 0; i < ways; i++) {
        targets[i] = first + i;
        if (draft->in_order) draft_set_dominator(builder, first + i, from);
    }
    draft_terminate(builder, inst, targets, ways);
    return first;
}

IrBlockId draft_fork_branch(IrBuilder *builder, IrValue condition, unsigned flags) {
    IrInst inst = {.op = IR_BRANCH, .count = 1, .flags = (uint16_t)flags, .operands = {condition}};
    IrBlockId first = fork_into(builder, inst, 2);
    if (builder->draft->in_order) draft_record_branch(builder, condition, first);
    return first;
}

static void connect(IrBuilder *builder, IrBlockId first, const IrBlockId *targets, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        builder->block = first + i;
        ir_jump(builder, targets[i]);
    }
}

void ir_branch(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false, unsigned flags) {
    int outcome = if_true == if_false ? 1 : draft_outcome(builder, condition);
    if (outcome >= 0 || !builder->block)
        ir_jump(builder, outcome ? if_true : if_false);
    else
        connect(builder, draft_fork_branch(builder, condition, flags), (IrBlockId[]){if_true, if_false}, 2);
}

IrBlockId draft_fork_switch(IrBuilder *builder, IrValue value, const IrCase *cases, uint32_t case_count,
                            uint32_t ways) {
    IrInst inst = {.op = IR_SWITCH, .count = 1, .operands = {value, 0, builder->body.cases.count}};
    array_push(builder->draft->arena, &builder->body.cases, (IrCase){.successor = case_count});
    array_append(builder->draft->arena, &builder->body.cases, cases, case_count);
    return fork_into(builder, inst, ways);
}

uint32_t draft_find_case(const IrCase *cases, uint32_t count, uint64_t value) {
    for (uint32_t low = 0; low < count;) {
        uint32_t middle = low + (count - low) / 2;
        if (cases[middle].value == value) return cases[middle].successor;
        if (cases[middle].value < value)
            low = middle + 1;
        else
            count = middle;
    }
    return 0;
}

static int compare_cases(const void *a, const void *b) {
    uint64_t left = ((const IrCase *)a)->value, right = ((const IrCase *)b)->value;
    return (left > right) - (left < right);
}

void ir_switch(IrBuilder *builder, IrValue value, IrBlockId otherwise, const IrCase *cases, uint32_t count) {
    if (!builder->block) return;
    Arena *arena = builder->draft->arena;
    IrType type = ir_type_of(builder, value);
    Array(IrCase) kept = {0};
    IndexArray targets = {0};
    Map ways = {0};
    array_push(arena, &targets, otherwise);
    for (uint32_t i = 0; i < count; i++) {
        if (cases[i].successor == otherwise) continue;
        uint64_t *way = map_slot(arena, &ways, cases[i].successor);
        if (!*way) {
            *way = targets.count;
            array_push(arena, &targets, cases[i].successor);
        }
        array_push(arena, &kept, (IrCase){bits_truncate(cases[i].value, ir_type_bits(type)), (uint32_t)*way});
    }
    if (kept.count) qsort(kept.items, kept.count, sizeof(IrCase), compare_cases);
    value = ir_resize(builder, MAX(type, IR_I32), value, false);

    uint64_t constant = 0;
    if (!kept.count || fold_constant(builder, value, &constant)) {
        ir_jump(builder, targets.items[draft_find_case(kept.items, kept.count, constant)]);
    } else if (kept.count <= MOST_CASES_AS_BRANCHES) {
        array_for_each (tested, &kept) {
            IrValue wanted = ir_constant(builder, ir_type_of(builder, value), tested->value);
            IrBlockId next = ir_new_block(builder);
            ir_branch(builder, ir_compare(builder, IR_EQUAL, value, wanted), targets.items[tested->successor], next, 0);
            if (ir_is_reached(builder, next)) ir_enter_block(builder, next);
        }
        ir_jump(builder, otherwise);
    } else {
        IrBlockId first = draft_fork_switch(builder, value, kept.items, kept.count, targets.count);
        connect(builder, first, targets.items, targets.count);
    }
}

IrVariable ir_new_variable(IrBuilder *builder, IrType type) {
    array_push(builder->draft->arena, &builder->draft->variables, (DraftVariable){type});
    return builder->draft->variables.count - 1;
}

// In order, the last value holds if its block dominates this one and no back edge can bring a newer one.
static bool is_current(const IrBuilder *builder, const DraftVariable *variable) {
    IrBlockId current = draft_current(builder);
    if (variable->block == current) return true;
    if (!builder->draft->in_order || !variable->block) return false;
    return ancestry(builder, variable->block)->depth >= ancestry(builder, builder->draft->open_header)->depth &&
           draft_dominates(builder, variable->block, current);
}

IrValue ir_get(IrBuilder *builder, IrVariable id) {
    IrDraft *draft = builder->draft;
    DraftVariable *variable = &draft->variables.items[id];
    if (is_current(builder, variable)) return variable->value;
    if (!builder->block || (builder->block == DRAFT_ENTRY && !variable->block))
        return ir_undefined(builder, variable->type);
    IrInst get = {.op = IR_GET, .type = (uint8_t)variable->type, .detail = id};
    *variable = (DraftVariable){variable->type, builder->block, draft_append(builder, &get, builder->block)};
    array_push(draft->arena, &draft->accesses, variable->value);
    draft->has_gets = true;
    return variable->value;
}

void ir_set(IrBuilder *builder, IrVariable id, IrValue value) {
    IrDraft *draft = builder->draft;
    DraftVariable *variable = &draft->variables.items[id];
    if (!builder->block) return;
    ENSURE(builder->module->context, ir_type_of(builder, value) == variable->type);
    if (variable->block != builder->block || !variable->set) {
        IrInst set = {.op = IR_SET, .count = 1, .detail = id};
        variable->set = draft_append(builder, &set, builder->block);
        array_push(draft->arena, &draft->accesses, variable->set);
        draft_block(builder, builder->block)->has_sets = true;
    }
    ir_built(builder, variable->set)->operands[0] = variable->value = value;
    variable->block = builder->block;
}
