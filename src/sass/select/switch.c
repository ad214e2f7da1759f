// Selection of a switch: a binary search of its cases, whose small ranges are tested one by one and whose large, dense
// ones jump through a table. Each way to a target gets a block of its own, so that no edge is critical.
#include "sass/select/select.h"

enum { CHAINED_CASES = 3, TABLE_CASES = 8, TABLE_SPARSENESS = 3 };

typedef struct {
    SassSelector *selector;
    SassWords value;
    const IrCase *cases;
    IrList targets;
    bool is_divergent;
} Switch;

static SassWords case_words(const Switch *choice, uint64_t bits) {
    SassWords words = {sass_immediate((uint32_t)bits)};
    if (choice->value.high.kind) words.high = sass_immediate((uint32_t)(bits >> 32));
    return words;
}

static void link(SassFunction *function, SassBlock *from, SassBlock *to) {
    from->phi_index = to->predecessors.count;
    array_push(function->arena, &from->successors, to);
    array_push(function->arena, &to->predecessors, from);
}

// Starts the next successor of `from`.
static void start_successor(Switch *choice, SassBlock *from) {
    SassFunction *function = choice->selector->function;
    SassBlock *block = sass_new_block(function);
    link(function, from, block);
    array_push(function->arena, &function->blocks, block);
    sass_enter_block(choice->selector, block);
}

static void jump(Switch *choice, uint32_t successor) {
    SassSelector *selector = choice->selector;
    SASS_EMIT(selector, SASS_BRA);
    link(selector->function, selector->block, selector->blocks[choice->targets.items[successor]]);
}

// Goes on in the block for when the test holds. Gives the block that branches.
static SassBlock *branch(Switch *choice, unsigned condition, SassWords left, SassWords right) {
    SassBlock *block = choice->selector->block;
    SASS_EMIT(choice->selector, SASS_BRA, .guard = sass_compare(choice->selector, condition, left, right));
    block->is_divergent = choice->is_divergent;
    start_successor(choice, block);
    return block;
}

// BRX is followed by a branch to each successor. The last one is the default.
static void jump_through_table(Switch *choice, uint32_t first, uint32_t end) {
    SassSelector *selector = choice->selector;
    uint32_t lowest = (uint32_t)choice->cases[first].value, size = (uint32_t)choice->cases[end - 1].value - lowest + 1;
    SassOperand index =
        SASS_VALUE(selector, SASS_VIMNMX, .a = sass_add(selector, choice->value.low, sass_immediate(-lowest)),
                   .b = sass_immediate(size), .x = sass_truth(true));
    SASS_EMIT(
        selector, SASS_BRX,
        .a = SASS_PAIR(selector, SASS_IMAD_WIDE, .a = index, .b = sass_immediate(sizeof(SassWord)), .c = sass_zero()));
    SassBlock *block = selector->block;
    block->is_divergent = choice->is_divergent;
    for (uint32_t entry = 0; entry <= size; entry++) {
        start_successor(choice, block);
        bool is_case = first < end && choice->cases[first].value - lowest == entry;
        jump(choice, is_case ? choice->cases[first++].successor : 0);
    }
}

static void search(Switch *choice, uint32_t first, uint32_t end) {
    uint32_t count = end - first;
    if (count >= TABLE_CASES && !choice->value.high.kind &&
        choice->cases[end - 1].value - choice->cases[first].value < (uint64_t)count * TABLE_SPARSENESS) {
        jump_through_table(choice, first, end);
    } else if (count > CHAINED_CASES) {
        uint32_t middle = first + count / 2;
        SassBlock *block =
            branch(choice, IR_LESS | IR_UNSIGNED, choice->value, case_words(choice, choice->cases[middle].value));
        search(choice, first, middle);
        start_successor(choice, block);
        search(choice, middle, end);
    } else {
        for (uint32_t i = first; i < end; i++) {
            SassBlock *block = branch(choice, IR_EQUAL, choice->value, case_words(choice, choice->cases[i].value));
            jump(choice, choice->cases[i].successor);
            start_successor(choice, block);
        }
        jump(choice, 0);
    }
}

void sass_select_switch(SassSelector *selector, IrBlockId block) {
    const IrInst *inst = ir_terminator(selector->source, block);
    uint32_t count;
    Switch choice = {selector, sass_words(selector, inst->operands[0]), ir_switch_cases(selector->source, inst, &count),
                     ir_successors(selector->source, block), !selector->is_uniform};
    search(&choice, 0, count);
}
