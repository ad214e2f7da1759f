// Address spaces: turns a thread's address into the host's, after checking its bounds and alignment.
#include "emu/machine.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A range of addresses that are contiguous on the host too. The lanes of a warp usually share one.
typedef struct {
    uint64_t start, size;
    uint8_t *host;
} Span;

EmuSpace emu_space_of(uint64_t generic) {
    uint64_t window = generic >> 32 << 32;
    return window == EMU_SHARED_WINDOW ? EMU_SHARED : window == EMU_LOCAL_WINDOW ? EMU_LOCAL : EMU_GLOBAL;
}

void emu_reserve_stack(EmuWarp *warp, uint32_t lane, uint64_t depth) {
    if (depth <= warp->stack_size) return;
    if (depth > EMU_MAX_LOCAL) emu_fault(warp, lane, EMU_BAD_ADDRESS, "stack overflow");
    size_t old_size = warp->stack_size, size = 256;
    while (size < depth) size *= 2;
    uint8_t *stacks = emu_new(EMU_LANES, size);
    for (size_t i = 0; old_size && i < EMU_LANES; i++)
        memcpy(stacks + (i + 1) * size - old_size, warp->stacks + i * old_size, old_size);
    free(warp->stacks);
    warp->stacks = stacks;
    warp->stack_size = size;
}

static Span span_around(EmuWarp *warp, uint32_t lane, EmuSpace space, EmuAccess access, uint64_t address) {
    bool generic = space == EMU_GENERIC;
    if (generic) space = emu_space_of(address);
    if (space == EMU_SHARED)
        return (Span){(generic ? EMU_SHARED_WINDOW : 0) + EMU_SHARED_START, warp->grid->shared_bytes,
                      warp->block->shared};
    if (space == EMU_LOCAL) {
        uint32_t floor = warp->stack_floor[lane], depth = EMU_STACK_TOP - floor;
        if (!depth) return (Span){0};
        return (Span){(generic ? EMU_LOCAL_WINDOW : 0) + floor, depth,
                      warp->stacks + (size_t)(lane + 1) * warp->stack_size - depth};
    }
    const EmuRegion *region = emu_region_at(address);
    if (!region || (region->kind == EMU_MEMORY_CONSTANT && access == EMU_WRITE)) return (Span){0};
    size_t size = region->kind == EMU_MEMORY_VARIABLE ? emu_whole_words(region->size) : region->size;
    return (Span){(uintptr_t)region->start, size, region->start};
}

static bool holds(Span span, uint64_t address, uint32_t size) {
    return address - span.start < span.size && address - span.start + size <= span.size;
}

static _Noreturn void report(EmuWarp *warp, uint32_t lane, EmuSpace space, EmuAccess access, uint32_t size,
                             uint64_t address) {
    static const char *const space_names[] = {[EMU_GLOBAL] = "global", [EMU_SHARED] = "shared", [EMU_LOCAL] = "local"};
    bool misaligned = address & (size - 1);
    emu_fault(warp, lane, misaligned ? EMU_MISALIGNED : EMU_BAD_ADDRESS, "%s %s of %u bytes at %s address 0x%" PRIx64,
              misaligned ? "misaligned" : "out-of-bounds", access == EMU_WRITE ? "write" : "read", size,
              space_names[space == EMU_GENERIC ? emu_space_of(address) : space], address);
}

uint8_t *emu_locate_one(EmuWarp *warp, uint32_t lane, EmuSpace space, EmuAccess access, uint32_t size,
                        uint64_t address) {
    Span span = span_around(warp, lane, space, access, address);
    if (address & (size - 1) || !holds(span, address, size)) report(warp, lane, space, access, size, address);
    return span.host + (address - span.start);
}

// Whether every lane's access is aligned and within the span.
EMU_VECTORIZED static bool locate_all(Span span, uint32_t size, const uint64_t *restrict addresses,
                                      uint8_t **restrict hosts) {
    uint64_t all_bits = 0, signs = 0, last = span.size - size;
    for (int lane = 0; lane < EMU_LANES; lane++) {
        uint64_t offset = addresses[lane] - span.start;
        all_bits |= addresses[lane];
        signs |= offset | (last - offset);
        hosts[lane] = (uint8_t *)((uintptr_t)span.host + offset);
    }
    return !(all_bits & (size - 1)) && !(signs >> 63);
}

static bool is_private(EmuSpace space, uint64_t address) {
    return space == EMU_LOCAL || emu_space_of(address) == EMU_LOCAL;
}

void emu_locate(EmuWarp *warp, EmuMask mask, EmuSpace space, EmuAccess access, uint32_t size,
                const uint64_t addresses[EMU_LANES], uint8_t *hosts[EMU_LANES]) {
    Span span = {0};
    if (mask == EMU_ALL_LANES && !is_private(space, addresses[0]) &&
        locate_all(span_around(warp, 0, space, access, addresses[0]), size, addresses, hosts))
        return;
    emu_for_each_lane(lane, mask) {
        uint64_t address = addresses[lane];
        if (is_private(space, address) || !holds(span, address, size))
            span = span_around(warp, lane, space, access, address);
        if (address & (size - 1) || !holds(span, address, size)) report(warp, lane, space, access, size, address);
        hosts[lane] = span.host + (address - span.start);
    }
}
