// Instruction selection: what its files share. Each IR value becomes one or two operands, which may be immediates or
// constants. An instruction is written as a form with any such operands, and sass_emit makes it encodable. Whatever
// ends up unused is dropped later, so a pattern may look through an operand's definition without telling anyone.
#pragma once
#include "sass/machine.h"

// A value of up to 32 bits has only `low`; above an I8 or I16 the bits are arbitrary. An I1 is a predicate, which may
// be negated. Nothing else has modifiers.
typedef struct {
    SassOperand low, high;
} SassWords;

// A register that was loaded with an immediate or constant, for use again nearby.
typedef struct {
    SassOperand source, loaded;
    uint32_t position;
} SassLoadedOperand;

// What is needed of an IR instruction beside its own result.
enum { SASS_WANTS_CARRY = 1, SASS_WANTS_WHOLE_PRODUCT };

enum { SASS_RECENT_LOADS = 16, SASS_LOOP_LOADS = 8 };

typedef struct {
    SassFunction *function;
    const IrModule *module;
    const IrFunction *source;
    const bool *is_divergent; // by IR value

    SassBlock **blocks; // by IR block
    SassBlock *block;   // the one being filled
    SourceLocation location;
    bool is_uniform; // of the IR value being selected

    SassWords *words; // by IR value; for a tuple, `low.value` is where its elements start
    Array(SassWords) elements;
    Array(SassOperand) parts; // a SASS_TUPLE operand is `width` of these, from `value`
    uint8_t *wants;           // by IR value
    Map carries;              // of the sums that want theirs
    uint32_t *slot_offsets;
    SassWords return_address;
    bool flushes; // the float operation being selected flushes its operands

    SassLoadedOperand recent_loads[SASS_RECENT_LOADS], loop_loads[SASS_LOOP_LOADS];
    uint32_t loop_load_count;
    SassBlock *preheader; // of the current loop, if it holds no other

    // During predication: by value, the one that takes the place of a phi that is gone.
    SassValue *replacements;
    uint32_t replaceable;
} SassSelector;

static inline const IrInst *sass_source(const SassSelector *selector, IrValue value) {
    return ir_inst(selector->source, value);
}

static inline bool sass_is_used_once(const SassSelector *selector, IrValue value) {
    return selector->source->use_counts.items[value] == 1;
}

// Reading and defining IR values. Results may be any operands, so a value that needs no instruction gets none.
static inline SassWords sass_words(const SassSelector *selector, IrValue value) { return selector->words[value]; }
static inline SassOperand sass_word(const SassSelector *selector, IrValue value) { return selector->words[value].low; }
// The whole of a value as one operand: a pair if it has 64 bits.
SassOperand sass_whole(SassSelector *selector, IrValue value);
// From one operand of width 1 or 2.
void sass_define(SassSelector *selector, IrValue value, SassOperand operand);
// Makes room for a tuple's elements. The caller fills them in before it defines another tuple.
SassWords *sass_define_tuple(SassSelector *selector, IrValue value, uint32_t count);

// Groups of 2 or 4 operands.
SassOperand sass_group(SassSelector *selector, const SassOperand *parts, unsigned width);
SassOperand sass_pair(SassSelector *selector, SassOperand low, SassOperand high);
SassOperand sass_part(const SassSelector *selector, SassOperand group, unsigned index);
SassWords sass_split(const SassSelector *selector, SassOperand operand);

// Adds an instruction to the current block, first loading into registers the sources that it cannot encode. Give every
// register slot that the op has, with sass_zero() if it is unused; predicate slots may be left out.
SassInst *sass_emit(SassSelector *selector, SassForm *form);
// These also make the result: D of so many registers, or P.
SassOperand sass_emit_value(SassSelector *selector, unsigned width, SassForm *form);
SassOperand sass_emit_test(SassSelector *selector, SassForm *form);
// A plain register that holds the operand.
SassOperand sass_in_register(SassSelector *selector, SassOperand operand);

// The same for an immediate or constant, in a register that others may use too.
SassOperand sass_in_shared_register(SassSelector *selector, SassOperand source);
void sass_enter_block(SassSelector *selector, SassBlock *block);

static inline SassOperand sass_next_constant(SassOperand constant) {
    constant.value += 4;
    return constant;
}

#define SASS_EMIT(selector, ...) sass_emit(selector, &(SassForm){__VA_ARGS__})
#define SASS_VALUE(selector, ...) sass_emit_value(selector, 1, &(SassForm){__VA_ARGS__})
#define SASS_PAIR(selector, ...) sass_emit_value(selector, 2, &(SassForm){__VA_ARGS__})
#define SASS_TEST(selector, ...) sass_emit_test(selector, &(SassForm){__VA_ARGS__})

