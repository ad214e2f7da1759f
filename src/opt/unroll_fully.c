// Full unrolling. The trip count is found by running the loop's test through the folder, trip after trip, so any
// counter works that folds: geometric, floating-point, a pointer, or one that an outer unrolled loop has fixed. The
// search stops at the most trips that could fit, so a long loop costs no more than a short one.
#include "opt/counter.h"
#include "opt/simplify.h"

enum {
    AUTOMATIC_SIZE = 600, // with no pragma and no array to free
    AUTOMATIC_CONSTANTS_SIZE = OPT_CACHE_SIZE / 4,
    AUTOMATIC_ARRAY_BYTES = 1024, // the most that registers could hold
    AUTOMATIC_ARRAY_SIZE = 4 * OPT_CACHE_SIZE,
    SIZE_FOR_A_BYTE = 64, // how far past the instruction cache an array is worth going
    LARGEST_SLICE = 24,
    TESTS_TRIED = 4,
};

// The instructions that a test depends on, in order, and their values on the current trip.
typedef struct {
    IrCopier *copier;
    const IrLoop *loop;
    IrValue members[LARGEST_SLICE], values[LARGEST_SLICE];
    unsigned count;
} Slice;

uint64_t opt_unrolling_limit(const Round *round, IrLoopHint hint, const LoopPlan *plan) {
    const Optimizer *optimizer = round->optimizer;
    if (hint.unroll == IR_UNROLL_NEVER || hint.is_settled) return 0;
    if (hint.unroll && plan->freed_bytes) return optimizer->budget;
    if (plan->freed_bytes && plan->freed_bytes <= AUTOMATIC_ARRAY_BYTES)
        return MIN(MAX(plan->freed_bytes * SIZE_FOR_A_BYTE, OPT_CACHE_SIZE),
                   MIN(AUTOMATIC_ARRAY_SIZE, optimizer->budget));
    if (hint.is_too_big) return 0;
    if (hint.unroll) return optimizer->context->options->growth_budget ? optimizer->budget : OPT_CACHE_SIZE;
    if (optimizer->level < 2 || plan->keeps_inner_loop) return plan->size;
    return plan->indexes_constants ? AUTOMATIC_CONSTANTS_SIZE : AUTOMATIC_SIZE;
}

static unsigned find_member(const Slice *slice, IrValue value) {
    unsigned index = 0;
    while (index < slice->count && slice->members[index] != value) index++;
    return index;
}

static bool add_to_slice(Slice *slice, IrValue value) {
    const IrFunction *source = slice->copier->source;
    const IrInst *inst = ir_inst(source, value);
    if (inst->block < slice->loop->header || find_member(slice, value) < slice->count) return true;
    bool is_carried = inst->op == IR_PHI && inst->block == slice->loop->header;
    bool can_fold = ir_op_is(inst->op, IR_PURE)
                        ? inst->op != IR_RESULT
                        : inst->op == IR_LOAD && inst->type != IR_TUPLE && opt_is_plain_access(inst);
    if (slice->count == LARGEST_SLICE || !(is_carried || can_fold)) return false;
    unsigned place = slice->count++;
    for (; place && slice->members[place - 1] > value; place--) slice->members[place] = slice->members[place - 1];
    slice->members[place] = value;
    for (unsigned i = is_carried; i < inst->count; i++)
        if (!add_to_slice(slice, inst->operands[i])) return false;
    return true;
}

static IrValue value_in_slice(const Slice *slice, IrValue value) {
    unsigned index = find_member(slice, value);
    return index < slice->count ? slice->values[index] : ir_copy_value(slice->copier, value);
}

// What this builds is pure, and dies unless the unrolled code wants it too.
static bool evaluate_trip(Slice *slice) {
    IrBuilder *builder = slice->copier->builder;
    for (unsigned i = 0; i < slice->count; i++) {
        const IrInst *inst = ir_inst(slice->copier->source, slice->members[i]);
        IrValue operands[3] = {0};
        if (inst->op == IR_PHI) continue;
        for (unsigned k = 0; k < inst->count; k++) operands[k] = value_in_slice(slice, inst->operands[k]);
        if (inst->op == IR_LOAD)
            slice->values[i] =
                fold_constant_load(builder, (IrType)inst->type, ir_to_space(builder, IR_SPACE_GLOBAL, operands[0]));
        else
            slice->values[i] = ir_emit(builder, *inst, operands, inst->count);
        if (!slice->values[i]) return false;
    }
    return true;
}

static void advance(Slice *slice) {
    IrValue next[LARGEST_SLICE];
    unsigned phis = 0;
    for (const IrInst *inst;
         phis < slice->count && (inst = ir_inst(slice->copier->source, slice->members[phis]))->op == IR_PHI; phis++)
        next[phis] = value_in_slice(slice, inst->operands[1]);
    memcpy(slice->values, next, phis * sizeof(IrValue));
}

#define UNKNOWN_TRIPS UINT64_MAX

