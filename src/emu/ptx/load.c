// Loads a PTX module: parses it, gives its variables memory, and decodes a kernel and all that it can call on first
// use.
#include "emu/ptx/engine.h"
#include <stdlib.h>

enum { RESERVED_BYTES = 288 };

typedef struct {
    PtxVariable *variable;
    uint32_t address;
} SharedPlace;

typedef struct {
    EmuKernel base;
    Array(SharedPlace) shared;
} Kernel;

static uint32_t line_of(const Module *module, const char *where) {
    uint32_t line = 1;
    for (const char *at = module->text; at < where; at++) line += *at == '\n';
    return line;
}

static void for_each_variable(Module *module, void (*visit)(Module *, PtxVariable *, uint64_t *), uint64_t *total) {
    array_for_each (variable, &module->syntax->variables) visit(module, *variable, total);
    array_for_each (function, &module->syntax->functions)
        array_for_each (variable, &(*function)->variables) visit(module, *variable, total);
}

static void place_variable(Module *module, PtxVariable *variable, uint64_t *bank_size) {
    Storage *storage = &module->storage[variable->index];
    if (variable->space == PTX_MOD_SHARED) storage->row = emu_ptx_add_constant(module, 0);
    if (variable->linkage == PTX_LINK_EXTERN) return;
    if (variable->space == PTX_MOD_CONST) {
        storage->address = bits_align_up(*bank_size, variable->alignment);
        *bank_size = storage->address + variable->size;
    } else if (variable->space == PTX_MOD_GLOBAL) {
        storage->host = emu_allocate_static(variable->size, EMU_MEMORY_VARIABLE);
        storage->address = (uintptr_t)storage->host;
    }
}

static uint64_t relocated(Module *module, const PtxRelocation *relocation) {
    if (relocation->function) {
        module->routines[relocation->function->index].has_address = true;
        return function_address(relocation->function);
    }
    bool in_bank = relocation->is_generic && relocation->variable->space == PTX_MOD_CONST;
    return module->storage[relocation->variable->index].address + (in_bank ? (uintptr_t)module->constant_bank : 0);
}

static void initialize_variable(Module *module, PtxVariable *variable, uint64_t *unused) {
    (void)unused;
    Storage *storage = &module->storage[variable->index];
    if (variable->space == PTX_MOD_CONST && variable->linkage != PTX_LINK_EXTERN)
        storage->host = module->constant_bank + storage->address;
    if (!storage->host) return;
    if (variable->data_size) memcpy(storage->host, variable->data, variable->data_size);
    array_for_each (relocation, &variable->relocations)
        emu_write(storage->host + relocation->offset, 8, relocated(module, relocation) + relocation->addend);
    if (variable->function) return;
    Name name = name_intern(module->context, variable->name.start, variable->name.length);
    map_put_pointer(&module->context->arena, &module->variable_names, name, variable);
}

static void free_variable(Module *module, PtxVariable *variable, uint64_t *unused) {
    (void)unused;
    if (variable->space == PTX_MOD_GLOBAL) emu_free(module->storage[variable->index].host, EMU_MEMORY_VARIABLE);
}

static void load(Context *context, void *argument) {
    Module *module = argument;
    PtxError error;
    PtxModule *syntax = module->syntax = ptx_parse_module(context, module->text, strlen(module->text), &error);
    if (!syntax) {
        fprintf(stderr, "brisk emulator: line %u of the PTX: %s\n", line_of(module, error.where), error.message);
        context_abandon(context);
    }
    module->routines = arena_new_array(&context->arena, Routine, syntax->functions.count);
    array_for_each (function, &syntax->functions) {
        Routine *routine = &module->routines[(*function)->index];
        Name name = name_intern(context, (*function)->name.start, (*function)->name.length);
        routine->function = *function;
        if (!(*function)->has_body) routine->service = emu_find_service(name_text(context, name));
        if ((*function)->is_kernel) map_put_pointer(&context->arena, &module->routine_names, name, routine);
    }
    module->storage = arena_new_array(&context->arena, Storage, syntax->variable_count + 1);
    module->reserved = (PtxVariable){
        .space = PTX_MOD_SHARED, .alignment = 16, .size = RESERVED_BYTES, .index = syntax->variable_count};
    place_variable(module, &module->reserved, NULL);
    uint64_t bank_size = 0;
    for_each_variable(module, place_variable, &bank_size);
    module->constant_bank = emu_allocate_static(bank_size, EMU_MEMORY_CONSTANT);
    for_each_variable(module, initialize_variable, NULL);
}

