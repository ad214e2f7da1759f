// Parameters and template arguments that the host's side finds hard to read, or a demangler to print.
// RUN: %emulate -std=c++20 %s | FileCheck %s
#include <climits>
#include <cstdio>
#include <type_traits>

constexpr int limit = 3;
template <int A, int B> constexpr int sum = A + B;

__global__ void defaults(int a = limit < 4, int b = sum<1, 2>, int c = limit > 5) { printf("%d %d %d\n", a, b, c); }
template <class T, std::enable_if_t<std::is_integral_v<T>, std::nullptr_t> = nullptr> __global__ void null(T x) {
    printf("null %d\n", x);
}
template <class T> __global__ void size(T) { printf("size %d\n", (int)sizeof(T)); }
template <auto value> __global__ void number() { printf("%d %.17g\n", (int)sizeof value, (double)value); }

int main() {
    defaults<<<1, 1>>>();                  // CHECK: 1 3 0
    null<<<1, 1>>>(2);                     // CHECK-NEXT: null 2
    size<<<1, 1>>>(nullptr);               // CHECK-NEXT: size 8
    size<float *__restrict__><<<1, 1>>>(0); // CHECK-NEXT: size 8
    number<INT_MIN><<<1, 1>>>();           // CHECK-NEXT: 4 -2147483648
    number<LONG_MIN><<<1, 1>>>();          // CHECK-NEXT: 8 -9.2233720368547758e+18
    number<LLONG_MIN><<<1, 1>>>();         // CHECK-NEXT: 8 -9.2233720368547758e+18
    number<-1.5f><<<1, 1>>>();             // CHECK-NEXT: 4 -1.5
    number<0.1><<<1, 1>>>();               // CHECK-NEXT: 8 0.10000000000000001
    return cudaDeviceSynchronize();
}
