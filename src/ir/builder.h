// Writes the body of a function. Instructions are folded and numbered as they are added, so a call may return an
// older value or a constant. A producer needs no knowledge of SSA or of the finished form: it keeps whatever changes
// in variables, makes blocks and edges in any order and shape, and ir_builder_finish does the rest. A value may be
// used directly in any block that its own dominates.
//
// After a terminator there is no current block. Code added then is dropped, so dead code needs no special care.
#pragma once
#include "ir/ir.h"

typedef uint32_t IrVariable;
typedef struct IrDraft IrDraft;

typedef struct {
    IrModule *module;
    IrFunction *function;
    SourceLocation location; // given to new instructions
    IrSiteId site;
    IrBlockId block; // the current one, or 0
    IrFunction body; // so far: only its insts, lists, slots and cases are filled
    IrDraft *draft;
} IrBuilder;

// Starts in the entry block. The function's old body stays readable until the finish. Builders may nest, but the
// outer one must rest until the inner one has finished.
IrBuilder *ir_builder_start(IrModule *module, IrFunction *function);
// A block that was left without a terminator gets IR_UNREACHABLE.
void ir_builder_finish(IrBuilder *builder);

// The pointer is valid until the next instruction is added.
static inline IrInst *ir_built(const IrBuilder *builder, IrValue value) { return ir_inst(&builder->body, value); }
static inline IrType ir_type_of(const IrBuilder *builder, IrValue value) {
    return (IrType)ir_built(builder, value)->type;
}
static inline bool ir_is_constant(const IrBuilder *builder, IrValue value) {
    return ir_built(builder, value)->op == IR_CONSTANT;
}

// Adds any instruction but a terminator. `inst` gives the op, type, modifiers and detail.
IrValue ir_emit(IrBuilder *builder, IrInst inst, const IrValue *operands, uint32_t count);

// As in IR_EMIT(builder, ((IrInst){.op = IR_FADD, .type = IR_F32, .flags = IR_FLUSH}), left, right).
#define IR_EMIT(builder, inst, ...)                                                                                    \
    ir_emit(builder, inst, (const IrValue[]){__VA_ARGS__}, sizeof((const IrValue[]){__VA_ARGS__}) / sizeof(IrValue))

// Floating values. A constant's bits are cut to its type.
IrValue ir_constant(IrBuilder *builder, IrType type, uint64_t bits);
IrValue ir_float_constant(IrBuilder *builder, IrType type, double value);
IrValue ir_undefined(IrBuilder *builder, IrType type);
IrValue ir_parameter(IrBuilder *builder, uint32_t index);
IrValue ir_global_address(IrBuilder *builder, IrGlobalId global); // in its own space
IrValue ir_function_address(IrBuilder *builder, IrFunctionId function);
IrValue ir_new_slot(IrBuilder *builder, IrSlot slot); // its address in the local space

// Shorthands for ir_emit. The first three take their type from the (first) value.
IrValue ir_unary(IrBuilder *builder, IrOp op, IrValue value);
IrValue ir_binary(IrBuilder *builder, IrOp op, IrValue left, IrValue right);
IrValue ir_binary_constant(IrBuilder *builder, IrOp op, IrValue left, uint64_t right);
IrValue ir_not(IrBuilder *builder, IrValue value);
IrValue ir_compare(IrBuilder *builder, unsigned condition, IrValue left, IrValue right); // integers or floats
IrValue ir_select(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false);
IrValue ir_convert(IrBuilder *builder, IrOp op, IrType type, IrValue value);
IrValue ir_resize(IrBuilder *builder, IrType type, IrValue value, bool is_signed); // truncates, extends, or neither
IrValue ir_special(IrBuilder *builder, IrSpecial special);
IrValue ir_result(IrBuilder *builder, IrValue tuple, uint32_t index); // a value that is no tuple is its own result 0

// A producer may keep every pointer generic: the builder and the optimizer move each access into its object's space.
IrValue ir_to_generic(IrBuilder *builder, IrSpace space, IrValue address);
IrValue ir_to_space(IrBuilder *builder, IrSpace space, IrValue address);
IrValue ir_is_in_space(IrBuilder *builder, IrSpace space, IrValue address);
IrValue ir_load(IrBuilder *builder, IrType type, IrSpace space, IrValue address, uint32_t alignment, unsigned flags);
void ir_store(IrBuilder *builder, IrSpace space, IrValue address, IrValue value, uint32_t alignment, unsigned flags);
// These two take generic addresses.
void ir_copy_memory(IrBuilder *builder, IrValue to, IrValue from, IrValue size, uint32_t alignment, unsigned flags);
void ir_fill_memory(IrBuilder *builder, IrValue to, IrValue byte, IrValue size, uint32_t alignment, unsigned flags);

IrValue ir_call(IrBuilder *builder, IrFunctionId callee, const IrValue *arguments);
IrValue ir_call_pointer(IrBuilder *builder, uint32_t signature, IrValue pointer, const IrValue *arguments);
IrValue ir_assembly(IrBuilder *builder, uint32_t assembly, unsigned flags, const IrValue *inputs, uint32_t count);

// Variables. One that was never set is undefined.
IrVariable ir_new_variable(IrBuilder *builder, IrType type);
IrValue ir_get(IrBuilder *builder, IrVariable id);
void ir_set(IrBuilder *builder, IrVariable id, IrValue value);

// Control flow. Each block is entered once. Entering one while another is current first jumps from that one to it.
IrBlockId ir_new_block(IrBuilder *builder);
void ir_enter_block(IrBuilder *builder, IrBlockId block);
// Whether any edge leads to the block yet. A branch on a constant makes only one edge.
bool ir_is_reached(const IrBuilder *builder, IrBlockId block);
// For the block that back edges lead to.
void ir_hint_loop(IrBuilder *builder, IrBlockId header, IrLoopHint hint);
void ir_jump(IrBuilder *builder, IrBlockId target);
// `flags`: 0, IR_LIKELY or IR_UNLIKELY.
void ir_branch(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false, unsigned flags);
// Here each case's `successor` is a block. The values are distinct, in any order.
void ir_switch(IrBuilder *builder, IrValue value, IrBlockId otherwise, const IrCase *cases, uint32_t count);
void ir_return(IrBuilder *builder, const IrValue *results, uint32_t count);
// IR_EXIT, IR_TRAP or IR_UNREACHABLE.
void ir_stop(IrBuilder *builder, IrOp op);
