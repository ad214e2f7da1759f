// Expression trees. Outside templates a tree is fully resolved: every conversion, copy, temporary, default argument
// and destructor call is a node, so that lowering and constant evaluation need no C++ rules of their own.
//
// - An expression's type is never a reference. A glvalue computes an address (or a bit-field); a prvalue of scalar type
//   computes a value; a prvalue of class or array type initializes an object that its consumer supplies.
// - An *initializer* of an object is a prvalue of its type; an initializer of a reference is a glvalue.
// - A variable, field or function result whose declared type is a reference yields the object referred to.
// - Operands are evaluated first to last, except that an assignment evaluates `right` first.
// - Nodes are immutable and may be shared (default arguments, member initializers, a template's fixed parts).
// - `a + b + c + ...` is a left-deep chain of any length: walk `binary.left` of EXPR_BINARY, EXPR_AND, EXPR_OR and
//   EXPR_COMMA, and `conditional.otherwise`, with a loop.
// - new, delete, lambdas, <=>, initializer lists and structured bindings have no nodes of their own: they are spelled
//   out with the others.
// - A node is allocated only as large as its kind needs: never copy an Expr by value.
//
// Inside a template, whatever depends on its parameters or locals keeps its written form, flagged EXPR_IS_DEPENDENT.
// Only substitution and mangling meet those.
#pragma once

#include "front/lookup.h"

typedef struct Lambda Lambda;
typedef struct Requirements Requirements;

// X(name, spelling, Itanium mangling)
#define FRONT_OPERATORS(X)                                                                                             \
    X(NONE, "", "")                                                                                                    \
    X(ADD, "+", "pl")                                                                                                  \
    X(SUBTRACT, "-", "mi")                                                                                             \
    X(MULTIPLY, "*", "ml")                                                                                             \
    X(DIVIDE, "/", "dv")                                                                                               \
    X(REMAINDER, "%", "rm")                                                                                            \
    X(BIT_AND, "&", "an")                                                                                              \
    X(BIT_OR, "|", "or")                                                                                               \
    X(BIT_XOR, "^", "eo")                                                                                              \
    X(SHIFT_LEFT, "<<", "ls")                                                                                          \
    X(SHIFT_RIGHT, ">>", "rs")                                                                                         \
    /* The compound assignments, in the order of the ten above. */                                                     \
    X(ADD_ASSIGN, "+=", "pL")                                                                                          \
    X(SUBTRACT_ASSIGN, "-=", "mI")                                                                                     \
    X(MULTIPLY_ASSIGN, "*=", "mL")                                                                                     \
    X(DIVIDE_ASSIGN, "/=", "dV")                                                                                       \
    X(REMAINDER_ASSIGN, "%=", "rM")                                                                                    \
    X(BIT_AND_ASSIGN, "&=", "aN")                                                                                      \
    X(BIT_OR_ASSIGN, "|=", "oR")                                                                                       \
    X(BIT_XOR_ASSIGN, "^=", "eO")                                                                                      \
    X(SHIFT_LEFT_ASSIGN, "<<=", "lS")                                                                                  \
    X(SHIFT_RIGHT_ASSIGN, ">>=", "rS")                                                                                 \
    X(ASSIGN, "=", "aS")                                                                                               \
    X(EQUAL, "==", "eq")                                                                                               \
    X(NOT_EQUAL, "!=", "ne")                                                                                           \
    X(LESS, "<", "lt")                                                                                                 \
    X(GREATER, ">", "gt")                                                                                              \
    X(LESS_EQUAL, "<=", "le")                                                                                          \
    X(GREATER_EQUAL, ">=", "ge")                                                                                       \
    X(THREE_WAY, "<=>", "ss")                                                                                          \
    X(AND, "&&", "aa")                                                                                                 \
    X(OR, "||", "oo")                                                                                                  \
    X(COMMA, ",", "cm")                                                                                                \
    X(DOT_STAR, ".*", "ds")                                                                                            \
    X(ARROW_STAR, "->*", "pm")                                                                                         \
    X(SUBSCRIPT, "[]", "ix")                                                                                           \
    X(CALL, "()", "cl")                                                                                                \
    X(ARROW, "->", "pt")                                                                                               \
    X(PLUS, "+", "ps")                                                                                                 \
    X(NEGATE, "-", "ng")                                                                                               \
    X(DEREFERENCE, "*", "de")                                                                                          \
    X(ADDRESS, "&", "ad")                                                                                              \
    X(NOT, "!", "nt")                                                                                                  \
    X(COMPLEMENT, "~", "co")                                                                                           \
    X(PRE_INCREMENT, "++", "pp")                                                                                       \
    X(PRE_DECREMENT, "--", "mm")                                                                                       \
    X(POST_INCREMENT, "++", "pp")                                                                                      \
    X(POST_DECREMENT, "--", "mm")                                                                                      \
    X(NEW, " new", "nw")                                                                                               \
    X(NEW_ARRAY, " new[]", "na")                                                                                       \
    X(DELETE, " delete", "dl")                                                                                         \
    X(DELETE_ARRAY, " delete[]", "da")                                                                                 \
    X(CO_AWAIT, " co_await", "aw")

