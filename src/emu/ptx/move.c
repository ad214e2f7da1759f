// Steps that move and choose values: mov, cvt, cvta, comparisons, selections and special registers.
#include "emu/ptx/engine.h"

enum { MAX_MOVED_BYTES = 32 };

void emu_ptx_lanewise(Warp *warp, const Step *step, EmuMask mask) {
    uint64_t *out = operand_row(warp, step, 0);
    const uint64_t *a = operand_row(warp, step, 1), *b = operand_row(warp, step, 2);
    const uint64_t *c = operand_row(warp, step, 3), *d = operand_row(warp, step, 4);
    emu_for_each_lane(lane, mask) out[lane] = step->compute(step, a[lane], b[lane], c[lane], d[lane]);
}

static void run_packed(Warp *warp, const Step *step, EmuMask mask) {
    uint64_t *out = operand_row(warp, step, 0);
    const uint64_t *a = operand_row(warp, step, 1), *b = operand_row(warp, step, 2), *c = operand_row(warp, step, 3);
    emu_for_each_lane(lane, mask) {
        uint64_t high = step->compute(step, a[lane] >> 16, b[lane] >> 16, c[lane] >> 16, 0);
        out[lane] = high << 16 | (uint16_t)step->compute(step, a[lane], b[lane], c[lane], 0);
    }
}

Step *emu_ptx_emit_operation(Decoder *decoder, Operation *compute, PtxType type) {
    for (uint32_t i = 0; i < decoder->instruction->operand_count; i++) emu_ptx_push_operand(decoder, i, type);
    Step *step = emu_ptx_emit(decoder, ptx_types[type].lanes == 2 ? run_packed : emu_ptx_lanewise, type, 1);
    step->compute = compute;
    return step;
}

// ---- Special registers

static uint64_t special_value(Warp *warp, uint32_t lane, PtxSpecial special) {
    EmuWarp *base = &warp->base;
    EmuGrid *grid = base->grid;
    switch (special) {
    case PTX_SPECIAL_TID_X ... PTX_SPECIAL_TID_Z: return emu_thread_index(base, lane, special - PTX_SPECIAL_TID_X);
    case PTX_SPECIAL_NTID_X ... PTX_SPECIAL_NTID_Z: return grid->launch->block[special - PTX_SPECIAL_NTID_X];
    case PTX_SPECIAL_CTAID_X ... PTX_SPECIAL_CTAID_Z: return base->block->index[special - PTX_SPECIAL_CTAID_X];
    case PTX_SPECIAL_NCTAID_X ... PTX_SPECIAL_NCTAID_Z: return grid->launch->grid[special - PTX_SPECIAL_NCTAID_X];
    // Each block is a cluster of its own.
    case PTX_SPECIAL_CLUSTERID_X ... PTX_SPECIAL_CLUSTERID_Z:
        return base->block->index[special - PTX_SPECIAL_CLUSTERID_X];
    case PTX_SPECIAL_NCLUSTERID_X ... PTX_SPECIAL_NCLUSTERID_Z:
        return grid->launch->grid[special - PTX_SPECIAL_NCLUSTERID_X];
    case PTX_SPECIAL_CLUSTER_NCTAID_X ... PTX_SPECIAL_CLUSTER_NCTAID_Z:
    case PTX_SPECIAL_CLUSTER_NCTARANK: return 1;
    case PTX_SPECIAL_LANEID: return lane;
    case PTX_SPECIAL_WARPID: return base->index;
    case PTX_SPECIAL_NWARPID: return 2 * EMU_MAX_THREADS / EMU_LANES;
    case PTX_SPECIAL_NSMID: return EMU_MULTIPROCESSORS;
    case PTX_SPECIAL_LANEMASK_EQ: return 1ull << lane;
    case PTX_SPECIAL_LANEMASK_LT: return (1ull << lane) - 1;
    case PTX_SPECIAL_LANEMASK_LE: return (2ull << lane) - 1;
    case PTX_SPECIAL_LANEMASK_GE: return -(1ull << lane);
    case PTX_SPECIAL_LANEMASK_GT: return -(2ull << lane);
    case PTX_SPECIAL_TOTAL_SMEM_SIZE:
    case PTX_SPECIAL_AGGR_SMEM_SIZE: return grid->shared_bytes;
    case PTX_SPECIAL_DYNAMIC_SMEM_SIZE: return grid->launch->dynamic_shared;
    case PTX_SPECIAL_CLOCK:
    case PTX_SPECIAL_CLOCK64:
    case PTX_SPECIAL_GLOBALTIMER:
    case PTX_SPECIAL_GLOBALTIMER_LO: return emu_clock(grid);
    case PTX_SPECIAL_CLOCK_HI:
    case PTX_SPECIAL_GLOBALTIMER_HI: return emu_clock(grid) >> 32;
    case PTX_SPECIAL_ENVREG1: return (uintptr_t)grid->workspace >> 32;
    case PTX_SPECIAL_ENVREG2: return (uintptr_t)grid->workspace;
    case PTX_SPECIAL_UNKNOWN: emu_fault(base, lane, EMU_BAD_INSTRUCTION, "this special register is not emulated");
    default: return 0;
    }
}

