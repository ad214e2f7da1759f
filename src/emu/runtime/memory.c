// Allocation. A memory pool is only a name: what comes from it is ordinary device memory.
#include "emu/runtime/runtime.h"
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" // streams, flags and placement hints change no result

enum { PITCH_ALIGNMENT = 512 };

static size_t bytes_free(void) {
    return RUNTIME_MEMORY_BYTES - emu_bytes_in_use(EMU_MEMORY_DEVICE) - emu_bytes_in_use(EMU_MEMORY_MANAGED);
}

static cudaError_t allocate(void **pointer, size_t size, EmuMemoryKind kind) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(pointer, cudaErrorInvalidValue);
    *pointer = size && size <= bytes_free() ? emu_allocate(size, kind) : NULL;
    RUNTIME_REQUIRE(*pointer || !size, cudaErrorMemoryAllocation);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t size) { return allocate(pointer, size, EMU_MEMORY_DEVICE); }
cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) { return cudaMalloc(pointer, size); }
cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    return allocate(pointer, size, EMU_MEMORY_MANAGED);
}
cudaError_t cudaMallocHost(void **pointer, size_t size) { return allocate(pointer, size, EMU_MEMORY_PINNED); }
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) { return cudaMallocHost(pointer, size); }

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    size_t size;
    RUNTIME_REQUIRE(pitch && width <= INT32_MAX, cudaErrorInvalidValue);
    *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    return cudaMalloc(pointer, __builtin_mul_overflow(*pitch, height, &size) ? SIZE_MAX : size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent) {
    *pointer = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFree(void *pointer) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(!pointer || emu_free(pointer, EMU_MEMORY_DEVICE) || emu_free(pointer, EMU_MEMORY_MANAGED),
                    cudaErrorInvalidValue);
    return cudaSuccess;
}

// What a graph frees must be there for each of its launches, so it stays.
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return runtime_captured_graph(stream) ? cudaSuccess : cudaFree(pointer);
}

cudaError_t cudaFreeHost(void *pointer) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(!pointer || emu_free(pointer, EMU_MEMORY_PINNED), cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(pointer && size, cudaErrorInvalidValue);
    RUNTIME_REQUIRE(emu_register(pointer, size), cudaErrorHostMemoryAlreadyRegistered);
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(emu_free(pointer, EMU_MEMORY_REGISTERED), cudaErrorHostMemoryNotRegistered);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    RUNTIME_ENTER();
    if (available) *available = bytes_free();
    if (total) *total = RUNTIME_MEMORY_BYTES;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
    RUNTIME_ENTER();
    const EmuRegion *region = emu_region_at((uintptr_t)pointer);
    enum cudaMemoryType type = !region                              ? cudaMemoryTypeUnregistered
                               : region->kind == EMU_MEMORY_MANAGED ? cudaMemoryTypeManaged
                               : region->kind == EMU_MEMORY_PINNED || region->kind == EMU_MEMORY_REGISTERED
                                   ? cudaMemoryTypeHost
                                   : cudaMemoryTypeDevice;
    *attributes = (struct cudaPointerAttributes){.type = type,
                                                 .device = region ? 0 : cudaInvalidDeviceId,
                                                 .devicePointer = region ? (void *)pointer : NULL,
                                                 .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void *)pointer};
    return cudaSuccess;
}

bool runtime_is_valid(const void *pointer, size_t size, bool on_device) {
    const EmuRegion *region = emu_region_at((uintptr_t)pointer);
    return region ? size <= region->size - ((const uint8_t *)pointer - region->start) : pointer && !on_device;
}

static cudaError_t require_on_device(const void *pointer, size_t size) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(runtime_is_valid(pointer, size, true), cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    return require_on_device(*device = host, 1);
}

#if CUDART_VERSION >= 13000
typedef struct cudaMemLocation Location;
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, Location location, unsigned flags,
                                 cudaStream_t stream) {
#else
typedef int Location;
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, Location location, cudaStream_t stream) {
#endif
    return require_on_device(pointer, size);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice, Location location) {
    return require_on_device(pointer, size);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size, unsigned flags) {
    return require_on_device(pointer, size);
}

// ---- Pools

static struct CUmemPoolHandle_st { uint64_t release_threshold; } only_pool;

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    RUNTIME_REQUIRE(device == 0, cudaErrorInvalidDevice);
    *pool = &only_pool;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) { return cudaDeviceGetDefaultMemPool(pool, device); }
cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
    return cudaDeviceGetDefaultMemPool(pool, properties->location.id);
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept) { return cudaSuccess; }
cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
    return cudaMalloc(pointer, size);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    if (attribute == cudaMemPoolAttrReleaseThreshold) memcpy(&pool->release_threshold, value, sizeof(uint64_t));
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    RUNTIME_REQUIRE(attribute == cudaMemPoolAttrReleaseThreshold, cudaErrorNotSupported);
    memcpy(value, &pool->release_threshold, sizeof(uint64_t));
    return cudaSuccess;
}

RUNTIME_ALIAS(cudaMallocAsync, _ptsz);
RUNTIME_ALIAS(cudaMallocFromPoolAsync, _ptsz);
RUNTIME_ALIAS(cudaFreeAsync, _ptsz);
RUNTIME_ALIAS(cudaMemPrefetchAsync, _ptsz);
RUNTIME_ALIAS(cudaStreamAttachMemAsync, _ptsz);
