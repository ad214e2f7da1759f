// Template argument deduction, as the files that use it for calls, ordering and class templates share it.
#pragma once

#include "front/meaning/overload.h"

// Lives in the scratch arena.
typedef struct {
    Front *front;
    Decl *generic; // null for `auto`
    SourceLocation location;
    uint16_t depth;
    uint32_t count;
    TemplateArgument *values;  // ARGUMENT_NONE until deduced
    TemplateArguments *prefix; // the explicit arguments of the pack at `prefix_index`, which deduction may extend
    uint32_t prefix_index;
    bool is_ordering;
    bool has_skipped; // it met something that deduces nothing, and so is still to be compared
} Deduction;

enum {
    DEDUCE_LOOSELY = 1 << 0,    // a conversion will make up for, or reject, a difference in qualifiers
    DEDUCE_FROM_BASES = 1 << 1, // the argument may be derived from the pattern
};

Deduction deduction_begin(Front *front, Decl *generic, SourceLocation location);
bool deduce_type(Deduction *deduction, Type *pattern, Type *actual, unsigned flags);
bool deduces_something(Front *front, Type *pattern); // whether a template parameter stands where it can be deduced
bool deduce_arguments(Deduction *deduction, const TemplateArguments *patterns, const TemplateArguments *actuals);
bool deduce_parameter_types(Deduction *deduction, TypeList patterns, TypeList actuals);
bool deduce_length(Deduction *deduction, const Type *array, uint64_t length);

// Deduces the packs in `pattern` from `count` elements, each by `element`, which says if its result is an expansion.
typedef bool DeduceElement(Deduction *deduction, const TemplateArgument *pattern, const void *state, uint32_t index,
                           bool *is_expansion);
bool deduce_expansion(Deduction *deduction, const TemplateArgument *pattern, uint32_t count, DeduceElement *element,
                      const void *state);

// The template's outer arguments, and those deduced so far.
Substitution *deduction_substitution(const Deduction *deduction);
// Adds defaults and empty packs, converts the values and checks the constraints. Needs a trap.
CandidateFailure deduction_finish(Deduction *deduction, TemplateArguments **arguments, uint32_t *failed_index);
