// Promotion: a place in memory that a loop both reads and writes at a fixed address, as in c[i] += a[k], is carried in
// a register, if nothing else in the loop may write it. If nothing else may read it either, it is stored only once,
// after the loop. Each loop looks at a bounded number of accesses.
#include "opt/alias.h"
#include "opt/counter.h"

enum { MOST_ACCESSES = 256, MOST_PLACES = 16 };

typedef struct {
    IrValue store; // the first in the loop
    bool is_stored_late;
    IrVariable variable;
} Place;

typedef struct {
    Place places[MOST_PLACES];
    unsigned count;
} Promotion;

typedef struct {
    const IrModule *module;
    const IrFunction *function;
    IrValue accesses[MOST_ACCESSES]; // all that has an effect
    unsigned count;
    IrBlockId first_exit, last_exit, latch;
} Survey;

static bool is_same_place(const IrFunction *function, const IrInst *store, const IrInst *other) {
    if (!opt_is_single_access(other)) return false;
    Access a = opt_access(function, store), b = opt_access(function, other);
    return a.base == b.base && a.offset == b.offset && a.space == b.space &&
           opt_moved_type(function, other) == opt_moved_type(function, store);
}

// Outside the loop, since a constant offset is left beside its access.
static IrValue copy_address(IrCopier *copier, const IrInst *store) {
    Access access = opt_access(copier->source, store);
    return ir_binary_constant(copier->builder, IR_OFFSET, ir_copy_value(copier, access.base), (uint64_t)access.offset);
}

static bool survey_loop(Survey *self, IrLoopId id) {
    const IrFunction *function = self->function;
    const IrLoop *loop = ir_loop(function, id);
    self->latch = loop->end - 1;
    if (!ir_is_innermost(function, id)) return false;
    opt_for_each_in_loop (value, function, loop) {
        const IrInst *inst = ir_inst(function, value);
        uint32_t stay;
        if (inst->op == IR_SWITCH || opt_is_exit_test(function, loop, inst->block, &stay)) {
            self->first_exit = self->first_exit ? self->first_exit : inst->block;
            self->last_exit = inst->block;
        }
        if (!ir_effects(self->module, inst)) continue;
        if (self->count == MOST_ACCESSES) return false;
        self->accesses[self->count++] = value;
    }
    return true;
}

static bool surely_runs(const Survey *self, const IrInst *inst) {
    return inst->block <= self->first_exit && ir_dominates(self->function, inst->block, self->latch);
}

static bool may_touch(const Survey *self, const IrInst *store, const IrInst *other) {
    const IrFunction *function = self->function;
    if (other->op == IR_LOAD && opt_is_plain_access(other) && opt_never_changes(self->module, function, other))
        return false;
    if (!opt_is_single_access(other)) return other->op != IR_SHUFFLE && other->op != IR_VOTE;
    return opt_may_alias(self->module, function, &function->signature, opt_access(function, store),
                         opt_access(function, other));
}

// Whether the store is the first to its place, and the loop is sure to access that.
static bool is_candidate(const Survey *self, const IrInst *store, bool *is_loaded, bool *is_surely_stored) {
    bool is_accessible = false;
    for (unsigned i = 0; i < self->count; i++) {
        const IrInst *other = ir_inst(self->function, self->accesses[i]);
        if (!is_same_place(self->function, store, other)) continue;
        if (other->op == IR_STORE && other < store) return false;
        *is_loaded |= other->op == IR_LOAD;
        is_accessible |= surely_runs(self, other);
        *is_surely_stored |= other->op == IR_STORE && surely_runs(self, other);
    }
    return is_accessible;
}

