// Lanes that take different paths may still shuffle or vote with each other, but the chip only joins lanes
// that are at one instruction. In a function where that can happen, each such operation first tests whether all the
// lanes that it names are present. If not, it calls a routine that all operations of its kind share, and they meet
// there. Runs on expanded code. Linear: only operations that are neighbours in block order are compared.
#include "ir/copy.h"
#include "ir/uniformity.h"
#include "sass/expand/expander.h"
#include "sass/machine.h"

enum { MOST_INPUTS = 4 };

// An operation in the form that its routine has.
typedef struct {
    IrInst inst;
    IrValue inputs[MOST_INPUTS], mask;
    uint32_t count;
} Meeting;

typedef struct {
    IrInst inst;
    IrFunction *function;
    uint64_t constants[MOST_INPUTS]; // those of a barrier, plus one
} Routine;

typedef struct {
    Array(Routine) routines;
    IndexArray results; // of the operations that had two
} Pass;

static bool is_shuffle(SassOp op) { return op >= SASS_SHFL && op <= SASS_SHFL_II; }

// The matrix instructions are not among these: all lanes must reach the same one.
static bool is_collective(const IrModule *module, const IrInst *inst) {
    if (inst->op != IR_ASSEMBLY) return inst->op >= IR_WARP_BARRIER && inst->op <= IR_VOTE;
    if (!(inst->flags & IR_CONVERGENT)) return false;
    SassOp op = sass_decode_machine(module, inst).op;
    return is_shuffle(op) || op == SASS_MATCH || op == SASS_REDUCE || op == SASS_BAR;
}

static bool may_call_collective(const IrModule *module, const IrInst *inst) {
    const IrFunction *callee = inst->op == IR_CALL ? module->functions.items[inst->detail] : NULL;
    return callee ? ir_is_defined(callee) && callee->effects & IR_EFFECT_CONVERGES : inst->op == IR_CALL_POINTER;
}

// ---- Where lanes can be at two operations at once

typedef struct {
    const IrFunction *function;
    Arena *arena;
    const bool *diverges;    // found on first need
    IrBlockId *reached_from; // the latest block with an operation that leads here
    IrBlockId *first_in;     // by loop: its first block with an operation
    IrBlockId previous;      // the latest block with an operation
    IrBlockId barrier;       // and with a barrier of the whole block
    bool wants_all;          // that operation waits for every lane, and no barrier has come since
} Search;

static bool splits(Search *search, IrBlockId block) {
    if (!search->diverges) search->diverges = ir_find_divergence(search->function, search->arena);
    return search->diverges[ir_block(search->function, block)->end - 1];
}

static bool is_below_split(Search *search, IrBlockId block, IrBlockId other) {
    const IrFunction *function = search->function;
    for (; !ir_dominates(function, block, other); block = ir_block(function, block)->dominator) {
        IrList predecessors = ir_predecessors(function, block);
        if (predecessors.count == 1 && splits(search, predecessors.items[0])) return true;
    }
    return false;
}

static bool is_left_apart(Search *search, const IrLoop *loop) {
    for (IrBlockId block = loop->header; block < loop->end; block++) {
        IrList successors = ir_successors(search->function, block);
        for (uint32_t i = 0; i < successors.count; i++)
            if (successors.items[i] >= loop->end && splits(search, block)) return true;
    }
    return false;
}

// Whether lanes may be at an operation in this block while others are at the previous one: in the other arm of a
// branch, or because they have passed it by or left its loop sooner.
static bool rivals_previous(Search *search, IrBlockId block) {
    const IrFunction *function = search->function;
    IrBlockId previous = search->previous;
    if (search->reached_from[block] != previous)
        return is_below_split(search, block, previous) || is_below_split(search, previous, block);
    if (!search->wants_all || previous == block) return false;
    for (IrLoopId id = ir_block(function, previous)->loop; id && !ir_loop_contains(ir_loop(function, id), block);
         id = ir_loop(function, id)->parent)
        if (is_left_apart(search, ir_loop(function, id))) return true;
    return is_below_split(search, previous, block);
}

// At the end of a loop: whether lanes that pass its last operation by may be at its first on their next trip.
static bool rivals_next_trip(Search *search, IrLoopId loop) {
    IrBlockId first = search->first_in[loop];
    return first && search->wants_all && search->barrier < ir_loop(search->function, loop)->header &&
           is_below_split(search, search->previous, first);
}

static bool names_all_lanes(const IrFunction *function, const IrInst *inst) {
    IrList operands = ir_operands(function, inst);
    if (inst->op == IR_CALL || inst->op == IR_CALL_POINTER || !operands.count) return false;
    const IrInst *mask = ir_inst(function, operands.items[inst->op == IR_ASSEMBLY ? 0 : operands.count - 1]);
    return mask->op == IR_CONSTANT && (uint32_t)ir_constant_bits(mask) == UINT32_MAX;
}

static void note_operation(Search *search, IrBlockId block, const IrInst *inst) {
    const IrFunction *function = search->function;
    search->reached_from[block] = search->previous = block;
    search->wants_all = names_all_lanes(function, inst);
    for (IrLoopId id = ir_block(function, block)->loop; id && !search->first_in[id]; id = ir_loop(function, id)->parent)
        search->first_in[id] = block;
}

