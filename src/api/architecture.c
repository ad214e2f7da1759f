// Names of architectures, from the first CUDA GPUs on.
#include "api/architecture.h"
#include <stdlib.h>

const uint32_t architecture_numbers[] = {10, 11, 12, 13, 20, 21, 30, 32, 35,  37,  50,  52,  53,  60,  61,  62, 70,
                                         72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110, 120, 121, 0};

Architecture architecture_parse(const char *name) {
    bool is_real = !strncmp(name, "sm_", 3);
    if (!is_real && strncmp(name, "compute_", 8) != 0) return (Architecture){0};
    char *suffix;
    unsigned long number = strtoul(strchr(name, '_') + 1, &suffix, 10);
    bool suffix_fits = !*suffix || (!strcmp(suffix, "a") && number >= 90) || (!strcmp(suffix, "f") && number >= 100);
    for (const uint32_t *known = architecture_numbers; *known && suffix_fits; known++)
        if (*known == number) return (Architecture){*known, *suffix, is_real};
    return (Architecture){0};
}

const char *architecture_name(Arena *arena, Architecture architecture) {
    return arena_format(arena, "%s_%u%.1s", architecture.is_real ? "sm" : "compute", architecture.number,
                        &architecture.suffix);
}

bool architecture_is_current(uint32_t number, Version toolkit) {
    if (number == 107) return toolkit.major > 13 || (toolkit.major == 13 && toolkit.minor >= 4);
    if (toolkit.major >= 13) return number >= 75 && number != 101;
    return number >= 50 && number != 88 && number != 110;
}
