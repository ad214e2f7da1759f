// Reads a file of PTX into an IR module: declares all variables and functions, then translates each body.
#include "ptx/ptx.h"
#include "ptx/read/reader.h"

static Name intern(PtxReader *reader, PtxText text) { return name_intern(reader->context, text.start, text.length); }

SourceLocation ptx_text_location(const PtxReader *reader, const char *where) {
    return reader->source->start + (uint32_t)(where - reader->source->text);
}

// The source files need not exist, so each line that .loc names is a one-line file with a line mark.
SourceLocation ptx_instruction_location(PtxReader *reader, const PtxInstruction *instruction) {
    Context *context = reader->context;
    Name path = (Name)map_get(&reader->file_paths, (uint64_t)instruction->source_file + 1);
    if (!path || !instruction->source_line || !context->options->line_info)
        return ptx_text_location(reader, instruction->mnemonic.start);
    uint64_t *location =
        map_slot(&context->arena, &reader->line_locations, map_pair_key(path, instruction->source_line));
    if (!*location) {
        SourceFile *file = source_add_file(context, path, "\n", 1, 0, false);
        source_add_line_mark(context, file, (SourceLineMark){.line = instruction->source_line, .path = path});
        *location = file->start;
    }
    return (SourceLocation)*location;
}

static IrLinkage ir_linkage(PtxLinkage linkage) {
    if (linkage == PTX_LINK_INTERNAL) return IR_LINKAGE_INTERNAL;
    return linkage == PTX_LINK_WEAK || linkage == PTX_LINK_COMMON ? IR_LINKAGE_WEAK : IR_LINKAGE_VISIBLE;
}

static const uint8_t *initial_bytes(PtxReader *reader, const PtxVariable *variable) {
    if (!variable->data_size || variable->data_size == variable->size)
        return variable->data_size ? variable->data : NULL;
    return memcpy(arena_zeroed(&reader->context->arena, variable->size), variable->data, variable->data_size);
}

static void declare_global(PtxReader *reader, const PtxVariable *variable) {
    Context *context = reader->context;
    IrGlobal global = {.name = intern(reader, variable->name),
                       .location = ptx_text_location(reader, variable->name.start),
                       .space = ptx_ir_space(variable->space),
                       .linkage = ir_linkage(variable->linkage),
                       .is_external = variable->linkage == PTX_LINK_EXTERN,
                       .is_managed = variable->is_managed,
                       .alignment = variable->alignment,
                       .size = variable->size,
                       .bytes = initial_bytes(reader, variable)};
    global.source_name = global.name;
    if (global.space == IR_SPACE_LOCAL || ptx_types[variable->type].class == PTX_OPAQUE)
        diagnostic_error(context, global.location, "a variable of this kind is not supported at module scope");
    // The host finds any variable of the module by its name, so none may be dropped or taken for constant.
    if (!variable->function && global.space != IR_SPACE_SHARED && !global.linkage) global.linkage = IR_LINKAGE_VISIBLE;
    if (ir_find_global(reader->module, global.name))
        global.name = name_from_string(
            context, arena_format(&context->arena, "%s$%u", name_text(context, global.name), variable->index));
    reader->variables[variable->index].global = ir_add_global(reader->module, global);
}

static void add_relocations(PtxReader *reader, const PtxVariable *variable) {
    IrGlobal *global = reader->module->globals.items[reader->variables[variable->index].global];
    array_for_each (item, &variable->relocations) {
        IrRelocation relocation = {.offset = item->offset, .addend = item->addend, .is_generic = item->is_generic};
        if (item->variable)
            relocation.global = reader->variables[item->variable->index].global;
        else
            relocation.function = reader->functions[item->function->index];
        if (relocation.function)
            reader->module->functions.items[relocation.function]->is_address_taken = true;
        else if (!relocation.global)
            diagnostic_error(reader->context, global->location, "invalid initial address");
        array_push(&reader->context->arena, &global->relocations, relocation);
    }
}

