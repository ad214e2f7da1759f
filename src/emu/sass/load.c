// Loads a cubin as the driver does: gives variables memory, applies relocations, reads the kernels' attributes and
// fills constant bank 0. A kernel is decoded on first use, and its registers are checked against what it declares.
#include "emu/sass/engine.h"
#include "sass/check/check.h"
#include <elf.h>
#include <stdlib.h>

enum { RELOCATE_64 = 2, RELOCATE_GENERIC = 4, RELOCATE_LOW = 56, RELOCATE_HIGH = 57 };
enum {
    MAX_THREADS = 0x05,
    REQUIRED_THREADS = 0x10,
    STACK_SIZE = 0x12,
    PARAMETER = 0x17,
    REGISTERS = 0x2f,
    LARGE_PARAMETER = 0x45,
    BARRIERS = 0x4c
};
enum { RESERVED_REGISTERS = 2, VARIABLE_BANK = 3 };

// Offsets in constant bank 0.
enum {
    BLOCK_SIZE = 0x0,
    GRID_SIZE = 0xc,
    SHARED_BASE = 0x18,
    LOCAL_BASE = 0x20,
    STACK_POINTER = 0x28,
    DYNAMIC_SHARED = 0x2c,
    WORKSPACE_HIGH = 0x44,
    WORKSPACE_LOW = 0x48,
    VARIABLE_BANK_BASE = 0xd0,
    MULTIPROCESSORS = 0x10c,
    PARAMETER_BASE = 0x198,
    PARAMETERS = 0x210,
};

typedef struct {
    Elf64_Shdr header;
    const char *name;
    uint8_t *bytes;
} Section;

typedef struct {
    Elf64_Sym entry;
    const char *name;
    uint8_t *bytes; // of a variable
    const EmuService *service;
    Kernel *kernel;
} Symbol;

typedef struct {
    EmuModule base;
    Section *sections;
    Symbol *symbols;
    uint32_t section_count, symbol_count;
} Module;

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool is_bank(const Section *section) { return after(section->name, ".nv.constant"); }

static void read_sections(Module *module, const uint8_t *cubin) {
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    module->sections = emu_new(module->section_count = header.e_shnum, sizeof(Section));
    for (size_t i = 0; i < header.e_shnum; i++)
        memcpy(&module->sections[i].header, cubin + header.e_shoff + i * header.e_shentsize, sizeof(Elf64_Shdr));
    for (Section *section = module->sections; section < module->sections + header.e_shnum; section++) {
        size_t size = section->header.sh_size;
        section->name =
            (const char *)cubin + module->sections[header.e_shstrndx].header.sh_offset + section->header.sh_name;
        if (section->header.sh_type == SHT_NOBITS) continue;
        section->bytes = is_bank(section) ? emu_allocate_static(size, EMU_MEMORY_CONSTANT) : emu_new(size, 1);
        memcpy(section->bytes, cubin + section->header.sh_offset, size);
    }
}

// Each global variable gets a region of its own, so that an overrun is seen.
static void read_symbols(Module *module, const Section *table) {
    module->symbols = emu_new(module->symbol_count = table->header.sh_size / sizeof(Elf64_Sym), sizeof(Symbol));
    for (uint32_t i = 0; i < module->symbol_count; i++) {
        Symbol *symbol = &module->symbols[i];
        const Elf64_Sym *entry = &symbol->entry;
        symbol->entry = ((const Elf64_Sym *)table->bytes)[i];
        symbol->name = (const char *)module->sections[table->header.sh_link].bytes + entry->st_name;
        if (entry->st_shndx == SHN_UNDEF) symbol->service = emu_find_service(symbol->name);
        if (ELF64_ST_TYPE(entry->st_info) != STT_OBJECT || entry->st_shndx >= module->section_count) continue;
        const Section *section = &module->sections[entry->st_shndx];
        if (is_bank(section)) symbol->bytes = section->bytes + entry->st_value;
        if (after(section->name, ".nv.global"))
            symbol->bytes = emu_allocate_static(entry->st_size, EMU_MEMORY_VARIABLE);
    }
}

