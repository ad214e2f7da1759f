// Self-checking tests. A failed check prints its line and stops the kernel; finish() prints how many passed.
#pragma once

__device__ int check_count;

__device__ __noinline__ void check(bool passed, int line) {
    if (passed) {
        atomicAdd(&check_count, 1);
        return;
    }
    printf("failed at line %d\n", line);
    __trap();
}

#define EXPECT(...) check((__VA_ARGS__), __LINE__)

__device__ void finish() { printf("%d passed\n", check_count); }

// A value that the optimizer cannot know.
template <class T> __device__ T unknown(T value) {
    volatile T copy = value;
    return copy;
}

// Records events as digits, to check their order.
__device__ unsigned long long trace;
__device__ int note(int digit) {
    trace = trace * 10 + digit;
    return digit;
}
__device__ bool traced(unsigned long long expected) {
    unsigned long long found = trace;
    trace = 0;
    if (found != expected) printf("the trace is %llu\n", found);
    return found == expected;
}
