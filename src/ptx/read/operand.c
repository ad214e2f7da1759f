// Reads and writes the operands of the instruction being translated, and keeps count of what has been understood.
#include "ptx/read/reader.h"

IrType ptx_ir_type(PtxType type) {
    unsigned bits = ptx_types[type].bits;
    if (type == PTX_TYPE_PRED) return IR_I1;
    if (type == PTX_TYPE_F32) return IR_F32;
    if (type == PTX_TYPE_F64) return IR_F64;
    return bits >= 8 && bits <= 64 ? ir_integer_type(bits / 8) : IR_VOID;
}

IrSpace ptx_ir_space(PtxModifier space) {
    switch (space) {
    case PTX_MOD_GLOBAL: return IR_SPACE_GLOBAL;
    case PTX_MOD_SHARED: return IR_SPACE_SHARED;
    case PTX_MOD_CONST: return IR_SPACE_CONSTANT;
    case PTX_MOD_LOCAL: return IR_SPACE_LOCAL;
    case PTX_MOD_PARAM: return IR_SPACE_PARAMETER;
    default: return IR_SPACE_GENERIC;
    }
}

void ptx_begin_instruction(PtxReader *reader, const PtxInstruction *instruction) {
    reader->instruction = instruction;
    reader->taken_modifiers = 0;
    reader->taken_operands = 0;
    reader->is_rejected = instruction->is_unknown || instruction->modifier_count >= 64;
}

bool ptx_take(PtxReader *reader, PtxModifier modifier) {
    for (unsigned i = 0; i < reader->instruction->modifier_count; i++) {
        if (reader->instruction->modifiers[i] != modifier) continue;
        reader->taken_modifiers |= (uint64_t)1 << i % 64;
        return true;
    }
    return false;
}

PtxModifier ptx_take_class(PtxReader *reader, PtxModifierClass class) {
    PtxModifier modifier = ptx_modifier(reader->instruction, class);
    ptx_take(reader, modifier);
    return modifier;
}

IrValue ptx_reject(PtxReader *reader) {
    reader->is_rejected = true;
    return 0;
}

const PtxOperand *ptx_take_operand(PtxReader *reader, uint32_t index) {
    static const PtxOperand missing = {.kind = PTX_OPERAND_SINK};
    reader->taken_operands = MAX(reader->taken_operands, index + 1);
    if (index < reader->instruction->operand_count) return &reader->instruction->operands[index];
    ptx_reject(reader);
    return &missing;
}

bool ptx_accepts(PtxReader *reader) {
    return !reader->is_rejected && reader->taken_operands == reader->instruction->operand_count &&
           reader->taken_modifiers == bits_mask(reader->instruction->modifier_count);
}

IrValue ptx_get_register(PtxReader *reader, uint32_t index) {
    const PtxReadRegister *reg = &reader->registers[index];
    if (reg->in_variable) return ir_get(reader->builder, reg->variable);
    return reg->value ? reg->value : ir_undefined(reader->builder, reg->type);
}

void ptx_set_register(PtxReader *reader, uint32_t index, IrValue value) {
    PtxReadRegister *reg = &reader->registers[index];
    if (reader->guard) {
        IrValue choices[] = {value, ptx_get_register(reader, index)};
        bool is_negated = reader->instruction->guard_negated;
        value = ir_select(reader->builder, reader->guard, choices[is_negated], choices[!is_negated]);
    }
    if (reg->in_variable)
        ir_set(reader->builder, reg->variable, value);
    else
        reg->value = value;
}

IrValue ptx_coerce(IrBuilder *builder, IrValue value, IrType type, bool is_signed) {
    IrType from = ir_type_of(builder, value);
    if (from == type) return value;
    if (ir_type_is_float(from)) value = ir_convert(builder, IR_BITCAST, ir_integer_type(ir_type_size(from)), value);
    if (!ir_type_is_float(type)) return ir_resize(builder, type, value, is_signed);
    value = ir_resize(builder, ir_integer_type(ir_type_size(type)), value, is_signed);
    return ir_convert(builder, IR_BITCAST, type, value);
}

IrValue ptx_variable_address(PtxReader *reader, const PtxVariable *variable, int64_t offset, IrSpace *space) {
    IrBuilder *builder = reader->builder;
    const PtxReadVariable *place = &reader->variables[variable->index];
    *space = ptx_ir_space(variable->space);
    IrValue address = place->global ? ir_global_address(builder, place->global) : place->address;
    if (!address) {
        ptx_reject(reader);
        return ir_undefined(builder, ir_address_type(*space));
    }
    if (ir_built(builder, address)->op == IR_SLOT) *space = IR_SPACE_LOCAL;
    return offset ? ir_binary_constant(builder, IR_OFFSET, address, (uint64_t)offset) : address;
}

