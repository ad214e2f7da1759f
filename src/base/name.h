// Interned strings: equal texts have equal handles. Handles count up from 1, so a stage can keep what it knows about
// names in an array of its own. Name 0 is the empty string. The accessors are in context.h.
#pragma once
#include "base/array.h"

typedef uint32_t Name;

typedef struct {
    const char *text; // NUL-terminated, and may hold NULs
    uint32_t length;
} NameEntry;

typedef struct {
    uint32_t hash;
    Name name;
} NameBucket;

typedef struct {
    Array(NameEntry) entries;
    NameBucket *buckets;
    uint32_t bucket_mask;
} NameTable;

void name_table_start(Context *context);
Name name_intern(Context *context, const char *text, size_t length);
// The same but faster, for a text that is not empty and has SOURCE_PADDING readable bytes after it.
Name name_intern_padded(Context *context, const char *text, size_t length);
// 0 if the text has not been interned.
Name name_find(const Context *context, const char *text, size_t length);

static inline Name name_from_string(Context *context, const char *text) {
    return name_intern(context, text, strlen(text));
}
