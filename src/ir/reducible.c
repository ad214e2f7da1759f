// Makes control flow reducible without copying code. Every edge to an entry of a cycle with several entries goes to
// one new header instead, which switches on a variable that says where the edge was going.
#include "ir/draft.h"

// The new paths would break the dominance of values over their uses, so values cross blocks in variables instead.
void draft_demote_values(IrBuilder *builder) {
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
    draft->has_gets = true;
}

enum { FORWARD = 1, BACKWARD = 2, IN_CYCLE = FORWARD | BACKWARD };

// Marks what `start` reaches in one direction, among the blocks after position `floor`.
static void mark_reach(IrBuilder *builder, const uint32_t *position, uint32_t floor, IrBlockId start, uint8_t direction,
                       uint8_t *marks) {
    IndexArray stack = {0};
    array_push(builder->draft->arena, &stack, start);
    while (stack.count) {
        IrBlockId block = array_pop(&stack);
        if (position[block] <= floor || (marks[block] & direction)) continue;
        marks[block] |= direction;
        const IndexArray *before = &draft_block(builder, block)->predecessors;
        IrList next = direction == FORWARD ? draft_successors(builder, block) : (IrList){before->items, before->count};
        array_append(builder->draft->arena, &stack, next.items, next.count);
    }
}

void draft_make_single_entry(IrBuilder *builder, const uint32_t *position, IrBlockId source, IrBlockId target) {
    IrDraft *draft = builder->draft;
    uint32_t count = draft->blocks.count, floor = position[draft_common_dominator(builder, source, target)];
    uint8_t *marks = arena_new_array(draft->arena, uint8_t, count);
    mark_reach(builder, position, floor, target, FORWARD, marks);
    mark_reach(builder, position, floor, target, BACKWARD, marks);

    IrBlockId header = ir_new_block(builder);
    IrVariable destination = ir_new_variable(builder, IR_I32);
    Array(IrCase) entries = {0};
    for (IrBlockId block = 1; block < count; block++) {
        IndexArray predecessors = draft_block(builder, block)->predecessors;
        bool is_entry = false;
        if (marks[block] != IN_CYCLE) continue;
        array_for_each (from, &predecessors) is_entry |= marks[*from] != IN_CYCLE;
        if (!is_entry) continue;
        draft_block(builder, block)->predecessors = (IndexArray){0};
        array_for_each (from, &predecessors) { // each ends in a jump, which the new one replaces
            ir_built(builder, draft_block(builder, *from)->terminator)->op = IR_NOP;
            builder->block = *from;
            ir_set(builder, destination, ir_constant(builder, IR_I32, entries.count));
            ir_jump(builder, header);
        }
        array_push(draft->arena, &entries, (IrCase){entries.count, block});
    }
    ENSURE(builder->module->context, entries.count > 1);
    ir_enter_block(builder, header);
    ir_switch(builder, ir_get(builder, destination), entries.items[0].successor, entries.items + 1, entries.count - 1);
}
