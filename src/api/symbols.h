// The kernels and variables of a module that host code can name.
#pragma once
#include "api/compile.h"
#include "ir/ir.h"

// A zeroed one is empty.
typedef struct {
    Map instances;      // by a symbol's mangled name: that of the host's instance
    Map original_names; // by a symbol's name, if it was renamed
} SymbolNames;

// Instantiates what the host refers to.
void symbols_resolve_instances(SymbolNames *names, Context *context, Front *front, HostInstances instances);
// For separate compilation, where the runtime finds symbols by name among those of all files: adds a tag of this
// compile to the names that other files may use for something else.
void symbols_make_unique(SymbolNames *names, Front *front, IrModule *module, const char *path);
void symbols_list(const SymbolNames *names, const IrModule *module, CompileOutput *output);
