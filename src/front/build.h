// The constructors of expressions and statements. The parser calls them as it reads, and substitution calls them again
// with substituted operands. Each checks its operands and returns the resolved tree, or the written form if something
// is dependent. No expression constructor returns null: a failure is an EXPR_ERROR, which the others pass on silently.
// Constructors copy the lists and NameReferences that they keep; Requirements and Assembly must be in the arena.
#pragma once

#include "front/lookup.h"
#include "front/statement.h"
#include "pp/token.h"

// Primary expressions.
Expr *expr_error(Front *front);
Expr *expr_literal(Front *front, const Token *tokens, uint32_t count); // also true, nullptr; `count` adjacent strings
Expr *expr_integer(Front *front, SourceLocation location, Type *type, uint64_t value);
Expr *expr_this(Front *front, SourceLocation location);
Expr *expr_name(Front *front,
                const NameReference *name); // also one that was not found: __func__, a callee for ADL, an error
Expr *expr_parenthesize(Front *front, Expr *operand);
Expr *expr_braces(Front *front, SourceLocation location, ExprList items);
Expr *expr_parentheses(Front *front, SourceLocation location, ExprList items);
// `.name = value`, or with an index `[index] = value`. In `.a.b = value`, the value of the first is the second.
Expr *expr_designator(Front *front, SourceLocation location, Name name, Expr *index, Expr *value);
Expr *expr_expansion(Front *front, SourceLocation location, Expr *pattern);
Expr *expr_fold(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right); // left op ... op right

// Operators. Postfix ++ and -- are unary, and a[i] is binary.
Expr *expr_unary(Front *front, SourceLocation location, Operator op, Expr *operand);
Expr *expr_binary(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right);
Expr *expr_conditional(Front *front, SourceLocation location, Expr *condition, Expr *then, Expr *otherwise);
Expr *expr_call(Front *front, SourceLocation location, Expr *callee, ExprList arguments);
Expr *expr_launch(Front *front, SourceLocation location, Expr *callee, ExprList configuration, ExprList arguments);
// After `->`, the parser calls expr_follow_arrow on the object, once, and passes on the pointer that it gives.
Expr *expr_follow_arrow(Front *front, SourceLocation location, Expr *object);
// The class in which to look a member up, or null if it is not known. Slow in a template: ask only before a `<`.
Type *expr_accessed_type(Front *front, Expr *object, bool arrow);
Expr *expr_access(Front *front, Expr *object, bool arrow, const NameReference *name);
Expr *expr_cast(Front *front, SourceLocation location, CastStyle style, Type *type, Expr *operand);
Expr *expr_construct(Front *front, SourceLocation location, Type *type, Expr *list); // T(...), T{...}, (T){...}
// For QUERY_OFFSETOF both are given: `operand` is a chain of EXPR_DESIGNATED and index expressions, in EXPR_BRACES.
Expr *expr_query(Front *front, SourceLocation location, QueryKind query, Type *type, Expr *operand);
Expr *expr_pack_size(Front *front, SourceLocation location, Decl *pack);
Expr *expr_trait(Front *front, SourceLocation location, uint8_t trait, TemplateArguments *operands);
Expr *expr_new(Front *front, SourceLocation location, bool global, ExprList placement, Type *type, Expr *bound,
               Expr *initializer);
Expr *expr_delete(Front *front, SourceLocation location, bool global, bool array, Expr *operand);
Expr *expr_throw(Front *front, SourceLocation location, Expr *operand);
Expr *expr_statements(Front *front, SourceLocation location, Stmt *block); // GNU's ({ ... })

typedef enum RequirementKind { REQUIRE_EXPRESSION, REQUIRE_TYPE, REQUIRE_NESTED } RequirementKind;

typedef struct Requirement {
    RequirementKind kind;
    bool is_noexcept;
    Expr *expr;
    Type *type;
    const NameReference *result; // the concept after `->`, without its first argument; or null
} Requirement;

