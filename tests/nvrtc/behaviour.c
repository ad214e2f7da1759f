// Result codes, sizes and the order of calls. The same checks hold for NVIDIA's library.
// RUN: %client && %t.exe
// RUN: %nvidia_client && env ASAN_OPTIONS=detect_leaks=0 %t.exe
#include "client.h"

static size_t size_of(nvrtcResult (*get)(nvrtcProgram, size_t *), nvrtcProgram program) {
    size_t size = 99;
    EXPECT(!get(program, &size));
    return size;
}

static void check_queries(void) {
    int major, minor, count, architectures[64];
    EXPECT(!nvrtcVersion(&major, &minor) && major == 13);
    EXPECT(nvrtcVersion(NULL, &minor) == NVRTC_ERROR_INVALID_INPUT);
    EXPECT(!nvrtcGetNumSupportedArchs(&count) && !nvrtcGetSupportedArchs(architectures));
    EXPECT(architectures[0] == 75 && architectures[count - 1] == 121);
    EXPECT(!strcmp(nvrtcGetErrorString(NVRTC_ERROR_CANCELLED), "NVRTC_ERROR_CANCELLED"));
    EXPECT(!strcmp(nvrtcGetErrorString(1000), "NVRTC_ERROR unknown"));
    size_t size;
    EXPECT(!nvrtcSetPCHHeapSize(5000) && !nvrtcGetPCHHeapSize(&size) && size == 8192);
}

static void check_bad_arguments(void) {
    nvrtcProgram program = NULL;
    EXPECT(nvrtcDestroyProgram(&program) == NVRTC_ERROR_INVALID_PROGRAM);
    EXPECT(nvrtcCompileProgram(NULL, 0, NULL) == NVRTC_ERROR_INVALID_PROGRAM);
    EXPECT(nvrtcCreateProgram(NULL, "", NULL, 0, NULL, NULL) == NVRTC_ERROR_INVALID_PROGRAM);
    EXPECT(nvrtcCreateProgram(&program, NULL, NULL, 0, NULL, NULL) == NVRTC_ERROR_INVALID_INPUT);
    EXPECT(nvrtcCreateProgram(&program, "", NULL, -1, NULL, NULL) == NVRTC_ERROR_INVALID_INPUT);
    EXPECT(nvrtcCreateProgram(&program, "", NULL, 1, NULL, NULL) == NVRTC_ERROR_INVALID_INPUT);
    EXPECT(!nvrtcCreateProgram(&program, "", NULL, 0, NULL, NULL));
    EXPECT(nvrtcGetPTX(program, NULL) == NVRTC_ERROR_INVALID_INPUT);
    EXPECT(nvrtcCompileProgram(program, 1, NULL) == NVRTC_ERROR_INVALID_OPTION);
    const char *bad[] = {"--no-such-option", "-arch=sm_91", "-arch=sm_70", "-ftz", "--std=c++26", "-dopt=off"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        EXPECT(nvrtcCompileProgram(program, 1, bad + i) == NVRTC_ERROR_INVALID_OPTION);
        EXPECT(size_of(nvrtcGetProgramLogSize, program) > 1);
    }
    EXPECT(!nvrtcDestroyProgram(&program) && !program);
}

