// Makes control flow reducible without copying code. Every edge to an entry of a cycle with several entries goes to
// one new header instead, which switches on a variable that says where the edge was going. One sweep treats
// all the cycles that are apart from each other, so only nested ones need several.
#include "ir/draft.h"

// The new paths would break the dominance of values over their uses, so values cross blocks in variables instead.
static void demote_values(IrBuilder *builder) {
    IrDraft *draft = builder->draft;
    uint32_t count = builder->body.insts.count;
    IrVariable *variables = arena_new_array(draft->arena, IrVariable, count);
    for (IrValue user = 1; user < count; user++) {
        IrBlockId block = ir_built(builder, user)->block;
        for (uint32_t i = 0; i < ir_operands(&builder->body, ir_built(builder, user)).count; i++) {
            IrValue value = draft_operands(builder, user)[i];
            IrInst definition = *ir_built(builder, value);
            if (!definition.block || definition.block == block) continue;
            if (!variables[value]) {
                variables[value] = ir_new_variable(builder, (IrType)definition.type);
                builder->block = definition.block;
                ir_set(builder, variables[value], value);
            }
            IrInst get = {.op = IR_GET, .type = definition.type, .detail = variables[value]};
            IrValue got = draft_append(builder, &get, block);
            array_push(draft->arena, &draft->accesses, got);
            draft_operands(builder, user)[i] = got;
        }
    }
    builder->block = 0;
    draft->has_gets = draft->is_demoted = true;
}

typedef struct {
    IrBuilder *builder;
    const uint32_t *position;
    uint32_t block_count; // before the sweep
    IrBlockId *leads_to;  // by block: the target whose search has found it
    IrBlockId *cycle_of;  // and the target whose cycle it is in
    IndexArray found;
} Sweep;

// Marks what reaches `target` among the blocks after position `floor`. False if an earlier search has been there, and
// may have changed them.
static bool search_backwards(Sweep *self, IrBlockId target, uint32_t floor) {
    self->found.count = 0;
    array_push(self->builder->draft->arena, &self->found, target);
    self->leads_to[target] = target;
    for (uint32_t i = 0; i < self->found.count; i++) {
        array_for_each (from, &draft_block(self->builder, self->found.items[i])->predecessors) {
            if (self->position[*from] <= floor || self->leads_to[*from] == target) continue;
            if (self->leads_to[*from]) return false;
            self->leads_to[*from] = target;
            array_push(self->builder->draft->arena, &self->found, *from);
        }
    }
    return true;
}

// Lists those of the marked blocks that `target` reaches in turn.
static void find_cycle(Sweep *self, IrBlockId target) {
    self->found.count = 1;
    self->cycle_of[target] = target;
    for (uint32_t i = 0; i < self->found.count; i++) {
        IrList successors = draft_successors(self->builder, self->found.items[i]);
        for (const IrBlockId *next = successors.items; next < successors.items + successors.count; next++) {
            if (*next >= self->block_count || self->leads_to[*next] != target || self->cycle_of[*next]) continue;
            self->cycle_of[*next] = target;
            array_push(self->builder->draft->arena, &self->found, *next);
        }
    }
}

static void make_single_entry(const Sweep *self, IrBlockId target) {
    IrBuilder *builder = self->builder;
    IrBlockId header = ir_new_block(builder);
    IrVariable destination = ir_new_variable(builder, IR_I32);
    Array(IrCase) entries = {0};
    array_for_each (block, &self->found) {
        IndexArray predecessors = draft_block(builder, *block)->predecessors;
        bool is_entry = false;
        array_for_each (from, &predecessors) is_entry |= self->cycle_of[*from] != target;
        if (!is_entry) continue;
        draft_block(builder, *block)->predecessors = (IndexArray){0};
        array_for_each (from, &predecessors) { // each ends in a jump, which the new one replaces
            ir_built(builder, draft_block(builder, *from)->terminator)->op = IR_NOP;
            builder->block = *from;
            ir_set(builder, destination, ir_constant(builder, IR_I32, entries.count));
            ir_jump(builder, header);
        }
        array_push(builder->draft->arena, &entries, (IrCase){entries.count, *block});
    }
    ENSURE(builder->module->context, entries.count > 1);
    ir_enter_block(builder, header);
    ir_switch(builder, ir_get(builder, destination), entries.items[0].successor, entries.items + 1, entries.count - 1);
}

// The source of an edge that closes a cycle at `target` which has other entries too, or 0.
static IrBlockId find_closing_edge(const IrBuilder *builder, const uint32_t *position, IrBlockId target) {
    array_for_each (from, &draft_block(builder, target)->predecessors)
        if (position[*from] >= position[target] && !draft_dominates(builder, target, *from)) return *from;
    return 0;
}

bool draft_make_single_entries(IrBuilder *builder, const DraftFlow *flow) {
    IrDraft *draft = builder->draft;
    Sweep self = {builder, flow->position, draft->blocks.count};
    for (uint32_t i = 2; i < flow->order.count; i++) {
        IrBlockId target = flow->order.items[i];
        IrBlockId source =
            self.leads_to && self.leads_to[target] ? 0 : find_closing_edge(builder, flow->position, target);
        if (!source) continue;
        if (!draft->is_demoted) demote_values(builder);
        if (!self.leads_to) {
            self.leads_to = arena_new_array(draft->arena, IrBlockId, self.block_count);
            self.cycle_of = arena_new_array(draft->arena, IrBlockId, self.block_count);
        }
        if (!search_backwards(&self, target, flow->position[draft_common_dominator(builder, source, target)])) continue;
        find_cycle(&self, target);
        make_single_entry(&self, target);
    }
    return self.leads_to;
}
