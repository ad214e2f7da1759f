// Every way to write a launch and a kernel's parameters reaches the right kernel with the right arguments.
// RUN: %emulate -Xcompiler -Wall,-Wextra,-Werror %s | FileCheck %s
// RUN: %if clang %{ %emulate -ccbin clang++ -Xcompiler -Wall,-Wextra,-Werror %s | FileCheck %s %}
#include <cstdio>

template <class A, class B> struct Pair {
    A a;
    B b;
};

__global__ void plain(int x) { printf("plain %d\n", x); }
__global__ void plain(float x) { printf("plain float %g\n", x); }
extern "C" void __global__ __launch_bounds__(64, 1) c_name(void) { printf("c_name\n"); }
static __global__ void unnamed(int, const Pair<int, char>, float *__restrict__, unsigned long, int (*)[3], int last) {
    printf("unnamed %d\n", last);
}
__global__ void declared(int x = 7);
namespace outer {
namespace {
__global__ void hidden(int rows[][2], ::size_t n) { printf("hidden %d %d\n", rows != nullptr, (int)n); }
} // namespace
template <int N> __global__ void numbered() { printf("numbered %d\n", N); }
} // namespace outer
template <class... T> __global__ void packed(T... values) { printf("packed %d\n", (0 + ... + (int)values)); }
template <class T> __global__ void special(T) { printf("general\n"); }
template <> __global__ void special<char>(char) { printf("special\n"); }
template <class T> __global__ void paired(Pair<T, Pair<T, T>> p) { printf("paired %d\n", (int)p.b.b); }
__global__ void shape() {
    if (threadIdx.x + blockIdx.x == 0) printf("shape %d %d\n", gridDim.x, blockDim.x);
}

template <class T> struct Launcher {
    static constexpr int size = sizeof(T);
    void (*kernel)(T);
    void go(T value) { this->kernel<<<1, 1>>>(value); }
    template <int N> static void number() { return outer::numbered<N + sizeof(T)><<<1, 1>>>(); }
};

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

int main(int argc, char **) {
    // clang-format off
    plain<<<1, 1>>>(1);                                      // CHECK:      plain 1
    if (argc) ::plain<<<1, 1, 0, 0>>>(2.5f); else return 1;  // CHECK-NEXT: plain float 2.5
    c_name << <1, 1 >> > ();                                 // CHECK-NEXT: c_name
    unnamed<<<dim3(1, 1), dim3{1}>>>(0, {}, 0, 0, NULL, 3);  // CHECK-NEXT: unnamed 3
    declared<<<1,
               1>>>();                                       // CHECK-NEXT: declared 7
    outer::hidden<<<1, 1>>>(nullptr, 4);                     // CHECK-NEXT: hidden 0 4
    outer::numbered<(8 > 2) + (1 << 3)><<<1, 1>>>();         // CHECK-NEXT: numbered 9
    outer::numbered<Launcher<int>::size < 8><<<1, 1>>>();    // CHECK-NEXT: numbered 1
    Launcher<short>::number<3>();                            // CHECK-NEXT: numbered 5
    LAUNCH(packed, 1, 2.0, 'a');                             // CHECK-NEXT: packed 100
    packed<<<1, 1>>>();                                      // CHECK-NEXT: packed 0
    special<<<1, 1>>>(1), special<<<1, 1>>>('c');            // CHECK-NEXT: general
                                                             // CHECK-NEXT: special
    paired<<<1, 1>>>(Pair<long, Pair<long, long>>{1, {2, 3}}); // CHECK-NEXT: paired 3
    shape<<<16 >> 3, static_cast<Pair<int, Pair<int, Pair<int, int>>>>(Pair<int, Pair<int, Pair<int, int>>>{5, {}}).a>>>();
                                                             // CHECK-NEXT: shape 2 5
    void (*table[])(int) = {plain, special<int>};
    for (int i = 0; i < 1; i++) (*table[i])<<<1, 1>>>(6);    // CHECK-NEXT: plain 6
    Launcher<int>{table[1]}.go(0);                           // CHECK-NEXT: general
    [&] { (argc ? table[0] : table[1])<<<1, 1>>>(8); }();    // CHECK-NEXT: plain 8
    int value = 9;
    void *arguments[] = {&value};
    cudaLaunchKernel((void *)table[0], 1, 1, arguments, 0, 0); // CHECK-NEXT: plain 9
    // clang-format on
    printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize())); // CHECK-NEXT: no error
    printf("line %d\n", __builtin_LINE());                       // CHECK-NEXT: line [[@LINE]]
}

__global__ void declared(int x) { printf("declared %d\n", x); }
