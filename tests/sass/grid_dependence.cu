// No access to memory moves across the wait for earlier grids, nor across the signal to later ones.
// RUN: brisk-run %s --backend=native --out=s32:2:4 | FileCheck %s --check-prefix=RESULT
// RUN: %if nvdisasm %{ briskcc -arch=sm_90 --backend=native -cubin %s -o %t && nvdisasm -c %t | FileCheck %s %}
// RESULT: {{^}}4 12{{$}}
// CHECK-NOT: LDG
// CHECK: ACQBULK
// CHECK: LDG
// CHECK: STG
// CHECK: PREEXIT

extern "C" __global__ void test(int *values) {
    asm volatile("griddepcontrol.wait;" ::: "memory");
    values[1] = values[0] * 3;
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}
