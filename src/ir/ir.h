// The IR: modules of functions in SSA form. A function is written once by a builder (builder.h) and then only read;
// a pass makes a new body from the old one. Every finished function is in this form:
//  - Blocks are numbered from 1, the entry, in reverse postorder, and the blocks of each loop are consecutive.
//  - Control flow is reducible. A loop's header has two predecessors: the block before the loop, then the one latch.
//  - No edge is critical: a successor of a branch or switch has no other predecessor. So blocks may be empty.
//  - Values are numbered in order: the floating ones, then block after block, phis first and terminator last.
//    Only a header's phis name later values. Nothing is unreachable or unused, and uses are counted.
//  - Dominators and loops are known.
// Handle 0 always means "none".
#pragma once
#include "base/context.h"
#include "ir/op.h"

typedef uint32_t IrValue, IrBlockId, IrLoopId, IrFunctionId, IrGlobalId, IrSiteId;

enum { IR_OPERAND_LIST = 255 };

typedef struct {
    uint8_t op, type, mode;
    uint8_t count; // of operands in place, or IR_OPERAND_LIST; use ir_operands
    uint16_t flags;
    uint8_t space : 3, align_log2 : 5;
    uint8_t order : 4, scope : 4;
    union {
        IrValue operands[3];
        struct {
            uint32_t list_start, list_count;
            uint32_t detail;
        };
    };
    IrBlockId block;
    SourceLocation location;
    IrSiteId site;
} IrInst;

typedef struct {
    const uint32_t *items;
    uint32_t count;
} IrList;

// What the source asks of a loop: nothing, a factor (1 forbids unrolling), or all.
enum { IR_UNROLL_AUTOMATIC = 0, IR_UNROLL_NEVER = 1 };
#define IR_UNROLL_FULLY UINT32_MAX

typedef struct {
    uint32_t unroll;
    SourceLocation location;
    IrSiteId site;
    bool is_too_big; // to unroll fully, unless that frees an array
    bool is_settled; // the optimizer has chosen its final factor, and an assembler should not unroll it further
} IrLoopHint;

typedef struct {
    IrValue first, end;
    uint32_t predecessor_start, predecessor_count, successor_start, successor_count; // in `lists`
    uint32_t index_in_successor;                                                     // for a block that ends in a jump
    IrBlockId dominator;
    uint32_t tree_first, tree_end; // the range of preorder numbers in the dominator tree that this block dominates
    IrLoopId loop;                 // the innermost
} IrBlock;

// Loops are numbered in the order of their headers, so a loop's descendants follow it.
typedef struct {
    IrBlockId header, end; // its blocks; the latch is the last
    IrLoopId parent;
    uint32_t depth, height; // 1 for an outermost loop; 1 for an innermost one
    IrLoopHint hint;
} IrLoop;

// An object in local memory.
typedef struct {
    uint64_t size;
    uint32_t alignment;
    Name name; // in the source, if it has one
    SourceLocation location;
} IrSlot;

typedef struct {
    uint64_t value;     // zero-extended
    uint32_t successor; // an index into the block's successors, of which the first is the default
} IrCase;

typedef enum {
    IR_PASS_SCALAR, // an I8 or I16 is extended by the caller as `is_signed` says; I1 is not allowed
    IR_PASS_BYTES,  // kernels only: `size` bytes, whose address in the parameter space is the value
    IR_PASS_FIRST,  // the piece at `offset` of an aggregate of `size` bytes passed by value
    IR_PASS_NEXT,   // a further piece of the same aggregate
} IrPassing;

typedef struct {
    uint8_t type, passing;
    bool is_signed;
    bool is_restrict;      // a pointer through which alone its object is reached
    bool is_grid_constant; // bytes whose address may be made generic
    uint32_t offset, size, alignment;
    Name name;
} IrParameter;

typedef struct {
    IrParameter *parameters, *results;
    uint32_t parameter_count, result_count;
} IrSignature;

typedef enum { IR_INLINE_AUTOMATIC, IR_INLINE_ALWAYS, IR_INLINE_NEVER } IrInlining;

