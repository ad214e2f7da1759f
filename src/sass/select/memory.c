// Selection of loads, stores, atomics, fences and changes of address space. A load of a known place in a constant bank
// needs no instruction, since arithmetic can read its operand from there.
#include "sass/select/select.h"

enum { PEELED_TERMS = 4 };
enum { SHARED_ADDRESS_BITS = 24 }; // above them, a generic address holds the block's rank in its cluster

static bool offset_fits(int64_t offset, IrSpace space) {
    int64_t bound = space == IR_SPACE_CONSTANT || space == IR_SPACE_PARAMETER ? 1 << 15 : 1 << 23;
    return offset >= -bound && offset < bound;
}

// Whether a value is known here, as the addresses of shared and constant variables are.
static bool is_known(const SassSelector *selector, IrValue value, int64_t *known) {
    SassWords words = sass_words(selector, value);
    if (!sass_is_immediate(words.low) || (words.high.kind && !sass_is_immediate(words.high))) return false;
    *known = words.high.kind ? (int64_t)map_pair_key(words.high.value, words.low.value) : (int32_t)words.low.value;
    return *known == (int32_t)*known;
}

// A pointer that is a parameter or a variable's address is loaded once for the accesses near each other.
static SassOperand address_base(SassSelector *selector, IrValue address) {
    SassWords words = sass_words(selector, address);
    if (words.low.kind != SASS_CONSTANT || words.high.kind != SASS_CONSTANT) return sass_whole(selector, address);
    SassOperand low = sass_in_shared_register(selector, words.low);
    return sass_pair(selector, low, sass_in_shared_register(selector, words.high));
}

SassAddress sass_address(SassSelector *selector, IrValue address, IrSpace space) {
    int64_t offset = 0, term;
    for (unsigned step = 0; step < PEELED_TERMS; step++) {
        const IrInst *inst = ir_inst(selector->source, address);
        if (inst->op == IR_SLOT && offset_fits(offset + selector->slot_offsets[inst->detail], space))
            return (SassAddress){sass_fixed(SASS_REGISTER, SASS_STACK_POINTER),
                                 (int32_t)(offset + selector->slot_offsets[inst->detail])};
        if (inst->type == IR_I32 && is_known(selector, address, &term) && term + offset >= 0 &&
            offset_fits(offset + term, space))
            return (SassAddress){sass_zero(), (int32_t)(offset + term)};
        if (inst->op != IR_OFFSET && inst->op != IR_ADD) break;
        unsigned side = is_known(selector, inst->operands[1], &term);
        if ((!side && !is_known(selector, inst->operands[0], &term)) || !offset_fits(offset + term, space)) break;
        offset += term;
        address = inst->operands[!side];
    }
    return (SassAddress){address_base(selector, address), (int32_t)offset};
}

static uint64_t size_bits(unsigned bytes) {
    static const uint8_t sizes[] = {SASS_SIZE_U8, SASS_SIZE_U16, SASS_SIZE_32, SASS_SIZE_64, SASS_SIZE_128};
    return SASS_AT(73, sizes[bits_log2(bytes)]);
}

static bool is_ordered(const IrInst *inst) { return inst->flags & IR_VOLATILE || inst->order != IR_ORDER_NONE; }

static uint64_t access_bits(const IrInst *inst) {
    if (inst->space == IR_SPACE_LOCAL) return SASS_EVICT_NORMAL;
    if (inst->space > IR_SPACE_GLOBAL) return 0;
    unsigned order = inst->scope == IR_SCOPE_BLOCK    ? SASS_ORDER_BLOCK
                     : inst->scope == IR_SCOPE_SYSTEM ? SASS_ORDER_SYSTEM
                                                      : SASS_ORDER_DEVICE;
    if (inst->op != IR_ATOMIC && inst->order == IR_ORDER_NONE) {
        bool is_constant = inst->flags & IR_READ_ONLY && inst->space == IR_SPACE_GLOBAL;
        order = inst->flags & IR_VOLATILE ? SASS_ORDER_SYSTEM : is_constant ? SASS_ORDER_CONSTANT : 0;
    }
    return SASS_EVICT_NORMAL | SASS_AT(77, order);
}

static void emit_barrier(SassSelector *selector, const IrInst *inst) {
    unsigned scope = inst->scope == IR_SCOPE_BLOCK ? 0 : inst->scope == IR_SCOPE_SYSTEM ? 3 : 2;
    bool is_sequential = inst->order == IR_ORDER_SEQUENTIAL || inst->order == IR_ORDER_NONE;
    SASS_EMIT(selector, SASS_MEMBAR, SASS_AT(76, scope) | SASS_AT(79, !is_sequential));
    if (inst->scope == IR_SCOPE_BLOCK) return;
    SASS_EMIT(selector, SASS_ERRBAR);
    SASS_EMIT(selector, SASS_CGAERRBAR);
}

