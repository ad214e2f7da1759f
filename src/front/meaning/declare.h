// What the parser, the declarations' meaning and instantiation ask of one another.
#pragma once

#include "front/build.h"
#include "front/deduction.h"
#include "front/tables.h"
#include "front/template.h"

// ---- Deferred tokens (syntax/).

struct Deferred {
    const Token *tokens;
    Scope *scope;
    uint32_t horizon;
    uint16_t template_depth;
    uint8_t pack;
    bool is_extern_c;
};

// Each runs inside an Activity that the caller has begun.
void parse_deferred_body(Front *front, Decl *function);
void parse_deferred_initializer(Front *front, Decl *decl); // of a variable, field or parameter
void parse_deferred_class(Front *front, Decl *record);
Expr *parse_deferred_noexcept(Front *front, Decl *function);
void parse_unit(Front *front, const Token *tokens);
void dormant_wake(Front *front, const Scope *scope, Name name); // parses a namespace's declarations of it that wait
void parse_builtin(Front *front, Scope *scope, const char *text, uint32_t length);

// Records how the making of a body, an initializer or a class went.
void finish_definition(Front *front, Decl *decl, bool succeeded);

// ---- Constants (value.c). Each converts and evaluates an operand that is not dependent, and reports a failure.

// A null `type` takes any integer or enumeration. Returns the value's type, or NULL.
Type *value_of_integer(Front *front, Expr *expr, Type *type, const char *what, WideInteger *value);
bool value_of_condition(Front *front, Expr *expr, bool *value);
bool value_of_size(Front *front, Expr *expr, const char *what, uint64_t *value);
bool value_of_argument(Front *front, Expr *expr, Type *type, TemplateArgument *argument);
TemplateArgument argument_of_value(Front *front, Expr *expr); // an ARGUMENT_INTEGER if it is plainly one

void check_static_assertion(Front *front, SourceLocation location, Expr *condition, Name message);
void attribute_set_value(Front *front, Attributes *attributes, AttributeValueKind kind, Expr *expr);

// ---- Types with the checks that a declarator or a substitution needs (type_check.c).

Type *checked_concrete(Front *front, SourceLocation location, Type *type); // where nothing would fill a placeholder
Type *checked_pointer(Front *front, SourceLocation location, Type *base);
Type *checked_reference(Front *front, SourceLocation location, Type *base, bool is_rvalue);
Type *checked_member_pointer(Front *front, SourceLocation location, Type *base, Type *owner);
Type *checked_array(Front *front, SourceLocation location, Type *element, Expr *bound, uint64_t length);
Type *checked_function(Front *front, SourceLocation location, Type *result, TypeList parameters, FunctionTraits traits);
Type *type_with_noexcept(Front *front, Type *function, Expr *condition);
Type *type_of_parameter(Front *front, Type *declared); // decayed, but still qualified
Type *type_for_decl(Front *front, TypeKind kind, Decl *decl);
Type *type_specialization(Front *front, Type *name, TemplateArguments *arguments); // dependent; checks nothing
// The same parameters and qualifiers, whatever the results and noexcept.
bool type_same_signature(Front *front, Type *a, Type *b);
bool template_parameters_equivalent(Front *front, const TemplateParameters *a, const TemplateParameters *b);

// ---- Scopes (scope.c).

Scope *scope_new(Front *front, ScopeKind kind, Scope *parent, Decl *owner);
// What this very scope holds under a name, whatever the horizon.
DeclList scope_find(Front *front, Scope *scope, Name name, LookupKind kind);
void scope_add_as(Front *front, Scope *scope, Name name, Decl *decl);
void scope_remove(Front *front, Scope *scope, Name name, Decl *decl);
void scope_add_directive(Front *front, Scope *scope, Decl *space);
Scope *scope_for_declarations(Front *front);        // the current one, outside any template parameter lists
DeclList scope_peek(const Scope *scope, Name name); // the same, but it declares no built-in
void scope_for_each_name(const Scope *scope, void (*visit)(void *state, Name name, Decl *first), void *state);
bool lookup_accepts(Decl *decl, LookupKind kind);
void lookup_merge(Front *front, Lookup *result, DeclList found);
DeclList lookup_own_members(Front *front, Decl *record, Name name, LookupKind kind); // not in its bases
// A guess at the members of a dependent class: those of the primary template.
DeclList lookup_in_primary(Front *front, const Type *type, Name name);
Decl *namespace_open(Front *front, Name name, SourceLocation location, bool is_inline);

// ---- Declaring (redeclare.c, redeclare_function.c, using.c). Each takes a new Decl, and returns the one that stands
// for its entity.

typedef struct {
    const NameReference *name;
    Decl *owner;                    // the class or namespace that its qualifier names, or NULL
    TemplateParameters *parameters; // its own, if it is a template
    bool is_specialization;         // after template <>
    bool is_instantiation;          // after template
    bool is_friend, is_definition;
    Access access;
} DeclarationForm;

