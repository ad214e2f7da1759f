// Combining: where a value has one use, and one instruction can do the work of both, it replaces the user. This makes
// three-input sums, logic and bounds, multiply-adds, shifted adds, joined comparisons, saturating arithmetic, and
// guarded instructions in place of selections. One forward pass, so each result can be combined again with its own
// user.
#include "sass/passes.h"

enum { KNOWN_LOADS = 16, LOAD_REACH = 64 };

// A register that a MOV has lately given an immediate or constant.
typedef struct {
    const SassInst *move;
    uint32_t position; // of its last use
} Load;

typedef struct {
    SassFunction *function;
    const SassBlock *block;
    uint32_t position;
    Load loads[KNOWN_LOADS];
    SassInst *absorbed; // the last one that sole_definition gave
    bool has_dead_code;
} Combiner;

// The unguarded instruction, in this block, that defines a value which nothing else uses.
static SassInst *sole_definition(Combiner *combiner, SassOperand operand) {
    if (!sass_has_value(&operand)) return NULL;
    const SassValueInfo *info = &combiner->function->values.items[operand.value];
    if (info->uses != 1 || info->block != combiner->block->index) return NULL;
    SassInst *inst = combiner->absorbed = info->definition;
    if (inst->result_count != 1 || sass_is(inst, SASS_PINNED)) return NULL;
    return inst->operands[inst->operand_count - 1].slot < SASS_SLOT_GUARD ? inst : NULL;
}

// The operands of a sum, but for zeros. Immediates are added up.
typedef struct {
    SassOperand items[6];
    unsigned count, negated;
} Terms;

static void add_term(Terms *terms, SassOperand term, bool negate) {
    if (sass_is_zero(term)) return;
    if (negate) term = sass_negate(term);
    for (unsigned i = 0; i < terms->count && term.kind == SASS_IMMEDIATE; i++)
        if (sass_is_immediate(terms->items[i])) {
            terms->items[i] = sass_immediate(terms->items[i].value + term.value);
            return;
        }
    terms->negated += term.negate;
    terms->items[terms->count++] = term;
}

static bool merge_sums(SassForm *form, const SassForm *inner, bool negate, SassOperand other) {
    Terms terms = {0};
    add_term(&terms, inner->a, negate);
    add_term(&terms, inner->b, negate);
    add_term(&terms, inner->c, negate);
    add_term(&terms, other, false);
    if (terms.count > 3 || terms.negated > 1) return false;
    for (unsigned i = 0; i < 3; i++) form->slots[SASS_SLOT_A + i] = i < terms.count ? terms.items[i] : sass_zero();
    return true;
}

static bool merge_shift(SassForm *form, const SassForm *shift, bool negate, SassOperand other) {
    unsigned amount = shift->b.value;
    if (shift->b.kind != SASS_IMMEDIATE || amount > 31 || (negate && other.negate)) return false;
    SassForm sum = {SASS_LEA, .d = form->d, .a = shift->c, .b = other};
    if (shift->bits == SASS_SHIFT_U32) {
        sum.bits = SASS_LEA_SHIFT(amount);
        sum.a = negate ? sass_negate(shift->a) : shift->a;
    } else if (!negate && shift->bits == (SASS_RIGHT | SASS_HIGH | SASS_SHIFT_U32)) {
        sum.bits = SASS_HIGH | SASS_LEA_SHIFT(32 - amount);
        sum.c = sass_zero();
    } else if (!negate && shift->bits == (SASS_RIGHT | SASS_HIGH | SASS_SHIFT_S32)) {
        sum.bits = SASS_HIGH | SASS_SIGNED | SASS_LEA_SHIFT(32 - amount);
    } else {
        return false;
    }
    *form = sum;
    return true;
}

