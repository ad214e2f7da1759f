// The preprocessor: turns a source and its headers into one flat array of expanded tokens.
#pragma once

#include "base/context.h"
#include "pp/token.h"

typedef struct Preprocessor Preprocessor;

// The last token is TOKEN_END. The array may move when the preprocessor runs again, so keep indexes.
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

// Preprocesses the rest of the main source, and returns all tokens so far. Errors go to the context.
//
// Only the pragmas that mean something after preprocessing are kept (unroll, nounroll, pack, nv_*, ...),
// as TOKEN_PRAGMA, the pragma's tokens, TOKEN_PRAGMA_END. The operands of `unroll` and `pack` are macro-expanded.
TokenList pp_run(Preprocessor *pp);

// Once pp_run has returned, these add the tokens of `text` and another TOKEN_END after all earlier ones; `*first` is
// the index of the first. pp_run_text expands macros as they stand, as for a name expression. pp_lex_text knows no
// macros or directives, and marks its tokens as a system header's.
TokenList pp_run_text(Preprocessor *pp, const char *name, const char *text, size_t length, uint32_t *first);
TokenList pp_lex_text(Preprocessor *pp, const char *name, const char *text, size_t length, uint32_t *first);

// Preprocesses the main source to text, as -E does, with every pragma.
void pp_print(Preprocessor *pp, Text *output, bool line_markers);
