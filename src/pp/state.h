// The preprocessor's state, and what its parts offer one another.
//
// Tokens come from the innermost Expansion that has any left, or else from the current file. What is known about a
// name (its token kind, its macro, the directive that it names) is one array access away.
#pragma once

#include "pp/pp.h"

enum {
    TOKEN_SPACING = TOKEN_AFTER_SPACE | TOKEN_STARTS_LINE,
    TOKEN_MAY_EXPAND = TOKEN_FIRST_PRIVATE_FLAG, // a name that was not met inside its own macro
    // In the body of a macro:
    TOKEN_BEFORE_PASTE = TOKEN_FIRST_PRIVATE_FLAG << 1,
    TOKEN_AFTER_PASTE = TOKEN_FIRST_PRIVATE_FLAG << 2,
    TOKEN_STRINGIZED = TOKEN_FIRST_PRIVATE_FLAG << 3,
};

// Kinds of token in the body of a macro.
enum {
    BODY_PARAMETER = TOKEN_KIND_COUNT, // `spelling` is its position
    BODY_OPTIONAL,                     // `__VA_OPT__(`; `spelling` is the distance to its BODY_OPTIONAL_END
    BODY_OPTIONAL_END,
};

typedef Array(Token) TokenArray;

typedef struct {
    const char *cursor, *end;
    uint32_t location_bias; // a byte's location is the low half of its address plus this
    uint16_t spacing;       // seen since the last token
    uint16_t system_flag;   // TOKEN_IN_SYSTEM_HEADER or 0
    bool in_directive;      // the end of the line is a TOKEN_END, and is not passed
} Lexer;

// The macros that are computed. X(kind, name)
// clang-format off
#define SPECIAL_MACROS(X) \
    X(LINE, "__LINE__") X(FILE, "__FILE__") X(FILE_NAME, "__FILE_NAME__") X(BASE_FILE, "__BASE_FILE__") \
    X(COUNTER, "__COUNTER__") X(INCLUDE_LEVEL, "__INCLUDE_LEVEL__") X(DATE, "__DATE__") X(TIME, "__TIME__") \
    X(TIMESTAMP, "__TIMESTAMP__") X(PRAGMA, "_Pragma") X(HAS_INCLUDE, "__has_include") \
    X(HAS_INCLUDE_NEXT, "__has_include_next") X(HAS_BUILTIN, "__has_builtin") X(HAS_ATTRIBUTE, "__has_attribute") \
    X(HAS_CPP_ATTRIBUTE, "__has_cpp_attribute") \
    X(IF_TARGET, "NV_IF_TARGET") X(IF_ELSE_TARGET, "NV_IF_ELSE_TARGET") X(DISPATCH_TARGET, "NV_DISPATCH_TARGET") \
    X(NESTED_DISPATCH_TARGET, "_NV_TARGET_DISPATCH")

#define DIRECTIVES(X) \
    X(IF, "if") X(IFDEF, "ifdef") X(IFNDEF, "ifndef") X(ELIF, "elif") X(ELIFDEF, "elifdef") X(ELIFNDEF, "elifndef") \
    X(ELSE, "else") X(ENDIF, "endif") X(DEFINE, "define") X(UNDEF, "undef") X(INCLUDE, "include") \
    X(INCLUDE_NEXT, "include_next") X(LINE, "line") X(ERROR, "error") X(WARNING, "warning") X(PRAGMA, "pragma") \
    X(IDENT, "ident")

#define X(kind, name) MACRO_##kind,
typedef enum { MACRO_UNREAD, MACRO_OBJECT, MACRO_FUNCTION, SPECIAL_MACROS(X) MACRO_KIND_COUNT } MacroKind;
#undef X
#define X(kind, name) DIRECTIVE_##kind,
typedef enum { DIRECTIVE_NONE, DIRECTIVES(X) DIRECTIVE_COUNT } Directive;
#undef X
// clang-format on

typedef struct {
    union {
        const char *text; // while unread: what follows the name in its #define
        Token *body;
    };
    SourceLocation location; // of `text`
    uint32_t length;         // of `text`, in bytes
    uint32_t body_count;
    uint16_t parameter_count; // with the one for `...`
    uint8_t kind;             // MacroKind
    bool is_variadic : 1;
    bool is_plain : 1;  // its body has no parameter and no ##
    bool is_active : 1; // its expansion is being read
    bool is_system : 1;
} Macro;

typedef struct {
    Macro *macro;
    uint16_t parameter; // while a definition is read: the position of the parameter with this name, from 1
    uint8_t kind;       // the TokenKind of a keyword or a named operator, or 0
    uint8_t directive;  // Directive
} NameMeaning;

