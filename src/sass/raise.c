// Scheduling after allocation. The copies, stores and reloads that allocation adds stand just before the instruction
// that needs them, which would wait. Each rises past the instructions that it does not depend on, by about its latency.
#include "sass/passes.h"

enum { COPY_RISE = 4, MEMORY_RISE = 20, RESULT_GAP = 3 };

static bool is_same_place(const SassFunction *function, const SassOperand *left, const SassOperand *right) {
    if (left->kind != right->kind) return false;
    if (left->kind != SASS_SPILLED)
        return left->kind <= SASS_UNIFORM && left->reg == right->reg && left->reg != SASS_RZ;
    return function->values.items[left->value].spill_offset == function->values.items[right->value].spill_offset;
}

// How many instructions to leave between `other` and a move that cannot pass it; negative if it can.
static int dependence(const SassFunction *function, const SassInst *move, const SassInst *other) {
    if (sass_is(other, SASS_PINNED) || other->op == SASS_DETOUR) return 0;
    sass_for_each_result (result, other)
        if (is_same_place(function, result, &move->operands[1]))
            return sass_unit_varies(sass_ops[other->op].unit) ? MEMORY_RISE : RESULT_GAP;
    sass_for_each_operand (operand, other)
        if (is_same_place(function, operand, &move->operands[0]))
            return sass_unit_varies(sass_ops[other->op].unit) || other->operands->kind == SASS_SPILLED ? MEMORY_RISE / 2
                                                                                                       : 0;
    return move->is_last_load && other->op == SASS_MOVE &&
                   is_same_place(function, &other->operands[1], &move->operands[1])
               ? 0
               : -1;
}

static void raise_move(const SassFunction *function, SassInst **insts, uint32_t position) {
    SassInst *move = insts[position];
    bool uses_memory = move->operands[0].kind == SASS_SPILLED || move->operands[1].kind == SASS_SPILLED;
    uint32_t rise = MIN(position, uses_memory ? MEMORY_RISE : COPY_RISE), top = position - rise;
    for (uint32_t above = position; above > top; above--) {
        int gap = dependence(function, move, insts[above - 1]);
        if (gap >= 0) top = MIN(position, above + (uint32_t)gap);
    }
    memmove((void *)(insts + top + 1), (void *)(insts + top), (position - top) * sizeof(SassInst *));
    insts[top] = move;
    function->context->work += rise / 4;
}

void sass_raise_moves(SassFunction *function) {
    array_for_each (block, &function->blocks)
        for (uint32_t i = 1; i < (*block)->insts.count; i++)
            if ((*block)->insts.items[i]->op == SASS_MOVE) raise_move(function, (*block)->insts.items, i);
}