struct Requirements {
    Decl **parameters;
    Requirement *items;
    uint32_t parameter_count, count;
};

Expr *expr_requires(Front *front, SourceLocation location, const Requirements *requirements);

// Uses of expressions by declarations. Each leaves a dependent expression as it is.
Type *expr_decltype(Front *front, Expr *operand);                // maybe a TYPE_DECLTYPE; the error type on failure
Expr *expr_to_bool(Front *front, Expr *operand);                 // a contextual conversion
Expr *expr_to_constant(Front *front, Expr *operand, Type *type); // a converted constant expression, not yet evaluated;
                                                                 //   a null `type` asks for any integer or enumeration
Expr *expr_initialize(Front *front, Type *type, Expr *value);    // copy-initialization: a default argument, say

Expr *expr_initialize_direct(Front *front, Type *type, Expr *braces);
Expr *expr_concept(Front *front, SourceLocation location, Decl *generic, TemplateArguments *written);
Expr *apply_constraint(Front *front, const NameReference *concept, Type *type); // concept<type, its arguments...>
Expr *expr_of_argument(Front *front, SourceLocation location, const TemplateArgument *argument); // of a value
// The type of a variable, a cast or a new-expression whose placeholder `written` fills; the error type on failure.
Type *deduce_placeholder(Front *front, SourceLocation location, Type *type, Expr *written, bool copy);
Type *type_constrain_auto(Front *front, Type *with_auto, const NameReference *concept); // which deduction then checks
Type *deduce_auto(Front *front, Type *with_auto, Expr *value);                          // the error type on failure

// For each part of a declaration or statement that nothing around it could expand: they report a parameter pack in it,
// and then give an error or false. The first passes null on.
Expr *check_expanded(Front *front, Expr *expr);
Type *check_type_expanded(Front *front, SourceLocation location, Type *type);
bool check_name_expanded(Front *front, const NameReference *name); // its qualifier and its arguments

// GNU's _Complex, __real__ and __imag__.
Type *type_complex(Front *front, SourceLocation location, Type *element);
Type *type_complex_element(Front *front, const Type *type); // null for any other type
Expr *expr_complex_part(Front *front, SourceLocation location, bool is_imaginary, Expr *operand);

bool expr_is_special_builtin(const char *name); // a __builtin_ function that has no declaration
// What a deleting destructor does after the complete-object one: it calls operator delete on `this`.
Expr *expr_free_object(Front *front, SourceLocation location, Decl *record);

// For the type traits.
Expr *expr_placeholder(Front *front, SourceLocation location, Type *type); // declval<T>()
Expr *expr_direct_initialize(Front *front, SourceLocation location, Type *type, ExprList arguments);
bool expr_is_trivial(Front *front, Expr *expr); // calls no function
bool expr_may_throw(Front *front, Expr *expr);

// Overload resolution for a special member, without errors. Null if there is no single best.
Decl *select_special_member(Front *front, Decl *record, SpecialMember member, unsigned argument_qualifiers);
// Makes the body of a defaulted special member or comparison, or of an inheriting constructor.
void define_implicit_function(Front *front, Decl *function);

// Initializes a variable from null (no initializer), an EXPR_PARENTHESES, an EXPR_BRACES or any other expression, with
// `copy` if there was an `=`. Deduces `auto`, class template arguments and array bounds, and sets the variable's type
// and initializer; in a template, just keeps what was written. It also gives a structured binding's names their
// meaning.
void variable_initialize(Front *front, Decl *variable, Expr *written, bool copy);

void variable_evaluate_waiting(Front *front); // the constexpr members that needed a class which is now complete

