// The instructions by which threads work together that have no IR operation, and the other special registers.
#include "sass/expand/expander.h"

enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_REDUCE };
enum { BANK0_GRID = 0x30, BANK0_ENVIRONMENT = 0x40, BANK0_PROCESSORS = 0x10c, BANK0_RESERVED_SHARED = 0x114 };

IrValue sass_active_lanes(IrBuilder *builder) {
    SassMachine machine = {SASS_VOTE, SASS_AT(72, IR_VOTE_ANY), "Dx", .flags = IR_CONVERGENT | IR_VOLATILE};
    return SASS_MACHINE(builder, machine, ir_constant(builder, IR_I1, true));
}

// Those of the lanes in the mask that have not exited.
static IrValue present_lanes(IrBuilder *builder, IrValue mask) {
    return IR_EMIT(builder, ((IrInst){.op = IR_VOTE, .type = IR_I32, .mode = IR_VOTE_BALLOT}),
                   ir_constant(builder, IR_I1, true), mask);
}

// For an instruction whose first operand is `value|flag`, or the value alone.
static bool define_pair(PtxReader *reader, IrValue value, IrValue flag) {
    const PtxOperand *pair = ptx_take_operand(reader, 0);
    if (pair->kind != PTX_OPERAND_PAIR) return ptx_define(reader, value);
    if (!ptx_fits(reader, &pair->elements[0], IR_I32, PTX_SAME_WIDTH) ||
        !ptx_fits(reader, &pair->elements[1], IR_I1, PTX_SAME_WIDTH))
        return false;
    ptx_write(reader, &pair->elements[0], value, false);
    ptx_write(reader, &pair->elements[1], flag, false);
    return ptx_accepts(reader);
}

static bool expand_shuffle(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    IrValue inputs[4] = {ptx_source(reader, 4, PTX_TYPE_B32), ptx_source(reader, 1, PTX_TYPE_B32)};
    IrValue lane = ptx_source(reader, 2, PTX_TYPE_B32), clamp = ptx_source(reader, 3, PTX_TYPE_B32);
    bool knows_lane = ir_is_constant(builder, lane), knows_clamp = ir_is_constant(builder, clamp);
    static const char layouts[][7] = {"DPmabc", "DPmab", "DPmac", "DPma"};
    unsigned form = 2U * knows_lane + knows_clamp, count = 2;
    SassMachine machine = {SASS_SHFL + form, SASS_AT(58, ptx_take_shuffle_mode(reader)), layouts[form],
                           .flags = IR_CONVERGENT};
    if (knows_lane)
        machine.bits |= SASS_AT(53, ir_constant_bits(ir_built(builder, lane)) & 31);
    else
        inputs[count++] = lane;
    if (knows_clamp)
        machine.bits |= SASS_AT(40, ir_constant_bits(ir_built(builder, clamp)) & 0x1f1f);
    else
        inputs[count++] = clamp;
    IrValue both = sass_emit_machine(builder, machine, inputs, count), value = ir_result(builder, both, 0);
    return ptx_take(reader, PTX_MOD_SYNC) && define_pair(reader, value, ir_result(builder, both, 1));
}

// More lanes than those in the mask may be running together, so the mask is applied afterwards.
static bool expand_match(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    PtxType type = reader->instruction->types[0];
    IrValue value = ptx_source(reader, 1, type), mask = ptx_source(reader, 2, PTX_TYPE_B32);
    SassMachine machine = {SASS_MATCH, SASS_AT(73, type == PTX_TYPE_B64), "Dma", .flags = IR_CONVERGENT};
    IrValue alike = ir_binary(builder, IR_AND, SASS_MACHINE(builder, machine, mask, value), mask);
    ptx_take(reader, PTX_MOD_SYNC);
    if (ptx_take(reader, PTX_MOD_ANY)) return ptx_define(reader, alike);
    IrValue are_all = ir_compare(builder, IR_EQUAL, alike, present_lanes(builder, mask));
    return ptx_take(reader, PTX_MOD_ALL) &&
           define_pair(reader, ir_select(builder, are_all, alike, sass_word_constant(builder, 0)), are_all);
}

