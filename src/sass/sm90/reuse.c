// Reuse flags. Each of the two banks of registers gives one word a cycle, which is too few for a multiply-add in every
// cycle. But each slot of an instruction has a cache with one entry for each bank: a flagged source stays there until
// the slot next reads that bank, or another warp takes the turn. Factors change places where that makes a hit.
#include "sass/passes.h"

enum { PORTS = 3, BANKS = 2, LONGEST_STALL = 2 };

// The operands that the entries would hold, if they were flagged.
typedef struct {
    SassOperand *entries[PORTS][BANKS];
} Cache;

static unsigned port_of(const SassInst *inst, const SassOperand *source) {
    return source->slot == SASS_SLOT_B && sass_is(inst, SASS_B_AS_C) ? 2 : source->slot - SASS_SLOT_A;
}

static bool is_read_from_bank(const SassOperand *source) {
    return source->kind == SASS_REGISTER && source->reg != SASS_RZ && source->slot <= SASS_SLOT_C && source->width;
}

// A pair takes the entries of both banks.
static bool is_held(const Cache *cache, unsigned port, const SassOperand *source) {
    const SassOperand *entry = cache->entries[port][source->reg % BANKS];
    return entry && entry->reg == source->reg && entry->width == source->width &&
           (source->width == 1 || cache->entries[port][1] == entry);
}

static void order_factors(const Cache *cache, SassInst *inst) {
    if (inst->op != SASS_FFMA && inst->op != SASS_FMUL && inst->op != SASS_DFMA) return;
    SassOperand *a = inst->operands + inst->result_count, *b = a + a->width;
    if (!is_read_from_bank(a) || !is_read_from_bank(b) || is_held(cache, 0, a) || is_held(cache, 1, b)) return;
    if (!is_held(cache, 1, a) && !is_held(cache, 0, b)) return;
    if (a->width != b->width) return;
    for (unsigned i = 0, width = a->width; i < width; i++) {
        SassOperand first = a[i];
        a[i] = b[i];
        b[i] = first;
        a[i].slot = SASS_SLOT_A;
        b[i].slot = SASS_SLOT_B;
    }
}

static void forget(Cache *cache, unsigned reg) {
    for (unsigned port = 0; port < PORTS; port++) {
        SassOperand **entry = &cache->entries[port][reg % BANKS];
        if (*entry && reg - (*entry)->reg < (*entry)->width) *entry = NULL;
    }
}

static void pass_inst(Cache *cache, SassInst *inst) {
    unsigned unit = sass_ops[inst->op].unit;
    bool uses_cache = sass_is(inst, SASS_FORMS) && (unit <= SASS_UNIT_MULTIPLY || unit == SASS_UNIT_DOUBLE) &&
                      inst->operands[inst->operand_count - 1].slot < SASS_SLOT_GUARD;
    if (!uses_cache || inst->wait_mask) *cache = (Cache){0};
    if (!uses_cache) return;
    order_factors(cache, inst);
    sass_for_each_source (source, inst) {
        if (!is_read_from_bank(source)) continue;
        unsigned port = port_of(inst, source);
        if (is_held(cache, port, source)) cache->entries[port][source->reg % BANKS]->reuse = true;
        for (unsigned i = 0; i < source->width; i++) cache->entries[port][(source->reg + i) % BANKS] = source;
    }
    sass_for_each_result (result, inst)
        if (result->kind == SASS_REGISTER) forget(cache, result->reg);
    if (inst->stall > LONGEST_STALL) *cache = (Cache){0};
}

void sass_flag_reuse(SassFunction *function) {
    array_for_each (block, &function->blocks) {
        Cache cache = {0};
        array_for_each (inst, &(*block)->insts) pass_inst(&cache, *inst);
    }
}
