// PTX from nvcc and from clang, optimized or with debug information, assembles natively and runs right.
// DEFINE: %{check} = briskcc -arch=sm_90 --backend=native -lineinfo --verify-ir -cubin %t.ptx -o %t.cubin && \
// DEFINE:   brisk-run %t.cubin --block=4 --out=s32:4:1,2,3,4 | FileCheck %s
// DEFINE: %{clang} = clang++ -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_70 -w -S %s -o %t.ptx
// REQUIRES: nvcc || clang
// RUN: %if nvcc %{ nvcc -arch=sm_90 -G -ptx %s -o %t.ptx && %{check} %}
// RUN: %if nvcc %{ nvcc -arch=sm_75 -lineinfo -src-in-ptx -ptx %s -o %t.ptx && %{check} %}
// RUN: %if clang %{ %{clang} -O0 -g && %{check} %}
// RUN: %if clang %{ %{clang} -O3 && %{check} %}
// CHECK: 7 2.500000
// CHECK: 178 262353 213 1048769
#ifdef __clang__
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
extern "C" __device__ int printf(const char *, ...);
#endif

struct Mixed {
    char small;
    double real;
    short halves[3];
};
struct Base {
    __device__ virtual int apply(int x) { return x + 1; }
};
struct Derived : Base {
    __device__ int apply(int x) override { return x * 3; }
};

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int five = 5, *pointer = &five;
__device__ const char *names[2] = {"ab", "cd"};

__device__ __attribute__((noinline)) Mixed change(Mixed mixed, int n) {
    mixed.small += n;
    mixed.real *= n;
    mixed.halves[n % 3] = n;
    return mixed;
}
__device__ __attribute__((noinline)) __int128 widen(__int128 a, bool squares, signed char added) {
    return squares ? a * a + added : a >> 3;
}
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ int choose(int n) {
    switch (n) {
    case 1: return 7;
    case 2: return 9;
    case 3: return fibonacci(10);
    default: return 1;
    }
}

extern "C" __global__ void test(int *data) {
    __shared__ int shared[4];
    int me = threadIdx.x, n = data[me];
    shared[me] = table[me] + *pointer;
    __syncthreads();
    Mixed mixed = change({1, 2.5, {1, 2, 3}}, n);
    Base base;
    Derived derived;
    data[me] = choose(n) + (me & 1 ? &base : &derived)->apply(shared[3 - me]) + mixed.small + (int)mixed.real +
               mixed.halves[1] + names[me & 1][1] + (int)(widen((__int128)n << 40, me & 1, -3) >> 64) +
               n * 1000000007LL % 97;
    if (!me) printf("%d %f\n", choose(n), mixed.real);
}
