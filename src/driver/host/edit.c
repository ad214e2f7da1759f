// Sorts the edits and merges them with the text and its directives in one pass. Of replaced text, the newlines and the
// line markers stay. A quiet range is opened and closed by markers that restate the current line.
#include "driver/host/edit.h"
#include <stdlib.h>

static void add_edit(HostEditor *editor, HostEdit edit) {
    edit.order = editor->edits.count;
    array_push(&editor->source.context->arena, &editor->edits, edit);
}

void host_replace(HostEditor *editor, uint32_t first, uint32_t last, const char *text) {
    const HostToken *tokens = editor->source.tokens.items;
    add_edit(editor, (HostEdit){.start = tokens[first].start, .end = tokens[last].end, .text = text});
}

void host_insert_before(HostEditor *editor, uint32_t token, const char *text) {
    uint32_t at = editor->source.tokens.items[token].start;
    add_edit(editor, (HostEdit){.start = at, .end = at, .text = text});
}

void host_insert_after(HostEditor *editor, uint32_t token, const char *text) {
    uint32_t at = editor->source.tokens.items[token].end;
    add_edit(editor, (HostEdit){.start = at, .end = at, .text = text});
}

void host_quiet(HostEditor *editor, uint32_t first, uint32_t last) {
    uint32_t start = editor->source.tokens.items[first].start, end = editor->source.tokens.items[last].end;
    add_edit(editor, (HostEdit){.start = start, .end = start, .quiet = 1, .text = ""});
    add_edit(editor, (HostEdit){.start = end, .end = end, .quiet = -1, .text = ""});
}

// At one place, insertions go first, in the order given; then the widest replacement.
static int compare_edits(const void *left, const void *right) {
    const HostEdit *a = left, *b = right;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    if ((a->start == a->end) != (b->start == b->end)) return a->start == a->end ? -1 : 1;
    if (a->end != b->end) return a->end > b->end ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

typedef struct {
    const HostSource *source;
    Text *output;
    uint32_t at, next_directive, line;
    const HostDirective *marker; // the last one passed
    int quiet;
} Writer;

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (!strncmp(text, *prefixes, strlen(*prefixes))) return true;
    return false;
}

static bool pragma_stays(const char *line, bool in_removed_text) {
    static const char *const lasting[] = {"#pragma GCC diagnostic", "#pragma clang diagnostic", "#pragma pack", NULL};
    static const char *const device[] = {"#pragma unroll", "#pragma nounroll", "#pragma nv_",
                                         "#pragma hd_",    "#pragma diag_",    NULL};
    return in_removed_text ? starts_with_any(line, lasting) : !starts_with_any(line, device);
}

static void write_plain(Writer *writer, uint32_t end, bool removed) {
    const char *start = writer->source->text + writer->at;
    uint32_t length = end - writer->at, newlines = 0;
    for (uint32_t i = 0; i < length; i++) newlines += start[i] == '\n';
    if (removed)
        text_add_repeated(writer->output, '\n', newlines);
    else
        text_add_bytes(writer->output, start, length);
    writer->line += newlines;
    writer->at = end;
}

static void write_until(Writer *writer, uint32_t end, bool removed) {
    const HostSource *source = writer->source;
    for (; writer->next_directive < source->directives.count; writer->next_directive++) {
        const HostDirective *directive = &source->directives.items[writer->next_directive];
        if (directive->start >= end) break;
        write_plain(writer, directive->start, removed);
        bool is_marker = directive->path_end;
        write_plain(writer, directive->end, !is_marker && !pragma_stays(source->text + directive->start, removed));
        if (!is_marker) continue;
        if (writer->quiet && !directive->is_system) text_add(writer->output, " 3");
        writer->marker = directive;
        writer->line = directive->line - 1; // its newline is still to come
    }
    write_plain(writer, end, removed);
}

static void change_quiet(Writer *writer, int change) {
    const HostDirective *marker = writer->marker;
    writer->quiet += change;
    if (!marker || marker->is_system) return;
    text_format(writer->output, "\n# %u %.*s%s\n", writer->line, (int)(marker->path_end - marker->path_start),
                writer->source->text + marker->path_start, writer->quiet ? " 3" : "");
}

void host_apply_edits(HostEditor *editor, Text *output) {
    Writer writer = {&editor->source, output};
    if (editor->edits.count) qsort(editor->edits.items, editor->edits.count, sizeof(HostEdit), compare_edits);
    array_for_each (edit, &editor->edits) {
        if (edit->start < writer.at) continue;
        write_until(&writer, edit->start, false);
        if (edit->quiet) change_quiet(&writer, edit->quiet);
        text_add(output, edit->text);
        if (edit->end == edit->start) continue;
        write_until(&writer, edit->end, true);
        text_add_char(output, ' ');
    }
    write_until(&writer, editor->source.length, false);
}
