// Keeps each accumulator of inline assembly in one register. wgmma updates its accumulators in the background, and
// ptxas makes it synchronous, at a fraction of its speed, if a move touches one before the wait.
//
// A web is a set of values joined by phis and by the operands that assembly both reads and writes. It gets one register
// if a walk over the blocks finds that the register would hold the right value at every use.
#include "ptx/write/writer.h"

enum { MOST_STATES = 1 << 22, MOST_WALKS = 8 };

// What a register holds, beside a value.
enum { UNKNOWN = 0, MIXED = INT32_MAX };

typedef struct {
    PtxWriter *writer;
    const IrFunction *function;
    IrValue *parents; // a union-find forest; 0: the value is alone
    uint32_t *web_of; // by value; 0 for none
    IndexArray homes; // by web: a result of assembly, whose register the web gets; 0 once the web has failed
    IrValue *held;    // by block and web: what the register holds at the block's end
    IrValue *current; // by web
} Webs;

IrValue ptx_tied_result(const PtxWriter *writer, IrValue assembly, uint32_t index) {
    const PtxValuePlan *plan = &writer->values[assembly];
    return index < plan->tie_count ? writer->tied_results.items[plan->first_tie + index] : 0;
}

// False if some result is taken twice.
static bool list_tied_results(PtxWriter *writer) {
    const IrFunction *function = writer->function;
    IndexArray *results = &writer->tied_results;
    results->count = 0;
    for (IrValue value = 1; value < function->insts.count; value++) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_ASSEMBLY) {
            const char *rest;
            writer->values[value].first_tie = results->count;
            writer->values[value].tie_count = ptx_match_ties(writer, inst, &rest);
            for (uint32_t i = 0; i < writer->values[value].tie_count; i++)
                array_push(&writer->context->arena, results, inst->type == IR_TUPLE ? 0 : value);
        } else if (inst->op == IR_RESULT && inst->detail < writer->values[inst->operands[0]].tie_count) {
            IrValue *result = &results->items[writer->values[inst->operands[0]].first_tie + inst->detail];
            if (*result) return false;
            *result = value;
        }
    }
    return true;
}

static IrValue find_root(Webs *webs, IrValue value) {
    IrValue *parents = webs->parents;
    if (!parents[value]) return value;
    while (parents[value] != value) value = parents[value] = parents[parents[value]];
    return value;
}

static bool can_join(const Webs *webs, IrValue value) {
    const IrInst *inst = ir_inst(webs->function, value);
    if (inst->op == IR_RESULT) return ptx_tied_result(webs->writer, inst->operands[0], inst->detail) == value;
    return inst->op == IR_PHI || webs->writer->values[value].tie_count || ptx_can_share_register(webs->writer, value);
}

static void join(Webs *webs, IrValue member, IrValue operand) {
    if (!can_join(webs, operand)) return;
    IrValue root = find_root(webs, member);
    webs->parents[find_root(webs, operand)] = webs->parents[root] = root;
}

static void find_webs(Webs *webs) {
    PtxWriter *writer = webs->writer;
    const IrFunction *function = webs->function;
    for (IrValue value = 1; value < function->insts.count; value++) {
        IrList operands = ir_operands(function, ir_inst(function, value));
        for (uint32_t i = 0; i < operands.count; i++) {
            IrValue member = ir_inst(function, value)->op == IR_PHI ? value : ptx_tied_result(writer, value, i);
            if (member) join(webs, member, operands.items[i]);
        }
    }
    array_push(&writer->context->scratch, &webs->homes, 0);
    array_for_each (result, &writer->tied_results) {
        if (!*result || webs->web_of[find_root(webs, *result)]) continue;
        webs->web_of[find_root(webs, *result)] = webs->homes.count;
        array_push(&writer->context->scratch, &webs->homes, *result);
    }
    for (IrValue value = 1; value < function->insts.count; value++)
        webs->web_of[value] = webs->web_of[find_root(webs, value)];
}

static void expect(Webs *webs, const IrValue *held, IrValue value) {
    uint32_t web = webs->web_of[value];
    if (held[web] != value && held[web] != UNKNOWN) webs->homes.items[web] = 0;
}

static IrValue *held_after(const Webs *webs, IrBlockId block) { return webs->held + (size_t)block * webs->homes.count; }

