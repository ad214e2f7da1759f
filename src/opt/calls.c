// The call graph: an order with callees first, each function's size and effects, and what the output still needs.
#include "opt/alias.h"

typedef enum { UNSEEN, ON_PATH, FINISHED } Visit;

typedef struct {
    IrFunctionId function;
    IrValue next;
} PathStep;

// The next unseen function that the step's function calls or names. A call back into the path closes a cycle, which
// is cut by never inlining its target.
static IrFunctionId next_callee(Optimizer *optimizer, PathStep *step, const uint8_t *visits) {
    const IrFunction *function = optimizer->module->functions.items[step->function];
    while (++step->next < function->insts.count) {
        const IrInst *inst = ir_inst(function, step->next);
        if (inst->op != IR_CALL && inst->op != IR_FUNCTION) continue;
        Summary *callee = &optimizer->summaries[inst->detail];
        callee->is_recursive |= inst->op == IR_CALL && visits[inst->detail] == ON_PATH;
        if (visits[inst->detail] == UNSEEN) return inst->detail;
    }
    return 0;
}

IndexArray opt_order_callees_first(Optimizer *optimizer) {
    Arena *arena = &optimizer->context->arena;
    uint32_t count = optimizer->module->functions.count;
    uint8_t *visits = arena_new_array(arena, uint8_t, count);
    Array(PathStep) path = {0};
    IndexArray order = {0};
    for (IrFunctionId start = 1; start < count; start++) {
        for (IrFunctionId next = visits[start] ? 0 : start; next || path.count;) {
            if (next) {
                visits[next] = ON_PATH;
                array_push(arena, &path, (PathStep){next});
            }
            next = next_callee(optimizer, &array_last(&path), visits);
            if (next) continue;
            visits[array_last(&path).function] = FINISHED;
            array_push(arena, &order, array_pop(&path).function);
        }
    }
    return order;
}

bool opt_can_inline(const Optimizer *optimizer, IrFunctionId id) {
    const IrFunction *callee = optimizer->module->functions.items[id];
    const Summary *summary = &optimizer->summaries[id];
    if (!summary->is_simplified || summary->is_recursive || summary->is_active || callee->is_kernel) return false;
    return optimizer->level ? callee->inlining != IR_INLINE_NEVER : callee->inlining == IR_INLINE_ALWAYS;
}

uint64_t opt_inst_size(const IrFunction *function, const IrInst *inst) {
    int64_t constant;
    bool is_division = ir_op_divides(inst->op);
    if ((is_division || inst->op == IR_OFFSET) && opt_is_constant(function, inst->operands[1], &constant))
        return is_division ? 4 : 0;
    return ir_ops[inst->op].cost;
}

uint64_t opt_expanded_size(const Optimizer *optimizer, const IrFunction *function, const IrInst *inst) {
    if (inst->op == IR_CALL && opt_can_inline(optimizer, inst->detail))
        return optimizer->summaries[inst->detail].expanded_size;
    return opt_inst_size(function, inst);
}

// A caller cannot see accesses to the function's own slots, nor loads of what never changes.
static unsigned outward_effects(const IrModule *module, const IrFunction *function, const IrInst *inst) {
    unsigned effects = ir_effects(module, inst);
    if (inst->op != IR_LOAD && inst->op != IR_STORE) return effects;
    if (opt_is_in_slot(function, inst) || (inst->op == IR_LOAD && opt_never_changes(module, function, inst)))
        return effects & IR_EFFECT_OTHER;
    return effects;
}

void opt_summarize(Optimizer *optimizer, IrFunction *function) {
    Summary *summary = &optimizer->summaries[function->id];
    unsigned effects = 0;
    summary->size = summary->expanded_size = 0;
    summary->is_simplified = true;
    opt_for_each_value (value, function) {
        const IrInst *inst = ir_inst(function, value);
        summary->size += opt_inst_size(function, inst);
        summary->expanded_size =
            opt_saturating_sum(summary->expanded_size, opt_expanded_size(optimizer, function, inst));
        summary->has_calls |= inst->op == IR_CALL || inst->op == IR_CALL_POINTER;
        if (!ir_op_is(inst->op, IR_PURE)) effects |= outward_effects(optimizer->module, function, inst);
    }
    bool ends = false;
    ir_for_each_block (block, function) ends |= ir_terminator(function, block)->op == IR_RETURN;
    if (optimizer->level && !function->is_kernel)
        function->effects = (uint8_t)(ends ? effects : effects | IR_EFFECT_OTHER);
}

static void keep_function(Optimizer *optimizer, IrFunctionId id, bool by_address) {
    optimizer->summaries[id].is_needed = true;
    optimizer->module->functions.items[id]->is_address_taken |= by_address;
}

static void keep_global(Optimizer *optimizer, IrGlobalId id) {
    IrGlobal *global = optimizer->module->globals.items[id];
    if (!global->is_dropped) return;
    context_check_stack(optimizer->context, global->location);
    global->is_dropped = false;
    array_for_each (relocation, &global->relocations) {
        if (relocation->global)
            keep_global(optimizer, relocation->global);
        else
            keep_function(optimizer, relocation->function, true);
    }
}

void opt_keep_references(Optimizer *optimizer, const IrFunction *function) {
    opt_for_each_value (value, function) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_GLOBAL) keep_global(optimizer, inst->detail);
        if (inst->op == IR_CALL || inst->op == IR_FUNCTION)
            keep_function(optimizer, inst->detail, inst->op == IR_FUNCTION);
    }
}

void opt_keep_visible(Optimizer *optimizer) {
    const IrModule *module = optimizer->module;
    for (IrFunctionId id = 1; id < module->functions.count; id++) {
        IrFunction *function = module->functions.items[id];
        function->is_address_taken = false;
        optimizer->summaries[id].is_needed =
            ir_is_defined(function) && (function->is_kernel || function->linkage != IR_LINKAGE_INTERNAL);
    }
    for (IrGlobalId id = 1; id < module->globals.count; id++) module->globals.items[id]->is_dropped = true;
    for (IrGlobalId id = 1; id < module->globals.count; id++) {
        const IrGlobal *global = module->globals.items[id];
        if (global->linkage != IR_LINKAGE_INTERNAL && !global->is_external && global->space != IR_SPACE_SHARED)
            keep_global(optimizer, id);
    }
}
