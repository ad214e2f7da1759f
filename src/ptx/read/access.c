// Translates the instructions that touch memory or other threads: loads, stores, atomics, conversions of addresses,
// fences, barriers, shuffles and votes.
#include "ptx/read/reader.h"

enum { LARGEST_ACCESS = 16 };

IrSpace ptx_take_space(PtxReader *reader) {
    PtxModifier space = ptx_take_class(reader, PTX_CLASS_SPACE);
    if (space == PTX_MOD_SHARED_CLUSTER) ptx_reject(reader);
    return ptx_ir_space(space);
}

void ptx_take_ordering(PtxReader *reader, IrInst *inst) {
    switch (ptx_take_class(reader, PTX_CLASS_ORDER)) {
    case PTX_MOD_VOLATILE: inst->flags |= IR_VOLATILE; break;
    case PTX_MOD_RELAXED: inst->order = IR_ORDER_RELAXED; break;
    case PTX_MOD_ACQUIRE: inst->order = IR_ORDER_ACQUIRE; break;
    case PTX_MOD_RELEASE: inst->order = IR_ORDER_RELEASE; break;
    case PTX_MOD_ACQ_REL: inst->order = IR_ORDER_ACQUIRE_RELEASE; break;
    case PTX_MOD_SC: inst->order = IR_ORDER_SEQUENTIAL; break;
    default: break;
    }
    switch (ptx_take_class(reader, PTX_CLASS_SCOPE)) {
    case PTX_MOD_CTA: inst->scope = IR_SCOPE_BLOCK; break;
    case PTX_MOD_CLUSTER: inst->scope = IR_SCOPE_CLUSTER; break;
    case PTX_MOD_SYS: inst->scope = IR_SCOPE_SYSTEM; break;
    default: break;
    }
}

IrValue ptx_address(PtxReader *reader, uint32_t index, IrSpace *space) {
    IrBuilder *builder = reader->builder;
    const PtxOperand *operand = ptx_take_operand(reader, index);
    const PtxOperand *base = operand->kind == PTX_OPERAND_ADDRESS && operand->count == 1 ? operand->elements : NULL;
    IrType type = ir_address_type(*space);
    if (base && base->kind == PTX_OPERAND_VARIABLE) {
        if (*space && *space != ptx_ir_space(base->variable->space)) ptx_reject(reader);
        return ptx_variable_address(reader, base->variable, operand->offset, space);
    }
    IrValue address;
    if (base && base->kind == PTX_OPERAND_INTEGER) {
        address = ir_constant(builder, type, base->bits);
    } else if (base && base->kind == PTX_OPERAND_REGISTER &&
               ir_type_bits(reader->registers[base->index].type) >= ir_type_bits(type)) {
        address = ptx_coerce(builder, ptx_get_register(reader, base->index), type, false);
    } else {
        ptx_reject(reader);
        return ir_undefined(builder, type);
    }
    if (*space == IR_SPACE_PARAMETER && !builder->function->is_kernel && reader->source) *space = IR_SPACE_LOCAL;
    return operand->offset ? ir_binary_constant(builder, IR_OFFSET, address, (uint64_t)operand->offset) : address;
}

// The operands that the elements of an access go to or come from, or NULL.
static const PtxOperand *take_elements(PtxReader *reader, uint32_t index) {
    const PtxOperand *operand = ptx_take_operand(reader, index);
    if (operand->kind != PTX_OPERAND_VECTOR) return reader->instruction->vector == 1 ? operand : NULL;
    return operand->count == reader->instruction->vector ? operand->elements : NULL;
}

