// Turns preprocessed CUDA C++ into plain C++ for the host compiler.
#pragma once
#include "driver/host/edit.h"

// A static variable in each kernel's stub. Its mangled name tells which stubs the host compiler made, and registration
// stores the stub's address in it. It is longer than that address by the sizes of the parameters.
#define HOST_STUB_MARKER "__brisk_stub"
typedef struct {
    StringArray variable_templates; // the unqualified names of those on the device
    StringArray managed_variables;  // unqualified too; they are references, which registration defines
} HostNames;

// A header that stands for `-include cuda_runtime.h` when the host compiler preprocesses.
extern const char host_prelude[];
#define HOST_PRELUDE_NAME "briskcc-prelude.h"

// Adds the rewritten source to `output`. It calls functions that registration_add_runtime defines.
HostNames host_rewrite(HostSource source, Text *output);

bool host_is_launch(const HostSource *source, uint32_t token);
// `kernels` holds, by name, 1 more than the number of declarations of kernels.
void host_rewrite_launch(HostEditor *editor, const Map *kernels, uint32_t token);
// Makes an error of each statement that calls a kernel without <<<>>>. It uses `kernels` up.
void host_refuse_plain_calls(HostEditor *editor, Map *kernels);
