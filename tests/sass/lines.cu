// With -lineinfo, NVIDIA's tools find the source line of each instruction, in kernels and in what they call.
// REQUIRES: nvdisasm
// RUN: briskcc -arch=sm_90 --backend=native -lineinfo -cubin %s -o %t.cubin
// RUN: nvdisasm -g -c %t.cubin | FileCheck %s
// RUN: briskcc -arch=sm_90 --backend=native -cubin %s -o %t.cubin
// RUN: nvdisasm -g -c %t.cubin | not grep "## File"

// CHECK-LABEL: .section .text.first
__device__ __noinline__ int fetch(const volatile int *place);

extern "C" __global__ void first(int *out) {
    // CHECK: lines.cu", line [[# @LINE + 2]]
    // CHECK: ATOMG
    int old = atomicAdd(out, 1) + 0;
    // CHECK: lines.cu", line [[# @LINE + 2]]
    // CHECK: CALL
    out[old] = fetch(out);
}

// CHECK: lines.cu", line [[# @LINE + 2]]
// CHECK-NEXT: LD{{G?}}.E.STRONG
__device__ __noinline__ int fetch(const volatile int *place) { return place[3]; }

#line 5000 "renamed/elsewhere.cu"
// CHECK-LABEL: .section .text.second
// CHECK: File "renamed/elsewhere.cu", line 5003
// CHECK: STG
extern "C" __global__ void second(int *out) { *out = 2; }
