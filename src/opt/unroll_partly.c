// Partial unrolling, of rotated loops. If a counter shows that several more trips will run, a main loop does them with
// one test, and the original loop does the rest. The guard compares with a limit short of the bound, so it needs no
// division and works for a step known only at run time. Without a counter, each copy keeps its test. A large factor
// leaves many trips over, so a second main loop with a smaller one follows it.
#include "opt/alias.h"
#include "opt/counter.h"

enum {
    AUTOMATIC_SIZE = 192,       // of a main loop that also needs a remainder
    AUTOMATIC_EXACT_SIZE = 512, // and of one that does not
    AUTOMATIC_FACTOR = 4,
    OVERLAPPING_SIZE = 256, // where the trips' loads from global memory can all be in flight together
    OVERLAPPING_FACTOR = 16,
    TINY_TRIP = 6, // as many, where the counting would otherwise be much of the work
    AUTOMATIC_EXACT_FACTOR = 16,
    FORCED_SIZE = OPT_CACHE_SIZE / 8, // for a `#pragma unroll` that cannot be honoured in full
    FORCED_FACTOR = 32,
};

typedef struct {
    Optimizer *optimizer;
    // About the loop whose copies are being made:
    Counter counter;
    bool skips_test;
    bool is_guarded;     // the test at hand ends a trip of a main loop that has a remainder
    IrValue limit, span; // see guard()
    IrBlockId leftovers; // where the main loop ends, perhaps with some trips undone
    IndexArray leftover_phis;
} Unroller;

typedef struct {
    uint64_t size;
    bool is_innermost, converges, has_calls, branches, overlaps_loads;
} LoopShape;

static LoopShape find_shape(const IrModule *module, const IrFunction *function, IrLoopId id) {
    const IrLoop *loop = ir_loop(function, id);
    LoopShape shape = {1, ir_is_innermost(function, id), .branches = loop->end - loop->header > 2};
    if (!shape.is_innermost && loop->hint.unroll <= IR_UNROLL_NEVER) return shape;
    unsigned read = 0, written = 0;
    opt_for_each_in_loop (value, function, loop) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_LOAD && inst->space <= IR_SPACE_GLOBAL) {
            shape.overlaps_loads |= opt_never_changes(module, function, inst);
            read |= opt_spaces_of(inst->space);
        }
        bool is_relaxed = inst->op == IR_ATOMIC && inst->order <= IR_ORDER_RELAXED;
        written |= is_relaxed ? opt_spaces_of(inst->space) : opt_written_spaces(module, inst);
        shape.size += opt_inst_size(function, inst);
        shape.converges |= (ir_effects(module, inst) & IR_EFFECT_CONVERGES) != 0;
        shape.has_calls |= inst->op == IR_CALL || inst->op == IR_CALL_POINTER;
    }
    shape.overlaps_loads |= read && !(read & written);
    return shape;
}

// The counter's value as the test would have seen it just before the first trip.
static IrValue value_before(IrCopier *copier, const Counter *counter) {
    IrValue start = ir_copy_value(copier, counter->phi);
    return counter->tests_next ? start
                               : ir_binary(copier->builder, IR_SUB, start, ir_copy_value(copier, counter->step));
}

static bool counts_down(IrCopier *copier, const Counter *counter) {
    int64_t step;
    return opt_is_constant(&copier->builder->body, ir_copy_value(copier, counter->step), &step) && step < 0;
}

static bool moves_toward_bound(IrCopier *copier, const Counter *counter) {
    unsigned outcomes = counter->condition & IR_ORDERED;
    if (outcomes == IR_NOT_EQUAL) return ir_is_constant(copier->builder, ir_copy_value(copier, counter->step));
    return (outcomes & ~(unsigned)IR_EQUAL) == (counts_down(copier, counter) ? IR_GREATER : IR_LESS);
}

// How far `value` is from the bound, and the size of a step, both in the counter's direction.
static IrValue distance_from(IrCopier *copier, const Counter *counter, IrValue value) {
    IrValue bound = ir_copy_value(copier, counter->bound);
    return counts_down(copier, counter) ? ir_binary(copier->builder, IR_SUB, value, bound)
                                        : ir_binary(copier->builder, IR_SUB, bound, value);
}

static IrValue stride(IrCopier *copier, const Counter *counter) {
    return ir_binary_constant(copier->builder, IR_MUL, ir_copy_value(copier, counter->step),
                              counts_down(copier, counter) ? UINT64_MAX : 1);
}

