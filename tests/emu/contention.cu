// Atomics that machine code does in a loop of compare-and-swap, with every thread at the same word.
// DEFINE: %{run} = brisk-run %s --block=96 --out=f64:6 --arg=u32:0 --seconds=20
// RUN: %{run} | FileCheck %s
// RUN: %{run} --backend=native | FileCheck %s
// RUN: %{run} --backend=native -O0 | FileCheck %s
// CHECK: {{^}}288 576 95 864 288 288{{$}}

__device__ unsigned halves;

extern "C" __global__ void test(double *out, unsigned zero) {
    __shared__ float single;
    __shared__ double sums[2];
    __shared__ unsigned long long largest;
    __shared__ unsigned pair;
    if (threadIdx.x == 0) single = sums[0] = sums[1] = largest = pair = 0;
    __syncthreads();
    for (unsigned trip = zero; trip < 3; trip++) {
        atomicAdd(&single, 1);
        atomicAdd(&sums[0], 2);
        atomicMax(&largest, threadIdx.x);
        atomicAdd(zero ? out : &sums[1], 3);
        asm volatile("red.add.noftz.f16x2 [%0], %1;" ::"l"(&pair), "r"(0x3c003c00) : "memory");
        asm volatile("red.add.noftz.f16 [%0], %1;" ::"l"(&halves), "h"(short(0x3c00)) : "memory");
    }
    __syncthreads();
    float high, low;
    asm("cvt.f32.f16 %0, %1;" : "=f"(high) : "h"(short(pair >> 16)));
    asm("cvt.f32.f16 %0, %1;" : "=f"(low) : "h"(short(halves)));
    out[0] = single, out[1] = sums[0], out[2] = largest, out[3] = sums[1], out[4] = high, out[5] = low;
}
