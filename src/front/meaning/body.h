// The function body being analysed, as the files that build its statements see it.
#pragma once

#include "front/meaning/analysis.h"

typedef struct OpenBlock {
    struct OpenBlock *outer;
    Stmt *block, **tail;
    struct Protected *protected;
} OpenBlock;

// A stretch into which no jump may lead: the scope of a variable with a destructor, or a sealed one, which has no
// variable. The times count the beginnings and ends of such stretches.
typedef struct Protected {
    struct Protected *outer;
    Decl *variable;
    uint32_t start, end;
} Protected;

// A loop or a switch whose body is being read.
typedef struct Control {
    struct Control *outer;
    struct Control *other; // the innermost loop around a switch, or switch around a loop
    Stmt *stmt;
    Protected *protected;
    Array(Stmt *) cases;

    bool has_default;
} Control;

typedef struct {
    Stmt *stmt;
    uint32_t time;
} Jump;

typedef struct {
    SourceLocation location;
    Decl *field;
    Type *base;
    Expr *list;
    bool expands;
} MemberInitializer;

// What a constructor's pattern keeps for its instances.
typedef struct FunctionBody {
    Array(MemberInitializer) initializers;
} FunctionBody;

typedef struct Body {
    Decl *function;
    Surroundings saved;
    bool is_templated, has_returned;
    Control *control;
    Protected *protected;
    uint32_t time;
    Map labels, label_scopes; // name -> Label; Label -> the Protected around it
    Array(Jump) jumps;
    FunctionBody written;
    Map initialized; // a field, its class, or a base's type -> 1 + its index in `written`
} Body;

Stmt *variable_statement(Front *front, Decl *variable);
void protect_from_jumps(Front *front, Decl *variable);
void check_jumps(Front *front);
void deduce_result(Front *front, SourceLocation location, Expr *value); // null for no value
// Initializes a constructor's bases and fields from what was written, or else from `source`'s, or else by default.
void initialize_subobjects(Front *front, Expr *source);
Expr *base_of_this(Front *front, Expr *object, const BaseClass *base);
ExprList forwarded_parameters(Front *front, const Decl *function);

Expr *range_bound(Front *front, Expr *range, Name name);     // `begin` or `end` of an lvalue
Expr *range_of_variable(Front *front, const Decl *variable); // if an open loop of a template declares it; or null
