// The layout of the generated table, shared by its generator and its reader. It holds offsets, not pointers, so that
// loading the library relocates nothing.
#pragma once

#include "builtin/builtin.h"

enum { BUILTIN_IN_NVRTC = 1, BUILTIN_IN_HOSTED = 2 };

// One slot of an open-addressed hash table. A name has a slot for each mode where the two modes differ.
typedef struct {
    uint32_t name, text; // offsets in the table's characters
    uint16_t length, index;
    uint8_t name_length; // 0 in an empty slot
    uint8_t scope, modes;
} BuiltinEntry;

static inline uint32_t builtin_hash(BuiltinScope scope, const char *name, size_t length) {
    uint32_t hash = 2166136261u + scope;
    for (size_t i = 0; i < length; i++) hash = (hash ^ (uint8_t)name[i]) * 16777619u;
    return hash ^ hash >> 15;
}
