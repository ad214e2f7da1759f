// Lambdas: captures, nesting, generic ones, and those inside templates.
// RUN: brisk-run  %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

struct Counter {
    int n = 1;
    int made = [this] { return n + 1; }();
    __device__ int twice() const { return 2 * n; }
    __device__ auto by_reference() { return [&] { return [=] { return twice() + n++; }(); }; }
    __device__ auto by_copy() { return [*this](auto extra) { return twice() + extra; }; }
};
template <class... T> __device__ int sum(T... values) { return [=](auto first) { return (first + ... + values); }(100); }
template <class... T> __device__ int each(T... values) { int total = 0; ([&] { total = total * 10 + values + sizeof(T); }(), ...); return total; }
template <int N, class F> __device__ void repeat(F f) { if constexpr (N > 0) { repeat<N - 1>(f); f(N); } }
template <class T> struct Scaled { T factor; __device__ T apply(T x) { return [&](auto y) { return [&, z = y + 1] { return factor * x + z; }(); }(x); } };
template <class... F> struct Overloaded : F... { using F::operator()...; };
template <class... F> __device__ Overloaded(F...) -> Overloaded<F...>;
template <int N> struct Index { __device__ constexpr operator int() const { return N; } };

template <class... T> __device__ int sum_in_statements(T... values) {
    int sum = 0;
    ([&] { asm("add.s32 %0, %0, %1;" : "+r"(sum) : "r"(values)); }(), ...);
    ([&] { while (int value = values) { sum += value; break; } }(), ...);
    ([&] { for (T letter : "a") sum += 100; }(), ...);
    return sum;
}

struct Tally { mutable int count; };
constexpr int shadowed = 1;

extern "C" __global__ void test() {
    int a = 1, array[2] = {3, 4};
    constexpr int size = 3;
    auto copy = [a, array]() mutable { return a += array[1]; };
    auto refer = [&] { int local[size]; return a += sizeof local; };
    array[1] = 0;
    EXPECT(copy() == 5 && copy() == 9 && a == 1 && refer() == 13 && a == 13 && [] { return size; }() == 3);
    int (*pointer)(int) = [](int n) { return n + 1; };
    int (*generic)(int) = [](auto n) { return n + 2; };
    EXPECT(pointer(1) == 2 && generic(1) == 3 && (+[] { return 4; })() == 4);
    Counter counter;
    auto snapshot = counter.by_copy();
    EXPECT(counter.made == 2 && counter.by_reference()() >= 3 && counter.n == 2 && snapshot(0.5) == 2.5);
    EXPECT(sum(1, 2, 3) == 106 && each('\1', 2) == 26 && Scaled<int>{3}.apply(2) == 9);
    int total = 0;
    repeat<3>([&](auto n) { total = total * 10 + n; });
    auto factorial = [](auto self, int n) -> int { return n ? n * self(self, n - 1) : 1; };
    auto curried = [](auto x) { return [x](auto y) { return x - y; }; };
    Overloaded visitor{[](int) { return 1; }, [](auto) { return 2; }};
    EXPECT(total == 123 && factorial(factorial, 5) == 120 && curried(5)(3) == 2 && visitor(0) == 1 && visitor(0.0) == 2);
    static_assert([](int n) { return n * size; }(2) == 6);
    { Traced t('a'); auto holder = [t, u = moved(t)] {}; } EXPECT(happened("a+>AAA"));
    // A captured object is as good in a constant expression as a parameter, if its value is not read.
    EXPECT([](auto i) { return [&](auto j) { return Index<i * 10 + j>(); }(Index<2>()); }(Index<1>()) == 12);
    EXPECT([](auto i) { return [=] { constexpr int next = i + 1; return next; }(); }(Index<1>()) == 2);
    EXPECT(sum_in_statements(1, 2) == 406);
    { int x = 1; EXPECT([x] { return [x]() mutable { return ++x; }(); }() == 2); }
    { constexpr Tally tally{1}; tally.count = 5; EXPECT([&] { return tally.count; }() == 5); }
    {
        struct Local { int field = shadowed; __device__ int get(int value = shadowed) { return value; } };
        auto get = [](int value = shadowed) { return value; };
        constexpr int shadowed = 2;
        EXPECT(Local().field == 1 && Local().get() == 1 && get() == 1 && shadowed == 2);
    }
    FINISH();
}
