// Checks the optimized module against its target: each feature that came with a later architecture is an error that
// names the first one to have it. Running last, it never complains of code that folded away.
#include "ptx/target/target.h"

enum { NEWEST_FEATURE = 90 };

typedef struct {
    uint32_t architecture;
    const char *feature;
} Need;

typedef struct {
    Context *context;
    const IrModule *module;
    uint32_t architecture;
    const IrFunction *function;
    Need *assembly_needs; // by assembly, filled on first use
    Map reported;         // function and feature
} Checker;

static uint32_t first_for_type(const PtxInstruction *instruction, PtxType type) {
    PtxOpcode opcode = instruction->opcode;
    bool is_atomic = opcode == PTX_OP_ATOM || opcode == PTX_OP_RED;
    switch (type) {
    case PTX_TYPE_F16:
    case PTX_TYPE_F16X2:
        if (opcode == PTX_OP_CVT) return type == PTX_TYPE_F16 ? 10 : 80;
        if (is_atomic) return type == PTX_TYPE_F16 ? 70 : 60;
        return opcode == PTX_OP_MIN || opcode == PTX_OP_MAX ? 80 : opcode == PTX_OP_EX2 ? 75 : 53;
    case PTX_TYPE_BF16:
    case PTX_TYPE_BF16X2:
        return is_atomic || opcode == PTX_OP_ADD || opcode == PTX_OP_SUB || opcode == PTX_OP_MUL ? 90 : 80;
    case PTX_TYPE_TF32: return 80;
    case PTX_TYPE_E4M3:
    case PTX_TYPE_E5M2:
    case PTX_TYPE_E4M3X2:
    case PTX_TYPE_E5M2X2: return 89;
    case PTX_TYPE_S16X2:
    case PTX_TYPE_U16X2: return 90;
    default: return is_atomic && type == PTX_TYPE_B16 ? 70 : 10;
    }
}

static Need need_of_assembly(Checker *checker, uint32_t assembly) {
    Need *need = &checker->assembly_needs[assembly];
    const PtxFunction *parsed = need->architecture ? NULL : ptx_parse_assembly(checker->module, assembly);
    if (!parsed) return *need;
    const PtxInstruction *instruction = parsed->instructions.items;
    const char *name = name_text(checker->context, checker->module->assemblies.items[assembly].mnemonic);
    uint32_t first = ptx_opcodes[instruction->opcode].first_architecture;
    for (unsigned i = 0; i < COUNT_OF(instruction->types); i++)
        first = MAX(first, first_for_type(instruction, instruction->types[i]));
    if (instruction->opcode == PTX_OP_BAR) first = PTX_FERMI; // the plain one is an IR_BARRIER
    if (ptx_has(instruction, PTX_MOD_CLUSTER) || ptx_has(instruction, PTX_MOD_BULK)) first = 90;
    if (ptx_modifier(instruction, PTX_CLASS_CACHE)) first = MAX(first, PTX_FERMI);
    if (ptx_has(instruction, PTX_MOD_NC)) first = MAX(first, 32);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i].kind != PTX_OPERAND_SPECIAL) continue;
        name = ptx_specials[instruction->operands[i].index].name;
        first = MAX(first, ptx_specials[instruction->operands[i].index].first_architecture);
    }
    return *need = (Need){first, arena_format(&checker->context->arena, "'%s'", name)};
}

static Need need_of_atomic(const IrInst *inst) {
    bool is_shared = inst->space == IR_SPACE_SHARED;
    if (inst->scope == IR_SCOPE_CLUSTER) return (Need){90, "an atomic operation with cluster scope"};
    if (inst->scope) return (Need){60, "an atomic operation with a scope"};
    if (inst->type == IR_F64) return (Need){60, "atomic addition of doubles"};
    if (inst->type == IR_F32) return (Need){20, "atomic addition of floats"};
    if (inst->type != IR_I64)
        return is_shared ? (Need){12, "an atomic operation on shared memory"} : (Need){11, "an atomic operation"};
    if (inst->mode != IR_ATOMIC_ADD && inst->mode < IR_ATOMIC_EXCHANGE)
        return (Need){32, "a 64-bit atomic minimum, maximum or bitwise operation"};
    return is_shared ? (Need){20, "a 64-bit atomic operation on shared memory"}
                     : (Need){12, "a 64-bit atomic operation"};
}

