// Initializing, copying and passing objects.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

struct Empty {};
struct Mixed {
    char tag;
    double real;
    short pair[2];
    bool flag;
};
union Either {
    char byte;
    float real;
    long whole;
};
struct Large {
    int values[100];
};
struct Defaults {
    int first = 3, second = first * 2;
    int &alias;
};
struct Padded {
    long whole;
    char last;
    __device__ Padded() : whole(1), last(2) {}
};
struct InPadding : Padded {
    char extra = 3;
};

__device__ __noinline__ Mixed twice(Empty, Mixed value, Either either) {
    return {char(value.tag + 1), value.real * 2, {value.pair[1], value.pair[0]}, either.whole == 1L << 40};
}

__device__ __noinline__ Large shifted(Large large) {
    for (int &value : large.values) value++;
    return large;
}

__device__ Mixed swapped(const Mixed &from) { return {from.tag, from.real, {from.pair[1], from.pair[0]}, from.flag}; }

__device__ __noinline__ long sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long total = 0;
    while (count--) total += va_arg(list, int) * (long)va_arg(list, double);
    va_end(list);
    return total;
}

__global__ void test() {
    Either either;
    either.whole = unknown(1L << 40);
    Mixed mixed = twice({}, {'a', 1.5, {1, 2}}, either);
    EXPECT(mixed.tag == 'b' && mixed.real == 3 && mixed.pair[0] == 2 && mixed.pair[1] == 1 && mixed.flag);
    mixed = swapped(mixed);
    EXPECT(mixed.pair[0] == 1 && mixed.pair[1] == 2);

    Large large = {{unknown(5), 6}}, other = shifted(large);
    EXPECT(large.values[0] == 5 && large.values[99] == 0 && other.values[1] == 7 && other.values[99] == 1);
    char text[8] = "abc";
    int table[20] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, -18};
    table[unknown(0)] = 40;
    EXPECT(text[2] == 'c' && text[unknown(7)] == 0 && table[0] == 40 && table[unknown(17)] == -18 && table[19] == 0);

    int target = 1;
    Defaults defaults = {unknown(4), 5, target};
    defaults.alias++;
    auto [first, second, alias] = defaults;
    EXPECT(first == 4 && second == 5 && alias == 2 && target == 2);
    InPadding derived;
    static_cast<Padded &>(derived) = Padded();
    EXPECT(derived.extra == 3);

    auto add = [&target, mixed](auto step) mutable { return target += step + mixed.tag++; };
    EXPECT(add(1) == 101 && add(1L) == 201 && mixed.tag == 'b');
    int (*triple)(int) = [](int value) { return value * 3; };
    EXPECT(unknown(triple)(2) == 6 && sum(2, 2, 3.0, 'a', 1.0f) == 103);
    EXPECT(__builtin_bit_cast(int, unknown(1.0f)) == 0x3f800000 && __builtin_bit_cast(long, either) == 1L << 40);
    finish();
}
