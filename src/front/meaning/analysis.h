// What the files that give expressions and statements their meaning share, beyond build.h. Unless a comment says
// otherwise, operands here are neither dependent nor erroneous, and a failure is reported and gives an EXPR_ERROR.
#pragma once

#include "front/build.h"
#include "front/deduction.h"
#include "front/state.h"

typedef struct ExpressionState {
    Expr *error;
    Name operator_names[OPERATOR_COUNT]; // each made on first use
    Map constant_copies;                 // variable -> its stand-in; see identifier.c
    Map static_originals;                // a stand-in -> the static variable of a template that it is for
    Map plain_classes;                   // class -> 1 + ClassPlainness
    Map promoted_enums;                  // enumeration -> the type that it promotes to
    Map satisfied_concepts;              // concept and arguments -> 1 + whether it holds
    Map parameter_objects;               // see value_argument.c
    Map source_places;       // the value of __builtin_LINE or its kin -> 1 + which, or the call that it is from
    Map deductions;          // function template and deduced arguments -> the specialization
    struct OpenBlock *block; // to which statements are appended
    struct OpenBlock *spare_blocks;
    Stmt *last_statement; // the latest STMT_EXPRESSION, which may turn out to give a statement expression its value
    Expr *last_written;   // its expression, before the value was discarded
    Name move, forward;
    uint32_t repeated_closures;     // see lambda.c
    SourceLocation launch_location; // of the kernel's name in the latest launch
    bool has_made_cleanups;         // some temporary has had a destructor, so full-expressions must look for them
} ExpressionState;

ExpressionState *expression_state_create(Front *front);
static inline ExpressionState *expression_state(Front *front) {
    return LIKELY(front->expressions) ? front->expressions : expression_state_create(front);
}

#define expr_fail(front, ...) (front_error(front, __VA_ARGS__), expr_error(front))
#define scratch_array(front, T, count) arena_new_array(&(front)->context->scratch, T, (count) + 1)

static inline ArenaMark scratch_mark(Front *front) { return arena_mark(&front->context->scratch); }
static inline void scratch_release(Front *front, ArenaMark mark) { arena_release(&front->context->scratch, mark); }
static inline bool type_is_class(const Type *type) { return type->kind == TYPE_CLASS; }
static inline bool type_is_unscoped_enum(const Type *type) {
    return type->kind == TYPE_ENUM && !type->decl->enumeration.is_scoped;
}
// What the integral conversions apply to.
static inline bool type_is_integral(const Type *type) { return type_is_integer(type) || type_is_unscoped_enum(type); }
static inline bool type_is_numeric(const Type *type) { return type_is_arithmetic(type) || type_is_unscoped_enum(type); }
static inline bool qualifiers_include(unsigned outer, unsigned inner) { return !(inner & ~outer & QUALIFIER_CV); }

// ---- node.c: making and walking nodes, with no checks.

enum { EXPR_INHERITED_FLAGS = EXPR_IS_DEPENDENT | EXPR_HAS_PACK };

Expr *node_new(Front *front, ExprKind kind, SourceLocation location, Type *type, ValueCategory category);
Expr *node_copy(Front *front, const Expr *expr);
Expr *node_written(Front *front, ExprKind kind, SourceLocation location, unsigned flags); // dependent, of unknown type
Expr *node_typed(Front *front, ExprKind kind, SourceLocation location, uint8_t op, Type *type, Expr *operand);
Expr *node_unary(Front *front, ExprKind kind, Type *type, ValueCategory category, Expr *operand);
Expr *node_binary(Front *front, ExprKind kind, SourceLocation location, Operator op, Type *type, Expr *left,
                  Expr *right);
Expr *node_cast(Front *front, CastKind kind, Type *type, ValueCategory category, Expr *operand);
Expr *node_conditional(Front *front, SourceLocation location, Expr *condition, Expr *then, Expr *otherwise);
Expr *node_float(Front *front, SourceLocation location, Type *type, double value);
Expr *node_bool(Front *front, SourceLocation location, bool value);
Expr *node_literal(Front *front, SourceLocation location, TypeKind kind, uint64_t value); // an integer as written
Expr *node_wide_integer(Front *front, SourceLocation location, Type *type, WideInteger value);
Expr *node_string(Front *front, SourceLocation location, const char *text);
void note_use(Front *front, Decl *decl); // of a function or a variable, if host code is being watched
Expr *node_variable(Front *front, SourceLocation location, Decl *variable);
Expr *node_function(Front *front, SourceLocation location, Decl *function);
Expr *node_member(Front *front, SourceLocation location, Expr *object, Decl *field);
Expr *node_address(Front *front, Expr *object);
Expr *node_dereference(Front *front, Expr *pointer);
Expr *node_element(Front *front, Expr *array, uint64_t index);
Expr *node_as_xvalue(Front *front, Expr *object);
Expr *node_with_declared_type(Front *front, Expr *expr, Type *declared); // what decltype is to give for it
// Sets the type and category that a call or a cast has if its result is declared as `declared`.
void node_set_result(Expr *expr, Type *declared);
Expr node_stand_in(SourceLocation location, Type *declared); // an EXPR_PLACEHOLDER, for the stack