typedef enum Operator {
#define X(name, spelling, mangling) OPERATOR_##name,
    FRONT_OPERATORS(X)
#undef X
        OPERATOR_COUNT
} Operator;

typedef enum ValueCategory { VALUE_PRVALUE, VALUE_LVALUE, VALUE_XVALUE } ValueCategory;

// The `op` of an EXPR_CAST. The operand is `cast.operand`.
typedef enum CastKind {
    CAST_NO_OP,              // the same value or address under another cv-qualification or category
    CAST_ARITHMETIC,         // among integer, enumeration and floating types, and from bool
    CAST_TO_BOOL,            // any scalar, compared with its zero or null
    CAST_TO_VOID,            // evaluates the operand and drops it; a class prvalue has been put in an EXPR_TEMPORARY
    CAST_DECAY,              // an array or function glvalue to a pointer
    CAST_NULL,               // evaluates the operand, and gives the null pointer or null member pointer
    CAST_POINTER,            // pointer to pointer, the same address, to or from void *
    CAST_REINTERPRET,        // pointer to pointer, or glvalue to glvalue, the same address; never a constant
    CAST_POINTER_TO_INTEGER, // the operand may also be of nullptr_t
    CAST_INTEGER_TO_POINTER, //
    // One step, to or from a direct base; or to any virtual base. Glvalue to glvalue, or pointer to pointer, where
    // null stays null. The classes are those of the node's and the operand's types.
    CAST_TO_BASE,
    CAST_TO_VIRTUAL_BASE,
    CAST_TO_DERIVED,
    CAST_MEMBER_TO_DERIVED, // one step for a member pointer, from B::* to D::*
    CAST_MEMBER_TO_BASE,    //
    CAST_BITS,              // __builtin_bit_cast: reads the glvalue operand's bytes as a prvalue of the node's type
} CastKind;

// The `op` of an EXPR_WRITTEN_CAST.
typedef enum CastStyle { STYLE_C, STYLE_STATIC, STYLE_CONST, STYLE_REINTERPRET, STYLE_DYNAMIC, STYLE_BITS } CastStyle;

// The `op` of an EXPR_QUERY.
typedef enum QueryKind { QUERY_SIZEOF, QUERY_ALIGNOF, QUERY_NOEXCEPT, QUERY_TYPEID, QUERY_OFFSETOF } QueryKind;