// What other processors wrote is seen only once this one's cache is emptied.
static void invalidate_cache(SassSelector *selector, const IrInst *inst) {
    if (inst->scope != IR_SCOPE_BLOCK) SASS_EMIT(selector, SASS_CCTL, .a = sass_zero());
}

static void emit_access(SassSelector *selector, const IrInst *inst, SassForm *form) {
    SassAddress address = sass_address(selector, ir_operands(selector->source, inst).items[0], inst->space);
    form->a = address.base;
    form->offset = address.offset;
    form->bits |= access_bits(inst);
    if (inst->order >= IR_ORDER_RELEASE) emit_barrier(selector, inst);
    SassInst *access = sass_emit(selector, form);
    access->space = inst->space;
    access->is_ordered = is_ordered(inst) || inst->op == IR_ATOMIC;
    access->is_invariant = inst->flags & IR_READ_ONLY && !access->is_ordered;
    if (inst->op != IR_STORE && (inst->order == IR_ORDER_ACQUIRE || inst->order >= IR_ORDER_ACQUIRE_RELEASE))
        invalidate_cache(selector, inst);
}

SassWords sass_extract(SassSelector *selector, const SassOperand *words, unsigned offset, IrType type) {
    SassOperand word = words[offset / 4];
    if (ir_type_size(type) >= 4)
        return (SassWords){word, ir_type_size(type) == 8 ? words[offset / 4 + 1] : (SassOperand){0}};
    unsigned byte = offset % 4, choice = 0x4400 | (type == IR_I8 ? 4 : byte + 1) << 4 | byte;
    return (SassWords){SASS_VALUE(selector, SASS_PRMT, .a = word, .b = sass_immediate(choice), .c = sass_zero())};
}

// Gives the offset of the first byte within the words.
static unsigned load_constants(SassSelector *selector, const IrInst *inst, unsigned bytes, SassOperand *words) {
    unsigned bank = inst->space == IR_SPACE_CONSTANT ? SASS_BANK_VARIABLES : 0;
    int64_t place;
    if (is_known(selector, inst->operands[0], &place)) {
        for (unsigned i = 0; i < 4; i++) words[i] = sass_constant(bank, (uint16_t)((place & ~3) + 4 * (int64_t)i));
        return place & 3;
    }
    SassAddress address = sass_address(selector, inst->operands[0], inst->space);
    unsigned piece = MIN(bytes, 8), width = (piece + 3) / 4;
    for (unsigned done = 0; done < bytes; done += piece) {
        if (!offset_fits(address.offset + (int64_t)done, inst->space))
            address = (SassAddress){sass_add(selector, address.base, sass_immediate(address.offset)), 0};
        SassOperand loaded = sass_emit_value(selector, width,
                                             &(SassForm){SASS_LDC, size_bits(piece) | SASS_AT(54, bank),
                                                         address.offset + (int32_t)done, .a = address.base});
        for (unsigned i = 0; i < width; i++) words[done / 4 + i] = sass_part(selector, loaded, i);
    }
    return 0;
}

static void select_load(SassSelector *selector, IrValue value) {
    static const SassOp ops[] = {[IR_SPACE_GENERIC] = SASS_LD,
                                 [IR_SPACE_GLOBAL] = SASS_LDG,
                                 [IR_SPACE_SHARED] = SASS_LDS,
                                 [IR_SPACE_LOCAL] = SASS_LDL};
    const IrInst *inst = ir_inst(selector->source, value);
    bool is_vector = inst->type == IR_TUPLE;
    IrType type = is_vector ? inst->mode : inst->type;
    unsigned count = is_vector ? inst->detail : 1, size = ir_type_size(type), bytes = count * size, first = 0;
    ENSURE(selector->function->context, bytes <= 16);
    SassOperand words[4];
    if (inst->space == IR_SPACE_CONSTANT || inst->space == IR_SPACE_PARAMETER) {
        first = load_constants(selector, inst, bytes, words);
    } else {
        SassForm form = {ops[inst->space], size_bits(bytes),
                         .d = sass_new_values(selector->function, SASS_REGISTER, (bytes + 3) / 4)};
        emit_access(selector, inst, &form);
        for (unsigned i = 0; i < form.d.width; i++) words[i] = sass_part(selector, form.d, i);
    }
    SassWords *results = is_vector ? sass_define_tuple(selector, value, count) : &selector->words[value];
    if (!is_vector && size < 4 && words[0].kind == SASS_REGISTER)
        results->low = words[0];
    else
        for (unsigned i = 0; i < count; i++) results[i] = sass_extract(selector, words, first + i * size, type);
}

