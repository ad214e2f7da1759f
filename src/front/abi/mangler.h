// The state of one mangling, shared by the writers of names and types and of expressions.
#pragma once

#include "front/abi/mangle.h"
#include "front/expression.h"
#include "front/state.h"

typedef struct {
    Front *front;
    Text text;
    Map substitutions; // from a Decl or a Type to its number, counted from 1
    uint32_t substitution_count;
    Array(Type *) dependent_types; // those among the substitutions, which may be equal without being the same
    bool is_in_parameters;
} Mangler;

void mangler_add_source_name(Mangler *mangler, Name name);
void mangler_add_number(Mangler *mangler, WideInteger value, bool is_signed);
void mangler_add_index(Mangler *mangler, uint32_t index); // _, 0_, 1_, ...
// The name of an operator function, or any other identifier.
void mangler_add_identifier(Mangler *mangler, Name name, bool is_unary);
void mangler_add_type(Mangler *mangler, Type *type);
void mangler_add_arguments(Mangler *mangler, const TemplateArguments *arguments); // without I and E
void mangler_add_argument_list(Mangler *mangler, const TemplateArguments *arguments);
void mangler_add_entity(Mangler *mangler, Decl *decl); // as a literal: L_Z...E

void mangler_add_expression(Mangler *mangler, Expr *expr);
void mangler_add_integer(Mangler *mangler, Type *type, WideInteger value); // or the bits of a double
const char *mangler_operator_code(const char *spelling, bool is_unary);    // NULL if there is none
