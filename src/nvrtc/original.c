// Two libraries with one SONAME can share a process if the second is opened by its path: BRISK_NVRTC_13, or else the
// one in the toolkit.
#include "nvrtc/original.h"
#include "api/toolkit.h"
#include <dirent.h>
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// Each is written once, under its pthread_once_t.
static char path[PATH_MAX];
static int minor_version = NVRTC_MAJOR == 12 ? 9 : 0;
static void *library;
static pthread_once_t locating = PTHREAD_ONCE_INIT, loading = PTHREAD_ONCE_INIT;

// The version is in the name of the library of built-ins that lies beside NVRTC, so it is known without loading either.
static void locate_in(Context *context, void *unused) {
    (void)unused;
    Toolkit toolkit = toolkit_find(context, NULL);
    const char *chosen = getenv(arena_format(&context->arena, "BRISK_NVRTC_%d", NVRTC_MAJOR));
    if (chosen || toolkit.root)
        snprintf(path, sizeof path, chosen ? "%s" : "%s/libnvrtc.so.%d", chosen ? chosen : toolkit.library,
                 NVRTC_MAJOR);
    if (toolkit.version.major == NVRTC_MAJOR) minor_version = (int)toolkit.version.minor;

    const char *prefix = arena_format(&context->arena, "libnvrtc-builtins.so.%d.", NVRTC_MAJOR);
    DIR *folder = chosen ? opendir(dirname(arena_format(&context->arena, "%s", chosen))) : NULL;
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!strncmp(entry->d_name, prefix, strlen(prefix)))
            minor_version = (int)strtol(entry->d_name + strlen(prefix), NULL, 10);
    closedir(folder);
}

static void locate(void) {
    Options options = options_default();
    Context *context = context_create(&options);
    if (context) context_run(context, locate_in, NULL);
    context_destroy(context);
}

int original_minor_version(void) {
    pthread_once(&locating, locate);
    return minor_version;
}

// NVRTC opens its built-ins by their bare name, which the loader does not find in every installation.
static void load_built_ins(void) {
    char name[PATH_MAX + 64];
    int folder_length = (int)(strrchr(path, '/') + 1 - path);
    snprintf(name, sizeof name, "%.*slibnvrtc-builtins.so.%d.%d", folder_length, path, NVRTC_MAJOR, minor_version);
    dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

static void load(void) {
    pthread_once(&locating, locate);
    if (strchr(path, '/')) load_built_ins();
    library = *path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (library && dlsym(library, "brisk_version")) library = NULL; // Brisk has been installed over it
}

bool original_is_available(void) {
    pthread_once(&loading, load);
    return library;
}

static NvrtcResult missing_function(void) { return NVRTC_ERROR_INTERNAL_ERROR; }

void *original_function(const char *name) {
    void *function = original_is_available() ? dlsym(library, name) : NULL;
    return function ? function : (void *)missing_function;
}

// cuDNN creates programs through this undocumented function. Its parameters are not known, so the call must reach
// NVIDIA's library by a jump, with the registers and the stack as they came.
__attribute__((used)) static void *find_private_create(void) { return original_function("__nvrtcCPEx"); }

#ifdef __x86_64__
__asm__(".pushsection .text\n.globl __nvrtcCPEx\n.type __nvrtcCPEx, @function\n__nvrtcCPEx:\n"
        "push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax\n"
        "call find_private_create\n"
        "mov %rax, %r11\n"
        "pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"
        "jmp *%r11\n.popsection");
#else
__asm__(".pushsection .text\n.globl __nvrtcCPEx\n.type __nvrtcCPEx, %function\n__nvrtcCPEx:\n"
        "stp x0, x1, [sp, -80]!; stp x2, x3, [sp, 16]; stp x4, x5, [sp, 32]; stp x6, x7, [sp, 48]\n"
        "stp x8, x30, [sp, 64]\n"
        "bl find_private_create\n"
        "mov x16, x0\n"
        "ldp x8, x30, [sp, 64]\n"
        "ldp x6, x7, [sp, 48]; ldp x4, x5, [sp, 32]; ldp x2, x3, [sp, 16]; ldp x0, x1, [sp], 80\n"
        "br x16\n.popsection");
#endif
