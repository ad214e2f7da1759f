// What the two engines share: grids, blocks and warps, address spaces, barriers, faults and device services.
// An engine (ptx/ or sass/) adds registers and control flow to a warp, and runs it for a slice at a time.
#pragma once
#include "emu/emu.h"
#include <setjmp.h>

typedef uint32_t EmuMask; // a bit for each lane
#define EMU_ALL_LANES 0xffffffffu
#define emu_for_each_lane(lane, mask)                                                                                  \
    for (uint32_t lane##_rest = (mask), lane; lane##_rest && (lane = __builtin_ctz(lane##_rest), true);                \
         lane##_rest &= lane##_rest - 1)

// For a function whose loops over the lanes gain from wide vectors: the loader picks the version that the CPU can run.
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define EMU_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define EMU_VECTORIZED
#endif

// Generic addresses of shared and local memory lie above all that the host uses.
#define EMU_SHARED_WINDOW 0x800100000000ull
#define EMU_LOCAL_WINDOW 0x800200000000ull
enum {
    EMU_SHARED_START = 0x400, // the first shared address that a kernel owns
    EMU_STACK_TOP = 0xfffdc0, // stacks grow down from this local address
    EMU_BARRIERS = 16,
    EMU_UNSET_BYTE = 0xcd, // fills registers, so that reading them too early shows
};

typedef enum { EMU_GENERIC, EMU_GLOBAL, EMU_SHARED, EMU_LOCAL } EmuSpace;
typedef enum { EMU_READ, EMU_WRITE } EmuAccess;

typedef enum {
    EMU_WARP_DONE,
    EMU_WARP_AT_BARRIER,
    EMU_WARP_POLLING, // its turn is over; it may be waiting for another warp's store
} EmuProgress;

typedef struct EmuGrid EmuGrid;
typedef struct EmuBlock EmuBlock;
typedef struct EmuWarp EmuWarp;

typedef struct {
    size_t warp_size; // of the engine's own struct, which starts with an EmuWarp
    EmuKernel *(*kernel)(EmuModule *module, const char *name);
    void *(*variable)(EmuModule *module, const char *name, size_t *size);
    void (*unload)(EmuModule *module);
    void (*begin_grid)(EmuGrid *grid);
    void (*begin_warp)(EmuWarp *warp); // the struct may hold what an earlier warp left
    EmuProgress (*run)(EmuWarp *warp);
    void (*release_warp)(EmuWarp *warp);
    void (*print_position)(const EmuWarp *warp, FILE *stream);
} EmuEngine;

struct EmuModule {
    const EmuEngine *engine;
};

struct EmuGrid {
    EmuKernel *kernel;
    const EmuLaunch *launch;
    uint8_t *parameters;
    uint32_t threads, shared_bytes; // of one block
    uint64_t clock;
    void *workspace; // what a cooperative grid synchronizes on
    EmuBlock *resident;
    EmuWarp *spare_warps;
    EmuStatus status;
    jmp_buf fault;
};

typedef struct {
    uint32_t arrived, expected; // threads, by whole warps; 0 expected means the whole block
    uint32_t voters, votes;
} EmuBarrier;

struct EmuBlock {
    EmuBlock *next;
    uint32_t index[3];
    uint32_t warps_started, warps_left;
    EmuWarp *warps[EMU_MAX_THREADS / EMU_LANES];
    EmuBarrier barriers[EMU_BARRIERS];
    _Alignas(16) uint8_t shared[];
};

struct EmuWarp {
    EmuGrid *grid;
    EmuBlock *block;
    EmuWarp *next_spare;
    uint32_t index;
    EmuMask live;
    int barrier;            // the one that it waits at, or -1
    uint32_t voters, votes; // at the barrier that it last left
    bool polled;            // it read memory in a way that can see another thread's store
    uint32_t turn;          // how much of its turn is spent
    uint8_t *stacks;        // stack_size bytes for each lane
    uint32_t stack_size;
    uint32_t stack_floor[EMU_LANES]; // the lowest local address that each lane may touch
};

EmuModule *emu_ptx_load(const char *text);
EmuModule *emu_sass_load(const uint8_t *cubin);

// The emulator's own memory. Running out of it ends the process.
void *emu_resize(void *block, size_t count, size_t size);
void *emu_new(size_t count, size_t size);
void *emu_allocate_static(size_t size, EmuMemoryKind kind);

uint32_t emu_thread_index(const EmuWarp *warp, uint32_t lane, int axis);
// Reports what a thread did wrong and ends the launch.
_Noreturn void emu_fault(EmuWarp *warp, uint32_t lane, EmuStatus status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
_Noreturn void emu_stop(EmuGrid *grid, EmuStatus status);

// Counts a backward branch, and says whether the lanes that took it should now give way to others.
// Those that poll memory do so early, since they may be waiting for a lock or a flag.
static inline bool emu_turn_is_over(EmuWarp *warp) {
    enum { TURN = 1 << 16, POLLS_PER_TURN = 64 };
    warp->turn += warp->polled ? TURN / POLLS_PER_TURN : 1;
    warp->polled = false;
    bool over = warp->turn >= TURN;
    if (over) warp->turn = 0;
    return over;
}

// The whole warp arrives at a barrier, and `votes` of its lanes say yes. With `wait` it sleeps until the rest have
// come.
void emu_arrive(EmuWarp *warp, uint32_t index, uint32_t expected, uint32_t votes, bool wait);

// Makes room for stacks that reach `depth` bytes below the top.
void emu_reserve_stack(EmuWarp *warp, uint32_t lane, uint64_t depth);
// Checks each lane's access of `size` bytes, a power of two, and finds where the host keeps them.
void emu_locate(EmuWarp *warp, EmuMask mask, EmuSpace space, EmuAccess access, uint32_t size,
                const uint64_t addresses[EMU_LANES], uint8_t *hosts[EMU_LANES]);
uint8_t *emu_locate_one(EmuWarp *warp, uint32_t lane, EmuSpace space, EmuAccess access, uint32_t size,
                        uint64_t address);
EmuSpace emu_space_of(uint64_t generic);

// An atomic on a byte or a half works on the word around it, so a variable owns all of its last word.
static inline size_t emu_whole_words(size_t bytes) { return (bytes + 3) / 4 * 4; }

static inline bool emu_is_shared(const EmuWarp *warp, const uint8_t *host) {
    return (uintptr_t)host - (uintptr_t)warp->block->shared < warp->grid->shared_bytes;
}

// The functions that the driver gives to every module.
enum { EMU_SERVICE_ARGUMENTS = 5 };
typedef struct {
    const char *name;
    const char *argument_sizes; // a digit for each, in bytes
    uint64_t (*call)(EmuWarp *warp, uint32_t lane, const uint64_t *arguments);
} EmuService;
const EmuService *emu_find_service(const char *name);

static inline uint32_t emu_default_dynamic_shared(const EmuKernel *kernel) {
    return kernel->shared_bytes < EMU_DEFAULT_SHARED ? EMU_DEFAULT_SHARED - kernel->shared_bytes : 0;
}

// Time passes with the work done, never by the host's clock. Reading it takes long, so that timed waits end soon.
static inline uint64_t emu_clock(EmuGrid *grid) { return grid->clock += 64; }
