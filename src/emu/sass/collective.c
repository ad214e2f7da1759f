// Instructions that see the whole warp or its state: shuffles, votes, matrix products and special registers.
// They take the lanes that are active together; making the right ones so is the code's own task.
#include "emu/sass/engine.h"

static void run_shuffle(Warp *warp, const WordInst *inst, EmuMask mask) {
    Values a, b, c, d;
    emu_sass_read(warp, &inst->a, a);
    emu_sass_read(warp, &inst->b, b);
    emu_sass_read(warp, &inst->c, c);
    EmuMask in_range = 0;
    emu_for_each_lane(lane, mask) {
        int source = emu_shuffle_source(word_field(inst, 58, 2), lane, b[lane], c[lane]);
        d[lane] = source < 0 ? a[lane] : mask >> source & 1 ? a[source] : 0;
        in_range |= (EmuMask)(source >= 0) << lane;
    }
    emu_sass_write(warp, &inst->d, mask, d);
    emu_sass_set(warp, &inst->p, mask, in_range);
}

static void run_vote(Warp *warp, const WordInst *inst, EmuMask mask) {
    EmuMask votes = emu_sass_test(warp, &inst->x) & mask;
    bool outcomes[4] = {votes == mask, votes != 0, !votes || votes == mask};
    emu_sass_fill(warp, &inst->d, mask, votes);
    emu_sass_set(warp, &inst->p, mask, -(EmuMask)outcomes[word_field(inst, 72, 2)]);
}

static EmuMask lanes_equal(const Values values, EmuMask mask, uint64_t value) {
    EmuMask equal = 0;
    emu_for_each_lane(lane, mask) equal |= (EmuMask)(values[lane] == value) << lane;
    return equal;
}

static void run_match(Warp *warp, const WordInst *inst, EmuMask mask) {
    Values a, d;
    emu_sass_read(warp, &inst->a, a);
    bool unanimous = lanes_equal(a, mask, a[__builtin_ctz(mask)]) == mask;
    emu_for_each_lane(lane, mask) d[lane] = word_bit(inst, 79) || unanimous ? lanes_equal(a, mask, a[lane]) : 0;
    emu_sass_write(warp, &inst->d, mask, d);
    emu_sass_set(warp, &inst->p, mask, -(EmuMask)unanimous);
}

static void run_reduction(Warp *warp, const WordInst *inst, EmuMask mask) {
    static const uint8_t combiners[8] = {EMU_AND, EMU_OR, EMU_XOR, EMU_ADD, EMU_MIN, EMU_MAX};
    Values a;
    emu_sass_read(warp, &inst->a, a);
    uint64_t total = a[__builtin_ctz(mask)];
    emu_for_each_lane(lane, mask & (mask - 1)) total =
        emu_combine_integers(combiners[word_field(inst, 78, 3)], 32, word_bit(inst, 73), total, a[lane]);
    emu_sass_fill(warp, &inst->d, mask, total);
}

// P says whether the lanes differ.
static void run_to_uniform(Warp *warp, const WordInst *inst, EmuMask mask) {
    Values a;
    emu_sass_read(warp, &inst->a, a);
    emu_sass_write(warp, &inst->d, mask, a);
    emu_sass_set(warp, &inst->p, mask, -(EmuMask)(lanes_equal(a, mask, a[__builtin_ctz(mask)]) != mask));
}

static void run_election(Warp *warp, const WordInst *inst, EmuMask mask) {
    emu_sass_fill(warp, &inst->d, mask, __builtin_ctz(mask));
    emu_sass_set(warp, &inst->p, mask, mask & -mask);
}

// P2R and R2P move the predicates that B names to or from one byte of a register.
static void run_predicate_bits(Warp *warp, const WordInst *inst, EmuMask mask) {
    Values a, b;
    emu_sass_read(warp, &inst->a, a);
    emu_sass_read(warp, &inst->b, b);
    emu_for_each_lane(index, b[__builtin_ctz(mask)] & 0x7f) {
        WordOperand predicate = {inst->pipe == PIPE_UNIFORM ? FILE_UNIFORM_PREDICATE : FILE_PREDICATE, index};
        uint32_t position = 8 * word_field(inst, 76, 2) + index;
        EmuMask held = emu_sass_test(warp, &predicate), given = 0;
        emu_for_each_lane(lane, mask) {
            given |= (a[lane] >> position & 1) << lane;
            a[lane] = (a[lane] & ~(1ull << position)) | (uint64_t)(held >> lane & 1) << position;
        }
        if (inst->op == WORD_R2P) emu_sass_set(warp, &predicate, mask, given);
    }
    emu_sass_write(warp, &inst->d, mask, a);
}

static uint64_t special_value(Warp *warp, uint32_t lane, unsigned number) {
    enum {
        LANE = 0,
        THREAD = 0x21,
        BLOCK = 0x25,
        SHARED_HIGH = 0x2f,
        LANE_MASKS = 0x38,
        CLOCK = 0x50,
        TIMER = 0x52,
        VIRTUAL_ID = 0x03,
        PROCESSOR = 0x43,
        BLOCK_IN_CLUSTER = 0x88,
        ZERO = 0xff
    };
    uint64_t self = 1ull << lane, masks[] = {self, self - 1, 2 * self - 1, -2 * self, -self};
    switch (number) {
    case LANE: return lane;
    case VIRTUAL_ID: return warp->base.index << 8 | lane;
    case THREAD ... THREAD + 2: return emu_thread_index(&warp->base, lane, (int)number - THREAD);
    case BLOCK ... BLOCK + 2: return warp->base.block->index[number - BLOCK];
    case SHARED_HIGH: return EMU_SHARED_WINDOW >> 32;
    case LANE_MASKS ... LANE_MASKS + 4: return masks[number - LANE_MASKS];
    case CLOCK ... TIMER + 1: return warp->base.grid->clock >> 32 * (number & 1);
    case PROCESSOR:
    case BLOCK_IN_CLUSTER:
    case ZERO: return 0;
    default: emu_fault(&warp->base, lane, EMU_BAD_INSTRUCTION, "special register 0x%x is not emulated", number);
    }
}

