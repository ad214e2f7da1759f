// Two libraries with one SONAME can share a process if the second is opened by its path: BRISK_NVRTC_13, or else the
// one in the toolkit.
#include "nvrtc/original.h"
#include "api/toolkit.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

// These two are written once, under `loading`.
static void *library;
static pthread_once_t loading = PTHREAD_ONCE_INIT;

static void with_context(void (*task)(Context *context, void *argument), void *argument) {
    Options options = options_default();
    Context *context = context_create(&options);
    if (context) context_run(context, task, argument);
    context_destroy(context);
}

static void open_library(Context *context, void *unused) {
    (void)unused;
    const char *path = getenv(arena_format(&context->arena, "BRISK_NVRTC_%d", NVRTC_MAJOR));
    const char *folder = toolkit_find(context, NULL).library;
    if (!path && folder) path = arena_format(&context->arena, "%s/libnvrtc.so.%d", folder, NVRTC_MAJOR);
    library = path && *path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (library && dlsym(library, "brisk_version")) library = NULL; // Brisk has been installed over it
}

static void load(void) { with_context(open_library, NULL); }

bool original_is_available(void) {
    pthread_once(&loading, load);
    return library;
}

static NvrtcResult missing_function(void) { return NVRTC_ERROR_INTERNAL_ERROR; }

void *original_function(const char *name) {
    void *function = original_is_available() ? dlsym(library, name) : NULL;
    return function ? function : (void *)missing_function;
}

static void read_minor_version(Context *context, void *minor) {
    Version version = toolkit_find(context, NULL).version;
    if (version.major == NVRTC_MAJOR) *(int *)minor = (int)version.minor;
}

int original_minor_version(void) {
    int minor = NVRTC_MAJOR == 12 ? 9 : 0;
    with_context(read_minor_version, &minor);
    return minor;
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
