// Build-time tool: turns table/*.cuh into the hash table that builtin.c reads.
//
// A table file is C++ declarations, which are grouped by the name that they declare, and these directives:
//
//     #for T, S in int, s32; unsigned, u32     repeats the lines up to #end for each row, replacing $T and $S;
//     #end                                     the rows go on over further lines after a final semicolon
//     #in std hosted                           the scope (global, std) and modes (all, nvrtc, hosted) of what follows
#include "builtin/entry.h"

#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 4096, FILTER_BITS = 32768, LETTERS = 26 };

typedef struct Snippet {
    const char *name; // null in an empty slot
    BuiltinScope scope;
    const char *text[2];           // for NVRTC and for briskcc
    const struct Snippet *same_as; // the enum of an enumerator
    BuiltinEntry written[2];
} Snippet;

typedef struct {
    Snippet snippets[SLOTS];
    size_t snippet_count;
    BuiltinScope scope;
    unsigned modes;
    const char *values[LETTERS]; // of the loop variables
    const char *pending;         // the declaration being gathered
    int brace_depth;
    BuiltinEntry entries[SLOTS];
    uint8_t filter[FILTER_BITS / 8];
    uint32_t character_count, index_count;
    void **blocks; // everything allocated, chained through each block's first word
} Generator;

static char *allocate(Generator *generator, size_t size) {
    void **block = calloc(1, sizeof(void *) + size);
    if (!block) err(1, "calloc");
    *block = (void *)generator->blocks;
    generator->blocks = block;
    return (char *)(block + 1);
}

static char *copy(Generator *generator, const char *text, size_t length) {
    return memcpy(allocate(generator, length + 1), text, length);
}

static const char *join(Generator *generator, const char *first, const char *second) {
    if (!first) return second;
    size_t size = strlen(first) + strlen(second) + 2;
    char *text = allocate(generator, size);
    snprintf(text, size, "%s %s", first, second);
    return text;
}

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length;
}

static char *trim(char *text) {
    text += strspn(text, " ");
    for (size_t length = strlen(text); length && text[length - 1] == ' '; length--) text[length - 1] = 0;
    return text;
}

static const char *skip_brackets(const char *text, char open, char close) {
    text = strchr(text, open);
    for (int depth = 0; (depth += (*text == open) - (*text == close));) text++;
    return text + 1;
}

// The last word before a declaration's parameters, body, base type, initializer or label.
static const char *declared_name(Generator *generator, const char *text) {
    const char *name = NULL;
    while (!strchr("({;=[", *text) && !starts_with(text, ": ") && !starts_with(text, "asm(")) {
        if (starts_with(text, "operator")) return copy(generator, text, strcspn(text, "("));
        if (starts_with(text, "__attribute__") || starts_with(text, "alignas")) {
            text = skip_brackets(text, '(', ')');
        } else if (*text == '<') {
            text = skip_brackets(text, '<', '>');
        } else if (word_length(text)) {
            name = text;
            text += word_length(text);
        } else {
            text++;
        }
    }
    if (!name) errx(1, "no name is declared before: %s", text);
    return copy(generator, name, word_length(name));
}

static Snippet *find_snippet(Generator *generator, BuiltinScope scope, const char *name) {
    for (uint32_t hash = builtin_hash(scope, name, strlen(name));; hash++) {
        Snippet *snippet = &generator->snippets[hash % SLOTS];
        if (!snippet->name) {
            if (++generator->snippet_count > SLOTS * 3 / 4) errx(1, "the table needs more slots");
            *snippet = (Snippet){.name = name, .scope = scope};
        }
        if (snippet->scope == scope && strcmp(snippet->name, name) == 0) return snippet;
    }
}

