// PTX and the IR: writing a module, reading a file, and reading inline assembly.
#pragma once

#include "ir/builder.h"
#include "ptx/syntax.h"

// The first architecture with generic addresses, a stack, denormals and IEEE division in single precision.
enum { PTX_FERMI = 20, PTX_FIRST_WITH_DOUBLES = 13 };

// Before optimization: defines the extern variables that no linker will, and on sm_1x has every call inlined and
// demotes doubles where the target lacks them.
void ptx_prepare_target(IrModule *module);

// Reports what the target lacks or cannot hold: features of later architectures, and kernels over the limits of local,
// shared or constant memory or of parameters. Both back ends need it, after optimization. False if it gave an error.
bool ptx_check_target(IrModule *module);
// Reports the uses of what is not defined, unless the code is relocatable. Only machine code needs it.
void ptx_check_references(IrModule *module);

// The version of PTX, times ten, that came with the toolkit, or the last one with support for the architecture.
uint32_t ptx_version(uint32_t architecture, Version toolkit);

// Appends the module as PTX for the target in the context's options.
void ptx_write_module(IrModule *module, Text *text);

// Null, with errors reported, if the text is not valid. A NUL must follow the text.
IrModule *ptx_read_module(Context *context, Name path, const char *text, size_t length);

// The parsed form of an IR_ASSEMBLY of one instruction, whose register N is the assembly's value %N. Null for whole
// statements. It is parsed anew on each call.
const PtxFunction *ptx_parse_assembly(const IrModule *module, uint32_t assembly);

// Reads inline assembly. It parses each distinct text once, so make one for the module and keep it.
typedef struct PtxInlineReader PtxInlineReader;
PtxInlineReader *ptx_inline_reader_create(IrModule *module);

typedef struct {
    IrType type;      // of the register: I1, I16, I32, I64, F32 or F64
    bool is_output;   // "=" or "+"
    IrValue value;    // what is read, or 0 for "="; afterwards, what an output holds
    const char *text; // for "n" and "C", in place of all the above: what stands for the operand
} PtxInlineOperand;

typedef struct {
    Name text; // %N is operand N, and %% is a percent sign
    PtxInlineOperand *operands;
    uint32_t operand_count;
    bool is_volatile, clobbers_memory;
    bool keeps_carry_inside; // no other statement reads the carry flag, so its chains can be plain arithmetic
} PtxInlineStatement;

// Adds the statement at the builder's position and location, and may leave the builder in a later block. Each
// instruction becomes IR operations or an IR_ASSEMBLY with its own effects, so a statement made of known instructions
// needs neither flag. Text that is not understood becomes one IR_ASSEMBLY, for the assembler to judge.
void ptx_read_inline(PtxInlineReader *reader, IrBuilder *builder, PtxInlineStatement *statement);
