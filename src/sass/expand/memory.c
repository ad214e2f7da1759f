// Accesses with cache hints, copies from global to shared memory, and tests of an address's space.
#include "sass/expand/expander.h"

IrValue sass_narrowed_address(PtxReader *reader, uint32_t index, IrSpace *space) {
    *space = ptx_take_space(reader);
    IrValue address = ptx_address(reader, index, space);
    const IrInst *inst = ir_built(reader->builder, address);
    if (*space || inst->op != IR_TO_GENERIC) return address;
    *space = inst->space;
    return inst->operands[0];
}

// Of the hints, only those that bypass a cache change what a program may see. They become the ordering that gives the
// same machine instruction, and the others are dropped.
static bool expand_hinted_access(PtxReader *reader) {
    enum { MOST_MODIFIERS = 16 };
    const PtxInstruction *hinted = reader->instruction;
    PtxModifier modifiers[MOST_MODIFIERS + 1];
    PtxInstruction plain = *hinted;
    plain.modifiers = modifiers;
    plain.modifier_count = 0;
    if (hinted->modifier_count > MOST_MODIFIERS / 2) return false;
    for (uint32_t i = 0; i < hinted->modifier_count; i++) {
        PtxModifier modifier = hinted->modifiers[i];
        if (modifier == PTX_MOD_CG && !ptx_has(hinted, PTX_MOD_NC)) modifier = PTX_MOD_RELAXED;
        if (modifier == PTX_MOD_CV || modifier == PTX_MOD_WT) modifier = PTX_MOD_VOLATILE;
        if (modifier == PTX_MOD_L2_CACHE_HINT && plain.operand_count) plain.operand_count--;
        if (ptx_modifiers[modifier].class != PTX_CLASS_CACHE && modifier != PTX_MOD_MMIO && modifier != PTX_MOD_WEAK)
            modifiers[plain.modifier_count++] = modifier;
    }
    ptx_begin_instruction(reader, &plain);
    bool is_done = ptx_translate_access(reader);
    reader->instruction = hinted;
    return is_done;
}

// cp.async is done at once, which leaves nothing to commit or to wait for. A source that is cut short is still read
// whole, which its alignment makes safe, unless it is empty.
static bool expand_copy(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    const PtxInstruction *instruction = reader->instruction;
    if (!ptx_take(reader, PTX_MOD_ASYNC) || ptx_has(instruction, PTX_MOD_BULK)) return false;
    if (ptx_has(instruction, PTX_MOD_COMMIT_GROUP) || ptx_has(instruction, PTX_MOD_WAIT_GROUP) ||
        ptx_has(instruction, PTX_MOD_WAIT_ALL))
        return true;
    IrSpace shared = IR_SPACE_SHARED, global = IR_SPACE_GLOBAL;
    IrValue stored[5] = {ptx_address(reader, 0, &shared)}, from = ptx_address(reader, 1, &global);
    const PtxOperand *size = ptx_take_operand(reader, 2);
    if (!ptx_has(instruction, PTX_MOD_SHARED) || !ptx_has(instruction, PTX_MOD_GLOBAL) ||
        size->kind != PTX_OPERAND_INTEGER || (size->bits != 4 && size->bits != 8 && size->bits != 16))
        return false;
    uint32_t bytes = (uint32_t)size->bits, count = bytes / 4;
    IrValue present = sass_word_constant(builder, bytes);
    if (instruction->operand_count - ptx_has(instruction, PTX_MOD_L2_CACHE_HINT) > 3) {
        const PtxOperand *limit = ptx_take_operand(reader, 3);
        bool is_flag = limit->kind == PTX_OPERAND_REGISTER && reader->registers[limit->index].type == IR_I1;
        present =
            is_flag ? ir_select(builder, ptx_source(reader, 3, PTX_TYPE_PRED), sass_word_constant(builder, 0), present)
                    : ptx_source(reader, 3, PTX_TYPE_U32);
    }
    if (reader->is_rejected) return false;

    IrVariable words[4];
    for (uint32_t i = 0; i < count; i++)
        ir_set(builder, words[i] = ir_new_variable(builder, IR_I32), sass_word_constant(builder, 0));
    IrBlockId reading = ir_new_block(builder), writing = ir_new_block(builder);
    ir_branch(builder, sass_compare_with(builder, IR_NOT_EQUAL, present, 0), reading, writing, 0);
    sass_continue_at(builder, reading);
    IrValue loaded = sass_load_vector(builder, global, from, IR_I32, count);
    for (uint32_t i = 0; i < count; i++) ir_set(builder, words[i], ir_result(builder, loaded, i));
    sass_continue_at(builder, writing);
    for (uint32_t i = 0; i < count; i++) {
        IrValue kept =
            ir_binary_constant(builder, IR_SMAX, ir_binary_constant(builder, IR_SUB, present, 4 * (uint64_t)i), 0);
        IrValue absent = ir_binary(builder, IR_SHL, sass_word_constant(builder, UINT32_MAX),
                                   ir_binary_constant(builder, IR_SHL, kept, 3));
        stored[i + 1] = ir_binary(builder, IR_AND, ir_get(builder, words[i]), ir_not(builder, absent));
    }
    ir_emit(builder, (IrInst){.op = IR_STORE, .space = shared, .align_log2 = bits_log2(bytes)}, stored, count + 1);
    return true;
}

IrValue sass_load_vector(IrBuilder *builder, IrSpace space, IrValue address, IrType type, uint32_t count) {
    if (count == 1) return ir_load(builder, type, space, address, ir_type_size(type), 0);
    IrInst load = {.op = IR_LOAD,
                   .type = IR_TUPLE,
                   .mode = type,
                   .space = space,
                   .align_log2 = bits_log2((uint64_t)count * ir_type_size(type))};
    load.detail = count;
    return IR_EMIT(builder, load, address);
}

// Constant memory lies within the global window, but does not count as global.
static IrValue expand_space_test(PtxReader *reader) {
    enum { CONSTANT_WINDOW_SIZE = 1 << 16 };
    IrBuilder *builder = reader->builder;
    IrSpace space = ptx_take_space(reader);
    IrValue address = ptx_source(reader, 1, PTX_TYPE_U64);
    if (space == IR_SPACE_SHARED || space == IR_SPACE_LOCAL) return sass_is_in_space(builder, address, space);
    if (space != IR_SPACE_GLOBAL && space != IR_SPACE_CONSTANT) return 0;
    IrValue window = ir_to_generic(builder, IR_SPACE_CONSTANT, sass_word_constant(builder, 0));
    IrValue is_constant = sass_compare_with(builder, IR_LESS | IR_UNSIGNED, ir_binary(builder, IR_SUB, address, window),
                                            CONSTANT_WINDOW_SIZE);
    if (space == IR_SPACE_CONSTANT) return is_constant;
    return ir_binary(builder, IR_AND, sass_is_in_space(builder, address, space), ir_not(builder, is_constant));
}

bool sass_expand_memory(PtxReader *reader) {
    switch (reader->instruction->opcode) {
    case PTX_OP_LD:
    case PTX_OP_ST:
    case PTX_OP_ATOM:
    case PTX_OP_RED: return expand_hinted_access(reader);
    case PTX_OP_CP: return expand_copy(reader);
    case PTX_OP_ISSPACEP: return ptx_define(reader, expand_space_test(reader));
    case PTX_OP_CREATEPOLICY: // its result is only ever a hint, as these are
    case PTX_OP_PREFETCH:
    case PTX_OP_PREFETCHU:
    case PTX_OP_APPLYPRIORITY:
    case PTX_OP_DISCARD: return true;
    default: return false;
    }
}