// Fills in what loads and stores share, and gives the address.
static IrValue describe_access(PtxReader *reader, uint32_t index, IrInst *inst) {
    IrType type = ptx_ir_type(reader->instruction->types[0]);
    unsigned size = ir_type_size(type) * reader->instruction->vector;
    if (type <= IR_I1 || size > LARGEST_ACCESS || reader->instruction->vector > 4) return ptx_reject(reader);
    IrSpace space = ptx_take_space(reader);
    IrValue address = ptx_address(reader, index, &space);
    ptx_take_ordering(reader, inst);
    inst->space = space;
    inst->align_log2 = bits_log2(size);
    return address;
}

static const PtxReadVariable *scalar_parameter_at(PtxReader *reader, const PtxOperand *address) {
    if (address->kind != PTX_OPERAND_ADDRESS || address->elements->kind != PTX_OPERAND_VARIABLE) return NULL;
    const PtxReadVariable *place = &reader->variables[address->elements->variable->index];
    return place->value ? place : NULL;
}

static bool translate_load(PtxReader *reader) {
    PtxType type = reader->instruction->types[0];
    uint32_t count = reader->instruction->vector;
    const PtxOperand *elements = take_elements(reader, 0);
    const PtxReadVariable *parameter = scalar_parameter_at(reader, ptx_take_operand(reader, 1));
    IrInst inst = {.op = IR_LOAD, .type = ptx_ir_type(type)};
    IrValue address = 0;
    if (parameter)
        ptx_take(reader, PTX_MOD_PARAM);
    else
        address = describe_access(reader, 1, &inst);
    if (ptx_take(reader, PTX_MOD_NC) || reader->instruction->opcode == PTX_OP_LDU) inst.flags |= IR_READ_ONLY;
    ptx_take(reader, PTX_MOD_CA);
    for (uint32_t i = 0; elements && i < count; i++) ptx_fits(reader, &elements[i], inst.type, PTX_MAY_BE_WIDER);
    if (!elements || !ptx_accepts(reader)) return false;

    if (count > 1) {
        inst.mode = inst.type;
        inst.type = IR_TUPLE;
        inst.detail = count;
    }
    IrValue loaded = parameter ? parameter->value : IR_EMIT(reader->builder, inst, address);
    for (uint32_t i = 0; i < count; i++)
        ptx_write(reader, &elements[i], ir_result(reader->builder, loaded, i), ptx_type_is_signed(type));
    return true;
}

static bool translate_store(PtxReader *reader) {
    uint32_t count = reader->instruction->vector;
    const PtxOperand *elements = take_elements(reader, 1);
    IrInst inst = {.op = IR_STORE};
    IrValue operands[5] = {describe_access(reader, 0, &inst)};
    if (!elements || reader->is_rejected || inst.space == IR_SPACE_CONSTANT || inst.space == IR_SPACE_PARAMETER)
        return false;
    ptx_take(reader, PTX_MOD_WB);
    for (uint32_t i = 0; i < count; i++)
        operands[i + 1] = ptx_read(reader, &elements[i], reader->instruction->types[0], PTX_MAY_BE_WIDER);
    if (!ptx_accepts(reader)) return false;
    ir_emit(reader->builder, inst, operands, count + 1);
    return true;
}

static IrAtomic take_atomic_operation(PtxReader *reader, PtxType type) {
    PtxModifier operation = ptx_take_class(reader, PTX_CLASS_OPERATION);
    if (ptx_types[type].class == PTX_FLOATING && operation != PTX_MOD_ADD) ptx_reject(reader);
    switch (operation) {
    case PTX_MOD_ADD: return IR_ATOMIC_ADD;
    case PTX_MOD_MIN: return ptx_type_is_signed(type) ? IR_ATOMIC_SMIN : IR_ATOMIC_UMIN;
    case PTX_MOD_MAX: return ptx_type_is_signed(type) ? IR_ATOMIC_SMAX : IR_ATOMIC_UMAX;
    case PTX_MOD_INC: return IR_ATOMIC_INCREMENT;
    case PTX_MOD_DEC: return IR_ATOMIC_DECREMENT;
    case PTX_MOD_AND: return IR_ATOMIC_AND;
    case PTX_MOD_OR: return IR_ATOMIC_OR;
    case PTX_MOD_XOR: return IR_ATOMIC_XOR;
    case PTX_MOD_EXCH: return IR_ATOMIC_EXCHANGE;
    case PTX_MOD_CAS: return IR_ATOMIC_COMPARE_EXCHANGE;
    default: return (IrAtomic)ptx_reject(reader);
    }
}

