// The hazard checker reads only the encoded words. From each instruction it follows every path for as long as that
// instruction may be unfinished, and looks for another that touches its registers meanwhile. One of fixed latency is
// finished when enough stall cycles have passed. One of varying latency is finished when there has been a wait for its
// scoreboard, or for that of a later instruction which cannot overtake it.
#include "sass/check/check.h"
#include "sass/check/latency.h"

enum { SCOREBOARD_DELAY = 2, NO_RETURN = 0 };
enum { DRAIN = 64 }; // a stall count of 0 waits until the pipes are empty

// A point on a path from the instruction being followed.
typedef struct {
    uint32_t at, return_to;
    uint32_t cycles;     // since that instruction was issued
    uint8_t scoreboards; // a wait for any of these shows that it has finished
    uint8_t fresh;       // those of them that were set too recently to be seen
    bool guard_holds;    // its guard predicate has not been written since
} Point;

typedef struct {
    uint32_t walk;
    uint64_t states; // of the points that this walk has had here
} Visit;

// A bit for each register, which it shares with others. Most instructions are passed over by these alone.
typedef struct {
    uint64_t results, all;
} Summary;

typedef struct {
    Context *context;
    const char *name;
    WordInst *code;
    uint32_t count;
    Visit *visits;
    Summary *summaries;
    uint32_t walk;
    Array(Point) pending;
    uint32_t *function_of;     // the entry of the function that each instruction is in
    IndexArray *return_points; // by entry

    // What is being followed: the results of an instruction, or the sources that it has yet to read.
    const WordInst *subject;
    const WordOperand *first, *end;
    uint64_t watched; // their summary
    uint32_t limit;   // the cycles after which one of fixed latency has finished
    bool is_variable;
} Checker;

static uint32_t index_of(const Checker *checker, const WordInst *inst) { return inst - checker->code; }

static _Noreturn void fail(const Checker *checker, const WordInst *inst, const WordOperand *operand, uint32_t index,
                           const char *problem) {
    static const char *const files[] = {
        [FILE_REGISTER] = "R", [FILE_UNIFORM] = "UR", [FILE_PREDICATE] = "P", [FILE_UNIFORM_PREDICATE] = "UP"};
    diagnostic_internal(checker->context, "hazard in %s: %s at 0x%04x %s %s%u %s %s at 0x%04x", checker->name,
                        word_name(inst), index_of(checker, inst) * WORD_BYTES,
                        operand < inst->operands + WORD_RESULTS ? "writes" : "reads", files[operand->file], index,
                        problem, word_name(checker->subject), index_of(checker, checker->subject) * WORD_BYTES);
}

// P2R and R2P name a range of predicates, with a mask of those that they really touch.
static bool has_register(const WordOperand *operand, WordFile file, uint32_t index) {
    return operand->file == file && word_is_variable(operand) && index - operand->index < operand->width &&
           (!operand->value || operand->value >> index & 1);
}

static uint64_t summarize(const WordOperand *first, const WordOperand *end) {
    uint64_t summary = 0;
    for (const WordOperand *operand = first; operand < end; operand++)
        for (uint32_t i = 0; word_is_variable(operand) && i < operand->width; i++)
            summary |= 1ull << (operand->index + i - 8 * operand->file) % 64;
    return summary;
}

static bool follows_sources(const Checker *checker) { return checker->first == &checker->subject->a; }

static void check_use(const Checker *checker, Point point, const WordOperand *watched, uint32_t index,
                      const WordOperand *use) {
    const WordInst *inst = &checker->code[point.at];
    bool writes = use < inst->operands + WORD_RESULTS;
    if (!checker->is_variable) {
        uint32_t needed = latency_between(checker->subject, watched, inst, use, index);
        if (point.cycles < needed)
            fail(checker, inst, use, index,
                 arena_format(&checker->context->arena, "%u cycles, not %u, after", point.cycles, needed));
    } else if (follows_sources(checker)) {
        if (writes && use->file == FILE_REGISTER && !latency_reads_in_order(checker->subject, inst))
            fail(checker, inst, use, index, "before it is read by");
    } else if (!writes || !latency_writes_in_order(checker->subject, inst)) {
        fail(checker, inst, use, index, "with no wait for");
    }
}

static bool is_unknown_call(const WordInst *inst) {
    return inst->op == WORD_CALL_ABS || (inst->op == WORD_CALL && inst->a.file);
}

