// Types and template arguments. Both are canonical and interned: there is no typedef sugar, and two types
// that depend on no template parameter are the same type exactly when they are the same pointer.
//
// A template parameter is known by depth and index alone. Dependent expressions are interned by address,
// so dependent types are compared with type_equivalent.
#pragma once

#include "front/forward.h"

// X(kind, spelling, bytes, is signed)
// clang-format off
#define FUNDAMENTAL_TYPES(X) \
    X(ERROR, "<error>", 1, false) X(VOID, "void", 1, false) \
    X(BOOL, "bool", 1, false) X(CHAR, "char", 1, true) X(SIGNED_CHAR, "signed char", 1, true) \
    X(UNSIGNED_CHAR, "unsigned char", 1, false) X(CHAR8, "char8_t", 1, false) X(CHAR16, "char16_t", 2, false) \
    X(CHAR32, "char32_t", 4, false) X(WCHAR, "wchar_t", 4, true) \
    X(SHORT, "short", 2, true) X(UNSIGNED_SHORT, "unsigned short", 2, false) \
    X(INT, "int", 4, true) X(UNSIGNED_INT, "unsigned int", 4, false) \
    X(LONG, "long", 8, true) X(UNSIGNED_LONG, "unsigned long", 8, false) \
    X(LONG_LONG, "long long", 8, true) X(UNSIGNED_LONG_LONG, "unsigned long long", 8, false) \
    X(INT128, "__int128", 16, true) X(UNSIGNED_INT128, "unsigned __int128", 16, false) \
    X(FLOAT16, "_Float16", 2, true) X(BFLOAT16, "__bf16", 2, true) X(FLOAT, "float", 4, true) \
    X(DOUBLE, "double", 8, true) X(LONG_DOUBLE, "long double", 16, true) X(FLOAT128, "__float128", 16, true) \
    X(NULLPTR, "std::nullptr_t", 8, false) \
    X(OVERLOAD, "<overloaded function>", 1, false) X(BRACES, "<initializer list>", 1, false) \
    X(DEPENDENT, "<dependent type>", 1, false)
// clang-format on

typedef enum {
#define X(kind, ...) TYPE_##kind,
    FUNDAMENTAL_TYPES(X) // the last three are the types of expressions that have none of their own, or none yet
#undef X
    TYPE_POINTER,          // base
    TYPE_LVALUE_REFERENCE, // base
    TYPE_RVALUE_REFERENCE, // base
    TYPE_MEMBER_POINTER,   // base, owner
    TYPE_ARRAY,            // base, and length or a dependent expr; it has the qualifiers of its elements
    TYPE_FUNCTION,         // base (the result), parameters, function; expr if noexcept(expr) is dependent
    TYPE_CLASS,            // decl
    TYPE_ENUM,             // decl

    TYPE_VECTOR,   // base, length: GNU's vector_size, which host headers declare
    TYPE_TEMPLATE, // decl: a class or alias template, as an argument or with arguments still to deduce
    TYPE_AUTO,     // is_decltype_auto; expr if constrained, with this placeholder left out of its arguments
    // Always dependent:
    TYPE_PARAMETER,      // parameter: a type parameter, or a template template parameter
    TYPE_SPECIALIZATION, // base<arguments>, where base is a TYPE_TEMPLATE, TYPE_PARAMETER or TYPE_MEMBER
    TYPE_MEMBER,         // typename owner::name, or owner::template name
    TYPE_DECLTYPE,       // expr
    TYPE_TRANSFORM,      // a built-in such as __underlying_type: transform, arguments
    TYPE_EXPANSION,      // base..., as the type of a function parameter pack or of a base
    TYPE_FUNDAMENTAL_COUNT = TYPE_POINTER,
} TypeKind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4, QUALIFIER_CV = 3 };
typedef enum { REF_QUALIFIER_NONE, REF_QUALIFIER_LVALUE, REF_QUALIFIER_RVALUE } RefQualifier;

// What a type or an argument holds anywhere inside it.
enum {
    HOLDS_DEPENDENT = 1, // a template parameter, or something declared in a template
    HOLDS_PACK = 2,      // a parameter pack that is not expanded yet
    HOLDS_AUTO = 4,      // a placeholder
    HOLDS_ERROR = 8,     // already diagnosed
    HOLDS_LOCAL = 16,    // a type without external linkage
};

