// Line tables for -lineinfo: one DWARF 2 line program, with a sequence of rows for each kernel's section. Debuggers,
// compute-sanitizer and profilers read it from .debug_line.
#include "sass/module.h"

enum { DWARF_VERSION = 2, LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 10 };
enum { EXTENDED = 0, COPY = 1, ADVANCE_ADDRESS = 2, ADVANCE_LINE = 3, SET_FILE = 4 };
enum { END_SEQUENCE = 1, SET_ADDRESS = 2 };

typedef struct {
    Context *context;
    Text program;
    Map file_numbers; // by path
    Array(Name) paths;
    uint32_t address, file, line; // of the last row
} LineWriter;

// LEB128. A number that is not negative reads the same whether or not a sign is expected.
static void add_number(Text *text, int64_t number) {
    for (; number < -64 || number > 63; number >>= 7) text_add_char(text, (char)(number | 0x80));
    text_add_char(text, (char)(number & 0x7f));
}

static void add_operation(Text *text, char opcode, int64_t operand) {
    text_add_char(text, opcode);
    add_number(text, operand);
}

static void add_row(LineWriter *writer, SassLine row) {
    Arena *arena = &writer->context->scratch;
    if (!source_file(writer->context, row.location)) return;
    SourcePosition position = source_position(writer->context, row.location);
    uint64_t *file = map_slot(arena, &writer->file_numbers, position.path);
    if (!*file) {
        array_push(arena, &writer->paths, position.path);
        *file = writer->paths.count;
    }
    if (*file == writer->file && position.line == writer->line) return;
    if (*file != writer->file) add_operation(&writer->program, SET_FILE, (int64_t)*file);
    add_operation(&writer->program, ADVANCE_LINE, (int64_t)position.line - writer->line);
    add_operation(&writer->program, ADVANCE_ADDRESS, row.address - writer->address);
    text_add_char(&writer->program, COPY);
    writer->address = row.address;
    writer->file = (uint32_t)*file;
    writer->line = position.line;
}

// Gives where the section's address goes.
static uint32_t add_sequence(LineWriter *writer, const SassImage *image) {
    Text *program = &writer->program;
    text_add_bytes(program, (const char[]){EXTENDED, 1 + sizeof(uint64_t), SET_ADDRESS}, 3);
    uint32_t place = (uint32_t)program->length;
    text_add_repeated(program, 0, sizeof(uint64_t));
    writer->address = writer->file = 0;
    writer->line = 1;
    array_for_each (row, &image->lines) add_row(writer, *row);
    add_operation(program, ADVANCE_ADDRESS, (int64_t)(image->code.count * sizeof(SassWord) - writer->address));
    text_add_bytes(program, (const char[]){EXTENDED, 1, END_SEQUENCE}, 3);
    return place;
}

// Each file with a folder in its path has an entry of its own in the table of folders.
static void add_paths(const LineWriter *writer, Text *header) {
    array_for_each (path, &writer->paths) {
        const char *text = name_text(writer->context, *path), *slash = strrchr(text, '/');
        if (!slash) continue;
        text_add_bytes(header, text, (size_t)MAX(slash - text, 1));
        text_add_char(header, 0);
    }
    text_add_char(header, 0);
    int64_t folders = 0;
    array_for_each (path, &writer->paths) {
        const char *text = name_text(writer->context, *path), *slash = strrchr(text, '/');
        text_add(header, slash ? slash + 1 : text);
        text_add_char(header, 0);
        add_number(header, slash ? ++folders : 0);
        text_add_repeated(header, 0, 2); // no time and no size
    }
    text_add_char(header, 0);
}

void sass_write_lines(const SassModule *module, Text *section, uint32_t *address_places) {
    static const char fixed[] = {1, true, LINE_BASE, LINE_RANGE, OPCODE_BASE, 0, 1, 1, 1, 1, 0, 0, 0, 1};
    Arena *arena = &module->context->scratch;
    LineWriter writer = {module->context, {.arena = arena}};
    for (uint32_t i = 0; i < module->images.count; i++)
        address_places[i] = add_sequence(&writer, &module->images.items[i]);
    Text header = {.arena = arena};
    text_add_bytes(&header, fixed, sizeof(fixed));
    add_paths(&writer, &header);
    uint16_t version = DWARF_VERSION;
    uint32_t header_size = (uint32_t)header.length;
    uint32_t size = (uint32_t)(sizeof(version) + sizeof(header_size) + header.length + writer.program.length);
    text_add_bytes(section, &size, sizeof(size));
    text_add_bytes(section, &version, sizeof(version));
    text_add_bytes(section, &header_size, sizeof(header_size));
    text_add_bytes(section, header.bytes, header.length);
    for (uint32_t i = 0; i < module->images.count; i++) address_places[i] += (uint32_t)section->length;
    text_add_bytes(section, writer.program.bytes, writer.program.length);
}
