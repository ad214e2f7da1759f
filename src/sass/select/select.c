// Instruction selection: one walk over the IR, block by block, which leaves each kind of operation to its own file.
// Linear in the size of the function.
#include "sass/select/select.h"
#include "ir/uniformity.h"
#include "sass/passes.h"

// The frame starts with room for the arguments of calls; then come the local objects, and later the spill slots.
static void place_slots(SassSelector *selector) {
    SassFunction *function = selector->function;
    const IrFunction *source = selector->source;
    uint64_t size = 0;
    if (function->callees.count || function->calls_table)
        array_for_each (inst, &source->insts)
            if (inst->op == IR_CALL || inst->op == IR_CALL_POINTER)
                size = MAX(size, sass_call_stack_bytes(selector->module, inst));
    selector->slot_offsets = arena_new_array(function->arena, uint32_t, source->slots.count + 1);
    function->frame_alignment = SASS_STACK_ALIGNMENT;
    for (IrValue value = 1; value < ir_block(source, 1)->first; value++) {
        const IrInst *inst = ir_inst(source, value);
        if (inst->op != IR_SLOT) continue;
        const IrSlot *slot = &source->slots.items[inst->detail];
        size = bits_align_up(size, MAX(slot->alignment, 1));
        selector->slot_offsets[inst->detail] = (uint32_t)size;
        size += slot->size;
        function->frame_alignment = MAX(function->frame_alignment, slot->alignment);
    }
    function->frame_bytes = (uint32_t)bits_align_up(size, 4);
}

static SassWords immediate_words(IrType type, uint64_t bits) {
    if (type == IR_I1) return (SassWords){sass_truth(bits)};
    SassWords words = {sass_immediate((uint32_t)bits)};
    if (ir_type_bits(type) == 64) words.high = sass_immediate((uint32_t)(bits >> 32));
    return words;
}

static SassWords variable_address(SassSelector *selector, IrGlobalId id) {
    SassModule *module = selector->function->module;
    IrSpace space = selector->module->globals.items[id]->space;
    if (space == IR_SPACE_GLOBAL) {
        SassOperand low = sass_pooled(module, (SassPoolEntry){.global = id});
        return (SassWords){low, sass_next_constant(low)};
    }
    if (space == IR_SPACE_SHARED && !selector->source->is_kernel)
        return (SassWords){SASS_VALUE(selector, SASS_SHARED, .offset = (int32_t)id)};
    return immediate_words(IR_I32, module->global_offsets[id]);
}

static SassWords floating_words(SassSelector *selector, const IrInst *inst, const SassWords *parameters) {
    switch (inst->op) {
    case IR_CONSTANT: return immediate_words(inst->type, ir_constant_bits(inst));
    case IR_PARAMETER: return parameters[inst->detail];
    case IR_GLOBAL: return variable_address(selector, inst->detail);
    case IR_FUNCTION: return immediate_words(IR_I64, selector->function->module->functions[inst->detail].table_offset);
    case IR_SLOT:
        return (SassWords){sass_add(selector, sass_fixed(SASS_REGISTER, SASS_STACK_POINTER),
                                    sass_immediate(selector->slot_offsets[inst->detail]))};
    default: return immediate_words(inst->type, 0);
    }
}

static SassOperand special_value(SassSelector *selector, IrSpecial special) {
    static const uint8_t registers[IR_SPECIAL_COUNT] = {[IR_THREAD_X] = SASS_SR_THREAD_X,
                                                        [IR_THREAD_Y] = SASS_SR_THREAD_Y,
                                                        [IR_THREAD_Z] = SASS_SR_THREAD_Z,
                                                        [IR_BLOCK_X] = SASS_SR_BLOCK_X,
                                                        [IR_BLOCK_Y] = SASS_SR_BLOCK_Y,
                                                        [IR_BLOCK_Z] = SASS_SR_BLOCK_Z,
                                                        [IR_LANE] = SASS_SR_LANE,
                                                        [IR_LANES_EQUAL] = SASS_SR_LANES_EQUAL,
                                                        [IR_LANES_BELOW] = SASS_SR_LANES_BELOW,
                                                        [IR_LANES_UP_TO] = SASS_SR_LANES_UP_TO,
                                                        [IR_LANES_ABOVE] = SASS_SR_LANES_ABOVE,
                                                        [IR_LANES_FROM] = SASS_SR_LANES_FROM};
    if (special >= IR_BLOCK_SIZE_X && special <= IR_BLOCK_SIZE_Z)
        return sass_constant(0, SASS_BANK0_BLOCK_SIZE + 4 * (special - IR_BLOCK_SIZE_X));
    if (special >= IR_GRID_SIZE_X && special <= IR_GRID_SIZE_Z)
        return sass_constant(0, SASS_BANK0_GRID_SIZE + 4 * (special - IR_GRID_SIZE_X));
    if (special == IR_DYNAMIC_SHARED_SIZE) return sass_constant(0, SASS_BANK0_DYNAMIC_SHARED);
    return SASS_VALUE(selector, SASS_S2R, SASS_AT(72, registers[special]));
}

