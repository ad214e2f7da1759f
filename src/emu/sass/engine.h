// The engine for sm_90 machine code. Every instruction completes before the next one starts: timing is the hazard
// checker's subject. Convergence is as weak as the hardware's: lanes meet only where the code makes them.
#pragma once
#include "emu/matrix.h"
#include "sass/check/decode.h"

// Code and the driver's functions have addresses, which no data has.
#define CODE_WINDOW UINT64_C(0x800300000000)
#define SERVICE_WINDOW UINT64_C(0x800400000000)
enum { BANKS = 18, CONVERGENCE_BARRIERS = 16 };

typedef struct {
    uint8_t *bytes;
    size_t size;
} Bytes;

typedef struct {
    EmuKernel base;
    WordInst *code;
    uint32_t code_count, barrier_count;
    Bytes banks[BANKS];
} Kernel;

typedef enum { READY, AT_BSYNC, AT_WARPSYNC, YIELDED } GroupState;

typedef struct {
    EmuMask mask;
    uint32_t at; // the index of the instruction that it waits at, or runs next
    GroupState state;
} Group;

typedef struct {
    EmuWarp base;
    const Kernel *kernel;
    const WordInst *current;
    Group groups[EMU_LANES]; // the last one that is ready runs
    uint32_t group_count;
    bool offered_to_yield, turn_is_over;
    bool needs_all_votes;                      // the last reduction at a barrier was an `and`
    EmuMask convergence[CONVERGENCE_BARRIERS]; // the lanes that each barrier waits for
    EmuMask due[CONVERGENCE_BARRIERS];         // those between its BSSY and their BSYNC or BREAK, late ones too
    const WordInst *opened_by[CONVERGENCE_BARRIERS];
    EmuMask members[EMU_LANES]; // of the WARPSYNC that each lane waits at
    bool is_scattered;          // groups have taken turns, so two regions may rightly be open on one barrier
    EmuMask exclusive;          // the lanes whose WARPSYNC lets no others go with their members
    uint32_t resume[EMU_LANES]; // after a collective section
    EmuMask predicates[SASS_PT + 1], uniform_predicates[SASS_PT + 1];
    uint32_t uniforms[SASS_URZ + 1];
    uint32_t registers[SASS_RZ + 1][EMU_LANES];
} Warp;

typedef uint64_t Values[EMU_LANES];
typedef void Handler(Warp *warp, const WordInst *inst, EmuMask mask);

// ---- Operands (operands.c)

// An operand's bits, up to 64 of them, with no negation applied.
void emu_sass_read(Warp *warp, const WordOperand *operand, Values values);
void emu_sass_write(Warp *warp, const WordOperand *operand, EmuMask mask, const Values values);
void emu_sass_fill(Warp *warp, const WordOperand *operand, EmuMask mask, uint64_t value);
EmuMask emu_sass_test(const Warp *warp, const WordOperand *predicate);
void emu_sass_set(Warp *warp, const WordOperand *predicate, EmuMask mask, EmuMask values);
// `width` registers of a group, starting with its register `first`.
WordOperand emu_sass_slice(WordOperand operand, uint32_t first, uint32_t width);
// Each register of the fragment takes `step` of the operand's.
void emu_sass_read_fragment(Warp *warp, WordOperand operand, uint32_t step, EmuFragment *fragment);
void emu_sass_write_fragment(Warp *warp, WordOperand operand, uint32_t step, const EmuFragment *fragment);
uint64_t emu_sass_constant(const Warp *warp, uint32_t bank, uint32_t offset, uint32_t size);
_Noreturn void emu_sass_refuse(Warp *warp, EmuMask mask, const char *problem);

// ---- Operations on each lane by itself

typedef struct {
    uint64_t a, b, c;
    bool x, y, z;
} Sources;

typedef struct {
    uint64_t d;
    bool p, q;
} Results;

typedef Results Operation(const WordInst *inst, Sources in);

static inline void run_lanewise(Warp *warp, const WordInst *shared, EmuMask mask, Operation *operation) {
    Values a, b, c, d;
    emu_sass_read(warp, &shared->a, a);
    emu_sass_read(warp, &shared->b, b);
    emu_sass_read(warp, &shared->c, c);
    EmuMask x = emu_sass_test(warp, &shared->x), y = emu_sass_test(warp, &shared->y);
    EmuMask z = emu_sass_test(warp, &shared->z), p = 0, q = 0;
    if (shared->pipe == PIPE_UNIFORM) mask &= -mask;
    const WordInst inst = *shared; // so that its fields are decoded outside the loop
    emu_for_each_lane(lane, mask) {
        Results results =
            operation(&inst, (Sources){a[lane], b[lane], c[lane], x >> lane & 1, y >> lane & 1, z >> lane & 1});
        d[lane] = results.d;
        p |= (EmuMask)results.p << lane;
        q |= (EmuMask)results.q << lane;
    }
    emu_sass_write(warp, &shared->d, mask, d);
    emu_sass_set(warp, &shared->p, mask, p);
    emu_sass_set(warp, &shared->q, mask, q);
}

// Defines the handler NAME. The body that follows computes one lane, and is inlined into the loop over them.
#define OPERATION(name)                                                                                                \
    static Operation name##_in_lane;                                                                                   \
    __attribute__((flatten)) static void name(Warp *warp, const WordInst *inst, EmuMask mask) {                        \
        run_lanewise(warp, inst, mask, name##_in_lane);                                                                \
    }                                                                                                                  \
    static inline Results name##_in_lane(__attribute__((unused)) const WordInst *inst, Sources in)

// How a comparison's outcome is joined with a predicate.
static inline bool joined(unsigned how, bool outcome, bool other) {
    return how == 0 ? outcome && other : how == 1 ? outcome || other : outcome != other;
}

// What each op does, by kind. An op is in one of these tables.
extern Handler *const emu_sass_integer_ops[WORD_OP_COUNT], *const emu_sass_real_ops[WORD_OP_COUNT];
extern Handler *const emu_sass_access_ops[WORD_OP_COUNT], *const emu_sass_warp_ops[WORD_OP_COUNT];

// ---- Control (control.c) and modules (load.c)

void emu_sass_begin_warp(EmuWarp *base);
EmuProgress emu_sass_run(EmuWarp *base);
// The driver's function at an address, or NULL.
const EmuService *emu_sass_service_at(const EmuModule *base, uint64_t address);