static void check_life(void) {
    nvrtcProgram program;
    const char *name, *virtual[] = {"-arch=compute_90", "-I", "/none", "-DUNUSED=a,b", "--dopt", "on"};
    const char *real = "--gpu-architecture=sm_90";
    EXPECT(
        !nvrtcCreateProgram(&program, "template <int> __global__ void k() {} __device__ int v;", NULL, 0, NULL, NULL));
    EXPECT(size_of(nvrtcGetPTXSize, program) == 1 && size_of(nvrtcGetProgramLogSize, program) == 1);
    EXPECT(!nvrtcAddNameExpression(program, "k<1 + 2>") && !nvrtcAddNameExpression(program, "&v"));
    EXPECT(nvrtcGetLoweredName(program, "&v", &name) == NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);

    EXPECT(!nvrtcCompileProgram(program, 6, virtual));
    EXPECT(size_of(nvrtcGetCUBINSize, program) == 0 && size_of(nvrtcGetProgramLogSize, program) == 1);
    EXPECT(size_of(nvrtcGetLTOIRSize, program) == 0 && size_of(nvrtcGetOptiXIRSize, program) == 0);
    EXPECT(!nvrtcGetLoweredName(program, "k<1 + 2>", &name) && !strcmp(name, "_Z1kILi3EEvv"));
    char *ptx = copy_ptx(program);
    EXPECT(strstr(ptx, name) && strstr(ptx, ".target sm_90"));
    free(ptx);
    EXPECT(!nvrtcGetLoweredName(program, "&v", &name) && !strcmp(name, "v"));
    EXPECT(nvrtcGetLoweredName(program, "k<3>", &name) == NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    EXPECT(nvrtcAddNameExpression(program, "k<4>") == NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    EXPECT(nvrtcGetPCHCreateStatus(program) == NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED);

    EXPECT(!nvrtcCompileProgram(program, 1, &real));
    char *cubin = malloc(size_of(nvrtcGetCUBINSize, program));
    EXPECT(!nvrtcGetCUBIN(program, cubin) && !memcmp(cubin, "\177ELF", 4));
    free(cubin);
    EXPECT(!nvrtcDestroyProgram(&program));
}

static void expect_result(const char *source, const char *option, nvrtcResult expected) {
    nvrtcProgram program;
    EXPECT(!nvrtcCreateProgram(&program, source, "not.ptx", 0, NULL, NULL));
    EXPECT(nvrtcCompileProgram(program, 1, &option) == expected);
    EXPECT(!nvrtcDestroyProgram(&program));
}

static void check_options(void) {
    const char *unresolved = "__device__ void f(); __global__ void k() { f(); }";
    expect_result(unresolved, "-arch=compute_90", NVRTC_SUCCESS);
    expect_result(unresolved, "-arch=sm_90", NVRTC_ERROR_COMPILATION);
    expect_result("extern __device__ int v; __global__ void k() { v = 1; }", "-arch=sm_90", NVRTC_SUCCESS);
    expect_result("static_assert(__CUDACC_EWP__);", "-ewp", NVRTC_SUCCESS);
    expect_result("static_assert(__CUDACC_RTC_MINIMAL__);", "--minimal", NVRTC_SUCCESS);
    expect_result("", "--time=/none/times.csv", NVRTC_ERROR_TIME_FILE_WRITE_FAILED);
    expect_result("", " --std=c++20 ", NVRTC_SUCCESS);
}

static int cancel(void *payload, void *reserved) { return *(int *)payload = !reserved; }

static void check_failures(void) {
    nvrtcProgram program;
    EXPECT(compile(&program, "__global__ void k() {\n missing(); }", "-arch=sm_90") == NVRTC_ERROR_COMPILATION);
    char *log = malloc(size_of(nvrtcGetProgramLogSize, program));
    EXPECT(!nvrtcGetProgramLog(program, log) && strstr(log, "sample.cu") && strstr(log, "missing"));
    free(log);
    EXPECT(size_of(nvrtcGetPTXSize, program) == 1 && size_of(nvrtcGetCUBINSize, program) == 0);
    EXPECT(!nvrtcDestroyProgram(&program));

    int called = 0;
    EXPECT(!nvrtcCreateProgram(&program, "", NULL, 0, NULL, NULL) && !nvrtcSetFlowCallback(program, cancel, &called));
    EXPECT(nvrtcCompileProgram(program, 0, NULL) == NVRTC_ERROR_CANCELLED && called);
    EXPECT(!nvrtcDestroyProgram(&program));
}

int main(void) {
    check_queries();
    check_bad_arguments();
    check_life();
    check_options();
    check_failures();
}
