// The body of one function of the library, decoded but not yet translated.
#pragma once

#include "bitcode/library.h"

// The codes of the records, with the operands that each has once decoded. Values and blocks are absolute numbers.
typedef enum {
    BITCODE_BINARY = 2,   // left, right, operator, flags
    BITCODE_CAST = 3,     // value, type, operator
    BITCODE_RETURN = 10,  // perhaps a value
    BITCODE_BRANCH = 11,  // a block; or two blocks and a condition
    BITCODE_PHI = 16,     // type, then pairs of a value and a block
    BITCODE_ALLOCA = 19,  // type, the count's type, the count, alignment
    BITCODE_LOAD = 20,    // pointer, type, alignment
    BITCODE_EXTRACT = 26, // structure, index
    BITCODE_INSERT = 27,  // structure, value, index
    BITCODE_COMPARE = 28, // left, right, predicate
    BITCODE_SELECT = 29,  // if true, if false, condition
    BITCODE_CALL = 34,    // attributes, convention, type, callee, arguments
    BITCODE_ADDRESS = 43, // flags, type, pointer, indices
    BITCODE_STORE = 44,   // pointer, value, alignment
} BitcodeOpcode;

typedef struct {
    BitcodeOpcode opcode;
    uint32_t value; // the one it defines, or UINT32_MAX
    uint32_t first, count;
} BitcodeInstruction;

typedef struct {
    uint32_t first, end;    // instructions
    uint32_t edge_count;    // of the edges into it that remain when __nvvm_reflect has been answered
    uint32_t order;         // in reverse postorder from 1, or 0 if it is not reached
    uint32_t dominator;     // a block
    bool is_never_unrolled; // of a loop's header
    bool is_cold;           // it starts a slow path
    uint32_t slow_path;     // the first block of the one that it is part of, if that is to become a function
    uint32_t slow_path_end; // in such a first block: the block that leaves it
} BitcodeBlock;

typedef struct {
    BitcodeLibrary *library;
    Array(BitcodeInstruction) instructions;
    IndexArray operands;
    Array(BitcodeBlock) blocks;
    IndexArray order; // the blocks that are reached, in reverse postorder
} BitcodeBody;

// decode.c: appends the function's values to the library's. A value that is known by now is a BITCODE_NUMBER, and its
// instruction is left out.
BitcodeBody bitcode_decode_body(BitcodeLibrary *library, uint32_t function);
bool bitcode_dominates(const BitcodeBody *body, uint32_t above, uint32_t below);
// The IrCondition of an LLVM predicate, or 0.
unsigned bitcode_condition(uint32_t predicate);

// slow_path.c
void bitcode_find_slow_paths(BitcodeBody *body, bool is_slow_itself);

// translate.c
void bitcode_translate_body(const BitcodeBody *body, IrFunction *function);

static inline const uint32_t *bitcode_operands(const BitcodeBody *body, const BitcodeInstruction *instruction) {
    return body->operands.items + instruction->first;
}

// The blocks that a block leads to.
static inline IrList bitcode_successors(const BitcodeBody *body, uint32_t block) {
    const BitcodeInstruction *last = &body->instructions.items[body->blocks.items[block].end - 1];
    return (IrList){bitcode_operands(body, last), last->opcode == BITCODE_BRANCH ? MIN(last->count, 2) : 0};
}
