// Turns a draft into a finished function: shapes its control flow, builds SSA, finds what is live by marking from the
// instructions with effects, and writes only that, in order, over the function's old body.
#include "ir/draft.h"

typedef struct {
    IrBuilder *builder;
    IrFunction *function;
    Arena *arena;
    DraftFlow flow;
    uint32_t *uses;                      // by draft value: 0 if dead, and otherwise one more than its uses
    IrValue *numbers;                    // by draft value
    uint32_t *phi_counts, *other_counts; // by finished block; block 0 holds the floating values
} Finisher;

static bool is_needed(const Finisher *self, const IrInst *inst) {
    if (ir_op_is(inst->op, IR_PURE) || !self->flow.position[inst->block]) return false;
    return ir_op_is(inst->op, IR_TERMINATOR) || (ir_effects(self->builder->module, inst) & ~(unsigned)IR_EFFECT_READS);
}

// One sweep from the end finds nearly everything, since operands come before their users. The rest, which loops and
// variables cause, go on a stack.
static void mark_live(Finisher *self) {
    IrBuilder *builder = self->builder;
    IndexArray stack = {0};
    for (IrValue sweep = builder->body.insts.count - 1; sweep; sweep--) {
        if (!self->uses[sweep]) {
            if (!is_needed(self, ir_built(builder, sweep))) continue;
            self->uses[sweep] = 1;
        }
        for (IrValue value = sweep; value; value = stack.count ? array_pop(&stack) : 0) {
            const IrInst *inst = ir_built(builder, value);
            (inst->op == IR_PHI ? self->phi_counts : self->other_counts)[self->flow.position[inst->block]]++;
            IrValue *operands = draft_operands(builder, value);
            for (uint32_t i = 0, count = ir_operands(&builder->body, inst).count; i < count; i++) {
                if (ir_built(builder, operands[i])->op == IR_COPY) operands[i] = draft_resolve(builder, operands[i]);
                if (self->uses[operands[i]]++) continue;
                self->uses[operands[i]]++;
                if (operands[i] > sweep) array_push(builder->draft->arena, &stack, operands[i]);
            }
        }
    }
}

static uint32_t write_block_list(Finisher *self, const IrBlockId *blocks, uint32_t count) {
    IndexArray *lists = &self->function->lists;
    uint32_t start = lists->count;
    for (uint32_t i = 0; i < count; i++) array_push(self->arena, lists, self->flow.position[blocks[i]]);
    return start;
}

static IrLoopId write_loop(Finisher *self, IrBlockId header) {
    IrFunction *function = self->function;
    const DraftFlow *flow = &self->flow;
    IrLoop loop = {flow->position[header], flow->position[header] + flow->size[header]};
    loop.parent = ir_block(function, flow->position[flow->parent[header]])->loop;
    loop.depth = ir_loop(function, loop.parent)->depth + 1;
    loop.height = 1;
    loop.hint = draft_block(self->builder, header)->hint;
    array_push(self->arena, &function->loops, loop);
    return function->loops.count - 1;
}

// Returns the number of values.
static uint32_t write_blocks(Finisher *self) {
    IrFunction *function = self->function;
    const DraftFlow *flow = &self->flow;
    function->blocks.count = function->loops.count = function->lists.count = 0;
    array_extend(self->arena, &function->blocks, flow->order.count);
    array_extend(self->arena, &function->loops, 1);
    array_reserve(self->arena, &function->lists, self->builder->draft->edges.count * 2 + 1);
    IrValue next = 1 + self->other_counts[0];
    *ir_block(function, 0) = (IrBlock){1, next};
    ir_for_each_block (id, function) {
        IrBlockId old = flow->order.items[id];
        const DraftBlock *draft = draft_block(self->builder, old);
        IrBlock *block = ir_block(function, id);
        block->first = next;
        block->end = next += self->phi_counts[id] + self->other_counts[id];
        block->predecessor_count = draft->predecessors.count;
        block->predecessor_start = write_block_list(self, draft->predecessors.items, draft->predecessors.count);
        block->successor_count = draft->successor_count;
        block->successor_start =
            write_block_list(self, draft_successors(self->builder, old).items, draft->successor_count);
        block->index_in_successor = flow->index_in_successor[old];
        block->dominator = flow->position[draft->dominators.parent];
        block->tree_first = flow->tree_first[old];
        block->tree_end = flow->tree_end[old];
        block->loop = flow->header[old] == old ? write_loop(self, old)
                                               : ir_block(function, flow->position[flow->header[old]])->loop;
    }
    for (IrLoopId id = function->loops.count - 1; id; id--) {
        IrLoop *parent = ir_loop(function, ir_loop(function, id)->parent);
        parent->height = MAX(parent->height, ir_loop(function, id)->height + 1);
    }
    return next;
}

