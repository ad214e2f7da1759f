// Scopes and name lookup. Every entry is stamped with the moment of its declaration, and lookup in a
// namespace sees only what came before front->horizon, so a body that is parsed late means what it would have meant.
//
// Constructors, destructors and conversion functions have one name each (front->names), and operators have names such
// as "operator+".
#pragma once

#include "front/declaration.h"

typedef enum { SCOPE_NAMESPACE, SCOPE_CLASS, SCOPE_ENUM, SCOPE_TEMPLATE, SCOPE_PARAMETERS, SCOPE_BLOCK } ScopeKind;

typedef struct BlockIndex BlockIndex;
typedef struct ScopeEntry ScopeEntry;
typedef struct UsingDirective UsingDirective;

struct Scope {
    uint8_t kind; // ScopeKind
    bool has_builtins;
    bool is_controlled; // the body of a statement whose head has the parent scope: the two cannot share a name
    uint8_t depth;      // how many blocks lie directly around a block, up to the number that makes it deep
    uint32_t count, capacity;
    uint32_t visit;  // marks it during a search
    uint64_t filter; // a bit for each name's hash: most scopes are passed without a probe
    ScopeEntry *entries;
    Scope *parent;
    Scope *beyond;              // the first scope that the index leaves out, if that is not the parent
    BlockIndex *index;          // of a deep block
    Decl *owner;                // the namespace, class, enumeration or function
    UsingDirective *directives; // unnamed namespaces too; an inline one's members are entered here as well
};

typedef enum {
    LOOKUP_ORDINARY,
    LOOKUP_QUALIFIER, // before `::`: only namespaces, types and templates of types
    LOOKUP_TAG,       // after `struct` or `enum`: the same without namespaces
} LookupKind;

// Several declarations are found only if they are functions and function templates, or the name is ambiguous.
typedef struct {
    DeclList found;
    Decl *naming_class; // the class in which the search began, if a member was found
    bool is_ambiguous;
    bool is_dependent; // nothing was found, but a dependent base or qualifier may hold the name
} Lookup;

// An id-expression as the parser hands it over. After `.` or `->`, only a qualified name has been looked up.
typedef struct {
    Name name;
    SourceLocation location;
    Type *named_type;             // the T of `operator T` or of `~T`
    Type *qualifier;              // a class, an enumeration or a dependent type
    Decl *qualifier_namespace;    // or else a namespace
    TemplateArguments *arguments; // as written; NULL without <>
    Lookup lookup;
    bool is_qualifier_implied; // not written: the name found a dependent using-declaration of that class
} NameReference;

Scope *scope_push(Front *front, ScopeKind kind); // its owner is front->context_decl
void scope_pop(Front *front);
void scope_add(Front *front, Scope *scope, Decl *decl);
// Adds a local to the current scope, and reports a redefinition.
void scope_declare_local(Front *front, Decl *decl);

Lookup lookup_unqualified(Front *front, Name name, LookupKind kind);
Lookup lookup_in_namespace(Front *front, Decl *space, Name name, LookupKind kind);
Lookup lookup_in_class(Front *front, Decl *record, Name name, LookupKind kind);
// In a class or enumeration, which it completes or reports as incomplete; also in the current instantiation.
Lookup lookup_in_type(Front *front, Type *type, Name name, LookupKind kind, SourceLocation location);
// Unqualified, passing over classes: for the non-member candidates of an operator.
Lookup lookup_operator(Front *front, Name name);
// Argument-dependent lookup. It sees the whole unit, and may repeat what ordinary lookup found.
DeclList lookup_by_arguments(Front *front, Name name, Type *const *types, uint32_t count);
Decl *lookup_in_std(Front *front, const char *name); // NULL unless there is exactly one

// The class that a type names: for a dependent type, the pattern if it is the current instantiation, or else NULL.
Decl *class_of_type(Front *front, Type *type);

// Reports that a name was not found or is ambiguous, and suggests a similar one.
void lookup_report_failure(Front *front, const NameReference *name);

// "operator+" for TOKEN_PLUS, "operator()" for TOKEN_LEFT_PAREN, "operator new" for TOKEN_NEW.
Name operator_name(Front *front, unsigned token_kind, bool is_array);