static void add_declaration(Generator *generator, const char *text) {
    Snippet *snippet = find_snippet(generator, generator->scope, declared_name(generator, text));
    for (int mode = 0; mode < 2; mode++)
        if (generator->modes >> mode & 1) snippet->text[mode] = join(generator, snippet->text[mode], text);
    if (!starts_with(text, "enum")) return;
    for (const char *at = strchr(text, '{'); at; at = strchr(at, ',')) {
        at += strspn(at, "{, ");
        if (word_length(at))
            find_snippet(generator, generator->scope, copy(generator, at, word_length(at)))->same_as = snippet;
    }
}

static char *substitute(Generator *generator, const char *line) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    for (; *line; line++) {
        if (*line != '$' || !isupper((unsigned char)line[1])) {
            fputc(*line, stream);
            continue;
        }
        const char *value = generator->values[*++line - 'A'];
        if (!value) errx(1, "no loop sets $%s", line);
        fputs(value, stream);
    }
    fclose(stream);
    char *result = copy(generator, text, length);
    free(text);
    return result;
}

static void add_line(Generator *generator, const char *line) {
    if (starts_with(line, "#in ")) {
        generator->scope = strstr(line, "std") ? BUILTIN_STD : BUILTIN_GLOBAL;
        generator->modes =
            (strstr(line, "hosted") ? 0 : BUILTIN_IN_NVRTC) | (strstr(line, "nvrtc") ? 0 : BUILTIN_IN_HOSTED);
    } else if (*line && !starts_with(line, "//")) {
        generator->pending = join(generator, generator->pending, line);
        for (const char *at = line; *at; at++) generator->brace_depth += (*at == '{') - (*at == '}');
        if (generator->brace_depth || !strchr(";}", line[strlen(line) - 1])) return;
        add_declaration(generator, generator->pending);
        generator->pending = NULL;
    }
}

// Cuts a row's next value off at the first comma that has no backslash before it.
static char *take_value(char **row) {
    char *value = *row, *comma = value ? strchr(value, ',') : NULL;
    for (; comma && comma > value && comma[-1] == '\\'; comma = strchr(comma, ','))
        memmove(comma - 1, comma, strlen(comma) + 1);
    if (comma) *comma++ = 0;
    *row = comma;
    return value;
}

static void add_lines(Generator *generator, char **lines, char **end);

// Runs the loop that opens at `lines`, and returns its #end.
static char **add_loop(Generator *generator, char **lines, char **end) {
    const char *head = *lines++;
    while (lines < end && head[strlen(head) - 1] == ';') head = join(generator, head, *lines++);
    char **last = lines;
    for (int depth = 1; last < end; last++) {
        depth += starts_with(*last, "#for") - starts_with(*last, "#end");
        if (!depth) break;
    }
    char *letters = substitute(generator, head), *rows = strstr(letters, " in ");
    if (last == end || !rows) errx(1, "malformed loop: %s", head);
    *rows = 0;
    rows += strlen(" in ");
    for (char *row; (row = strsep(&rows, ";"));) {
        for (const char *letter = letters; *letter; letter++) {
            if (!isupper((unsigned char)*letter)) continue;
            // The last variable takes the rest of the row, commas included.
            char *value = letter[1] ? take_value(&row) : row;
            if (!value) errx(1, "a row is too short: %s", head);
            generator->values[*letter - 'A'] = trim(value);
        }
        add_lines(generator, lines, last);
    }
    return last;
}

static void add_lines(Generator *generator, char **lines, char **end) {
    for (; lines < end; lines++) {
        if (starts_with(*lines, "#for"))
            lines = add_loop(generator, lines, end);
        else if (!starts_with(*lines, "//"))
            add_line(generator, substitute(generator, *lines));
    }
}

static void add_file(Generator *generator, const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t size = 0, count = 0;
    if (!file || getdelim(&text, &size, 0, file) < 0) err(1, "%s", path);
    fclose(file);
    char **lines = (char **)allocate(generator, size * sizeof(char *));
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n"));)
        if (*line) lines[count++] = trim(line);
    add_line(generator, "#in global all");
    add_lines(generator, lines, lines + count);
    if (generator->pending) errx(1, "%s: unfinished declaration: %s", path, generator->pending);
    free(text);
}

