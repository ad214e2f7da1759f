// Virtual tables: arrays of 8-byte entries. A table pointer points to slot 0; the two entries before it are zero and
// the offset to the top, and before those stand the offsets of virtual bases.
//
// The base-object constructor or destructor of a class with virtual bases depends on the complete object around it.
// Instead of passing it a table of tables, its caller makes a copy of it for each Placement, so that every adjustment
// of `this` is a constant.
#pragma once

#include "front/abi/layout.h"

// A subobject at `offset` in a complete object of class `complete`. A complete object's own is {its class, 0}.
typedef struct {
    Decl *complete;
    uint64_t offset;
} Placement;

// How to convert a covariant result that is not null: to a virtual base, if there is a slot, and then by the offset.
typedef struct {
    int64_t offset;
    int32_t base_slot;
} ResultAdjustment;

static inline bool vtable_adjusts(ResultAdjustment adjustment) { return adjustment.offset || adjustment.base_slot; }

typedef struct {
    Decl *function; // NULL for a plain number, and for a pure or deleted function
    int64_t offset; // that number; or what a thunk must add to `this` before it calls the function
    ResultAdjustment result;
    bool is_deleting; // the deleting destructor; the slot before it has the complete-object one
} VirtualEntry;

// At `offset` from `this` goes the address of entry `index`.
typedef struct {
    int64_t offset;
    uint32_t index;
} VirtualPointer;

typedef struct {
    const char *name; // unique to the table
    VirtualEntry *entries;
    VirtualPointer *pointers;
    uint32_t entry_count, pointer_count;
} VirtualTable;

// What STMT_SET_VTABLES stores for a dynamic class. Equal requests give the same pointer; the placement matters only
// if the class has virtual bases.
const VirtualTable *vtable_of(Front *front, Decl *record, Placement placement);
// The slot of a virtual function, through the table pointer of its own class. A deleting destructor has the next.
uint32_t vtable_slot(Front *front, Decl *function);
// The (negative) slot that holds the distance from a `derived` to its virtual base.
int32_t vtable_virtual_base_slot(Front *front, Decl *derived, Decl *base);
