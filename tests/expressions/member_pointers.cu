// Pointers to members that are formed while their class is still being defined.
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

template <auto Pointer> struct Holder { static constexpr auto pointer = Pointer; };
struct Base { __device__ virtual int first() { return 1; } __device__ virtual int second() { return 2; } };

template <class T> struct Whole : Base {
    T a = 1, b = 2;
    __device__ int second() override { return 3; }
    static constexpr auto field = &Whole::b;
    static constexpr auto function = &Whole::second;
    struct Inner { static constexpr T Whole::*fields[] = {&Whole::b, &Whole::a}; };
    decltype(field) copy = field;
    using Field = Holder<&Whole::b>;
    Holder<&Whole::second> held;
};
struct Last : Whole<int> { __device__ int second() override { return 4; } };

struct Plain {
    int a, b;
    static constexpr int Plain::*field = &Plain::b;
    __device__ virtual int get() { return 5; }
    static constexpr auto function = &Plain::get;
    using Field = Holder<&Plain::b>;
};

union Either { int a, b; };
static_assert(!same<Holder<&Either::a>, Holder<&Either::b>>);

extern "C" __global__ void test() {
    Last last;
    constexpr auto inner = Last::Inner::fields[0];
    EXPECT(last.*Last::field == 2 && last.*last.copy == 2 && last.*inner == 2 && last.*Last::Field::pointer == 2);
    EXPECT((last.*Last::function)() == 4 && (last.*last.held.pointer)() == 4);
    Plain plain;
    plain.a = 6, plain.b = 7;
    EXPECT(plain.*Plain::field == 7 && plain.*Plain::Field::pointer == 7 && (plain.*Plain::function)() == 5);
    FINISH();
}