static Need need_of_rounding(const IrInst *inst) {
    if (inst->mode == IR_ROUND_NEAREST) return (Need){0};
    if (inst->type == IR_F64 && inst->op <= IR_FMA) return (Need){13, "directed rounding of doubles"};
    if (inst->op < IR_FMA && inst->mode == IR_ROUND_ZERO) return (Need){0};
    return (Need){20, "directed rounding of this operation"};
}

static Need need_of_call(Checker *checker, const IrInst *inst) {
    const IrFunction *callee = checker->module->functions.items[inst->detail];
    if (checker->architecture >= PTX_FERMI) return (Need){0};
    const char *name = name_text(checker->context, callee->source_name ? callee->source_name : callee->name);
    if (ir_is_defined(callee)) return (Need){20, "a call that cannot be inlined"};
    if (strcmp(name, "vprintf") == 0) return (Need){20, "printf"};
    return (Need){20, strcmp(name, "__assertfail") == 0 ? "assert" : name};
}

static Need need_of(Checker *checker, const IrInst *inst) {
    switch (inst->op) {
    case IR_ASSEMBLY: return need_of_assembly(checker, inst->detail);
    case IR_ATOMIC: return need_of_atomic(inst);
    case IR_CALL: return need_of_call(checker, inst);
    case IR_CALL_POINTER: return (Need){20, "a call through a pointer"};
    case IR_FUNCTION: return (Need){20, "the address of a function"};
    case IR_POPCOUNT:
    case IR_LEADING_ZEROS:
    case IR_REVERSE_BITS: return (Need){20, "counting or reversing bits"};
    case IR_PERMUTE: return (Need){20, "permuting bytes"};
    case IR_SPECIAL: return inst->mode > IR_LANE ? (Need){20, ir_specials[inst->mode].text} : (Need){0};
    case IR_TO_GENERIC:
    case IR_TO_SPACE:
        if (inst->space == IR_SPACE_PARAMETER) return (Need){70, "the address of a __grid_constant__ parameter"};
        return inst->space == IR_SPACE_GLOBAL ? (Need){0} : (Need){20, "a pointer whose memory space is not known"};
    case IR_IS_IN_SPACE: return (Need){20, "'isspacep'"};
    case IR_FENCE:
        if (inst->scope == IR_SCOPE_CLUSTER) return (Need){90, "a fence with cluster scope"};
        return inst->scope == IR_SCOPE_SYSTEM ? (Need){20, "a fence with system scope"} : (Need){0};
    case IR_BARRIER: return inst->count > 1 ? (Need){20, "a barrier with a thread count"} : (Need){0};
    case IR_WARP_BARRIER: return (Need){30, "__syncwarp"};
    case IR_SHUFFLE: return (Need){30, "a warp shuffle"};
    case IR_VOTE: return (Need){30, "a warp vote with a mask"};
    case IR_FTANH: return (Need){75, "'tanh.approx'"};
    default: return inst->op >= IR_FADD && inst->op <= IR_FSQRT ? need_of_rounding(inst) : (Need){0};
    }
}

static bool is_first_report(Checker *checker, const char *subject) {
    uint64_t key = map_pair_key(checker->function->id, name_from_string(checker->context, subject));
    return !(*map_slot(&checker->context->arena, &checker->reported, key))++;
}

static void check_features(Checker *checker) {
    Context *context = checker->context;
    const IrFunction *function = checker->function;
    for (IrValue value = 1; value < function->insts.count; value++) {
        const IrInst *inst = ir_inst(function, value);
        SourceLocation location = inst->location ? inst->location : function->location;
        Need need = need_of(checker, inst);
        if (need.architecture > checker->architecture && is_first_report(checker, need.feature))
            diagnostic_error(context, location, "%s requires sm_%u or later, and the target is sm_%u", need.feature,
                             need.architecture, checker->architecture);
    }
    if (function->bounds.cluster_size[0] && checker->architecture < 90)
        diagnostic_error(context, function->location, "a cluster size requires sm_90 or later, and the target is sm_%u",
                         checker->architecture);
}

bool ptx_check_target(IrModule *module) {
    Context *context = module->context;
    uint32_t earlier_errors = context->diagnostics.error_count;
    Checker checker = {context, module, context->options->architecture};
    checker.assembly_needs = arena_new_array(&context->arena, Need, module->assemblies.count);
    for (IrFunctionId id = 1; checker.architecture < NEWEST_FEATURE && id < module->functions.count; id++) {
        checker.function = module->functions.items[id];
        if (checker.function->is_dropped) continue;
        check_features(&checker);
        context->work += checker.function->insts.count;
    }
    ptx_check_limits(module);
    return context->diagnostics.error_count == earlier_errors;
}
