// Constants become the initial bytes of device variables, with their addresses.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run -O3 %s | FileCheck %s
struct Squares {
    short values[300];
    constexpr Squares() : values() {
        for (int i = 0; i < 300; i++) values[i] = (short)(i * i);
    }
};
struct Mixed { char tag; double real; int low : 4, high : 20; const char *text; int *cell; int (*function)(int); };
struct Idle { int unset; __device__ Idle() {} };

__device__ int twice(int x) { return 2 * x; }
__constant__ Squares squares;
__device__ int cells[4] = {10, 20, 30};
__device__ Mixed mixed[2] = {{}, {'m', 2.5, -3, 70000, "some text" + 5, &cells[2], twice}};
__device__ Idle idle[1000];
__device__ float mostly_zeros[1 << 20] = {0};
const float half = 0.5f;
__device__ float quarter = half * half;

extern "C" __global__ void test() {
    const Mixed &m = mixed[1];
    printf("%d %c %g %d %d %s %d %d\n", squares.values[299], m.tag, m.real, m.low, m.high, m.text, *m.cell, m.function(4));
    // CHECK: 23865 m 2.5 -3 70000 text 30 8
    printf("%d %d %g %g\n", mixed[0].text == nullptr, idle[999].unset, mostly_zeros[12345], quarter);
    // CHECK-NEXT: 1 0 0 0.25
}
