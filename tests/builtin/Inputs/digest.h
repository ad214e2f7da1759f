// Calls a function on special and random arguments, and prints one hash of all the results. Two compilers agree bit for
// bit if they print the same. NaNs count as one value, since C++ and CUDA leave their bits open, unless `keeps_nan_bits`
// is set. With -DFOLDED the arguments are constants, which the compiler folds, and the hashes must stay the same.
#pragma once

#ifndef __CUDACC_RTC__
#include <cstdio>
#endif

#ifndef SAMPLES
#define SAMPLES 48
#endif

#ifdef FOLDED
#define DRAWN __forceinline__
#else
#define DRAWN __noinline__
#endif

__device__ inline unsigned long long mix(unsigned long long bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

__device__ const unsigned long long special_integers[] = {
    0, 1, 2, 31, 32, 0x7f7f7f7f, 0x80808080, 0x7fff8000, 0x7fffffff, 0x80000000, 0x1000001, 1ull << 63, ~0ull >> 1, ~0ull};
__device__ const unsigned special_floats[] = {0, 1, 0x007fffff, 0x00800000, 0x3f000000, 0x3f800000, 0x3fc00000, 0x40200000,
    0x40490fdb, 0x42b17218, 0x4b000001, 0x4f000000, 0x5f800000, 0x7f7fffff, 0x7f800000, 0x7fc00000};
__device__ const unsigned long long special_doubles[] = {0, 1, 0x000fffffffffffff, 0x0010000000000000, 0x3fe0000000000000,
    0x3ff0000000000000, 0x3ff8000000000000, 0x4004000000000000, 0x400921fb54442d18, 0x40862e42fefa39ef, 0x4330000000000001,
    0x41e0000000000000, 0x43f0000000000000, 0x7fefffffffffffff, 0x7ff0000000000000, 0x7ff8000000000000};

// A quarter of the arguments are special values, a quarter are any bits, and the rest are of moderate size.
struct Arguments {
    unsigned long long state;
    __device__ unsigned long long next() { return mix(state += 0x9e3779b97f4a7c15); }
    __device__ DRAWN unsigned long long integer() {
        unsigned long long bits = next();
        return bits % 4 == 0 ? special_integers[(bits >> 8) % 14] : bits % 4 == 1 ? next() >> (bits >> 58) : next();
    }
    __device__ DRAWN float single() {
        unsigned long long bits = next();
        unsigned word = bits >> 32, sign = word & 0x80000000;
        if (bits % 4 == 0) word = sign | special_floats[word % 16];
        if (bits % 4 >= 2) word = sign | (120 + (bits >> 8) % 14) << 23 | (word & 0x7fffff);
        return __uint_as_float(word);
    }
    __device__ DRAWN double real() {
        unsigned long long bits = next(), word = next(), sign = word & 1ull << 63;
        if (bits % 4 == 0) word = sign | special_doubles[word % 16];
        if (bits % 4 >= 2) word = sign | (1016 + (bits >> 8) % 14) << 52 | word >> 12;
        return __longlong_as_double(word);
    }
};

__device__ bool keeps_nan_bits;

template <class T> __device__ unsigned long long bits_of(T value) { return value; }
__device__ inline bool is_any_nan(bool is_nan) { return is_nan && !keeps_nan_bits; }
__device__ inline unsigned long long bits_of(float value) { return is_any_nan(value != value) ? 1 : __float_as_uint(value); }
__device__ inline unsigned long long bits_of(double value) { return is_any_nan(value != value) ? 1 : __double_as_longlong(value); }
template <class A, class B> __device__ unsigned long long both(A a, B b) { return mix(bits_of(a)) + bits_of(b); }

// Every function chooses from these.
struct Sample {
    float f, g, h;
    double x, y, z;
    unsigned long long l, m;
    unsigned a, b, c;
    int n; // small
};

__device__ __forceinline__ Sample draw(unsigned index) {
    Arguments from = {mix(index)};
    return {from.single(),  from.single(),  from.single(), from.real(), from.real(), from.real(),
            from.integer(), from.integer(), (unsigned)from.integer(), (unsigned)from.integer(),
            (unsigned)from.integer(), (int)(from.next() % 24) - 6};
}

struct Record {
    unsigned long long result;
    Sample sample;
};

struct Request {
    unsigned samples, line; // if there are records, they are for this line of the output
    Record *records;
};

__device__ Request request = {SAMPLES};

// The blocks share each line's samples, and the last to finish prints it.
constexpr unsigned most_blocks = 128, most_lines = 1024;
__device__ unsigned line_of_block[most_blocks], blocks_done[most_lines];
__device__ unsigned long long totals[most_lines];

__device__ __noinline__ void digest(const char *name, unsigned long long (*function)(const Sample &, unsigned)) {
    __syncthreads();
    unsigned line = line_of_block[blockIdx.x];
    unsigned count = !request.records || request.line == line ? request.samples : 0;
    unsigned long long sum = 0;
    for (unsigned index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x) {
        Record record = {0, draw(index)};
        record.result = function(record.sample, index);
        if (request.records) request.records[index] = record;
        sum += mix(record.result + mix(index));
    }
    atomicAdd(&totals[line], sum);
    __threadfence();
    __syncthreads();
    if (threadIdx.x) return;
    line_of_block[blockIdx.x]++;
    bool is_last = atomicAdd(&blocks_done[line], 1) == gridDim.x - 1;
    if (is_last && !request.records) printf("%s %016llx\n", name, atomicAdd(&totals[line], 0));
}

#ifdef FOLDED
template <unsigned Index> __device__ __forceinline__ Sample constant() { return draw(Index); }

template <unsigned Index, class Function> __device__ __forceinline__ unsigned long long fold(Function function, unsigned index) {
    if constexpr (Index == SAMPLES) return 0;
    else return index == Index ? function(constant<Index>()) : fold<Index + 1>(function, index);
}

#define DIGEST(...) \
    digest(#__VA_ARGS__, [](const Sample &, unsigned index) { \
        return fold<0>([](const Sample &s) { return bits_of(__VA_ARGS__); }, index); \
    });
#else
#define DIGEST(...) digest(#__VA_ARGS__, [](const Sample &s, unsigned) { return bits_of(__VA_ARGS__); });
#endif