// A function's body is built between body_begin and body_end, which nest. Statements are appended to the innermost open
// block as they are made. A sub-statement is read inside a block of its own, which its statement is then given.
void body_begin(Front *front, Decl *function); // opens the outermost block
// A constructor's initializer for a field, or else for a base or its own class. Call body_finish_initializers after
// the last, in any constructor.
void body_add_initializer(Front *front, SourceLocation location, Decl *field, Type *base, Expr *list, bool expands);
void body_finish_initializers(Front *front);
void body_end(Front *front, SourceLocation location); // sets the function's body, and deduces its return type
void report_unreferenced(Front *front, DeclList locals);

void stmt_begin_block(Front *front, SourceLocation location);
Stmt *stmt_end_block(Front *front); // returns the block without appending it
void stmt_append(Front *front, Stmt *stmt);
void stmt_expression(Front *front, Expr *expr);
void stmt_declaration(Front *front, Decl *decl); // every local declaration, a variable after variable_initialize
Expr *stmt_condition_variable(Front *front, Decl *variable); // the value of a declared condition
// An `if` is appended before its branches are read; the parser sets `branch.then` and `branch.otherwise`. Outside a
// template, an `if constexpr` has an EXPR_INTEGER for its condition.
Stmt *stmt_if(Front *front, SourceLocation location, Expr *condition, bool is_constexpr);
// A loop or switch is begun before its body is read, and appended when it ends. A declared condition comes as
// `variable`, without stmt_declaration. `unroll` is the pragma's count, if `has_unroll`.
Stmt *stmt_begin_loop(Front *front, SourceLocation location, bool tests_last, bool has_unroll, Expr *unroll);
void stmt_end_loop(Front *front, Stmt *loop, Decl *variable, Expr *condition, Expr *step, Stmt *body);
// Initializes `variable` (or a structured binding's hidden one) for the body; no stmt_declaration is needed.
Stmt *stmt_begin_range_for(Front *front, SourceLocation location, Decl *variable, Expr *range, bool has_unroll,
                           Expr *unroll);
void stmt_end_range_for(Front *front, Stmt *loop, Stmt *body);
Stmt *stmt_begin_switch(Front *front, SourceLocation location, Expr *value);
void stmt_end_switch(Front *front, Stmt *selection, Stmt *body);
void stmt_case(Front *front, SourceLocation location, Expr *value, Expr *last); // a null `value` is `default`
// No jump may lead from outside to a label between these two: a statement expression, or a branch of `if constexpr`.
void stmt_begin_sealed(Front *front);
void stmt_end_sealed(Front *front);
void stmt_break(Front *front, SourceLocation location);
void stmt_continue(Front *front, SourceLocation location);
void stmt_return(Front *front, SourceLocation location, Expr *value);
void stmt_label(Front *front, SourceLocation location, Name name);
void stmt_goto(Front *front, SourceLocation location, Name name);
void stmt_assembly(Front *front, SourceLocation location, const Assembly *written, bool is_volatile);
void stmt_try(Front *front, SourceLocation location, Stmt *block);
void stmt_handler(Front *front, SourceLocation location, Stmt *block);

typedef enum CaptureKind { CAPTURE_NONE, CAPTURE_COPY, CAPTURE_REFERENCE } CaptureKind;

// The parser makes the closure as an open local class, and its operator() as a member (a template, if generic).
// Between lambda_begin and lambda_end come the captures, then lambda_set_call, then body_begin ... body_end for that
// function. lambda_end adds the fields and the conversion to a function pointer, and completes the class.
Lambda *lambda_begin(Front *front, SourceLocation location, Decl *closure, CaptureKind implicit);
// `variable` is null for `this` (by reference) and `*this` (by copy). For an init-capture it is a new variable of type
// `auto` or `auto &`, and `initializer` is what was written.
void lambda_capture(Front *front, Lambda *lambda, SourceLocation location, CaptureKind kind, Decl *variable,
                    Expr *initializer, bool expands);
void lambda_set_call(Front *front, Lambda *lambda, Decl *function);
Expr *lambda_end(Front *front, Lambda *lambda);
