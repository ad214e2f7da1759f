// How many registers to aim for. Fewer let more warps be resident, but only in steps, and all the registers up to the
// next step are free for scheduling to use.
#include "sass/passes.h"

// A quarter of a processor has 512 registers for each lane, and gives them to warps in eights. The chip takes two of
// each warp's share.
enum {
    QUARTERS = 4,
    LANE_REGISTERS = 512,
    REGISTER_GRAIN = 8,
    MOST_WARPS = 16, // in a quarter
    UNUSABLE = 2,
    MOST_REGISTERS = 255,
    LEAST_REGISTERS = 24,
    SLACK = 2,             // the stack pointer, and one to schedule with
    SLACK_SHARE = 16,      // and this part of the pressure, for the gaps between groups
    WORK_PER_WARPS = 8,    // so many percent more warps are worth one percent more instructions
    LAUNCH_PERCENT = 12,   // what it is worth to keep a block size possible
    SPILLABLE_SHARE = 8,   // and the part of the registers that may be spilled for it
    OVERLAP_PERCENT = 8,   // how much faster a schedule must look, to be worth fewer warps
    LONGEST_TRIAL = 4000,  // values in a function that is scheduled more than once
    FULL_BLOCK_SHARE = 64, // the most with which a block of 1024 threads can be launched
};

static uint32_t share_of(uint32_t warps) {
    return MIN(LANE_REGISTERS / warps / REGISTER_GRAIN * REGISTER_GRAIN, MOST_REGISTERS);
}

// Zero if the kernel does not say.
static uint64_t warps_in_block(const IrLaunchBounds *bounds) {
    const uint32_t *size = bounds->required_threads[0] ? bounds->required_threads : bounds->max_threads;
    return ((uint64_t)size[0] * MAX(size[1], 1) * MAX(size[2], 1) + 31) / 32;
}

uint32_t sass_register_limit(const Options *options, const IrLaunchBounds *bounds) {
    uint64_t warps = warps_in_block(bounds) * MAX(bounds->min_blocks, 1);
    uint32_t registers =
        warps ? share_of((uint32_t)MIN((warps + QUARTERS - 1) / QUARTERS, MOST_WARPS)) : MOST_REGISTERS;
    uint32_t asked = bounds->max_registers || warps ? bounds->max_registers : options->max_registers;
    return MAX(MIN(registers, asked ? asked : MOST_REGISTERS), LEAST_REGISTERS) - UNUSABLE;
}

// On a whole processor, in whole blocks, if each warp may use so many registers.
static uint32_t resident_warps(const SassFunction *function, uint32_t usable) {
    uint32_t taken = (uint32_t)bits_align_up(MIN(usable + UNUSABLE, MOST_REGISTERS), REGISTER_GRAIN);
    uint32_t warps = QUARTERS * MIN(LANE_REGISTERS / taken, MOST_WARPS);
    uint64_t block = warps_in_block(&function->source->bounds);
    return block && block <= warps ? warps - warps % (uint32_t)block : warps;
}

static uint32_t registers_for(uint32_t pressure) { return pressure + SLACK + pressure / SLACK_SHARE; }
static uint32_t pressure_for(uint32_t usable) { return (usable - SLACK) * SLACK_SHARE / (SLACK_SHARE + 1); }

static bool is_last_of_step(const SassFunction *function, uint32_t usable) {
    return resident_warps(function, usable + 1) < resident_warps(function, usable);
}

// Whether a kernel with one register more could be launched only with blocks half the size.
static bool is_launch_limit(const SassFunction *function, uint32_t usable) {
    return !warps_in_block(&function->source->bounds) && usable + UNUSABLE >= FULL_BLOCK_SHARE &&
           bits_is_power_of_two(usable + UNUSABLE);
}

unsigned sass_find_targets(const SassFunction *function, uint32_t pressure, SassTarget *targets) {
    uint32_t needed = registers_for(pressure), limit = function->register_limit;
    uint32_t warps = resident_warps(function, MIN(needed, limit));
    unsigned count = 0;
    for (uint32_t usable = share_of(MOST_WARPS) - UNUSABLE; usable < MIN(needed, limit); usable += REGISTER_GRAIN) {
        if (!function->source->is_kernel || !is_last_of_step(function, usable) || 2 * usable < pressure) continue;
        uint32_t percent = (resident_warps(function, usable) - warps) * 100 / warps / WORK_PER_WARPS;
        targets[count++] = (SassTarget){pressure_for(usable),
                                        is_launch_limit(function, usable) ? MAX(percent, LAUNCH_PERCENT) : percent};
    }
    if (needed > limit) targets[count++] = (SassTarget){pressure_for(limit), 50, .takes_less = true};
    return count;
}

