// As with nvcc, `cleanup` is known but calls nothing in device code, and `used` keeps a variable that nothing names.
// RUN: brisk-front %s 2>&1 | FileCheck %s --implicit-check-not=dropped
#if !__has_attribute(cleanup)
#error "the host side of the source takes the attribute"
#endif

__device__ void release(int *);
// CHECK-DAG: warning: the attribute 'cleanup' has no effect in device code
__global__ void kernel() { int x __attribute__((cleanup(release))); }

// CHECK-DAG: kept
__device__ __attribute__((used)) constexpr int kept = 1;
__device__ constexpr int dropped = 1;