static void enter_block(Webs *webs, IrBlockId block) {
    const IrFunction *function = webs->function;
    IrList predecessors = ir_predecessors(function, block);
    for (uint32_t web = 0; web < webs->homes.count; web++) {
        IrValue value = predecessors.count ? UNKNOWN : MIXED;
        for (uint32_t i = 0; i < predecessors.count; i++) {
            IrValue other = held_after(webs, predecessors.items[i])[web];
            if (other != UNKNOWN) value = value == UNKNOWN || value == other ? other : MIXED;
        }
        webs->current[web] = value;
    }
    ir_for_each_phi (phi, function, block) {
        IrList operands = ir_operands(function, ir_inst(function, phi));
        for (uint32_t i = 0; i < operands.count; i++)
            expect(webs, held_after(webs, predecessors.items[i]), operands.items[i]);
        webs->current[webs->web_of[phi]] = phi;
    }
    ir_for_each_phi (phi, function, block) expect(webs, webs->current, phi);
}

// An instruction that may be folded into its users reads its operands there.
static bool may_be_folded(IrOp op) {
    return op == IR_ADD || op == IR_OFFSET || op == IR_MUL || op == IR_XOR || op == IR_TRUNCATE ||
           op == IR_SIGN_EXTEND || op == IR_ZERO_EXTEND;
}

// Assembly may write its results before it has read its other inputs.
static void step(Webs *webs, IrValue value) {
    const IrInst *inst = ir_inst(webs->function, value);
    IrList operands = ir_operands(webs->function, inst);
    uint32_t ties = webs->writer->values[value].tie_count;
    for (uint32_t i = 0; i < ties; i++) {
        IrValue result = ptx_tied_result(webs->writer, value, i);
        expect(webs, webs->current, operands.items[i]);
        webs->current[webs->web_of[result]] = result;
    }
    for (uint32_t i = ties; inst->op != IR_RESULT && i < operands.count; i++) {
        expect(webs, webs->current, operands.items[i]);
        if (may_be_folded(inst->op)) webs->homes.items[webs->web_of[operands.items[i]]] = 0;
    }
    if (inst->op != IR_RESULT) webs->current[webs->web_of[value]] = value;
}

// The copies on an edge whose block is skipped are made before the branch, and so on its other way too.
static void copy_early(Webs *webs, IrBlockId skipped) {
    const IrFunction *function = webs->function;
    IrBlockId target = ir_successors(function, skipped).items[0];
    uint32_t index = ir_predecessor_index(function, target, skipped);
    ir_for_each_phi (phi, function, target) {
        if (!webs->web_of[ir_operands(function, ir_inst(function, phi)).items[index]])
            webs->current[webs->web_of[phi]] = MIXED;
    }
}

// Whether nothing has changed since the last walk. Web 0 collects all other values, and is of no account.
static bool walk(Webs *webs) {
    bool is_settled = true;
    size_t size = webs->homes.count * sizeof(IrValue);
    ir_for_each_block (block, webs->function) {
        enter_block(webs, block);
        ir_for_each_inst (value, webs->function, block) {
            if (ir_inst(webs->function, value)->op != IR_PHI) step(webs, value);
        }
        IrList successors = ir_successors(webs->function, block);
        for (uint32_t i = 0; i < successors.count; i++)
            if (webs->writer->blocks[successors.items[i]].is_skipped) copy_early(webs, successors.items[i]);
        webs->current[0] = UNKNOWN;
        is_settled &= !memcmp(held_after(webs, block), webs->current, size);
        memcpy(held_after(webs, block), webs->current, size);
    }
    return is_settled;
}

void ptx_plan_accumulators(PtxWriter *writer) {
    const IrFunction *function = writer->function;
    Arena *scratch = &writer->context->scratch;
    if (writer->context->options->architecture_suffix != 'a' || !list_tied_results(writer) ||
        !writer->tied_results.count)
        return;
    Webs webs = {writer, function, arena_new_array(scratch, IrValue, function->insts.count),
                 arena_new_array(scratch, uint32_t, function->insts.count)};
    find_webs(&webs);
    size_t state_count = (size_t)function->blocks.count * webs.homes.count;
    if (state_count > MOST_STATES) return;
    webs.held = arena_new_array(scratch, IrValue, state_count);
    webs.current = arena_new_array(scratch, IrValue, webs.homes.count);
    for (int walks = 1; !walk(&webs); walks++)
        if (walks == MOST_WALKS) return;
    for (IrValue value = 1; value < function->insts.count; value++) {
        IrValue home = webs.homes.items[webs.web_of[value]];
        if (home) writer->values[value].home = home;
    }
    writer->context->work += state_count;
}