// How often the test stays in the loop, counted up to `most + 1`.
static uint64_t count_trips(IrCopier *copier, const IrLoop *loop, IrValue test, uint32_t stay, uint64_t most) {
    Slice slice = {copier, loop};
    if (!add_to_slice(&slice, test)) return UNKNOWN_TRIPS;
    for (unsigned i = 0; i < slice.count; i++) slice.values[i] = copier->values[slice.members[i]];
    uint64_t trips = 0, outcome;
    for (; trips <= most; trips++, advance(&slice)) {
        if (!evaluate_trip(&slice) || !fold_constant(copier->builder, value_in_slice(&slice, test), &outcome))
            return UNKNOWN_TRIPS;
        if (outcome == stay) break;
    }
    return trips;
}

// A long affine count is known without running it.
static bool is_surely_longer(IrCopier *copier, const IrLoop *loop, IrBlockId block, uint64_t most) {
    const IrFunction *body = &copier->builder->body;
    Counter counter;
    int64_t start, bound, step;
    if (!opt_find_counter(copier->source, loop, block, &counter) || (counter.condition & IR_ORDERED) == IR_EQUAL)
        return false;
    IrValue copies[] = {ir_copy_value(copier, counter.phi), ir_copy_value(copier, counter.bound),
                        ir_copy_value(copier, counter.step)};
    if (!opt_is_constant(body, copies[0], &start) || !opt_is_constant(body, copies[1], &bound) ||
        !opt_is_constant(body, copies[2], &step))
        return false;
    return step > 0 && start >= 0 && bound > start && (counter.condition & IR_LESS) &&
           (uint64_t)((bound - start) / step) > most + 1;
}

static uint64_t count_trips_at(IrCopier *copier, const IrLoop *loop, IrBlockId block, uint32_t stay, uint64_t most) {
    if (is_surely_longer(copier, loop, block, most)) return most + 1;
    uint64_t fewest = UNKNOWN_TRIPS;
    IrValue parts[OPT_MOST_TEST_PARTS];
    for (unsigned i = opt_test_parts(copier->source, block, stay, parts); i--;) {
        uint64_t trips = count_trips(copier, loop, parts[i], stay, MIN(most, fewest));
        fewest = MIN(fewest, trips);
    }
    return fewest;
}

static uint64_t find_trips(IrCopier *copier, IrLoopId id, uint64_t most) {
    const IrFunction *source = copier->source;
    const IrLoop *loop = ir_loop(source, id);
    uint64_t fewest = UNKNOWN_TRIPS;
    unsigned tried = 0;
    for (IrBlockId block = loop->header; block < loop->end && tried < TESTS_TRIED && fewest > most; block++) {
        uint32_t stay;
        if (ir_block(source, block)->loop != id) {
            block = ir_loop(source, ir_block(source, block)->loop)->end - 1;
        } else if (opt_is_exit_test(source, loop, block, &stay) && ir_dominates(source, block, loop->end - 1)) {
            uint64_t trips = count_trips_at(copier, loop, block, stay, most);
            fewest = MIN(fewest, trips);
            tried++;
        }
    }
    return fewest;
}

static void copy_trips(IrCopier *copier, IrLoopId id, uint64_t trips) {
    Frame *frame = copier->state;
    const IrLoop *loop = ir_loop(copier->source, id);
    uint64_t outer_copies = frame->copies;
    IrSiteMove outer_sites =
        ir_copy_enter_loop_site(copier, loop, (uint32_t)trips + !!opt_bottom_test(copier->source, loop));
    uint32_t first_copy = ir_copy_begin_repeats(copier, id), last_copy;
    frame->copies = opt_saturating_product(outer_copies, MAX(trips, 1));
    bool goes_on;
    do {
        last_copy = copier->edges.count;
        ir_copy_blocks(copier, loop->header, loop->end);
        goes_on = ir_copy_arrive(copier, loop->header);
    } while (goes_on && trips--);
    if (goes_on) { // the copies did not fold as the slice did
        last_copy = copier->edges.count;
        opt_forget_memory(&frame->round->memory, copier->builder, frame->loop_writes[id]);
        ir_copy_loop(copier, id, (IrLoopHint){IR_UNROLL_NEVER, loop->hint.location});
    }
    ir_copy_end_repeats(copier, id, first_copy, last_copy);
    frame->copies = outer_copies;
    copier->sites = outer_sites;
}

bool opt_unroll_fully(IrCopier *copier, IrLoopId id, IrLoopHint *hint) {
    Frame *frame = copier->state;
    Round *round = frame->round;
    const LoopPlan *plan = &frame->loops[id];
    uint64_t limit = MIN(opt_unrolling_limit(round, *hint, plan), opt_round_room(round, copier->builder));
    // The code around a loop may be copied many times, and then all the copies of the loop must fit together.
    if (!plan->freed_bytes)
        limit = MIN(limit, MAX(limit, (hint->unroll ? 4 : 1) * (uint64_t)OPT_CACHE_SIZE) / frame->copies);
    uint64_t most = hint->unroll == IR_UNROLL_NEVER ? 0 : MAX(limit / plan->size, 1);
    if (hint->unroll) most = MIN(most, hint->unroll);
    uint64_t trips = find_trips(copier, id, most);
    if (trips > most) {
        // A loop may shrink as its calls and objects go, so it is judged again, unless its copies would then be judged
        // one by one.
        hint->is_too_big |= trips != UNKNOWN_TRIPS && round->is_root && (hint->unroll || frame->copies > 1);
        return false;
    }
    copy_trips(copier, id, trips);
    round->changed = true;
    return true;
}
