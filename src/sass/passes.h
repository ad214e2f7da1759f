// The stages that a function goes through, in their order. function.c runs them.
#pragma once
#include "sass/module.h"

// A pressure to get down to, and by how much the work may grow for it.
typedef struct {
    uint32_t pressure, percent;
    bool takes_less; // any relief is worth having
} SassTarget;

enum { SASS_MOST_TARGETS = 16 };

// What one warp takes by itself, with each block counted by its weight.
typedef struct {
    uint64_t insts, cycles;
    bool is_starved; // a load from afar had to wait for a register
} SassEstimate;

// occupancy.c: how many registers, from R0, a kernel may use.
uint32_t sass_register_limit(const Options *options, const IrLaunchBounds *bounds);
// Lists the lower pressures that would be worth having, the best first, and gives their number.
unsigned sass_find_targets(const SassFunction *function, uint32_t pressure, SassTarget *targets);
// How many registers to schedule and allocate for. May lower the function's limit.
uint32_t sass_choose_goal(SassFunction *function, uint32_t pressure);
// Schedules for that goal, or for a higher one if loads then overlap enough to make up for fewer warps. Gives the goal.
uint32_t sass_schedule_for_speed(SassFunction *function, uint32_t goal);

void sass_compile_function(SassFunction *function);

// Builds the body from the IR, with short branches turned into guards.
void sass_select(SassFunction *function);
// Numbers the blocks, and finds dominators, loops and weights.
void sass_analyze_flow(SassFunction *function);
// Also counts the uses of each value, and notes its block.
void sass_remove_dead_code(SassFunction *function);
void sass_combine(SassFunction *function);
// Makes diverged lanes meet again, and drops the warp synchronizations that this makes needless.
void sass_converge(SassFunction *function);
// Keeps in general registers the predicates that do not fit in their own file.
void sass_demote_predicates(SassFunction *function);
// Fills in live_in.
void sass_find_live_values(SassFunction *function);
// Sets is_last on operands, and each block's pressure. Gives the highest pressure, counting what calls change.
uint32_t sass_measure_pressure(SassFunction *function);
// Lowers the pressure within the blocks whose pressure is above `crowded`. Says whether it changed anything.
bool sass_shorten_lives(SassFunction *function, uint32_t crowded);
// Brings the pressure down to the first of the targets that it can afford. Says whether it changed anything.
bool sass_relieve(SassFunction *function, const SassTarget *targets, unsigned count);
// Reorders each block, keeping it within `goal` registers if it was so before. Keeps is_last right.
SassEstimate sass_schedule(SassFunction *function, uint32_t goal);
// Stays below register `goal` if it can, and below the function's limit by spilling.
void sass_allocate(SassFunction *function, uint32_t goal);
// Schedules the instructions that allocation added.
void sass_raise_moves(SassFunction *function);
// For --explain, before and after allocation.
void sass_explain_pressure(SassFunction *function);
void sass_explain_spills(SassFunction *function);
// Whether a function, just after selection, can be called by a detour.
bool sass_is_pure(const SassFunction *function);
// Turns detours into branches to calls. They take registers up to `goal` before they take stack.
void sass_open_detours(SassFunction *function, uint32_t goal);
// Replaces the stand-ins by real instructions, and sets up the frame.
void sass_lower(SassFunction *function);
void sass_balance_pipes(SassFunction *function);
// Gives the blocks that are still needed, in their final order, with their final branches.
SassBlockArray sass_lay_out(SassFunction *function);
void sass_set_scoreboards(SassFunction *function);
void sass_set_stalls(SassFunction *function);
void sass_flag_reuse(SassFunction *function);
void sass_encode(SassFunction *function, const SassBlockArray *order);

// The convergence barriers. Reentrant code and the system's use only the first few; the last two are for single calls,
// and for single reductions and detours.
enum { SASS_SCRATCH_BARRIERS = 6, SASS_CALL_BARRIER = 14, SASS_BRIEF_BARRIER = 15 };

// REDUX gives its result in this uniform register, and allocation uses those above it.
enum { SASS_REDUCE_REGISTER = 4 };

// A set of values with constant-time operations, for walks that track what is live.
typedef struct {
    uint32_t *members, *positions;
    uint32_t count;
} SassValueSet;

static inline SassValueSet sass_new_set(const SassFunction *function) {
    return (SassValueSet){.members = arena_allocate(function->arena, sizeof(uint32_t) * function->values.count),
                          .positions = arena_new_array(function->arena, uint32_t, function->values.count)};
}

static inline bool sass_set_has(const SassValueSet *set, SassValue value) {
    return set->positions[value] < set->count && set->members[set->positions[value]] == value;
}

// Both say whether the set changed.
static inline bool sass_set_add(SassValueSet *set, SassValue value) {
    if (sass_set_has(set, value)) return false;
    set->positions[value] = set->count;
    set->members[set->count++] = value;
    return true;
}

static inline bool sass_set_remove(SassValueSet *set, SassValue value) {
    if (!sass_set_has(set, value)) return false;
    SassValue last = set->members[--set->count];
    set->members[set->positions[value]] = last;
    set->positions[last] = set->positions[value];
    return true;
}

// Makes the set what is live at the end of the block.
void sass_live_out(const SassBlock *block, SassValueSet *live);
