// Translates the instructions of a function or an inline statement in order. Each label starts a block. A guard becomes
// a select on a pure instruction, and a branch around any other.
#include "ptx/read/reader.h"

static IrValue read_guard(PtxReader *reader, uint32_t index, bool negated) {
    PtxOperand guard = {.kind = PTX_OPERAND_REGISTER, .index = index, .negated = negated};
    return ptx_read(reader, &guard, PTX_TYPE_PRED, PTX_SAME_WIDTH);
}

static bool translate_table_branch(PtxReader *reader) {
    IrValue index = ptx_source(reader, 0, PTX_TYPE_U32);
    const PtxOperand *targets = ptx_take_operand(reader, 1);
    if (reader->is_rejected || targets->kind != PTX_OPERAND_LIST || !targets->count) return false;
    IrCase *cases = arena_new_array(&reader->context->arena, IrCase, targets->count);
    for (uint32_t i = 0; i < targets->count; i++) cases[i] = (IrCase){i, reader->labels[targets->elements[i].index]};
    ir_switch(reader->builder, index, cases[targets->count - 1].successor, cases, targets->count - 1);
    return true;
}

static bool translate(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    switch (instruction->opcode) {
    case PTX_OP_BRA: ir_jump(reader->builder, reader->labels[instruction->operands[0].index]); return true;
    case PTX_OP_BRX: return translate_table_branch(reader);
    case PTX_OP_RET: ptx_translate_return(reader); return true;
    case PTX_OP_EXIT: ir_stop(reader->builder, IR_EXIT); return true;
    case PTX_OP_TRAP: ir_stop(reader->builder, IR_TRAP); return true;
    case PTX_OP_CALL: return ptx_translate_call(reader);
    case PTX_OP_UNKNOWN:
    case PTX_OP_WGMMA: return false; // there is no telling which registers they read and write, and when
    default: break;
    }
    if (!reader->is_rejected) {
        bool is_on_address = instruction->opcode == PTX_OP_CVTA || instruction->opcode == PTX_OP_ISSPACEP;
        bool is_arithmetic = ptx_opcodes[instruction->opcode].flags == PTX_RESULT && !is_on_address;
        if (is_arithmetic ? ptx_translate_arithmetic(reader) : ptx_translate_access(reader)) return true;
    }
    return ptx_emit_assembly(reader);
}

static bool translate_guarded(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    IrBuilder *builder = reader->builder;
    bool is_pure = ptx_is_pure(instruction);
    IrValue guard = read_guard(reader, instruction->guard, instruction->guard_negated && !is_pure);
    if (reader->registers[instruction->guard].type != IR_I1) return false;
    if (is_pure) {
        reader->guard = guard;
        bool is_done = translate(reader);
        reader->guard = 0;
        return is_done;
    }
    bool is_branch = instruction->opcode == PTX_OP_BRA, is_done = true;
    IrBlockId taken = is_branch ? reader->labels[instruction->operands[0].index] : ir_new_block(builder);
    IrBlockId after = ir_new_block(builder);
    ir_branch(builder, guard, taken, after, 0);
    if (!is_branch) {
        ir_enter_block(builder, taken);
        is_done = translate(reader);
    }
    ir_enter_block(builder, after);
    return is_done;
}

void ptx_read_body(PtxReader *reader) {
    const PtxFunction *function = reader->function;
    IrBuilder *builder = reader->builder;
    if (function->labels.count)
        reader->labels = arena_new_array(&reader->context->arena, IrBlockId, function->labels.count);
    for (uint32_t i = 0; i < function->labels.count; i++) reader->labels[i] = ir_new_block(builder);

    uint32_t next_label = 0;
    for (uint32_t i = 0;; i++) {
        uint32_t first_label = next_label;
        while (next_label < function->labels.count && function->labels.items[next_label].position == i)
            ir_enter_block(builder, reader->labels[next_label++]);
        if (i == function->instructions.count) break;

        const PtxInstruction *instruction = &function->instructions.items[i];
        for (uint32_t label = first_label; instruction->no_unroll && label < next_label; label++)
            ir_hint_loop(builder, reader->labels[label], (IrLoopHint){.unroll = IR_UNROLL_NEVER});
        if (reader->source) builder->location = ptx_instruction_location(reader, instruction);
        ptx_begin_instruction(reader, instruction);
        if (!(instruction->guard == PTX_NO_GUARD ? translate(reader) : translate_guarded(reader))) {
            SourceLocation location =
                reader->source ? ptx_text_location(reader, instruction->mnemonic.start) : builder->location;
            diagnostic_error(reader->context, location, "'%.*s' is not supported, or has invalid operands",
                             (int)instruction->mnemonic.length, instruction->mnemonic.start);
        }
        reader->context->work++;
    }
}
