// The CUDA runtime API on the emulated device. All work is done before the call that asks for it returns,
// which is one of the orders that streams allow. Host threads take turns through one lock.
#pragma once
#include "emu/texture.h"
#include <cuda_runtime_api.h>

// Locks the runtime, and returns the error of a kernel that has faulted, which every later call gives too.
cudaError_t runtime_enter(void);
void runtime_leave(const cudaError_t *unused);
// Records an error for cudaGetLastError, and returns it.
cudaError_t runtime_fail(cudaError_t error);
void runtime_set_fault(cudaError_t error);

#define RUNTIME_LOCK() __attribute__((cleanup(runtime_leave), unused)) const cudaError_t fault = runtime_enter()
#define RUNTIME_ENTER()                                                                                                \
    RUNTIME_LOCK();                                                                                                    \
    if (fault) return runtime_fail(fault)

#define RUNTIME_REQUIRE(condition, error)                                                                              \
    if (!(condition)) return runtime_fail(error)

// With a default stream for each thread, the toolkit's header gives some functions a suffix.
#define RUNTIME_ALIAS(name, suffix) extern __typeof__(name) name##suffix __attribute__((alias(#name)))

// What a stream or a graph is asked to do.
typedef struct {
    enum cudaGraphNodeType type;
    union {
        struct cudaKernelNodeParams kernel;
        struct cudaMemcpy3DParms copy;
        struct cudaMemsetParams fill;
        struct cudaHostNodeParams host;
        cudaGraph_t graph;
        cudaEvent_t event;
    };
} Work;

// Does the work at once, or adds it to the graph that the stream is capturing.
cudaError_t runtime_submit(cudaStream_t stream, Work work);
cudaGraph_t runtime_captured_graph(cudaStream_t stream);
cudaError_t runtime_launch(const struct cudaKernelNodeParams *launch);
cudaError_t runtime_copy(const struct cudaMemcpy3DParms *copy);
cudaError_t runtime_fill(const struct cudaMemsetParams *fill);
Work runtime_linear_copy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);

struct cudaArray {
    EmuImage image;
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent;
    unsigned flags;
};

// Bytes that start in an allocation must end in it. Others must be the host's.
bool runtime_is_valid(const void *pointer, size_t size, bool on_device);
cudaError_t runtime_find_kernel(const void *host, EmuKernel **kernel);
// The bytes of the device variable that a host address stands for, or NULL.
void *runtime_find_symbol(const void *host, size_t *size);
size_t runtime_limit(enum cudaLimit limit);

enum { RUNTIME_MAX_BLOCKS = 32, RUNTIME_MAX_RESIDENT_THREADS = 2048, RUNTIME_SHARED_RESERVE = 1024 };
#define RUNTIME_MEMORY_BYTES (8ull << 30)
