// The blocks of heap memory behind arenas. Private to base.
#pragma once
#include "base/arena.h"

struct ArenaChunk {
    ArenaChunk *next;
    uint64_t serial; // grows with each chunk that the context hands out
    size_t size;     // of `bytes`
    char bytes[];
};

// Frees a list of chunks up to the first whose serial is below `serial`, which is returned.
ArenaChunk *chunk_free_since(Context *context, ArenaChunk *chunk, uint64_t serial);
