// Runs a grid. Blocks run in order, each to its end, and so do a block's warps until they meet a barrier; results are
// therefore the same on every run. Another block starts beside the resident ones only when all of them poll memory, or
// when they have passed so many barriers that they may be polling between those.
#include "emu/machine.h"
#include <fenv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORKSPACE_BYTES = 8,
    PATIENCE = 16,       // rounds of polling before another block starts
    ENDURANCE = 1 << 14, // rounds of any kind
};

static const EmuEngine *engine_of(const EmuGrid *grid) { return grid->kernel->module->engine; }

uint32_t emu_thread_index(const EmuWarp *warp, uint32_t lane, int axis) {
    const uint32_t *size = warp->grid->launch->block;
    uint32_t thread = warp->index * EMU_LANES + lane;
    return axis == 0 ? thread % size[0] : axis == 1 ? thread / size[0] % size[1] : thread / size[0] / size[1];
}

void emu_stop(EmuGrid *grid, EmuStatus status) {
    grid->status = status;
    longjmp(grid->fault, 1);
}

void emu_fault(EmuWarp *warp, uint32_t lane, EmuStatus status, const char *format, ...) {
    const uint32_t *block = warp->block->index;
    fflush(warp->grid->launch->output);
    fputs("brisk emulator: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\n    in kernel %s, block (%u,%u,%u), thread (%u,%u,%u)\n    at ", warp->grid->kernel->name,
            block[0], block[1], block[2], emu_thread_index(warp, lane, 0), emu_thread_index(warp, lane, 1),
            emu_thread_index(warp, lane, 2));
    engine_of(warp->grid)->print_position(warp, stderr);
    fputc('\n', stderr);
    emu_stop(warp->grid, status);
}

static uint32_t expected_at(const EmuBlock *block, const EmuBarrier *barrier) {
    return barrier->expected ? barrier->expected : block->warps_left * EMU_LANES;
}

static void open_if_full(EmuBlock *block, int index) {
    EmuBarrier *barrier = &block->barriers[index];
    if (!barrier->arrived || barrier->arrived < expected_at(block, barrier)) return;
    for (uint32_t i = 0; i < block->warps_started; i++) {
        EmuWarp *warp = block->warps[i];
        if (!warp || warp->barrier != index) continue;
        warp->barrier = -1;
        warp->voters = barrier->voters;
        warp->votes = barrier->votes;
    }
    *barrier = (EmuBarrier){0};
}

void emu_arrive(EmuWarp *warp, uint32_t index, uint32_t expected, uint32_t votes, bool wait) {
    if (index >= EMU_BARRIERS || expected % EMU_LANES)
        emu_fault(warp, __builtin_ctz(warp->live), EMU_BAD_INSTRUCTION, "there is no barrier %u for %u threads", index,
                  expected);
    EmuBarrier *barrier = &warp->block->barriers[index];
    barrier->arrived += EMU_LANES;
    barrier->expected = expected;
    barrier->voters += __builtin_popcount(warp->live);
    barrier->votes += votes;
    if (wait) warp->barrier = (int)index;
    open_if_full(warp->block, (int)index);
}

static uint32_t warps_in_block(const EmuGrid *grid) { return (grid->threads + EMU_LANES - 1) / EMU_LANES; }

static void start_warp(EmuGrid *grid, EmuBlock *block) {
    EmuWarp *warp = grid->spare_warps;
    if (warp)
        grid->spare_warps = warp->next_spare;
    else
        warp = emu_new(1, engine_of(grid)->warp_size);
    uint32_t index = block->warps_started++, threads = grid->threads - index * EMU_LANES;
    *warp = (EmuWarp){.grid = grid,
                      .block = block,
                      .index = index,
                      .live = threads >= EMU_LANES ? EMU_ALL_LANES : (1u << threads) - 1,
                      .barrier = -1,
                      .stacks = warp->stacks,
                      .stack_size = warp->stack_size};
    block->warps[index] = warp;
    engine_of(grid)->begin_warp(warp);
}

static void retire_warp(EmuWarp *warp) {
    warp->block->warps[warp->index] = NULL;
    warp->block->warps_left--;
    warp->next_spare = warp->grid->spare_warps;
    warp->grid->spare_warps = warp;
}

static _Noreturn void report_deadlock(EmuBlock *block) {
    EmuWarp **first = block->warps;
    while (!*first) first++;
    const EmuBarrier *barrier = &block->barriers[(*first)->barrier];
    emu_fault(*first, __builtin_ctz((*first)->live), EMU_DEADLOCK,
              "deadlock: barrier %d waits for %u threads, and only %u can arrive", (*first)->barrier,
              expected_at(block, barrier), barrier->arrived);
}

