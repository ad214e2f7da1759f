// The GPU architectures that can be named.
#pragma once
#include "base/options.h"

typedef struct {
    uint32_t number; // 90 for sm_90; 0 for none
    char suffix;     // 0, 'a' or 'f'
    bool is_real;    // sm_90, which has machine code, and not compute_90
} Architecture;

// The numbers in ascending order; the last is 0.
extern const uint32_t architecture_numbers[];

// The number is 0 if the name is unknown.
Architecture architecture_parse(const char *name);
const char *architecture_name(Arena *arena, Architecture architecture);
// Whether the assembler of this toolkit makes machine code for it.
bool architecture_is_current(uint32_t number, Version toolkit);
