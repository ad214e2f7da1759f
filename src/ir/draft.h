// A function while it is being built. Private to the builder, the folder and the copier.
//
// A draft is `in_order` when each block is entered after all its predecessors but a loop's latch, as the copier does.
// Dominators are then known at once, and values are reused across blocks. Otherwise they are reused only within one.
#pragma once
#include "ir/builder.h"

enum { DRAFT_ENTRY = 1, DRAFT_LIMBO = 2 }; // dead code goes to limbo, which nothing reaches

// A node of a growing tree. `skip` is a skew-binary jump pointer (Myers, "An applicative random-access stack"), which
// finds any ancestor in logarithmic time.
typedef struct {
    IrBlockId parent, skip;
    uint32_t depth;
} DraftAncestry;

typedef struct {
    IndexArray predecessors;
    uint32_t successor_start, successor_count; // in the draft's `edges`
    IrValue terminator;
    DraftAncestry dominators;
    IrLoopHint hint;
    bool has_sets;
} DraftBlock;

typedef struct {
    uint64_t possible_bits;        // those that are not known to be zero
    IrValue first_user, next_user; // see number.c
} DraftValue;

// Within a block, IR_GET stands for a variable's value on entry, and the last IR_SET for its value on exit.
typedef struct {
    IrType type;
    IrBlockId block; // where it was last read or set
    IrValue value, set;
} DraftVariable;

typedef struct {
    uint32_t hash;
    IrValue value;
} DraftBucket;

typedef struct {
    IrBlockId ways[2];  // where its latest branch leads when it is false, and true
    IrValue comparison; // the latest of it with a constant, in a branch
} DraftOutcome;

struct IrDraft {
    Arena *arena;
    ArenaMark mark;
    Array(DraftValue) values;
    Array(DraftBlock) blocks;
    Array(DraftVariable) variables;
    IndexArray edges;
    DraftBucket *buckets;
    uint32_t bucket_mask, bucket_count;
    IndexArray accesses; // the gets and sets
    bool has_gets;
    bool is_demoted; // no value is used outside its block

    bool in_order;
    IrBlockId open_header; // of the innermost loop whose back edge is still to come
    IrBlockId last_active;
    Array(DraftOutcome) outcomes; // by value, as far as the last that a branch has tested
    Map comparisons;              // two values -> the latest comparison of them in a branch
};

static inline DraftBlock *draft_block(const IrBuilder *builder, IrBlockId block) {
    return &builder->draft->blocks.items[block];
}

static inline IrList draft_successors(const IrBuilder *builder, IrBlockId id) {
    const DraftBlock *block = draft_block(builder, id);
    return (IrList){builder->draft->edges.items + block->successor_start, block->successor_count};
}

static inline IrBlockId draft_current(const IrBuilder *builder) {
    return builder->block ? builder->block : DRAFT_LIMBO;
}

static inline IrValue *draft_operands(const IrBuilder *builder, IrValue value) {
    return (IrValue *)ir_operands(&builder->body, ir_built(builder, value)).items;
}

// builder.c. Appending neither folds nor numbers.
void draft_set_operands(IrBuilder *builder, IrInst *inst, const IrValue *operands, uint32_t count);
IrValue draft_append(IrBuilder *builder, const IrInst *inst, IrBlockId block);
// Its operands are zero until the caller fills them.
IrValue draft_add_phi(IrBuilder *builder, IrBlockId block, IrType type, uint32_t count);
void draft_replace(IrBuilder *builder, IrValue value, IrValue replacement);
IrValue draft_resolve(const IrBuilder *builder, IrValue value);

// number.c: an equal value that is available in the current block, appended if there is none.
IrValue draft_number(IrBuilder *builder, const IrInst *inst);

// known.c
uint64_t draft_possible_bits(const IrBuilder *builder, const IrInst *inst);

// control.c. The successors of a fork are new blocks, numbered from the one returned, and not yet entered.
void draft_set_dominator(IrBuilder *builder, IrBlockId block, IrBlockId dominator);
IrBlockId draft_common_dominator(const IrBuilder *builder, IrBlockId a, IrBlockId b);
bool draft_dominates(const IrBuilder *builder, IrBlockId above, IrBlockId below);
void draft_terminate(IrBuilder *builder, IrInst inst, const IrBlockId *targets, uint32_t count);
IrBlockId draft_fork_branch(IrBuilder *builder, IrValue condition, unsigned flags);
IrBlockId draft_fork_switch(IrBuilder *builder, IrValue value, const IrCase *cases, uint32_t case_count, uint32_t ways);
// Makes a block without a terminator current again, or continues it in a new one.
void draft_resume(IrBuilder *builder, IrBlockId block);
// The index of the successor that a switch on a constant takes.
uint32_t draft_find_case(const IrCase *cases, uint32_t count, uint64_t value);

// outcome.c
void draft_record_branch(IrBuilder *builder, IrValue condition, IrBlockId first_way);
// 1 or 0 if the condition is constant or an enclosing branch has decided it, and otherwise -1.
int draft_outcome(const IrBuilder *builder, IrValue condition);
// Those of less, equal and greater that the enclosing branches leave possible for a comparison of integers.
unsigned draft_possible_outcomes(const IrBuilder *builder, unsigned condition, IrValue left, IrValue right);

// The shape of a draft's control flow, indexed by block. Unreachable blocks have position 0.
typedef struct {
    IndexArray order; // the blocks in their final order, from index 1
    uint32_t *position;
    IrBlockId *header; // of the innermost loop
    IrBlockId *parent; // for a header, that of the loop around its own
    uint32_t *size;    // for a header, the blocks in its loop
    uint32_t *tree_first, *tree_end;
    uint32_t *index_in_successor;
} DraftFlow;

// flow.c: gives the control flow its finished form, and sets dominators.
DraftFlow draft_shape_flow(IrBuilder *builder);
// reducible.c: gives one entry to cycles that have several, and says whether there were any.
bool draft_make_single_entries(IrBuilder *builder, const DraftFlow *flow);
// ssa.c: replaces gets by values, adding phis.
void draft_construct_ssa(IrBuilder *builder, const DraftFlow *flow);
