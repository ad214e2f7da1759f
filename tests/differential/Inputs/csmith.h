// Stands in for Csmith's own header, so that its programs build both for the host and as a kernel.
#pragma once

#ifdef __CUDACC_RTC__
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
#else
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#endif

#ifndef __CUDACC__
#define __device__
#define __global__
#endif

// Programs use NULL where only a real pointer will do, as after a comma.
#undef NULL
#define NULL nullptr

#define STATIC __device__ static inline
#define FUNC_NAME(name) safe_##name
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include <safe_math.h>

__device__ uint64_t crc32_context;

__device__ inline void transparent_crc(uint64_t value, const char *, int) {
    crc32_context = (crc32_context ^ value ^ value >> 32) * 0x100000001b3 + 1;
}

#define platform_main_begin()
#define crc32_gentab()
#define platform_main_end(checksum, verbose) printf("%lx\n", checksum)

__device__ int program();
__global__ void test() { program(); }

#if !defined(__CUDACC__)
int main() { test(); }
#elif !defined(__CUDACC_RTC__)
int main() {
    test<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
#endif