static bool translate_atomic(PtxReader *reader) {
    PtxType type = reader->instruction->types[0];
    IrInst inst = {.op = IR_ATOMIC, .type = ptx_ir_type(type), .order = IR_ORDER_RELAXED};
    if (inst.type < IR_I32 || ptx_types[type].lanes > 1 || reader->instruction->vector > 1) return false;
    uint32_t first = reader->instruction->opcode == PTX_OP_ATOM;
    inst.mode = take_atomic_operation(reader, type);
    uint32_t count = inst.mode == IR_ATOMIC_COMPARE_EXCHANGE ? 3 : 2;
    IrValue operands[3] = {describe_access(reader, first, &inst)};
    for (uint32_t i = 1; i < count; i++) operands[i] = ptx_source(reader, first + i, type);
    if (first) ptx_fits(reader, ptx_take_operand(reader, 0), inst.type, PTX_SAME_WIDTH);
    if (!ptx_accepts(reader)) return false;
    IrValue old = ir_emit(reader->builder, inst, operands, count);
    return !first || ptx_define(reader, old);
}

static IrValue translate_address_conversion(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    IrSpace space = ptx_take_space(reader);
    if (!space || reader->instruction->types[0] != PTX_TYPE_U64) return 0;
    IrValue address = ptx_source(reader, 1, PTX_TYPE_U64);
    if (ptx_take(reader, PTX_MOD_TO)) return ir_resize(builder, IR_I64, ir_to_space(builder, space, address), false);
    return ir_to_generic(builder, space, ir_resize(builder, ir_address_type(space), address, false));
}

static IrValue translate_space_test(PtxReader *reader) {
    IrSpace space = ptx_take_space(reader);
    if (!space || space == IR_SPACE_PARAMETER) return 0;
    return ir_is_in_space(reader->builder, space, ptx_source(reader, 1, PTX_TYPE_U64));
}

// Adds an instruction that has no result, if the PTX one is accepted.
static bool emit_effect(PtxReader *reader, IrInst inst, uint32_t count) {
    IrValue operands[2];
    for (uint32_t i = 0; i < count; i++) operands[i] = ptx_source(reader, i, PTX_TYPE_B32);
    if (!ptx_accepts(reader)) return false;
    ir_emit(reader->builder, inst, operands, count);
    return true;
}

static bool translate_fence(PtxReader *reader) {
    bool is_membar = reader->instruction->opcode == PTX_OP_MEMBAR;
    IrInst inst = {.op = IR_FENCE, .order = is_membar ? IR_ORDER_SEQUENTIAL : IR_ORDER_ACQUIRE_RELEASE};
    ptx_take_ordering(reader, &inst);
    return ptx_modifier(reader->instruction, PTX_CLASS_SCOPE) && emit_effect(reader, inst, 0);
}

static bool translate_barrier(PtxReader *reader) {
    if (!ptx_take(reader, PTX_MOD_SYNC)) return false;
    if (ptx_take(reader, PTX_MOD_WARP)) return emit_effect(reader, (IrInst){.op = IR_WARP_BARRIER}, 1);
    ptx_take(reader, PTX_MOD_CTA);
    if (reader->instruction->opcode == PTX_OP_BARRIER && !ptx_take(reader, PTX_MOD_ALIGNED)) return false;
    return emit_effect(reader, (IrInst){.op = IR_BARRIER}, reader->instruction->operand_count > 1 ? 2 : 1);
}

