// Instructions that lanes perform together: shuffles, votes, matches, reductions and barriers.
// Each function here runs once the members have met (control.c), and reads what they offered.
#include "emu/ptx/engine.h"

static EmuMask partners(const Warp *warp, uint32_t lane) { return warp->members[lane] & warp->met; }

static EmuMask ballot(const Warp *warp, EmuMask voters) {
    EmuMask votes = 0;
    emu_for_each_lane(lane, voters) votes |= (EmuMask)(warp->offered[lane] & 1) << lane;
    return votes;
}

static void finish_shuffle(Warp *warp, const Step *step, EmuMask mask) {
    emu_for_each_lane(lane, mask) {
        int source =
            emu_shuffle_source(step->variant, lane, operand_row(warp, step, 2)[lane], operand_row(warp, step, 3)[lane]);
        uint32_t read = source < 0 ? lane : (uint32_t)source;
        operand_row(warp, step, 0)[lane] = warp->met >> read & 1 ? warp->offered[read] : 0;
        operand_row(warp, step, 1)[lane] = source >= 0;
    }
}

static void finish_vote(Warp *warp, const Step *step, EmuMask mask) {
    EmuMask all_votes = ballot(warp, warp->met);
    emu_for_each_lane(lane, mask) {
        EmuMask voters = partners(warp, lane), votes = all_votes & voters;
        operand_row(warp, step, 0)[lane] = step->variant == PTX_MOD_BALLOT ? votes
                                           : step->variant == PTX_MOD_ANY  ? votes != 0
                                           : step->variant == PTX_MOD_ALL  ? votes == voters
                                                                           : !votes || votes == voters;
    }
}

static void finish_match(Warp *warp, const Step *step, EmuMask mask) {
    emu_for_each_lane(lane, mask) {
        EmuMask equal = 0;
        emu_for_each_lane(other, partners(warp, lane)) equal |=
            (EmuMask)!emu_zero_extend(warp->offered[other] ^ warp->offered[lane], step->width) << other;
        bool unanimous = equal == partners(warp, lane);
        operand_row(warp, step, 0)[lane] = step->variant == PTX_MOD_ANY || unanimous ? equal : 0;
        operand_row(warp, step, 1)[lane] = unanimous;
    }
}

static void finish_reduction(Warp *warp, const Step *step, EmuMask mask) {
    emu_for_each_lane(lane, mask) {
        uint64_t total = warp->offered[lane];
        emu_for_each_lane(other, partners(warp, lane) & ~(1u << lane)) total =
            emu_combine_integers(step->variant, 32, step->is_signed, total, warp->offered[other]);
        operand_row(warp, step, 0)[lane] = total;
    }
}

static void finish_election(Warp *warp, const Step *step, EmuMask mask) {
    emu_for_each_lane(lane, mask) {
        uint32_t leader = __builtin_ctz(partners(warp, lane) | 1u << lane);
        operand_row(warp, step, 0)[lane] = leader;
        operand_row(warp, step, 1)[lane] = leader == lane;
    }
}

static void finish_warp_barrier(Warp *warp, const Step *step, EmuMask mask) { (void)warp, (void)step, (void)mask; }

// The lanes may have come from several steps; the first lane's step arrives for all.
static void finish_barrier(Warp *warp, const Step *step, EmuMask mask) {
    uint32_t lane = __builtin_ctz(warp->met);
    if (!(mask >> lane & 1)) return;
    emu_arrive(&warp->base, operand_row(warp, step, 0)[lane], operand_row(warp, step, 1)[lane],
               __builtin_popcount(ballot(warp, warp->met)), !ptx_has(step->instruction, PTX_MOD_ARRIVE));
}

static void run_barrier_result(Warp *warp, const Step *step, EmuMask mask) {
    uint32_t votes = warp->base.votes;
    uint64_t result = step->variant == PTX_MOD_POPC ? votes
                      : step->variant == PTX_MOD_OR ? votes != 0
                                                    : votes == warp->base.voters;
    emu_for_each_lane(lane, mask) operand_row(warp, step, 0)[lane] = result;
}

static void run_active_mask(Warp *warp, const Step *step, EmuMask mask) {
    emu_for_each_lane(lane, mask) operand_row(warp, step, 0)[lane] = mask;
}

