// Finds the functions that a module needs from libdevice, and brings them in with their helpers and tables.
#include "bitcode/bitcode.h"
#include "bitcode/body.h"

#include <sys/stat.h>

IrSignature bitcode_signature(BitcodeLibrary *library, uint32_t id) {
    const BitcodeType *type = bitcode_type(library, library->values.items[id].type);
    bitcode_require(&library->file, type->kind == BITCODE_TYPE_FUNCTION, "a function's type is invalid");
    const BitcodeType *result = bitcode_type(library, type->members[0]);
    IrSignature signature = {arena_new_array(library->arena, IrParameter, type->member_count - 1),
                             arena_new_array(library->arena, IrParameter, result->part_count), type->member_count - 1,
                             result->part_count};
    bool is_valid = true;
    for (uint32_t i = 0; i < signature.parameter_count; i++) {
        const BitcodeType *parameter = bitcode_type(library, type->members[i + 1]);
        is_valid &= parameter->kind == BITCODE_TYPE_SCALAR && parameter->parts[0] != IR_I1;
        signature.parameters[i].type = parameter->parts[0];
    }
    for (uint32_t i = 0; i < signature.result_count; i++)
        is_valid &= (signature.results[i].type = result->parts[i]) != IR_I1;
    bitcode_require(&library->file, is_valid, "a function's type is not supported");
    return signature;
}

static void claim(BitcodeLibrary *library, uint32_t id, IrFunction *function) {
    function->is_library = true;
    function->linkage = IR_LINKAGE_INTERNAL;
    if (!function->source_name) function->source_name = function->name;
    library->values.items[id].made = function->id;
    array_push(library->arena, &library->pending, id);
    array_push(library->arena, &library->pending, function->id);
}

// The program's own symbols keep their names.
static Name unused_name(BitcodeLibrary *library, const char *text) {
    Context *context = library->module->context;
    for (;; text = arena_format(library->arena, "%s$", text)) {
        Name name = name_from_string(context, text);
        if (name && !ir_find_function(library->module, name) && !ir_find_global(library->module, name)) return name;
    }
}

// libdevice has inlined all that it wants inlined. What it still calls are slow paths, meant to be shared.
IrFunctionId bitcode_import_function(BitcodeLibrary *library, uint32_t id) {
    if (library->values.items[id].made) return library->values.items[id].made;
    IrFunction *function = ir_add_function(library->module, unused_name(library, bitcode_name(library, id)),
                                           bitcode_signature(library, id));
    function->inlining = IR_INLINE_NEVER;
    claim(library, id, function);
    return function->id;
}

static bool have_same_types(const IrParameter *left, const IrParameter *right, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (left[i].type != right[i].type || left[i].passing != right[i].passing) return false;
    return true;
}

static bool have_same_body(const IrFunction *left, const IrFunction *right) {
    const IrSignature *a = &left->signature, *b = &right->signature;
    return a->parameter_count == b->parameter_count &&
           have_same_types(a->parameters, b->parameters, a->parameter_count) &&
           left->insts.count == right->insts.count && left->lists.count == right->lists.count &&
           memcmp(left->insts.items, right->insts.items, left->insts.count * sizeof(IrInst)) == 0 &&
           memcmp(left->lists.items, right->lists.items, left->lists.count * sizeof(uint32_t)) == 0;
}

IrFunctionId bitcode_share_slow_path(BitcodeLibrary *library, const IrFunction *draft) {
    IrModule *module = library->module;
    array_for_each (id, &library->slow_paths) {
        if (have_same_body(module->functions.items[*id], draft)) return *id;
    }
    Name name = unused_name(library, "__internal_trig_reduction_slowpath");
    IrFunction *function = ir_add_function(module, name, draft->signature), added = *function;
    *function = *draft;
    function->id = added.id;
    function->name = function->source_name = name;
    function->signature = added.signature;
    function->effects = added.effects;
    function->inlining = IR_INLINE_NEVER;
    function->is_library = true;
    array_push(library->arena, &library->slow_paths, function->id);
    return function->id;
}