static IrValue expand_reduction(PtxReader *reader) {
    static const PtxModifier operations[] = {
        [SASS_REDUX_AND] = PTX_MOD_AND, [SASS_REDUX_OR] = PTX_MOD_OR,   [SASS_REDUX_XOR] = PTX_MOD_XOR,
        [SASS_REDUX_ADD] = PTX_MOD_ADD, [SASS_REDUX_MIN] = PTX_MOD_MIN, [SASS_REDUX_MAX] = PTX_MOD_MAX};
    PtxType type = reader->instruction->types[0];
    unsigned operation = 0;
    while (operation < COUNT_OF(operations) && !ptx_take(reader, operations[operation])) operation++;
    if (operation == COUNT_OF(operations) || ptx_ir_type(type) != IR_I32 || !ptx_take(reader, PTX_MOD_SYNC)) return 0;
    IrValue value = ptx_source(reader, 1, type), mask = ptx_source(reader, 2, PTX_TYPE_B32);
    SassMachine machine = {SASS_REDUCE, SASS_AT(78, operation) | SASS_AT(73, ptx_type_is_signed(type)), "Dmab",
                           .flags = IR_CONVERGENT};
    return SASS_MACHINE(reader->builder, machine, mask, value, mask);
}

static bool expand_election(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    IrValue lanes = present_lanes(builder, ptx_source(reader, 1, PTX_TYPE_B32));
    IrValue first = ir_unary(builder, IR_LEADING_ZEROS, ir_unary(builder, IR_REVERSE_BITS, lanes));
    return ptx_take(reader, PTX_MOD_SYNC) &&
           define_pair(reader, first, ir_compare(builder, IR_EQUAL, first, ir_special(builder, IR_LANE)));
}

// Selection knows this layout: A is the barrier, B a count of threads or zero, X the condition, and the result comes
// from a B2R.
static bool expand_barrier(PtxReader *reader) {
    IrBuilder *builder = reader->builder;
    unsigned kind = ptx_take(reader, PTX_MOD_RED)      ? BARRIER_REDUCE
                    : ptx_take(reader, PTX_MOD_ARRIVE) ? BARRIER_ARRIVE
                                                       : BARRIER_SYNC;
    uint32_t first = kind == BARRIER_REDUCE;
    if (kind == BARRIER_SYNC && !ptx_take(reader, PTX_MOD_SYNC)) return false;
    ptx_take(reader, PTX_MOD_CTA);
    ptx_take(reader, PTX_MOD_ALIGNED);
    SassMachine machine = {SASS_BAR, SASS_AT(77, kind), "ab",
                           .flags = IR_VOLATILE | IR_CONVERGENT | IR_READS_MEMORY | IR_WRITES_MEMORY};
    bool has_count = reader->instruction->operand_count > 1 + 2 * first;
    IrValue number = ptx_source(reader, first, PTX_TYPE_B32);
    IrValue count = has_count ? ptx_source(reader, first + 1, PTX_TYPE_B32) : sass_word_constant(builder, 0);
    if (kind != BARRIER_REDUCE) {
        SASS_MACHINE(builder, machine, number, count);
        return ptx_accepts(reader);
    }
    unsigned operation = ptx_take(reader, PTX_MOD_POPC)  ? 0
                         : ptx_take(reader, PTX_MOD_AND) ? 1
                                                         : 2 * ptx_take(reader, PTX_MOD_OR);
    machine.bits |= SASS_AT(74, operation);
    machine.layout = operation ? "Pabx" : "Dabx";
    return ptx_define(reader,
                      SASS_MACHINE(builder, machine, number, count, ptx_source(reader, 2 + has_count, PTX_TYPE_PRED)));
}

static IrValue read_register(IrBuilder *builder, SassOp op, unsigned number, IrType type) {
    uint64_t bits = SASS_AT(72, number) | SASS_AT(80, type == IR_I64);
    return sass_emit_machine(builder, (SassMachine){op, bits, "D", type, IR_VOLATILE}, NULL, 0);
}

static IrValue read_bank(IrBuilder *builder, uint32_t offset, IrType type) {
    return ir_load(builder, type, IR_SPACE_PARAMETER, sass_word_constant(builder, offset), ir_type_size(type), 0);
}