// Gives each warp one turn. Returns whether any did more than poll.
static bool run_round(EmuGrid *grid, EmuBlock *block) {
    bool ran = false, advanced = false;
    for (uint32_t i = 0; i < warps_in_block(grid); i++) {
        if (i == block->warps_started) start_warp(grid, block);
        EmuWarp *warp = block->warps[i];
        if (!warp || warp->barrier >= 0) continue;
        warp->turn = 0;
        EmuProgress progress = engine_of(grid)->run(warp);
        ran = true;
        advanced |= progress != EMU_WARP_POLLING;
        if (progress != EMU_WARP_DONE) continue;
        retire_warp(warp);
        for (int barrier = 0; barrier < EMU_BARRIERS; barrier++) open_if_full(block, barrier);
    }
    if (!ran) report_deadlock(block);
    return advanced;
}

static void start_block(EmuGrid *grid, uint64_t number) {
    const uint32_t *size = grid->launch->grid;
    EmuBlock *block = emu_resize(NULL, 1, sizeof *block + grid->shared_bytes);
    *block = (EmuBlock){.next = grid->resident,
                        .index = {number % size[0], number / size[0] % size[1], number / size[0] / size[1]},
                        .warps_left = warps_in_block(grid)};
    memset(block->shared, grid->launch->scrambles ? EMU_UNSET_BYTE : 0, grid->shared_bytes);
    grid->resident = block;
}

static void run_blocks(EmuGrid *grid) {
    const uint32_t *size = grid->launch->grid;
    uint64_t total = (uint64_t)size[0] * size[1] * size[2], started = 0;
    for (uint32_t rounds = 0, idle_rounds = 0; grid->resident || started < total;) {
        if (started < total && (!grid->resident || idle_rounds >= PATIENCE || rounds >= ENDURANCE)) {
            start_block(grid, started++);
            rounds = idle_rounds = 0;
        }
        rounds++;
        idle_rounds++;
        for (EmuBlock **link = &grid->resident, *block; (block = *link);) {
            if (run_round(grid, block)) idle_rounds = 0;
            if (block->warps_left) {
                link = &block->next;
            } else {
                *link = block->next;
                free(block);
            }
        }
    }
}

static void release_grid(EmuGrid *grid) {
    for (EmuBlock *block; (block = grid->resident); free(block)) {
        grid->resident = block->next;
        for (uint32_t i = 0; i < block->warps_started; i++)
            if (block->warps[i]) retire_warp(block->warps[i]);
    }
    for (EmuWarp *warp; (warp = grid->spare_warps); free(warp)) {
        grid->spare_warps = warp->next_spare;
        engine_of(grid)->release_warp(warp);
        free(warp->stacks);
    }
    emu_free(grid->parameters, EMU_MEMORY_CONSTANT);
    emu_free(grid->workspace, EMU_MEMORY_VARIABLE);
}

static bool is_valid(const EmuKernel *kernel, const EmuLaunch *launch) {
    const uint32_t *grid = launch->grid, *block = launch->block;
    for (int axis = 0; axis < 3; axis++)
        if (!grid[axis] || !block[axis] || block[axis] > EMU_MAX_THREADS) return false;
    return block[0] * block[1] * block[2] <= kernel->max_threads && block[2] <= EMU_MAX_BLOCK_Z &&
           grid[0] <= INT32_MAX && grid[1] <= EMU_MAX_GRID_YZ && grid[2] <= EMU_MAX_GRID_YZ &&
           launch->dynamic_shared <= kernel->max_dynamic_shared;
}

static void run_until_fault(EmuGrid *grid) {
    if (setjmp(grid->fault)) return;
    engine_of(grid)->begin_grid(grid);
    run_blocks(grid);
}

EmuStatus emu_launch(EmuKernel *kernel, const EmuLaunch *launch) {
    if (!is_valid(kernel, launch)) return EMU_BAD_CONFIGURATION;
    EmuGrid grid = {.kernel = kernel,
                    .launch = launch,
                    .parameters = emu_allocate_static(kernel->parameter_bytes, EMU_MEMORY_CONSTANT),
                    .workspace = emu_allocate_static(WORKSPACE_BYTES, EMU_MEMORY_VARIABLE),
                    .threads = launch->block[0] * launch->block[1] * launch->block[2],
                    .shared_bytes = emu_whole_words(kernel->shared_bytes + launch->dynamic_shared)};
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(grid.parameters + kernel->parameters[i].offset, launch->arguments[i], kernel->parameters[i].size);
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    run_until_fault(&grid);
    fesetenv(&host_environment);
    release_grid(&grid);
    return grid.status;
}
