// Tests that earlier ones decide, work that both arms do, and switches that only choose a constant.
// RUN: %run
// RUN: %ptx | FileCheck %s
#include "expect.h"

// CHECK-LABEL: .entry decided(
// CHECK: setp
// CHECK-NOT: setp
// CHECK: ret
extern "C" __global__ void decided(int *out, int i, int n) {
    if (i >= n) return;
    if (i < n) out[0] = 1;
    if (n == i) out[1] = 1;
}

// CHECK-LABEL: .entry shared_by_arms(
// CHECK: ld.global
// CHECK-NOT: ld.global
// CHECK: ret
extern "C" __global__ void shared_by_arms(int *out, const int *in, int n) {
    if (threadIdx.x < n)
        out[0] = in[threadIdx.x] + 1;
    else
        out[1] = in[threadIdx.x] * 3;
}

__device__ void classify(int *out, int x) {
    if (x < 0) {
        out[x & 1] = 9, out[0] = x / 7, out[1] = 1;
    } else if (x % 3) {
        out[0] = x / 5, out[1] = 2;
    } else {
        out[0] = 4, out[1] = x / 9;
    }
}

// CHECK-LABEL: .entry merged(
// CHECK-COUNT-3: st.global
// CHECK-NOT: st.global
// CHECK: ret
extern "C" __global__ void merged(int *out, int x) { classify(out + threadIdx.x, x); }

__device__ int days(int month, float &share) {
    switch (month) {
    case 2: share = 0.0767f; return 28;
    case 4:
    case 6:
    case 9:
    case 11: share = 0.0822f; return 30;
    default: share = 0.0849f; return 31;
    }
}

__device__ long long square(long long x, long long otherwise) {
    switch (x) {
    case 3: return 9;
    case 4: return 16;
    case 5: return 25;
    case 6: return 36;
    case 7: return -49;
    }
    return otherwise;
}

// CHECK-LABEL: .entry looked_up(
// CHECK-NOT: {{bra|brx}}
// CHECK: ret
extern "C" __global__ void looked_up(long long *out, float *share, int x) {
    float part;
    *out = days(x, part) + square(x, *out);
    *share = part;
}

#define EACH(X, ...) X(<, __VA_ARGS__) X(<=, __VA_ARGS__) X(==, __VA_ARGS__) X(!=, __VA_ARGS__) X(>, __VA_ARGS__)
#define INNER(op, T, x, y) EXPECT(((T)x op (T)y) == unknown((T)unknown(x) op (T)unknown(y)));
#define ALL_INNER(x, y) EACH(INNER, int, x, y) EACH(INNER, unsigned, x, y)
#define PAIRS ALL_INNER(a, b) ALL_INNER(b, a) ALL_INNER(a, 1) ALL_INNER(a, 2) ALL_INNER(a, -2)
#define UNDER(condition) if (condition) { PAIRS } else { PAIRS }

__device__ __noinline__ void compare_under_tests(int a, int b) {
    UNDER(a < b) UNDER((unsigned)a <= b) UNDER(a == b) UNDER(a > 1) UNDER((unsigned)a < 2) UNDER(a == -2)
}

// The load in one arm follows a store that may change it.
__device__ __noinline__ int after_store(int *p, const int *q, bool stores) {
    if (!stores) return *q * 3 + note(1);
    *p = 7;
    return *q * 3 + note(2);
}

// A function that writes nothing can still give the kernel a shared address to store.
__device__ __noinline__ int *shared_cell() {
    __shared__ int cell;
    return &cell;
}
__device__ int *cells[2];
// CHECK-LABEL: .entry through_memory(
// CHECK: st.{{[usb]}}32
extern "C" __global__ void through_memory(int index) {
    cells[index] = shared_cell();
    *cells[0] = 5;
}

extern "C" __global__ void test() {
    for (int a = -3; a <= 3; a++)
        for (int b = -1; b <= 1; b++) compare_under_tests(unknown(a), unknown(b));
    int cell = 1, classes[2];
    EXPECT(after_store(&cell, &cell, unknown(true)) == 23);
    for (int x = -2; x < 14; x++) {
        int *pair = unknown(classes);
        classify(pair, unknown(x));
        EXPECT(pair[0] == (x < 0 ? 0 : x % 3 ? x / 5 : 4) && pair[1] == (x < 0 ? 1 : x % 3 ? 2 : x / 9));
        float share;
        bool is_short = x == 4 || x == 6 || x == 9 || x == 11;
        EXPECT(days(unknown(x), share) == (x == 2 ? 28 : 31 - is_short));
        EXPECT(share == (x == 2 ? 0.0767f : is_short ? 0.0822f : 0.0849f));
        EXPECT(square(unknown(x), x) == (x == 7 ? -49 : x >= 3 && x < 7 ? x * x : x));
    }
    EXPECT(square(unknown(4 + (1ll << 32)), 0) == 0);
    finish();
}
