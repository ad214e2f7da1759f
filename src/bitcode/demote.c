// Before sm_13 there are no doubles, and a function on them becomes a call of its twin on floats: sin of sinf.
// Demoting its own arithmetic would not do, since that relies on the format's bits.
#include "bitcode/library.h"

enum { MOST_PARAMETERS = 5 };

static bool is_demoted(const IrParameter *own, const IrParameter *twin, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (twin[i].type != (own[i].type == IR_F64 ? IR_F32 : own[i].type)) return false;
    return true;
}

// The bitcode's types do not reach the IR, so the functions that write doubles through pointers go by name.
static bool writes_doubles(const char *name) { return strstr(name, "sincos") || strstr(name, "modf"); }

static void call_twin(IrModule *module, IrFunction *function, IrFunctionId twin) {
    const IrSignature *signature = &function->signature;
    bool has_outputs = writes_doubles(name_text(module->context, function->name));
    IrBuilder *builder = ir_builder_start(module, function);
    IrValue arguments[MOST_PARAMETERS];
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        arguments[i] = ir_parameter(builder, i);
        if (signature->parameters[i].type == IR_F64)
            arguments[i] = ir_convert(builder, IR_FCONVERT, IR_F32, arguments[i]);
        else if (has_outputs)
            arguments[i] = ir_to_generic(builder, IR_SPACE_LOCAL, ir_new_slot(builder, (IrSlot){4, 4}));
    }
    IrValue result = ir_call(builder, twin, arguments);
    for (uint32_t i = 1; has_outputs && i < signature->parameter_count; i++) {
        IrValue output = ir_load(builder, IR_F32, IR_SPACE_GENERIC, arguments[i], 4, 0);
        ir_store(builder, IR_SPACE_GENERIC, ir_parameter(builder, i), ir_convert(builder, IR_FCONVERT, IR_F64, output),
                 8, 0);
    }
    if (signature->result_count && signature->results[0].type == IR_F64)
        result = ir_convert(builder, IR_FCONVERT, IR_F64, result);
    ir_return(builder, &result, signature->result_count);
    ir_builder_finish(builder);
}

bool bitcode_demote(BitcodeLibrary *library, IrFunction *function) {
    IrModule *module = library->module;
    const char *name = arena_format(library->arena, "%sf", name_text(module->context, function->name));
    uint32_t id = bitcode_find_function(library, name);
    if (id == UINT32_MAX) return false;
    const IrSignature *own = &function->signature, twin = bitcode_signature(library, id);
    if (own->parameter_count != twin.parameter_count || own->parameter_count > MOST_PARAMETERS ||
        own->result_count != twin.result_count || own->result_count > 1 ||
        !is_demoted(own->parameters, twin.parameters, own->parameter_count) ||
        !is_demoted(own->results, twin.results, own->result_count))
        return false;
    function->is_library = true;
    call_twin(module, function, bitcode_import_function(library, id));
    return true;
}
