// RUN: %python %S/../Inputs/expect_errors.py %s

__global__ void k(int *p) {
    int a = 1 // error: expected ';' after '1'
    p[0] = a;
}

struct S { int a; } // error: expected ';' after '}'
struct T { int b; };

__global__ void k(int *p) {
    p[0] = (1 + 2; // error: expected ')' before ';'
    p[1] = 3 +; // error: expected an expression before ';'
    p[2 + 4; // error: expected ']' before ';'
}

__global__ void k(int *p) {
    for (int i = 0 i < 4; i++) { p[i] = i; } // error: expected ';' before 'i'
    q[0] = 1; // error: use of undeclared identifier 'q'
}

__global__ void k(int *p) {
    if p[0] { p[1] = 0; } else { p[2] = 0; } // error: expected '(' before 'p'
}

__global__ void k(int *p) {
    else p[0] = 1; // error: this 'else' belongs to no 'if'
}

__global__ void k(int *p) {
    do { p[0]++; } until (p[0]); // error: expected 'while' before 'until'
}

__global__ void k(int *p) {
    switch (*p) { case 1 break; } // error: expected ':' before 'break'
}

__global__ void k(int *p) { p[0] = p[1] ? 2; } // error: expected ':' before ';'

__global__ void k(int *p) { p[0] = int; } // error: expected an expression, but 'int' is a type

__global__ void k(int *p) { int 3x; } // error: expected a name before '3x'

__global__ void k(int *p) { int class; } // error: 'class' is a keyword

__global__ void k(int *p,) {} // error: expected a parameter

__global__ void k(int *p int n) {} // error: expected ')' before 'int'

__global__ void k(int *p) { *p = max(1, ); } // error: expected an expression

__global__ void k(int *p) {
    void inner() {} // error: a function cannot be defined inside another
}

__global__ void k() {}
} // error: this '}' closes nothing

enum E { a b }; // error: expected ',' or '}' before 'b'

template <class T struct S {}; // error: expected

template <class T> struct S {};
S<int s; // error: expected '>' before 's'

struct S { public int a; }; // error: expected ':' after 'public'

struct S { __device__ virtual void f() = 1; }; // error: expected '0', 'default' or 'delete'

__global__ void k(int *p) { asm("mov.u32 %0, 1;" : "=r" *p); } // error: expected '(' before '*'

__global__ void k(int *p) { *p = static_cast<int> 1.0; } // error: expected '(' before '1.0'

__global__ void k() { template <class T> struct S {}; } // error: a template cannot be declared inside a function

__global__ void k() { namespace n {} } // error: a namespace can be defined only in another namespace

extern "D" int f(); // error: unknown language linkage 'D'

static_assert(true, 3); // error: expected a string literal

using Number int; // error: expected '::' or '='
