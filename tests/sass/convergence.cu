// Lanes that part must meet again, whatever the shape of the control flow, and none may wait for ever.
// DEFINE: %{kernels} = nested gotos early_exit dense_switch sparse_switch halves spin_lock deep stragglers waiting_leavers \
// DEFINE:   uneven_rows skipped next_trip
// RUN: %python %S/Inputs/agree.py %s %{kernels}
// RUN: %if gpu %{ %python %S/Inputs/agree.py --gpu %s %{kernels} %}

__device__ unsigned finish(unsigned value) {
    __syncthreads();
    return value + __ballot_sync(~0u, value & 1) + __shfl_down_sync(~0u, value, 3);
}

extern "C" __global__ void nested(unsigned *out) {
    unsigned t = threadIdx.x, sum = 0;
    for (unsigned i = 0; i < t % 7; i++) {
        if (t & 1) {
            for (unsigned j = 0; j < (t + i) % 5; j++) {
                if (j == 3) break;
                if ((t ^ j) & 4) continue;
                sum = sum * 3 + out[64 + j] + j;
            }
        }
        sum += i;
    }
    out[t] = finish(sum);
}

extern "C" __global__ void gotos(unsigned *out) {
    unsigned t = threadIdx.x, x = t;
    if (t & 2) goto second;
first:
    x = x * 5 + 1;
    if (x % 7 == 0) goto done;
second:
    for (unsigned i = 0; i < x % 4; i++) {
        x += t;
        if (x % 11 == 0) goto done;
    }
    if ((x += 3) < 5000) goto first;
    x ^= 0x55;
done:
    out[t] = finish(x);
}

extern "C" __global__ void early_exit(unsigned *out) {
    unsigned t = threadIdx.x, x = t;
    for (unsigned i = 0; i < t % 5; i++) {
        x = x * 3 + i;
        if (t % 32 >= 24) return;
    }
    if (t % 32 < 24) out[t] = x + __ballot_sync(0xffffff, x & 1);
}

#define CASE(n, k)                                                                                                     \
    case n: x = x * (n + 2) + out[64 + k]; break;

extern "C" __global__ void dense_switch(unsigned *out) {
    unsigned x = threadIdx.x;
    for (int trip = 0; trip < 3; trip++) switch (x % 19) {
            CASE(2, 0) CASE(3, 1) CASE(4, 2) CASE(6, 3) CASE(7, 4) CASE(8, 5) CASE(9, 6) CASE(11, 7) CASE(12, 8)
        case 13:
        case 15: x += 9; // falls through
        default: x ^= 21;
        }
    out[threadIdx.x] = finish(x);
}

extern "C" __global__ void sparse_switch(unsigned *out) {
    unsigned x = threadIdx.x;
    switch ((long long)(x * x) << 30) {
        CASE(0, 0) CASE(1ll << 30, 1) CASE(4ll << 30, 2) CASE(81ll << 30, 3) CASE(900ll << 30, 4) CASE(-5, 5)
    }
    out[threadIdx.x] = finish(x);
}

extern "C" __global__ void halves(unsigned *out) {
    unsigned t = threadIdx.x, x = t * t, mask = t & 16 ? 0xffff0000 : 0xffff;
    x += __ballot_sync(mask, t % 3 == 0) + __all_sync(mask, t > 10) + 2 * __any_sync(mask, t == 3);
    x += __reduce_add_sync(mask, t);
    if (t & 16) {
        for (unsigned i = 0; i < t % 3; i++) x += out[64 + i] + i;
        x += __shfl_xor_sync(0xffff0000, x, 5);
    }
    out[t] = finish(x);
}

extern "C" __global__ void spin_lock(unsigned *out) {
    while (atomicCAS(&out[0], 0, 1)) {}
    __threadfence();
    *(volatile unsigned *)&out[1] += threadIdx.x;
    __threadfence();
    atomicExch(&out[0], 0);
    out[2 + threadIdx.x] = finish(threadIdx.x);
}

// More regions within each other than there are barriers.
template <int Depth> __device__ __forceinline__ void descend(unsigned &x, unsigned *out) {
    if (threadIdx.x > Depth * 3) {
        for (unsigned i = 0; i < x % 2 + 1; i++) out[64 + threadIdx.x] += i + Depth;
        if constexpr (Depth < 18) descend<Depth + 1>(x, out);
    }
    for (unsigned i = 0; i < x % 3; i++) out[64 + threadIdx.x] += x;
    x = x * 7 + Depth;
}

extern "C" __global__ void deep(unsigned *out) {
    unsigned x = threadIdx.x;
    descend<0>(x, out);
    out[threadIdx.x] = finish(x);
}

__device__ __noinline__ unsigned halve(unsigned x) { return x / 2; }
__device__ __noinline__ unsigned triple(unsigned x) { return x * 3; }
__device__ unsigned (*steps[])(unsigned) = {halve, triple};

// Some lanes leave at once, so they are back in the caller while the others have regions still to go through.
__device__ __noinline__ unsigned scatter(unsigned x, unsigned *out) {
    if (x % 3 == 0) return x;
#pragma unroll
    for (int i = 0; i < 8; i++) {
        if (x >> i & 1) out[64 + threadIdx.x] += x = steps[x & 1](x + i);
        if (x == 1000) return 1;
    }
    return x;
}

extern "C" __global__ void stragglers(unsigned *out) {
    unsigned x = scatter(threadIdx.x, out);
    if (threadIdx.x % 32 < 20) x += __shfl_xor_sync(0xfffff, x, 1);
    out[threadIdx.x] = finish(x);
}

// The `else` is where two branches join, but lanes that never get there wait for it at the shuffle.
extern "C" __global__ void waiting_leavers(unsigned *out) {
    unsigned t = threadIdx.x, x = t;
    if (t % 3 && ((volatile unsigned *)out)[64 + t] + t % 5)
        x += __shfl_xor_sync(~0u, t, 1);
    else
        x -= __shfl_xor_sync(~0u, t * 3, 1);
    out[t] = finish(x);
}

// Each half of a warp has a row of its own length, so one is at the last shuffle while the other is still in the loop.
extern "C" __global__ void uneven_rows(unsigned *out) {
    unsigned t = threadIdx.x, x = t, i = 0;
    do x = x * 3 + __shfl_sync(~0u, x, 15, 16);
    while (++i < t / 16 + out[255]);
    out[t] = __shfl_sync(~0u, x, 3, 16);
}

extern "C" __global__ void skipped(unsigned *out) {
    unsigned t = threadIdx.x, x = t;
    if (t & 16) x += __shfl_xor_sync(~0u, x, 1);
    out[t] = __shfl_xor_sync(~0u, x * 5, 2);
}

extern "C" __global__ void next_trip(unsigned *out) {
    unsigned t = threadIdx.x, x = t;
    for (unsigned i = 0; i < 3 + out[255]; i++) {
        x += __shfl_xor_sync(~0u, x, 1);
        if (t & 16) x ^= __shfl_xor_sync(~0u, x * 5, 2);
    }
    out[t] = x;
}
