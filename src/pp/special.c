// The macros that are computed: places, dates, feature tests, _Pragma, and the choice by target that NVRTC offers
// without an #include.
#include "pp/state.h"

#include <stdlib.h>
#include <time.h>

void pp_enter_special_macros(Preprocessor *pp) {
#define X(kind, name) name,
    static const char names[][24] = {SPECIAL_MACROS(X)};
#undef X
    unsigned end = pp->context->options->runtime_compilation ? MACRO_KIND_COUNT : MACRO_IF_TARGET;
    Macro *macros = arena_new_array(pp->arena, Macro, COUNT_OF(names));
    for (unsigned kind = MACRO_LINE; kind < end; kind++, macros++) {
        macros->kind = (uint8_t)kind;
        pp_meaning(pp, name_from_string(pp->context, names[kind - MACRO_LINE]))->macro = macros;
    }
}

static bool give_number(Preprocessor *pp, Token *token, uint64_t value) {
    pp->spelling.length = 0;
    text_add_unsigned(&pp->spelling, value);
    return lexer_respell(pp, token);
}

static bool give_string(Preprocessor *pp, Token *token, const char *value) {
    pp->spelling.length = 0;
    text_add_char(&pp->spelling, '"');
    pp_add_escaped(&pp->spelling, value, strlen(value));
    text_add_char(&pp->spelling, '"');
    return lexer_respell(pp, token);
}

static bool give_path(Preprocessor *pp, Token *token, Name path, bool keeps_folders) {
    pp->has_used_main_path |= path == pp->main_path;
    const char *text = name_text(pp->context, path);
    return give_string(pp, token, keeps_folders ? text : basename(text));
}

// SOURCE_DATE_EPOCH makes a build reproducible, as it does with gcc.
static bool give_time(Preprocessor *pp, Token *token, const char *format) {
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    time_t now = fixed ? strtoll(fixed, NULL, 10) : time(NULL);
    struct tm parts;
    char text[64] = "";
    if ((fixed ? gmtime_r : localtime_r)(&now, &parts)) (void)strftime(text, sizeof text, format, &parts);
    pp->has_read_clock = true;
    return give_string(pp, token, text);
}

static bool expect_opening(Preprocessor *pp, const Token *name) {
    if (pp_take_open_parenthesis(pp)) return true;
    diagnostic_error(pp->context, name->location, "expected '(' after '%s'", pp_spelling(pp, name));
    return false;
}

// The expanded tokens between the parentheses that follow, valid until the call is finished.
static TokenList read_operand(Preprocessor *pp, MacroCall *call) {
    return macro_call_collect(pp, call, 1) ? macro_call_argument(pp, call, 0, true) : (TokenList){0};
}

static bool has_include(Preprocessor *pp, const Token *name, bool is_next) {
    if (!expect_opening(pp, name)) return false;
    if (++pp->argument_depth > PP_NESTING_LIMIT)
        diagnostic_fatal(pp->context, name->location, "macro calls are nested deeper than the limit of %d",
                         PP_NESTING_LIMIT);
    bool is_angled;
    Name header = pp_read_header_name(pp, name->location, &is_angled);
    Token closing = {TOKEN_RIGHT_PAREN};
    if (header) pp_next(pp, &closing);
    pp->argument_depth--;
    if (closing.kind != TOKEN_RIGHT_PAREN)
        diagnostic_error(pp->context, name->location, "expected ')' after the header's name");
    return header && pp->inputs.count && pp_find_header(pp, header, is_angled, is_next, name->location).header;
}

static long has_feature(Preprocessor *pp, const Token *name, PpQuery query) {
    if (!expect_opening(pp, name)) return 0;
    MacroCall call = {*name};
    TokenList operand = read_operand(pp, &call);
    bool has_scope = operand.count == 3 && operand.tokens[1].kind == TOKEN_COLON_COLON;
    long answer = 0;
    if ((operand.count == 1 || has_scope) && token_is_word(&operand.tokens[operand.count - 1]))
        answer = pp->feature_test(pp->context, query, has_scope ? operand.tokens[0].spelling : 0,
                                  operand.tokens[operand.count - 1].spelling);
    else
        diagnostic_error(pp->context, name->location, "'%s' needs an identifier", pp_spelling(pp, name));
    macro_call_finish(pp, &call);
    return answer;
}

// The text of _Pragma("text") is lexed from a copy without its escapes.
static void run_pragma(Preprocessor *pp, const Token *name, const Token *string) {
    const char *at = strchr(pp_spelling(pp, string), '"') + 1, *end = strrchr(at, '"');
    ArenaMark mark = arena_mark(&pp->context->scratch);
    char *text = arena_zeroed(&pp->context->scratch, strlen(at) + SOURCE_PADDING);
    size_t length = 0;
    for (; end && at < end; at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        text[length++] = *at;
    }
    Lexer lexer = lexer_start(text, length, 0, name->flags & TOKEN_IN_SYSTEM_HEADER);
    lexer.in_directive = true;
    pp_pragma(pp, &lexer, name);
    arena_release(&pp->context->scratch, mark);
}

// Inside an argument, _Pragma waits: it runs wherever the argument ends up.
static bool expand_pragma(Preprocessor *pp, Token *token) {
    if (pp->argument_depth || pp->lexer.in_directive || !expect_opening(pp, token)) return true;
    MacroCall call = {*token};
    TokenList operand = read_operand(pp, &call);
    Token string = operand.count == 1 ? operand.tokens[0] : (Token){TOKEN_END};
    macro_call_finish(pp, &call);
    if (string.kind == TOKEN_STRING)
        run_pragma(pp, token, &string);
    else
        diagnostic_error(pp->context, token->location, "_Pragma takes one string literal");
    pp->spacing = token->flags & TOKEN_SPACING;
    return false;
}

