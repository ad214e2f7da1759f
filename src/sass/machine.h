// The machine IR. A function keeps the form of the IR that it came from (blocks in reverse postorder, each loop's
// blocks consecutive with the latch last, no critical edges) until layout. Every value is one register wide, is defined
// once, and keeps its name to the end; allocation only adds to each operand the place where the value then is.
//
// Besides real instructions there are these:
//  - PHI, first in its block: its result, then a source for each predecessor, in order.
//  - ENTRY, first in a called function: defines the arguments in their fixed registers.
//  - MOVE, added by allocation: copies what one place holds, or an immediate or constant, to another, of any kinds.
//  - SWAP, likewise: exchanges what the registers of its two results hold.
//  - DETOUR: a rare call of a pure function, with a guard and a result to keep. Its arguments may be anywhere, and
//    modifiers on one apply to its top bit. See detour.c.
// The allocator may also repeat an instruction that has no register sources, which then defines the same value again.
#pragma once
#include "ir/ir.h"
#include "sass/sm90/ops.h"

typedef uint32_t SassValue; // 0: none

typedef enum {
    SASS_ABSENT,
    // The register files. An operand with no value names a register that is never allocated: RZ, R1, PT.
    SASS_REGISTER,
    SASS_PREDICATE,
    SASS_UNIFORM,
    SASS_BARRIER,   // a convergence barrier, which never has a value
    SASS_SPILLED,   // after allocation, in a PHI or MOVE: the stack slot of `value`; see SassValueInfo
    SASS_IMMEDIATE, // `value` holds the bits; for a double, the high half of them
    SASS_CONSTANT,  // `value` is bank << 16 | byte offset
    SASS_TUPLE,     // only during selection; see select.h
} SassKind;

// Where an operand is encoded. D, P and Q are results.
typedef enum {
    SASS_SLOT_D, // bit 16
    SASS_SLOT_P, // 81
    SASS_SLOT_Q, // 84
    SASS_SLOT_A, // 24
    SASS_SLOT_B, // 32, or 64 if C is not a register
    SASS_SLOT_C, // 64, or 32 if it is not a register
    SASS_SLOT_X, // 87: predicates, each with its negation three bits up
    SASS_SLOT_Y, // 77
    SASS_SLOT_Z, // 68
    SASS_SLOT_GUARD,
    SASS_SLOT_KEEP, // the result if the guard is false; in the same register as D
    SASS_SLOT_FREE, // not encoded: a source of a stand-in, or an argument in the fixed register `reg`
    SASS_SLOT_COUNT
} SassSlot;

enum { SASS_RZ = 255, SASS_URZ = 63, SASS_PT = 7, SASS_STACK_POINTER = 1, SASS_NO_SCOREBOARD = 7 };

// A pair or quad is so many consecutive operands, in consecutive registers from a multiple of its width.
typedef struct {
    uint32_t value;
    uint8_t kind, slot;
    uint8_t reg;
    uint8_t width : 4; // of the group that starts here; 0 within one
    bool negate : 1, absolute : 1;
    bool is_last : 1; // the value is not needed after this instruction; set on results too
    bool reuse : 1;
} SassOperand;

typedef struct SassBlock SassBlock;
typedef struct SassFunction SassFunction;

typedef struct {
    uint16_t op;
    uint8_t result_count;  // results come first among the operands
    uint8_t space : 3;     // IrSpace, if it reads or writes memory
    bool is_ordered : 1;   // as SASS_ORDERED, for this one: volatile, or with a memory order
    bool is_invariant : 1; // reads memory that does not change
    bool is_incoming : 1;  // `offset` counts from the top of the frame
    bool is_spill : 1;     // a MOVE that stores a value where it is evicted; later, an access of one slot
    bool is_last_load : 1; // a MOVE after which its slot is free
    bool rejoins : 1;      // a call that may scatter the lanes, with a barrier of its own around it
    uint32_t operand_count;
    uint64_t bits; // modifiers; see SASS_AT
    union {
        int32_t offset;       // added to the address in A
        SassBlock *target;    // BRA, BSSY
        SassFunction *callee; // CALL, DETOUR
    };
    SourceLocation location;
    uint8_t stall, wait_mask, write_scoreboard, read_scoreboard;
    SassOperand operands[];
} SassInst;

