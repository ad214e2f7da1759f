// Turns variables into SSA values (Cytron and others, "Efficiently computing static single assignment form"). Phis go
// on the iterated dominance frontier of a variable's sets. Exact liveness would be quadratic, so it is sought only for
// a bounded number of steps: that prunes the many short-lived variables, and the unused phis of the rest die later.
#include "ir/draft.h"

enum { LIVENESS_STEPS_PER_ACCESS = 16 };

// Many short lists in one array. A list is named by the index of its first link, and 0 is empty.
typedef struct {
    uint32_t item, next;
} Link;

typedef struct {
    IrValue value;
    IrBlockId block; // that set it
    uint32_t older;
} Definition;

typedef struct {
    IrBuilder *builder;
    const DraftFlow *flow;
    Arena *arena;
    Array(Link) links;
    uint32_t *frontiers, *block_accesses, *block_phis; // lists, by block
    uint32_t *sets, *gets;                             // lists of blocks, by variable
    IrVariable *is_set, *is_live, *has_phi;            // by block: the variable being placed, if so
    IndexArray stack;
    IndexArray phi_variables; // by phi, counted from `first_phi`
    IrValue first_phi;
    Array(Definition) definitions;
    uint32_t *newest; // by variable
} Construction;

static void prepend(Construction *self, uint32_t *list, uint32_t item) {
    array_push(self->arena, &self->links, (Link){item, *list});
    *list = self->links.count - 1;
}

#define FOR_EACH_LINK(link, self, list)                                                                                \
    for (Link link = (self)->links.items[list]; link.item; link = (self)->links.items[link.next])

static IrBlockId dominator(const Construction *self, IrBlockId block) {
    return draft_block(self->builder, block)->dominators.parent;
}

static bool dominates(const Construction *self, IrBlockId above, IrBlockId below) {
    const DraftFlow *flow = self->flow;
    return flow->tree_first[above] <= flow->tree_first[below] && flow->tree_first[below] < flow->tree_end[above];
}

static void find_frontiers(Construction *self) {
    for (uint32_t i = 2; i < self->flow->order.count; i++) {
        IrBlockId block = self->flow->order.items[i];
        array_for_each (from, &draft_block(self->builder, block)->predecessors) {
            for (IrBlockId runner = *from; runner != dominator(self, block); runner = dominator(self, runner)) {
                if (self->links.items[self->frontiers[runner]].item == block) break;
                prepend(self, &self->frontiers[runner], block);
            }
        }
    }
}

// Marks the blocks on whose entry the variable is live. False if that would take too long.
static bool find_liveness(Construction *self, IrVariable variable, uint32_t steps) {
    self->stack.count = 0;
    FOR_EACH_LINK (get, self, self->gets[variable]) {
        array_push(self->arena, &self->stack, get.item);
        self->is_live[get.item] = variable;
        steps += LIVENESS_STEPS_PER_ACCESS;
    }
    while (self->stack.count) {
        IrBlockId block = array_pop(&self->stack);
        array_for_each (from, &draft_block(self->builder, block)->predecessors) {
            if (!steps--) return false;
            if (self->is_live[*from] == variable || self->is_set[*from] == variable) continue;
            self->is_live[*from] = variable;
            array_push(self->arena, &self->stack, *from);
        }
    }
    return true;
}

// A block that sets the variable and strictly dominates all its gets, or else 0. No phi outside it can matter.
static IrBlockId find_scope(const Construction *self, IrVariable variable) {
    IrBlockId first = 0;
    FOR_EACH_LINK (set, self, self->sets[variable])
        if (!first || self->flow->position[set.item] < self->flow->position[first]) first = set.item;
    FOR_EACH_LINK (get, self, self->gets[variable])
        if (get.item == first || !dominates(self, first, get.item)) return 0;
    return first;
}

