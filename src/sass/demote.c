// There are seven predicate registers, and a call may change them all. A linear scan over the predicates' intervals
// picks the ones that do not fit, those that end last first. Each of these then lives in a general register, and is
// tested again where it is used; long-lived ones share a register, a bit each. Allocation never has to spill a
// predicate afterwards.
#include "sass/passes.h"

enum {
    PREDICATES = 7,
    CROWDED_RESIDENTS = 4, // how many stay once there are too many, so that the tests of the others can be scheduled
    KEPT_TESTS = 2,
    LONG_LIFE = 48,
    MANY_PREDICATES = 256,
};

typedef struct {
    uint32_t start, end;
    SassValue web; // a phi and its sources stay or go together
    bool is_in_phi, is_demoted;
    uint32_t home; // an index into `homes`
    uint32_t bit;
} Interval;

// A register of bits, as of some instruction. Setting another bit makes a new one.
typedef struct {
    SassOperand reg;
    const SassBlock *block;
    uint32_t next;
} Home;

typedef struct {
    SassValue value, test;
} KeptTest;

typedef struct {
    SassFunction *function;
    uint32_t *numbers; // by value: an index into `intervals`
    Array(Interval) intervals;
    uint32_t *block_ends;
    IndexArray active;
    bool has_demoted;

    const SassBlock *block;
    Array(Home) homes;
    uint32_t open_home, open_bits;
    KeptTest kept[PREDICATES];
    uint32_t kept_count;
    SassInstArray rewritten;
} Demoter;

static bool is_predicate(const SassOperand *operand) { return operand->kind == SASS_PREDICATE && operand->value; }

static Interval *interval_of(Demoter *demoter, SassValue value) {
    if (!demoter->numbers[value]) {
        demoter->numbers[value] = demoter->intervals.count;
        array_push(demoter->function->arena, &demoter->intervals, {.web = value});
    }
    return &demoter->intervals.items[demoter->numbers[value]];
}

static Interval *web_of(Demoter *demoter, SassValue value) {
    Interval *interval = interval_of(demoter, value);
    while (interval_of(demoter, interval->web) != interval) {
        interval->web = interval_of(demoter, interval->web)->web;
        interval = interval_of(demoter, interval->web);
    }
    return interval;
}

static void extend(Demoter *demoter, SassValue value, const SassBlock *user, uint32_t position) {
    uint32_t home = demoter->function->values.items[value].block;
    for (const SassLoop *loop = user->loop; loop && loop->first > home; loop = loop->parent)
        position = demoter->block_ends[loop->last];
    Interval *interval = interval_of(demoter, value);
    interval->end = MAX(interval->end, position);
}

static void note_phi(Demoter *demoter, const SassBlock *block, const SassInst *phi) {
    interval_of(demoter, phi->operands[0].value)->is_in_phi = true;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        SassValue source = phi->operands[1 + i].value;
        if (!source) continue;
        extend(demoter, source, block->predecessors.items[i], demoter->block_ends[block->predecessors.items[i]->index]);
        interval_of(demoter, source)->is_in_phi = true;
        SassValue root = web_of(demoter, phi->operands[0].value)->web;
        web_of(demoter, source)->web = root;
    }
}

// A value that is live at the end of a block ends at the position after its terminator.
static void find_intervals(Demoter *demoter) {
    SassFunction *function = demoter->function;
    uint32_t position = 0;
    array_for_each (block, &function->blocks)
        demoter->block_ends[(*block)->index] = position += (*block)->insts.count + 1;
    position = 0;
    array_for_each (block, &function->blocks) {
        array_for_each (each, &(*block)->insts) {
            const SassInst *inst = *each;
            position++;
            sass_for_each_result (result, inst)
                if (is_predicate(result)) interval_of(demoter, result->value)->start = position;
            if (inst->op == SASS_PHI && is_predicate(inst->operands))
                note_phi(demoter, *block, inst);
            else
                sass_for_each_source (source, inst)
                    if (is_predicate(source)) extend(demoter, source->value, *block, position);
        }
        position++;
    }
}

static bool is_demoted(Demoter *demoter, SassValue value) { return web_of(demoter, value)->is_demoted; }

// Keeps the residents that are live at `position`, and gives the index of the one that ends last.
static uint32_t expire(Demoter *demoter, uint32_t position) {
    uint32_t kept = 0, last = 0, last_end = 0;
    array_for_each (value, &demoter->active) {
        uint32_t end = interval_of(demoter, *value)->end;
        if (end < position || is_demoted(demoter, *value)) continue;
        if (end >= last_end) {
            last = kept;
            last_end = end;
        }
        demoter->active.items[kept++] = *value;
    }
    demoter->active.count = kept;
    return last;
}

