// Scoreboards: how an instruction waits for one whose latency varies. The last scoreboard counts the instructions that
// have yet to read their sources, and the others count results on their way. A result shares one with those that are
// needed at about the same time. What is pending flows along the edges; a loop is gone over once more with what its
// latch leaves pending, and anything new after that is waited for at the latch.
#include "sass/passes.h"
#include "sass/sm90/timing.h"

enum {
    SCOREBOARDS = 6,
    READ_SCOREBOARD = 5,
    READ_MASK = 1 << READ_SCOREBOARD,
    WORDS = (SASS_REGISTER_NUMBERS + 63) / 64
};

typedef struct {
    uint64_t words[WORDS];
} Registers;

// By scoreboard. The sources of an instruction with a result are listed with that, whose arrival also frees them.
typedef struct {
    Registers written[SCOREBOARDS], read[SCOREBOARDS];
    uint8_t busy, has_reads; // masks of scoreboards
} Pending;

typedef struct {
    SassFunction *function;
    Pending pending, **at_start;
    bool *is_revisited;
    IndexArray first_uses;                                   // by instruction of the block
    int32_t needed_at[SCOREBOARDS], arrives_at[SCOREBOARDS]; // guesses, in instructions
} Tracker;

static bool holds(const Registers *set, unsigned number) { return set->words[number / 64] >> number % 64 & 1; }
static void include(Registers *set, unsigned number) { set->words[number / 64] |= (uint64_t)1 << number % 64; }

static void wait_for(Pending *pending, unsigned mask) {
    for (unsigned board = 0; board < SCOREBOARDS; board++) {
        if (mask >> board & 1) pending->written[board] = (Registers){0};
        if ((mask >> board & 1 || mask & READ_MASK) && pending->has_reads >> board & 1)
            pending->read[board] = (Registers){0};
    }
    pending->busy &= ~mask;
    pending->has_reads &= mask & READ_MASK ? 0 : ~mask;
}

static unsigned everything(const Pending *pending) { return pending->busy | (pending->has_reads & READ_MASK); }

static unsigned needed_waits(const Pending *pending, const SassInst *inst) {
    if (sass_is_call(inst) || inst->op == SASS_RET || inst->op == SASS_CCTL || inst->op == SASS_MEMBAR)
        return everything(pending);
    if (inst->result_count && sass_register_number(inst->operands) == SASS_STACK_POINTER) return everything(pending);
    unsigned mask = 0, readers = 0;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        unsigned number = sass_register_number(&inst->operands[i]);
        for (unsigned boards = pending->busy; boards; boards &= boards - 1)
            mask |= holds(&pending->written[bits_trailing_zeros(boards)], number) ? boards & -boards : 0;
        for (unsigned boards = i < inst->result_count ? pending->has_reads : 0; boards; boards &= boards - 1)
            readers |= holds(&pending->read[bits_trailing_zeros(boards)], number) ? boards & -boards : 0;
    }
    return mask | (readers & ~mask ? READ_MASK : 0);
}

// The one on which this result would delay others, and be delayed by them, least.
static unsigned choose_scoreboard(Tracker *tracker, int32_t needed_at, int32_t arrives_at) {
    unsigned best = 0;
    int64_t best_cost = INT64_MAX;
    for (unsigned board = READ_SCOREBOARD; board-- > tracker->function->counts_groups;) {
        int64_t cost = 0;
        if (tracker->pending.busy >> board & 1)
            cost = 1 + (int64_t)MAX(0, arrives_at - MAX(tracker->needed_at[board], tracker->arrives_at[board])) * 4 +
                   (int64_t)MAX(0, tracker->arrives_at[board] - MAX(needed_at, arrives_at)) * 4 +
                   MIN(64, __builtin_abs(needed_at - tracker->needed_at[board]));
        if (cost > best_cost) continue;
        best = board;
        best_cost = cost;
    }
    bool is_shared = tracker->pending.busy >> best & 1;
    tracker->needed_at[best] = is_shared ? MIN(tracker->needed_at[best], needed_at) : needed_at;
    tracker->arrives_at[best] = is_shared ? MAX(tracker->arrives_at[best], arrives_at) : arrives_at;
    return best;
}

static void start(Tracker *tracker, SassInst *inst, uint32_t position) {
    Pending *pending = &tracker->pending;
    sass_for_each_result (result, inst) {
        if (sass_register_number(result) == SASS_NO_NUMBER) continue;
        if (inst->write_scoreboard == SASS_NO_SCOREBOARD)
            inst->write_scoreboard =
                choose_scoreboard(tracker, (int32_t)tracker->first_uses.items[position],
                                  (int32_t)position + sass_timings[sass_ops[inst->op].unit].to_other);
        include(&pending->written[inst->write_scoreboard], sass_register_number(result));
        pending->busy |= 1 << inst->write_scoreboard;
    }
    unsigned board = inst->write_scoreboard == SASS_NO_SCOREBOARD ? READ_SCOREBOARD : inst->write_scoreboard;
    sass_for_each_source (source, inst) {
        if (sass_register_number(source) == SASS_NO_NUMBER || source->slot >= SASS_SLOT_GUARD) continue;
        if (board != READ_SCOREBOARD && sass_register_number(source) == SASS_STACK_POINTER) continue;
        inst->read_scoreboard = READ_SCOREBOARD;
        include(&pending->read[board], sass_register_number(source));
        pending->has_reads |= 1 << board;
    }
}

