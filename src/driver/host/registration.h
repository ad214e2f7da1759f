// Tells the CUDA runtime, as a program starts, which device code each stub and shadow variable stands for.
#pragma once
#include "driver/host/assembly.h"

// Adds the C++ that launches kernels and that walks the table below, to the end of a rewritten source.
void registration_add_runtime(Text *source, const Options *options);

typedef struct {
    HostAssembly *assembly;
    const CompileOutput *device; // for its symbols
    Bytes fatbin;
} Registration;

// The host compiler's assembly, with the fatbin and the table of symbols added.
Bytes registration_finish_assembly(const Build *build, Context *context, const Registration *registration);

// Adds directives that put the bytes in a section, under a label.
void registration_add_bytes(Text *assembly, const char *section, const char *label, Bytes bytes);
