// Reads each kernel's registers and stack from the cubin, whichever assembler made it. They are attributes in the
// section .nv.info, each a pair of words: the kernel's symbol, and the value.
#include "explain/report.h"
#include <elf.h>

enum {
    FORMAT_LIST = 4,
    ATTRIBUTE_STACK_SIZE = 0x12,
    ATTRIBUTE_REGISTERS = 0x2f,
};

// The value of an attribute that is not a list lies in `size`.
typedef struct {
    uint8_t format, kind;
    uint16_t size;
} Attribute;

typedef struct {
    const ExplainReport *report;
    const char *bytes;
    const Elf64_Shdr *sections;
    Map kernels_by_name;
} Cubin;

static ExplainKernel *find_kernel(const Cubin *cubin, const char *text) {
    Name name = name_find(cubin->report->context, text, strlen(text));
    return name ? map_get_pointer(&cubin->kernels_by_name, name) : NULL;
}

static void read_attributes(const Cubin *cubin, const Elf64_Shdr *info) {
    const Elf64_Shdr *table = &cubin->sections[info->sh_link];
    const Elf64_Sym *symbols = (const Elf64_Sym *)(cubin->bytes + table->sh_offset);
    const char *names = cubin->bytes + cubin->sections[table->sh_link].sh_offset;
    for (const char *at = cubin->bytes + info->sh_offset, *end = at + info->sh_size; at < end;) {
        const Attribute *attribute = (const Attribute *)at;
        const uint32_t *words = (const uint32_t *)(attribute + 1);
        at += sizeof *attribute + (attribute->format == FORMAT_LIST ? attribute->size : 0);
        if (attribute->kind != ATTRIBUTE_REGISTERS && attribute->kind != ATTRIBUTE_STACK_SIZE) continue;
        ExplainKernel *kernel = find_kernel(cubin, names + symbols[words[0]].st_name);
        if (!kernel) continue;
        kernel->is_assembled = true;
        if (attribute->kind == ATTRIBUTE_REGISTERS)
            kernel->registers = words[1];
        else if (words[1] != UINT32_MAX) // with recursion, the depth is not known
            kernel->local_bytes = words[1];
    }
}

void explain_read_cubin(ExplainReport *report) {
    const Elf64_Ehdr *header = report->input->cubin;
    Cubin cubin = {report, report->input->cubin};
    cubin.sections = (const Elf64_Shdr *)(cubin.bytes + header->e_shoff);
    array_for_each (kernel, &report->kernels)
        map_put_pointer(&report->context->arena, &cubin.kernels_by_name, kernel->function->source->name, kernel);
    const char *names = cubin.bytes + cubin.sections[header->e_shstrndx].sh_offset;
    for (unsigned i = 0; i < header->e_shnum; i++)
        if (!strcmp(names + cubin.sections[i].sh_name, ".nv.info")) read_attributes(&cubin, &cubin.sections[i]);
}
