// Calls of the built-ins that have a label in place of a body; see builtin/builtin.h.
#pragma once

#include "lower/state.h"

// A call of a primitive: "@name detail".
typedef struct {
    Lowering *lowering;
    Type *type; // of the result
    Expr **arguments;
    uint32_t argument_count;
    const char *detail;
    Place result; // if that is an object
} PrimitiveCall;

typedef Array(PtxInlineOperand) OperandArray;

static inline Name lower_builtin_label(const Decl *function) {
    return function->is_builtin && function->attributes && !function->function.has_body ? function->attributes->label
                                                                                        : 0;
}

Value lower_builtin_call(Lowering *lowering, Expr *call, Place result);
static inline IrValue lower_primitive_word(const PrimitiveCall *call, uint32_t index) {
    return lower_value(call->lowering, call->arguments[index]).low;
}
// An argument that must be a constant below `limit`; 0 after an error.
unsigned lower_primitive_choice(const PrimitiveCall *call, uint32_t index, unsigned limit);

// Operands for PTX, in registers of at least 16 bits: outputs for the pieces of a type, inputs for those of an
// argument.
void lower_add_outputs(Lowering *lowering, OperandArray *operands, Type *type);
void lower_add_inputs(Lowering *lowering, OperandArray *operands, Expr *argument);
// Runs `text`, then gives the first operands as a result of `type`: its value, or stored in `result`.
Value lower_run_ptx(Lowering *lowering, const char *text, OperandArray operands, bool is_volatile, Type *type,
                    Place result);

// atomic.c
Value lower_atomic_operation(const PrimitiveCall *call);
Value lower_atomic_load(const PrimitiveCall *call);
Value lower_atomic_store(const PrimitiveCall *call);
Value lower_atomic_exchange(const PrimitiveCall *call);
Value lower_atomic_compare_exchange(const PrimitiveCall *call);
Value lower_fence(const PrimitiveCall *call);

// transfer.c
void lower_add_register_list(Text *text, uint32_t first, uint32_t count); // {%first, ...}
Value lower_hinted_load(const PrimitiveCall *call);
Value lower_hinted_store(const PrimitiveCall *call);
Value lower_texture(const PrimitiveCall *call);
Value lower_surface_read(const PrimitiveCall *call);
Value lower_surface_write(const PrimitiveCall *call);

// matrix.c
Value lower_matrix_load(const PrimitiveCall *call);
Value lower_matrix_store(const PrimitiveCall *call);
Value lower_matrix_multiply(const PrimitiveCall *call);
