// Writes the body of a function: its blocks in order, the copies that stand for phis, and the terminators.
#include "ptx/write/writer.h"

// A switch becomes a table if it has this many cases, and they fill at least a third of their range.
enum { FEWEST_TABLE_CASES = 12, TABLE_SPARSENESS = 3, FIRST_WITH_TABLES = 30, MOST_LINEAR_CASES = 3 };

static void write_location(PtxWriter *writer, SourceLocation location) {
    if (!location || location == writer->location) return;
    writer->location = location;
    SourcePosition position = source_position(writer->context, location);
    if (!position.path) return;
    uint64_t *number = map_slot(&writer->context->arena, &writer->file_numbers, position.path);
    if (!*number) {
        array_push(&writer->context->arena, &writer->file_paths, position.path);
        *number = writer->file_paths.count;
    }
    ptx_put(writer, "\t.loc %U %u %u\n", *number, position.line, position.column);
}

static void write_copies(PtxWriter *writer, IrBlockId from, IrBlockId to) {
    const IrFunction *function = writer->function;
    uint32_t index = UINT32_MAX;
    ir_for_each_phi (phi, function, to) {
        if (index == UINT32_MAX) index = ir_predecessor_index(function, to, from);
        const IrInst *inst = ir_inst(function, phi);
        IrValue value = ir_operands(function, inst).items[index];
        if (ptx_home(writer, value) == ptx_home(writer, phi) || ir_inst(function, value)->op == IR_UNDEFINED) continue;
        PtxVirtual shadow = writer->values[phi].shadow;
        ptx_line(writer, "mov%s %r, %v", ptx_register_suffix(inst->type), shadow ? shadow : ptx_virtual_of(writer, phi),
                 value);
    }
}

static IrBlockId destination_of(const PtxWriter *writer, IrBlockId block) {
    return writer->blocks[block].is_skipped ? ir_successors(writer->function, block).items[0] : block;
}

static uint32_t label_of(PtxWriter *writer, IrBlockId block) {
    block = destination_of(writer, block);
    writer->blocks[block].has_label = true;
    return block;
}

static void write_jump(PtxWriter *writer, IrBlockId target, IrBlockId next) {
    if (destination_of(writer, target) != next) ptx_line(writer, "bra.uni $B%u", label_of(writer, target));
}

static void write_branch(PtxWriter *writer, IrBlockId block, IrBlockId next) {
    const IrFunction *function = writer->function;
    const IrBlockId *successors = ir_successors(function, block).items;
    for (int i = 0; i < 2; i++)
        if (writer->blocks[successors[i]].is_skipped)
            write_copies(writer, successors[i], destination_of(writer, successors[i]));
    bool is_negated;
    PtxVirtual condition =
        ptx_virtual_of(writer, ptx_match_condition(writer, ir_terminator(function, block), &is_negated));
    int taken = destination_of(writer, successors[0]) == next || destination_of(writer, successors[1]) <= block;
    ptx_line(writer, is_negated != taken ? "@!%r bra $B%u" : "@%r bra $B%u", condition,
             label_of(writer, successors[taken]));
    write_jump(writer, successors[!taken], next);
}

typedef struct {
    IrType type;
    PtxVirtual value;
    const IrBlockId *successors;
} Switch;

static void write_case_test(PtxWriter *writer, const Switch *self, const char *comparison, uint64_t bound,
                            uint32_t label) {
    PtxVirtual predicate = ptx_new_virtual(writer, IR_I1);
    ptx_line(writer, "setp.%s%s %r, %r, %U", comparison, ptx_memory_suffix(self->type), predicate, self->value, bound);
    ptx_line(writer, "@%r bra $B%u", predicate, label);
}

static void write_case_table(PtxWriter *writer, const Switch *self, const IrCase *cases, uint32_t count) {
    uint64_t last = cases[count - 1].value - cases[0].value;
    Switch index = {self->type, ptx_new_virtual(writer, self->type)};
    ptx_line(writer, "sub%s %r, %r, %U", ptx_memory_suffix(self->type), index.value, self->value, cases[0].value);
    write_case_test(writer, &index, "gt", last, label_of(writer, self->successors[0]));
    PtxVirtual narrow = self->type == IR_I32 ? index.value : ptx_new_virtual(writer, IR_I32);
    if (narrow != index.value) ptx_line(writer, "cvt.u32.u64 %r, %r", narrow, index.value);

    uint32_t table = writer->label_count++;
    ptx_put(writer, "$B%u: .branchtargets ", table);
    for (uint64_t i = 0, next = 0; i <= last; i++) {
        uint32_t successor = cases[next].value - cases[0].value == i ? cases[next++].successor : 0;
        ptx_put(writer, i < last ? "$B%u, " : "$B%u;\n", label_of(writer, self->successors[successor]));
    }
    ptx_line(writer, "brx.idx %r, $B%u", narrow, table);
}

