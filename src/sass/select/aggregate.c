// Atomics that a warp does as one. The lanes of an atomic take turns at one address, so where they seem to share it,
// the last of them updates memory for all, and each works out what it would have read. That they share it is only
// likely: lanes from different trips of a loop may run together. So unless the address is the same all through the
// kernel, each lane compares it with the leader's, and one that differs goes by itself. There is no branch, so the
// lanes stay together.
#include "sass/select/select.h"

enum { SEARCH_DEPTH = 4 };

static bool is_invariant(const IrFunction *function, IrValue value, unsigned depth) {
    const IrInst *inst = ir_inst(function, value);
    if (!inst->block || inst->op == IR_SPECIAL) return true; // what diverges has been ruled out
    if (!depth || inst->op == IR_PHI) return false;
    if (!ir_op_is(inst->op, IR_PURE) && (inst->op != IR_LOAD || inst->space != IR_SPACE_PARAMETER)) return false;
    ir_for_each_operand (operand, function, inst)
        if (!is_invariant(function, *operand, depth - 1)) return false;
    return true;
}

// Whether a test has this outcome in only one lane, as `threadIdx.x % 32 == 0` has.
static bool picks_one_lane(const IrFunction *function, const IrInst *test, bool outcome, unsigned depth) {
    if (test->op == (outcome ? IR_AND : IR_OR) && depth)
        return picks_one_lane(function, ir_inst(function, test->operands[0]), outcome, depth - 1) ||
               picks_one_lane(function, ir_inst(function, test->operands[1]), outcome, depth - 1);
    if (test->op != IR_COMPARE || (test->mode & IR_ORDERED) != (outcome ? IR_EQUAL : IR_NOT_EQUAL)) return false;
    const IrInst *index = ir_inst(function, test->operands[0]);
    if (index->op == IR_AND && ir_inst(function, index->operands[1])->op == IR_CONSTANT &&
        (ir_constant_bits(ir_inst(function, index->operands[1])) & 31) == 31)
        index = ir_inst(function, index->operands[0]);
    return index->op == IR_SPECIAL && (index->mode == IR_THREAD_X || index->mode == IR_LANE);
}

static bool has_one_lane(const IrFunction *function, IrBlockId block) {
    for (unsigned i = 0; i < SEARCH_DEPTH && block > 1; i++, block = ir_block(function, block)->dominator) {
        IrList from = ir_predecessors(function, block);
        const IrInst *branch = ir_terminator(function, from.items[0]);
        if (from.count == 1 && branch->op == IR_BRANCH &&
            picks_one_lane(function, ir_inst(function, branch->operands[0]),
                           ir_successors(function, from.items[0]).items[0] == block, SEARCH_DEPTH))
            return true;
    }
    return false;
}

// How REDUX combines the operands, and the operand that changes nothing.
static const struct {
    bool is_known, is_signed;
    uint8_t operation;
    uint32_t neutral;
} reductions[IR_ATOMIC_COMPARE_EXCHANGE + 1] = {[IR_ATOMIC_AND] = {true, false, SASS_REDUX_AND, UINT32_MAX},
                                                [IR_ATOMIC_OR] = {true, false, SASS_REDUX_OR},
                                                [IR_ATOMIC_XOR] = {true, false, SASS_REDUX_XOR},
                                                [IR_ATOMIC_ADD] = {true, false, SASS_REDUX_ADD},
                                                [IR_ATOMIC_SMIN] = {true, true, SASS_REDUX_MIN, INT32_MAX},
                                                [IR_ATOMIC_SMAX] = {true, true, SASS_REDUX_MAX, 1U << 31},
                                                [IR_ATOMIC_UMIN] = {true, false, SASS_REDUX_MIN, UINT32_MAX},
                                                [IR_ATOMIC_UMAX] = {true, false, SASS_REDUX_MAX}};

// An addition of a constant whose sum over a warp fits a word.
static bool is_counting(const SassSelector *selector, const IrInst *atomic) {
    const IrInst *step = sass_source(selector, atomic->operands[1]);
    return atomic->mode == IR_ATOMIC_ADD && step->op == IR_CONSTANT &&
           (atomic->type == IR_I32 || ir_constant_bits(step) <= UINT32_MAX / 32);
}

