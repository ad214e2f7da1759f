// The built-ins of CUDA C++: what nvcc and NVRTC declare without an #include.
//
// No prelude is parsed. The files in table/ are cut at build time into snippets, one for each name, and the front end
// parses a snippet when its name is first looked up or declared in the global namespace or in std. The rules:
//
//  - A snippet is a run of declarations in its scope. It is lexed without macro expansion and may name other built-ins.
//    Its declarations count as preceding all of the program.
//  - The allocation functions are found as "operator new", "operator new[]", "operator delete" and "operator delete[]".
//  - Its functions can be called from host and device code alike, and those with a body are always inlined.
//  - A later declaration of a function with the same parameters redeclares the built-in, whatever its linkage,
//    execution space, constexpr or exception specification, and also from a namespace that holds the built-in through a
//    using-declaration. The built-in keeps its label and body; a body in a system header is skipped, and a body in the
//    user's own code replaces the built-in's.
//  - A function of a system header that overloads a built-in in std (`template <class T> sin(T)`) is callable on the
//    device.
//  - A deprecated function is a warp operation without a mask, whose name with "_sync" replaces it from sm_70 on.
//  - Most functions have no body but an asm label, which tells lowering what a call does:
//        asm("__nv_sinf")                  call this external function
//        asm("popc.b32 %0, %1;")           this PTX; the operands are the scalars of the result, then of the arguments
//        asm("min~.f32 %0, %1, %2;")       a tilde stands for .ftz when denormals are flushed
//        asm("!bar.sync 0;")               PTX that is volatile and touches memory
//        asm("@memcpy")                    a primitive of lowering
//        asm("FIRST||SECOND")              the second label replaces the first under fast math
//    On a variable, asm("%tid") names the special registers that hold it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { BUILTIN_GLOBAL, BUILTIN_STD } BuiltinScope;

typedef struct {
    const char *text; // ends in a NUL; null when the name is no built-in
    uint32_t length;
    uint32_t index; // below builtin_snippet_count(); an enum and its enumerators share one snippet, to be parsed once
} BuiltinSnippet;

// `hosted` is true for briskcc, where the C library's and the runtime's headers supply size_t, cudaError_t and the
// like, and false for NVRTC, where those are built in too.
BuiltinSnippet builtin_find(BuiltinScope scope, const char *name, size_t length, bool hosted);
uint32_t builtin_snippet_count(void);
// The names in the global namespace.
void builtin_for_each_name(bool hosted, void (*visit)(void *state, const char *name, size_t length), void *state);

// Preprocessor text to run before the main file, as a system header. Hosted, it stands for `-include cuda_runtime.h`;
// otherwise it is only the macros of NVRTC's hidden header (__device__, __launch_bounds__, NULL, assert, ...).
const char *builtin_prelude(bool hosted);
