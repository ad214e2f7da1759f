// Lanes that gave way may pass a BSYNC after the others, but only the one whose BSSY they ran.
// RUN: briskcc -cubin -arch=sm_90 --backend=native %s -o %t.cubin
// RUN: brisk-run %t.cubin --block=4 --out=u32:6 | FileCheck %s
// CHECK: 0 1 3 6 0 4
// RUN: %python %S/Inputs/drop_bssy.py %t.cubin
// RUN: not brisk-run %t.cubin --block=4 --out=u32:6 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: lanes reached a BSYNC without its BSSY

extern "C" __global__ void test(unsigned *out) {
    unsigned *lock = out + 4, *count = out + 5;
    while (atomicCAS(lock, 0, 1)) __nanosleep(20);
    atomicAdd(count, 1);
    atomicExch(lock, 0);
    __syncwarp();
#pragma unroll 1
    for (unsigned i = 1; i <= threadIdx.x; i++) atomicAdd(out + threadIdx.x, i);
    __syncthreads();
}
