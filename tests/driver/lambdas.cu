// Lambdas and local types of host functions reach kernel templates.
// RUN: %emulate --extended-lambda %s | FileCheck %s
// RUN: %if clang %{ %emulate --extended-lambda -ccbin clang++ %s | FileCheck %s %}
#include <cstdio>
#include <vector>

template <class Function> __global__ void apply(Function function) { function(threadIdx.x); }
template <class Function> void run(Function function) { apply<<<1, 1>>>(function); }

template <class T> void in_template(T value) {
    run([=] __device__(int) { printf("template %d\n", (int)sizeof value); });
}

struct Owner {
    int member = 5;
    void in_member() const {
        int copy = member;
        run([copy] __device__(int) { printf("member %d\n", copy); });
    }
};

template <class T> void classify(T) {
    printf("kind %d %d\n", __nv_is_extended_device_lambda_closure_type(T),
           __nv_is_extended_host_device_lambda_closure_type(T));
}

int main() {
    std::vector<int> values{1, 2};
    char small = values[0];
    const int constant = 3;
    double wide = values[1];
#ifndef __CUDA_ARCH__
    [](int) {}(0); // the device does not see this one, so the two sides number the others differently
#endif
    auto on_host = [&](float) { return values.size(); };
    run([=] __device__(int i) { printf("captures %g %d %d\n", wide, constant, small + __popc(i)); });
    // CHECK: captures 2 3 1
    auto both = [=] __host__ __device__(unsigned) { printf("both %d\n", small); };
    run(both); // CHECK-NEXT: both 1
    run([=] __device__(int) {
        int twice;
        asm("add.s32 %0, %1, %1;" : "=r"(twice) : "r"((int)small));
        printf("assembly %d\n", twice); // CHECK-NEXT: assembly 2
    });
    in_template('a');    // CHECK-NEXT: template 1
    in_template(1.0);    // CHECK-NEXT: template 8
    Owner().in_member(); // CHECK-NEXT: member 5
    cudaDeviceSynchronize();
    both(on_host(0)); // CHECK-NEXT: both 1

    classify([=] __device__(auto x) { return x + wide; }); // CHECK-NEXT: kind 1 0
    classify(both);                                        // CHECK-NEXT: kind 0 1
    classify(on_host);                                     // CHECK-NEXT: kind 0 0
    classify(1);                                           // CHECK-NEXT: kind 0 0
}
