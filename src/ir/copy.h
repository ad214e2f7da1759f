// Copies a finished function through a builder, which is how every pass works: its hooks emit something else for the
// instructions, branches or loops that it cares about, and the rest is folded again on the way. Blocks are copied in
// order. An edge is only noted until its target's turn comes, so blocks that turn out to be dead are never copied,
// chains of blocks merge, and a phi appears only where different values really meet.
#pragma once
#include "ir/builder.h"

typedef struct IrCopier IrCopier;

// Each may be null, and returns false to have the copier do the usual.
typedef struct {
    bool (*inst)(IrCopier *copier, IrValue value); // neither phis nor terminators; ends with ir_copy_define
    bool (*terminator)(IrCopier *copier, IrBlockId block);
    bool (*loop)(IrCopier *copier, IrLoopId loop); // called at the end of the code before it
} IrCopyHooks;

typedef struct {
    IrBlockId from; // a new block that is waiting for its terminator
    IrBlockId target;
    uint32_t arguments; // for the target's phis
    uint32_t next;      // the edge to the same target that was noted before
} IrCopyEdge;

// The sites under `from` in the source are put under `to`.
typedef struct {
    IrSiteId from, to;
} IrSiteMove;

struct IrCopier {
    IrBuilder *builder;
    const IrFunction *source;
    const IrCopyHooks *hooks;
    void *state; // the pass's own
    // If set, the instructions to copy for each block, less phis and terminator: from schedule[schedule_starts[block]].
    const IrValue *schedule;
    const uint32_t *schedule_starts;

    IrValue *values;       // the latest copy of each; 0 if it must be read from its variable
    IrVariable *variables; // for the values that leave a loop whose blocks are copied more than once
    IrBlockId *last_uses;
    uint32_t *waiting; // by block, the latest edge to it; block 0 stands for the return from an inlined function
    Array(IrCopyEdge) edges;
    IndexArray arguments, operands;
    bool is_inlined;
    SourceLocation call_location;
    IrSiteMove sites;
    ArenaMark mark;
};

// Rebuilds `function`. Hooks must keep what they grow in the `drafts` arena, since the copier uses `scratch`.
void ir_copy_function(IrModule *module, IrFunction *function, const IrCopyHooks *hooks, void *state);

// The steps of the above, for a pass that must prepare the copier or copy a callee. With `arguments`, the source is
// being inlined. Floating values are copied at the start; `slots` may give, by slot, the address to use or 0.
void ir_copy_start(IrCopier *copier, const IrValue *arguments, IrValue *slots);
// Copies all blocks, and ends the copier. For an inlined source, gives the results and continues after the call.
void ir_copy_body(IrCopier *copier, IrValue *results);
// A builder that a copier may write to.
IrBuilder *ir_copy_builder(IrModule *module, IrFunction *function);

static inline IrValue ir_copy_value(IrCopier *copier, IrValue value) {
    return LIKELY(copier->values[value]) ? copier->values[value] : ir_get(copier->builder, copier->variables[value]);
}

void ir_copy_set_variable(IrCopier *copier, IrValue value);

static inline void ir_copy_define(IrCopier *copier, IrValue value, IrValue copy) {
    copier->values[value] = copy;
    if (UNLIKELY(copier->variables) && copier->variables[value]) ir_copy_set_variable(copier, value);
}

// The copies of an instruction's operands, valid until the next call.
IrValue *ir_copy_operands(IrCopier *copier, const IrInst *inst);
// The usual copy, without the hook. It does not define the value.
IrValue ir_copy_plainly(IrCopier *copier, IrValue value);
// Through the hook.
void ir_copy_inst(IrCopier *copier, IrValue value);
// Without the hook.
void ir_copy_terminator(IrCopier *copier, IrBlockId block);
// Gives what is built next the place in the source of `inst`.
void ir_copy_locate(IrCopier *copier, const IrInst *inst);
IrSiteId ir_copy_site(IrCopier *copier, IrSiteId site);

// Ends the current block with an edge to `target`: the source's edge from `block`, or one with the given phi values.
void ir_copy_edge(IrCopier *copier, IrBlockId block, IrBlockId target);
void ir_copy_edge_with(IrCopier *copier, IrBlockId target, const IrValue *arguments, uint32_t count);
// Joins the edges that wait for `block`, continues there and defines its phis. False if there are none.
bool ir_copy_arrive(IrCopier *copier, IrBlockId block);
// Copies `first`, which has been arrived at, and the reached blocks up to `end`.
void ir_copy_blocks(IrCopier *copier, IrBlockId first, IrBlockId end);

// Loops (copy_loop.c). A new loop starts at the current point, with a phi for each source value in the range, and
// closes with a back edge that carries their copies at that time. A trip of it does `trips` of the source's.
typedef struct {
    IrValue first, end;
    IrValue *phis;
    IrBlockId header, outer_header;
} IrOpenLoop;

IrOpenLoop ir_copy_open_loop(IrCopier *copier, IrLoopId id, IrLoopHint hint, bool carries_whole_header, uint32_t trips);
void ir_copy_close_loop(IrCopier *copier, const IrOpenLoop *open);
// Closes a loop whose last trip has just been copied, and leaves its phis as the exits saw them.
void ir_copy_close_after_trip(IrCopier *copier, IrLoopId loop, const IrOpenLoop *open);
// The usual copy of a loop.
void ir_copy_loop(IrCopier *copier, IrLoopId id, IrLoopHint hint);
// The current values of the header's phis, or those that the back edge would bring.
IndexArray ir_copy_header_values(IrCopier *copier, const IrLoop *loop, bool for_next_trip);
// Gives variables to the values that these blocks define and later ones use, so that they may be copied more than once.
void ir_copy_through_variables(IrCopier *copier, IrBlockId first, IrBlockId end);
// These go around making several copies of a loop's blocks. Copies are told apart by `edges.count` at their start.
uint32_t ir_copy_begin_repeats(IrCopier *copier, IrLoopId id);
void ir_copy_end_repeats(IrCopier *copier, IrLoopId id, uint32_t first_copy, uint32_t last_copy);
// Whether a value that the loop defines is used after it.
bool ir_copy_leaves_loop(IrCopier *copier, const IrLoop *loop, IrValue value);
// Puts what is copied next under a site for this loop. Returns what to restore `sites` to.
IrSiteMove ir_copy_enter_loop_site(IrCopier *copier, const IrLoop *loop, uint32_t copies);
