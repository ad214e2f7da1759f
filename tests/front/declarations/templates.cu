// RUN: brisk-front %s
#include "../Inputs/same.h"

template <class T, int N = sizeof(T), class U = T[N]> struct Defaults { using type = U; };
static_assert(same<Defaults<short>::type, short[2]>);

template <class T> struct Kind { static constexpr int value = 0; };
template <class T> struct Kind<T *> { static constexpr int value = 1; };
template <class T> struct Kind<const T *> { static constexpr int value = 2; };
template <class T, unsigned long N> struct Kind<T[N]> { static constexpr int value = N; };
template <class R, class... A> struct Kind<R(A...)> { static constexpr int value = 10 + sizeof...(A); };
template <template <class...> class L, class... A> struct Kind<L<A...>> { static constexpr int value = 20 + sizeof...(A); };
template <> struct Kind<char> { static constexpr int value = -1; };
static_assert(Kind<int>::value == 0 && Kind<int *>::value == 1 && Kind<const int *>::value == 2 && Kind<int[7]>::value == 7);
static_assert(Kind<void(int, int)>::value == 12 && Kind<list<int>>::value == 21 && Kind<char>::value == -1);

template <class, class = void> constexpr bool has_type = false;
template <class T> constexpr bool has_type<T, void_t<typename T::type>> = true;
class Private { using type = int; };
static_assert(has_type<enable_if<true>> && !has_type<enable_if<false>> && !has_type<int> && !has_type<Private>);

// Packs.
template <class A, class B> struct pair {};
template <class... A> struct zip { template <class... B> using with = list<pair<A, B>...>; };
static_assert(same<zip<int, char>::with<long, bool>, list<pair<int, long>, pair<char, bool>>>);
template <class... T> using two = pair<T...>;
static_assert(same<two<int, char>, pair<int, char>>);
template <class... T> struct Mixed : T... { using T::f...; };
struct One { __device__ static constexpr int f(int) { return 1; } };
struct Two { __device__ static constexpr int f(void *) { return 2; } };
static_assert(Mixed<One, Two>::f(1) == 1 && Mixed<One, Two>::f(nullptr) == 2);
template <auto... V> constexpr auto sum = (V + ... + 0);
static_assert(sum<1, 2L, 'a'> == 100 && same<decltype(sum<1, 2L>), const long>);

// Members, in the class and out of it.
template <class T> struct Box {
    using Pointer = T *;
    enum { size = sizeof(T), twice = size * 2 };
    struct Nested { T item; };
    template <class U, class = void> struct Inner { static constexpr int value = 0; };
    template <class U> struct Inner<U, enable_if_t<same<T, U>>> { static constexpr int value = 1; };
    static const int constant;
    __device__ static constexpr Pointer identity(Pointer);
    template <class U> __device__ static constexpr int both(U = U());
    __device__ void never() { T::missing(); }
    union { T item; char bytes[size]; };
};
template <class T> const int Box<T>::constant = sizeof(T) + 1;
template <class V> __device__ constexpr typename Box<V>::Pointer Box<V>::identity(Pointer p) { return p; }
template <class T> template <class U> __device__ constexpr int Box<T>::both(U) { return size * 10 + sizeof(U); }
template <> template <class U> __device__ constexpr int Box<bool>::both(U) { return -1; }
static_assert(Box<int>::twice == 8 && sizeof(Box<long>::Nested) == 8 && Box<short>::constant == 3);
static_assert(Box<int>::Inner<int>::value == 1 && Box<int>::Inner<char>::value == 0 && !Box<int>::identity(nullptr));
static_assert(Box<int>::both<char>() == 41 && Box<bool>::both(0) == -1 && sizeof(Box<double>::bytes) == 8);

// While a base is instantiated, the derived class has no members yet.
template <class D> struct Curious { static constexpr bool sees = sizeof(char[has_type<D> + 1]) == 2; char c[has_type<D> + 1]; };
template <class T> struct Derived : Curious<Derived<T>> { using type = T; };
static_assert(sizeof(Derived<int>) == 1);

template <class T> using Pointer = T *;
template <class T> __device__ constexpr int through_alias(Pointer<Pointer<T>>) { return sizeof(T); }
static_assert(through_alias((short **)nullptr) == 2);

template <class T> __device__ constexpr int special(T) { return 0; }
template <> __device__ constexpr int special(int) { return 1; }
template <> __device__ constexpr int special<char>(char) { return 2; }
static_assert(special(0L) == 0 && special(0) == 1 && special('c') == 2);

template <class T> __device__ constexpr int locals(T start) {
    enum { step = sizeof(T) };
    struct Counter {
        T count;
        __device__ constexpr T next() { return count += step; }
    } counter{start};
    counter.next();
    return counter.next();
}
static_assert(locals<short>(1) == 5);

template <class T> class Vault {
    int secret = 7;
    template <class> friend struct Opener;
    template <class U> friend __device__ constexpr int open(const Vault<U> &);
};
template <class T> struct Opener { static constexpr int value = Vault<T>().secret; };
template <class U> __device__ constexpr int open(const Vault<U> &vault) { return vault.secret; }
static_assert(Opener<int>::value == 7 && open(Vault<char>()) == 7);

// Outside its class, a member's definition sees the members before the class's parameters, and its own before both.
template <int N> struct Shadow {
    enum { Size = N + 1, Own = 9 };
    template <int> __device__ static constexpr int sum(char (&)[Size]);
};
template <int Size> template <int Own> __device__ constexpr int Shadow<Size>::sum(char (&)[Size]) { return Size * 10 + Own; }
__device__ char three[3];
static_assert(Shadow<2>::sum<4>(three) == 34);

template <template <class, class = short> class Pair> struct WithOwnDefault { Pair<char> pair; };
template <class, class Second = long> struct Seconded { Second second; };
static_assert(sizeof(WithOwnDefault<Seconded>) == 2);

// Equal values of different types are different arguments for an `auto` parameter.
template <auto A, auto B> constexpr bool same_value = false;
template <auto A> constexpr bool same_value<A, A> = true;
template <auto, class> constexpr bool is_int_one = false;
template <class T> constexpr bool is_int_one<1, T> = true;
static_assert(same_value<1, 1> && !same_value<1, 1L> && is_int_one<1, void> && !is_int_one<1L, void>);
