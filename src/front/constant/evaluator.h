// The constant evaluator: an interpreter of resolved trees.
//
// An object is its bytes in the target's layout, with a tag for each byte that says what was stored there. So a trivial
// copy is a memcpy, a table costs two bytes for each of its own, and a finished object is already its image. The tags
// catch reads of what was never set, of a union's inactive member, and of an address as a number. An address is an
// object and an offset; in memory the object is a serial number, so that a dangling one is found out.
//
// A failure reports its reason and leaves by longjmp, across nothing but the evaluator's own frames.
#pragma once

#include "front/constant/constant.h"
#include "front/state.h"
#include "front/statement.h"

#include <setjmp.h>

typedef struct Evaluator Evaluator;

enum { TAG_UNSET, TAG_ANY, TAG_ADDRESS, TAG_ADDRESS_REST, TAG_FIRST_SCALAR }; // the last, plus a TypeKind

#define STATIC_SERIAL 0x80000000U // plus an index; a smaller serial is that of an automatic object

typedef enum { VALUE_UNKNOWN, VALUE_IN_PROGRESS, VALUE_KNOWN, VALUE_NOT_CONSTANT } ValueState;

// An object. A static one outlives the evaluation, and may be a mere address: a function, or a variable without a
// constant value.
struct Constant {
    Type *type;
    Decl *decl;
    const VirtualTable *table;
    uint8_t *bytes, *tags;
    uint64_t size;
    uint32_t filled, capacity; // the bytes beyond `filled` are zero in a static object, and unset in another
    uint32_t serial;           // 0 once it has died
    uint8_t state;             // ValueState
    bool is_result;            // of a folded expression, so that its address means nothing
    bool is_allocated;         // by new, and not deleted yet
    Evaluator *writer;         // the evaluation that may change it
};

typedef struct {
    Constant *object; // NULL for a plain number
    int64_t offset;
    uint32_t serial;
    uint8_t bit_offset, bit_width; // of a bit-field
    bool is_past_end, is_mutable;
} Address;

// What a scalar prvalue or any glvalue computes. A pointer to a data member is an integer.
typedef union {
    WideInteger integer; // extended as its type's sign says
    double floating;     // rounded to its type
    struct {
        Address address;
        int64_t adjustment; // of a pointer to a member function
    };
} Value;

typedef struct {
    Decl *variable;
    Constant *object;
    uint32_t shadowed; // the variable's earlier binding, from 1
} Binding;

// An expression to evaluate, or a temporary to destroy.
typedef struct {
    Expr *expr;
    Address temporary;
} Cleanup;

// Shared by nested evaluations, since instantiating a body may start one.
typedef struct ConstantState {
    Array(Constant *) statics;
    Map static_objects;          // by Decl, string Expr or VirtualTable
    Array(Constant *) automatic; // by rising serial; those beyond `live_count` wait to be reused
    uint32_t live_count, last_serial;
    Array(Binding) bindings;
    Map latest_bindings; // by Decl: an index from 1
    Array(Cleanup) cleanups;
    Array(Expr *) chain;         // the pending operators of left-deep chains
    Array(Constant *) arguments; // of the calls whose later arguments are being evaluated
} ConstantState;

typedef struct {
    uint32_t objects, bindings, cleanups;
} Extent;

typedef struct Frame {
    struct Frame *caller;
    Decl *function; // NULL for the outermost
    SourceLocation call;
    uint32_t first_binding;
    bool has_this;
    Address this_object, result_object;
    Value result;
    Stmt *sought_case; // while a switch looks for its label
} Frame;

struct Evaluator {
    Front *front;
    ConstantState *state;
    const char *what;
    SourceLocation location;        // of the whole expression
    bool is_manifest;               // __builtin_is_constant_evaluated() is true; otherwise it is not known
    bool is_lenient;                // takes what other compilers fold, though the language does not call it constant
    bool runs_default_constructors; // also if they are not constexpr
    Frame *frame;
    uint32_t depth, steps;
    uint64_t allocated, writes;
    jmp_buf exit;
};

