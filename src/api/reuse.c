// A source that starts with #includes is compiled in a context of its own, whose bytes are saved once those have been
// parsed. A later compile with the same options, in-memory headers and first lines restores them and goes on from
// there, after checking that no file has changed, appeared or gone.
//
// Generated sources also include headers after lines of their own, such as typedefs. Those lines vary, so a state is
// made for them only when they come a second time, and only if their headers were large.
//
// A thread owns a state by swapping it out of its slot, so there is no lock to be held across a fork, and threads that
// want the same state at once each come to have one.
#include "api/reuse.h"

#include "api/phase.h"
#include "front/front.h"
#include "pp/resume.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SLOT_COUNT = 16, KEPT_BYTES_LIMIT = 512 << 20, LEFTOVER_LIMIT = 32 << 20, LARGE_HEADERS = 256 << 10 };

typedef struct {
    Context *context;
    ContextState *state;
    size_t size; // of the context when it was saved
    // These lie in the context's arena, and never change.
    Bytes key;
    const PpFootprint *footprint;
    Preprocessor *pp;
    Front *front;
} Kept;

// All but `kept` are hints.
typedef struct {
    _Atomic(Kept *) kept;
    _Atomic(uint64_t) hash, last_use, size;
} Slot;

static Slot slots[SLOT_COUNT];
static _Atomic(uint64_t) use_count;
static _Atomic(uint64_t) wanted_hashes[64]; // of the keys that are worth a state next time

static void discard(Kept *kept) {
    if (!kept) return;
    context_destroy(kept->context);
    free(kept->state);
    free(kept);
}

static Kept *take(Bytes key, const char *path) {
    uint64_t hash = hash_bytes(key.data, key.size);
    for (Slot *slot = slots; slot < slots + SLOT_COUNT; slot++) {
        Kept *kept = slot->hash == hash ? atomic_exchange(&slot->kept, NULL) : NULL;
        if (kept && kept->key.size == key.size && !memcmp(kept->key.data, key.data, key.size) &&
            pp_footprint_holds(kept->footprint, path))
            return kept;
        discard(kept);
    }
    return NULL;
}

// Drops the states that were used longest ago until there is room for `size` more bytes, and gives an empty slot.
static Slot *make_room(uint64_t size) {
    for (;;) {
        Slot *empty = NULL, *oldest = NULL;
        uint64_t total = size;
        for (Slot *slot = slots; slot < slots + SLOT_COUNT; slot++) {
            if (!slot->kept) {
                empty = slot;
                continue;
            }
            total += slot->size;
            if (!oldest || slot->last_use < oldest->last_use) oldest = slot;
        }
        if (!oldest || (empty && total <= KEPT_BYTES_LIMIT)) return empty;
        discard(atomic_exchange(&oldest->kept, NULL));
    }
}

static void give_back(Kept *kept) {
    if (kept->context->memory_used > kept->size + LEFTOVER_LIMIT) context_restore(kept->context, kept->state);
    uint64_t size = kept->context->memory_used + kept->size;
    Slot *slot = make_room(size);
    slot->hash = hash_bytes(kept->key.data, kept->key.size);
    slot->last_use = ++use_count;
    slot->size = size;
    discard(atomic_exchange(&slot->kept, kept));
}

// ---- One compile.

typedef struct {
    Context *outer;
    CompileRequest request;
    CompileOutput *output;
    const char *const *words;
    size_t word_count;
    Bytes key;
    size_t include_length;
    Kept *kept;
} Job;

static void add_field(Text *key, const char *bytes, size_t length) {
    text_add_bytes(key, &length, sizeof length);
    text_add_bytes(key, bytes, length);
}

// Beside the words, the options hold only what was found out about the toolkit.
static Bytes make_key(const Job *job, size_t include_length) {
    const Options *options = job->outer->options;
    Text key = {.arena = &job->outer->arena};
    size_t counts[] = {job->word_count, options->system_include_paths.count};
    text_add_bytes(&key, counts, sizeof counts);
    text_add_bytes(&key, &options->toolkit_version, sizeof options->toolkit_version);
    add_field(&key, job->request.text.data, include_length);
    for (size_t i = 0; i < job->word_count; i++) add_field(&key, job->words[i], strlen(job->words[i]));
    for (uint32_t i = 0; i < options->system_include_paths.count; i++)
        add_field(&key, options->system_include_paths.items[i], strlen(options->system_include_paths.items[i]));
    for (uint32_t i = 0; i < options->headers.count; i++) {
        add_field(&key, options->headers.items[i].name, strlen(options->headers.items[i].name));
        add_field(&key, options->headers.items[i].text, options->headers.items[i].length);
    }
    return bytes_of(&key);
}

