// Plans a function before it is written. One backward sweep matches the patterns that PTX has one instruction for, and
// finds each value's last use, so that values folded into all their users are left out. Then phis are given registers
// and places for their copies. ptxas removes most moves itself; the plan spares it the blocks that would hold them.
#include "ptx/write/writer.h"

static bool is_symbol(const PtxWriter *writer, const IrInst *inst, unsigned space) {
    if (inst->op == IR_GLOBAL) return writer->module->globals.items[inst->detail]->space == space;
    if (inst->op == IR_SLOT) return space == IR_SPACE_LOCAL;
    return inst->op == IR_PARAMETER && writer->function->signature.parameters[inst->detail].passing == IR_PASS_BYTES;
}

PtxAddress ptx_match_address(const PtxWriter *writer, const IrInst *access) {
    PtxAddress address = {.base = ir_operands(writer->function, access).items[0]};
    const IrInst *base = ptx_inst(writer, address.base);
    if (base->op == IR_OFFSET || base->op == IR_ADD) {
        const IrInst *step = ptx_inst(writer, base->operands[1]);
        if (step->op == IR_CONSTANT && ir_constant_signed(step) == (int32_t)ir_constant_signed(step))
            address = (PtxAddress){base->operands[0], (int32_t)ir_constant_signed(step)};
    }
    address.is_symbol = is_symbol(writer, ptx_inst(writer, address.base), access->space);
    return address;
}

static bool extends_word(const PtxWriter *writer, const IrInst *inst) {
    return (inst->op == IR_SIGN_EXTEND || inst->op == IR_ZERO_EXTEND) &&
           ptx_inst(writer, inst->operands[0])->type == IR_I32;
}

static bool match_wide_product(const PtxWriter *writer, const IrInst *inst, PtxProduct *product) {
    const IrInst *left = ptx_inst(writer, inst->operands[0]), *right = ptx_inst(writer, inst->operands[1]);
    if (inst->type != IR_I64 || !extends_word(writer, left)) return false;
    *product = (PtxProduct){.a = left->operands[0], .is_wide = true, .is_signed = left->op == IR_SIGN_EXTEND};
    if (right->op != IR_CONSTANT) {
        product->b = right->operands[0];
        return inst->op == IR_MUL && right->op == left->op && extends_word(writer, right);
    }
    uint64_t bits = ir_constant_bits(right);
    if (inst->op == IR_SHL && bits > 30) return false;
    product->constant = (int64_t)(inst->op == IR_SHL ? 1U << bits : bits);
    return product->constant ==
           (product->is_signed ? (int64_t)(int32_t)product->constant : (uint32_t)product->constant);
}

bool ptx_match_product(const PtxWriter *writer, const IrInst *inst, PtxProduct *product) {
    if (inst->op == IR_MUL || inst->op == IR_SHL) return match_wide_product(writer, inst, product);
    if ((inst->op != IR_ADD && inst->op != IR_OFFSET) || inst->type != IR_I32) return false;
    for (int side = 0; side < 2; side++) {
        const IrInst *factors = ptx_inst(writer, inst->operands[side]);
        if (factors->op != IR_MUL || factors->block != inst->block ||
            writer->function->use_counts.items[inst->operands[side]] != 1)
            continue;
        *product = (PtxProduct){factors->operands[0], factors->operands[1], inst->operands[!side], .is_signed = true};
        return true;
    }
    return false;
}

IrValue ptx_match_stored(const PtxWriter *writer, const IrInst *store) {
    const IrInst *value = ptx_inst(writer, store->operands[1]);
    return value->op == IR_TRUNCATE ? value->operands[0] : store->operands[1];
}

IrValue ptx_match_condition(const PtxWriter *writer, const IrInst *branch, bool *is_negated) {
    const IrInst *condition = ptx_inst(writer, branch->operands[0]);
    const IrInst *mask = condition->op == IR_XOR ? ptx_inst(writer, condition->operands[1]) : NULL;
    *is_negated = mask && mask->op == IR_CONSTANT && ir_constant_bits(mask);
    return *is_negated ? condition->operands[0] : branch->operands[0];
}

