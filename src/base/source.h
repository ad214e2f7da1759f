// Source locations. Each file and each macro expansion takes a range of one 32-bit space, so that a location is a
// single number, and lines and columns are worked out only when someone asks. Location 0 is nowhere.
#pragma once
#include "base/name.h"

typedef uint32_t SourceLocation;

enum { SOURCE_PADDING = 64 }; // zero bytes after a text from source_read_file or source_pad, for vector scanning

// From `offset` on, the file calls itself `path`, and the line that starts there has the number `line`.
typedef struct {
    uint32_t offset, line;
    Name path;
} SourceLineMark;

// One reading of a file: byte `i` of its text has the location `start + i`.
typedef struct {
    Name path;
    const char *text;
    uint32_t length;
    SourceLocation start, included_from;
    bool is_system;         // warnings in it are not shown
    IndexArray line_starts; // filled on first need
    Array(SourceLineMark) line_marks;
} SourceFile;

// One use of a macro: the location `start + i` stands for `spelling + i` in the macro's definition.
typedef struct {
    SourceLocation start, spelling, use;
    Name macro;
} SourceExpansion;

typedef struct {
    Array(SourceFile *) files;         // these take the locations below SOURCE_FIRST_EXPANSION
    Array(SourceExpansion) expansions; // and these the rest
    uint32_t file_bytes, expansion_bytes;
} SourceMap;

#define SOURCE_FIRST_EXPANSION 0x40000000U

// Lines and columns count from 1, columns in bytes. `path` and `line` follow line marks.
typedef struct {
    SourceFile *file;
    Name path;
    uint32_t line, column;
    const char *line_text;
    uint32_t line_length;
} SourcePosition;

// Reads a regular file or a pipe into the context's texts. Null, with errno set, if that fails.
char *source_read_file(Context *context, const char *path, size_t *length);
// A copy of `text` with SOURCE_PADDING after it.
char *source_pad(Context *context, const char *text, size_t length);

// The text is not copied.
SourceFile *source_add_file(Context *context, Name path, const char *text, size_t length, SourceLocation included_from,
                            bool is_system);
void source_add_line_mark(Context *context, SourceFile *file, SourceLineMark mark);
// Returns the location that stands for `spelling`, the start of a macro body of `length` bytes, in this use.
SourceLocation source_add_expansion(Context *context, Name macro, SourceLocation spelling, uint32_t length,
                                    SourceLocation use);

static inline bool source_is_expansion(SourceLocation location) { return location >= SOURCE_FIRST_EXPANSION; }
const SourceExpansion *source_expansion(const Context *context, SourceLocation location);
// Where the token was written, which is in a file.
SourceLocation source_spelling_location(const Context *context, SourceLocation location);

// These three look at the location's place of use. Nowhere has no file.
SourceFile *source_file(const Context *context, SourceLocation location);
bool source_is_system(const Context *context, SourceLocation location);
SourcePosition source_position(Context *context, SourceLocation location);
