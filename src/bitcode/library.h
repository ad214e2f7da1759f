// What is known of the library as a whole: its types, and its global values with their names. The format is that of
// LLVM 3.8, which NVIDIA keeps for libdevice.
#pragma once

#include "bitcode/stream.h"
#include "ptx/ptx.h"

enum { BITCODE_MOST_FIELDS = 4 };

typedef enum {
    BITCODE_TYPE_OTHER,
    BITCODE_TYPE_VOID,
    BITCODE_TYPE_SCALAR,
    BITCODE_TYPE_ARRAY,
    BITCODE_TYPE_STRUCT,
    BITCODE_TYPE_FUNCTION
} BitcodeTypeKind;

typedef struct {
    BitcodeTypeKind kind;
    uint64_t size;
    // The scalars that a value of the type is made of: one, or the fields of a small structure. A pointer is an I64.
    uint8_t parts[BITCODE_MOST_FIELDS], part_count;
    // An array's element; a function's result, then its parameters.
    const uint32_t *members;
    uint32_t member_count;
} BitcodeType;

typedef enum {
    BITCODE_LOCAL, // a parameter or an instruction
    BITCODE_NUMBER,
    BITCODE_UNDEFINED,
    BITCODE_DATA,     // `items` are the elements of an array
    BITCODE_ASSEMBLY, // `items` are the record of an inline assembly
    BITCODE_ELEMENT,  // `items` are the record of a constant address computation
    BITCODE_VARIABLE, // `bits` is its initial value's number + 1
    BITCODE_FUNCTION, // `bits` is the word at which its block starts, or 0 if it is only declared
} BitcodeValueKind;

typedef struct {
    BitcodeValueKind kind;
    uint32_t type, count;
    uint32_t made; // the IrGlobalId, IrFunctionId, or Name of the PTX text that has been made for it
    union {
        uint64_t bits;
        const uint64_t *items;
    };
} BitcodeValue;

typedef Array(BitcodeValue) BitcodeValues;

typedef struct {
    BitcodeFile file;
    Arena *arena;
    IrModule *module;
    PtxInlineReader *ptx;
    uint32_t module_id_width;
    Array(BitcodeType) types;
    BitcodeValues values; // the global ones, and then those of the function being read
    uint32_t global_count, boolean_type;
    uint32_t reflect;      // the number of __nvvm_reflect + 1, once it has been met
    BitcodeString *names;  // by global value
    IndexArray pending;    // pairs of a global value and the module's function that awaits its body
    IndexArray slow_paths; // the functions that have been cut out of others
} BitcodeLibrary;

// library.c
void bitcode_read_index(BitcodeLibrary *library);
void bitcode_read_constants(BitcodeLibrary *library, BitcodeStream *outer);
const BitcodeType *bitcode_type(const BitcodeLibrary *library, uint64_t id);
BitcodeValue *bitcode_value(const BitcodeLibrary *library, uint64_t id);
const char *bitcode_name(BitcodeLibrary *library, uint32_t global);
// The number of the function of that name that has a body, or UINT32_MAX.
uint32_t bitcode_find_function(const BitcodeLibrary *library, const char *name);

// link.c: the module's counterpart of a global value.
IrSignature bitcode_signature(BitcodeLibrary *library, uint32_t id);
IrFunctionId bitcode_import_function(BitcodeLibrary *library, uint32_t id);
IrGlobalId bitcode_import_variable(BitcodeLibrary *library, uint32_t id);
// Adds a function that is not yet in the module, unless an equal one has been added.
IrFunctionId bitcode_share_slow_path(BitcodeLibrary *library, const IrFunction *draft);
// Gives bodies to the functions that have been imported.
void bitcode_read_pending(BitcodeLibrary *library);

// demote.c: defines a function on doubles by its twin on floats. False if it has none.
bool bitcode_demote(BitcodeLibrary *library, IrFunction *function);

// intrinsic.c: the PTX for a call of a declared function or of inline assembly. Its operands are the results, then the
// arguments.
Name bitcode_ptx_of_callee(BitcodeLibrary *library, uint32_t id);
// The answer of __nvvm_reflect to the string that a value points to.
uint64_t bitcode_reflect(BitcodeLibrary *library, uint32_t argument);
