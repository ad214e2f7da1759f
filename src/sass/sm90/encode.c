// Encoding. The op table gives the opcode and the unused fields, the instruction its modifiers, and each operand goes
// to the field of its slot.
#include "sass/sm90/encode.h"
#include "sass/passes.h"

enum {
    YIELDING_STALL = 3, // from which another warp is given the turn
    FORM_REGISTERS = 1,
    FORM_C_IMMEDIATE = 2,
    FORM_C_CONSTANT = 3,
    FORM_B_IMMEDIATE = 4,
    FORM_B_CONSTANT = 5,
    FORM_B_UNIFORM = 6,
    FORM_C_UNIFORM = 7,
};

typedef unsigned __int128 Bits;

static Bits at(unsigned position, uint64_t value) { return (Bits)value << position; }
static void replace(Bits *word, unsigned position, unsigned width, uint64_t value) {
    *word = (*word & ~at(position, bits_mask(width))) | at(position, value & bits_mask(width));
}

static SassWord to_word(Bits bits) { return (SassWord){(uint64_t)bits, (uint64_t)(bits >> 64)}; }

static uint64_t wide_field(const SassOperand *operand) {
    uint64_t modifiers = (uint64_t)operand->absolute << 62 | (uint64_t)operand->negate << 63;
    if (operand->kind == SASS_IMMEDIATE) return (uint64_t)operand->value << 32;
    if (operand->kind == SASS_CONSTANT) return (uint64_t)operand->value << 38 | modifiers;
    return (uint64_t)operand->reg << 32 | modifiers;
}

static Bits narrow_field(const SassOperand *operand) {
    return at(64, operand->reg | operand->absolute << 10 | operand->negate << 11);
}

// B and C. Whichever is not a register takes the wide field.
static Bits encode_sources(const SassInst *inst, const SassOperand *b, const SassOperand *c) {
    bool is_swapped = c && c->kind != SASS_REGISTER;
    const SassOperand *wide = is_swapped ? c : b, *narrow = is_swapped ? b : c;
    Bits bits = (wide ? wide_field(wide) : 0) | (narrow ? narrow_field(narrow) : 0);
    if (b && b->reuse) bits |= at(sass_is(inst, SASS_B_AS_C) ? 124 : 123, 1);
    if (c && c->reuse) bits |= at(124, 1);
    if (!sass_is(inst, SASS_FORMS)) return bits;
    bool as_c = is_swapped || sass_is(inst, SASS_B_AS_C);
    switch (wide ? wide->kind : SASS_REGISTER) {
    case SASS_IMMEDIATE: return bits | at(9, as_c ? FORM_C_IMMEDIATE : FORM_B_IMMEDIATE);
    case SASS_CONSTANT: return bits | at(9, as_c ? FORM_C_CONSTANT : FORM_B_CONSTANT);
    case SASS_UNIFORM: return bits | at(9, as_c ? FORM_C_UNIFORM : FORM_B_UNIFORM) | at(91, 1);
    default: return bits | at(9, FORM_REGISTERS);
    }
}

static Bits encode_control(const SassInst *inst) {
    unsigned stall = inst->op == SASS_ERRBAR ? 0 : inst->stall; // as ptxas has it: with a yield, zero is the longest
    bool yields = stall == 0 || stall >= 12 || (stall >= YIELDING_STALL && sass_ops[inst->op].unit < SASS_UNIT_CONTROL);
    return at(105,
              stall | !yields << 4 | inst->write_scoreboard << 5 | inst->read_scoreboard << 8 | inst->wait_mask << 11);
}

// All of an instruction but the distance to its target.
static SassWord encode_inst(const SassInst *inst) {
    static const uint8_t predicate_fields[SASS_SLOT_COUNT] = {
        [SASS_SLOT_P] = 81, [SASS_SLOT_Q] = 84, [SASS_SLOT_X] = 87,
        [SASS_SLOT_Y] = 77, [SASS_SLOT_Z] = 68, [SASS_SLOT_GUARD] = 12};
    const SassOpInfo *info = &sass_ops[inst->op];
    Bits word = info->opcode | at(12, SASS_PT) | at(40, info->default_bits | inst->bits) | encode_control(inst);
    const SassOperand *b = NULL, *c = NULL;
    sass_for_each_operand (operand, inst) {
        if (!operand->width) continue;
        switch (operand->slot) {
        case SASS_SLOT_D: word |= at(16, operand->reg); break;
        case SASS_SLOT_A:
            word |= at(24, operand->reg) | at(72, operand->negate | operand->absolute << 1) | at(122, operand->reuse);
            break;
        case SASS_SLOT_B:
            if (info->properties & SASS_B_AS_D)
                word |= at(16, operand->reg);
            else
                b = operand;
            break;
        case SASS_SLOT_C: c = operand; break;
        case SASS_SLOT_P:
        case SASS_SLOT_Q: replace(&word, predicate_fields[operand->slot], 3, operand->reg); break;
        case SASS_SLOT_KEEP:
        case SASS_SLOT_FREE: break;
        default: replace(&word, predicate_fields[operand->slot], 4, operand->reg | operand->negate << 3);
        }
    }
    if (b && info->properties & SASS_SPLIT_B) c = b + b->width / 2;
    if (c) replace(&word, 64, 8, 0);
    word |= encode_sources(inst, b, c);
    if (inst->op == SASS_TRAP) word |= at(34, 1); // its code
    if (inst->op == SASS_P2R || inst->op == SASS_R2P) word |= at(32, bits_mask(SASS_PT));
    if (info->properties & SASS_EARLY_OFFSET) return to_word(word | at(38, (uint16_t)inst->offset));
    if (info->unit == SASS_UNIT_CONTROL) return to_word(word);
    if (info->properties & SASS_LONG_OFFSET)
        word |= at(32, (uint32_t)inst->offset);
    else
        word |= at(40, inst->offset & 0xffffff);
    return to_word(word);
}

