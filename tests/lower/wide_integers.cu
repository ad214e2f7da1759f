// 128-bit integers.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

using Wide = unsigned __int128;

__device__ Wide wide(unsigned long high, unsigned long low) { return (Wide)unknown(high) << 64 | unknown(low); }
__device__ __noinline__ __int128 negated(__int128 value) { return -value; }
struct Fields { Wide low : 3; __int128 middle : 100; __int128 top : 20; };

__device__ int classify(__int128 value) {
    switch (value) {
    case -1: return 1;
    case (__int128)1 << 64: return 2;
    case 0: return 3;
    default: return 4;
    }
}

__global__ void test() {
    Wide a = wide(0x0123456789abcdef, 0xfedcba9876543210), b = wide(0, ~0ul);
    EXPECT(b + 1 == wide(1, 0) && wide(1, 0) - 1 == b && b * b == wide(~0ul - 1, 1));
    EXPECT(a / b == 0x0123456789abcdf0 && a % b == 0 && (a + 5) % b == 5 && a / a == 1 && b / a == 0);
    EXPECT(negated(a + 5) / (__int128)b == -0x0123456789abcdf0 && negated(a + 5) % (__int128)b == -5);
    EXPECT(a << unknown(0) == a && a << unknown(4) == wide(0x123456789abcdeff, 0xedcba98765432100));
    EXPECT(a << unknown(64) == wide(0xfedcba9876543210, 0) && a >> unknown(120) == 1 && a >> unknown(64) == 0x0123456789abcdef);
    EXPECT(negated(256) >> unknown(4) == -16 && negated(a) >> unknown(127) == -1 && negated(b + 1) >> unknown(64) == -1);
    EXPECT(a > b && b < a && a >= a && negated(1) < 0 && negated(a) < negated(b) && (~a & a) == 0 && (a ^ a) == 0);
    EXPECT((Wide)unknown(-1) == ~(Wide)0 && (Wide)unknown(~0u) == ~0u && (short)a == 0x3210 && (bool)wide(1, 0));
    EXPECT((double)wide(1, 0) == 0x1p64 && (float)negated(3) == -3 && (double)wide(1ul << 63, 0) == 0x1p127);
    // Just over a tie, which rounding twice would lose.
    EXPECT((double)wide(1ul << 53 | 1, 1) == 0x1.0000000000001p117);
    EXPECT((Wide)unknown(0x1.8p64) == wide(1, 1ul << 63) && (__int128)unknown(-0x1p100f) == -((__int128)1 << 100));
    Wide counter = b;
    EXPECT(counter++ == b && (counter *= 2) == wide(2, 0));
    EXPECT(classify(negated(1)) == 1 && classify(b + 1) == 2 && classify(b - b) == 3 && classify(b) == 4);
    Fields fields = {5, negated(b * 8), -3};
    fields.middle -= 1;
    EXPECT(fields.low == 5 && fields.middle == negated(b * 8 + 1) && fields.top == -3);
    finish();
}
