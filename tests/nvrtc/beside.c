// What Brisk passes to NVIDIA's library, and the switches in the environment. The original is a stand-in here.
// RUN: %cc -DORIGINAL -shared -fPIC %s -I %S/Inputs -I %cuda/include -o %t.so && %client
// RUN: env BRISK_NVRTC_13=%t.so %t.exe | FileCheck %s --check-prefixes=CHECK,ALONE
// RUN: rm -rf %t.dump
// RUN: env BRISK_NVRTC_13=%t.so BRISK_FALLBACK=1 BRISK_LOG=1 BRISK_DUMP=%t.dump %t.exe 2> %t.log \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FALLBACK
// RUN: FileCheck %s --check-prefix=LOG < %t.log
// RUN: cat %t.dump/*/names.txt %t.dump/*/headers.txt %t.dump/*/header-1.h | FileCheck %s --check-prefix=DUMP
// RUN: env BRISK_NVRTC_13=/none BRISK_FALLBACK=1 %t.exe | FileCheck %s --check-prefix=NONE
#include "client.h"

nvrtcResult __nvrtcCPEx(nvrtcProgram *program, long a, long b, long c, long d, long e, long f, long g);

#ifdef ORIGINAL
static long sum;
nvrtcResult __nvrtcCPEx(nvrtcProgram *program, long a, long b, long c, long d, long e, long f, long g) {
    sum = a + b + c + d + e + f + g;
    return *program = (nvrtcProgram)&sum, 0;
}
nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int count,
                               const char *const *headers, const char *const *names) {
    sum = count;
    return *program = (nvrtcProgram)&sum, 0;
}
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *name) { return 0; }
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) { return 0; }
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t *size) { return *size = *(long *)program, 0; }
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) { return *program = NULL, 0; }
#else
static void show(const char *what, nvrtcResult result, nvrtcProgram *program) {
    size_t size = 0;
    if (*program) EXPECT(!nvrtcGetLTOIRSize(*program, &size) && !nvrtcDestroyProgram(program));
    printf("%s: %s %zu\n", what, nvrtcGetErrorString(result), size);
}

int main(void) {
    nvrtcProgram program = NULL;
    show("private", __nvrtcCPEx(&program, 1, 2, 3, 4, 5, 6, 7), &program);
    // CHECK: private: NVRTC_SUCCESS 28
    // NONE: private: NVRTC_ERROR_INTERNAL_ERROR
    show("lto", compile(&program, sample, "-dlto"), &program);
    // CHECK: lto: NVRTC_SUCCESS 1
    // NONE: lto: NVRTC_ERROR_INVALID_OPTION
    // LOG: brisk: sample.cu: compiled by NVIDIA's NVRTC in {{.*}} ms
    show("good", compile(&program, sample, "-arch=compute_90"), &program);
    // CHECK: good: NVRTC_SUCCESS 0
    // LOG: brisk: sample.cu: compiled by Brisk in {{.*}} ms
    show("bad", compile(&program, "#error too hard", "-arch=compute_90"), &program);
    // ALONE: bad: NVRTC_ERROR_COMPILATION 0
    // NONE: bad: NVRTC_ERROR_COMPILATION 0
    // FALLBACK: bad: NVRTC_SUCCESS 1
    // LOG: brisk: NVIDIA's NVRTC compiled sample.cu, which Brisk could not: sample.cu:1:{{.*}}too hard
}
// DUMP: apply<float>
// DUMP: scale.h
// DUMP: #define SCALE 2.5f
#endif
