// What follows from where pointers come from and go to. A pointer that the host passed points to global memory, and so
// does one read from memory, if the kernel puts no other kind there. Memory reached only through a restrict parameter
// that is never written through can go by the read-only cache. So can what any plain parameter reaches, if all writes
// go through restrict ones.
#include "opt/alias.h"

enum { MOST_SWEEPS = 6 };

static bool passes_pointer_on(const IrInst *inst) {
    return inst->op == IR_OFFSET || inst->op == IR_TO_GENERIC || inst->op == IR_TO_SPACE || inst->op == IR_PHI ||
           inst->op == IR_SELECT;
}

static bool only_reads_operand(Optimizer *optimizer, const IrInst *inst, uint32_t index, bool result_is_misused) {
    switch (inst->op) {
    case IR_LOAD: return opt_is_plain_access(inst);
    case IR_COMPARE:
    case IR_IS_IN_SPACE: return true;
    case IR_COPY_MEMORY: return index == 1;
    case IR_CALL:
        return index < 64 &&
               opt_read_only_parameters(optimizer, optimizer->module->functions.items[inst->detail]) >> index & 1;
    default: return passes_pointer_on(inst) && !result_is_misused;
    }
}

// Sweeps backwards, marking the values that may be written through or kept. Back edges may need further sweeps.
static bool find_misuse(Optimizer *optimizer, const IrFunction *function, bool *is_misused) {
    bool is_stable = true;
    for (IrValue value = function->insts.count - 1; value; value--) {
        const IrInst *inst = ir_inst(function, value);
        IrList operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < operands.count; i++) {
            IrValue operand = operands.items[i];
            if (is_misused[operand] || only_reads_operand(optimizer, inst, i, is_misused[value])) continue;
            is_misused[operand] = true;
            is_stable &= operand < value;
        }
    }
    return is_stable;
}

uint64_t opt_read_only_parameters(Optimizer *optimizer, const IrFunction *function) {
    Summary *summary = &optimizer->summaries[function->id];
    if (summary->knows_parameters || !ir_is_defined(function)) return summary->read_only_parameters;
    summary->knows_parameters = true; // so a recursive call sees none
    context_check_stack(optimizer->context, function->location);
    bool *is_misused = arena_new_array(&optimizer->context->arena, bool, function->insts.count);
    for (unsigned sweep = 0; !find_misuse(optimizer, function, is_misused); sweep++)
        if (sweep == MOST_SWEEPS) return 0;
    summary->read_only_parameters = UINT64_MAX;
    ir_for_each_inst (value, function, 0) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_PARAMETER && inst->detail < 64 && is_misused[value])
            summary->read_only_parameters &= ~((uint64_t)1 << inst->detail);
    }
    return summary->read_only_parameters;
}

// All but the last are in global memory.
enum { FROM_READ_ONLY = 1, FROM_RESTRICT = 2, FROM_PARAMETER = 4, FROM_GLOBAL = 8, FROM_ANYWHERE = 16 };

static bool may_give_pointer(const IrModule *module, const IrInst *inst) {
    if (inst->op == IR_CALL) return !module->functions.items[inst->detail]->is_library;
    if (inst->op != IR_ASSEMBLY) return inst->op == IR_CALL_POINTER;
    const IrAssembly *assembly = &module->assemblies.items[inst->detail];
    return assembly->result_count && memchr(assembly->result_types, IR_I64, assembly->result_count);
}

// Shared and local addresses mean nothing outside the kernel that made them, so only it can have stored one.
static bool may_store_other_pointers(const Optimizer *optimizer, const IrFunction *kernel) {
    opt_for_each_value (value, kernel) {
        const IrInst *inst = ir_inst(kernel, value);
        if (inst->op == IR_TO_GENERIC ? inst->space != IR_SPACE_GLOBAL : may_give_pointer(optimizer->module, inst))
            return true;
    }
    return optimizer->has_constant_pointers;
}

// Entry 0 of `sources` is for the pointers that are read from memory.
static unsigned sources_of(Optimizer *optimizer, const IrFunction *kernel, const IrInst *inst, const uint8_t *sources) {
    unsigned all = 0;
    switch (inst->op) {
    case IR_UNDEFINED: return 0;
    case IR_CONSTANT: return ir_constant_bits(inst) ? FROM_ANYWHERE : 0;
    case IR_PARAMETER:
        if (!kernel->signature.parameters[inst->detail].is_restrict) return FROM_PARAMETER;
        return inst->detail < 64 && opt_read_only_parameters(optimizer, kernel) >> inst->detail & 1 ? FROM_READ_ONLY
                                                                                                    : FROM_RESTRICT;
    case IR_GLOBAL: return optimizer->module->globals.items[inst->detail]->is_read_only ? FROM_READ_ONLY : FROM_GLOBAL;
    case IR_LOAD: return inst->space == IR_SPACE_PARAMETER ? FROM_PARAMETER : sources[0];
    case IR_TO_GENERIC: return inst->space == IR_SPACE_GLOBAL ? sources[inst->operands[0]] : FROM_ANYWHERE;
    case IR_TO_SPACE:
    case IR_OFFSET: return sources[inst->operands[0]];
    case IR_SELECT: return sources[inst->operands[1]] | sources[inst->operands[2]];
    case IR_PHI:
        ir_for_each_operand (operand, kernel, inst) all |= sources[*operand];
        return all;
    default: return FROM_ANYWHERE;
    }
}

