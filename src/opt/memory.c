// Blocks are built in order, so whatever can run between an access and a later one that it dominates is built between
// them, but for the rest of a loop, which opt_forget_memory stands for. It is therefore enough to look back through a
// log of the accesses to each space, and the look is bounded.
#include "opt/memory.h"

enum { LOOK_BACK = 48 };

static bool is_touched_since(const IrBuilder *builder, const IndexArray *log, IrValue since, Access access) {
    const IrFunction *body = &builder->body;
    for (uint32_t i = log->count; i && log->items[i - 1] > since; i--) {
        const IrInst *other = ir_inst(body, log->items[i - 1]);
        if (log->count - i == LOOK_BACK) return true;
        if (other->op != IR_NOP &&
            opt_may_alias(builder->module, body, &builder->function->signature, access, opt_access(body, other)))
            return true;
    }
    return false;
}

#define FOR_EACH_HISTORY(history, tracker, set)                                                                        \
    for (SpaceHistory *history = (tracker)->spaces; history <= (tracker)->spaces + IR_SPACE_LOCAL; history++)          \
        if ((set) >> (history - (tracker)->spaces) & 1)

static bool is_written_since(MemoryTracker *tracker, const IrBuilder *builder, IrValue since, Access access) {
    FOR_EACH_HISTORY (history, tracker, opt_spaces_of(access.space)) {
        if (history->unknown_write > since || is_touched_since(builder, &history->writes, since, access)) return true;
    }
    return false;
}

static bool is_read_since(MemoryTracker *tracker, const IrBuilder *builder, IrValue since, Access access) {
    FOR_EACH_HISTORY (history, tracker, opt_spaces_of(access.space)) {
        if (history->unknown_read > since || is_touched_since(builder, &history->reads, since, access)) return true;
    }
    return false;
}

static uint64_t *latest_access(MemoryTracker *tracker, const IrBuilder *builder, const IrInst *inst, Access access) {
    uint64_t key = map_pair_key(inst->operands[0], (uint32_t)access.size << 8 | access.space);
    return map_slot(builder->draft->arena, &tracker->latest, key);
}

static IrValue value_moved(const IrBuilder *builder, IrValue access) {
    return ir_built(builder, access)->op == IR_STORE ? ir_built(builder, access)->operands[1] : access;
}

// Returns the value of an earlier access that makes this load redundant, or 0.
static IrValue note_load(MemoryTracker *tracker, IrBuilder *builder, IrValue value, bool may_replace) {
    const IrInst *inst = ir_built(builder, value);
    Access access = opt_access(&builder->body, inst);
    bool is_fixed = opt_never_changes(builder->module, &builder->body, inst);
    if (inst->type != IR_TUPLE) {
        uint64_t *latest = latest_access(tracker, builder, inst, access);
        IrValue earlier = (IrValue)*latest;
        if (may_replace && earlier && draft_dominates(builder, ir_built(builder, earlier)->block, inst->block) &&
            (is_fixed || !is_written_since(tracker, builder, earlier, access)))
            return value_moved(builder, earlier);
        *latest = value;
    }
    FOR_EACH_HISTORY (history, tracker, opt_spaces_of(access.space))
        array_push(builder->draft->arena, &history->reads, value);
    return 0;
}

static void note_store(MemoryTracker *tracker, IrBuilder *builder, IrValue value) {
    IrInst *inst = ir_built(builder, value);
    Access access = opt_access(&builder->body, inst);
    uint64_t *latest = latest_access(tracker, builder, inst, access);
    IrValue earlier = (IrValue)*latest;
    IrInst *previous = ir_built(builder, earlier);
    if (earlier && previous->block == inst->block) {
        if (value_moved(builder, earlier) == inst->operands[1] &&
            !is_written_since(tracker, builder, earlier, access)) {
            inst->op = IR_NOP;
            return;
        }
        if (previous->op == IR_STORE && !is_read_since(tracker, builder, earlier, access)) previous->op = IR_NOP;
    }
    *latest = value;
}

static void note_other(MemoryTracker *tracker, IrBuilder *builder, IrValue value) {
    const IrInst *inst = ir_built(builder, value);
    unsigned effects = ir_effects(builder->module, inst), written = opt_written_spaces(builder->module, inst);
    bool is_simple = opt_is_simple_write(inst);
    if (effects & ~(unsigned)IR_EFFECT_WRITES)
        FOR_EACH_HISTORY (history, tracker, OPT_WRITABLE_SPACES) history->unknown_read = value;
    if (inst->op == IR_STORE && is_simple && inst->count == 2) note_store(tracker, builder, value);
    FOR_EACH_HISTORY (history, tracker, written) {
        if (is_simple)
            array_push(builder->draft->arena, &history->writes, value);
        else
            history->unknown_write = value;
    }
}

IrValue opt_track_memory(MemoryTracker *tracker, IrBuilder *builder, IrValue value) {
    IrValue known = 0;
    while (tracker->seen + 1 < builder->body.insts.count) {
        IrValue next = ++tracker->seen;
        const IrInst *inst = ir_built(builder, next);
        if (inst->op < IR_LOAD || inst->op > IR_ASSEMBLY) continue;
        if (inst->op != IR_LOAD || !opt_is_plain_access(inst))
            note_other(tracker, builder, next);
        else if (next == value)
            known = note_load(tracker, builder, next, true);
        else
            note_load(tracker, builder, next, false);
    }
    return known ? ir_convert(builder, IR_BITCAST, ir_type_of(builder, value), known) : value;
}

void opt_forget_memory(MemoryTracker *tracker, IrBuilder *builder, unsigned spaces) {
    opt_track_memory(tracker, builder, 0);
    FOR_EACH_HISTORY (history, tracker, spaces) history->unknown_write = builder->body.insts.count;
}
