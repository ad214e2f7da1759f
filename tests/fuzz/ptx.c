// Fuzzes the PTX reader, and the writer or the native back end with whatever it accepts.
#include "ptx/ptx.h"
#include "fuzz.h"

static void fuzz_stage(Context *context, FuzzInput input) {
    if (input.length % 2) {
        fuzz_compile(context, input, true);
        return;
    }
    IrModule *module = ptx_read_module(context, name_from_string(context, "input.ptx"), input.text, input.length);
    if (module) ptx_write_module(module, &(Text){.arena = &context->arena});
}