static bool owns_bytes(const Module *module, const Symbol *symbol) {
    return symbol->bytes && !is_bank(&module->sections[symbol->entry.st_shndx]);
}

const EmuService *emu_sass_service_at(const EmuModule *base, uint64_t address) {
    const Module *module = (const Module *)base;
    return address - SERVICE_WINDOW < module->symbol_count ? module->symbols[address - SERVICE_WINDOW].service : NULL;
}

static bool relocate(Module *module, const Section *target, const Elf64_Rela *relocation) {
    uint32_t index = ELF64_R_SYM(relocation->r_info), type = ELF64_R_TYPE(relocation->r_info);
    const Symbol *symbol = &module->symbols[index];
    uint64_t address = (symbol->service ? SERVICE_WINDOW + index : (uintptr_t)symbol->bytes) + relocation->r_addend;
    uint8_t *place = target->bytes + relocation->r_offset;
    bool is_half = type == RELOCATE_LOW || type == RELOCATE_HIGH;
    if ((!symbol->service && !symbol->bytes) || (!is_half && type != RELOCATE_64 && type != RELOCATE_GENERIC)) {
        fprintf(stderr, "brisk emulator: cannot apply relocation %u of %s\n", type, symbol->name);
        return false;
    }
    emu_write(is_half ? place + 4 : place, is_half ? 4 : 8, type == RELOCATE_HIGH ? address >> 32 : address);
    return true;
}

static bool link_sections(Module *module) {
    for (const Section *section = module->sections; section < module->sections + module->section_count; section++) {
        const Section *target = section->header.sh_type == SHT_RELA ? &module->sections[section->header.sh_info] : NULL;
        if (!target || !(target->header.sh_flags & SHF_ALLOC)) continue;
        for (size_t i = 0; i < section->header.sh_size / sizeof(Elf64_Rela); i++)
            if (!relocate(module, target, (const Elf64_Rela *)section->bytes + i)) return false;
    }
    for (const Symbol *symbol = module->symbols; symbol < module->symbols + module->symbol_count; symbol++) {
        const uint8_t *initial = owns_bytes(module, symbol) ? module->sections[symbol->entry.st_shndx].bytes : NULL;
        if (initial) memcpy(symbol->bytes, initial + symbol->entry.st_value, symbol->entry.st_size);
    }
    return true;
}

// ---- Kernels

static void add_parameter(EmuKernel *kernel, uint32_t ordinal, EmuParameter parameter) {
    if (ordinal >= kernel->parameter_count)
        kernel->parameters = emu_resize(kernel->parameters, kernel->parameter_count = ordinal + 1, sizeof parameter);
    kernel->parameters[ordinal] = parameter;
    if (kernel->parameter_bytes < parameter.offset + parameter.size)
        kernel->parameter_bytes = parameter.offset + parameter.size;
}

static void read_attributes(Kernel *kernel, uint32_t symbol, const Section *section) {
    enum { HAS_PAYLOAD = 4 };
    for (const uint8_t *at = section->bytes; at < section->bytes + section->header.sh_size;) {
        uint32_t id = at[1], value = emu_read(at + 2, 2), size = at[0] == HAS_PAYLOAD ? value : 0, words[3] = {0};
        memcpy(words, at + 4, size < sizeof words ? size : sizeof words);
        at += 4 + size;
        if (id == REGISTERS && words[0] == symbol) kernel->base.registers = words[1];
        if (id == STACK_SIZE && words[0] == symbol && words[1] != UINT32_MAX) kernel->base.local_bytes = words[1];
        if (id == MAX_THREADS || id == REQUIRED_THREADS) kernel->base.max_threads = words[0] * words[1] * words[2];
        if (id == BARRIERS) kernel->barrier_count = value & 0xff;
        if (id == PARAMETER || id == LARGE_PARAMETER)
            add_parameter(&kernel->base, words[1] & 0xffff,
                          (EmuParameter){words[1] >> 16, id == PARAMETER ? words[2] >> 18 : words[2] & 0xffff});
    }
}

