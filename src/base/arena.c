// Arenas hand out chunks piece by piece. Released chunks wait in the context for the next arena that needs one, so that
// passes reuse warm pages. Chunks that a saved state refers to are pinned: they neither move nor are freed.
#include "base/chunk.h"
#include "base/context.h"

static void chunk_push(Context *context, ArenaChunk **list, ArenaChunk *chunk) {
    chunk->serial = context->next_serial++;
    chunk->next = *list;
    *list = chunk;
}

void *arena_allocate_slowly(Arena *arena, size_t size) {
    Context *context = arena->context;
    if (size >= ARENA_LARGE_SIZE) {
        chunk_push(context, &arena->large, chunk_resize(context, NULL, size));
        return arena->large->bytes;
    }
    ArenaChunk *chunk = context->spare_chunks;
    if (chunk)
        context->spare_chunks = chunk->next;
    else
        chunk = chunk_new(context);
    chunk_push(context, &arena->chunks, chunk);
    arena->cursor = chunk->bytes;
    arena->limit = chunk->bytes + chunk->size;
    SANITIZER_FORBID(chunk->bytes, chunk->size);
    return arena_allocate(arena, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    if (length) memcpy(copy, text, length);
    copy[length] = 0;
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

// The link that leads to the large chunk holding `memory`, or null if there is none that may be changed.
static ArenaChunk **find_large(Arena *arena, const void *memory, size_t size) {
    if (size < ARENA_LARGE_SIZE) return NULL;
    uint64_t pinned = arena->context->pinned_serial;
    for (ArenaChunk **link = &arena->large; *link && (*link)->serial >= pinned; link = &(*link)->next)
        if ((*link)->bytes == memory) return link;
    return NULL;
}

void *arena_resize(Arena *arena, void *memory, size_t old_size, size_t new_size) {
    ArenaChunk **link = find_large(arena, memory, old_size);
    if (link) {
        *link = chunk_resize(arena->context, *link, new_size);
        return (*link)->bytes;
    }
    void *moved = arena_allocate(arena, new_size);
    if (old_size) memcpy(moved, memory, old_size);
    SANITIZER_FORBID(memory, old_size);
    return moved;
}

void arena_discard(Arena *arena, void *memory, size_t size) {
    ArenaChunk **link = find_large(arena, memory, size);
    SANITIZER_FORBID(memory, size);
    if (link) *link = chunk_free(arena->context, *link);
}

ArenaMark arena_mark(Arena *arena) {
    if (!arena->chunks) arena_allocate_slowly(arena, 0);
    return (ArenaMark){arena->cursor, arena->limit, arena->context->next_serial};
}

void arena_release(Arena *arena, ArenaMark mark) {
    Context *context = arena->context;
    arena->large = chunk_free_since(context, arena->large, mark.serial);
    while (arena->chunks && arena->chunks->serial >= mark.serial) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        chunk->next = context->spare_chunks;
        context->spare_chunks = chunk;
        SANITIZER_FORBID(chunk->bytes, chunk->size);
    }
    SANITIZER_FORBID(mark.cursor, (size_t)((arena->limit == mark.limit ? arena->cursor : mark.limit) - mark.cursor));
    arena->cursor = mark.cursor;
    arena->limit = mark.limit;
}

void arena_free(Arena *arena) {
    chunk_free_since(arena->context, arena->chunks, 0);
    chunk_free_since(arena->context, arena->large, 0);
    *arena = (Arena){.context = arena->context};
}
