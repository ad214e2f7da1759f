// RUN: brisk-front %s
#include "../Inputs/same.h"

// Declarators, and the places where a declaration and an expression look alike.
int *(*table[3])(char, ...);
using Entry = int *(*)(char, ...);
static_assert(same<decltype(table), Entry[3]>);
__device__ int (&row(int))[4];
static_assert(same<decltype(row(0)), int (&)[4]>);
__device__ void (*handler(int, void (*)(int)))(int);
static_assert(same<decltype(handler(0, nullptr)), void (*)(int)>);
__device__ auto trailing(int a) -> decltype(a + 1L);
static_assert(same<decltype(trailing), long(int)>);
__device__ void adjusted(const int, char[], int());
static_assert(same<decltype(adjusted), void(int, char *, int (*)())>);
static_assert(same<long unsigned long int, unsigned long long> && same<signed, int> && !same<char, signed char>);
typedef int Pair[2];
static_assert(same<const Pair, const int[2]>);
typedef int &Reference;
static_assert(same<Reference &&, int &> && same<const Reference, int &>);
static_assert(!same<void() noexcept, void()> && same<void() noexcept(1 == 2), void()>);

struct S {
    int field;
    __device__ int method(int) const &;
    __device__ static constexpr int(max)() { return 7; }
    __device__ S(int = 0);
    __device__ S operator()(int);
};
int S::*to_field = &S::field;
int (S::*to_method)(int) const & = &S::method;
static_assert((S::max)() == 7);

template <class T> constexpr int kind = 0;
template <int N> constexpr int value = N;
static_assert(kind<int()> == 0 && value<int(3)> == 3 && value<(4 > 3)> == 1 && value<(8 >> 1)> == 4);
static_assert(same<list<list<int>>, list<list<int> >>);

__device__ void ambiguous(int a) {
    S(b);
    static_assert(same<decltype(b), S>);
    S c(S(d));
    static_assert(same<decltype(c), S(S)>);
    S e((S(a)));
    static_assert(same<decltype(e), S>);
    S f(int(a) + 1);
    static_assert(same<decltype(f), S>);
    S(a).field;
    S{a}(1);
    int(*g)[2] = nullptr, (h) = (int)(a) + sizeof(int) + sizeof a;
    static_assert(same<decltype(g), int(*)[2]> && same<decltype(h), int>);
}