// A plain move counts as one tie and no text.
uint32_t ptx_match_ties(const PtxWriter *writer, const IrInst *assembly, const char **rest) {
    const IrAssembly *entry = &writer->module->assemblies.items[assembly->detail];
    const char *text = *rest = name_text(writer->context, entry->text);
    if (!strcmp(text, "%0, %1") && !strncmp(name_text(writer->context, entry->mnemonic), "mov.", 4) &&
        assembly->type == ptx_inst(writer, assembly->operands[0])->type) {
        *rest = "";
        return 1;
    }
    while (!strncmp(*rest, "%=", 2)) *rest += 2;
    return (uint32_t)(*rest - text) / 2;
}

static void note_use(PtxWriter *writer, IrValue value, IrValue position) {
    writer->values[value].last_use = MAX(writer->values[value].last_use, position);
}

static void note_operands(PtxWriter *writer, IrValue value) {
    const IrInst *inst = ptx_inst(writer, value);
    IrList operands = ir_operands(writer->function, inst);
    PtxProduct product;
    bool is_negated;
    uint32_t first = 0;
    if (inst->op == IR_LOAD || inst->op == IR_STORE || inst->op == IR_ATOMIC) {
        PtxAddress address = ptx_match_address(writer, inst);
        if (!address.is_symbol) note_use(writer, address.base, value);
        first = 1;
        if (inst->op == IR_STORE && operands.count == 2) {
            note_use(writer, ptx_match_stored(writer, inst), value);
            return;
        }
    } else if (inst->op == IR_BRANCH) {
        note_use(writer, ptx_match_condition(writer, inst, &is_negated), value);
        return;
    } else if (ptx_match_product(writer, inst, &product)) {
        note_use(writer, product.a, value);
        note_use(writer, product.b, value);
        note_use(writer, product.addend, value);
        return;
    }
    for (uint32_t i = first; i < operands.count; i++) note_use(writer, operands.items[i], value);
}

// A narrow load whose one user extends it loads into that user's register.
static void fold_extension(PtxWriter *writer, IrValue value) {
    const IrInst *inst = ptx_inst(writer, value);
    if (inst->op != IR_SIGN_EXTEND && inst->op != IR_ZERO_EXTEND) return;
    const IrInst *load = ptx_inst(writer, inst->operands[0]);
    if (load->op == IR_LOAD && load->type <= IR_I16 && writer->function->use_counts.items[inst->operands[0]] == 1)
        writer->values[inst->operands[0]].home = value;
}

static void find_last_uses(PtxWriter *writer) {
    const IrFunction *function = writer->function;
    ir_for_each_block (block, function) {
        IrList predecessors = ir_predecessors(function, block);
        ir_for_each_phi (phi, function, block) {
            IrList operands = ir_operands(function, ir_inst(function, phi));
            for (uint32_t i = 0; i < operands.count; i++)
                note_use(writer, operands.items[i], ir_block(function, predecessors.items[i])->end - 1);
        }
    }
    for (IrValue value = function->insts.count - 1; value; value--) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_PHI || (ir_op_is(inst->op, IR_PURE) && !writer->values[value].last_use)) continue;
        note_operands(writer, value);
        fold_extension(writer, value);
    }
}

static bool has_phis(const IrFunction *function, IrBlockId block) {
    return ir_inst(function, ir_block(function, block)->first)->op == IR_PHI;
}

// The block that an empty one leads to, or 0.
static IrBlockId forwarded_to(const IrFunction *function, IrBlockId block) {
    bool is_empty = ir_inst(function, ir_block(function, block)->first)->op == IR_JUMP;
    return is_empty ? ir_successors(function, block).items[0] : 0;
}

// Copies may move above a branch if that puts them in no further loop, and the other way needs no old value from
// their registers. On a forward edge it never does. On a back edge, shadows see to it if the other way leaves the loop.
static bool can_copy_early(const IrFunction *function, IrBlockId block, IrBlockId target, IrBlockId other) {
    IrLoopId loop = ir_block(function, block)->loop;
    if (loop && !ir_loop_contains(ir_loop(function, loop), target)) return false;
    return target > block || !ir_loop_contains(ir_loop(function, ir_block(function, target)->loop), other);
}

static void skip_empty_successors(PtxWriter *writer, IrBlockId block) {
    const IrFunction *function = writer->function;
    IrList successors = ir_successors(function, block);
    bool is_branch = ir_terminator(function, block)->op == IR_BRANCH;
    IrBlockId copied_to = 0;
    for (uint32_t i = 0; i < successors.count; i++) {
        IrBlockId target = forwarded_to(function, successors.items[i]);
        if (!target) continue;
        if (has_phis(function, target)) {
            if (!is_branch || target == copied_to || !can_copy_early(function, block, target, successors.items[!i]))
                continue;
            copied_to = target;
        }
        writer->blocks[successors.items[i]].is_skipped = true;
    }
}

