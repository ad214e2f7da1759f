// Each mistake gets its own message, and preprocessing goes on.
// RUN: not brisk-pp -count %s 2>&1 | FileCheck %s --implicit-check-not=error:
#define PAIR(a, b) a b
PAIR(1)
// CHECK: errors.cu:[[@LINE-1]]:1: error: macro 'PAIR' takes 2 arguments, but 1 is given
// CHECK: errors.cu:3:12: note: the macro is defined here
#define INNER(x) x##/
#define OUTER INNER(+)
OUTER
// CHECK: errors.cu:[[@LINE-1]]:1: error: pasting '+' and '/' does not give a valid token
// CHECK: errors.cu:[[@LINE-3]]:21: note: expanded from macro 'OUTER'
#define PAIR(a, b) b a
// CHECK: errors.cu:[[@LINE-1]]:9: warning: 'PAIR' macro redefined
#define QUOTE(a) #b
// CHECK: errors.cu:[[@LINE-1]]:19: error: '#' is not followed by a macro parameter
#define TWINS(a, a)
// CHECK: errors.cu:[[@LINE-1]]:18: error: duplicate macro parameter name
#define DANGLING a ##
// CHECK: errors.cu:[[@LINE-1]]:22: error: '##' cannot appear at the end
#define 3
// CHECK: errors.cu:[[@LINE-1]]:9: error: '3' cannot be the name of a macro
#if 1 +
// CHECK: errors.cu:[[@LINE-1]]:8: error: expected a value in #if
#elif 1 / 0
// CHECK: errors.cu:[[@LINE-1]]:9: error: division by zero in #if
#elif MISSING(1)
// CHECK: errors.cu:[[@LINE-1]]:7: error: the function-like macro 'MISSING' is not defined
#else
#else
// CHECK: errors.cu:[[@LINE-1]]:2: error: #else after #else
#endif
#endif
// CHECK: errors.cu:[[@LINE-1]]:2: error: #endif without #if
#inclde <a>
// CHECK: errors.cu:[[@LINE-1]]:2: error: unknown directive '#inclde'
#include a
// CHECK: errors.cu:[[@LINE-1]]:10: error: expected "FILENAME" or <FILENAME>
#error it isn't "right"
// CHECK: errors.cu:[[@LINE-1]]:2: error: #error it isn't "right"
#ifdef PAIR
// CHECK: errors.cu:[[@LINE-1]]:1: error: #if without #endif
a @ "open
// CHECK: errors.cu:[[@LINE-1]]:3: error: stray '@' in the program
// CHECK: errors.cu:[[@LINE-2]]:5: error: missing terminating " character
