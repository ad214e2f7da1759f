// Bulk copies between global and shared memory.
// RUN: brisk-run %s --block=4 --in=s32:4:5,6,7,8 --out=s32:4 | FileCheck %s
// CHECK: 5 7 9 11
extern "C" __global__ void test(const int *in, int *out) {
    __shared__ __align__(16) int tile[4];
    __shared__ unsigned long long barrier;
    unsigned to = __cvta_generic_to_shared(tile), at = __cvta_generic_to_shared(&barrier), is_done = 0;
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at) : "memory");
    __syncthreads();
    if (threadIdx.x == 0)
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 16;"
                     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];"
                     ::"r"(to), "l"(in), "r"(at) : "memory");
    while (!is_done)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(is_done) : "r"(at) : "memory");
    tile[threadIdx.x] += threadIdx.x;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(out), "r"(to) : "memory");
}