#define UNKNOWN_LENGTH UINT64_MAX
enum { TEMPLATE_ARGUMENT_LIMIT = 1 << 20 }; // in one list or pack

typedef struct {
    uint8_t qualifiers;    // of *this
    uint8_t ref_qualifier; // RefQualifier
    bool is_variadic;
    bool is_noexcept;
} FunctionTraits;

typedef struct {
    uint16_t depth, index;
    bool is_pack;
} ParameterPosition;

struct Type {
    uint8_t kind; // TypeKind
    uint8_t qualifiers;
    uint8_t holds;
    uint32_t hash;
    Type *unqualified; // itself, if it has no qualifiers; every other field is the same in both
    Type *base;
    Expr *expr;
    union {
        Decl *decl;
        uint64_t length;
        ParameterPosition parameter;
        bool is_decltype_auto;
        struct {
            Type *owner;
            Name name;
        };
        struct {
            TemplateArguments *arguments;
            uint32_t transform; // TypeTrait
        };
        struct {
            Type **parameters; // decayed and unqualified
            uint32_t parameter_count;
            FunctionTraits function;
        };
    };
    Type *pointer, *reference, *constant; // T *, T & and const T, once made
};

typedef enum {
    ARGUMENT_NONE,       // not deduced yet; substitution leaves its parameter alone
    ARGUMENT_TYPE,       // type
    ARGUMENT_TEMPLATE,   // type: TYPE_TEMPLATE, or a dependent TYPE_PARAMETER or TYPE_MEMBER
    ARGUMENT_INTEGER,    // type (a number's), integer (extended as the type's sign says; or a double's bits)
    ARGUMENT_ADDRESS,    // type (pointer, reference, member pointer, nullptr_t, class), decl (NULL if null)
    ARGUMENT_EXPRESSION, // expr: dependent, or not yet converted to its parameter's type
    ARGUMENT_PACK,       // pack
} ArgumentKind;

// Unused bytes must be zero: make arguments with the functions below.
struct TemplateArgument {
    uint8_t kind;      // ArgumentKind
    bool is_expansion; // followed by `...`
    Type *type;
    union {
        WideInteger integer;
        Decl *decl;
        Expr *expr;
        TemplateArguments *pack;
    };
};

// What a template makes of a list of arguments.
typedef enum {
    RESULT_SPECIALIZATION, // the Decl, for converted arguments
    RESULT_APPLICATION,    // the Type, for arguments as written
    RESULT_KIND_COUNT,
} ResultKind;

// Either as written, or converted: one argument for each parameter, with an ARGUMENT_PACK for a pack. A converted list
// is shorter, or has no ARGUMENT_PACK, only if an expansion stands for parameters that are not packs.
struct TemplateArguments {
    uint32_t count;
    uint32_t id; // counts from 1
    uint8_t holds;
    uint32_t
        first_template[RESULT_KIND_COUNT]; // the id of the first to be given this list, which is mostly the only one
    void *first_result[RESULT_KIND_COUNT];
    TemplateArgument items[];
};

static inline TemplateArgument argument_of_type(Type *type) { return (TemplateArgument){ARGUMENT_TYPE, false, type}; }
static inline TemplateArgument argument_of_template(Type *name) {
    return (TemplateArgument){ARGUMENT_TEMPLATE, false, name};
}
static inline TemplateArgument argument_of_integer(Type *type, WideInteger value) {
    return (TemplateArgument){ARGUMENT_INTEGER, false, type, {value}};
}
static inline TemplateArgument argument_of_address(Type *type, Decl *decl) {
    TemplateArgument argument = {ARGUMENT_ADDRESS, false, type};
    argument.decl = decl;
    return argument;
}
static inline TemplateArgument argument_of_expression(Expr *expr) {
    TemplateArgument argument = {ARGUMENT_EXPRESSION};
    argument.expr = expr;
    return argument;
}
static inline TemplateArgument argument_of_pack(TemplateArguments *pack) {
    TemplateArgument argument = {ARGUMENT_PACK};
    argument.pack = pack;
    return argument;
}

TemplateArguments *arguments_intern(Front *front, const TemplateArgument *items, uint32_t count);
unsigned argument_holds(const TemplateArgument *argument);

// ---- Construction. These check nothing; a reference to a reference collapses. Fundamental types: front->types[kind].

