// Copying loops. A header's phis are made before their second operands are known, so what can be said of them, their
// address space and their known bits, is read from the source beforehand.
#include "ir/copy.h"
#include "ir/fold.h"

enum { SPACE_SEARCH_STEPS = 48 };

typedef struct {
    IrCopier *copier;
    const IrLoop *loop;
    IrSpace space;
    IrValue seen[SPACE_SEARCH_STEPS];
    unsigned seen_count;
} SpaceSearch;

static bool copy_is_in_space(const SpaceSearch *search, IrValue value) {
    IrValue copy = search->copier->values[value];
    const IrInst *inst = ir_built(search->copier->builder, copy);
    return inst->op == IR_TO_GENERIC && inst->space == search->space;
}

// Whether a generic pointer of the source points into the space on every trip.
static bool stays_in_space(SpaceSearch *search, IrValue value) {
    const IrFunction *source = search->copier->source;
    const IrInst *inst = ir_inst(source, value);
    if (inst->block < search->loop->header) return copy_is_in_space(search, value);
    for (unsigned i = 0; i < search->seen_count; i++)
        if (search->seen[i] == value) return true;
    if (search->seen_count == SPACE_SEARCH_STEPS) return false;
    search->seen[search->seen_count++] = value;
    switch (inst->op) {
    case IR_TO_GENERIC: return inst->space == search->space;
    case IR_OFFSET: return stays_in_space(search, inst->operands[0]);
    case IR_SELECT: return stays_in_space(search, inst->operands[1]) && stays_in_space(search, inst->operands[2]);
    case IR_PHI:
        if (inst->block == search->loop->header)
            return copy_is_in_space(search, value) && stays_in_space(search, inst->operands[1]);
        ir_for_each_operand (operand, source, inst)
            if (!stays_in_space(search, *operand)) return false;
        return true;
    default: return false;
    }
}

static IrSpace carried_space(IrCopier *copier, const IrLoop *loop, IrValue value) {
    const IrInst *initial = ir_built(copier->builder, copier->values[value]);
    if (initial->op != IR_TO_GENERIC) return IR_SPACE_GENERIC;
    SpaceSearch search = {copier, loop, (IrSpace)initial->space};
    return stays_in_space(&search, value) ? search.space : IR_SPACE_GENERIC;
}

// A counter keeps the alignment that its start and its step share, and stays non-negative if it only grows.
static uint64_t counter_bits(IrCopier *copier, const IrLoop *loop, IrValue value, IrValue initial, uint32_t trips) {
    IrBuilder *builder = copier->builder;
    const IrInst *phi = ir_inst(copier->source, value);
    if (phi->op != IR_PHI) return UINT64_MAX;
    const IrInst *next = ir_inst(copier->source, phi->operands[1]);
    if ((next->op != IR_ADD && next->op != IR_OFFSET) || next->operands[0] != value) return UINT64_MAX;
    IrValue step =
        ir_inst(copier->source, next->operands[1])->block < loop->header ? copier->values[next->operands[1]] : 0;
    if (!step) return UINT64_MAX;
    unsigned step_zeros = bits_trailing_zeros(fold_possible_bits(builder, step)) + bits_trailing_zeros(trips);
    uint64_t bits = ~bits_mask(MIN(step_zeros, bits_trailing_zeros(fold_possible_bits(builder, initial))));
    if ((next->flags & IR_NO_SIGNED_WRAP) && fold_is_non_negative(builder, initial) &&
        fold_is_non_negative(builder, step))
        bits &= ~fold_sign_bit(phi->type);
    return bits;
}

IrOpenLoop ir_copy_open_loop(IrCopier *copier, IrLoopId id, IrLoopHint hint, bool carries_whole_header,
                             uint32_t trips) {
    IrBuilder *builder = copier->builder;
    const IrFunction *source = copier->source;
    const IrLoop *loop = ir_loop(source, id);
    const IrBlock *header = ir_block(source, loop->header);
    IrOpenLoop open = {header->first, header->first, NULL, ir_new_block(builder), builder->draft->open_header};
    while (open.end + 1 < header->end && (carries_whole_header || ir_inst(source, open.end)->op == IR_PHI)) open.end++;
    open.phis = arena_new_array(builder->draft->arena, IrValue, open.end - open.first);
    for (IrValue value = open.first; value < open.end; value++) {
        if (ir_inst(source, value)->type == IR_VOID || ir_inst(source, value)->type == IR_TUPLE) continue;
        IrSpace space = carried_space(copier, loop, value);
        IrValue initial = ir_to_space(builder, space, copier->values[value]);
        IrValue phi = open.phis[value - open.first] =
            draft_add_phi(builder, open.header, ir_type_of(builder, initial), 2);
        ir_built(builder, phi)->operands[0] = initial;
        ir_built(builder, phi)->space = space; // until the loop is closed
        builder->draft->values.items[phi].possible_bits &= counter_bits(copier, loop, value, initial, trips);
    }
    hint.site = ir_copy_site(copier, hint.site);
    ir_hint_loop(builder, open.header, hint);
    ir_enter_block(builder, open.header);
    builder->draft->open_header = open.header;
    for (IrValue value = open.first; value < open.end; value++) {
        IrValue phi = open.phis[value - open.first];
        if (phi) ir_copy_define(copier, value, ir_to_generic(builder, (IrSpace)ir_built(builder, phi)->space, phi));
    }
    return open;
}