void emu_ptx_read_special(Warp *warp, const Step *step, EmuMask mask) {
    uint64_t *out = operand_row(warp, step, 0);
    emu_for_each_lane(lane, mask) out[lane] = special_value(warp, lane, step->variant);
}

// ---- Moves

FAST_OPERATION(copy, a)
FAST_OPERATION(choose, c & 1 ? a : b)

// Regroups `variant` bytes in all, from some number of sources into some number of results.
static void run_regroup(Warp *warp, const Step *step, EmuMask mask) {
    uint32_t results = step->result_count, sources = step->operand_count - results;
    uint32_t result_width = step->variant * 8 / results, source_width = step->variant * 8 / sources;
    emu_for_each_lane(lane, mask) {
        uint64_t bits[MAX_MOVED_BYTES / 8] = {0};
        for (uint32_t i = 0, at = 0; i < sources; i++, at += source_width)
            bits[at / 64] |= emu_zero_extend(operand_row(warp, step, results + i)[lane], source_width) << at % 64;
        for (uint32_t i = 0, at = 0; i < results; i++, at += result_width)
            operand_row(warp, step, i)[lane] = bits[at / 64] >> at % 64;
    }
}

static bool decode_mov(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    PtxType type = instruction->types[0];
    uint32_t results = emu_ptx_push_operand(decoder, 0, type), sources = emu_ptx_push_operand(decoder, 1, type);
    uint32_t bytes = ptx_types[type].bits / 8 * instruction->vector;
    if (results == 1 && sources == 1) return emu_ptx_emit(decoder, run_copy, type, 1);
    if (!results || !sources || !bytes || bytes > MAX_MOVED_BYTES || bytes % results || bytes % sources ||
        bytes / sources > 8)
        return false;
    emu_ptx_emit(decoder, run_regroup, type, results)->variant = bytes;
    return true;
}

// ---- Generic addresses

static uint64_t window_of(const Warp *warp, PtxModifier space) {
    switch (space) {
    case PTX_MOD_SHARED:
    case PTX_MOD_SHARED_CLUSTER: return EMU_SHARED_WINDOW;
    case PTX_MOD_LOCAL: return EMU_LOCAL_WINDOW;
    case PTX_MOD_CONST: return (uintptr_t)warp->module->constant_bank;
    case PTX_MOD_PARAM: return (uintptr_t)warp->base.grid->parameters;
    default: return 0;
    }
}

static void run_cvta(Warp *warp, const Step *step, EmuMask mask) {
    uint64_t window = window_of(warp, ptx_modifier(step->instruction, PTX_CLASS_SPACE));
    uint64_t *out = operand_row(warp, step, 0), *in = operand_row(warp, step, 1);
    if (ptx_has(step->instruction, PTX_MOD_TO)) window = -window;
    emu_for_each_lane(lane, mask) out[lane] = in[lane] + window;
}

static void run_isspacep(Warp *warp, const Step *step, EmuMask mask) {
    PtxModifier space = ptx_modifier(step->instruction, PTX_CLASS_SPACE);
    uint64_t window = window_of(warp, space), *out = operand_row(warp, step, 0), *in = operand_row(warp, step, 1);
    emu_for_each_lane(lane, mask) {
        const EmuRegion *region = emu_region_at(in[lane]);
        out[lane] = space == PTX_MOD_CONST || space == PTX_MOD_PARAM ? region && (uintptr_t)region->start == window
                                                                     : emu_space_of(in[lane]) == emu_space_of(window);
    }
}

// ---- Conversions

FAST_OPERATION(resize,
               emu_extend(emu_extend(a, step->source.width, step->source.is_signed), step->width, step->is_signed))

static __int128 integer_source(const Step *step, uint64_t a) {
    return step->source.is_signed ? (__int128)emu_sign_extend(a, step->source.width)
                                  : emu_zero_extend(a, step->source.width);
}

OPERATION(resize_saturating) { return emu_clamp(integer_source(step, a), step->width, step->is_signed); }

OPERATION(pack_saturating) {
    uint64_t high = resize_saturating(step, a, 0, 0, 0), low = resize_saturating(step, b, 0, 0, 0);
    return (c << step->width | emu_zero_extend(high, step->width)) << step->width | emu_zero_extend(low, step->width);
}