// constant.c. The reason is a format of front_note, with at most one pointer. A null one is an error that was reported.
_Noreturn void evaluator_fail(Evaluator *evaluator, SourceLocation location, const char *reason, const void *argument);
// Whether to go on after an overflow or a cast that the language forbids. Outside calls and SFINAE, nvcc does.
static inline bool evaluator_tolerates(const Evaluator *evaluator) {
    return evaluator->is_lenient || (evaluator->what && !evaluator->frame->function && !evaluator->front->trap);
}
// Makes sure that a static object has a value that may be read.
void evaluator_require_value(Evaluator *evaluator, Constant *object, SourceLocation location);

// object.c
ConstantState *constant_state(Front *front);
Constant *object_new_static(Front *front, Type *type);
Constant *object_of_decl(Front *front, Decl *decl);
Constant *object_of_string(Evaluator *evaluator, Expr *string);
Constant *object_of_table(Front *front, const VirtualTable *table);
Constant *object_new_automatic(Evaluator *evaluator, Type *type);
Address object_stored_address(const ConstantState *state, const uint8_t *bytes);
static inline Address object_address(Constant *object) { return (Address){object, 0, object->serial}; }
static inline Address address_plus(Address address, int64_t offset) {
    address.offset = (int64_t)((uint64_t)address.offset + (uint64_t)offset);
    return address;
}
static inline bool address_is_null(Address address) { return !address.object && !address.offset; }
Address address_of_field(Front *front, Address object, Decl *field);

void variable_bind(Evaluator *evaluator, Decl *variable, Constant *object);
Constant *variable_object(Evaluator *evaluator, Decl *variable);
Extent extent_begin(const ConstantState *state);
void extent_unbind(Front *front, uint32_t binding_count);
void extent_release(Front *front, Extent extent); // runs no cleanups

// A reference is loaded and stored as a pointer.
Value memory_load(Evaluator *evaluator, Address address, Type *type, SourceLocation location);
void memory_store(Evaluator *evaluator, Address address, Type *type, Value value, SourceLocation location);
void memory_copy(Evaluator *evaluator, Address to, Address from, uint64_t size, bool keeps_types,
                 SourceLocation location);
void memory_zero(Evaluator *evaluator, Address address, Type *type, uint64_t count, SourceLocation location);
void object_fill(Front *front, Constant *object, uint32_t end);

// arithmetic.c
WideInteger integer_wrap(Type *type, WideInteger value);
double float_from_bits(uint32_t bits);
uint32_t float_to_bits(double value);
bool value_is_true(Type *type, Value value);
Value value_null(Type *type);
Value value_convert(Evaluator *evaluator, Value value, Type *from, Type *to, SourceLocation location);
Value value_combine(Evaluator *evaluator, Operator op, Type *type, Value left, Value right, SourceLocation location);
bool value_compare(Evaluator *evaluator, Operator op, Type *type, Value left, Value right, SourceLocation location);

// evaluate.c
Value evaluate(Evaluator *evaluator, Expr *expr);                            // a glvalue, or a scalar or void prvalue
void evaluate_into(Evaluator *evaluator, Expr *initializer, Address target); // a glvalue binds a reference

// execute.c
void evaluator_step(Evaluator *evaluator, SourceLocation location);
Value execute_call(Evaluator *evaluator, Expr *call, Address result);
void execute_construct(Evaluator *evaluator, Expr *construct, Address target);
void execute_destroy(Evaluator *evaluator, Expr *destroy, Type *type, Address object);
void execute_cleanups(Evaluator *evaluator, uint32_t first, bool spares_extended);
void execute_statements(Evaluator *evaluator, Stmt *block); // of a statement expression, whose scope stays open

// builtin.c. False if the function is not one that it knows.
bool evaluate_builtin(Evaluator *evaluator, Expr *call, Decl *function, Value *result);
void evaluate_free(Evaluator *evaluator, Address address, SourceLocation location); // what `new` gave, or null
