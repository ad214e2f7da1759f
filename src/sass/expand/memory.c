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

static void emit_copy_step(IrBuilder *builder, SassMachine machine, const IrValue *inputs) {
    machine.flags = IR_VOLATILE | IR_READS_MEMORY | IR_WRITES_MEMORY;
    sass_emit_machine(builder, machine, inputs, (uint32_t)strlen(machine.layout));
}

// Waiting for fewer groups than are allowed to remain is always safe.
static bool expand_copy_groups(PtxReader *reader) {
    enum { MOST_GROUPS = 63 };
    IrBuilder *builder = reader->builder;
    bool waits_for_all = ptx_take(reader, PTX_MOD_WAIT_ALL);
    if (waits_for_all || ptx_take(reader, PTX_MOD_COMMIT_GROUP))
        emit_copy_step(builder, (SassMachine){SASS_LDGDEPBAR, 0, ""}, NULL);
    if (waits_for_all || ptx_take(reader, PTX_MOD_WAIT_GROUP)) {
        IrValue left = waits_for_all ? sass_word_constant(builder, 0) : ptx_source(reader, 0, PTX_TYPE_U32);
        if (!ir_is_constant(builder, left)) return false;
        emit_copy_step(builder, (SassMachine){SASS_DEPBAR, 0, "o"},
                       (IrValue[]){ir_binary_constant(builder, IR_UMIN, left, MOST_GROUPS)});
    }
    return ptx_accepts(reader);
}

// The chip writes zeros where the predicate is false. With .ZFILL, the low bits of the source's address also count the
// bytes at the end that are zeroed.
static bool expand_copy(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    if (!ptx_take(reader, PTX_MOD_ASYNC)) return false;
    if (!ptx_take(reader, PTX_MOD_SHARED) || !ptx_take(reader, PTX_MOD_GLOBAL)) return expand_copy_groups(reader);
    IrSpace shared = IR_SPACE_SHARED, global = IR_SPACE_GLOBAL;
    IrValue to = ptx_address(reader, 0, &shared), from = ptx_address(reader, 1, &global),
            reads = ir_constant(builder, IR_I1, true);
    const PtxOperand *size = ptx_take_operand(reader, 2);
    if (size->kind != PTX_OPERAND_INTEGER || (size->bits != 4 && size->bits != 8 && size->bits != 16)) return false;
    uint64_t bits = SASS_AT(73, SASS_SIZE_32 + bits_log2(size->bits / 4)) |
                    SASS_AT(81, ptx_take(reader, PTX_MOD_CA) || !ptx_take(reader, PTX_MOD_CG));
    for (unsigned i = 0; i < 3; i++) bits |= ptx_take(reader, PTX_MOD_L2_64B + i) ? SASS_AT(71, i + 1) : 0;
    uint32_t count = reader->instruction->operand_count - ptx_take(reader, PTX_MOD_L2_CACHE_HINT);
    ptx_take_operand(reader, reader->instruction->operand_count - 1);
    const PtxOperand *limit = count > 3 ? ptx_take_operand(reader, 3) : NULL;
    if (limit && limit->kind == PTX_OPERAND_REGISTER && reader->registers[limit->index].type == IR_I1) {
        reads = ir_not(builder, ptx_source(reader, 3, PTX_TYPE_PRED));
    } else if (limit) {
        IrValue present = ptx_source(reader, 3, PTX_TYPE_U32);
        IrValue absent = ir_binary_constant(builder, IR_AND, sass_negative(builder, present), size->bits - 1);
        reads = sass_compare_with(builder, IR_NOT_EQUAL, present, 0);
        from = ir_binary(builder, IR_OR, from, ir_resize(builder, IR_I64, absent, false));
        if (!ir_is_constant(builder, absent) || ir_constant_bits(ir_built(builder, absent))) bits |= SASS_BIT(82);
    }
    emit_copy_step(builder, (SassMachine){SASS_LDGSTS, bits, "abx"}, (IrValue[]){from, to, reads});
    return ptx_accepts(reader);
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

static IrValue query_space(IrBuilder *builder, IrSpace space, IrValue address) {
    unsigned window = space == IR_SPACE_GLOBAL ? 0 : space == IR_SPACE_LOCAL ? 1 : 2;
    return SASS_MACHINE(builder, ((SassMachine){SASS_QSPC, SASS_AT(73, window), "Pa"}), address);
}

// Constant memory lies within the global window, but does not count as global.
IrValue sass_expand_space_test(IrBuilder *builder, IrSpace space, IrValue address) {
    enum { CONSTANT_WINDOW_SIZE = 1 << 16 };
    IrValue folded = ir_is_in_space(builder, space, address);
    if (ir_is_constant(builder, folded)) return folded;
    if (space == IR_SPACE_SHARED || space == IR_SPACE_LOCAL) return query_space(builder, space, address);
    IrValue window = ir_to_generic(builder, IR_SPACE_CONSTANT, sass_word_constant(builder, 0));
    IrValue is_constant = sass_compare_with(builder, IR_LESS | IR_UNSIGNED, ir_binary(builder, IR_SUB, address, window),
                                            CONSTANT_WINDOW_SIZE);
    if (space == IR_SPACE_CONSTANT) return is_constant;
    return ir_binary(builder, IR_AND, query_space(builder, space, address), ir_not(builder, is_constant));
}

bool sass_expand_memory(PtxReader *reader) {
    switch (reader->instruction->opcode) {
    case PTX_OP_LD:
    case PTX_OP_ST:
    case PTX_OP_ATOM:
    case PTX_OP_RED: return expand_hinted_access(reader);
    case PTX_OP_CP: return expand_copy(reader);
    case PTX_OP_CREATEPOLICY: // its result is only ever a hint, as these are
    case PTX_OP_PREFETCH:
    case PTX_OP_PREFETCHU:
    case PTX_OP_APPLYPRIORITY:
    case PTX_OP_DISCARD: return true;
    default: return false;
    }
}
