// A footprint lists every path that was asked for, found or not, with its identity and times. The name of the main
// source is no part of it unless it was used, since programs that generate sources give each a name of its own.
#include "pp/resume.h"

#include "pp/scan.h"
#include "pp/state.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MEASURED_LENGTH = 16 << 10 };

static bool is_word(const char *word, size_t length, const char *wanted) {
    return length == strlen(wanted) && !memcmp(word, wanted, length);
}

// Passes a line of code, and says by how much it changes the number of open braces. Comments may mislead it.
static int pass_code(Lexer *lexer) {
    const char *at = lexer->cursor;
    int change = 0;
    lexer_skip_line(NULL, lexer);
    for (; at < lexer->cursor; at++) change += (*at == '{') - (*at == '}');
    return change;
}

PpIncludes pp_measure_includes(Context *context, const char *text, size_t length) {
    length = MIN(length, MEASURED_LENGTH);
    if (!memmem(text, length, "include", strlen("include"))) return (PpIncludes){0};
    ArenaMark mark = arena_mark(&context->scratch);
    char *copy = arena_allocate(&context->scratch, length + SOURCE_PADDING);
    memset(mempcpy(copy, text, length), 0, SOURCE_PADDING);
    Lexer lexer = lexer_start(copy, length, 0, false);
    lexer_skip_byte_order_mark(&lexer);
    PpIncludes includes = {0};
    bool has_include = false, has_code = false;
    for (int depth = 0, braces = 0; depth >= 0 && lexer_peek(NULL, &lexer); lexer.in_directive = false) {
        if (*lexer.cursor != '#') {
            braces += pass_code(&lexer);
            has_code = true;
            continue;
        }
        lexer.cursor++;
        lexer.in_directive = true;
        char first = lexer_peek(NULL, &lexer);
        const char *word = lexer.cursor;
        size_t word_length = (size_t)(scan_past_word(word) - word);
        lexer_skip_line(NULL, &lexer);
        if (*lexer.cursor != '\n' || scan_is_digit(first) || is_word(word, word_length, "line")) break;
        depth += !strncmp(word, "if", 2) - is_word(word, word_length, "endif");
        has_include |= is_word(word, word_length, "include");
        if (depth || !has_include) continue;
        if (!braces) includes.all = (size_t)(lexer.cursor + 1 - copy);
        if (!has_code) includes.leading = includes.all;
        has_include = false;
    }
    arena_release(&context->scratch, mark);
    return includes;
}

// All zero for a path that leads nowhere. Of a directory, only its being there counts.
typedef struct {
    uint64_t device, inode, size;
    struct timespec modified, changed;
} Stamp;

typedef struct {
    const char *path;
    Stamp stamp;
} StampedPath;

struct PpFootprint {
    Array(StampedPath) paths;
    StringArray missing_beside; // the names that were looked for beside the main source
    const char *main_path;      // if it was used
};

static Stamp stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status)) return (Stamp){0};
    if (S_ISDIR(status.st_mode)) return (Stamp){.size = 1};
    return (Stamp){status.st_dev, status.st_ino, (uint64_t)status.st_size, status.st_mtim, status.st_ctim};
}

// A file system's clock ticks every few milliseconds, or every two seconds at worst if it keeps no fractions.
static bool is_recent(struct timespec changed, struct timespec started) {
    double age = difftime(started.tv_sec, changed.tv_sec) + (double)(started.tv_nsec - changed.tv_nsec) * 1e-9;
    return age < (changed.tv_nsec ? 0.05 : 2.5);
}

const PpFootprint *pp_footprint(Preprocessor *pp, struct timespec started) {
    Context *context = pp->context;
    if (pp->has_read_clock) return NULL;
    PpFootprint *footprint = arena_new(pp->arena, PpFootprint);
    array_for_each (path, &pp->tried_paths) {
        Stamp stamp = stamp_of(name_text(context, *path));
        const Header *header = map_get_pointer(&pp->headers, *path);
        bool has_gone = header && header->text && (!stamp.inode || stamp.size != header->length);
        if (has_gone || is_recent(stamp.changed, started)) return NULL;
        array_push(pp->arena, &footprint->paths, (StampedPath){name_text(context, *path), stamp});
    }
    array_for_each (name, &pp->missing_beside_main)
        array_push(pp->arena, &footprint->missing_beside, name_text(context, *name));
    bool may_be_in_memory = pp->missing_beside_main.count && context->options->headers.count;
    if (pp->has_used_main_path || may_be_in_memory || context->diagnostics.log.length)
        footprint->main_path = name_text(context, pp->main_path);
    return footprint;
}

bool pp_footprint_holds(const PpFootprint *footprint, const char *path) {
    if (footprint->main_path && strcmp(footprint->main_path, path) != 0) return false;
    for (uint32_t i = 0; i < footprint->missing_beside.count; i++) {
        char beside[PATH_MAX];
        int length = snprintf(beside, sizeof beside, "%.*s%s", (int)(basename(path) - path), path,
                              footprint->missing_beside.items[i]);
        if (length >= PATH_MAX || stamp_of(beside).inode) return false;
    }
    for (uint32_t i = 0; i < footprint->paths.count; i++) {
        Stamp stamp = stamp_of(footprint->paths.items[i].path);
        if (memcmp(&stamp, &footprint->paths.items[i].stamp, sizeof stamp) != 0) return false;
    }
    return true;
}

void pp_resume(Preprocessor *pp, const char *path, const char *text, size_t length, size_t offset) {
    pp->main_header = header_from_text(pp, path, text, length);
    pp->main_header->start = (uint32_t)offset;
    pp->main_source->path = pp->main_path = pp->main_header->path;
    array_push(pp->arena, &pp->pending, (PendingInput){pp->main_header});
}