static void declare_function(PtxReader *reader, const PtxFunction *parsed) {
    IrFunction *function =
        ir_add_function(reader->module, intern(reader, parsed->name), ptx_read_signature(reader, parsed));
    function->source_name = function->name;
    function->location = ptx_text_location(reader, parsed->name.start);
    function->linkage = parsed->is_kernel && !parsed->linkage ? IR_LINKAGE_VISIBLE : ir_linkage(parsed->linkage);
    function->is_kernel = parsed->is_kernel;
    IrLaunchBounds *bounds = &function->bounds;
    memcpy(bounds->max_threads, parsed->max_threads, sizeof bounds->max_threads);
    memcpy(bounds->required_threads, parsed->required_threads, sizeof bounds->required_threads);
    memcpy(bounds->cluster_size, parsed->cluster_size, sizeof bounds->cluster_size);
    bounds->min_blocks = parsed->min_blocks;
    bounds->max_cluster_blocks = parsed->max_cluster_rank;
    bounds->max_registers = parsed->max_registers;
    reader->functions[parsed->index] = function->id;
}

static bool lives_in_slot(const PtxVariable *variable) {
    return variable->space == PTX_MOD_LOCAL || variable->space == PTX_MOD_PARAM;
}

static void add_slot(PtxReader *reader, const PtxVariable *variable) {
    if (!lives_in_slot(variable)) return;
    IrSlot slot = {variable->size, variable->alignment, intern(reader, variable->name),
                   ptx_text_location(reader, variable->name.start)};
    reader->variables[variable->index].address = ir_new_slot(reader->builder, slot);
}

static void read_function(PtxReader *reader, const PtxFunction *parsed) {
    IrFunction *function = reader->module->functions.items[reader->functions[parsed->index]];
    reader->context->activity = function->name;
    reader->function = parsed;
    reader->builder = ir_builder_start(reader->module, function);
    reader->builder->location = function->location;
    reader->registers = arena_new_array(&reader->context->arena, PtxReadRegister, parsed->registers.count);
    for (uint32_t i = 0; i < parsed->registers.count; i++) {
        PtxType declared = parsed->registers.items[i].type;
        IrType type = ptx_ir_type(declared);
        if (!type)
            diagnostic_fatal(reader->context, function->location, "registers of type .%s are not supported",
                             ptx_types[declared].name);
        reader->registers[i] = (PtxReadRegister){type, .variable = ir_new_variable(reader->builder, type), true};
    }
    array_for_each (variable, &parsed->variables) add_slot(reader, *variable);
    array_for_each (result, &parsed->results) add_slot(reader, *result);
    if (!parsed->is_kernel)
        array_for_each (parameter, &parsed->parameters) add_slot(reader, *parameter);

    ptx_receive_parameters(reader);
    ptx_read_body(reader);
    ptx_translate_return(reader);
    ir_builder_finish(reader->builder);
}

// Calls `visit` for each variable that becomes a global, including the static ones of functions.
static void for_each_global(PtxReader *reader, const PtxModule *parsed,
                            void (*visit)(PtxReader *, const PtxVariable *)) {
    array_for_each (variable, &parsed->variables) visit(reader, *variable);
    array_for_each (function, &parsed->functions) {
        array_for_each (variable, &(*function)->variables) {
            if (!lives_in_slot(*variable)) visit(reader, *variable);
        }
    }
}

IrModule *ptx_read_module(Context *context, Name path, const char *text, size_t length) {
    PtxReader reader = {.context = context, .source = source_add_file(context, path, text, length, 0, false)};
    uint32_t earlier_errors = context->diagnostics.error_count;
    PtxError error;
    const PtxModule *parsed = ptx_parse_module(context, text, length, &error);
    if (!parsed) {
        diagnostic_error(context, ptx_text_location(&reader, error.where), "%s", error.message);
        return NULL;
    }
    if (parsed->architecture > context->options->architecture) {
        diagnostic_error(context, reader.source->start, "PTX for sm_%u cannot be compiled for sm_%u",
                         parsed->architecture, context->options->architecture);
        return NULL;
    }
    reader.module = ir_module_create(context);
    reader.implied_flags = parsed->architecture < PTX_FERMI ? IR_FLUSH : 0;
    reader.variables = arena_new_array(&context->arena, PtxReadVariable, parsed->variable_count);
    reader.functions = arena_new_array(&context->arena, IrFunctionId, parsed->functions.count);
    array_for_each (file, &parsed->files)
        map_put(&context->arena, &reader.file_paths, (uint64_t)file->number + 1, intern(&reader, file->path));

    array_for_each (function, &parsed->functions) declare_function(&reader, *function);
    for_each_global(&reader, parsed, declare_global);
    for_each_global(&reader, parsed, add_relocations);
    array_for_each (function, &parsed->functions) {
        if ((*function)->has_body) read_function(&reader, *function);
    }
    return context->diagnostics.error_count == earlier_errors ? reader.module : NULL;
}