ExprList list_copy(Front *front, ExprList list);
bool list_has_error(ExprList list);
unsigned list_flags(ExprList list); // the inherited flags of its items
static inline unsigned expr_flags(const Expr *expr) { return expr ? expr->flags & EXPR_INHERITED_FLAGS : 0; }
static inline unsigned flags_of_holds(unsigned holds) {
    return (holds & HOLDS_DEPENDENT ? EXPR_IS_DEPENDENT : 0) | (holds & HOLDS_PACK ? EXPR_INHERITED_FLAGS : 0);
}

typedef struct {
    Expr *fixed[3]; // any may be null
    ExprList list;
} ExprChildren;

ExprChildren expr_children(const Expr *expr); // but for the parts of an EXPR_AGGREGATE
typedef enum { WALK_DESCEND, WALK_SKIP, WALK_FOUND } WalkStep;
// Whether `visit` finds something. It does not enter statements, and it does not recurse.
bool expr_find(Front *front, Expr *expr, WalkStep (*visit)(Front *front, Expr *expr, void *state), void *state);
bool expr_has_effect(Front *front, Expr *expr); // it assigns or calls
Decl *expr_bit_field(const Expr *expr);         // the bit-field that a glvalue designates, or null
bool expr_is_null_constant(const Expr *expr);
// Outside overload resolution, nvcc takes zeros such as '\0' and T(0) for null pointers.
Expr *expr_zero_as_null(Front *front, Expr *value, const Type *target);
Name operator_function_name(Front *front, Operator op);

// ---- convert.c: carrying out standard conversions.

// Makes an ordinary operand: picks the one function that a name stands for, and refuses lists and unknown names.
Expr *expr_settle(Front *front, Expr *expr);
Expr *convert_to_prvalue(Front *front, Expr *expr); // loads or decays anything but a class
Expr *convert_to_glvalue(Front *front, Expr *expr); // puts a prvalue in a temporary
Expr *convert_to_void(Front *front, Expr *expr);    // a discarded value; it may keep its type
Expr *convert_arithmetic(Front *front, Expr *value, Type *type);
Expr *convert_standard(Front *front, Expr *expr, Type *type); // a conversion that is known to exist
Expr *convert_to_base(Front *front, Expr *expr, Decl *base);  // a glvalue or a pointer
Expr *convert_to_derived(Front *front, Expr *expr, Decl *derived);
Expr *convert_member_pointer(Front *front, Expr *value, Type *type);
Expr *convert_for_ellipsis(Front *front, Expr *expr);
Expr *convert_contextually(Front *front, Expr *expr, bool (*accepts)(const Type *type), const char *what);
Expr *expr_finish(Front *front, Expr *expr); // ends a full-expression
Type *type_promoted(Front *front, Type *type);
Type *expr_promoted_type(Front *front, const Expr *expr);
Type *type_common_arithmetic(Front *front, Type *a, Type *b); // of promoted types
// Reports it, if converting the value to `type` would narrow it.
bool check_narrowing(Front *front, Expr *value, Type *type, unsigned flags);

// ---- initialize.c, list.c, variable_initializer.c.

enum {
    INITIALIZE_DIRECT = 1 << 0,           // explicit constructors and conversions count
    INITIALIZE_BASE = 1 << 1,             // of a base subobject
    INITIALIZE_NO_NARROWING = 1 << 2,     // of an element of a list
    INITIALIZE_FROM_LIST = 1 << 3,        // the constructor's arguments were in braces
    INITIALIZE_EXPLICIT_FIRST = 1 << 4,   // a copy constructor's argument, in a direct initialization
    INITIALIZE_FROM_PARENTHESES = 1 << 5, // an aggregate, with no braces elided and narrowing allowed
    INITIALIZE_CONSTANT = 1 << 6,         // of a converted constant expression, where narrowing is an error
};

