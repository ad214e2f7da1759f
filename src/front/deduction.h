// Templates, as they concern expressions and statements: substitution, deduction, ordering and constraints.
#pragma once

#include "front/statement.h"
#include "front/template.h"

// The arguments may be dependent or missing, and then so is the result.
Expr *substitute_expr(Front *front, Substitution *substitution, Expr *expr);
void pack_search_expr(Front *front, PackSearch *search, Expr *expr);
bool expr_equivalent(Front *front, Expr *a, Expr *b); // parameters are compared by position
void expr_print(Front *front, Text *text, Expr *expr);

// The caller has begun the activity, opened the locals and instantiated the parameters.
void instantiate_body(Front *front, Substitution *substitution, Decl *function, Decl *pattern);
void instantiate_initializer(Front *front, Substitution *substitution, Decl *variable, Decl *pattern);

// These report no errors.
bool deduce_partial(Front *front, Decl *partial, TemplateArguments *actual, TemplateArguments **deduced);
Decl *deduce_from_function_type(Front *front, Decl *generic, TemplateArguments *written, Type *function_type);
bool constraints_satisfied(Front *front, Substitution *substitution, Expr *clause);

// Positive if `a` is more specialized, negative if `b` is, and otherwise zero.
int compare_partials(Front *front, Decl *a, Decl *b);
int compare_function_templates(Front *front, Decl *a, Decl *b);
