// Selection of barriers, shuffles and votes. Each is preceded by a WARPSYNC, which converge.c drops where it can.
#include "sass/select/select.h"

enum { NAMED_BARRIERS = 16 };

static bool is_full(SassOperand mask) { return mask.kind == SASS_IMMEDIATE && mask.value == UINT32_MAX; }

void sass_sync_warp(SassSelector *selector, SassOperand mask) {
    if (is_full(mask))
        SASS_EMIT(selector, SASS_WARPSYNC_ALL);
    else
        SASS_EMIT(selector, SASS_WARPSYNC, .a = mask);
}

void sass_emit_barrier(SassSelector *selector, uint64_t bits, SassOperand number, SassOperand thread_count,
                       SassOperand test) {
    bool knows_number = sass_is_immediate(number), knows_count = !thread_count.kind || sass_is_immediate(thread_count);
    SassForm form = {SASS_BAR_II, bits | SASS_AT(80, sass_field(bits, 77, 2) != 1), .x = test}; // .ARV does not block
    if (knows_number) form.bits |= SASS_AT(54, number.value % NAMED_BARRIERS);
    if (knows_count) form.bits |= SASS_AT(42, thread_count.value & 0xfff);
    if (!knows_number && !knows_count) {
        form.op = SASS_BAR;
        form.b = SASS_VALUE(selector, SASS_PRMT, .a = number, .b = sass_immediate(0x5410), .c = thread_count);
    } else if (!knows_number || !knows_count) {
        form.op = knows_number ? SASS_BAR_IR : SASS_BAR_RI;
        form.b = knows_number ? thread_count : number;
    }
    uint32_t needed = knows_number ? number.value % NAMED_BARRIERS + 1 : NAMED_BARRIERS;
    selector->function->named_barriers = MAX(selector->function->named_barriers, needed);
    sass_sync_warp(selector, sass_immediate(UINT32_MAX));
    sass_emit(selector, &form);
}

static SassOperand shuffle(SassSelector *selector, const IrInst *inst) {
    const IrValue *operands = ir_operands(selector->source, inst).items;
    SassOperand lane = sass_word(selector, operands[1]), clamp = sass_word(selector, operands[2]);
    bool knows_lane = sass_is_immediate(lane), knows_clamp = sass_is_immediate(clamp);
    SassForm form = {SASS_SHFL + 2 * knows_lane + knows_clamp, SASS_AT(58, inst->mode),
                     .a = sass_word(selector, operands[0])};
    if (knows_lane)
        form.bits |= SASS_AT(53, lane.value & 31);
    else
        form.b = lane;
    if (knows_clamp)
        form.bits |= SASS_AT(40, clamp.value & 0x1f1f);
    else
        form.c = clamp;
    sass_sync_warp(selector, sass_word(selector, operands[3]));
    return sass_emit_value(selector, 1, &form);
}

SassOperand sass_lanes_where(SassSelector *selector, SassOperand test) {
    return SASS_VALUE(selector, SASS_VOTE, SASS_AT(72, IR_VOTE_ANY), .x = test);
}

// More lanes than those in the mask may be running together, so a partial mask is applied to a ballot.
static SassOperand ballot(SassSelector *selector, SassOperand test, SassOperand mask) {
    return sass_logic(selector, SASS_A & SASS_B, sass_lanes_where(selector, test), mask);
}

static SassOperand any_lane(SassSelector *selector, SassOperand test, SassOperand mask) {
    return sass_compare(selector, IR_NOT_EQUAL, (SassWords){ballot(selector, test, mask)}, (SassWords){sass_zero()});
}

static SassOperand vote(SassSelector *selector, const IrInst *inst) {
    SassOperand test = sass_word(selector, inst->operands[0]), mask = sass_word(selector, inst->operands[1]);
    sass_sync_warp(selector, mask);
    if (inst->mode == IR_VOTE_BALLOT) return ballot(selector, test, mask);
    if (is_full(mask)) return SASS_TEST(selector, SASS_VOTE, SASS_AT(72, inst->mode), .d = sass_zero(), .x = test);
    if (inst->mode == IR_VOTE_ANY) return any_lane(selector, test, mask);
    SassOperand all = sass_negate(any_lane(selector, sass_negate(test), mask));
    return inst->mode == IR_VOTE_ALL ? all
                                     : sass_choose(selector, any_lane(selector, test, mask), all, sass_truth(true));
}

void sass_select_warp(SassSelector *selector, IrValue value) {
    const IrInst *inst = ir_inst(selector->source, value);
    switch (inst->op) {
    case IR_SHUFFLE: sass_define(selector, value, shuffle(selector, inst)); break;
    case IR_VOTE: sass_define(selector, value, vote(selector, inst)); break;
    case IR_BARRIER:
        sass_emit_barrier(selector, 0, sass_word(selector, inst->operands[0]),
                          sass_word(selector, inst->count > 1 ? inst->operands[1] : 0), (SassOperand){0});
        break;
    default:
        sass_sync_warp(selector, sass_word(selector, inst->operands[0]));
        sass_terminator(selector->block)->is_ordered = true;
    }
}