// How many predicates an instruction needs beside the residents.
static unsigned count_transients(Demoter *demoter, const SassInst *inst) {
    unsigned count = 0;
    sass_for_each_result (result, inst) count += is_predicate(result);
    if (inst->op == SASS_PHI) return count;
    sass_for_each_source (source, inst) count += is_predicate(source) && is_demoted(demoter, source->value);
    return count;
}

static bool touches_predicates(const SassInst *inst) {
    sass_for_each_operand (operand, inst)
        if (is_predicate(operand)) return true;
    return sass_is_call(inst);
}

static void admit_results(Demoter *demoter, const SassInst *inst) {
    sass_for_each_result (result, inst)
        if (is_predicate(result)) array_push(demoter->function->arena, &demoter->active, result->value);
}

static void choose_demoted(Demoter *demoter) {
    uint32_t position = 0;
    array_for_each (block, &demoter->function->blocks) {
        array_for_each (inst, &(*block)->insts) {
            position++;
            if (!touches_predicates(*inst)) continue;
            uint32_t room = sass_is_call(*inst) ? 0 : PREDICATES, last = expire(demoter, position);
            while (demoter->active.count && demoter->active.count + count_transients(demoter, *inst) > room) {
                web_of(demoter, demoter->active.items[last])->is_demoted = demoter->has_demoted = true;
                room = MIN(room, CROWDED_RESIDENTS + 1);
                last = expire(demoter, position);
            }
            admit_results(demoter, *inst);
        }
        position++;
    }
}

static SassOperand new_register(Demoter *demoter) { return sass_new_values(demoter->function, SASS_REGISTER, 1); }

// The register of a predicate that has one to itself.
static SassOperand own_home(Demoter *demoter, SassValue value) {
    Interval *interval = interval_of(demoter, value);
    if (!interval->home) {
        interval->home = demoter->homes.count;
        interval->bit = 1;
        array_push(demoter->function->arena, &demoter->homes, {new_register(demoter), demoter->block});
    }
    return demoter->homes.items[interval->home].reg;
}

static void add(Demoter *demoter, const SassForm *form, SourceLocation location) {
    array_push(demoter->function->arena, &demoter->rewritten, sass_build(demoter->function, form, location));
}

static void save(Demoter *demoter, SassOperand test, SourceLocation location) {
    Interval *interval = interval_of(demoter, test.value);
    bool shares = !interval->is_in_phi && interval->end > interval->start + LONG_LIFE;
    const SassBlock *open = demoter->homes.items[demoter->open_home].block;
    if (!shares || !open || demoter->open_bits == 32 || open->loop != demoter->block->loop ||
        !sass_dominates(open, demoter->block)) {
        add(demoter,
            &(SassForm){SASS_SEL, .d = own_home(demoter, test.value), .a = sass_zero(), .b = sass_immediate(1),
                        .x = sass_negate(test)},
            location);
        if (!shares) return;
        demoter->open_home = interval->home;
        demoter->open_bits = 1;
        return;
    }
    SassOperand before = demoter->homes.items[demoter->open_home].reg, after = own_home(demoter, test.value);
    demoter->homes.items[demoter->open_home].next = interval->home;
    demoter->open_home = interval->home;
    interval->bit = 1U << demoter->open_bits++;
    add(demoter,
        &(SassForm){SASS_LOP3, SASS_TABLE(SASS_A | SASS_B), .d = after, .a = before, .b = sass_immediate(interval->bit),
                    .c = sass_zero(), .guard = test, .keep = before},
        location);
}

static void forget_tests(Demoter *demoter, uint32_t room) {
    if (demoter->kept_count <= room) return;
    memmove(demoter->kept, demoter->kept + demoter->kept_count - room, room * sizeof(KeptTest));
    demoter->kept_count = room;
}

// Reads the newest register that has the bit, so that the older ones can die.
static SassOperand test_home(Demoter *demoter, SassValue value, SourceLocation location) {
    const Interval *interval = interval_of(demoter, value);
    const Home *homes = demoter->homes.items, *home = &homes[interval->home];
    while (home->next && sass_dominates(homes[home->next].block, demoter->block)) home = &homes[home->next];
    SassOperand test = sass_new_values(demoter->function, SASS_PREDICATE, 1);
    add(demoter,
        &(SassForm){SASS_LOP3, SASS_TABLE(SASS_A & SASS_B), .d = sass_zero(), .p = test, .a = home->reg,
                    .b = sass_immediate(interval->bit), .c = sass_zero()},
        location);
    return test;
}

