// Barriers, shuffles, votes, matches and reductions.
// RUN: brisk-run -arch=sm_90 --block=64 %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "../lower/Inputs/expect.h"

template <class T> __device__ void shuffles(int lane, T scale) {
    T own = lane * scale;
    EXPECT(__shfl_sync(~0u, own, 5) == 5 * scale && __shfl_sync(~0u, own, 9, 8) == (lane / 8 * 8 + 1) * scale);
    EXPECT(__shfl_up_sync(~0u, own, 3, 16) == (lane % 16 < 3 ? lane : lane - 3) * scale);
    EXPECT(__shfl_down_sync(~0u, own, 2) == (lane > 29 ? lane : lane + 2) * scale);
    EXPECT(__shfl_xor_sync(~0u, own, 6, unknown(8)) == (lane ^ 6) * scale);
}

__global__ void test() {
    int lane = threadIdx.x % warpSize, same;
    shuffles(lane, -1);
    shuffles(lane, 0.5f);
    shuffles(lane, 0x100000001L);
    shuffles(lane, 0.1);

    EXPECT(__ballot_sync(~0u, lane % 4 * 256) == 0xeeeeeeee && __any_sync(~0u, lane == 7) && !__all_sync(~0u, lane));
    EXPECT(__uni_sync(~0u, 0) && !__uni_sync(~0u, lane));
    EXPECT(__match_any_sync(~0u, lane / 8 * 1.0) == 0xffu << lane / 8 * 8);
    EXPECT(__match_all_sync(~0u, 3.0f, &same) == ~0u && same && __match_all_sync(~0u, lane, &same) == 0 && !same);
    EXPECT(__reduce_add_sync(~0u, lane) == 496 && __reduce_min_sync(~0u, -lane) == -31 && __reduce_or_sync(~0u, 1u << lane) == ~0u);
    if (lane < 4) EXPECT(__ballot_sync(0xf, 1) == 0xf && (__activemask() & ~0xf) == 0);
    __syncwarp();

    __shared__ int slots[64];
    slots[threadIdx.x] = threadIdx.x;
    __threadfence_block();
    EXPECT(__syncthreads_count(lane < 3) == 6 && slots[63 - threadIdx.x] == 63 - threadIdx.x);
    EXPECT(__syncthreads_and(7) && !__syncthreads_and(threadIdx.x) && __syncthreads_or(threadIdx.x == 40));
    __syncthreads();
    if (threadIdx.x == 0) finish();
}
