// A pack that nothing expands, in each place where it could stand, and a `...` with no pack.
// RUN: %python %S/../Inputs/expect_errors.py %s -std=c++20 --all-bodies

template <class... T> __device__ void f(int *p, T... t) { for (; *p; *p += t); } // error: parameter pack that is not expanded

template <class... T> __device__ void f(int *p, T... t) { switch (t) {} } // error: parameter pack that is not expanded

template <class... T> __device__ void f(int *p, T... t) { for (int i : t); } // error: parameter pack that is not expanded

template <class... T> __device__ void f(int *p, T... t) { asm("" :: "r"(t)); } // error: parameter pack that is not expanded

template <class... T> __device__ void f(int *p, T... t) { T local; } // error: parameter pack that is not expanded

template <class... T> __device__ void f(int *p, T... t) { using Local = T; } // error: parameter pack that is not expanded

template <class... T> __device__ void f(int *p, T... t) { if (T local = 1); } // error: parameter pack that is not expanded

template <class... T> __device__ void f(int *p, T... t) { [&] { *p = t; }(); } // error: parameter pack that is not expanded

template <class... T> __device__ void f(int *p, T... t) { [&] { T local; }(); } // error: parameter pack that is not expanded

template <int... N> __device__ void f(int i) { switch (i) { case N:; } } // error: parameter pack that is not expanded

template <int... N> __device__ void f() {
#pragma unroll N // error: parameter pack that is not expanded
    for (;;); }

__global__ void k() { [](auto... own) { own; }; } // error: parameter pack that is not expanded

template <int... N> struct S { enum { a = N }; }; // error: parameter pack that is not expanded

template <int... N> struct S { int a : N; }; // error: parameter pack that is not expanded

template <int... N> struct S { static_assert(N); }; // error: parameter pack that is not expanded

template <int... N> struct S { alignas(N) int a; }; // error: parameter pack that is not expanded

template <int... N> struct S { explicit(N) S(); }; // error: parameter pack that is not expanded

template <int... N> struct S { void f() requires(N > 0); }; // error: parameter pack that is not expanded

template <int... N> struct S { template <int = N> void f(); }; // error: parameter pack that is not expanded

template <int... N> struct S { int a = N; }; // error: parameter pack that is not expanded
__global__ void k() { S<1> s{}; }

template <int... N> struct S { int a; __device__ S() : a(N) {} }; // error: parameter pack that is not expanded
__global__ void k() { S<1> s{}; }

template <int... N> struct S { __device__ static void f(int = N) {} }; // error: parameter pack that is not expanded
__global__ void k() { S<1>::f(); }

template <int... N> struct S { static void f() noexcept(N); }; // error: parameter pack that is not expanded
__global__ void k() { bool b = noexcept(S<1>::f()); }

template <class... T> struct S : T {}; // error: parameter pack that is not expanded

template <class... T> using U = T; // error: parameter pack that is not expanded

template <class... T> struct S { enum E : T {}; }; // error: parameter pack that is not expanded

template <class... T> struct S { friend T; }; // error: parameter pack that is not expanded

template <class... T> struct S { using T::f; }; // error: parameter pack that is not expanded

template <class... T> struct S { template <T value> void f(); }; // error: parameter pack that is not expanded

template <class... T> struct S { template <class = T> void f(); }; // error: parameter pack that is not expanded

template <class... T> concept C = sizeof(T) > 1; // error: parameter pack that is not expanded

template <class...> struct S;
template <class... T> struct S<T *> {}; // error: parameter pack that is not expanded

struct A {};
struct S : A... {}; // error: the pattern before '...' names no parameter pack

struct S { int a; S() : a(1)... {} }; // error: the pattern before '...' names no parameter pack

struct A { int a; };
struct S : A { using A::a...; }; // error: the pattern before '...' names no parameter pack
