// The names of the front end's structures, so that its headers can refer to one another's.
#pragma once

#include "base/context.h"
#include "base/name.h"
#include "base/source.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Front Front;
typedef struct Type Type;
typedef struct Decl Decl;
typedef struct Scope Scope;
typedef struct TemplateArgument TemplateArgument;
typedef struct TemplateArguments TemplateArguments;
typedef struct TemplateParameters TemplateParameters;
typedef struct Substitution Substitution;
typedef struct PackSearch PackSearch;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Constant Constant;
typedef struct ClassLayout ClassLayout;
typedef struct Deferred Deferred;

// An error in a system header, which is reported only if something needs the declaration.
typedef struct {
    SourceLocation location;
    const char *text;
} KeptError;

// Wide enough for any integer value of the target.
typedef __int128 WideInteger __attribute__((aligned(8)));

typedef struct {
    Decl **items;
    uint32_t count;
} DeclList;

typedef struct {
    Type **items;
    uint32_t count;
} TypeList;
