// Alias queries, each of bounded cost: accesses are apart if their spaces differ, if they have one base and disjoint
// offsets, or if a short walk leads from their addresses to different objects.
#include "opt/alias.h"

enum { ROOT_SEARCH_STEPS = 10 };
#define UNKNOWN_SIZE (INT64_MAX / 4)

Access opt_access(const IrFunction *function, const IrInst *inst) {
    IrList operands = ir_operands(function, inst);
    Access access = {operands.items[0], .space = (IrSpace)inst->space};
    const IrInst *address = ir_inst(function, access.base);
    if (address->op == IR_OFFSET && opt_is_constant(function, address->operands[1], &access.offset)) {
        access.base = address->operands[0];
        if (access.offset > UNKNOWN_SIZE || access.offset < -UNKNOWN_SIZE)
            access = (Access){operands.items[0], .space = access.space};
    }
    if (inst->op == IR_LOAD)
        access.size = inst->type == IR_TUPLE ? ir_type_size(inst->mode) * inst->detail : ir_type_size(inst->type);
    else if (inst->op == IR_STORE)
        access.size = (int64_t)ir_type_size(ir_inst(function, operands.items[1])->type) * (operands.count - 1);
    else if (!opt_is_constant(function, operands.items[2], &access.size) || (uint64_t)access.size > UNKNOWN_SIZE)
        access.size = UNKNOWN_SIZE;
    return access;
}

static bool steps_from_itself(const IrFunction *function, IrValue phi) {
    const IrInst *inst = ir_inst(function, phi);
    IrValue next = inst->count == 2 ? inst->operands[1] : 0;
    for (unsigned step = 0; step < ROOT_SEARCH_STEPS && ir_inst(function, next)->op == IR_OFFSET; step++)
        next = ir_inst(function, next)->operands[0];
    return next == phi;
}

// The value that names the object that an address points into, as far as can be told.
static const IrInst *find_root(const IrFunction *function, IrValue address) {
    for (unsigned step = 0; step < ROOT_SEARCH_STEPS; step++) {
        const IrInst *inst = ir_inst(function, address);
        bool derives = inst->op == IR_OFFSET || inst->op == IR_TO_GENERIC || inst->op == IR_TO_SPACE;
        if (!derives && !(inst->op == IR_PHI && steps_from_itself(function, address))) break;
        address = inst->operands[0];
    }
    return ir_inst(function, address);
}

static bool are_different_objects(const IrModule *module, const IrSignature *signature, const IrInst *a,
                                  const IrInst *b) {
    if (a == b || !ir_op_is(a->op, IR_FLOATING) || !ir_op_is(b->op, IR_FLOATING) || a->op == IR_CONSTANT ||
        b->op == IR_CONSTANT)
        return false;
    if (a->op == IR_SLOT || b->op == IR_SLOT) return true;
    if (a->op == IR_GLOBAL && b->op == IR_GLOBAL)
        return !module->globals.items[a->detail]->is_external || !module->globals.items[b->detail]->is_external;
    return (a->op == IR_PARAMETER && signature->parameters[a->detail].is_restrict) ||
           (b->op == IR_PARAMETER && signature->parameters[b->detail].is_restrict);
}

bool opt_may_alias(const IrModule *module, const IrFunction *function, const IrSignature *signature, Access a,
                   Access b) {
    if (a.space && b.space && a.space != b.space) return false;
    if (a.base == b.base) return a.offset < b.offset + b.size && b.offset < a.offset + a.size;
    return !are_different_objects(module, signature, find_root(function, a.base), find_root(function, b.base));
}

bool opt_is_in_slot(const IrFunction *function, const IrInst *access) {
    return find_root(function, ir_operands(function, access).items[0])->op == IR_SLOT;
}

bool opt_reads_known_bytes(const IrModule *module, const IrFunction *function, const IrInst *load) {
    const IrInst *root = find_root(function, load->operands[0]);
    return root->op == IR_GLOBAL && module->globals.items[root->detail]->is_read_only;
}

bool opt_never_changes(const IrModule *module, const IrFunction *function, const IrInst *load) {
    if (!opt_spaces_of(load->space) || (load->flags & IR_READ_ONLY)) return true;
    return load->space == IR_SPACE_GLOBAL && opt_reads_known_bytes(module, function, load);
}

bool opt_cannot_fault(const IrModule *module, const IrFunction *function, const IrInst *load) {
    Access access = opt_access(function, load);
    const IrInst *base = ir_inst(function, access.base);
    uint64_t size = 0;
    if (base->op == IR_SLOT) size = function->slots.items[base->detail].size;
    if (base->op == IR_GLOBAL) size = module->globals.items[base->detail]->size;
    if (base->op == IR_PARAMETER && access.space == IR_SPACE_PARAMETER)
        size = function->signature.parameters[base->detail].size;
    return opt_is_plain_access(load) && access.offset >= 0 && (uint64_t)(access.offset + access.size) <= size;
}

bool opt_is_simple_write(const IrInst *inst) {
    return (inst->op == IR_STORE || inst->op == IR_COPY_MEMORY || inst->op == IR_FILL_MEMORY) &&
           opt_is_plain_access(inst);
}

// Atomics and volatile accesses are how programs wait for other threads, so nothing shared is assumed across them.
unsigned opt_written_spaces(const IrModule *module, const IrInst *inst) {
    unsigned between_threads = 1 << IR_SPACE_GLOBAL | 1 << IR_SPACE_SHARED;
    if (ir_op_is(inst->op, IR_PURE)) return 0;
    if (opt_is_simple_write(inst)) return opt_spaces_of(inst->space);
    if (inst->op == IR_LOAD) return opt_is_plain_access(inst) ? 0 : between_threads;
    if (inst->op >= IR_STORE && inst->op <= IR_FILL_MEMORY) return between_threads | opt_spaces_of(inst->space);
    if (inst->op == IR_FENCE || inst->op == IR_BARRIER || inst->op == IR_WARP_BARRIER) return between_threads;
    return ir_effects(module, inst) & IR_EFFECT_WRITES ? OPT_WRITABLE_SPACES : 0;
}

uint8_t *opt_loop_writes(const IrModule *module, const IrFunction *function) {
    uint8_t *writes = arena_new_array(&module->context->scratch, uint8_t, function->loops.count);
    ir_for_each_block (block, function) {
        IrLoopId loop = ir_block(function, block)->loop;
        if (!loop) continue;
        ir_for_each_inst (value, function, block)
            writes[loop] |= (uint8_t)opt_written_spaces(module, ir_inst(function, value));
    }
    for (IrLoopId loop = function->loops.count - 1; loop; loop--)
        writes[ir_loop(function, loop)->parent] |= writes[loop];
    return writes;
}
