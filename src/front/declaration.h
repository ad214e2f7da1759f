// Declarations. One Decl stands for an entity, however often it is declared.
//
// Much of a declaration is made on first need: bodies, default arguments and initializers are parsed or instantiated
// then, and so are the members of a class instance that do not affect its layout. Read such a field through the
// function named beside it.
#pragma once

#include "front/type.h"

typedef enum {
    DECL_NAMESPACE,          // members
    DECL_NAMESPACE_ALIAS,    // target
    DECL_TYPEDEF,            // type
    DECL_CLASS,              // record; also unions and closures
    DECL_ENUM,               // enumeration
    DECL_ENUMERATOR,         // enumerator
    DECL_FUNCTION,           // function
    DECL_VARIABLE,           // variable: local, global, or a static member
    DECL_PARAMETER,          // variable
    DECL_FIELD,              // field
    DECL_INDIRECT_FIELD,     // indirect: a member of an anonymous union or struct, as its surroundings see it
    DECL_BINDING,            // binding: one name of a structured binding
    DECL_PACK,               // pack: what a parameter pack or an init-capture pack became in an instance
    DECL_TEMPLATE,           // generic: of a class, function, variable, alias or concept, or a partial specialization
    DECL_TEMPLATE_PARAMETER, // parameter
    DECL_CONCEPT,            // constraint
    DECL_USING,              // using_name: a using-declaration whose qualifier is dependent
    DECL_STATIC_ASSERT,      // assertion: one whose condition is dependent
    DECL_FRIEND,             // type: a friend class that is dependent
} DeclKind;

typedef enum { ACCESS_PUBLIC, ACCESS_PROTECTED, ACCESS_PRIVATE } Access;

// Where a function runs. A function with no annotation has SPACE_HOST, unless the options or its being implicit,
// defaulted or a lambda say otherwise.
enum { SPACE_HOST = 1, SPACE_DEVICE = 2, SPACE_GLOBAL = 4 };

// Where a variable lives. MEMORY_DEFAULT is a local, or else a host variable. A static local of device code is
// MEMORY_DEVICE.
typedef enum { MEMORY_DEFAULT, MEMORY_DEVICE, MEMORY_SHARED, MEMORY_CONSTANT, MEMORY_MANAGED } MemorySpace;

typedef enum {
    FUNCTION_ORDINARY,
    FUNCTION_CONSTRUCTOR,
    FUNCTION_DESTRUCTOR,
    FUNCTION_CONVERSION,
    FUNCTION_DEDUCTION_GUIDE,
} FunctionKind;

typedef enum {
    SPECIAL_NONE,
    SPECIAL_DEFAULT_CONSTRUCTOR,
    SPECIAL_COPY_CONSTRUCTOR,
    SPECIAL_MOVE_CONSTRUCTOR,
    SPECIAL_COPY_ASSIGNMENT,
    SPECIAL_MOVE_ASSIGNMENT,
    SPECIAL_DESTRUCTOR,
    SPECIAL_COUNT,
} SpecialMember;

// How far a definition has come.
typedef enum { STATE_DECLARED, STATE_IN_PROGRESS, STATE_DEFINED, STATE_FAILED } DefinitionState;

// An attribute's operand. `expr` remains only while it is dependent.
typedef struct {
    Expr *expr;
    uint32_t value; // 0 if absent
} AttributeValue;

typedef enum {
    ATTRIBUTE_ALIGNMENT,
    ATTRIBUTE_TYPE_ALIGNMENT, // from the typedef that it is declared with
    ATTRIBUTE_MAX_THREADS,    // __launch_bounds__, with the next two
    ATTRIBUTE_MIN_BLOCKS,
    ATTRIBUTE_MAX_CLUSTER_BLOCKS,
    ATTRIBUTE_MAX_REGISTERS,
    ATTRIBUTE_CLUSTER_X, // __cluster_dims__, with the next two
    ATTRIBUTE_CLUSTER_Y,
    ATTRIBUTE_CLUSTER_Z,
    ATTRIBUTE_VALUE_COUNT,
} AttributeValueKind;

// The attributes that have operands. Few declarations have any.
typedef struct {
    AttributeValue values[ATTRIBUTE_VALUE_COUNT];
    Name label;   // asm("label"), without quotes or escapes
    Name abi_tag; // the first, if there are several
} Attributes;

typedef struct {
    Type *type; // a TYPE_EXPANSION for `Bases...`
    SourceLocation location;
    uint8_t access;
    bool is_virtual;
} BaseClass;

