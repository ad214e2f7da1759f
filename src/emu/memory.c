// Device memory: a sorted table of regions, against which every access of a kernel is checked.
// Each region is followed by bytes that belong to none, so an overrun does not land in a neighbour.
#include "emu/machine.h"
#include <stdlib.h>
#include <string.h>

enum { GUARD = 256 };

typedef struct {
    EmuRegion region;
    void *storage; // what to free
} Entry;

static Entry *entries;
static size_t entry_count, entry_capacity;
static size_t bytes_in_use[EMU_MEMORY_CONSTANT + 1];

static void *or_exit(void *block) {
    if (block) return block;
    fputs("brisk emulator: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *emu_resize(void *block, size_t count, size_t size) {
    return or_exit(reallocarray(block, count ? count : 1, size));
}

void *emu_new(size_t count, size_t size) { return or_exit(calloc(count ? count : 1, size)); }

static size_t count_starting_by(uint64_t address) {
    size_t low = 0, high = entry_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)entries[middle].region.start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(Entry entry) {
    if (entry_count == entry_capacity) {
        entry_capacity = 2 * entry_capacity + 16;
        entries = emu_resize(entries, entry_capacity, sizeof *entries);
    }
    size_t at = count_starting_by((uintptr_t)entry.region.start);
    memmove(entries + at + 1, entries + at, (entry_count++ - at) * sizeof *entries);
    entries[at] = entry;
    bytes_in_use[entry.region.kind] += entry.region.size;
}

void *emu_allocate(size_t size, EmuMemoryKind kind) {
    uint8_t *storage = size < PTRDIFF_MAX / 2 ? calloc(size + EMU_ALIGNMENT + GUARD, 1) : NULL;
    if (!storage) return NULL;
    uint8_t *start = storage + (-(uintptr_t)storage & (EMU_ALIGNMENT - 1));
    insert((Entry){{start, size, kind}, storage});
    return start;
}

void *emu_allocate_static(size_t size, EmuMemoryKind kind) { return or_exit(emu_allocate(size, kind)); }

bool emu_register(void *start, size_t size) {
    uint64_t first = (uintptr_t)start;
    if (emu_region_at(first) || count_starting_by(first) != count_starting_by(first + size - 1)) return false;
    insert((Entry){{start, size, EMU_MEMORY_REGISTERED}, NULL});
    return true;
}

bool emu_free(void *start, EmuMemoryKind kind) {
    size_t after = count_starting_by((uintptr_t)start);
    Entry *entry = after ? &entries[after - 1] : NULL;
    if (!entry || entry->region.start != start || entry->region.kind != kind) return false;
    bytes_in_use[kind] -= entry->region.size;
    free(entry->storage);
    memmove(entry, entry + 1, (entry_count-- - after) * sizeof *entries);
    return true;
}

void emu_free_all(EmuMemoryKind kind) {
    for (size_t i = entry_count; i--;) emu_free(entries[i].region.start, kind);
}

const EmuRegion *emu_region_at(uint64_t address) {
    size_t after = count_starting_by(address);
    const EmuRegion *region = after ? &entries[after - 1].region : NULL;
    return region && address - (uintptr_t)region->start < region->size ? region : NULL;
}

size_t emu_bytes_in_use(EmuMemoryKind kind) { return bytes_in_use[kind]; }