void sass_encode_distance(SassWord *word, int64_t bytes) {
    Bits bits = at(64, word->high) | word->low;
    replace(&bits, 16, 8, (uint64_t)(bytes >> 2));
    replace(&bits, 34, 48, (uint64_t)(bytes >> 10));
    *word = to_word(bits);
}

SassWord sass_encode_plain(SassOp op, unsigned stall) {
    return encode_inst(&(SassInst){
        .op = op, .stall = stall, .write_scoreboard = SASS_NO_SCOREBOARD, .read_scoreboard = SASS_NO_SCOREBOARD});
}

// The address after the BSYNC that a BSSY at this place is for.
static uint32_t meeting_point(const SassBlock *block, uint32_t position) {
    const SassInst *set = block->insts.items[position];
    if (set->target) {
        block = set->target;
        position = 0;
    }
    while (block->insts.items[position]->op != SASS_BSYNC ||
           block->insts.items[position]->operands->reg != set->operands->reg)
        position++;
    return block->address + (position + 1) * sizeof(SassWord);
}

static void add_patch(SassFunction *function, SassPatchKind kind, uint32_t subject) {
    array_push(&function->context->arena, &function->patches, {function->code.count * sizeof(SassWord), kind, subject});
}

// Fills in what depends on addresses, or notes it for the linker. Gives the distance to the target.
static int64_t resolve(SassFunction *function, const SassBlock *block, uint32_t position, SassWord *word) {
    const SassInst *inst = block->insts.items[position];
    int64_t next = block->address + (position + 1) * sizeof(SassWord), distance = 0;
    switch (inst->op) {
    case SASS_BRA: sass_encode_distance(word, distance = inst->target->address - next); break;
    case SASS_BSSY: word->low |= (uint64_t)(distance = meeting_point(block, position) - next) << 32; break;
    case SASS_LEPC:
        for (uint32_t i = position + 1; distance += sizeof(SassWord), !sass_is_call(block->insts.items[i]); i++) {
        }
        word->low |= (uint64_t)distance << 24;
        break;
    case SASS_CALL: add_patch(function, SASS_PATCH_CALL, inst->callee->source->id); break;
    case SASS_CALL_TABLE: add_patch(function, SASS_PATCH_TABLE, 0); break;
    case SASS_CALL_SYSTEM: add_patch(function, SASS_PATCH_SYSTEM, inst->callee->source->id); break;
    case SASS_BRX: add_patch(function, SASS_PATCH_SWITCH, block->successors.count); break;
    case SASS_EXIT: add_patch(function, SASS_PATCH_EXIT, 0); break;
    default: break;
    }
    return distance;
}

static void list(Text *listing, const SassInst *inst, SassWord word, int64_t distance) {
    text_add_hex(listing, word.high, 16);
    text_add_hex(listing, word.low, 16);
    text_format(listing, " %lld ", (long long)distance);
    sass_print_inst(inst, true, listing);
    text_add_char(listing, '\n');
}

static void note_line(SassFunction *function, SourceLocation location) {
    if (!location || (function->lines.count && array_last(&function->lines).location == location)) return;
    array_push(&function->context->arena, &function->lines, {function->code.count * sizeof(SassWord), location});
}

void sass_encode(SassFunction *function, const SassBlockArray *order) {
    uint32_t count = 0;
    array_for_each (block, order) {
        (*block)->address = count * sizeof(SassWord);
        count += (*block)->insts.count;
    }
    array_reserve(&function->context->arena, &function->code, count);
    array_for_each (block, order)
        for (uint32_t i = 0; i < (*block)->insts.count; i++) {
            SassInst *inst = (*block)->insts.items[i];
            if (inst->op == SASS_FALL) inst->op = SASS_NOP;
            if (inst->op == SASS_SHARED) {
                add_patch(function, SASS_PATCH_SHARED, inst->offset);
                inst->offset = 0;
            }
            SassWord word = encode_inst(inst);
            int64_t distance = resolve(function, *block, i, &word);
            if (function->module->debug.listing) list(function->module->debug.listing, inst, word, distance);
            if (function->context->options->line_info) note_line(function, inst->location);
            function->code.items[function->code.count++] = word;
        }
    function->context->work += count;
}
