// What the functions of one cubin share: the places of variables, the pool of constants, and the table through which
// pointers to functions are called.
#pragma once
#include "sass/machine.h"
#include "sass/sass.h"

// Eight bytes of bank 4: a literal, or the address of a variable or of a function of the system.
typedef struct {
    uint64_t bits;
    IrGlobalId global;
    IrFunctionId function;
} SassPoolEntry;

// Half of the bank is kept for addresses.
enum { SASS_POOL_LITERALS = 4096, SASS_POOL_ADDRESSES = 4000 };

typedef Array(SassFunction *) SassFunctionArray;

// A kernel with all that it calls, as one section of code.
typedef struct {
    SassKernel figures;
    uint32_t shared_alignment;
    Array(SassWord) code;
    Array(SassLine) lines;
    IndexArray exits, system_calls; // addresses
    IndexArray system_functions;
    Array(SassPatch) switches;
} SassImage;

struct SassModule {
    Context *context;
    IrModule *source;
    SassDebug debug;
    SassOutput output;
    SassFunction *functions; // by IrFunctionId
    SassFunctionArray table;
    uint32_t visits;

    // By IrGlobalId: within bank 3 or a section of global memory, or within the current kernel's shared memory.
    uint64_t *global_offsets;
    uint64_t initialized_bytes, zeroed_bytes;
    uint32_t global_alignment;

    Array(SassPoolEntry) pool;
    Map pooled_literals, pooled_addresses;
    Array(SassImage) images;
    Map explained; // by function and location: its place in the output, plus one
};

// data.c
void sass_place_variables(SassModule *module);
// Places the shared variables of these functions, and gives their total size.
uint32_t sass_place_shared(SassModule *module, const SassFunctionArray *functions, uint32_t *alignment);
// Gives the size of a kernel's parameters, and fills in where each is, unless `offsets` is null.
uint32_t sass_place_parameters(const IrSignature *signature, uint32_t *offsets);
uint32_t sass_parameter_size(const IrParameter *parameter);
// The first of two constants that hold the entry. Absent if it is a literal and the pool is full.
SassOperand sass_pooled(SassModule *module, SassPoolEntry entry);

static inline bool sass_is_initialized(const IrGlobal *global) { return global->bytes || global->relocations.count; }

// link.c: `functions` is a kernel followed by all that it reaches.
void sass_link_kernel(SassModule *module, const SassFunctionArray *functions, SassImage *image);

// lines.c: the contents of .debug_line, and for each kernel the place in them that takes its address.
void sass_write_lines(const SassModule *module, Text *section, uint32_t *address_places);

// cubin.c
void sass_write_cubin(SassModule *module);
