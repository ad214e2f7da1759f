// Strength reduction of addresses. An address that moves by the same distance on each trip, and takes several
// multiplications or 64-bit operations to compute, becomes a pointer of its own that is only advanced. One that a
// single wide multiply-add gives is left alone, since a pointer would cost as much and hold two more registers.
#include "opt/counter.h"

enum { SEARCH_DEPTH = 8, WORTHWHILE_COST = 4, POINTERS_PER_LOOP = 8 };

typedef enum { WRAPPING, SIGNED, UNSIGNED } Exactness; // how a value will be extended, and so must not have wrapped

typedef struct {
    IrValue address, pointer, step;
} Pointer;

typedef struct {
    Pointer pointers[POINTERS_PER_LOOP];
    unsigned count;
} Pointers;

enum { NOT_LINEAR = 1000 };

static bool is_exact(const IrInst *inst, Exactness exactness) {
    return exactness == WRAPPING || (inst->flags & (exactness == SIGNED ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP));
}

static Exactness operand_exactness(const IrInst *inst, Exactness exactness) {
    return inst->op == IR_SIGN_EXTEND ? SIGNED : inst->op == IR_ZERO_EXTEND ? UNSIGNED : exactness;
}

static bool is_invariant(const IrFunction *function, const IrLoop *loop, IrValue value) {
    return ir_inst(function, value)->block < loop->header;
}

// What it costs on each trip to compute a value that is linear in the trip number, in half instructions.
static unsigned linear_cost(const IrFunction *function, const IrLoop *loop, IrValue value, Exactness exactness,
                            unsigned depth) {
    const IrInst *inst = ir_inst(function, value);
    if (is_invariant(function, loop, value)) return 0;
    if (inst->op == IR_PHI)
        return opt_counter_step(function, loop, value) && is_exact(ir_inst(function, inst->operands[1]), exactness)
                   ? 0
                   : NOT_LINEAR;
    bool extends = inst->op == IR_SIGN_EXTEND || inst->op == IR_ZERO_EXTEND,
         scales = inst->op == IR_MUL || inst->op == IR_SHL;
    bool adds = inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_OFFSET;
    if (!depth || !(extends ? exactness == WRAPPING && ir_inst(function, inst->operands[0])->type == IR_I32
                            : (adds || scales) && is_exact(inst, exactness)))
        return NOT_LINEAR;
    if (scales && !is_invariant(function, loop, inst->operands[1]) &&
        (inst->op == IR_SHL || !is_invariant(function, loop, inst->operands[0])))
        return NOT_LINEAR;
    bool has_constant = inst->count == 2 && ir_inst(function, inst->operands[1])->op == IR_CONSTANT;
    unsigned cost = extends || has_constant ? 0 : (inst->op == IR_MUL ? 2 : 1) * (inst->type == IR_I64 ? 2 : 1);
    ir_for_each_operand (operand, function, inst)
        cost += linear_cost(function, loop, *operand, operand_exactness(inst, exactness), depth - 1);
    return cost;
}

static IrValue widen(IrCopier *copier, IrValue value, IrType type, Exactness exactness) {
    return ir_resize(copier->builder, type, ir_copy_value(copier, value), exactness == SIGNED);
}

// The value on the first trip. The header's phis are still defined as their initial values.
static IrValue first_value(IrCopier *copier, const IrLoop *loop, IrValue value) {
    const IrInst *inst = ir_inst(copier->source, value);
    IrValue operands[2];
    if (is_invariant(copier->source, loop, value) || inst->op == IR_PHI) return ir_copy_value(copier, value);
    for (unsigned i = 0; i < inst->count; i++) operands[i] = first_value(copier, loop, inst->operands[i]);
    return ir_emit(copier->builder, *inst, operands, inst->count);
}

// How much the value grows on each trip, in the address's type.
static IrValue growth(IrCopier *copier, const IrLoop *loop, IrValue value, IrType type, Exactness exactness) {
    IrBuilder *builder = copier->builder;
    const IrInst *inst = ir_inst(copier->source, value);
    if (is_invariant(copier->source, loop, value)) return ir_constant(builder, type, 0);
    if (inst->op == IR_PHI) return widen(copier, opt_counter_step(copier->source, loop, value), type, exactness);
    unsigned varying = is_invariant(copier->source, loop, inst->operands[0]) && inst->op == IR_MUL;
    IrValue first = growth(copier, loop, inst->operands[varying], type, operand_exactness(inst, exactness));
    switch (inst->op) {
    case IR_SHL: return ir_binary(builder, IR_SHL, first, ir_copy_value(copier, inst->operands[1]));
    case IR_MUL: return ir_binary(builder, IR_MUL, first, widen(copier, inst->operands[!varying], type, exactness));
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND: return first;
    default:
        return ir_binary(builder, inst->op == IR_SUB ? IR_SUB : IR_ADD, first,
                         growth(copier, loop, inst->operands[1], type, exactness));
    }
}

