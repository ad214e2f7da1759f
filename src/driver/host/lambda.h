// Extended lambdas: those of host functions that are marked __device__.
#pragma once
#include "driver/host/edit.h"

// A function template that gives the execution spaces of an extended lambda's type, and 0 for any other type.
#define HOST_LAMBDA_SPACES "__brisk_lambda_spaces"

// The templates that the traits and the marks use.
extern const char host_lambda_prologue[];

// The body of the lambda that has this execution space, or 0 if it is not a lambda's.
uint32_t host_lambda_body(const HostSource *source, uint32_t attribute);
void host_mark_lambda(HostEditor *editor, uint32_t attribute, unsigned spaces);

typedef struct {
    const char *name; // demangled
    size_t scope_length;
    uint32_t place;
} HostLambda;

typedef Array(HostLambda) HostLambdas;

// Adds the lambda, if this is the symbol that a mark left.
void host_note_lambda(Arena *arena, HostLambdas *lambdas, const char *demangled);
// Spells each of them `{device lambda#N}`, where N counts only the extended lambdas of its function.
const char *host_renumber_lambdas(Arena *arena, HostLambdas lambdas, const char *expression);
