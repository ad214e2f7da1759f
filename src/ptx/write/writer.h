// The state of the PTX writer, shared by its files.
#pragma once

#include "ptx/ptx.h"

typedef struct {
    uint32_t number;  // of its register, or 0 before it has one; of a tuple, where its registers start in `results`
    IrValue last_use; // 0: nothing reads its register, because its users fold it in
    IrValue home;     // the value whose register it is computed into, if not its own
    uint32_t shadow;  // of a phi that is still needed when its next value is ready: the register that takes that
    uint32_t first_tie, tie_count; // of assembly: its part of `tied_results`
} PtxValuePlan;

typedef struct {
    bool is_skipped; // it holds only a jump, and its predecessor makes its copies and branches past it
    bool has_label;
} PtxBlockPlan;

// A virtual register: its number, times 16, plus its type.
typedef uint32_t PtxVirtual;

typedef struct {
    Context *context;
    const IrModule *module;
    uint32_t architecture;
    Text *text;
    Name *function_names, *global_names; // valid as PTX identifiers
    Map file_numbers;                    // path -> its number in .loc
    IndexArray file_paths;

    const IrFunction *function;
    PtxValuePlan *values;
    PtxBlockPlan *blocks;
    uint32_t *parameter_variables; // by IR parameter: the number of the .param variable that holds it
    uint32_t register_counts[IR_TUPLE], label_count;
    Array(PtxVirtual) results;
    IndexArray tied_results;
    SourceLocation location;
} PtxWriter;

// An address: `base` is a value in a register, or a symbol.
typedef struct {
    IrValue base;
    int32_t offset;
    bool is_symbol;
    PtxVirtual reg; // if set, the register to which a constant base has been moved
} PtxAddress;

// a * b + addend, or if `is_wide` the 64-bit product of two 32-bit values. If `b` is 0, the factor is `constant`.
typedef struct {
    IrValue a, b, addend;
    int64_t constant;
    bool is_wide, is_signed;
} PtxProduct;

// format.c: ptx_put is a small printf. %s is a short string, %n a Name, %u and %d a 32-bit number, %U and %D a 64-bit
// one, %v an IrValue (a constant in place), %r a PtxVirtual, and %a a PtxAddress.
void ptx_put(PtxWriter *writer, const char *format, ...);
// The same, as a whole statement.
void ptx_line(PtxWriter *writer, const char *format, ...);
PtxVirtual ptx_new_virtual(PtxWriter *writer, IrType type);
// The value's register. A constant is first moved into a new one.
PtxVirtual ptx_virtual_of(PtxWriter *writer, IrValue value);
void ptx_write_register_declarations(PtxWriter *writer);
// Type suffixes: that of a move, and that of a load or store.
const char *ptx_register_suffix(unsigned type);
const char *ptx_memory_suffix(unsigned type);

// plan.c
void ptx_plan_function(PtxWriter *writer);
PtxAddress ptx_match_address(const PtxWriter *writer, const IrInst *access);
bool ptx_match_product(const PtxWriter *writer, const IrInst *inst, PtxProduct *product);
// The value whose low bits a scalar store writes.
IrValue ptx_match_stored(const PtxWriter *writer, const IrInst *store);
IrValue ptx_match_condition(const PtxWriter *writer, const IrInst *branch, bool *is_negated);
// How many of an assembly's results start out as the input of the same number. `rest` is the text that then runs.
uint32_t ptx_match_ties(const PtxWriter *writer, const IrInst *assembly, const char **rest);
// Whether the value's register is written once, after all that its instruction reads.
bool ptx_can_share_register(const PtxWriter *writer, IrValue value);

// accumulators.c
void ptx_plan_accumulators(PtxWriter *writer);
// The value that takes a tied result, if accumulators have been planned and it has one.
IrValue ptx_tied_result(const PtxWriter *writer, IrValue assembly, uint32_t index);

// function.c, instruction.c, access.c
void ptx_write_body(PtxWriter *writer, const IrFunction *function, Text *scratch);
void ptx_write_instruction(PtxWriter *writer, IrValue value);
void ptx_write_access(PtxWriter *writer, IrValue value);
const char *ptx_space_suffix(unsigned space);
// Gives registers to the `count` results of a load, call or assembly; ptx_result_register then finds them.
void ptx_add_result(PtxWriter *writer, IrValue value, uint32_t index, IrType type);
PtxVirtual ptx_result_register(PtxWriter *writer, IrValue value, uint32_t index);

// call.c
// What stands between .func or .entry and the body. `name` is 0 for a prototype.
void ptx_write_signature(PtxWriter *writer, const IrSignature *signature, Name name, bool is_kernel);
void ptx_write_parameter_loads(PtxWriter *writer);
void ptx_write_call(PtxWriter *writer, IrValue value);
void ptx_write_return(PtxWriter *writer, const IrInst *inst);

static inline const IrInst *ptx_inst(const PtxWriter *writer, IrValue value) {
    return ir_inst(writer->function, value);
}
static inline IrValue ptx_home(const PtxWriter *writer, IrValue value) {
    return writer->values[value].home ? writer->values[value].home : value;
}
static inline bool ptx_is_immediate(const IrInst *inst) { return inst->op == IR_CONSTANT || inst->op == IR_UNDEFINED; }