// Only addresses that every trip computes count: the no-wrap flags say nothing of the others.
static Pointers find_pointers(const IrFunction *function, IrLoopId id) {
    const IrLoop *loop = ir_loop(function, id);
    Pointers found = {0};
    if (!ir_is_innermost(function, id)) return found;
    opt_for_each_in_loop (value, function, loop) {
        const IrInst *inst = ir_inst(function, value);
        if ((inst->op != IR_LOAD && inst->op != IR_STORE) || !ir_dominates(function, inst->block, loop->end - 1))
            continue;
        IrValue address = ir_operands(function, inst).items[0];
        const IrInst *offset = ir_inst(function, address);
        if (offset->op == IR_OFFSET && ir_inst(function, offset->operands[1])->op == IR_CONSTANT)
            offset = ir_inst(function, address = offset->operands[0]);
        unsigned cost = offset->op == IR_OFFSET ? linear_cost(function, loop, address, WRAPPING, SEARCH_DEPTH) : 0,
                 known = 0;
        while (known < found.count && found.pointers[known].address != address) known++;
        if (cost < WORTHWHILE_COST || cost >= NOT_LINEAR || known < found.count) continue;
        if (found.count == POINTERS_PER_LOOP) return (Pointers){0};
        found.pointers[found.count++].address = address;
    }
    return found;
}

static bool reduce_inst(IrCopier *copier, IrValue value) {
    const Pointers *pointers = copier->state;
    for (unsigned i = 0; i < pointers->count; i++) {
        if (pointers->pointers[i].address != value) continue;
        ir_copy_define(copier, value, pointers->pointers[i].pointer);
        return true;
    }
    return false;
}

static bool reduce_terminator(IrCopier *copier, IrBlockId block) {
    const Pointers *pointers = copier->state;
    const IrLoop *loop = ir_loop(copier->source, ir_block(copier->source, block)->loop);
    if (!pointers->count) return false;
    IrBlockId bottom = opt_bottom_test(copier->source, loop);
    for (unsigned i = 0; block == (bottom ? bottom : loop->end - 1) && i < pointers->count; i++) {
        const Pointer *pointer = &pointers->pointers[i];
        IrValue next = ir_binary(copier->builder, IR_OFFSET, pointer->pointer, pointer->step);
        ir_built(copier->builder, pointer->pointer)->operands[1] = next;
    }
    return false;
}

static bool reduce_loop(IrCopier *copier, IrLoopId id) {
    IrBuilder *builder = copier->builder;
    const IrLoop *loop = ir_loop(copier->source, id);
    Pointers *pointers = copier->state, found = find_pointers(copier->source, id);
    for (Pointer *pointer = found.pointers; pointer < found.pointers + found.count; pointer++) {
        pointer->pointer = first_value(copier, loop, pointer->address);
        pointer->step = growth(copier, loop, pointer->address, ir_type_of(builder, pointer->pointer), WRAPPING);
    }
    IrOpenLoop open = ir_copy_open_loop(copier, id, loop->hint, false, 1);
    for (Pointer *pointer = found.pointers; pointer < found.pointers + found.count; pointer++) {
        IrValue initial = pointer->pointer;
        pointer->pointer = draft_add_phi(builder, open.header, ir_type_of(builder, initial), 2);
        ir_built(builder, pointer->pointer)->operands[0] = initial;
    }
    *pointers = found;
    ir_copy_blocks(copier, loop->header, loop->end);
    ir_copy_close_after_trip(copier, id, &open);
    for (Pointer *pointer = found.pointers; pointer < found.pointers + found.count; pointer++)
        if (draft_block(builder, open.header)->predecessors.count == 1)
            draft_replace(builder, pointer->pointer, ir_built(builder, pointer->pointer)->operands[0]);
    pointers->count = 0;
    return true;
}

bool opt_reduce_strength(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {reduce_inst, reduce_terminator, reduce_loop};
    for (IrLoopId id = 1; optimizer->level > 1 && id < function->loops.count; id++) {
        if (!find_pointers(function, id).count) continue;
        ir_copy_function(optimizer->module, function, &hooks, &(Pointers){0});
        return true;
    }
    return false;
}
