// Cooperative groups, with their reductions and scans.
// RUN: brisk-run -arch=sm_90 -I%cuda/include -I%cuda/include/cccl --block=64 %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "../lower/Inputs/expect.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void test() {
    cg::thread_block block = cg::this_thread_block();
    auto tile = cg::tiled_partition<8>(block);
    int rank = tile.thread_rank();
    EXPECT(block.size() == 64 && rank == threadIdx.x % 8 && tile.meta_group_rank() == threadIdx.x / 8);
    EXPECT(tile.shfl(rank * 0.5, 3) == 1.5 && tile.ballot(rank & 1) == 0xaa && tile.any(rank == 7));
    EXPECT(cg::reduce(tile, rank, cg::plus<int>()) == 28 && cg::reduce(tile, rank * 1.0f, cg::greater<float>()) == 7);
    EXPECT(cg::inclusive_scan(tile, rank) == rank * (rank + 1) / 2 && cg::exclusive_scan(tile, 2) == rank * 2);
    auto whole = cg::tiled_partition<64>(block);
    EXPECT(cg::reduce(whole, 1, cg::plus<int>()) == 64);
    auto odd = cg::binary_partition(cg::tiled_partition<32>(block), rank & 1);
    EXPECT(odd.size() == 16 && odd.thread_rank() == threadIdx.x % 32 / 2);
    EXPECT(cg::this_grid().thread_rank() == threadIdx.x);
    block.sync();
    if (block.thread_rank() == 0) finish();
}
