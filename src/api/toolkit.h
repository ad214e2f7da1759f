// Finds the parts of NVIDIA's toolkit that Brisk uses: headers, libdevice, cudart and the assembler.
#pragma once
#include "base/context.h"

typedef struct {
    const char *root; // null if none was found
    const char *include, *library, *libdevice;
    Version version;
    const char *searched; // for the message that there is none
} Toolkit;

// `chosen`, if not null, is the only place tried, and it is fatal if it holds no toolkit. Otherwise the first of:
// CUDA_HOME, CUDA_PATH, ptxas on PATH, /usr/local/cuda, /opt/cuda, and NVIDIA's wheels beside Brisk.
Toolkit toolkit_find(Context *context, const char *chosen);
// Ends the compile if no toolkit was found.
void toolkit_require(Context *context, const Toolkit *toolkit);
void toolkit_configure(const Toolkit *toolkit, Options *options);

// The folder of the program or library that this code is in.
const char *toolkit_own_folder(Arena *arena);
