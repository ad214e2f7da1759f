// One function from IR to machine code: the order of the stages.
#include "sass/check/check.h"
#include "sass/passes.h"

static void show(const SassFunction *function, const char *stage, bool is_allocated) {
    Text *text = function->module->debug.stages;
    if (!text) return;
    text_format(text, "// after %s\n", stage);
    sass_print_function(function, is_allocated, text);
}

static uint32_t find_pressure(SassFunction *function) {
    sass_demote_predicates(function);
    sass_find_live_values(function);
    return sass_measure_pressure(function);
}

static uint32_t lower_pressure(SassFunction *function, uint32_t pressure) {
    SassTarget targets[SASS_MOST_TARGETS];
    unsigned count = sass_find_targets(function, pressure, targets);
    if (count && sass_shorten_lives(function, targets->pressure)) {
        pressure = find_pressure(function);
        count = sass_find_targets(function, pressure, targets);
    }
    return sass_relieve(function, targets, count) ? find_pressure(function) : pressure;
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
    uint32_t pressure = find_pressure(function);
    if (!debug->plain_code) pressure = lower_pressure(function, pressure);
    show(function, "selection", false);
    if (function->context->options->explain) sass_explain_pressure(function);
    uint32_t goal = sass_choose_goal(function, pressure);
    if (!debug->keep_order) goal = sass_schedule_for_speed(function, goal);
    show(function, "scheduling", false);
    sass_allocate(function, goal);
    if (!debug->keep_order) sass_raise_moves(function);
    show(function, "allocation", true);
    if (debug->check) sass_check_allocation(function);
    if (function->context->options->explain) sass_explain_spills(function);

    sass_open_detours(function, goal);
    sass_lower(function);
    if (!debug->plain_code) sass_balance_pipes(function);
    SassBlockArray order = sass_lay_out(function);
    sass_set_scoreboards(function);
    sass_set_stalls(function);
    if (!debug->wait_always) sass_flag_reuse(function);
    sass_encode(function, &order);
    sum_up(function);
    arena_release(function->arena, mark);
}