static bool find_sources(Optimizer *optimizer, const IrFunction *kernel, uint8_t *sources) {
    opt_for_each_value (value, kernel) {
        const IrInst *inst = ir_inst(kernel, value);
        sources[value] = (uint8_t)(inst->type == IR_I64 ? sources_of(optimizer, kernel, inst, sources) : FROM_ANYWHERE);
    }
    for (IrLoopId loop = 1; loop < kernel->loops.count; loop++) {
        ir_for_each_phi (phi, kernel, ir_loop(kernel, loop)->header)
            if (sources[ir_inst(kernel, phi)->operands[1]] & ~sources[phi]) return false;
    }
    return true;
}

static bool is_global(unsigned source) { return source && !(source & FROM_ANYWHERE); }

// The sources whose memory does not change. Fences and ordered accesses count as writes: other kernels may be writing.
static unsigned find_unchanging(const IrModule *module, const IrFunction *kernel, const uint8_t *sources) {
    bool writes = false;
    opt_for_each_value (value, kernel) {
        const IrInst *inst = ir_inst(kernel, value);
        if (inst->op == IR_BARRIER || inst->op == IR_WARP_BARRIER) continue;
        if (!(opt_written_spaces(module, inst) & 1 << IR_SPACE_GLOBAL)) continue;
        if (!opt_is_simple_write(inst) || sources[ir_operands(kernel, inst).items[0]] != FROM_RESTRICT)
            return FROM_READ_ONLY;
        writes = true;
    }
    return FROM_READ_ONLY | (writes ? FROM_PARAMETER : 0);
}

// Global and generic addresses have the same bits, so only the accesses change.
static void mark_access(IrInst *inst, IrList operands, const uint8_t *sources, unsigned unchanging) {
    unsigned source = sources[operands.items[0]];
    if (!inst->space && is_global(source)) inst->space = IR_SPACE_GLOBAL;
    if (inst->op == IR_LOAD && inst->space == IR_SPACE_GLOBAL && source && !(source & ~unchanging) &&
        opt_is_plain_access(inst))
        inst->flags |= IR_READ_ONLY;
    if (inst->op != IR_COPY_MEMORY) return;
    source = sources[operands.items[1]];
    if (!inst->mode && is_global(source)) inst->mode = IR_SPACE_GLOBAL;
    if (inst->mode == IR_SPACE_GLOBAL && source && !(source & ~unchanging) && opt_is_plain_access(inst))
        inst->flags |= IR_READ_ONLY;
}

bool opt_finds_constant_pointers(const IrModule *module) {
    for (IrGlobalId id = 1; id < module->globals.count; id++)
        array_for_each (relocation, &module->globals.items[id]->relocations)
            if (relocation->global && module->globals.items[relocation->global]->space != IR_SPACE_GLOBAL) return true;
    for (IrFunctionId id = 1; id < module->functions.count; id++)
        array_for_each (inst, &module->functions.items[id]->insts)
            if (inst->op == IR_TO_GENERIC && inst->space == IR_SPACE_CONSTANT) return true;
    return false;
}

void opt_mark_kernel_accesses(Optimizer *optimizer, IrFunction *kernel) {
    Arena *scratch = &optimizer->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    uint8_t *sources = arena_new_array(scratch, uint8_t, kernel->insts.count);
    sources[0] = may_store_other_pointers(optimizer, kernel) ? FROM_ANYWHERE : FROM_GLOBAL;
    bool is_stable = false;
    for (unsigned sweep = 0; sweep < MOST_SWEEPS && !is_stable; sweep++)
        is_stable = find_sources(optimizer, kernel, sources);
    unsigned unchanging = find_unchanging(optimizer->module, kernel, sources);
    for (IrValue value = 1; is_stable && value < kernel->insts.count; value++) {
        IrInst *inst = ir_inst(kernel, value);
        if (ir_op_accesses(inst->op)) mark_access(inst, ir_operands(kernel, inst), sources, unchanging);
        if (inst->op == IR_IS_IN_SPACE && is_global(sources[inst->operands[0]])) inst->mode = IR_SPACE_GLOBAL;
    }
    arena_release(scratch, mark);
}