typedef struct {
    const Token *next, *end;
    TokenArray buffer;         // goes back to the pool at the end
    Macro *macro;              // active until then, if any
    uint16_t trailing_spacing; // left by an empty operand at its end
    bool is_barrier;           // its end is a TOKEN_END, and is not passed
} Expansion;

// Ranges in the buffers of a MacroCall.
typedef struct {
    uint32_t begin, end;
    uint32_t expanded_begin, expanded_end;
    enum { ARGUMENT_UNSEEN, ARGUMENT_WITHOUT_MACROS, ARGUMENT_EXPANDED } state;
    uint16_t leading_spacing, trailing_spacing; // before it as written; left by an empty macro at its end
} MacroArgument;

typedef struct {
    Token name;
    Macro *macro;
    TokenArray written, expanded;
    uint32_t first_argument, argument_count; // in the preprocessor's `arguments`
    bool omits_variadic;
} MacroCall;

typedef struct Header {
    Name path;
    Name guard; // while this macro is defined, the file is empty
    char *text; // null if there is no such file
    uint32_t length;
    uint32_t start; // the text before this offset has been read as a source of its own
    bool is_in_memory, is_once;
    struct Header *next_once; // another file with #pragma once and the same length
} Header;

typedef struct {
    Name path; // ends in a slash
    enum { DIRECTORY_UNSEEN, DIRECTORY_USER, DIRECTORY_SYSTEM } standing;
} Directory;

typedef struct {
    Header *header;          // null if there is none
    uint32_t next_directory; // where #include_next goes on
    bool is_system;
} FoundHeader;

typedef struct {
    Lexer outer; // where the file around it goes on
    FoundHeader found;
    SourceFile *source;
    uint32_t outer_conditionals;
    SourceLocation first_token;
    Name guard; // tested by a conditional that starts the file
} Input;

typedef struct {
    SourceLocation location;
    bool was_taken, has_else;
} Conditional;

typedef struct PushedMacro {
    Macro *macro;
    struct PushedMacro *below;
} PushedMacro;

// Something to read before or as the main source: a text, or the name in an -include.
typedef struct {
    Header *header;
    Name include;
    bool is_system;
} PendingInput;

enum { PROBE_MISSING = 1, PROBE_PRESENT };

struct Preprocessor {
    Context *context;
    Arena *arena;
    PpFeatureTest *feature_test;
    uint32_t standard;
    Array(NameMeaning) meanings; // covers every name that the lexer has seen as a word
    Name punctuators[TOKEN_FIRST_KEYWORD];
    Name defined, variadic_arguments, variadic_option;

    Lexer lexer; // of the last input
    Array(Input) inputs;
    Array(PendingInput) pending;
    uint32_t next_pending;
    Array(Conditional) conditionals;
    Name main_path;
    Header *main_header;
    SourceFile *main_source;

    TokenList read_ahead;
    Array(Expansion) expansions;
    Array(MacroArgument) arguments;
    Array(TokenArray) spare_buffers;
    uint16_t spacing;         // left by a macro for the next token
    uint32_t argument_depth;  // of the arguments being expanded
    bool is_collecting;       // arguments, which may not run past the end of a file
    uint64_t expansion_start; // the context's work at the last macro that came straight from a file
    Map pushed_macros;        // by name
    uint32_t counter;
    Text spelling; // for the token being made
    bool is_printing;
    bool has_odd_token; // the output holds a stray one or a #

    Array(Directory) directories;
    uint32_t first_angled_directory; // those before it are only for names in quotes
    Map headers;                     // by path
    Map searches;                    // by name and first directory: a FoundHeader
    Map probes;                      // by path: PROBE_MISSING or PROBE_PRESENT
    Map once_headers;                // by length

    // What the tokens owe to the outside.
    IndexArray tried_paths, missing_beside_main;
    bool has_read_clock, has_used_main_path;
};

static inline Macro *pp_macro(const Preprocessor *pp, Name name) { return pp->meanings.items[name].macro; }
static inline bool token_is_word(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER || (token->kind >= TOKEN_FIRST_KEYWORD && token->kind < TOKEN_KIND_COUNT);
}
static inline const char *pp_spelling(const Preprocessor *pp, const Token *token) {
    return name_text(pp->context, token->spelling);
}
static inline bool pp_spells(const Preprocessor *pp, const Token *token, const char *text) {
    return strcmp(pp_spelling(pp, token), text) == 0;
}

// token.c
void pp_enter_keywords(Preprocessor *pp);
NameMeaning *pp_meaning(Preprocessor *pp, Name name);

