// Unrolling: what each pragma asks for, and that remainders are right for every count.
// RUN: %run
// RUN: %ptx 2>%t.log | FileCheck %s
// RUN: FileCheck --check-prefix=REMARK %s < %t.log
#include "expect.h"

// CHECK-LABEL: .entry fully(
// CHECK-NOT: bra
// CHECK-COUNT-300: st.global
// CHECK-NOT: bra
// CHECK: ret
extern "C" __global__ void fully(int *out, int x) {
#pragma unroll
    for (int i = 0; i < 300; i++) out[i * 32] = x = x * x + i;
}

// CHECK-LABEL: .entry never(
// CHECK: st.global
// CHECK-NOT: st.global
// CHECK: ret
extern "C" __global__ void never(int *out) {
#pragma unroll 1
    for (int i = 0; i < 4; i++) out[i] = i;
}

// Three in the main loop, and one in the remainder.
// CHECK-LABEL: .entry by_three(
// CHECK-COUNT-4: st.global
// CHECK-NOT: st.global
// CHECK: ret
constexpr int factor = 2;
extern "C" __global__ void by_three(int *out, int n) {
#pragma unroll factor + 1
    for (int i = 0; i < n; i++) out[i] = i;
}

// CHECK-LABEL: .entry billion(
// CHECK-COUNT-32: st.global
// CHECK-NOT: st.global
// CHECK: ret
// REMARK: unroll.cu:[[#@LINE+3]]:5: remark: this loop is not unrolled as asked: {{.*}} unrolled 32 times
extern "C" __global__ void billion(int *out) {
#pragma unroll
    for (int i = 0; i < 1000000000; i++) out[i] = i;
}

// Sixteen loads in flight, then four, then one.
// CHECK-LABEL: .entry overlapping(
// CHECK-COUNT-21: ld.global
// CHECK-NOT: ld.global
// CHECK: ret
extern "C" __global__ void overlapping(unsigned *out, const unsigned *in, int n) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++) sum = sum * 33 + in[i];
    *out = sum;
}

// Unrolling makes operands of these reads. The loop looks too big until the call in it is inlined.
// CHECK-LABEL: .entry constants(
// CHECK-NOT: bra
// CHECK-COUNT-800: ld.const
// CHECK-NOT: bra
// CHECK: ret
__constant__ float weights[800];
__device__ void add_product(float &sum, const float &a, const float &b) { sum += a * b; }
extern "C" __global__ void constants(float *out, float x) {
    float sum = 0;
    for (int i = 0; i < 800; i++) add_product(sum, weights[i], x);
    *out = sum;
}

// CHECK-LABEL: .entry wide_bound(
// CHECK-COUNT-21: ld.global
// CHECK: ret
extern "C" __global__ void wide_bound(unsigned *out, const unsigned *in, size_t n) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++) sum = sum * 33 + in[i];
    *out = sum;
}

// No load can pass the store before it, and the loop is likely to be short.
// CHECK-LABEL: .entry grid_stride(
// CHECK: ld.global
// CHECK-NOT: ld.global
// CHECK: ret
extern "C" __global__ void grid_stride(int *out, const int *in, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i];
}

// The bound arrives only by inlining, after the two tests have been joined.
// CHECK-LABEL: .entry with_two_tests(
// CHECK-NOT: .local
// CHECK: ret
__device__ int take(const int *values, int count, int limit) {
    int sum = 0;
    for (int i = 0; i < count && sum < limit; i++) sum += values[i];
    return sum;
}
extern "C" __global__ void with_two_tests(int *out, int limit) {
    int values[24];
    for (int i = 0; i < 24; i++) values[i] = out[i] * i;
    *out = take(values, 24, limit);
}

#define LOOP(header)                                                                                                   \
    {                                                                                                                  \
        unsigned plain = 1, automatic = 1, asked = 1;                                                                  \
        _Pragma("unroll 1") for header plain = plain * 33 + (unsigned)i;                                               \
        for header automatic = automatic * 33 + (unsigned)i;                                                           \
        _Pragma("unroll 5") for header asked = asked * 33 + (unsigned)i;                                               \
        EXPECT(automatic == plain && asked == plain);                                                                  \
    }

__device__ __noinline__ void count_to(int n, int step) {
    long long unknown_size = unknown((long long)n);
    const int top = 0x7fffffff, bottom = -top - 1;
    LOOP((int i = 0; i < n; i++))
    LOOP((int i = -3; i <= n; i += step))
    LOOP((int i = n; i > 0; i -= 2))
    LOOP((int i = n; i >= 0; i -= step))
    LOOP((unsigned i = n; i--;))
    LOOP((unsigned i = -3; i != n; i++))
    LOOP((int i = top - n; i < top; i++))
    LOOP((int i = bottom; i < bottom + n; i += step))
    LOOP((unsigned i = 0; i < n; i += step))
    LOOP((unsigned i = ~0u; i > ~0u - n; i--))
    LOOP((unsigned char i = 250; i != (unsigned char)(250 + n); i++))
    LOOP((long long i = 1LL << 40; i < (1LL << 40) + n; i += step))
    LOOP((int i = 0; i < n; i += top / 2))
    LOOP((int i = 1; i < n; i *= 2))
    LOOP((int i = 0; i < unknown_size; i++))
    LOOP((int i = 0; unknown_size - 6ll > i; i += 2))
    int trips = 0;
    for (int i = 0; i < (size_t)unknown_size << 32 && trips < 20; i++) trips++;
    EXPECT(trips == (n ? 20 : 0));
}

__device__ unsigned table[64];

__device__ __noinline__ void read_up_to(int n, int step) {
    unsigned plain = 1, automatic = 1;
#pragma unroll 1
    for (int i = 0; i < n; i++) plain = plain * 33 + table[i];
    for (int i = 0; i < n; i++) automatic = automatic * 33 + table[i];
#pragma unroll 1
    for (int i = n; i > 0; i -= step) plain = plain * 33 + table[i];
    for (int i = n; i > 0; i -= step) automatic = automatic * 33 + table[i];
    EXPECT(automatic == plain);
}

// What the last trip saw is used after the loop, whichever of its copies ran that trip. A `do` loop runs once anyway.
__device__ __noinline__ void use_last_trip(int start, int n) {
    int i = start, before = -1, square, sum = 0;
#pragma unroll 4
    do {
        before = i, square = i * i;
        sum += table[i & 63];
    } while (++i < n);
    int last = max(start, n - 1);
    EXPECT(before == last && square == last * last && i == last + 1);
    EXPECT(sum == (last * (last + 1) * (2 * last + 1) - (start - 1) * start * (2 * start - 1)) / 6);
}

extern "C" __global__ void test() {
    for (int i = 0; i < 64; i++) table[i] = i * i;
    for (int n = 0; n < 64; n++) read_up_to(unknown(n), unknown(1 + n % 3));
    for (int n = 0; n < 13; n++) count_to(unknown(n), unknown(1 + n % 3));
    for (int n = 0; n < 16; n++) use_last_trip(unknown(3), unknown(n));
    LOOP((int i = 0; i < 1001; i++))
    LOOP((int i = 1000; i > 0; i -= 7))
    LOOP((float i = 0; i < 3; i += 0.25f))
    int sum = 0;
#pragma unroll 4
    for (int i = 0; i < unknown(11); i++) sum += i;
    EXPECT(sum == 55);
    finish();
}