// Adds a string to the table's characters, and returns its offset.
static uint32_t write_string(Generator *generator, FILE *output, const char *text) {
    uint32_t offset = generator->character_count;
    generator->character_count += (uint32_t)strlen(text) + 1;
    fputc('"', output);
    for (; *text; text++) fprintf(output, strchr("\"\\?", *text) ? "\\%c" : "%c", *text);
    fputs("\\0\"\n", output);
    return offset;
}

static void write_texts(Generator *generator, FILE *output, Snippet *snippet) {
    bool shared = snippet->text[0] && snippet->text[1] && strcmp(snippet->text[0], snippet->text[1]) == 0;
    for (int mode = 0; mode < (shared ? 1 : 2); mode++) {
        if (!snippet->text[mode]) continue;
        snippet->written[mode] = (BuiltinEntry){.text = write_string(generator, output, snippet->text[mode]),
                                                .length = (uint16_t)strlen(snippet->text[mode]),
                                                .index = (uint16_t)generator->index_count++,
                                                .modes = shared ? BUILTIN_IN_NVRTC | BUILTIN_IN_HOSTED : 1 << mode};
    }
}

static void add_entries(Generator *generator, const Snippet *snippet, uint32_t name) {
    uint32_t hash = builtin_hash(snippet->scope, snippet->name, strlen(snippet->name));
    uint32_t bit = hash / SLOTS % FILTER_BITS;
    generator->filter[bit / 8] |= 1 << bit % 8;
    for (int mode = 0; mode < 2; mode++) {
        BuiltinEntry entry = (snippet->same_as ? snippet->same_as : snippet)->written[mode];
        if (!entry.modes) continue;
        entry.name = name;
        entry.name_length = (uint8_t)strlen(snippet->name);
        entry.scope = snippet->scope;
        while (generator->entries[hash % SLOTS].name_length) hash++;
        generator->entries[hash % SLOTS] = entry;
    }
}

static void write_table(Generator *generator, FILE *output) {
    uint32_t names[SLOTS] = {0};
    fputs("static const char builtin_characters[] =\n", output);
    for (size_t i = 0; i < SLOTS; i++) {
        if (!generator->snippets[i].name) continue;
        names[i] = write_string(generator, output, generator->snippets[i].name);
        write_texts(generator, output, &generator->snippets[i]);
    }
    for (size_t i = 0; i < SLOTS; i++)
        if (generator->snippets[i].name) add_entries(generator, &generator->snippets[i], names[i]);
    fprintf(output, ";\nenum { BUILTIN_SLOTS = %d, BUILTIN_FILTER_BITS = %d, BUILTIN_SNIPPETS = %u };\n", SLOTS,
            FILTER_BITS, generator->index_count);
    fputs("static const BuiltinEntry builtin_entries[] = {\n", output);
    for (const BuiltinEntry *entry = generator->entries; entry < generator->entries + SLOTS; entry++)
        fprintf(output, "{%u, %u, %u, %u, %u, %u, %u},\n", entry->name, entry->text, entry->length, entry->index,
                entry->name_length, entry->scope, entry->modes);
    fputs("};\nstatic const uint8_t builtin_filter[] = {\n", output);
    for (size_t i = 0; i < sizeof generator->filter; i++) fprintf(output, "%u,", generator->filter[i]);
    fputs("};\n", output);
}

int main(int argc, char **argv) {
    if (argc < 3) errx(2, "usage: generate_builtins OUTPUT TABLE...");
    Generator generator = {0};
    for (int i = 2; i < argc; i++) add_file(&generator, argv[i]);
    FILE *output = fopen(argv[1], "w");
    if (!output) err(1, "%s", argv[1]);
    write_table(&generator, output);
    if (fclose(output)) err(1, "%s", argv[1]);
    for (void **block = generator.blocks, **next; block; block = next) {
        next = (void **)*block;
        free((void *)block);
    }
    return 0;
}
