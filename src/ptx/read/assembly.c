// Turns an instruction that has no IR operation into an IR_ASSEMBLY: its registers become numbered results and inputs,
// the rest stays text, and its effects come from the instruction table.
#include "ptx/ptx.h"
#include "ptx/read/reader.h"

typedef struct {
    PtxReader *reader;
    Arena *arena;
    Text text;
    IndexArray results; // registers
    IndexArray inputs;  // values
    Array(uint8_t) result_types;
} Draft;

// The carry flag is not an operand, so its users keep their order by being volatile.
bool ptx_uses_carry(const PtxInstruction *instruction) {
    return instruction->opcode == PTX_OP_ADDC || instruction->opcode == PTX_OP_SUBC ||
           instruction->opcode == PTX_OP_MADC || ptx_has(instruction, PTX_MOD_CC);
}

static bool reads_changing_special(const PtxInstruction *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        if (operand->kind == PTX_OPERAND_SPECIAL && ptx_specials[operand->index].changes) return true;
    }
    return false;
}

bool ptx_is_pure(const PtxInstruction *instruction) {
    return ptx_opcodes[instruction->opcode].flags == PTX_RESULT && !ptx_uses_carry(instruction) &&
           !reads_changing_special(instruction);
}

static unsigned effect_flags(const PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    if (ptx_is_pure(instruction)) return 0;
    if (ptx_uses_carry(instruction)) return IR_VOLATILE;
    unsigned table = ptx_opcodes[instruction->opcode].flags, flags = reader->effect_flags;
    if (instruction->opcode == PTX_OP_WMMA) {
        table = PTX_CONVERGENT | (ptx_has(instruction, PTX_MOD_LOAD) ? PTX_READS : 0) |
                (ptx_has(instruction, PTX_MOD_STORE) ? PTX_WRITES : 0);
    }
    PtxModifier order = ptx_modifier(instruction, PTX_CLASS_ORDER);
    if ((order && order != PTX_MOD_WEAK) || ptx_has(instruction, PTX_MOD_CV)) table |= PTX_MEMORY | PTX_EFFECT;
    if (reads_changing_special(instruction)) table |= PTX_EFFECT | PTX_MEMORY; // what is being timed must stay put
    return flags | (table & PTX_READS ? IR_READS_MEMORY : 0) | (table & PTX_WRITES ? IR_WRITES_MEMORY : 0) |
           (table & PTX_CONVERGENT ? IR_CONVERGENT : 0) | (table & PTX_EFFECT ? IR_VOLATILE : 0);
}

static void add_input(Draft *draft, IrValue value) {
    text_add_char(&draft->text, '%');
    text_add_unsigned(&draft->text, draft->results.count + draft->inputs.count);
    array_push(draft->arena, &draft->inputs, value);
}

static void add_offset(Draft *draft, int64_t offset) {
    if (!offset) return;
    text_add_char(&draft->text, '+');
    text_add_signed(&draft->text, offset);
}

static bool add_register(Draft *draft, const PtxOperand *operand, bool is_result) {
    IrType type = draft->reader->registers[operand->index].type;
    if (operand->negated) text_add_char(&draft->text, type == IR_I1 ? '!' : '-');
    if (is_result) {
        text_add_char(&draft->text, '%');
        text_add_unsigned(&draft->text, draft->results.count);
        array_push(draft->arena, &draft->results, operand->index);
        array_push(draft->arena, &draft->result_types, type);
    } else {
        add_input(draft, ptx_get_register(draft->reader, operand->index));
    }
    if (operand->selector_bits) {
        text_add(&draft->text, operand->selector_bits == 8 ? ".b" : ".h");
        text_add_hex(&draft->text, operand->selector, operand->selector_count);
    }
    add_offset(draft, operand->offset);
    return true;
}

static bool add_operand(Draft *draft, const PtxOperand *operand, bool is_result);

static bool add_elements(Draft *draft, const PtxOperand *group, const char *separator, bool is_result) {
    context_check_stack(draft->reader->context, 0);
    for (uint32_t i = 0; i < group->count; i++) {
        if (i) text_add(&draft->text, separator);
        if (!add_operand(draft, &group->elements[i], is_result)) return false;
    }
    return true;
}