static void check_point(const Checker *checker, Point point) {
    enum { FIRST_ARGUMENT = 4, ARGUMENTS = 12 };
    const WordInst *inst = &checker->code[point.at];
    const Summary *summary = &checker->summaries[point.at];
    if (!(checker->watched & (follows_sources(checker) ? summary->results : summary->all)) && !is_unknown_call(inst))
        return;
    const WordOperand *guard = &checker->subject->guard, arguments = {FILE_REGISTER, FIRST_ARGUMENT, ARGUMENTS};
    bool is_exclusive = point.guard_holds && has_register(guard, inst->guard.file, inst->guard.index) &&
                        guard->negate != inst->guard.negate;
    for (const WordOperand *watched = checker->first; watched < checker->end && !is_exclusive; watched++) {
        for (uint32_t index = watched->index; index < watched->index + watched->width; index++) {
            if (!has_register(watched, watched->file, index)) continue;
            for (const WordOperand *use = inst->operands; use < inst->operands + WORD_OPERANDS; use++)
                if (has_register(use, watched->file, index)) check_use(checker, point, watched, index, use);
            if (checker->is_variable && is_unknown_call(inst) && has_register(&arguments, watched->file, index))
                fail(checker, inst, &inst->a, index, "with no wait for");
        }
    }
}

static void reach(Checker *checker, Point point, uint32_t at) {
    if (at >= checker->count) return;
    Visit *visit = &checker->visits[point.at = at];
    uint64_t state = 1ull << (checker->is_variable ? point.scoreboards : point.cycles);
    if (visit->walk != checker->walk) *visit = (Visit){checker->walk};
    if (visit->states & state) return;
    visit->states |= state;
    array_push(&checker->context->scratch, &checker->pending, point);
}

static uint32_t target_of(const Checker *checker, const WordInst *inst) {
    return index_of(checker, inst) + 1 + (uint32_t)(inst->offset / WORD_BYTES);
}

static bool is_always(const WordOperand *predicate) { return !word_is_variable(predicate) && !predicate->negate; }

static void reach_successors(Checker *checker, Point point) {
    const WordInst *inst = &checker->code[point.at];
    bool may_go_on = !is_always(&inst->guard) || !is_always(&inst->x);
    if (inst->op == WORD_BRA) {
        reach(checker, point, target_of(checker, inst));
        may_go_on |= word_field(inst, 32, 2) != 0;
    } else if (inst->op == WORD_CALL && !is_unknown_call(inst)) {
        Point inside = point;
        inside.return_to = point.at + 1;
        reach(checker, inside, target_of(checker, inst));
    } else if (inst->op == WORD_RET) {
        Point outside = point;
        outside.return_to = NO_RETURN;
        if (point.return_to) reach(checker, outside, point.return_to);
        if (!point.return_to)
            array_for_each (at, &checker->return_points[checker->function_of[point.at]]) reach(checker, outside, *at);
    } else if (inst->op == WORD_BRX) { // into the run of branches that follows it
        for (uint32_t at = point.at + 1; at < checker->count && checker->code[at].op == WORD_BRA; at++)
            reach(checker, point, at);
    } else {
        may_go_on |= inst->op != WORD_EXIT && inst->op != WORD_BPT;
    }
    if (may_go_on) reach(checker, point, point.at + 1);
}

static uint8_t bit_of(uint8_t scoreboard) { return scoreboard < 6 ? 1 << scoreboard : 0; }

// DEPBAR.LE waits for the older instructions of one scoreboard, and for all those of the others that it names.
static uint8_t waits_of(const WordInst *inst) {
    if (inst->op != WORD_DEPBAR) return inst->wait_mask;
    return inst->wait_mask | word_field(inst, 32, 6) | (word_bit(inst, 47) ? bit_of(word_field(inst, 44, 3)) : 0);
}

// Moves past the instruction at the point.
static void advance(Checker *checker, Point point) {
    const WordInst *inst = &checker->code[point.at], *subject = checker->subject;
    uint8_t added = 0;
    if (inst == subject || (follows_sources(checker) ? latency_reads_in_order : latency_writes_in_order)(subject, inst))
        added = bit_of(inst->write_scoreboard) | (checker->first != &subject->d ? bit_of(inst->read_scoreboard) : 0);
    uint32_t stall = inst->stall ? inst->stall : DRAIN;
    point.fresh = stall < SCOREBOARD_DELAY ? added & ~point.scoreboards : 0;
    point.scoreboards |= added;
    point.cycles += stall;
    for (const WordOperand *result = inst->operands; point.guard_holds && result < &inst->a; result++)
        point.guard_holds &= !has_register(result, subject->guard.file, subject->guard.index);
    if (checker->is_variable || point.cycles < checker->limit) reach_successors(checker, point);
}