// The number of trips, if the counter is known to land on its bound; otherwise 0.
static uint64_t exact_trips(IrCopier *copier, const Counter *counter) {
    IrBuilder *builder = copier->builder;
    IrValue before = value_before(copier, counter);
    uint64_t distance, step;
    if ((counter->condition & IR_EQUAL) || !fold_constant(builder, distance_from(copier, counter, before), &distance) ||
        !fold_constant(builder, stride(copier, counter), &step) || !step || distance % step)
        return 0;
    return fold_equals(builder, ir_compare(builder, counter->condition, before, ir_copy_value(copier, counter->bound)),
                       1)
               ? distance / step
               : 0;
}

// Whether a whole trip of the main loop follows, when the test has just seen `value`.
static IrValue guard(IrCopier *copier, const Unroller *self, IrValue value) {
    if (self->limit) return ir_compare(copier->builder, self->counter.condition, value, self->limit);
    return ir_compare(copier->builder, IR_GREATER | IR_UNSIGNED, distance_from(copier, &self->counter, value),
                      self->span);
}

// Sets the limit, and returns whether the main loop may be entered: no part of the guard's arithmetic may wrap.
static IrValue prepare_guard(IrCopier *copier, Unroller *self, uint32_t factor) {
    IrBuilder *builder = copier->builder;
    const Counter *counter = &self->counter;
    IrValue step = stride(copier, counter), bound = ir_copy_value(copier, counter->bound);
    IrValue largest_step =
        ir_constant(builder, ir_type_of(builder, step), (fold_sign_bit(ir_type_of(builder, step)) - 1) / factor);
    IrValue is_safe = ir_compare(builder, IR_LESS_EQUAL | IR_UNSIGNED, step, largest_step);
    self->span = ir_binary_constant(builder, IR_MUL, step, factor - 1);
    self->limit = 0;
    if ((counter->condition & IR_ORDERED) != IR_NOT_EQUAL) {
        self->limit = ir_binary(builder, counts_down(copier, counter) ? IR_ADD : IR_SUB, bound, self->span);
        is_safe = ir_binary(builder, IR_AND, is_safe,
                            ir_compare(builder, counter->condition & ~(unsigned)IR_EQUAL, self->limit, bound));
    }
    return ir_binary(builder, IR_AND, is_safe, guard(copier, self, value_before(copier, counter)));
}

// Goes round the main loop again, or on to the remainder.
static void end_main_trip(IrCopier *copier, Unroller *self) {
    IrBuilder *builder = copier->builder;
    const IrFunction *source = copier->source;
    const Counter *counter = &self->counter;
    IrList successors = ir_successors(source, counter->block);
    IrValue tested =
        ir_copy_value(copier, counter->tests_next ? ir_inst(source, counter->phi)->operands[1] : counter->phi);
    IrBlockId ways = draft_fork_branch(builder, guard(copier, self, tested), 0);
    draft_resume(builder, ways);
    ir_copy_edge(copier, counter->block, successors.items[counter->stay]);
    draft_resume(builder, ways + 1);
    self->leftover_phis = ir_copy_header_values(copier, ir_loop(source, ir_block(source, counter->block)->loop), true);
    self->leftovers = builder->block;
}

static bool unroll_terminator(IrCopier *copier, IrBlockId block) {
    Unroller *self = copier->state;
    if (block != self->counter.block) return false;
    if (self->is_guarded) end_main_trip(copier, self);
    if (self->skips_test) ir_copy_edge(copier, block, ir_successors(copier->source, block).items[self->counter.stay]);
    return self->is_guarded || self->skips_test;
}

// Returns the start of the last copy.
static uint32_t copy_main_loop(IrCopier *copier, IrLoopId id, uint32_t factor, bool has_remainder) {
    Unroller *self = copier->state;
    const IrLoop *loop = ir_loop(copier->source, id);
    IrOpenLoop open = ir_copy_open_loop(
        copier, id, (IrLoopHint){IR_UNROLL_NEVER, loop->hint.location, loop->hint.site, .is_settled = true}, false,
        factor);
    IrSiteMove outer_sites = ir_copy_enter_loop_site(copier, loop, factor);
    uint32_t last_copy = copier->edges.count;
    for (uint32_t copy = 1; copy <= factor && (copy == 1 || ir_copy_arrive(copier, loop->header)); copy++) {
        self->skips_test = copy < factor;
        self->is_guarded = copy == factor && has_remainder;
        last_copy = copier->edges.count;
        ir_copy_blocks(copier, loop->header, loop->end);
    }
    self->skips_test = self->is_guarded = false;
    ir_copy_close_after_trip(copier, id, &open);
    copier->sites = outer_sites;
    return last_copy;
}

