// Detours: rare calls that do not cut the code around them. A division, say, calls a routine for operands near the ends
// of the range. As a branch around a call, that would end a block for scheduling, and keep all live values out of the
// routine's registers. Instead the call is one guarded instruction, with its operands in any registers, until after
// allocation. Only here does it become a branch to a cold block, which moves what is live out of the routine's way, to
// free registers or else to the stack, and puts it back afterwards.
#include "sass/passes.h"

typedef struct {
    SassFunction *function;
    SassBlock *block; // the cold one
    SourceLocation location;
    SassRegisterSet taken;
    uint32_t next_refuge, goal;
    uint32_t stack_start, stack_end;
    SassOperand refuges[SASS_RZ]; // by register; absent if it was not moved
} Detour;

bool sass_is_pure(const SassFunction *function) {
    array_for_each (block, &function->blocks)
        array_for_each (each, &(*block)->insts) {
            const SassInst *inst = *each;
            if (inst->op == SASS_ENTRY || inst->op == SASS_BRA || inst->op == SASS_RET) continue;
            if (sass_has_effect(inst) || sass_is(inst, SASS_READS | SASS_CONVERGENT)) return false;
        }
    return !function->callees.count;
}

static SassInst *add(Detour *detour, const SassForm *form) {
    SassInst *inst = sass_build(detour->function, form, detour->location);
    array_push(detour->function->arena, &detour->block->insts, inst);
    return inst;
}

#define ADD(detour, ...) add(detour, &(SassForm){__VA_ARGS__})

static SassOperand general(unsigned reg) { return sass_fixed(SASS_REGISTER, reg); }

// A refuge on the stack is a spill slot with no value but its offset.
static void copy(Detour *detour, SassOperand to, SassOperand from) {
    if (to.kind == from.kind && to.reg == from.reg) return;
    SassInst *move = sass_new_inst(detour->function, SASS_MOVE, 1, 2);
    move->operands[0] = to;
    move->operands[1] = from;
    move->location = detour->location;
    array_push(detour->function->arena, &detour->block->insts, move);
}

static SassOperand find_refuge(Detour *detour) {
    SassFunction *function = detour->function;
    while (detour->next_refuge < detour->goal && sass_holds(&detour->taken, detour->next_refuge)) detour->next_refuge++;
    if (detour->next_refuge < detour->goal) {
        function->own_registers = MAX(function->own_registers, detour->next_refuge + 1);
        return general(detour->next_refuge++);
    }
    SassOperand slot = sass_new_values(function, SASS_SPILLED, 1);
    function->values.items[slot.value].spill_offset = detour->stack_end;
    detour->stack_end += 4;
    function->frame_bytes = MAX(function->frame_bytes, detour->stack_end);
    return slot;
}

static void shelter(Detour *detour, unsigned reg) {
    if (!detour->refuges[reg].kind) copy(detour, detour->refuges[reg] = find_refuge(detour), general(reg));
}

static void pass_argument(Detour *detour, SassOperand source, unsigned reg, bool is_displaced) {
    SassOperand from = source.kind != SASS_REGISTER ? source
                       : is_displaced               ? detour->refuges[source.reg]
                                                    : general(source.reg);
    from.negate = from.absolute = false;
    copy(detour, general(reg), from);
    if (!source.negate && !source.absolute) return;
    unsigned size = source.absolute ? SASS_A & ~SASS_B : SASS_A;
    ADD(detour, SASS_LOP3, SASS_TABLE(source.negate ? size ^ SASS_B : size), .d = general(reg), .a = general(reg),
        .b = sass_immediate(1U << 31), .c = sass_zero());
}

// Whether a source is in the register of an argument that is passed before its own.
static bool is_displaced(const SassOperand *source, unsigned reg) {
    return source->kind == SASS_REGISTER && source->reg >= SASS_FIRST_ARGUMENT && source->reg < reg;
}

static void pass_arguments(Detour *detour, const SassInst *inst) {
    const SassOperand *sources = inst->operands + inst->result_count;
    for (unsigned i = 0; sources[i].slot == SASS_SLOT_FREE; i++)
        if (is_displaced(&sources[i], SASS_FIRST_ARGUMENT + i)) shelter(detour, sources[i].reg);
    for (unsigned i = 0; sources[i].slot == SASS_SLOT_FREE; i++)
        pass_argument(detour, sources[i], SASS_FIRST_ARGUMENT + i, is_displaced(&sources[i], SASS_FIRST_ARGUMENT + i));
}

