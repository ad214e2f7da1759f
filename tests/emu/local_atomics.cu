// An atomic through a generic pointer works in local, shared and global memory alike.
// DEFINE: %{run} = brisk-run %s -w --block=3 --out=x64:3 --in=u64:1
// RUN: %{run} | FileCheck %s
// RUN: %{run} --backend=native --verify-ir | FileCheck %s
// RUN: %{run} --backend=native --verify-ir -O0 | FileCheck %s
// CHECK: 000000003c00000a 000000003c00000a 000000003c00000a

__device__ __forceinline__ unsigned long long work(unsigned long long *cell) {
    unsigned *word = (unsigned *)cell, seen = 0;
    *cell = 3;
    seen = seen * 16 + atomicInc(word, 3);     // 3, and leaves 0
    seen = seen * 16 + atomicDec(word, 7);     // 0
    seen = seen * 16 + atomicDec(word, 7);     // 7
    seen = seen * 16 + atomicCAS(word, 6, 9);  // 6
    seen = seen * 16 + atomicMax(cell, 10ull); // 9
    seen = seen * 16 + atomicExch(word, 10);   // 10
    asm volatile("red.add.noftz.f16 [%0+2], %1;" ::"l"(cell), "h"(short(0x3c00)) : "memory");
    return seen == 0x30769a ? *cell : seen;
}

extern "C" __global__ void test(unsigned long long *out, unsigned long long *global) {
    __shared__ unsigned long long shared;
    unsigned long long local, known;
    out[threadIdx.x] = work(threadIdx.x == 0 ? &local : threadIdx.x == 1 ? &shared : global) & work(&known);
}
