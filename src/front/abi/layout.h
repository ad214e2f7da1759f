// Sizes, alignments and class layout, by the Itanium C++ ABI for LP64. Every type must be complete, or a
// specialization that can be instantiated. A reference has the size of a pointer.
//
// A pointer to a data member is its offset in 8 bytes, with -1 for null. A pointer to a member function is two such
// words: the function's address, or 1 + 8 * its slot if it is virtual, or 0 for null; then what to add to `this`.
#pragma once

#include "front/declaration.h"

enum { LAYOUT_POINTER_SIZE = 8 };
#define LAYOUT_SIZE_LIMIT ((uint64_t)1 << 56) // sizes saturate here; a type that reaches it is too large

typedef struct {
    Decl *record;
    uint64_t offset; // in a complete object
} VirtualBase;

struct ClassLayout {
    uint64_t size;
    uint64_t base_size; // as a base: without virtual bases, and without the tail padding that a derived class may use
    uint64_t data_size; // the same, with virtual bases: what an assignment may write. 0 for an empty class.
    uint32_t alignment, base_alignment;
    uint64_t *field_bits;       // for each field, its offset in bits
    uint64_t *base_offsets;     // for each direct base; a virtual one's holds only in a complete object
    VirtualBase *virtual_bases; // direct or not, in the order of a preorder walk
    uint32_t virtual_base_count;
    Decl *primary_base; // shares the class's table pointer, which is at offset 0
    bool is_primary_base_virtual;
    bool is_dynamic;                              // it has a table pointer
    bool holds_empty_class, holds_member_pointer; // anywhere inside it, or as itself
    struct VirtualSlots *slots;                   // vtable.c's
};

const ClassLayout *layout_of(Front *front, Decl *record);
uint64_t layout_size(Front *front, Type *type);
uint32_t layout_alignment(Front *front, Type *type);
uint64_t layout_data_size(Front *front, Type *type);        // a class's data_size; otherwise the size
uint32_t layout_decl_alignment(Front *front, Decl *object); // of a variable or field, with its attributes

uint64_t layout_field_bits(Front *front, Decl *field);
static inline uint64_t layout_field_offset(Front *front, Decl *field) { return layout_field_bits(front, field) / 8; }
// Of a direct base that is not virtual.
uint64_t layout_base_offset(Front *front, Decl *derived, Decl *base);
// In a complete object of class `derived`.
uint64_t layout_virtual_base_offset(Front *front, Decl *derived, Decl *base);
// A field's offset in the nearest class that is not anonymous: the value of a pointer to it.
uint64_t layout_member_offset(Front *front, Decl *field);
