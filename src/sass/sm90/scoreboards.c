// Scoreboards: how an instruction waits for one whose latency varies, to read its result or to overwrite its sources.
// A result shares a scoreboard with those that are needed at about the same time. Sources need none of their own if the
// result is needed first; otherwise they take the last scoreboard, which no result has, or one that is less in the way.
// Accesses to one kind of memory read their sources in order, which saves many waits.
//
// What is pending flows along the edges; a loop is gone over once more with what its latch leaves pending, and anything
// new after that is waited for at the latch.
#include "sass/passes.h"
#include "sass/sm90/timing.h"

enum { REVISITS = 4 }; // of a block, on average
enum { SCOREBOARDS = 6, READ_SCOREBOARD = 5, WORDS = (SASS_REGISTER_NUMBERS + 63) / 64 };

typedef enum { NO_QUEUE, MEMORY_QUEUE, SHARED_QUEUE, QUEUES } Queue;

typedef struct {
    uint64_t words[WORDS];
} Registers;

// By scoreboard.
typedef struct {
    Registers written[SCOREBOARDS], read[SCOREBOARDS];
    uint8_t has_writes, has_reads; // masks of scoreboards
} Pending;

// Where in its block an instruction's results are first touched, and its sources first overwritten.
typedef struct {
    uint32_t use, overwrite;
} Needs;

// The latest late read of a register. It has a queue only if all that are pending are in that one.
typedef struct {
    uint32_t step;
    Queue queue;
} Read;

typedef struct {
    SassFunction *function;
    Pending pending, **at_start;
    bool *is_revisited;
    uint32_t revisits_left; // in blocks, so that a deep nest is not gone over once for each of its levels
    Array(Needs) needs;     // by instruction of the block
    int32_t needed_at[SCOREBOARDS], arrives_at[SCOREBOARDS]; // guesses, in instructions

    uint32_t step, first_step; // counted through the whole walk; of the block
    Read reads[SASS_REGISTER_NUMBERS];
    uint32_t last_loads[SCOREBOARDS][QUEUES], finished[QUEUES]; // steps
} Tracker;

static bool holds(const Registers *set, unsigned number) { return set->words[number / 64] >> number % 64 & 1; }
static void include(Registers *set, unsigned number) { set->words[number / 64] |= (uint64_t)1 << number % 64; }
static void exclude(Registers *set, unsigned number) { set->words[number / 64] &= ~((uint64_t)1 << number % 64); }

static unsigned everything(const Pending *pending) { return pending->has_writes | pending->has_reads; }

// The scoreboards, of those in the mask, whose set has the register.
static unsigned find_in(const Registers *sets, unsigned boards, unsigned number) {
    unsigned found = 0;
    for (; boards; boards &= boards - 1)
        if (holds(&sets[bits_trailing_zeros(boards)], number)) found |= boards & -boards;
    return found;
}

static Queue queue_of(const SassInst *inst) {
    if (inst->op == SASS_LDS || inst->op == SASS_STS) return SHARED_QUEUE;
    return inst->op >= SASS_LDL && inst->op <= SASS_STG ? MEMORY_QUEUE : NO_QUEUE;
}

static void wait_for(Tracker *tracker, unsigned mask) {
    Pending *pending = &tracker->pending;
    for (unsigned boards = mask & everything(pending); boards; boards &= boards - 1) {
        unsigned board = bits_trailing_zeros(boards);
        pending->written[board] = pending->read[board] = (Registers){0};
        for (Queue queue = MEMORY_QUEUE; queue < QUEUES; queue++)
            tracker->finished[queue] = MAX(tracker->finished[queue], tracker->last_loads[board][queue]);
    }
    pending->has_writes &= ~mask;
    pending->has_reads &= ~mask;
}

// The scoreboards to wait for before an instruction in that queue may overwrite the register.
static unsigned find_readers(Tracker *tracker, unsigned number, Queue queue) {
    unsigned boards = find_in(tracker->pending.read, tracker->pending.has_reads, number);
    Read read = tracker->reads[number];
    if (!boards || !read.queue || read.step < tracker->first_step) return boards;
    if (read.step > tracker->finished[read.queue]) return read.queue == queue ? 0 : boards;
    for (; boards; boards &= boards - 1) exclude(&tracker->pending.read[bits_trailing_zeros(boards)], number);
    return 0;
}

static void add_waits(Tracker *tracker, SassInst *inst) {
    const Pending *pending = &tracker->pending;
    if (tracker->function->module->debug.wait_always || sass_is_call(inst) || inst->op == SASS_RET ||
        inst->op == SASS_CCTL || inst->op == SASS_MEMBAR ||
        (inst->result_count && sass_register_number(inst->operands) == SASS_STACK_POINTER))
        inst->wait_mask |= everything(pending);
    for (uint32_t i = 0; i < inst->operand_count && pending->has_writes; i++)
        inst->wait_mask |= find_in(pending->written, pending->has_writes, sass_register_number(&inst->operands[i]));
    wait_for(tracker, inst->wait_mask);
    for (uint32_t i = 0; i < inst->result_count && pending->has_reads; i++) {
        inst->wait_mask |= find_readers(tracker, sass_register_number(&inst->operands[i]), queue_of(inst));
        wait_for(tracker, inst->wait_mask);
    }
}