// Joins neighbours of `size` bytes, leaving half as many.
static unsigned join_neighbours(SassSelector *selector, SassOperand *parts, unsigned count, unsigned size) {
    for (size_t i = 0; i < count / 2; i++) {
        SassOperand low = parts[2 * i], high = parts[2 * i + 1];
        if (sass_is_immediate(low) && sass_is_immediate(high))
            parts[i] = sass_immediate((uint32_t)bits_truncate(low.value, 8 * size) | high.value << 8 * size);
        else
            parts[i] =
                SASS_VALUE(selector, SASS_PRMT, .a = low, .b = sass_immediate(size == 1 ? 0x7640 : 0x5410), .c = high);
    }
    return count / 2;
}

static void select_store(SassSelector *selector, const IrInst *inst) {
    static const SassOp ops[] = {[IR_SPACE_GENERIC] = SASS_ST,
                                 [IR_SPACE_GLOBAL] = SASS_STG,
                                 [IR_SPACE_SHARED] = SASS_STS,
                                 [IR_SPACE_LOCAL] = SASS_STL};
    if (inst->space == IR_SPACE_CONSTANT ||
        inst->space == IR_SPACE_PARAMETER) { // the program is at fault if it gets here
        SASS_EMIT(selector, SASS_TRAP);
        return;
    }
    IrList operands = ir_operands(selector->source, inst);
    unsigned size = ir_type_size(ir_inst(selector->source, operands.items[1])->type),
             bytes = size * (operands.count - 1);
    ENSURE(selector->function->context, bytes <= 16);
    SassOperand parts[4] = {0};
    unsigned count = 0;
    for (uint32_t i = 1; i < operands.count; i++) {
        SassWords words = sass_words(selector, operands.items[i]);
        parts[count++] = words.low;
        if (size == 8) parts[count++] = words.high;
    }
    for (; size < 4 && count > 1; size *= 2) count = join_neighbours(selector, parts, count, size);
    bool is_zero = true;
    for (unsigned i = 0; i < count; i++) is_zero &= sass_is_zero(parts[i]);
    SassForm form = {ops[inst->space], size_bits(bytes)};
    *(form.op == SASS_ST ? &form.c : &form.b) = is_zero ? sass_zero() : sass_group(selector, parts, count);
    emit_access(selector, inst, &form);
}

static SassOp atomic_op(const IrInst *inst, bool is_used) {
    bool is_swap = inst->mode == IR_ATOMIC_COMPARE_EXCHANGE;
    if (inst->space == IR_SPACE_SHARED) return is_swap ? SASS_ATOMS_CAS : SASS_ATOMS;
    if (inst->space != IR_SPACE_GLOBAL) return is_swap ? SASS_ATOM_CAS : SASS_ATOM;
    if (is_swap) return SASS_ATOMG_CAS;
    if (ir_type_is_float(inst->type) && inst->mode == IR_ATOMIC_ADD)
        return is_used ? SASS_ATOMG_FLOAT : SASS_REDG_FLOAT;
    return is_used || inst->mode == IR_ATOMIC_EXCHANGE ? SASS_ATOMG : SASS_REDG;
}

// A histogram's: the chip counts the lanes that go to each address, where an addition would have them take turns.
static bool is_shared_increment(const SassSelector *selector, const IrInst *inst) {
    SassOperand step = sass_word(selector, inst->operands[1]);
    return inst->space == IR_SPACE_SHARED && inst->mode == IR_ATOMIC_ADD && inst->type == IR_I32 &&
           step.kind == SASS_IMMEDIATE && step.value == 1 && selector->is_divergent[inst->operands[0]];
}