// Whether `word` is `prefix` and then an architecture's number, which is stored.
static bool names_architecture(const char *word, const char *prefix, unsigned long *number, char *suffix) {
    size_t length = strlen(prefix);
    if (strncmp(word, prefix, length) != 0) return false;
    char *end;
    *number = strtoul(word + length, &end, 10);
    *suffix = *end;
    return true;
}

static bool target_holds(Preprocessor *pp, const Token *name, TokenList condition) {
    const Options *options = pp->context->options;
    const char *word = condition.count == 1 ? pp_spelling(pp, condition.tokens) : "";
    unsigned long number;
    char suffix;
    word += strspn(word, "_"); // CCCL defines the conditions that it misses as macros for such names
    if (!strcmp(word, "NV_IS_DEVICE") || !strcmp(word, "NV_ANY_TARGET")) return true;
    if (!strcmp(word, "NV_IS_HOST") || !strcmp(word, "NV_NO_TARGET")) return false;
    if (names_architecture(word, "NV_PROVIDES_SM_", &number, &suffix)) return options->architecture >= number;
    if (names_architecture(word, "NV_IS_EXACTLY_SM_", &number, &suffix)) return options->architecture == number;
    if (names_architecture(word, "NV_HAS_FEATURE_SM_", &number, &suffix)) {
        if (suffix == 'a') return options->architecture == number && options->architecture_suffix == 'a';
        return options->architecture_suffix && options->architecture / 10 == number / 10 &&
               options->architecture >= number;
    }
    diagnostic_error(pp->context, name->location, "'%s' needs a condition such as NV_IS_DEVICE or NV_PROVIDES_SM_80",
                     pp_spelling(pp, name));
    return false;
}

// Adds the statements, without the parentheses that they start with.
static void add_unwrapped(Preprocessor *pp, TokenArray *output, TokenList list) {
    bool is_wrapped = list.count && list.tokens[0].kind == TOKEN_LEFT_PAREN;
    for (uint32_t i = is_wrapped, depth = is_wrapped; i < list.count; i++) {
        TokenKind kind = list.tokens[i].kind;
        if (depth && kind == TOKEN_LEFT_PAREN) depth++;
        if (depth && kind == TOKEN_RIGHT_PAREN && !--depth) continue;
        array_push(pp->arena, output, list.tokens[i]);
    }
}

// The arguments are pairs of a condition and statements, and perhaps statements for when none holds. Gives a block.
static bool expand_target_choice(Preprocessor *pp, Token *token, bool has_one_condition) {
    if (!pp_take_open_parenthesis(pp)) return true;
    MacroCall call = {*token};
    if (macro_call_collect(pp, &call, has_one_condition ? 3 : UINT32_MAX)) {
        uint32_t chosen = 0;
        while (chosen + 1 < call.argument_count &&
               !target_holds(pp, token, macro_call_argument(pp, &call, chosen, true)))
            chosen += 2;
        chosen += chosen + 1 < call.argument_count;
        TokenArray block = pp_take_buffer(pp);
        array_push(pp->arena, &block,
                   (Token){TOKEN_LEFT_BRACE, token->flags & ~TOKEN_MAY_EXPAND, token->location,
                           pp->punctuators[TOKEN_LEFT_BRACE]});
        if (chosen < call.argument_count) add_unwrapped(pp, &block, macro_call_argument(pp, &call, chosen, true));
        array_push(pp->arena, &block,
                   (Token){TOKEN_RIGHT_BRACE, token->flags & TOKEN_IN_SYSTEM_HEADER, token->location,
                           pp->punctuators[TOKEN_RIGHT_BRACE]});
        pp_push_tokens(pp, block, NULL);
    }
    macro_call_finish(pp, &call);
    return false;
}

bool pp_expand_special(Preprocessor *pp, Macro *macro, Token *token) {
    Context *context = pp->context;
    switch (macro->kind) {
    case MACRO_LINE: return give_number(pp, token, source_position(context, token->location).line);
    case MACRO_FILE: return give_path(pp, token, source_position(context, token->location).path, true);
    case MACRO_FILE_NAME: return give_path(pp, token, source_position(context, token->location).path, false);
    case MACRO_BASE_FILE: return give_path(pp, token, pp->main_path, true);
    case MACRO_COUNTER: return give_number(pp, token, pp->counter++);
    case MACRO_INCLUDE_LEVEL: return give_number(pp, token, MAX(pp->inputs.count, 1) - 1);
    case MACRO_DATE: return give_time(pp, token, "%b %e %Y");
    case MACRO_TIME: return give_time(pp, token, "%T");
    case MACRO_TIMESTAMP: return give_time(pp, token, "%a %b %e %T %Y");
    case MACRO_PRAGMA: return expand_pragma(pp, token);
    case MACRO_HAS_INCLUDE: return give_number(pp, token, has_include(pp, token, false));
    case MACRO_HAS_INCLUDE_NEXT: return give_number(pp, token, has_include(pp, token, true));
    case MACRO_HAS_BUILTIN: return give_number(pp, token, (uint64_t)has_feature(pp, token, PP_HAS_BUILTIN));
    case MACRO_HAS_ATTRIBUTE: return give_number(pp, token, (uint64_t)has_feature(pp, token, PP_HAS_ATTRIBUTE));
    case MACRO_HAS_CPP_ATTRIBUTE: return give_number(pp, token, (uint64_t)has_feature(pp, token, PP_HAS_CPP_ATTRIBUTE));
    default: return expand_target_choice(pp, token, macro->kind <= MACRO_IF_ELSE_TARGET);
    }
}