// Each kind's comment starts with the member of the union that it uses.
typedef enum ExprKind {
    EXPR_ERROR, // already reported, or a substitution failure

    EXPR_INTEGER,        // integer: of integer, bool or enumeration type; extended to 64 bits as the type's sign says,
                         //   and so on to 128
    EXPR_FLOAT,          // floating: already rounded to the type; long double is held as double
    EXPR_STRING,         // string: an lvalue array with static storage; `size` bytes, with the terminator
    EXPR_CONSTANT,       // constant: a prvalue that constant evaluation has computed
    EXPR_ZERO,           // a prvalue of any type, zero-initialized: nullptr, null member pointers, void(), T{}
    EXPR_UNINITIALIZED,  // a prvalue of any type, whose initialization does nothing
    EXPR_VARIABLE,       // decl: a variable or parameter, an lvalue
    EXPR_FUNCTION,       // decl: a function, an lvalue
    EXPR_THIS,           // a prvalue pointer
    EXPR_MEMBER_POINTER, // decl: &C::m for a field or a member function

    EXPR_LOAD,        // operand: reads a glvalue; for a class or an array, a trivial copy
    EXPR_CAST,        // cast: see CastKind
    EXPR_ADDRESS,     // operand: a glvalue to a pointer
    EXPR_DEREFERENCE, // operand: a pointer to an lvalue; a[i] is *(a + i)
    EXPR_MEMBER,      // member: a direct field of the glvalue `object`, maybe a bit-field; p->m is (*p).m
    EXPR_MEMBER_AT,   // binary: the glvalue `left`, .* the member pointer `right`. A member function is only called.

    EXPR_UNARY, // operand: NEGATE and COMPLEMENT in the node's type, NOT on a bool
    // binary: `op` is ADD to SHIFT_RIGHT, with both operands of the node's arithmetic type; but the right operand of a
    // shift has any promoted integer type.
    EXPR_BINARY,
    EXPR_COMPARE,            // binary: EQUAL to GREATER_EQUAL on two scalars of one type; gives a bool
    EXPR_POINTER_ADD,        // binary: ADD or SUBTRACT; `left` is the pointer, `right` counts elements, in a promoted
                             //   integer type of any width and sign
    EXPR_POINTER_DIFFERENCE, // binary: in elements, a long
    EXPR_AND,                // binary: on bools, short-circuit
    EXPR_OR,                 // binary
    EXPR_COMMA,              // binary: `left` is evaluated and dropped; it is never a class prvalue
    EXPR_CONDITIONAL,        // conditional: a bool, and two arms of the node's type and category, or void EXPR_THROWs

    EXPR_ASSIGN, // binary: stores the prvalue `right`, of the same type (a trivial class too), and gives `left`
    // compound: `left` is read, converted to `computation`, combined by `op` (ADD to SHIFT_RIGHT) with `right` as in
    // EXPR_BINARY, or EXPR_POINTER_ADD for a pointer, converted back and stored. Gives the lvalue `left`; with
    // EXPR_IS_POSTFIX, its old value as a prvalue. ++ and -- are these, with a `right` of one.
    EXPR_COMPOUND_ASSIGN,

    // call: `callee` is an EXPR_FUNCTION (built-ins too), a prvalue function pointer, or an EXPR_MEMBER_AT, which holds
    // its object. Otherwise a non-static member function has the glvalue of its object, of its own class, in `object`.
    // There is an initializer for each parameter, then promoted ones for an ellipsis. But a class that the ABI passes
    // by address comes as an EXPR_TEMPORARY, which is the parameter. May have EXPR_IS_VIRTUAL.
    EXPR_CALL,
    // call: runs the constructor `callee`, an EXPR_FUNCTION, on the object to initialize; on each element if the type
    // is an array. Trivial constructors never appear. May have EXPR_ZEROES_FIRST and EXPR_IS_BASE_OBJECT.
    EXPR_CONSTRUCT,
    // member: runs the non-trivial destructor `decl` on the glvalue `object`; on each element, last first, if that is
    // an array. May have EXPR_IS_VIRTUAL, EXPR_IS_DELETING and EXPR_IS_BASE_OBJECT.
    EXPR_DESTROY,
    EXPR_AGGREGATE, // aggregate: initializes each base and named field in order; of a union, one field
    EXPR_ARRAY,     // array: initializes the first elements from `items`, and each other one from `filler`, which is
                    //   null if none is left. A char array from a literal is an EXPR_LOAD of a string of the same type.

    // member: makes a new object, initializes it from the prvalue `object`, and gives it as a glvalue. `decl` is its
    // destructor, or null. That runs at the end of the enclosing EXPR_FULL, if the node was evaluated. With
    // EXPR_IS_EXTENDED the object lives as long as the variable being initialized, and is destroyed after it.
    EXPR_TEMPORARY,
    EXPR_FULL,          // operand: a full-expression that has temporaries to destroy; left out where there are none
    EXPR_STATEMENTS,    // statements: runs the statements of `block`, then `result` (null if void), then its cleanups
    EXPR_THROW,         // operand, maybe null: an error if device code reaches it; never a constant
    EXPR_RUN_TIME_TYPE, // typeid, or a dynamic_cast that needs it: of any type, and otherwise like EXPR_THROW

    EXPR_PLACEHOLDER, // an unevaluated operand of which only the type and category matter

    // Transient forms, which their consumer resolves, and written forms in templates.
    EXPR_NAME,              // name: overloaded functions, a name left for argument-dependent lookup, a dependent name
    EXPR_ACCESS,            // access: object.name, or object->name with OPERATOR_ARROW in `op`
    EXPR_BRACES,            // list: { ... }, which has no type
    EXPR_PARENTHESES,       // list: the ( ... ) of a direct initialization
    EXPR_DESIGNATED,        // designated: .name = value or [index] = value, inside EXPR_BRACES
    EXPR_PARAMETER,         // decl: a non-type template parameter
    EXPR_WRITTEN_UNARY,     // operand, op
    EXPR_WRITTEN_BINARY,    // binary, op; also OPERATOR_SUBSCRIPT
    EXPR_WRITTEN_CHOICE,    // conditional: `then` is null in GNU's `a ?: b`
    EXPR_WRITTEN_CALL,      // call: for a launch, `object` holds the configuration
    EXPR_WRITTEN_CAST,      // typed, op: a CastStyle
    EXPR_WRITTEN_CONSTRUCT, // typed: T(...) or T{...}; `operand` is an EXPR_PARENTHESES or an EXPR_BRACES
    EXPR_WRITTEN_NEW,       // allocation
    EXPR_WRITTEN_DELETE,    // operand, op: OPERATOR_DELETE or OPERATOR_DELETE_ARRAY
    EXPR_QUERY,             // typed, op: a QueryKind, of the type `written` or else of `operand`
    EXPR_TRAIT,             // trait: a built-in type trait, which `op` numbers
    EXPR_PACK_SIZE,         // typed: sizeof...; `written` or else `operand` names the pack
    EXPR_EXPANSION,         // operand: pattern...
    EXPR_FOLD,              // binary, op: one side holds the pack; the other is the initial value, or null
    EXPR_LAMBDA,            // lambda
    EXPR_REQUIRES,          // requirements
} ExprKind;