typedef struct {
    Scope *scope;
    BaseClass *bases;
    uint32_t base_count;
    uint32_t ancestor_count; // direct and indirect bases, each as often as a path leads to it
    DeclList fields;         // in order, with unnamed bit-fields and the objects of anonymous unions
    DeclList virtuals; // the virtual functions that it declares, in order, with an implicit virtual destructor last
    DeclList members;  // all that was written in it, in order; in an instance, NULL for what is not instantiated yet
    DeclList inherited_bases; // those whose constructors it inherits
    DeclList friends;         // functions, classes and templates
    ClassLayout *layout;
    struct Lambda *lambda; // of a closure type
    Name linkage_name;     // the typedef name of an unnamed class
    uint32_t number;       // counts from 0 among the unnamed types, or the local ones of its name, of its parent
    uint32_t visit;        // marks it during a search
    uint8_t extended_lambda_space; // of a closure in host code: the spaces written on it
    uint8_t pack;                  // the #pragma pack in force, or 0
    // Sets of 1 << SpecialMember.
    uint8_t user_declared, trivial, trivial_in_parts, implicitly_declared;
    uint8_t modifies_source; // the copies that take only a reference that is not const
    bool is_union : 1, is_class_keyword : 1, is_final : 1;
    bool is_anonymous : 1; // its members belong to its surroundings
    bool is_aggregate : 1, is_empty : 1, is_polymorphic : 1, is_abstract : 1, is_standard_layout : 1;
    bool is_layout_pod : 1; // a POD of C++03, whose tail padding is not reused
    bool has_virtual_bases : 1, has_dependent_bases : 1, has_mutable_fields : 1, has_field_initializers : 1;
    bool has_user_constructor : 1, has_conversions : 1; // the latter counts inherited ones
    bool is_immovable : 1; // its copy and move constructors, or those of a part of it, are all declared deleted
    bool has_constexpr_constructor : 1, is_literal : 1, inherits_constructors : 1;
} ClassDecl;

typedef struct {
    Scope *scope;
    Type *underlying; // if not fixed, what it is once defined
    DeclList enumerators;
    Name linkage_name;
    uint32_t number; // as a class's
    bool is_scoped, is_fixed;
} EnumDecl;

// The first use of a function whose body is instantiated later, when the activities of that moment are over.
typedef struct {
    Decl *user; // the function whose body was being made, or NULL
    SourceLocation location;
    uint32_t depth; // of the activity
} BodyRequest;

typedef struct {
    BodyRequest request;
    DeclList parameters;             // one for each parameter of the type, with packs flattened
    Stmt *body;                      // function_require_body
    struct FunctionBody *definition; // what else the body's analysis leaves: member initializers, labels, ...
    Expr *requires_clause;
    Expr *explicit_condition; // while dependent
    Expr *noexcept_condition; // while dependent
    Deferred *noexcept_tokens;
    Decl *friend_of;         // the class in which a friend is defined
    Decl *inherited;         // the base's constructor, for an inheriting one
    DeclList overrides;      // the nearest virtual functions of the bases that it overrides
    Type *declared_result;   // as written, if that has a placeholder; `type` has the deduced one
    uint8_t kind;            // FunctionKind
    uint8_t special;         // SpecialMember
    uint8_t space;           // a set of SPACE_ bits
    uint16_t operator_token; // TokenKind of an operator function (LEFT_PAREN, LEFT_BRACKET, NEW, ...), or 0

    bool is_virtual : 1, is_pure : 1, is_final : 1, is_override : 1, is_explicit : 1, is_consteval : 1;
    bool is_deleted : 1;   // function_is_deleted
    bool is_defaulted : 1; // also if implicit
    bool is_user_provided : 1, is_trivial : 1;
    bool is_deletion_known : 1, is_noexcept_known : 1; // function_is_noexcept
    bool has_body : 1;                                 // written here; see function_has_definition
    bool has_written_space : 1, has_written_noexcept : 1, has_trailing_result : 1;
    bool is_forceinline : 1, is_noinline : 1, is_noreturn : 1;
    bool skips_space_check : 1; // #pragma nv_exec_check_disable or hd_warning_disable
} FunctionDecl;

typedef struct {
    Expr *initializer;         // variable_initializer; of a parameter, parameter_default_argument
    Constant *value;           // the constant evaluator's
    DeclList bindings;         // if it is the object of a structured binding
    uint32_t index;            // a parameter's position; for a static local, its number among those of its name
    uint8_t memory;            // MemorySpace
    uint8_t initializer_style; // how the initializer was written
    bool is_local : 1;         // automatic storage; parameters too
    bool is_thread_local : 1, is_grid_constant : 1, was_extern : 1;
    bool has_initializer : 1;      // written, though perhaps not parsed or instantiated yet
    bool is_initialized_later : 1; // than its first declaration
} VariableDecl;

