// Copies each function that needs it, expanding instructions on the way, and then builds the routines that were called.
// Whether an assembly is covered is found by expanding it into a function that is thrown away.
#include "ir/copy.h"
#include "opt/opt.h"
#include "ptx/ptx.h"
#include "sass/expand/expander.h"

#include <stdlib.h>

typedef struct {
    SassExpander expander;
    const IrModule *source;     // whose assemblies are expanded
    const PtxFunction **parsed; // by assembly, filled on first use
    Array(PtxReadRegister) registers;
    IndexArray results; // of the assemblies that had several
} Pass;

enum { MOST_MACHINE_RESULTS = 4 };

uint32_t sass_add_machine(IrModule *module, SassMachine machine) {
    Context *context = module->context;
    uint8_t *types = arena_allocate(&context->arena, MOST_MACHINE_RESULTS);
    uint32_t result_count = 0;
    for (const char *at = machine.layout; *at >= 'A' && *at <= 'Z'; at++)
        types[result_count++] = *at != 'D' ? IR_I1 : machine.type ? machine.type : IR_I32;
    Text text = {.arena = &context->arena};
    const uint64_t fields[] = {machine.op, machine.space, machine.bits};
    for (unsigned i = 0; i < COUNT_OF(fields); i++) {
        text_add_hex(&text, fields[i], bits_log2(fields[i] | 1) / 4 + 1);
        text_add_char(&text, ' ');
    }
    text_add(&text, machine.layout);
    IrAssembly assembly = {name_from_string(context, "machine"), name_intern(context, text.bytes, text.length),
                           result_count, types};
    return ir_add_assembly(module, assembly);
}

IrValue sass_emit_machine(IrBuilder *builder, SassMachine machine, const IrValue *inputs, uint32_t count) {
    return ir_assembly(builder, sass_add_machine(builder->module, machine), machine.flags, inputs, count);
}

SassMachine sass_decode_machine(const IrModule *module, const IrInst *assembly) {
    const IrAssembly *entry = &module->assemblies.items[assembly->detail];
    SassMachine machine = {.type = entry->result_count ? entry->result_types[0] : IR_VOID, .flags = assembly->flags};
    char *at;
    machine.op = (uint32_t)strtoul(name_text(module->context, entry->text), &at, 16);
    machine.space = (IrSpace)strtoul(at, &at, 16);
    machine.bits = strtoull(at, &at, 16);
    machine.layout = at + 1;
    return machine;
}

SassDetour sass_open_detour(IrBuilder *builder, IrValue condition, IrValue usual, unsigned likelihood) {
    SassDetour detour = {ir_new_variable(builder, ir_type_of(builder, usual)), ir_new_block(builder)};
    IrBlockId aside = ir_new_block(builder);
    ir_set(builder, detour.result, usual);
    ir_branch(builder, condition, aside, detour.join, likelihood);
    sass_continue_at(builder, aside);
    return detour;
}

IrValue sass_close_detour(IrBuilder *builder, SassDetour detour, IrValue value) {
    ir_set(builder, detour.result, value);
    sass_continue_at(builder, detour.join);
    return ir_get(builder, detour.result);
}

static uint32_t key_of(IrInst operation) {
    return (uint32_t)operation.op << 24 | (uint32_t)operation.type << 16 | (uint32_t)operation.mode << 8 |
           (operation.flags & IR_FLUSH);
}

static IrInst operation_of(uint32_t key) {
    return (IrInst){
        .op = (uint8_t)(key >> 24), .type = (uint8_t)(key >> 16), .mode = (uint8_t)(key >> 8), .flags = key & IR_FLUSH};
}

IrFunction *sass_add_routine(IrModule *module, const char *kind, uint32_t key, IrSignature signature) {
    Name name = name_from_string(module->context, arena_format(&module->context->arena, "$%s_%X", kind, key));
    IrFunction *routine = ir_add_function(module, name, signature);
    routine->source_name = name;
    routine->inlining = IR_INLINE_NEVER;
    routine->effects = 0;
    routine->is_library = true;
    return routine;
}

IrValue sass_call_routine(SassExpander *expander, IrInst operation, IrValue left, IrValue right) {
    Context *context = expander->module->context;
    uint32_t key = key_of(operation);
    uint64_t *id = map_slot(&context->arena, &expander->routines, key);
    if (!*id) {
        IrParameter values[2] = {{.type = operation.type}, {.type = operation.type}};
        IrSignature signature = {values, values, right ? 2 : 1, operation.op == IR_UDIV ? 2 : 1};
        *id = sass_add_routine(expander->module, ir_ops[operation.op].text, key, signature)->id;
        array_push(&context->arena, &expander->unbuilt, key);
    }
    return ir_call(expander->builder, (IrFunctionId)*id, (IrValue[]){left, right});
}