static bool is_never_read(const PtxReader *reader, const PtxOperand *operand) {
    if (operand->kind != PTX_OPERAND_REGISTER) return operand->kind == PTX_OPERAND_SINK;
    const PtxRegister *reg = &reader->function->registers.items[operand->index];
    return reg->mentions == 1 && reg->type && !reg->name;
}

// The position of the one modifier of a list that the instruction has.
static uint8_t take_mode(PtxReader *reader, const PtxModifier modes[4]) {
    for (uint8_t i = 0; i < 4; i++)
        if (ptx_take(reader, modes[i])) return i;
    return (uint8_t)ptx_reject(reader);
}

IrShuffle ptx_take_shuffle_mode(PtxReader *reader) {
    static const PtxModifier modes[] = {[IR_SHUFFLE_INDEX] = PTX_MOD_IDX,
                                        [IR_SHUFFLE_UP] = PTX_MOD_UP,
                                        [IR_SHUFFLE_DOWN] = PTX_MOD_DOWN,
                                        [IR_SHUFFLE_XOR] = PTX_MOD_BFLY};
    return take_mode(reader, modes);
}

static bool translate_shuffle(PtxReader *reader) {
    IrInst inst = {.op = IR_SHUFFLE, .type = IR_I32, .mode = ptx_take_shuffle_mode(reader)};
    const PtxOperand *destination = ptx_take_operand(reader, 0);
    if (destination->kind == PTX_OPERAND_PAIR && is_never_read(reader, &destination->elements[1]))
        destination = destination->elements;
    IrValue operands[4];
    for (uint32_t i = 0; i < 4; i++) operands[i] = ptx_source(reader, i + 1, PTX_TYPE_B32);
    if (!ptx_take(reader, PTX_MOD_SYNC) || !ptx_fits(reader, destination, IR_I32, PTX_SAME_WIDTH) ||
        !ptx_accepts(reader))
        return false;
    ptx_write(reader, destination, ir_emit(reader->builder, inst, operands, 4), false);
    return true;
}

static bool translate_vote(PtxReader *reader) {
    static const PtxModifier modes[] = {[IR_VOTE_ALL] = PTX_MOD_ALL,
                                        [IR_VOTE_ANY] = PTX_MOD_ANY,
                                        [IR_VOTE_UNIFORM] = PTX_MOD_UNI,
                                        [IR_VOTE_BALLOT] = PTX_MOD_BALLOT};
    IrInst inst = {.op = IR_VOTE, .mode = take_mode(reader, modes)};
    inst.type = inst.mode == IR_VOTE_BALLOT ? IR_I32 : IR_I1;
    IrValue condition = ptx_source(reader, 1, PTX_TYPE_PRED), mask = ptx_source(reader, 2, PTX_TYPE_B32);
    return ptx_take(reader, PTX_MOD_SYNC) && ptx_fits(reader, ptx_take_operand(reader, 0), inst.type, PTX_SAME_WIDTH) &&
           ptx_accepts(reader) && ptx_define(reader, IR_EMIT(reader->builder, inst, condition, mask));
}

bool ptx_translate_access(PtxReader *reader) {
    switch (reader->instruction->opcode) {
    case PTX_OP_LD:
    case PTX_OP_LDU: return translate_load(reader);
    case PTX_OP_ST: return translate_store(reader);
    case PTX_OP_ATOM:
    case PTX_OP_RED: return translate_atomic(reader);
    case PTX_OP_CVTA: return ptx_define(reader, translate_address_conversion(reader));
    case PTX_OP_ISSPACEP: return ptx_define(reader, translate_space_test(reader));
    case PTX_OP_MEMBAR:
    case PTX_OP_FENCE: return translate_fence(reader);
    case PTX_OP_BAR:
    case PTX_OP_BARRIER: return translate_barrier(reader);
    case PTX_OP_SHFL: return translate_shuffle(reader);
    case PTX_OP_VOTE: return translate_vote(reader);
    default: return false;
    }
}
