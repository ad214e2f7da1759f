// One compile of device code for one target: what the C API and briskcc both run.
#pragma once
#include "api/settings.h"
#include "brisk.h"
#include "front/front.h"

typedef BriskBytes Bytes;

static inline Bytes bytes_of(Text *text) { return (Bytes){text_string(text), text->length}; }

// An instance of a kernel or variable template that host code refers to.
typedef struct {
    const char *mangled, *demangled; // the latter has no return type
} HostInstance;

typedef Array(HostInstance) HostInstances;

typedef struct CompileRequest CompileRequest;

struct CompileRequest {
    const Settings *settings; // its options are the context's
    const char *path;
    Bytes text; // with null data, the file is read
    bool is_ptx;

    // Null, or a front end and its preprocessor that have read the first #includes, and when they began by phase_now.
    Front *front;
    Preprocessor *pp;
    double front_started;

    StringArray name_expressions;
    // Asked only if the source has such templates. May be null.
    HostInstances (*find_instances)(Context *context, const CompileRequest *request);
    bool reads_host_code; // try to find them without asking, since they need not match a host object's symbols
    // Runs NVIDIA's assembler.
    Bytes (*assemble)(Context *context, const CompileRequest *request, Bytes ptx);
    // Is told as each phase starts. May be null.
    void (*show_phase)(const CompileRequest *request, const char *phase);
    void *state; // for these three
};

typedef enum { SYMBOL_KERNEL, SYMBOL_GLOBAL, SYMBOL_CONSTANT, SYMBOL_MANAGED } DeviceSymbolKind;

// Something in the module that host code can name.
typedef struct {
    const char *name;
    const char *host_name; // what host code calls it, but for differences in linkage
    DeviceSymbolKind kind;
    uint64_t size; // of a variable, or the sum of those of a kernel's parameters
} DeviceSymbol;

// All of it lies in the context's arena.
typedef struct {
    Bytes preprocessed, ptx, cubin, explanation;
    StringArray lowered_names; // one for each name expression
    Array(DeviceSymbol) symbols;
    bool is_complete; // only writing the times can still fail
} CompileOutput;

// Runs in a task of the context, and abandons it after errors.
void compile_run(Context *context, const CompileRequest *request, CompileOutput *output);

// A preprocessor with the built-in prelude, ready to read the source.
Preprocessor *compile_open_source(Context *context, const char *path, Bytes text);

// An `assemble` that loads nvJitLink into the process.
Bytes compile_assemble_in_process(Context *context, const CompileRequest *request, Bytes ptx);
