// Bit-fields and packed classes.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

struct Bits {
    int small : 3;
    unsigned middle : 13;
    bool flag : 1;
    long large : 40;
    char after;
};

struct __attribute__((packed)) Packed {
    char first;
    int whole;
    unsigned char nibble : 4;
    unsigned long straddling : 64;
    double real;
    short pair[2];
};

__device__ __noinline__ Packed bumped(Packed packed) {
    packed.whole++;
    return packed;
}

__global__ void test() {
    Bits bits = {unknown(-3), 8191, true, unknown(-5), 'x'};
    EXPECT(bits.small == -3 && bits.middle == 8191 && bits.flag && bits.large == -5 && bits.after == 'x');
    EXPECT((bits.small = unknown(5)) == -3 && ++bits.middle == 0 && bits.middle-- == 0 && bits.middle == 8191);
    bits.flag = false;
    bits.large = 1L << 39;
    EXPECT(bits.small == -3 && !bits.flag && bits.large == -(1L << 39) && bits.after == 'x');
    EXPECT((unknown(true) ? bits.small : bits.small) == -3);

    Packed packed = {1, unknown(0x12345678), 9, unknown(0xfedcba9876543210), unknown(2.5), {3, 4}};
    packed = bumped(packed);
    packed.pair[unknown(1)] += 300;
    EXPECT(packed.first == 1 && packed.whole == 0x12345679 && packed.nibble == 9);
    EXPECT(packed.straddling == 0xfedcba9876543210 && packed.real == 2.5 && packed.pair[1] == 304);
    finish();
}
