// A hash map from 64-bit keys to 64-bit values, with open addressing. A zeroed map is empty. Key 0 is not allowed,
// and value 0 means "absent". It has no iteration, so that no output can depend on an address.
#pragma once
#include "base/arena.h"

typedef struct {
    uint64_t key, value;
} MapEntry;

typedef struct {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

static inline MapEntry *map_probe(const Map *map, uint64_t key) {
    uint32_t mask = map->capacity - 1, at = (uint32_t)hash_combine(0, key) & mask;
    while (map->entries[at].key && map->entries[at].key != key) at = (at + 1) & mask;
    return &map->entries[at];
}

static inline uint64_t map_get(const Map *map, uint64_t key) { return map->count ? map_probe(map, key)->value : 0; }

// Where the value of `key` is kept, valid until the next insertion. A new key's value is 0.
uint64_t *map_slot(Arena *arena, Map *map, uint64_t key);

static inline void map_put(Arena *arena, Map *map, uint64_t key, uint64_t value) { *map_slot(arena, map, key) = value; }
static inline void *map_get_pointer(const Map *map, uint64_t key) { return (void *)(uintptr_t)map_get(map, key); }

static inline void map_put_pointer(Arena *arena, Map *map, uint64_t key, const void *value) {
    map_put(arena, map, key, (uintptr_t)value);
}

static inline uint64_t map_pair_key(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }
