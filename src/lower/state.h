// What the files of lowering share. An expression is lowered in one of four ways, as its consumer needs: for its value,
// for its place, to initialize an object, or for its effects alone. Every pointer is generic; the optimizer finds
// spaces.
#pragma once

#include "front/abi/mangle.h"
#include "front/constant/constant.h"
#include "front/state.h"
#include "front/statement.h"
#include "lower/lower.h"
#include "ptx/ptx.h"

// A scalar. A bool is an I1. Only __int128 and pointers to member functions have a second word.
typedef struct {
    IrValue low, high;
} Value;

// What a glvalue designates: memory, a bit-field in memory, or a scalar that lives in variables of the builder.
typedef struct {
    Type *type;
    IrValue address;    // 0 if it lives in variables
    uint32_t alignment; // 0: that of the type, which may be incomplete
    IrVariable variables[2];
    uint8_t bit_offset, bit_width;
} Place;

typedef enum { WANT_VALUE, WANT_PLACE, WANT_OBJECT, WANT_EFFECTS } Want;

// A way to lower an expression, and its outcome. For WANT_OBJECT, `place` is what to initialize.
typedef struct {
    Want want;
    Value value;
    Place place;
} Request;

// A scalar part of an object.
typedef struct {
    uint32_t offset;
    uint8_t type;
} Piece;

typedef enum { PASS_NOTHING, PASS_VALUE, PASS_PIECES, PASS_COPY, PASS_ADDRESS } Passing;

// How a type crosses a call: as a scalar, as its pieces, by the address of a copy, or by the address of a temporary.
typedef struct {
    Passing passing;
    Array(Piece) pieces;
    bool holds_member_pointer; // so that zero-initializing it sets bits
} Shape;

// A function to lower. A constructor or destructor has several variants, and for a base with virtual bases of its own
// a copy for each placement. A thunk only adjusts `this` and the result around a call.
typedef struct {
    Decl *decl;
    MangleVariant variant;
    Placement placement;
    const VirtualEntry *thunk;
    IrFunction *function;
} Instance;

typedef struct {
    bool is_addressed;
    bool is_declared;
    uint32_t alignment;
    IrValue slot;    // in the local space
    IrValue address; // of a parameter that lies in the caller
    IrVariable variables[2];
} Local;

// Something to do when control leaves a scope or a full-expression.
typedef struct {
    Expr *expr;      // or else
    Expr *temporary; // an EXPR_TEMPORARY to destroy
    IrValue slot;    // where that lies
    uint32_t flag;   // 0, or 1 + the bit in `mask` that says whether it was made
    IrVariable mask;
    uint32_t level;   // how many cleanups of scopes are live with this one
    uint32_t nesting; // how many statement expressions are around it
} Cleanup;

typedef struct {
    IrBlockId block;
    uint32_t level;   // the number of live cleanups; in a JumpTarget of a label, only those of scopes count
    uint32_t nesting; // of a label: how many statement expressions are around it
} JumpTarget;

typedef struct {
    IrVariable mask;
    uint32_t flag_count, branch_depth;
} FullExpression;

// The function being lowered.
typedef struct {
    Instance instance;
    IrValue this_value, result_address, variadic_buffer;
    JumpTarget on_break, on_continue;
    const IrBlockId *case_blocks;
    FullExpression *full;
    uint32_t branch_depth; // within expressions
    uint32_t nesting;      // of statement expressions
    Decl *named_result;    // the local that every return statement gives, which is then built in the caller's object
    bool has_other_result;
    uint32_t scope_level; // during the scan
} Frame;

typedef struct {
    Context *context;
    const Options *options;
    Front *front;
    IrModule *module;
    IrBuilder *builder;
    PtxInlineReader *assembly_reader;
    Array(Instance) instances; // in the order of their first use
    Map functions, globals, shapes, strings, effective_labels;
    uint32_t constant_count;

    Frame frame;
    uint32_t serial; // of the function; the high half of each entry of `local_indexes`
    Map local_indexes;
    Array(Local) locals;
    Array(JumpTarget) labels;
    Array(Cleanup) cleanups;
    Array(Expr *) spine;  // a stack of the left-deep chains being walked
    IndexArray arguments; // a stack of the operands of the calls being made
} Lowering;