// The sum of `other` and what `inner` gives.
static bool merge_into_sum(SassForm *form, const SassForm *inner, bool negate, SassOperand other) {
    switch (inner->op) {
    case SASS_IADD3: return !inner->bits && merge_sums(form, inner, negate, other);
    case SASS_SHF: return merge_shift(form, inner, negate, other);
    case SASS_IMAD:
        if (inner->bits != SASS_SIGNED || !sass_is_zero(inner->c) || (negate && inner->b.kind != SASS_IMMEDIATE))
            return false;
        *form = (SassForm){
            SASS_IMAD, SASS_SIGNED, .d = form->d, .a = inner->a, .b = negate ? sass_negate(inner->b) : inner->b,
            .c = other};
        return true;
    case SASS_SEL: // a condition is counted by taking it as a carry
        if (negate || other.negate || !sass_is_zero(inner->a) || inner->b.kind != SASS_IMMEDIATE || inner->b.value != 1)
            return false;
        *form = (SassForm){SASS_IADD3,
                           SASS_EXTENDED,
                           .d = form->d,
                           .a = sass_zero(),
                           .b = other,
                           .c = sass_zero(),
                           .x = sass_negate(inner->x),
                           .y = sass_truth(false)};
        return true;
    default: return false;
    }
}

static bool combine_sum(Combiner *combiner, const SassInst *inst, SassForm *form) {
    if (inst->bits || inst->operand_count != 4 || !sass_is_zero(inst->operands[3])) return false;
    for (unsigned side = 0; side < 2; side++) {
        SassOperand term = inst->operands[1 + side];
        const SassInst *definition = sole_definition(combiner, term);
        if (!definition) continue;
        SassForm inner = sass_form_of(definition);
        *form = sass_form_of(inst);
        if (merge_into_sum(form, &inner, term.negate, inst->operands[2 - side]) && sass_arrange(form)) return true;
    }
    return false;
}

static bool is_plain_sum(const SassForm *sum, uint64_t halves) {
    if (halves) return sum->op == SASS_VIADD && sum->bits == halves;
    return sum->op == SASS_IADD3 && !sum->bits && sass_is_zero(sum->c) && !sum->a.negate && !sum->b.negate;
}

// A minimum or maximum of `other` and what `inner` gives.
static bool merge_into_bound(SassForm *form, const SassForm *inner, SassOperand other) {
    bool is_bound = inner->op == SASS_VIMNMX || inner->op == SASS_VIMNMX3 || inner->op == SASS_VIADDMNMX;
    bool is_alike = is_bound && inner->bits == (form->bits & ~SASS_RELU);
    if (is_alike && form->bits & SASS_SIGNED_BOUND && form->x.negate && sass_is_zero(other)) {
        SassOperand result = form->d;
        *form = *inner;
        form->bits |= SASS_RELU;
        form->d = result;
        return true;
    }
    bool is_same_bound = is_alike && inner->op == SASS_VIMNMX && inner->x.negate == form->x.negate;
    if (!is_same_bound && !is_plain_sum(inner, form->bits & SASS_HALVES)) return false;
    form->op = is_same_bound ? SASS_VIMNMX3 : SASS_VIADDMNMX;
    form->a = inner->a;
    form->b = inner->b;
    form->c = other;
    return true;
}

static bool combine_bound(Combiner *combiner, const SassInst *inst, SassForm *form) {
    for (unsigned side = 0; side < 2 && inst->operand_count == 4; side++) {
        const SassInst *definition = sole_definition(combiner, inst->operands[1 + side]);
        if (!definition) continue;
        SassForm inner = sass_form_of(definition);
        *form = sass_form_of(inst);
        if (merge_into_bound(form, &inner, inst->operands[2 - side]) && sass_arrange(form)) return true;
    }
    return false;
}

// The distinct inputs of a logic function.
typedef struct {
    SassOperand items[6];
    unsigned count;
} Inputs;

// Gives the operand's own truth table.
static unsigned add_input(Inputs *inputs, SassOperand operand) {
    static const uint8_t tables[6] = {SASS_A, SASS_B, SASS_C};
    unsigned flip = operand.negate ? 0xff : 0, i = 0;
    if (sass_is_zero(operand)) return 0;
    if (operand.kind == SASS_PREDICATE && !operand.value) return 0xff ^ flip;
    while (i < inputs->count && (inputs->items[i].kind != operand.kind || inputs->items[i].value != operand.value)) i++;
    operand.negate = false;
    if (i == inputs->count) inputs->items[inputs->count++] = operand;
    return tables[i] ^ flip;
}