// The block at whose end the copies for the edge from `predecessor` are made.
static IrBlockId copying_block(const PtxWriter *writer, IrBlockId predecessor) {
    return writer->blocks[predecessor].is_skipped ? ir_predecessors(writer->function, predecessor).items[0]
                                                  : predecessor;
}

bool ptx_can_share_register(const PtxWriter *writer, IrValue value) {
    const IrInst *inst = ptx_inst(writer, value);
    if (inst->op == IR_PHI || inst->op == IR_RESULT || inst->op == IR_ASSEMBLY || ir_op_is(inst->op, IR_FLOATING))
        return false;
    bool is_extension = inst->op == IR_SIGN_EXTEND || inst->op == IR_ZERO_EXTEND;
    return !writer->values[value].home && !(is_extension && writer->values[inst->operands[0]].home == value);
}

static void plan_phi(PtxWriter *writer, IrBlockId block, IrValue phi) {
    const IrFunction *function = writer->function;
    IrList operands = ir_operands(function, ir_inst(function, phi)), predecessors = ir_predecessors(function, block);
    PtxValuePlan *plan = &writer->values[phi];
    for (uint32_t i = operands.count; i--;) { // a back edge comes last, and settles first whether there is a shadow
        IrValue value = operands.items[i];
        IrBlockId from = copying_block(writer, predecessors.items[i]), defined_in = ir_inst(function, value)->block;
        bool is_back_edge = predecessors.items[i] >= block;
        if (is_back_edge && plan->last_use >= ir_block(function, from)->end - 1)
            plan->shadow = ptx_new_virtual(writer, ir_inst(function, phi)->type);
        if (plan->shadow || !ptx_can_share_register(writer, value)) continue;
        if (is_back_edge
                ? plan->last_use <= value && ir_block(function, defined_in)->loop == ir_block(function, block)->loop
                : defined_in == from && function->use_counts.items[value] == 1)
            writer->values[value].home = phi;
    }
}

// The phi of a loop's header in whose register the value leaves that loop for `block`, or 0.
static IrValue carrier_of(const PtxWriter *writer, IrValue value, IrBlockId block) {
    const IrFunction *function = writer->function;
    IrValue home = ptx_home(writer, value);
    IrBlockId header = ir_inst(function, home)->block;
    if (ir_inst(function, home)->op != IR_PHI || header >= block || !ir_is_loop_header(function, header)) return 0;
    return ir_loop_contains(ir_loop(function, ir_block(function, header)->loop), block) ? 0 : home;
}

// After a loop that may be skipped, a phi has either the last value that the loop carried or the first. It takes over
// the carrier's register, since ptxas does not join the two by itself, and spills far more with both.
static bool continue_carrier(PtxWriter *writer, IrBlockId block, IrValue phi) {
    const IrFunction *function = writer->function;
    IrList operands = ir_operands(function, ir_inst(function, phi)), predecessors = ir_predecessors(function, block);
    IrValue carrier = 0;
    for (uint32_t i = 0; i < operands.count && !carrier; i++) carrier = carrier_of(writer, operands.items[i], block);
    if (!carrier) return false;
    const IrInst *carried = ir_inst(function, carrier);
    for (uint32_t i = 0; i < operands.count; i++) {
        bool skips_loop = copying_block(writer, predecessors.items[i]) < carried->block;
        if (skips_loop ? operands.items[i] != ir_operands(function, carried).items[0]
                       : ptx_home(writer, operands.items[i]) != carrier)
            return false;
    }
    writer->values[phi].home = carrier;
    return true;
}

void ptx_plan_function(PtxWriter *writer) {
    const IrFunction *function = writer->function;
    writer->values = arena_new_array(&writer->context->scratch, PtxValuePlan, function->insts.count);
    writer->blocks = arena_new_array(&writer->context->scratch, PtxBlockPlan, function->blocks.count);
    find_last_uses(writer);
    ir_for_each_block (block, function) {
        if (ir_successors(function, block).count > 1) skip_empty_successors(writer, block);
    }
    ptx_plan_accumulators(writer);
    ir_for_each_block (block, function) {
        ir_for_each_phi (phi, function, block) {
            if (!writer->values[phi].home && !continue_carrier(writer, block, phi)) plan_phi(writer, block, phi);
        }
    }
    writer->context->work += function->insts.count;
}
