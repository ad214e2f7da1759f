// Keeping objects out of local memory: what a function does with each slot, and what can be done about it.
#pragma once
#include "opt/optimizer.h"

// A value that points into a slot, at `offset` plus some multiple of `stride`.
typedef struct {
    uint32_t slot;
    uint32_t stride;
    int32_t offset;
} SlotAddress;

typedef enum {
    SLOT_KEPT,
    SLOT_SPLIT,     // into variables
    SLOT_FORWARDED, // it only ever holds a copy of bytes that never change, so they are read where they are
    SLOT_UNREAD,
} SlotFate;

typedef struct {
    SlotFate fate;
    IrValue escape;     // a use after which anything may happen to it
    IrValue lent;       // a call that only reads it
    IrValue indexed;    // an access at a run-time offset
    IrValue large_copy; // out of it
    IrValue first_write, last_write, first_read;
    uint32_t write_count, indexed_count, most_places;
    uint64_t scalar_bytes; // loaded and stored, in all
    bool has_only_constant_writes;
    bool has_unaligned_copy; // to or from memory that inlining may show to be another slot

    // If split: for each byte, the type of the cell that starts there or IR_VOID, and its variable.
    uint8_t *cell_types;
    IrVariable *cell_variables;
    // If forwarded: an IR_PARAMETER or IR_GLOBAL, and an offset from it.
    IrInst source;
    int64_t source_offset;
    IrSpace source_space;
} SlotUse;

typedef struct {
    const IrFunction *function;
    SlotAddress *addresses; // by value
    SlotUse *slots;
    bool changes;
} SlotUses;

// A slot that would have to be copied byte by byte waits until its function has been inlined. One with run-time indices
// waits to the last for unrolling to make them constant.
typedef enum { SLOTS_BEFORE_INLINING, SLOTS_IN_ROOT, SLOTS_AT_LAST } SlotStage;

// plan_slots.c
const SlotUses *opt_plan_slots(Optimizer *optimizer, const IrFunction *function, SlotStage stage);
void opt_remark_on_slots(Optimizer *optimizer, const SlotUses *uses);
// slot_uses.c
SlotUses *opt_find_slot_uses(Optimizer *optimizer, const IrFunction *function);

// The offsets that an access of `size` bytes may have: `count` of them from `first`, `stride` apart.
typedef struct {
    uint32_t first, stride, count;
} SlotPlaces;

SlotPlaces opt_slot_places(const SlotUses *uses, IrValue value, uint64_t size, unsigned align_log2);

// scalarize.c. The first gives what ir_copy_start should use for each slot's address.
IrValue *opt_start_scalarizing(const SlotUses *uses, IrBuilder *builder);
bool opt_scalarize_inst(const SlotUses *uses, IrCopier *copier, IrValue value);
