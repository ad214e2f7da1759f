// The life of a context, and saved states of it.
#include "base/context.h"
#include "base/chunk.h"
#include <stdlib.h>

Context *context_create(const Options *options) {
    Context *context = calloc(1, sizeof(Context));
    if (!context) return NULL;
    context->arena = context->texts = context->trees = context->scratch = context->drafts = (Arena){.context = context};
    context->options = options;
    context->diagnostics.log.arena = &context->arena;
    context->open_descriptor = -1;
    return context;
}

// Frees the temporary arenas, and the chunks of the others from `serial` on.
static void free_chunks(Context *context, uint64_t serial) {
    arena_free(&context->trees);
    arena_free(&context->scratch);
    arena_free(&context->drafts);
    chunk_free_since(context, context->spare_chunks, 0);
    chunk_free_since(context, context->arena.chunks, serial);
    chunk_free_since(context, context->arena.large, serial);
    chunk_free_since(context, context->texts.chunks, serial);
    chunk_free_since(context, context->texts.large, serial);
    chunk_unmap_spares(context, SIZE_MAX);
}

void context_destroy(Context *context) {
    if (!context) return;
    free_chunks(context, 0);
    free(context);
}

const char *context_log(Context *context) {
    Text *log = &context->diagnostics.log;
    if (context->last_words[0]) return context->last_words;
    return log->length ? text_string(log) : ""; // a text always has room for its NUL
}

struct ContextState {
    Context context;
    char bytes[];
};

typedef enum { MEASURE, SAVE, RESTORE } Transfer;

// Moves the used bytes of an arena's chunks to or from `bytes`, and returns their number.
static size_t transfer(const Arena *arena, char *bytes, Transfer direction) {
    ArenaChunk *lists[] = {arena->chunks, arena->large};
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (ArenaChunk *chunk = lists[i]; chunk; chunk = chunk->next) {
            size_t used = chunk == arena->chunks ? (size_t)(arena->cursor - chunk->bytes) : chunk->size;
            SANITIZER_ALLOW(chunk->bytes, used);
            if (direction == SAVE) memcpy(bytes + total, chunk->bytes, used);
            if (direction == RESTORE) memcpy(chunk->bytes, bytes + total, used);
            total += used;
        }
    }
    return total;
}

static size_t list_size(const ArenaChunk *chunk) {
    size_t size = 0;
    for (; chunk; chunk = chunk->next) size += chunk->size;
    return size;
}

ContextState *context_save(Context *context) {
    size_t size = transfer(&context->arena, NULL, MEASURE);
    ContextState *state = malloc(sizeof(ContextState) + size);
    if (!state) return NULL;
    context->pinned_serial = context->next_serial;
    state->context = *context;
    state->context.trees = state->context.scratch = state->context.drafts = (Arena){.context = context};
    state->context.spare_chunks = state->context.spare_mappings = NULL;
    state->context.run = NULL;
    state->context.memory_used = list_size(context->arena.chunks) + list_size(context->arena.large) +
                                 list_size(context->texts.chunks) + list_size(context->texts.large);
    transfer(&context->arena, state->bytes, SAVE);
    return state;
}

void context_restore(Context *context, const ContextState *state) {
    free_chunks(context, state->context.pinned_serial);
    *context = state->context;
    transfer(&context->arena, (char *)state->bytes, RESTORE);
}
