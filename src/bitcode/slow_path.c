// Finds a function's slow paths: the reductions of huge arguments of sines and their kin. For doubles libdevice calls
// them, and the branch to the call is only marked as unlikely. For floats it has inlined them, recognizable by their
// one loop that must not be unrolled, and they are made functions again so that all uses share one copy.
#include "bitcode/body.h"

// The first of the blocks that always run together with `block`.
static uint32_t start_of_arm(const BitcodeBody *body, uint32_t block) {
    const BitcodeBlock *blocks = body->blocks.items;
    while (block && (blocks[block].edge_count > 1 || bitcode_successors(body, blocks[block].dominator).count == 1))
        block = blocks[block].dominator;
    return block;
}

// The block that ends in the only edge that leaves the blocks dominated by `start`, if that is a plain jump.
static uint32_t only_way_out(const BitcodeBody *body, uint32_t start) {
    uint32_t last = 0;
    array_for_each (block, &body->order) {
        if (!bitcode_dominates(body, start, *block)) continue;
        IrList successors = bitcode_successors(body, *block);
        if (!successors.count) return 0;
        for (uint32_t i = 0; i < successors.count; i++) {
            if (bitcode_dominates(body, start, successors.items[i])) continue;
            if (last || successors.count > 1) return 0;
            last = *block;
        }
    }
    return last;
}

// The loop lies in one arm of a test for infinity, which lies in the arm for huge arguments.
static void mark_inlined_reduction(BitcodeBody *body, uint32_t header) {
    uint32_t inner = start_of_arm(body, header);
    uint32_t start = inner ? start_of_arm(body, body->blocks.items[inner].dominator) : 0;
    uint32_t last = start ? only_way_out(body, start) : 0;
    if (!last || body->blocks.items[bitcode_successors(body, last).items[0]].order < body->blocks.items[start].order)
        return;
    body->blocks.items[start].is_cold = true;
    array_for_each (block, &body->order) {
        if (bitcode_dominates(body, start, *block)) body->blocks.items[*block].slow_path = start;
    }
    body->blocks.items[start].slow_path_end = last;
}

static bool calls_slow_path(const BitcodeBody *body, const BitcodeInstruction *instruction) {
    BitcodeLibrary *library = body->library;
    uint32_t callee = instruction->opcode == BITCODE_CALL ? bitcode_operands(body, instruction)[3] : UINT32_MAX;
    return callee < library->global_count && library->values.items[callee].kind == BITCODE_FUNCTION &&
           library->values.items[callee].bits && strstr(bitcode_name(library, callee), "slowpath");
}

void bitcode_find_slow_paths(BitcodeBody *body, bool is_slow_itself) {
    array_for_each (id, &body->order) {
        const BitcodeBlock *block = &body->blocks.items[*id];
        if (block->is_never_unrolled && !is_slow_itself && !block->slow_path) mark_inlined_reduction(body, *id);
        for (uint32_t i = block->first; i < block->end; i++)
            if (calls_slow_path(body, &body->instructions.items[i]))
                body->blocks.items[start_of_arm(body, *id)].is_cold = true;
    }
}