#define lower_error(lowering, ...) diagnostic_error((lowering)->context, (lowering)->builder->location, __VA_ARGS__)

static inline bool lower_is_object(const Type *type) { return type->kind == TYPE_CLASS || type->kind == TYPE_ARRAY; }
static inline Value lower_word(IrValue value) { return (Value){value, 0}; }
static inline Place lower_memory(Type *type, IrValue address) { return (Place){.type = type, .address = address}; }
static inline IrValue lower_long(Lowering *lowering, uint64_t value) {
    return ir_constant(lowering->builder, IR_I64, value);
}

// module.c
IrFunctionId lower_function_id(Lowering *lowering, Instance instance);
IrFunctionId lower_external_function(Lowering *lowering, const char *name, Type *type);
Decl *lower_find_builtin(Lowering *lowering, const char *name);
bool lower_runs_on_device(const Decl *function);

// function.c
void lower_function_body(Lowering *lowering, Instance instance);
void lower_return(Lowering *lowering, Expr *result);
Local *lower_local(Lowering *lowering, const Decl *variable);
// Gives a local its storage. The place is that of the reference itself, if it is one.
Place lower_declare_local(Lowering *lowering, Decl *variable);

// scan.c
void lower_scan_body(Lowering *lowering, Stmt *body);

// shape.c
IrType lower_word_type(Lowering *lowering, Type *type); // of a scalar's or a reference's first word
bool lower_is_wide(Type *type);
const Shape *lower_shape(Lowering *lowering, Type *type);
IrSignature lower_signature(Lowering *lowering, Type *type, bool has_this);
IrSignature lower_kernel_signature(Lowering *lowering, Decl *kernel);

// global.c
IrGlobalId lower_device_variable(Lowering *lowering, Decl *variable);
// The storage of a variable that is not in the function's frame.
Place lower_global_place(Lowering *lowering, Decl *variable);
IrValue lower_string(Lowering *lowering, const Expr *string);
IrValue lower_virtual_table(Lowering *lowering, const VirtualTable *table);
bool lower_is_module_constant(Lowering *lowering, Decl *local);
IrFunctionId lower_taken_function(Lowering *lowering, Instance instance);
bool lower_read_host_constant(Lowering *lowering, Decl *variable, Value *value);
Value lower_constant_value(Lowering *lowering, const Constant *constant);
void lower_store_constant(Lowering *lowering, Place place, const Constant *constant);

// place.c
Place lower_place(Lowering *lowering, Expr *expr);
IrValue lower_address(Lowering *lowering, Place place);
uint32_t lower_alignment(Lowering *lowering, Place place);
Place lower_part(Lowering *lowering, Place whole, Type *type, uint64_t offset);
Place lower_field(Lowering *lowering, Place object, Decl *field); // the reference itself, if it is one
IrValue lower_offset(Lowering *lowering, IrValue address, int64_t offset);
IrValue lower_new_slot(Lowering *lowering, Type *type, Name name, uint32_t alignment);
Place lower_slot_place(Lowering *lowering, Type *type, IrValue slot);
Place lower_temporary(Lowering *lowering, Type *type);
IrValue lower_convert_class_address(Lowering *lowering, const Expr *cast, IrValue address);
IrValue lower_table_entry(Lowering *lowering, IrValue object, int64_t slot);

// access.c
Value lower_load(Lowering *lowering, Place place);
void lower_store(Lowering *lowering, Place place, Value value);
IrValue lower_load_piece(Lowering *lowering, Place place, Piece piece);
void lower_store_piece(Lowering *lowering, Place place, Piece piece, IrValue value);
void lower_copy(Lowering *lowering, Place to, Place from);
void lower_fill_zeros(Lowering *lowering, Place place, uint64_t size);