void ir_copy_close_loop(IrCopier *copier, const IrOpenLoop *open) {
    IrBuilder *builder = copier->builder;
    for (IrValue value = open->first; value < open->end; value++) {
        IrValue phi = open->phis[value - open->first];
        if (!phi) continue;
        IrValue initial = draft_resolve(builder, ir_built(builder, phi)->operands[0]), next = phi;
        if (builder->block)
            next = draft_resolve(builder,
                                 ir_to_space(builder, (IrSpace)ir_built(builder, phi)->space, copier->values[value]));
        ir_built(builder, phi)->operands[1] = next;
        ir_built(builder, phi)->space = 0;
        if (next == phi || next == initial) draft_replace(builder, phi, initial);
    }
    ir_jump(builder, open->header);
    builder->draft->open_header = open->outer_header;
}

void ir_copy_close_after_trip(IrCopier *copier, IrLoopId loop, const IrOpenLoop *open) {
    size_t size = (open->end - open->first) * sizeof(IrValue);
    IrValue *current = arena_copy(copier->builder->draft->arena, copier->values + open->first, size);
    ir_copy_arrive(copier, ir_loop(copier->source, loop)->header);
    ir_copy_close_loop(copier, open);
    memcpy(copier->values + open->first, current, size);
}

void ir_copy_loop(IrCopier *copier, IrLoopId id, IrLoopHint hint) {
    const IrLoop *loop = ir_loop(copier->source, id);
    IrOpenLoop open = ir_copy_open_loop(copier, id, hint, false, 1);
    ir_copy_blocks(copier, loop->header, loop->end);
    ir_copy_close_after_trip(copier, id, &open);
}

// A phi uses an operand at the end of the predecessor that brings it.
static void find_last_uses(IrCopier *copier) {
    const IrFunction *source = copier->source;
    Arena *arena = &copier->builder->module->context->scratch;
    copier->last_uses = arena_new_array(arena, IrBlockId, source->insts.count);
    for (IrValue value = ir_block(source, 1)->first; value < source->insts.count; value++) {
        const IrInst *inst = ir_inst(source, value);
        IrList operands = ir_operands(source, inst);
        for (uint32_t i = 0; i < operands.count; i++) {
            IrBlockId block = inst->op == IR_PHI ? ir_predecessors(source, inst->block).items[i] : inst->block;
            copier->last_uses[operands.items[i]] = MAX(copier->last_uses[operands.items[i]], block);
        }
    }
}

bool ir_copy_leaves_loop(IrCopier *copier, const IrLoop *loop, IrValue value) {
    if (!copier->last_uses) find_last_uses(copier);
    return copier->last_uses[value] >= loop->end;
}

IndexArray ir_copy_header_values(IrCopier *copier, const IrLoop *loop, bool for_next_trip) {
    const IrFunction *source = copier->source;
    IndexArray values = {0};
    ir_for_each_phi (phi, source, loop->header)
        array_push(copier->builder->draft->arena, &values,
                   ir_copy_value(copier, for_next_trip ? ir_inst(source, phi)->operands[1] : phi));
    return values;
}

// A copy may have another type than its source, so a variable is made only when it is first set.
#define UNTYPED_VARIABLE UINT32_MAX

void ir_copy_set_variable(IrCopier *copier, IrValue value) {
    IrVariable *variable = &copier->variables[value];
    if (*variable == UNTYPED_VARIABLE)
        *variable = ir_new_variable(copier->builder, ir_type_of(copier->builder, copier->values[value]));
    ir_set(copier->builder, *variable, copier->values[value]);
}

void ir_copy_through_variables(IrCopier *copier, IrBlockId first, IrBlockId end) {
    const IrFunction *source = copier->source;
    if (!copier->last_uses) find_last_uses(copier);
    if (!copier->variables)
        copier->variables =
            arena_new_array(&copier->builder->module->context->scratch, IrVariable, source->insts.count);
    for (IrValue value = ir_block(source, first)->first; value < ir_block(source, end - 1)->end; value++)
        if (copier->last_uses[value] >= end && !copier->variables[value]) copier->variables[value] = UNTYPED_VARIABLE;
}

uint32_t ir_copy_begin_repeats(IrCopier *copier, IrLoopId id) {
    const IrLoop *loop = ir_loop(copier->source, id);
    ir_copy_through_variables(copier, loop->header, loop->end);
    ir_for_each_phi (phi, copier->source, loop->header) ir_copy_define(copier, phi, copier->values[phi]);
    return copier->edges.count;
}

// If only the last copy can leave, its values are the ones to use afterwards.
void ir_copy_end_repeats(IrCopier *copier, IrLoopId id, uint32_t first_copy, uint32_t last_copy) {
    const IrFunction *source = copier->source;
    const IrLoop *loop = ir_loop(source, id);
    while (first_copy < last_copy && ir_loop_contains(loop, copier->edges.items[first_copy].target)) first_copy++;
    if (first_copy == last_copy) return;
    for (IrValue value = ir_block(source, loop->header)->first; value < ir_block(source, loop->end - 1)->end; value++)
        if (ir_copy_leaves_loop(copier, loop, value)) copier->values[value] = 0;
}

IrSiteMove ir_copy_enter_loop_site(IrCopier *copier, const IrLoop *loop, uint32_t copies) {
    IrModule *module = copier->builder->module;
    IrSiteMove outer = copier->sites;
    if (module->context->options->explain) {
        IrSite site = {ir_copy_site(copier, loop->hint.site), loop->hint.location, .copies = copies};
        copier->sites = (IrSiteMove){loop->hint.site, ir_add_site(module, site)};
    }
    return outer;
}
