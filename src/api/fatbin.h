// The container in which a program carries its device code for several GPUs.
#pragma once
#include "api/compile.h"

// PTX for a virtual architecture, and a cubin for a real one.
typedef struct {
    Architecture architecture;
    Bytes code;
} FatbinImage;

typedef Array(FatbinImage) FatbinImages;

Bytes fatbin_write(Arena *arena, FatbinImages images, bool relocatable);
