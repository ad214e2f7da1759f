// Like ptxas, leaves out the figures of the last line that are zero.
#include "api/resources.h"
#include <inttypes.h>

#define INFO "ptxas info    : "

void resources_describe(const IrModule *module, const SassOutput *machine, Text *text) {
    const Options *options = module->context->options;
    text_format(text, INFO "%" PRIu64 " bytes gmem", machine->global_bytes);
    if (machine->constant_bytes) text_format(text, ", %" PRIu64 " bytes cmem[3]", machine->constant_bytes);
    text_add_char(text, '\n');
    array_for_each (kernel, &machine->kernels) {
        const char *name = name_text(module->context, module->functions.items[kernel->function]->name);
        text_format(text, INFO "Compiling entry function '%s' for 'sm_%u%.1s'\n", name, options->architecture,
                    &options->architecture_suffix);
        text_format(text, INFO "Function properties for %s\n", name);
        text_format(text, "    %u bytes stack frame, %u bytes spill stores, %u bytes spill loads\n",
                    kernel->frame_bytes, kernel->spill_store_bytes, kernel->spill_load_bytes);
        text_format(text, INFO "Used %u registers, used %u barriers", kernel->registers, kernel->barriers);
        if (kernel->stack_bytes) text_format(text, ", %u bytes cumulative stack size", kernel->stack_bytes);
        if (kernel->shared_bytes) text_format(text, ", %u bytes smem", kernel->shared_bytes);
        text_add_char(text, '\n');
    }
}

void resources_explain(const IrModule *module, const SassOutput *machine, ExplainInput *report) {
    Arena *arena = &module->context->arena;
    array_append(arena, &report->pressures, machine->pressures.items, machine->pressures.count);
    array_for_each (kernel, &machine->kernels) {
        ExplainResources totals = {kernel->function, .spill_bytes = kernel->spill_store_bytes};
        array_push(arena, &report->resources, totals);
    }
}
