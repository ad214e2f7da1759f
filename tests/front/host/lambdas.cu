// Lambdas and local classes of host functions as the arguments of kernels.
// RUN: %emulate --extended-lambda %s | FileCheck %s
#include <cstdio>
#include <string>
#include <vector>

template <class F> __global__ void apply(F f) { printf("%d\n", (int)f(3)); }
template <int (*F)(int)> __global__ void call() { printf("%d\n", F(3)); }
template <int N> __device__ int times(int x) { return N * x; }
__device__ int negate(int x) { return -x; }

template <class F> void run(F f) {
    apply<<<1, 1>>>(f);
    cudaDeviceSynchronize();
}

template <class T> void scaled(T factor, const std::vector<int> &offsets) {
    auto offset = offsets.back();
    apply<<<1, 1>>>([=] __device__(int x) { return factor * x + offset; });
}

void overloaded(int a) { run([a] __device__(int x) { return a + x; }); }
void overloaded(char a) { run([a] __device__(int x) { return a - x; }); }

struct Solver {
    int bias = 50;
    Solver() { run([] __device__(int x) { return x + 1000; }); }
    void step() const { run([*this] __device__(int x) { return bias + x; }); }
};

int main() {
    std::string name = "four";
    auto length = [&](int extra) { return (int)name.size() + extra; };
    char small = 2;
    double wide = length(1);
    // CHECK: 17
    run([=] __device__(int x) { return wide * x + small; });
    // CHECK-NEXT: 8
    run([=] __host__ __device__(long x) { return small + x + x; });
    // CHECK-NEXT: 9
    run([] __device__(auto x) { return x * x; });
    // CHECK-NEXT: 37
    scaled(10.0f, {1, 7});
    // CHECK-NEXT: 103
    // CHECK-NEXT: 94
    overloaded(100);
    overloaded('a');
    // CHECK-NEXT: 1003
    // CHECK-NEXT: 53
    Solver().step();
    // CHECK-NEXT: 5
    [&] { run([=] __device__(int x) { return x + small; }); }();
    struct Local {
        int value;
        __device__ int operator()(int x) const { return value << x; }
    };
    // CHECK-NEXT: 40
    run(Local{5});
    // CHECK-NEXT: -3
    // CHECK-NEXT: 21
    call<negate><<<1, 1>>>();
    call<times<7>><<<1, 1>>>();
    cudaDeviceSynchronize();
}
