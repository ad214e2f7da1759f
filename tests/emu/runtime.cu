// The runtime API, with one default stream for all threads and with one for each.
// RUN: %emulate %s 2>&1 | FileCheck %s
// RUN: %emulate --backend=native --default-stream per-thread %s 2>&1 | FileCheck %s
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__constant__ int factors[2] = {2, 3};
__device__ int total;
__managed__ int managed = 40;

__global__ void __launch_bounds__(128) scale(int *values, size_t pitch) {
    extern __shared__ int staged[];
    int *row = (int *)((char *)values + blockIdx.x * pitch);
    staged[threadIdx.x] = row[threadIdx.x];
    __syncthreads();
    row[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] * factors[blockIdx.x];
    atomicAdd(&total, 1);
    if (threadIdx.x == 0) atomicAdd(&managed, 1);
}

static void work() {
    int host[2][3] = {{1, 2, 3}, {4, 5, 6}}, *device, ten = 10, count;
    size_t pitch;
    cudaStream_t stream;
    cudaEvent_t start, stop;
    float elapsed = -1;
    cudaStreamCreate(&stream);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaMallocPitch(&device, &pitch, sizeof host[0], 2);
    cudaMemcpy2DAsync(device, pitch, host, sizeof host[0], sizeof host[0], 2, cudaMemcpyHostToDevice, stream);
    cudaMemcpyToSymbol(factors, &ten, sizeof ten, sizeof(int));
    cudaEventRecord(start, stream);
    scale<<<2, 3, sizeof host[0], stream>>>(device, pitch);
    cudaEventRecord(stop, stream);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&elapsed, start, stop);
    cudaMemcpy2D(host, sizeof host[0], device, pitch, sizeof host[0], 2, cudaMemcpyDefault);
    cudaMemcpyFromSymbol(&count, total, sizeof count);
    // CHECK: 6 2 60 40, 6 threads, managed 42, timed 1, cudaSuccess
    printf("%d %d %d %d, %d threads, managed %d, timed %d, %s\n", host[0][0], host[0][2], host[1][0], host[1][2], count,
           managed, elapsed >= 0, cudaGetErrorName(cudaGetLastError()));
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    cudaStreamDestroy(stream);
}

static void queries() {
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    int warp, by_threads, by_shared;
    cudaGetDeviceProperties(&properties, 0);
    cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0);
    cudaFuncGetAttributes(&attributes, scale);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&by_threads, scale, 128, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&by_shared, scale, 128, 40000);
    // CHECK-NEXT: sm_90, warps of 32, at most 128 threads, 16 or 5 blocks
    printf("sm_%d%d, warps of %d, at most %d threads, %d or %d blocks\n", properties.major, properties.minor, warp,
           attributes.maxThreadsPerBlock, by_threads, by_shared);
}

static void mistakes() {
    int *device, host[8];
    void *huge;
    cudaMalloc(&device, 16);
    SHOW(cudaMemcpy(host, device, 20, cudaMemcpyDeviceToHost)); // CHECK-NEXT: cudaErrorInvalidValue
    SHOW(cudaMemset(host, 0, 4));                               // CHECK-NEXT: cudaErrorInvalidValue
    SHOW(cudaFree(device + 1));                                 // CHECK-NEXT: cudaErrorInvalidValue
    SHOW(cudaMalloc(&huge, size_t(1) << 50));                   // CHECK-NEXT: cudaErrorMemoryAllocation
    SHOW(cudaMemcpyToSymbol(host, host, 4));                    // CHECK-NEXT: cudaErrorInvalidSymbol
    SHOW(cudaSetDevice(1));                                     // CHECK-NEXT: cudaErrorInvalidDevice
    SHOW(cudaGetLastError());                                   // CHECK-NEXT: cudaErrorInvalidDevice
    SHOW(cudaGetLastError());                                   // CHECK-NEXT: cudaSuccess
    scale<<<1, 256, 1024>>>(device, 0);
    SHOW(cudaGetLastError()); // CHECK-NEXT: cudaErrorInvalidValue
    scale<<<1, 4, 100000>>>(device, 0);
    SHOW(cudaGetLastError()); // CHECK-NEXT: cudaErrorInvalidValue
    cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
    scale<<<1, 4, 100000>>>(device, 0);
    SHOW(cudaGetLastError()); // CHECK-NEXT: cudaSuccess

    // CHECK-NEXT: out-of-bounds read of 4 bytes
    // CHECK-NEXT: in kernel _Z5scalePim, block (0,0,0), thread (4,0,0)
    scale<<<1, 5, 20>>>(device, 0);
    SHOW(cudaDeviceSynchronize()); // CHECK: cudaErrorIllegalAddress
    SHOW(cudaMalloc(&device, 16)); // CHECK-NEXT: cudaErrorIllegalAddress
    cudaDeviceReset();
    SHOW(cudaMemcpyFromSymbol(host, factors, 8));       // CHECK-NEXT: cudaSuccess
    printf("factors are %d %d again\n", host[0], host[1]); // CHECK-NEXT: factors are 2 3 again
}

int main() {
    work();
    queries();
    mistakes();
}
