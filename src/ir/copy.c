// Copying instructions, and joining the edges between blocks.
#include "ir/copy.h"
#include "ir/fold.h"

static Arena *scratch(const IrCopier *copier) { return &copier->builder->module->context->scratch; }

IrBuilder *ir_copy_builder(IrModule *module, IrFunction *function) {
    IrBuilder *builder = ir_builder_start(module, function);
    builder->draft->in_order = true;
    return builder;
}

static IrValue copy_floating(IrCopier *copier, const IrInst *inst, const IrValue *arguments, IrValue *slots) {
    IrBuilder *builder = copier->builder;
    if (inst->op == IR_PARAMETER && copier->is_inlined) return arguments[inst->detail];
    if (inst->op != IR_SLOT) return draft_number(builder, inst);
    if (slots && slots[inst->detail]) return slots[inst->detail];
    return ir_new_slot(builder, copier->source->slots.items[inst->detail]);
}

void ir_copy_start(IrCopier *copier, const IrValue *arguments, IrValue *slots) {
    static const IrCopyHooks no_hooks = {0};
    const IrFunction *source = copier->source;
    Arena *arena = scratch(copier);
    if (!copier->hooks) copier->hooks = &no_hooks;
    copier->mark = arena_mark(arena);
    copier->is_inlined = arguments;
    copier->values = arena_allocate(arena, source->insts.count * sizeof(IrValue));
    copier->waiting = arena_new_array(arena, uint32_t, source->blocks.count);
    array_extend(arena, &copier->edges, 1);
    array_reserve(arena, &copier->arguments, 8);
    array_reserve(arena, &copier->operands, 8);
    ir_for_each_inst (value, source, 0)
        copier->values[value] = copy_floating(copier, ir_inst(source, value), arguments, slots);
}

IrSiteId ir_copy_site(IrCopier *copier, IrSiteId site) {
    IrModule *module = copier->builder->module;
    if (!copier->sites.to) return site;
    if (!site || site == copier->sites.from) return copier->sites.to;
    context_check_stack(module->context, 0);
    IrSite moved = module->sites.items[site];
    moved.parent = ir_copy_site(copier, moved.parent);
    return ir_add_site(module, moved);
}

void ir_copy_locate(IrCopier *copier, const IrInst *inst) {
    copier->builder->location = inst->location ? inst->location : copier->call_location;
    copier->builder->site = copier->sites.to ? ir_copy_site(copier, inst->site) : inst->site;
}

IrValue *ir_copy_operands(IrCopier *copier, const IrInst *inst) {
    IrList operands = ir_operands(copier->source, inst);
    array_reserve(scratch(copier), &copier->operands, operands.count);
    for (uint32_t i = 0; i < operands.count; i++) copier->operands.items[i] = ir_copy_value(copier, operands.items[i]);
    return copier->operands.items;
}

IrValue ir_copy_plainly(IrCopier *copier, IrValue value) {
    const IrInst *inst = ir_inst(copier->source, value);
    return ir_emit(copier->builder, *inst, ir_copy_operands(copier, inst), ir_operands(copier->source, inst).count);
}

void ir_copy_inst(IrCopier *copier, IrValue value) {
    ir_copy_locate(copier, ir_inst(copier->source, value));
    if (!copier->hooks->inst || !copier->hooks->inst(copier, value))
        ir_copy_define(copier, value, ir_copy_plainly(copier, value));
}

static void note_edge(IrCopier *copier, IrBlockId target, uint32_t arguments) {
    if (!copier->builder->block) return;
    array_push(scratch(copier), &copier->edges,
               (IrCopyEdge){copier->builder->block, target, arguments, copier->waiting[target]});
    copier->waiting[target] = copier->edges.count - 1;
    copier->builder->block = 0;
}

void ir_copy_edge_with(IrCopier *copier, IrBlockId target, const IrValue *arguments, uint32_t count) {
    note_edge(copier, target, copier->arguments.count);
    array_append(scratch(copier), &copier->arguments, arguments, count);
}

