// Adding instructions to a draft: each is folded, then numbered if it depends on its operands alone, then appended.
#include "ir/fold.h"

IrBuilder *ir_builder_start(IrModule *module, IrFunction *function) {
    Arena *arena = &module->context->drafts;
    ArenaMark mark = arena_mark(arena);
    IrBuilder *builder = arena_new(arena, IrBuilder);
    IrDraft *draft = arena_new(arena, IrDraft);
    builder->module = module;
    builder->function = function;
    builder->location = function->location;
    builder->draft = draft;
    draft->arena = arena;
    draft->mark = mark;

    uint32_t expected = function->insts.count + function->insts.count / 4 + 96;
    array_reserve(arena, &builder->body.insts, expected);
    array_reserve(arena, &draft->values, expected);
    array_reserve(arena, &draft->blocks, function->blocks.count + 8);
    array_extend(arena, &builder->body.insts, 1);
    array_extend(arena, &draft->values, 1);
    array_extend(arena, &builder->body.slots, 1);
    array_extend(arena, &draft->variables, 1);
    array_extend(arena, &draft->blocks, DRAFT_LIMBO + 1);
    draft_set_dominator(builder, DRAFT_ENTRY, 0);
    builder->block = draft->last_active = DRAFT_ENTRY;
    return builder;
}

void draft_set_operands(IrBuilder *builder, IrInst *inst, const IrValue *operands, uint32_t count) {
    if (count <= (ir_op_is(inst->op, IR_DETAILED) ? 2U : 3U)) {
        inst->count = (uint8_t)count;
        inst->operands[0] = count > 0 ? operands[0] : 0;
        inst->operands[1] = count > 1 ? operands[1] : 0;
        if (!ir_op_is(inst->op, IR_DETAILED)) inst->operands[2] = count > 2 ? operands[2] : 0;
        return;
    }
    inst->count = IR_OPERAND_LIST;
    inst->list_start = builder->body.lists.count;
    inst->list_count = count;
    array_append(builder->draft->arena, &builder->body.lists, operands, count);
}

IrValue draft_append(IrBuilder *builder, const IrInst *inst, IrBlockId block) {
    IrDraft *draft = builder->draft;
    IrValue value = builder->body.insts.count;
    IrInst placed = *inst;
    placed.block = block;
    placed.location = block ? builder->location : 0;
    placed.site = block ? builder->site : 0;
    array_push(draft->arena, &builder->body.insts, placed);
    array_push(draft->arena, &draft->values, (DraftValue){draft_possible_bits(builder, &placed)});
    return value;
}

IrValue draft_add_phi(IrBuilder *builder, IrBlockId block, IrType type, uint32_t count) {
    IrInst phi = {.op = IR_PHI, .type = (uint8_t)type, .count = (uint8_t)count};
    if (count > 3) {
        phi.count = IR_OPERAND_LIST;
        phi.list_start = builder->body.lists.count;
        phi.list_count = count;
        array_extend(builder->draft->arena, &builder->body.lists, count);
    }
    return draft_append(builder, &phi, block);
}

void draft_replace(IrBuilder *builder, IrValue value, IrValue replacement) {
    IrInst *inst = ir_built(builder, value);
    *inst = (IrInst){.op = IR_COPY, .type = inst->type, .count = 1, .operands = {replacement}, .block = inst->block};
}

IrValue draft_resolve(const IrBuilder *builder, IrValue value) {
    IrValue end = value;
    while (ir_built(builder, end)->op == IR_COPY) end = ir_built(builder, end)->operands[0];
    while (value != end) {
        IrValue *next = &ir_built(builder, value)->operands[0];
        value = *next;
        *next = end;
    }
    return end;
}

IrValue ir_emit(IrBuilder *builder, IrInst inst, const IrValue *operands, uint32_t count) {
    builder->module->context->work++;
    draft_set_operands(builder, &inst, operands, count);
    IrValue folded = ir_fold(builder, &inst);
    if (folded) return folded;
    if (inst.op == IR_NOP) return 0;
    bool is_pure = ir_op_is(inst.op, IR_PURE) ||
                   ((inst.op == IR_CALL || inst.op == IR_ASSEMBLY) && !ir_effects(builder->module, &inst));
    if (is_pure && inst.type != IR_TUPLE) return draft_number(builder, &inst);
    return draft_append(builder, &inst, draft_current(builder));
}

static IrValue floating(IrBuilder *builder, IrOp op, IrType type, uint32_t detail) {
    IrInst inst = {.op = (uint8_t)op, .type = (uint8_t)type, .operands = {0, 0, detail}};
    return draft_number(builder, &inst);
}

IrValue ir_constant(IrBuilder *builder, IrType type, uint64_t bits) {
    bits = bits_truncate(bits, ir_type_bits(type));
    IrInst inst = {.op = IR_CONSTANT, .type = (uint8_t)type, .operands = {(uint32_t)bits, (uint32_t)(bits >> 32)}};
    return draft_number(builder, &inst);
}

IrValue ir_float_constant(IrBuilder *builder, IrType type, double value) {
    return ir_constant(builder, type, type == IR_F32 ? bits_from_float((float)value) : bits_from_double(value));
}

IrValue ir_undefined(IrBuilder *builder, IrType type) { return floating(builder, IR_UNDEFINED, type, 0); }

IrValue ir_parameter(IrBuilder *builder, uint32_t index) {
    const IrParameter *parameter = &builder->function->signature.parameters[index];
    return floating(builder, IR_PARAMETER, parameter->passing == IR_PASS_BYTES ? IR_I32 : parameter->type, index);
}

IrValue ir_global_address(IrBuilder *builder, IrGlobalId global) {
    return floating(builder, IR_GLOBAL, ir_address_type(builder->module->globals.items[global]->space), global);
}

IrValue ir_function_address(IrBuilder *builder, IrFunctionId function) {
    return floating(builder, IR_FUNCTION, IR_I64, function);
}

IrValue ir_new_slot(IrBuilder *builder, IrSlot slot) {
    slot.alignment = MAX(slot.alignment, 1);
    array_push(builder->draft->arena, &builder->body.slots, slot);
    return floating(builder, IR_SLOT, IR_I32, builder->body.slots.count - 1);
}