// Whether lanes may be at two operations, or calls of them, at once.
static bool has_rival_operations(const IrModule *module, const IrFunction *function, bool *involves_call) {
    Arena *scratch = &module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Search search = {function, scratch, .reached_from = arena_new_array(scratch, IrBlockId, function->blocks.count),
                     .first_in = arena_new_array(scratch, IrBlockId, function->loops.count + 1)};
    bool has_rivals = false, has_calls = false;
    ir_for_each_block (block, function) {
        ir_for_each_inst (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            bool is_call = may_call_collective(module, inst);
            has_calls |= is_call;
            if (is_call || is_collective(module, inst)) {
                has_rivals = has_rivals || rivals_previous(&search, block);
                note_operation(&search, block, inst);
            } else if (inst->op == IR_BARRIER) {
                search.barrier = block;
                search.wants_all = false;
            }
        }
        IrLoopId loop = ir_block(function, block)->loop;
        if (loop && block + 1 == ir_loop(function, loop)->end)
            has_rivals = has_rivals || rivals_next_trip(&search, loop);
        IrList successors = ir_successors(function, block);
        for (const IrBlockId *next = successors.items; next < successors.items + successors.count; next++)
            search.reached_from[*next] = MAX(search.reached_from[*next], search.reached_from[block]);
    }
    arena_release(scratch, mark);
    *involves_call |= has_rivals && has_calls;
    return has_rivals;
}

// ---- The detours

// All shuffles of one mode meet, so they take the form that has no immediates and gives the predicate too.
static Meeting general_shuffle(IrBuilder *builder, unsigned mode, const IrValue inputs[MOST_INPUTS]) {
    SassMachine machine = {SASS_SHFL, SASS_AT(58, mode), "DPmabc"};
    IrInst inst = {.op = IR_ASSEMBLY, .type = IR_TUPLE, .flags = IR_CONVERGENT};
    inst.detail = sass_add_machine(builder->module, machine);
    return (Meeting){inst, {inputs[0], inputs[1], inputs[2], inputs[3]}, inputs[0], MOST_INPUTS};
}

static Meeting meeting_of(IrCopier *copier, const IrInst *inst) {
    IrBuilder *builder = copier->builder;
    Meeting meeting = {*inst, .count = ir_operands(copier->source, inst).count};
    IrValue *inputs = memcpy(meeting.inputs, ir_copy_operands(copier, inst), meeting.count * sizeof(IrValue));
    meeting.mask = inputs[inst->op == IR_ASSEMBLY ? 0 : meeting.count - 1];
    if (inst->op == IR_SHUFFLE)
        return general_shuffle(builder, inst->mode, (IrValue[]){inputs[3], inputs[0], inputs[1], inputs[2]});
    if (inst->op != IR_ASSEMBLY) return meeting;
    SassMachine machine = sass_decode_machine(builder->module, inst);
    if (machine.op == SASS_BAR) meeting.mask = sass_word_constant(builder, UINT32_MAX);
    if (!is_shuffle(machine.op)) return meeting;
    inputs[3] = strchr(machine.layout, 'c') ? inputs[meeting.count - 1]
                                            : sass_word_constant(builder, sass_field(machine.bits, 40, 13));
    if (!strchr(machine.layout, 'b')) inputs[2] = sass_word_constant(builder, sass_field(machine.bits, 53, 5));
    return general_shuffle(builder, sass_field(machine.bits, 58, 2), inputs);
}

// Predicates are passed as words.
static IrValue as_word(IrBuilder *builder, IrValue value) {
    return ir_type_of(builder, value) == IR_I1 ? ir_resize(builder, IR_I32, value, false) : value;
}

static IrValue as_type(IrBuilder *builder, IrValue value, IrType type) {
    return type == IR_I1 ? sass_compare_with(builder, IR_NOT_EQUAL, value, 0) : value;
}

static uint32_t result_count_of(const IrInst *inst) { return inst->type == IR_TUPLE ? 2 : inst->type != IR_VOID; }

static void build_routine(IrBuilder *caller, const Routine *routine, const Meeting *meeting) {
    IrBuilder *builder = ir_builder_start(caller->module, routine->function);
    IrValue inputs[MOST_INPUTS], results[2];
    for (uint32_t i = 0; i < meeting->count; i++) {
        IrType type = ir_type_of(caller, meeting->inputs[i]);
        inputs[i] = routine->constants[i] ? ir_constant(builder, type, routine->constants[i] - 1)
                                          : as_type(builder, ir_parameter(builder, i), type);
    }
    IrValue value = ir_emit(builder, meeting->inst, inputs, meeting->count);
    for (uint32_t i = 0; i < result_count_of(&meeting->inst); i++)
        results[i] = as_word(builder, ir_result(builder, value, i));
    ir_return(builder, results, result_count_of(&meeting->inst));
    ir_builder_finish(builder);
}

