// Rewrites the IR so that selection finds an instruction, or a fixed sequence, for all of it.
//
// Division, square roots and the atomics that the chip lacks become loops, branches and calls of shared routines. Each
// IR_ASSEMBLY of PTX becomes IR operations and *machine assemblies*, which each spell one row of the op table. Those
// without effects are numbered and folded away like any other value.
#pragma once
#include "sass/sass.h"

// The first IR_ASSEMBLY that cannot be expanded. Changes nothing.
SassRefusal sass_find_uncovered_assembly(const IrModule *module);
void sass_expand_module(IrModule *module);

// A machine assembly's text is the op, its memory space and its bits in hexadecimal, and then its layout: a letter for
// each result and input in turn, which names its slot. Results are upper case. Neighbours with one letter form a group,
// @ is an address, o a constant for the offset, and m is a mask of lanes that must meet first. Before an input, -
// negates, ~ complements, and | takes the absolute value.
typedef struct {
    uint32_t op; // a SassOp
    uint64_t bits;
    const char *layout;
    IrType type;    // of the results in D; I32 if left out
    unsigned flags; // the IR's effects
    IrSpace space;
} SassMachine;

SassMachine sass_decode_machine(const IrModule *module, const IrInst *assembly);