static void select_atomic(SassSelector *selector, IrValue value) {
    static const uint8_t operations[] = {
        [IR_ATOMIC_ADD] = 0,  [IR_ATOMIC_SMIN] = 1,      [IR_ATOMIC_UMIN] = 1,      [IR_ATOMIC_SMAX] = 2,
        [IR_ATOMIC_UMAX] = 2, [IR_ATOMIC_INCREMENT] = 3, [IR_ATOMIC_DECREMENT] = 4, [IR_ATOMIC_AND] = 5,
        [IR_ATOMIC_OR] = 6,   [IR_ATOMIC_XOR] = 7,       [IR_ATOMIC_EXCHANGE] = 8,  [IR_ATOMIC_COMPARE_EXCHANGE] = 0};
    const IrInst *inst = ir_inst(selector->source, value);
    bool is_used = selector->source->use_counts.items[value] || inst->order > IR_ORDER_RELAXED;
    if (!is_used && is_shared_increment(selector, inst)) {
        emit_access(selector, inst, &(SassForm){SASS_ATOMS_COUNT, .d = sass_zero()});
        return;
    }
    SassAggregate group = {.operand = sass_words(selector, inst->operands[1])};
    if (sass_can_aggregate(selector, inst, is_used)) group = sass_aggregate(selector, inst);
    SassForm form = {atomic_op(inst, is_used), .b = group.operand.low, .guard = group.guard};
    if (group.operand.high.kind) form.b = sass_pair(selector, group.operand.low, group.operand.high);
    unsigned width = form.b.width, is_signed = inst->mode == IR_ATOMIC_SMIN || inst->mode == IR_ATOMIC_SMAX;
    if (form.op == SASS_ATOMG_FLOAT || form.op == SASS_REDG_FLOAT)
        form.bits = SASS_AT(73, width == 2 ? 15 : 9);
    else
        form.bits = SASS_AT(87, operations[inst->mode]) | SASS_AT(73, (width & 2) | is_signed);
    if (inst->mode == IR_ATOMIC_COMPARE_EXCHANGE) { // the two values must be in one group of registers
        SassWords expected = sass_words(selector, inst->operands[1]), desired = sass_words(selector, inst->operands[2]);
        form.b = width == 1
                     ? sass_pair(selector, expected.low, desired.low)
                     : sass_group(selector, (SassOperand[]){expected.low, expected.high, desired.low, desired.high}, 4);
    }
    if (form.op != SASS_REDG && form.op != SASS_REDG_FLOAT)
        form.d = is_used ? sass_new_values(selector->function, SASS_REGISTER, width) : sass_zero();
    emit_access(selector, inst, &form);
    if (is_used) sass_define(selector, value, form.d);
    if (is_used && group.guard.kind)
        selector->words[value] = sass_share_result(selector, inst, group, sass_words(selector, value));
}

// Where a space other than shared starts in generic memory.
static SassWords window(IrSpace space) {
    unsigned offset = space == IR_SPACE_LOCAL      ? SASS_BANK0_LOCAL_WINDOW
                      : space == IR_SPACE_CONSTANT ? SASS_BANK0_CONSTANT_WINDOW
                                                   : SASS_BANK0_PARAMETER_WINDOW;
    return (SassWords){sass_constant(0, offset), sass_constant(0, offset + 4)};
}

static SassWords to_generic(SassSelector *selector, IrSpace space, SassWords address) {
    if (space <= IR_SPACE_GLOBAL) return address;
    if (space == IR_SPACE_SHARED) {
        SassOperand rank = SASS_VALUE(selector, SASS_S2R, SASS_AT(72, SASS_SR_CLUSTER_RANK));
        SassOperand low =
            SASS_VALUE(selector, SASS_LEA, SASS_LEA_SHIFT(SHARED_ADDRESS_BITS), .a = rank, .b = address.low);
        return (SassWords){low, SASS_VALUE(selector, SASS_S2R, SASS_AT(72, SASS_SR_SHARED_WINDOW))};
    }
    if (space == IR_SPACE_PARAMETER)
        address.low = sass_add(selector, address.low, sass_immediate(-SASS_BANK0_PARAMETERS));
    return sass_add_wide(selector, window(space), (SassWords){address.low, sass_zero()});
}

static SassWords to_space(SassSelector *selector, IrSpace space, SassWords address) {
    if (space <= IR_SPACE_GLOBAL) return address;
    if (space == IR_SPACE_SHARED)
        return (SassWords){
            sass_logic(selector, SASS_A & SASS_B, address.low, sass_immediate(bits_mask(SHARED_ADDRESS_BITS)))};
    SassOperand offset = sass_add(selector, address.low, sass_negate(window(space).low));
    return (SassWords){
        sass_add(selector, offset, sass_immediate(space == IR_SPACE_PARAMETER ? SASS_BANK0_PARAMETERS : 0))};
}

void sass_select_memory(SassSelector *selector, IrValue value) {
    const IrInst *inst = ir_inst(selector->source, value);
    switch (inst->op) {
    case IR_LOAD: select_load(selector, value); break;
    case IR_STORE: select_store(selector, inst); break;
    case IR_ATOMIC: select_atomic(selector, value); break;
    case IR_TO_GENERIC:
        selector->words[value] = to_generic(selector, inst->space, sass_words(selector, inst->operands[0]));
        break;
    case IR_TO_SPACE:
        selector->words[value] = to_space(selector, inst->space, sass_words(selector, inst->operands[0]));
        break;
    default:
        ENSURE(selector->function->context, inst->op == IR_FENCE);
        emit_barrier(selector, inst);
        invalidate_cache(selector, inst);
    }
}
