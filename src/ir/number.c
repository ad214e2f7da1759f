// Value numbering. Equal instructions have the same newest operand, so each value keeps a chain of the instructions
// whose newest operand it is. The chain is short and was touched a moment ago, which a hash table of a million entries
// never is. Only a long chain, and instructions without operands, overflow into a table.
#include "ir/draft.h"

enum { LONGEST_CHAIN = 6, FIRST_BUCKET_COUNT = 64 };

// The op, the type and every modifier.
static uint64_t heading(const IrInst *inst) {
    uint64_t word;
    memcpy(&word, inst, sizeof word);
    return word;
}

static bool is_equal(const IrBuilder *builder, const IrInst *a, const IrInst *b) {
    if (heading(a) != heading(b) || a->operands[2] != b->operands[2]) return false;
    if (a->count == IR_OPERAND_LIST) {
        const IrValue *lists = builder->body.lists.items;
        return a->list_count == b->list_count &&
               memcmp(lists + a->list_start, lists + b->list_start, a->list_count * sizeof(IrValue)) == 0;
    }
    if (a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1]) return true;
    return ir_op_is(a->op, IR_COMMUTATIVE) && a->operands[0] == b->operands[1] && a->operands[1] == b->operands[0];
}

static uint32_t hash_inst(const IrBuilder *builder, const IrInst *inst) {
    uint64_t operands = map_pair_key(inst->operands[0], inst->operands[1]);
    if (inst->count == IR_OPERAND_LIST)
        operands = hash_bytes(builder->body.lists.items + inst->list_start, inst->list_count * sizeof(IrValue));
    else if (ir_op_is(inst->op, IR_COMMUTATIVE) && inst->operands[0] < inst->operands[1])
        operands = map_pair_key(inst->operands[1], inst->operands[0]);
    return (uint32_t)hash_combine(heading(inst) * 0x9e3779b97f4a7c15U + inst->operands[2], operands);
}

static bool is_available(const IrBuilder *builder, IrValue value) {
    return draft_dominates(builder, ir_built(builder, value)->block, draft_current(builder));
}

static void grow_table(IrDraft *draft) {
    uint32_t old_count = draft->buckets ? draft->bucket_mask + 1 : 0;
    uint32_t mask = (old_count ? old_count * 4 : FIRST_BUCKET_COUNT) - 1;
    DraftBucket *old = draft->buckets;
    draft->buckets = arena_new_array(draft->arena, DraftBucket, (size_t)mask + 1);
    draft->bucket_mask = mask;
    for (uint32_t i = 0; i < old_count; i++) {
        if (!old[i].value) continue;
        uint32_t at = old[i].hash & mask;
        while (draft->buckets[at].value) at = (at + 1) & mask;
        draft->buckets[at] = old[i];
    }
    arena_discard(draft->arena, old, old_count * sizeof(DraftBucket));
}

// An equal value that is not available here gives up its place, since its part of the function is usually finished.
static IrValue number_in_table(IrBuilder *builder, const IrInst *inst) {
    IrDraft *draft = builder->draft;
    if (draft->bucket_count * 2 >= draft->bucket_mask) grow_table(draft);
    uint32_t hash = hash_inst(builder, inst), at = hash & draft->bucket_mask;
    for (; draft->buckets[at].value; at = (at + 1) & draft->bucket_mask) {
        IrValue known = draft->buckets[at].value;
        if (draft->buckets[at].hash != hash || !is_equal(builder, ir_built(builder, known), inst)) continue;
        if (is_available(builder, known)) return known;
        break;
    }
    draft->bucket_count += !draft->buckets[at].value;
    IrValue value = draft_append(builder, inst, ir_op_is(inst->op, IR_FLOATING) ? 0 : draft_current(builder));
    draft->buckets[at] = (DraftBucket){hash, value};
    return value;
}

IrValue draft_number(IrBuilder *builder, const IrInst *inst) {
    if (inst->count == 0 || inst->count == IR_OPERAND_LIST) return number_in_table(builder, inst);
    IrDraft *draft = builder->draft;
    IrValue newest = MAX(inst->operands[0], inst->operands[1]);
    if (inst->count == 3) newest = MAX(newest, inst->operands[2]);
    unsigned length = 0;
    for (IrValue user = draft->values.items[newest].first_user; user; user = draft->values.items[user].next_user) {
        if (is_equal(builder, ir_built(builder, user), inst) && is_available(builder, user)) return user;
        length++;
    }
    if (length == LONGEST_CHAIN) return number_in_table(builder, inst);
    IrValue value = draft_append(builder, inst, draft_current(builder));
    draft->values.items[value].next_user = draft->values.items[newest].first_user;
    draft->values.items[newest].first_user = value;
    return value;
}
