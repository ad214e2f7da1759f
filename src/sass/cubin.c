// The cubin: an ELF file with a section of code, one of attributes and one of parameters for each kernel, and the
// module's data. Sections are gathered in memory, and written at the end. Every address is zero; the driver places all.
#include "sass/module.h"
#include <elf.h>

enum {
    MACHINE_CUDA = 190,
    OS_ABI = 0x41,
    ABI_VERSION = 8,
    FILE_FLAGS = 0x06005a04,
    API_VERSION = 130,
    SECTION_INFO = SHT_LOPROC,
    SECTION_CALLS = SHT_LOPROC + 1,
    SECTION_COMPATIBILITY = SHT_LOPROC + 0x86,
    SYMBOL_IS_MANAGED = 0x4,
    SYMBOL_IS_ENTRY = 0x10,
    FEW_PARAMETER_BYTES = 4096,
    RELOCATION_ADDRESS = 2,
    RELOCATION_GENERIC = 4,
    NAMES = 1,
    STRINGS = 2,
    SYMBOLS = 3, // the first sections
};

typedef enum {
    ATTRIBUTE_MAX_THREADS = 0x05,
    ATTRIBUTE_PARAMETER_BANK = 0x0a,
    ATTRIBUTE_EXTERNS = 0x0f,
    ATTRIBUTE_REQUIRED_THREADS = 0x10,
    ATTRIBUTE_FRAME_SIZE = 0x11,
    ATTRIBUTE_STACK_SIZE = 0x12,
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_PARAMETER_SIZE = 0x19,
    ATTRIBUTE_MAX_REGISTERS = 0x1b,
    ATTRIBUTE_EXITS = 0x1c,
    ATTRIBUTE_REGISTERS = 0x2f,
    ATTRIBUTE_BRANCH_TARGETS = 0x34,
    ATTRIBUTE_WORKAROUNDS = 0x36,
    ATTRIBUTE_API_VERSION = 0x37,
    ATTRIBUTE_LARGE_PARAMETER = 0x45,
    ATTRIBUTE_SYSTEM_CALLS = 0x46,
    ATTRIBUTE_BARRIERS = 0x4c,
} Attribute;

enum { FORMAT_BYTE = 2, FORMAT_HALF = 3, FORMAT_LIST = 4 };

typedef struct {
    Elf64_Shdr header;
    Text bytes; // may be shorter than the section, whose rest is then zeros
} Section;

typedef struct {
    SassModule *module;
    Context *context;
    Array(Section *) sections;
    uint32_t *global_symbols, *function_symbols;
    uint32_t *bank_symbols, *info_sections; // by kernel
    uint32_t module_info, calls, variables, pool, initialized, zeroed;
} Writer;

static Section *section(const Writer *writer, uint32_t index) { return writer->sections.items[index]; }
static Text *bytes_of(const Writer *writer, uint32_t index) { return &section(writer, index)->bytes; }

#define ADD_WORDS(text, ...)                                                                                           \
    text_add_bytes(text, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))

static uint32_t add_string(Text *table, const char *prefix, Name name) {
    uint32_t offset = (uint32_t)table->length;
    text_add(table, prefix);
    if (name) text_add_name(table, name);
    text_add_char(table, 0);
    return offset;
}

static uint32_t add_section(Writer *writer, const char *prefix, Name name, Elf64_Shdr header) {
    Arena *arena = &writer->context->scratch;
    Section *added = arena_copy(arena, &(Section){header, {.arena = arena}}, sizeof(Section));
    array_push(arena, &writer->sections, added);
    if (writer->sections.count == NAMES + 1) text_add_char(&added->bytes, 0);
    if (prefix) added->header.sh_name = add_string(bytes_of(writer, NAMES), prefix, name);
    return writer->sections.count - 1;
}