typedef enum ExprFlag {
    EXPR_IS_DEPENDENT = 1 << 0, // a written form, to be rebuilt by substitution; `type` is a hint, or TYPE_DEPENDENT
    EXPR_HAS_PACK = 1 << 1,     // names a parameter pack that nothing inside it expands
    EXPR_IS_PARENTHESIZED = 1 << 2,
    EXPR_IS_POSTFIX = 1 << 3,
    EXPR_IS_VIRTUAL = 1 << 4,     // calls the final overrider, through the object's table
    EXPR_IS_DELETING = 1 << 5,    // calls the deleting destructor
    EXPR_IS_BASE_OBJECT = 1 << 6, // calls the base-object constructor or destructor, which skips virtual bases
    EXPR_ZEROES_FIRST = 1 << 7,   // the object is zero-initialized before its constructor runs
    EXPR_IS_EXTENDED = 1 << 8,
    EXPR_IS_GLOBAL = 1 << 9,          // ::new, ::delete
    EXPR_IS_LITERAL = 1 << 10,        // an integer as written, so that zero is a null pointer constant
    EXPR_HAS_DECLARED_TYPE = 1 << 11, // a CAST_NO_OP inside decltype, which is to give `typed.written`
    EXPR_IS_QUALIFIED = 1 << 12,      // a field named as C::m, of which & makes a member pointer
} ExprFlag;

typedef struct ExprList {
    Expr **items;
    uint32_t count;
} ExprList;

// One part of an EXPR_AGGREGATE.
typedef struct AggregatePart {
    Decl *field;     // null for a direct base, which is the type of `value`
    Expr *value;     // an initializer
    bool binds_this; // a default member initializer: within `value`, EXPR_THIS points to the aggregate
} AggregatePart;

struct Expr {
    uint8_t kind;          // ExprKind
    uint8_t op;            // an Operator, unless the kind says otherwise
    uint16_t category : 2; // ValueCategory
    uint16_t flags : 14;   // ExprFlag
    SourceLocation location;
    Type *type;
    union {
        uint64_t integer;
        double floating;
        const Constant *constant;
        Decl *decl;
        Expr *operand;
        const NameReference *name;
        Lambda *lambda;
        const Requirements *requirements;
        TemplateArguments *trait;
        ExprList list;
        struct {
            const char *bytes; // little-endian code units
            uint32_t size;
        } string;
        struct {
            Expr *operand;
        } cast;
        struct {
            Expr *left, *right;
        } binary;
        struct {
            Expr *left, *right;
            Type *computation;
        } compound;
        struct {
            Expr *condition, *then, *otherwise;
        } conditional;
        struct {
            Expr *object;
            Decl *decl;
        } member;
        struct {
            Expr *callee, *object;
            ExprList arguments;
        } call;
        struct {
            AggregatePart *parts;
            uint32_t count;
        } aggregate;
        struct {
            ExprList items;
            Expr *filler;
        } array;
        struct {
            Stmt *block;
            Expr *result;
        } statements;
        struct {
            Expr *object;
            const NameReference *name;
        } access;
        struct {
            Expr *value, *index;
            Name name;
        } designated;
        struct {
            Expr *operand;
            Type *written;
        } typed;
        struct {
            Expr *left, *right; // the same places as `operand` and `binary`
            DeclList visible;   // the operator functions that lookup found where the template was written
        } written;
        struct {
            Type *written;     // without the first bound of an array new
            Expr *bound;       // null unless an array new
            Expr *initializer; // null, EXPR_PARENTHESES or EXPR_BRACES
            ExprList placement;
        } allocation;
    };
};

static inline bool expr_is_error(const Expr *expr) { return expr->kind == EXPR_ERROR; }
static inline bool expr_is_dependent(const Expr *expr) { return expr->flags & EXPR_IS_DEPENDENT; }
static inline bool expr_is_glvalue(const Expr *expr) { return expr->category != VALUE_PRVALUE; }

const char *operator_spelling(Operator op);
