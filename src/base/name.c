// The table of names: open addressing, with each hash stored beside its handle so that a miss touches one line.
#include "base/context.h"

enum { FIRST_BUCKET_COUNT = 1024 };

void name_table_start(Context *context) {
    NameTable *table = &context->names;
    array_reserve(&context->arena, &table->entries, FIRST_BUCKET_COUNT / 2);
    array_push(&context->arena, &table->entries, (NameEntry){"", 0});
    table->buckets = arena_new_array(&context->arena, NameBucket, FIRST_BUCKET_COUNT);
    table->bucket_mask = FIRST_BUCKET_COUNT - 1;
}

static inline NameBucket *probe(const NameTable *table, const char *text, size_t length, uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        NameBucket *bucket = &table->buckets[at & table->bucket_mask];
        if (!bucket->name) return bucket;
        if (bucket->hash != hash) continue;
        const NameEntry *entry = &table->entries.items[bucket->name];
        if (entry->length == length && memcmp(entry->text, text, length) == 0) return bucket;
    }
}

static void grow(Context *context) {
    NameTable *table = &context->names;
    uint32_t old_count = table->bucket_mask + 1, mask = old_count * 4 - 1;
    NameBucket *old = table->buckets, *buckets = arena_new_array(&context->arena, NameBucket, (size_t)mask + 1);
    for (uint32_t i = 0; i < old_count; i++) {
        if (!old[i].name) continue;
        uint32_t at = old[i].hash & mask;
        while (buckets[at].name) at = (at + 1) & mask;
        buckets[at] = old[i];
    }
    table->buckets = buckets;
    table->bucket_mask = mask;
    arena_discard(&context->arena, old, old_count * sizeof(NameBucket));
}

Name name_intern(Context *context, const char *text, size_t length) {
    if (!length) return 0;
    NameTable *table = &context->names;
    uint32_t hash = (uint32_t)hash_bytes(text, length);
    NameBucket *bucket = probe(table, text, length, hash);
    if (bucket->name) return bucket->name;
    Name name = table->entries.count;
    NameEntry entry = {arena_string(&context->arena, text, length), (uint32_t)length};
    array_push(&context->arena, &table->entries, entry);
    *bucket = (NameBucket){hash, name};
    if (name > table->bucket_mask / 2) grow(context);
    return name;
}

Name name_find(const Context *context, const char *text, size_t length) {
    return length ? probe(&context->names, text, length, (uint32_t)hash_bytes(text, length))->name : 0;
}