typedef struct {
    Expr *initializer; // field_initializer
    Expr *width_expr;  // while dependent
    uint32_t index;    // in its class's fields
    uint32_t width;
    uint8_t initializer_style;
    bool is_bit_field : 1, is_mutable : 1, has_initializer : 1, has_no_unique_address : 1, is_directly_initialized : 1;
} FieldDecl;

struct TemplateParameters {
    DeclList list;
    Expr *requires_clause; // with the constraints of its parameters
    uint16_t depth;
};

typedef struct {
    TemplateParameters *parameters; // an instance of a member template shares its pattern's
    // What it declares. In a member function template of a class instance, the parameter types have the class's
    // arguments substituted (but for expansions that mix packs of both), and all else is as in the pattern.
    Decl *entity;
    // Partial specializations, each a DECL_TEMPLATE whose entity has `arguments`. A member function template of a class
    // template has its explicit specializations here, as functions.
    DeclList partials;
    DeclList guides; // deduction guides
    void *implicit_guides;
    uint32_t inherited_partials; // how many of its pattern's are among `partials`
} TemplateDecl;

typedef enum { PARAMETER_TYPE, PARAMETER_VALUE, PARAMETER_TEMPLATE } ParameterKind;

// `type` is the TYPE_PARAMETER, or a value parameter's own type (a TYPE_EXPANSION for `Ts... values`).
typedef struct {
    ParameterPosition position;
    uint8_t kind; // ParameterKind
    TemplateArgument default_argument;
    TemplateParameters *parameters; // of a template template parameter
} TemplateParameterDecl;

// Only as much of the union is allocated as the kind needs, so a Decl is never copied whole.
struct Decl {
    uint8_t kind;   // DeclKind
    uint8_t access; // Access
    uint8_t state;  // DefinitionState
    bool is_static : 1, is_extern : 1, is_inline : 1, is_constexpr : 1, is_extern_c : 1;
    bool is_templated : 1; // part of a template's pattern, so never lowered
    bool is_pack : 1;      // a function or template parameter pack, or an init-capture pack
    bool is_implicit : 1, is_builtin : 1, is_in_system_header : 1;
    bool is_invalid : 1;       // its error was reported, or is kept in `error`
    bool is_hidden_friend : 1; // only argument-dependent lookup finds it
    bool is_specialized : 1;   // an explicit specialization
    bool is_instantiated_explicitly : 1;
    bool is_referenced : 1; // a local that a lookup has found, or that may go unused
    bool is_packed : 1, is_weak : 1, is_used : 1, is_deprecated : 1; // attributes
    Name name;                                                       // 0 if it has none
    SourceLocation location;
    uint32_t id;       // dense, and in order of creation: for side tables
    uint32_t position; // the value of front->decl_count when it became visible
    Type *type;
    Decl *self;             // so that a list of it alone needs no memory
    Decl *parent;           // namespace, class, enumeration or function; NULL for the global namespace
    Attributes *attributes; // or NULL
    Deferred *deferred;     // the tokens of its body, initializer or default argument, until they are parsed
    const KeptError *error;

    // A specialization of a template, and a template's own entity, have `primary`. The former also has `arguments`.
    Decl *primary;
    TemplateArguments *arguments;
    // Whatever was instantiated: what it was made from, as written, and the arguments of every level.
    Decl *pattern;
    Substitution *substitution;
    uint32_t member_index; // in its class's members

    union {
        Scope *members;
        Decl *target;
        ClassDecl record;
        EnumDecl enumeration;
        FunctionDecl function;
        VariableDecl variable;
        FieldDecl field;
        TemplateDecl generic;
        TemplateParameterDecl parameter;
        DeclList pack;
        Expr *constraint;
        struct {
            WideInteger value;
            Expr *expr; // in a templated enumeration
        } enumerator;
        struct {
            Decl *object; // the anonymous field or variable
            Decl *member; // in its type: a field, or another indirect field
        } indirect;
        struct {
            Decl *object;
            Expr *expr; // what the name stands for
            uint32_t index;
        } binding;
        struct {
            Type *qualifier; // a TYPE_EXPANSION for `using Bases::f...`

        } using_name;
        struct {
            Expr *condition;
            Name message;
        } assertion;
    };
};

