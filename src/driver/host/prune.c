// The host compiler spends most of its time on library headers, little of which a program uses. This drops the parts
// whose names nothing mentions, as a linker drops sections: what is no part is live, live text mentions names, and a
// part comes alive once its surroundings are live and each name that it needs has been mentioned. Scopes are ignored,
// which only keeps more. Linear in the size of the text.
#include "driver/host/prune.h"
#include "driver/host/edit.h"
#include "driver/host/parts.h"
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

// The names that the language itself looks up.
static const char implicit_names[] =
    "begin end get type value tuple_size tuple_element initializer_list type_info byte align_val_t nothrow_t "
    "destroying_delete_t source_location __impl strong_ordering weak_ordering partial_ordering less equal equivalent "
    "greater unordered coroutine_traits coroutine_handle promise_type from_address address get_return_object "
    "get_return_object_on_allocation_failure initial_suspend final_suspend unhandled_exception return_void "
    "return_value yield_value await_transform await_ready await_suspend await_resume";

typedef struct {
    const HostSource *source;
    Arena *arena;
    HostParts found;
    uint32_t *unmet;     // for each part: its needs, and 1 until its surroundings are live
    uint32_t *next_need; // for each need: 1 plus the next with that name, or 0
    Map waiting;         // by name: 1 plus its first need, until it is mentioned
    IndexArray ready;    // live parts whose text is still to be read
} Pruner;

static void satisfy(Pruner *pruner, uint32_t part) {
    if (!--pruner->unmet[part]) array_push(pruner->arena, &pruner->ready, part);
}

static void mention(Pruner *pruner, Name name) {
    uint32_t need = name ? (uint32_t)map_get(&pruner->waiting, name) : 0;
    if (need) map_put(pruner->arena, &pruner->waiting, name, 0);
    for (; need; need = pruner->next_need[need - 1]) satisfy(pruner, pruner->found.needs.items[need - 1].part);
}

// A built-in takes on the attributes with which the library declares its function.
static void mention_words(Pruner *pruner, const char *at, const char *end) {
    static const char builtin[] = "__builtin_";
    while (at < end) {
        const char *word = at;
        while (at < end && host_is_word_byte(*at)) at++;
        if (at == word) {
            at++;
            continue;
        }
        mention(pruner, name_find(pruner->source->context, word, (size_t)(at - word)));
        if (!strncmp(word, builtin, strlen(builtin))) at = word + strlen(builtin);
    }
}

static void mention_suffix(Pruner *pruner, const HostToken *literal) {
    const char *start = pruner->source->text + literal->start, *end = pruner->source->text + literal->end,
               *suffix = end;
    if (isdigit((unsigned char)*start))
        while (isalpha((unsigned char)suffix[-1]) || suffix[-1] == '_') suffix--;
    else
        while (host_is_word_byte(*end)) end++;
    if (suffix < end) mention(pruner, host_suffix_name(pruner->source->context, suffix, (size_t)(end - suffix)));
}

static void read_part(Pruner *pruner, uint32_t index) {
    const HostPart *parts = pruner->found.parts.items;
    const char *text = pruner->source->text;
    for (uint32_t token = parts[index].first, inner = index + 1; token <= parts[index].last; token++) {
        const HostToken *word = &pruner->source->tokens.items[token];
        if (inner < parts[index].end && token == parts[inner].first) {
            satisfy(pruner, inner);
            token = parts[inner].last;
            inner = parts[inner].end;
        } else if (word->kind == HOST_IDENTIFIER || word->kind == HOST_ATTRIBUTE) {
            mention_words(pruner, text + word->start, text + word->end);
        } else if (word->kind == HOST_LITERAL) {
            mention_suffix(pruner, word);
        }
    }
}

static void index_needs(Pruner *pruner) {
    const HostParts *found = &pruner->found;
    pruner->unmet = arena_new_array(pruner->arena, uint32_t, found->parts.count);
    pruner->next_need = arena_new_array(pruner->arena, uint32_t, found->needs.count + 1);
    for (uint32_t i = 0; i < found->parts.count; i++) pruner->unmet[i] = 1;
    for (uint32_t i = 0; i < found->needs.count; i++) {
        const HostNeed *need = &found->needs.items[i];
        if (need->only_if_class && map_get(&found->meanings, need->name) != NAMES_CLASS) continue;
        uint64_t *first = map_slot(pruner->arena, &pruner->waiting, need->name);
        pruner->next_need[i] = (uint32_t)*first;
        *first = i + 1;
        pruner->unmet[need->part]++;
    }
}

// Where a function goes though its name is used, one that nothing can call keeps that name in the scope.
static void drop_dead_parts(const Pruner *pruner, HostEditor *editor) {
    const HostPart *parts = pruner->found.parts.items;
    host_insert_before(editor, 1, "template <class, int> struct __brisk_never; ");
    for (uint32_t i = 0; i < pruner->found.parts.count; i = pruner->unmet[i] ? parts[i].end : i + 1) {
        if (!pruner->unmet[i]) continue;
        const char *text = "";
        if (parts[i].overload && !map_get(&pruner->waiting, parts[i].overload))
            text = arena_format(pruner->arena, "template <class __T> void %s(::__brisk_never<__T, %u> &);",
                                name_text(pruner->source->context, parts[i].overload), i);
        host_replace(editor, parts[i].first, parts[i].last, text);
    }
}

// gcc's line markers may have a folder's links resolved.
static StringArray list_spellings(Arena *arena, const char *folder) {
    StringArray spellings = {0};
    char resolved[PATH_MAX];
    array_push(arena, &spellings, folder);
    if (realpath(folder, resolved)) array_push(arena, &spellings, arena_string(arena, resolved, strlen(resolved)));
    return spellings;
}

bool host_prune(Context *context, Bytes text, const char *toolkit_folder, Text *output) {
    HostEditor editor = {host_scan(context, text.data, text.size)};
    Pruner pruner = {&editor.source, &context->arena,
                     host_find_parts(&editor.source, list_spellings(&context->arena, toolkit_folder))};
    array_for_each (name, &pruner.found.instantiated)
        if (map_get(&pruner.found.meanings, *name) & NAMES_CLASS) return false;
    index_needs(&pruner);
    mention_words(&pruner, implicit_names, implicit_names + strlen(implicit_names));
    array_for_each (directive, &editor.source.directives)
        if (!directive->path_end) mention_words(&pruner, text.data + directive->start, text.data + directive->end);
    for (satisfy(&pruner, 0); pruner.ready.count;) read_part(&pruner, array_pop(&pruner.ready));

    drop_dead_parts(&pruner, &editor);
    host_apply_edits(&editor, output);
    return true;
}
