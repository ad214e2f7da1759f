// Objects that stay out of local memory, and those that must be in it.
// RUN: %run
// RUN: %ptx | FileCheck %s
#include "expect.h"

template <class T> __device__ const T &smaller(const T &a, const T &b) { return b < a ? b : a; }

union Word {
    float real;
    unsigned bits;
    unsigned char bytes[4];
};

__device__ unsigned swap_ends(float real) {
    Word word{real};
    unsigned char low = word.bytes[0];
    word.bytes[0] = word.bytes[3], word.bytes[3] = low;
    return word.bits;
}

__device__ int rotate_small(int seed, int index) {
    int values[4] = {seed, seed + 1, seed + 2, seed + 3};
    values[index & 3] *= 10;
    return values[(index + 1) & 3] + values[index & 3];
}

__device__ int look_up(int index) {
    const short primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79};
    return primes[index];
}

__device__ int walk_table(int count) {
    int squares[40], sum = 0;
    for (int i = 0; i < 40; i++) squares[i] = i * i;
    const int *at = squares;
#pragma unroll 2
    while (sum < count) sum += *at++;
    return *at;
}

__device__ float trace_of_square(float seed) {
    float matrix[6][6], sum = 0;
    for (int i = 0; i < 6; i++)
        for (int j = 0; j <= i; j++) matrix[i][j] = matrix[j][i] = seed + i * j;
    for (int i = 0; i < 6; i++)
        for (const float *cell = matrix[i]; cell != matrix[i] + 6; cell++) sum += *cell * *cell;
    return sum;
}

struct Pair {
    short first, second;
};

__device__ Pair pair_or(const Pair *pairs, int index, int count, short padding) {
    Pair pad{padding, 1}, other{2, padding};
    (count > 9 ? pad : other).second++;
    return index < count ? pairs[index] : index & 1 ? pad : other;
}

struct Table {
    int values[200];
};
__device__ __noinline__ int pick(const Table &table, int index) { return table.values[index]; }

// CHECK-LABEL: .entry in_registers(
// CHECK-NOT: .local
// CHECK: ret;
extern "C" __global__ void in_registers(int *out, int a, int b, float real, Table table) {
    out[0] = smaller(a, b);
    out[1] = swap_ends(real);
    out[2] = rotate_small(a, b);
    out[3] = look_up(a) + look_up(b);
    out[4] = walk_table(a);
    out[5] = trace_of_square(real);
    out[6] = table.values[a] + pick(table, b);
    *(Pair *)&out[7] = pair_or((Pair *)out, a, b, a);
}

// CHECK-LABEL: .entry stays_volatile(
// CHECK: st.{{.*}}local
// CHECK: st.{{.*}}local
// CHECK: ld.{{.*}}local
extern "C" __global__ void stays_volatile(int *out) {
    volatile int cell = 1;
    cell = 2;
    *out = cell;
}

// CHECK-LABEL: .entry copies_in_a_loop(
// CHECK: .pragma "nounroll"
// CHECK-COUNT-4: ld.global
// CHECK-NOT: ld.global
// CHECK: ret;
extern "C" __global__ void copies_in_a_loop(Table *to, const Table *from) { *to = *from; }

__device__ Table tables[2];

extern "C" __global__ void test() {
    EXPECT(smaller(unknown(3), unknown(2)) == 2);
    EXPECT(swap_ends(unknown(1.0f)) == 0x0080003f);
    EXPECT(rotate_small(unknown(5), unknown(3)) == 85);
    EXPECT(look_up(unknown(21)) == 79 && look_up(unknown(0)) == 2);
    EXPECT(walk_table(unknown(14)) == 16 && walk_table(unknown(15)) == 25);
    EXPECT(trace_of_square(unknown(0.0f)) == 3025);
    EXPECT(pair_or(nullptr, unknown(11), unknown(10), 5).second == 2);
    EXPECT(pair_or(nullptr, unknown(4), unknown(3), 5).second == 6);
    EXPECT(pair_or((Pair *)tables, unknown(0), unknown(3), 5).second == 0);
    tables[0].values[199] = unknown(7);
    Table copy = tables[0];
    copy.values[unknown(3)] = 4;
    tables[1] = copy;
    EXPECT(pick(tables[1], 199) == 7 && pick(tables[1], 3) == 4 && pick(tables[0], 3) == 0);
    finish();
}
