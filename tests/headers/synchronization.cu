// libcu++'s atomics, barriers, pipelines and semaphores, and the asynchronous copies that go with them.
// RUN: brisk-run -arch=sm_80 -I%cuda/include -I%cuda/include/cccl --block=64 %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "../lower/Inputs/expect.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

__device__ __align__(16) int source[256];
__device__ cuda::atomic<unsigned long long, cuda::thread_scope_device> mask;
__device__ cuda::atomic<short, cuda::thread_scope_system> narrow;
__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);
__device__ float sum;
__device__ int largest, guarded;
__shared__ __align__(16) int staged[256];

__device__ void atomics(int thread) {
    mask.fetch_or(1ull << thread, cuda::memory_order_release);
    for (short seen = narrow.load(); !narrow.compare_exchange_weak(seen, seen + 3);) continue;
    cuda::atomic_ref<float, cuda::thread_scope_block>(sum).fetch_add(0.5f);
    cuda::atomic_ref<int, cuda::thread_scope_device>(largest).fetch_max(thread * 7 % 64);
    lock.acquire();
    guarded += 2;
    lock.release();
    __syncthreads();
    EXPECT(mask.load(cuda::memory_order_acquire) == ~0ull && narrow == 192);
    EXPECT(sum == 32 && largest == 63 && guarded == 128);
}

__device__ void barriers(cg::thread_block block, int thread) {
    using Barrier = cuda::barrier<cuda::thread_scope_block>;
    using Latch = cuda::latch<cuda::thread_scope_block>;
    __shared__ __align__(8) char barrier_bytes[sizeof(Barrier)], latch_bytes[sizeof(Latch)];
    Barrier &barrier = *(Barrier *)barrier_bytes;
    if (thread == 0) init(&barrier, 64), new (latch_bytes) Latch(64);
    block.sync();
    staged[thread] = -thread;
    barrier.wait(barrier.arrive());
    EXPECT(staged[63 - thread] == thread - 63);
    ((Latch *)latch_bytes)->arrive_and_wait();
    cuda::memcpy_async(block, staged, source, cuda::aligned_size_t<16>(sizeof staged), barrier);
    barrier.arrive_and_wait();
    EXPECT(staged[255 - thread] == (255 - thread) * 3);
    block.sync();
}

__device__ void pipelines(cg::thread_block block, int thread) {
    auto pipeline = cuda::make_pipeline();
    pipeline.producer_acquire();
    cuda::memcpy_async(staged + thread, source + 100 + thread, sizeof(int), pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    EXPECT(staged[thread] == 300 + thread * 3);
    pipeline.consumer_release();
    block.sync();
    __pipeline_memcpy_async(staged + thread * 4, source + 252 - thread * 4, 16);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    EXPECT(staged[thread * 4 + 1] == (253 - thread * 4) * 3);
    block.sync();
    cg::memcpy_async(block, staged, source + 8, 100 * sizeof(int));
    cg::wait(block);
    EXPECT(staged[99 - thread] == (107 - thread) * 3);
}

__global__ void test() {
    cg::thread_block block = cg::this_thread_block();
    int thread = threadIdx.x;
    for (int i = thread; i < 256; i += 64) source[i] = i * 3;
    atomics(thread);
    barriers(block, thread);
    pipelines(block, thread);
    block.sync();
    if (thread == 0) finish();
}
