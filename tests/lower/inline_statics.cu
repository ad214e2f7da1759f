// In relocatable code, all files share the static variables of an inline function or a template, and no others.
// RUN: briskcc -ptx -rdc=true -arch=sm_90 %s -o - | FileCheck %s
// CHECK-DAG: {{^}}.weak .global {{.*}}sharedvE5count
// CHECK-DAG: {{^}}.weak .global {{.*}}instanceIiEivE5count
// CHECK-DAG: {{^}}.global {{.*}}instanceIN12_GLOBAL__N_16HiddenEEivE5count
// CHECK-DAG: {{^}}.global {{.*}}ownvE5count
namespace {
struct Hidden;
}

inline __device__ int shared() {
    static int count;
    return ++count;
}

template <class T> __device__ int instance() {
    static int count;
    return ++count;
}

static inline __device__ int own() {
    static int count;
    return ++count;
}

__global__ void test(int *out) { *out = shared() + instance<int>() + instance<Hidden>() + own(); }