Type *type_qualified(Front *front, Type *type, unsigned qualifiers); // adds them, unless to a reference or function
Type *type_with_qualifiers(Front *front, Type *type, unsigned qualifiers); // replaces them
Type *type_pointer(Front *front, Type *base);
Type *type_lvalue_reference(Front *front, Type *base);
Type *type_rvalue_reference(Front *front, Type *base);
Type *type_member_pointer(Front *front, Type *base, Type *owner);
Type *type_array(Front *front, Type *element, uint64_t length);
Type *type_function(Front *front, Type *result, Type *const *parameters, uint32_t count, FunctionTraits traits);
Type *type_function_with(Front *front, Type *function, Type *result, FunctionTraits traits); // same parameters
Type *type_auto(Front *front, bool is_decltype_auto);
Type *type_parameter(Front *front, ParameterPosition position);
Type *type_member(Front *front, Type *owner, Name name);
Type *type_expansion(Front *front, Type *pattern);
Type *type_intern(Front *front, const Type *model); // any kind; `model` is unqualified, with unused fields zero

Type *type_decay(Front *front, Type *type); // array or function to pointer, and no qualifiers
Type *type_replace_auto(Front *front, Type *type, Type *replacement);
Type *type_underlying(Type *type);                 // an enumeration's integer type; any other type unqualified
Type *type_to_unsigned(Front *front, Type *type);  // of an integer type
Type *type_expand_alias(Front *front, Type *type); // a dependent alias specialization to its definition, at top level
Type *type_innermost_element(Type *type);          // the element type under every array dimension

// ---- Comparison of possibly dependent things.

bool type_equivalent(Front *front, Type *a, Type *b);
bool argument_equivalent(Front *front, const TemplateArgument *a, const TemplateArgument *b);
bool arguments_equivalent(Front *front, const TemplateArguments *a, const TemplateArguments *b);

// ---- Classification.

static inline bool type_is_error(const Type *type) { return type->holds & HOLDS_ERROR; }
static inline bool type_is_dependent(const Type *type) { return type->holds & HOLDS_DEPENDENT; }
static inline bool type_has_placeholder(const Type *type) {
    return (type->holds & HOLDS_AUTO) || type->kind == TYPE_TEMPLATE;
}
static inline bool type_is_const(const Type *type) { return type->qualifiers & QUALIFIER_CONST; }
static inline bool type_is_integer(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_UNSIGNED_INT128;
}
static inline bool type_is_floating(const Type *type) {
    return type->kind >= TYPE_FLOAT16 && type->kind <= TYPE_FLOAT128;
}
static inline bool type_is_arithmetic(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_FLOAT128;
}
static inline bool type_is_integer_or_enum(const Type *type) {
    return type_is_integer(type) || type->kind == TYPE_ENUM;
}
static inline bool type_is_reference(const Type *type) {
    return type->kind == TYPE_LVALUE_REFERENCE || type->kind == TYPE_RVALUE_REFERENCE;
}
static inline bool type_is_scalar(const Type *type) {
    return (type->kind >= TYPE_BOOL && type->kind <= TYPE_NULLPTR) || type->kind == TYPE_POINTER ||
           type->kind == TYPE_MEMBER_POINTER || type->kind == TYPE_ENUM;
}
static inline bool type_is_unbounded_array(const Type *type) {
    return type->kind == TYPE_ARRAY && !type->expr && type->length == UNKNOWN_LENGTH;
}
static inline Type *type_without_reference(Type *type) { return type_is_reference(type) ? type->base : type; }

typedef struct {
    const char *spelling;
    uint8_t size;
    bool is_signed;
} FundamentalType;
extern const FundamentalType fundamental_types[TYPE_FUNDAMENTAL_COUNT];

bool type_is_signed(Type *type);                // of an arithmetic type or an enumeration
bool value_fits(WideInteger value, Type *type); // in an integer type or an enumeration

// ---- Properties. Each instantiates the class that it asks about, if it can.

bool type_is_complete(Front *front, Type *type, SourceLocation location);
// Reports "<what> has incomplete type 'T'".
bool type_require_complete(Front *front, Type *type, SourceLocation location, const char *what);
bool type_is_aggregate(Front *front, Type *type);
bool type_is_literal(Front *front, Type *type);
bool type_is_trivially_copyable(Front *front, Type *type);
bool type_is_trivially_destructible(Front *front, Type *type);
// False if the Itanium ABI passes and returns it by address.
bool type_is_trivial_for_calls(Front *front, Type *type);