// A barrier keeps its constants, since one whose number is unknown would reserve all sixteen.
static IrFunctionId routine_for(Pass *pass, IrBuilder *builder, const Meeting *meeting) {
    IrModule *module = builder->module;
    const IrInst *inst = &meeting->inst;
    bool is_barrier = inst->op == IR_ASSEMBLY && sass_decode_machine(module, inst).op == SASS_BAR;
    Routine routine = {*inst};
    IrParameter parameters[MOST_INPUTS], results[2] = {{.type = IR_I32}, {.type = IR_I32}};
    for (uint32_t i = 0; i < meeting->count; i++) {
        const IrInst *input = ir_built(builder, meeting->inputs[i]);
        parameters[i] = (IrParameter){.type = input->type == IR_I1 ? IR_I32 : input->type};
        if (is_barrier && i < 2 && input->op == IR_CONSTANT) routine.constants[i] = ir_constant_bits(input) + 1;
    }
    array_for_each (known, &pass->routines)
        if (known->inst.op == inst->op && known->inst.mode == inst->mode &&
            (inst->op != IR_ASSEMBLY || known->inst.detail == inst->detail) &&
            !memcmp(known->constants, routine.constants, sizeof routine.constants))
            return known->function->id;
    routine.function = sass_add_routine(module, "meet", pass->routines.count,
                                        (IrSignature){parameters, results, meeting->count, result_count_of(inst)});
    routine.function->effects = IR_EFFECT_ALL;
    build_routine(builder, &routine, meeting);
    array_push(&module->context->arena, &pass->routines, routine);
    return routine.function->id;
}

static void copy_with_detour(IrCopier *copier, IrValue value, IrValue results[2]) {
    IrBuilder *builder = copier->builder;
    const IrInst *inst = ir_inst(copier->source, value);
    uint32_t count = result_count_of(inst);
    Meeting meeting = meeting_of(copier, inst);
    IrBlockId together = ir_new_block(builder), apart = ir_new_block(builder), join = ir_new_block(builder);
    IrValue absent = ir_binary(builder, IR_AND, meeting.mask, ir_not(builder, sass_active_lanes(builder)));
    ir_branch(builder, sass_compare_with(builder, IR_EQUAL, absent, 0), together, apart, IR_LIKELY);

    sass_continue_at(builder, together);
    IrValue copy = ir_copy_plainly(copier, value);
    IrVariable variables[2];
    IrType types[2] = {inst->type == IR_TUPLE ? IR_I32 : inst->type, IR_I1};
    for (uint32_t i = 0; i < count; i++) {
        variables[i] = ir_new_variable(builder, types[i]);
        ir_set(builder, variables[i], ir_result(builder, copy, i));
    }
    ir_jump(builder, join);

    sass_continue_at(builder, apart);
    IrFunctionId routine = routine_for(copier->state, builder, &meeting);
    for (uint32_t i = 0; i < meeting.count; i++) meeting.inputs[i] = as_word(builder, meeting.inputs[i]);
    IrValue call = ir_call(builder, routine, meeting.inputs);
    for (uint32_t i = 0; i < count; i++)
        ir_set(builder, variables[i], as_type(builder, ir_result(builder, call, i), types[i]));
    sass_continue_at(builder, join);
    for (uint32_t i = 0; i < count; i++) results[i] = ir_get(builder, variables[i]);
}

static bool copy_instruction(IrCopier *copier, IrValue value) {
    Pass *pass = copier->state;
    const IrModule *module = copier->builder->module;
    const IrInst *inst = ir_inst(copier->source, value);
    if (inst->op == IR_RESULT && is_collective(module, ir_inst(copier->source, inst->operands[0]))) {
        ir_copy_define(copier, value, pass->results.items[copier->values[inst->operands[0]] + inst->detail]);
        return true;
    }
    if (!is_collective(module, inst)) return false;
    IrValue results[2] = {0};
    ir_copy_locate(copier, inst);
    copy_with_detour(copier, value, results);
    if (inst->type == IR_TUPLE) {
        copier->values[value] = pass->results.count;
        array_append(&module->context->arena, &pass->results, results, 2);
    } else if (results[0]) {
        ir_copy_define(copier, value, results[0]);
    }
    return true;
}

static bool has_collective(const IrModule *module, const IrFunction *function) {
    array_for_each (inst, &function->insts)
        if (is_collective(module, inst)) return !function->is_dropped;
    return false;
}

void sass_let_lanes_meet(IrModule *module) {
    static const IrCopyHooks hooks = {.inst = copy_instruction};
    uint32_t count = module->functions.count;
    bool *has_rivals = arena_new_array(&module->context->arena, bool, count), involves_call = false;
    for (IrFunctionId id = 1; id < count; id++) {
        const IrFunction *function = module->functions.items[id];
        has_rivals[id] = !function->is_dropped && has_rival_operations(module, function, &involves_call);
    }
    Pass pass = {0};
    for (IrFunctionId id = 1; id < count; id++) {
        IrFunction *function = module->functions.items[id];
        if ((has_rivals[id] || (involves_call && !function->is_kernel)) && has_collective(module, function))
            ir_copy_function(module, function, &hooks, &pass);
    }
}
