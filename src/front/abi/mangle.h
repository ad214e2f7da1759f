// Symbol names, by the Itanium C++ ABI.
#pragma once

#include "front/declaration.h"

// Which of a constructor's or destructor's symbols: C1 and D1, C2 and D2, or D0.
typedef enum { MANGLE_COMPLETE, MANGLE_BASE, MANGLE_DELETING } MangleVariant;

// The symbol of a function, or of a variable with static storage. It is the plain name for extern "C" and for a
// variable of the global namespace. An asm label is the caller's business.
const char *mangle_decl(Front *front, Decl *decl, MangleVariant variant);
const char *mangle_parameter_object(Front *front, Decl *object); // of a template argument of class type
const char *mangle_type(Front *front, Type *type);               // with no prefix
