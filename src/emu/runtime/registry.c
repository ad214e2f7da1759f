// The images, kernels and variables that a program registers as it starts, and the launches of its kernels.
// An image is loaded when one of its names is first used.
#include "emu/machine.h"
#include "emu/runtime/runtime.h"
#include <stdlib.h>
#include <string.h>

typedef struct Symbol {
    struct Symbol *next;
    const void *host;
    const char *name;
    void **managed; // where the host keeps its pointer to a managed variable
} Symbol;

typedef struct Image {
    struct Image *next;
    const void *bytes;
    EmuModule *module;
    bool is_broken;
    Symbol *symbols;
} Image;

typedef struct {
    uint32_t magic, version;
    const void *fatbin;
} Wrapper;

typedef struct Configuration {
    struct Configuration *outer; // an argument of a launch may itself launch
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
} Configuration;

static Image *images;
static _Thread_local Configuration *configuration;

static EmuModule *module_of(Image *image) {
    if (!image->module && !image->is_broken) image->is_broken = !(image->module = emu_module_load(image->bytes));
    return image->module;
}

static const Symbol *find(const void *host, EmuModule **module) {
    for (Image *image = images; image; image = image->next)
        for (const Symbol *symbol = image->symbols; symbol; symbol = symbol->next)
            if (symbol->host == host || (symbol->managed && *symbol->managed == host))
                return *module = module_of(image), symbol;
    return NULL;
}

void *runtime_find_symbol(const void *host, size_t *size) {
    EmuModule *module = NULL;
    const Symbol *symbol = find(host, &module);
    return module ? emu_module_variable(module, symbol->name, size) : NULL;
}

cudaError_t runtime_find_kernel(const void *host, EmuKernel **kernel) {
    EmuModule *module;
    const Symbol *symbol = find(host, &module);
    RUNTIME_REQUIRE(symbol, cudaErrorInvalidDeviceFunction);
    RUNTIME_REQUIRE(module, cudaErrorNoKernelImageForDevice);
    RUNTIME_REQUIRE(*kernel = emu_module_kernel(module, symbol->name), cudaErrorInvalidDeviceFunction);
    return cudaSuccess;
}

// ---- Registration

void **__cudaRegisterFatBinary(const Wrapper *wrapper) {
    RUNTIME_LOCK();
    Image *image = emu_new(1, sizeof *image);
    *image = (Image){images, wrapper->fatbin};
    images = image;
    return (void **)image;
}

void __cudaRegisterFatBinaryEnd(void **handle) { (void)handle; }

void __cudaUnregisterFatBinary(void **handle) {
    RUNTIME_LOCK();
    Image *image = (Image *)handle, **link = &images;
    while (*link != image) link = &(*link)->next;
    *link = image->next;
    if (image->module) emu_module_unload(image->module);
    for (Symbol *symbol; (symbol = image->symbols); free(symbol)) image->symbols = symbol->next;
    free(image);
}

static Symbol *add_symbol(void **handle, const void *host, const char *name) {
    RUNTIME_LOCK();
    Image *image = (Image *)handle;
    Symbol *symbol = emu_new(1, sizeof *symbol);
    *symbol = (Symbol){image->symbols, host, name};
    return image->symbols = symbol;
}

// The arguments that follow the name say nothing that the image does not.
void __cudaRegisterFunction(void **handle, const void *host, const char *unused, const char *name) {
    (void)unused;
    add_symbol(handle, host, name);
}

void __cudaRegisterVar(void **handle, const void *host, const char *unused, const char *name) {
    __cudaRegisterFunction(handle, host, unused, name);
}

void __cudaRegisterManagedVar(void **handle, void **pointer, const char *unused, const char *name) {
    (void)unused;
    add_symbol(handle, (void *)pointer, name)->managed = pointer;
}

char __cudaInitModule(void **handle) {
    RUNTIME_LOCK();
    Image *image = (Image *)handle;
    if (!module_of(image)) return 0;
    size_t size;
    for (Symbol *symbol = image->symbols; symbol; symbol = symbol->next)
        if (symbol->managed) *symbol->managed = emu_module_variable(image->module, symbol->name, &size);
    return 1;
}

cudaError_t cudaDeviceReset(void) {
    RUNTIME_LOCK();
    for (Image *image = images; image; image = image->next) {
        if (!image->module) continue;
        emu_module_unload(image->module);
        image->module = NULL;
        __cudaInitModule((void **)image);
    }
    for (EmuMemoryKind kind = EMU_MEMORY_DEVICE; kind <= EMU_MEMORY_TEXTURE; kind++) emu_free_all(kind);
    runtime_set_fault(cudaSuccess);
    return cudaSuccess;
}

// ---- Launches

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    Configuration *pushed = emu_new(1, sizeof *pushed);
    *pushed = (Configuration){configuration, grid, block, shared, stream};
    configuration = pushed;
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, cudaStream_t *stream) {
    RUNTIME_REQUIRE(configuration, cudaErrorMissingConfiguration);
    Configuration popped = *configuration;
    free(configuration);
    configuration = popped.outer;
    *grid = popped.grid, *block = popped.block, *shared = popped.shared, *stream = popped.stream;
    return cudaSuccess;
}

