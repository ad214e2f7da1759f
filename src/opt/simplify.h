// The state of one round of simplification, shared by its parts: inlining, full unrolling and scalar replacement.
#pragma once
#include "opt/memory.h"
#include "opt/slots.h"

typedef struct {
    uint64_t size;        // of one trip, once what will fold has folded and the inner loops that can be are unrolled
    uint64_t freed_bytes; // of the largest array that unrolling would bring into registers
    bool is_counted, has_effects, keeps_inner_loop;
    bool indexes_constants; // reads constant memory at addresses that unrolling would make known
} LoopPlan;

// One function that is being copied: the one being simplified, or a callee being inlined into it.
typedef struct Round Round;
typedef struct {
    Round *round;
    uint64_t copies;       // how many times what is copied now will be, in all
    const SlotUses *slots; // null for a callee, whose slots wait for the next round
    LoopPlan *loops;
    uint8_t *loop_writes;
    Map call_counts; // by callee
} Frame;

struct Round {
    Optimizer *optimizer;
    IrFunction *function;
    bool is_root, changed;
    uint64_t budget, largest_callee;
    uint64_t size; // of what has been built up to `measured`
    IrValue measured;
    MemoryTracker memory;
    Map shared_slots; // a callee's large slots, which all its copies use
};

// What the budget still allows.
uint64_t opt_round_room(Round *round, const IrBuilder *builder);
// Copies a frame's function through the round's hooks.
void opt_copy_frame(IrCopier *copier, const IrValue *arguments, IrValue *slots, IrValue *results);

bool opt_inline_call(IrCopier *copier, IrValue call);
LoopPlan *opt_plan_loops(const IrCopier *copier, const Frame *frame);
// How big the loop may be when it is unrolled fully.
uint64_t opt_unrolling_limit(const Round *round, IrLoopHint hint, const LoopPlan *plan);
bool opt_unroll_fully(IrCopier *copier, IrLoopId loop, IrLoopHint *hint);
