// The front end's entry points: parse a unit, then find and name what it defines for the device.
// Errors go to the context. Lowering asks for bodies and initializers as it needs them, through
// function_require_body and variable_initializer in declaration.h.
#pragma once

#include "front/declaration.h"
#include "pp/pp.h"

// The preprocessor must have been made with front_has_feature.
Front *front_create(Context *context, Preprocessor *pp);
long front_has_feature(Context *context, PpQuery query, Name scope, Name name);

// Preprocesses and parses the source that the preprocessor has open, and checks the user's own device functions.
// If the preprocessor stops early, another call goes on from there.
void front_parse(Front *front);
// Says that the context will not be saved from now on, so that front_destroy can free the tokens and trees to come.
void front_begin_last_part(Front *front);
void front_destroy(Front *front); // the strings that it gave out live on

// Resolves `ns::k<float, 3>` or `&variable` to a kernel or a device variable, which then counts among those below.
// Returns NULL after an error.
Decl *front_resolve_name(Front *front, const char *expression);
// The same for a kernel as a demangler prints it, without its result type: `(anonymous namespace)::k<float>(float*)`.
// Access is not checked.
Decl *front_resolve_symbol(Front *front, const char *mangled, const char *demangled);

// Definitions, in order: those that are not templates, explicit instantiations and specializations, and those
// that were resolved or that front_add_root added. Lowering a body may make the lists longer.
DeclList front_kernels(Front *front);
DeclList front_device_variables(Front *front);
DeclList front_device_functions(Front *front); // with external linkage and not inline: for separate compilation
// Whether it defines a template of kernels or of device variables, which host code may instantiate.
bool front_has_host_templates(Front *front);
// Finds those instances without the host compiler. Call the first before parsing and the second after it. That returns
// NULL, or else adds nothing and says what it could not read.
void front_watch_host_code(Front *front);
const char *front_read_host_code(Front *front);
void front_add_root(Front *front, Decl *decl);

const char *front_mangled_name(Front *front, Decl *decl);
const char *front_display_name(Front *front, Decl *decl); // qualified, with template arguments
const char *front_type_name(Front *front, Type *type);