static void run_read_special(Warp *warp, const WordInst *inst, EmuMask mask) {
    Values values;
    if (inst->op == WORD_CS2R) emu_clock(warp->base.grid);
    emu_for_each_lane(lane, mask) values[lane] = special_value(warp, lane, word_field(inst, 72, 8));
    emu_sass_write(warp, &inst->d, mask, values);
}

static void run_read_address(Warp *warp, const WordInst *inst, EmuMask mask) {
    emu_sass_fill(warp, &inst->d, mask, CODE_WINDOW + (inst + 1 - warp->kernel->code) * WORD_BYTES + inst->offset);
}

static void run_barrier_result(Warp *warp, const WordInst *inst, EmuMask mask) {
    uint32_t votes = warp->base.votes;
    emu_sass_fill(warp, &inst->d, mask, votes);
    emu_sass_set(warp, &inst->p, mask, -(EmuMask)(warp->needs_all_votes ? votes == warp->base.voters : votes != 0));
}

// A lane that saves a barrier keeps in its own bit whether it is due there, so that a late one is still due afterwards.
static void run_barrier_move(Warp *warp, const WordInst *inst, EmuMask mask) {
    EmuMask *members = &warp->convergence[word_field(inst, 24, 4)], *due = &warp->due[word_field(inst, 24, 4)];
    Values values;
    emu_sass_read(warp, &inst->b, values);
    emu_sass_fill(warp, &inst->d, mask, (*members & ~mask) | (*due & mask));
    if (inst->op != WORD_BMOV_TO && !word_bit(inst, 84)) return;
    *members = values[__builtin_ctz(mask)];
    *due &= ~mask;
    emu_for_each_lane(lane, mask) *due |= values[lane] & 1u << lane;
}

static EmuProduct product_of(const WordInst *inst) {
    WordShape shape = word_matrix_shape(inst);
    EmuElement input = {shape.input_bits, EMU_F64, inst->op != WORD_IMMA},
               sum = {shape.sum_bits, EMU_F64, input.is_real, true};
    if (inst->op == WORD_HMMA) {
        input.format = word_bit(inst, 83) ? EMU_TF32 : word_bit(inst, 82) ? EMU_BF16 : EMU_F16;
        sum.format = sum.width == 32 ? EMU_F32 : EMU_F16;
    }
    EmuProduct product = {shape.m,
                          shape.n,
                          shape.k,
                          input,
                          input,
                          sum,
                          sum,
                          .rounding = word_field(inst, 78, 2),
                          .saturate = word_bit(inst, 82)};
    product.a.is_signed = word_bit(inst, 76);
    product.b.is_signed = word_bit(inst, 78);
    return product;
}

static void run_product(Warp *warp, const WordInst *inst, EmuMask mask) {
    emu_require_whole_warp(&warp->base, mask);
    EmuProduct product = product_of(inst);
    uint32_t step = inst->op == WORD_DMMA ? 2 : 1;
    EmuFragment a, b, c, d;
    emu_sass_read_fragment(warp, inst->a, step, &a);
    emu_sass_read_fragment(warp, inst->b, step, &b);
    emu_sass_read_fragment(warp, inst->c, step, &c);
    emu_multiply_matrices(&product, &a, &b, &c, &d);
    emu_sass_write_fragment(warp, inst->d, step, &d);
}

static void run_transpose(Warp *warp, const WordInst *inst, EmuMask mask) {
    emu_require_whole_warp(&warp->base, mask);
    Values a, d;
    emu_sass_read(warp, &inst->a, a);
    for (uint32_t lane = 0; lane < EMU_LANES; lane++) d[lane] = emu_transposed_tile(a, lane);
    emu_sass_write(warp, &inst->d, mask, d);
}

Handler *const emu_sass_warp_ops[WORD_OP_COUNT] = {
    [WORD_SHFL] = run_shuffle,         [WORD_VOTE] = run_vote,
    [WORD_MATCH] = run_match,          [WORD_REDUX] = run_reduction,
    [WORD_R2UR] = run_to_uniform,      [WORD_ELECT] = run_election,
    [WORD_P2R] = run_predicate_bits,   [WORD_R2P] = run_predicate_bits,
    [WORD_S2R] = run_read_special,     [WORD_S2UR] = run_read_special,
    [WORD_CS2R] = run_read_special,    [WORD_LEPC] = run_read_address,
    [WORD_B2R] = run_barrier_result,   [WORD_BMOV_FROM] = run_barrier_move,
    [WORD_BMOV_TO] = run_barrier_move, [WORD_HMMA] = run_product,
    [WORD_IMMA] = run_product,         [WORD_DMMA] = run_product,
    [WORD_MOVM] = run_transpose,
};
