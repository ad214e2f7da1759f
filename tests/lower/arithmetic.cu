// Operators and conversions on scalars.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

enum class Small : unsigned char { low = 1, high = 200 };
enum Flag : bool { off, on };

__device__ void integers() {
    int a = unknown(-7), b = unknown(2);
    EXPECT(a / b == -3 && a % b == -1 && a >> 1 == -4 && (unsigned)a >> 28 == 15);
    EXPECT((unsigned)a / b == 2147483644u && (unsigned)a % 10 == 9);
    EXPECT(a < b && !((unsigned)a < (unsigned)b) && ~a == 6 && -a == 7 && !a == false);
    EXPECT((1L << unknown(40L)) == 1099511627776 && (unknown(-1L) >> unknown(63)) == -1);
    EXPECT((signed char)unknown(200) == -56 && (unsigned short)a == 65529 && (long)a == -7L);
    EXPECT((unsigned long)(unsigned)a == 4294967289ul && (bool)unknown(256) && (bool)unknown(1L << 40));
    EXPECT(unknown(Small::low) < unknown(Small::high) && (int)unknown(Small::high) == 200 && unknown(on) == 1);
}

__device__ void assignments() {
    unsigned char byte = unknown(250);
    EXPECT((byte += 10) == 4 && byte-- == 4 && --byte == 2 && (byte <<= 7) == 0);
    short half = unknown(-9);
    half /= 2u;
    EXPECT(half == -5);
    int whole = unknown(7);
    whole *= 0.5;
    EXPECT(whole == 3);
    bool flag = unknown(false);
    flag |= 2;
    EXPECT(flag == true);
    int x, y;
    x = y = unknown(4);
    (x += 1) *= 2;
    (whole ? x : y) = 1;
    ++(y++, y);
    EXPECT(x == 1 && y == 6);
}

__device__ void floats() {
    float nan = unknown(0.0f) / unknown(0.0f), value = unknown(-2.75f);
    EXPECT(nan != nan && !(nan == nan) && !(nan < 1) && !(nan >= 1) && (bool)nan && !(bool)unknown(-0.0));
    EXPECT((int)value == -2 && (long)value == -2 && (unsigned char)-value == 2 && (short)value == -2);
    EXPECT((float)unknown(16777217) == 16777216.0f && (double)unknown(~0ul) == 0x1p64 && (float)unknown(true) == 1);
    EXPECT((float)unknown(0.1) == 0.1f && (double)unknown(0.1f) != 0.1 && (float)unknown((signed char)-3) == -3);
    EXPECT(1 / -unknown(0.0f) < 0 && unknown(1.0) / 3 == 0x1.5555555555555p-2 && value++ == -2.75f && value == -1.75f);
}

__device__ void pointers() {
    long values[5] = {1, 2, 3, 4, 5}, *at = values + unknown(3u);
    EXPECT(*at == 4 && at[unknown(-2)] == 2 && at - values == 3 && values - at == -3 && *(at - unknown(1u)) == 3);
    EXPECT(*at++ == 4 && *--at == 4 && *(at -= 2) == 2 && at > values && 1 [values] == 2);
    EXPECT((long *)((unsigned long)at + 8) == at + 1 && at != nullptr && !unknown((int *)nullptr));
}

__global__ void test() {
    integers();
    assignments();
    floats();
    pointers();
    finish();
}
