// When destructors run.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

struct Noisy {
    int digit;
    __device__ Noisy(int digit = 7) : digit(digit) {}
    __device__ Noisy(const Noisy &other) : digit(other.digit + 1) {}
    __device__ ~Noisy() { note(digit); }
    __device__ explicit operator bool() const { return digit < 3; }
};

struct Holder : Noisy {
    Noisy first{2}, rest[2]{3, 4};
    __device__ Holder() : Noisy(1) {}
    __device__ ~Holder() { note(5); }
};

__device__ int leave_early(bool early) {
    Noisy outer(1);
    {
        Noisy inner(2);
        if (early) return note(3);
    }
    Noisy late(4);
    return note(5);
}

__device__ void jump_around(int rounds) {
    Noisy kept(1);
again:
    Noisy renewed(2);
    {
        Noisy inner(3);
        if (--rounds) goto again;
        goto out;
    }
out:
    note(4);
}

__device__ int by_value(Noisy copy) { return note(9) + copy.digit; }
__device__ Noisy make(int digit) { return Noisy(digit); }

__device__ Noisy make_named(int digit) {
    Noisy named(digit), other(2);
    return named;
}

__device__ int turns;
struct Fickle {
    __device__ Fickle(int = turns++ == 0 ? Noisy(1).digit : 0) {}
};

__device__ void leave_expression(bool leaves) {
    Noisy(1), ({
        Noisy inner(2);
        if (leaves) goto outside;
        goto inside;
    inside:
        note(3);
    });
outside:
    note(4);
}

__global__ void test() {
    make_named(5);
    EXPECT(traced(25));
    leave_early(unknown(true));
    leave_early(unknown(false));
    EXPECT(traced(3212541));
    jump_around(unknown(2));
    EXPECT(traced(323421));
    for (int i = 1; Noisy guard{i}; i++) {
        Noisy body(8);
        if (i == 1) continue;
        note(9);
    }
    EXPECT(traced(819823));
    { Holder holder; }
    EXPECT(traced(54321));
    { Noisy grid[2][2] = {{1, 2}, {3}}; }
    EXPECT(traced(7321));

    Noisy(1).digit + Noisy(2).digit, note(3);
    EXPECT(trace == 321 || trace == 312);
    trace = 0;
    for (int i = 0; i < 2; i++) unknown(i) ? Noisy(1).digit : unknown(true) && Noisy(2).digit;
    EXPECT(traced(21));
    {
        const Noisy &extended = Noisy(Noisy(1).digit + 1);
        note(3);
    }
    EXPECT(traced(132));
    {
        Noisy made = make(4);
        by_value(made);
    }
    EXPECT(traced(954));
    delete new Noisy(6);
    delete[] new Noisy[unknown(3)]{1, 2};
    EXPECT(traced(6721));

    { Fickle several[3]; }
    EXPECT(traced(1));
    leave_expression(unknown(true));
    EXPECT(traced(214));
    leave_expression(unknown(false));
    EXPECT(traced(3214));
    finish();
}
