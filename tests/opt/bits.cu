// Rotations and byte permutations, each checked against the same work done a bit at a time.
// RUN: %run
// RUN: %ptx | FileCheck %s
#include "expect.h"

typedef unsigned long long u64;

__device__ unsigned swap(unsigned x) { return x >> 24 | (x >> 8 & 0xff00) | (x << 8 & 0xff0000) | x << 24; }
__device__ u64 swap(u64 x) {
    x = x << 32 | x >> 32;
    x = (x & 0x0000ffff0000ffff) << 16 | (x & 0xffff0000ffff0000) >> 16;
    return (x & 0x00ff00ff00ff00ff) << 8 | (x & 0xff00ff00ff00ff00) >> 8;
}
__device__ unsigned pack(unsigned a, unsigned b, unsigned c, unsigned d) {
    return (a & 255) | (b & 255) << 8 | (c >> 8 & 255) << 16 | (unsigned)(unsigned char)d << 24;
}
__device__ unsigned spread(unsigned x, unsigned y) { return (x >> 24 & 255) << 8 | (y >> 8 & 255) << 24; }
__device__ unsigned left(unsigned x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
__device__ unsigned right(unsigned x, unsigned n) { return x >> (n & 31) | x << ((32 - n) & 31); }
template <int n> __device__ u64 join(u64 high, u64 low) { return high << n | low >> (64 - n); }

// CHECK-LABEL: .entry permuted(
// CHECK-COUNT-3: prmt
// CHECK-NOT: {{prmt|shl|shr.u32|and}}
// CHECK: ret
extern "C" __global__ void permuted(unsigned *narrow, u64 *wide) { *narrow = swap(*narrow), *wide = swap(*wide); }

// CHECK-LABEL: .entry rotated(
// CHECK-COUNT-4: shf.
// CHECK-NOT: {{shl|or.b}}
// CHECK: ret
extern "C" __global__ void rotated(unsigned *narrow, u64 *wide, int n) {
    *narrow = left(*narrow, n) + right(*narrow, n);
    *wide = join<13>(*wide, *wide);
}

struct alignas(16) Floats {
    float values[4];
    __device__ Floats(int4 bits) { memcpy(values, &bits, sizeof bits); }
};

// CHECK-LABEL: .entry punned(
// CHECK-NOT: {{prmt|shl|shr|and|or.b|local}}
// CHECK: ret
extern "C" __global__ void punned(float *out, const int4 *in) { *out = Floats(in[0]).values[1] + Floats(in[1]).values[2]; }

// Bit i of the result is bit from(i) of x.
template <class From> __device__ u64 moved(u64 x, int width, From from) {
    u64 result = 0;
#pragma unroll 1
    for (int i = 0; i < width; i++) result += (x >> from(i) & 1) << i;
    return result;
}

template <int n> __device__ void check_join(u64 x, u64 y) {
    EXPECT(join<n>(x, y) == x * unknown(1ull << n) + y / unknown(1ull << (64 - n)));
}

extern "C" __global__ void test() {
    u64 x = unknown(0x8f1e2d3c4b5a6978), y = unknown(0xfedcba9876543210);
    EXPECT(swap((unsigned)x) == moved(x, 32, [](int i) { return i ^ 24; }));
    EXPECT(swap(x) == moved(x, 64, [](int i) { return i ^ 56; }));
    EXPECT(pack(x, y, x >> 32, y >> 40) == 0xba2d1078);
    EXPECT(spread(x, y) == 0x32004b00);
    EXPECT(Floats(make_int4(0, 0, unknown(0x40400000), 0)).values[2] == 3);
    for (int n = 0; n < 70; n++) {
        EXPECT(left(x, unknown(n)) == moved(x, 32, [=](int i) { return (i - n) & 31; }));
        EXPECT(right(x, unknown(n)) == moved(x, 32, [=](int i) { return (i + n) & 31; }));
    }
    check_join<1>(x, y), check_join<31>(x, y), check_join<32>(x, y), check_join<40>(x, y), check_join<63>(x, y);
    finish();
}