typedef Array(SassInst *) SassInstArray;
typedef Array(SassBlock *) SassBlockArray;

typedef struct SassLoop {
    uint32_t first, last; // indices of its header and latch
    struct SassLoop *parent;
    uint32_t depth;
} SassLoop;

// Its last instruction is a BRA, BRX, RET, EXIT or TRAP. A BRA with a guard goes to the first successor if that is
// true.
struct SassBlock {
    uint32_t index;
    SassInstArray insts;
    SassBlockArray predecessors, successors;
    uint32_t phi_index; // which of its only successor's predecessors this is
    SassBlock *dominator;
    uint32_t tree_first, tree_end; // the range of preorder numbers that it dominates
    SassLoop *loop;
    uint32_t weight;    // a guess at how often it runs
    bool is_cold;       // rarely reached, and so placed last
    bool is_divergent;  // its branch may split a warp
    bool is_whole;      // the lanes that entered the function together, and have not exited, all start it together
    IndexArray live_in; // without its phis' results
    uint32_t pressure;  // the most general registers that are wanted at once
    uint32_t address;
};

typedef struct {
    SassInst *definition;
    uint32_t uses, block; // as of the last sass_remove_dead_code
    uint8_t kind;
    bool is_passed_over;      // only for sass_remove_dead_code
    uint8_t uniform_register; // for a value of that kind, chosen when it is made
    bool is_uniform;          // the same in all lanes that run its definition together
    uint32_t spill_offset;    // after allocation, from R1. Values that are never spilled at the same time share slots.
} SassValueInfo;

// A field that is filled in when a function's code is copied into a kernel's section.
typedef enum {
    SASS_PATCH_CALL,
    SASS_PATCH_TABLE,
    SASS_PATCH_SHARED,
    SASS_PATCH_SYSTEM, // from here on they are only listed in the cubin
    SASS_PATCH_EXIT,
    SASS_PATCH_SWITCH,
} SassPatchKind;

typedef struct {
    uint32_t address, kind;
    uint32_t subject; // the function or global; for a switch, how many branches follow it
} SassPatch;

// The code from this address on comes from that place in the source.
typedef struct {
    uint32_t address;
    SourceLocation location;
} SassLine;

typedef struct {
    uint64_t low, high;
} SassWord;

typedef struct {
    uint64_t words[4];
} SassRegisterSet;

static inline bool sass_holds(const SassRegisterSet *set, unsigned reg) { return set->words[reg / 64] >> reg % 64 & 1; }
static inline void sass_include(SassRegisterSet *set, unsigned reg) { set->words[reg / 64] |= (uint64_t)1 << reg % 64; }
static inline void sass_exclude(SassRegisterSet *set, unsigned reg) {
    set->words[reg / 64] &= ~((uint64_t)1 << reg % 64);
}

static inline unsigned sass_count_registers(const SassRegisterSet *set) {
    unsigned count = 0;
    for (unsigned word = 0; word < 4; word++) count += (unsigned)__builtin_popcountll(set->words[word]);
    return count;
}

// What is live across a detour, apart from its results.
typedef struct {
    SassRegisterSet registers;
    bool has_predicates;
} SassLiveRegisters;

typedef struct SassModule SassModule;

struct SassFunction {
    Context *context;
    SassModule *module;
    const IrFunction *source;

    // The body, whose memory is freed once it is encoded.
    Arena *arena;
    SassBlockArray blocks; // the entry is first
    Array(SassValueInfo) values;
    Array(SassLiveRegisters) detours; // after allocation, by their `bits`

    uint32_t register_limit; // R0 up to this may be used
    // What a call of it may change, callees included: the registers below this, all predicates and uniform registers,
    // and these barriers. A call through a table, of the system, or of a function in its own cycle changes everything.
    uint32_t register_count;
    uint16_t barrier_mask;
    bool is_reentrant; // recursive or address-taken, or called from such a function
    bool is_compiled;
    bool is_pure;     // it calls nothing, and only computes its results
    bool keeps_whole; // lanes that enter together return together
    bool may_wait;    // for other lanes of the warp
    bool may_lag;     // some of its lanes may fall behind a BSYNC
    bool may_spin;    // reads memory that other threads may be about to change

