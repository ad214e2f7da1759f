// Linking. Each function is compiled once, and its code is copied after every kernel that reaches it. A pointer to a
// function is an offset into a table of branches, which is the same in all kernels.
#include "sass/module.h"
#include "sass/sm90/encode.h"

enum { SECTION_WORDS = 8, RESERVED_REGISTERS = 2, SYSTEM_REGISTERS = 24 };

static uint32_t end_of(const SassImage *image) { return image->code.count * sizeof(SassWord); }

static void add_branch(Arena *arena, SassImage *image, uint32_t target) {
    SassWord branch = sass_encode_plain(SASS_BRA, 5);
    sass_encode_distance(&branch, (int64_t)target - end_of(image) - (int64_t)sizeof(SassWord));
    array_push(arena, &image->code, branch);
}

// The table's first entry is at offset 16, so that no function has a null pointer.
static void apply_patch(SassModule *module, SassImage *image, SassPatch patch, uint32_t table) {
    Arena *arena = &module->context->arena;
    SassWord *word = &image->code.items[patch.address / sizeof(SassWord)];
    int64_t next = (int64_t)patch.address + (int64_t)sizeof(SassWord);
    switch (patch.kind) {
    case SASS_PATCH_CALL: sass_encode_distance(word, module->functions[patch.subject].address - next); break;
    case SASS_PATCH_TABLE: sass_encode_distance(word, table - (int64_t)sizeof(SassWord) - next); break;
    case SASS_PATCH_SHARED: word->low |= module->global_offsets[patch.subject] << 32; break;
    case SASS_PATCH_SWITCH: array_push(arena, &image->switches, patch); break;
    case SASS_PATCH_EXIT: array_push(arena, &image->exits, patch.address); break;
    default:
        array_push(arena, &image->system_calls, patch.address);
        array_for_each (known, &image->system_functions)
            if (*known == patch.subject) return;
        array_push(arena, &image->system_functions, patch.subject);
    }
}

static void add_figures(SassKernel *figures, const SassFunction *function) {
    figures->registers = MAX(figures->registers, function->own_registers + RESERVED_REGISTERS);
    if (function->calls_system) figures->registers = MAX(figures->registers, SYSTEM_REGISTERS);
    figures->barriers = MAX(figures->barriers, function->named_barriers);
    figures->spill_store_bytes += function->spill_store_bytes;
    figures->spill_load_bytes += function->spill_load_bytes;
}

void sass_link_kernel(SassModule *module, const SassFunctionArray *functions, SassImage *image) {
    Arena *arena = &module->context->arena;
    const SassFunction *kernel = functions->items[0];
    bool has_table = false;
    size_t words = module->table.count + 2 * SECTION_WORDS + 1;
    array_for_each (function, functions) words += (*function)->code.count;
    array_reserve(arena, &image->code, words);
    array_for_each (each, functions) {
        SassFunction *function = *each;
        function->address = end_of(image);
        array_append(arena, &image->code, function->code.items, function->code.count);
        array_for_each (line, &function->lines)
            array_push(arena, &image->lines, {function->address + line->address, line->location});
        add_figures(&image->figures, function);
        has_table |= function->calls_table;
    }
    uint32_t table = end_of(image), deepest_in_table = 0;
    for (uint32_t i = 0; has_table && i < module->table.count; i++) {
        add_branch(arena, image, module->table.items[i]->address);
        deepest_in_table = MAX(deepest_in_table, module->table.items[i]->stack_bytes);
    }
    array_for_each (function, functions)
        array_for_each (patch, &(*function)->patches)
            apply_patch(module, image, (SassPatch){(*function)->address + patch->address, patch->kind, patch->subject},
                        table);
    add_branch(arena, image, end_of(image)); // the chip fetches past the end
    for (size_t end = bits_align_up(image->code.count, SECTION_WORDS) + SECTION_WORDS; image->code.count < end;)
        array_push(arena, &image->code, sass_encode_plain(SASS_NOP, 0));
    image->figures.function = kernel->source->id;
    image->figures.frame_bytes = kernel->frame_bytes;
    image->figures.stack_bytes = kernel->stack_bytes + deepest_in_table;
    image->figures.parameter_bytes = sass_place_parameters(&kernel->source->signature, NULL);
    module->context->work += words / 8;
}