// The initializer for an object or reference, from an expression, an EXPR_BRACES or an EXPR_PARENTHESES.
Expr *initialize(Front *front, Type *type, Expr *value, unsigned flags);
Expr *initialize_from_arguments(Front *front, SourceLocation location, Type *type, ExprList arguments, unsigned flags);
Expr *initialize_by_default(Front *front, SourceLocation location, Type *type, unsigned flags);
Expr *initialize_by_value(Front *front, SourceLocation location, Type *type, unsigned flags);
Expr *initialize_by_copy(Front *front, Type *type, Expr *source, unsigned flags); // direct; arrays too
Expr *initialize_with_constructor(Front *front, SourceLocation location, Type *type, Decl *constructor,
                                  ExprList arguments, unsigned flags);
bool check_constructible(Front *front, SourceLocation location, Type *type, unsigned flags); // of a class
Expr *initialize_from_list(Front *front, Type *type, Expr *braces, unsigned flags);
Expr *initialize_from_string(Front *front, Type *array, Expr *string);
bool string_initializes(const Type *array, const Expr *value);
Type *initializer_list_element(Front *front, Type *type); // the E of std::initializer_list<E>, or null
Type *initializer_list_of(Front *front, SourceLocation location, Type *element);

// A plain class is a C struct: copying it needs no overload resolution.
typedef enum { CLASS_NOT_PLAIN, CLASS_PLAIN_CONSTANT, CLASS_PLAIN } ClassPlainness;
ClassPlainness class_plainness(Front *front, Decl *record);
// Checks that an object of the type can be destroyed. `*destructor` is null if that is trivial.
bool find_destructor(Front *front, SourceLocation location, Type *type, Decl **destructor);
Expr *destroy_object(Front *front, Expr *object);      // null if that does nothing
void variable_decompose(Front *front, Decl *variable); // gives a structured binding's names their meaning
Expr *default_member_initializer(Front *front, SourceLocation location, Decl *field);
enum { WRITTEN_DIRECT, WRITTEN_COPY };                                        // a variable's initializer_style
Decl *hidden_variable_new(Front *front, SourceLocation location, Type *type); // a nameless local
// A constexpr variable of the global namespace, which no lookup finds.
Decl *constant_variable_new(Front *front, SourceLocation location, Name name, Type *type, Expr *initializer);
// Appends a hidden variable that holds a scalar prvalue or refers to a glvalue, and returns an lvalue for it. The
// temporaries of `value` are left to the full-expression around the open block.
Expr *hold_value(Front *front, Expr *value);

// ---- identifier.c, access_expression.c, call.c, special_call.c.

const NameReference *name_keep(Front *front, const NameReference *name);
unsigned name_holds(const NameReference *name);
Decl *current_function(Front *front); // null outside any
Type *current_this_type(Front *front);
Expr *expr_of_declaration(Front *front, SourceLocation location, Decl *decl); // a variable, binding or enumerator
Decl *constant_copy(Front *front, Decl *variable);
Expr *expr_as_own_object(Front *front, Expr *expr); // for `&`: a static constant of a template, and not its copy
Expr *access_member(Front *front, Expr *object, const NameReference *name);           // already looked up
Expr *access_field(Front *front, SourceLocation location, Expr *object, Decl *field); // of its class or a derived one
Expr *access_by_name(Front *front, SourceLocation location, Expr *object, Name name, TemplateArguments *arguments);
Expr *evaluate_object_first(Front *front, Expr *object, Expr *member); // for a static member
// Checks that the function may be named here, and brings its type up to date.
bool function_use(Front *front, SourceLocation location, Decl *function);
bool function_use_in_call(Front *front, SourceLocation location, Decl *function); // checks its execution space too
// Makes __builtin_LINE and its kin, in a default argument, speak of the call.
Expr *relocate_default_argument(Front *front, SourceLocation location, Expr *value);
void note_folded_place(Front *front, Expr *value, Expr *call); // so that a consteval call of those is relocated too
Expr *evaluate_immediately(Front *front, Expr *call);          // of a consteval function or constructor
bool check_arguments(Front *front, ExprList arguments);        // false if one is an error, or an unknown name
DeclList lookup_for_arguments(Front *front, Name name, ExprList arguments);
// Converts the arguments and adds default ones. `function` is null for a call through a pointer.
bool convert_arguments(Front *front, SourceLocation location, Decl *function, Type *type, ExprList arguments,
                       unsigned flags, ExprList *converted);
