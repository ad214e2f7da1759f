// What the library's tests share: NVIDIA's own header, a check that names its line, and one whole compile.
#pragma once
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                                              \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition), exit(1)))

static const char sample[] =
    "#include \"scale.h\"\n"
    "template <class T> __global__ void apply(T *x, int n) {\n"
    "    for (int i = threadIdx.x; i < n; i += 32) x[i] = SCALE * expf(x[i]) + 0.1f + 1.0 / 3;\n"
    "}\n";

static inline char *copy_ptx(nvrtcProgram program) {
    size_t size;
    EXPECT(!nvrtcGetPTXSize(program, &size));
    char *ptx = malloc(size);
    EXPECT(!nvrtcGetPTX(program, ptx) && strlen(ptx) + 1 == size);
    return ptx;
}

// Leaves the program for the caller to read and destroy.
static inline nvrtcResult compile(nvrtcProgram *program, const char *source, const char *architecture) {
    const char *header = "#define SCALE 2.5f\n", *name = "scale.h";
    *program = NULL;
    nvrtcResult result = nvrtcCreateProgram(program, source, "sample.cu", 1, &header, &name);
    if (!result && source == sample) result = nvrtcAddNameExpression(*program, "apply<float>");
    return result ? result : nvrtcCompileProgram(*program, 1, &architecture);
}

static inline char *compile_to_ptx(const char *source) {
    nvrtcProgram program;
    EXPECT(!compile(&program, source, "-arch=sm_90"));
    char *ptx = copy_ptx(program);
    EXPECT(!nvrtcDestroyProgram(&program));
    return ptx;
}
