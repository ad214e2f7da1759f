// Read-only tables, and the switches that become a look-up in one: those whose arms only choose among constants.
#include "opt/optimizer.h"

enum { LARGEST_TABLE = 1024, MOST_ENTRIES_PER_CASE = 8, MOST_TABLES = 4, LONGEST_PASSAGE = 64 };

IrGlobalId opt_intern_table(Optimizer *optimizer, const IrSlot *object, const uint8_t *bytes) {
    Context *context = optimizer->context;
    IrModule *module = optimizer->module;
    uint64_t *known = map_slot(&context->arena, &optimizer->tables_by_content, hash_bytes(bytes, object->size) | 1);
    IrGlobal *table = module->globals.items[*known];
    if (!table || table->size != object->size || memcmp(table->bytes, bytes, object->size) != 0) {
        Name name = name_from_string(context, arena_format(&context->arena, "$table%u", module->globals.count));
        IrGlobal global = {name,
                           object->name,
                           object->location,
                           IR_SPACE_GLOBAL,
                           .is_read_only = true,
                           .is_dropped = true,
                           .size = object->size};
        global.bytes = arena_copy(&context->arena, bytes, object->size);
        *known = ir_add_global(module, global);
        table = module->globals.items[*known];
    }
    table->alignment = MAX(table->alignment, object->alignment);
    return (IrGlobalId)*known;
}

typedef struct {
    const IrFunction *function;
    uint32_t arm_count;
    IrBlockId *arm_ends, join;
    const IrCase *cases;
    uint32_t case_count;
    uint64_t span; // from the least case to past the greatest; the table's entry there is the default
} Choice;

static bool is_passage(const IrFunction *function, IrBlockId block) {
    return ir_inst(function, ir_block(function, block)->first)->op == IR_JUMP &&
           !ir_is_loop_header(function, ir_successors(function, block).items[0]);
}

// Follows each arm through empty blocks, and returns whether they all come to the same one.
static bool find_join(Choice *choice, IrList arms) {
    for (uint32_t i = 0; i < arms.count; i++) {
        IrBlockId block = arms.items[i];
        for (unsigned step = 0; step < LONGEST_PASSAGE && is_passage(choice->function, block); step++) {
            choice->arm_ends[i] = block;
            block = ir_successors(choice->function, block).items[0];
        }
        if (i && block != choice->join) return false;
        choice->join = block;
    }
    return true;
}

static IrValue chosen_value(const Choice *choice, IrValue phi, uint32_t arm) {
    IrList operands = ir_operands(choice->function, ir_inst(choice->function, phi));
    return operands.items[ir_predecessor_index(choice->function, choice->join, choice->arm_ends[arm])];
}

// Where the cases leave no gap, the default's value need not be a constant.
static bool chooses_constants(const Choice *choice) {
    unsigned count = 0;
    ir_for_each_phi (phi, choice->function, choice->join) {
        if (++count > MOST_TABLES) return false;
        for (uint32_t arm = choice->span == choice->case_count; arm < choice->arm_count; arm++)
            if (ir_inst(choice->function, chosen_value(choice, phi, arm))->op != IR_CONSTANT) return false;
    }
    return true;
}

// A table of at most 64 bits is a constant, and is read by a shift.
static IrValue read_entry(Optimizer *optimizer, IrBuilder *builder, const uint64_t *entries, uint64_t count,
                          IrType type, IrValue index) {
    uint64_t all = 1, packed = 0;
    for (uint64_t i = 0; i < count; i++) all |= entries[i];
    unsigned width = bits_log2(all) + 1, size = ir_type_size(type);
    if (ir_type_is_integer(type) && width * count <= 64) {
        for (uint64_t i = 0; i < count; i++) packed |= entries[i] << i * width;
        IrValue table = ir_constant(builder, packed >> 32 ? IR_I64 : IR_I32, packed);
        IrValue entry = ir_binary(builder, IR_LSHR, table, ir_binary_constant(builder, IR_MUL, index, width));
        return ir_resize(builder, type, ir_binary_constant(builder, IR_AND, entry, bits_mask(width)), false);
    }
    uint8_t *bytes = arena_allocate(builder->draft->arena, count * size);
    for (uint64_t i = 0; i < count; i++) memcpy(bytes + i * size, &entries[i], size);
    IrSlot object = {count * size, size, .location = builder->location};
    IrValue offset = ir_binary_constant(builder, IR_MUL, ir_resize(builder, IR_I64, index, false), size);
    IrValue address =
        ir_binary(builder, IR_OFFSET, ir_global_address(builder, opt_intern_table(optimizer, &object, bytes)), offset);
    return ir_resize(builder, type, ir_load(builder, MAX(type, IR_I8), IR_SPACE_GLOBAL, address, size, 0), false);
}

static IrValue look_up(Optimizer *optimizer, IrCopier *copier, const Choice *choice, IrValue phi, IrValue index) {
    IrBuilder *builder = copier->builder;
    uint64_t *entries = arena_new_array(builder->draft->arena, uint64_t, choice->span + 1);
    for (uint64_t i = 0; i <= choice->span; i++) {
        uint32_t arm = draft_find_case(choice->cases, choice->case_count, choice->cases[0].value + i);
        const IrInst *chosen = ir_inst(choice->function, chosen_value(choice, phi, arm));
        if (chosen->op == IR_CONSTANT) entries[i] = ir_constant_bits(chosen);
    }
    IrType type = (IrType)ir_inst(choice->function, phi)->type;
    IrValue entry = read_entry(optimizer, builder, entries, choice->span + 1, type, index);
    IrValue otherwise = chosen_value(choice, phi, 0);
    if (ir_inst(choice->function, otherwise)->op == IR_CONSTANT) return entry;
    IrValue is_default = ir_compare(builder, IR_EQUAL, index, ir_constant(builder, IR_I32, choice->span));
    return ir_select(builder, is_default, ir_copy_value(copier, otherwise), entry);
}

bool opt_switch_to_table(Optimizer *optimizer, IrCopier *copier, IrBlockId block) {
    IrBuilder *builder = copier->builder;
    const IrInst *inst = ir_terminator(copier->source, block);
    if (inst->op != IR_SWITCH) return false;
    IrList arms = ir_successors(copier->source, block);
    Choice choice = {copier->source, arms.count, arena_new_array(builder->draft->arena, IrBlockId, arms.count)};
    choice.cases = ir_switch_cases(copier->source, inst, &choice.case_count);
    choice.span = choice.cases[choice.case_count - 1].value - choice.cases[0].value + 1;
    if (choice.span - 1 >= MIN(LARGEST_TABLE, (uint64_t)MOST_ENTRIES_PER_CASE * choice.case_count) ||
        !find_join(&choice, arms) || !chooses_constants(&choice))
        return false;
    IrValue index =
        ir_binary_constant(builder, IR_SUB, ir_copy_value(copier, inst->operands[0]), choice.cases[0].value);
    index = ir_resize(builder, IR_I32, ir_binary_constant(builder, IR_UMIN, index, choice.span), false);
    IrValue values[MOST_TABLES];
    uint32_t count = 0;
    ir_for_each_phi (phi, copier->source, choice.join)
        values[count++] = look_up(optimizer, copier, &choice, phi, index);
    ir_copy_edge_with(copier, choice.join, values, count);
    return true;
}
