// Parallel copies among registers and spill slots. A copy is made once nothing still has to read its destination. What
// is left are cycles, each of which is opened through a free register, an exchange, or a slot of its own.
#include "sass/allocate/allocator.h"

enum { LONGEST_EXCHANGE = 6 }; // a longer cycle is cheaper through memory

typedef struct {
    SassAllocator *allocator;
    SassCopy *copies;
    Map writers;        // by place: the copy to it, plus one
    uint32_t *readers;  // by copy: how many others have yet to read its destination
    unsigned scratch;   // a general register that none of them touches, or SASS_NOWHERE
    SassValue in_first; // what R0 holds
} Resolver;

SassInst *sass_new_move(SassAllocator *allocator, SassOperand to, SassOperand from) {
    SassInst *move = sass_new_inst(allocator->function, SASS_MOVE, 1, 2);
    to.slot = SASS_SLOT_D;
    from.slot = SASS_SLOT_FREE;
    to.is_last = from.is_last = false;
    move->operands[0] = to;
    move->operands[1] = from;
    move->location = allocator->location;
    return move;
}

static bool is_repeated(const SassAllocator *allocator, SassOperand from) {
    return from.kind == SASS_SPILLED && sass_is_repeatable(allocator, from.value);
}

void sass_add_move(SassAllocator *allocator, SassOperand to, SassOperand from) {
    SassInst *inst;
    if (is_repeated(allocator, from)) {
        inst = sass_copy_inst(allocator->function, allocator->function->values.items[from.value].definition);
        inst->operands[0].reg = to.reg;
    } else {
        inst = sass_new_move(allocator, to, from);
    }
    if (to.kind == SASS_REGISTER) allocator->files->end = MAX(allocator->files->end, to.reg + 1U);
    array_push(allocator->arena, &allocator->written, inst);
}

// Zero for what is not a place that a copy could write.
static uint64_t place_key(const SassAllocator *allocator, SassOperand operand) {
    if (operand.kind == SASS_SPILLED) return map_pair_key(operand.kind, sass_slot_of(allocator, operand.value));
    return sass_has_value(&operand) ? map_pair_key(operand.kind, operand.reg) : 0;
}

static SassOperand new_slot(Resolver *resolver) {
    SassAllocator *allocator = resolver->allocator;
    return sass_placed(allocator, sass_new_values(allocator->function, SASS_REGISTER, 1).value, SASS_NOWHERE);
}

// Only a register can be stored, so R0 is borrowed if none is free.
static void copy(Resolver *resolver, SassOperand to, SassOperand from) {
    SassAllocator *allocator = resolver->allocator;
    if (to.kind == SASS_REGISTER && to.reg == 0) resolver->in_first = to.value;
    if (to.kind != SASS_SPILLED || from.kind == SASS_REGISTER) {
        sass_add_move(allocator, to, from);
        return;
    }
    bool borrows = resolver->scratch == SASS_NOWHERE;
    SassValue displaced = borrows ? resolver->in_first : 0;
    SassOperand saved = displaced ? new_slot(resolver) : (SassOperand){0};
    SassOperand scratch =
        sass_placed(allocator, from.kind == SASS_SPILLED ? from.value : to.value, borrows ? 0 : resolver->scratch);
    if (displaced) sass_add_move(allocator, saved, sass_placed(allocator, displaced, 0));
    sass_add_move(allocator, scratch, from);
    sass_add_move(allocator, to, scratch);
    if (displaced) sass_add_move(allocator, sass_placed(allocator, displaced, 0), saved);
}

// The copy that writes what this one reads, plus one.
static uint32_t writer_of(const Resolver *resolver, uint32_t index) {
    uint64_t key = place_key(resolver->allocator, resolver->copies[index].from);
    return key ? (uint32_t)map_get(&resolver->writers, key) : 0;
}