static uint32_t add_symbol(Writer *writer, const char *prefix, Name name, Elf64_Sym symbol) {
    symbol.st_name = add_string(bytes_of(writer, STRINGS), prefix, name);
    Text *table = bytes_of(writer, SYMBOLS);
    text_add_bytes(table, &symbol, sizeof(symbol));
    return (uint32_t)(table->length / sizeof(symbol) - 1);
}

static void add_note(Text *text, uint32_t type, const void *description, uint32_t size) {
    static const char owner[12] = "NVIDIA Corp";
    ADD_WORDS(text, sizeof(owner), size, type);
    text_add_bytes(text, owner, sizeof(owner));
    text_add_bytes(text, description, size);
}

// The tables, and what the driver and nvdisasm ask of any cubin.
static void start_file(Writer *writer) {
    add_section(writer, NULL, 0, (Elf64_Shdr){0});
    add_section(writer, ".shstrtab", 0, (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1});
    add_section(writer, ".strtab", 0, (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1});
    add_section(
        writer, ".symtab", 0,
        (Elf64_Shdr){.sh_type = SHT_SYMTAB, .sh_link = STRINGS, .sh_addralign = 8, .sh_entsize = sizeof(Elf64_Sym)});
    add_symbol(writer, "", 0, (Elf64_Sym){0});
    static const struct {
        uint32_t version, object, tool, tool_version, branch, arguments;
        char strings[8];
    } toolkit = {2, 0, 1, 0, 0, 0, "\0Brisk"};
    uint32_t tools = add_section(writer, ".note.nv.tkinfo", 0,
                                 (Elf64_Shdr){.sh_type = SHT_NOTE, .sh_flags = 0x2000000, .sh_addralign = 4});
    add_note(bytes_of(writer, tools), 2000, &toolkit, sizeof(toolkit));
    uint32_t compatibility =
        add_section(writer, ".nv.compat", 0, (Elf64_Shdr){.sh_type = SECTION_COMPATIBILITY, .sh_addralign = 4});
    ADD_WORDS(bytes_of(writer, compatibility), 0x0902 | (writer->context->options->architecture_suffix == 'a') << 16,
              0x010202);
    uint32_t target = add_section(writer, ".note.nv.cuinfo", 0,
                                  (Elf64_Shdr){.sh_type = SHT_NOTE,
                                               .sh_flags = 0x1000000 | SHF_INFO_LINK,
                                               .sh_link = tools,
                                               .sh_info = compatibility,
                                               .sh_addralign = 4});
    add_note(bytes_of(writer, target), 1000, (const uint32_t[]){2 | 90 << 16, API_VERSION}, 8);
    writer->module_info = add_section(writer, ".nv.info", 0,
                                      (Elf64_Shdr){.sh_type = SECTION_INFO, .sh_link = SYMBOLS, .sh_addralign = 4});
    writer->calls =
        add_section(writer, ".nv.callgraph", 0,
                    (Elf64_Shdr){.sh_type = SECTION_CALLS, .sh_link = SYMBOLS, .sh_addralign = 4, .sh_entsize = 8});
}

static Name kernel_name(const Writer *writer, const SassImage *image) {
    return writer->module->source->functions.items[image->figures.function]->name;
}

static uint32_t add_data_section(Writer *writer, const char *name, uint32_t type, uint64_t flags, uint64_t size) {
    if (!size) return 0;
    return add_section(
        writer, name, 0,
        (Elf64_Shdr){
            .sh_type = type, .sh_flags = flags, .sh_size = size, .sh_addralign = writer->module->global_alignment});
}

