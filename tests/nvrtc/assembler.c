// Other chips get their cubins from NVIDIA's assembler, in the process.
// RUN: %client && env ASAN_OPTIONS=detect_leaks=0 %t.exe | FileCheck %s
// RUN: env ASAN_OPTIONS=detect_leaks=0 BRISK_OPTIONS=' -w  -arch=sm_86 ' %t.exe | FileCheck %s --check-prefix=ADDED
// ADDED: Compiling entry function '_Z1kPi' for 'sm_86'
// CHECK: Compiling entry function '_Z1kPi' for 'sm_80'
// CHECK: Used {{[0-9]+}} registers
// CHECK: no_such_instruction
// CHECK: NVIDIA's assembler failed
#include "client.h"

static nvrtcResult assemble(const char *source) {
    const char *options[] = {"-arch=sm_80", "-Xptxas", "-v", "-maxrregcount=40"};
    nvrtcProgram program;
    size_t size;
    char log[4096];
    EXPECT(!nvrtcCreateProgram(&program, source, NULL, 0, NULL, NULL));
    nvrtcResult result = nvrtcCompileProgram(program, 4, options);
    EXPECT(!nvrtcGetCUBINSize(program, &size) && !size == !!result);
    EXPECT(!nvrtcGetProgramLogSize(program, &size) && size < sizeof log && !nvrtcGetProgramLog(program, log));
    puts(log);
    nvrtcDestroyProgram(&program);
    return result;
}

int main(void) {
    EXPECT(!assemble("__global__ void k(int *p) { *p = 1; }"));
    EXPECT(assemble("__global__ void k() { asm(\"no_such_instruction;\"); }") == NVRTC_ERROR_COMPILATION);
}
