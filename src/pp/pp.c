// The preprocessor's entry points. A compile reads, in turn: the predefined macros, the -D and -U options, the
// prelude, the -include files and the main source.
#include "pp/state.h"

static void add_text(Preprocessor *pp, const char *name, const char *text, size_t length, bool is_system) {
    array_push(pp->arena, &pp->pending, (PendingInput){header_from_text(pp, name, text, length), 0, is_system});
}

static void add_written(Preprocessor *pp, const char *name, void (*write)(const Options *, Text *), bool is_system) {
    ArenaMark mark = arena_mark(&pp->context->scratch);
    Text text = {.arena = &pp->context->scratch};
    write(pp->context->options, &text);
    if (text.length) add_text(pp, name, text.bytes, text.length, is_system);
    arena_release(&pp->context->scratch, mark);
}

Preprocessor *pp_create(Context *context, PpFeatureTest *feature_test) {
    Preprocessor *pp = arena_new(&context->arena, Preprocessor);
    pp->context = context;
    pp->arena = pp->spelling.arena = &context->arena;
    pp->feature_test = feature_test;
    pp->standard = context->options->standard;
    pp->lexer = lexer_start(source_pad(context, "", 0), 0, 0, false);
    pp->defined = name_from_string(context, "defined");
    pp->variadic_arguments = name_from_string(context, "__VA_ARGS__");
    pp->variadic_option = name_from_string(context, "__VA_OPT__");
    pp_enter_keywords(pp);
    pp_enter_directives(pp);
    pp_enter_special_macros(pp);
    pp_enter_search_paths(pp);
    add_written(pp, "<built-in>", pp_write_predefined, true);
    add_written(pp, "<command line>", pp_write_command_line, false);
    return pp;
}

void pp_add_prelude(Preprocessor *pp, const char *name, const char *text, size_t length) {
    add_text(pp, name, text, length, true);
}

void pp_open(Preprocessor *pp, const char *path, const char *text, size_t length) {
    StringArray includes = pp->context->options->pre_includes;
    array_for_each (include, &includes)
        array_push(pp->arena, &pp->pending, (PendingInput){.include = name_from_string(pp->context, *include)});
    pp->main_path = name_from_string(pp->context, path);
    Header *header = text ? header_from_text(pp, path, text, length) : NULL;
    if (!header && pp->main_path) header = header_from_disk(pp, pp->main_path, 0);
    if (!header) diagnostic_fatal(pp->context, 0, "no such file: '%s'", path);
    pp->main_header = header;
    array_push(pp->arena, &pp->pending, (PendingInput){header});
}

// Drops stray tokens, and converts the pragmas that macros have made. Returns the new count.
static uint32_t settle_odd_tokens(Preprocessor *pp, TokenList list) {
    uint32_t count = 0;
    for (Token *token = list.tokens; token < list.tokens + list.count;) {
        uint32_t kept = token->kind != TOKEN_STRAY;
        if (!kept) stray_report(pp, token);
        uint32_t line = token->kind == TOKEN_HASH ? pp_convert_made_pragma(pp, token, &kept) : 0;
        for (uint32_t i = 0; i < kept; i++) list.tokens[count++] = token[i];
        token += MAX(line, 1);
    }
    return count;
}

void pp_read_ahead(Preprocessor *pp) {
    TokenArray output = {0};
    array_reserve(&pp->context->texts, &output, 256);
    pp_expand_all(pp, &pp->context->texts, &output);
    TokenList list = {output.items, output.count + 1};
    pp->context->work += list.count;
    if (pp->has_odd_token && !pp->is_printing) list.count = settle_odd_tokens(pp, list);
    pp->has_odd_token = false;
    pp->read_ahead = list;
}

TokenList pp_run(Preprocessor *pp) {
    if (!pp->read_ahead.count) pp_read_ahead(pp);
    TokenList list = pp->read_ahead;
    pp->read_ahead.count = 0;
    return list;
}

TokenList pp_run_text(Preprocessor *pp, const char *name, const char *text, size_t length) {
    add_text(pp, name, text, length, false);
    return pp_run(pp);
}

TokenList pp_lex_text(Preprocessor *pp, const char *name, const char *text, size_t length) {
    Context *context = pp->context;
    const char *padded = source_pad(context, text, length);
    SourceFile *source = source_add_file(context, name_from_string(context, name), padded, length, 0, true);
    Lexer lexer = lexer_start(padded, length, source->start, true);
    TokenArray buffer = pp_take_buffer(pp);
    do {
        array_reserve(pp->arena, &buffer, (size_t)buffer.count + 1);
        lexer_next(pp, &lexer, &buffer.items[buffer.count]);
    } while (buffer.items[buffer.count++].kind != TOKEN_END);
    TokenList list = {arena_copy(&context->texts, buffer.items, buffer.count * sizeof(Token)), buffer.count};
    pp_return_buffer(pp, buffer);
    return list;
}