static void build_routine(SassExpander *expander, uint32_t key) {
    IrFunction *routine = expander->module->functions.items[map_get(&expander->routines, key)];
    IrBuilder *builder = ir_builder_start(expander->module, routine);
    if (operation_of(key).op == IR_UDIV)
        sass_build_long_division(builder);
    else
        sass_build_real_routine(builder, operation_of(key));
    ir_builder_finish(builder);
}

static bool expand_instruction(SassExpander *expander) {
    static bool (*const families[])(PtxReader *) = {
        sass_expand_half,   sass_expand_conversion, sass_expand_packed, sass_expand_small_atomic,
        sass_expand_memory, sass_expand_threads,    sass_expand_matrix, ptx_translate_arithmetic};
    PtxReader *reader = expander->reader;
    const PtxInstruction *instruction = reader->function->instructions.items;
    if (instruction->is_unknown) return false;
    for (unsigned i = 0; i < COUNT_OF(families); i++) {
        ptx_begin_instruction(reader, instruction);
        if (families[i](reader)) return true;
    }
    ptx_begin_instruction(reader, instruction);
    return sass_expand_bits(expander);
}

// Leaves the results in the first of the pass's registers.
static bool expand_assembly(Pass *pass, uint32_t index, const IrValue *inputs, uint32_t count) {
    IrBuilder *builder = pass->expander.builder;
    IrAssembly assembly = pass->source->assemblies.items[index];
    if (!assembly.mnemonic) return !assembly.text && !assembly.result_count; // only a barrier for the optimizer
    if (!pass->parsed[index]) pass->parsed[index] = ptx_parse_assembly(pass->source, index);
    const PtxFunction *parsed = pass->parsed[index];
    if (!parsed || parsed->registers.count != assembly.result_count + count) return false;

    Context *context = builder->module->context;
    array_reserve(&context->arena, &pass->registers, parsed->registers.count);
    PtxReadRegister *registers = pass->registers.items;
    for (uint32_t i = 0; i < assembly.result_count; i++) registers[i] = (PtxReadRegister){assembly.result_types[i]};
    for (uint32_t i = 0; i < count; i++)
        registers[assembly.result_count + i] = (PtxReadRegister){ir_type_of(builder, inputs[i]), inputs[i]};
    PtxReader reader = {context, builder->module, builder, parsed, registers};
    pass->expander.reader = &reader;
    bool is_done = expand_instruction(&pass->expander);
    pass->expander.reader = NULL;
    return is_done;
}

static Pass start_pass(const IrModule *source, IrModule *target) {
    return (Pass){
        {target}, source, arena_new_array(&source->context->arena, const PtxFunction *, source->assemblies.count)};
}

static bool try_assembly(Pass *pass, const IrFunction *function, const IrInst *inst) {
    IrModule *module = pass->expander.module;
    Arena *arena = &module->context->arena;
    IrList operands = ir_operands(function, inst);
    IrValue *inputs = arena_new_array(arena, IrValue, operands.count);
    IrFunction trial = {0};
    IrBuilder *builder = pass->expander.builder = ir_builder_start(module, &trial);
    pass->expander.has_carry = false;
    for (uint32_t i = 0; i < operands.count; i++)
        inputs[i] = ir_undefined(builder, ir_inst(function, operands.items[i])->type);
    bool is_covered = expand_assembly(pass, inst->detail, inputs, operands.count);
    ir_builder_finish(builder);
    return is_covered;
}

SassRefusal sass_find_uncovered_assembly(const IrModule *module) {
    Context *context = module->context;
    if (module->assemblies.count <= 1) return (SassRefusal){0};
    Pass pass = start_pass(module, ir_module_create(context));
    Map tried = {0}; // an assembly with the types of its inputs
    for (IrFunctionId id = 1; id < module->functions.count; id++) {
        const IrFunction *function = module->functions.items[id];
        for (IrValue value = 1; !function->is_dropped && value < function->insts.count; value++) {
            const IrInst *inst = ir_inst(function, value);
            if (inst->op != IR_ASSEMBLY) continue;
            uint64_t key = hash_combine(0, inst->detail);
            ir_for_each_operand (input, function, inst) key = hash_combine(key, ir_inst(function, *input)->type);
            if ((*map_slot(&context->arena, &tried, key | 1))++ || try_assembly(&pass, function, inst)) continue;
            Name mnemonic = module->assemblies.items[inst->detail].mnemonic;
            return (SassRefusal){
                mnemonic ? arena_format(&context->arena, "the instruction '%s'", name_text(context, mnemonic))
                         : "this inline assembly",
                inst->location};
        }
    }
    return (SassRefusal){0};
}

