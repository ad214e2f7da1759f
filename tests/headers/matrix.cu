// mma.h: each shape and element type multiplies small integers exactly.
// RUN: brisk-run -arch=sm_90 -I%cuda/include --block=32 %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
// RUN: briskcc -arch=sm_80 -ptx %s -o - | FileCheck %s --check-prefix=SPACE
// SPACE: wmma.load.a.{{.*}}.shared.f16
// SPACE: wmma.store.d.{{.*}}.shared.f
#include "../lower/Inputs/expect.h"
#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda::wmma;

__shared__ __align__(32) double storage[3][256];

// A is stored by rows and B by columns.
template <int M, int N, int K, class Element, class Sum, class Stored = Element> __device__ void multiply() {
    Stored *a = (Stored *)storage[0], *b = (Stored *)storage[1];
    Sum *c = (Sum *)storage[2];
    for (int i = threadIdx.x; i < M * K; i += 32) a[i] = float(i % 5);
    for (int i = threadIdx.x; i < N * K; i += 32) b[i] = float(i % 3);
    __syncwarp();
    fragment<matrix_a, M, N, K, Element, row_major> left;
    fragment<matrix_b, M, N, K, Element, col_major> right;
    fragment<accumulator, M, N, K, Sum> sum;
    fill_fragment(sum, 1);
    load_matrix_sync(left, a, K);
    load_matrix_sync(right, b, K);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, M, mem_col_major);
    __syncwarp();
    load_matrix_sync(sum, c, M, mem_col_major);
    __syncwarp();
    store_matrix_sync(c, sum, N, mem_row_major);
    __syncwarp();
    int row = threadIdx.x % M, column = threadIdx.x * 3 % N, expected = 1;
    for (int k = 0; k < K; k++) expected += (row * K + k) % 5 * ((column * K + k) % 3);
    EXPECT((float)c[row * N + column] == expected);
    __syncwarp();
}

template <int M, int N> __device__ void multiply_each_type() {
    multiply<M, N, 16, half, float>();
    multiply<M, N, 16, half, half>();
    multiply<M, N, 16, __nv_bfloat16, float>();
    multiply<M, N, 16, signed char, int>();
}

__global__ void test() {
    multiply_each_type<16, 16>();
    multiply_each_type<32, 8>();
    multiply_each_type<8, 32>();
    multiply<16, 16, 8, precision::tf32, float, float>();
    multiply<8, 8, 4, double, double>();
    if (threadIdx.x == 0) finish();
}