bool sass_can_aggregate(const SassSelector *selector, const IrInst *atomic, bool is_used) {
    if (!selector->module->context->options->optimization_level || ir_type_is_float(atomic->type) ||
        atomic->order > IR_ORDER_RELAXED || selector->is_divergent[atomic->operands[0]] ||
        (atomic->space != IR_SPACE_GLOBAL && atomic->space != IR_SPACE_SHARED))
        return false;
    bool reduces = !is_used && atomic->type == IR_I32 && reductions[atomic->mode].is_known;
    return (reduces || is_counting(selector, atomic)) && !has_one_lane(selector->source, atomic->block);
}

static SassWords from_lane(SassSelector *selector, SassWords words, SassOperand lane) {
    const uint64_t bits = SASS_AT(58, IR_SHUFFLE_INDEX) | SASS_AT(40, 31);
    words.low = SASS_VALUE(selector, SASS_SHFL_RI, bits, .a = words.low, .b = lane);
    if (words.high.kind) words.high = SASS_VALUE(selector, SASS_SHFL_RI, bits, .a = words.high, .b = lane);
    return words;
}

// What these lanes add, as wide as the step.
static SassWords steps_of(SassSelector *selector, SassOperand lanes, SassWords step) {
    SassOperand count = SASS_VALUE(selector, SASS_POPC, .b = lanes);
    step.low = step.low.kind == SASS_IMMEDIATE && step.low.value == 1
                   ? count
                   : sass_multiply_add(selector, count, step.low, sass_zero());
    return step;
}

SassAggregate sass_aggregate(SassSelector *selector, const IrInst *atomic) {
    SassAggregate group = {.lanes = sass_lanes_where(selector, sass_truth(true))};
    group.leader = SASS_VALUE(selector, SASS_FLO, .b = group.lanes);
    SassOperand lane = SASS_VALUE(selector, SASS_S2R, SASS_AT(72, SASS_SR_LANE));
    group.guard = sass_compare(selector, IR_EQUAL, (SassWords){lane}, (SassWords){group.leader});
    if (!is_invariant(selector->source, atomic->operands[0], SEARCH_DEPTH)) {
        SassWords address = sass_words(selector, atomic->operands[0]);
        group.is_member = sass_compare(selector, IR_EQUAL, address, from_lane(selector, address, group.leader));
        group.lanes = sass_lanes_where(selector, group.is_member);
        group.guard = sass_choose(selector, group.is_member, group.guard, sass_truth(true));
    }
    SassWords own = sass_words(selector, atomic->operands[1]);
    if (is_counting(selector, atomic)) {
        group.operand = steps_of(selector, group.lanes, own);
    } else {
        SassOperand share = own.low, neutral = sass_immediate(reductions[atomic->mode].neutral);
        if (group.is_member.kind) share = sass_choose(selector, group.is_member, share, neutral);
        uint64_t bits =
            SASS_AT(78, reductions[atomic->mode].operation) | SASS_AT(73, reductions[atomic->mode].is_signed);
        group.operand = (SassWords){SASS_VALUE(selector, SASS_REDUCE, bits, .a = share)};
    }
    if (group.is_member.kind) group.operand.low = sass_choose(selector, group.is_member, group.operand.low, own.low);
    return group;
}

SassWords sass_share_result(SassSelector *selector, const IrInst *atomic, SassAggregate group, SassWords read) {
    SassOperand below = SASS_VALUE(selector, SASS_S2R, SASS_AT(72, SASS_SR_LANES_BELOW));
    SassWords earlier = steps_of(selector, sass_logic(selector, SASS_A & SASS_B, group.lanes, below),
                                 sass_words(selector, atomic->operands[1]));
    SassWords first = from_lane(selector, read, group.leader);
    SassWords own = read.high.kind ? sass_add_wide(selector, first, earlier)
                                   : (SassWords){sass_add(selector, first.low, earlier.low)};
    return group.is_member.kind ? sass_choose_words(selector, group.is_member, own, read) : own;
}
