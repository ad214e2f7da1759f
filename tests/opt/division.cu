// Division by constants agrees with division by the same numbers unknown, at the values where reciprocals go wrong.
// RUN: %run
// RUN: %ptx | FileCheck %s
#include "expect.h"

// CHECK-LABEL: .entry by_constants(
// CHECK-NOT: {{div|rem}}.
// CHECK: ret;
extern "C" __global__ void by_constants(long long *out, int a, unsigned b, long long c) {
    *out = a / 7 + a % -12 + b / 7 + b % 1000 + c / 1000003 + (unsigned long long)c % 7;
}

template <class T, long long Divisor> __device__ __noinline__ bool agrees(T x) {
    T divisor = unknown((T)Divisor);
    return x / (T)Divisor == x / divisor && x % (T)Divisor == x % divisor;
}

template <class T, long long... Divisors> __device__ void try_divisors() {
    const T top = (T)-1 < 0 ? (T)(~0ull >> (65 - 8 * sizeof(T))) : (T)-1;
    const T centres[] = {2, (T)-3, top - 2, (T)(~top + 2), top / 2, top / 7 * 7 - 7, top / 641 * 641 - 641};
    bool all = true;
    for (T centre : centres)
        for (int near = -2; near <= 2; near++) all &= (agrees<T, Divisors>(centre + near) && ...);
    EXPECT(all);
}

extern "C" __global__ void test() {
    try_divisors<int, 2, 3, 7, 14, 641, 1 << 30, 0x7fffffff, -2, -7, -0x80000000LL>();
    try_divisors<unsigned, 3, 7, 14, 641, 0x7fffffff, 0x80000001, 0xffffffff>();
    try_divisors<long long, 4, 7, 641, 1LL << 40, 0x7fffffffffffffff, -7, -1000000007>();
    try_divisors<unsigned long long, 3, 7, 14, 1000000007, 0x7fffffffffffffff, -5>();
    finish();
}