// Leaves edges to the header for the trips that remain.
static void copy_guarded_main_loop(IrCopier *copier, IrLoopId id, uint32_t factor) {
    Unroller *self = copier->state;
    IrBuilder *builder = copier->builder;
    const IrLoop *loop = ir_loop(copier->source, id);
    IndexArray initial = ir_copy_header_values(copier, loop, false);
    IrValue enters = prepare_guard(copier, self, factor);
    int outcome = draft_outcome(builder, enters);
    IrBlockId ways = outcome < 0 ? draft_fork_branch(builder, enters, 0) : 0;
    if (ways) draft_resume(builder, ways);
    if (outcome) {
        self->leftovers = 0;
        copy_main_loop(copier, id, factor, true);
        builder->block = self->leftovers;
        if (self->leftovers) ir_copy_edge_with(copier, loop->header, self->leftover_phis.items, initial.count);
    }
    if (ways) builder->block = ways + 1;
    ir_copy_edge_with(copier, loop->header, initial.items, initial.count);
}

static IrValue test_before_trip(IrCopier *copier, const Counter *counter) {
    IrValue tested = value_before(copier, counter);
    return ir_compare(copier->builder, counter->condition, tested, ir_copy_value(copier, counter->bound));
}

// Joins the ways through and around the main loop, and only then leaves if no trips remain. The two loops thus follow
// each other, and neither needs a convergence barrier around the other. The code after them must go on seeing the phis
// of the last trip that ran.
static void leave_unless_trips_remain(IrCopier *copier, const IrLoop *loop, IrValue is_first_trip_due) {
    const Counter *counter = &((Unroller *)copier->state)->counter;
    IrBuilder *builder = copier->builder;
    IrVariable *variables = copier->variables;
    copier->variables = NULL;
    bool is_reached = ir_copy_arrive(copier, loop->header);
    copier->variables = variables;
    if (!is_reached) return;
    IndexArray carried = ir_copy_header_values(copier, loop, false);
    IrValue remains = ir_binary(builder, IR_OR, test_before_trip(copier, counter), is_first_trip_due);
    int outcome = draft_outcome(builder, remains);
    IrBlockId ways = outcome < 0 ? draft_fork_branch(builder, remains, 0) : 0;
    if (ways) draft_resume(builder, ways + 1);
    if (outcome <= 0) {
        ir_for_each_phi (phi, copier->source, loop->header) { // what was carried needs no second phi
            IrValue next = ir_inst(copier->source, phi)->operands[1];
            if (next >= ir_block(copier->source, loop->header)->first + carried.count)
                ir_copy_define(copier, next, copier->values[phi]);
        }
        ir_copy_edge(copier, counter->block, ir_successors(copier->source, counter->block).items[!counter->stay]);
    }
    if (ways) builder->block = ways;
    ir_copy_edge_with(copier, loop->header, carried.items, carried.count);
}

static uint32_t copy_with_remainder(IrCopier *copier, IrLoopId id, uint32_t factor) {
    const IrLoop *loop = ir_loop(copier->source, id);
    const Counter *counter = &((Unroller *)copier->state)->counter;
    uint32_t last_copy;
    do {
        IrValue is_first_trip_due = ir_not(copier->builder, test_before_trip(copier, counter)); // as in a `do` loop
        copy_guarded_main_loop(copier, id, factor);
        leave_unless_trips_remain(copier, loop, is_first_trip_due);
        last_copy = copier->edges.count;
        if (!ir_copy_arrive(copier, loop->header)) return last_copy;
        factor = factor > AUTOMATIC_FACTOR && !loop->hint.unroll ? AUTOMATIC_FACTOR : 1;
    } while (factor > 1);
    ir_copy_loop(copier, id, (IrLoopHint){IR_UNROLL_NEVER, loop->hint.location, loop->hint.site, .is_settled = true});
    return last_copy;
}

static uint32_t largest_factor(uint64_t size, uint64_t most_size, uint32_t most_factor) {
    return 1U << bits_log2(MAX(MIN(most_size / size, most_factor), 1));
}

// A step that is known only at run time is mostly the size of the block or grid, and such loops are short.
static uint32_t automatic_factor(LoopShape shape, bool has_constant_step) {
    if (!has_constant_step && !shape.overlaps_loads) return 1;
    if (shape.branches) return largest_factor(shape.size, AUTOMATIC_SIZE / 2, AUTOMATIC_FACTOR);
    if (has_constant_step && (shape.overlaps_loads || shape.size <= TINY_TRIP))
        return largest_factor(shape.size, OVERLAPPING_SIZE, OVERLAPPING_FACTOR);
    return largest_factor(shape.size, AUTOMATIC_SIZE, AUTOMATIC_FACTOR);
}