static unsigned add_inputs(Inputs *inputs, const SassInst *inst, unsigned replaced, unsigned replacement) {
    unsigned tables[3];
    for (unsigned i = 0; i < 3; i++)
        tables[i] = i == replaced ? replacement : add_input(inputs, inst->operands[inst->result_count + i]);
    return sass_apply_table(sass_truth_table(inst->op, inst->bits), tables[0], tables[1], tables[2]) & 0xff;
}

static bool combine_logic(Combiner *combiner, const SassInst *inst, SassForm *form) {
    if (inst->operand_count != inst->result_count + 3U) return false;
    bool is_word = inst->op == SASS_LOP3;
    for (unsigned side = 0; side < 3; side++) {
        SassOperand operand = inst->operands[inst->result_count + side];
        const SassInst *inner = sole_definition(combiner, operand);
        if (!inner || inner->op != inst->op || inner->operand_count != 4) continue;
        Inputs inputs = {0};
        unsigned table =
            add_inputs(&inputs, inst, side, add_inputs(&inputs, inner, 3, 0) ^ (operand.negate ? 0xff : 0));
        if (inputs.count > 3) continue;
        *form = sass_form_of(inst);
        form->bits = is_word ? SASS_TABLE(table) : SASS_PREDICATE_TABLE(table);
        for (unsigned i = 0; i < 3; i++)
            form->slots[(is_word ? SASS_SLOT_A : SASS_SLOT_X) + i] = i < inputs.count ? inputs.items[i]
                                                                     : is_word        ? sass_zero()
                                                                                      : sass_truth(true);
        if (sass_arrange(form)) return true;
    }
    return false;
}

// Finds how `table`, a function of A and B, is a comparison's way of joining A, or its inverse, with B or its inverse.
static bool join_comparison(SassForm *form, unsigned table, SassOperand other) {
    bool can_invert = form->op != SASS_ISETP || !(form->bits & SASS_COMPARE_HIGH);
    for (unsigned choice = 0; choice < 12; choice++) {
        unsigned join = choice % 3, negates = choice / 3 % 2, inverts = choice / 6;
        unsigned a = inverts ? ~SASS_A : SASS_A, b = negates ? ~SASS_B : SASS_B;
        if (((join == 0 ? a & b : join == 1 ? a | b : a ^ b) & 0xff) != table || (inverts && !can_invert)) continue;
        form->bits |= SASS_AT(74, join);
        if (inverts) form->bits ^= SASS_CONDITION(form->op == SASS_ISETP ? 7 : 15);
        form->x = negates ? sass_negate(other) : other;
        return true;
    }
    return false;
}

static SassInst *combine_comparison(Combiner *combiner, const SassInst *inst) {
    if (inst->operand_count != 4) return NULL;
    for (unsigned side = 3; side--;) {
        const SassInst *inner = sole_definition(combiner, inst->operands[1 + side]);
        if (!inner || (inner->op != SASS_ISETP && inner->op != SASS_FSETP && inner->op != SASS_DSETP)) continue;
        const SassOperand *joined = sass_operand(inner, SASS_SLOT_X);
        if ((joined && (joined->value || joined->negate)) || sass_field(inner->bits, 74, 2)) continue;
        Inputs inputs = {{[1] = sass_truth(true)}};
        unsigned table = add_inputs(&inputs, inst, side, add_input(&inputs, inst->operands[1 + side]));
        if (inputs.count > 2) return NULL;
        if (inputs.count == 1) table &= SASS_B;
        SassForm form = sass_form_of(inner);
        form.p = inst->operands[0];
        if (!join_comparison(&form, table, inputs.items[1])) continue;
        SassInst *comparison = sass_rebuild(combiner->function, inner, &form);
        sass_note_definitions(combiner->function, comparison);
        return comparison;
    }
    return NULL;
}

