// What the files of the expansion share.
#pragma once
#include "ptx/read/reader.h"
#include "sass/expand/expand.h"
#include "sass/sm90/ops.h"

typedef struct {
    IrModule *module;
    IrBuilder *builder;
    PtxReader *reader;  // positioned at the PTX instruction being expanded, whose registers hold its values
    Map routines;       // what a routine does -> its function
    IndexArray unbuilt; // the keys of those that have no body yet
    IrVariable carry;   // the carry flag of the function, once `has_carry`
    bool has_carry;
} SassExpander;

// Only declared, and with no effects.
IrFunction *sass_add_routine(IrModule *module, const char *kind, uint32_t key, IrSignature signature);
// A routine is named by the operation that it does: its op, type, rounding, and whether it flushes.
IrValue sass_call_routine(SassExpander *expander, IrInst operation, IrValue left, IrValue right);

uint32_t sass_add_machine(IrModule *module, SassMachine machine);
IrValue sass_emit_machine(IrBuilder *builder, SassMachine machine, const IrValue *inputs, uint32_t count);
#define SASS_MACHINE(builder, machine, ...)                                                                            \
    sass_emit_machine(builder, machine, (const IrValue[]){__VA_ARGS__},                                                \
                      sizeof((const IrValue[]){__VA_ARGS__}) / sizeof(IrValue))

// The copier's builder wants no block entered that a branch on a constant has cut off. Its code is dropped instead.
static inline void sass_continue_at(IrBuilder *builder, IrBlockId block) {
    if (builder->block || ir_is_reached(builder, block)) ir_enter_block(builder, block);
}

// A value that is `usual` unless a condition holds: sass_open_detour starts the code that computes it otherwise.
typedef struct {
    IrVariable result;
    IrBlockId join;
} SassDetour;

SassDetour sass_open_detour(IrBuilder *builder, IrValue condition, IrValue usual, unsigned likelihood);
IrValue sass_close_detour(IrBuilder *builder, SassDetour detour, IrValue value);

// IR operations: division.c, real.c and atomic.c.
IrValue sass_expand_division(SassExpander *expander, IrOp op, IrValue dividend, IrValue divisor);
void sass_build_long_division(IrBuilder *builder);
IrValue sass_expand_real(SassExpander *expander, IrInst inst, const IrValue *operands);
void sass_build_real_routine(IrBuilder *builder, IrInst operation);
bool sass_lacks_atomic(const IrInst *inst);
void sass_update_shared(IrBuilder *builder, IrInst inst, const IrValue *operands); // if relaxed and not read
IrValue sass_expand_atomic(IrBuilder *builder, IrInst inst, const IrValue *operands);

// Shuffles, votes and the like in rival arms of a branch: meet.c.
void sass_let_lanes_meet(IrModule *module);

// PTX instructions. Each expands the reader's current instruction if it is of its kind, or gives false.
bool sass_expand_bits(SassExpander *expander);
bool sass_expand_packed(PtxReader *reader);
bool sass_expand_half(PtxReader *reader);
bool sass_expand_conversion(PtxReader *reader);
bool sass_expand_small_atomic(PtxReader *reader);
bool sass_expand_memory(PtxReader *reader);
bool sass_expand_threads(PtxReader *reader);
bool sass_expand_matrix(PtxReader *reader);

// The address in an operand, in the instruction's space, or in that from which a generic one is known to come.
IrValue sass_narrowed_address(PtxReader *reader, uint32_t index, IrSpace *space);
IrValue sass_active_lanes(IrBuilder *builder);
IrValue sass_expand_space_test(IrBuilder *builder, IrSpace space, IrValue address);
IrValue sass_load_vector(IrBuilder *builder, IrSpace space, IrValue address, IrType type, uint32_t count);
// Some bits of a word, extended to a word.
IrValue sass_field_of(IrBuilder *builder, IrValue word, unsigned position, unsigned width, bool is_signed);

// Halves, as I16 values.
IrValue sass_widen_half(IrBuilder *builder, PtxType type, IrValue half);
// `bits` are those of F2FP. Both give an I32 pair.
IrValue sass_narrow_floats(IrBuilder *builder, uint64_t bits, IrValue low, IrValue high);
IrValue sass_join_halves(IrBuilder *builder, IrValue low, IrValue high);

static inline IrValue sass_word_constant(IrBuilder *builder, uint32_t bits) {
    return ir_constant(builder, IR_I32, bits);
}

static inline IrValue sass_compare_with(IrBuilder *builder, unsigned condition, IrValue value, uint64_t bits) {
    return ir_compare(builder, condition, value, ir_constant(builder, ir_type_of(builder, value), bits));
}

static inline IrValue sass_negative(IrBuilder *builder, IrValue value) {
    return ir_binary(builder, IR_SUB, ir_constant(builder, ir_type_of(builder, value), 0), value);
}

// The bits from `position` on, cut or extended to `type`.
static inline IrValue sass_bits_at(IrBuilder *builder, IrValue value, unsigned position, IrType type) {
    value = ptx_coerce(builder, value, ir_integer_type(ir_type_size(ir_type_of(builder, value))), false);
    return ptx_coerce(builder, ir_binary_constant(builder, IR_LSHR, value, position), type, false);
}

static inline IrValue sass_pack_words(IrBuilder *builder, IrType type, IrValue low, IrValue high) {
    return ptx_coerce(builder, IR_EMIT(builder, ((IrInst){.op = IR_PACK, .type = IR_I64}), low, high), type, false);
}

static inline IrValue sass_clamp(IrBuilder *builder, IrValue value, int64_t least, int64_t greatest) {
    value = ir_binary_constant(builder, IR_SMAX, value, (uint64_t)least);
    return ir_binary_constant(builder, IR_SMIN, value, (uint64_t)greatest);
}

static inline bool sass_is_bfloat(PtxType type) { return type == PTX_TYPE_BF16 || type == PTX_TYPE_BF16X2; }
static inline bool sass_is_half(PtxType type) {
    return type == PTX_TYPE_F16 || type == PTX_TYPE_F16X2 || sass_is_bfloat(type);
}
