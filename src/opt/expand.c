// Expansion: replaces what had to stay whole while the program was being simplified, namely divisions, copies and
// fills, and brings addresses to the form base + constant. That uncovers more redundant loads, so they are sought once
// more.
#include "opt/memory.h"

typedef struct {
    unsigned level;
    MemoryTracker memory;
    uint8_t *loop_writes;
    Map quotients; // the operands of each division
} Expander;

static uint64_t division_key(const IrInst *inst) {
    bool is_signed = inst->op == IR_SDIV || inst->op == IR_SREM;
    return map_pair_key(inst->operands[0] << 1 | is_signed, inst->operands[1]);
}

// A remainder comes from the quotient where that is cheap or is wanted anyway.
static IrValue expand_division(IrCopier *copier, Expander *self, const IrInst *inst) {
    IrBuilder *builder = copier->builder;
    IrValue dividend = ir_copy_value(copier, inst->operands[0]), divisor = ir_copy_value(copier, inst->operands[1]);
    uint64_t *shared = map_slot(builder->draft->arena, &self->quotients, division_key(inst));
    bool is_remainder = inst->op == IR_SREM || inst->op == IR_UREM;
    if (is_remainder && !*shared && !ir_is_constant(builder, divisor))
        return opt_divide(builder, (IrOp)inst->op, dividend, divisor);
    IrValue quotient = *shared > 1 ? (IrValue)(*shared >> 1) : 0;
    if (!quotient || !draft_dominates(builder, ir_built(builder, quotient)->block, builder->block))
        quotient =
            opt_divide(builder, inst->op == IR_SDIV || inst->op == IR_SREM ? IR_SDIV : IR_UDIV, dividend, divisor);
    *shared = (uint64_t)quotient << 1;
    return is_remainder ? ir_binary(builder, IR_SUB, dividend, ir_binary(builder, IR_MUL, quotient, divisor))
                        : quotient;
}

// An access that stays text gets the space of its address in its mnemonic.
static IrValue name_space(IrCopier *copier, const IrInst *inst) {
    IrBuilder *builder = copier->builder;
    Context *context = builder->module->context;
    IrAssembly assembly = builder->module->assemblies.items[inst->detail];
    if (!assembly.lacks_space) return 0;
    IrValue *inputs = ir_copy_operands(copier, inst);
    IrInst address = *ir_built(builder, inputs[0]);
    if (address.op != IR_TO_GENERIC || (address.space != IR_SPACE_SHARED && address.space != IR_SPACE_GLOBAL)) return 0;
    const char *mnemonic = name_text(context, assembly.mnemonic);
    const char *type = strrchr(mnemonic, '.'), *space = address.space == IR_SPACE_SHARED ? "shared" : "global";
    assembly.mnemonic = name_from_string(
        context, arena_format(&context->arena, "%.*s.%s%s", (int)(type - mnemonic), mnemonic, space, type));
    assembly.lacks_space = false;
    inputs[0] = address.operands[0];
    return ir_assembly(builder, ir_add_assembly(builder->module, assembly), inst->flags, inputs,
                       ir_operands(copier->source, inst).count);
}

static bool expand_inst(IrCopier *copier, IrValue value) {
    Expander *self = copier->state;
    const IrInst *inst = ir_inst(copier->source, value);
    if (inst->op == IR_COPY_MEMORY || inst->op == IR_FILL_MEMORY) {
        opt_expand_block_access(copier->builder, inst, ir_copy_operands(copier, inst));
        return true;
    }
    if (!self->level) return false;
    IrValue copy = ir_op_divides(inst->op) ? expand_division(copier, self, inst) : opt_reassociate(copier, inst);
    if (inst->op == IR_OFFSET) copy = opt_split_offset(copier, inst);
    if (inst->op == IR_ASSEMBLY) copy = name_space(copier, inst);
    if (inst->op == IR_LOAD) copy = opt_track_memory(&self->memory, copier->builder, ir_copy_plainly(copier, value));
    if (copy) ir_copy_define(copier, value, copy);
    return copy;
}

static bool expand_terminator(IrCopier *copier, IrBlockId block) {
    const Expander *self = copier->state;
    return self->level && opt_convert_branches(copier, block);
}

static bool expand_loop(IrCopier *copier, IrLoopId loop) {
    Expander *self = copier->state;
    if (self->level) opt_forget_memory(&self->memory, copier->builder, self->loop_writes[loop]);
    return false;
}

bool opt_expand(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {expand_inst, expand_terminator, expand_loop};
    Expander self = {optimizer->level, .loop_writes = opt_loop_writes(optimizer->module, function)};
    for (uint32_t i = 1; self.level && i < function->slots.count; i++)
        if (function->slots.items[i].size % 16 == 0)
            function->slots.items[i].alignment = MAX(function->slots.items[i].alignment, 16);
    IrCopier copier = {ir_copy_builder(optimizer->module, function), function, &hooks, &self};
    opt_for_each_value (value, function) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_SDIV || inst->op == IR_UDIV)
            map_put(copier.builder->draft->arena, &self.quotients, division_key(inst), 1);
    }
    ir_copy_start(&copier, NULL, NULL);
    ir_copy_body(&copier, NULL);
    ir_builder_finish(copier.builder);
    return true;
}
