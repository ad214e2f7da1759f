// A row's letters give the operands in their usual fields, each one register wide. A second step adjusts the widths
// that modifiers decide, and the few operands that are not where their letters say.
#include "sass/check/decode.h"

enum { OPCODES = 0x200, UNIFORM_OPCODE = 0x80, HAS_UNIFORM_BIT = 91 };

// Bits 9 to 11: what the wide slot holds, and whether that is B or C.
enum {
    FORM_REGISTERS = 1,
    FORM_C_IMMEDIATE,
    FORM_C_CONSTANT,
    FORM_B_IMMEDIATE,
    FORM_B_CONSTANT,
    FORM_B_UNIFORM,
    FORM_C_UNIFORM
};

typedef struct {
    char name[14], operands[12];
    uint8_t op, pipe;
} Row;

#define ROW(name, opcode, pipe, operands) [opcode] = {#name, operands, WORD_##name, PIPE_##pipe},
static const Row rows[OPCODES] = {WORD_OPS(ROW)};

static const Row *row_of(const WordInst *inst) {
    unsigned opcode = word_field(inst, 0, 9);
    const Row *plain = &rows[opcode & ~UNIFORM_OPCODE];
    return !rows[opcode].op && strchr(plain->operands, 'U') ? plain : &rows[opcode];
}

const char *word_name(const WordInst *inst) { return row_of(inst)->op ? row_of(inst)->name : "an unknown opcode"; }

static unsigned form_of(const WordInst *inst) { return word_field(inst, 9, 3); }

static WordOperand in_file(const WordInst *inst, WordFile file, unsigned position) {
    unsigned bits = file == FILE_REGISTER ? 8 : file == FILE_UNIFORM ? 6 : 3;
    return (WordOperand){file, word_field(inst, position, bits), 1};
}

static WordOperand immediate(uint32_t value) { return (WordOperand){FILE_IMMEDIATE, .width = 1, .value = value}; }

static WordOperand register_at(const WordInst *inst, unsigned position) {
    return in_file(inst, inst->pipe == PIPE_UNIFORM ? FILE_UNIFORM : FILE_REGISTER, position);
}

static WordOperand predicate_at(const WordInst *inst, unsigned position, bool is_source) {
    WordOperand operand = in_file(inst, inst->pipe == PIPE_UNIFORM ? FILE_UNIFORM_PREDICATE : FILE_PREDICATE, position);
    operand.negate = is_source && word_bit(inst, position + 3);
    return operand;
}

static WordOperand modified(const WordInst *inst, WordOperand operand, unsigned negate, unsigned absolute,
                            unsigned part) {
    const char *letters = row_of(inst)->operands;
    operand.negate = strchr(letters, '-') && word_bit(inst, negate);
    operand.absolute = strchr(letters, '|') && word_bit(inst, absolute);
    operand.part = word_field(inst, part, 2);
    return operand;
}

static WordOperand wide_slot(const WordInst *inst) {
    WordOperand operand = register_at(inst, 32);
    switch (form_of(inst)) {
    case FORM_B_IMMEDIATE:
    case FORM_C_IMMEDIATE: return immediate(word_field(inst, 32, 32));
    case FORM_B_CONSTANT:
    case FORM_C_CONSTANT:
        operand = (WordOperand){FILE_CONSTANT, word_field(inst, 54, 5), 1, .value = word_field(inst, 38, 16)};
        break;
    case FORM_B_UNIFORM:
    case FORM_C_UNIFORM: operand = in_file(inst, FILE_UNIFORM, 32); break;
    default: break;
    }
    return modified(inst, operand, 63, 62, 60);
}

static WordOperand narrow_slot(const WordInst *inst) {
    if (inst->pipe == PIPE_HALF) return modified(inst, register_at(inst, 64), 84, 83, 81);
    return modified(inst, register_at(inst, 64), 75, 74, 0);
}

static void decode_address(WordInst *inst) {
    WordOp op = inst->op;
    bool is_near = op == WORD_LDL || op == WORD_STL || op == WORD_LDS || op == WORD_STS || op == WORD_ATOMS ||
                   op == WORD_ATOMS_CAS || op == WORD_LDSM || op == WORD_STSM;
    bool is_reduction = op == WORD_REDG || op == WORD_REDG_REAL, is_plain = op <= WORD_STS || op == WORD_QSPC;
    bool has_value = strchr(row_of(inst)->operands, 'B') || op == WORD_LDGSTS;
    inst->a = register_at(inst, 24);
    inst->offset = word_signed_field(inst, 40, 24);
    if (!word_bit(inst, HAS_UNIFORM_BIT)) {
        inst->a.width += !is_near && (op == WORD_LDGSTS || word_bit(inst, 72));
        if (op == WORD_LD || op == WORD_ST) inst->offset = word_signed_field(inst, 32, 32);
        return;
    }
    inst->u = in_file(inst, FILE_UNIFORM, has_value ? 64 : 32);
    if (is_near) return;
    inst->u.width = 2;
    inst->a.width += word_bit(inst, is_plain || is_reduction ? 90 : 70);
    inst->u.part = word_bit(inst, is_plain || op == WORD_LDGSTS ? 76 : 71); // a descriptor, which adds nothing
}

