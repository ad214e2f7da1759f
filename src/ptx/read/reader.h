// The state of the translation from parsed PTX to IR, and the toolkit that translators of instructions use.
//
// A translator takes the modifiers and operands that it understands, and hands its result to ptx_define. An instruction
// that has anything left over, or whose operands do not fit, is not accepted and becomes an IR_ASSEMBLY instead. So a
// translator needs no checks of its own, but must ask ptx_accepts before it adds anything with an effect.
#pragma once

#include "ir/builder.h"
#include "ptx/syntax.h"

// Straight-line code keeps a register's value at hand; other code keeps it in a variable.
typedef struct {
    IrType type;
    IrValue value;
    IrVariable variable;
    bool in_variable;
} PtxReadRegister;

// A global, a slot, or a kernel's parameter.
typedef struct {
    IrGlobalId global;
    IrValue address; // of a slot or of a parameter's bytes, in the function being read
    IrValue value;   // of a scalar parameter of a kernel
} PtxReadVariable;

typedef struct {
    Context *context;
    IrModule *module;
    IrBuilder *builder;
    const PtxFunction *function;
    PtxReadRegister *registers;
    IrBlockId *labels;
    unsigned implied_flags; // for single-precision operations: sm_1x always flushes
    unsigned effect_flags;  // for assembly that is not pure: what the statement around it declared
    IrValue carry;          // if set, an I1 that stands for the carry flag

    // For a file only.
    PtxReadVariable *variables;
    IrFunctionId *functions;
    const SourceFile *source;
    Map file_paths;     // .file number + 1 -> Name
    Map line_locations; // .loc file and line -> SourceLocation

    // The instruction being translated.
    const PtxInstruction *instruction;
    uint64_t taken_modifiers;
    uint32_t taken_operands;
    bool is_rejected;
    IrValue guard; // if set, the instruction's, before any negation, which would cost a second comparison
} PtxReader;

// operand.c
// IR_VOID for a type that no IR value can hold. Halves and their pairs are integers.
IrType ptx_ir_type(PtxType type);
void ptx_begin_instruction(PtxReader *reader, const PtxInstruction *instruction);
bool ptx_take(PtxReader *reader, PtxModifier modifier);
PtxModifier ptx_take_class(PtxReader *reader, PtxModifierClass class);
// A sink, and a rejection, if there are too few.
const PtxOperand *ptx_take_operand(PtxReader *reader, uint32_t index);
bool ptx_accepts(PtxReader *reader);
// Gives 0, so that a translator can return it.
IrValue ptx_reject(PtxReader *reader);

IrValue ptx_get_register(PtxReader *reader, uint32_t index);
void ptx_set_register(PtxReader *reader, uint32_t index, IrValue value);
IrSpace ptx_ir_space(PtxModifier space);
// In the variable's own space, which for a function's parameter is the local one.
IrValue ptx_variable_address(PtxReader *reader, const PtxVariable *variable, int64_t offset, IrSpace *space);
// Reinterprets, truncates or extends.
IrValue ptx_coerce(IrBuilder *builder, IrValue value, IrType type, bool is_signed);

// Only loads, stores and conversions may use a register that is wider than their type.
typedef enum { PTX_SAME_WIDTH, PTX_MAY_BE_WIDER } PtxWidth;
IrValue ptx_read(PtxReader *reader, const PtxOperand *operand, PtxType type, PtxWidth width);
// Whether a value of the type can go to the operand; if not, rejects the instruction.
bool ptx_fits(PtxReader *reader, const PtxOperand *operand, IrType type, PtxWidth width);
void ptx_write(PtxReader *reader, const PtxOperand *operand, IrValue value, bool is_signed);
// Operand `index`, as a value of `type`.
IrValue ptx_source(PtxReader *reader, uint32_t index, PtxType type);
// Writes the first operand, if the instruction is accepted. A value of 0 rejects it.
bool ptx_define(PtxReader *reader, IrValue value);

// Each translates the current instruction, or gives false.
bool ptx_translate_arithmetic(PtxReader *reader); // arithmetic.c
bool ptx_translate_access(PtxReader *reader);     // access.c
// The IrRounding of .rn, .rz, .rm, .rp and their integer forms, or -1.
int ptx_ir_rounding(PtxModifier modifier);
// The IrCondition of the comparison that the instruction names, for operands of `type`; rejects if there is none.
unsigned ptx_take_condition(PtxReader *reader, PtxType type);
// Applies the instruction's .and, .or or .xor, if it has one, with operand `index`.
IrValue ptx_combine_predicate(PtxReader *reader, IrValue condition, uint32_t index);
// Compares the second and third operands. 0 if they are neither integers nor floats.
IrValue ptx_translate_comparison(PtxReader *reader, PtxType type);
IrSpace ptx_take_space(PtxReader *reader);
// Sets the order, the scope and IR_VOLATILE.
void ptx_take_ordering(PtxReader *reader, IrInst *inst);
IrShuffle ptx_take_shuffle_mode(PtxReader *reader);
// The address in operand `index`, as the instruction's space wants it.
IrValue ptx_address(PtxReader *reader, uint32_t index, IrSpace *space);

// assembly.c
bool ptx_uses_carry(const PtxInstruction *instruction);
bool ptx_is_pure(const PtxInstruction *instruction);
// False if the instruction has an operand that no IR_ASSEMBLY can carry.
bool ptx_emit_assembly(PtxReader *reader);

// body.c
void ptx_read_body(PtxReader *reader);

// call.c
IrSignature ptx_read_signature(PtxReader *reader, const PtxFunction *function);
void ptx_receive_parameters(PtxReader *reader);
bool ptx_translate_call(PtxReader *reader);
void ptx_translate_return(PtxReader *reader);

// module.c
SourceLocation ptx_text_location(const PtxReader *reader, const char *where);
// The source line that .loc named, if line information is wanted; otherwise the instruction's own place.
SourceLocation ptx_instruction_location(PtxReader *reader, const PtxInstruction *instruction);

static inline bool ptx_type_is_signed(PtxType type) { return ptx_types[type].class == PTX_SIGNED; }
