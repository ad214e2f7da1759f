// Stands in for Csmith's own header, so that many of its programs build as one file, both for the host and as kernels.
// Each stands between BEGIN_PROGRAM and END_PROGRAM, and prints its seed and its checksum.
#pragma once

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
#define CHAR_BIT 8
#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807L
#define INT_MAX INT32_MAX
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615UL

// Programs use NULL where only a real pointer will do, as after a comma.
#undef NULL
#define NULL nullptr

#ifdef __CUDACC__
#define END_PROGRAM(number) extern "C" __global__ void test_##number() { program(); } }
#else
// The host gives up on a program after so many trips of its loops, and prints nothing for it. Some never end.
#define __device__
#define END_PROGRAM(number) static int has_run = run(program); }
#define for(...) for (__VA_ARGS__) if (take_trip())
#define goto if (take_trip()) goto
#define memcpy __builtin_memcpy

extern "C" int printf(const char *, ...);
static int trips_left;

static bool take_trip() { return --trips_left > 0 ? true : throw 0; }

static int run(int (*program)()) try {
    trips_left = 20000;
    return program();
} catch (int) {
    return 1;
}

int main() {}
#endif

#define STATIC __device__ static inline
#define FUNC_NAME(name) safe_##name
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include <safe_math.h>

#define BEGIN_PROGRAM(number) namespace program_##number { enum { SEED = number }; __device__ uint64_t crc32_context;
#define transparent_crc(value, name, is_printed) (crc32_context = fold_into(crc32_context, value))
#define platform_main_begin()
#define crc32_gentab()
#define platform_main_end(checksum, is_printed) printf("%d %lx\n", SEED, checksum)

__device__ inline uint64_t fold_into(uint64_t sum, uint64_t value) { return (sum ^ value ^ value >> 32) * 0x100000001b3 + 1; }
