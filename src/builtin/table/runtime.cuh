// The device runtime, which NVRTC has built in and briskcc takes from the runtime's headers. cudadevrt defines it.
#in global nvrtc

typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphDeviceUpdatableNode_st *cudaGraphDeviceNode_t;

#for N, V in cudaStreamDefault, 0; cudaStreamNonBlocking, 1; cudaEventDefault, 0; cudaEventBlockingSync, 1;
    cudaEventDisableTiming, 2; cudaEventRecordDefault, 0; cudaEventWaitDefault, 0; cudaOccupancyDefault, 0
constexpr int $N = $V;
#end

enum cudaLimit {
    cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize, cudaLimitDevRuntimeSyncDepth,
    cudaLimitDevRuntimePendingLaunchCount, cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize
};
// Those that bear on the shape of a launch.
enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ,
    cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ, cudaDevAttrMaxSharedMemoryPerBlock,
    cudaDevAttrTotalConstantMemory, cudaDevAttrWarpSize, cudaDevAttrMaxPitch, cudaDevAttrMaxRegistersPerBlock,
    cudaDevAttrMultiProcessorCount = 16, cudaDevAttrL2CacheSize = 38, cudaDevAttrMaxThreadsPerMultiProcessor,
    cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81, cudaDevAttrMaxRegistersPerMultiprocessor,
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 97, cudaDevAttrMaxBlocksPerMultiprocessor = 106
};

// What a launch calls.
void *__cudaCDP2GetParameterBufferV2(void *, dim3, dim3, unsigned) asm("__cudaCDP2GetParameterBufferV2");
cudaError_t __cudaCDP2LaunchDeviceV2(void *, cudaStream_t) asm("__cudaCDP2LaunchDeviceV2");

void *cudaGetParameterBuffer(size_t, size_t) asm("__cudaCDP2GetParameterBuffer");
cudaError_t cudaLaunchDevice(void *, void *, dim3, dim3, unsigned, cudaStream_t) asm("__cudaCDP2LaunchDevice");

#for F in GetLastError; PeekAtLastError
cudaError_t cuda$F() asm("__cudaCDP2$F");
#end
#for F in GetErrorName; GetErrorString
const char *cuda$F(cudaError_t) asm("__cudaCDP2$F");
#end
#for F, T in GetDevice, int *; GetDeviceCount, int *; RuntimeGetVersion, int *; DeviceGetCacheConfig, cudaFuncCache *;
    StreamDestroy, cudaStream_t; EventDestroy, cudaEvent_t; Free, void *
cudaError_t cuda$F($T) asm("__cudaCDP2$F");
#end
#for F, T, U in DeviceGetLimit, size_t *, cudaLimit; StreamCreateWithFlags, cudaStream_t *, unsigned;
    EventCreateWithFlags, cudaEvent_t *, unsigned; EventRecord, cudaEvent_t, cudaStream_t; Malloc, void **, size_t
cudaError_t cuda$F($T, $U) asm("__cudaCDP2$F");
#end
cudaError_t cudaDeviceGetAttribute(int *, cudaDeviceAttr, int) asm("__cudaCDP2DeviceGetAttribute");
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) asm("__cudaCDP2StreamWaitEvent");
cudaError_t cudaEventRecordWithFlags(cudaEvent_t, cudaStream_t, unsigned) asm("__cudaCDP2EventRecordWithFlags");
cudaError_t cudaMemcpyAsync(void *, const void *, size_t, cudaMemcpyKind, cudaStream_t) asm("__cudaCDP2MemcpyAsync");
cudaError_t cudaMemcpy2DAsync(void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t)
    asm("__cudaCDP2Memcpy2DAsync");
cudaError_t cudaMemsetAsync(void *, int, size_t, cudaStream_t) asm("__cudaCDP2MemsetAsync");
cudaError_t cudaMemset2DAsync(void *, size_t, int, size_t, size_t, cudaStream_t) asm("__cudaCDP2Memset2DAsync");
cudaError_t cudaMemset3DAsync(cudaPitchedPtr, int, cudaExtent, cudaStream_t) asm("__cudaCDP2Memset3DAsync");
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, const void *, int, size_t)
    asm("__cudaCDP2OccupancyMaxActiveBlocksPerMultiprocessor");

cudaGraphExec_t cudaGetCurrentGraphExec() asm("mov.u64 %0, %%current_graph_exec;");
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t) asm("cudaGraphLaunch");
void cudaGraphSetConditional(cudaGraphConditionalHandle, unsigned) asm("cudaGraphSetConditional");
cudaError_t cudaGraphKernelNodeSetEnabled(cudaGraphDeviceNode_t, bool) asm("cudaGraphKernelNodeSetEnabled");
cudaError_t cudaGraphKernelNodeSetGridDim(cudaGraphDeviceNode_t, dim3) asm("cudaGraphKernelNodeSetGridDim");
cudaError_t cudaGraphKernelNodeSetParam(cudaGraphDeviceNode_t, size_t, const void *, size_t)
    asm("cudaGraphKernelNodeSetParam");
