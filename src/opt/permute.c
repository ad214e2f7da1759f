// Byte permutations. An `or` of shifted and masked values that only moves whole bytes, as packing and byte swapping do,
// becomes the few `permute` instructions that gather them. Each byte is traced back a bounded number of steps. This is
// done last, since the folder sees through shifts and masks but not through a permutation.
#include "opt/optimizer.h"

enum { LONGEST_TRACE = 12, MOST_PASSED = 32, FIRST_ARCHITECTURE = 20 };

typedef struct {
    IrValue value; // 0 for a byte that is zero
    unsigned index;
} Byte;

typedef struct {
    IrBuilder *builder;
    IrValue passed[MOST_PASSED];
    unsigned passed_count, cost; // of the instructions that the traces have passed through
} Tracer;

static bool is_zero(const IrBuilder *builder, Byte byte) {
    return !byte.value || byte.index >= 8 || !(fold_possible_bits(builder, byte.value) >> 8 * byte.index & 0xff);
}

// Where the byte's instruction takes it from, or the same byte if it does more than move it.
static Byte step_back(const IrBuilder *builder, Byte byte) {
    const IrInst *inst = ir_built(builder, byte.value);
    Byte first = {inst->operands[0], byte.index}, second = {inst->operands[1], byte.index};
    uint64_t constant = 0;
    bool has_constant =
        inst->count > 1 && inst->count <= 3 && fold_constant(builder, inst->operands[inst->count - 1], &constant);
    bool moves_bytes = has_constant && constant % 8 == 0;
    unsigned distance = (unsigned)constant / 8, place = byte.index + 4 - distance % 4;
    switch (inst->op) {
    case IR_OR: return is_zero(builder, first) ? second : is_zero(builder, second) ? first : byte;
    case IR_AND: return has_constant && (constant >> 8 * byte.index & 0xff) == 0xff ? first : byte;
    case IR_SHL: return moves_bytes ? (Byte){first.value, byte.index - distance} : byte;
    case IR_LSHR: return moves_bytes ? (Byte){first.value, byte.index + distance} : byte;
    case IR_FUNNEL_LEFT: return moves_bytes ? (Byte){inst->operands[place / 4], place % 4} : byte;
    case IR_PACK: return (Byte){inst->operands[byte.index / 4], byte.index % 4};
    case IR_TRUNCATE: return first;
    case IR_ZERO_EXTEND:
        return ir_type_of(builder, first.value) == IR_I32 || ir_built(builder, first.value)->op == IR_TRUNCATE ? first
                                                                                                               : byte;
    case IR_PERMUTE:
        place = (unsigned)constant >> 4 * byte.index & 15;
        return has_constant && place < 8 ? (Byte){inst->operands[place / 4], place % 4} : byte;
    default: return byte;
    }
}

// An `or` counts for nothing, since it joins a shift or a mask in one machine instruction.
static void note_passed(Tracer *self, IrValue value) {
    const IrInst *inst = ir_built(self->builder, value);
    for (unsigned i = 0; i < self->passed_count; i++)
        if (self->passed[i] == value) return;
    if (self->passed_count == MOST_PASSED) return;
    self->passed[self->passed_count++] = value;
    if (inst->op != IR_OR && inst->op != IR_ZERO_EXTEND) self->cost += ir_ops[inst->op].cost;
}

static Byte trace(Tracer *self, Byte byte) {
    Byte found = byte;
    for (unsigned step = 0; !is_zero(self->builder, byte); step++) {
        if (ir_type_of(self->builder, byte.value) >= IR_I32) found = byte;
        Byte earlier = step_back(self->builder, byte);
        if (earlier.value == byte.value || step == LONGEST_TRACE) return found;
        note_passed(self, byte.value);
        byte = earlier;
    }
    return (Byte){0};
}

static bool is_same_word(Byte a, Byte b) { return a.value == b.value && a.index / 4 == b.index / 4; }

// The first of a word's four bytes that comes from the same word as this one.
static unsigned first_of_source(const Byte *bytes, unsigned index) {
    unsigned first = 0;
    while (!is_same_word(bytes[first], bytes[index])) first++;
    return first;
}

static IrValue word_of(IrBuilder *builder, Byte byte) {
    return byte.value ? fold_word(builder, byte.value, byte.index / 4) : ir_constant(builder, IR_I32, 0);
}

static IrValue permute(IrBuilder *builder, IrValue low, IrValue high, unsigned selector) {
    return IR_EMIT(builder, ((IrInst){.op = IR_PERMUTE, .type = IR_I32}), low, high,
                   ir_constant(builder, IR_I32, selector));
}

// Each permutation brings in the bytes of one more word.
static IrValue gather_word(IrBuilder *builder, const Byte *bytes) {
    IrValue word = word_of(builder, bytes[0]);
    unsigned selector = 0;
    for (unsigned i = 0; i < 4; i++) selector |= bytes[i].index % 4 << 4 * i;
    bool is_gathered = false;
    for (unsigned source = 1; source < 4; source++) {
        if (first_of_source(bytes, source) != source) continue;
        unsigned next = 0;
        for (unsigned i = 0; i < 4; i++) {
            unsigned first = first_of_source(bytes, i);
            next |= (first == source ? 4 + bytes[i].index % 4 : is_gathered ? i : bytes[i].index % 4) << 4 * i;
        }
        word = permute(builder, word, word_of(builder, bytes[source]), next);
        is_gathered = true;
    }
    if (is_gathered || !bytes[0].value) return word;
    return permute(builder, word, ir_constant(builder, IR_I32, 0), selector);
}

// (x >> 7 & 0x01010101) * 0xff fills each byte with its sign, and so can a permutation; likewise for halves.
static IrValue spread_signs(IrBuilder *builder, IrValue value) {
    IrValue word;
    uint64_t lane, ones, shift;
    if (!fold_match(builder, value, IR_MUL, &word, &lane) || (lane != 0xff && lane != 0xffff) ||
        !fold_match(builder, word, IR_AND, &word, &ones) || ones != UINT32_MAX / lane ||
        !fold_match(builder, word, IR_LSHR, &word, &shift) || shift != bits_log2(lane))
        return value;
    return permute(builder, word, ir_constant(builder, IR_I32, 0), lane == 0xff ? 0xba98 : 0xbb99);
}

bool opt_may_permute(const IrFunction *function, const IrInst *inst) {
    if (inst->op == IR_MUL) return inst->type == IR_I32 && ir_inst(function, inst->operands[0])->op == IR_AND;
    return inst->op == IR_OR && inst->type >= IR_I32;
}

IrValue opt_permute_bytes(IrBuilder *builder, IrValue value) {
    IrType type = ir_type_of(builder, value);
    if (!opt_may_permute(&builder->body, ir_built(builder, value)) ||
        builder->module->context->options->architecture < FIRST_ARCHITECTURE)
        return value;
    if (ir_built(builder, value)->op == IR_MUL) return spread_signs(builder, value);
    Tracer tracer = {builder};
    Byte bytes[8];
    unsigned permutations = 0;
    for (unsigned i = 0; i < ir_type_size(type); i++) {
        bytes[i] = trace(&tracer, (Byte){value, i});
        if (bytes[i].value == value) return value;
        permutations += i % 4 && first_of_source(bytes + (i & 4), i % 4) == i % 4;
    }
    if (MAX(permutations, 1) >= tracer.cost) return value;
    IrValue low = gather_word(builder, bytes);
    if (type == IR_I32) return low;
    return ir_binary(builder, IR_PACK, low, gather_word(builder, bytes + 4));
}