// A selection of a value that is computed only for it becomes that computation, guarded, over the other value.
static SassInst *combine_selection(Combiner *combiner, const SassInst *inst) {
    if (inst->operand_count != 4) return NULL;
    for (unsigned side = 0; side < 2; side++) {
        SassOperand keep = inst->operands[2 - side], test = inst->operands[3];
        const SassInst *inner = sole_definition(combiner, inst->operands[1 + side]);
        if (!inner || keep.kind != SASS_REGISTER || !keep.value || sass_ops[inner->op].unit > SASS_UNIT_HALF ||
            !sass_ops[inner->op].opcode || sass_has_effect(inner))
            continue;
        SassInst *guarded = sass_with_guard(combiner->function, inner, side ? sass_negate(test) : test, keep);
        guarded->operands[0] = inst->operands[0];
        combiner->function->values.items[inst->operands[0].value].definition = guarded;
        return guarded;
    }
    return NULL;
}

static bool combine_saturation(Combiner *combiner, const SassInst *inst, SassForm *form) {
    if ((inst->bits & ~SASS_FLUSH) != SASS_SATURATE || inst->operand_count != 3 || !sass_is_zero(inst->operands[1]))
        return false;
    SassOperand operand = inst->operands[2];
    const SassInst *inner = operand.negate || operand.absolute ? NULL : sole_definition(combiner, operand);
    if (!inner || sass_ops[inner->op].unit != SASS_UNIT_FMA || (inner->bits ^ inst->bits) & SASS_FLUSH) return false;
    *form = sass_form_of(inner);
    form->bits |= SASS_SATURATE;
    form->d = inst->operands[0];
    return true;
}

// Selection loads an immediate once in each block. Blocks that have since been joined can share their loads.
static void share_loads(Combiner *combiner, SassInst *inst) {
    SassValueInfo *infos = combiner->function->values.items;
    sass_for_each_source (source, inst) {
        if (source->kind != SASS_REGISTER || !source->value || source->width != 1 || source->slot > SASS_SLOT_C)
            continue;
        const SassInst *move = infos[source->value].definition;
        if (move->op != SASS_MOV || move->operand_count != 2 || move->operands[1].kind < SASS_IMMEDIATE) continue;
        if (infos[source->value].block != combiner->block->index || sass_is(inst, SASS_PINNED)) continue;
        Load *load = &combiner->loads[hash_combine(0, move->operands[1].value) % KNOWN_LOADS];
        if (load->move && load->move != move && load->move->op == SASS_MOV &&
            load->position + LOAD_REACH > combiner->position &&
            load->move->operands[1].kind == move->operands[1].kind &&
            load->move->operands[1].value == move->operands[1].value) {
            move = load->move;
            source->value = move->operands[0].value;
            infos[source->value].uses++;
            combiner->has_dead_code = true;
        }
        *load = (Load){move, combiner->position};
    }
}

static bool is_unused(const Combiner *combiner, const SassOperand *result) {
    return result->value && !combiner->function->values.items[result->value].uses;
}

// Leaves out the carry, or the high word, that nothing uses.
static SassInst *narrow(Combiner *combiner, SassInst *inst) {
    if (inst->result_count < 2 || !inst->operands[0].value) return inst;
    for (unsigned i = 1; i < inst->result_count; i++)
        if (!is_unused(combiner, &inst->operands[i])) return inst;
    if (inst->op != SASS_IADD3 && inst->op != SASS_LEA && (inst->op != SASS_IMAD_WIDE || inst->bits & SASS_EXTENDED))
        return inst;
    SassForm form = sass_form_of(inst);
    form.p = form.q = (SassOperand){0};
    if (inst->op == SASS_IMAD_WIDE) {
        form.op = SASS_IMAD;
        form.bits = SASS_SIGNED;
        combiner->has_dead_code |= form.c.width > 1;
        form.d.width = form.c.width = 1;
    }
    return sass_replace(combiner->function, inst, &form);
}

