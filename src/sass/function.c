// One function from IR to machine code: the order of the stages, and how many registers to aim for.
#include "sass/check/check.h"
#include "sass/passes.h"

// A quarter of a processor has 512 registers for each lane, and gives them to warps in eights. The chip takes two of
// each warp's share, and R1 is the stack pointer.
enum {
    LANE_REGISTERS = 512,
    REGISTER_GRAIN = 8,
    MOST_WARPS = 16,
    UNUSABLE = 2,
    MOST_REGISTERS = 255,
    LEAST_REGISTERS = 24
};

static uint32_t share_of(uint32_t warps) {
    return MIN(LANE_REGISTERS / warps / REGISTER_GRAIN * REGISTER_GRAIN, MOST_REGISTERS);
}

uint32_t sass_register_limit(const Options *options, const IrLaunchBounds *bounds) {
    const uint32_t *size = bounds->required_threads[0] ? bounds->required_threads : bounds->max_threads;
    uint64_t threads = (uint64_t)size[0] * MAX(size[1], 1) * MAX(size[2], 1);
    uint64_t warps = (threads + 31) / 32 * MAX(bounds->min_blocks, 1);
    uint32_t registers = threads ? share_of((uint32_t)MIN((warps + 3) / 4, MOST_WARPS)) : MOST_REGISTERS;
    uint32_t asked = bounds->max_registers || threads ? bounds->max_registers : options->max_registers;
    return MAX(MIN(registers, asked ? asked : MOST_REGISTERS), LEAST_REGISTERS) - UNUSABLE;
}

static uint32_t resident_warps(uint32_t needed) {
    uint32_t taken = (uint32_t)bits_align_up(MIN(needed + UNUSABLE, MOST_REGISTERS), REGISTER_GRAIN);
    return MIN(LANE_REGISTERS / taken, MOST_WARPS);
}

// The most registers that leave as many warps resident as `needed` do. A called function takes few, for its callers'
// sake.
static uint32_t round_to_occupancy(const SassFunction *function, uint32_t needed) {
    uint32_t registers =
        function->source->is_kernel ? share_of(resident_warps(needed)) - UNUSABLE : MAX(needed, SASS_ARGUMENT_END / 2);
    return MIN(registers, function->register_limit);
}

// Scheduling gets a few registers more than the code needs as it stands, unless they would halve the largest block that
// the kernel can be launched with.
static uint32_t choose_goal(const SassFunction *function, uint32_t pressure) {
    uint32_t least = round_to_occupancy(function, pressure + 2),
             roomy = round_to_occupancy(function, pressure + pressure / 8 + 4);
    return bits_is_power_of_two(least + UNUSABLE) && least > 32 ? least : roomy;
}

// By how much the pressure must fall for more warps to be resident, or for nothing to be spilled.
static uint32_t wanted_relief(const SassFunction *function, uint32_t pressure) {
    uint32_t needed = pressure + 2, warps = resident_warps(needed);
    if (needed > function->register_limit) return needed - function->register_limit;
    return warps < MOST_WARPS ? needed + UNUSABLE - share_of(warps + 1) : 0;
}

static void show(const SassFunction *function, const char *stage, bool is_allocated) {
    Text *text = function->module->debug.stages;
    if (!text) return;
    text_format(text, "// after %s\n", stage);
    sass_print_function(function, is_allocated, text);
}

static void sum_up(SassFunction *function) {
    uint32_t deepest = 0;
    function->register_count = function->calls_table || function->calls_system ? SASS_RZ : function->own_registers;
    array_for_each (callee, &function->callees) {
        function->register_count =
            MAX(function->register_count, (*callee)->is_compiled ? (*callee)->register_count : SASS_RZ);
        deepest = MAX(deepest, (*callee)->stack_bytes);
    }
    function->stack_bytes = function->frame_bytes + deepest;
    function->is_compiled = true;
}

void sass_compile_function(SassFunction *function) {
    const SassDebug *debug = &function->module->debug;
    function->context->activity = function->source->source_name;
    function->arena = &function->context->scratch;
    ArenaMark mark = arena_mark(function->arena);

    sass_select(function);
    sass_analyze_flow(function);
    sass_remove_dead_code(function);
    if (!debug->plain_code) sass_combine(function);
    function->is_pure = !function->source->is_kernel && sass_is_pure(function);
    sass_converge(function);
    sass_demote_predicates(function);
    sass_find_live_values(function);

    uint32_t pressure = sass_measure_pressure(function);
    uint32_t relief = debug->plain_code ? 0 : wanted_relief(function, pressure);
    if (relief && sass_use_uniform_registers(function, relief, pressure + 2 > function->register_limit)) {
        sass_find_live_values(function);
        pressure = sass_measure_pressure(function);
    }
    show(function, "selection", false);
    if (function->context->options->explain) sass_explain_pressure(function);
    uint32_t goal = choose_goal(function, pressure);
    if (!debug->keep_order) sass_schedule(function, goal - 1 - goal / 16); // the rest is for gaps between groups
    show(function, "scheduling", false);
    sass_allocate(function, goal);
    if (!debug->keep_order) sass_raise_moves(function);
    show(function, "allocation", true);
    if (debug->check) sass_check_allocation(function);
    if (function->context->options->explain) sass_explain_spills(function);

    sass_open_detours(function, goal);
    sass_lower(function);
    SassBlockArray order = sass_lay_out(function);
    sass_set_scoreboards(function);
    sass_set_stalls(function);
    sass_encode(function, &order);
    sum_up(function);
    arena_release(function->arena, mark);
}
