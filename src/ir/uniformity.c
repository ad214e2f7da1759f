// Divergence spreads from the thread's index and the like along operands, to the phis of a join that a divergent branch
// may lead to, and to the uses, outside a loop, of its values if lanes may leave it on different trips. A pass in block
// order settles all but the phis of loop headers. These start out uniform; if a few passes do not settle them, all are
// taken to diverge, so that the time stays linear.
#include "ir/uniformity.h"

enum { HOPEFUL_PASSES = 4 };

typedef struct {
    const IrFunction *function;
    bool *diverges;       // by value
    bool *leaves_apart;   // by loop
    IrBlockId last_split; // the latest block so far whose branch diverges
} Divergence;

static bool is_source(const IrFunction *function, const IrInst *inst) {
    switch (inst->op) {
    case IR_PARAMETER: return !function->is_kernel;
    case IR_SPECIAL: return inst->mode <= IR_THREAD_Z || (inst->mode >= IR_LANE && inst->mode <= IR_LANES_FROM);
    case IR_LOAD: return inst->space == IR_SPACE_LOCAL || inst->space == IR_SPACE_GENERIC;
    case IR_TO_GENERIC: return inst->space == IR_SPACE_LOCAL;
    case IR_SLOT:
    case IR_ATOMIC:
    case IR_CALL:
    case IR_CALL_POINTER:
    case IR_ASSEMBLY: return true;
    default: return false;
    }
}

static bool diverges_at(const Divergence *divergence, IrValue value, IrBlockId user) {
    if (divergence->diverges[value]) return true;
    const IrFunction *function = divergence->function;
    IrBlockId block = ir_inst(function, value)->block;
    if (!block || block == user) return false;
    for (IrLoopId loop = ir_block(function, block)->loop; loop && !ir_loop_contains(ir_loop(function, loop), user);
         loop = ir_loop(function, loop)->parent)
        if (divergence->leaves_apart[loop]) return true;
    return false;
}

// Whether every lane reads the same lane: the warp is not cut into segments.
static bool is_broadcast(const IrFunction *function, const IrInst *shuffle) {
    const IrInst *clamp = ir_inst(function, ir_operands(function, shuffle).items[2]);
    return shuffle->mode == IR_SHUFFLE_INDEX && clamp->op == IR_CONSTANT && ir_constant_bits(clamp) == 31;
}

static bool inst_diverges(const Divergence *divergence, const IrInst *inst) {
    const IrFunction *function = divergence->function;
    if (is_source(function, inst) || (inst->op == IR_SHUFFLE && !is_broadcast(function, inst))) return true;
    if (inst->op == IR_PHI && !ir_is_loop_header(function, inst->block)) {
        IrBlockId above = ir_block(function, inst->block)->dominator;
        if (divergence->last_split >= above) return true;
    }
    IrList operands = ir_operands(function, inst);
    for (uint32_t i = inst->op == IR_VOTE || inst->op == IR_SHUFFLE; i < operands.count; i++)
        if (diverges_at(divergence, operands.items[i], inst->block)) return true;
    return false;
}

// Lanes leave apart through a divergent branch, or through one that only some of them reach on a trip.
static void note_exits(Divergence *divergence, IrBlockId block) {
    const IrFunction *function = divergence->function;
    IrList successors = ir_successors(function, block);
    for (uint32_t i = 0; i < successors.count; i++)
        for (IrLoopId id = ir_block(function, block)->loop; id; id = ir_loop(function, id)->parent) {
            const IrLoop *loop = ir_loop(function, id);
            if (ir_loop_contains(loop, successors.items[i])) break;
            bool is_on_every_trip =
                id == ir_block(function, block)->loop && ir_dominates(function, block, loop->end - 1);
            if (divergence->last_split == block || (divergence->last_split >= loop->header && !is_on_every_trip))
                divergence->leaves_apart[id] = true;
        }
}

static void spread(Divergence *divergence) {
    const IrFunction *function = divergence->function;
    divergence->last_split = 0;
    ir_for_each_block (block, function) {
        ir_for_each_inst (value, function, block)
            if (!divergence->diverges[value])
                divergence->diverges[value] = inst_diverges(divergence, ir_inst(function, value));
        if (ir_block(function, block)->successor_count < 2) continue;
        if (divergence->diverges[ir_block(function, block)->end - 1]) divergence->last_split = block;
        note_exits(divergence, block);
    }
}

// Says whether any phi of a header changed.
static bool carry_round_loops(Divergence *divergence, bool gives_up) {
    const IrFunction *function = divergence->function;
    bool changed = false;
    for (IrLoopId loop = 1; loop < function->loops.count; loop++)
        ir_for_each_phi (phi, function, ir_loop(function, loop)->header)
            if (!divergence->diverges[phi] && (gives_up || inst_diverges(divergence, ir_inst(function, phi))))
                changed = divergence->diverges[phi] = true;
    return changed;
}

const bool *ir_find_divergence(const IrFunction *function, Arena *arena) {
    Divergence divergence = {function, arena_new_array(arena, bool, function->insts.count),
                             arena_new_array(arena, bool, function->loops.count + 1)};
    for (IrValue value = 1; value < ir_block(function, 1)->first; value++)
        divergence.diverges[value] = is_source(function, ir_inst(function, value));
    unsigned passes = 0;
    do {
        spread(&divergence);
        arena->context->work += function->insts.count;
    } while (carry_round_loops(&divergence, ++passes >= HOPEFUL_PASSES));
    return divergence.diverges;
}
