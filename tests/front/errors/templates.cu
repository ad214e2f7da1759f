// RUN: %python %S/../Inputs/expect_errors.py %s

template <class T> struct S {};
S<int, int> s; // error: too many template arguments for 'S'

template <class T, int N> struct S {};
S<int> s; // error: too few template arguments for 'S'

template <class T> struct S {};
S<3> s; // error: the template argument '3' must be a type

template <int N> struct S {};
S<int> s; // error: the template argument 'int' must be a value

template <template <class> class T> struct S {};
S<int> s; // error: the template argument 'int' must be a template

template <int N> struct S {};
__global__ void k(int n) { S<n> s; } // error: not a constant

template <unsigned char N> struct S {};
S<300> s; // error: narrow

template <class T> struct S {};
__device__ void f(S s); // error: the template 'S' needs arguments here

template <class T> struct S { typedef T type; };
S::type t; // error: the template 'S' needs arguments before '::'

template <class T> struct S { typename T::type member; }; // error: 'int' is not a class, so it has no member 'type'
__device__ S<int> s;

struct E {};
template <class T> struct S { typename T::type member; }; // error: no member named 'type' in 'E'
__device__ S<E> s;

struct E { int type; };
template <class T> struct S { typename T::type member; }; // error: 'E::type' is not a type
__device__ S<E> s;

template <class T> __global__ void k() { T::type x; } // error: 'typename' is needed before the dependent name 'type'
struct E { typedef int type; };
template __global__ void k<E>();

template <class T> struct S { static_assert(sizeof(T) == 4, "four bytes"); }; // error: static assertion failed: four bytes
__device__ S<char> s;

template <class T> struct S;
__device__ S<int> s; // error: incomplete type 'S<int>'

template <class A, class B> struct S {};
template <class A> struct S<A, int> {};
template <class B> struct S<int, B> {};
__device__ S<int, int> s; // error: several partial specializations of 'S' match

template <class T> struct S {};
__device__ S<int> s;
template <> struct S<int> {}; // error: 'S<int>' is specialized after it was instantiated

template <class T> struct S {};
struct S<int> {}; // error: a specialization needs 'template <>'

struct S {};
template <> struct S<int> {}; // error: 'S' is not a class template

template <class T> struct S;
template <class T, class U> struct S {}; // error: a different number of template parameters

template <class T> __device__ void f(T);
template <class T> __device__ void f<T *>(T *); // error: a function template cannot be partially specialized

template <class T> __device__ void f(T *);
template <> __device__ void f(int); // error: no function template matches

template <class T> __global__ void k(T *) {}
template __global__ void k<int>(float *); // error: no function template matches

template <class T, class T> struct S; // error: redefinition of 'T'

template <float F> struct S; // error: a template parameter cannot have type 'float'

template <class T> __device__ void f(T... values); // error: names no parameter pack

template <class... T> __device__ void f(T values); // error: a parameter pack that is not expanded

template <class T> struct S { static const int n = 1; enum { size = sizeof...(T) }; }; // error: 'T' is not a parameter pack

template <class A, class B> struct P {};
template <class... T> struct L {};
template <class... A> struct Zip { template <class... B> using with = L<P<A, B>...>; };
Zip<int>::with<int, int> z; // error: the packs in an expansion have different lengths

namespace std {
template <class> struct tuple_size { static const int value = 1; };
template <unsigned long, class> int tuple_element;
}
struct Single { int only; };
__global__ void k() { auto [x] = Single{}; } // error: std::tuple_element gives no type for part 0

namespace std { template <class> int initializer_list; }
__global__ void k() { auto list = {1, 2}; } // error: this list needs std::initializer_list
