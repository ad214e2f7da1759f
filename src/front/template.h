// Templates: specializations, and substitution into types and declarations.
//
// Everything is instantiated from its pattern as written, with the arguments of all levels at once. Depths are never
// renumbered: in Outer<int>::f<U>, U keeps depth 1. Arguments may themselves be dependent, or missing.
// A failure is reported through front_error, so it is silent under a Trap, and yields the error type or NULL.
#pragma once

#include "front/declaration.h"

typedef struct LocalInstances LocalInstances;

struct Substitution {
    TemplateArguments **levels; // by depth; a NULL or missing level leaves its parameters alone
    uint32_t level_count;
    uint32_t serial;         // the same for substitutions that differ at most in pack_index and location
    Decl *record;            // the class instance whose arguments these are, if any
    int32_t pack_index;      // the element being expanded, or -1. Copy the structure to change it.
    LocalInstances *locals;  // what the pattern's local declarations became
    SourceLocation location; // for errors in types, which have no location of their own
};

// `outer` (which may be NULL) with the level at `depth` set, or with no change if `arguments` is NULL.
Substitution *substitution_new(Front *front, const Substitution *outer, uint32_t depth, TemplateArguments *arguments);
// Gives it a new set of local instances, inside the one it has.
void substitution_open_locals(Front *front, Substitution *substitution);
void substitution_add_local(Front *front, Substitution *substitution, Decl *pattern, Decl *instance);
// The argument for a parameter, or NULL to leave it alone. For a pack it is the element at pack_index, if that is not
// -1.
const TemplateArgument *substitution_argument(const Substitution *substitution, ParameterPosition position);

Type *substitute_type(Front *front, Substitution *substitution, Type *type);
bool substitute_argument(Front *front, Substitution *substitution, const TemplateArgument *argument,
                         TemplateArgument *result);
TemplateArguments *substitute_arguments(Front *front, Substitution *substitution, TemplateArguments *arguments);
// What a declaration that a pattern refers to has become: a local, a member of a templated class, or itself. A pack
// gives its element at pack_index, or the DECL_PACK if that is -1.
Decl *substitute_decl(Front *front, Substitution *substitution, Decl *decl);

// Makes, in the current context, the instance of a declaration in a body, and records it among the locals. A variable
// gets its type, attributes and bindings, but no initializer. A static assertion is checked.
Decl *instantiate_local(Front *front, Substitution *substitution, Decl *pattern);
// The parameters of a function or requires-expression: expands packs, and records the instances among the locals.
bool instantiate_parameters(Front *front, Substitution *substitution, DeclList patterns, Decl *owner, DeclList *result);
// The declaration of a member of `parent`, from `pattern`: a function or a function template. Enters it nowhere.
Decl *instantiate_member_function(Front *front, Substitution *substitution, Decl *pattern, Decl *parent);

// ---- Pack expansion. Start with {substitution}, visit the pattern, then ask for the length.

struct PackSearch {
    Substitution *substitution; // NULL just to list the packs
    TemplateArguments *pack;    // one of the argument packs met
    uint32_t length;
    bool has_known, has_unknown, has_mismatch;
    void (*visit)(PackSearch *search, ParameterPosition position); // optional: called for each template parameter pack
};

void pack_search_decl(Front *front, PackSearch *search, Decl *pack); // a function or template parameter pack
void pack_search_type(Front *front, PackSearch *search, Type *type);
void pack_search_arguments(Front *front, PackSearch *search, const TemplateArguments *arguments);
void pack_search_argument(Front *front, PackSearch *search, const TemplateArgument *argument); // even if an expansion

// EXPANSION_KEPT: substitute the pattern once with pack_index -1, and leave it an expansion.
enum { EXPANSION_KEPT = -1, EXPANSION_FAILED = -2 };
int32_t pack_search_length(Front *front, const PackSearch *search);
// Whether the result for that element must stay an expansion, as it must when Ts = {int, Us...}.
static inline bool pack_element_is_expansion(const PackSearch *search, int32_t index) {
    return search->pack && search->pack->items[index].is_expansion;
}

// ---- Specializations.

// Checks one argument against its parameter, and converts a value. `substitution` has the earlier arguments.
bool convert_template_argument(Front *front, Substitution *substitution, Decl *parameter, TemplateArgument *argument);
// From arguments as written to one for each parameter, with defaults.
TemplateArguments *convert_template_arguments(Front *front, Decl *generic, TemplateArguments *written,
                                              SourceLocation location);
// A template's parameters, as arguments.
TemplateArguments *template_own_arguments(Front *front, TemplateParameters *parameters);

// name<written>, where `name` is a TYPE_TEMPLATE or dependent.
Type *template_apply(Front *front, Type *name, TemplateArguments *written, SourceLocation location);
// The same for a template of a library, as lookup found it. NULL if that is no class or alias template, or is NULL.
Type *template_apply_found(Front *front, Decl *found, const TemplateArgument *written, uint32_t count,
                           SourceLocation location);
// These take converted arguments, instantiate only the declaration, and remember their results.
Type *class_specialization(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location);
Decl *function_specialization(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location);
Decl *variable_specialization(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location);

// The template and arguments of a class specialization, dependent or not. Returns false for any other type.
bool type_as_specialization(Front *front, Type *type, Type **name, TemplateArguments **arguments);
// Makes a template around `entity`, and enters it nowhere.
Decl *template_new(Front *front, TemplateParameters *parameters, Decl *entity);