typedef enum {
    IR_LINKAGE_INTERNAL, // dropped when nothing refers to it, and its signature may change
    IR_LINKAGE_VISIBLE,
    IR_LINKAGE_WEAK,
} IrLinkage;

typedef enum {
    IR_EFFECT_READS = 1,
    IR_EFFECT_WRITES = 2,
    IR_EFFECT_CONVERGES = 4,
    IR_EFFECT_OTHER = 8, // volatile, or may not return
    IR_EFFECT_ALL = 15,
} IrEffect;

typedef struct {
    uint32_t max_threads[3], required_threads[3], cluster_size[3]; // 0: not given
    uint32_t min_blocks, max_cluster_blocks, max_registers;
} IrLaunchBounds;

typedef struct {
    IrFunctionId id;
    Name name, source_name; // the symbol, and what messages call it
    SourceLocation location;
    IrSignature signature;
    uint8_t linkage, inlining;
    uint8_t effects; // IrEffect: all, until the optimizer knows better
    bool is_kernel;
    bool is_library; // from libdevice
    bool is_dropped; // unreachable after optimization; back ends skip it
    bool is_address_taken;
    IrLaunchBounds bounds;

    // The body. A function with no blocks is only declared. Entry 0 of insts, blocks, loops and slots is unused.
    Array(IrInst) insts;
    IndexArray use_counts; // by value
    Array(IrBlock) blocks;
    Array(IrLoop) loops;
    Array(IrSlot) slots;
    Array(IrCase) cases;
    IndexArray lists;
} IrFunction;

// An 8-byte address within a variable's initial bytes.
typedef struct {
    uint64_t offset;
    IrGlobalId global; // or else
    IrFunctionId function;
    int64_t addend;
    bool is_generic; // otherwise in the variable's own space
} IrRelocation;

typedef struct {
    Name name, source_name;
    SourceLocation location;
    uint8_t space, linkage;
    bool is_external;  // defined elsewhere; in the shared space, the launch's dynamic memory
    bool is_read_only; // neither host nor device can change it, so loads from it fold
    bool is_managed, is_dropped;
    uint32_t alignment;
    uint64_t size;
    const uint8_t *bytes;            // null: zeros
    Array(IrRelocation) relocations; // in order of offset
} IrGlobal;

// PTX that has no operation of its own. In `text`, %N names a value, the results first and then the inputs, and %% is
// a percent sign. If it is one instruction, `mnemonic` is its opcode with the modifiers, and `text` its operands;
// otherwise `mnemonic` is 0, and `text` is whole statements.
typedef struct {
    Name mnemonic, text;
    uint32_t result_count;
    const uint8_t *result_types;
    bool lacks_space; // its first input is a generic address, whose space may go before the mnemonic's last suffix
} IrAssembly;

// A node in the tree of inlined calls and unrolled loops that code has gone through. Recorded only for --explain.
typedef struct {
    IrSiteId parent;
    SourceLocation location; // of the call or loop
    IrFunctionId callee;     // 0 for a loop
    uint32_t copies;         // of a loop's body
} IrSite;

typedef struct {
    Context *context;
    Array(IrFunction *) functions; // entry 0 of each array is unused
    Array(IrGlobal *) globals;
    Array(IrSignature) signatures;
    Array(IrAssembly) assemblies;
    Array(IrSite) sites;
    Map functions_by_name, globals_by_name, assemblies_by_text, sites_by_content;
} IrModule;

IrModule *ir_module_create(Context *context);
// The signature's arrays are copied. The function is internal, and only declared, until the caller says more.
IrFunction *ir_add_function(IrModule *module, Name name, IrSignature signature);
IrGlobalId ir_add_global(IrModule *module, IrGlobal global);
uint32_t ir_add_signature(IrModule *module, IrSignature signature);
// Equal assemblies get equal numbers.
uint32_t ir_add_assembly(IrModule *module, IrAssembly assembly);
IrSiteId ir_add_site(IrModule *module, IrSite site); // likewise

static inline IrFunction *ir_find_function(const IrModule *module, Name name) {
    return module->functions.items[map_get(&module->functions_by_name, name)];
}

static inline IrGlobalId ir_find_global(const IrModule *module, Name name) {
    return (IrGlobalId)map_get(&module->globals_by_name, name);
}

