// Atomics that the chip lacks, as loops around compare-and-swap. In shared memory those are the additions of floats and
// most 64-bit operations. Local memory has none, and needs none: a load and a store will do. So a generic address is
// tested first. Atomics on halves work on the word that holds them.
#include "ir/draft.h"
#include "sass/expand/expander.h"

static bool is_lacking_in_shared(const IrInst *inst) { return inst->type != IR_I32 && inst->mode < IR_ATOMIC_EXCHANGE; }

bool sass_lacks_atomic(const IrInst *inst) {
    return inst->space == IR_SPACE_SHARED ? is_lacking_in_shared(inst) : inst->space != IR_SPACE_GLOBAL;
}

// What an atomic leaves in memory. The operands are those of the instruction.
static IrValue updated_value(IrBuilder *builder, IrInst inst, IrValue old, const IrValue *operands) {
    static const uint8_t ops[IR_ATOMIC_EXCHANGE] = {
        [IR_ATOMIC_ADD] = IR_ADD,   [IR_ATOMIC_SMIN] = IR_SMIN, [IR_ATOMIC_SMAX] = IR_SMAX, [IR_ATOMIC_UMIN] = IR_UMIN,
        [IR_ATOMIC_UMAX] = IR_UMAX, [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,     [IR_ATOMIC_XOR] = IR_XOR};
    IrValue operand = operands[1], wraps;
    switch (inst.mode) {
    case IR_ATOMIC_EXCHANGE: return operand;
    case IR_ATOMIC_COMPARE_EXCHANGE:
        return ir_select(builder, ir_compare(builder, IR_EQUAL, old, operand), operands[2], old);
    case IR_ATOMIC_INCREMENT:
        wraps = ir_compare(builder, IR_GREATER_EQUAL | IR_UNSIGNED, old, operand);
        old = ir_binary_constant(builder, IR_ADD, old, 1);
        return ir_select(builder, wraps, ir_constant(builder, inst.type, 0), old);
    case IR_ATOMIC_DECREMENT: return ir_binary(builder, IR_UMIN, ir_binary_constant(builder, IR_SUB, old, 1), operand);
    default: return ir_binary(builder, ir_type_is_float(inst.type) ? IR_FADD : ops[inst.mode], old, operand);
    }
}

// A loop that repeats the code between its opening and its closing until that succeeds.
typedef struct {
    IrBlockId header, outer_header;
} Retry;

static Retry open_retry(IrBuilder *builder) {
    Retry retry = {ir_new_block(builder)};
    sass_continue_at(builder, retry.header);
    retry.outer_header = builder->draft->open_header;
    builder->draft->open_header = retry.header; // or the builder would take the first value for every trip's
    return retry;
}

static void close_retry(IrBuilder *builder, Retry retry, IrValue has_succeeded) {
    IrBlockId done = ir_new_block(builder);
    ir_branch(builder, has_succeeded, done, retry.header, 0);
    builder->draft->open_header = retry.outer_header;
    sass_continue_at(builder, done);
}

// The body between the two halves computes the new value from `seen`.
typedef struct {
    IrInst swap;
    IrValue address, seen;
    IrVariable latest;
    Retry retry;
} SwapLoop;

static SwapLoop open_swap_loop(IrBuilder *builder, IrInst atomic, IrValue address) {
    IrType type = ir_integer_type(ir_type_size(atomic.type));
    SwapLoop loop = {atomic, address, .latest = ir_new_variable(builder, type)};
    loop.swap.type = type;
    loop.swap.mode = IR_ATOMIC_COMPARE_EXCHANGE;
    ir_set(builder, loop.latest, ir_load(builder, type, atomic.space, address, ir_type_size(type), IR_VOLATILE));
    loop.retry = open_retry(builder);
    loop.seen = ir_get(builder, loop.latest);
    return loop;
}

static void close_swap_loop(IrBuilder *builder, const SwapLoop *loop, IrValue wanted) {
    IrValue found =
        sass_expand_atomic(builder, loop->swap,
                           (IrValue[]){loop->address, loop->seen, ptx_coerce(builder, wanted, loop->swap.type, false)});
    ir_set(builder, loop->latest, found);
    close_retry(builder, loop->retry, ir_compare(builder, IR_EQUAL, found, loop->seen));
}

// As a loop around the swap that tries only one lane for each bank, where the plain one has all lanes take turns on
// every trip. It says only whether it stored. Nobody can be waiting for a result that is not used, so nothing is
// ordered.
void sass_update_shared(IrBuilder *builder, IrInst inst, const IrValue *operands) {
    IrType type = ir_integer_type(ir_type_size(inst.type));
    Retry retry = open_retry(builder);
    IrValue seen = ir_load(builder, type, IR_SPACE_SHARED, operands[0], ir_type_size(type), 0);
    IrValue wanted = updated_value(builder, inst, ptx_coerce(builder, seen, inst.type, false), operands);
    SassMachine swap = {SASS_ATOMS_CAS,
                        SASS_AT(87, 3) | SASS_AT(73, type == IR_I64 ? 2 : 0),
                        "D@bb",
                        type,
                        IR_READS_MEMORY | IR_WRITES_MEMORY,
                        IR_SPACE_SHARED};
    IrValue stored = SASS_MACHINE(builder, swap, operands[0], seen, ptx_coerce(builder, wanted, type, false));
    close_retry(builder, retry, sass_compare_with(builder, IR_EQUAL, ir_resize(builder, IR_I32, stored, false), 1));
}

static IrValue expand_shared(IrBuilder *builder, IrInst inst, const IrValue *operands) {
    SwapLoop loop = open_swap_loop(builder, inst, operands[0]);
    IrValue old = ptx_coerce(builder, loop.seen, inst.type, false);
    close_swap_loop(builder, &loop, updated_value(builder, inst, old, operands));
    return ptx_coerce(builder, ir_get(builder, loop.latest), inst.type, false);
}

static IrValue expand_local(IrBuilder *builder, IrInst inst, const IrValue *operands) {
    IrValue old = ir_load(builder, inst.type, IR_SPACE_LOCAL, operands[0], ir_type_size(inst.type), 0);
    ir_store(builder, IR_SPACE_LOCAL, operands[0], updated_value(builder, inst, old, operands), ir_type_size(inst.type),
             0);
    return old;
}

static uint32_t operand_count(IrInst inst) { return 2 + (inst.mode == IR_ATOMIC_COMPARE_EXCHANGE); }

// For an atomic whose generic address is known to lead into the space.
static IrValue expand_in(IrBuilder *builder, IrSpace space, IrInst inst, const IrValue *operands) {
    IrValue narrowed[3] = {ir_to_space(builder, space, operands[0]), operands[1], operands[operand_count(inst) - 1]};
    inst.space = space;
    return sass_expand_atomic(builder, inst, narrowed);
}

static IrValue expand_generic(IrBuilder *builder, IrInst inst, const IrValue *operands) {
    static const IrSpace apart[] = {IR_SPACE_LOCAL, IR_SPACE_SHARED};
    bool is_lacking = is_lacking_in_shared(&inst);
    IrVariable result = ir_new_variable(builder, inst.type);
    IrBlockId join = ir_new_block(builder);
    for (unsigned i = 0; i <= is_lacking; i++) {
        IrBlockId inside = ir_new_block(builder), elsewhere = ir_new_block(builder);
        ir_branch(builder, sass_expand_space_test(builder, apart[i], operands[0]), inside, elsewhere,
                  i ? 0 : IR_UNLIKELY);
        sass_continue_at(builder, inside);
        ir_set(builder, result, expand_in(builder, apart[i], inst, operands));
        ir_jump(builder, join);
        sass_continue_at(builder, elsewhere);
    }
    ir_set(builder, result,
           is_lacking ? expand_in(builder, IR_SPACE_GLOBAL, inst, operands)
                      : ir_emit(builder, inst, operands, operand_count(inst)));
    sass_continue_at(builder, join);
    return ir_get(builder, result);
}

IrValue sass_expand_atomic(IrBuilder *builder, IrInst inst, const IrValue *operands) {
    if (!sass_lacks_atomic(&inst)) return ir_emit(builder, inst, operands, operand_count(inst));
    if (inst.space == IR_SPACE_LOCAL) return expand_local(builder, inst, operands);
    return (inst.space ? expand_shared : expand_generic)(builder, inst, operands);
}

static IrValue add_pairs(IrBuilder *builder, PtxType type, IrValue left, IrValue right) {
    return SASS_MACHINE(builder, ((SassMachine){SASS_HADD2, SASS_AT(85, sass_is_bfloat(type)), "Dab"}), left, right);
}

// A pair in global memory has an instruction, for the relaxed order at the scope of the device.
static IrValue add_to_pair(PtxReader *reader, IrInst atomic, IrValue address, IrValue addend) {
    IrBuilder *builder = reader->builder;
    PtxType type = reader->instruction->types[0];
    if (atomic.space == IR_SPACE_GLOBAL && atomic.order == IR_ORDER_RELAXED && atomic.scope == IR_SCOPE_DEVICE) {
        uint64_t bits = SASS_AT(73, sass_is_bfloat(type) ? 3 : 0) | SASS_AT(77, SASS_ORDER_DEVICE) | SASS_EVICT_NORMAL;
        SassMachine machine = {SASS_ATOMG_FLOAT, bits, "D@b", .flags = IR_VOLATILE | IR_READS_MEMORY | IR_WRITES_MEMORY,
                               IR_SPACE_GLOBAL};
        return SASS_MACHINE(builder, machine, address, addend);
    }
    SwapLoop loop = open_swap_loop(builder, atomic, address);
    close_swap_loop(builder, &loop, add_pairs(builder, type, loop.seen, addend));
    return ir_get(builder, loop.latest);
}

// `desired` is 0 for an addition, and otherwise replaces a half that equals `operand`.
static IrValue update_half(PtxReader *reader, IrInst atomic, IrValue address, IrValue operand, IrValue desired) {
    IrBuilder *builder = reader->builder;
    IrValue place = ir_binary_constant(builder, IR_AND, ir_resize(builder, IR_I32, address, false), 2);
    IrValue shift = ir_binary_constant(builder, IR_SHL, place, 3);
    SwapLoop loop = open_swap_loop(builder, atomic, ir_binary_constant(builder, IR_AND, address, ~(uint64_t)3));
    IrValue old = ir_resize(builder, IR_I16, ir_binary(builder, IR_LSHR, loop.seen, shift), false);
    IrValue updated =
        desired ? ir_select(builder, ir_compare(builder, IR_EQUAL, old, operand), desired, old)
                : ir_resize(builder, IR_I16, add_pairs(builder, reader->instruction->types[0], old, operand), false);
    IrValue change = ir_resize(builder, IR_I32, ir_binary(builder, IR_XOR, old, updated), false);
    close_swap_loop(builder, &loop, ir_binary(builder, IR_XOR, loop.seen, ir_binary(builder, IR_SHL, change, shift)));
    return ir_resize(builder, IR_I16, ir_binary(builder, IR_LSHR, ir_get(builder, loop.latest), shift), false);
}

// Each element is atomic by itself. One fence on each side orders them all.
static bool expand_vector(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    IrBuilder *builder = reader->builder;
    PtxType type = instruction->types[0];
    uint32_t first = instruction->opcode == PTX_OP_ATOM, count = instruction->vector,
             step = ptx_types[type].bits == 16 ? 2 : 1;
    const PtxOperand *results = ptx_take_operand(reader, 0), *sources = ptx_take_operand(reader, first + 1);
    IrInst fence = {.op = IR_FENCE};
    ptx_take_ordering(reader, &fence);
    IrSpace space;
    IrValue address = sass_narrowed_address(reader, first, &space);
    if (!ptx_take(reader, PTX_MOD_ADD) ||
        !(sass_is_half(type) ? ptx_take(reader, PTX_MOD_NOFTZ) : type == PTX_TYPE_F32) || space > IR_SPACE_GLOBAL ||
        sources->count != count || (first && results->count != count))
        return false;
    IrInst atomic = {.op = IR_ATOMIC,
                     .type = ptx_ir_type(step == 2 ? PTX_TYPE_B32 : type),
                     .space = IR_SPACE_GLOBAL,
                     .align_log2 = 2,
                     .order = IR_ORDER_RELAXED,
                     .scope = fence.scope};
    IrOrder order = fence.order;
    fence.order = IR_ORDER_ACQUIRE_RELEASE;
    if (order >= IR_ORDER_RELEASE) ir_emit(builder, fence, NULL, 0);
    for (uint32_t i = 0; i < count; i += step) {
        IrValue addend = ptx_read(reader, &sources->elements[i], type, PTX_SAME_WIDTH);
        if (step == 2)
            addend =
                sass_join_halves(builder, addend, ptx_read(reader, &sources->elements[i + 1], type, PTX_SAME_WIDTH));
        IrValue place = ir_binary_constant(builder, IR_OFFSET, address, 4 * (uint64_t)(i / step));
        IrValue old =
            sass_is_half(type) ? add_to_pair(reader, atomic, place, addend) : IR_EMIT(builder, atomic, place, addend);
        for (uint32_t j = 0; first && j < step; j++)
            if (ptx_fits(reader, &results->elements[i + j], ptx_ir_type(type), PTX_SAME_WIDTH))
                ptx_write(reader, &results->elements[i + j], sass_bits_at(builder, old, 16 * j, ptx_ir_type(type)),
                          false);
    }
    if (order == IR_ORDER_ACQUIRE || order > IR_ORDER_RELEASE) ir_emit(builder, fence, NULL, 0);
    return ptx_accepts(reader);
}

bool sass_expand_small_atomic(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    PtxType type = instruction->types[0];
    if (instruction->opcode != PTX_OP_ATOM && instruction->opcode != PTX_OP_RED) return false;
    if (instruction->vector > 1) return expand_vector(reader);
    bool swaps = type == PTX_TYPE_B16 && ptx_take(reader, PTX_MOD_CAS);
    if (!swaps && !(sass_is_half(type) && ptx_take(reader, PTX_MOD_ADD) && ptx_take(reader, PTX_MOD_NOFTZ)))
        return false;
    uint32_t first = instruction->opcode == PTX_OP_ATOM;
    IrInst atomic = {.op = IR_ATOMIC, .type = IR_I32, .align_log2 = 2, .order = IR_ORDER_RELAXED};
    IrSpace space;
    IrValue address = sass_narrowed_address(reader, first, &space), operand = ptx_source(reader, first + 1, type);
    IrValue desired = swaps ? ptx_source(reader, first + 2, type) : 0;
    atomic.space = space;
    ptx_take_ordering(reader, &atomic);
    if (!ptx_accepts(reader)) return false;
    IrValue old = ptx_types[type].lanes == 2 ? add_to_pair(reader, atomic, address, operand)
                                             : update_half(reader, atomic, address, operand, desired);
    return !first || ptx_define(reader, old);
}
