// Variables of the module, and constants that device code borrows from the host.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

struct Node {
    int value;
    const Node *next;
    const char *name;
};

__device__ int twice(int value) { return value * 2; }

__device__ Node tail = {2, nullptr, "tail"};
__device__ Node head = {1, &tail, "head" + 1};
__constant__ float weights[3] = {0.5f, 1.5f};
__device__ int (*operation)(int) = twice;
template <int N> __device__ int counter = N;

constexpr int primes[] = {2, 3, 5, 7};
const double half = 0.5;
struct Limits {
    static constexpr long most = 1L << 40;
};

__device__ int next_ticket() {
    static int ticket = 10;
    return ticket++;
}

__device__ const long &same(const long &value) { return value; }

__global__ void test() {
    EXPECT(head.next->value == 2 && head.name[0] == 'e' && tail.name[3] == 'l' && operation(4) == 8);
    EXPECT(weights[unknown(1)] == 1.5f && weights[2] == 0 && ++counter<3> == 4 && counter<5> == 5);
    EXPECT(next_ticket() == 10 && next_ticket() == 11);
    EXPECT(primes[3] == 7 && half == 0.5 && same(Limits::most) == 1L << 40);

    constexpr int squares[] = {0, 1, 4, 9};
    constexpr int count = 4;
    EXPECT(squares[unknown(3)] == 9 && [] { return count; }() == 4);
    __shared__ int tile[4];
    int *anywhere = unknown(true) ? tile : &head.value;
    anywhere[1] = 6;
    EXPECT(tile[1] == 6);
    uint3 place = threadIdx;
    dim3 size = blockDim;
    EXPECT(place.y == 0 && size.z == 1 && warpSize == 32 && *&gridDim.x == 1);
    finish();
}
