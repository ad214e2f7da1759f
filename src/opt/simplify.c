// Simplification. Inlining, unrolling, scalar replacement and folding feed one another, so one copy of the function
// does them all, and it is repeated, a bounded number of times, while it may still find something.
#include "opt/simplify.h"

enum { MOST_ROUNDS = 12, SMALL_CALLEE = 100, CALLEE_OF_OVERSIZED_TREE = 500 };

uint64_t opt_round_room(Round *round, const IrBuilder *builder) {
    while (round->measured + 1 < builder->body.insts.count)
        round->size += ir_ops[ir_built(builder, ++round->measured)->op].cost != 0;
    return round->budget - MIN(round->size, round->budget);
}

static bool simplify_inst(IrCopier *copier, IrValue value) {
    Frame *frame = copier->state;
    Round *round = frame->round;
    const IrInst *inst = ir_inst(copier->source, value);
    if (frame->slots && opt_scalarize_inst(frame->slots, copier, value)) return true;
    if (inst->op == IR_CALL && opt_inline_call(copier, value)) return true;
    if (inst->op == IR_RESULT && ir_inst(copier->source, inst->operands[0])->op == IR_CALL)
        return !copier->values[inst->operands[0]]; // the inliner has defined it
    if (!ir_op_accesses(inst->op) || !round->optimizer->level) return false;
    if (opt_split_choice(copier, value)) return round->changed = true;
    if (inst->op != IR_LOAD) return false;
    ir_copy_define(copier, value, opt_track_memory(&round->memory, copier->builder, ir_copy_plainly(copier, value)));
    return true;
}

static bool simplify_terminator(IrCopier *copier, IrBlockId block) {
    const Frame *frame = copier->state;
    Optimizer *optimizer = frame->round->optimizer;
    return optimizer->level && (opt_convert_branches(copier, block) || opt_switch_to_table(optimizer, copier, block));
}

// A loop that does nothing and has one way out may be assumed to take it.
static bool skip_idle_loop(IrCopier *copier, const IrLoop *loop) {
    const IrFunction *source = copier->source;
    IrBlockId exit = 0;
    if (loop->height > OPT_TALLEST_NEST) return false;
    for (IrBlockId block = loop->header; block < loop->end; block++) {
        IrList successors = ir_successors(source, block);
        for (uint32_t i = 0; i < successors.count; i++) {
            if (successors.items[i] < loop->end) continue;
            if (exit) return false;
            exit = successors.items[i];
        }
    }
    opt_for_each_in_loop (value, source, loop) {
        if (ir_copy_leaves_loop(copier, loop, value)) return false;
    }
    if (exit) ir_copy_edge_with(copier, exit, NULL, 0);
    return exit;
}

static bool simplify_loop(IrCopier *copier, IrLoopId id) {
    Frame *frame = copier->state;
    Round *round = frame->round;
    const IrLoop *loop = ir_loop(copier->source, id);
    IrLoopHint hint = loop->hint;
    if (!round->optimizer->level) return false;
    if (!frame->loops[id].has_effects && skip_idle_loop(copier, loop)) return true;
    if (opt_unroll_fully(copier, id, &hint)) return true;
    opt_forget_memory(&round->memory, copier->builder, frame->loop_writes[id]);
    ir_copy_loop(copier, id, hint);
    return true;
}

void opt_copy_frame(IrCopier *copier, const IrValue *arguments, IrValue *slots, IrValue *results) {
    static const IrCopyHooks hooks = {simplify_inst, simplify_terminator, simplify_loop};
    Frame *frame = copier->state;
    const Optimizer *optimizer = frame->round->optimizer;
    Summary *summary = &optimizer->summaries[copier->source->id];
    copier->hooks = &hooks;
    ir_copy_start(copier, arguments, slots);
    if (copier->source->loops.count > 1 && optimizer->level) {
        frame->loops = opt_plan_loops(copier, frame);
        frame->loop_writes = opt_loop_writes(optimizer->module, copier->source);
    }
    summary->is_active = true;
    ir_copy_body(copier, results);
    summary->is_active = false;
}

// Returns whether it did anything that could lead to more.
static bool run_round(Round round, const SlotUses *slots) {
    Frame frame = {&round, 1, slots};
    IrCopier copier = {ir_copy_builder(round.optimizer->module, round.function), round.function, .state = &frame};
    opt_copy_frame(&copier, NULL, slots ? opt_start_scalarizing(slots, copier.builder) : NULL, NULL);
    if (round.optimizer->level) opt_track_memory(&round.memory, copier.builder, 0);
    ir_builder_finish(copier.builder);
    return round.changed || (slots && slots->changes);
}

static bool has_calls(const IrFunction *function) {
    opt_for_each_value (value, function) {
        if (ir_inst(function, value)->op == IR_CALL) return true;
    }
    return false;
}

// A tree of calls that could not be inlined whole keeps all its large calls, which is quick and makes small code.
static Round plan_rounds(Optimizer *optimizer, IrFunction *function, bool is_root) {
    const Summary *summary = &optimizer->summaries[function->id];
    Round round = {optimizer, function, is_root, .budget = optimizer->budget, .largest_callee = SMALL_CALLEE};
    if (!is_root) return round;
    uint64_t growth = summary->expanded_size - MIN(summary->size, summary->expanded_size);
    bool is_oversized = growth > (summary->is_shared_for_size ? MIN(OPT_CACHE_SIZE, round.budget) : round.budget);
    round.largest_callee = is_oversized ? CALLEE_OF_OVERSIZED_TREE : UINT64_MAX;
    round.budget += summary->size;
    return round;
}

void opt_simplify(Optimizer *optimizer, IrFunction *function, bool is_root) {
    Arena *scratch = &optimizer->context->scratch;
    Round round = plan_rounds(optimizer, function, is_root);
    bool is_promising = !is_root || function->is_kernel || has_calls(function), is_stable = false;
    for (unsigned count = 1; !is_stable; count++) {
        ArenaMark mark = arena_mark(scratch);
        const SlotUses *slots = NULL;
        SlotStage stage = is_promising && count < MOST_ROUNDS - 2 ? SLOTS_IN_ROOT : SLOTS_AT_LAST;
        if (!is_root) stage = SLOTS_BEFORE_INLINING;
        if (function->slots.count > 1 && optimizer->level) slots = opt_plan_slots(optimizer, function, stage);
        if (count <= MOST_ROUNDS && (is_promising || (slots && slots->changes))) {
            is_promising =
                run_round(round, slots) && optimizer->level && (function->blocks.count > 2 || has_calls(function));
        } else {
            is_stable = true;
            if (slots && is_root) opt_remark_on_slots(optimizer, slots);
        }
        arena_release(scratch, mark);
    }
}
