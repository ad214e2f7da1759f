// What a loop carries stays in one register on the ways through it and past it, which spares ptxas spills.
// RUN: briskcc -ptx -arch=sm_90 %s -o %t.ptx && FileCheck %s --check-prefix=PTX < %t.ptx
// RUN: brisk-run %t.ptx --block=3 --out=f32:3:1,2,3 | FileCheck %s
// PTX: .pragma "nounroll"
// PTX-NOT: mov.f32
// CHECK: {{^}}1 4 81

extern "C" __global__ void test(float *data) {
    float power = data[threadIdx.x];
#pragma unroll 1
    for (unsigned i = 0; i < threadIdx.x; i++) power *= power;
    data[threadIdx.x] = power;
}
