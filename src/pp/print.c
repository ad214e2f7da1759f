// Prints tokens as text that lexes to the same tokens, each line under its own number. A short gap between lines is
// filled with empty ones; a long one, or a change of file, takes a line marker.
#include "pp/state.h"

enum { LONGEST_FILLED_GAP = 8 };

typedef struct {
    Preprocessor *pp;
    Text *output;
    bool has_markers, is_line_open;
    Name path;
    uint32_t line;
} Printer;

static void end_line(Printer *printer) {
    if (!printer->is_line_open) return;
    text_add_char(printer->output, '\n');
    printer->line++;
    printer->is_line_open = false;
}

static void start_line(Printer *printer, const Token *token, bool is_indented) {
    Context *context = printer->pp->context;
    SourcePosition position = source_position(context, token->location);
    end_line(printer);
    if (printer->has_markers && position.path == printer->path && position.line - printer->line <= LONGEST_FILLED_GAP) {
        text_add_repeated(printer->output, '\n', position.line - printer->line);
    } else if (printer->has_markers) {
        text_format(printer->output, "# %u \"", position.line);
        pp_add_escaped(printer->output, name_text(context, position.path), name_length(context, position.path));
        text_add(printer->output, token->flags & TOKEN_IN_SYSTEM_HEADER ? "\" 3\n" : "\"\n");
    }
    printer->path = position.path;
    printer->line = position.line;
    printer->is_line_open = true;
    // A # in the first column would start a directive.
    if (is_indented && position.column) text_add_repeated(printer->output, ' ', position.column - 1);
    if (is_indented && token->kind == TOKEN_HASH) text_add_char(printer->output, ' ');
}

static bool is_wordlike(const Token *token) {
    return token->kind < TOKEN_FIRST_PUNCTUATOR || token->flags & TOKEN_MAY_EXPAND || token_is_word(token);
}

// Whether two tokens could lex differently without a space between them.
static bool may_join(const Preprocessor *pp, const Token *left, const Token *right) {
    if (!source_is_expansion(left->location) &&
        left->location + name_length(pp->context, left->spelling) == right->location)
        return false;
    if (strchr("()[]{};,?~", *pp_spelling(pp, left)) || strchr("()[]{};,?~", *pp_spelling(pp, right))) return false;
    return is_wordlike(left) == is_wordlike(right) || left->kind == TOKEN_NUMBER || left->kind == TOKEN_DOT;
}

static void print_token(Printer *printer, const Token *token) {
    Preprocessor *pp = printer->pp;
    if (token->kind == TOKEN_PRAGMA) {
        start_line(printer, token, false);
        text_add(printer->output, "#pragma");
    } else if (token->kind == TOKEN_PRAGMA_END) {
        end_line(printer);
    } else {
        if (!printer->is_line_open || token->flags & TOKEN_STARTS_LINE)
            start_line(printer, token, true);
        else if (token->flags & TOKEN_AFTER_SPACE || token[-1].kind == TOKEN_PRAGMA || may_join(pp, token - 1, token))
            text_add_char(printer->output, ' ');
        text_add_name(printer->output, token->spelling);
        if (token->kind != TOKEN_STRING) return;
        for (const char *at = pp_spelling(pp, token); (at = strchr(at, '\n')); at++) printer->line++;
    }
}

void pp_print(Preprocessor *pp, Text *output, bool line_markers) {
    pp->is_printing = true;
    TokenList list = pp_run(pp);
    Printer printer = {pp, output, line_markers};
    for (uint32_t i = 0; i + 1 < list.count; i++) print_token(&printer, &list.tokens[i]);
    end_line(&printer);
}