// Sections come in the order that ptxas gives them: constants, code, then what is written. Those of a kernel name its
// code.
static void add_sections(Writer *writer) {
    SassModule *module = writer->module;
    uint32_t count = module->images.count;
    for (uint32_t i = 0; i < count; i++)
        writer->info_sections[i] = add_section(
            writer, ".nv.info.", kernel_name(writer, &module->images.items[i]),
            (Elf64_Shdr){.sh_type = SECTION_INFO, .sh_flags = SHF_INFO_LINK, .sh_link = SYMBOLS, .sh_addralign = 4});
    writer->variables =
        add_data_section(writer, ".nv.constant3", SHT_PROGBITS, SHF_ALLOC, module->output.constant_bytes);
    writer->pool =
        add_data_section(writer, ".nv.constant4", SHT_PROGBITS, SHF_ALLOC, module->pool.count * sizeof(uint64_t));
    for (uint32_t i = 0; i < count; i++) {
        const SassImage *image = &module->images.items[i];
        uint32_t code = add_section(writer, ".text.", kernel_name(writer, image),
                                    (Elf64_Shdr){.sh_type = SHT_PROGBITS,
                                                 .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                                 .sh_link = SYMBOLS,
                                                 .sh_addralign = 128});
        *bytes_of(writer, code) = (Text){(char *)image->code.items, image->code.count * sizeof(SassWord)};
        section(writer, writer->info_sections[i])->header.sh_info = code;
    }
    writer->initialized =
        add_data_section(writer, ".nv.global.init", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, module->initialized_bytes);
    writer->zeroed = add_data_section(writer, ".nv.global", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, module->zeroed_bytes);
    for (uint32_t i = 0; i < count; i++) {
        const SassImage *image = &module->images.items[i];
        uint32_t code = section(writer, writer->info_sections[i])->header.sh_info;
        if (image->shared_alignment)
            add_section(writer, ".nv.shared.", kernel_name(writer, image),
                        (Elf64_Shdr){.sh_type = SHT_NOBITS,
                                     .sh_flags = SHF_ALLOC | SHF_WRITE | SHF_INFO_LINK,
                                     .sh_info = code,
                                     .sh_size = SASS_SHARED_START + image->figures.shared_bytes,
                                     .sh_addralign = image->shared_alignment});
        uint32_t bank = add_section(writer, ".nv.constant0.", kernel_name(writer, image),
                                    (Elf64_Shdr){.sh_type = SHT_PROGBITS,
                                                 .sh_flags = SHF_ALLOC | SHF_INFO_LINK,
                                                 .sh_info = code,
                                                 .sh_size = SASS_BANK0_PARAMETERS + image->figures.parameter_bytes,
                                                 .sh_addralign = 4});
        writer->bank_symbols[i] =
            add_symbol(writer, ".nv.constant0.", kernel_name(writer, image),
                       (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = bank});
    }
}

static uint32_t section_of(const Writer *writer, const IrGlobal *global) {
    return global->space == IR_SPACE_CONSTANT ? writer->variables
           : sass_is_initialized(global)      ? writer->initialized
                                              : writer->zeroed;
}

static void add_variable_symbols(Writer *writer, bool are_managed) {
    const SassModule *module = writer->module;
    for (IrGlobalId id = 1; id < module->source->globals.count; id++) {
        const IrGlobal *global = module->source->globals.items[id];
        if (global->is_dropped || global->space == IR_SPACE_SHARED || global->is_managed != are_managed) continue;
        Elf64_Sym symbol = {.st_info = ELF64_ST_INFO(are_managed ? STB_GLOBAL : STB_LOCAL, STT_OBJECT),
                            .st_other = are_managed ? SYMBOL_IS_MANAGED : 0,
                            .st_shndx = section_of(writer, global),
                            .st_value = module->global_offsets[id],
                            .st_size = global->size};
        writer->global_symbols[id] = add_symbol(writer, "", global->name, symbol);
    }
}

// The local ones come first.
static void add_symbols(Writer *writer) {
    SassModule *module = writer->module;
    add_variable_symbols(writer, false);
    section(writer, SYMBOLS)->header.sh_info = (uint32_t)(bytes_of(writer, SYMBOLS)->length / sizeof(Elf64_Sym));
    add_variable_symbols(writer, true);
    for (uint32_t i = 0; i < module->images.count; i++) {
        const SassImage *image = &module->images.items[i];
        uint32_t code = section(writer, writer->info_sections[i])->header.sh_info;
        section(writer, code)->header.sh_info = writer->function_symbols[image->figures.function] =
            add_symbol(writer, "", kernel_name(writer, image),
                       (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                   .st_other = SYMBOL_IS_ENTRY,
                                   .st_shndx = code,
                                   .st_size = bytes_of(writer, code)->length});
    }
    array_for_each (entry, &module->pool)
        if (entry->function)
            writer->function_symbols[entry->function] =
                add_symbol(writer, "", module->source->functions.items[entry->function]->name,
                           (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC)});
}