static void parse_includes(Context *context, void *argument) {
    Job *job = argument;
    Kept *kept = job->kept;
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    context->memory_limit = job->request.settings->memory_limit;
    kept->key = (Bytes){arena_copy(&context->arena, job->key.data, job->key.size), job->key.size};
    kept->pp = compile_open_source(context, job->request.path, (Bytes){job->request.text.data, job->include_length});
    kept->front = front_create(context, kept->pp);
    front_parse(kept->front);
    kept->footprint = pp_footprint(kept->pp, started);
}

// Fails if the first lines are not right by themselves, as when a header leaves a brace open.
static bool prepare(Job *job) {
    Kept *kept = job->kept = calloc(1, sizeof(Kept));
    if (kept) kept->context = context_create(job->outer->options);
    if (!kept || !kept->context || context_run(kept->context, parse_includes, job) != CONTEXT_OK) return false;
    kept->size = kept->context->memory_used;
    if (kept->footprint) kept->state = context_save(kept->context);
    return true;
}

static void compile_rest(Context *context, void *argument) {
    Job *job = argument;
    pp_resume(job->kept->pp, job->request.path, job->request.text.data, job->request.text.size, job->include_length);
    job->request.front = job->kept->front;
    job->request.pp = job->kept->pp;
    compile_run(context, &job->request, job->output);
}

static void copy_bytes(Arena *arena, Bytes *bytes) {
    if (bytes->data) bytes->data = arena_string(arena, bytes->data, bytes->size);
}

// Moves the log and the output to the caller's context, with what a message about memory names.
static void copy_results(Context *outer, void *argument) {
    Job *job = argument;
    CompileOutput *output = job->output;
    Context *context = job->kept->context;
    outer->activity = name_from_string(outer, name_text(context, context->activity));
    outer->phase = context->phase;
    text_add(&outer->diagnostics.log, context_log(context));
    copy_bytes(&outer->arena, &output->ptx);
    copy_bytes(&outer->arena, &output->cubin);
    copy_bytes(&outer->arena, &output->explanation);
    StringArray names = output->lowered_names;
    output->lowered_names = (StringArray){0};
    array_for_each (name, &names)
        array_push(&outer->arena, &output->lowered_names, arena_string(&outer->arena, *name, strlen(*name)));
}

// Leaves `job->kept` ready to go on after `include_length` bytes, or null.
static void find_state(Job *job, Bytes key, size_t include_length, bool may_prepare) {
    job->key = key;
    job->include_length = include_length;
    job->kept = take(key, job->request.path);
    if (job->kept) {
        context_restore(job->kept->context, job->kept->state);
        job->kept->context->options = job->outer->options;
    } else if (may_prepare && !prepare(job)) {
        discard(job->kept);
        job->kept = NULL;
    }
}

// Returns how many bytes of source it read.
static size_t compile_from_state(Job *job) {
    Context *outer = job->outer, *context = job->kept->context;
    uint32_t bytes_before = context->sources.file_bytes;
    ContextStatus status = context_run(context, compile_rest, job);
    ContextStatus copied = context_run(outer, copy_results, job);
    size_t bytes_read = context->sources.file_bytes - bytes_before;
    if (job->kept->state)
        give_back(job->kept);
    else
        discard(job->kept);
    outer->memory_limit = job->request.settings->memory_limit;
    outer->failure = copied == CONTEXT_OK ? status : copied;
    if (outer->failure != CONTEXT_OK) context_abandon(outer);
    return bytes_read;
}

void reuse_compile(Context *context, const CompileRequest *request, const char *const *words, size_t word_count,
                   CompileOutput *output) {
    Job job = {context, *request, output, words, word_count};
    job.request.front_started = phase_now();
    PpIncludes includes = {0};
    if (!request->is_ptx && request->settings->goal != GOAL_PREPROCESS && !request->settings->no_reuse)
        includes = pp_measure_includes(context, request->text.data, request->text.size);
    uint64_t hash = 0;
    if (includes.all > includes.leading) {
        Bytes key = make_key(&job, includes.all);
        hash = hash_bytes(key.data, key.size);
        find_state(&job, key, includes.all, wanted_hashes[hash % COUNT_OF(wanted_hashes)] == hash);
    }
    if (!job.kept && includes.leading) find_state(&job, make_key(&job, includes.leading), includes.leading, true);

    size_t bytes_read = job.kept ? compile_from_state(&job) : 0;
    if (!job.kept) compile_run(context, request, output);
    bytes_read += context->sources.file_bytes;
    if (hash && bytes_read > request->text.size + LARGE_HEADERS) wanted_hashes[hash % COUNT_OF(wanted_hashes)] = hash;
}
