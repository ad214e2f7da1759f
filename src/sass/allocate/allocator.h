// Register allocation: what its files share. See walk.c for the method.
#pragma once
#include "sass/passes.h"
#include "sass/sm90/timing.h"

enum { SASS_NOWHERE = 255, SASS_FILES = 3 };

// Values that are best kept in one register: a phi and its sources, and the chains of instructions that update them.
// Its wishes are kept with one of them.
typedef struct {
    SassValue parent;
    uint32_t definitions_left;
    const SassOperand *group; // the pair or quad that one of them is used in most often
    uint32_t group_weight;
    SassValue rival; // is read along with one of them, and so should be in the other bank
    uint32_t rival_weight;
    int32_t bank_votes; // by the rivals whose banks are known beforehand: positive for the odd one
    uint8_t group_index;
    uint8_t wanted; // a register, or SASS_NOWHERE
    uint8_t floor;  // calls that it lives across change the registers below this
    bool has_phi;
} SassWeb;

// The other half of the pair that a value is made or read in.
typedef struct {
    SassValue value : 31;
    bool is_high : 1; // this half
} SassPartner;

typedef struct {
    SassValue holders[256];
    SassRegisterSet free;
    SassRegisterSet pinned;   // read or written by the instruction at hand
    SassRegisterSet reserved; // wanted by a web that has definitions to come
    SassRegisterSet promised; // beside a value whose partner is to come
    unsigned limit, end;      // the registers that may be used, and that have been
} SassFile;

// What the registers of each file hold at some point.
typedef struct {
    SassValue *holders[SASS_FILES];
    uint8_t ends[SASS_FILES];
} SassSnapshot;

typedef struct {
    uint32_t first_use, next_use, use_end; // its range of `use_positions`
    const SassBlock *stored_in;
    uint64_t store_weight; // of all its stores so far
    SassValue heir;        // the phi of a loop that it ends in
    uint32_t heir_position;
    SassValue slot_owner;  // whose slot it uses: that phi's, or for a phi its source's
    uint32_t shared_until; // the last use of any value that uses its slot
    bool is_in_memory;     // from its definition on: a phi that got no register
} SassSpill;

typedef struct {
    SassFunction *function;
    Arena *arena;
    uint32_t value_count;
    SassWeb *webs;
    SassPartner *partners;
    uint8_t *places; // by value: its register at this point
    SassFile files[SASS_FILES];
    SassRegisterSet lately_read[2]; // by instructions that read their sources late, and that a write would wait for

    uint32_t late_reads_until;

    SassBlock *block;
    SassInstArray written; // its new instructions
    SourceLocation location;
    uint32_t position;
    uint32_t *block_starts; // positions
    SassSnapshot *entries, *exits;
    uint32_t *marks, mark; // by value

    // Made when the first value has to be spilled.
    SassSpill *spills;
    uint32_t *use_positions;
    uint32_t distances[256];  // the next use of each register's value, if it is after `position`
    SassInstArray *originals; // each block's instructions before allocation
} SassAllocator;

static inline SassFile *sass_file(SassAllocator *allocator, unsigned kind) {
    return &allocator->files[kind - SASS_REGISTER];
}

static inline SassKind sass_kind_of(const SassAllocator *allocator, SassValue value) {
    return allocator->function->values.items[value].kind;
}

static inline SassWeb *sass_web(const SassAllocator *allocator, SassValue value) {
    return &allocator->webs[allocator->webs[value].parent];
}

static inline SassOperand sass_placed(const SassAllocator *allocator, SassValue value, unsigned reg) {
    return (SassOperand){.value = value,
                         .kind = reg == SASS_NOWHERE ? SASS_SPILLED : sass_kind_of(allocator, value),
                         .reg = reg,
                         .width = 1};
}

static inline void sass_note_late_read(SassAllocator *allocator, unsigned reg) {
    sass_include(&allocator->lately_read[0], reg);
    allocator->late_reads_until = allocator->position + 2 * SASS_READ_SPAN;
}

// The value that a spilled one's slot is known by.
static inline SassValue sass_slot_of(const SassAllocator *allocator, SassValue value) {
    bool shares = allocator->spills && value < allocator->value_count && allocator->spills[value].slot_owner;
    return shares ? allocator->spills[value].slot_owner : value;
}

// webs.c
void sass_find_webs(SassAllocator *allocator);

// choose.c
void sass_occupy(SassAllocator *allocator, SassValue value, unsigned reg);
// The same at its definition, which settles what its web and group want.
void sass_define_in(SassAllocator *allocator, SassValue value, unsigned reg);
void sass_settle(SassAllocator *allocator, SassValue value, unsigned reg);
void sass_vacate(SassAllocator *allocator, SassValue value);
// The first of `width` free registers for these values, or SASS_NOWHERE. A result may have those of dying sources.
unsigned sass_choose_registers(SassAllocator *allocator, const SassOperand *values, unsigned width, bool is_result);
// The same, but moves and spills other values if it must.
unsigned sass_take_registers(SassAllocator *allocator, const SassOperand *values, unsigned width, bool is_result);
// Puts the members of a group in consecutive registers, moving or copying them, and gives the first.
unsigned sass_assemble(SassAllocator *allocator, const SassOperand *group);
// Spills the value in a general register, and its partner if that is beside it.
void sass_evict(SassAllocator *allocator, unsigned reg);
// Lets the general file use more registers, if the function's limit allows.
bool sass_grow(SassAllocator *allocator);

// spill.c
// Whether the value is made again, where others are reloaded.
bool sass_is_repeatable(const SassAllocator *allocator, SassValue value);
// How far ahead a value is next needed.
uint32_t sass_distance(SassAllocator *allocator, SassValue value);
// The unpinned general register whose value is needed last, or SASS_NOWHERE.
unsigned sass_find_victim(SassAllocator *allocator);
// Adds a store of the value from that register, unless it needs none.
void sass_store(SassAllocator *allocator, SassValue value, unsigned reg);
void sass_share_slot(SassAllocator *allocator, SassValue value, SassValue other);
void sass_keep_in_memory(SassAllocator *allocator, SassValue value);
void sass_finish_spills(SassAllocator *allocator);

// copies.c
typedef struct {
    SassOperand to, from;
} SassCopy;

typedef Array(SassCopy) SassCopies;

SassInst *sass_new_move(SassAllocator *allocator, SassOperand to, SassOperand from);
// Adds a copy; from a spill slot that was never written, a repeat of the definition.
void sass_add_move(SassAllocator *allocator, SassOperand to, SassOperand from);
// Adds the copies so that they act as if at once. `busy` has the general registers that must survive beside them, and
// `in_first` is the value in R0.
void sass_add_parallel_copy(SassAllocator *allocator, SassCopies *copies, SassRegisterSet busy, SassValue in_first);

// blocks.c
// Frees a register at the start of a join. The edges into it will store the value.
void sass_drop(SassAllocator *allocator, SassValue value);
void sass_start_block(SassAllocator *allocator, SassBlock *block);
void sass_end_block(SassAllocator *allocator);
void sass_join_edges(SassAllocator *allocator);