// Makes a copy, and then those that waited only for it.
static void copy_chain(Resolver *resolver, uint32_t index) {
    for (uint32_t next = index + 1; next && resolver->copies[next - 1].to.kind && !resolver->readers[next - 1];) {
        SassCopy *pending = &resolver->copies[next - 1];
        copy(resolver, pending->to, pending->from);
        pending->to.kind = SASS_ABSENT;
        next = writer_of(resolver, next - 1);
        if (next) resolver->readers[next - 1]--;
    }
}

// Each exchange finishes one copy, and leaves the first one's old value where that copy came from.
static void exchange_round(Resolver *resolver, uint32_t first) {
    SassAllocator *allocator = resolver->allocator;
    uint32_t index = first;
    for (uint32_t next; (next = writer_of(resolver, index) - 1) != first; index = next) {
        SassInst *swap = sass_new_inst(allocator->function, SASS_SWAP, 2, 2);
        swap->operands[0] = resolver->copies[index].to;
        swap->operands[1] = resolver->copies[next].to;
        swap->location = allocator->location;
        array_push(allocator->arena, &allocator->written, swap);
        resolver->copies[index].to.kind = SASS_ABSENT;
    }
    resolver->copies[index].to.kind = SASS_ABSENT;
}

static void open_cycle(Resolver *resolver, uint32_t first) {
    bool needs_slot = false;
    uint32_t index = first;
    unsigned length = 0;
    SassValue in_first = resolver->in_first;
    do {
        SassOperand to = resolver->copies[index].to;
        needs_slot |= to.kind == SASS_SPILLED ||
                      (++length > LONGEST_EXCHANGE && to.kind == SASS_REGISTER && resolver->scratch == SASS_NOWHERE);
        if (to.kind == SASS_REGISTER && to.reg == 0) in_first = to.value;
    } while ((index = writer_of(resolver, index) - 1) != first);
    SassCopy *opened = &resolver->copies[first];
    if (!needs_slot && (opened->to.kind != SASS_REGISTER || resolver->scratch == SASS_NOWHERE)) {
        exchange_round(resolver, first);
        resolver->in_first = in_first;
        return;
    }
    SassOperand saved =
        needs_slot ? new_slot(resolver) : sass_placed(resolver->allocator, opened->from.value, resolver->scratch);
    uint32_t freed = writer_of(resolver, first) - 1;
    copy(resolver, saved, opened->from);
    opened->from = saved;
    resolver->readers[freed]--;
    copy_chain(resolver, freed);
}

void sass_add_parallel_copy(SassAllocator *allocator, SassCopies *copies, SassRegisterSet busy, SassValue in_first) {
    uint32_t count = 0;
    array_for_each (each, copies) {
        if (each->to.kind == SASS_REGISTER) sass_include(&busy, each->to.reg);
        if (each->from.kind == SASS_REGISTER) sass_include(&busy, each->from.reg);
        if (place_key(allocator, each->to) != place_key(allocator, each->from)) copies->items[count++] = *each;
    }
    if (!count) return;
    Resolver resolver = {allocator, copies->items, .readers = arena_new_array(allocator->arena, uint32_t, count),
                         .in_first = in_first};
    sass_include(&busy, SASS_STACK_POINTER);
    while (resolver.scratch < allocator->files->limit && sass_holds(&busy, resolver.scratch)) resolver.scratch++;
    if (resolver.scratch == allocator->files->limit) resolver.scratch = SASS_NOWHERE;
    for (uint32_t i = 0; i < count && count > 1; i++)
        map_put(allocator->arena, &resolver.writers, place_key(allocator, copies->items[i].to), i + 1);
    for (uint32_t i = 0; i < count; i++)
        if (writer_of(&resolver, i)) resolver.readers[writer_of(&resolver, i) - 1]++;
    for (uint32_t i = 0; i < count; i++) copy_chain(&resolver, i);
    for (uint32_t i = 0; i < count; i++)
        if (copies->items[i].to.kind) open_cycle(&resolver, i);
    allocator->function->context->work += count;
}
