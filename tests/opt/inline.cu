// Inlining: what is asked for, what the budget refuses, and calls that stay calls.
// RUN: %run
// RUN: %ptx 2>%t.log | FileCheck %s
// RUN: FileCheck --check-prefix=REMARK %s < %t.log
#include "expect.h"

__device__ __noinline__ int kept(int x) { return x + 1; }
__device__ int twice(int x) { return 2 * x; }
__device__ int apply(int (*function)(int), int x) { return function(x); }

// CHECK-LABEL: .entry asked(
// CHECK-NOT: call
// CHECK: call{{.*}}kept
// CHECK-NOT: call
// CHECK: ret
extern "C" __global__ void asked(int *out) { *out = kept(apply(twice, *out)); }

template <int Depth> __device__ __forceinline__ unsigned tree(unsigned x) {
    if constexpr (Depth == 0) return x * x + 3;
    else return tree<Depth - 1>(x + Depth) ^ tree<Depth - 1>(x >> 1);
}

// CHECK-LABEL: .entry forced(
// CHECK: call
// REMARK: remark: 'tree{{.*}}' stays a call despite __forceinline__
extern "C" __global__ void forced(unsigned *out) { *out = tree<40>(*out); }

// Many calls of a large routine share one copy of it.
// CHECK-LABEL: .entry shared_math(
// CHECK-COUNT-64: call{{.*}}pow
extern "C" __global__ void shared_math(double *out) {
#pragma unroll
    for (int i = 0; i < 64; i++) out[i] = pow(out[i], out[i + 64]);
}

// Registers for a small object are not worth many copies of a function that overflows the cache by itself.
__device__ void long_round(unsigned *state) { *state = tree<12>(*state); }

// CHECK-LABEL: .entry long_rounds(
// CHECK-COUNT-3: call{{.*}}long_round
extern "C" __global__ void long_rounds(unsigned *out) {
    unsigned state = *out;
    long_round(&state);
    long_round(&state);
    long_round(&state);
    *out = state;
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ bool is_odd(int n);
__device__ bool is_even(int n) { return !n || is_odd(n - 1); }
__device__ bool is_odd(int n) { return n && is_even(n - 1); }
__device__ int (*functions[])(int) = {twice, kept, fibonacci};

__device__ int histogram_peak(int seed) {
    int counts[100] = {};
    for (int i = 0; i < unknown(5); i++) counts[(seed + i / 2) % 100]++;
    return counts[seed % 100];
}

extern "C" __global__ void test() {
    EXPECT(fibonacci(unknown(10)) == 55 && is_even(unknown(10)) && is_odd(unknown(7)));
    EXPECT(apply(functions[unknown(0)], 9) == 18 && apply(functions[unknown(2)], 9) == 34);
    EXPECT(tree<1>(unknown(4)) == (28 ^ 7));
    EXPECT(histogram_peak(unknown(3)) + histogram_peak(unknown(3)) == 4); // the two share a slot
    finish();
}