static void unload(EmuModule *base) {
    Module *module = (Module *)base;
    if (module->storage) for_each_variable(module, free_variable, NULL);
    emu_free(module->constant_bank, EMU_MEMORY_CONSTANT);
    if (module->context) context_destroy(module->context);
    free(module);
}

// Decodes all that a kernel can call, and lists the shared variables that they name.
static void visit_callees(Module *module, Routine *entry, Kernel *kernel) {
    Arena *arena = &module->context->arena;
    IndexArray pending = {0};
    bool calls_indirectly = false;
    array_push(arena, &pending, entry->function->index);
    while (pending.count) {
        Routine *routine = &module->routines[array_pop(&pending)];
        if (routine->visitor == kernel) continue;
        routine->visitor = kernel;
        if (!routine->steps) emu_ptx_decode(module, routine);
        array_append(arena, &pending, routine->mentioned_functions.items, routine->mentioned_functions.count);
        array_for_each (variable, &routine->shared_variables) {
            Storage *storage = &module->storage[(*variable)->index];
            if (storage->visitor != kernel) array_push(arena, &kernel->shared, (SharedPlace){*variable});
            storage->visitor = kernel;
        }
        if (!routine->calls_indirectly || calls_indirectly) continue;
        calls_indirectly = true;
        for (uint32_t i = 0; i < module->syntax->functions.count; i++)
            if (module->routines[i].has_address) array_push(arena, &pending, i);
    }
}

// The arrays of unknown size all start where the others end.
static void lay_out_shared(Kernel *kernel) {
    uint64_t end = EMU_SHARED_START, dynamic_alignment = 1;
    array_for_each (place, &kernel->shared) {
        if (!place->variable->size) {
            if (dynamic_alignment < 16) dynamic_alignment = 16;
            if (dynamic_alignment < place->variable->alignment) dynamic_alignment = place->variable->alignment;
            continue;
        }
        place->address = bits_align_up(end, place->variable->alignment);
        end = place->address + place->variable->size;
    }
    end = bits_align_up(end, dynamic_alignment);
    array_for_each (place, &kernel->shared)
        if (!place->variable->size) place->address = end;
    kernel->base.shared_bytes = end - EMU_SHARED_START;
}

static void note_addresses_taken(Module *module) {
    array_for_each (function, &module->syntax->functions)
        array_for_each (instruction, &(*function)->instructions) {
            if (instruction->opcode != PTX_OP_MOV || instruction->operand_count != 2) continue;
            const PtxOperand *source = &instruction->operands[1];
            if (source->kind == PTX_OPERAND_FUNCTION) module->routines[source->function->index].has_address = true;
        }
}

typedef struct {
    Module *module;
    Routine *routine;
} KernelRequest;