// Whether this is a sum of two plain registers, of which one is `part` of a bare wide product. Gives the other.
static bool adds_product(Combiner *combiner, const SassInst *sum, unsigned part, SassInst **product, SassValue *other) {
    const SassOperand *sources = sum->operands + sum->result_count, *second = sass_operand(sum, SASS_SLOT_Y);
    if (sum->op != SASS_IADD3 || !sum->operands->value || !sass_is_zero(sources[2]) || sass_operand(sum, SASS_SLOT_Q))
        return false;
    if ((second && (second->value || !second->negate)) || sass_operand(sum, SASS_SLOT_GUARD)) return false;
    for (unsigned side = 0; side < 2; side++)
        if (sources[side].kind != SASS_REGISTER || !sources[side].value || sources[side].negate) return false;
    for (unsigned side = 0; side < 2; side++) {
        const SassValueInfo *info = &combiner->function->values.items[sources[side].value];
        *product = info->definition;
        *other = sources[!side].value;
        if ((*product)->op == SASS_IMAD_WIDE && !(*product)->bits && (*product)->operand_count == 5 &&
            sass_is_zero((*product)->operands[4]) && (*product)->operands[part].value == sources[side].value &&
            info->uses == 1 && info->block == combiner->block->index)
            return true;
    }
    return false;
}

// Two steps of a carry chain that add the halves of one product become a wide multiply-add.
static SassInst *combine_chain(Combiner *combiner, SassInst *const *place) {
    SassInst *low = place[0], *product, *same;
    SassValue addend[2];
    if (low->result_count != 2 || !adds_product(combiner, low, 0, &product, &addend[0])) return low;
    SassInst *high = place[1];
    const SassOperand *carry = sass_operand(high, SASS_SLOT_X);
    if (!carry || carry->negate || carry->value != low->operands[1].value ||
        combiner->function->values.items[carry->value].uses != 1)
        return low;
    if (!adds_product(combiner, high, 1, &same, &addend[1]) || same != product || addend[1] == low->operands->value)
        return low;
    SassForm form = sass_form_of(product);
    form.bits = low->bits;
    form.p = sass_form_of(high).p;
    form.x = sass_form_of(low).x;
    form.c = (SassOperand){addend[0], SASS_REGISTER, .width = 2};
    SassInst *both = sass_build(combiner->function, &form, low->location);
    both->operands[0].value = low->operands->value;
    both->operands[1].value = high->operands->value;
    sass_operand(both, SASS_SLOT_C)[1].value = addend[1];
    sass_note_definitions(combiner->function, both);
    product->op = high->op = SASS_NOP;
    return both;
}

static SassInst *combine(Combiner *combiner, SassInst *inst) {
    SassForm form;
    bool found;
    switch (inst->op) {
    case SASS_IADD3: found = combine_sum(combiner, inst, &form); break;
    case SASS_LOP3: found = combine_logic(combiner, inst, &form); break;
    case SASS_PLOP3: {
        SassInst *comparison = combine_comparison(combiner, inst);
        if (comparison) return comparison;
        found = combine_logic(combiner, inst, &form);
        break;
    }
    case SASS_VIMNMX: found = combine_bound(combiner, inst, &form); break;
    case SASS_FADD: found = combine_saturation(combiner, inst, &form); break;
    case SASS_SEL: return combine_selection(combiner, inst);
    default: return NULL;
    }
    return found ? sass_replace(combiner->function, inst, &form) : NULL;
}

// An instruction that has been absorbed is marked as a NOP, of which there are no others yet.
void sass_combine(SassFunction *function) {
    Combiner combiner = {function};
    array_for_each (block, &function->blocks) {
        SassInstArray *insts = &(*block)->insts;
        combiner.block = *block;
        combiner.position += LOAD_REACH;
        array_for_each (inst, insts) {
            combiner.position += sass_is_call(*inst) ? LOAD_REACH : 1;
            if ((*inst)->op == SASS_NOP) continue;
            share_loads(&combiner, *inst);
            if ((*inst)->op == SASS_IADD3) *inst = combine_chain(&combiner, inst);
            *inst = narrow(&combiner, *inst);
            for (SassInst *better; (better = combine(&combiner, *inst)); *inst = better)
                combiner.absorbed->op = SASS_NOP;
        }
        uint32_t kept = 0;
        array_for_each (inst, insts)
            if ((*inst)->op != SASS_NOP) insts->items[kept++] = *inst;
        function->context->work += insts->count;
        insts->count = kept;
    }
    if (combiner.has_dead_code) sass_remove_dead_code(function);
}
