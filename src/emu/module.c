// Opens a device image and hands it to the engine that runs its kind.
#include "emu/machine.h"
#include <elf.h>
#include <string.h>

#define FATBIN_MAGIC 0xba55ed50u
enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2, FATBIN_COMPRESSED = 0xa000 };

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unused[3], architecture;
    uint64_t name, flags;
} FatbinEntry;

// As on a GPU, machine code for the chip comes before PTX, and newer PTX before older.
static uint32_t preference(const FatbinEntry *entry) {
    if (entry->flags & FATBIN_COMPRESSED) return 0;
    if (entry->kind == FATBIN_CUBIN) return entry->architecture == EMU_ARCHITECTURE ? UINT32_MAX : 0;
    if (entry->kind != FATBIN_PTX) return 0;
    return entry->architecture <= EMU_ARCHITECTURE ? 1 + entry->architecture : 1;
}

static EmuModule *load_fatbin(const uint8_t *image) {
    FatbinHeader header;
    memcpy(&header, image, sizeof header);
    const uint8_t *chosen = NULL, *end = image + header.header_size + header.size;
    uint32_t best = 0;
    FatbinEntry entry;
    for (const uint8_t *at = image + header.header_size; at < end; at += entry.header_size + entry.size) {
        memcpy(&entry, at, sizeof entry);
        if (preference(&entry) <= best) continue;
        best = preference(&entry);
        chosen = at + entry.header_size;
    }
    if (chosen) return emu_module_load(chosen);
    fputs("brisk emulator: the program holds no uncompressed PTX or sm_90 code (nvcc needs --no-compress)\n", stderr);
    return NULL;
}

EmuModule *emu_module_load(const void *image) {
    static const uint32_t fatbin_magic = FATBIN_MAGIC;
    if (!strncmp(image, (const char *)&fatbin_magic, sizeof fatbin_magic)) return load_fatbin(image);
    return strncmp(image, ELFMAG, SELFMAG) ? emu_ptx_load(image) : emu_sass_load(image);
}

void emu_module_unload(EmuModule *module) { module->engine->unload(module); }

EmuKernel *emu_module_kernel(EmuModule *module, const char *name) { return module->engine->kernel(module, name); }

void *emu_module_variable(EmuModule *module, const char *name, size_t *size) {
    return module->engine->variable(module, name, size);
}
