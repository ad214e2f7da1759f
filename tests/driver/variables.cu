// Host code reaches device, constant and managed variables of every linkage.
// RUN: %emulate -O2 -Xcompiler -Wall,-Wextra,-Werror %s | FileCheck %s
// RUN: %if clang %{ %emulate -O2 -ccbin clang++ %s | FileCheck %s %}
#include <cstdio>

struct Empty {
    int value;
    __device__ Empty() {}
};

__device__ int twice(int x) { return 2 * x; }

__device__ int plain = 1, second;
static __device__ int internal;
__constant__ float table[] = {1, 2, 3};
__constant__ Empty constructed;
struct Literal {
    int value;
    __host__ __device__ constexpr Literal(int given) : value(given) {}
};
__device__ Literal in_parentheses(1), in_braces{2};
__device__ int unused_on_device = 11;
__device__ int (*pointer)(int) = twice;
template <class T> __device__ T templated;
template <class T> __device__ T host_only = 12;
__managed__ int managed = 4, managed_array[2] = {5, 6};
constexpr int limit = 3;
__managed__ int compared = limit < 4, direct(7);
__managed__ struct Pair { int first, second; } pair = {8, 9};
template <class T> __managed__ T managed_template = 10;
__shared__ int scratch;
extern __shared__ float dynamic[];
namespace space {
static __managed__ int counter;
namespace {
__device__ int hidden;
}
} // namespace space

__global__ void show() {
    scratch = pointer(plain);
    printf("device %d %d %d %g %d %d %d\n", scratch, second, internal, table[2], constructed.value, templated<int>,
           space::hidden);
    space::counter = managed + managed_array[1];
    pair.second += compared + direct + managed_template<int>++;
}

template <class Symbol, class T> void set(Symbol &symbol, T value, size_t offset = 0) {
    cudaMemcpyToSymbol(symbol, &value, sizeof value, offset);
}

int main() {
    set(second, 2), set(internal, 3), set(table, 4.5f, 8), set(constructed, 5), set(templated<int>, 6);
    set(space::hidden, 7);
    managed += 10;
    show<<<1, 1>>>();
    cudaDeviceSynchronize();                     // CHECK: device 2 2 3 4.5 5 6 7
    printf("managed %d\n", space::counter);      // CHECK-NEXT: managed 20
    printf("%d %d\n", pair.second, managed_template<int>); // CHECK-NEXT: 27 11
    int values[2];
    cudaMemcpyFromSymbol(values, unused_on_device, sizeof(int));
    cudaMemcpyFromSymbol(values + 1, host_only<int>, sizeof(int));
    printf("read %d %d\n", values[0], values[1]); // CHECK-NEXT: read 11 12
    printf("%s\n", cudaGetErrorString(cudaGetLastError())); // CHECK-NEXT: no error
}
