// NVIDIA's assembler inside the process, for targets and modules that the native back end does not cover. The library
// is loaded on first need and stays loaded.
#include "api/compile.h"
#include "api/toolkit.h"
#include "ptx/ptx.h"
#include <dlfcn.h>

enum { JIT_LINK_INPUT_PTX = 2 };

typedef struct {
    int (*size)(void *handle, size_t *size);
    int (*copy)(void *handle, char *bytes);
} JitLinkOutput;

typedef struct {
    int (*create)(void **handle, uint32_t option_count, const char *const *options);
    int (*add_data)(void *handle, int type, const void *data, size_t size, const char *name);
    int (*complete)(void *handle);
    int (*destroy)(void **handle);
    JitLinkOutput cubin, errors, information;
    int (*version)(uint32_t *major, uint32_t *minor); // null before CUDA 12.3
} JitLink;

typedef struct {
    JitLink library;
    void *handle;
    int status;
    Bytes cubin;
} Assembly;

static void *find_function(Context *context, void *library, const char *name) {
    void *function = dlsym(library, name);
    if (!function) diagnostic_fatal(context, 0, "nvJitLink is too old: it lacks %s", name);
    return function;
}

static JitLinkOutput find_output(Context *context, void *library, const char *getter) {
    return (JitLinkOutput){find_function(context, library, arena_format(&context->arena, "%sSize", getter)),
                           find_function(context, library, getter)};
}

static JitLink load(Context *context) {
    const char *name = arena_format(&context->arena, "libnvJitLink.so.%u", context->options->toolkit_version.major);
    Toolkit toolkit = toolkit_find(context, context->options->toolkit_path);
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!library && toolkit.root)
        library = dlopen(arena_format(&context->arena, "%s/%s", toolkit.library, name), RTLD_LAZY);
    if (!library) library = dlopen(name, RTLD_LAZY);
    if (!library) diagnostic_fatal(context, 0, "this compile needs NVIDIA's assembler: %s", dlerror());
    return (JitLink){
        find_function(context, library, "nvJitLinkCreate"),       find_function(context, library, "nvJitLinkAddData"),
        find_function(context, library, "nvJitLinkComplete"),     find_function(context, library, "nvJitLinkDestroy"),
        find_output(context, library, "nvJitLinkGetLinkedCubin"), find_output(context, library, "nvJitLinkGetErrorLog"),
        find_output(context, library, "nvJitLinkGetInfoLog"),     dlsym(library, "nvJitLinkVersion")};
}

static StringArray make_options(Arena *arena, const Settings *settings) {
    const Options *options = &settings->options;
    Architecture target = {options->architecture, options->architecture_suffix, true};
    StringArray list = {0};
    array_push(arena, &list, arena_format(arena, "-arch=%s", architecture_name(arena, target)));
    if (options->max_registers)
        array_push(arena, &list, arena_format(arena, "-maxrregcount=%u", options->max_registers));
    if (options->line_info) array_push(arena, &list, "-lineinfo");
    if (options->relocatable) array_push(arena, &list, "-r");
    if (!options->contract_fma) array_push(arena, &list, "-Xptxas=--fmad=false");
    if (settings->resource_usage) array_push(arena, &list, "-verbose");
    array_for_each (word, &settings->assembler_options)
        array_push(arena, &list, arena_format(arena, "-Xptxas=%s", *word));
    return list;
}

static Bytes read_output(Context *context, JitLinkOutput output, void *handle) {
    size_t size = 0;
    if (output.size(handle, &size)) size = 0;
    char *bytes = arena_zeroed(&context->arena, size + 1);
    if (size) output.copy(handle, bytes);
    return (Bytes){bytes, size};
}

// A task of its own, so that the handle is destroyed even if memory runs out.
static void read_outputs(Context *context, void *argument) {
    Assembly *assembly = argument;
    text_add(&context->diagnostics.log, read_output(context, assembly->library.information, assembly->handle).data);
    text_add(&context->diagnostics.log, read_output(context, assembly->library.errors, assembly->handle).data);
    if (!assembly->status) assembly->cubin = read_output(context, assembly->library.cubin, assembly->handle);
}

// NVIDIA's wheels are installed one by one, so the assembler may be older than the NVRTC that Brisk stands for. It
// would refuse the newer version of PTX, although Brisk writes nothing of its own that needs it.
static Bytes fit_version(Context *context, const JitLink *library, Bytes ptx) {
    static const char directive[] = "\n.version ";
    Version own = context->options->toolkit_version, assembler = own;
    if (library->version) library->version(&assembler.major, &assembler.minor);
    if (assembler.minor >= own.minor) return ptx;
    uint32_t version = ptx_version(context->options->architecture, assembler);
    char *copy = arena_copy(&context->arena, ptx.data, ptx.size + 1);
    char *digits = strstr(copy, directive) + strlen(directive);
    digits[0] = (char)('0' + version / 10);
    digits[2] = (char)('0' + version % 10);
    return (Bytes){copy, ptx.size};
}

Bytes compile_assemble_in_process(Context *context, const CompileRequest *request, Bytes ptx) {
    Assembly assembly = {load(context)};
    const JitLink *library = &assembly.library;
    StringArray options = make_options(&context->arena, request->settings);
    if (!request->is_ptx) ptx = fit_version(context, library, ptx);
    assembly.status = library->create(&assembly.handle, options.count, options.items);
    if (!assembly.status)
        assembly.status = library->add_data(assembly.handle, JIT_LINK_INPUT_PTX, ptx.data, ptx.size + 1, request->path);
    if (!assembly.status) assembly.status = library->complete(assembly.handle);
    if (assembly.handle) {
        ContextStatus status = context_run(context, read_outputs, &assembly);
        library->destroy(&assembly.handle);
        context->failure = status;
        if (status != CONTEXT_OK) context_abandon(context);
    }
    if (assembly.status)
        diagnostic_fatal(context, 0, "NVIDIA's assembler failed with %s (nvJitLink error %d)", options.items[0],
                         assembly.status);
    return assembly.cubin;
}