static bool needs_expansion(const IrInst *inst) {
    switch (inst->op) {
    case IR_ASSEMBLY:
    case IR_IS_IN_SPACE: return true;
    case IR_ATOMIC: return sass_lacks_atomic(inst);
    case IR_FDIV:
    case IR_FRECIPROCAL:
    case IR_FSQRT: return !(inst->flags & IR_APPROXIMATE);
    case IR_FRSQRT: return inst->type == IR_F64 && !(inst->flags & IR_FLUSH);
    default: return ir_op_divides(inst->op);
    }
}

// An assembly with several results has no copy. Its entry says where they start in the pass's `results`.
static bool copy_assembly(IrCopier *copier, IrValue value) {
    Pass *pass = copier->state;
    const IrInst *inst = ir_inst(copier->source, value);
    uint32_t count = ir_operands(copier->source, inst).count;
    ENSURE(pass->source->context, expand_assembly(pass, inst->detail, ir_copy_operands(copier, inst), count));
    uint32_t result_count = pass->source->assemblies.items[inst->detail].result_count, first = pass->results.count;
    for (uint32_t i = 0; i < result_count; i++) {
        const PtxReadRegister *result = &pass->registers.items[i];
        IrValue copy = result->value ? result->value : ir_undefined(copier->builder, result->type);
        if (inst->type == IR_TUPLE)
            array_push(&pass->source->context->arena, &pass->results, copy);
        else
            ir_copy_define(copier, value, copy);
    }
    if (inst->type == IR_TUPLE) copier->values[value] = first;
    return true;
}

static bool copy_instruction(IrCopier *copier, IrValue value) {
    Pass *pass = copier->state;
    SassExpander *expander = &pass->expander;
    const IrInst *inst = ir_inst(copier->source, value);
    expander->builder = copier->builder;
    if (inst->op == IR_RESULT && ir_inst(copier->source, inst->operands[0])->op == IR_ASSEMBLY) {
        ir_copy_define(copier, value, pass->results.items[copier->values[inst->operands[0]] + inst->detail]);
        return true;
    }
    if (!needs_expansion(inst)) return false;
    ir_copy_locate(copier, inst);
    if (inst->op == IR_ASSEMBLY) return copy_assembly(copier, value);
    const IrValue *operands = ir_copy_operands(copier, inst);
    if (inst->op == IR_ATOMIC && inst->space == IR_SPACE_SHARED && inst->order <= IR_ORDER_RELAXED &&
        !copier->source->use_counts.items[value]) {
        sass_update_shared(copier->builder, *inst, operands);
        return true;
    }
    ir_copy_define(copier, value,
                   inst->op == IR_ATOMIC        ? sass_expand_atomic(copier->builder, *inst, operands)
                   : inst->op == IR_IS_IN_SPACE ? sass_expand_space_test(copier->builder, inst->space, operands[0])
                   : ir_op_divides(inst->op)    ? sass_expand_division(expander, inst->op, operands[0], operands[1])
                                                : sass_expand_real(expander, *inst, operands));
    return true;
}

void sass_expand_module(IrModule *module) {
    static const IrCopyHooks hooks = {.inst = copy_instruction};
    Pass pass = start_pass(module, module);
    for (IrFunctionId id = 1, count = module->functions.count; id < count; id++) {
        IrFunction *function = module->functions.items[id];
        IrValue value = 1;
        while (value < function->insts.count && !needs_expansion(ir_inst(function, value))) value++;
        if (function->is_dropped || value >= function->insts.count) continue;
        pass.expander.has_carry = false;
        pass.results.count = 0;
        ir_copy_function(module, function, &hooks, &pass);
        if (function->loops.count > 1) opt_hoist_expansions(module, function);
    }
    array_for_each (key, &pass.expander.unbuilt) build_routine(&pass.expander, *key);
    sass_let_lanes_meet(module);
}
