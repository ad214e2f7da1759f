// Allocation, copies and fills. The device's side of each is checked against its allocation.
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

cudaError_t cudaFree(void *pointer) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(!pointer || emu_free(pointer, EMU_MEMORY_DEVICE) || emu_free(pointer, EMU_MEMORY_MANAGED),
                    cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) { return cudaFree(pointer); }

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

// Bytes that start in an allocation must end in it. Others must be the host's.
static bool is_valid(const void *pointer, size_t size, bool on_device) {
    const EmuRegion *region = emu_region_at((uintptr_t)pointer);
    return region ? size <= region->size - ((const uint8_t *)pointer - region->start) : pointer && !on_device;
}

static cudaError_t require_on_device(const void *pointer, size_t size) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(is_valid(pointer, size, true), cudaErrorInvalidValue);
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

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (!width || !height) return cudaSuccess;
    RUNTIME_REQUIRE(width <= to_pitch && width <= from_pitch, cudaErrorInvalidPitchValue);
    bool within = kind == cudaMemcpyDeviceToDevice;
    RUNTIME_REQUIRE(is_valid(to, (height - 1) * to_pitch + width, within || kind == cudaMemcpyHostToDevice) &&
                        is_valid(from, (height - 1) * from_pitch + width, within || kind == cudaMemcpyDeviceToHost),
                    cudaErrorInvalidValue);
    for (size_t row = 0; row < height; row++)
        memmove((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemset2D(void *pointer, size_t pitch, int value, size_t width, size_t height) {
    RUNTIME_ENTER();
    if (!width || !height) return cudaSuccess;
    RUNTIME_REQUIRE(width <= pitch && is_valid(pointer, (height - 1) * pitch + width, true), cudaErrorInvalidValue);
    for (size_t row = 0; row < height; row++) memset((char *)pointer + row * pitch, value, width);
    return cudaSuccess;
}

cudaError_t cudaMemset2DAsync(void *pointer, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return cudaMemset2D(pointer, pitch, value, width, height);
}

cudaError_t cudaMemset(void *pointer, int value, size_t size) { return cudaMemset2D(pointer, size, value, size, 1); }
cudaError_t cudaMemsetAsync(void *pointer, int value, size_t size, cudaStream_t stream) {
    return cudaMemset(pointer, value, size);
}

// ---- Variables

static cudaError_t find_variable(const void *symbol, size_t offset, size_t count, void **pointer, size_t *size) {
    RUNTIME_ENTER();
    char *start = runtime_find_symbol(symbol, size);
    RUNTIME_REQUIRE(start, cudaErrorInvalidSymbol);
    RUNTIME_REQUIRE(offset <= *size && count <= *size - offset, cudaErrorInvalidValue);
    *pointer = start + offset;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    return find_variable(symbol, 0, 0, pointer, &(size_t){0});
}
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    return find_variable(symbol, 0, 0, &(void *){0}, size);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
    void *to;
    cudaError_t error = find_variable(symbol, offset, size, &to, &(size_t){0});
    return error ? error : cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind) {
    void *from;
    cudaError_t error = find_variable(symbol, offset, size, &from, &(size_t){0});
    return error ? error : cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpyToSymbol(symbol, from, size, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpyFromSymbol(to, symbol, size, offset, kind);
}

#define WITH_THREAD_STREAM(name)                                                                                       \
    RUNTIME_ALIAS(name, _ptds);                                                                                        \
    RUNTIME_ALIAS(name##Async, _ptsz)
WITH_THREAD_STREAM(cudaMemcpy);
WITH_THREAD_STREAM(cudaMemcpy2D);
WITH_THREAD_STREAM(cudaMemset);
WITH_THREAD_STREAM(cudaMemset2D);
WITH_THREAD_STREAM(cudaMemcpyToSymbol);
WITH_THREAD_STREAM(cudaMemcpyFromSymbol);
RUNTIME_ALIAS(cudaMallocAsync, _ptsz);
RUNTIME_ALIAS(cudaFreeAsync, _ptsz);
RUNTIME_ALIAS(cudaMemPrefetchAsync, _ptsz);
