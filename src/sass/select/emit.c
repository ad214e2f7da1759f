// Emitting instructions: groups of operands, and what it takes to make a form encodable. A source that fits nowhere is
// loaded into a register, which is shared with nearby instructions, or loaded once before an innermost loop.
#include "sass/module.h"
#include "sass/select/select.h"

enum { LOAD_REACH = 96 }; // how many instructions a loaded register is kept for

SassOperand sass_group(SassSelector *selector, const SassOperand *parts, unsigned width) {
    if (width == 1) return parts[0];
    SassOperand group = {.value = selector->parts.count, .kind = SASS_TUPLE, .width = width};
    array_append(selector->function->arena, &selector->parts, parts, width);
    return group;
}

SassOperand sass_pair(SassSelector *selector, SassOperand low, SassOperand high) {
    return sass_group(selector, (SassOperand[]){low, high}, 2);
}

SassOperand sass_part(const SassSelector *selector, SassOperand group, unsigned index) {
    if (group.kind == SASS_TUPLE) return selector->parts.items[group.value + index];
    group.value += index;
    group.width = 1;
    return group;
}

SassWords sass_split(const SassSelector *selector, SassOperand operand) {
    if (operand.width == 1) return (SassWords){operand};
    return (SassWords){sass_part(selector, operand, 0), sass_part(selector, operand, 1)};
}

SassOperand sass_whole(SassSelector *selector, IrValue value) {
    SassWords words = sass_words(selector, value);
    return words.high.kind ? sass_pair(selector, words.low, words.high) : words.low;
}

void sass_define(SassSelector *selector, IrValue value, SassOperand operand) {
    selector->words[value] = sass_split(selector, operand);
}

SassWords *sass_define_tuple(SassSelector *selector, IrValue value, uint32_t count) {
    selector->words[value].low.value = selector->elements.count;
    return array_extend(selector->function->arena, &selector->elements, count);
}

void sass_enter_block(SassSelector *selector, SassBlock *block) {
    selector->block = block;
    memset(selector->recent_loads, 0, sizeof(selector->recent_loads));
}

static SassInst *build_load(SassSelector *selector, SassOperand source, SassOperand *loaded) {
    *loaded = sass_new_values(selector->function, SASS_REGISTER, 1);
    return SASS_BUILD(selector->function, selector->location, SASS_MOV, .d = *loaded, .b = source);
}

// A register of its own, which a group can have where it likes.
static SassOperand load_afresh(SassSelector *selector, SassOperand source) {
    SassOperand loaded;
    array_push(selector->function->arena, &selector->block->insts, build_load(selector, source, &loaded));
    return loaded;
}

static bool is_same(SassOperand left, SassOperand right) {
    return left.kind == right.kind && left.value == right.value && left.reg == right.reg;
}

SassOperand sass_in_shared_register(SassSelector *selector, SassOperand source) {
    SassBlock *preheader = selector->preheader;
    if (preheader) {
        for (uint32_t i = 0; i < selector->loop_load_count; i++)
            if (is_same(selector->loop_loads[i].source, source)) return selector->loop_loads[i].loaded;
        if (selector->loop_load_count < SASS_LOOP_LOADS && !selector->block->is_cold) {
            SassLoadedOperand *load = &selector->loop_loads[selector->loop_load_count++];
            load->source = source;
            sass_insert(selector->function, preheader, preheader->insts.count - 1,
                        build_load(selector, source, &load->loaded));
            return load->loaded;
        }
    }
    SassLoadedOperand *load = &selector->recent_loads[hash_combine(0, source.value) % SASS_RECENT_LOADS];
    if (!is_same(load->source, source) || selector->block->insts.count - load->position > LOAD_REACH)
        *load = (SassLoadedOperand){source, load_afresh(selector, source)};
    load->position = selector->block->insts.count;
    return load->loaded;
}

static SassOperand with_modifiers(SassOperand operand, SassOperand model) {
    operand.negate = model.negate;
    operand.absolute = model.absolute;
    return operand;
}

static SassOperand load_keeping_modifiers(SassSelector *selector, SassOperand operand, bool is_shared) {
    SassOperand plain = with_modifiers(operand, (SassOperand){0});
    return with_modifiers(is_shared ? sass_in_shared_register(selector, plain) : load_afresh(selector, plain), operand);
}

static bool is_general_value(SassOperand operand) { return operand.kind == SASS_REGISTER && operand.value; }

SassOperand sass_in_register(SassSelector *selector, SassOperand operand) {
    return is_general_value(operand) ? operand : load_keeping_modifiers(selector, operand, false);
}