// `step` is null without a counter, and `trips` is 0 if unknown. A factor that divides the trips, and so needs no
// remainder, is worth being smaller.
static uint32_t choose_factor(const Optimizer *optimizer, IrLoopHint hint, LoopShape shape, const IrInst *step,
                              uint64_t trips) {
    bool is_forced = hint.unroll == IR_UNROLL_FULLY && hint.is_too_big;
    if (hint.unroll && hint.unroll != IR_UNROLL_FULLY)
        return (uint32_t)MAX(MIN(hint.unroll, MIN(optimizer->budget, 4 * (uint64_t)OPT_CACHE_SIZE) / shape.size), 1);
    if (!step || !shape.is_innermost || (!is_forced && (optimizer->level < 3 || shape.has_calls))) return 1;
    uint32_t most = is_forced ? largest_factor(shape.size, FORCED_SIZE, FORCED_FACTOR)
                              : largest_factor(shape.size, AUTOMATIC_EXACT_SIZE, AUTOMATIC_EXACT_FACTOR);
    for (uint32_t factor = most; trips && factor * 4 > most; factor--)
        if (trips % factor == 0 && factor > 1) return factor;
    if (shape.converges) return 1;
    return is_forced ? most : automatic_factor(shape, step->op == IR_CONSTANT);
}

static void remark_on_pragma(Optimizer *optimizer, const IrFunction *function, IrLoopHint hint, uint32_t factor) {
    Context *context = optimizer->context;
    if (hint.unroll <= factor) return;
    bool is_too_big = hint.is_too_big || hint.unroll != IR_UNROLL_FULLY;
    const char *outcome =
        factor > 1 ? arena_format(&context->arena, "it is unrolled %u times", factor) : "it is left as it is";
    const char *reason = is_too_big ? "it would not fit the instruction cache" : "its trip count is not a constant";
    Remark remark = {REMARK_NOT_UNROLLED, function->id, hint.location,
                     .reason = arena_format(&context->arena, "%s, so %s", reason, outcome)};
    remark.advice = is_too_big
                        ? "give a factor, as in #pragma unroll 8, or raise the budget with -Xopencc -OPT:Olimit=N"
                        : "make the bounds constants or template arguments, or give a factor, as in #pragma unroll 4";
    if (opt_remark(optimizer, remark) && is_too_big)
        diagnostic_remark(context, hint.location, "this loop is not unrolled as asked: %s", remark.reason);
}

static bool unroll_loop(IrCopier *copier, IrLoopId id) {
    Unroller *outer = copier->state, self = {outer->optimizer};
    const IrFunction *source = copier->source;
    const IrLoop *loop = ir_loop(source, id);
    if (loop->hint.unroll == IR_UNROLL_NEVER || loop->hint.is_settled) return false;
    LoopShape shape = find_shape(copier->builder->module, source, id);
    bool is_counted = opt_find_counter(source, loop, opt_bottom_test(source, loop), &self.counter) &&
                      moves_toward_bound(copier, &self.counter);
    uint64_t trips = is_counted ? exact_trips(copier, &self.counter) : 0;
    uint32_t factor =
        choose_factor(self.optimizer, loop->hint, shape, is_counted ? ir_inst(source, self.counter.step) : NULL, trips);
    remark_on_pragma(self.optimizer, source, loop->hint, factor);
    if (factor == 1) return false;

    // Threads with different counts must meet at the same barrier, so a loop that converges gets no remainder.
    bool is_exact = trips && trips % factor == 0, has_remainder = is_counted && !is_exact && !shape.converges;
    if (!is_exact && !has_remainder) self.counter.block = 0;
    copier->state = &self;
    uint32_t first_copy = ir_copy_begin_repeats(copier, id);
    ir_copy_end_repeats(copier, id, first_copy,
                        has_remainder ? copy_with_remainder(copier, id, factor)
                                      : copy_main_loop(copier, id, factor, false));
    copier->state = outer;
    return true;
}

static bool may_unroll(const Optimizer *optimizer, const IrFunction *function, IrLoopId id) {
    const IrLoop *loop = ir_loop(function, id);
    Counter counter;
    if (loop->hint.unroll) return loop->hint.unroll != IR_UNROLL_NEVER;
    if (!opt_find_counter(function, loop, opt_bottom_test(function, loop), &counter)) return false;
    const IrInst *step = ir_inst(function, counter.step);
    return choose_factor(optimizer, loop->hint, find_shape(optimizer->module, function, id), step,
                         step->op == IR_CONSTANT ? AUTOMATIC_EXACT_FACTOR : 0) > 1;
}

bool opt_unroll_partly(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {.terminator = unroll_terminator, .loop = unroll_loop};
    for (IrLoopId id = 1; id < function->loops.count; id++) {
        if (!may_unroll(optimizer, function, id)) continue;
        ir_copy_function(optimizer->module, function, &hooks, &(Unroller){optimizer});
        return true;
    }
    return false;
}
