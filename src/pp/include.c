// Finds, reads and enters files. A path is tried on disk at most once, a search is done at most once, and a directory
// that lacks a header's first folder is not asked for the header.
#include "pp/state.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

// ---- Files.

// gcc takes a carriage return without a line feed as the end of a line.
static void convert_lone_returns(char *text, size_t length) {
    for (char *at = text; (at = memchr(at, '\r', length - (size_t)(at - text))); at++)
        if (at[1] != '\n') *at = '\n';
}

static Header *header_new(Preprocessor *pp, Name path, char *text, size_t length) {
    Header *header = arena_new(pp->arena, Header);
    *header = (Header){.path = path, .text = text, .length = (uint32_t)MIN(length, UINT32_MAX)};
    return header;
}

Header *header_from_text(Preprocessor *pp, const char *path, const char *text, size_t length) {
    return header_new(pp, name_from_string(pp->context, path), source_pad(pp->context, text, length), length);
}

Header *header_from_disk(Preprocessor *pp, Name path, SourceLocation location) {
    Header *header = map_get_pointer(&pp->headers, path);
    if (!header) {
        size_t length = 0;
        char *text = source_read_file(pp->context, name_text(pp->context, path), &length);
        if (!text && errno != ENOENT && errno != ENOTDIR && errno != EISDIR)
            diagnostic_fatal(pp->context, location, "cannot read '%s': %m", name_text(pp->context, path));
        header = header_new(pp, path, text, length);
        array_push(pp->arena, &pp->tried_paths, path);
        map_put_pointer(pp->arena, &pp->headers, path, header);
    }
    return header->text ? header : NULL;
}