    Array(SassFunction *) callees; // those called directly
    IndexArray shared_variables;
    bool calls_table, calls_system, uses_stack, counts_groups;
    uint32_t table_offset; // a pointer to it, if its address is taken
    uint32_t visit;        // the last walk over the call graph that met it
    uint32_t address;      // in the kernel being linked

    uint32_t own_registers, named_barriers;
    uint32_t frame_bytes, frame_alignment, stack_bytes, spill_store_bytes, spill_load_bytes;
    Array(SassWord) code;
    Array(SassPatch) patches;
    Array(SassLine) lines; // only with -lineinfo
};

static inline bool sass_is(const SassInst *inst, unsigned properties) {
    return sass_ops[inst->op].properties & properties;
}

// Whether it does more than compute its results.
static inline bool sass_has_effect(const SassInst *inst) {
    return inst->op != SASS_PHI && (inst->is_ordered || sass_is(inst, SASS_WRITES | SASS_ORDERED | SASS_PINNED));
}

static inline bool sass_has_value(const SassOperand *operand) {
    return operand->kind <= SASS_UNIFORM && operand->value;
}
static inline SassInst *sass_terminator(const SassBlock *block) { return array_last(&block->insts); }

static inline bool sass_is_call(const SassInst *inst) {
    return inst->op == SASS_CALL || inst->op == SASS_CALL_TABLE || inst->op == SASS_CALL_SYSTEM;
}

// How many registers, from R0, a call may change. R1 never changes.
static inline uint32_t sass_clobbered_registers(const SassInst *call) {
    return call->op == SASS_CALL && call->callee->is_compiled ? call->callee->register_count : SASS_RZ;
}

// How many free registers an instruction would like, beside its results.
static inline int32_t sass_scratch_registers(const SassInst *inst) {
    return inst->op == SASS_DETOUR ? (int32_t)inst->callee->register_count - inst->result_count : 0;
}

static inline unsigned sass_field(uint64_t bits, unsigned position, unsigned width) {
    return (unsigned)(bits >> (position - 40) & bits_mask(width));
}

static inline bool sass_dominates(const SassBlock *above, const SassBlock *below) {
    return above->tree_first <= below->tree_first && below->tree_first < above->tree_end;
}

static inline bool sass_loop_contains(const SassLoop *loop, const SassBlock *block) {
    return loop->first <= block->index && block->index <= loop->last;
}

static inline bool sass_is_loop_header(const SassBlock *block) {
    return block->loop && block->loop->first == block->index;
}

// Operands that need no value.
static inline SassOperand sass_fixed(SassKind kind, unsigned reg) {
    return (SassOperand){.kind = kind, .reg = reg, .width = 1};
}

static inline SassOperand sass_zero(void) { return sass_fixed(SASS_REGISTER, SASS_RZ); }

static inline SassOperand sass_truth(bool truth) {
    return (SassOperand){.kind = SASS_PREDICATE, .reg = SASS_PT, .width = 1, .negate = !truth};
}

static inline SassOperand sass_immediate(uint32_t bits) {
    return bits ? (SassOperand){.value = bits, .kind = SASS_IMMEDIATE, .width = 1} : sass_zero();
}

static inline SassOperand sass_constant(unsigned bank, uint32_t offset) {
    return (SassOperand){.value = bank << 16 | offset, .kind = SASS_CONSTANT, .width = 1};
}

// An operand by its register alone.
static inline SassOperand sass_physical(SassOperand operand) {
    if (operand.kind <= SASS_UNIFORM) operand.value = 0;
    return operand;
}

static inline bool sass_is_zero(SassOperand operand) {
    return operand.kind == SASS_REGISTER && !operand.value && operand.reg == SASS_RZ;
}

static inline bool sass_is_immediate(SassOperand operand) {
    return operand.kind == SASS_IMMEDIATE || sass_is_zero(operand);
}

