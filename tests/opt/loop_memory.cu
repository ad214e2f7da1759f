// Loads and stores that leave loops, and those that must not.
// RUN: %run
// RUN: %ptx | FileCheck %s
#include "expect.h"

// The sum may overlap the input, so each store stays; but nothing is loaded from it twice.
// CHECK-LABEL: .entry accumulate(
// CHECK: ld.global.u32
// CHECK: .pragma "nounroll"
// CHECK-NOT: bra
// CHECK-COUNT-1: ld.global.u32
// CHECK-NOT: ld.global
// CHECK: st.global.u32
// CHECK-NOT: ld.global
// CHECK: bra
__device__ void add_up(int *sum, const int *in, int n) {
#pragma unroll 1
    for (int i = 0; i < n; i++) *sum += in[i];
}
extern "C" __global__ void accumulate(int *sum, const int *in, int n) { add_up(sum, in, n); }

// CHECK-LABEL: .entry accumulate_apart(
// CHECK: .pragma "nounroll"
// CHECK-NOT: st.global
// CHECK: bra
// CHECK: st.global.u32
extern "C" __global__ void accumulate_apart(int *__restrict__ sum, const int *__restrict__ in, int n) {
    add_up(sum, in, n);
}

// CHECK-LABEL: .entry accumulate_fields(
// CHECK: .pragma "nounroll"
// CHECK-NOT: st.global
// CHECK: bra
// CHECK: st.global
extern "C" __global__ void accumulate_fields(int3 *sums, int n) {
#pragma unroll 1
    for (int i = 0; i < n; i++) {
        sums[threadIdx.x].x += i;
        sums[threadIdx.x].z ^= i;
    }
}

// The position is carried in a register, though the object stays in memory and the loop has many stores.
// CHECK-LABEL: .entry stream(
// CHECK-NOT: ld.local.u32
// CHECK: ld.local.u8
// CHECK-NOT: ld.local.u32
// CHECK: ret
extern "C" __global__ void stream(unsigned char *out, int n) {
    struct {
        unsigned char bytes[100];
        unsigned position = 100;
    } state;
#pragma unroll 1
    for (int i = 0; i < n; i++) {
        if (state.position == 100) {
            for (int k = 0; k < 100; k++) state.bytes[k] = i + k * n;
            state.position = 0;
        }
        out[i] = state.bytes[state.position++];
    }
}

// An address that is only a constant away from another is not worth a register for the whole loop.
// CHECK-LABEL: .entry rare_addresses(
// CHECK-NOT: add.s64 {{.*}}, 56;
// CHECK: .pragma "nounroll"
// CHECK: add.s64 {{.*}}, 56;
extern "C" __global__ void rare_addresses(double *out, const double *in, int n) {
#pragma unroll 1
    for (int i = 0; i < n; i++)
        if (out[i] > 0) out[i] = *(out[i] > 1 ? in + 7 : in);
}

// CHECK-LABEL: .entry scale(
// CHECK: ld.global.nc.f32
// CHECK: .pragma "nounroll"
// CHECK-NOT: ld.global.nc
// CHECK: ret
extern "C" __global__ void scale(float *__restrict__ values, const float *__restrict__ factor, int n) {
#pragma unroll 1
    for (int i = 0; i < n; i++) values[i] *= *factor;
}

__device__ int cells[8], total;

__device__ __noinline__ void two_sums(int *a, int *b, int n) {
    for (int i = 0; i < n; i++) *a += i, *b += *a;
}

__device__ __noinline__ void add_some(int *sum, const int *in, int n) {
    for (int i = 0; i < n; i++)
        if (in[i] > 100) *sum += in[i];
}

__device__ __noinline__ int add_until(int n, int limit) {
    for (int i = 0; i < n; i++) {
        total += cells[i];
        if (total > limit) return i;
    }
    return -1;
}

__device__ __noinline__ void add_all(int n) {
    for (int i = 0; i < n; i++) total += cells[i];
}

__device__ void fill() {
    for (int i = 0; i < 8; i++) cells[i] = i + 1;
}

extern "C" __global__ void test() {
    fill();
    add_up(unknown(cells + 2), unknown(cells), unknown(4)); // 3 + 1 + 2, doubled, + 4
    EXPECT(cells[2] == 16);
    add_up(unknown((int *)nullptr), cells, unknown(0));
    add_some(unknown((int *)nullptr), cells, unknown(8));

    fill();
    two_sums(unknown(cells), unknown(cells), unknown(3));
    EXPECT(cells[0] == 16);
    two_sums(cells + 1, cells + 2, unknown(3));
    EXPECT(cells[1] == 5 && cells[2] == 13);

    fill();
    EXPECT(add_until(unknown(8), unknown(9)) == 3 && total == 10);
    add_all(unknown(7));
    EXPECT(total == 38);
    add_all(unknown(0));
    EXPECT(total == 38);
    finish();
}
