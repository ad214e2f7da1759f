// Constant evaluation of resolved trees.
//
// Each function takes `what`, such as "array bound", for its message: "<what> is not a constant expression", with a
// note that gives the reason. With a null `what` it only tries, and says nothing. A dependent or erroneous expression
// always fails quietly. Operands are converted already: a prvalue, or a glvalue for a reference.
#pragma once

#include "front/abi/vtable.h"
#include "front/expression.h"

enum {
    CONSTANT_STEP_LIMIT = 1 << 25, // expressions and statements in one evaluation
    CONSTANT_CALL_LIMIT = 2048,    // nested calls
    CONSTANT_SIZE_LIMIT = 1 << 28, // bytes in one evaluation's objects
};

// Of a prvalue of integer, bool or enumeration type.
bool constant_integer(Front *front, Expr *expr, const char *what, WideInteger *value);
// A prvalue as an EXPR_INTEGER, an EXPR_FLOAT or else an EXPR_CONSTANT; NULL on failure.
Expr *constant_fold(Front *front, Expr *expr, const char *what);
// The ARGUMENT_INTEGER or ARGUMENT_ADDRESS for a scalar or reference parameter, which `expr` initializes.
bool constant_template_argument(Front *front, Expr *expr, Type *type, const char *what, TemplateArgument *argument);

// A variable's value after its initializer, or NULL if that is not constant. It is kept in `variable.value`. A
// reference's value is an address. A variable with static storage and no initializer is zero.
const Constant *constant_of_variable(Front *front, Decl *variable, const char *what);
// The same for a variable that is not constexpr and goes in the device's image, where address arithmetic that the
// language does not call constant, and constructors that do nothing, are allowed too.
const Constant *constant_of_device_variable(Front *front, Decl *variable, const char *what);

// The 8 bytes at `offset` hold the address of one of three things, plus `addend`.
typedef struct {
    uint32_t offset;
    int64_t addend;
    Decl *decl;             // a function, or a variable with static storage
    const Constant *object; // a string, or a temporary that a static reference is bound to
    const VirtualTable *table;
} ConstantRelocation;

// A constant as the device stores it. Padding, and the bytes under a relocation, are zero.
typedef struct {
    Type *type;
    const uint8_t *bytes; // NULL if it is over a megabyte, all zeros
    uint64_t size;
    const ConstantRelocation *relocations;
    uint32_t relocation_count;
} ConstantImage;

ConstantImage constant_image(Front *front, const Constant *constant);
