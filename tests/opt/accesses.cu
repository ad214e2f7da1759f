// Address spaces, offsets, vectors, redundant accesses and contraction.
// RUN: %run
// RUN: %ptx | FileCheck %s
// RUN: %ptx -fmad=false | FileCheck --check-prefix=APART %s
#include "expect.h"

__device__ float sum_range(const float *first, const float *end) {
    float sum = 0;
#pragma unroll 1
    while (first != end) sum += *first++;
    return sum;
}

// CHECK-LABEL: .entry spaces(
// CHECK-NOT: cvta
// CHECK: ld.shared.f32
// CHECK: ld.global.f32
// CHECK: st.global.f32
extern "C" __global__ void spaces(float *out, int n) {
    __shared__ float even[64], odd[64];
    const float *tile = n & 1 ? odd : even;
    float inner = sum_range(tile, tile + n);
    *out = inner + sum_range(out, out + n);
}

// CHECK-LABEL: .entry indirect(
// CHECK: ld.global.u64
// CHECK: st.global.u32
extern "C" __global__ void indirect(int **rows) { rows[blockIdx.x][threadIdx.x] = 1; }

// CHECK-LABEL: .entry published(
// CHECK: bar.sync
// CHECK: st.u32
extern "C" __global__ void published(int **rows) {
    __shared__ int row[32];
    rows[blockIdx.x] = row;
    __syncthreads();
    rows[blockIdx.x][threadIdx.x] = 1;
}

// CHECK-LABEL: .entry offsets(
// CHECK: ld.global.nc.f32 {{.*}}[[BASE:%rd[0-9]+]]+-4]
// CHECK-NEXT: ld.global.nc.f32 {{.*}}[[BASE]]+4]
// CHECK: fma.rn.f32
// APART-LABEL: .entry offsets(
// APART-NOT: fma
// APART: ret;
extern "C" __global__ void offsets(float *__restrict__ out, const float *__restrict__ in, int i) {
    out[i] = in[i - 1] * in[i + 1] + 1;
}

// CHECK-LABEL: .entry vectors(
// CHECK: ld.global.v4.f32
// CHECK: st.global.v4.f32
extern "C" __global__ void vectors(float4 *out, const float4 *in) {
    float4 v = in[threadIdx.x];
    out[threadIdx.x] = {v.w, v.z, v.y, v.x};
}

// A float pointer promises only four bytes of alignment.
// CHECK-LABEL: .entry scalars(
// CHECK-NOT: .v2
// CHECK-NOT: .v4
// CHECK: ret;
extern "C" __global__ void scalars(float *out, const float *in) { out[0] = in[0] + in[1] + in[2] + in[3]; }

// CHECK-LABEL: .entry redundant(
// CHECK-NOT: ld.global
// CHECK-COUNT-2: st.global
// CHECK-NOT: st.global
// CHECK: bar.sync
// CHECK: ld.global
extern "C" __global__ void redundant(int *out, int x) {
    out[0] = 1;
    out[0] = x;
    out[2] = out[0];
    __syncthreads();
    out[4] = out[0];
}

__device__ __noinline__ int overwrite(int *a, int *b, char *c) {
    *a = 1;
    *b = 2;
    int seen = *a;
    *c = 7;
    return seen * 1000 + *a;
}

struct alignas(16) Mixed {
    char tag;
    unsigned char flags;
    short count;
    float weight;
    long long key;
};

__device__ __noinline__ void shuffle_fields(Mixed *to, const Mixed *from) {
    to->tag = from->flags;
    to->flags = from->tag;
    to->count = -from->count;
    to->weight = from->key;
    to->key = from->weight;
}

__device__ Mixed records[2] = {{-1, 2, 3, 4, 5}};
__device__ int cell;

extern "C" __global__ void test() {
    EXPECT(overwrite(&cell, &cell, (char *)&cell) == 2007);
    shuffle_fields(records + 1, records);
    EXPECT(records[1].tag == 2 && records[1].flags == 255 && records[1].count == -3 && records[1].key == 4);
    shuffle_fields(records, records);
    EXPECT(records[0].tag == 2 && records[0].flags == 2 && records[0].weight == 5 && records[0].key == 5);
    EXPECT((int)floorf(unknown(-5) / 2.f) == -3 && (unsigned)ceil(unknown(5) / 2.) == 3 && (long)rintf(unknown(5) / 2.f) == 2);
    finish();
}

// What cuda::memcpy_async asks before it chooses how to copy.
// CHECK-LABEL: .entry known_spaces(
// CHECK-NOT: isspacep
// CHECK: st.global.u32 [{{.*}}], 5;
extern "C" __global__ void known_spaces(int *out, int count) {
    __shared__ int tile[32];
    int *far = out + count, *near = tile + count;
    *out = __isGlobal(far) | __isShared(far) << 1 | __isShared(near) << 2 | __isLocal(near) << 3;
}

// CHECK-LABEL: .entry unknown_space(
// CHECK: isspacep.shared
extern "C" __global__ void unknown_space(int *out, int count) {
    __shared__ int tile[32];
    *out = __isShared(count ? out : tile);
}

// Nothing that a plain pointer reads can be written through a restrict one.
// CHECK-LABEL: .entry restricted_outputs(
// CHECK-COUNT-2: ld.global.nc
extern "C" __global__ void restricted_outputs(int *__restrict__ out, const int *in, int i) {
    out[0] = in[0];
    out[i] = in[i];
}

// CHECK-LABEL: .entry one_plain_output(
// CHECK-NOT: ld.global.nc
extern "C" __global__ void one_plain_output(int *__restrict__ out, int *other, const int *in, int i) {
    *other = in[0];
    *out = in[i];
}

// CHECK-LABEL: .entry rounded(
// CHECK-NOT: .f32.f32
// CHECK: cvt.rmi.s32.f32
extern "C" __global__ void rounded(int *out, float x) { *out = floorf(x); }
