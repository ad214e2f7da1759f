// A folder is a toolkit if it has libdevice. Installers, conda and the wheels differ only in where headers and
// libraries lie. The search takes a few system calls, so each compile repeats it and nothing is cached.
#include "api/toolkit.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __aarch64__
#define TARGET_FOLDER "targets/sbsa-linux"
#else
#define TARGET_FOLDER "targets/x86_64-linux"
#endif

static const char libdevice_file[] = "nvvm/libdevice/libdevice.10.bc";

static const char *existing_path(Arena *arena, const char *folder, const char *name) {
    const char *path = arena_format(arena, "%s/%s", folder, name);
    return access(path, F_OK) ? NULL : path;
}

static const char *folder_of(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    if (!realpath(path, resolved)) return ".";
    return arena_string(arena, resolved, (size_t)(strrchr(resolved, '/') - resolved));
}

const char *toolkit_own_folder(Arena *arena) {
    Dl_info information;
    struct link_map *object = NULL;
    dladdr1(libdevice_file, &information, (void **)&object, RTLD_DL_LINKMAP);
    return folder_of(arena, object && object->l_name[0] ? object->l_name : "/proc/self/exe");
}

// The path of a program on PATH, or null.
static const char *find_program(Arena *arena, const char *name) {
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        const char *path = arena_format(arena, "%.*s/%s", length, at, name);
        if (length && !access(path, X_OK)) return path;
        at += length;
    }
    return NULL;
}

// The runtime's version, such as 13000, stands near the top of its header.
static Version read_version(Arena *arena, const char *include) {
    static const char macro[] = "#define CUDART_VERSION";
    char head[16384];
    int file = open(arena_format(arena, "%s/cuda_runtime_api.h", include), O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, head, sizeof head - 1);
    if (file >= 0) close(file);
    head[MAX(length, 0)] = 0;
    const char *definition = strstr(head, macro);
    if (!definition) return options_default().toolkit_version;
    uint32_t number = (uint32_t)strtoul(definition + strlen(macro), NULL, 10);
    return (Version){number / 1000, number % 1000 / 10};
}

static bool try_root(Arena *arena, const char *root, Toolkit *toolkit) {
    if (!root || !*root) return false;
    toolkit->libdevice = existing_path(arena, root, libdevice_file);
    if (!toolkit->libdevice) {
        toolkit->searched = toolkit->searched ? arena_format(arena, "%s, %s", toolkit->searched, root) : root;
        return false;
    }
    const char *target = existing_path(arena, root, TARGET_FOLDER);
    toolkit->root = root;
    toolkit->include = arena_format(arena, "%s/include", target ? target : root);
    toolkit->library = target ? NULL : existing_path(arena, root, "lib64");
    if (!toolkit->library) toolkit->library = arena_format(arena, "%s/lib", target ? target : root);
    toolkit->version = read_version(arena, toolkit->include);
    return true;
}

static const char *root_from_path(Arena *arena) {
    const char *ptxas = find_program(arena, "ptxas");
    return ptxas ? folder_of(arena, folder_of(arena, ptxas)) : NULL;
}

// `make` puts NVIDIA's wheels in the build folder, and Brisk's own wheel lies beside them in site-packages.
static void try_wheels(Arena *arena, Toolkit *toolkit) {
    const char *own = toolkit_own_folder(arena), *package = strstr(own, "-packages/brisk/");
    const char *folder = package ? arena_format(arena, "%.*s-packages", (int)(package - own), own)
                                 : arena_format(arena, "%s/wheels", own);
    try_root(arena, arena_format(arena, "%s/nvidia/cu13", folder), toolkit);
}

Toolkit toolkit_find(Context *context, const char *chosen) {
    Arena *arena = &context->arena;
    Toolkit toolkit = {.version = options_default().toolkit_version};
    if (chosen && !try_root(arena, chosen, &toolkit))
        diagnostic_fatal(context, 0, "'%s' is not a CUDA toolkit: it has no %s", chosen, libdevice_file);
    if (chosen || try_root(arena, getenv("CUDA_HOME"), &toolkit) || try_root(arena, getenv("CUDA_PATH"), &toolkit) ||
        try_root(arena, root_from_path(arena), &toolkit) || try_root(arena, "/usr/local/cuda", &toolkit) ||
        try_root(arena, "/opt/cuda", &toolkit))
        return toolkit;
    try_wheels(arena, &toolkit);
    return toolkit;
}

void toolkit_require(Context *context, const Toolkit *toolkit) {
    if (!toolkit->root)
        diagnostic_fatal(context, 0, "found no CUDA toolkit: there is no %s in %s; set CUDA_HOME to its folder",
                         libdevice_file, toolkit->searched);
    if (!existing_path(&context->arena, toolkit->include, "cuda_runtime.h"))
        diagnostic_fatal(
            context, 0,
            "the CUDA toolkit in '%s' has no include/cuda_runtime.h; set CUDA_HOME to a whole one, or run: "
            "pip install 'briskcc[toolkit]'",
            toolkit->root);
}

void toolkit_configure(const Toolkit *toolkit, Options *options) {
    options->toolkit_path = toolkit->root;
    options->libdevice_path = toolkit->libdevice;
    options->toolkit_version = toolkit->version;
}
