// Atomics, hinted loads and stores, address spaces and vector types.
// RUN: brisk-run -arch=sm_90 %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "../lower/Inputs/expect.h"

static_assert(alignof(char2) == 2 && alignof(short4) == 8 && alignof(float3) == 4 && alignof(float4) == 16, "");
static_assert(sizeof(double4_32a) == 32 && alignof(double4_32a) == 32 && alignof(long2) == 16 && dim3(2).z == 1, "");

__device__ int whole = 5;
__device__ unsigned counter = 2;
__device__ long long large = -1;
__device__ float real = 1.5f;
__device__ float4 quad = {1, 2, 3, 4};
__device__ char2 bytes = {-1, 2};
__constant__ int fixed;

__device__ void atomics() {
    EXPECT(atomicAdd(&whole, 2) == 5 && atomicSub(&whole, 10) == 7 && atomicMin(&whole, -9) == -3 && atomicMax_block(&whole, 6) == -9);
    EXPECT(atomicAnd(&whole, 3) == 6 && atomicOr_system(&whole, 8) == 2 && atomicXor(&whole, 1) == 10 && atomicExch(&whole, 1) == 11);
    EXPECT(atomicCAS(&whole, 0, 9) == 1 && atomicCAS(&whole, 1, 9) == 1 && whole == 9);
    EXPECT(atomicInc(&counter, 2) == 2 && atomicDec(&counter, 7) == 0 && counter == 7 && atomicMax(&large, 1LL << 40) == -1);
    EXPECT(atomicAdd(&real, 1) == 1.5f && atomicExch(&real, 4) == 2.5f && large == 1LL << 40);
    __shared__ double sum;
    sum = 1;
    EXPECT(atomicAdd(&sum, 0.25) == 1 && sum == 1.25);

    int expected = 0;
    EXPECT(__nv_atomic_fetch_sub(&whole, 4, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE) == 9);
    EXPECT(!__nv_atomic_compare_exchange_n(&whole, &expected, 1, false, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELAXED) && expected == 5);
    float given = 8, taken;
    __nv_atomic_store(&real, &given, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_BLOCK);
    __nv_atomic_thread_fence(__NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_SYSTEM);
    __nv_atomic_load(&real, &taken, __NV_ATOMIC_ACQUIRE);
    EXPECT(taken == 8 && __nv_atomic_exchange_n(&whole, 3, __NV_ATOMIC_RELAXED) == 5 && __nv_atomic_load_n(&whole, __NV_ATOMIC_RELAXED) == 3);
}

__global__ void test() {
    atomics();
    EXPECT(__ldg(&quad).w == 4 && __ldg(&bytes).x == -1 && __ldcg(&quad.y) == 2 && __ldcs(&bytes.x) == -1);
    float4 *block = (float4 *)malloc(sizeof(float4) * 2);
    __stcs(block, make_float4(5, 6, 7, 8));
    __stwt((short *)&block[1], (short)-2);
    EXPECT(__ldcv(block).z == 7 && __ldlu((short *)&block[1]) == -2);

    __shared__ int shared;
    int local = 0;
    EXPECT(__isGlobal(unknown(block)) && __isShared(unknown(&shared)) && __isLocal(unknown(&local)) && __isConstant(&fixed));
    EXPECT(!__isShared(unknown(block)) && __cvta_shared_to_generic(__cvta_generic_to_shared(&shared)) == &shared);
    free(block);
    finish();
}
