// Where arenas' memory comes from. A small compile uses the heap, and a few of its chunks wait for the next compile.
// A big one would spend a sixth of its time on page faults and address translation, so its larger chunks are mapped on
// huge pages, and wait for the next pass.
#include "base/chunk.h"
#include "base/context.h"
#include "base/shelf.h"
#include <stdlib.h>
#include <sys/mman.h>

enum { CHUNK_SIZE = 1 << 20, HUGE_PAGE_SIZE = 1 << 21, BIG_COMPILE = 16 << 20 };

static Shelf idle_chunks;

static _Noreturn void fail_for_memory(Context *context, bool over_limit) {
    context->failure = over_limit ? CONTEXT_OVER_MEMORY_LIMIT : CONTEXT_OUT_OF_MEMORY;
    context_abandon(context);
}

static size_t mapped_size(size_t size) { return bits_align_up(sizeof(ArenaChunk) + size, HUGE_PAGE_SIZE); }

void chunk_unmap_spares(Context *context, size_t size) {
    for (size_t unmapped = 0; context->spare_mappings && unmapped < size;) {
        ArenaChunk *chunk = context->spare_mappings;
        context->spare_mappings = chunk->next;
        unmapped += mapped_size(chunk->size);
        SANITIZER_ALLOW(chunk->bytes, chunk->size);
        munmap(chunk, mapped_size(chunk->size));
    }
}

// The spare mapping that is nearest in size, within a factor of two.
static ArenaChunk *take_spare_mapping(Context *context, size_t size) {
    ArenaChunk **best = NULL;
    size_t least = mapped_size(size) / 2 + 1;
    for (ArenaChunk **link = &context->spare_mappings; *link && least; link = &(*link)->next) {
        size_t difference = (size_t)labs((long)(mapped_size((*link)->size) - mapped_size(size)));
        if (difference >= least) continue;
        least = difference;
        best = link;
    }
    ArenaChunk *chunk = best ? *best : NULL;
    if (chunk) *best = chunk->next;
    return chunk;
}

// Spare mappings make way for new pages, so they never add to the peak.
static ArenaChunk *remap(Context *context, ArenaChunk *chunk, size_t size) {
    ArenaChunk *spare = chunk ? NULL : take_spare_mapping(context, size);
    if (spare) chunk = spare;
    size_t old_size = chunk ? mapped_size(chunk->size) : 0, new_size = mapped_size(size);
    if (new_size > old_size) chunk_unmap_spares(context, new_size - old_size);
    if (chunk) SANITIZER_ALLOW(chunk->bytes, chunk->size);
    ArenaChunk *mapped = chunk ? mremap(chunk, old_size, new_size, MREMAP_MAYMOVE)
                               : mmap(NULL, new_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED && spare) munmap(spare, old_size);
    if (mapped == MAP_FAILED) return NULL;
    if (!chunk) madvise(mapped, new_size, MADV_HUGEPAGE);
    return mapped;
}

ArenaChunk *chunk_resize(Context *context, ArenaChunk *chunk, size_t size) {
    size_t total = context->memory_used - (chunk ? chunk->size : 0) + size;
    if (size > SIZE_MAX / 2) fail_for_memory(context, false);
    if (context->memory_limit && total > context->memory_limit) fail_for_memory(context, true);
    bool was_mapped = chunk && chunk->is_mapped, is_mapped = was_mapped || (total > BIG_COMPILE && size > CHUNK_SIZE);
    ArenaChunk *resized = !chunk && size == CHUNK_SIZE ? shelf_take(&idle_chunks) : NULL;
    if (!resized)
        resized = is_mapped ? remap(context, was_mapped ? chunk : NULL, size) : realloc(chunk, sizeof *chunk + size);
    if (!resized) fail_for_memory(context, false);
    SANITIZER_ALLOW(resized->bytes, size);
    if (chunk && is_mapped != was_mapped) {
        memcpy(resized, chunk, sizeof *chunk + MIN(size, chunk->size));
        free(chunk);
    }
    resized->size = size;
    resized->is_mapped = is_mapped;
    context->memory_used = total;
    context->memory_peak = MAX(context->memory_peak, total);
    return resized;
}

ArenaChunk *chunk_new(Context *context) {
    return chunk_resize(context, NULL,
                        context->memory_used < BIG_COMPILE ? CHUNK_SIZE : HUGE_PAGE_SIZE - sizeof(ArenaChunk));
}

ArenaChunk *chunk_free(Context *context, ArenaChunk *chunk) {
    ArenaChunk *next = chunk->next;
    context->memory_used -= chunk->size;
    SANITIZER_FORBID(chunk->bytes, chunk->size);
    if (chunk->is_mapped) {
        chunk->next = context->spare_mappings;
        context->spare_mappings = chunk;
    } else if (chunk->size != CHUNK_SIZE || !shelf_put(&idle_chunks, chunk)) {
        free(chunk);
    }
    return next;
}

ArenaChunk *chunk_free_since(Context *context, ArenaChunk *chunk, uint64_t serial) {
    while (chunk && chunk->serial >= serial) chunk = chunk_free(context, chunk);
    return chunk;
}