void ir_copy_edge(IrCopier *copier, IrBlockId block, IrBlockId target) {
    const IrFunction *source = copier->source;
    uint32_t start = copier->arguments.count, index = ir_predecessor_index(source, target, block);
    ir_for_each_phi (phi, source, target) {
        IrValue argument = ir_copy_value(copier, ir_operands(source, ir_inst(source, phi)).items[index]);
        array_push(scratch(copier), &copier->arguments, argument);
    }
    note_edge(copier, target, start);
}

// The value that `count` edges bring to the current block. Pointers into one space meet in that space.
static IrValue join_values(IrBuilder *builder, IrValue *incoming, uint32_t count) {
    IrValue only = 0;
    bool differ = false;
    unsigned spaces = 0;
    for (uint32_t i = 0; i < count; i++) {
        const IrInst *inst = ir_built(builder, incoming[i]);
        if (inst->op == IR_UNDEFINED) continue;
        differ |= only && only != incoming[i];
        only = incoming[i];
        spaces |= 1U << (inst->op == IR_TO_GENERIC ? inst->space : IR_SPACE_GENERIC);
    }
    if (!only) return incoming[0];
    if (!differ && draft_dominates(builder, ir_built(builder, only)->block, builder->block)) return only;
    IrSpace space = bits_is_power_of_two(spaces) ? (IrSpace)bits_log2(spaces) : IR_SPACE_GENERIC;
    IrType type = space ? ir_address_type(space) : ir_type_of(builder, only);
    IrValue phi = draft_add_phi(builder, builder->block, type, count);
    uint64_t possible_bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        IrValue operand = incoming[i];
        if (space)
            operand = ir_built(builder, operand)->count ? ir_built(builder, operand)->operands[0]
                                                        : ir_undefined(builder, type);
        draft_operands(builder, phi)[i] = operand;
        possible_bits |= fold_possible_bits(builder, operand);
    }
    builder->draft->values.items[phi].possible_bits = possible_bits;
    return ir_to_generic(builder, space, phi);
}

// Continues where the edges to `target` meet, and returns where in `arguments` the `count` values that they bring are.
static uint32_t join_edges(IrCopier *copier, IrBlockId target, uint32_t count) {
    IrBuilder *builder = copier->builder;
    const IrCopyEdge *edges = copier->edges.items;
    uint32_t latest = copier->waiting[target], edge_count = 0;
    copier->waiting[target] = 0;
    if (!edges[latest].next) {
        draft_resume(builder, edges[latest].from);
        return edges[latest].arguments;
    }
    IrBlockId block = ir_new_block(builder);
    for (uint32_t edge = latest; edge; edge = edges[edge].next, edge_count++) {
        builder->block = edges[edge].from;
        ir_jump(builder, block);
    }
    ir_enter_block(builder, block);
    array_reserve(scratch(copier), &copier->operands, edge_count);
    uint32_t start = copier->arguments.count;
    for (uint32_t i = 0; i < count; i++) {
        IrValue *incoming = copier->operands.items;
        for (uint32_t edge = latest; edge; edge = edges[edge].next)
            *incoming++ = copier->arguments.items[edges[edge].arguments + i];
        array_push(scratch(copier), &copier->arguments, join_values(builder, copier->operands.items, edge_count));
    }
    return start;
}

bool ir_copy_arrive(IrCopier *copier, IrBlockId block) {
    if (!copier->waiting[block]) return false;
    IrValue first = ir_block(copier->source, block)->first;
    uint32_t count = 0;
    ir_for_each_phi (phi, copier->source, block) count++;
    ir_copy_locate(copier, ir_inst(copier->source, first));
    uint32_t start = join_edges(copier, block, count);
    for (uint32_t i = 0; i < count; i++) ir_copy_define(copier, first + i, copier->arguments.items[start + i]);
    return true;
}

static void copy_fork(IrCopier *copier, IrBlockId block, IrBlockId first_way) {
    IrList successors = ir_successors(copier->source, block);
    for (uint32_t i = 0; i < successors.count; i++) {
        copier->builder->block = first_way + i;
        ir_copy_edge_with(copier, successors.items[i], NULL, 0);
    }
}