static void add_relocation(Writer *writer, uint32_t *table, uint32_t target, Elf64_Rela relocation) {
    if (!*table) {
        Name name =
            name_from_string(writer->context, bytes_of(writer, NAMES)->bytes + section(writer, target)->header.sh_name);
        *table = add_section(writer, ".rela", name,
                             (Elf64_Shdr){.sh_type = SHT_RELA,
                                          .sh_flags = SHF_INFO_LINK,
                                          .sh_link = SYMBOLS,
                                          .sh_info = target,
                                          .sh_addralign = 8,
                                          .sh_entsize = sizeof(Elf64_Rela)});
    }
    text_add_bytes(bytes_of(writer, *table), &relocation, sizeof(relocation));
}

static void write_variable(Writer *writer, IrGlobalId id, uint32_t *relocations) {
    SassModule *module = writer->module;
    const IrGlobal *global = module->source->globals.items[id];
    uint64_t start = module->global_offsets[id];
    Text *bytes = bytes_of(writer, section_of(writer, global));
    text_add_repeated(bytes, 0, start + global->size - bytes->length);
    if (global->bytes) memcpy(bytes->bytes + start, global->bytes, global->size);
    array_for_each (relocation, &global->relocations) {
        uint64_t known = 0;
        if (relocation->function)
            known = module->functions[relocation->function].table_offset;
        else if (module->source->globals.items[relocation->global]->space == IR_SPACE_CONSTANT &&
                 !relocation->is_generic)
            known = module->global_offsets[relocation->global] + relocation->addend;
        else
            add_relocation(writer, relocations, section_of(writer, global),
                           (Elf64_Rela){start + relocation->offset,
                                        ELF64_R_INFO(writer->global_symbols[relocation->global], RELOCATION_GENERIC),
                                        relocation->addend});
        memcpy(bytes->bytes + start + relocation->offset, &known, sizeof(known));
    }
}

static void write_data(Writer *writer) {
    SassModule *module = writer->module;
    uint32_t relocations[3] = {0};
    for (IrGlobalId id = 1; id < module->source->globals.count; id++) {
        const IrGlobal *global = module->source->globals.items[id];
        if (writer->global_symbols[id] && sass_is_initialized(global) && global->size)
            write_variable(writer, id, &relocations[global->space == IR_SPACE_CONSTANT]);
    }
    array_for_each (entry, &module->pool) {
        Text *bytes = bytes_of(writer, writer->pool);
        uint32_t symbol =
            entry->global ? writer->global_symbols[entry->global] : writer->function_symbols[entry->function];
        if (symbol)
            add_relocation(writer, &relocations[2], writer->pool,
                           (Elf64_Rela){bytes->length, ELF64_R_INFO(symbol, RELOCATION_ADDRESS)});
        text_add_bytes(bytes, &entry->bits, sizeof(entry->bits));
    }
}

static void write_lines(Writer *writer) {
    const SassModule *module = writer->module;
    uint32_t *places = arena_new_array(&writer->context->scratch, uint32_t, module->images.count), relocations = 0;
    uint32_t lines = add_section(writer, ".debug_line", 0, (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1});
    sass_write_lines(module, bytes_of(writer, lines), places);
    for (uint32_t i = 0; i < module->images.count; i++) {
        uint32_t symbol = writer->function_symbols[module->images.items[i].figures.function];
        add_relocation(writer, &relocations, lines, (Elf64_Rela){places[i], ELF64_R_INFO(symbol, RELOCATION_ADDRESS)});
    }
}

