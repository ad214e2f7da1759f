// Growable arrays in an arena. A zeroed array is empty. The macros evaluate `array` more than once, and growth moves
// the items, so no pointer to an item may be kept across a push.
#pragma once
#include "base/arena.h"

#define Array(Type)                                                                                                    \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

typedef Array(uint32_t) IndexArray;
typedef Array(const char *) StringArray;

void *array_grow(Arena *arena, void *items, uint32_t *capacity, size_t wanted, size_t item_size);

#define array_item_size(array) sizeof(__typeof__(*(array)->items))

// Makes room for `wanted` items in all.
#define array_reserve(arena, array, wanted)                                                                            \
    (UNLIKELY((size_t)(wanted) > (array)->capacity)                                                                    \
         ? (void)((array)->items =                                                                                     \
                      array_grow(arena, (array)->items, &(array)->capacity, wanted, array_item_size(array)))           \
         : (void)0)

// The item is evaluated first, so it may refer to the array, or push to it.
#define array_push(arena, array, ...)                                                                                  \
    __extension__({                                                                                                    \
        __typeof__(*(array)->items) pushed_item = __VA_ARGS__;                                                         \
        array_reserve(arena, array, (size_t)(array)->count + 1);                                                       \
        (array)->items[(array)->count++] = pushed_item;                                                                \
        (void)0;                                                                                                       \
    })

// Adds `added` zeroed items, and gives the address of the first.
#define array_extend(arena, array, added)                                                                              \
    __extension__({                                                                                                    \
        size_t added_count = (added);                                                                                  \
        array_reserve(arena, array, (array)->count + added_count + !(array)->items);                                   \
        __typeof__((array)->items) first_added = (array)->items + (array)->count;                                      \
        (array)->count += (uint32_t)added_count;                                                                       \
        (__typeof__((array)->items))memset((void *)first_added, 0, added_count *array_item_size(array));               \
    })

#define array_append(arena, array, source, added)                                                                      \
    __extension__({                                                                                                    \
        size_t appended_count = (added);                                                                               \
        if (appended_count) {                                                                                          \
            array_reserve(arena, array, (array)->count + appended_count);                                              \
            memcpy((void *)((array)->items + (array)->count), source, appended_count *array_item_size(array));         \
            (array)->count += (uint32_t)appended_count;                                                                \
        }                                                                                                              \
    })

#define array_pop(array) ((array)->items[--(array)->count])
#define array_last(array) ((array)->items[(array)->count - 1])
#define array_discard(arena, array) arena_discard(arena, (array)->items, (array)->capacity *array_item_size(array))

// `item` points to each item in turn. The array must not grow meanwhile.
#define array_for_each(item, array)                                                                                    \
    for (__auto_type item = (array)->items; item && item < (array)->items + (array)->count; item++)