// lexer.c. Skipping needs no preprocessor, and without one reports nothing.
Lexer lexer_start(const char *text, size_t length, SourceLocation location, bool is_system);
static inline SourceLocation lexer_location(const Lexer *lexer, const char *at) {
    return (uint32_t)(uintptr_t)at + lexer->location_bias;
}
void lexer_skip_byte_order_mark(Lexer *lexer);
void lexer_next(Preprocessor *pp, Lexer *lexer, Token *token);
char lexer_peek(Preprocessor *pp, Lexer *lexer);        // passes spaces and comments, and gives the next byte
Name lexer_header_name(Preprocessor *pp, Lexer *lexer); // at `<` or `"`; 0 if the line does not close it
void lexer_skip_line(Preprocessor *pp, Lexer *lexer);
// From the end of a line to just after the # of the next directive. False at the end of the text.
bool lexer_skip_to_directive(Preprocessor *pp, Lexer *lexer);
// Lexes pp->spelling. False unless it is exactly one token.
bool lexer_respell(Preprocessor *pp, Token *token);

// stray.c
unsigned stray_symbol_length(const char *at); // 0 unless a character outside ASCII that is no letter starts here
void stray_report(Preprocessor *pp, const Token *token);

// macro.c
void macro_define(Preprocessor *pp, const Token *name); // from the rest of the line
void macro_read_definition(Preprocessor *pp, Macro *macro);

// expand.c
void pp_read(Preprocessor *pp, Token *token); // without expanding it
void pp_next(Preprocessor *pp, Token *token);
// Up to a TOKEN_END, which is stored but not counted. The output grows in `arena`.
void pp_expand_all(Preprocessor *pp, Arena *arena, TokenArray *output);
void pp_expand_tokens(Preprocessor *pp, const Token *tokens, uint32_t count, TokenArray *output);
TokenArray pp_take_buffer(Preprocessor *pp);
void pp_return_buffer(Preprocessor *pp, TokenArray buffer);
void pp_push_tokens(Preprocessor *pp, TokenArray buffer, Macro *macro); // to be read next
bool pp_take_open_parenthesis(Preprocessor *pp);
_Noreturn void pp_expansion_overflow(Preprocessor *pp, const Token *name);
static inline void pp_count_expansion(Preprocessor *pp, const Token *name, uint32_t tokens) {
    pp->context->work += tokens;
    if (UNLIKELY(pp->context->work - pp->expansion_start > PP_EXPANSION_LIMIT)) pp_expansion_overflow(pp, name);
}
// After the opening parenthesis. An argument beyond the first `limit` joins the one before it.
bool macro_call_collect(Preprocessor *pp, MacroCall *call, uint32_t limit);
TokenList macro_call_argument(Preprocessor *pp, MacroCall *call, uint32_t index, bool expanded);
void macro_call_finish(Preprocessor *pp, MacroCall *call);

// substitute.c
uint16_t macro_substitute(Preprocessor *pp, MacroCall *call, TokenArray *output); // returns the trailing spacing
void pp_add_escaped(Text *text, const char *bytes, size_t length);                // as inside a string literal

// special.c
void pp_enter_special_macros(Preprocessor *pp);
// True if `token` is now the result; false if the result is to be read.
bool pp_expand_special(Preprocessor *pp, Macro *macro, Token *token);

// directive.c
void pp_enter_directives(Preprocessor *pp);
void pp_directive(Preprocessor *pp, const Token *hash);

// condition.c
bool pp_condition(Preprocessor *pp, Name *negated); // `negated` is X if the whole condition is !defined(X)

// include.c
void pp_enter_search_paths(Preprocessor *pp);
Header *header_from_text(Preprocessor *pp, const char *path, const char *text, size_t length);
Header *header_from_disk(Preprocessor *pp, Name path, SourceLocation location); // null if there is no such file
// Reads "name" or <name>. Returns 0 after an error.
Name pp_read_header_name(Preprocessor *pp, SourceLocation location, bool *is_angled);
FoundHeader pp_find_header(Preprocessor *pp, Name name, bool is_angled, bool is_next, SourceLocation location);
void pp_include(Preprocessor *pp, Name name, bool is_angled, bool is_next, SourceLocation location);
void pp_mark_once(Preprocessor *pp);
bool pp_next_input(Preprocessor *pp); // at the end of a file; false if nothing is left

// pragma.c
void pp_pragma(Preprocessor *pp, Lexer *lexer, const Token *introducer);
// At a # in the output. If macros have made `#pragma` there, rewrites its line in place as the parser wants it. Returns
// the number of tokens in that line, or 0, and stores how many of them to keep.
uint32_t pp_convert_made_pragma(Preprocessor *pp, Token *hash, uint32_t *kept);

// predefined.c
void pp_write_predefined(const Options *options, Text *text);
void pp_write_command_line(const Options *options, Text *text);