static void add_attribute(Text *text, Attribute attribute, unsigned format, uint32_t value) {
    ADD_WORDS(text, format | attribute << 8 | value << 16);
}

// A list that is too long for its record is only an aid to tools, and is cut.
static void add_list(Text *text, Attribute attribute, const uint32_t *items, uint32_t count) {
    uint32_t size = MIN(count, UINT16_MAX / 4) * 4;
    if (count) add_attribute(text, attribute, FORMAT_LIST, size);
    text_add_bytes(text, items, size);
}

static void add_bounds(Text *info, Attribute attribute, const uint32_t *threads) {
    if (threads[0])
        add_list(info, attribute, (const uint32_t[]){threads[0], MAX(threads[1], 1), MAX(threads[2], 1)}, 3);
}

static void add_parameters(Writer *writer, Text *info, const IrSignature *signature) {
    uint32_t *offsets = arena_new_array(&writer->context->scratch, uint32_t, signature->parameter_count), ordinal = 0;
    bool are_large = sass_place_parameters(signature, offsets) > FEW_PARAMETER_BYTES;
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        ordinal += signature->parameters[i].passing != IR_PASS_NEXT;
    for (uint32_t i = signature->parameter_count; i--;) {
        const IrParameter *parameter = &signature->parameters[i];
        if (parameter->passing == IR_PASS_NEXT) continue;
        uint32_t offset = offsets[i] - (parameter->passing == IR_PASS_FIRST ? parameter->offset : 0);
        uint32_t size = sass_parameter_size(parameter);
        add_list(info, are_large ? ATTRIBUTE_LARGE_PARAMETER : ATTRIBUTE_PARAMETER,
                 (const uint32_t[]){0, --ordinal | offset << 16, are_large ? size : size << 18 | 0x1f000}, 3);
    }
}

// Tools cannot follow a jump through a table without this.
static void add_branch_targets(Writer *writer, Text *info, const SassImage *image) {
    Arena *arena = &writer->context->scratch;
    IndexArray list = {0};
    array_for_each (jump, &image->switches) {
        array_append(arena, &list, ((const uint32_t[]){jump->address, 0, jump->subject}), 3);
        for (uint32_t i = 1; i <= jump->subject; i++) array_push(arena, &list, jump->address + i * sizeof(SassWord));
    }
    if (list.count <= UINT16_MAX / 4) add_list(info, ATTRIBUTE_BRANCH_TARGETS, list.items, list.count);
}

static void write_attributes(Writer *writer, uint32_t index) {
    SassImage *image = &writer->module->images.items[index];
    const SassKernel *figures = &image->figures;
    const IrFunction *kernel = writer->module->source->functions.items[figures->function];
    uint32_t symbol = writer->function_symbols[figures->function];
    Text *info = bytes_of(writer, writer->module_info);
    add_list(info, ATTRIBUTE_REGISTERS, (const uint32_t[]){symbol, figures->registers}, 2);
    add_list(info, ATTRIBUTE_FRAME_SIZE, (const uint32_t[]){symbol, figures->frame_bytes}, 2);
    add_list(info, ATTRIBUTE_STACK_SIZE, (const uint32_t[]){symbol, figures->stack_bytes}, 2);
    info = bytes_of(writer, writer->info_sections[index]);
    add_list(info, ATTRIBUTE_API_VERSION, (const uint32_t[]){API_VERSION}, 1);
    add_parameters(writer, info, &kernel->signature);
    add_attribute(info, ATTRIBUTE_MAX_REGISTERS, FORMAT_HALF, 255);
    if (figures->barriers) add_attribute(info, ATTRIBUTE_BARRIERS, FORMAT_BYTE, figures->barriers);
    array_for_each (callee, &image->system_functions) {
        *callee = writer->function_symbols[*callee];
        ADD_WORDS(bytes_of(writer, writer->calls), symbol, *callee);
    }
    add_list(info, ATTRIBUTE_EXTERNS, image->system_functions.items, image->system_functions.count);
    add_list(info, ATTRIBUTE_SYSTEM_CALLS, image->system_calls.items, image->system_calls.count);
    add_list(info, ATTRIBUTE_EXITS, image->exits.items, image->exits.count);
    add_branch_targets(writer, info, image);
    add_bounds(info, ATTRIBUTE_MAX_THREADS, kernel->bounds.max_threads);
    add_bounds(info, ATTRIBUTE_REQUIRED_THREADS, kernel->bounds.required_threads);
    if (figures->parameter_bytes) {
        add_attribute(info, ATTRIBUTE_PARAMETER_SIZE, FORMAT_HALF, figures->parameter_bytes);
        add_list(
            info, ATTRIBUTE_PARAMETER_BANK,
            (const uint32_t[]){writer->bank_symbols[index], SASS_BANK0_PARAMETERS | figures->parameter_bytes << 16}, 2);
    }
    add_list(info, ATTRIBUTE_WORKAROUNDS, (const uint32_t[]){8}, 1);
}

