// A feature that the target lacks is an error that names the first target to have it.
// RUN: rm -f %t.log
// RUN: not briskcc -ptx -arch=sm_10 -DCASE=0 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_11 -DCASE=1 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_13 -DCASE=2 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_13 -DCASE=3 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_13 -DCASE=4 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_13 -DCASE=5 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_13 -DCASE=6 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_20 -DCASE=7 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_30 -DCASE=8 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_52 -DCASE=9 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_52 -DCASE=10 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_60 -DCASE=11 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_75 -DCASE=12 %s -o %t 2>> %t.log
// RUN: not briskcc -ptx -arch=sm_89 -DCASE=13 %s -o %t 2>> %t.log
// RUN: FileCheck %s < %t.log
#include <cstdio>

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void kernel(int *p) {
#if CASE == 0
    // CHECK: error: an atomic operation requires sm_11 or later, and the target is sm_10
    atomicAdd(p, 1);
#elif CASE == 1
    // CHECK: error: an atomic operation on shared memory requires sm_12 or later, and the target is sm_11
    __shared__ int s; atomicAdd(&s, 1); *p = s;
#elif CASE == 2
    // CHECK: error: printf requires sm_20 or later, and the target is sm_13
    printf("%d", *p);
#elif CASE == 3
    // CHECK: error: a call that cannot be inlined requires sm_20 or later, and the target is sm_13
    *p = fibonacci(*p);
#elif CASE == 4
    // CHECK: error: a pointer whose memory space is not known requires sm_20 or later, and the target is sm_13
    __shared__ int s[9]; int *q = p; for (int i = 0; i < p[1]; i++) q = p[i] ? s : q + 1; *(int **)p = q;
#elif CASE == 5
    // CHECK: error: atomic addition of floats requires sm_20 or later, and the target is sm_13
    atomicAdd((float *)p, 1.f);
#elif CASE == 6
    // CHECK: error: directed rounding of this operation requires sm_20 or later, and the target is sm_13
    *p = __fmaf_rd(p[0], p[1], p[2]);
#elif CASE == 7
    // CHECK: error: a warp shuffle requires sm_30 or later, and the target is sm_20
    *p = __shfl_sync(~0u, *p, 0);
#elif CASE == 8
    // CHECK: error: a 64-bit atomic minimum, maximum or bitwise operation requires sm_32 or later, and the target is sm_30
    atomicMax((long long *)p, 1LL);
#elif CASE == 9
    // CHECK: error: atomic addition of doubles requires sm_60 or later, and the target is sm_52
    atomicAdd((double *)p, 1.);
#elif CASE == 10
    // CHECK: error: 'add.f16x2' requires sm_53 or later, and the target is sm_52
    asm("add.f16x2 %0, %0, %0;" : "+r"(*p));
#elif CASE == 11
    // CHECK: error: 'dp4a.s32.s32' requires sm_61 or later, and the target is sm_60
    asm("dp4a.s32.s32 %0, %0, %0, %0;" : "+r"(*p));
#elif CASE == 12
    // CHECK: error: 'redux.sync.add.s32' requires sm_80 or later, and the target is sm_75
    asm("redux.sync.add.s32 %0, %0, -1;" : "+r"(*p));
#elif CASE == 13
    // CHECK: error: '%cluster_ctarank' requires sm_90 or later, and the target is sm_89
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*p));
#endif
}
