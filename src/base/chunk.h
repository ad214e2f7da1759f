// The blocks of memory behind arenas. Private to base.
#pragma once
#include "base/arena.h"

struct ArenaChunk {
    ArenaChunk *next;
    uint64_t serial; // grows with each chunk that the context hands out
    size_t size;     // of `bytes`
    bool is_mapped;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

// These two end the compile when it passes its limit, or memory runs out.
ArenaChunk *chunk_new(Context *context);                                    // of the size for many small allocations
ArenaChunk *chunk_resize(Context *context, ArenaChunk *chunk, size_t size); // or makes one, for null
ArenaChunk *chunk_free(Context *context, ArenaChunk *chunk);                // returns the next
// Frees a list of chunks up to the first whose serial is below `serial`, which is returned.
ArenaChunk *chunk_free_since(Context *context, ArenaChunk *chunk, uint64_t serial);
// Gives at least `size` bytes of freed mappings back to the system, or all.
void chunk_unmap_spares(Context *context, size_t size);
