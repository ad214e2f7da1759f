// Finds built-ins in the table that generate.c makes from table/*.cuh.
#include "builtin/entry.h"

#include "builtin_table.inc"

#include <string.h>

BuiltinSnippet builtin_find(BuiltinScope scope, const char *name, size_t length, bool hosted) {
    unsigned mode = hosted ? BUILTIN_IN_HOSTED : BUILTIN_IN_NVRTC;
    uint32_t hash = builtin_hash(scope, name, length);
    // Most names are no built-ins. The filter turns them away without touching the table's pages.
    uint32_t bit = hash / BUILTIN_SLOTS % BUILTIN_FILTER_BITS;
    if (!(builtin_filter[bit / 8] >> bit % 8 & 1)) return (BuiltinSnippet){0};
    for (;; hash++) {
        const BuiltinEntry *entry = &builtin_entries[hash % BUILTIN_SLOTS];
        if (!entry->name_length) return (BuiltinSnippet){0};
        if (entry->name_length == length && entry->scope == scope && (entry->modes & mode) &&
            memcmp(builtin_characters + entry->name, name, length) == 0)
            return (BuiltinSnippet){builtin_characters + entry->text, entry->length, entry->index};
    }
}

uint32_t builtin_snippet_count(void) { return BUILTIN_SNIPPETS; }

void builtin_for_each_name(bool hosted, void (*visit)(void *state, const char *name, size_t length), void *state) {
    unsigned mode = hosted ? BUILTIN_IN_HOSTED : BUILTIN_IN_NVRTC;
    for (const BuiltinEntry *entry = builtin_entries; entry < builtin_entries + BUILTIN_SLOTS; entry++)
        if (entry->name_length && entry->scope == BUILTIN_GLOBAL && (entry->modes & mode))
            visit(state, builtin_characters + entry->name, entry->name_length);
}
