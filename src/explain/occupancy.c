// How many blocks of a kernel a multiprocessor holds, by the rules of the toolkit's cuda_occupancy.h: registers are
// given to warps in units of 256 from one of the multiprocessor's four partitions, and shared memory to blocks.
#include "explain/report.h"

enum {
    WARP = 32,
    MOST_THREADS = 1024,
    USUAL_THREADS = 256,
    REGISTER_UNIT = 256,
    PARTITIONS = 4,
    PARTITION_REGISTERS = 16384,
    FEWEST_USEFUL_REGISTERS = 24,
};

typedef struct {
    uint32_t architecture; // and those up to the next row
    uint32_t warps, blocks, shared_kilobytes, shared_unit, reserved_shared_bytes;
} Chip;

static const Chip chips[] = {
    {30, 64, 16, 48, 256, 0},      {50, 64, 32, 64, 256, 0},      {52, 64, 32, 96, 256, 0},
    {53, 64, 32, 64, 256, 0},      {61, 64, 32, 96, 256, 0},      {62, 64, 32, 64, 256, 0},
    {70, 64, 32, 96, 256, 0},      {75, 32, 16, 64, 256, 0},      {80, 64, 32, 164, 128, 1024},
    {86, 48, 16, 100, 128, 1024},  {87, 48, 16, 164, 128, 1024},  {88, 48, 16, 100, 128, 1024},
    {89, 48, 24, 100, 128, 1024},  {90, 64, 32, 228, 128, 1024},  {101, 48, 24, 228, 128, 1024},
    {103, 64, 32, 228, 128, 1024}, {110, 48, 24, 228, 128, 1024}, {120, 48, 24, 100, 128, 1024},
};

const char *const explain_limit_names[] = {"warps", "blocks", "registers", "shared memory"};

static const Chip *find_chip(uint32_t architecture) {
    const Chip *found = NULL;
    for (size_t i = 0; i < COUNT_OF(chips) && chips[i].architecture <= architecture; i++) found = &chips[i];
    return found;
}

static ExplainOccupancy fit(const Chip *chip, uint32_t threads, uint32_t registers, uint64_t shared_bytes) {
    uint32_t warps = (threads + WARP - 1) / WARP;
    uint64_t shared = bits_align_up(shared_bytes + chip->reserved_shared_bytes, chip->shared_unit);
    uint64_t warp_registers = bits_align_up((uint64_t)MAX(registers, 1) * WARP, REGISTER_UNIT);
    const uint64_t most[] = {
        [EXPLAIN_BY_WARPS] = chip->warps / warps,
        [EXPLAIN_BY_BLOCKS] = chip->blocks,
        [EXPLAIN_BY_REGISTERS] = PARTITION_REGISTERS / warp_registers * PARTITIONS / warps,
        [EXPLAIN_BY_SHARED_MEMORY] = (uint64_t)chip->shared_kilobytes * 1024 / MAX(shared, 1),
    };
    ExplainLimit limit = EXPLAIN_BY_WARPS;
    for (ExplainLimit each = 0; each < COUNT_OF(most); each++)
        if (most[each] < most[limit]) limit = each;
    return (ExplainOccupancy){threads, (uint32_t)most[limit], (uint32_t)most[limit] * warps, chip->warps, limit};
}

// Names the nearest step to one more block.
static const char *advise(const ExplainReport *report, const Chip *chip, const ExplainKernel *kernel) {
    Arena *arena = &report->context->arena;
    ExplainOccupancy usual = kernel->usual;
    if (usual.limit == EXPLAIN_BY_BLOCKS) return "use larger blocks";
    if (usual.limit == EXPLAIN_BY_SHARED_MEMORY) {
        uint32_t units = chip->shared_kilobytes * 1024 / chip->shared_unit / (usual.blocks + 1);
        uint32_t bytes = units * chip->shared_unit - chip->reserved_shared_bytes;
        return arena_format(arena, "with at most %s of shared memory, one more block would fit",
                            explain_count(report, bytes, "byte"));
    }
    if (usual.limit != EXPLAIN_BY_REGISTERS || !kernel->is_assembled || kernel->spill_bytes ||
        kernel->function->source->bounds.min_blocks)
        return NULL;
    for (uint32_t registers = kernel->registers; registers >= FEWEST_USEFUL_REGISTERS; registers--) {
        ExplainOccupancy better = fit(chip, usual.threads, registers, kernel->shared_bytes);
        if (better.blocks > usual.blocks)
            return arena_format(arena,
                                "__launch_bounds__(%u, %u) would keep it to %u registers for %u%%, but may spill",
                                usual.threads, better.blocks, registers, 100 * better.warps / chip->warps);
    }
    return NULL;
}

// An assembler keeps to the limits that the kernel or the options set, so an estimate must too.
static void limit_estimate(const Options *options, const Chip *chip, ExplainKernel *kernel, uint32_t threads) {
    const IrLaunchBounds *bounds = &kernel->function->source->bounds;
    uint32_t most = bounds->max_registers || threads ? bounds->max_registers : options->max_registers;
    if (most) kernel->registers = MIN(kernel->registers, most);
    while (threads && kernel->registers > FEWEST_USEFUL_REGISTERS &&
           fit(chip, threads, kernel->registers, 0).blocks < MAX(bounds->min_blocks, 1))
        kernel->registers--;
}

static uint32_t product(const uint32_t *sizes) { return sizes[0] * MAX(sizes[1], 1) * MAX(sizes[2], 1); }

void explain_find_occupancy(const ExplainReport *report, ExplainKernel *kernel) {
    const Chip *chip = find_chip(report->context->options->architecture);
    if (!chip) return;
    const IrLaunchBounds *bounds = &kernel->function->source->bounds;
    uint32_t bound = MIN(MAX(product(bounds->max_threads), product(bounds->required_threads)), MOST_THREADS);
    if (!kernel->is_assembled) limit_estimate(report->context->options, chip, kernel, bound);
    for (uint32_t threads = WARP; threads < (bound ? bound : MOST_THREADS) + WARP; threads += WARP)
        array_push(&report->context->arena, &kernel->occupancy,
                   fit(chip, bound ? MIN(threads, bound) : threads, kernel->registers, kernel->shared_bytes));
    kernel->usual = fit(chip, bound ? bound : USUAL_THREADS, kernel->registers, kernel->shared_bytes);
    kernel->occupancy_advice = advise(report, chip, kernel);
}
