// Selection of machine assemblies (expand/expand.h), which spell their instruction: only their values need placing.
#include "sass/expand/expand.h"
#include "sass/select/select.h"

static SassOperand *slot_of(SassForm *form, char letter) {
    static const char letters[] = "DPQabcxy"; // in the order of the slots
    return &form->slots[strchr(letters, letter) - letters];
}

static SassOperand modify(SassSelector *selector, SassOp op, SassOperand operand, char modifier) {
    if (op == SASS_IADD3 && sass_is_immediate(operand))
        return modifier == '~' ? sass_immediate(~operand.value) : sass_negate(operand);
    if (operand.kind == SASS_IMMEDIATE) operand = sass_in_register(selector, operand);
    operand.absolute = modifier == '|';
    operand.negate = modifier != '|';
    return operand;
}

static void place_inputs(SassSelector *selector, const SassMachine *machine, const char *layout, const IrValue *input,
                         SassForm *form) {
    while (*layout) {
        char modifier = strchr("-~|", *layout) ? *layout++ : '\0', letter = *layout;
        if (letter == 'm') {
            sass_sync_warp(selector, sass_word(selector, *input++));
            layout++;
        } else if (letter == 'o') {
            form->offset = (int32_t)sass_word(selector, *input++).value;
            layout++;
        } else if (letter == '@') {
            SassAddress address = sass_address(selector, *input++, machine->space);
            form->a = address.base;
            form->offset = address.offset;
            layout++;
        } else {
            SassOperand parts[4];
            unsigned width = 0;
            for (; *layout == letter; layout++) {
                SassWords words = sass_words(selector, *input++);
                parts[width++] = words.low;
                if (words.high.kind) parts[width++] = words.high;
            }
            if (modifier) parts[0] = modify(selector, form->op, parts[0], modifier);
            *slot_of(form, letter) = sass_group(selector, parts, width);
        }
    }
}

// A barrier's result is fetched by a second instruction, which is what the form becomes.
static void emit_barrier(SassSelector *selector, SassForm *form) {
    sass_emit_barrier(selector, form->bits, form->a, form->b, form->x);
    *form = (SassForm){SASS_B2R, .d = form->d, .p = form->p};
}

// As in ptxas's code, three loads that never run keep a run of copies from overtaking earlier reads of shared memory.
static void separate_copies(SassSelector *selector) {
    enum { REACH = 32, IDLE_LOADS = 3 };
    const SassInstArray *insts = &selector->block->insts;
    for (uint32_t back = 1; back <= MIN(insts->count, REACH); back++) {
        const SassInst *earlier = insts->items[insts->count - back];
        if (earlier->op == SASS_LDGSTS) return;
        if (sass_is(earlier, SASS_READS | SASS_CONVERGENT) || sass_is_call(earlier)) break;
    }
    for (int i = 0; i < IDLE_LOADS; i++) {
        SassInst *idle = SASS_EMIT(selector, SASS_LDS, SASS_AT(73, SASS_SIZE_32), .d = sass_zero(), .a = sass_zero(),
                                   .guard = sass_truth(false));
        idle->space = IR_SPACE_SHARED;
        idle->is_ordered = true;
    }
}

void sass_select_assembly(SassSelector *selector, IrValue value) {
    const IrInst *inst = ir_inst(selector->source, value);
    SassMachine machine = sass_decode_machine(selector->module, inst);
    SassForm form = {machine.op, machine.bits};
    unsigned count = (unsigned)strspn(machine.layout, "DPQ"), registers = (unsigned)strspn(machine.layout, "D");
    unsigned words_each = ir_type_bits(machine.type) > 32 ? 2 : 1;
    place_inputs(selector, &machine, machine.layout + count, ir_operands(selector->source, inst).items, &form);
    if (registers) form.d = sass_new_values(selector->function, SASS_REGISTER, registers * words_each);
    for (unsigned i = registers; i < count; i++)
        *slot_of(&form, machine.layout[i]) = sass_new_values(selector->function, SASS_PREDICATE, 1);
    if (form.op == SASS_LDGSTS) separate_copies(selector);
    if (form.op == SASS_DEPBAR) selector->function->counts_groups = true; // even if a callee closes them
    if (form.op == SASS_BAR) emit_barrier(selector, &form);
    if (form.op == SASS_B2R && !count) return;
    if (!registers && (form.op == SASS_B2R || form.op == SASS_QSPC)) form.d = sass_zero();

    SassInst *emitted = sass_emit(selector, &form);
    emitted->space = machine.space;
    emitted->is_ordered = machine.flags & IR_VOLATILE;
    SassWords *results = inst->type == IR_TUPLE ? sass_define_tuple(selector, value, count) : &selector->words[value];
    for (unsigned i = 0; i < count; i++) {
        results[i] = (SassWords){i < registers ? sass_part(selector, form.d, i * words_each)
                                               : *slot_of(&form, machine.layout[i])};
        if (i < registers && words_each == 2) results[i].high = sass_part(selector, form.d, 2 * i + 1);
    }
}