static IrValue read_special(IrBuilder *builder, PtxSpecial special) {
    switch (special) {
    case PTX_SPECIAL_CLOCK: return read_register(builder, SASS_CS2R, SASS_SR_CLOCK_LOW, IR_I32);
    case PTX_SPECIAL_CLOCK_HI: return read_register(builder, SASS_CS2R, SASS_SR_CLOCK_HIGH, IR_I32);
    case PTX_SPECIAL_CLOCK64: return read_register(builder, SASS_CS2R, SASS_SR_CLOCK_LOW, IR_I64);
    case PTX_SPECIAL_GLOBALTIMER_LO: return read_register(builder, SASS_CS2R, SASS_SR_TIMER_LOW, IR_I32);
    case PTX_SPECIAL_GLOBALTIMER_HI: return read_register(builder, SASS_CS2R, SASS_SR_TIMER_HIGH, IR_I32);
    case PTX_SPECIAL_GLOBALTIMER: return read_register(builder, SASS_CS2R, SASS_SR_TIMER_LOW, IR_I64);
    case PTX_SPECIAL_SMID: return read_register(builder, SASS_S2R, SASS_SR_PROCESSOR, IR_I32);
    case PTX_SPECIAL_WARPID:
        return sass_field_of(builder, read_register(builder, SASS_S2R, SASS_SR_WARP, IR_I32), 8, 7, false);
    case PTX_SPECIAL_NWARPID:
        return sass_field_of(builder, read_register(builder, SASS_S2R, SASS_SR_CONFIGURATION, IR_I32), 8, 8, false);
    case PTX_SPECIAL_NSMID: return read_bank(builder, BANK0_PROCESSORS, IR_I32);
    case PTX_SPECIAL_GRIDID: return read_bank(builder, BANK0_GRID, IR_I64);
    case PTX_SPECIAL_TOTAL_SMEM_SIZE: {
        IrValue all = read_register(builder, SASS_S2R, SASS_SR_SHARED_SIZE, IR_I32);
        return ir_binary(builder, IR_SUB, all, read_bank(builder, BANK0_RESERVED_SHARED, IR_I32));
    }
    default:
        if (special < PTX_SPECIAL_ENVREG0 || special > PTX_SPECIAL_ENVREG3) return 0;
        return read_bank(builder, BANK0_ENVIRONMENT + 4 * (special - PTX_SPECIAL_ENVREG0), IR_I32);
    }
}

static IrValue expand_special(PtxReader *reader) {
    const PtxOperand *source = ptx_take_operand(reader, 1);
    IrType type = ptx_ir_type(reader->instruction->types[0]);
    IrValue value =
        source->kind == PTX_OPERAND_SPECIAL && type > IR_I1 ? read_special(reader->builder, source->index) : 0;
    return value ? ptx_coerce(reader->builder, value, type, false) : 0;
}

static bool expand_grid_dependence(PtxReader *reader) {
    bool waits = ptx_take(reader, PTX_MOD_WAIT);
    SassMachine machine = {waits ? SASS_ACQBULK : SASS_PREEXIT, 0, "",
                           .flags = IR_VOLATILE | IR_READS_MEMORY | IR_WRITES_MEMORY};
    sass_emit_machine(reader->builder, machine, NULL, 0);
    return (waits || ptx_take(reader, PTX_MOD_LAUNCH_DEPENDENTS)) && ptx_accepts(reader);
}

bool sass_expand_threads(PtxReader *reader) {
    switch (reader->instruction->opcode) {
    case PTX_OP_ACTIVEMASK: return ptx_define(reader, sass_active_lanes(reader->builder));
    case PTX_OP_SHFL: return expand_shuffle(reader);
    case PTX_OP_MATCH: return expand_match(reader);
    case PTX_OP_REDUX: return ptx_define(reader, expand_reduction(reader));
    case PTX_OP_GRIDDEPCONTROL: return expand_grid_dependence(reader);
    case PTX_OP_ELECT: return expand_election(reader);
    case PTX_OP_BAR:
    case PTX_OP_BARRIER: return expand_barrier(reader);
    case PTX_OP_MOV: return ptx_define(reader, expand_special(reader));
    case PTX_OP_NANOSLEEP:
        SASS_MACHINE(reader->builder, ((SassMachine){SASS_NANOSLEEP, 0, "b", .flags = IR_VOLATILE}),
                     ptx_source(reader, 0, PTX_TYPE_U32));
        return ptx_accepts(reader);
    default: return false;
    }
}