OPERATION(integer_to_real) {
    return emu_real_from_integer(step->mode, integer_source(step, a), step->source.is_signed);
}
OPERATION(real_to_integer) { return emu_real_to_integer(step->source.mode, a, step->width, step->is_signed); }
OPERATION(real_to_real) { return emu_real_convert(step->mode, step->source.mode, a); }

// These two work on the bits, so that a NaN keeps them.
OPERATION(bfloat_to_float) { return a << 16; }
OPERATION(float_to_tf32) { return (a & 0x7f800000) == 0x7f800000 ? a & ~0x1fff : real_to_real(step, a, 0, 0, 0); }

OPERATION(real_to_integral) {
    return emu_real_round(step->mode, emu_real_integral(step->mode.rounding, emu_real_value(step->source.mode, a)));
}

OPERATION(reals_to_pair) { return real_to_real(step, a, 0, 0, 0) << step->width | real_to_real(step, b, 0, 0, 0); }
OPERATION(pair_to_pair) { return reals_to_pair(step, a >> step->source.width, a, 0, 0); }

static Operation *conversion(const PtxInstruction *instruction) {
    const PtxTypeInfo *to = &ptx_types[instruction->types[0]], *from = &ptx_types[instruction->types[1]];
    PtxModifier rounding = ptx_modifier(instruction, PTX_CLASS_ROUNDING);
    if (from->class != PTX_FLOATING) {
        if (to->class == PTX_FLOATING) return integer_to_real;
        if (ptx_has(instruction, PTX_MOD_PACK)) return pack_saturating;
        return ptx_has(instruction, PTX_MOD_SAT) ? resize_saturating : resize;
    }
    if (to->class != PTX_FLOATING) return real_to_integer;
    if (!instruction->modifier_count && instruction->types[0] == PTX_TYPE_F32 && instruction->types[1] == PTX_TYPE_BF16)
        return bfloat_to_float;
    if (rounding == PTX_MOD_RNA && instruction->modifier_count == 1) return float_to_tf32;
    if (to->lanes == 2) return from->lanes == 2 ? pair_to_pair : reals_to_pair;
    return rounding >= PTX_MOD_RNI && rounding <= PTX_MOD_RPI ? real_to_integral : real_to_real;
}

static bool decode_cvt(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    PtxType to = instruction->types[0], from = instruction->types[1];
    if (!from || ptx_types[to].bits > 64 || ptx_types[from].bits > 64) return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) emu_ptx_push_operand(decoder, i, from);
    Operation *compute = conversion(instruction);
    Step *step = emu_ptx_emit(decoder, compute == resize ? run_resize : emu_ptx_lanewise, to, 1);
    step->compute = compute;
    step->source.width = ptx_types[from].bits / ptx_types[from].lanes;
    step->source.is_signed = ptx_types[from].class == PTX_SIGNED;
    step->source.mode = emu_ptx_mode(instruction, from);
    step->source.mode.flush &= from == PTX_TYPE_F32 && to != PTX_TYPE_F16 && to != PTX_TYPE_BF16;
    step->mode.flush &= to == PTX_TYPE_F32;
    return true;
}

// ---- Comparisons

uint8_t emu_ptx_relations(const PtxInstruction *instruction) {
    enum { L = EMU_LESS, E = EMU_EQUAL, G = EMU_GREATER, U = EMU_UNORDERED };
    static const uint8_t relations[PTX_MOD_COUNT] = {
        [PTX_MOD_EQ] = E,      [PTX_MOD_NE] = L | G,      [PTX_MOD_LT] = L,      [PTX_MOD_LE] = L | E,
        [PTX_MOD_GT] = G,      [PTX_MOD_GE] = G | E,      [PTX_MOD_LO] = L,      [PTX_MOD_LS] = L | E,
        [PTX_MOD_HI] = G,      [PTX_MOD_HS] = G | E,      [PTX_MOD_EQU] = E | U, [PTX_MOD_NEU] = L | G | U,
        [PTX_MOD_LTU] = L | U, [PTX_MOD_LEU] = L | E | U, [PTX_MOD_GTU] = G | U, [PTX_MOD_GEU] = G | E | U,
        [PTX_MOD_NAN] = U,     [PTX_MOD_NUM] = L | E | G};
    uint8_t result = 0;
    for (uint32_t i = 0; i < instruction->modifier_count; i++) result |= relations[instruction->modifiers[i]];
    return result;
}

FAST_OPERATION(compare_integers, (emu_compare_integers(a, b, step->width, step->is_signed) & step->variant) != 0)
OPERATION(compare_reals) { return (emu_real_compare(step->mode, a, b) & step->variant) != 0; }

