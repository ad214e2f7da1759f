// Host code sees what it sees under nvcc, and device code of any shape stays out of the host compiler's way.
// RUN: %emulate -Xcompiler -Wall,-Wextra,-Werror %s | FileCheck %s
// RUN: %if clang %{ %emulate -ccbin clang++ %s | FileCheck %s %}
#include <iostream>
#include <type_traits>

#if !defined(__CUDACC__) || !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 12
#error "nvcc's macros are missing"
#endif

__host__ __device__ const char *side() {
#ifdef __CUDA_ARCH__
    return "device";
#else
    return "host";
#endif
}

__device__ auto lane() {
    unsigned short id;
    asm volatile("cvt.u16.u32 %0, %%laneid;" : "=h"(id));
    return id;
}

__device__ constexpr int square(int x) { return x * x; }
static __device__ __noinline__ float unused(float x) { return __sinf(x); }
template <int I, int N> __device__ std::enable_if_t<I < N, int> count() { return __popc(I); }
template <class T> __device__ std::enable_if_t<std::is_integral<T>{}, T> shuffled(T x) { return __shfl_sync(~0u, x, 0); }

struct Shape {
    const unsigned id;
    int sides;
    __device__ Shape(int sides);
    __device__ bool operator<(const Shape &other) const { return __clz(id) < __clz(other.id); }
    __device__ int operator()(int x = 1) const { return __mul24(x, sides); }
    __device__ operator bool() const { return __any_sync(~0u, sides); }
};
__device__ Shape::Shape(int sides) : id{threadIdx.x}, sides(sides) { __syncthreads(); }

__global__ void kernel() { printf("%s %d %d %d\n", side(), lane(), Shape(4)(2), count<3, 4>()); }

int main() {
    kernel<<<1, 1>>>();
    cudaDeviceSynchronize(); // CHECK: device 0 8 2
    static_assert(std::is_same<decltype(lane()), unsigned short>::value, "a deduced type is kept");
    std::cout << side() << ' ' << std::integral_constant<int, square(3)>::value << '\n'; // CHECK-NEXT: host 9
    std::cout << min(1, 2u) << ' ' << max(1.5f, 2.5) << ' ' << umin(3, 4) << '\n';       // CHECK-NEXT: 1 2.5 3
    std::cout << rsqrtf(4) << ' ' << sinpi(0.5) << ' ' << normcdf(0.0) << '\n';          // CHECK-NEXT: 0.5 1 0.5
    std::cout << isnan(1.0f) << sizeof(sqrt(2.0f)) << make_float2(1, 2).y << '\n';       // CHECK-NEXT: 042
    std::cout << R"x(<<<1>>> __global__ ")x" << 1'000 << __func__ << '\n'; // CHECK-NEXT: <<<1>>> __global__ "1000main
}