static void prepare_kernel(Context *context, void *argument) {
    Module *module = ((KernelRequest *)argument)->module;
    Routine *routine = ((KernelRequest *)argument)->routine;
    PtxFunction *function = routine->function;
    Kernel *kernel = arena_new(&context->arena, Kernel);
    EmuKernel *base = &kernel->base;
    *base = (EmuKernel){.name = arena_string(&context->arena, function->name.start, function->name.length),
                        .module = &module->base,
                        .parameters = arena_new_array(&context->arena, EmuParameter, function->parameters.count),
                        .architecture = module->syntax->architecture,
                        .max_threads = EMU_MAX_THREADS,
                        .code = routine};
    array_for_each (parameter, &function->parameters) {
        uint32_t offset = bits_align_up(base->parameter_bytes, (*parameter)->alignment);
        base->parameters[base->parameter_count++] = (EmuParameter){offset, (*parameter)->size};
        base->parameter_bytes = offset + (*parameter)->size;
        module->storage[(*parameter)->index].address = offset;
    }
    const uint32_t *bound = function->required_threads[0] ? function->required_threads : function->max_threads;
    if (bound[0]) base->max_threads = bound[0] * (bound[1] ? bound[1] : 1) * (bound[2] ? bound[2] : 1);
    if (!module->step_count) note_addresses_taken(module);
    visit_callees(module, routine, kernel);
    lay_out_shared(kernel);
    base->local_bytes = routine->stack_bytes;
    base->max_dynamic_shared = emu_default_dynamic_shared(base);
    routine->kernel = base;
}

static bool run_task(Module *module, void (*task)(Context *, void *), void *argument) {
    if (context_run(module->context, task, argument) == CONTEXT_OK) return true;
    fputs(context_log(module->context), stderr);
    return false;
}

static void *find_by_name(const Module *module, const Map *names, const char *text) {
    Name name = name_find(module->context, text, strlen(text));
    return name ? map_get_pointer(names, name) : NULL;
}

static EmuKernel *find_kernel(EmuModule *base, const char *name) {
    Module *module = (Module *)base;
    Routine *routine = find_by_name(module, &module->routine_names, name);
    if (!routine || !routine->function->has_body) return NULL;
    if (!routine->kernel) run_task(module, prepare_kernel, &(KernelRequest){module, routine});
    return routine->kernel;
}

static void *find_variable(EmuModule *base, const char *name, size_t *size) {
    Module *module = (Module *)base;
    PtxVariable *variable = find_by_name(module, &module->variable_names, name);
    if (!variable) return NULL;
    *size = variable->size;
    return module->storage[variable->index].host;
}

static void begin_grid(EmuGrid *grid) {
    Module *module = (Module *)grid->kernel->module;
    array_for_each (place, &((Kernel *)grid->kernel)->shared) {
        uint64_t *row = module->constants.items[~module->storage[place->variable->index].row];
        for (int lane = 0; lane < EMU_LANES; lane++) row[lane] = place->address;
    }
}

static void release_warp(EmuWarp *warp) { free(((Warp *)warp)->rows); }

static void print_position(const EmuWarp *base, FILE *stream) {
    const Warp *warp = (const Warp *)base;
    const PtxInstruction *instruction = warp->current->instruction;
    if (!instruction) {
        fputs("the start or end of a function", stream);
        return;
    }
    const char *text = instruction->mnemonic.start;
    fprintf(stream, "line %u of the PTX: %.*s", line_of(warp->module, text), (int)strcspn(text, ";\r\n"), text);
    array_for_each (file, &warp->module->syntax->files)
        if (instruction->source_line && file->number == instruction->source_file)
            fprintf(stream, "\n    from %.*s:%u", (int)file->path.length, file->path.start, instruction->source_line);
}

EmuModule *emu_ptx_load(const char *text) {
    static const EmuEngine engine = {.warp_size = sizeof(Warp),
                                     .kernel = find_kernel,
                                     .variable = find_variable,
                                     .unload = unload,
                                     .begin_grid = begin_grid,
                                     .begin_warp = emu_ptx_begin_warp,
                                     .run = emu_ptx_run,
                                     .release_warp = release_warp,
                                     .print_position = print_position};
    Module *module = emu_new(1, sizeof *module);
    *module = (Module){.base = {&engine}, .options = options_default(), .text = text};
    module->context = context_create(&module->options);
    if (module->context && run_task(module, load, module)) return &module->base;
    unload(&module->base);
    return NULL;
}