static void find_first_uses(Tracker *tracker, const SassBlock *block) {
    uint32_t next[SASS_REGISTER_NUMBERS] = {0}, count = block->insts.count; // counted from the end
    array_reserve(tracker->function->arena, &tracker->first_uses, count);
    for (uint32_t i = count; i--;) {
        const SassInst *inst = block->insts.items[i];
        uint32_t soonest = 0;
        next[SASS_NO_NUMBER] = 0;
        sass_for_each_result (result, inst) soonest = MAX(soonest, next[sass_register_number(result)]);
        tracker->first_uses.items[i] = count - soonest;
        sass_for_each_operand (operand, inst) next[sass_register_number(operand)] = count - i;
    }
}

// The scoreboards on which `pending` has something that `known` lacks.
static unsigned news(const Pending *pending, const Pending *known) {
    if (!known) return pending->busy | (pending->has_reads ? READ_MASK : 0);
    unsigned mask = 0;
    for (unsigned board = 0; board < SCOREBOARDS; board++)
        for (unsigned word = 0; word < WORDS; word++) {
            if (pending->written[board].words[word] & ~known->written[board].words[word]) mask |= 1 << board;
            if (pending->read[board].words[word] & ~known->read[board].words[word]) mask |= 1 << READ_SCOREBOARD;
        }
    return mask;
}

static void merge(Tracker *tracker, const SassBlock *into) {
    Pending *pending = &tracker->pending, **known = &tracker->at_start[into->index];
    if (!pending->busy && !pending->has_reads) return;
    if (!*known) *known = arena_new(tracker->function->arena, Pending);
    (*known)->busy |= pending->busy;
    (*known)->has_reads |= pending->has_reads;
    for (unsigned board = 0; board < SCOREBOARDS; board++)
        for (unsigned word = 0; word < WORDS; word++) {
            (*known)->written[board].words[word] |= pending->written[board].words[word];
            (*known)->read[board].words[word] |= pending->read[board].words[word];
        }
}

// Gives the header of a loop that must be gone over again, or null.
static SassBlock *track_block(Tracker *tracker, SassBlock *block) {
    Pending *pending = &tracker->pending;
    if (tracker->at_start[block->index])
        *pending = *tracker->at_start[block->index];
    else if (pending->busy || pending->has_reads)
        *pending = (Pending){0};
    for (unsigned board = 0; board < SCOREBOARDS; board++) tracker->needed_at[board] = tracker->arrives_at[board] = 0;
    bool knows_uses = false, waits_always = tracker->function->module->debug.wait_always;
    SassBlock *again = NULL;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        SassInst *inst = block->insts.items[i];
        SassBlock *target = inst->op == SASS_BRA || inst->op == SASS_FALL ? inst->target : NULL;
        if (pending->busy || pending->has_reads)
            inst->wait_mask |= waits_always ? everything(pending) : needed_waits(pending, inst);
        bool is_back = target && target->index <= block->index;
        if (inst->wait_mask) wait_for(pending, inst->wait_mask);
        unsigned unknown = is_back ? news(pending, tracker->at_start[target->index]) : 0;
        if (unknown && !tracker->is_revisited[target->index] && !again) {
            tracker->is_revisited[target->index] = true;
            again = target;
        } else if (unknown) {
            wait_for(pending, inst->wait_mask |= unknown);
        }
        if (target) merge(tracker, target);
        if (sass_is(inst, SASS_COUNTS_GROUP)) inst->write_scoreboard = 0;
        if (sass_is(inst, SASS_COUNTS_GROUP) || !sass_unit_varies(sass_ops[inst->op].unit)) continue;
        if (!knows_uses) find_first_uses(tracker, block);
        knows_uses = true;
        start(tracker, inst, i);
    }
    tracker->function->context->work += block->insts.count;
    return again;
}

void sass_set_scoreboards(SassFunction *function) {
    uint32_t bound = array_last(&function->blocks)->index + 1;
    Tracker tracker = {function, .at_start = (Pending **)arena_new_array(function->arena, Pending *, bound),
                       .is_revisited = arena_new_array(function->arena, bool, bound)};
    for (uint32_t i = 0; i < function->blocks.count;) {
        const SassBlock *again = track_block(&tracker, function->blocks.items[i]);
        if (!again) i++;
        while (again && function->blocks.items[i] != again) i--;
    }
}
