// Gives PTX registers their rows. A register that lives within one basic block hands its row on after its last use,
// so a frame stays small enough for the host's cache however long the function is. Linear in the number of operands.
#include "emu/ptx/engine.h"

typedef struct {
    uint32_t block; // where it is written before any read; 0 if not yet seen
    uint32_t last;
    bool escapes;
} Lifetime;

typedef struct Walk {
    Arena *arena;
    const PtxFunction *function;
    Lifetime *lifetimes;
    Slot *slots, next;
    Array(Slot) spare;
    uint32_t block, position;
    bool defining;
} Walk;

typedef void Visitor(Walk *walk, uint32_t index);

static void visit_operand(Walk *walk, const PtxOperand *operand, Visitor *visit) {
    if (operand->kind == PTX_OPERAND_REGISTER) visit(walk, operand->index);
    if (operand->kind < PTX_OPERAND_ADDRESS) return;
    for (uint32_t i = 0; i < operand->count; i++) visit_operand(walk, &operand->elements[i], visit);
}

// Sources come before the result.
static void visit_instruction(Walk *walk, Visitor *visit) {
    const PtxInstruction *instruction = &walk->function->instructions.items[walk->position];
    walk->defining = false;
    if (instruction->guard != PTX_NO_GUARD) visit(walk, instruction->guard);
    for (uint32_t i = instruction->operand_count; i--;) {
        walk->defining = i == 0 && instruction->has_result && instruction->guard == PTX_NO_GUARD;
        visit_operand(walk, &instruction->operands[i], visit);
    }
}

static void extend_lifetime(Walk *walk, uint32_t index) {
    Lifetime *lifetime = &walk->lifetimes[index];
    if (!lifetime->block && walk->defining) lifetime->block = walk->block;
    lifetime->escapes |= lifetime->block != walk->block;
    lifetime->last = walk->position;
}

static void take_slot(Walk *walk, uint32_t index) {
    if (walk->slots[index]) return;
    bool wide = walk->function->registers.items[index].type == PTX_TYPE_B128;
    walk->lifetimes[index].escapes |= wide;
    if (!walk->lifetimes[index].escapes && walk->spare.count) {
        walk->slots[index] = array_pop(&walk->spare);
    } else {
        walk->slots[index] = walk->next;
        walk->next += 1 + wide;
    }
}

static void release_slot(Walk *walk, uint32_t index) {
    Lifetime *lifetime = &walk->lifetimes[index];
    if (lifetime->escapes || lifetime->last != walk->position) return;
    array_push(walk->arena, &walk->spare, walk->slots[index]);
    lifetime->escapes = true;
}

static void pin(Walk *walk, const PtxVariable *parameter) {
    if (parameter->space != PTX_MOD_NONE) return;
    walk->lifetimes[parameter->reg].escapes = true;
    take_slot(walk, parameter->reg);
}

Slot emu_ptx_assign_slots(Context *context, PtxFunction *function, Slot *slots) {
    Walk walk = {
        .arena = &context->scratch, .function = function, .slots = slots, .next = FIRST_REGISTER_SLOT, .block = 1};
    uint32_t count = function->instructions.count;
    walk.lifetimes = arena_new_array(walk.arena, Lifetime, function->registers.count);
    bool *has_label = arena_new_array(walk.arena, bool, count + 1);
    array_for_each (label, &function->labels) has_label[label->position] = true;
    array_for_each (parameter, &function->parameters) pin(&walk, *parameter);
    array_for_each (result, &function->results) pin(&walk, *result);
    for (walk.position = 0; walk.position < count; walk.position++) {
        walk.block += has_label[walk.position];
        visit_instruction(&walk, extend_lifetime);
    }
    for (walk.position = 0; walk.position < count; walk.position++) {
        visit_instruction(&walk, take_slot);
        visit_instruction(&walk, release_slot);
    }
    return walk.next;
}
