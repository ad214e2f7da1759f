// The one device: an H100 with few multiprocessors, so that programs which size their grids by it stay small.
#include "emu/runtime/runtime.h"
#include <stddef.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" // there is nothing to choose or to tune

static const struct cudaDeviceProp properties = {
    .name = "Brisk CPU emulator",
    .totalGlobalMem = RUNTIME_MEMORY_BYTES,
    .sharedMemPerBlock = EMU_DEFAULT_SHARED,
    .sharedMemPerBlockOptin = EMU_MAX_SHARED,
    .sharedMemPerMultiprocessor = EMU_MAX_SHARED + RUNTIME_SHARED_RESERVE,
    .reservedSharedMemPerBlock = RUNTIME_SHARED_RESERVE,
    .regsPerBlock = EMU_REGISTER_FILE,
    .regsPerMultiprocessor = EMU_REGISTER_FILE,
    .warpSize = EMU_LANES,
    .memPitch = INT32_MAX,
    .maxThreadsPerBlock = EMU_MAX_THREADS,
    .maxThreadsDim = {EMU_MAX_THREADS, EMU_MAX_THREADS, EMU_MAX_BLOCK_Z},
    .maxGridSize = {INT32_MAX, EMU_MAX_GRID_YZ, EMU_MAX_GRID_YZ},
    .totalConstMem = 64 << 10,
    .major = EMU_ARCHITECTURE / 10,
    .minor = EMU_ARCHITECTURE % 10,
    .textureAlignment = EMU_ALIGNMENT,
    .texturePitchAlignment = 32,
    .maxTexture1D = 131072,
    .maxTexture2D = {131072, 65536},
    .maxTexture3D = {16384, 16384, 16384},
    .multiProcessorCount = EMU_MULTIPROCESSORS,
    .maxThreadsPerMultiProcessor = RUNTIME_MAX_RESIDENT_THREADS,
    .maxBlocksPerMultiProcessor = RUNTIME_MAX_BLOCKS,
    .memoryBusWidth = 5120,
    .l2CacheSize = 50 << 20,
    .asyncEngineCount = 1,
    .canMapHostMemory = 1,
    .concurrentKernels = 1,
    .unifiedAddressing = 1,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .cooperativeLaunch = 1,
    .hostRegisterSupported = 1,
    .memoryPoolsSupported = 1,
};

#define REQUIRE_DEVICE(device) RUNTIME_REQUIRE((device) == 0, cudaErrorInvalidDevice)

static cudaError_t answer(int *where, int value) {
    RUNTIME_REQUIRE(where, cudaErrorInvalidValue);
    *where = value;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    REQUIRE_DEVICE(device);
    RUNTIME_REQUIRE(prop, cudaErrorInvalidValue);
    *prop = properties;
    return cudaSuccess;
}

