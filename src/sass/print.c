// The text form of machine instructions, from the syntax in the op table. A branch's target is shown as a block.
#include "sass/machine.h"

#define SASS_OP_SYNTAX(name, opcode, unit, properties, bits, syntax) syntax,
static const char *const syntaxes[SASS_OP_COUNT] = {SASS_OPS(SASS_OP_SYNTAX)};

#define SASS_SPECIAL_NAME(name, number, text) [number] = (text),
static const char *const special_names[256] = {SASS_SPECIAL_REGISTERS(SASS_SPECIAL_NAME)};

typedef struct {
    const SassInst *inst;
    uint64_t bits;
    bool is_allocated;
    Text *text;
} Printer;

static void print_register(const Printer *printer, const SassOperand *operand) {
    static const char *const prefixes[] = {
        [SASS_REGISTER] = "R", [SASS_PREDICATE] = "P", [SASS_UNIFORM] = "UR", [SASS_BARRIER] = "B"};
    static const uint8_t nothing[] = {
        [SASS_REGISTER] = SASS_RZ, [SASS_PREDICATE] = SASS_PT, [SASS_UNIFORM] = SASS_URZ, [SASS_BARRIER] = 16};
    if (!printer->is_allocated && operand->value) {
        for (unsigned i = 0; i < operand->width; i++)
            text_format(printer->text, "%s%%%u", i ? ":" : "", operand[i].value);
        return;
    }
    text_add(printer->text, prefixes[operand->kind]);
    if (operand->reg != nothing[operand->kind])
        text_add_unsigned(printer->text, operand->reg);
    else
        text_add_char(printer->text, operand->kind == SASS_PREDICATE ? 'T' : 'Z');
}

static void print_operand(const Printer *printer, const SassOperand *operand) {
    Text *text = printer->text;
    bool complements = printer->inst->op <= SASS_IMAD_HI && printer->bits & SASS_EXTENDED;
    if (operand->negate) text_add_char(text, operand->kind == SASS_PREDICATE ? '!' : complements ? '~' : '-');
    if (operand->absolute) text_add_char(text, '|');
    if (operand->kind == SASS_IMMEDIATE)
        text_format(text, "0x%x", operand->value);
    else if (operand->kind == SASS_CONSTANT)
        text_format(text, "c[0x%x][0x%x]", operand->value >> 16, operand->value & 0xffff);
    else if (operand->kind == SASS_SPILLED)
        text_format(text, "slot%%%u", operand->value);
    else
        print_register(printer, operand);
    if (operand->absolute) text_add_char(text, '|');
    if (operand->reuse) text_add(text, ".reuse");
}

static void print_slot(const Printer *printer, SassSlot slot) {
    const char *separator = "";
    const SassOperand *b = sass_operand(printer->inst, SASS_SLOT_B);
    if (slot == SASS_SLOT_C && b && sass_is(printer->inst, SASS_SPLIT_B) && printer->is_allocated)
        print_operand(printer, b + b->width / 2);
    sass_for_each_operand (operand, printer->inst) {
        if (operand->slot != slot || !operand->width) continue;
        text_add(printer->text, separator);
        print_operand(printer, operand);
        separator = ", ";
    }
}

static void print_letter(const Printer *printer, char letter) {
    static const char slot_letters[] = "dpqabcxyzgkf";
    const SassInst *inst = printer->inst;
    const char *special = special_names[sass_field(printer->bits, 72, 8)];
    switch (letter) {
    case 'o':
        if (inst->offset)
            text_format(printer->text, inst->offset < 0 ? "+-0x%x" : "+0x%x", __builtin_abs(inst->offset));
        break;
    case 's': text_format(printer->text, "SR_%s", special ? special : "?"); break;
    case 't': text_format(printer->text, "0x%x", sass_truth_table(inst->op, printer->bits)); break;
    case 'l':
        if ((inst->op == SASS_BRA || inst->op == SASS_BSSY) && inst->target)
            text_format(printer->text, "block%u", inst->target->index);
        else
            text_add(printer->text, "block");
        break;
    default: print_slot(printer, (SassSlot)(strchr(slot_letters, letter) - slot_letters));
    }
}

static const char *print_syntax(const Printer *printer, const char *syntax, bool prints);

static unsigned read_number(const char **syntax) {
    unsigned number = 0;
    for (; **syntax >= '0' && **syntax <= '9'; ++*syntax) number = number * 10 + (**syntax - '0');
    return number;
}

// From after a field's opening brace to after its closing one.
static const char *print_field(const Printer *printer, const char *syntax, bool prints) {
    unsigned position = read_number(&syntax), count = 0;
    if (*syntax++ == '#') {
        unsigned width = read_number(&syntax);
        if (prints) text_format(printer->text, "0x%x", sass_field(printer->bits, position, width));
        return syntax + 1;
    }
    for (const char *scan = syntax; count++, *(scan = print_syntax(printer, scan, false)) != '}'; scan++) {
    }
    unsigned chosen = sass_field(printer->bits, position, bits_log2(count));
    for (unsigned i = 0; i < count; i++) syntax = print_syntax(printer, syntax, prints && i == chosen) + 1;
    return syntax;
}

// Goes as far as the end of the syntax, or of one choice within a field.
static const char *print_syntax(const Printer *printer, const char *syntax, bool prints) {
    Text *text = printer->text;
    for (char before = 0; *syntax && *syntax != '|' && *syntax != '}';) {
        char letter = *syntax++;
        bool is_in_word = (before >= '0' && before <= '9') || (before >= 'A' && before <= 'Z');
        bool is_operand = letter >= 'a' && letter <= 'z' && !is_in_word && !(letter == 'c' && *syntax == '[');
        before = letter;
        if (letter == '{')
            syntax = print_field(printer, syntax, prints);
        else if (prints && is_operand)
            print_letter(printer, letter);
        else if (prints && letter == ',' && text->bytes[text->length - 1] == ' ')
            syntax++; // the operand is absent
        else if (prints)
            text_add_char(text, letter);
    }
    return syntax;
}

void sass_print_inst(const SassInst *inst, bool is_allocated, Text *text) {
    Printer printer = {inst, inst->bits | sass_ops[inst->op].default_bits, is_allocated, text};
    if (sass_operand(inst, SASS_SLOT_GUARD)) {
        text_add_char(text, '@');
        print_slot(&printer, SASS_SLOT_GUARD);
        text_add_char(text, ' ');
    }
    print_syntax(&printer, syntaxes[inst->op], true);
    while (text->bytes[text->length - 1] == ' ' || text->bytes[text->length - 1] == ',') text->length--;
    if (is_allocated || !sass_operand(inst, SASS_SLOT_KEEP)) return;
    text_add(text, " else ");
    print_slot(&printer, SASS_SLOT_KEEP);
}

void sass_print_function(const SassFunction *function, bool is_allocated, Text *text) {
    text_format(text, "%s:\n", name_text(function->context, function->source->name));
    array_for_each (block, &function->blocks) {
        text_format(text, "block%u: pressure %u%s%s", (*block)->index, (*block)->pressure,
                    (*block)->is_whole ? " whole" : "", (*block)->is_cold ? " cold" : "");
        array_for_each (successor, &(*block)->successors) text_format(text, " -> block%u", (*successor)->index);
        array_for_each (inst, &(*block)->insts) {
            text_add(text, "\n    ");
            sass_print_inst(*inst, is_allocated, text);
        }
        text_add_char(text, '\n');
    }
}