static void copy_branch(IrCopier *copier, IrBlockId block, const IrInst *inst) {
    IrValue condition = ir_copy_value(copier, inst->operands[0]);
    int outcome = draft_outcome(copier->builder, condition);
    if (outcome >= 0)
        ir_copy_edge(copier, block, ir_successors(copier->source, block).items[!outcome]);
    else
        copy_fork(copier, block, draft_fork_branch(copier->builder, condition, inst->flags));
}

static void copy_switch(IrCopier *copier, IrBlockId block, const IrInst *inst) {
    IrList successors = ir_successors(copier->source, block);
    IrValue value = ir_copy_value(copier, inst->operands[0]);
    uint32_t count;
    uint64_t constant;
    const IrCase *cases = ir_switch_cases(copier->source, inst, &count);
    if (fold_constant(copier->builder, value, &constant))
        ir_copy_edge(copier, block, successors.items[draft_find_case(cases, count, constant)]);
    else
        copy_fork(copier, block, draft_fork_switch(copier->builder, value, cases, count, successors.count));
}

void ir_copy_terminator(IrCopier *copier, IrBlockId block) {
    const IrInst *inst = ir_terminator(copier->source, block);
    switch (inst->op) {
    case IR_JUMP: ir_copy_edge(copier, block, ir_successors(copier->source, block).items[0]); break;
    case IR_BRANCH: copy_branch(copier, block, inst); break;
    case IR_SWITCH: copy_switch(copier, block, inst); break;
    case IR_RETURN:
        ir_copy_edge_with(copier, 0, ir_copy_operands(copier, inst), ir_operands(copier->source, inst).count);
        break;
    default: ir_stop(copier->builder, (IrOp)inst->op);
    }
}

// A call that never returns ends the block early.
static void copy_block(IrCopier *copier, IrBlockId block) {
    const IrBuilder *builder = copier->builder;
    if (copier->schedule) {
        for (uint32_t i = copier->schedule_starts[block]; i < copier->schedule_starts[block + 1]; i++)
            ir_copy_inst(copier, copier->schedule[i]);
    } else {
        const IrBlock *range = ir_block(copier->source, block);
        for (IrValue value = range->first; value + 1 < range->end && builder->block; value++)
            if (ir_inst(copier->source, value)->op != IR_PHI) ir_copy_inst(copier, value);
    }
    if (!builder->block) return;
    ir_copy_locate(copier, ir_terminator(copier->source, block));
    if (!copier->hooks->terminator || !copier->hooks->terminator(copier, block)) ir_copy_terminator(copier, block);
}

void ir_copy_blocks(IrCopier *copier, IrBlockId first, IrBlockId end) {
    const IrFunction *source = copier->source;
    Context *context = copier->builder->module->context;
    context_check_stack(context, copier->builder->location);
    copy_block(copier, first);
    for (IrBlockId block = first + 1; block < end; block++) {
        bool is_reached = ir_copy_arrive(copier, block);
        IrLoopId loop = ir_block(source, block)->loop;
        context->work++;
        if (ir_loop(source, loop)->header != block) {
            if (is_reached) copy_block(copier, block);
            continue;
        }
        if (is_reached && !(copier->hooks->loop && copier->hooks->loop(copier, loop)))
            ir_copy_loop(copier, loop, ir_loop(source, loop)->hint);
        block = ir_loop(source, loop)->end - 1;
    }
}

// All returns meet in one block, which lets the threads of a warp come together before they leave.
void ir_copy_body(IrCopier *copier, IrValue *results) {
    uint32_t count = copier->source->signature.result_count;
    ir_copy_blocks(copier, 1, copier->source->blocks.count);
    if (copier->waiting[0]) {
        uint32_t start = join_edges(copier, 0, count);
        if (!copier->is_inlined)
            ir_return(copier->builder, copier->arguments.items + start, count);
        else if (count)
            memcpy(results, copier->arguments.items + start, count * sizeof(IrValue));
    }
    arena_release(scratch(copier), copier->mark);
}

void ir_copy_function(IrModule *module, IrFunction *function, const IrCopyHooks *hooks, void *state) {
    IrCopier copier = {ir_copy_builder(module, function), function, hooks, state};
    ir_copy_start(&copier, NULL, NULL);
    ir_copy_body(&copier, NULL);
    ir_builder_finish(copier.builder);
}
