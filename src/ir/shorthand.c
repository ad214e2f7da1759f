// The common ways to call ir_emit.
#include "ir/builder.h"

IrValue ir_unary(IrBuilder *builder, IrOp op, IrValue value) {
    bool counts_bits = op == IR_POPCOUNT || op == IR_LEADING_ZEROS;
    return ir_convert(builder, op, counts_bits ? IR_I32 : ir_type_of(builder, value), value);
}

IrValue ir_binary(IrBuilder *builder, IrOp op, IrValue left, IrValue right) {
    IrInst inst = {.op = (uint8_t)op, .type = op == IR_PACK ? IR_I64 : ir_built(builder, left)->type};
    return IR_EMIT(builder, inst, left, right);
}

IrValue ir_binary_constant(IrBuilder *builder, IrOp op, IrValue left, uint64_t right) {
    bool is_shift = op == IR_SHL || op == IR_LSHR || op == IR_ASHR;
    return ir_binary(builder, op, left, ir_constant(builder, is_shift ? IR_I32 : ir_type_of(builder, left), right));
}

IrValue ir_not(IrBuilder *builder, IrValue value) { return ir_binary_constant(builder, IR_XOR, value, UINT64_MAX); }

IrValue ir_compare(IrBuilder *builder, unsigned condition, IrValue left, IrValue right) {
    uint8_t op = ir_type_is_float(ir_type_of(builder, left)) ? IR_FCOMPARE : IR_COMPARE;
    return IR_EMIT(builder, ((IrInst){.op = op, .type = IR_I1, .mode = (uint8_t)condition}), left, right);
}

IrValue ir_select(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false) {
    IrInst inst = {.op = IR_SELECT, .type = ir_built(builder, if_true)->type};
    return IR_EMIT(builder, inst, condition, if_true, if_false);
}

IrValue ir_convert(IrBuilder *builder, IrOp op, IrType type, IrValue value) {
    return IR_EMIT(builder, ((IrInst){.op = (uint8_t)op, .type = (uint8_t)type}), value);
}

IrValue ir_resize(IrBuilder *builder, IrType type, IrValue value, bool is_signed) {
    IrType from = ir_type_of(builder, value);
    if (from == type) return value;
    IrOp extend = is_signed ? IR_SIGN_EXTEND : IR_ZERO_EXTEND;
    return ir_convert(builder, type < from ? IR_TRUNCATE : extend, type, value);
}

IrValue ir_special(IrBuilder *builder, IrSpecial special) {
    return ir_emit(builder, (IrInst){.op = IR_SPECIAL, .type = IR_I32, .mode = (uint8_t)special}, NULL, 0);
}

IrValue ir_result(IrBuilder *builder, IrValue tuple, uint32_t index) {
    const IrModule *module = builder->module;
    const IrInst *source = ir_built(builder, tuple);
    if (source->type != IR_TUPLE) return tuple;
    IrInst inst = {.op = IR_RESULT, .type = source->mode, .detail = index};
    if (source->op == IR_CALL) inst.type = module->functions.items[source->detail]->signature.results[index].type;
    if (source->op == IR_CALL_POINTER) inst.type = module->signatures.items[source->detail].results[index].type;
    if (source->op == IR_ASSEMBLY) inst.type = module->assemblies.items[source->detail].result_types[index];
    return IR_EMIT(builder, inst, tuple);
}

IrValue ir_to_generic(IrBuilder *builder, IrSpace space, IrValue address) {
    if (space == IR_SPACE_GENERIC) return address;
    return IR_EMIT(builder, ((IrInst){.op = IR_TO_GENERIC, .type = IR_I64, .space = space}), address);
}

IrValue ir_to_space(IrBuilder *builder, IrSpace space, IrValue address) {
    if (space == IR_SPACE_GENERIC) return address;
    return IR_EMIT(builder, ((IrInst){.op = IR_TO_SPACE, .type = ir_address_type(space), .space = space}), address);
}

IrValue ir_is_in_space(IrBuilder *builder, IrSpace space, IrValue address) {
    return IR_EMIT(builder, ((IrInst){.op = IR_IS_IN_SPACE, .type = IR_I1, .space = space}), address);
}

static IrInst access(IrOp op, IrSpace space, uint32_t alignment, unsigned flags) {
    unsigned align_log2 = bits_log2(MAX(alignment, 1));
    return (IrInst){.op = (uint8_t)op, .flags = (uint16_t)flags, .space = space, .align_log2 = align_log2};
}

IrValue ir_load(IrBuilder *builder, IrType type, IrSpace space, IrValue address, uint32_t alignment, unsigned flags) {
    IrInst inst = access(IR_LOAD, space, alignment, flags);
    inst.type = (uint8_t)type;
    return IR_EMIT(builder, inst, address);
}

void ir_store(IrBuilder *builder, IrSpace space, IrValue address, IrValue value, uint32_t alignment, unsigned flags) {
    IR_EMIT(builder, access(IR_STORE, space, alignment, flags), address, value);
}

void ir_copy_memory(IrBuilder *builder, IrValue to, IrValue from, IrValue size, uint32_t alignment, unsigned flags) {
    IR_EMIT(builder, access(IR_COPY_MEMORY, IR_SPACE_GENERIC, alignment, flags), to, from, size);
}

void ir_fill_memory(IrBuilder *builder, IrValue to, IrValue byte, IrValue size, uint32_t alignment, unsigned flags) {
    IR_EMIT(builder, access(IR_FILL_MEMORY, IR_SPACE_GENERIC, alignment, flags), to, byte, size);
}

static uint8_t result_type(const IrSignature *signature) {
    if (signature->result_count == 1) return signature->results[0].type;
    return signature->result_count ? IR_TUPLE : IR_VOID;
}

IrValue ir_call(IrBuilder *builder, IrFunctionId callee, const IrValue *arguments) {
    const IrSignature *signature = &builder->module->functions.items[callee]->signature;
    IrInst inst = {.op = IR_CALL, .type = result_type(signature), .detail = callee};
    return ir_emit(builder, inst, arguments, signature->parameter_count);
}

IrValue ir_call_pointer(IrBuilder *builder, uint32_t signature, IrValue pointer, const IrValue *arguments) {
    Arena *arena = &builder->module->context->drafts;
    const IrSignature *called = &builder->module->signatures.items[signature];
    IndexArray operands = {0};
    array_push(arena, &operands, pointer);
    array_append(arena, &operands, arguments, called->parameter_count);
    IrInst inst = {.op = IR_CALL_POINTER, .type = result_type(called), .detail = signature};
    return ir_emit(builder, inst, operands.items, operands.count);
}

IrValue ir_assembly(IrBuilder *builder, uint32_t assembly, unsigned flags, const IrValue *inputs, uint32_t count) {
    const IrAssembly *text = &builder->module->assemblies.items[assembly];
    IrInst inst = {.op = IR_ASSEMBLY, .flags = (uint16_t)flags, .detail = assembly};
    if (text->result_count) inst.type = text->result_count == 1 ? text->result_types[0] : IR_TUPLE;
    return ir_emit(builder, inst, inputs, count);
}
