// Maps double when they are half full.
#include "base/map.h"

static void map_grow(Arena *arena, Map *map) {
    Map old = *map;
    uint32_t capacity = old.capacity ? old.capacity * 2 : 8;
    map->entries = arena_new_array(arena, MapEntry, capacity);
    map->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key) *map_probe(map, old.entries[i].key) = old.entries[i];
    arena_discard(arena, old.entries, old.capacity * sizeof(MapEntry));
}

uint64_t *map_slot(Arena *arena, Map *map, uint64_t key) {
    if (map->count * 2 >= map->capacity) map_grow(arena, map);
    MapEntry *entry = map_probe(map, key);
    map->count += !entry->key;
    entry->key = key;
    return &entry->value;
}
