// Direct, recursive and indirect calls, with values that live across them and more arguments than registers.
// DEFINE: %{kernels} = direct recursive mutual pointers many_arguments shared_in_callee frames late_argument
// RUN: %python %S/Inputs/agree.py %s %{kernels}
// RUN: %if gpu %{ %python %S/Inputs/agree.py --gpu %s %{kernels} %}

struct Wide {
    unsigned words[20];
    double real;
};

__device__ __noinline__ unsigned mix(unsigned a, unsigned long long b, signed char c) { return a * 31 + (b >> 7) + c; }
__device__ __noinline__ unsigned twice(unsigned a) { return mix(a, a * 0x100000001ull, -3) ^ mix(~a, 5, a); }

extern "C" __global__ void direct(unsigned *out) {
    unsigned t = threadIdx.x, kept[12];
    bool odd = t & 1, high = t > 40;
#pragma unroll
    for (int i = 0; i < 12; i++) kept[i] = twice(t + i);
    unsigned sum = odd ? twice(kept[3]) : 7;
#pragma unroll
    for (int i = 0; i < 12; i++) sum = sum * 3 + kept[i] + high;
    out[t] = sum + __ballot_sync(~0u, odd);
}

__device__ __noinline__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) * 3 + fibonacci(n - 2); }

extern "C" __global__ void recursive(unsigned *out) {
    unsigned result = fibonacci(threadIdx.x % 9);
    out[threadIdx.x] = result + __shfl_xor_sync(~0u, result, 1);
}

__device__ unsigned ping(unsigned n, unsigned *trail);
__device__ __noinline__ unsigned pong(unsigned n, unsigned *trail) { return n ? ping(n - 1, trail) + twice(n) : *trail; }
__device__ __noinline__ unsigned ping(unsigned n, unsigned *trail) {
    unsigned mine = *trail + n;
    return n & 2 ? pong(n, &mine) ^ mine : n ? pong(n - 1, trail) + 1 : mine;
}

extern "C" __global__ void mutual(unsigned *out) { out[threadIdx.x] = ping(threadIdx.x % 7, out + threadIdx.x); }

__device__ unsigned (*table[])(unsigned) = {fibonacci, twice};
__device__ __noinline__ unsigned seven(unsigned n) { return n * 7; }

extern "C" __global__ void pointers(unsigned *out) {
    unsigned t = threadIdx.x;
    unsigned (*chosen)(unsigned) = t % 3 == 2 ? seven : table[t % 3];
    unsigned result = chosen(t % 8);
    __syncthreads();
    out[t] = result + t + (chosen == twice) + __ballot_sync(~0u, result & 1);
}

__device__ __noinline__ Wide turn(Wide in, unsigned by) {
    Wide result;
#pragma unroll
    for (int i = 0; i < 20; i++) result.words[i] = in.words[(i + 7) % 20] * by + i;
    result.real = in.real * 2;
    return result;
}

extern "C" __global__ void many_arguments(unsigned *out) {
    Wide wide;
#pragma unroll
    for (int i = 0; i < 20; i++) wide.words[i] = threadIdx.x * i;
    wide.real = threadIdx.x;
    wide = turn(turn(wide, 3), threadIdx.x);
    unsigned sum = (unsigned)wide.real;
#pragma unroll
    for (int i = 0; i < 20; i++) sum = sum * 5 + wide.words[i];
    out[threadIdx.x] = sum;
}

__shared__ unsigned common[64];
__constant__ unsigned weights[4] = {3, 5, 7, 11};
__device__ unsigned offsets[4] = {100, 200, 300, 400};
__device__ __noinline__ unsigned neighbour(const unsigned *any) { return common[threadIdx.x ^ 33] + any[threadIdx.x % 4]; }

extern "C" __global__ void shared_in_callee(unsigned *out) {
    __shared__ unsigned own[64];
    unsigned t = threadIdx.x, local[4] = {t, t + 1, t + 2, t + 3};
    own[t] = t * 5;
    common[t] = t * t;
    __syncthreads();
    out[t] = neighbour(own) + 3 * neighbour(weights) + 5 * neighbour(offsets) + 7 * neighbour(local);
}

__device__ __noinline__ unsigned with_frame(unsigned seed, const unsigned *outer) {
    unsigned inner[9];
    for (int i = 0; i < 9; i++) inner[(i * 2 + seed) % 9] = outer[i] + seed;
    return inner[seed * 5 % 9];
}

extern "C" __global__ void frames(unsigned *out) {
    alignas(64) unsigned outer[9];
    for (int i = 0; i < 9; i++) outer[(i + threadIdx.x) % 9] = i * i;
    out[threadIdx.x] = with_frame(threadIdx.x, outer) + outer[threadIdx.x % 9];
}

struct Record {
    unsigned first, second;
    unsigned long long wide, rest[2];
};

// It needs few registers, but an argument that it keeps across the call arrives in the last ones.
__device__ __noinline__ unsigned long long late(unsigned *out, int, int, long, float, long, long, unsigned,
                                                unsigned &kept, Record record) {
    table[out[193] % 2](1);
    return record.wide + kept;
}

extern "C" __global__ void late_argument(unsigned *out) {
    unsigned kept = threadIdx.x;
    out[threadIdx.x] = late(out, 0, 0, 0, 0, 0, 0, 0, kept, {1, 2, threadIdx.x * 5ull});
}