static void decode_letter(WordInst *inst, char letter) {
    unsigned form = form_of(inst);
    bool c_is_wide = form == FORM_C_IMMEDIATE || form == FORM_C_CONSTANT || form == FORM_C_UNIFORM;
    switch (letter) {
    case 'd': inst->d = register_at(inst, 16); break;
    case 'D': inst->d = in_file(inst, FILE_UNIFORM, 16); break;
    case 'p': inst->p = predicate_at(inst, 81, false); break;
    case 'q': inst->q = predicate_at(inst, 84, false); break;
    case 'a': inst->a = modified(inst, register_at(inst, 24), 72, 73, 74); break;
    case 'b': inst->b = c_is_wide ? narrow_slot(inst) : wide_slot(inst); break;
    case 'c': inst->c = c_is_wide ? wide_slot(inst) : narrow_slot(inst); break;
    case 'w': inst->b = wide_slot(inst); break;
    case 'B': inst->b = register_at(inst, 32); break;
    case 'C': inst->c = register_at(inst, 64); break;
    case 'x': inst->x = predicate_at(inst, 87, true); break;
    case 'y': inst->y = predicate_at(inst, 77, true); break;
    case 'z': inst->z = predicate_at(inst, 68, true); break;
    case '@': decode_address(inst); break;
    default: break;
    }
}

uint32_t word_access_size(const WordInst *inst) {
    static const uint8_t plain[] = {1, 1, 2, 2, 4, 8, 16, 16}, atomic[] = {4, 4, 8, 8, 16, 16, 16, 16};
    static const uint8_t real[] = {4, 8, 16, 4, 8, 16, 4, 4, 4, 4, 8, 16, 4, 4, 4, 8};
    switch (inst->op) {
    case WORD_ATOM ... WORD_REDG:
    case WORD_ATOMG:
    case WORD_ATOMG_CAS: return atomic[word_field(inst, 73, 3)];
    case WORD_ATOM_REAL ... WORD_REDG_REAL: return real[word_field(inst, 73, 4)];
    case WORD_LDSM:
    case WORD_STSM: return 4 << word_field(inst, 72, 2);
    default: return plain[word_field(inst, 73, 3)];
    }
}

WordShape word_matrix_shape(const WordInst *inst) {
    if (inst->op == WORD_IMMA) return (WordShape){word_bit(inst, 86) ? 16 : 8, 8, word_bit(inst, 75) ? 32 : 16, 8, 32};
    if (inst->op == WORD_HMMA)
        return (WordShape){16, 8,
                           word_bit(inst, 75)   ? 16
                           : word_bit(inst, 78) ? 4
                                                : 8,
                           word_bit(inst, 83) ? 32 : 16, word_bit(inst, 76) ? 32 : 16};
    unsigned size = word_field(inst, 76, 2);
    return (WordShape){size ? 16 : 8, 8, size ? 2 << size : 4, 64, 64};
}

static void widen(WordOperand *operand, uint32_t bytes) { operand->width = bytes < 4 ? 1 : bytes / 4; }

static void adjust_access(WordInst *inst) {
    uint32_t size = word_access_size(inst);
    if (inst->op == WORD_ST && !word_bit(inst, HAS_UNIFORM_BIT)) inst->b = register_at(inst, 64);
    if (inst->op == WORD_ATOMS && word_field(inst, 87, 4) == 11) inst->b = immediate(1); // POPC.INC
    widen(&inst->d, size);
    widen(&inst->b, size);
    widen(&inst->c, size);
}

static void adjust_control(WordInst *inst) {
    bool has_register = form_of(inst) == FORM_REGISTERS || inst->op == WORD_RET || inst->op == WORD_BRX;
    inst->offset = 4 * (word_signed_field(inst, 34, 48) * 256 + (int64_t)word_field(inst, 16, 8));
    inst->a.width += inst->op != WORD_WARPSYNC;
    if (!has_register) inst->a = (WordOperand){0};
    if (inst->op != WORD_BRA || !word_bit(inst, HAS_UNIFORM_BIT)) return;
    inst->a = in_file(inst, FILE_UNIFORM, 24);
    inst->a.negate = word_bit(inst, 30);
}