Decl *declare_function(Front *front, Decl *function, const DeclarationForm *form);
Decl *declare_variable(Front *front, Decl *variable, const DeclarationForm *form);
void declare_typedef(Front *front, Decl *alias, TemplateParameters *parameters);
void declare_using(Front *front, const NameReference *name, bool is_typename, bool expands, Access access);
// Enters a new declaration in the current scope, and among the members if that is a class's.
void declare_here(Front *front, Decl *decl);
Decl *wrap_in_template(Front *front, Decl *entity, const DeclarationForm *form); // if the form has parameters
DeclList members_named(Front *front, Decl *owner, Name name);                    // of a namespace or class itself
// Whether a declaration found in a namespace's table belongs to that namespace.
bool is_declared_in(const Decl *decl, const Decl *owner, bool is_qualified);
// Reports a clash with something that cannot be overloaded or hidden.
bool check_no_clash(Front *front, Decl *decl, DeclList previous, Decl *owner);
void report_redefinition(Front *front, Decl *decl, Decl *previous);
void merge_attributes(Front *front, Decl *into, const Attributes *from);
void merge_template_parameters(TemplateParameters *into, const TemplateParameters *from);
uint32_t next_local_number(Front *front, Decl *parent, Name name);
void note_local_type(Front *front, Decl *tag); // if its parent is a function
DeclList *hidden_friends(Front *front, Decl *space, Name name, bool create);
Decl *declare_partial_specialization(Front *front, Decl *generic, TemplateParameters *parameters, Decl *entity);
Decl *find_partial_specialization(Front *front, Decl *generic, TemplateParameters *parameters,
                                  TemplateArguments *arguments);

// ---- Declaring classes and enumerations (tag.c).

Decl *declare_class(Front *front, const DeclarationForm *form, bool is_union);
Decl *declare_enum(Front *front, const DeclarationForm *form, bool is_scoped, Type *underlying);
Type *declare_elaborated(Front *front, const NameReference *written, DeclKind kind, bool is_union);
void declare_friend_class(Front *front, const DeclarationForm *form);
void declare_friend_type(Front *front, Type *type);
void scope_remove_builtins(Front *front, Scope *scope, Name name); // for a name that the program uses otherwise

// ---- Aligned typedefs (typedef_alignment.c).

AttributeValue typedef_alignment(const Decl *decl); // zero for anything else, and for NULL
void typedef_set_attributes(Front *front, Decl *alias, Attributes *attributes, Decl *tag); // the class that it defines
void instantiate_type_alignment(Front *front, Substitution *substitution, Decl *instance); // from a `typename T::U`

// ---- CUDA's spaces (spaces.c).

bool is_device_code(const Decl *function); // false for NULL
void function_settle_space(Front *front, Decl *function);
void variable_settle_space(Front *front, Decl *variable);
void check_kernel(Front *front, Decl *kernel);
void note_definition(Front *front, Decl *decl); // makes it a root, if it is one

// ---- Classes and enumerations.

Decl *class_declare(Front *front, Name name, SourceLocation location); // in the current context
void class_begin(Front *front, Decl *record);
void class_add_base(Front *front, Decl *record, BaseClass base);
void class_add_field(Front *front, Decl *record, Decl *field);
bool class_befriends_name(const Decl *record, Name name); // as a function's
bool member_hides(Front *front, Decl *own, Decl *imported);
void class_set_imported_access(Front *front, Decl *record, Decl *member, Access access);
void class_inherit_constructors(Front *front, Decl *record, Type *base, SourceLocation location);
Decl *inherit_constructor(Front *front, Decl *record, Decl *constructor);
void class_import_member(Front *front, Decl *record, Decl *member, Access access);
void class_add_anonymous_members(Front *front, Decl *object);
void field_set_width(Front *front, Decl *field, Expr *width);
bool field_check_type(Front *front, Decl *field);
SpecialMember classify_special_member(Front *front, Decl *function);

void class_settle_special_members(Front *front, Decl *record);
void class_declare_implicit(Front *front, Decl *record, Name name);
void class_declare_equality(Front *front, Decl *record); // for each defaulted operator<=>, if it has no operator==
bool implicit_is_noexcept(Front *front, Decl *function);

Decl *enum_new(Front *front, Name name, SourceLocation location, bool is_scoped, Type *underlying);
void enum_set_underlying(Front *front, Decl *enumeration, Type *underlying); // which may be NULL
Decl *enum_add(Front *front, Decl *enumeration, Name name, SourceLocation location, Expr *value);
void enum_finish(Front *front, Decl *enumeration);

// ---- Instantiation (templates/).

// A copy of the common part of `pattern`, as a member of `parent`.
Decl *instance_new(Front *front, Substitution *substitution, Decl *pattern, Decl *parent);
Decl *instantiate_declaration(Front *front, Substitution *substitution, Decl *pattern, Decl *parent); // of any kind
// Comes after the enumeration is recorded, since one enumerator may name another.
void instantiate_enumerators(Front *front, Decl *enumeration);
Decl *instantiate_function(Front *front, Substitution *substitution, Decl *pattern, Decl *parent);
Decl *instantiate_variable(Front *front, Substitution *substitution, Decl *pattern, Decl *parent);
void instantiate_class(Front *front, Decl *record, SourceLocation location);
Decl *instantiate_member(Front *front, Decl *record, uint32_t index);
// Instantiates the members of that name, and enters them. Returns those that are ready.
DeclList instantiate_members_named(Front *front, Decl *record, Name name, LookupKind kind);
Decl *instantiate_friend(Front *front, Decl *record, uint32_t index);
// Chooses among a template and its partial specializations. Returns the pattern, or NULL after an error.
Decl *select_pattern(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location,
                     Substitution **substitution);
// The specialization that `variable` declares explicitly: itself, unless there is one already.
Decl *variable_specialized(Front *front, Decl *generic, Decl *variable);
Decl *template_pattern(Decl *generic); // its entity as written
Decl *substitution_find_local(const Substitution *substitution, const Decl *pattern);
void instantiate_attributes(Front *front, Substitution *substitution, Decl *instance, const Decl *pattern);
Substitution *substitution_copy(Front *front, const Substitution *substitution);
// Pushes on the pointer stack what a type, which may be an expansion, becomes.
bool substitute_expanding(Front *front, Substitution *substitution, Type *type);