static bool judge_place(const Survey *self, Place *place) {
    const IrInst *store = ir_inst(self->function, place->store);
    bool is_loaded = false, is_surely_stored = false, is_seen = false;
    if (!is_candidate(self, store, &is_loaded, &is_surely_stored)) return false;
    for (unsigned i = 0; i < self->count; i++) {
        const IrInst *other = ir_inst(self->function, self->accesses[i]);
        if (is_same_place(self->function, store, other) || !may_touch(self, store, other)) continue;
        if (opt_written_spaces(self->module, other) & opt_spaces_of(store->space)) return false;
        is_seen = true;
    }
    place->is_stored_late = is_surely_stored && !is_seen && self->first_exit == self->last_exit &&
                            ir_terminator(self->function, self->last_exit)->op == IR_BRANCH;
    return is_loaded || place->is_stored_late;
}

static Promotion find_places(const IrModule *module, const IrFunction *function, IrLoopId id, IrBlockId *exit) {
    Survey survey = {module, function};
    Promotion found = {0};
    if (!survey_loop(&survey, id)) return found;
    for (unsigned i = 0; i < survey.count && found.count < MOST_PLACES; i++) {
        const IrInst *inst = ir_inst(function, survey.accesses[i]);
        Place place = {survey.accesses[i]};
        if (inst->op == IR_STORE && opt_is_single_access(inst) &&
            ir_inst(function, opt_access(function, inst).base)->block < ir_loop(function, id)->header &&
            judge_place(&survey, &place))
            found.places[found.count++] = place;
    }
    *exit = survey.last_exit;
    return found;
}

static bool promote_inst(IrCopier *copier, IrValue value) {
    const Promotion *self = copier->state;
    const IrInst *inst = ir_inst(copier->source, value);
    for (const Place *place = self->places; place < self->places + self->count; place++) {
        if (!is_same_place(copier->source, ir_inst(copier->source, place->store), inst)) continue;
        if (inst->op == IR_LOAD)
            ir_copy_define(copier, value, ir_get(copier->builder, place->variable));
        else
            ir_set(copier->builder, place->variable, ir_copy_value(copier, inst->operands[1]));
        return inst->op == IR_LOAD || place->is_stored_late;
    }
    return false;
}

static void store_after_loop(IrCopier *copier, const Place *place, const IrLoop *loop, IrBlockId test) {
    const IrInst *store = ir_inst(copier->source, place->store);
    uint32_t stay;
    opt_is_exit_test(copier->source, loop, test, &stay);
    IrBlockId exit = ir_successors(copier->source, test).items[!stay];
    if (!ir_copy_arrive(copier, exit)) return;
    ir_copy_locate(copier, store);
    IR_EMIT(copier->builder, *store, copy_address(copier, store), ir_get(copier->builder, place->variable));
    ir_copy_edge_with(copier, exit, NULL, 0);
}

static bool promote_in_loop(IrCopier *copier, IrLoopId id) {
    IrBuilder *builder = copier->builder;
    const IrLoop *loop = ir_loop(copier->source, id);
    IrBlockId test;
    Promotion *self = copier->state, found = find_places(builder->module, copier->source, id, &test);
    for (Place *place = found.places; place < found.places + found.count; place++) {
        const IrInst *store = ir_inst(copier->source, place->store);
        IrType type = opt_moved_type(copier->source, store);
        IrValue address = copy_address(copier, store);
        place->variable = ir_new_variable(builder, type);
        ir_copy_locate(copier, store);
        ir_set(builder, place->variable,
               ir_load(builder, type, (IrSpace)store->space, address, 1U << store->align_log2, 0));
    }
    *self = found;
    ir_copy_loop(copier, id, loop->hint);
    self->count = 0;
    for (const Place *place = found.places; place < found.places + found.count; place++)
        if (place->is_stored_late) store_after_loop(copier, place, loop, test);
    return true;
}

bool opt_promote(Optimizer *optimizer, IrFunction *function) {
    static const IrCopyHooks hooks = {.inst = promote_inst, .loop = promote_in_loop};
    for (IrLoopId id = 1; id < function->loops.count; id++) {
        IrBlockId test;
        if (!find_places(optimizer->module, function, id, &test).count) continue;
        ir_copy_function(optimizer->module, function, &hooks, &(Promotion){0});
        return true;
    }
    return false;
}
