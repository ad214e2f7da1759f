// The host compiler's assembly output, which tells what host code refers to.
#pragma once
#include "driver/build.h"
#include "driver/host/rewrite.h"

// A kernel's stub, or a variable.
typedef struct {
    const char *name;
    const char *marker;       // of a stub
    const char *demangled;    // null until it is needed
    uint64_t parameter_bytes; // of a stub
    bool is_weak;             // other files may define it too
} HostSymbol;

typedef struct {
    Bytes text;
    Array(HostSymbol) symbols;
    HostNames names;
} HostAssembly;

HostAssembly host_read_assembly(Context *context, Bytes text, HostNames names);
// Gives every symbol its demangled name, and returns the instances of templates among them.
HostInstances host_find_instances(const Build *build, Context *context, HostAssembly *assembly);

// The length of the symbol at `text`.
size_t host_symbol_length(const char *text);
