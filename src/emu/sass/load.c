// Loads a cubin.
#include "emu/machine.h"

EmuModule *emu_sass_load(const uint8_t *cubin) {
    (void)cubin;
    fputs("brisk emulator: machine code is not emulated\n", stderr);
    return NULL;
}