static bool is_same_file(const Preprocessor *pp, const Header *a, const Header *b) {
    if (memcmp(a->text, b->text, a->length) != 0) return false;
    struct stat first, second;
    if (stat(name_text(pp->context, a->path), &first) || stat(name_text(pp->context, b->path), &second))
        return true; // in memory, where only the text tells
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// Whether the file has said #pragma once, under this path or another.
static bool was_read_once(const Preprocessor *pp, Header *header) {
    const Header *other = map_get_pointer(&pp->once_headers, header->length + 1);
    for (; other && !header->is_once; other = other->next_once) header->is_once = is_same_file(pp, header, other);
    return header->is_once;
}

void pp_mark_once(Preprocessor *pp) {
    Header *header = pp->inputs.count ? array_last(&pp->inputs).found.header : NULL;
    if (!header || header->is_once) return;
    header->is_once = true;
    header->next_once = map_get_pointer(&pp->once_headers, header->length + 1);
    map_put_pointer(pp->arena, &pp->once_headers, header->length + 1, header);
}

// ---- Searching.

static Name join_path(Preprocessor *pp, const char *directory, size_t length, const char *name, size_t name_length) {
    pp->spelling.length = 0;
    text_add_bytes(&pp->spelling, directory, length);
    text_add_bytes(&pp->spelling, name, name_length);
    return name_intern(pp->context, pp->spelling.bytes, pp->spelling.length);
}

static Name path_in(Preprocessor *pp, const Directory *directory, const char *name, size_t length) {
    return join_path(pp, name_text(pp->context, directory->path), name_length(pp->context, directory->path), name,
                     length);
}

static bool path_exists(Preprocessor *pp, Name path) {
    uint64_t *answer = map_slot(pp->arena, &pp->probes, path);
    if (!*answer) array_push(pp->arena, &pp->tried_paths, path);
    if (!*answer) *answer = access(name_text(pp->context, path), F_OK) ? PROBE_MISSING : PROBE_PRESENT;
    return *answer == PROBE_PRESENT;
}

// As with gcc, a directory that is given twice is searched once, and as a system directory if it is one.
static void add_directories(Preprocessor *pp, const StringArray *paths, bool is_system, Map *seen) {
    for (uint32_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        size_t length = strlen(path);
        while (length && path[length - 1] == '/') length--;
        if (!*path) continue;
        Name name = join_path(pp, path, length, "/", 1);
        uint64_t *position = map_slot(pp->arena, seen, name);
        if (*position) {
            Directory *earlier = &pp->directories.items[*position - 1];
            if (!is_system || earlier->standing == DIRECTORY_SYSTEM) continue;
            earlier->path = 0;
        }
        array_push(pp->arena, &pp->directories, (Directory){name, is_system ? DIRECTORY_SYSTEM : DIRECTORY_UNSEEN});
        *position = pp->directories.count;
    }
}

void pp_enter_search_paths(Preprocessor *pp) {
    const Options *options = pp->context->options;
    Map seen = {0};
    add_directories(pp, &options->quote_paths, false, &(Map){0});
    pp->first_angled_directory = pp->directories.count;
    add_directories(pp, &options->include_paths, false, &seen);
    add_directories(pp, &options->system_include_paths, true, &seen);
    for (uint32_t i = 0; i < options->headers.count; i++) {
        const MemoryHeader *given = &options->headers.items[i];
        Header *header = header_from_text(pp, given->name, given->text, given->length);
        header->is_in_memory = true;
        if (header->path && !map_get(&pp->headers, header->path))
            map_put_pointer(pp->arena, &pp->headers, header->path, header);
    }
}

// NVRTC has no -isystem, so the directories of NVIDIA's own libraries are known by what they hold.
static bool is_system_directory(Preprocessor *pp, Directory *directory) {
    static const char *const marks[] = {"cuda_fp16.hpp", "cuda/std/version", "cub/cub.cuh", "thrust/version.h"};
    for (size_t i = 0; directory->standing == DIRECTORY_UNSEEN; i++) {
        if (i == COUNT_OF(marks))
            directory->standing = DIRECTORY_USER;
        else if (path_exists(pp, path_in(pp, directory, marks[i], strlen(marks[i]))))
            directory->standing = DIRECTORY_SYSTEM;
    }
    return directory->standing == DIRECTORY_SYSTEM;
}

static FoundHeader search_directories(Preprocessor *pp, Name name, uint32_t first, SourceLocation location) {
    const FoundHeader *known = map_get_pointer(&pp->searches, map_pair_key(first, name));
    if (known) return *known;
    const char *text = name_text(pp->context, name), *slash = strchr(text, '/');
    FoundHeader found = {0};
    for (uint32_t i = first; i < pp->directories.count && !found.header; i++) {
        Directory *directory = &pp->directories.items[i];
        if (!directory->path || (slash && !path_exists(pp, path_in(pp, directory, text, (size_t)(slash - text)))))
            continue;
        Header *header = header_from_disk(pp, path_in(pp, directory, text, strlen(text)), location);
        if (header) found = (FoundHeader){header, i + 1, is_system_directory(pp, directory)};
    }
    map_put_pointer(pp->arena, &pp->searches, map_pair_key(first, name), arena_copy(pp->arena, &found, sizeof found));
    return found;
}

// An -include has no including file, and starts in the working directory.
static Header *find_beside(Preprocessor *pp, Name name, SourceLocation location) {
    if (!pp->inputs.count) return header_from_disk(pp, name, location);
    bool is_main = array_last(&pp->inputs).source == pp->main_source;
    if (is_main && pp->context->options->no_source_include) return NULL;
    const char *includer = name_text(pp->context, array_last(&pp->inputs).found.header->path);
    Name path = join_path(pp, includer, (size_t)(basename(includer) - includer), name_text(pp->context, name),
                          name_length(pp->context, name));
    Header *header = header_from_disk(pp, path, location);
    if (is_main && !header) array_push(pp->arena, &pp->missing_beside_main, name);
    pp->has_used_main_path |= is_main && header;
    return header;
}

FoundHeader pp_find_header(Preprocessor *pp, Name name, bool is_angled, bool is_next, SourceLocation location) {
    Header *header = is_next ? NULL : map_get_pointer(&pp->headers, name);
    if (!header || !header->is_in_memory) {
        if (*name_text(pp->context, name) == '/')
            return (FoundHeader){header_from_disk(pp, name, location), 0, pp->lexer.system_flag};
        header = is_angled || is_next ? NULL : find_beside(pp, name, location);
    }
    FoundHeader found = {header};
    uint32_t first = is_angled ? pp->first_angled_directory : 0;
    if (is_next) first = MAX(first, array_last(&pp->inputs).found.next_directory);
    if (!header) found = search_directories(pp, name, first, location);
    found.is_system |= pp->lexer.system_flag != 0;
    return found;
}

// The tokens up to `>`, joined.
static Name glue_header_name(Preprocessor *pp) {
    Text text = {.arena = pp->arena};
    Token token;
    for (pp_next(pp, &token); token.kind != TOKEN_GREATER; pp_next(pp, &token)) {
        if (token.kind == TOKEN_END) return 0;
        if (token.flags & TOKEN_AFTER_SPACE && text.length) text_add_char(&text, ' ');
        text_add_name(&text, token.spelling);
    }
    return name_intern(pp->context, text.bytes, text.length);
}

Name pp_read_header_name(Preprocessor *pp, SourceLocation location, bool *is_angled) {
    char first = pp->expansions.count ? '\0' : lexer_peek(pp, &pp->lexer);
    Name name = 0;
    *is_angled = first == '<';
    if (first == '<' || first == '"') {
        name = lexer_header_name(pp, &pp->lexer);
    } else {
        Token token;
        pp_next(pp, &token);
        *is_angled = token.kind == TOKEN_LESS;
        if (*is_angled) name = glue_header_name(pp);
        if (token.kind == TOKEN_STRING && *pp_spelling(pp, &token) == '"')
            name = name_intern(pp->context, pp_spelling(pp, &token) + 1, name_length(pp->context, token.spelling) - 2);
    }
    if (!name) diagnostic_error(pp->context, location, "expected \"FILENAME\" or <FILENAME>");
    return name;
}

// ---- Entering and leaving.

static void enter(Preprocessor *pp, FoundHeader found, SourceLocation location) {
    Context *context = pp->context;
    Header *header = found.header;
    if (pp->inputs.count > PP_INCLUDE_DEPTH_LIMIT)
        diagnostic_fatal(context, location, "#include is nested deeper than the limit of %d", PP_INCLUDE_DEPTH_LIMIT);
    if (context->sources.files.count > PP_INCLUDE_COUNT_LIMIT)
        diagnostic_fatal(context, location, "more files are included than the limit of %d", PP_INCLUDE_COUNT_LIMIT);
    if (!memcmp(header->text, "\xff\xfe", 2) || !memcmp(header->text, "\xfe\xff", 2))
        diagnostic_fatal(context, location, "'%s' is in UTF-16; save it as UTF-8", name_text(context, header->path));
    if (!found.is_system) convert_lone_returns(header->text, header->length);

    SourceFile *source =
        source_add_file(context, header->path, header->text, header->length, location, found.is_system);
    Input input = {pp->lexer, found, source, pp->conditionals.count};
    input.outer.in_directive = false;
    pp->lexer = lexer_start(header->text, header->length, source->start, found.is_system);
    pp->lexer.spacing = TOKEN_STARTS_LINE;
    lexer_skip_byte_order_mark(&pp->lexer);
    if (header->start) pp->lexer.cursor = header->text + header->start;
    if (header == pp->main_header) pp->main_source = source;
    lexer_peek(pp, &pp->lexer);
    input.first_token = lexer_location(&pp->lexer, pp->lexer.cursor);
    array_push(pp->arena, &pp->inputs, input);
}

// Jitify learns which headers to supply by reading NVRTC's words for a missing one.
static _Noreturn void report_missing(Context *context, const char *name, SourceLocation location) {
    SourcePosition position = source_position(context, location);
    if (context->options->runtime_compilation && position.file)
        text_format(&context->diagnostics.log, "%s(%u): catastrophic error: cannot open source file \"%s\"\n",
                    name_text(context, position.path), position.line, name);
    diagnostic_fatal(context, location, "'%s' file not found", name);
}

void pp_include(Preprocessor *pp, Name name, bool is_angled, bool is_next, SourceLocation location) {
    FoundHeader found = pp_find_header(pp, name, is_angled, is_next, location);
    if (!found.header) report_missing(pp->context, name_text(pp->context, name), location);
    if (!pp_macro(pp, found.header->guard) && !was_read_once(pp, found.header)) enter(pp, found, location);
}

static void leave(Preprocessor *pp) {
    Input input = array_pop(&pp->inputs);
    for (; pp->conditionals.count > input.outer_conditionals; pp->conditionals.count--)
        diagnostic_error(pp->context, array_last(&pp->conditionals).location, "#if without #endif");
    pp->lexer = input.outer;
}

bool pp_next_input(Preprocessor *pp) {
    if (pp->inputs.count) leave(pp);
    while (!pp->inputs.count && pp->next_pending < pp->pending.count) {
        PendingInput next = pp->pending.items[pp->next_pending++];
        if (next.header)
            enter(pp, (FoundHeader){next.header, 0, next.is_system}, 0);
        else if (next.include)
            pp_include(pp, next.include, false, false, 0);
    }
    return pp->inputs.count;
}