// A group of registers must be aligned, and within what the kernel declares.
static bool has_valid_registers(const WordInst *inst, uint32_t declared) {
    for (const WordOperand *operand = inst->operands; operand < inst->operands + WORD_OPERANDS; operand++) {
        if (!word_is_variable(operand) || operand->file > FILE_UNIFORM) continue;
        uint32_t end = operand->index + operand->width + (operand->file == FILE_REGISTER ? RESERVED_REGISTERS : 0);
        if (operand->index % (operand->width < 4 ? operand->width : 4)) return false;
        if (end > (operand->file == FILE_UNIFORM ? SASS_URZ : declared < SASS_RZ ? declared : SASS_RZ)) return false;
    }
    return true;
}

// What follows the last instruction is an invalid one that every lane would run.
static void decode_kernel(Kernel *kernel, const Section *text) {
    kernel->code = emu_new((kernel->code_count = text->header.sh_size / WORD_BYTES) + 1ull, sizeof(WordInst));
    for (uint32_t i = 0; i < kernel->code_count; i++) {
        WordInst *inst = &kernel->code[i];
        *inst = word_decode(((const SassWord *)text->bytes)[i]);
        if (!has_valid_registers(inst, kernel->base.registers)) inst->op = WORD_UNKNOWN;
    }
}

static void check_hazards(Context *context, void *argument) {
    const Section *text = argument;
    sass_check_hazards(context, (const SassWord *)text->bytes, text->header.sh_size / WORD_BYTES,
                       text->name + strlen(".text."));
}

// The emulator has no timing, so code that would go wrong on the hardware for that reason is refused.
static bool is_free_of_hazards(Section *text) {
    Options options = options_default();
    Context *context = context_create(&options);
    bool is_free = context && context_run(context, check_hazards, text) == CONTEXT_OK;
    if (context) fputs(context_log(context), stderr), context_destroy(context);
    return is_free;
}

static Kernel *prepare_kernel(Module *module, const Symbol *symbol) {
    Kernel *kernel = emu_new(1, sizeof *kernel);
    EmuKernel *base = &kernel->base;
    *base = (EmuKernel){symbol->name, &module->base, .architecture = EMU_ARCHITECTURE, .max_threads = EMU_MAX_THREADS};
    for (const Section *section = module->sections; section < module->sections + module->section_count; section++) {
        uint32_t owner = section->header.sh_info;
        if (owner && owner != symbol->entry.st_shndx) continue;
        uint32_t bank = is_bank(section) ? strtoul(after(section->name, ".nv.constant"), NULL, 10) : BANKS;
        if (bank && bank < BANKS) kernel->banks[bank] = (Bytes){section->bytes, section->header.sh_size};
        if (after(section->name, ".nv.info")) read_attributes(kernel, symbol - module->symbols, section);
        if (owner && after(section->name, ".nv.shared") && section->header.sh_size > EMU_SHARED_START)
            base->shared_bytes = section->header.sh_size - EMU_SHARED_START;
    }
    uint32_t warps = EMU_REGISTER_FILE / EMU_LANES / ((base->registers + 7) / 8 * 8 + !base->registers) / 4 * 4;
    if (base->max_threads > warps * EMU_LANES) base->max_threads = warps * EMU_LANES;
    base->max_dynamic_shared = emu_default_dynamic_shared(base);
    kernel->banks[0] = (Bytes){emu_new(PARAMETERS + base->parameter_bytes, 1), PARAMETERS + base->parameter_bytes};
    decode_kernel(kernel, &module->sections[symbol->entry.st_shndx]);
    return kernel;
}

static Symbol *find_symbol(const Module *module, const char *name, int type) {
    for (Symbol *symbol = module->symbols; symbol < module->symbols + module->symbol_count; symbol++)
        if (ELF64_ST_TYPE(symbol->entry.st_info) == type && symbol->entry.st_shndx && !strcmp(symbol->name, name))
            return symbol;
    return NULL;
}