static void place_phis(Construction *self, IrVariable variable) {
    IrBuilder *builder = self->builder;
    uint32_t steps = 0;
    FOR_EACH_LINK (set, self, self->sets[variable]) {
        self->is_set[set.item] = variable;
        steps += LIVENESS_STEPS_PER_ACCESS;
    }
    bool knows_liveness = find_liveness(self, variable, steps);
    IrBlockId scope = knows_liveness ? 0 : find_scope(self, variable);
    self->stack.count = 0;
    FOR_EACH_LINK (set, self, self->sets[variable]) array_push(self->arena, &self->stack, set.item);
    while (self->stack.count) {
        uint32_t frontier = self->frontiers[array_pop(&self->stack)];
        FOR_EACH_LINK (link, self, frontier) {
            IrBlockId block = link.item;
            builder->module->context->work++;
            if (self->has_phi[block] == variable || (knows_liveness && self->is_live[block] != variable)) continue;
            if (scope && (block == scope || !dominates(self, scope, block))) continue;
            self->has_phi[block] = variable;
            IrType type = builder->draft->variables.items[variable].type;
            IrValue phi = draft_add_phi(builder, block, type, draft_block(builder, block)->predecessors.count);
            prepend(self, &self->block_phis[block], phi);
            array_push(self->arena, &self->phi_variables, variable);
            if (self->is_set[block] != variable) array_push(self->arena, &self->stack, block);
        }
    }
}

static void define(Construction *self, IrVariable variable, IrValue value, IrBlockId block) {
    array_push(self->arena, &self->definitions, (Definition){value, block, self->newest[variable]});
    self->newest[variable] = self->definitions.count - 1;
}

// Blocks are visited in preorder of the dominator tree, so a definition that does not reach this one reaches no later
// one.
static IrValue value_in(Construction *self, IrVariable variable, IrBlockId block) {
    for (uint32_t *newest = &self->newest[variable]; *newest; *newest = self->definitions.items[*newest].older)
        if (dominates(self, self->definitions.items[*newest].block, block))
            return self->definitions.items[*newest].value;
    return ir_undefined(self->builder, self->builder->draft->variables.items[variable].type);
}

static void rename_in(Construction *self, IrBlockId block) {
    IrBuilder *builder = self->builder;
    FOR_EACH_LINK (phi, self, self->block_phis[block])
        define(self, self->phi_variables.items[phi.item - self->first_phi], phi.item, block);
    FOR_EACH_LINK (access, self, self->block_accesses[block]) {
        IrInst inst = *ir_built(builder, access.item);
        if (inst.op == IR_GET) draft_replace(builder, access.item, value_in(self, inst.detail, block));
    }
    FOR_EACH_LINK (access, self, self->block_accesses[block]) {
        const IrInst *inst = ir_built(builder, access.item);
        if (inst->op == IR_SET) define(self, inst->detail, inst->operands[0], block);
    }
    IrList successors = draft_successors(builder, block);
    if (successors.count != 1) return;
    FOR_EACH_LINK (phi, self, self->block_phis[successors.items[0]]) {
        IrValue value = value_in(self, self->phi_variables.items[phi.item - self->first_phi], block);
        draft_operands(builder, phi.item)[self->flow->index_in_successor[block]] = value;
    }
}

void draft_construct_ssa(IrBuilder *builder, const DraftFlow *flow) {
    IrDraft *draft = builder->draft;
    Construction self = {builder, flow, draft->arena, .first_phi = builder->body.insts.count};
    uint32_t **by_block[] = {&self.frontiers, &self.block_accesses, &self.block_phis,
                             &self.is_set,    &self.is_live,        &self.has_phi};
    uint32_t **by_variable[] = {&self.sets, &self.gets, &self.newest};
    for (size_t i = 0; i < COUNT_OF(by_block); i++)
        *by_block[i] = arena_new_array(self.arena, uint32_t, draft->blocks.count);
    for (size_t i = 0; i < COUNT_OF(by_variable); i++)
        *by_variable[i] = arena_new_array(self.arena, uint32_t, draft->variables.count);
    array_extend(self.arena, &self.links, 1);
    array_extend(self.arena, &self.definitions, 1);

    for (uint32_t i = draft->accesses.count; i--;) {
        const IrInst *inst = ir_built(builder, draft->accesses.items[i]);
        if (!flow->position[inst->block]) continue;
        prepend(&self, &self.block_accesses[inst->block], draft->accesses.items[i]);
        prepend(&self, inst->op == IR_GET ? &self.gets[inst->detail] : &self.sets[inst->detail], inst->block);
    }
    find_frontiers(&self);
    for (IrVariable variable = 1; variable < draft->variables.count; variable++)
        if (self.gets[variable] && self.sets[variable]) place_phis(&self, variable);

    IrBlockId *preorder = arena_new_array(self.arena, IrBlockId, flow->order.count);
    for (uint32_t i = 1; i < flow->order.count; i++)
        preorder[flow->tree_first[flow->order.items[i]]] = flow->order.items[i];
    for (uint32_t i = 1; i < flow->order.count; i++) rename_in(&self, preorder[i]);
}
