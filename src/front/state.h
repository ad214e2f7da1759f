// The state of the front end, and how its parts report errors.
//
// The front end is re-entrant: using a name may instantiate a class or parse a body in the middle of an expression.
// Each such detour is an Activity, which puts the Surroundings aside and appears in the notes under an error.
#pragma once

#include "front/lookup.h"
#include "pp/pp.h"

// While a trap is set, an error is not formatted or reported: it only sets `failed`.
typedef struct Trap {
    struct Trap *outer;
    bool failed;
} Trap;

// Where analysis stands. An Activity starts with all of it zero, but for what activity_begin says.
#define SURROUNDINGS_FIELDS                                                                                            \
    Scope *scope;       /* only while parsing */                                                                       \
    Decl *context_decl; /* the innermost namespace, class, enumeration or function */                                  \
    Type *this_type;    /* the qualified class of *this, where `this` may be used */                                   \
    struct Body *body;  /* the function body being analysed */                                                         \
    Trap *trap;                                                                                                        \
    uint32_t horizon;        /* lookup sees no later namespace member */                                               \
    uint16_t template_depth; /* the number of template parameter lists around what is being parsed */                  \
    uint16_t unevaluated;    /* above 0 inside sizeof, decltype, noexcept and requires */                              \
    uint16_t constant;       /* above 0 where a constant expression is required */                                     \
    uint16_t discarded;      /* above 0 in a discarded statement */                                                    \
    bool skips_access, in_system_header, in_builtin;                                                                   \
    bool is_recovering; /* from a syntax error: further errors are not reported */

typedef struct {
    SURROUNDINGS_FIELDS
} Surroundings;

typedef enum {
    ACTIVITY_PARSE,       // deferred tokens; adds no note
    ACTIVITY_INSTANTIATE, // a class, a body, an initializer, a member's declaration
    ACTIVITY_DEFINE,      // an implicit member
    ACTIVITY_SUBSTITUTE,  // into a declaration's immediate context: the only kind that keeps the trap
} ActivityKind;

typedef struct Activity {
    struct Activity *outer;
    ActivityKind kind;
    Decl *decl;
    SourceLocation location;
    uint32_t depth;
    uint32_t errors; // front->error_count at the start
    Surroundings saved;
} Activity;

// X(field, spelling)
// clang-format off
#define FRONT_NAMES(X) \
    X(constructor, "<constructor>") X(destructor, "<destructor>") X(conversion, "<conversion>") \
    X(assign, "operator=") X(call, "operator()") X(std, "std") X(initializer_list, "initializer_list") \
    X(begin, "begin") X(end, "end") X(get, "get") X(value, "value") X(type, "type") X(main, "main") \
    X(global, "global") X(final, "final") X(override, "override") X(noinline, "__noinline__")
// clang-format on

typedef struct {
#define X(field, spelling) Name field;
    FRONT_NAMES(X)
#undef X
} FrontNames;

struct Front {
    Context *context;
    Preprocessor *pp;
    Arena *trees; // for nodes, declarations, scopes and types, to which nothing outside the front end may point
    int standard; // 11, 14, 17 or 20
    union {
        Surroundings surroundings;
        struct {
            SURROUNDINGS_FIELDS
        };
    };
    Activity *activity;
    uint32_t error_count; // reported or kept, but not trapped
    uint32_t decl_count;
    KeptError *keeper;      // while set, errors are not reported: the first is written here
    bool is_strict;         // report the errors of system headers too
    bool checks_all_bodies; // not only those of the user's device functions
    Decl *global;
    Type *types[TYPE_FUNDAMENTAL_COUNT];
    FrontNames names;

    struct Tables *tables;               // interned types, specializations, roots
    struct ExpressionState *expressions; // each of these three is NULL until its owner makes it
    struct ConstantState *constants;
    struct AbiState *abi;

    // For host_code.c: the functions and variables that the user always defines or that code uses, with repeats.
    bool watches_host_code;
    DeclList watched;
};

void *front_allocate(Front *front, size_t size); // zeroed, and alive as long as the front end
#define front_new(front, T) ((T *)front_allocate(front, sizeof(T)))
#define front_new_array(front, T, count) ((T *)front_allocate(front, sizeof(T) * (count)))
// For a list that began empty and has grown only by this function.
void decl_list_add(Front *front, DeclList *list, Decl *decl);

// Formats: %s, %d, %u, %llu (uint64_t), %lld; and, each in quotes, %N (Name), %T (Type *), %D (Decl *, qualified),
// %F (Decl *, a function with its signature), %A (const TemplateArgument *).
// A note belongs to the error or warning before it, and is dropped with it. Warnings in system headers are dropped.
void front_error(Front *front, SourceLocation location, const char *format, ...);
void front_warning(Front *front, SourceLocation location, const char *format, ...);
void front_note(Front *front, SourceLocation location, const char *format, ...);
// For an operand whose error was reported before: fails the trap or the activity, and says nothing.
void front_fail(Front *front);

static inline void trap_begin(Front *front, Trap *trap) {
    *trap = (Trap){front->trap, false};
    front->trap = trap;
}
// Returns whether all went well.
static inline bool trap_end(Front *front, Trap *trap) {
    front->trap = trap->outer;
    return !trap->failed;
}

// Makes `decl` (or its parent, if it cannot hold declarations) the context, sets this_type for a member function, and
// lifts the horizon. Passing the limit on depth ends the compile.
void activity_begin(Front *front, Activity *activity, ActivityKind kind, Decl *decl, SourceLocation location);
// Returns whether it was free of errors.
bool activity_end(Front *front, Activity *activity);
void activity_note_request(Front *front, Decl *function, SourceLocation location); // at a use that needs its body
