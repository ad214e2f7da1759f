// Threads that wait for one another, in nvcc's PTX, in ptxas's machine code and in Brisk's own.
// DEFINE: %{run} = brisk-run --grid=3 --block=64 --out=u32:4 --kernel=locks --kernel=late_flag --kernel=both_arms \
// DEFINE:     --kernel=named_barriers --kernel=early_exits --kernel=heap
// RUN: %{run} %s | FileCheck %s
// RUN: %{run} %s --backend=native | FileCheck %s
// RUN: %if nvcc %{ nvcc -arch=sm_90 -ptx %s -o %t.ptx && %{run} %t.ptx | FileCheck %s %}
// RUN: %if nvcc %{ ptxas -arch=sm_90 %t.ptx -o %t.cubin && %{run} %t.cubin | FileCheck %s %}

__device__ int lock, flag;

// The lanes of one warp take a lock in turn.
extern "C" __global__ void locks(unsigned *out) {
    while (atomicCAS(&lock, 0, 1)) {
    }
    __threadfence();
    *(volatile unsigned *)out += threadIdx.x;
    __threadfence();
    atomicExch(&lock, 0);
}

// CHECK: the first block saw 7
extern "C" __global__ void late_flag(unsigned *) {
    if (blockIdx.x == 2 && threadIdx.x == 63) *(volatile int *)&flag = 7;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        while (!*(volatile int *)&flag) {
        }
        printf("the first block saw %d\n", flag);
    }
}

// CHECK-NEXT: lanes 0 and 1 got 101 and 200
extern "C" __global__ void both_arms(unsigned *) {
    unsigned got;
    if (threadIdx.x & 1)
        got = __shfl_xor_sync(~0u, 100 + threadIdx.x, 1);
    else
        got = 1 + __shfl_xor_sync(~0u, 200 + threadIdx.x, 1) - 1;
    unsigned neighbour = __shfl_down_sync(~0u, got, 1);
    if (blockIdx.x == 0 && threadIdx.x == 0) printf("lanes 0 and 1 got %u and %u\n", got, neighbour);
}

// The second warp produces for the first, and does not wait for it.
extern "C" __global__ void named_barriers(unsigned *out) {
    __shared__ unsigned made[32];
    if (threadIdx.x >= 32) {
        made[threadIdx.x - 32] = threadIdx.x;
        asm volatile("bar.arrive 3, 64;" ::: "memory");
    } else {
        asm volatile("bar.sync 3, 64;" ::: "memory");
        atomicAdd(out + 1, made[31 - threadIdx.x]);
    }
}

// A barrier does not wait for threads that have exited.
extern "C" __global__ void early_exits(unsigned *out) {
    if (threadIdx.x >= 20) return;
    atomicMax(out + 2, __syncthreads_count(threadIdx.x % 2));
}

extern "C" __global__ void heap(unsigned *out) {
    unsigned *volatile own = (unsigned *)malloc(8);
    own[1] = 2;
    void *volatile too_much = malloc(1 << 30);
    atomicAdd(out + 3, own[1] + (too_much != nullptr));
    free(own);
}

// CHECK-NEXT: 6048 4560 10 384
