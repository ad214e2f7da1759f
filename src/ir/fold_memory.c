// Folding of addresses and accesses. Conversions to generic move outwards through address arithmetic until an access
// absorbs them, which is most of address-space inference; constant offsets move outwards too, so that an address is
// `offset(base, constant)` wherever it can be.
#include "ir/fold.h"

static IrValue fold_offset(IrBuilder *builder, const IrInst *inst) {
    IrValue pointer = inst->operands[0], distance = inst->operands[1], base;
    IrInst left = fold_definition(builder, pointer);
    uint64_t constant;
    if (fold_equals(builder, distance, 0)) return pointer;
    if (left.op == IR_CONSTANT) return ir_binary(builder, IR_ADD, distance, pointer);
    if (left.op == IR_TO_GENERIC) {
        IrValue narrow = ir_resize(builder, ir_address_type(left.space), distance, true);
        return ir_to_generic(builder, (IrSpace)left.space, ir_binary(builder, IR_OFFSET, left.operands[0], narrow));
    }
    if (!fold_match(builder, pointer, IR_OFFSET, &base, &constant)) return 0;
    if (ir_is_constant(builder, distance))
        return ir_binary(builder, IR_OFFSET, base, ir_binary(builder, IR_ADD, left.operands[1], distance));
    return ir_binary(builder, IR_OFFSET, ir_binary(builder, IR_OFFSET, base, distance), left.operands[1]);
}

IrValue fold_address(IrBuilder *builder, IrInst *inst) {
    if (inst->op == IR_OFFSET) return fold_offset(builder, inst);
    IrInst source = fold_definition(builder, inst->operands[0]);
    if (inst->op == IR_TO_GENERIC) return 0;
    if (inst->op == IR_IS_IN_SPACE) {
        IrSpace known = source.op == IR_TO_GENERIC ? source.space : inst->mode;
        return known && known != IR_SPACE_PARAMETER ? ir_constant(builder, IR_I1, known == inst->space) : 0;
    }
    if (inst->space == IR_SPACE_GLOBAL && source.op != IR_TO_GENERIC) return inst->operands[0];
    return source.op == IR_TO_GENERIC && source.space == inst->space ? source.operands[0] : 0;
}

// The first relocation that ends after `offset`.
static const IrRelocation *find_relocation(const IrGlobal *global, uint64_t offset) {
    uint32_t low = 0, high = global->relocations.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (global->relocations.items[middle].offset + 8 <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < global->relocations.count ? &global->relocations.items[low] : NULL;
}

static IrValue relocated_address(IrBuilder *builder, const IrRelocation *relocation) {
    if (!relocation->global) return relocation->addend ? 0 : ir_function_address(builder, relocation->function);
    IrValue address = ir_global_address(builder, relocation->global);
    address = ir_binary_constant(builder, IR_OFFSET, address, (uint64_t)relocation->addend);
    if (!relocation->is_generic) return ir_resize(builder, IR_I64, address, false);
    return ir_to_generic(builder, (IrSpace)builder->module->globals.items[relocation->global]->space, address);
}

IrValue fold_constant_load(IrBuilder *builder, IrType type, IrValue address) {
    uint64_t offset, bits = 0, size = ir_type_size(type);
    if (!fold_match(builder, address, IR_OFFSET, &address, &offset)) offset = 0;
    const IrInst *base = ir_built(builder, address);
    if (base->op != IR_GLOBAL) return 0;
    const IrGlobal *global = builder->module->globals.items[base->detail];
    if (!global->is_read_only || global->is_external || offset > global->size || size > global->size - offset) return 0;
    const IrRelocation *relocation = find_relocation(global, offset);
    if (relocation && relocation->offset < offset + size)
        return relocation->offset == offset && type == IR_I64 ? relocated_address(builder, relocation) : 0;
    if (global->bytes) memcpy(&bits, global->bytes + offset, size);
    return ir_constant(builder, type, bits);
}

// Moves an access through a generic pointer into the pointer's own space, and returns the space.
static IrSpace specialize(const IrBuilder *builder, IrValue *address, IrSpace space, IrOp op, bool writes) {
    const IrInst *pointer = ir_built(builder, *address);
    if (space == IR_SPACE_GLOBAL && pointer->op == IR_TO_GENERIC && pointer->space == space)
        *address = pointer->operands[0];
    if (space != IR_SPACE_GENERIC || pointer->op != IR_TO_GENERIC) return space;
    bool is_fixed = pointer->space == IR_SPACE_CONSTANT || pointer->space == IR_SPACE_PARAMETER;
    if ((writes && is_fixed) || (op == IR_ATOMIC && pointer->space == IR_SPACE_LOCAL)) return space;
    *address = pointer->operands[0];
    return (IrSpace)pointer->space;
}

IrValue fold_access(IrBuilder *builder, IrInst *inst) {
    IrValue *operands = (IrValue *)ir_operands(&builder->body, inst).items;
    inst->space = specialize(builder, &operands[0], (IrSpace)inst->space, (IrOp)inst->op, inst->op != IR_LOAD);
    if (inst->op == IR_COPY_MEMORY)
        inst->mode = (uint8_t)specialize(builder, &operands[1], (IrSpace)inst->mode, IR_LOAD, false);
    if (inst->order || (inst->flags & IR_VOLATILE)) return 0;
    switch (inst->op) {
    case IR_LOAD:
        if (inst->type == IR_TUPLE) return 0;
        return fold_constant_load(builder, (IrType)inst->type, operands[0]);
    case IR_STORE:
        if (inst->count == 2 && ir_built(builder, operands[1])->op == IR_UNDEFINED) inst->op = IR_NOP;
        return 0;
    case IR_COPY_MEMORY:
    case IR_FILL_MEMORY: {
        bool is_onto_itself = inst->op == IR_COPY_MEMORY && operands[0] == operands[1] && inst->mode == inst->space;
        if (is_onto_itself || fold_equals(builder, operands[2], 0)) inst->op = IR_NOP;
        return 0;
    }
    default: return 0;
    }
}