static void write_file(Writer *writer, Text *file) {
    uint64_t end = sizeof(Elf64_Ehdr);
    for (uint32_t i = 1; i < writer->sections.count; i++) {
        Elf64_Shdr *header = &section(writer, i)->header;
        header->sh_size = MAX(header->sh_size, bytes_of(writer, i)->length);
        if (header->sh_type != SHT_NOBITS) end = bits_align_up(end, header->sh_addralign);
        header->sh_offset = end;
        if (header->sh_type != SHT_NOBITS) end += header->sh_size;
    }
    Elf64_Ehdr header = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, OS_ABI, ABI_VERSION},
                         ET_EXEC,
                         MACHINE_CUDA,
                         EV_CURRENT,
                         .e_shoff = bits_align_up(end, 8),
                         .e_flags = FILE_FLAGS,
                         .e_ehsize = sizeof(Elf64_Ehdr),
                         .e_phentsize = sizeof(Elf64_Phdr),
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = writer->sections.count,
                         .e_shstrndx = NAMES};
    text_reserve(file, header.e_shoff + writer->sections.count * sizeof(Elf64_Shdr));
    text_add_bytes(file, &header, sizeof(header));
    array_for_each (each, &writer->sections) {
        if (!(*each)->bytes.length) continue;
        text_add_repeated(file, 0, (*each)->header.sh_offset - file->length);
        text_add_bytes(file, (*each)->bytes.bytes, (*each)->bytes.length);
    }
    text_add_repeated(file, 0, header.e_shoff - file->length);
    array_for_each (each, &writer->sections) text_add_bytes(file, &(*each)->header, sizeof(Elf64_Shdr));
}

void sass_write_cubin(SassModule *module) {
    Arena *arena = &module->context->scratch;
    ArenaMark mark = arena_mark(arena);
    Writer writer = {module,
                     module->context,
                     .global_symbols = arena_new_array(arena, uint32_t, module->source->globals.count),
                     .function_symbols = arena_new_array(arena, uint32_t, module->source->functions.count),
                     .bank_symbols = arena_new_array(arena, uint32_t, module->images.count),
                     .info_sections = arena_new_array(arena, uint32_t, module->images.count)};
    start_file(&writer);
    add_sections(&writer);
    add_symbols(&writer);
    write_data(&writer);
    if (module->context->options->line_info) write_lines(&writer);
    Text *calls =
        bytes_of(&writer, writer.calls); // four lists, each after its negative number; the first is of direct calls
    ADD_WORDS(calls, 0, -1);
    for (uint32_t i = 0; i < module->images.count; i++) write_attributes(&writer, i);
    ADD_WORDS(calls, 0, -2, 0, -3, 0, -4);
    module->output.cubin = (Text){.arena = &module->context->arena};
    write_file(&writer, &module->output.cubin);
    arena_release(arena, mark);
}
