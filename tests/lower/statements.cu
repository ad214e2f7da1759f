// Loops, switches and jumps.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

__device__ int classify(long value) {
    int steps = 0;
    switch (value) {
        int passed_over;
    case -1: steps++;
    case 1L << 40: passed_over = 2; return steps + passed_over;
    default: steps = 100;
    case 10 ... 20: steps += 5; break;
    case 0: {
    case 3: return 7;
    }
    }
    return steps;
}

__device__ int duff(int count) {
    int sum = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0:
        do {
            sum += 1;
        case 3: sum += 10;
        case 2: sum += 100;
        case 1: sum += 1000;
        } while (--rounds > 0);
    }
    return sum;
}

// Two ways into one cycle.
__device__ int irreducible(int count) {
    int sum = 0;
    if (count & 1) goto odd;
even:
    sum += 2;
    count--;
odd:
    sum *= 3;
    if (--count > 0) goto even;
    return sum;
}

__global__ void test() {
    EXPECT(classify(unknown(-1)) == 3 && classify(unknown(1L << 40)) == 2 && classify(unknown(21)) == 105);
    EXPECT(classify(unknown(10)) == 5 && classify(unknown(20)) == 5 && classify(unknown(3)) == 7);
    EXPECT(duff(unknown(6)) == 2211 && duff(unknown(4)) == 1111);
    EXPECT(irreducible(unknown(4)) == 24 && irreducible(unknown(3)) == 6);

    for (int i = 0; i < unknown(9); i++) {
        if (i == 1) continue;
        switch (i) {
        case 2: continue;
        case 3: break;
        default: note(i + 1);
        }
        if (i == 4) break;
        note(9);
    }
    EXPECT(traced(1995));
    int left = unknown(3);
    do {
        if (left == 2) continue;
        note(left);
    } while (--left);
    while (int digit = 2 - left++) note(digit);
    EXPECT(traced(3121));

    EXPECT((note(1) && note(0) && note(2)) == false && (note(0) || note(3) || note(4)) && traced(1003));
    EXPECT(({ int square = unknown(3); square * square; }) == 9);
    EXPECT((unknown(0) ? note(1) : unknown(0) ? note(2) : note(3)) == 3 && traced(3));
    if (int found = unknown(2); found == 1) note(1);
    else if (found == 2) note(2);
    else note(3);
    int digits[] = {4, 5};
    for (int digit : digits) note(digit);
    EXPECT(traced(245));
    finish();
}
