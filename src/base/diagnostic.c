// Formats messages. A long source line is cut to a window around the caret, and a long chain of macro expansions to
// its two ends.
#include "base/context.h"

enum { LINE_WINDOW = 160, EXPANSIONS_AT_EACH_END = 3 };

// A style is the parameters of a terminal's "select graphic rendition".
static const struct {
    char name[12], style[5];
} severities[] = {
    {"note", "1;36"}, {"remark", "1;34"}, {"warning", "1;35"}, {"error", "1;31"}, {"fatal error", "1;31"}};

static void set_style(Text *log, const char *style) {
    if (log->arena->context->options->color) text_format(log, "\033[%sm", style);
}

static bool is_continuation_byte(char byte) { return (byte & 0xc0) == 0x80; }

static void add_source_line(Text *log, SourcePosition position) {
    const char *line = position.line_text;
    uint32_t caret = MIN(position.column - 1, position.line_length), start = 0, end = position.line_length;
    if (end > LINE_WINDOW) {
        start = caret > LINE_WINDOW / 2 ? caret - LINE_WINDOW / 2 : 0;
        end = MIN(end, start + LINE_WINDOW);
        while (start < caret && is_continuation_byte(line[start])) start++;
        while (end < position.line_length && end > caret && is_continuation_byte(line[end])) end--;
    }
    text_format(log, "%5u | %s", position.line, start ? "..." : "");
    for (uint32_t i = start; i < end; i++) {
        bool is_control = (unsigned char)line[i] < ' ' && line[i] != '\t';
        text_add_bytes(log, is_control ? " " : &line[i], 1);
    }
    text_add(log, end < position.line_length ? "...\n" : "\n");
    for (uint32_t rest = position.line; rest > 99999; rest /= 10) text_add_char(log, ' ');
    text_add(log, start ? "      |    " : "      | ");
    for (uint32_t i = start; i < caret; i++)
        if (!is_continuation_byte(line[i])) text_add_char(log, line[i] == '\t' ? '\t' : ' ');
    set_style(log, "1;32");
    text_add_char(log, '^');
    set_style(log, "0");
    text_add_char(log, '\n');
}

static void add_includes(Context *context, SourceLocation include) {
    if (!include) return;
    SourcePosition position = source_position(context, include);
    add_includes(context, position.file->included_from);
    text_format(&context->diagnostics.log, "In file included from %s:%u:\n", name_text(context, position.path),
                position.line);
}

static void add_heading(Context *context, Severity severity, SourcePosition position) {
    Text *log = &context->diagnostics.log;
    set_style(log, "1");
    if (position.file)
        text_format(log, "%s:%u:%u: ", name_text(context, position.path), position.line, position.column);
    set_style(log, severities[severity].style);
    text_format(log, "%s: ", severities[severity].name);
    set_style(log, "0");
}

// One note for each macro between the place of use and the token, the outermost first.
static void add_expansions(Context *context, SourceLocation location) {
    Text *log = &context->diagnostics.log;
    IndexArray chain = {0};
    for (; source_is_expansion(location); location = source_expansion(context, location)->use)
        array_push(&context->arena, &chain, location);
    for (uint32_t i = chain.count; i--;) {
        if (i >= EXPANSIONS_AT_EACH_END && i + EXPANSIONS_AT_EACH_END < chain.count) {
            if (i == EXPANSIONS_AT_EACH_END)
                text_format(log, "note: (skipping %u expansions)\n", chain.count - 2 * EXPANSIONS_AT_EACH_END);
            continue;
        }
        SourcePosition position = source_position(context, source_spelling_location(context, chain.items[i]));
        Name macro = source_expansion(context, chain.items[i])->macro;
        add_heading(context, DIAGNOSTIC_NOTE, position);
        text_format(log, "expanded from macro '%s'\n", name_text(context, macro));
        if (position.file && !context->options->brief_diagnostics) add_source_line(log, position);
    }
}

static bool is_dropped(const Context *context, Severity severity, SourceLocation location) {
    if (severity == DIAGNOSTIC_NOTE) return context->diagnostics.last_was_dropped;
    if (severity >= DIAGNOSTIC_ERROR) return false;
    return context->options->no_warnings || source_is_system(context, location);
}

void diagnostic_report(Context *context, Severity severity, SourceLocation location, const char *format,
                       va_list arguments) {
    Diagnostics *diagnostics = &context->diagnostics;
    diagnostics->last_was_dropped = is_dropped(context, severity, location);
    if (diagnostics->last_was_dropped) return;
    if (severity == DIAGNOSTIC_WARNING && context->options->warnings_are_errors) severity = DIAGNOSTIC_ERROR;
    if (severity == DIAGNOSTIC_ERROR && diagnostics->error_count >= DIAGNOSTIC_ERROR_LIMIT) {
        text_add(&diagnostics->log, "fatal error: too many errors, stopping now\n");
        context_abandon(context);
    }
    diagnostics->error_count += severity >= DIAGNOSTIC_ERROR;
    diagnostics->warning_count += severity == DIAGNOSTIC_WARNING;

    SourcePosition position = source_position(context, location);
    if (position.file && severity != DIAGNOSTIC_NOTE) {
        if (position.file->included_from != diagnostics->last_include_shown)
            add_includes(context, position.file->included_from);
        diagnostics->last_include_shown = position.file->included_from;
    }
    add_heading(context, severity, position);
    text_format_list(&diagnostics->log, format, arguments);
    text_add_char(&diagnostics->log, '\n');
    if (position.file && !context->options->brief_diagnostics) add_source_line(&diagnostics->log, position);
    add_expansions(context, location);
    if (severity >= DIAGNOSTIC_WARNING && diagnostics->add_notes) diagnostics->add_notes(diagnostics->add_notes_state);
}

#define REPORT(severity, location)                                                                                     \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    diagnostic_report(context, severity, location, format, arguments);                                                 \
    va_end(arguments)

void diagnostic_error(Context *context, SourceLocation location, const char *format, ...) {
    REPORT(DIAGNOSTIC_ERROR, location);
}

void diagnostic_warning(Context *context, SourceLocation location, const char *format, ...) {
    REPORT(DIAGNOSTIC_WARNING, location);
}

void diagnostic_remark(Context *context, SourceLocation location, const char *format, ...) {
    REPORT(DIAGNOSTIC_REMARK, location);
}

void diagnostic_note(Context *context, SourceLocation location, const char *format, ...) {
    REPORT(DIAGNOSTIC_NOTE, location);
}

void diagnostic_fatal(Context *context, SourceLocation location, const char *format, ...) {
    REPORT(DIAGNOSTIC_FATAL, location);
    context_abandon(context);
}

void diagnostic_internal(Context *context, const char *format, ...) {
    text_add(&context->diagnostics.log, "internal ");
    REPORT(DIAGNOSTIC_ERROR, 0);
    if (context->activity) diagnostic_note(context, 0, "while compiling '%s'", name_text(context, context->activity));
    if (context->phase) diagnostic_note(context, 0, "in the phase '%s'", context->phase);
    diagnostic_note(context, 0,
                    "this is a fault in Brisk; please report it with the source and the options "
                    "(briskcc -E, or BRISK_DUMP=DIR for the library, saves them)");
    context->failure = CONTEXT_INTERNAL_ERROR;
    context_abandon(context);
}
