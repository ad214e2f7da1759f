// The emulated device: its memory, modules of PTX or sm_90 machine code, and kernel launches.
// There is one device in a process, and callers take turns. The CUDA runtime API (runtime/) is built on this.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    EMU_OK,
    EMU_BAD_CONFIGURATION,
    EMU_BAD_ADDRESS,
    EMU_MISALIGNED,
    EMU_BAD_INSTRUCTION,
    EMU_DEADLOCK,
    EMU_ASSERTION,
    EMU_TRAP,
} EmuStatus;

// The limits of an H100.
enum {
    EMU_ARCHITECTURE = 90,
    EMU_LANES = 32,
    EMU_REGISTER_FILE = 64 * 1024,
    EMU_MAX_THREADS = 1024,
    EMU_MAX_BLOCK_Z = 64,
    EMU_MAX_GRID_YZ = 65535,
    EMU_DEFAULT_SHARED = 48 * 1024,
    EMU_MAX_SHARED = 227 * 1024,
    EMU_MAX_LOCAL = 512 * 1024,
    EMU_DEFAULT_STACK = 1024,
    EMU_DEFAULT_HEAP = 8 << 20,
    EMU_ALIGNMENT = 512, // of every allocation
    EMU_MULTIPROCESSORS = 2,
};

// ---- Memory. A device address is the host address of the same bytes.

typedef enum {
    EMU_MEMORY_DEVICE,
    EMU_MEMORY_MANAGED,
    EMU_MEMORY_PINNED,
    EMU_MEMORY_REGISTERED, // the host's own bytes
    EMU_MEMORY_HEAP,       // from malloc in a kernel
    EMU_MEMORY_TEXTURE,    // what a handle of a texture or a surface points to
    EMU_MEMORY_VARIABLE,
    EMU_MEMORY_CONSTANT, // kernels may only read it
} EmuMemoryKind;

typedef struct {
    uint8_t *start;
    size_t size;
    EmuMemoryKind kind;
} EmuRegion;

// Returns zeroed bytes, or NULL if there is no room.
void *emu_allocate(size_t size, EmuMemoryKind kind);
// Returns false if the bytes overlap a region.
bool emu_register(void *start, size_t size);
// Returns false unless a region of this kind starts there.
bool emu_free(void *start, EmuMemoryKind kind);
// The region that holds an address, or NULL. It is valid until the next allocation.
const EmuRegion *emu_region_at(uint64_t address);
size_t emu_bytes_in_use(EmuMemoryKind kind);
void emu_free_all(EmuMemoryKind kind);

// ---- Modules

typedef struct EmuModule EmuModule;

typedef struct {
    uint32_t offset, size;
} EmuParameter;

typedef struct {
    const char *name;
    EmuModule *module;
    EmuParameter *parameters;
    uint32_t parameter_count, parameter_bytes;
    uint32_t shared_bytes, local_bytes, registers; // PTX has no count of registers
    uint32_t architecture;
    uint32_t max_threads, max_dynamic_shared;
    void *code; // the engine's
} EmuKernel;

// Loads PTX text, a cubin or an uncompressed fatbin, which must outlive the module.
// On failure it says why on standard error and returns NULL.
EmuModule *emu_module_load(const void *image);
void emu_module_unload(EmuModule *module);
// Returns NULL if there is no such kernel, or if it cannot be decoded.
EmuKernel *emu_module_kernel(EmuModule *module, const char *name);
// Returns the bytes of a __device__ or __constant__ variable, or NULL.
void *emu_module_variable(EmuModule *module, const char *name, size_t *size);

// ---- Launches

typedef struct {
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared;
    uint32_t stack_limit; // for each thread of machine code that recurses; 0 means the default
    size_t heap_limit;    // for malloc; 0 means the default
    void **arguments;     // one pointer for each parameter
    FILE *output;         // for printf
    bool scrambles;       // shared memory starts as garbage and not as zeros
} EmuLaunch;

// Runs the kernel to its end. A fault is reported on standard error, with its kernel and thread.
EmuStatus emu_launch(EmuKernel *kernel, const EmuLaunch *launch);