// Common instructions, which fold immediates. A table is in terms of SASS_A, SASS_B and SASS_C.
SassOperand sass_add(SassSelector *selector, SassOperand left, SassOperand right);
SassOperand sass_logic(SassSelector *selector, unsigned table, SassOperand a, SassOperand b);
SassOperand sass_choose(SassSelector *selector, SassOperand test, SassOperand if_true, SassOperand if_false);
SassWords sass_add_wide(SassSelector *selector, SassWords left, SassWords right);
SassWords sass_subtract_wide(SassSelector *selector, SassWords left, SassWords right);
SassOperand sass_multiply_add(SassSelector *selector, SassOperand a, SassOperand b, SassOperand addend);
SassOperand sass_sign_of(SassSelector *selector, SassOperand word);

// sums.c
void sass_find_wants(SassSelector *selector);
// Of 64 bits, or one that wants its carry.
SassWords sass_select_sum(SassSelector *selector, IrValue value);
// Either half of a product of 64-bit values, or a shift that is a wide product.
SassWords sass_select_product(SassSelector *selector, IrValue value);
// Whether a 64-bit value is a product of two words.
bool sass_is_wide_product(const SassSelector *selector, IrValue value);
// The outcome of a comparison that only asks for the carry of a sum; otherwise absent.
SassOperand sass_carry_for(const SassSelector *selector, const IrInst *compare);

// An IR_SELECT of F32, which may apply the modifiers of its operands.
SassOperand sass_choose_float(SassSelector *selector, const IrInst *select);
SassWords sass_choose_words(SassSelector *selector, SassOperand test, SassWords if_true, SassWords if_false);
// `condition` is an IrCondition, on one word or two.
SassOperand sass_compare(SassSelector *selector, unsigned condition, SassWords left, SassWords right);
// The value at a byte offset within some words. A small integer is extended with zeros.
SassWords sass_extract(SassSelector *selector, const SassOperand *words, unsigned offset, IrType type);

// An address as a base for slot A and an `offset` that the instructions of that space can encode.
typedef struct {
    SassOperand base;
    int32_t offset;
} SassAddress;

SassAddress sass_address(SassSelector *selector, IrValue address, IrSpace space);

// aggregate.c: the lanes of a warp that do an atomic as one.
typedef struct {
    SassOperand lanes, leader;
    SassOperand is_member; // absent if all running lanes are
    SassOperand guard;     // the lanes that update memory
    SassWords operand;     // and what with
} SassAggregate;

bool sass_can_aggregate(const SassSelector *selector, const IrInst *atomic, bool is_used);
SassAggregate sass_aggregate(SassSelector *selector, const IrInst *atomic);
// Each lane's result, from what the guarded ones have read.
SassWords sass_share_result(SassSelector *selector, const IrInst *atomic, SassAggregate group, SassWords read);

// Comes before each instruction that needs the lanes in `mask` together. It is dropped where they are known to be.
void sass_sync_warp(SassSelector *selector, SassOperand mask);
SassOperand sass_lanes_where(SassSelector *selector, SassOperand test); // of those that are running
// BAR with any operands; `thread_count` and `test` may be absent. `bits` give the kind: 0 is .SYNC.
void sass_emit_barrier(SassSelector *selector, uint64_t bits, SassOperand number, SassOperand thread_count,
                       SassOperand test);

// Each of these selects one IR instruction of its kind.
void sass_select_integer(SassSelector *selector, IrValue value);
void sass_select_float(SassSelector *selector, IrValue value);
void sass_select_memory(SassSelector *selector, IrValue value);
void sass_select_warp(SassSelector *selector, IrValue value);
void sass_select_assembly(SassSelector *selector, IrValue value);
void sass_select_call(SassSelector *selector, IrValue value);
void sass_select_return(SassSelector *selector, const IrInst *inst);
void sass_select_switch(SassSelector *selector, IrBlockId block);
// Gives the function's parameters.
SassWords *sass_select_entry(SassSelector *selector);
// How much of the caller's frame a call passes values in.
uint32_t sass_call_stack_bytes(const IrModule *module, const IrInst *call);
// May add an instruction to the current block, which is that predecessor.
void sass_set_phi_source(SassSelector *selector, SassInst *phi, uint32_t index, SassOperand source);
void sass_predicate(SassSelector *selector);