static SassValue restore(Demoter *demoter, SassValue value, SourceLocation location) {
    for (uint32_t i = 0; i < demoter->kept_count; i++)
        if (demoter->kept[i].value == value) return demoter->kept[i].test;
    SassValue test = test_home(demoter, value, location).value;
    demoter->kept[demoter->kept_count++] = (KeptTest){value, test};
    return test;
}

static void demote_phi(Demoter *demoter, SassInst *phi) {
    sass_for_each_operand (operand, phi) {
        SassSlot slot = operand->slot;
        *operand = operand->value ? own_home(demoter, operand->value) : sass_immediate(!operand->negate);
        operand->slot = slot;
    }
    demoter->function->values.items[phi->operands[0].value].definition = phi;
}

static void rewrite_inst(Demoter *demoter, SassInst *inst, uint32_t position) {
    expire(demoter, position);
    uint32_t taken = demoter->active.count + count_transients(demoter, inst);
    forget_tests(demoter, sass_is_call(inst) || taken > PREDICATES ? 0 : MIN(KEPT_TESTS, PREDICATES - taken));
    if (inst->op != SASS_PHI)
        sass_for_each_source (source, inst)
            if (is_predicate(source) && is_demoted(demoter, source->value))
                source->value = restore(demoter, source->value, inst->location);
    array_push(demoter->function->arena, &demoter->rewritten, inst);
    admit_results(demoter, inst);
    if (inst->op == SASS_PHI) {
        if (is_demoted(demoter, inst->operands[0].value)) demote_phi(demoter, inst);
        return;
    }
    sass_for_each_result (result, inst) {
        if (!is_predicate(result) || !is_demoted(demoter, result->value)) continue;
        save(demoter, *result, inst->location);
        demoter->kept[demoter->kept_count++] = (KeptTest){result->value, result->value};
    }
}

static void rewrite(Demoter *demoter) {
    SassFunction *function = demoter->function;
    uint32_t position = 0;
    demoter->active.count = 0;
    array_extend(function->arena, &demoter->homes, 1);
    array_for_each (block, &function->blocks) {
        demoter->rewritten = (SassInstArray){0};
        demoter->kept_count = 0;
        demoter->block = *block;
        array_for_each (inst, &(*block)->insts) {
            position++;
            if (touches_predicates(*inst))
                rewrite_inst(demoter, *inst, position);
            else
                array_push(function->arena, &demoter->rewritten, *inst);
        }
        (*block)->insts = demoter->rewritten;
        position++;
    }
}

// Logic on predicates that are long-lived anyway is done again for a use far from the first, so that it adds no others.
static void repeat_logic(SassFunction *function) {
    uint32_t count = function->values.count, position = 0;
    uint32_t *last_uses = arena_new_array(function->arena, uint32_t, count);
    array_for_each (block, &function->blocks) {
        SassInstArray written = {0};
        array_for_each (inst, &(*block)->insts) {
            position++;
            sass_for_each_operand (operand, *inst) {
                if (!is_predicate(operand) || (*inst)->op == SASS_PHI) continue;
                const SassInst *logic = function->values.items[operand->value].definition;
                if (!last_uses[operand->value]) last_uses[operand->value] = position;
                if (logic->op != SASS_PLOP3 || position - last_uses[operand->value] <= LONG_LIFE) continue;
                bool has_shared_inputs = true;
                sass_for_each_source (input, logic)
                    has_shared_inputs &= !input->value || function->values.items[input->value].uses > 2;
                if (!has_shared_inputs || logic->operand_count != 4) continue;
                SassForm form = sass_form_of(logic);
                form.p = sass_new_values(function, SASS_PREDICATE, 1);
                array_push(function->arena, &written, sass_build(function, &form, (*inst)->location));
                operand->value = form.p.value;
            }
            array_push(function->arena, &written, *inst);
        }
        (*block)->insts = written;
    }
    sass_remove_dead_code(function);
}

static Demoter plan(SassFunction *function) {
    Demoter demoter = {function, arena_new_array(function->arena, uint32_t, function->values.count),
                       .block_ends = arena_new_array(function->arena, uint32_t, function->blocks.count)};
    array_extend(function->arena, &demoter.intervals, 1);
    find_intervals(&demoter);
    function->context->work += demoter.block_ends[function->blocks.count - 1];
    if (demoter.intervals.count > 1) choose_demoted(&demoter);
    return demoter;
}

void sass_demote_predicates(SassFunction *function) {
    ArenaMark mark = arena_mark(function->arena);
    Demoter demoter = plan(function);
    if (!demoter.has_demoted) {
        arena_release(function->arena, mark);
        return;
    }
    if (demoter.intervals.count > MANY_PREDICATES) {
        repeat_logic(function);
        demoter = plan(function);
    }
    rewrite(&demoter);
    sass_remove_dead_code(function);
}
