// The table of names: open addressing, with each hash stored beside its handle so that a miss touches one line. Texts
// are hashed and compared in blocks of sixteen bytes, the last filled up with zeros, so that no branch depends on the
// length of a short name.
#include "base/context.h"

enum { FIRST_BUCKET_COUNT = 1024, LAST_QUADRUPLED_COUNT = 4096 };

typedef struct {
    uint64_t low, high;
} Block;

typedef struct {
    const char *text;
    size_t length, last_offset;
    Block last;
    uint32_t hash;
} Key;

static inline Block block_at(const void *bytes) {
    Block block;
    memcpy(&block, bytes, sizeof block);
    return block;
}

static inline bool block_equals(Block a, Block b) { return !((a.low ^ b.low) | (a.high ^ b.high)); }

static inline uint64_t block_hash(uint64_t hash, Block block) {
    return hash_combine(hash_combine(hash, block.low), block.high);
}

// The length is not zero.
static inline __attribute__((always_inline)) Key make_key(const char *text, size_t length, bool is_padded) {
    static const Block masks[2] = {{UINT64_MAX, UINT64_MAX}};
    Key key = {text, length, (length - 1) & -sizeof(Block)};
    size_t rest = length - key.last_offset;
    if (is_padded) {
        Block bytes = block_at(text + key.last_offset), mask = block_at((const char *)masks + sizeof(Block) - rest);
        key.last = (Block){bytes.low & mask.low, bytes.high & mask.high};
    } else {
        memcpy(&key.last, text + key.last_offset, rest);
    }
    uint64_t hash = 0;
    for (size_t at = 0; at < key.last_offset; at += sizeof(Block)) hash = block_hash(hash, block_at(text + at));
    key.hash = (uint32_t)block_hash(hash + length * 0x9e3779b97f4a7c15U, key.last);
    return key;
}

static inline __attribute__((always_inline)) NameBucket *probe(const NameTable *table, const Key *key) {
    for (uint32_t at = key->hash;; at++) {
        NameBucket *bucket = &table->buckets[at & table->bucket_mask];
        if (!bucket->name) return bucket;
        if (bucket->hash != key->hash) continue;
        const NameEntry *entry = &table->entries.items[bucket->name];
        bool is_same =
            entry->length == key->length && block_equals(block_at(entry->text + key->last_offset), key->last);
        for (size_t offset = 0; is_same && offset < key->last_offset; offset += sizeof(Block))
            is_same = block_equals(block_at(entry->text + offset), block_at(key->text + offset));
        if (is_same) return bucket;
    }
}

void name_table_start(Context *context) {
    NameTable *table = &context->names;
    array_reserve(&context->arena, &table->entries, FIRST_BUCKET_COUNT / 2);
    array_push(&context->arena, &table->entries, (NameEntry){"", 0});
    table->buckets = arena_new_array(&context->arena, NameBucket, FIRST_BUCKET_COUNT);
    table->bucket_mask = FIRST_BUCKET_COUNT - 1;
}

static void grow(Context *context) {
    NameTable *table = &context->names;
    uint32_t old_count = table->bucket_mask + 1, mask = old_count * (old_count <= LAST_QUADRUPLED_COUNT ? 4 : 2) - 1;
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

static Name add(Context *context, NameBucket *bucket, const char *text, size_t length, uint32_t hash) {
    NameTable *table = &context->names;
    size_t size = MAX(length + 1, bits_align_up(length, sizeof(Block)));
    char *copy = arena_allocate(&context->texts, size);
    memset(copy + size - sizeof(Block), 0, sizeof(Block));
    memcpy(copy, text, length);
    Name name = table->entries.count;
    array_push(&context->arena, &table->entries, (NameEntry){copy, (uint32_t)length});
    *bucket = (NameBucket){hash, name};
    if (name > table->bucket_mask / 2) grow(context);
    return name;
}

static inline __attribute__((always_inline)) Name intern(Context *context, Key key) {
    NameBucket *bucket = probe(&context->names, &key);
    return LIKELY(bucket->name) ? bucket->name : add(context, bucket, key.text, key.length, key.hash);
}

Name name_intern(Context *context, const char *text, size_t length) {
    return length ? intern(context, make_key(text, length, false)) : 0;
}

Name name_intern_padded(Context *context, const char *text, size_t length) {
    return intern(context, make_key(text, length, true));
}

Name name_find(const Context *context, const char *text, size_t length) {
    if (!length) return 0;
    Key key = make_key(text, length, false);
    return probe(&context->names, &key)->name;
}