// The sources are what the comparison gave for each half, and the predicate to combine with.
static bool outcome(const Warp *warp, const Step *step, uint32_t lane, uint32_t half) {
    uint64_t compared = operand_row(warp, step, 2)[lane], other = operand_row(warp, step, 3)[lane];
    uint64_t value = !half ? compared : step->width ? compared >> 16 : ~compared;
    return emu_combine_integers(step->variant, 1, false, value, other) & 1;
}

static void run_set_predicates(Warp *warp, const Step *step, EmuMask mask) {
    emu_for_each_lane(lane, mask) {
        bool first = outcome(warp, step, lane, 0), second = outcome(warp, step, lane, 1);
        operand_row(warp, step, 0)[lane] = first;
        operand_row(warp, step, 1)[lane] = second;
    }
}

static void run_set_value(Warp *warp, const Step *step, EmuMask mask) {
    bool is_real = ptx_types[step->instruction->types[0]].class == PTX_FLOATING;
    uint64_t truth = is_real ? emu_real_round(step->mode, 1) : step->width ? 0xffff : UINT32_MAX;
    emu_for_each_lane(lane, mask) operand_row(warp, step, 0)[lane] =
        truth * outcome(warp, step, lane, 0) | (step->width ? truth * outcome(warp, step, lane, 1) << 16 : 0);
}

static void emit_comparison(Decoder *decoder, Slot result, Slot a, Slot b, PtxType type, uint8_t relations) {
    emu_ptx_push(decoder, result);
    emu_ptx_push(decoder, a);
    emu_ptx_push(decoder, b);
    Handler *run = ptx_types[type].class != PTX_FLOATING ? run_compare_integers
                   : ptx_types[type].lanes == 2          ? run_packed
                                                         : emu_ptx_lanewise;
    Step *step = emu_ptx_emit(decoder, run, type, 1);
    step->compute = compare_reals;
    step->variant = relations;
}

static bool decode_comparison(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    const PtxOperand *operands = instruction->operands;
    bool is_set = instruction->opcode == PTX_OP_SET;
    PtxType type = instruction->types[is_set];
    if (!type || instruction->operand_count < 3) return false;
    bool simple = !is_set && instruction->operand_count == 3 && operands[0].kind != PTX_OPERAND_PAIR;
    Slot compared = simple ? emu_ptx_slot(decoder, &operands[0], type) : emu_ptx_temporary(decoder);
    Slot a = emu_ptx_slot(decoder, &operands[1], type), b = emu_ptx_slot(decoder, &operands[2], type);
    emit_comparison(decoder, compared, a, b, type, emu_ptx_relations(instruction));
    if (simple) return true;
    emu_ptx_push_pair(decoder);
    emu_ptx_push(decoder, compared);
    if (!emu_ptx_push_operand(decoder, 3, PTX_TYPE_PRED)) emu_ptx_push(decoder, emu_ptx_constant(decoder, 1));
    Step *step = emu_ptx_emit(decoder, is_set ? run_set_value : run_set_predicates, instruction->types[0], 2);
    step->variant = instruction->operand_count > 3 ? emu_ptx_combiner(instruction) : EMU_AND;
    step->width = ptx_types[type].lanes == 2 ? 16 : 0;
    return true;
}

static bool decode_slct(Decoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    if (instruction->operand_count < 4 || !instruction->types[1]) return false;
    Slot holds = emu_ptx_temporary(decoder),
         tested = emu_ptx_slot(decoder, &instruction->operands[3], instruction->types[1]);
    emit_comparison(decoder, holds, tested, emu_ptx_constant(decoder, 0), instruction->types[1],
                    EMU_GREATER | EMU_EQUAL);
    for (uint32_t i = 0; i < 3; i++) emu_ptx_push_operand(decoder, i, instruction->types[0]);
    emu_ptx_push(decoder, holds);
    return emu_ptx_emit(decoder, run_choose, instruction->types[0], 1);
}

Step *emu_ptx_emit_with(Decoder *decoder, Handler *run) {
    Step *step = emu_ptx_emit_operation(decoder, NULL, decoder->instruction->types[0]);
    step->run = run;
    return step;
}

bool emu_ptx_decode_move(Decoder *decoder) {
    switch (decoder->instruction->opcode) {
    case PTX_OP_MOV: return decode_mov(decoder);
    case PTX_OP_CVT: return decode_cvt(decoder);
    case PTX_OP_CVTA: return emu_ptx_emit_with(decoder, run_cvta);
    case PTX_OP_ISSPACEP: return emu_ptx_emit_with(decoder, run_isspacep);
    case PTX_OP_SELP: return emu_ptx_emit_with(decoder, run_choose);
    case PTX_OP_SLCT: return decode_slct(decoder);
    case PTX_OP_SET:
    case PTX_OP_SETP: return decode_comparison(decoder);
    default: return false;
    }
}
