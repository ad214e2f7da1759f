// The PTX engine. A function is decoded once into steps; a step runs for many lanes of a warp at a time.
// A register is a row of 64-bit cells, one for each lane, whose bits beyond the register's width mean nothing.
#pragma once
#include "emu/matrix.h"
#include "ptx/syntax.h"

typedef uint64_t Row[EMU_LANES];
// A row of the current frame, or the complement of the index of a constant row.
typedef int32_t Slot;

// The rows that every frame starts with.
enum { SLOT_STACK, SLOT_CARRY, SLOT_CALL, SLOT_CALLER_FRAME, SLOT_CALLER_FLOOR, FIRST_REGISTER_SLOT };
enum { MIN_OPERANDS = 6 }; // a step's list is padded to this length

typedef struct Step Step;
typedef struct Warp Warp;
typedef struct Routine Routine;
typedef void Handler(Warp *warp, const Step *step, EmuMask mask);
typedef uint64_t Operation(const Step *step, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

// An argument or a result of a call.
typedef struct {
    bool on_stack;
    int32_t at; // a Slot, or an offset from the frame's stack pointer
    uint32_t size;
} Place;
typedef Array(Place) Places;

typedef struct {
    const Routine *caller;
    Places arguments, results;
} CallSite;

struct Step {
    Handler *run;
    Slot *operands; // results first
    Slot guard;     // 0: none
    bool guard_negated;
    bool moves_lanes; // `run` says where its lanes go next
    bool is_signed;
    uint8_t width; // in bits, of what it works on
    EmuMode mode;
    uint8_t variant; // the handler's to define
    uint8_t result_count, operand_count;
    uint32_t order; // the lanes at the lowest go first
    union {
        Operation *compute;
        Handler *finish; // a collective's, once its lanes have met
        const Step *target;
        const Step **targets;
        const CallSite *site;
        const Routine *routine; // that a return leaves
        const char *problem;
    };
    union {
        struct {
            uint8_t width;
            bool is_signed;
            EmuMode mode;
        } source; // of a conversion
        struct {
            int64_t offset;
            uint8_t space;      // EmuSpace
            bool is_short;      // the address register has 32 bits
            bool in_parameters; // of the kernel
            bool in_constants;
            bool polls, is_real; // of atomics
        } access;
        uint32_t target_count;
    };
    const EmuProduct *product;
    const PtxInstruction *instruction;
};

struct Routine {
    PtxFunction *function;
    const EmuService *service;
    Step *steps; // NULL until it is decoded
    uint32_t rows, stack_bytes, stack_alignment;
    Places parameters, results;
    IndexArray mentioned_functions;
    Array(PtxVariable *) shared_variables;
    bool calls_indirectly, has_address;
    EmuKernel *kernel;
    const void *visitor;
};

typedef struct {
    uint64_t address; // in its own space; on the stack, from the frame's stack pointer
    uint8_t *host;    // of a global or constant variable
    Slot row;         // a constant row that holds a shared variable's address in the running kernel
    const void *visitor;
} Storage;

typedef struct {
    EmuModule base;
    Options options;
    Context *context;
    const char *text;
    PtxModule *syntax;
    Routine *routines;
    Storage *storage;     // by PtxVariable.index
    PtxVariable reserved; // the shared memory that the driver sets aside for cooperative groups
    uint8_t *constant_bank;
    Array(Row) constants;
    Map constant_slots, routine_names, variable_names;
    uint32_t step_count;
} Module;

// Lanes that are at the same step of the same frame.
typedef struct {
    EmuMask mask;
    bool waits; // at a collective, for the other members
    uint32_t frame;
    const Step *step;
} Group;

struct Warp {
    EmuWarp base;
    const Module *module;
    Row *rows, *frame, *constants;
    uint32_t row_capacity;
    const Step *current;
    Group groups[EMU_LANES];
    uint32_t group_count;
    EmuMask deferred; // lanes whose turn is over
    // What each lane brought to the collective that it waits at, and the lanes that have just met.
    EmuMask members[EMU_LANES], met;
    Row offered;
};

static inline uint64_t *slot_row(const Warp *warp, Slot slot) {
    return slot >= 0 ? warp->frame[slot] : warp->constants[~slot];
}

static inline uint64_t *operand_row(const Warp *warp, const Step *step, uint32_t index) {
    return slot_row(warp, step->operands[index]);
}

static inline uint64_t function_address(const PtxFunction *function) { return (function->index + 1ull) << 4; }

// ---- Control (control.c)

void emu_ptx_begin_warp(EmuWarp *base);
EmuProgress emu_ptx_run(EmuWarp *base);
Handler emu_ptx_branch, emu_ptx_branch_indexed, emu_ptx_call, emu_ptx_return, emu_ptx_exit;
// The handler of every collective. Its last two operands are what a lane offers and the mask of members.
Handler emu_ptx_meet;

// ---- Decoding (decode.c)

typedef struct {
    Module *module;
    Routine *routine;
    const PtxInstruction *instruction;
    Slot *register_slots;
    Slot first_temporary, next_temporary;
    Array(Step) steps;
    Array(Slot) operands; // of the step being built
} Decoder;

void emu_ptx_decode(Module *module, Routine *routine);
Slot emu_ptx_add_constant(Module *module, uint64_t value);
Slot emu_ptx_constant(Decoder *decoder, uint64_t value);
Slot emu_ptx_temporary(Decoder *decoder);
// The row that holds a scalar operand, which may take steps of its own to compute.
Slot emu_ptx_slot(Decoder *decoder, const PtxOperand *operand, PtxType type);
void emu_ptx_push(Decoder *decoder, Slot slot);
// Pushes each scalar of the instruction's operand, and returns how many there were.
uint32_t emu_ptx_push_operand(Decoder *decoder, uint32_t index, PtxType type);
// Pushes the two results of `d|p`, or `d` and a row to ignore.
void emu_ptx_push_pair(Decoder *decoder);
// Makes a step of the operands pushed so far, with the width, sign and mode of `type`. It is valid until the next one.
Step *emu_ptx_emit(Decoder *decoder, Handler *run, PtxType type, uint32_t result_count);
// Pushes the base of an address operand, and returns the rest of the address as a step's `access`.
Step emu_ptx_push_address(Decoder *decoder, uint32_t index, PtxModifier space);
// The EmuCombiner that the instruction names.
uint8_t emu_ptx_combiner(const PtxInstruction *instruction);
EmuMode emu_ptx_mode(const PtxInstruction *instruction, PtxType type);
void emu_ptx_addresses(const Warp *warp, const Step *step, uint32_t operand, Row addresses);
// Gives each register its slot, and returns the first that is left.
Slot emu_ptx_assign_slots(Context *context, PtxFunction *function, Slot *slots);

// Each of these returns false for an instruction that is not of its kind.
bool emu_ptx_decode_integer(Decoder *decoder);
bool emu_ptx_decode_real(Decoder *decoder);
bool emu_ptx_decode_move(Decoder *decoder);
bool emu_ptx_decode_access(Decoder *decoder);
bool emu_ptx_decode_collective(Decoder *decoder);
bool emu_ptx_decode_tensor(Decoder *decoder);
bool emu_ptx_decode_texture(Decoder *decoder);
bool emu_ptx_decode_video(Decoder *decoder);

// Ends a collective whose other operands have been pushed. Both slots may be 0: nothing offered, and the whole warp.
Step *emu_ptx_emit_collective(Decoder *decoder, Handler *finish, uint32_t result_count, Slot offered, Slot members);

// ---- Operations on each lane by itself (move.c)

Handler emu_ptx_lanewise, emu_ptx_read_special;
// Emits the instruction as one `compute` of its operands, applied to each element of a packed type.
Step *emu_ptx_emit_operation(Decoder *decoder, Operation *compute, PtxType type);
// The same for a handler that takes the operands as they are written.
Step *emu_ptx_emit_with(Decoder *decoder, Handler *run);
// The relations for which the instruction's comparison holds.
uint8_t emu_ptx_relations(const PtxInstruction *instruction);

#define OPERATION(name)                                                                                                \
    static inline uint64_t name(__attribute__((unused)) const Step *step, __attribute__((unused)) uint64_t a,          \
                                __attribute__((unused)) uint64_t b, __attribute__((unused)) uint64_t c,                \
                                __attribute__((unused)) uint64_t d)

// An operation of at most three operands that is common enough to have a handler of its own, run_NAME.
#define FAST_OPERATION(name, result)                                                                                   \
    OPERATION(name) { return result; }                                                                                 \
    EMU_VECTORIZED static void run_##name(Warp *warp, const Step *shared, EmuMask mask) {                              \
        const Step step = *shared;                                                                                     \
        uint64_t *out = operand_row(warp, &step, 0);                                                                   \
        const uint64_t *a = operand_row(warp, &step, 1), *b = operand_row(warp, &step, 2);                             \
        const uint64_t *c = operand_row(warp, &step, 3);                                                               \
        if (mask != EMU_ALL_LANES) {                                                                                   \
            emu_for_each_lane(lane, mask) out[lane] = name(&step, a[lane], b[lane], c[lane], 0);                       \
            return;                                                                                                    \
        }                                                                                                              \
        Row results;                                                                                                   \
        for (int lane = 0; lane < EMU_LANES; lane++) results[lane] = name(&step, a[lane], b[lane], c[lane], 0);        \
        memcpy(out, results, sizeof results);                                                                          \
    }