// A binary search, down to a few comparisons or a dense table.
static void write_cases(PtxWriter *writer, const Switch *self, const IrCase *cases, uint32_t count) {
    if (count <= MOST_LINEAR_CASES) {
        for (uint32_t i = 0; i < count; i++)
            write_case_test(writer, self, "eq", cases[i].value, label_of(writer, self->successors[cases[i].successor]));
        write_jump(writer, self->successors[0], 0);
    } else if (count >= FEWEST_TABLE_CASES && writer->architecture >= FIRST_WITH_TABLES &&
               cases[count - 1].value - cases[0].value < (uint64_t)count * TABLE_SPARSENESS) {
        write_case_table(writer, self, cases, count);
    } else {
        uint32_t half = count / 2, upper = writer->label_count++;
        write_case_test(writer, self, "ge", cases[half].value, upper);
        write_cases(writer, self, cases, half);
        ptx_put(writer, "$B%u:\n", upper);
        write_cases(writer, self, cases + half, count - half);
    }
}

static void write_switch(PtxWriter *writer, IrBlockId block) {
    const IrInst *inst = ir_terminator(writer->function, block);
    Switch self = {ptx_inst(writer, inst->operands[0])->type, ptx_virtual_of(writer, inst->operands[0]),
                   ir_successors(writer->function, block).items};
    uint32_t count;
    const IrCase *cases = ir_switch_cases(writer->function, inst, &count);
    write_cases(writer, &self, cases, count);
}

static void write_terminator(PtxWriter *writer, IrBlockId block) {
    const IrFunction *function = writer->function;
    const IrInst *inst = ir_terminator(function, block);
    IrBlockId next = block + 1;
    while (next < function->blocks.count && writer->blocks[next].is_skipped) next++;
    switch (inst->op) {
    case IR_JUMP:
        write_copies(writer, block, ir_successors(function, block).items[0]);
        write_jump(writer, ir_successors(function, block).items[0], next);
        break;
    case IR_BRANCH: write_branch(writer, block, next); break;
    case IR_SWITCH: write_switch(writer, block); break;
    case IR_RETURN: ptx_write_return(writer, inst); break;
    case IR_TRAP: ptx_line(writer, "trap"); __attribute__((fallthrough));
    default: ptx_line(writer, "exit"); break; // without it ptxas takes control to fall into the next block
    }
}

static void write_block(PtxWriter *writer, IrBlockId block) {
    const IrFunction *function = writer->function;
    bool is_header = ir_is_loop_header(function, block), wants_lines = writer->context->options->line_info;
    if (is_header || writer->blocks[block].has_label) ptx_put(writer, "$B%u:\n", block);
    if (is_header && writer->architecture >= PTX_FERMI) {
        IrLoopHint hint = ir_loop(function, ir_block(function, block)->loop)->hint;
        if (hint.is_settled || hint.unroll == IR_UNROLL_NEVER) ptx_line(writer, ".pragma \"nounroll\"");
    }
    writer->location = 0;
    ir_for_each_inst (value, function, block) {
        const IrInst *inst = ir_inst(function, value);
        const PtxValuePlan *plan = &writer->values[value];
        if (inst->op == IR_PHI) {
            if (plan->shadow) ptx_line(writer, "mov%s %v, %r", ptx_register_suffix(inst->type), value, plan->shadow);
        } else if (plan->last_use || !ir_op_is(inst->op, IR_PURE)) {
            if (wants_lines) write_location(writer, inst->location);
            if (ir_op_is(inst->op, IR_TERMINATOR))
                write_terminator(writer, block);
            else
                ptx_write_instruction(writer, value);
        }
    }
}

static void write_symbol_addresses(PtxWriter *writer) {
    const IrFunction *function = writer->function;
    for (IrValue value = 1; value < ir_block(function, 1)->first; value++) {
        const IrInst *inst = ir_inst(function, value);
        if (!writer->values[value].last_use || ptx_is_immediate(inst)) continue;
        if (inst->op == IR_PARAMETER && function->signature.parameters[inst->detail].passing != IR_PASS_BYTES) continue;
        ptx_line(writer, "mov%s %v, %a", ptx_memory_suffix(inst->type), value, (PtxAddress){value, .is_symbol = true});
    }
}

// The statements go to `scratch` first, because the declarations before them must count their registers.
void ptx_write_body(PtxWriter *writer, const IrFunction *function, Text *scratch) {
    Text *text = writer->text;
    ArenaMark mark = arena_mark(&writer->context->scratch);
    writer->function = function;
    writer->label_count = function->blocks.count;
    writer->results.count = 0;
    memset(writer->register_counts, 0, sizeof writer->register_counts);
    ptx_plan_function(writer);

    writer->text = scratch;
    scratch->length = 0;
    writer->location = 0;
    if (writer->context->options->line_info) write_location(writer, function->location);
    ptx_write_parameter_loads(writer);
    write_symbol_addresses(writer);
    ir_for_each_block (block, function) {
        if (!writer->blocks[block].is_skipped) write_block(writer, block);
    }

    writer->text = text;
    ptx_put(writer, "{\n");
    for (uint32_t i = 1; i < function->slots.count; i++) {
        const IrSlot *slot = &function->slots.items[i];
        ptx_line(writer, ".local .align %u .b8 $local%u[%U]", MAX(slot->alignment, 1), i, MAX(slot->size, 1));
    }
    ptx_write_register_declarations(writer);
    text_add_bytes(text, scratch->bytes, scratch->length);
    ptx_put(writer, "}\n");
    arena_release(&writer->context->scratch, mark);
}