// The predicates that an immediate mask names, as one operand from the first to the last of them.
static WordOperand predicate_range(const WordInst *inst) {
    uint32_t mask = (inst->b.file == FILE_IMMEDIATE ? inst->b.value : UINT32_MAX) & 0x7f;
    if (!mask) return (WordOperand){0};
    return (WordOperand){predicate_at(inst, 0, false).file, __builtin_ctz(mask),
                         32 - __builtin_clz(mask) - __builtin_ctz(mask), .value = mask};
}

static void adjust(WordInst *inst) {
    WordShape shape;
    switch (inst->op) {
    case WORD_IMAD_WIDE: inst->d.width = 2; __attribute__((fallthrough));
    case WORD_IMAD_HI: inst->c.width = 2; __attribute__((fallthrough));
    case WORD_IMAD: inst->a.negate = false; break;
    case WORD_DMUL ... WORD_DFMA: inst->d.width = inst->a.width = inst->b.width = inst->c.width = 2; break;
    case WORD_F2F64 ... WORD_FRND64:
        inst->d.width += word_field(inst, 75, 2) == 3;
        inst->b.width += word_field(inst, 84, 2) == 3;
        break;
    case WORD_VIADDMNMX: inst->a.negate = false; break;
    case WORD_F2FP: inst->a.negate = inst->a.absolute = inst->c.negate = inst->c.absolute = false; break;
    case WORD_CS2R: inst->d.width += word_bit(inst, 80); break;
    case WORD_MATCH: inst->a.width += word_bit(inst, 73); break;
    case WORD_ISETP: inst->z.file = word_bit(inst, 72) ? inst->z.file : FILE_NONE; break;
    case WORD_PLOP3: inst->z.file = word_bit(inst, 67) ? FILE_UNIFORM_PREDICATE : inst->z.file; break;
    case WORD_VOTE: inst->x.file = FILE_PREDICATE; break;
    case WORD_P2R: inst->x = predicate_range(inst); break;
    case WORD_R2P: inst->p = predicate_range(inst); break;
    case WORD_HMMA:
    case WORD_IMMA:
    case WORD_DMMA:
        shape = word_matrix_shape(inst);
        inst->a.width = shape.m * shape.k * shape.input_bits / 1024;
        inst->b.width = shape.n * shape.k * shape.input_bits / 1024;
        inst->c.width = inst->d.width = shape.m * shape.n * shape.sum_bits / 1024;
        break;
    case WORD_SHFL:
        if (word_bit(inst, 11)) inst->b = immediate(word_field(inst, 53, 5));
        if (word_bit(inst, 10)) inst->c = immediate(word_field(inst, 40, 13));
        break;
    case WORD_BAR:
        if (form_of(inst) == FORM_B_CONSTANT) inst->b = (WordOperand){0};
        if (word_field(inst, 77, 2) != 2) inst->x = (WordOperand){0};
        break;
    case WORD_ULDC_INDEXED:
    case WORD_LDC:
        inst->b = (WordOperand){FILE_CONSTANT, word_field(inst, 54, 5)};
        inst->offset = word_signed_field(inst, 38, 16);
        adjust_access(inst);
        break;
    case WORD_LDGSTS:
        inst->b = register_at(inst, 16);
        inst->offset = word_signed_field(inst, 32, 12);
        break;
    case WORD_CALL_ABS:
    case WORD_CALL:
    case WORD_BRA ... WORD_BRX:
    case WORD_RET: adjust_control(inst); break;
    case WORD_BSSY: inst->offset = word_signed_field(inst, 32, 32); break;
    case WORD_LEPC: inst->d.width = 2, inst->offset = word_signed_field(inst, 24, 58); break;
    case WORD_QSPC: break;
    default:
        if (inst->op == WORD_ULDC || strchr(row_of(inst)->operands, '@')) adjust_access(inst);
        break;
    }
}

WordInst word_decode(SassWord word) {
    WordInst inst = {word};
    const Row *row = row_of(&inst);
    inst.op = row->op;
    inst.pipe = row == &rows[word_field(&inst, 0, 9)] ? row->pipe : PIPE_UNIFORM;
    for (const char *letter = row->operands; *letter; letter++) decode_letter(&inst, *letter);
    inst.guard = predicate_at(&inst, 12, true);
    if (inst.op == WORD_VOTE) inst.guard.file = FILE_PREDICATE;
    adjust(&inst);
    inst.stall = word_field(&inst, 105, 4);
    inst.write_scoreboard = word_field(&inst, 110, 3);
    inst.read_scoreboard = word_field(&inst, 113, 3);
    inst.wait_mask = word_field(&inst, 116, 6);
    return inst;
}