Expr *call_function(Front *front, SourceLocation location, Decl *function, Expr *object, ExprList arguments,
                    bool is_qualified);
Expr *call_by_arguments(Front *front, SourceLocation location, Name name, TemplateArguments *written, Expr *argument);
Expr *call_special_builtin(Front *front, SourceLocation location, Name name, ExprList arguments); // null if it is none
Expr *predefined_identifier(Front *front, SourceLocation location, Name name);                    // the same

// The result of typeid or dynamic_cast, which only host code can have. `declared` is null if even that cannot.
Expr *expr_of_run_time_type(Front *front, SourceLocation location, Type *declared, const char *keyword);

// ---- operator.c, operator_overload.c, three_way.c. A null `visible` means to look operator functions up now.

Expr *resolve_unary(Front *front, SourceLocation location, Operator op, Expr *operand, const DeclList *visible);
Expr *resolve_binary(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right,
                     const DeclList *visible);
Expr *resolve_fold(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right,
                   const DeclList *visible);
Expr *builtin_unary(Front *front, SourceLocation location, Operator op, Expr *operand);
bool expr_names_member(const Expr *operand); // whether & makes a member pointer of it
Expr *builtin_binary(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right);
Expr *builtin_three_way(Front *front, SourceLocation location, Expr *left, Expr *right);
void settle_defaulted_comparison(Front *front, Decl *function); // deletes it if a part cannot be compared
void define_comparison(Front *front, Decl *function);           // the statements of a defaulted one
// Converts both to one scalar type for a comparison or a conditional. Returns false, quietly, if there is none.
bool convert_to_common_type(Front *front, Expr **left, Expr **right);
// Converts class operands of ?: through the built-in candidates. Returns false, quietly, if none is best.
bool convert_conditional_operands(Front *front, SourceLocation location, Expr **operands);
static inline bool operator_is_comparison(Operator op) { return op >= OPERATOR_EQUAL && op <= OPERATOR_THREE_WAY; }
static inline bool operator_is_compound(Operator op) { return op >= OPERATOR_ADD_ASSIGN && op < OPERATOR_ASSIGN; }
static inline Operator operator_of_compound(Operator op) { return op - OPERATOR_ADD_ASSIGN + OPERATOR_ADD; }

// ---- lambda.c: uses of locals and of `this`, which a lambda captures.

Lambda *current_lambda(Front *front);
Expr *reference_local(Front *front, SourceLocation location, Decl *local);
Expr *reference_this(Front *front, SourceLocation location);
bool may_reference_this(Front *front);
void note_use_in_template(Front *front, Decl *local); // null for `this`
void note_constant_read(Front *front, const Expr *expr);
Decl *generic_lambda_conversion(Front *front, Lambda *lambda, Type *pointer); // null if it has none to that type
Type *lambda_this_type(const Lambda *lambda);
Expr *substitute_lambda(Front *front, Substitution *outer, Lambda *pattern);
// Leaves the packs that a part of the innermost lambda names to an expansion around it. False if there can be none.
bool lambda_keep_packs(Front *front, TemplateArgument part);
void pack_search_lambda(Front *front, PackSearch *search, const Lambda *lambda);
void define_lambda_member(Front *front, Decl *function); // the conversion to a function pointer, or what it points to

// ---- statement.c

Stmt *stmt_new(Front *front, StmtKind kind, SourceLocation location);
Stmt *block_close(Front *front); // as stmt_end_block, but always a STMT_BLOCK
Expr *block_close_with_result(Front *front, Expr *result);

void append_evaluation(Front *front, Expr *expr); // not a full-expression
void append_initialization(Front *front, Expr *target, Expr *value, unsigned flags);
void append_unless_null(Front *front, Expr *pointer); // closes the open block, which runs only for such a pointer
bool is_in_template(Front *front);                    // whether the function being analysed is a pattern

// ---- From src/front/templates.

bool substitute_list(Front *front, Substitution *substitution, ExprList patterns, ExprList *result); // expands packs
Stmt *substitute_block(Front *front, Substitution *substitution, const Stmt *pattern);               // not appended

Expr *substitute_optional(Front *front, Substitution *substitution, Expr *expr); // null for null
Expr *substitute_requirements(Front *front, Substitution *outer, SourceLocation location, const Requirements *pattern);
