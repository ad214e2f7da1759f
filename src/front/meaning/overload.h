// Implicit conversion sequences and overload resolution. Nothing here builds a tree or reports an error unless it says
// so: the caller initializes the chosen function's parameters afterwards.
#pragma once

#include "front/meaning/analysis.h"

typedef enum { CONVERSION_STANDARD, CONVERSION_USER, CONVERSION_ELLIPSIS, CONVERSION_NONE } ConversionKind;
typedef enum { RANK_EXACT, RANK_PROMOTION, RANK_CONVERSION } ConversionRank;

// For a user-defined conversion, all but `function` describes the standard conversion that follows it.
typedef struct {
    uint8_t kind; // ConversionKind
    uint8_t rank; // ConversionRank
    bool adds_qualifiers : 1, is_to_underlying : 1;
    bool binds_reference : 1, is_rvalue_reference : 1, binds_rvalue : 1;
    bool lacks_ref_qualifier : 1; // the object of a member function that takes either category
    bool is_ignored : 1;          // the object of a static member function
    bool is_ambiguous : 1;
    Type *from, *to; // `to` is qualified if a reference binds to it
    Type *list;      // the array or std::initializer_list that a list converts to
    Decl *function;
} Conversion;

enum {
    CONVERT_NO_USER = 1 << 0,
    CONVERT_EXPLICIT = 1 << 1,        // explicit conversion functions count
    CONVERT_NO_USER_IN_LIST = 1 << 2, // for a copy constructor, given a list in a list
};

Conversion conversion_find(Front *front, Expr *from, Type *to, unsigned flags);
Conversion conversion_for_object(Front *front, Expr *object, Decl *function, Decl *record);
int conversion_compare(Front *front, const Conversion *a, const Conversion *b); // positive if `a` is better
static inline bool conversion_exists(Front *front, Expr *from, Type *to) {
    return conversion_find(front, from, to, 0).kind != CONVERSION_NONE;
}

typedef enum { REFERENCE_UNRELATED, REFERENCE_RELATED, REFERENCE_COMPATIBLE } ReferenceRelation;
ReferenceRelation reference_relation(Front *front, Type *referred, Type *source);
bool type_is_derived_from(Front *front, Type *derived, Type *base); // false unless both are classes, and differ
bool types_are_similar(Type *a, Type *b);
bool function_drops_noexcept(Front *front, Type *from, Type *to);

typedef enum {
    CANDIDATE_VIABLE,
    CANDIDATE_TOO_FEW,
    CANDIDATE_TOO_MANY,
    CANDIDATE_BAD_ARGUMENT, // at `failed_index`
    CANDIDATE_MISMATCH,     // deduction, at `failed_index`
    CANDIDATE_BAD_EXPLICIT_ARGUMENTS,
    CANDIDATE_NOT_DEDUCED, // the template parameter at `failed_index`
    CANDIDATE_SUBSTITUTION,
    CANDIDATE_CONSTRAINTS,
    CANDIDATE_EXPLICIT,
    CANDIDATE_EXCLUDED, // not worth a note
} CandidateFailure;

typedef struct {
    Decl *found;             // a function or a template; null for a built-in operator
    Decl *function;          // that, or its specialization
    Conversion *conversions; // one for each of the set's arguments
    Conversion *result;      // what follows a conversion function
    Type *operands[2];       // of a built-in operator
    uint32_t failed_index;
    uint8_t failure; // CandidateFailure
    bool is_rewritten, is_reversed, is_surrogate;
} Candidate;

typedef enum {
    OVERLOAD_PLAIN,    // there is no object
    OVERLOAD_MEMBER,   // the first argument is the object
    OVERLOAD_OPERATOR, // it is for members, and for the others it is the first argument
} OverloadMode;

// Fill in what applies before `candidates`, then call overloads_begin.
typedef struct {
    Front *front;
    SourceLocation location;
    OverloadMode mode;
    ExprList arguments;
    TemplateArguments *written;
    Decl *object_class;   // what members count as members of, if not the object's own class
    Type *constructed;    // for constructors
    unsigned first_flags; // CONVERT_ flags for the first argument
    bool skips_explicit;
    Array(Candidate) candidates;
    ArenaMark mark;
    Candidate *best; // after overloads_choose
    bool is_ambiguous;
} Overloads;

static inline void overloads_begin(Overloads *set) { set->mark = scratch_mark(set->front); }
static inline void overloads_end(Overloads *set) { scratch_release(set->front, set->mark); }
Candidate *overloads_push(Overloads *set, Decl *found); // viable, with its conversions left to fill
Candidate *overloads_add(Overloads *set, Decl *found);
void overloads_add_all(Overloads *set, DeclList found); // skips repeats, and templates that could not win
Candidate *overloads_choose(Overloads *set);            // null if none is viable, or none is best
// Reports "no matching <what> 'name'" or its ambiguity, with the candidates.
Expr *overloads_report(Overloads *set, const char *what, Name name);

// Begins `set`, and chooses a constructor. The INITIALIZE_ flags say how.
Candidate *choose_constructor(Overloads *set, Type *type, unsigned flags);
// The same from a list: initializer-list constructors first. Leaves their arguments in the set.
Candidate *choose_list_constructor(Overloads *set, Type *type, Expr **braces);

// The function of an overloaded name, or of its address, that has the type `target` points or refers to. With any other
// or a null target, the only function that it can stand for. Null if there is none.
Decl *overloaded_function_for(Front *front, Expr *overloaded, Type *target);
const NameReference *overloaded_name(const Expr *overloaded);
Type *overloaded_type(Front *front, const Expr *overloaded, Decl *function); // the expression's, given that function
Expr *overloaded_resolve(Front *front, Expr *overloaded, Decl *function);    // builds, and may report

// ---- Deduction for overload resolution, from src/front/templates.

// Sets the candidate's function, or its failure. `arguments` leaves out the object.
void deduce_call(Overloads *set, Candidate *candidate, ExprList arguments);
Decl *deduce_conversion(Front *front, SourceLocation location, Decl *generic, Type *target);
// `argument_count` counts the object too if `has_object`.
int compare_templates_for_call(Front *front, Decl *a, Decl *b, uint32_t argument_count, bool has_object);
int compare_constraints(Front *front, Decl *a, Decl *b); // of two functions or templates
bool function_constraints_hold(Front *front, Decl *function);
Type *deduce_class_arguments(Front *front, SourceLocation location, Type *name, Expr *written, bool copy);