cudaError_t runtime_launch(const struct cudaKernelNodeParams *launch) {
    static const cudaError_t faults[] = {[EMU_BAD_ADDRESS] = cudaErrorIllegalAddress,
                                         [EMU_MISALIGNED] = cudaErrorMisalignedAddress,
                                         [EMU_BAD_INSTRUCTION] = cudaErrorIllegalInstruction,
                                         [EMU_DEADLOCK] = cudaErrorLaunchTimeout,
                                         [EMU_ASSERTION] = cudaErrorAssert,
                                         [EMU_TRAP] = cudaErrorLaunchFailure};
    RUNTIME_ENTER();
    dim3 grid = launch->gridDim, block = launch->blockDim;
    EmuKernel *kernel;
    cudaError_t error = runtime_find_kernel(launch->func, &kernel);
    if (error) return error;
    RUNTIME_REQUIRE(launch->kernelParams || !kernel->parameter_count, cudaErrorInvalidValue);
    EmuStatus status = emu_launch(kernel, &(EmuLaunch){.grid = {grid.x, grid.y, grid.z},
                                                       .block = {block.x, block.y, block.z},
                                                       .dynamic_shared = launch->sharedMemBytes,
                                                       .stack_limit = runtime_limit(cudaLimitStackSize),
                                                       .heap_limit = runtime_limit(cudaLimitMallocHeapSize),
                                                       .arguments = launch->kernelParams,
                                                       .output = stdout});
    RUNTIME_REQUIRE(status != EMU_BAD_CONFIGURATION, cudaErrorInvalidValue);
    if (status) runtime_set_fault(faults[status]);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *func, dim3 grid, dim3 block, void **args, size_t shared, cudaStream_t stream) {
    RUNTIME_REQUIRE(shared <= EMU_MAX_SHARED, cudaErrorInvalidValue);
    return runtime_submit(stream, (Work){cudaGraphNodeTypeKernel, .kernel = {(void *)func, grid, block, shared, args}});
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args) {
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        bool is_cluster = config->attrs[i].id == cudaLaunchAttributeClusterDimension;
        RUNTIME_REQUIRE(!is_cluster || value->clusterDim.x * value->clusterDim.y * value->clusterDim.z <= 1,
                        cudaErrorNotSupported);
    }
    return cudaLaunchKernel(func, config->gridDim, config->blockDim, args, config->dynamicSmemBytes, config->stream);
}

// A kernel's handle is its host address.
cudaError_t __cudaGetKernel(cudaKernel_t *handle, const void *func) {
    *handle = (cudaKernel_t)func;
    return cudaSuccess;
}

#define SAME_AS(name, other) extern __typeof__(other) name __attribute__((alias(#other)))
SAME_AS(cudaGetKernel, __cudaGetKernel);
SAME_AS(__cudaLaunchKernel, cudaLaunchKernel);
SAME_AS(__cudaLaunchKernel_ptsz, cudaLaunchKernel);
SAME_AS(cudaLaunchCooperativeKernel, cudaLaunchKernel);
SAME_AS(cudaLaunchCooperativeKernel_ptsz, cudaLaunchKernel);
RUNTIME_ALIAS(cudaLaunchKernel, _ptsz);
RUNTIME_ALIAS(cudaLaunchKernelExC, _ptsz);

// ---- Attributes of kernels

#define FIND_KERNEL(func)                                                                                              \
    RUNTIME_ENTER();                                                                                                   \
    EmuKernel *kernel;                                                                                                 \
    if (runtime_find_kernel(func, &kernel)) return cudaPeekAtLastError()

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
    FIND_KERNEL(func);
    *attr = (struct cudaFuncAttributes){.sharedSizeBytes = kernel->shared_bytes,
                                        .localSizeBytes = kernel->local_bytes,
                                        .maxThreadsPerBlock = (int)kernel->max_threads,
                                        .numRegs = (int)kernel->registers,
                                        .ptxVersion = (int)kernel->architecture,
                                        .binaryVersion = EMU_ARCHITECTURE,
                                        .maxDynamicSharedSizeBytes = (int)kernel->max_dynamic_shared,
                                        .preferredShmemCarveout = -1};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value) {
    FIND_KERNEL(func);
    if (attr != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    RUNTIME_REQUIRE(value >= 0 && value + kernel->shared_bytes <= EMU_MAX_SHARED, cudaErrorInvalidValue);
    kernel->max_dynamic_shared = value;
    return cudaSuccess;
}

cudaError_t cudaFuncGetName(const char **name, const void *func) {
    FIND_KERNEL(func);
    *name = kernel->name;
    return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void *func, enum cudaFuncCache config) {
    (void)config;
    FIND_KERNEL(func);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *func, int threads, size_t shared) {
    FIND_KERNEL(func);
    RUNTIME_REQUIRE(threads > 0, cudaErrorInvalidValue);
    size_t warps = ((size_t)threads + EMU_LANES - 1) / EMU_LANES, registers = (kernel->registers + 7) / 8 * 8;
    size_t bounds[] = {RUNTIME_MAX_RESIDENT_THREADS / EMU_LANES / warps,
                       (EMU_MAX_SHARED + RUNTIME_SHARED_RESERVE) /
                           (kernel->shared_bytes + shared + RUNTIME_SHARED_RESERVE),
                       registers ? EMU_REGISTER_FILE / EMU_LANES / registers / warps : RUNTIME_MAX_BLOCKS};
    *blocks = (uint32_t)threads <= kernel->max_threads && shared <= kernel->max_dynamic_shared ? RUNTIME_MAX_BLOCKS : 0;
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++)
        if (bounds[i] < (size_t)*blocks) *blocks = (int)bounds[i];
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *func, int threads,
                                                                   size_t shared, unsigned flags) {
    (void)flags;
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, func, threads, shared);
}
