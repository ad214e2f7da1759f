// Making and reshaping machine instructions.
#include "sass/machine.h"

SassOperand sass_new_values(SassFunction *function, SassKind kind, unsigned width) {
    SassOperand operand = {.value = function->values.count, .kind = kind, .width = width};
    for (unsigned i = 0; i < width; i++) array_push(function->arena, &function->values, {.kind = kind});
    return operand;
}

static size_t inst_size(uint32_t operand_count) { return sizeof(SassInst) + operand_count * sizeof(SassOperand); }

// Uses `old`, which may be null, if it is large enough.
static SassInst *allocate_inst(SassFunction *function, SassInst *old, SassOp op, uint32_t operand_count) {
    bool fits = old && old->operand_count >= operand_count;
    SassInst *inst = fits ? old : arena_allocate(function->arena, inst_size(operand_count));
    *inst = (SassInst){.op = op,
                       .operand_count = operand_count,
                       .write_scoreboard = SASS_NO_SCOREBOARD,
                       .read_scoreboard = SASS_NO_SCOREBOARD};
    return inst;
}

SassInst *sass_new_inst(SassFunction *function, SassOp op, unsigned result_count, uint32_t operand_count) {
    SassInst *inst = allocate_inst(function, NULL, op, operand_count);
    inst->result_count = result_count;
    memset(inst->operands, 0, operand_count * sizeof(SassOperand));
    return inst;
}

void sass_note_definitions(SassFunction *function, SassInst *inst) {
    sass_for_each_result (result, inst)
        if (sass_has_value(result)) function->values.items[result->value].definition = inst;
}

static SassInst *build(SassFunction *function, SassInst *old, const SassForm *form, SourceLocation location) {
    uint32_t count = 0, filled = 0;
#pragma GCC unroll 16
    for (unsigned slot = 0; slot < SASS_SLOT_FREE; slot++)
        if (form->slots[slot].kind) {
            count += form->slots[slot].width;
            filled |= 1U << slot;
        }
    SassInst *inst = allocate_inst(function, old, form->op, count);
    inst->result_count = form->d.width + form->p.width + form->q.width;
    inst->bits = form->bits;
    inst->offset = form->offset;
    inst->location = location;
    for (SassOperand *next = inst->operands; filled; filled &= filled - 1) {
        unsigned slot = bits_trailing_zeros(filled);
        SassOperand *first = next++;
        *first = form->slots[slot];
        first->slot = slot;
        for (unsigned i = 1; i < first->width; i++)
            *next++ = (SassOperand){first->value ? first->value + i : 0, first->kind, slot, first->reg + i};
    }
    return inst;
}

SassInst *sass_build(SassFunction *function, const SassForm *form, SourceLocation location) {
    SassInst *inst = build(function, NULL, form, location);
    sass_note_definitions(function, inst);
    return inst;
}

SassInst *sass_replace(SassFunction *function, SassInst *old, const SassForm *form) {
    SassInst *inst = build(function, old, form, old->location);
    sass_note_definitions(function, inst);
    return inst;
}

SassInst *sass_rebuild(SassFunction *function, const SassInst *model, const SassForm *form) {
    SassInst *inst = build(function, NULL, form, model->location);
    for (unsigned slot = 0; slot < SASS_SLOT_FREE; slot++) {
        const SassOperand *first = &form->slots[slot];
        for (unsigned i = 1; first->kind == SASS_REGISTER && i < first->width; i++)
            sass_operand(inst, slot)[i].value = sass_operand(model, first->slot)[i].value;
    }
    return inst;
}

SassInst *sass_copy_inst(SassFunction *function, const SassInst *inst) {
    return arena_copy(function->arena, inst, inst_size(inst->operand_count));
}

SassForm sass_form_of(const SassInst *inst) {
    SassForm form = {inst->op, inst->bits, inst->offset};
    sass_for_each_operand (operand, inst)
        if (operand->width) form.slots[operand->slot] = *operand;
    return form;
}

uint32_t sass_apply_table(unsigned table, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

unsigned sass_truth_table(SassOp op, uint64_t bits) {
    return op == SASS_LOP3 ? sass_field(bits, 72, 8) : sass_field(bits, 64, 3) | sass_field(bits, 72, 5) << 3;
}

static bool is_register(SassOperand operand) { return operand.kind <= SASS_REGISTER || operand.kind == SASS_TUPLE; }

static void exchange(SassOperand *left, SassOperand *right) {
    SassOperand saved = *left;
    *left = *right;
    *right = saved;
}

static void permute_table(SassForm *form, unsigned a, unsigned b, unsigned c) {
    unsigned table = sass_apply_table(sass_truth_table(SASS_LOP3, form->bits), a, b, c);
    form->bits = (form->bits & ~SASS_TABLE(0xff)) | SASS_TABLE(table);
}

static void exchange_a_and_b(SassForm *form) {
    switch (form->op) {
    case SASS_LOP3: permute_table(form, SASS_B, SASS_A, SASS_C); break;
    case SASS_SEL:
    case SASS_FSEL: form->x = sass_negate(form->x); break;
    case SASS_ISETP:
    case SASS_FSETP:
    case SASS_DSETP: {
        unsigned condition = sass_field(form->bits, 76, 3);
        form->bits ^= SASS_CONDITION(condition ^ ir_condition_swapped(condition));
        break;
    }
    case SASS_DADD: exchange(&form->a, &form->c); return;
    default:
        if (!(sass_ops[form->op].properties & SASS_COMMUTES)) return;
    }
    exchange(&form->a, &form->b);
}

bool sass_arrange(SassForm *form) {
    if (!is_register(form->a) && is_register(form->op == SASS_DADD ? form->c : form->b)) exchange_a_and_b(form);
    bool is_symmetric = form->op == SASS_IADD3 || form->op == SASS_LOP3 || form->op == SASS_VIMNMX3;
    if (!is_register(form->c) && is_register(form->b) && is_symmetric) {
        exchange(&form->b, &form->c);
        if (form->op == SASS_LOP3) permute_table(form, SASS_A, SASS_C, SASS_B);
    }
    if (!is_register(form->a)) return false;
    unsigned properties = sass_ops[form->op].properties;
    if (!is_register(form->b)) return properties & SASS_FORM_B && is_register(form->c);
    return is_register(form->c) || properties & SASS_FORM_C;
}

SassInst *sass_with_guard(SassFunction *function, const SassInst *inst, SassOperand guard, SassOperand keep) {
    uint32_t count = inst->operand_count;
    SassInst *copy = allocate_inst(function, NULL, inst->op, count + 2);
    memcpy(copy, inst, inst_size(count));
    guard.slot = SASS_SLOT_GUARD;
    keep.slot = SASS_SLOT_KEEP;
    copy->operands[copy->operand_count++] = guard;
    if (keep.kind) copy->operands[copy->operand_count++] = keep;
    sass_note_definitions(function, copy);
    return copy;
}

SassBlock *sass_new_block(SassFunction *function) { return arena_new(function->arena, SassBlock); }

void sass_insert(SassFunction *function, SassBlock *block, uint32_t position, SassInst *inst) {
    array_push(function->arena, &block->insts, inst);
    SassInst **place = block->insts.items + position;
    memmove((void *)(place + 1), (void *)place, (block->insts.count - 1 - position) * sizeof(SassInst *));
    *place = inst;
}

uint32_t sass_phi_count(const SassBlock *block) {
    uint32_t count = 0;
    while (block->insts.items[count]->op == SASS_PHI) count++;
    return count;
}
