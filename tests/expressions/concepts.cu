// C++20: concepts, <=>, consteval, template lambdas and parenthesized aggregates.
// RUN: brisk-run -std=c++20 %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

namespace std {
struct strong_ordering {
    int order;
    static const strong_ordering less, equivalent, greater;
    friend __device__ constexpr bool operator==(strong_ordering a, int) { return a.order == 0; }
    friend __device__ constexpr bool operator<(strong_ordering a, int) { return a.order < 0; }
    friend __device__ constexpr bool operator>(strong_ordering a, int) { return a.order > 0; }
    friend __device__ constexpr bool operator<(int, strong_ordering a) { return a.order > 0; }
};
inline constexpr strong_ordering strong_ordering::less{-1}, strong_ordering::equivalent{0}, strong_ordering::greater{1};
} // namespace std
template <class A, class B> concept Same = same<A, B>;
template <class T> concept Addable = requires(T a) { { a + a } -> Same<T>; };
template <class T> concept Word = Addable<T> && sizeof(T) == 4;
template <class T> concept Nested = requires { typename T::type; requires sizeof(typename T::type) > 1; };
static_assert(Addable<int> && !Addable<char> && !Addable<void *> && Nested<enable_if<true, int>> && !Nested<int>);
__device__ constexpr int rank(auto) { return 0; }
__device__ constexpr int rank(Addable auto) { return 1; }
template <Word T> __device__ constexpr int rank(T) { return 2; }
template <class T> struct Holder {
    __device__ constexpr int get() const requires Word<T> { return 1; }
    __device__ constexpr int get() const { return 0; }
};
template <class T> struct Choice { static constexpr int value = 0; };
template <Addable T> struct Choice<T> { static constexpr int value = 1; };
template <Word T> struct Choice<T> { static constexpr int value = 2; };
static_assert(rank('a') == 0 && rank(1.0) == 1 && rank(1) == 2 && Holder<int>().get() == 1 && Holder<char>().get() == 0);
static_assert(Choice<char>::value == 0 && Choice<long>::value == 1 && Choice<int>::value == 2);
struct Version { int major, minor[2]; __device__ auto operator<=>(const Version &) const = default; };
struct Count { int n; __device__ bool operator==(int other) const { return n == other; } __device__ auto operator<=>(int other) const { return n <=> other; } };
template <class A, class B> struct Pair { A a; B b; };
__device__ consteval int square(int n) { return n * n; }
template <class... T> __device__ auto later(T... values) { return [... kept = values + 1] { return (kept * ...); }; }

__device__ int two_numbers[2] = {3, 4};
template <int &Part> __device__ int read_part() { return Part; }

extern "C" __global__ void test() {
    Version a{1, {2, 3}}, b{1, {2, 4}};
    EXPECT(a < b && b > a && a != b && a == a && (a <=> a) == 0);
    EXPECT(3 == Count{3} && 4 != Count{3} && 2 < Count{3} && Count{3} < 4);
    Pair pair{1, 'a'}; Pair<int, int> round(1, 2.5); Word auto word = square(3);
    HAS_TYPE(pair, Pair<int, char>);
    auto size = []<class T>(T *) { return sizeof(T); };
    EXPECT(round.b == 2 && word == 9 && size(&a) == 12 && later(1, 2)() == 6);
    for (int total = 0; int n : a.minor) EXPECT((total += n) <= 5);
    EXPECT(read_part<two_numbers[0]>() == 3);
    FINISH();
}
