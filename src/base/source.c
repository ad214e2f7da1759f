// Files and expansions are kept in the order of their ranges, and found by binary search.
#include "base/context.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_SIZE_LIMIT = 256 << 20 };

static char *read_descriptor(Context *context, const char *path, int descriptor, size_t *length) {
    struct stat status;
    if (fstat(descriptor, &status)) return NULL;
    Text text = {.arena = &context->texts};
    bool is_regular = S_ISREG(status.st_mode) && status.st_size;
    size_t wanted = is_regular ? (size_t)status.st_size : 1 << 16;
    for (ssize_t got = 1; got && wanted;) {
        if (text.length + wanted > FILE_SIZE_LIMIT)
            diagnostic_fatal(context, 0, "cannot read '%s': it is over the limit of %d MiB", path,
                             FILE_SIZE_LIMIT >> 20);
        got = read(descriptor, text_reserve(&text, wanted + SOURCE_PADDING), wanted);
        if (got < 0 && errno != EINTR) return NULL;
        if (got < 0) continue;
        text.length += (size_t)got;
        if (is_regular) wanted -= (size_t)got;
    }
    memset(text.bytes + text.length, 0, SOURCE_PADDING);
    *length = text.length;
    return text.bytes;
}

char *source_read_file(Context *context, const char *path, size_t *length) {
    context->open_descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (context->open_descriptor < 0) return NULL;
    char *text = read_descriptor(context, path, context->open_descriptor, length);
    int error = errno;
    close(context->open_descriptor);
    context->open_descriptor = -1;
    errno = error;
    return text;
}

char *source_pad(Context *context, const char *text, size_t length) {
    char *copy = arena_allocate(&context->texts, length + SOURCE_PADDING);
    if (length) memcpy(copy, text, length);
    memset(copy + length, 0, SOURCE_PADDING);
    return copy;
}

SourceFile *source_add_file(Context *context, Name path, const char *text, size_t length, SourceLocation included_from,
                            bool is_system) {
    SourceMap *map = &context->sources;
    if (length + map->file_bytes + 2 >= SOURCE_FIRST_EXPANSION)
        diagnostic_fatal(context, included_from, "the source and its headers are over the limit of 1 GiB");
    SourceFile *file = arena_new(&context->arena, SourceFile);
    *file = (SourceFile){path, text, (uint32_t)length, map->file_bytes + 1, included_from, is_system};
    map->file_bytes += (uint32_t)length + 1;
    array_push(&context->arena, &map->files, file);
    return file;
}

void source_add_line_mark(Context *context, SourceFile *file, SourceLineMark mark) {
    array_push(&context->arena, &file->line_marks, mark);
}

SourceLocation source_add_expansion(Context *context, Name macro, SourceLocation spelling, uint32_t length,
                                    SourceLocation use) {
    SourceMap *map = &context->sources;
    SourceLocation start = SOURCE_FIRST_EXPANSION + map->expansion_bytes;
    if (length >= UINT32_MAX - start) diagnostic_fatal(context, use, "macros expand to over the limit of 3 GiB");
    map->expansion_bytes += length + 1;
    array_push(&context->arena, &map->expansions, (SourceExpansion){start, spelling, use, macro});
    return start;
}

// How many of `count` records, `stride` bytes apart and ordered by their first field, have that field at most `key`.
static uint32_t count_at_most(const void *records, size_t stride, uint32_t count, uint32_t key) {
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)records + middle * stride) <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

const SourceExpansion *source_expansion(const Context *context, SourceLocation location) {
    const SourceExpansion *all = context->sources.expansions.items;
    return &all[count_at_most(all, sizeof *all, context->sources.expansions.count, location) - 1];
}

// Where the outermost macro was used, which is in a file.
static SourceLocation source_use_location(const Context *context, SourceLocation location) {
    while (source_is_expansion(location)) location = source_expansion(context, location)->use;
    return location;
}

SourceLocation source_spelling_location(const Context *context, SourceLocation location) {
    while (source_is_expansion(location)) {
        const SourceExpansion *expansion = source_expansion(context, location);
        location = expansion->spelling ? expansion->spelling + (location - expansion->start) : expansion->use;
    }
    return location;
}

SourceFile *source_file(const Context *context, SourceLocation location) {
    location = source_use_location(context, location);
    uint32_t low = 0, high = context->sources.files.count;
    if (!location || !high) return NULL;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (context->sources.files.items[middle]->start <= location)
            low = middle;
        else
            high = middle;
    }
    return context->sources.files.items[low];
}

bool source_is_system(const Context *context, SourceLocation location) {
    const SourceFile *file = source_file(context, location);
    return file && file->is_system;
}

// The number of lines that start at or before `offset`.
static uint32_t physical_line(Context *context, SourceFile *file, uint32_t offset) {
    if (!file->line_starts.count) {
        const char *end = file->text + file->length;
        array_push(&context->arena, &file->line_starts, 0);
        for (const char *at = file->text; (at = memchr(at, '\n', (size_t)(end - at)));)
            array_push(&context->arena, &file->line_starts, (uint32_t)(++at - file->text));
    }
    return count_at_most(file->line_starts.items, sizeof(uint32_t), file->line_starts.count, offset);
}

SourcePosition source_position(Context *context, SourceLocation location) {
    location = source_use_location(context, location);
    SourceFile *file = source_file(context, location);
    if (!file) return (SourcePosition){0};
    uint32_t offset = MIN(location - file->start, file->length), line = physical_line(context, file, offset);
    uint32_t start = file->line_starts.items[line - 1];
    uint32_t end = line < file->line_starts.count ? file->line_starts.items[line] - 1 : file->length;
    if (end > start && file->text[end - 1] == '\r') end--;
    if (!start && offset >= 3 && memcmp(file->text, "\xef\xbb\xbf", 3) == 0) start = 3;
    SourcePosition position = {file, file->path, line, offset - start + 1, file->text + start, end - start};
    uint32_t marks = count_at_most(file->line_marks.items, sizeof(SourceLineMark), file->line_marks.count, offset);
    if (marks) {
        const SourceLineMark *mark = &file->line_marks.items[marks - 1];
        position.line = mark->line + (line - physical_line(context, file, mark->offset));
        if (mark->path) position.path = mark->path;
    }
    return position;
}
