// A kernel that just misses room for a second block gives up the registers, unless shared memory may be its limit.
// RUN: briskcc -arch=sm_90 -cubin --verify-ir -Xptxas -v %s -o %t 2>&1 | FileCheck %s
// RUN: briskcc -arch=sm_90 -cubin --verify-ir -Xptxas -v %s -o %t -DDYNAMIC 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// CHECK: Used 80 registers
// DYNAMIC: 0 bytes spill stores
// DYNAMIC: Used {{8[1-9]|9.|1..}} registers
#ifdef DYNAMIC
extern __shared__ int tile[];
#else
__shared__ int tile[384];
#endif

__global__ void __launch_bounds__(384) crowded(volatile int *data) {
    int kept[80];
    data += threadIdx.x * 80;
#pragma unroll
    for (int i = 0; i < 80; i++) kept[i] = data[i];
    tile[threadIdx.x] = kept[0];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 80; i++) data[i] = kept[79 - i] + tile[0];
}