// The sources are filled in as each predecessor ends, so a phi is made when it is first needed.
static void make_phis(SassSelector *selector, IrBlockId id) {
    SassFunction *function = selector->function;
    SassBlock *block = selector->blocks[id];
    if (block->insts.count) return;
    ir_for_each_phi (value, selector->source, id) {
        IrType type = ir_inst(selector->source, value)->type;
        SassOperand results =
            sass_new_values(function, type == IR_I1 ? SASS_PREDICATE : SASS_REGISTER, ir_type_bits(type) == 64 ? 2 : 1);
        for (unsigned i = 0; i < results.width; i++) {
            SassInst *phi = sass_new_inst(function, SASS_PHI, 1, 1 + block->predecessors.count);
            phi->operands[0] = sass_part(selector, results, i);
            phi->location = ir_inst(selector->source, value)->location;
            function->values.items[results.value + i].definition = phi;
            function->values.items[results.value + i].is_uniform = !selector->is_divergent[value];
            array_push(function->arena, &block->insts, phi);
        }
        sass_define(selector, value, results);
    }
}

void sass_set_phi_source(SassSelector *selector, SassInst *phi, uint32_t index, SassOperand source) {
    if (source.value && source.negate)
        source = SASS_TEST(selector, SASS_PLOP3, SASS_PREDICATE_TABLE(SASS_A), .x = source, .y = sass_truth(true),
                           .z = sass_truth(true));
    source.slot = SASS_SLOT_FREE;
    phi->operands[1 + index] = source;
}

static void select_jump(SassSelector *selector, IrBlockId target) {
    make_phis(selector, target);
    SassInst **phi = selector->blocks[target]->insts.items;
    uint32_t index = selector->block->phi_index;
    ir_for_each_phi (value, selector->source, target) {
        SassWords words =
            sass_words(selector, ir_operands(selector->source, ir_inst(selector->source, value)).items[index]);
        sass_set_phi_source(selector, *phi++, index, words.low);
        if (words.high.kind) sass_set_phi_source(selector, *phi++, index, words.high);
    }
    SASS_EMIT(selector, SASS_BRA);
}

static void select_terminator(SassSelector *selector, IrBlockId id) {
    const IrInst *inst = ir_terminator(selector->source, id);
    SassBlock *block = selector->block;
    switch (inst->op) {
    case IR_JUMP: select_jump(selector, ir_successors(selector->source, id).items[0]); break;
    case IR_BRANCH:
        SASS_EMIT(selector, SASS_BRA, .guard = sass_word(selector, inst->operands[0]));
        block->is_divergent = !selector->is_uniform;
        if (inst->flags & (IR_LIKELY | IR_UNLIKELY))
            block->successors.items[!(inst->flags & IR_UNLIKELY)]->is_cold = true;
        break;
    case IR_SWITCH: sass_select_switch(selector, id); break;
    case IR_RETURN: sass_select_return(selector, inst); break;
    case IR_EXIT: SASS_EMIT(selector, SASS_EXIT); break;
    default: SASS_EMIT(selector, SASS_TRAP); block->is_cold = id != 1;
    }
}