// P2R and R2P list the predicates, which they do not encode, for the sake of their timing.
static void move_predicates(Detour *detour, SassOp op, unsigned reg) {
    SassInst *inst = sass_new_inst(detour->function, op, op == SASS_P2R ? 1 : SASS_PT, SASS_PT + 2);
    SassOperand *predicates = inst->operands + (op == SASS_P2R),
                *word = op == SASS_P2R ? inst->operands : predicates + SASS_PT;
    for (unsigned i = 0; i < SASS_PT; i++) predicates[i] = (SassOperand){0, SASS_PREDICATE, SASS_SLOT_FREE, i, 1};
    *word = (SassOperand){0, SASS_REGISTER, op == SASS_P2R ? SASS_SLOT_D : SASS_SLOT_A, reg, 1};
    inst->operands[SASS_PT + 1] =
        op == SASS_P2R ? (SassOperand){0, SASS_REGISTER, SASS_SLOT_A, SASS_RZ, 1} : (SassOperand){0};
    inst->operand_count -= op == SASS_R2P;
    inst->location = detour->location;
    array_push(detour->function->arena, &detour->block->insts, inst);
}

// The predicates go through the register of the return address, which is free just before the call and after it.
static void write_cold_block(Detour *detour, const SassInst *inst) {
    SassLiveRegisters live = detour->function->detours.items[inst->bits];
    uint32_t clobbered = inst->callee->register_count;
    detour->taken = live.registers;
    sass_for_each_operand (operand, inst)
        if (operand->kind == SASS_REGISTER) sass_include(&detour->taken, operand->reg);
    detour->next_refuge = clobbered;
    detour->stack_end = detour->stack_start;
    memset(detour->refuges, 0, clobbered * sizeof(SassOperand));
    for (unsigned reg = 0; reg < clobbered; reg++)
        if (sass_holds(&live.registers, reg)) shelter(detour, reg);
    pass_arguments(detour, inst);
    SassOperand predicates = live.has_predicates ? find_refuge(detour) : (SassOperand){0};
    SassOperand carrier = predicates.kind == SASS_REGISTER ? predicates : general(SASS_RETURN_ADDRESS);
    if (predicates.kind) {
        move_predicates(detour, SASS_P2R, carrier.reg);
        copy(detour, predicates, carrier);
    }
    ADD(detour, SASS_CALL)->callee = inst->callee;
    if (predicates.kind) {
        copy(detour, carrier, predicates);
        move_predicates(detour, SASS_R2P, carrier.reg);
    }
    for (unsigned i = 0; i < inst->result_count; i++)
        copy(detour, general(inst->operands[i].reg), general(SASS_FIRST_ARGUMENT + i));
    for (unsigned reg = 0; reg < clobbered; reg++)
        if (sass_holds(&live.registers, reg)) copy(detour, general(reg), detour->refuges[reg]);
    ADD(detour, SASS_BRA);
}

static void link(SassFunction *function, SassBlock *from, SassBlock *to) {
    array_push(function->arena, &from->successors, to);
    array_push(function->arena, &to->predecessors, from);
}

// Ends `block` with the branch, and gives the block that goes on after it.
static SassBlock *branch_out(Detour *detour, SassBlock *block, const SassInst *inst) {
    SassFunction *function = detour->function;
    SassBlock *cold = sass_new_block(function), *rest = sass_new_block(function);
    SassOperand barrier = sass_fixed(SASS_BARRIER, SASS_BRIEF_BARRIER);
    *rest = (SassBlock){.successors = block->successors, .phi_index = block->phi_index, .is_cold = block->is_cold};
    array_for_each (successor, &rest->successors)
        (*successor)->predecessors.items[rest->successors.count == 1 ? rest->phi_index : 0] = rest;
    block->successors = (SassBlockArray){0};
    link(function, block, cold);
    link(function, block, rest);
    link(function, cold, rest);
    cold->is_cold = true;
    detour->location = inst->location;
    detour->block = block;
    ADD(detour, SASS_BSSY, .d = barrier)->target = rest;
    ADD(detour, SASS_BRA, .guard = *sass_operand(inst, SASS_SLOT_GUARD));
    detour->block = cold;
    write_cold_block(detour, inst);
    detour->block = rest;
    ADD(detour, SASS_BSYNC, .d = barrier);
    array_append(function->arena, &function->blocks, ((SassBlock *[]){cold, rest}), 2);
    return rest;
}

void sass_open_detours(SassFunction *function, uint32_t goal) {
    if (!function->detours.count) return;
    Detour *detour = arena_new(function->arena, Detour);
    detour->function = function;
    detour->goal = MAX(goal, function->own_registers);
    detour->stack_start = function->frame_bytes;
    SassBlockArray blocks = function->blocks;
    function->blocks = (SassBlockArray){0};
    array_for_each (each, &blocks) {
        SassBlock *block = *each;
        SassInstArray insts = block->insts;
        block->insts = (SassInstArray){0};
        array_push(function->arena, &function->blocks, block);
        array_for_each (inst, &insts) {
            if ((*inst)->op == SASS_DETOUR)
                block = branch_out(detour, block, *inst);
            else
                array_push(function->arena, &block->insts, *inst);
        }
        function->context->work += insts.count;
    }
    sass_analyze_flow(function);
}
