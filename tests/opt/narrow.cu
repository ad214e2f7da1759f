// Arithmetic is only as wide as what is used of it.
// RUN: %run
// RUN: %ptx | FileCheck %s
#include "expect.h"

__device__ unsigned low_half(unsigned long long a, unsigned long long b, int shift) { return (a * b + (a << shift)) ^ b >> 40; }

// CHECK-LABEL: .entry halves(
// CHECK-NOT: {{(mul|mad).lo.s64|add.s64|shl.b64}}
// CHECK: ret;
extern "C" __global__ void halves(unsigned *out, unsigned long long a, unsigned long long b, int shift) {
    *out = low_half(a, b, shift);
}

__device__ short wrap(int a, int b) {
    short sum = a + b;
    sum = -sum * 3;
    return sum + 1;
}

// CHECK-LABEL: .entry shorts(
// CHECK-NOT: cvt.s32.s16
// CHECK: ret;
extern "C" __global__ void shorts(short *out, int a, int b) { *out = wrap(a, b); }

// Without its mask the sum may overflow, which must not be taken as impossible.
__device__ int top_of_sum(int a) { return (short)((a & 0xffff) + 0x7fff0000); }

extern "C" __global__ void test() {
    EXPECT(low_half(unknown(0x100000003ull), unknown(0x20000000005ull), unknown(33)) == (15 ^ 2));
    EXPECT(low_half(unknown(3ull), unknown(5ull), unknown(4)) == 63);
    EXPECT(wrap(unknown(0x7fff), unknown(0x10002)) == 32766);
    EXPECT(top_of_sum(unknown(0x7fff8001)) == -32767);
    finish();
}