static void follow(Checker *checker, const WordInst *inst, const WordOperand *first, const WordOperand *end) {
    if (!(checker->watched = summarize(first, end))) return;
    checker->limit = 0;
    for (const WordOperand *operand = first; operand < end; operand++)
        if (word_is_variable(operand)) checker->limit = MAX(checker->limit, latency_limit(inst, operand));
    checker->subject = inst, checker->first = first, checker->end = end;
    checker->is_variable = inst->pipe == PIPE_VARIABLE || follows_sources(checker);
    checker->walk++;
    advance(checker, (Point){index_of(checker, inst), .guard_holds = word_is_variable(&inst->guard)});
    while (checker->pending.count) {
        Point point = array_pop(&checker->pending);
        if (checker->is_variable && waits_of(&checker->code[point.at]) & point.scoreboards & ~point.fresh) continue;
        check_point(checker, point);
        advance(checker, point);
    }
}

// The next instruction would get the old value from the reuse cache.
static void check_reuse(Checker *checker, const WordInst *inst) {
    enum { FIRST_REUSE_BIT = 122, SLOTS = 3 };
    for (int slot = 0; slot < SLOTS && inst->pipe < PIPE_DISPATCH; slot++) {
        const WordOperand *cached = &inst->a + slot, *next = &inst[1].a + slot;
        checker->subject = inst;
        if (word_bit(inst, FIRST_REUSE_BIT + slot) && cached->file == FILE_REGISTER &&
            has_register(next, FILE_REGISTER, cached->index) && has_register(&inst->d, FILE_REGISTER, cached->index))
            fail(checker, inst + 1, next, cached->index, "from the reuse cache, although it is changed by");
    }
}

static void find_functions(Checker *checker) {
    Arena *scratch = &checker->context->scratch;
    checker->return_points = arena_new_array(scratch, IndexArray, checker->count);
    checker->function_of = arena_new_array(scratch, uint32_t, checker->count);
    for (const WordInst *inst = checker->code; inst < checker->code + checker->count; inst++)
        if (inst->op == WORD_CALL && !is_unknown_call(inst) && target_of(checker, inst) < checker->count)
            array_push(scratch, &checker->return_points[target_of(checker, inst)], index_of(checker, inst) + 1);
    for (uint32_t at = 1; at < checker->count; at++)
        checker->function_of[at] = checker->return_points[at].count ? at : checker->function_of[at - 1];
}

void sass_check_hazards(Context *context, const SassWord *code, size_t count, const char *name) {
    ArenaMark mark = arena_mark(&context->scratch);
    Checker checker = {context,
                       name,
                       arena_new_array(&context->scratch, WordInst, count + 1),
                       count,
                       arena_new_array(&context->scratch, Visit, count),
                       arena_new_array(&context->scratch, Summary, count)};
    for (size_t at = 0; at < count; at++) {
        const WordOperand *operands = checker.code[at].operands;
        checker.code[at] = word_decode(code[at]);
        checker.summaries[at] =
            (Summary){summarize(operands, operands + WORD_RESULTS), summarize(operands, operands + WORD_OPERANDS)};
    }
    find_functions(&checker);
    for (const WordInst *inst = checker.code; inst < checker.code + count; inst++) {
        if (!inst->op)
            diagnostic_internal(context,
                                "hazard checker: opcode 0x%03x, at 0x%04x in %s, is not in the decoder's table",
                                (unsigned)word_field(inst, 0, 12), index_of(&checker, inst) * WORD_BYTES, name);
        // A generic atomic knows whether it can be done as soon as it has read its address.
        bool answers_early = inst->op == WORD_ATOM || inst->op == WORD_ATOM_CAS || inst->op == WORD_ATOM_REAL;
        follow(&checker, inst, &inst->d, answers_early ? &inst->p : &inst->a);
        if (answers_early) follow(&checker, inst, &inst->p, &inst->a);
        if (inst->pipe == PIPE_VARIABLE || inst->op == WORD_BAR) follow(&checker, inst, &inst->a, &inst->u);
        check_reuse(&checker, inst);
    }
    arena_release(&context->scratch, mark);
}
