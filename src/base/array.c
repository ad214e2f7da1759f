// Arrays double as they grow.
#include "base/array.h"
#include "base/context.h"

void *array_grow(Arena *arena, void *items, uint32_t *capacity, size_t wanted, size_t item_size) {
    if (wanted > UINT32_MAX) diagnostic_fatal(arena->context, 0, "the program needs a table of over 2^32 entries");
    size_t doubled = *capacity ? (size_t)*capacity * 2 : 4;
    size_t grown = MIN(MAX(doubled, wanted), UINT32_MAX);
    items = arena_resize(arena, items, *capacity * item_size, grown * item_size);
    *capacity = (uint32_t)grown;
    return items;
}
