// Reuse of the front end's state after the #includes that a source starts with, by later compiles in the process.
#pragma once
#include "api/compile.h"

// Does what compile_run does, with the same output. `words` are the options as they were given.
void reuse_compile(Context *context, const CompileRequest *request, const char *const *words, size_t word_count,
                   CompileOutput *output);
