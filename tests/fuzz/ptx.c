// Fuzzes the PTX reader, and the writer with whatever it accepts.
#include "ptx/ptx.h"
#include "fuzz.h"

static void fuzz_stage(Context *context, FuzzInput input) {
    IrModule *module = ptx_read_module(context, name_from_string(context, "input.ptx"), input.text, input.length);
    if (module) ptx_write_module(module, &(Text){.arena = &context->arena});
}
