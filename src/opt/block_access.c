// Turns copies and fills of memory into loads and stores: a short run of them, or a loop for anything large, so that
// the code stays small however big the object is.
#include "opt/optimizer.h"

enum { MOST_PIECES = 32, PIECES_PER_TRIP = 4 };

typedef struct {
    IrBuilder *builder;
    IrInst inst;
    IrValue to, from; // a fill's `from` is its byte
    unsigned align_log2;
} Transfer;

static IrValue advance(IrBuilder *builder, IrValue address, IrValue distance) {
    return ir_binary(builder, IR_OFFSET, address, ir_resize(builder, ir_type_of(builder, address), distance, false));
}

static unsigned piece_size(const Transfer *self) { return 1U << MIN(self->align_log2, 2); }

// Moves `size` bytes from `start` on, in at most MOST_PIECES pieces. All are read first, so that they can form vectors.
static void move_run(const Transfer *self, IrValue start, unsigned start_align_log2, uint64_t size) {
    IrBuilder *builder = self->builder;
    IrValue pieces[MOST_PIECES + 2];
    for (unsigned stores = 0; stores < 2; stores++) {
        IrValue *piece = pieces;
        for (uint64_t at = 0, width; at < size; at += width, piece++) {
            width = (uint64_t)1 << bits_log2(MIN(piece_size(self), size - at));
            IrType type = ir_integer_type((unsigned)width);
            uint32_t alignment = 1U << MIN(MIN(self->align_log2, start_align_log2), bits_trailing_zeros(at));
            if (!stores && self->inst.op == IR_FILL_MEMORY) {
                *piece =
                    ir_binary_constant(builder, IR_MUL, ir_resize(builder, type, self->from, false), UINT64_MAX / 255);
                continue;
            }
            IrValue address =
                ir_binary_constant(builder, IR_OFFSET, advance(builder, stores ? self->to : self->from, start), at);
            if (stores)
                ir_store(builder, (IrSpace)self->inst.space, address, *piece, alignment,
                         self->inst.flags & IR_VOLATILE);
            else
                *piece = ir_load(builder, type, (IrSpace)self->inst.mode, address, alignment, self->inst.flags);
        }
    }
}

// Moves the bytes from `start` up to `end`, whose distance is a multiple of `step`.
static void move_in_loop(const Transfer *self, IrValue start, IrValue end, unsigned step) {
    IrBuilder *builder = self->builder;
    IrValue has_work = ir_compare(builder, IR_NOT_EQUAL, start, end);
    if (!draft_outcome(builder, has_work)) return;
    IrBlockId before = ir_new_block(builder), header = ir_new_block(builder), done = ir_new_block(builder);
    ir_branch(builder, has_work, before, done, 0);
    ir_enter_block(builder, before);
    ir_hint_loop(builder, header, (IrLoopHint){IR_UNROLL_NEVER, builder->location, builder->site, .is_settled = true});
    ir_enter_block(builder, header);
    IrValue position = draft_add_phi(builder, header, ir_type_of(builder, start), 2);
    move_run(self, position, bits_log2(step), step);
    IrValue next = ir_binary_constant(builder, IR_ADD, position, step);
    memcpy(draft_operands(builder, position), (IrValue[]){start, next}, 2 * sizeof(IrValue));
    IrBlockId ways = draft_fork_branch(builder, ir_compare(builder, IR_NOT_EQUAL, next, end), 0);
    builder->block = ways;
    ir_jump(builder, header);
    builder->block = ways + 1;
    ir_enter_block(builder, done);
}

void opt_expand_block_access(IrBuilder *builder, const IrInst *inst, const IrValue *operands) {
    Transfer self = {builder, *inst, operands[0], operands[1]};
    uint64_t address_bits = fold_possible_bits(builder, self.to) |
                            (inst->op == IR_COPY_MEMORY ? fold_possible_bits(builder, self.from) : 0),
             size;
    self.align_log2 = MAX(inst->align_log2, MIN(bits_trailing_zeros(address_bits), 4));
    bool is_constant = fold_constant(builder, operands[2], &size);
    IrType counter = fold_possible_bits(builder, operands[2]) >> 31 ? IR_I64 : IR_I32;
    IrValue zero = ir_constant(builder, counter, 0), end = ir_resize(builder, counter, operands[2], false);
    if (is_constant && size <= (uint64_t)piece_size(&self) * MOST_PIECES) {
        move_run(&self, zero, self.align_log2, size);
        return;
    }
    unsigned step = piece_size(&self) * PIECES_PER_TRIP;
    IrValue bulk = ir_binary_constant(builder, IR_AND, end, ~(uint64_t)(step - 1));
    move_in_loop(&self, zero, bulk, step);
    if (is_constant) {
        move_run(&self, bulk, bits_log2(step), size % step);
    } else {
        self.align_log2 = 0;
        move_in_loop(&self, bulk, end, 1);
    }
}
