// Threading, unswitching, sinking and if-conversion.
// RUN: %run
// RUN: %ptx | FileCheck %s
#include "expect.h"

__device__ bool find(const int *values, int n, int wanted, int &place) {
#pragma unroll 1
    for (place = 0; place < n; place++)
        if (values[place] == wanted) return true;
    return false;
}

// The result of `find` is never a value: its returns go straight to the two stores.
// CHECK-LABEL: .entry threaded(
// CHECK-NOT: mov.pred
// CHECK-NOT: selp
// CHECK: ret
extern "C" __global__ void threaded(int *out, const int *values, int n) {
    int place;
    if (find(values, n, threadIdx.x, place))
        out[place] = 1;
    else
        atomicAdd(out, n);
}

__device__ int weigh(const int *values, const int *weights, int n) {
    int sum = 0;
#pragma unroll 1
    for (int i = 0; i < n; i++) sum += weights ? values[i] * weights[i] : values[i];
    return sum;
}

// CHECK-LABEL: .entry unswitched(
// CHECK-COUNT-2: .pragma "nounroll"
// CHECK: ret
extern "C" __global__ void unswitched(int *out, const int *values, const int *weights, int n) {
    *out = weigh(values, weights, n);
}

// CHECK-LABEL: .entry sunk(
// CHECK: bra
// CHECK: div.rn.f32
extern "C" __global__ void sunk(float *out, float a, float b) {
    float quotient = a / b;
    if (threadIdx.x == 0) *out = quotient;
}

// CHECK-LABEL: .entry converted(
// CHECK-NOT: bra
// CHECK: selp
// CHECK-NOT: bra
// CHECK: ret
extern "C" __global__ void converted(int *out, int a, int b) {
    int x = threadIdx.x;
    if (x > a && x < b) x = x * 3 + a;
    *out = x;
}

__device__ __noinline__ int classify(const int *values, int n, int wanted) {
    int place, score = find(values, n, wanted, place) ? note(1) * place : -note(2) * place;
    return score + place * 100;
}

__device__ __noinline__ int run_machine(const int *values, int n) {
    int state = 0, sum = 0;
    for (int i = 0; i < n; i++) {
        int next = 2;
        if (values[i] & 1) next = note(1);
        else if (values[i] > 4) next = 0, note(2);
        switch (next) {
        case 0: sum += state; break;
        case 1: sum *= 2; break;
        default: sum += values[i];
        }
        state = next + 5;
    }
    return sum + state;
}

__device__ int numbers[4] = {4, 7, 8, 2}, weights[4] = {1, 2, 3, 4};

extern "C" __global__ void test() {
    EXPECT(classify(numbers, unknown(4), unknown(8)) == 202 && traced(1));
    EXPECT(classify(numbers, unknown(4), unknown(9)) == 392 && traced(2));
    EXPECT(classify(numbers, unknown(0), unknown(4)) == 0 && traced(2));
    EXPECT(run_machine(numbers, unknown(4)) == 23 && traced(12));
    __shared__ const int *choices[2];
    choices[0] = nullptr, choices[1] = weights;
    __syncthreads();
    EXPECT(weigh(numbers, choices[0], gridDim.x * 4) == 21);
    EXPECT(weigh(numbers, choices[gridDim.x], gridDim.x * 4) == 50);
    finish();
}