// A pair as the one immediate or constant that holds all of it, if there is such a thing.
static SassOperand pair_as_scalar(SassSelector *selector, SassOp op, SassOperand pair) {
    SassWords words = sass_split(selector, pair);
    if (words.low.kind == SASS_CONSTANT && words.high.kind == SASS_CONSTANT)
        return words.low.value % 8 == 0 && words.high.value == words.low.value + 4 ? words.low : (SassOperand){0};
    if (!sass_is_immediate(words.low) || !sass_is_immediate(words.high)) return (SassOperand){0};
    if (sass_ops[op].unit == SASS_UNIT_DOUBLE && !words.low.value && !pair.negate && !pair.absolute) return words.high;
    return sass_pooled(selector->function->module,
                       (SassPoolEntry){.bits = map_pair_key(words.high.value, words.low.value)});
}

static bool is_zero_pair(const SassSelector *selector, SassOperand pair) {
    return pair.width == 2 && sass_is_zero(sass_part(selector, pair, 0)) && sass_is_zero(sass_part(selector, pair, 1));
}

static bool has_same_parts(const SassSelector *selector, SassOperand left, SassOperand right) {
    for (unsigned i = 0; i < left.width && left.width == right.width; i++)
        if (!is_same(sass_part(selector, left, i), sass_part(selector, right, i))) return false;
    return left.width == right.width;
}

static void load_parts(SassSelector *selector, SassOperand *group) {
    SassOperand parts[4];
    uint64_t hash = 0;
    bool is_ready = true;
    for (unsigned i = 0; i < group->width; i++) {
        parts[i] = sass_part(selector, *group, i);
        hash = hash * 31 + parts[i].value;
        is_ready &= is_general_value(parts[i]);
    }
    if (is_ready) return;
    SassLoadedOperand *load = &selector->recent_loads[hash_combine(0, hash) % SASS_RECENT_LOADS];
    if (!has_same_parts(selector, load->source, *group) || selector->block->insts.count - load->position > LOAD_REACH) {
        for (unsigned i = 0; i < group->width; i++) parts[i] = sass_in_register(selector, parts[i]);
        *load = (SassLoadedOperand){*group, sass_group(selector, parts, group->width)};
    }
    load->position = selector->block->insts.count;
    *group = with_modifiers(load->loaded, *group);
}

static bool is_wide_source(SassOperand operand) { return operand.kind > SASS_REGISTER && operand.kind != SASS_TUPLE; }

static void make_encodable(SassSelector *selector, SassForm *form) {
    if (sass_arrange(form)) return;
    if (is_wide_source(form->a)) {
        form->a = load_keeping_modifiers(selector, form->a, true);
        if (sass_arrange(form)) return;
    }
    unsigned properties = sass_ops[form->op].properties;
    if (is_wide_source(form->c) && (!(properties & SASS_FORM_C) || is_wide_source(form->b)))
        form->c = load_keeping_modifiers(selector, form->c, true);
    if (is_wide_source(form->b) && !(properties & SASS_FORM_B))
        form->b = load_keeping_modifiers(selector, form->b, true);
}

// Turns one pair into an immediate or constant if the op can take it, and loads what the other groups lack.
static void prepare_groups(SassSelector *selector, SassForm *form) {
    unsigned properties = sass_ops[form->op].properties;
    for (unsigned slot = SASS_SLOT_A; slot <= SASS_SLOT_C; slot++)
        if (properties & SASS_FORMS && form->slots[slot].kind == SASS_TUPLE &&
            is_zero_pair(selector, form->slots[slot]))
            form->slots[slot] = with_modifiers(sass_zero(), form->slots[slot]);
    bool has_scalar = false;
    for (unsigned slot = SASS_SLOT_C; slot >= SASS_SLOT_A && properties & SASS_FORMS && !has_scalar; slot--) {
        SassOperand pair = form->slots[slot];
        if (pair.kind != SASS_TUPLE || pair.width != 2) continue;
        SassOperand scalar = pair_as_scalar(selector, form->op, pair);
        if (!scalar.kind) continue;
        for (unsigned other = SASS_SLOT_A; other <= SASS_SLOT_C; other++)
            if (is_wide_source(form->slots[other]))
                form->slots[other] = load_keeping_modifiers(selector, form->slots[other], true);
        SassForm trial = *form;
        trial.slots[slot] = with_modifiers(scalar, pair);
        has_scalar = sass_arrange(&trial);
        if (has_scalar) *form = trial;
    }
    for (unsigned slot = SASS_SLOT_A; slot <= SASS_SLOT_C; slot++)
        if (form->slots[slot].kind == SASS_TUPLE) load_parts(selector, &form->slots[slot]);
}

static void fill_in_groups(const SassSelector *selector, SassInst *inst) {
    sass_for_each_source (source, inst) {
        if (source->kind != SASS_TUPLE || !source->width) continue;
        const SassOperand *parts = selector->parts.items + source->value;
        for (unsigned i = 0; i < source->width; i++) {
            source[i].kind = SASS_REGISTER;
            source[i].value = parts[i].value;
        }
    }
}