static void select_inst(SassSelector *selector, IrValue value) {
    const IrInst *inst = ir_inst(selector->source, value);
    IrOp op = inst->op;
    if (op >= IR_ADD && op <= IR_OFFSET)
        sass_select_integer(selector, value);
    else if (op >= IR_FADD && op <= IR_TO_UNSIGNED)
        sass_select_float(selector, value);
    else if (op >= IR_TO_GENERIC && op <= IR_FENCE)
        sass_select_memory(selector, value);
    else if (op >= IR_BARRIER && op <= IR_VOTE)
        sass_select_warp(selector, value);
    else if (op == IR_CALL || op == IR_CALL_POINTER)
        sass_select_call(selector, value);
    else if (op == IR_ASSEMBLY)
        sass_select_assembly(selector, value);
    else if (op == IR_SPECIAL)
        sass_define(selector, value, special_value(selector, inst->mode));
    else if (op == IR_RESULT)
        selector->words[value] = selector->elements.items[sass_word(selector, inst->operands[0]).value + inst->detail];
    else if (op != IR_PHI)
        select_terminator(selector, inst->block);
}

// Copies the edges, except those from a switch, which makes its own.
static void make_blocks(SassSelector *selector) {
    SassFunction *function = selector->function;
    const IrFunction *source = selector->source;
    selector->blocks = (SassBlock **)arena_new_array(function->arena, SassBlock *, source->blocks.count);
    ir_for_each_block (id, source) selector->blocks[id] = sass_new_block(function);
    ir_for_each_block (id, source) {
        SassBlock *block = selector->blocks[id];
        IrList predecessors = ir_predecessors(source, id), successors = ir_successors(source, id);
        for (uint32_t i = 0; i < predecessors.count && ir_terminator(source, predecessors.items[i])->op != IR_SWITCH;
             i++) {
            selector->blocks[predecessors.items[i]]->phi_index = i;
            array_push(function->arena, &block->predecessors, selector->blocks[predecessors.items[i]]);
        }
        for (uint32_t i = 0; i < successors.count && ir_terminator(source, id)->op != IR_SWITCH; i++)
            array_push(function->arena, &block->successors, selector->blocks[successors.items[i]]);
        uint32_t size = ir_block(source, id)->end - ir_block(source, id)->first;
        array_reserve(function->arena, &block->insts, size + size / 2);
    }
}

static void start_block(SassSelector *selector, IrBlockId id) {
    const IrFunction *source = selector->source;
    array_push(selector->function->arena, &selector->function->blocks, selector->blocks[id]);
    sass_enter_block(selector, selector->blocks[id]);
    IrLoopId loop = ir_block(source, id)->loop;
    if (id > 1 && loop == ir_block(source, id - 1)->loop) return;
    selector->preheader = loop && ir_is_innermost(source, loop) ? selector->block->predecessors.items[0] : NULL;
    selector->loop_load_count = 0;
}

void sass_select(SassFunction *function) {
    const IrFunction *source = function->source;
    SassSelector selector = {.function = function,
                             .module = function->module->source,
                             .source = source,
                             .is_divergent = ir_find_divergence(source, function->arena),
                             .location = source->location,
                             .words = arena_new_array(function->arena, SassWords, source->insts.count)};
    array_reserve(function->arena, &function->values, (source->insts.count - ir_block(source, 1)->first) * 3 / 2 + 16);
    array_extend(function->arena, &function->values, 1);
    make_blocks(&selector);
    place_slots(&selector);
    sass_find_wants(&selector);
    start_block(&selector, 1);
    const SassWords *parameters = sass_select_entry(&selector);
    for (IrValue value = 1; value < ir_block(source, 1)->first; value++)
        selector.words[value] = floating_words(&selector, ir_inst(source, value), parameters);
    ir_for_each_block (id, source) {
        if (id > 1) start_block(&selector, id);
        ir_for_each_inst (value, source, id) {
            if (ir_inst(source, value)->location) selector.location = ir_inst(source, value)->location;
            selector.is_uniform = !selector.is_divergent[value];
            select_inst(&selector, value);
        }
    }
    function->context->work += source->insts.count;
    arena_discard(function->arena, selector.words, source->insts.count * sizeof(SassWords));
    if (function->module->debug.plain_code || function->blocks.count < 4) return;
    selector.preheader = NULL;
    selector.is_uniform = false;
    sass_remove_dead_code(function);
    sass_predicate(&selector);
}