// Makes a declaration in the current context, and enters it nowhere.
Decl *decl_new(Front *front, DeclKind kind, Name name, SourceLocation location);
// Reports the error that was kept with it, if any. Returns false if it is invalid.
bool decl_check_usable(Front *front, Decl *decl, SourceLocation location);
uint32_t decl_attribute(const Decl *decl, AttributeValueKind kind); // 0 if absent
bool decl_has_internal_linkage(const Decl *decl);
bool decl_is_in_std(Front *front, const Decl *decl); // directly, but for inline namespaces
Decl *decl_enclosing(Decl *decl, DeclKind kind);     // itself or the nearest parent of that kind, or NULL
Type *decl_as_type(Decl *decl);                      // NULL unless it names a type, or a class or alias template

static inline DeclList decl_alone(Decl *decl) { return (DeclList){&decl->self, 1}; }
static inline bool decl_is_member(const Decl *decl) { return decl->parent && decl->parent->kind == DECL_CLASS; }
// The function, class, ... that a template declares; any other declaration itself.
static inline Decl *decl_entity(Decl *decl) { return decl->kind == DECL_TEMPLATE ? decl->generic.entity : decl; }
static inline Decl *decl_without_alias(Decl *decl) { return decl->kind == DECL_NAMESPACE_ALIAS ? decl->target : decl; }
static inline bool decl_is_function(Decl *decl) { return decl_entity(decl)->kind == DECL_FUNCTION; }
static inline bool field_is_padding(const Decl *field) { return field->field.is_bit_field && !field->name; }

static inline bool function_has_this(const Decl *function) { return decl_is_member(function) && !function->is_static; }

// ---- Functions and variables.

// Makes a function of that type in `parent`, with unnamed parameters, and enters it nowhere.
Decl *function_new(Front *front, Decl *parent, Name name, Type *type, SourceLocation location);
bool function_has_definition(Front *front, Decl *function); // written, instantiable or implicit
// Parses, instantiates or defines the body, if there is one. Returns whether `body` is there and free of errors.
bool function_require_body(Front *front, Decl *function, SourceLocation location);
// Makes sure that `type` has no placeholder left in its result.
bool function_require_result(Front *front, Decl *function, SourceLocation location);
bool function_can_be_defaulted(Front *front, Decl *function); // of a pattern: whether an instance of it might
bool function_is_deleted(Front *front, Decl *function);
bool function_is_noexcept(Front *front, Decl *function); // also brings `type` up to date
uint32_t function_required_arguments(const Decl *function);

// These return the converted initializer, or NULL if there is none.
Expr *parameter_default_argument(Front *front, Decl *parameter, SourceLocation location);
Expr *field_initializer(Front *front, Decl *field, SourceLocation location);
Expr *variable_initializer(Front *front, Decl *variable, SourceLocation location);
// Makes sure that `type` has no placeholder, nor an array bound left to the initializer.
bool variable_require_type(Front *front, Decl *variable, SourceLocation location);
bool variable_has_definition(Front *front, Decl *variable);

// ---- Classes.

// Instantiates or parses the definition if there is one. Returns whether the class is complete.
bool class_complete(Front *front, Decl *record, SourceLocation location);

// For classes that nobody wrote (closures): make one in the current context, add to it, and finish it.
Decl *class_new(Front *front, Name name, SourceLocation location);
void class_add_member(Front *front, Decl *record, Decl *member);
void class_finish(Front *front, Decl *record);

DeclList class_constructors(Front *front, Decl *record); // functions and templates; implicit and inherited ones too
DeclList class_conversions(Front *front, Decl *record);  // with those of its bases that are not hidden
Decl *class_destructor(Front *front, Decl *record);
static inline bool class_is_trivial(const Decl *record, SpecialMember member) {
    return record->record.trivial >> member & 1;
}

// The way from a class to one of its bases.
typedef struct {
    const BaseClass **steps; // from the derived class; each points into a class's `bases`
    uint32_t count;
    bool is_ambiguous, is_virtual;
} BasePath;

bool class_is_derived_from(Front *front, Decl *derived, Decl *base); // false for the class itself
bool class_find_base(Front *front, Decl *derived, Decl *base, BasePath *path);

// Access from the current context. The check_ functions also report.
bool member_is_accessible(Front *front, Decl *member, Decl *naming_class);
bool check_member_access(Front *front, Decl *member, Decl *naming_class, SourceLocation location);
bool base_is_accessible(Front *front, Decl *derived, const BasePath *path);