// expression.c
Value lower_value(Lowering *lowering, Expr *expr); // of a scalar prvalue; a glvalue is read
Value lower_scalar_initializer(Lowering *lowering, Type *type, Expr *initializer); // a reference's is an address
void lower_effects(Lowering *lowering, Expr *expr);
Place lower_assignment(Lowering *lowering, Expr *expr, Value *old);
Value lower_zero_value(Lowering *lowering, Type *type);
Value lower_undefined(Lowering *lowering, Type *type);

// arithmetic.c
Value lower_arithmetic(Lowering *lowering, Operator op, Type *type, Value left, Value right);
Value lower_negate(Lowering *lowering, Type *type, Value value);
IrValue lower_compare(Lowering *lowering, Operator op, Type *type, Value left, Value right);
Value lower_convert(Lowering *lowering, Type *to, Type *from, Value value);
IrValue lower_pointer_add(Lowering *lowering, Operator op, Type *pointer, IrValue address, Type *index_type,
                          Value index);
IrValue lower_square_root(Lowering *lowering, IrValue value);

// wide.c
Value lower_wide_arithmetic(Lowering *lowering, Operator op, bool is_signed, Value left, Value right);
IrValue lower_wide_compare(Lowering *lowering, unsigned condition, Value left, Value right);
Value lower_wide_convert(Lowering *lowering, Type *to, Type *from, Value value);

// initialize.c
void lower_initialize(Lowering *lowering, Place place, Expr *initializer); // an object, a scalar or a reference
void lower_destroy(Lowering *lowering, Place place, Decl *destructor, unsigned flags);
// Where the value of a class prvalue can be read at once: the source of a trivial copy, or else a new temporary.
Place lower_readable(Lowering *lowering, Expr *expr);
Place lower_bits_place(Lowering *lowering, const Expr *cast); // the operand of a CAST_BITS, under the new type

// control.c
void lower_request(Lowering *lowering, Expr *expr, Request *request);
// For EXPR_COMMA, EXPR_CONDITIONAL, EXPR_FULL, EXPR_STATEMENTS and EXPR_THROW, which pass a request on to their parts.
void lower_sequence(Lowering *lowering, Expr *expr, Request *request);
void lower_condition(Lowering *lowering, Expr *expr, IrBlockId if_true, IrBlockId if_false);
IrValue lower_logical(Lowering *lowering, Expr *expr);
Place lower_materialize(Lowering *lowering, Expr *temporary);
void lower_push_cleanup(Lowering *lowering, Cleanup cleanup);
void lower_run_cleanups(Lowering *lowering, uint32_t level);                  // those above it, which stay registered
uint32_t lower_cleanups_at_label(const Lowering *lowering, JumpTarget label); // how many of the live ones stay
void lower_leave_scope(Lowering *lowering, uint32_t level);

// statement.c
void lower_statement(Lowering *lowering, Stmt *stmt);

// call.c. `result` is the object to initialize, if the function returns one. A reference comes back as its address.
Value lower_call(Lowering *lowering, Expr *call, Place result);
void lower_call_member(Lowering *lowering, Instance callee, IrValue object, ExprList arguments, bool is_virtual);
Value lower_call_external(Lowering *lowering, const char *name, Expr *call, Place result);
IrValue lower_function_address(Lowering *lowering, Decl *function);
void lower_push_argument(Lowering *lowering, Type *type, Expr *argument);
void lower_push_value(Lowering *lowering, Value value);
void lower_push_pieces(Lowering *lowering, Place place);
// Calls with the operands pushed since `first`, and pops them.
IrValue lower_emit_call(Lowering *lowering, IrFunctionId callee, uint32_t first);
Value lower_from_words(Lowering *lowering, Type *type, IrValue low, IrValue high);
IrValue lower_variadic_buffer(Lowering *lowering, ExprList arguments, uint32_t first);

// assembly.c
void lower_assembly(Lowering *lowering, const Stmt *stmt);
IrValue lower_reinterpret(Lowering *lowering, IrType type, IrValue value, bool is_signed);
void lower_ptx(Lowering *lowering, PtxInlineStatement *statement);