// The negation of a predicate or integer. Zero becomes -RZ, which gives a subtraction the right carry.
static inline SassOperand sass_negate(SassOperand operand) {
    if (operand.kind == SASS_IMMEDIATE) return sass_immediate(-operand.value);
    operand.negate = !operand.negate;
    return operand;
}

// The first operand in a slot, or null.
static inline SassOperand *sass_operand(const SassInst *inst, SassSlot slot) {
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (inst->operands[i].slot == slot) return (SassOperand *)&inst->operands[i];
    return NULL;
}

#define sass_for_each_operand(operand, inst)                                                                           \
    for (SassOperand *operand = (SassOperand *)(inst)->operands, *operand##_end = operand + (inst)->operand_count;     \
         operand < operand##_end; operand++)

#define sass_for_each_result(operand, inst)                                                                            \
    for (SassOperand *operand = (SassOperand *)(inst)->operands, *operand##_end = operand + (inst)->result_count;      \
         operand < operand##_end; operand++)

#define sass_for_each_source(operand, inst)                                                                            \
    for (SassOperand *operand = (SassOperand *)(inst)->operands + (inst)->result_count,                                \
                     *operand##_end = (SassOperand *)(inst)->operands + (inst)->operand_count;                         \
         operand < operand##_end; operand++)

// An instruction by the names of its slots, as in (SassForm){SASS_SEL, .d = result, .a = left, .b = right, .x = test}.
// A register operand of width 2 or 4 stands for as many consecutive values, or registers if it has no value.
typedef struct {
    SassOp op;
    uint64_t bits;
    int32_t offset;
    union {
        struct {
            SassOperand d, p, q, a, b, c, x, y, z, guard, keep;
        };
        SassOperand slots[SASS_SLOT_FREE];
    };
} SassForm;

// `width` new consecutive values.
SassOperand sass_new_values(SassFunction *function, SassKind kind, unsigned width);
// The general registers that a call passes values in.
enum { SASS_RETURN_ADDRESS = 2, SASS_FIRST_ARGUMENT = 4, SASS_ARGUMENT_END = 20, SASS_SYSTEM_RETURN_ADDRESS = 20 };

enum { SASS_STACK_ALIGNMENT = 16 };

// An instruction in no block yet, with its operands zeroed.
SassInst *sass_new_inst(SassFunction *function, SassOp op, unsigned result_count, uint32_t operand_count);
// The same from a form, which must be encodable as it stands. Notes the definitions of its results.
SassInst *sass_build(SassFunction *function, const SassForm *form, SourceLocation location);
#define SASS_BUILD(function, location, ...) sass_build(function, &(SassForm){__VA_ARGS__}, location)
// The same in the place of `old`, and in its memory if that is large enough.
SassInst *sass_replace(SassFunction *function, SassInst *old, const SassForm *form);
// The reverse, for an instruction whose groups are of consecutive values or are already allocated.
SassForm sass_form_of(const SassInst *inst);
// From the form of `model`, whose groups may be of any values. Neither this nor a copy is noted as a definition.
SassInst *sass_rebuild(SassFunction *function, const SassInst *model, const SassForm *form);
SassInst *sass_copy_inst(SassFunction *function, const SassInst *inst);
void sass_note_definitions(SassFunction *function, SassInst *inst);
// Moves sources between slots until the form can be encoded, and says whether that succeeded.
bool sass_arrange(SassForm *form);
// A copy that runs only if `guard` holds, and otherwise gives `keep`, which may be absent. It had no guard before.
SassInst *sass_with_guard(SassFunction *function, const SassInst *inst, SassOperand guard, SassOperand keep);
// The table of a LOP3 or PLOP3, and the table of its function applied to three others.
unsigned sass_truth_table(SassOp op, uint64_t bits);
uint32_t sass_apply_table(unsigned table, uint32_t a, uint32_t b, uint32_t c);
SassBlock *sass_new_block(SassFunction *function);
void sass_insert(SassFunction *function, SassBlock *block, uint32_t position, SassInst *inst);
uint32_t sass_phi_count(const SassBlock *block);

// Values are shown as %N before allocation, and registers as nvdisasm shows them afterwards.
void sass_print_inst(const SassInst *inst, bool is_allocated, Text *text);
void sass_print_function(const SassFunction *function, bool is_allocated, Text *text);