Step *emu_ptx_emit_collective(Decoder *decoder, Handler *finish, uint32_t result_count, Slot offered, Slot members) {
    emu_ptx_push(decoder, offered);
    emu_ptx_push(decoder, members ? members : emu_ptx_constant(decoder, EMU_ALL_LANES));
    Step *step = emu_ptx_emit(decoder, emu_ptx_meet, decoder->instruction->types[0], result_count);
    step->finish = finish;
    step->moves_lanes = true;
    return step;
}

static Slot operand_or_none(Decoder *decoder, uint32_t index) {
    const PtxInstruction *instruction = decoder->instruction;
    return index < instruction->operand_count ? emu_ptx_slot(decoder, &instruction->operands[index], PTX_TYPE_B32) : 0;
}

// The operands are the results, the value offered, `extra` more, and the members. Without .sync, those are the active
// lanes.
static bool decode_exchange(Decoder *decoder, Handler *finish, uint32_t extra, uint8_t variant) {
    Slot members = operand_or_none(decoder, 2 + extra);
    if (!members) {
        emu_ptx_push(decoder, members = emu_ptx_temporary(decoder));
        emu_ptx_emit(decoder, run_active_mask, PTX_TYPE_B32, 1);
    }
    emu_ptx_push_pair(decoder);
    for (uint32_t i = 0; i < extra; i++) emu_ptx_push_operand(decoder, 2 + i, PTX_TYPE_B32);
    emu_ptx_emit_collective(decoder, finish, 2, operand_or_none(decoder, 1), members)->variant = variant;
    return true;
}

static bool decode_barrier(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    if (ptx_has(instruction, PTX_MOD_WARP))
        return emu_ptx_emit_collective(decoder, finish_warp_barrier, 0, 0, operand_or_none(decoder, 0));
    bool reduces = ptx_has(instruction, PTX_MOD_RED);
    if (ptx_has(instruction, PTX_MOD_CLUSTER) || instruction->operand_count < 1u + 2 * reduces) return false;
    emu_ptx_push_operand(decoder, reduces, PTX_TYPE_U32);
    bool has_count = instruction->operand_count > 1u + 2 * reduces;
    emu_ptx_push(decoder, has_count ? operand_or_none(decoder, 1 + reduces) : emu_ptx_constant(decoder, 0));
    emu_ptx_emit_collective(decoder, finish_barrier, 0,
                            reduces ? operand_or_none(decoder, instruction->operand_count - 1) : 0, 0);
    if (!reduces) return true;
    emu_ptx_push_operand(decoder, 0, PTX_TYPE_U32);
    emu_ptx_emit(decoder, run_barrier_result, PTX_TYPE_U32, 1)->variant =
        ptx_modifier(instruction, PTX_CLASS_OPERATION);
    return true;
}

static PtxModifier vote_kind(const PtxInstruction *instruction) {
    static const PtxModifier kinds[] = {PTX_MOD_BALLOT, PTX_MOD_ANY, PTX_MOD_ALL};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (ptx_has(instruction, kinds[i])) return kinds[i];
    return PTX_MOD_UNI;
}

static EmuShuffle shuffle_kind(const PtxInstruction *instruction) {
    return ptx_has(instruction, PTX_MOD_UP)     ? EMU_SHUFFLE_UP
           : ptx_has(instruction, PTX_MOD_DOWN) ? EMU_SHUFFLE_DOWN
           : ptx_has(instruction, PTX_MOD_BFLY) ? EMU_SHUFFLE_BUTTERFLY
                                                : EMU_SHUFFLE_INDEX;
}

bool emu_ptx_decode_collective(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    switch (instruction->opcode) {
    case PTX_OP_SHFL: return decode_exchange(decoder, finish_shuffle, 2, shuffle_kind(instruction));
    case PTX_OP_VOTE: return decode_exchange(decoder, finish_vote, 0, vote_kind(instruction));
    case PTX_OP_MATCH: return decode_exchange(decoder, finish_match, 0, vote_kind(instruction));
    case PTX_OP_REDUX:
        return instruction->types[0] != PTX_TYPE_F32 &&
               decode_exchange(decoder, finish_reduction, 0, emu_ptx_combiner(instruction));
    case PTX_OP_ELECT:
        emu_ptx_push_pair(decoder);
        return emu_ptx_emit_collective(decoder, finish_election, 2, 0, operand_or_none(decoder, 1));
    case PTX_OP_ACTIVEMASK: return emu_ptx_emit_with(decoder, run_active_mask);
    case PTX_OP_BAR:
    case PTX_OP_BARRIER: return decode_barrier(decoder);
    default: return false;
    }
}
