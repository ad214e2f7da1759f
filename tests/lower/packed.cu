// What is reached through a field of a packed class lacks its type's alignment.
// RUN: brisk-run -std=c++20 -O0 %s | FileCheck %s
// RUN: brisk-run -std=c++20 %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

struct Pair {
    int x, y;
};
struct Large {
    long items[40];
};

#pragma pack(1)
struct Packed {
    char first;
    Large large;
    int numbers[2];
    Pair pairs[2];
};
struct Link {
    char first;
    int *target;
};
#pragma pack()

struct Aligned {
    double first;
    Link link;
};

__device__ int seven = 7;
__device__ consteval Aligned linked() { return {1, {2, &seven}}; }

__device__ __noinline__ Large counted_from(long first) {
    Large large;
    for (long &item : large.items) item = first++;
    return large;
}

__global__ void test() {
    alignas(8) Packed packed = {1, counted_from(unknown(10))};
    EXPECT(packed.large.items[unknown(3)] == 13);

    (unknown(false) ? packed.numbers[0] : packed.numbers[1]) = 5;
    *packed.numbers = 4;
    packed.pairs->y = 6;
    Pair chosen = unknown(true) ? packed.pairs[0] : packed.pairs[1];
    EXPECT(packed.numbers[unknown(0)] == 4 && packed.numbers[1] == 5 && chosen.y == 6);

    Aligned aligned = linked();
    EXPECT(*unknown(&aligned)->link.target == 7);
    finish();
}
