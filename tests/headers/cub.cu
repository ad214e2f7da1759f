// CUB's warp and block algorithms, and the parts of libcu++ that kernels use.
// RUN: brisk-run -arch=sm_90 -I%cuda/include -I%cuda/include/cccl --block=64 %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "../lower/Inputs/expect.h"
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/limits>
#include <cuda/std/tuple>

__device__ float keys[128];
__device__ int arrivals;

__device__ void algorithms() {
    using Load = cub::BlockLoad<float, 64, 2, cub::BLOCK_LOAD_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<float, 64, 2>;
    using Scan = cub::BlockScan<int, 64>;
    using Reduce = cub::BlockReduce<double, 64>;
    using WarpReduce = cub::WarpReduce<int>;
    __shared__ struct {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Reduce::TempStorage reduce;
        WarpReduce::TempStorage warps[2];
    } storage;
    int thread = threadIdx.x, before, total;
    for (int i = thread; i < 128; i += 64) keys[i] = i * 37 % 128 - 64;
    __syncthreads();
    float own[2];
    Load(storage.load).Load(keys, own);
    Sort(storage.sort).Sort(own);
    EXPECT(own[0] == thread * 2 - 64 && own[1] == own[0] + 1);
    Scan(storage.scan).ExclusiveSum(thread, before, total);
    EXPECT(before == thread * (thread - 1) / 2 && total == 2016);
    double largest = Reduce(storage.reduce).Reduce(thread * 0.5, [](double a, double b) { return fmax(a, b); });
    int sum = WarpReduce(storage.warps[thread / 32]).Sum(2);
    EXPECT(thread != 0 || (largest == 31.5 && sum == 64));
}

__device__ void library() {
    cuda::std::array<int, 3> triple = {1, unknown(2), 3};
    auto [first, second] = cuda::std::make_tuple(triple.back(), 0.5f);
    EXPECT(first == 3 && second == 0.5f && cuda::std::numeric_limits<short>::max() == 32767);
    cuda::std::complex<float> a(unknown(3.0f), 4);
    EXPECT(cuda::std::abs(a) == 5 && (a * a).imag() == 24);
    cuda::atomic_ref<int, cuda::thread_scope_block> counter(arrivals);
    counter.fetch_add(2, cuda::memory_order_relaxed);
    __syncthreads();
    EXPECT(counter.load() == 128);
}

__global__ void test() {
    algorithms();
    library();
    __syncthreads();
    if (threadIdx.x == 0) finish();
}