// The two counts of each block become the next places for its phis and for its other instructions.
static void number_values(Finisher *self) {
    const IrFunction *function = self->function;
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        self->other_counts[block] = ir_block(function, block)->first + self->phi_counts[block];
        self->phi_counts[block] = ir_block(function, block)->first;
    }
    for (IrValue value = 1; value < self->builder->body.insts.count; value++) {
        if (!self->uses[value]) continue;
        const IrInst *inst = ir_built(self->builder, value);
        IrBlockId block = self->flow.position[inst->block];
        if (ir_op_is(inst->op, IR_TERMINATOR))
            self->numbers[value] = ir_block(function, block)->end - 1;
        else
            self->numbers[value] = (inst->op == IR_PHI ? self->phi_counts : self->other_counts)[block]++;
    }
}

static void write_inst(Finisher *self, IrValue value) {
    IrFunction *function = self->function;
    const IrFunction *body = &self->builder->body;
    const IrInst *old = ir_inst(body, value);
    IrInst *inst = ir_inst(function, self->numbers[value]);
    function->use_counts.items[self->numbers[value]] = self->uses[value] - 1;
    *inst = *old;
    inst->block = self->flow.position[old->block];
    if (old->count == IR_OPERAND_LIST) {
        inst->list_start = function->lists.count;
        ir_for_each_operand (operand, body, old) array_push(self->arena, &function->lists, self->numbers[*operand]);
    } else {
        for (unsigned i = 0; i < old->count; i++) inst->operands[i] = self->numbers[old->operands[i]];
    }
    if (old->op == IR_SLOT) {
        inst->detail = function->slots.count;
        array_push(self->arena, &function->slots, body->slots.items[old->detail]);
    } else if (old->op == IR_SWITCH) {
        const IrCase *cases = body->cases.items + old->detail;
        inst->detail = function->cases.count;
        array_append(self->arena, &function->cases, cases, cases->successor + 1);
    }
}

static void write_insts(Finisher *self, uint32_t count) {
    IrFunction *function = self->function;
    array_reserve(self->arena, &function->insts, count);
    array_reserve(self->arena, &function->use_counts, count);
    function->insts.count = function->use_counts.count = count;
    function->insts.items[0] = (IrInst){0};
    function->use_counts.items[0] = 0;
    function->slots.count = function->cases.count = 0;
    array_extend(self->arena, &function->slots, 1);
    for (IrValue value = 1; value < self->builder->body.insts.count; value++)
        if (self->uses[value]) write_inst(self, value);
}

static void close_open_blocks(IrBuilder *builder) {
    for (IrBlockId block = DRAFT_ENTRY; block < builder->draft->blocks.count; block++) {
        if (draft_block(builder, block)->terminator || (block != DRAFT_ENTRY && !ir_is_reached(builder, block)))
            continue;
        builder->block = block;
        ir_stop(builder, IR_UNREACHABLE);
    }
    builder->block = 0;
}

void ir_builder_finish(IrBuilder *builder) {
    IrDraft *draft = builder->draft;
    Context *context = builder->module->context;
    close_open_blocks(builder);
    Finisher self = {builder, builder->function, &context->arena, draft_shape_flow(builder)};
    if (draft->has_gets) draft_construct_ssa(builder, &self.flow);
    array_discard(draft->arena, &draft->values);

    uint32_t count = builder->body.insts.count;
    context->work += count;
    self.uses = arena_new_array(draft->arena, uint32_t, count);
    self.numbers = arena_new_array(draft->arena, IrValue, count);
    self.phi_counts = arena_new_array(draft->arena, uint32_t, self.flow.order.count);
    self.other_counts = arena_new_array(draft->arena, uint32_t, self.flow.order.count);
    mark_live(&self);
    uint32_t live_count = write_blocks(&self);
    number_values(&self);
    write_insts(&self, live_count);
    if (context->options->verify_ir) ir_verify(builder->module, builder->function, "building");
    arena_release(draft->arena, draft->mark);
}