static bool add_operand(Draft *draft, const PtxOperand *operand, bool is_result) {
    Text *text = &draft->text;
    IrSpace space;
    switch (operand->kind) {
    case PTX_OPERAND_REGISTER: return add_register(draft, operand, is_result);
    case PTX_OPERAND_SINK: text_add_char(text, '_'); return true;
    case PTX_OPERAND_INTEGER: text_add_signed(text, (int64_t)operand->bits); return true;
    case PTX_OPERAND_FLOAT:
    case PTX_OPERAND_DOUBLE:
        text_add(text, operand->kind == PTX_OPERAND_FLOAT ? "0f" : "0d");
        text_add_hex(text, operand->bits, operand->kind == PTX_OPERAND_FLOAT ? 8 : 16);
        return true;
    case PTX_OPERAND_SPECIAL:
        text_add_char(text, '%');
        text_add(text, ptx_specials[operand->index].name);
        return true;
    case PTX_OPERAND_VARIABLE:
        if (is_result || !draft->reader->variables[operand->variable->index].global) return false;
        add_input(draft, ptx_variable_address(draft->reader, operand->variable, operand->offset, &space));
        return true;
    case PTX_OPERAND_PAIR: return add_elements(draft, operand, "|", is_result);
    case PTX_OPERAND_ADDRESS:
    case PTX_OPERAND_VECTOR: {
        bool is_address = operand->kind == PTX_OPERAND_ADDRESS;
        text_add_char(text, is_address ? '[' : '{');
        bool is_valid = add_elements(draft, operand, ", ", is_result && !is_address);
        if (is_address) add_offset(draft, operand->offset);
        text_add_char(text, is_address ? ']' : '}');
        return is_valid;
    }
    default: return false;
    }
}

static bool is_generic_matrix_access(const PtxInstruction *instruction) {
    return instruction->opcode == PTX_OP_WMMA && !ptx_has(instruction, PTX_MOD_MMA) &&
           !ptx_modifier(instruction, PTX_CLASS_SPACE);
}

bool ptx_emit_assembly(PtxReader *reader) {
    const PtxInstruction *instruction = reader->instruction;
    Context *context = reader->context;
    Draft draft = {.reader = reader, .arena = &context->arena, .text = {.arena = &context->arena}};
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (i) text_add(&draft.text, ", ");
        if (!add_operand(&draft, &instruction->operands[i], !i && instruction->has_result)) return false;
    }
    IrAssembly assembly = {.mnemonic = name_intern(context, instruction->mnemonic.start, instruction->mnemonic.length),
                           .text = name_intern(context, text_string(&draft.text), draft.text.length),
                           .result_count = draft.results.count,
                           .result_types = draft.result_types.items,
                           .lacks_space = draft.inputs.count && is_generic_matrix_access(instruction)};
    IrValue tuple = ir_assembly(reader->builder, ir_add_assembly(reader->module, assembly), effect_flags(reader),
                                draft.inputs.items, draft.inputs.count);
    for (uint32_t i = 0; i < draft.results.count; i++)
        ptx_set_register(reader, draft.results.items[i], ir_result(reader->builder, tuple, i));
    return true;
}

const PtxFunction *ptx_parse_assembly(const IrModule *module, uint32_t assembly) {
    Context *context = module->context;
    const IrAssembly *entry = &module->assemblies.items[assembly];
    if (!entry->mnemonic) return NULL;
    Text text = {.arena = &context->arena};
    text_add_name(&text, entry->mnemonic);
    text_add_char(&text, ' ');
    uint32_t value_count = 0;
    for (const char *at = name_text(context, entry->text); *at; at++) {
        if (at[0] == '%' && at[1] == '%')
            at++;
        else
            value_count += *at == '%';
        text_add_char(&text, *at);
    }
    text_add_char(&text, ';');
    PtxError error;
    const PtxFunction *parsed = ptx_parse_statement(context, text_string(&text), text.length, value_count, &error);
    return parsed && parsed->instructions.count == 1 ? parsed : NULL;
}
