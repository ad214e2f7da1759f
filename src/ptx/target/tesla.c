// Adapts a module to sm_1x, before optimization. There is no stack, so every call must be inlined. Before sm_13,
// arithmetic on doubles is done in single precision, while doubles in memory keep their format for the host's sake.
#include "ir/copy.h"
#include "ptx/target/target.h"

static bool is_arithmetic(const IrInst *inst) {
    return inst->op >= IR_FADD && inst->op <= IR_TO_UNSIGNED && inst->op != IR_FCONVERT;
}

static IrValue demote(IrBuilder *builder, IrInst inst, IrValue *operands) {
    for (uint32_t i = 0; i < inst.count; i++)
        if (ir_type_of(builder, operands[i]) == IR_F64)
            operands[i] = ir_convert(builder, IR_FCONVERT, IR_F32, operands[i]);
    bool was_double = inst.type == IR_F64;
    if (was_double) inst.type = IR_F32;
    IrValue result = ir_emit(builder, inst, operands, inst.count);
    return was_double ? ir_convert(builder, IR_FCONVERT, IR_F64, result) : result;
}

static bool adapt(IrCopier *copier, IrValue value) {
    IrBuilder *builder = copier->builder;
    const IrInst *inst = ir_inst(copier->source, value);
    bool is_bitwise = inst->op == IR_POPCOUNT || inst->op == IR_LEADING_ZEROS || inst->op == IR_REVERSE_BITS ||
                      inst->op == IR_PERMUTE;
    bool lacks_doubles = builder->module->context->options->architecture < PTX_FIRST_WITH_DOUBLES;
    if (!is_bitwise && !(lacks_doubles && is_arithmetic(inst))) return false;
    ir_copy_locate(copier, inst);
    IrValue *operands = ir_copy_operands(copier, inst);
    ir_copy_define(copier, value,
                   is_bitwise ? ptx_expand_bit_operation(builder, inst->op, operands)
                              : demote(builder, *inst, operands));
    return true;
}

static void warn_of_doubles(Context *context, const IrFunction *function) {
    array_for_each (inst, &function->insts) {
        if (inst->type != IR_F64 || !inst->block) continue;
        diagnostic_warning(context, inst->location ? inst->location : function->location,
                           "double is not supported before sm_%d; demoting to float", PTX_FIRST_WITH_DOUBLES);
        return;
    }
}

// libdevice rounds some steps of its approximations in a direction, which sm_1x cannot, and which costs little accuracy
// to ignore. A function whose name ends in a direction is left to be refused.
static void round_to_nearest(const Context *context, IrFunction *function) {
    const char *suffix = strrchr(name_text(context, function->name), '_');
    if (suffix && suffix[1] == 'r' && strlen(suffix) == 3) return;
    array_for_each (inst, &function->insts) {
        if (inst->type == IR_F32 && inst->op >= IR_FADD && inst->op <= IR_FSQRT &&
            (inst->op >= IR_FMA || inst->mode != IR_ROUND_ZERO))
            inst->mode = IR_ROUND_NEAREST;
    }
}

void ptx_prepare_target(IrModule *module) {
    Context *context = module->context;
    uint32_t architecture = context->options->architecture;
    ptx_define_external_variables(module);
    for (IrFunctionId id = 1; architecture < PTX_FERMI && id < module->functions.count; id++) {
        IrFunction *function = module->functions.items[id];
        if (!ir_is_defined(function)) continue;
        if (function->is_library)
            round_to_nearest(context, function);
        else if (architecture < PTX_FIRST_WITH_DOUBLES)
            warn_of_doubles(context, function);
        ir_copy_function(module, function, &(IrCopyHooks){.inst = adapt}, NULL);
        if (function->is_kernel) continue;
        if (function->inlining == IR_INLINE_NEVER && !function->is_library)
            diagnostic_warning(context, function->location, "'%s' is inlined despite __noinline__: sm_%u has no stack",
                               name_text(context, function->source_name), architecture);
        function->inlining = IR_INLINE_ALWAYS;
        function->linkage = IR_LINKAGE_INTERNAL;
    }
}