static inline bool ir_is_defined(const IrFunction *function) { return function->blocks.count; }
static inline IrInst *ir_inst(const IrFunction *function, IrValue value) { return &function->insts.items[value]; }
static inline IrBlock *ir_block(const IrFunction *function, IrBlockId block) { return &function->blocks.items[block]; }
static inline IrLoop *ir_loop(const IrFunction *function, IrLoopId loop) { return &function->loops.items[loop]; }

// Zero-extended, for every type.
static inline uint64_t ir_constant_bits(const IrInst *inst) {
    return (uint64_t)inst->operands[1] << 32 | inst->operands[0];
}

static inline int64_t ir_constant_signed(const IrInst *inst) {
    return bits_sign_extend(ir_constant_bits(inst), ir_type_bits(inst->type));
}

static inline IrList ir_operands(const IrFunction *function, const IrInst *inst) {
    if (inst->count == IR_OPERAND_LIST) return (IrList){function->lists.items + inst->list_start, inst->list_count};
    return (IrList){inst->operands, inst->count};
}

static inline IrList ir_predecessors(const IrFunction *function, IrBlockId id) {
    const IrBlock *block = ir_block(function, id);
    return (IrList){function->lists.items + block->predecessor_start, block->predecessor_count};
}

static inline IrList ir_successors(const IrFunction *function, IrBlockId id) {
    const IrBlock *block = ir_block(function, id);
    return (IrList){function->lists.items + block->successor_start, block->successor_count};
}

static inline IrInst *ir_terminator(const IrFunction *function, IrBlockId block) {
    return ir_inst(function, ir_block(function, block)->end - 1);
}

// A switch's cases, in order of unsigned value. The entry at `detail` holds their number.
static inline const IrCase *ir_switch_cases(const IrFunction *function, const IrInst *inst, uint32_t *count) {
    *count = function->cases.items[inst->detail].successor;
    return function->cases.items + inst->detail + 1;
}

static inline bool ir_dominates(const IrFunction *function, IrBlockId above, IrBlockId below) {
    uint32_t position = ir_block(function, below)->tree_first;
    return ir_block(function, above)->tree_first <= position && position < ir_block(function, above)->tree_end;
}

static inline bool ir_loop_contains(const IrLoop *loop, IrBlockId block) {
    return loop->header <= block && block < loop->end;
}

static inline bool ir_is_innermost(const IrFunction *function, IrLoopId loop) {
    return ir_loop(function, loop)->height == 1;
}

static inline bool ir_is_loop_header(const IrFunction *function, IrBlockId block) {
    return ir_loop(function, ir_block(function, block)->loop)->header == block;
}

// Which of `block`'s predecessors, and so which operand of its phis, `predecessor` is.
uint32_t ir_predecessor_index(const IrFunction *function, IrBlockId block, IrBlockId predecessor);
// A set of IrEffect. An instruction with none but IR_EFFECT_READS may be dropped when its value is unused.
unsigned ir_effects(const IrModule *module, const IrInst *inst);

#define ir_for_each_block(block, function) for (IrBlockId block = 1; block < (function)->blocks.count; block++)

#define ir_for_each_inst(value, function, block)                                                                       \
    for (IrValue value = ir_block(function, block)->first; value < ir_block(function, block)->end; value++)

#define ir_for_each_phi(value, function, block)                                                                        \
    for (IrValue value = ir_block(function, block)->first; ir_inst(function, value)->op == IR_PHI; value++)

// `operand` points to each operand in turn.
#define ir_for_each_operand(operand, function, inst)                                                                   \
    for (const IrValue *operand = ir_operands(function, inst).items,                                                   \
                       *operand##_end = operand + ir_operands(function, inst).count;                                   \
         operand < operand##_end; operand++)

// The text form (print.c), and the check of everything that this header promises (verify.c), whose failure is an
// internal error that names `stage`.
void ir_print_function(const IrModule *module, const IrFunction *function, Text *text);
void ir_print_module(const IrModule *module, Text *text);
void ir_verify(const IrModule *module, const IrFunction *function, const char *stage);