// The one, below `end`, on which this would delay others, and be delayed by them, least.
static unsigned choose_scoreboard(Tracker *tracker, unsigned end, unsigned taken, int32_t needed_at,
                                  int32_t arrives_at) {
    unsigned best = 0, busy = everything(&tracker->pending);
    int64_t best_cost = INT64_MAX;
    for (unsigned board = end; board-- > tracker->function->counts_groups;) {
        int64_t cost = 0;
        if (busy >> board & 1)
            cost = 1 + (int64_t)MAX(0, arrives_at - MAX(tracker->needed_at[board], tracker->arrives_at[board])) * 4 +
                   (int64_t)MAX(0, tracker->arrives_at[board] - MAX(needed_at, arrives_at)) * 4 +
                   MIN(64, __builtin_abs(needed_at - tracker->needed_at[board]));
        if (board == taken || cost > best_cost) continue;
        best = board;
        best_cost = cost;
        if (board == READ_SCOREBOARD && (!cost || tracker->needed_at[board] >= arrives_at)) break;
    }
    return best;
}

static void expect(Tracker *tracker, unsigned board, int32_t needed_at, int32_t arrives_at) {
    bool is_shared = everything(&tracker->pending) >> board & 1;
    tracker->needed_at[board] = is_shared ? MIN(tracker->needed_at[board], needed_at) : needed_at;
    tracker->arrives_at[board] = is_shared ? MAX(tracker->arrives_at[board], arrives_at) : arrives_at;
}

static void start_results(Tracker *tracker, SassInst *inst, int32_t position) {
    Pending *pending = &tracker->pending;
    int32_t needed_at = (int32_t)tracker->needs.items[position].use;
    int32_t arrives_at = position + sass_timings[sass_ops[inst->op].unit].to_other;
    sass_for_each_result (result, inst) {
        if (sass_register_number(result) == SASS_NO_NUMBER) continue;
        if (inst->write_scoreboard == SASS_NO_SCOREBOARD)
            inst->write_scoreboard =
                choose_scoreboard(tracker, READ_SCOREBOARD, SASS_NO_SCOREBOARD, needed_at, arrives_at);
        expect(tracker, inst->write_scoreboard, needed_at, arrives_at);
        include(&pending->written[inst->write_scoreboard], sass_register_number(result));
        pending->has_writes |= 1 << inst->write_scoreboard;
        if (!sass_operand(inst, SASS_SLOT_GUARD))
            tracker->last_loads[inst->write_scoreboard][queue_of(inst)] = tracker->step;
    }
}

static unsigned choose_for_sources(Tracker *tracker, SassInst *inst, int32_t position, uint32_t block_size) {
    Needs needs = tracker->needs.items[position];
    if (inst->write_scoreboard != SASS_NO_SCOREBOARD && needs.use <= needs.overwrite && needs.use < block_size)
        return inst->write_scoreboard;
    int32_t needed_at = needs.overwrite < block_size ? (int32_t)needs.overwrite : INT32_MAX / 2;
    if (inst->read_scoreboard == SASS_NO_SCOREBOARD)
        inst->read_scoreboard =
            needs.overwrite < block_size
                ? choose_scoreboard(tracker, SCOREBOARDS, inst->write_scoreboard, needed_at, position + SASS_READ_SPAN)
                : READ_SCOREBOARD;
    expect(tracker, inst->read_scoreboard, needed_at, position + SASS_READ_SPAN);
    return inst->read_scoreboard;
}

static void start_sources(Tracker *tracker, SassInst *inst, int32_t position, uint32_t block_size) {
    unsigned board = SASS_NO_SCOREBOARD;
    sass_for_each_source (source, inst) {
        unsigned number = sass_register_number(source);
        if (number == SASS_NO_NUMBER || source->slot >= SASS_SLOT_GUARD) continue;
        if (number == SASS_STACK_POINTER && inst->write_scoreboard != SASS_NO_SCOREBOARD) continue;
        if (board == SASS_NO_SCOREBOARD) board = choose_for_sources(tracker, inst, position, block_size);
        Queue queue = queue_of(inst);
        tracker->reads[number] = (Read){tracker->step, find_readers(tracker, number, queue) ? NO_QUEUE : queue};
        include(&tracker->pending.read[board], number);
        tracker->pending.has_reads |= 1 << board;
    }
}

