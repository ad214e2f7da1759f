// Statement trees, resolved as expression.h describes. `while` and range-for are STMT_LOOPs; the initializer or
// declared condition of an `if`, `switch` or `for` stands before it in a block of their own; `if constexpr` leaves only
// the branch taken. Blocks are linked lists. An else-if chain, or a run of labels, may have any length: walk
// `branch.otherwise` with a loop; labels are statements by themselves.
//
// A function's body is a STMT_BLOCK that does all its work: a constructor's begins with a STMT_INITIALIZE for each base
// and field, a destructor's with a STMT_CLEANUP for each. Implicit and defaulted members that are not trivial have
// bodies like any others.
#pragma once

#include "front/expression.h"

// Each kind's comment starts with the member of the union that it uses.
typedef enum StmtKind {
    STMT_EXPRESSION, // expr: evaluated and dropped; never a class prvalue
    // variable: a local comes into being, and is initialized from the initializer of `decl`, if it has one (a static or
    // __shared__ local too is named here). `cleanup`, if any, is then registered as by STMT_CLEANUP.
    STMT_VARIABLE,
    STMT_BLOCK, // first: a scope
    // expr: evaluated whenever control leaves the enclosing block from a point after this one; the latest first.
    STMT_CLEANUP,
    // initialize: initializes the glvalue `target`, maybe a bit-field or a base, from `value`. If `target` is an
    // EXPR_MEMBER whose field is a reference, binds the field itself. May have STMT_IS_COMPLETE_ONLY.
    STMT_INITIALIZE,
    STMT_SET_VTABLES, // in a constructor or destructor of a dynamic class: points *this at that class's tables
    STMT_IF,          // branch: a bool; `then` and `otherwise` may be null
    STMT_LOOP,        // loop: see the member
    STMT_SWITCH,      // selection
    STMT_CASE,        // label_case: a place in its switch's body, at any depth; `default` has STMT_IS_DEFAULT
    STMT_BREAK,       // leaves the innermost loop or switch
    STMT_CONTINUE,    //
    STMT_RETURN,      // expr: the initializer of the result; null or of type void in a function that returns nothing
    STMT_LABEL,       // label
    STMT_GOTO,        // label
    STMT_ASSEMBLY,    // assembly
    STMT_TRY,         // first: the protected block; an error if device code reaches it
    STMT_HANDLER,     // first: a block after a STMT_TRY, which never runs

    // Written forms, in templates. There, the other kinds too hold their expressions unconverted.
    STMT_DECLARATION, // variable: any other local declaration (a class, an alias, a static_assert), in `decl`
    STMT_RANGE_FOR,   // range
} StmtKind;

typedef enum StmtFlag {
    STMT_IS_COMPLETE_ONLY = 1 << 0, // concerns a virtual base: skipped by the base-object constructor or destructor
    STMT_IS_DEFAULT = 1 << 1,
    STMT_TESTS_LAST = 1 << 2,   // do ... while
    STMT_HAS_UNROLL = 1 << 3,   // #pragma unroll
    STMT_IS_VOLATILE = 1 << 4,  // asm volatile
    STMT_IS_CONSTEXPR = 1 << 5, // if constexpr, in a template
} StmtFlag;

// A goto leaves the blocks that do not enclose its label, and never enters the scope of a cleanup.
typedef struct Label {
    Name name;
    SourceLocation location; // of the definition, or else of the first use
    uint32_t index;          // counts the labels of a function from zero
    Stmt *definition;        // its STMT_LABEL
    Stmt *block;             // the STMT_BLOCK that most closely encloses the definition
} Label;

typedef struct AssemblyOperand {
    const char *constraint; // as written: "=r", "+f", "n"
    Name name;              // [name], or none
    Expr *value;            // an lvalue for an output; a prvalue for an input, and an EXPR_INTEGER for "n"
} AssemblyOperand;

typedef struct Assembly {
    const char *text; // the template, with its % escapes
    uint32_t text_size;
    AssemblyOperand *operands; // outputs, then inputs
    uint32_t output_count, operand_count;
    bool clobbers_memory;
    bool is_basic; // it has no colon, so that % stands for itself
} Assembly;

struct Stmt {
    uint8_t kind;  // StmtKind
    uint8_t flags; // StmtFlag
    SourceLocation location;
    Stmt *next; // in the enclosing block
    union {
        Expr *expr;
        Stmt *first;
        Label *label;
        const Assembly *assembly;
        struct {
            Decl *decl;
            Expr *cleanup;
        } variable;
        struct {
            Expr *target, *value;
        } initialize;
        struct {
            Expr *condition;
            Stmt *then, *otherwise;
        } branch;
        // Each trip runs `declaration`, tests `condition`, runs `body`, then `step`, then the cleanup of `declaration`.
        // Any of them may be null.
        struct {
            Stmt *declaration; // the STMT_VARIABLE of `while (T x = ...)`
            Expr *condition, *step;
            Stmt *body;
            Expr *unroll; // the pragma's count, a positive EXPR_INTEGER; null if it has none
        } loop;
        struct {
            Expr *value; // of a promoted integer or a scoped enumeration type
            Stmt *body;
            Stmt **cases; // its STMT_CASEs in source order, `default` among them
            uint32_t case_count;
        } selection;
        struct {
            Expr *value, *last; // EXPR_INTEGERs of the switch's type; `last` is null but in GNU's `case a ... b`
            uint32_t index;     // in `cases`
        } label_case;
        struct {
            Decl *decl;
            Expr *range;
            Stmt *body;
            Expr *unroll;
        } range;
    };
};
