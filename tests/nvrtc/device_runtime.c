// The device runtime needs no header, and is called by the names and with the parameters that NVIDIA's library uses.
// RUN: %client && %t.exe | FileCheck %s
// RUN: %nvidia_client && env ASAN_OPTIONS=detect_leaks=0 %t.exe | FileCheck %s
// CHECK-DAG: .extern .func {{.*}} __cudaCDP2GetParameterBufferV2
// CHECK-DAG: .param .align 4 .b8 {{.*}}[12]
// CHECK-DAG: .extern .func {{.*}} __cudaCDP2LaunchDeviceV2
// CHECK-DAG: .extern .func {{.*}} __cudaCDP2Malloc
// CHECK-DAG: .extern .func {{.*}} __cudaCDP2StreamCreateWithFlags
// CHECK-DAG: .extern .func {{.*}} __cudaCDP2DeviceGetAttribute
// CHECK-DAG: .extern .func {{.*}} __cudaCDP2GetLastError
// CHECK-DAG: .extern .func {{.*}}cudaGraphSetConditional
#include "client.h"

static const char source[] = "__global__ void inner(int *p) { *p = 1; }\n"
                             "__global__ void outer(int *p, cudaGraphConditionalHandle handle) {\n"
                             "    cudaStream_t stream;\n"
                             "    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);\n"
                             "    cudaDeviceGetAttribute(p, cudaDevAttrMultiProcessorCount, 0);\n"
                             "    inner<<<*p, 32, 0, stream>>>(p);\n"
                             "    cudaMalloc((void **)&p, 4);\n"
                             "    inner<<<1, 32, 0, cudaStreamTailLaunch>>>(p);\n"
                             "    cudaGraphSetConditional(handle, cudaGetLastError() == cudaSuccess);\n"
                             "}";

int main(void) {
    const char *options[] = {"-arch=compute_90", "-dc"};
    nvrtcProgram program;
    size_t size;
    static char ptx[1 << 16];
    EXPECT(!nvrtcCreateProgram(&program, source, NULL, 0, NULL, NULL) && !nvrtcCompileProgram(program, 2, options));
    EXPECT(!nvrtcGetPTXSize(program, &size) && size < sizeof ptx && !nvrtcGetPTX(program, ptx));
    puts(ptx);
    nvrtcDestroyProgram(&program);
}
