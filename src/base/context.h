// One compile: its memory, names, sources and messages, and the one way to leave it early. Including this header
// gives all of base.
#pragma once
#include "base/diagnostic.h"
#include "base/map.h"
#include "base/options.h"

typedef enum {
    CONTEXT_OK,
    CONTEXT_ERROR, // the program has errors, which are in the log
    CONTEXT_OUT_OF_MEMORY,
    CONTEXT_OVER_MEMORY_LIMIT,
    CONTEXT_INTERNAL_ERROR,
} ContextStatus;

typedef struct ContextRun ContextRun;
typedef struct ContextState ContextState;

struct Context {
    Arena arena;   // lives as long as the compile
    Arena texts;   // the same, for what never changes once written: sources, names and tokens
    Arena trees;   // for the front end, until the program has been lowered
    Arena scratch; // for temporaries, between arena_mark and arena_release
    Arena drafts;  // for functions of the IR while they are being built
    const Options *options;
    NameTable names;
    SourceMap sources;
    Diagnostics diagnostics;
    uint64_t work; // steps taken so far: a measure of time that is the same on every run

    // For messages about limits and faults:
    Name activity;     // the function being compiled
    const char *phase; // as --time calls it

    size_t memory_limit; // 0: none
    size_t memory_used, memory_peak;

    // Private to base.
    ArenaChunk *spare_chunks, *spare_mappings;
    uint64_t next_serial, pinned_serial;
    ContextStatus failure;
    ContextRun *run;
    const char *stack_limit;
    int open_descriptor;
    char last_words[512]; // the message about memory, which needs none
};

// Null if there is no memory. The options must outlive the context.
Context *context_create(const Options *options);
void context_destroy(Context *context);

// Runs `task` on a large stack of its own, with round-to-nearest and the C locale. Everything that allocates or
// reports must run inside a task. A task may run another, whose abandonment then ends only the inner one.
ContextStatus context_run(Context *context, void (*task)(Context *context, void *argument), void *argument);
// Leaves the innermost task at once.
_Noreturn void context_abandon(Context *context);
// All messages so far. Needs no task.
const char *context_log(Context *context);

_Noreturn void context_stack_overflow(Context *context, SourceLocation location);

// Recursive code calls this once in each cycle, so that deep nesting is an error and not a crash.
static inline void context_check_stack(Context *context, SourceLocation location) {
    if (UNLIKELY((const char *)__builtin_frame_address(0) < context->stack_limit))
        context_stack_overflow(context, location);
}

// Saves the bytes of the context and its main arena; restoring puts them back at the same addresses, so that every
// pointer is valid again, and drops the texts that came since. Only the latest saved state can be restored, any number
// of times, and only between tasks; restoring empties the temporary arenas. Saving gives null if there is no memory.
// free() frees a state.
ContextState *context_save(Context *context);
void context_restore(Context *context, const ContextState *state);

static inline const char *name_text(const Context *context, Name name) {
    return context->names.entries.items[name].text;
}

static inline uint32_t name_length(const Context *context, Name name) {
    return context->names.entries.items[name].length;
}

static inline void text_add_name(Text *text, Name name) {
    text_add_bytes(text, name_text(text->arena->context, name), name_length(text->arena->context, name));
}