static EmuKernel *find_kernel(EmuModule *base, const char *name) {
    Symbol *symbol = find_symbol((Module *)base, name, STT_FUNC);
    if (symbol && !symbol->kernel && is_free_of_hazards(&((Module *)base)->sections[symbol->entry.st_shndx]))
        symbol->kernel = prepare_kernel((Module *)base, symbol);
    return symbol && symbol->kernel ? &symbol->kernel->base : NULL;
}

static void *find_variable(EmuModule *base, const char *name, size_t *size) {
    const Symbol *symbol = find_symbol((Module *)base, name, STT_OBJECT);
    if (symbol) *size = symbol->entry.st_size;
    return symbol ? symbol->bytes : NULL;
}

static void begin_grid(EmuGrid *grid) {
    const Kernel *kernel = (const Kernel *)grid->kernel;
    uint8_t *bank = kernel->banks[0].bytes;
    memcpy(bank + BLOCK_SIZE, grid->launch->block, sizeof grid->launch->block);
    memcpy(bank + GRID_SIZE, grid->launch->grid, sizeof grid->launch->grid);
    emu_write(bank + SHARED_BASE, 8, EMU_SHARED_WINDOW);
    emu_write(bank + LOCAL_BASE, 8, EMU_LOCAL_WINDOW);
    emu_write(bank + STACK_POINTER, 4, EMU_STACK_TOP);
    emu_write(bank + DYNAMIC_SHARED, 4, grid->launch->dynamic_shared);
    emu_write(bank + WORKSPACE_HIGH, 4, (uintptr_t)grid->workspace >> 32);
    emu_write(bank + WORKSPACE_LOW, 4, (uintptr_t)grid->workspace);
    emu_write(bank + VARIABLE_BANK_BASE, 8, (uintptr_t)kernel->banks[VARIABLE_BANK].bytes);
    emu_write(bank + MULTIPROCESSORS, 4, EMU_MULTIPROCESSORS);
    emu_write(bank + PARAMETER_BASE, 8, (uintptr_t)grid->parameters);
    memcpy(bank + PARAMETERS, grid->parameters, kernel->base.parameter_bytes);
}

static void release_warp(EmuWarp *warp) { (void)warp; }

static void print_position(const EmuWarp *base, FILE *stream) {
    const Warp *warp = (const Warp *)base;
    fprintf(stream, "offset 0x%04tx of the machine code: %s", (warp->current - warp->kernel->code) * WORD_BYTES,
            word_name(warp->current));
}

static void unload(EmuModule *base) {
    Module *module = (Module *)base;
    for (Symbol *symbol = module->symbols; symbol && symbol < module->symbols + module->symbol_count; symbol++) {
        if (owns_bytes(module, symbol)) emu_free(symbol->bytes, EMU_MEMORY_VARIABLE);
        if (!symbol->kernel) continue;
        free(symbol->kernel->base.parameters);
        free(symbol->kernel->banks[0].bytes);
        free(symbol->kernel->code);
        free(symbol->kernel);
    }
    for (Section *section = module->sections; section < module->sections + module->section_count; section++)
        if (!emu_free(section->bytes, EMU_MEMORY_CONSTANT)) free(section->bytes);
    free(module->symbols);
    free(module->sections);
    free(module);
}

EmuModule *emu_sass_load(const uint8_t *cubin) {
    static const EmuEngine engine = {.warp_size = sizeof(Warp),
                                     .kernel = find_kernel,
                                     .variable = find_variable,
                                     .unload = unload,
                                     .begin_grid = begin_grid,
                                     .begin_warp = emu_sass_begin_warp,
                                     .run = emu_sass_run,
                                     .release_warp = release_warp,
                                     .print_position = print_position};
    Module *module = emu_new(1, sizeof *module);
    module->base.engine = &engine;
    read_sections(module, cubin);
    for (const Section *section = module->sections; section < module->sections + module->section_count; section++)
        if (section->header.sh_type == SHT_SYMTAB) read_symbols(module, section);
    if (link_sections(module)) return &module->base;
    unload(&module->base);
    return NULL;
}
