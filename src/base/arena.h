// Bump allocation. An allocation never fails as the caller sees it: when memory or the compile's limit runs out, the
// compile ends through its context, which owns every arena's memory.
#pragma once
#include "base/bits.h"
#include "base/sanitizer.h"

typedef struct Context Context;
typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    char *cursor, *limit;
    ArenaChunk *chunks; // newest first; small allocations share these
    ArenaChunk *large;  // newest first; one allocation each, so that a big array can grow in place
    Context *context;
} Arena;

typedef struct {
    char *cursor, *limit;
    uint64_t serial;
} ArenaMark;

enum { ARENA_ALIGNMENT = 8, ARENA_LARGE_SIZE = 128 << 10 };

void *arena_allocate_slowly(Arena *arena, size_t size);

// Uninitialized memory, aligned to ARENA_ALIGNMENT.
static inline void *arena_allocate(Arena *arena, size_t size) {
    size_t taken = bits_align_up(size, ARENA_ALIGNMENT) + SANITIZER_GAP;
    if (UNLIKELY(size >= ARENA_LARGE_SIZE || taken >= (size_t)(arena->limit - arena->cursor)))
        return arena_allocate_slowly(arena, size);
    void *memory = arena->cursor;
    arena->cursor += taken;
    SANITIZER_ALLOW(memory, size);
    return memory;
}

static inline void *arena_zeroed(Arena *arena, size_t size) { return memset(arena_allocate(arena, size), 0, size); }

#define arena_new(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define arena_new_array(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *data, size_t size);
// A NUL-terminated copy.
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
// Grows an allocation, which may move. The old address must not be used again.
void *arena_resize(Arena *arena, void *memory, size_t old_size, size_t new_size);
// Says that an allocation is no longer used. Only large ones give their memory back.
void arena_discard(Arena *arena, void *memory, size_t size);

// Releasing a mark frees all that was allocated since. An array from before the mark must not grow in between.
ArenaMark arena_mark(Arena *arena);
void arena_release(Arena *arena, ArenaMark mark);
void arena_free(Arena *arena); // all of it; it can then be used again
