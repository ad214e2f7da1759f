// brisk-hazards FILE.cubin...: runs the hazard checker on every kernel, and prints the first hazard of each.
#include "sass/check/check.h"
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const uint8_t *file;
    const Elf64_Shdr *section;
    const char *name;
} Kernel;

static void check(Context *context, void *argument) {
    const Kernel *kernel = argument;
    sass_check_hazards(context, (const SassWord *)(kernel->file + kernel->section->sh_offset),
                       kernel->section->sh_size / sizeof(SassWord), kernel->name);
}

static bool accepts(Kernel kernel) {
    Options options = options_default();
    Context *context = context_create(&options);
    bool is_clean = context_run(context, check, &kernel) == CONTEXT_OK;
    fputs(context_log(context), stdout);
    context_destroy(context);
    return is_clean;
}

int main(int argc, char **argv) {
    unsigned kernels = 0, accepted = 0;
    for (int i = 1; i < argc; i++) {
        int descriptor = open(argv[i], O_RDONLY);
        const uint8_t *file = mmap(NULL, lseek(descriptor, 0, SEEK_END), PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (file == MAP_FAILED || memcmp(file, ELFMAG, SELFMAG)) errx(1, "%s is not a cubin", argv[i]);
        const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
        const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
        const char *names = (const char *)file + sections[header->e_shstrndx].sh_offset;
        for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
            if (!(section->sh_flags & SHF_EXECINSTR)) continue;
            kernels++;
            accepted += accepts((Kernel){file, section, names + section->sh_name + strlen(".text.")});
        }
    }
    printf("%u of %u kernels accepted\n", accepted, kernels);
    return accepted != kernels;
}
