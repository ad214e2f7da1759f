// Template argument deduction, substitution failure, packs and folds.
// RUN: brisk-run  %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

template <class... T> struct Types { static constexpr int size = sizeof...(T); };
template <int... N> struct Values {};
template <class T, class = void> struct HasSize { static constexpr bool value = false; };
template <class T> struct HasSize<T, void_t<decltype(declval<T>().size())>> { static constexpr bool value = true; };
struct Sized { __device__ int size(); };
class Private { __device__ int size(); };
static_assert(HasSize<Sized>::value && !HasSize<int>::value && !HasSize<Private>::value);
template <class T> __device__ constexpr auto adds(T t, int) -> decltype(t + t, true) { return true; }
template <class T> __device__ constexpr bool adds(T, long) { return false; }
template <class T, enable_if_t<sizeof(T) == 1, int> = 0> __device__ constexpr int width(T) { return 1; }
template <class T, enable_if_t<(sizeof(T) > 1), int> = 0> __device__ constexpr int width(T) { return 2; }
static_assert(adds(1, 0) && !adds(Sized(), 0) && width('a') == 1 && width(1) == 2);

template <class T> __device__ Types<T> by_value(T);
template <class T> __device__ Types<T> by_reference(const T &);
template <class... T> __device__ Types<T...> forwarded(T &&...);
template <class R, class C, class... A> __device__ Types<R, C, A...> method(R (C::*)(A...));
template <template <class...> class C, class T, class... U> __device__ C<U..., T> rotate(C<T, U...>);
template <class... A, class... B> __device__ Types<A..., B...> joined(Types<A...>, Types<B...>);
template <auto V> __device__ decltype(V) of_value(Values<V>);
struct Derived : Types<int, char> {};
extern const int table[3];
HAS_TYPE(by_value(table), Types<const int *>); HAS_TYPE(by_reference(table), Types<int[3]>);
HAS_TYPE(forwarded(1, table[0]), Types<int, const int &>); HAS_TYPE(forwarded<long>(1, 'a'), Types<long, char>);
HAS_TYPE(method(&Sized::size), Types<int, Sized>); HAS_TYPE(rotate(Derived()), Types<char, int>);
HAS_TYPE(joined(Types<int>(), Derived()), Types<int, int, char>); HAS_TYPE(of_value(Values<1>()), int);

template <bool B> struct Flag { static constexpr bool value = B; };
template <class... B> using All = Flag<(B::value && ...)>;
template <class... T> __device__ constexpr enable_if_t<All<Flag<sizeof(T) == 4>...>::value, int> words(T...) { return sizeof...(T); }
__device__ constexpr int words(...) { return -1; }
template <int... N> __device__ constexpr int leftward(Values<N...>) { return (100 - ... - N); }
template <int... N> __device__ constexpr int rightward(Values<N...>) { return (N - ...); }
static_assert(words(1, 1.f) == 2 && words(1, 'a') == -1 && leftward(Values<1, 2>()) == 97 && rightward(Values<5, 3, 1>()) == 3);

template <class> struct Kind { static constexpr int value = 0; };
template <class T> struct Kind<T *> { static constexpr int value = 1; };
template <class T> struct Kind<const T *> { static constexpr int value = 2; };
template <class T, int N> struct Kind<T[N]> { static constexpr int value = N; };
template <class R, class... A, bool E> struct Kind<R(A...) noexcept(E)> { static constexpr int value = 10 + sizeof...(A) + E; };
static_assert(Kind<int *>::value == 1 && Kind<const int *>::value == 2 && Kind<int[7]>::value == 7 && Kind<int(int) noexcept>::value == 12);

template <int N> struct Fixed { template <int I> __device__ int at() const { return N * I; } using Self = Fixed; };
template <class T> __device__ int without_keywords(T t) {
    constexpr int size = 4;
    Fixed<size>::Self fixed;
    auto copy = fixed;
    return copy.at<2>() + t;
}
template <class T> __device__ auto describe(T t) {
    if constexpr (same<T, int>) return t + 1;
    else if constexpr (HasSize<T>::value) return t.size();
    else return 'x';
}
template <class... Base> struct Mixed : Base... { __device__ Mixed(Base... bases) : Base(bases)... {} };
struct P { int p; }; struct Q { int q; };
template <class T> __device__ void quiet(T) noexcept(sizeof(T) == 1) {}
static_assert(noexcept(quiet('a')) && !noexcept(quiet(1)));

extern "C" __global__ void test() {
    Mixed<P, Q> mixed({1}, {2});
    EXPECT(without_keywords(1) == 9 && describe(1) == 2 && describe(1.0) == 'x' && mixed.p == 1 && mixed.q == 2);
    FINISH();
}
