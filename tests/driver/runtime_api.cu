// Kernel addresses work in the runtime's own calls, and a cooperative launch can synchronize its grid.
// REQUIRES: ptxas
// RUN: briskcc -arch=sm_90 %s -o %t
// RUN: %if gpu %{ %t | FileCheck %s %}
#include <cooperative_groups.h>
#include <cstdio>

__managed__ int shares[8], total;
__managed__ int early = 5;
static int seen_early = early;

template <int Factor> __global__ void __launch_bounds__(64) add_up(int extra) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    atomicAdd(&shares[blockIdx.x], Factor);
    grid.sync();
    if (grid.thread_rank() < 8) atomicAdd(&total, shares[grid.thread_rank()] + extra);
}

__global__ void store(int value) { total = value; }

int main() {
    printf("early %d\n", seen_early); // CHECK: early 5
    int extra = 1;
    void *arguments[] = {&extra};
    cudaLaunchCooperativeKernel((void *)add_up<2>, 8, 64, arguments);
    cudaDeviceSynchronize();
    printf("total %d\n", total); // CHECK-NEXT: total 1032

    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, add_up<3>);
    printf("threads %d\n", attributes.maxThreadsPerBlock); // CHECK-NEXT: threads 64
    int blocks = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 1024, 0);
    printf("blocks %d\n", blocks); // CHECK-NEXT: blocks 2

    cudaLaunchConfig_t configuration = {1, 1};
    cudaLaunchKernelEx(&configuration, store, 9);
    cudaDeviceSynchronize();
    printf("stored %d\n", total);                           // CHECK-NEXT: stored 9
    printf("%s\n", cudaGetErrorString(cudaGetLastError())); // CHECK-NEXT: no error
}