SassInst *sass_emit(SassSelector *selector, SassForm *form) {
    bool has_groups = form->a.kind == SASS_TUPLE || form->b.kind == SASS_TUPLE || form->c.kind == SASS_TUPLE;
    if (has_groups) prepare_groups(selector, form);
    make_encodable(selector, form);
    if (form->keep.kind == SASS_TUPLE) {
        load_parts(selector, &form->keep);
        has_groups = true;
    } else if (form->keep.kind) {
        form->keep = sass_in_register(selector, form->keep);
    }
    SassInst *inst = sass_build(selector->function, form, selector->location);
    if (has_groups) fill_in_groups(selector, inst);
    selector->function->counts_groups |= sass_is(inst, SASS_COUNTS_GROUP);
    sass_for_each_result (result, inst)
        if (sass_has_value(result)) selector->function->values.items[result->value].is_uniform = selector->is_uniform;
    array_push(selector->function->arena, &selector->block->insts, inst);
    return inst;
}

SassOperand sass_emit_value(SassSelector *selector, unsigned width, SassForm *form) {
    form->d = sass_new_values(selector->function, SASS_REGISTER, width);
    sass_emit(selector, form);
    return form->d;
}

SassOperand sass_emit_test(SassSelector *selector, SassForm *form) {
    form->p = sass_new_values(selector->function, SASS_PREDICATE, 1);
    sass_emit(selector, form);
    return form->p;
}

SassOperand sass_add(SassSelector *selector, SassOperand left, SassOperand right) {
    if (sass_is_immediate(left) && sass_is_immediate(right)) return sass_immediate(left.value + right.value);
    if (sass_is_zero(right) && !left.negate) return left;
    if (sass_is_zero(left) && !right.negate) return right;
    return SASS_VALUE(selector, SASS_IADD3, .a = left, .b = right, .c = sass_zero());
}

static bool is_all_or_nothing(SassOperand operand) {
    return sass_is_immediate(operand) && (operand.value == 0 || operand.value == UINT32_MAX);
}

SassOperand sass_logic(SassSelector *selector, unsigned table, SassOperand a, SassOperand b) {
    if (sass_is_immediate(a) && sass_is_immediate(b))
        return sass_immediate(sass_apply_table(table, a.value, b.value, 0));
    if (is_all_or_nothing(a)) {
        table = sass_apply_table(table, a.value, SASS_B, 0);
        a = sass_zero();
    }
    if (is_all_or_nothing(b)) {
        table = sass_apply_table(table, SASS_A, b.value, 0);
        b = sass_zero();
    }
    switch (table & 0xff) {
    case 0: return sass_zero();
    case 0xff: return sass_immediate(UINT32_MAX);
    case SASS_A: return a;
    case SASS_B: return b;
    default: return SASS_VALUE(selector, SASS_LOP3, SASS_TABLE(table), .a = a, .b = b, .c = sass_zero());
    }
}

SassOperand sass_choose(SassSelector *selector, SassOperand test, SassOperand if_true, SassOperand if_false) {
    if (is_same(if_true, if_false) && if_true.negate == if_false.negate) return if_true;
    if (!test.value) return test.negate ? if_false : if_true;
    if (if_true.kind != SASS_PREDICATE) return SASS_VALUE(selector, SASS_SEL, .a = if_true, .b = if_false, .x = test);
    return SASS_TEST(selector, SASS_PLOP3, SASS_PREDICATE_TABLE((SASS_A & SASS_B) | (~SASS_A & SASS_C)), .x = test,
                     .y = if_true, .z = if_false);
}

SassWords sass_add_wide(SassSelector *selector, SassWords left, SassWords right) {
    if (sass_is_immediate(left.low) && sass_is_immediate(right.low) && !right.low.negate && !right.high.negate) {
        uint32_t low = left.low.value + right.low.value;
        SassOperand high = sass_add(selector, left.high, right.high);
        return (SassWords){sass_immediate(low), sass_add(selector, high, sass_immediate(low < left.low.value))};
    }
    if (sass_is_zero(right.low) && !right.low.negate && !right.high.negate)
        return (SassWords){left.low, sass_add(selector, left.high, right.high)};
    SassOperand carry = sass_new_values(selector->function, SASS_PREDICATE, 1);
    SassOperand low = SASS_VALUE(selector, SASS_IADD3, .p = carry, .a = left.low, .b = right.low, .c = sass_zero());
    return (SassWords){low, SASS_VALUE(selector, SASS_IADD3, SASS_EXTENDED, .a = left.high, .b = right.high,
                                       .c = sass_zero(), .x = carry, .y = sass_truth(false))};
}