static void find_needs(Tracker *tracker, const SassBlock *block) {
    uint32_t count = block->insts.count;
    uint32_t touched[SASS_REGISTER_NUMBERS] = {0}, written[SASS_REGISTER_NUMBERS] = {0}; // counted from the end
    array_reserve(tracker->function->arena, &tracker->needs, count);
    for (uint32_t i = count; i--;) {
        const SassInst *inst = block->insts.items[i];
        if (sass_unit_varies(sass_ops[inst->op].unit)) {
            uint32_t use = 0, overwrite = 0;
            touched[SASS_NO_NUMBER] = written[SASS_NO_NUMBER] = 0;
            sass_for_each_result (result, inst) use = MAX(use, touched[sass_register_number(result)]);
            sass_for_each_source (source, inst) overwrite = MAX(overwrite, written[sass_register_number(source)]);
            tracker->needs.items[i] = (Needs){count - use, count - overwrite};
        }
        sass_for_each_operand (operand, inst) touched[sass_register_number(operand)] = count - i;
        sass_for_each_result (result, inst) written[sass_register_number(result)] = count - i;
    }
}

// The scoreboards on which `pending` has something that `known` lacks.
static unsigned news(const Pending *pending, const Pending *known) {
    if (!known) return everything(pending);
    unsigned mask = 0;
    for (unsigned board = 0; board < SCOREBOARDS; board++)
        for (unsigned word = 0; word < WORDS; word++) {
            if (pending->written[board].words[word] & ~known->written[board].words[word]) mask |= 1 << board;
            if (pending->read[board].words[word] & ~known->read[board].words[word]) mask |= 1 << board;
        }
    return mask;
}

static void merge(Tracker *tracker, const SassBlock *into) {
    Pending *pending = &tracker->pending, **known = &tracker->at_start[into->index];
    if (!everything(pending)) return;
    if (!*known) *known = arena_new(tracker->function->arena, Pending);
    (*known)->has_writes |= pending->has_writes;
    (*known)->has_reads |= pending->has_reads;
    for (unsigned board = 0; board < SCOREBOARDS; board++)
        for (unsigned word = 0; word < WORDS; word++) {
            (*known)->written[board].words[word] |= pending->written[board].words[word];
            (*known)->read[board].words[word] |= pending->read[board].words[word];
        }
}

// A result from another block may take any time yet.
static void start_block(Tracker *tracker, const SassBlock *block) {
    Pending *pending = &tracker->pending;
    if (tracker->at_start[block->index])
        *pending = *tracker->at_start[block->index];
    else if (everything(pending))
        *pending = (Pending){0};
    for (unsigned board = 0; board < SCOREBOARDS; board++) {
        tracker->needed_at[board] = board == READ_SCOREBOARD ? INT32_MAX / 2 : 0;
        tracker->arrives_at[board] = pending->has_writes >> board & 1 ? sass_timings[SASS_UNIT_LOCAL].to_other : 0;
    }
    tracker->first_step = ++tracker->step;
}

// Gives the header of a loop that must be gone over again, or null.
static SassBlock *track_block(Tracker *tracker, SassBlock *block) {
    start_block(tracker, block);
    bool knows_needs = false;
    SassBlock *again = NULL;
    for (uint32_t i = 0; i < block->insts.count; i++, tracker->step++) {
        SassInst *inst = block->insts.items[i];
        SassBlock *target = inst->op == SASS_BRA || inst->op == SASS_FALL ? inst->target : NULL;
        if (everything(&tracker->pending)) add_waits(tracker, inst);
        bool is_back = target && target->index <= block->index;
        unsigned unknown = is_back ? news(&tracker->pending, tracker->at_start[target->index]) : 0;
        if (unknown && !tracker->is_revisited[target->index] && !again &&
            block->index - target->index < tracker->revisits_left) {
            tracker->revisits_left -= block->index - target->index;
            tracker->is_revisited[target->index] = true;
            again = target;
        } else if (unknown) {
            wait_for(tracker, inst->wait_mask |= unknown);
        }
        if (target) merge(tracker, target);
        if (sass_is(inst, SASS_COUNTS_GROUP)) inst->write_scoreboard = 0;
        if (sass_is(inst, SASS_COUNTS_GROUP) || !sass_unit_varies(sass_ops[inst->op].unit)) continue;
        if (!knows_needs) find_needs(tracker, block);
        knows_needs = true;
        start_results(tracker, inst, (int32_t)i);
        start_sources(tracker, inst, (int32_t)i, block->insts.count);
    }
    tracker->function->context->work += block->insts.count;
    return again;
}

void sass_set_scoreboards(SassFunction *function) {
    uint32_t bound = array_last(&function->blocks)->index + 1;
    Tracker tracker = {function, .at_start = (Pending **)arena_new_array(function->arena, Pending *, bound),
                       .is_revisited = arena_new_array(function->arena, bool, bound),
                       .revisits_left = REVISITS * bound};
    for (uint32_t i = 0; i < function->blocks.count;) {
        const SassBlock *again = track_block(&tracker, function->blocks.items[i]);
        if (!again) i++;
        while (again && function->blocks.items[i] != again) i--;
    }
}
