// What the passes share. Sizes are in estimated machine instructions.
#pragma once
#include "ir/copy.h"
#include "ir/fold.h"
#include "opt/remark.h"

enum {
    OPT_DEFAULT_GROWTH_BUDGET = 250000, // how big inlining and unrolling may make one function
    OPT_TALLEST_NEST =
        16, // of loops that are looked through as a whole, so that each instruction is seen only so often
    OPT_CACHE_SIZE = 8192, // what the instruction cache holds: 128 KB
};

typedef struct {
    uint64_t size, expanded_size;  // as it is, and with all inlined that can be
    uint64_t read_only_parameters; // pointers that it only reads through; see opt_read_only_parameters
    bool knows_parameters;
    bool has_calls, is_recursive, is_simplified;
    bool is_active;          // being rebuilt or inlined right now
    bool is_needed, is_done; // as a function of its own
    bool is_shared_for_size; // called from a tree of calls that is over the budget
} Summary;

typedef struct {
    Context *context;
    IrModule *module;
    unsigned level;
    uint64_t budget;
    Summary *summaries;         // by function
    bool has_constant_pointers; // the generic address of a constant variable may be in memory when a kernel starts
    Remarks *remarks;
    Map remarks_made, tables_by_content;
} Optimizer;

// remark.c. Only the first remark of a kind at a place in a function is kept.
bool opt_remark(Optimizer *optimizer, Remark remark);

// calls.c
IndexArray opt_order_callees_first(Optimizer *optimizer);
void opt_summarize(Optimizer *optimizer, IrFunction *function);
bool opt_can_inline(const Optimizer *optimizer, IrFunctionId callee);
uint64_t opt_inst_size(const IrFunction *function, const IrInst *inst);
uint64_t opt_expanded_size(const Optimizer *optimizer, const IrFunction *function, const IrInst *inst);
// Marks what the function refers to as needed.
void opt_keep_references(Optimizer *optimizer, const IrFunction *function);
void opt_keep_visible(Optimizer *optimizer);

// provenance.c. A set of the first 64 parameters.
uint64_t opt_read_only_parameters(Optimizer *optimizer, const IrFunction *function);
bool opt_finds_constant_pointers(const IrModule *module);
void opt_mark_kernel_accesses(Optimizer *optimizer, IrFunction *kernel);

// The passes, a file each. A root is a function that will exist in the output.
void opt_simplify(Optimizer *optimizer, IrFunction *function, bool is_root);
bool opt_narrow(Optimizer *optimizer, IrFunction *function);
bool opt_thread_jumps(Optimizer *optimizer, IrFunction *function);
bool opt_rotate_loops(Optimizer *optimizer, IrFunction *function);
bool opt_hoist(Optimizer *optimizer, IrFunction *function);
bool opt_unswitch(Optimizer *optimizer, IrFunction *function);
bool opt_promote(Optimizer *optimizer, IrFunction *function);
bool opt_reduce_strength(Optimizer *optimizer, IrFunction *function);
bool opt_unroll_partly(Optimizer *optimizer, IrFunction *function);
bool opt_expand(Optimizer *optimizer, IrFunction *function);
bool opt_sink(Optimizer *optimizer, IrFunction *function);
bool opt_combine(Optimizer *optimizer, IrFunction *function);
bool opt_share(Optimizer *optimizer, IrFunction *function);
bool opt_merge_stores(Optimizer *optimizer, IrFunction *function);

// The parts of passes that several use or that have a file of their own.
bool opt_convert_branches(IrCopier *copier, IrBlockId block);
// Returns whether anything moved. `homes` gives a block for each value, and `twins` may give an earlier one to use.
bool opt_move_to_homes(IrModule *module, IrFunction *function, const IrBlockId *homes, IrValue *twins);
bool opt_switch_to_table(Optimizer *optimizer, IrCopier *copier, IrBlockId block);
// A read-only variable with these bytes, of which the module has one copy.
IrGlobalId opt_intern_table(Optimizer *optimizer, const IrSlot *object, const uint8_t *bytes);
bool opt_split_choice(IrCopier *copier, IrValue access);
IrValue opt_divide(IrBuilder *builder, IrOp op, IrValue dividend, IrValue divisor);
void opt_expand_block_access(IrBuilder *builder, const IrInst *inst, const IrValue *operands);
IrValue opt_reassociate(IrCopier *copier, const IrInst *inst);
IrValue opt_split_offset(IrCopier *copier, const IrInst *inst);
typedef struct Contraction Contraction;
const Contraction *opt_plan_contraction(Optimizer *optimizer, const IrFunction *function); // by value; maybe null
IrValue opt_contract(const Contraction *plan, IrCopier *copier, IrValue value);
bool opt_may_permute(const IrFunction *function, const IrInst *inst);
IrValue opt_permute_bytes(IrBuilder *builder, IrValue value); // or the same value

static inline uint64_t opt_saturating_product(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > UINT64_MAX >> 16 ? UINT64_MAX >> 16 : product;
}

static inline uint64_t opt_saturating_sum(uint64_t a, uint64_t b) { return MIN(a + b, UINT64_MAX >> 16); }

static inline bool opt_is_constant(const IrFunction *function, IrValue value, int64_t *constant) {
    const IrInst *inst = ir_inst(function, value);
    *constant = inst->op == IR_CONSTANT ? ir_constant_signed(inst) : 0;
    return inst->op == IR_CONSTANT;
}

static inline bool opt_is_plain_access(const IrInst *inst) { return !inst->order && !(inst->flags & IR_VOLATILE); }

#define opt_for_each_value(value, function) for (IrValue value = 1; value < (function)->insts.count; value++)

#define opt_for_each_in_loop(value, function, loop)                                                                    \
    for (IrValue value = ir_block(function, (loop)->header)->first; value < ir_block(function, (loop)->end - 1)->end;  \
         value++)