static uint32_t end_of_step(const SassFunction *function, uint32_t usable) {
    while (usable < function->register_limit && !is_last_of_step(function, usable)) usable++;
    return MIN(usable, function->register_limit);
}

static bool uses_dynamic_shared(const SassFunction *function) {
    array_for_each (id, &function->shared_variables)
        if (function->module->source->globals.items[*id]->is_external) return true;
    return false;
}

// The count of registers below `goal` that is worth a few spills, or 0. Programs launch the blocks that nvcc's build
// allows, and that often has just the 64 or 128 registers that it takes. And a block that has a processor to itself
// leaves it idle at every barrier.
static uint32_t step_to_spill_for(const SassFunction *function, uint32_t goal) {
    uint64_t block = warps_in_block(&function->source->bounds);
    if (!block) {
        uint32_t below = (1U << bits_log2(goal + 1)) - UNUSABLE;
        return is_launch_limit(function, below) ? below : 0;
    }
    if (resident_warps(function, goal) != block || uses_dynamic_shared(function)) return 0;
    return share_of((uint32_t)(2 * block + QUARTERS - 1) / QUARTERS) - UNUSABLE;
}

// A called function takes few, for its callers' sake.
uint32_t sass_choose_goal(SassFunction *function, uint32_t pressure) {
    uint32_t goal = MAX(registers_for(pressure), SASS_ARGUMENT_END / 2);
    if (!function->source->is_kernel) return MIN(goal, function->register_limit);
    uint32_t below = step_to_spill_for(function, goal);
    if (below && pressure <= below + below / SPILLABLE_SHARE && !function->calls_system) {
        bool fits = true;
        array_for_each (callee, &function->callees) fits &= (*callee)->register_count <= below / 2;
        if (fits && !function->calls_table) function->register_limit = MIN(function->register_limit, below);
    }
    return end_of_step(function, goal);
}

// A processor's time for one warp's work: it issues that, and the waits are shared with the other resident warps.
static uint64_t cost_of(const SassFunction *function, SassEstimate estimate, uint32_t goal) {
    return estimate.insts + estimate.cycles * QUARTERS / resident_warps(function, goal);
}

static void copy_order(SassFunction *function, SassInst **order, bool restores) {
    array_for_each (block, &function->blocks) {
        SassInst **insts = (*block)->insts.items;
        memcpy((void *)(restores ? insts : order), (void *)(restores ? order : insts),
               (*block)->insts.count * sizeof(SassInst *));
        order += (*block)->insts.count;
    }
}

uint32_t sass_schedule_for_speed(SassFunction *function, uint32_t goal) {
    SassEstimate estimate = sass_schedule(function, goal);
    if (!estimate.is_starved || !function->source->is_kernel || function->values.count > LONGEST_TRIAL) return goal;
    size_t count = 0;
    array_for_each (block, &function->blocks) count += (*block)->insts.count;
    SassInst **best_order = (SassInst **)arena_new_array(function->arena, SassInst *, count);
    uint64_t best_cost = cost_of(function, estimate, goal);
    copy_order(function, best_order, false);
    uint32_t trial = goal;
    // The first step may gain too little, and still lead to one that gains enough.
    for (uint32_t steps = 0; estimate.is_starved && trial < function->register_limit; steps++) {
        if (is_launch_limit(function, trial)) break;
        trial = end_of_step(function, trial + 1);
        estimate = sass_schedule(function, trial);
        uint64_t cost = cost_of(function, estimate, trial);
        bool gains_enough = cost + cost / 100 * OVERLAP_PERCENT <= best_cost;
        if (!gains_enough && (steps || cost > best_cost)) break;
        if (!gains_enough) continue;
        best_cost = cost;
        goal = trial;
        copy_order(function, best_order, false);
    }
    if (trial != goal) {
        copy_order(function, best_order, true);
        sass_measure_pressure(function);
    }
    return goal;
}
