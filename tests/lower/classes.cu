// Inheritance, virtual calls and pointers to members.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

struct Left {
    int left = 1;
    __device__ virtual int value() const { return left; }
    __device__ virtual ~Left() { note(1); }
};
struct Right {
    int right = 2;
    __device__ virtual Right *self() { return this; }
    __device__ virtual int other() { return right; }
    __device__ int plain(int add) { return right + add; }
    __device__ virtual ~Right() { note(2); }
};
struct Both : Left, Right {
    int both = 3;
    __device__ int value() const override { return Left::value() + 10; }
    __device__ Both *self() override { return this; }
    __device__ int other() override { return both + 20; }
    __device__ ~Both() { note(3); }
};

struct Root {
    int root;
    __device__ Root(int root = 9) : root(note(root)) {}
    __device__ virtual int name() { return 1; }
    __device__ ~Root() { note(1); }
};
struct First : virtual Root {
    __device__ First() : Root(8) { note(static_cast<Root *>(this)->name()); }
    __device__ First(int) : First() {}
    __device__ int name() override { return 2; }
};
struct Second : virtual Root {
    long pad = 0;
    __device__ Second() { note(root); }
};
struct Diamond : Second, First {
    __device__ Diamond() : Root(5), First(0) { note(name()); }
    __device__ int name() override { return 4; }
};

struct Fields {
    int a, b;
    int Fields::*chosen;
};

struct Pointing {
    int Left::*member;
};
struct VirtuallyPointing : virtual Pointing {
    int Left::*own;
};
struct Further : VirtuallyPointing {};

__global__ void test() {
    Both *both = new Both;
    Left *left = unknown(both);
    Right *right = unknown(both);
    EXPECT(left->value() == 11 && right->other() == 23 && right->self() == right && right->right == 2);
    EXPECT(static_cast<Both *>(right) == both && (Right *)unknown((Both *)nullptr) == nullptr);

    int (Both::*method)() = &Right::other;
    int (Both::*plain)(int) = &Right::plain;
    int Both::*field = &Right::right;
    EXPECT((both->*method)() == 23 && (both->*plain)(5) == 7 && both->*unknown(field) == 2);
    EXPECT(method != nullptr && method == &Right::other && !(decltype(plain))nullptr);
    Fields fields[2] = {};
    EXPECT(fields[1].chosen == nullptr && fields[1].chosen != &Fields::a);
    delete right;
    EXPECT(traced(321));

    {
        Diamond diamond;
        EXPECT(traced(5524));
        First *first = unknown(&diamond);
        Root *root = first;
        EXPECT(root->name() == 4 && first->root == 5 && (Root *)unknown((First *)nullptr) == nullptr);
    }
    EXPECT(traced(1));
    First alone;
    EXPECT(traced(82));

    Further zeroed = Further();
    EXPECT(zeroed.member == nullptr && zeroed.own == nullptr);
    finish();
}
