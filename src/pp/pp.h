// The preprocessor: turns a source and its headers into one flat array of expanded tokens.
#pragma once

#include "base/context.h"
#include "pp/token.h"

enum {
    PP_INCLUDE_DEPTH_LIMIT = 200,
    PP_INCLUDE_COUNT_LIMIT = 1 << 18, // files entered in one compile
    PP_NESTING_LIMIT = 1024,          // macro calls inside arguments; operators and parentheses in a condition
    PP_EXPANSION_LIMIT = 1 << 24,     // tokens handled for one use of a macro
    PP_BRACKET_LIMIT = 1 << 15,       // (, [ and { that are open in the result
    PP_TOKEN_LIMIT = 1 << 25,         // tokens in the result
};

typedef struct Preprocessor Preprocessor;

// The last token is TOKEN_END. The array stays where it is, and nobody may change it.
typedef struct {
    Token *tokens;
    uint32_t count;
} TokenList;

// Answers __has_builtin, __has_attribute and __has_cpp_attribute (whose `scope` may be 0). Returns the value
// of the query, 0 for no.
typedef enum { PP_HAS_BUILTIN, PP_HAS_ATTRIBUTE, PP_HAS_CPP_ATTRIBUTE } PpQuery;
typedef long PpFeatureTest(Context *context, PpQuery query, Name scope, Name name);

// Reads the mode, the target, macros, include paths and in-memory headers from the context's options.
Preprocessor *pp_create(Context *context, PpFeatureTest *feature_test);

// Gives text to read before the options' -include files and the main source, as a system header.
void pp_add_prelude(Preprocessor *pp, const char *name, const char *text, size_t length);

// Names the main source. `text` is copied and need not end in a zero byte; if it is NULL, the file at `path` is read.
void pp_open(Preprocessor *pp, const char *path, const char *text, size_t length);

// Preprocesses the main source. Errors go to the context.
//
// Only the pragmas that mean something to the parser are kept, as TOKEN_PRAGMA, the pragma's tokens, TOKEN_PRAGMA_END:
// unroll and pack, with their operands expanded, nounroll, nv_exec_check_disable and hd_warning_disable.
TokenList pp_run(Preprocessor *pp);

// Does the work of the next pp_run now, so that it can be timed by itself.
void pp_read_ahead(Preprocessor *pp);

// After pp_run, preprocesses `text` (a name expression, say) with the macros as they stand.
TokenList pp_run_text(Preprocessor *pp, const char *name, const char *text, size_t length);
// Knows no macros or directives, and marks its tokens as a system header's.
TokenList pp_lex_text(Preprocessor *pp, const char *name, const char *text, size_t length);

// Preprocesses the main source to text, as -E does, with every pragma.
void pp_print(Preprocessor *pp, Text *output, bool line_markers);
