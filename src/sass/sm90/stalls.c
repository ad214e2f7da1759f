// Stall counts. Each block is timed from its start, with all fixed latencies over by its branches, so
// blocks are independent. An instruction that cannot issue yet lengthens the stall of the one before it.
#include "sass/passes.h"
#include "sass/sm90/timing.h"

enum {
    LONGEST_STALL = 15,
    SCOREBOARD_DELAY = 2, // before a scoreboard that was just set can be waited for
    CONTROL_STALL = 5,
    BARRIER_STALL = 6,
    TENSOR_READ_SPAN = 8,
    OVERWRITE_DELAY = 3, // between two writes by the quick pipes, which may finish out of order
};

typedef struct {
    int32_t written_at, free_at; // `free_at`: when its last reader lets it be overwritten
    uint8_t writer;              // a unit
} RegisterTime;

typedef struct {
    SassFunction *function;
    SassInstArray written;
    int32_t time;       // at which the last instruction issues
    int32_t settled_at; // all results so far can be read by anything
    RegisterTime registers[SASS_REGISTER_NUMBERS];
    int32_t unit_free_at[SASS_UNIT_COUNT];
} Timer;

static unsigned least_stall(const SassInst *inst) {
    if (inst->op == SASS_MEMBAR || inst->op == SASS_CGAERRBAR || (inst->op >= SASS_BAR && inst->op <= SASS_BAR_II))
        return BARRIER_STALL;
    if (inst->op == SASS_CCTL) return CONTROL_STALL;
    if (inst->op == SASS_BSSY || inst->op == SASS_NOP || inst->op == SASS_FALL) return 1;
    return sass_ops[inst->op].unit == SASS_UNIT_CONTROL ? CONTROL_STALL : 1;
}

static int32_t earliest_issue(const Timer *timer, const SassInst *inst, unsigned unit) {
    int32_t time = timer->unit_free_at[unit];
    sass_for_each_source (source, inst) {
        const RegisterTime *reg = &timer->registers[sass_register_number(source)];
        if (reg->written_at + 40 > timer->time && source->slot != SASS_SLOT_KEEP)
            time = MAX(time, reg->written_at + (int32_t)sass_latency(reg->writer, unit, source));
    }
    sass_for_each_result (result, inst) {
        const RegisterTime *reg = &timer->registers[sass_register_number(result)];
        time = MAX(time, reg->free_at + (unit > SASS_UNIT_DOUBLE));
        if (reg->writer == unit && unit != SASS_UNIT_WIDE) continue;
        bool are_quick = reg->writer <= SASS_UNIT_WIDE && unit <= SASS_UNIT_WIDE;
        time = MAX(time, reg->written_at + (are_quick ? OVERWRITE_DELAY
                                                      : (int32_t)sass_latency(reg->writer, SASS_UNIT_TENSOR, result)));
    }
    return time;
}

static void note_issue(Timer *timer, const SassInst *inst, unsigned unit) {
    int32_t time = timer->time;
    timer->unit_free_at[unit] = time + sass_timings[unit].interval;
    int32_t free_at = time + (sass_unit_is_tensor(unit) ? TENSOR_READ_SPAN : 1);
    sass_for_each_source (source, inst) {
        RegisterTime *reg = &timer->registers[sass_register_number(source)];
        reg->free_at = MAX(reg->free_at, free_at);
    }
    sass_for_each_result (result, inst) {
        unsigned number = sass_register_number(result);
        if (number == SASS_NO_NUMBER || sass_unit_varies(unit)) continue;
        timer->registers[number].written_at = time;
        timer->registers[number].writer = unit;
        int32_t worst = (int32_t)sass_latency(unit, SASS_UNIT_TENSOR, result);
        timer->settled_at = MAX(timer->settled_at, time + MAX(worst, sass_timings[unit].to_memory));
    }
    timer->registers[SASS_NO_NUMBER].free_at = 0;
    if (inst->write_scoreboard != SASS_NO_SCOREBOARD || inst->read_scoreboard != SASS_NO_SCOREBOARD)
        timer->settled_at = MAX(timer->settled_at, time + SCOREBOARD_DELAY);
}

// Makes the last instruction stall until `time`.
static void stall_until(Timer *timer, int32_t time) {
    SassInst *last = array_last(&timer->written);
    while (time - timer->time > LONGEST_STALL) {
        last->stall = LONGEST_STALL;
        timer->time += LONGEST_STALL;
        last = SASS_BUILD(timer->function, last->location, SASS_NOP);
        array_push(timer->function->arena, &timer->written, last);
    }
    last->stall = MAX(last->stall, MAX(time - timer->time, 1));
}

static bool leaves_block(const SassInst *inst) {
    return inst->op == SASS_BRA || inst->op == SASS_BRX || inst->op == SASS_FALL || inst->op == SASS_RET ||
           sass_is_call(inst);
}

static bool sets_scoreboard(const SassInst *inst, unsigned mask) {
    return mask >> inst->write_scoreboard & 1 || mask >> inst->read_scoreboard & 1;
}

static void time_inst(Timer *timer, SassInst *inst) {
    bool waits_always = timer->function->module->debug.wait_always;
    unsigned unit = sass_ops[inst->op].unit;
    bool is_dropped = inst->op == SASS_FALL && !inst->wait_mask;
    inst->stall = least_stall(inst);
    if (timer->written.count) {
        SassInst *last = array_last(&timer->written);
        int32_t time = is_dropped || waits_always ? timer->settled_at : 0;
        if (!is_dropped) time = MAX(time, earliest_issue(timer, inst, unit));
        if (leaves_block(inst)) time = MAX(time, timer->settled_at - LONGEST_STALL);
        if (sets_scoreboard(last, inst->wait_mask)) time = MAX(time, timer->time + SCOREBOARD_DELAY);
        stall_until(timer, time);
        timer->time += array_last(&timer->written)->stall;
    }
    if (is_dropped) return;
    array_push(timer->function->arena, &timer->written, inst);
    note_issue(timer, inst, unit);
    if (leaves_block(inst)) stall_until(timer, timer->settled_at);
}

void sass_set_stalls(SassFunction *function) {
    enum { GAP = 64 }; // between blocks, so that nothing of one is left in the next
    Timer *timer = arena_new(function->arena, Timer);
    timer->function = function;
    array_for_each (each, &function->blocks) {
        SassBlock *block = *each;
        timer->time += GAP;
        timer->written = (SassInstArray){0};
        array_reserve(function->arena, &timer->written, block->insts.count + 1);
        array_for_each (inst, &block->insts) time_inst(timer, *inst);
        array_discard(function->arena, &block->insts);
        block->insts = timer->written;
        function->context->work += block->insts.count;
    }
}
