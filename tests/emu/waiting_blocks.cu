// A block may wait for a later one in a loop that has a barrier in it.
// RUN: brisk-run %s --seconds=60 --grid=2 --block=64 --out=s32:2 | FileCheck %s
// RUN: brisk-run %s --seconds=60 --grid=2 --block=64 --out=s32:2 --backend=native | FileCheck %s
// CHECK: 1 64
extern "C" __global__ void test(int *out) {
    volatile int *flag = out;
    if (blockIdx.x == 1) {
        *flag = 1;
        return;
    }
    while (!__syncthreads_or(threadIdx.x == 0 && *flag)) {}
    atomicAdd(out + 1, 1);
}