// The variables are tables that nothing writes.
IrGlobalId bitcode_import_variable(BitcodeLibrary *library, uint32_t id) {
    BitcodeValue *variable = &library->values.items[id];
    if (variable->made) return variable->made;
    const BitcodeValue *data = bitcode_value(library, variable->bits - 1);
    const BitcodeType *type = bitcode_type(library, data->type);
    bool is_table = data->kind == BITCODE_DATA && type->kind == BITCODE_TYPE_ARRAY && type->size;
    const BitcodeType *element = is_table ? bitcode_type(library, type->members[0]) : NULL;
    bitcode_require(&library->file,
                    element && element->kind == BITCODE_TYPE_SCALAR && data->count * element->size <= type->size,
                    "a kind of variable is not supported");
    uint8_t *bytes = arena_zeroed(library->arena, type->size);
    for (uint32_t i = 0; i < data->count; i++) memcpy(bytes + i * element->size, &data->items[i], element->size);
    Name name = unused_name(library, bitcode_name(library, id));
    IrGlobal global = {
        name,          name, .space = IR_SPACE_GLOBAL, .is_read_only = true, .alignment = 16, .size = type->size,
        .bytes = bytes};
    return variable->made = ir_add_global(library->module, global);
}

static void resolve(BitcodeLibrary *library, IrFunction *function) {
    Context *context = library->module->context;
    uint32_t id = bitcode_find_function(library, name_text(context, function->name));
    if (id == UINT32_MAX) return;
    IrSignature own = bitcode_signature(library, id);
    const IrSignature *declared = &function->signature;
    if (own.parameter_count == declared->parameter_count && own.result_count == declared->result_count &&
        have_same_types(own.parameters, declared->parameters, own.parameter_count) &&
        have_same_types(own.results, declared->results, own.result_count))
        claim(library, id, function);
    else
        diagnostic_error(context, function->location, "'%s' is declared with another type than it has in libdevice",
                         name_text(context, function->name));
}

static bool is_wanted(const IrModule *module, const IrFunction *function) {
    return !ir_is_defined(function) && strncmp(name_text(module->context, function->name), "__nv_", 5) == 0;
}

void bitcode_read_pending(BitcodeLibrary *library) {
    while (library->pending.count) {
        IrFunction *function = library->module->functions.items[array_pop(&library->pending)];
        uint32_t id = array_pop(&library->pending);
        BitcodeBody body = bitcode_decode_body(library, id);
        bitcode_find_slow_paths(&body, strstr(name_text(library->module->context, function->name), "slowpath"));
        bitcode_translate_body(&body, function);
    }
}

static void link_file(IrModule *module, BitcodeFile file) {
    BitcodeLibrary library = {file, &module->context->arena, module, ptx_inline_reader_create(module)};
    bitcode_read_index(&library);
    bool lacks_doubles = module->context->options->architecture < PTX_FIRST_WITH_DOUBLES;
    for (IrFunctionId id = 1, count = module->functions.count; id < count; id++) {
        IrFunction *function = module->functions.items[id];
        if (is_wanted(module, function) && !(lacks_doubles && bitcode_demote(&library, function)))
            resolve(&library, function);
    }
    bitcode_read_pending(&library);
}

void bitcode_link(IrModule *module) {
    Context *context = module->context;
    for (IrFunctionId id = 1; id < module->functions.count; id++) {
        const IrFunction *function = module->functions.items[id];
        if (!is_wanted(module, function)) continue;
        const char *path = context->options->libdevice_path;
        struct stat status;
        if (!path || stat(path, &status) != 0)
            diagnostic_fatal(context, function->location,
                             "'%s' needs the CUDA toolkit's math library, and %s was not found",
                             name_text(context, function->name), path ? path : "libdevice.10.bc");
        link_file(module, (BitcodeFile){context, path, .size = (uint64_t)status.st_size});
        return;
    }
}
