// Fuzzes the bitcode reader: the input stands for libdevice, from which a few functions are asked for.
#include "bitcode/bitcode.h"
#include "fuzz.h"
#include "ptx/ptx.h"

#include <sys/mman.h>
#include <unistd.h>

static const char caller[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                             ".extern .func (.param .b32 y) __nv_sinf(.param .b32 x);\n"
                             ".extern .func (.param .b32 y) __nv_erff(.param .b32 x);\n"
                             ".extern .func (.param .b64 y) __nv_tgamma(.param .b64 x);\n";

static void fuzz_stage(Context *context, FuzzInput input) {
    static int file;
    if (!file) file = memfd_create("libdevice", 0);
    ENSURE(context, !ftruncate(file, 0) && pwrite(file, input.text, input.length, 0) == (ssize_t)input.length);
    input.settings->options.libdevice_path = arena_format(&context->arena, "/proc/self/fd/%d", file);
    const char *text = source_pad(context, caller, sizeof caller - 1);
    IrModule *module = ptx_read_module(context, name_from_string(context, "caller.ptx"), text, sizeof caller - 1);
    ENSURE(context, module);
    bitcode_link(module);
}
