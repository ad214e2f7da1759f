// Operands that do not fit their constraints or the text.
// RUN: not briskcc -ptx %s -o %t.ptx 2>&1 | FileCheck %s
__global__ void test(float *real, long *wide) {
    // CHECK: :[[@LINE+1]]:{{.*}} constraint 'r' does not fit an operand of type 'float'
    asm("mov.b32 %0, 0;" : "=r"(*real));
    // CHECK: :[[@LINE+1]]:{{.*}} constraint 'r' does not fit an operand of type 'long'
    asm volatile("nanosleep.u32 %0;" ::"r"(*wide));
    // CHECK: :[[@LINE+1]]:{{.*}} refers to %1, but its operands are only 1
    asm("mov.b64 %0, %1;" : "=l"(*wide));
    // CHECK: :[[@LINE+1]]:{{.*}} has no operand named 'misspelt'
    asm("mov.b64 %0, %[misspelt];" : "=l"(*wide));
}