// The attribute of a feature that the device lacks is 0.
static size_t attribute(enum cudaDeviceAttr attr) {
    switch (attr) {
    case cudaDevAttrMaxThreadsPerBlock: return properties.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX ... cudaDevAttrMaxBlockDimZ:
        return properties.maxThreadsDim[attr - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX ... cudaDevAttrMaxGridDimZ:
        return properties.maxGridSize[attr - cudaDevAttrMaxGridDimX];
    case cudaDevAttrMaxSharedMemoryPerBlock: return properties.sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return properties.sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return properties.sharedMemPerMultiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return properties.reservedSharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return properties.totalConstMem;
    case cudaDevAttrWarpSize: return properties.warpSize;
    case cudaDevAttrMaxPitch: return properties.memPitch;
    case cudaDevAttrMaxRegistersPerBlock: return properties.regsPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return properties.regsPerMultiprocessor;
    case cudaDevAttrTextureAlignment: return properties.textureAlignment;
    case cudaDevAttrMultiProcessorCount: return properties.multiProcessorCount;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return properties.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return properties.maxBlocksPerMultiProcessor;
    case cudaDevAttrComputeCapabilityMajor: return properties.major;
    case cudaDevAttrComputeCapabilityMinor: return properties.minor;
    case cudaDevAttrGlobalMemoryBusWidth: return properties.memoryBusWidth;
    case cudaDevAttrL2CacheSize: return properties.l2CacheSize;
    case cudaDevAttrAsyncEngineCount: return properties.asyncEngineCount;
    case cudaDevAttrCanMapHostMemory: return properties.canMapHostMemory;
    case cudaDevAttrConcurrentKernels: return properties.concurrentKernels;
    case cudaDevAttrUnifiedAddressing: return properties.unifiedAddressing;
    case cudaDevAttrManagedMemory: return properties.managedMemory;
    case cudaDevAttrConcurrentManagedAccess: return properties.concurrentManagedAccess;
    case cudaDevAttrCooperativeLaunch: return properties.cooperativeLaunch;
    case cudaDevAttrHostRegisterSupported: return properties.hostRegisterSupported;
    case cudaDevAttrMemoryPoolsSupported: return properties.memoryPoolsSupported;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate: return 1000000; // kHz
    default: return 0;
    }
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    REQUIRE_DEVICE(device);
    RUNTIME_REQUIRE(attr > 0 && attr < cudaDevAttrMax, cudaErrorInvalidValue);
    return answer(value, (int)attribute(attr));
}

cudaError_t cudaSetDevice(int device) {
    REQUIRE_DEVICE(device);
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) { return answer(device, 0); }
cudaError_t cudaGetDeviceCount(int *count) { return answer(count, 1); }
cudaError_t cudaDriverGetVersion(int *version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int *version) { return answer(version, CUDART_VERSION); }

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) { return answer(device, 0); }
cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) { return cudaSetDevice(device); }
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) { return runtime_fail(cudaErrorInvalidDevice); }
cudaError_t cudaDeviceDisablePeerAccess(int peer) { return runtime_fail(cudaErrorInvalidDevice); }

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    REQUIRE_DEVICE(device | peer);
    return answer(can, 0);
}

cudaError_t cudaDeviceSynchronize(void) {
    RUNTIME_ENTER();
    fflush(stdout);
    return cudaSuccess;
}

// These tune what the emulator does not have.
static unsigned device_flags;
static enum cudaFuncCache cache_config;
cudaError_t cudaSetDeviceFlags(unsigned flags) { return device_flags = flags, cudaSuccess; }
cudaError_t cudaGetDeviceFlags(unsigned *flags) { return *flags = device_flags | cudaDeviceMapHost, cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config) { return cache_config = config, cudaSuccess; }
cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config) { return *config = cache_config, cudaSuccess; }
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config) { return cudaSuccess; }
cudaError_t cudaFuncSetSharedMemConfig(const void *func, enum cudaSharedMemConfig config) { return cudaSuccess; }
cudaError_t cudaCtxResetPersistingL2Cache(void) { return cudaSuccess; }
cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
cudaError_t cudaProfilerStop(void) { return cudaSuccess; }

static size_t limits[] = {[cudaLimitStackSize] = EMU_DEFAULT_STACK,     [cudaLimitPrintfFifoSize] = 1 << 20,
                          [cudaLimitMallocHeapSize] = EMU_DEFAULT_HEAP, [cudaLimitDevRuntimePendingLaunchCount] = 2048,
                          [cudaLimitMaxL2FetchGranularity] = 64,        [cudaLimitPersistingL2CacheSize] = 0};

size_t runtime_limit(enum cudaLimit limit) { return limits[limit]; }

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(limit < sizeof limits / sizeof *limits, cudaErrorUnsupportedLimit);
    RUNTIME_REQUIRE(limit != cudaLimitStackSize || value <= EMU_MAX_LOCAL, cudaErrorInvalidValue);
    limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(limit < sizeof limits / sizeof *limits, cudaErrorUnsupportedLimit);
    *value = limits[limit];
    return cudaSuccess;
}
