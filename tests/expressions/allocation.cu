// Which allocation and deallocation functions `new` and `delete` call, and with what.
// RUN: brisk-run -std=c++20 %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

struct Pool { char bytes[64]; int calls; };
__device__ void *operator new(size_t, Pool *pool) { return pool->calls++, pool->bytes + 16; }

struct First { long first; __device__ virtual ~First() {} };
struct Second { Traced mark{'s'}; __device__ virtual ~Second() {} };
struct Both : First, Second { __device__ static void operator delete(void *memory) { event('!'), free(memory); } };

struct Measured {
    char bytes[3];
    __device__ static void *operator new[](size_t size) { return event('0' + size), malloc(size); }
};

extern "C" __global__ void test() {
    Pool pool{};
    EXPECT((char *)new (&pool) int(5) == pool.bytes + 16 && pool.calls == 1);
    alignas(8) char buffer[32];
    EXPECT((char *)new (buffer) Traced[2]{'a', 'b'} == buffer && happened("ab"));

    delete (Second *)::new Both; EXPECT(happened("sS!"));
    ::delete (Second *)::new Both; EXPECT(happened("sS"));

    int *numbers = new int[]{1, 2, 3}; EXPECT(numbers[2] == 3);
    char *text = new char[]{"longer than the least block that the heap gives out"}; EXPECT(text[50] == 't');
    new Measured[]{1, 2, 3, 4}; EXPECT(happened("6"));
    FINISH();
}
