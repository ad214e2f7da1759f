// Lanes that take different paths may still shuffle or vote with each other, but the chip only joins lanes
// that are at one instruction. Where that can happen, each such operation first tests whether all the lanes that it
// names are present. If not, it calls a routine that all operations of its kind share, and they meet there. Runs on
// expanded code.
#include "ir/copy.h"
#include "sass/expand/rivals.h"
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
    IndexArray results;     // of the operations that had two
    const bool *has_rivals; // by value; null if all have
} Pass;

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
    meeting.mask = inputs[sass_mask_index(inst, meeting.count)];
    if (inst->op == IR_SHUFFLE)
        return general_shuffle(builder, inst->mode, (IrValue[]){inputs[3], inputs[0], inputs[1], inputs[2]});
    if (inst->op != IR_ASSEMBLY) return meeting;
    SassMachine machine = sass_decode_machine(builder->module, inst);
    if (machine.op == SASS_BAR) meeting.mask = sass_word_constant(builder, UINT32_MAX);
    if (!sass_is_shuffle(machine.op)) return meeting;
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

static bool needs_detour(const IrCopier *copier, IrValue value) {
    const Pass *pass = copier->state;
    return sass_is_collective(copier->builder->module, ir_inst(copier->source, value)) &&
           (!pass->has_rivals || pass->has_rivals[value]);
}

static bool copy_instruction(IrCopier *copier, IrValue value) {
    Pass *pass = copier->state;
    const IrModule *module = copier->builder->module;
    const IrInst *inst = ir_inst(copier->source, value);
    if (inst->op == IR_RESULT && needs_detour(copier, inst->operands[0])) {
        ir_copy_define(copier, value, pass->results.items[copier->values[inst->operands[0]] + inst->detail]);
        return true;
    }
    if (!needs_detour(copier, value)) return false;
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
        if (sass_is_collective(module, inst)) return !function->is_dropped;
    return false;
}

void sass_let_lanes_meet(IrModule *module) {
    static const IrCopyHooks hooks = {.inst = copy_instruction};
    uint32_t count = module->functions.count;
    const bool **has_rivals = arena_new_array(&module->context->arena, const bool *, count);
    bool involves_call = false;
    for (IrFunctionId id = 1; id < count; id++) {
        const IrFunction *function = module->functions.items[id];
        if (!function->is_dropped && ir_is_defined(function))
            has_rivals[id] = sass_find_rivals(module, function, &involves_call);
    }
    Pass pass = {0};
    for (IrFunctionId id = 1; id < count; id++) {
        IrFunction *function = module->functions.items[id];
        pass.has_rivals = function->is_kernel ? has_rivals[id] : NULL;
        if ((has_rivals[id] || (involves_call && !function->is_kernel)) && has_collective(module, function))
            ir_copy_function(module, function, &hooks, &pass);
    }
}