static IrValue read_special(PtxReader *reader, PtxSpecial special) {
    for (unsigned i = 0; i < IR_SPECIAL_COUNT; i++)
        if (strcmp(ir_specials[i].text, ptx_specials[special].name + 1) == 0) return ir_special(reader->builder, i);
    return 0;
}

static bool widths_agree(IrType reg, IrType type, PtxWidth width) {
    if (width == PTX_MAY_BE_WIDER && type != IR_I1) return type && ir_type_bits(reg) >= ir_type_bits(type);
    return type && ir_type_bits(reg) == ir_type_bits(type);
}

static IrValue read_register(PtxReader *reader, const PtxOperand *operand, IrType type, PtxWidth width) {
    IrType held = reader->registers[operand->index].type;
    if (!widths_agree(held, type, width) || operand->selector_bits || (operand->negated && type != IR_I1) ||
        (operand->offset && held != IR_I32 && held != IR_I64))
        return 0;
    IrValue value = ptx_get_register(reader, operand->index);
    if (operand->offset) return ir_binary_constant(reader->builder, IR_ADD, value, (uint64_t)operand->offset);
    return operand->negated ? ir_not(reader->builder, value) : value;
}

// 0 if the operand cannot be read as the type.
static IrValue read_scalar(PtxReader *reader, const PtxOperand *operand, PtxType type, PtxWidth width) {
    IrType wanted = ptx_ir_type(type);
    bool is_integer = wanted >= IR_I16 && wanted <= IR_I64 && ptx_types[type].class != PTX_FLOATING;
    IrSpace space;
    switch (operand->kind) {
    case PTX_OPERAND_REGISTER: return read_register(reader, operand, wanted, width);
    case PTX_OPERAND_INTEGER:
        if (ptx_types[type].class == PTX_FLOATING || !wanted) return 0;
        return ir_constant(reader->builder, wanted, ptx_immediate_bits(operand, type));
    case PTX_OPERAND_FLOAT:
    case PTX_OPERAND_DOUBLE:
        if (!ir_type_is_float(wanted) && type != (operand->kind == PTX_OPERAND_FLOAT ? PTX_TYPE_B32 : PTX_TYPE_B64))
            return 0;
        return ir_constant(reader->builder, wanted, ptx_immediate_bits(operand, type));
    case PTX_OPERAND_SPECIAL: return is_integer ? read_special(reader, operand->index) : 0;
    case PTX_OPERAND_VARIABLE:
        return is_integer ? ptx_variable_address(reader, operand->variable, operand->offset, &space) : 0;
    case PTX_OPERAND_FUNCTION:
        if (wanted != IR_I64 || ptx_text_is(operand->function->name, "_")) return 0;
        return ir_function_address(reader->builder, reader->functions[operand->function->index]);
    default: return 0;
    }
}

IrValue ptx_read(PtxReader *reader, const PtxOperand *operand, PtxType type, PtxWidth width) {
    IrType wanted = ptx_ir_type(type);
    IrValue value = read_scalar(reader, operand, type, width);
    if (value) return ptx_coerce(reader->builder, value, wanted, false);
    ptx_reject(reader);
    return ir_undefined(reader->builder, wanted ? wanted : IR_I32);
}

bool ptx_fits(PtxReader *reader, const PtxOperand *operand, IrType type, PtxWidth width) {
    if (operand->kind == PTX_OPERAND_SINK) return true;
    if (operand->kind == PTX_OPERAND_REGISTER && !operand->negated && !operand->selector_bits && !operand->offset &&
        widths_agree(reader->registers[operand->index].type, type, width))
        return true;
    return ptx_reject(reader);
}

void ptx_write(PtxReader *reader, const PtxOperand *operand, IrValue value, bool is_signed) {
    if (operand->kind != PTX_OPERAND_REGISTER) return;
    IrType type = reader->registers[operand->index].type;
    ptx_set_register(reader, operand->index, ptx_coerce(reader->builder, value, type, is_signed));
}

IrValue ptx_source(PtxReader *reader, uint32_t index, PtxType type) {
    return ptx_read(reader, ptx_take_operand(reader, index), type, PTX_SAME_WIDTH);
}

bool ptx_define(PtxReader *reader, IrValue value) {
    const PtxOperand *destination = ptx_take_operand(reader, 0);
    PtxWidth width = reader->instruction->opcode == PTX_OP_CVT ? PTX_MAY_BE_WIDER : PTX_SAME_WIDTH;
    if (!value || !ptx_fits(reader, destination, ir_type_of(reader->builder, value), width) || !ptx_accepts(reader))
        return false;
    ptx_write(reader, destination, value, ptx_type_is_signed(reader->instruction->types[0]));
    return true;
}
