// Special members, defaulted functions and placeholder types where the language has no meaning for them.
// RUN: %python %S/../Inputs/expect_errors.py %s -std=c++20

struct S { template <class T> ~S(); __device__ ~S(); }; // error: a destructor cannot be a template
__global__ void k() { S s; }

struct S { int ~S; }; // error: only a function can have the name

struct S { bool operator==() = default; }; // error: cannot be defaulted
__global__ void k(S s) { s.operator==(); }

struct S { int a; bool operator==(int) const = default; }; // error: cannot be defaulted

struct S { int operator+(const S &) const = default; }; // error: cannot be defaulted

struct S { int operator()() = default; }; // error: cannot be defaulted
__global__ void k(S s) { s(); }

struct S { S(const S &, int = 1) = default; }; // error: cannot be defaulted

template <class T> struct S { void f() = default; }; // error: cannot be defaulted

template <class T> struct S { int a; S(T) = default; }; // error: cannot be defaulted
__global__ void k() { S<int> s(1); constexpr int a = S<int>(1).a; }

struct S { union { int a; float b; }; bool operator==(const S &) const = default; };
__global__ void k(S s) { s == s; } // error: is deleted

struct S { virtual auto f() { return 1; } }; // error: cannot be virtual

template <class> struct A { template <class> struct B {}; template <> void B(); B<int> b; }; // error: no function template matches
A<int> a;

struct A { A(int); };
__global__ void k() { using A::A; } // error: only a derived class can inherit constructors

namespace a {} namespace b {} namespace c = a; namespace c = a;
namespace c = b; // error: redefinition of 'c'

struct P { int a; };
__global__ void k() { auto [a] = [a] { return P{}; }(); } // error: 'a' is used in its own initializer

__global__ void k() { auto a = [a] {}; } // error: 'a' is used in its own initializer

int size = sizeof(auto); // error: nothing here can deduce the type 'auto'

template <class T = auto> void f(); // error: nothing here can deduce the type 'auto'

void (*pointer)(auto); // error: nothing here can deduce the type 'auto'

__global__ void k(int *p) { decltype(auto) *q = p; } // error: must be the whole type

template <class> struct S {};
S *pointer; // error: the template 'S' needs arguments here

template <class> struct S {};
S f(); // error: a function cannot return 'S'

__global__ void k() { []<>() {}; } // error: cannot be empty

int __gnu_complex;
_Complex float c; // error: needs the reserved name

__global__ void k(int i) { switch (i) { case 1 ... 5:
    case 3:; } } // error: the switch already has a case for 3

struct S { int count, items[]; };
__global__ void k() { S s = {2, {1, 2}}; } // error: initializing the flexible array

template <class T> struct Outer { struct A; struct B : A {}; struct A : B { int b = missing; }; }; // error: would be a base of itself

__global__ void k() { union { int a; } _Complex; } // error: '_Complex' needs an arithmetic type

template <class T> concept Wide = sizeof(T) > 1;
__global__ void k() { const Wide auto &fits = 1; Wide auto narrow = 'a'; } // error: 'char' does not satisfy 'Wide'

template <class> struct S { friend char weight(struct {}); }; // error: a type cannot be defined here
S<char> instance;

template <class> struct S { int size[sizeof(enum { a })]; }; // error: a type cannot be defined here

template <class> struct S { enum E { a }; struct Inner { using enum E; }; }; // error: depends on a template

template <class> struct S { struct Inner; };
struct S<int>::Inner { int a = sizeof(Inner *); }; // error: needs 'template <>'

void Box();
template <class> struct Box {}; // error: as a different kind of thing
__global__ void k() { Box<char>; } // error: cannot tell which function

namespace a { int x; }
namespace b { void x(); } // error: as a different kind of thing
using a::x, b::x;

struct S { int count, items[]; bool operator==(const S &) const = default; };
__global__ void k(S *s) { *s == *s; } // error: is deleted

__global__ void k(int (*items)[]) { auto &all = *items; [all] {}; } // error: the copied array has incomplete type

constexpr int endless() { for (;;) {} }
constexpr int first = endless(); // error: not a constant expression
constexpr int never_reached = endless();

template <class T> __device__ auto f() { __device__ T g(); g(); } // error: with a dependent type, which is not supported
__global__ void k() { f<int>(); }

template <class T> struct S { union { T a; }; static_assert(sizeof(a)); }; // error: incomplete type 'void'
__global__ void k() { sizeof(S<void>); }

struct S { template <class> S inner; }; // error: cannot be constexpr, inline or a template
__global__ void k() { S s; }

template <class T> struct S { __device__ S(T) -> S {} }; // error: cannot have a return type
__global__ void k() { S<int>(1); } // error: no constructor

struct S { template <class> S : 1; }; // error: cannot be constexpr, inline or a template

template <class> struct S { __device__ int f(); };
template <class T, int N> __device__ int S<T>::f() { return N; } // error: more template parameters here than the class has

template <> template struct S; // error: expected '<'

extern "C" int f(int);
namespace n { extern "C" int f(float); } // error: has C linkage, so it cannot be overloaded

template <class> namespace n { int f(); } // error: a namespace can be defined only in another namespace
