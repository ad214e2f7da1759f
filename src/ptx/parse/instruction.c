// Parses an instruction. Each distinct mnemonic is decoded once, and later instructions copy the result.
#include "ptx/parse/parser.h"

#include <stdlib.h>

// m16n8k16, or m8n8.
static bool decode_shape(PtxInstruction *instruction, PtxText word) {
    uint16_t *fields[] = {&instruction->m, &instruction->n, &instruction->k};
    const char *at = word.start, *end = at + word.length;
    for (unsigned i = 0; i < COUNT_OF(fields) && at + 1 < end && *at == "mnk"[i] && at[1] > '0' && at[1] <= '9'; i++) {
        char *after;
        *fields[i] = (uint16_t)strtoul(at + 1, &after, 10);
        at = after;
    }
    return at == end && instruction->n;
}

static PtxModifier find_modifier(PtxText word) {
    if (ptx_text_is(word, "shared::cta")) return PTX_MOD_SHARED;
    if (ptx_text_is(word, "param::entry") || ptx_text_is(word, "param::func")) return PTX_MOD_PARAM;
    if (ptx_text_is(word, "mbarrier::complete_tx::bytes")) return PTX_MOD_COMPLETE_TX;
    return ptx_find_modifier(word.start, word.length);
}

static void decode_suffix(PtxInstruction *instruction, PtxModifier *modifiers, PtxText word) {
    PtxType type = ptx_find_type(word.start, word.length);
    if (type) {
        unsigned count = 0;
        while (count < COUNT_OF(instruction->types) && instruction->types[count]) count++;
        if (count < COUNT_OF(instruction->types))
            instruction->types[count] = type;
        else
            instruction->is_unknown = true;
    } else if (ptx_text_is(word, "v2") || ptx_text_is(word, "v4") || ptx_text_is(word, "v8")) {
        instruction->vector = (uint8_t)(word.start[1] - '0');
    } else {
        PtxModifier modifier = find_modifier(word);
        if (modifier && instruction->modifier_count < UINT8_MAX)
            modifiers[instruction->modifier_count++] = modifier;
        else if (!decode_shape(instruction, word))
            instruction->is_unknown = true;
    }
}

static const PtxInstruction *decode_mnemonic(PtxParser *parser, PtxText mnemonic) {
    Name name = name_intern(parser->context, mnemonic.start, mnemonic.length);
    PtxInstruction *instruction = map_get_pointer(&parser->mnemonics, name);
    if (instruction) return instruction;

    PtxModifier *modifiers = arena_allocate(parser->arena, mnemonic.length / 2); // each takes at least two characters
    instruction = arena_new(parser->arena, PtxInstruction);
    *instruction = (PtxInstruction){.vector = 1, .modifiers = modifiers};
    const char *at = name_text(parser->context, name);
    size_t length = strcspn(at, ".");
    instruction->opcode = ptx_find_opcode(at, length);
    instruction->is_unknown = !instruction->opcode;
    for (at += length; *at; at += length) {
        length = strcspn(++at, ".");
        decode_suffix(instruction, modifiers, (PtxText){at, (uint32_t)length});
    }
    map_put_pointer(parser->arena, &parser->mnemonics, name, instruction);
    return instruction;
}

static PtxOperand parse_call_list(PtxParser *parser, bool is_present) {
    uint32_t base = parser->operand_stack.count;
    if (is_present) {
        ptx_expect(parser, '(');
        if (parser->token.kind != ')') {
            do array_push(parser->arena, &parser->operand_stack, ptx_parse_operand(parser));
            while (ptx_accept(parser, ','));
        }
        ptx_expect(parser, ')');
    }
    return ptx_pop_operands(parser, PTX_OPERAND_LIST, base);
}

// call (results), callee, (arguments), prototype: all but the callee are optional.
static void push_call_operands(PtxParser *parser, PtxInstruction *call) {
    bool has_results = parser->token.kind == '(';
    array_push(parser->arena, &parser->operand_stack, parse_call_list(parser, has_results));
    if (has_results) ptx_expect(parser, ',');
    const char *where = parser->token.text.start;
    PtxOperand callee = ptx_parse_name(parser);
    if (callee.kind != PTX_OPERAND_FUNCTION && callee.kind != PTX_OPERAND_REGISTER)
        ptx_fail_at(parser, where, "expected a function or a register");
    array_push(parser->arena, &parser->operand_stack, callee);
    bool has_arguments = ptx_accept(parser, ',') && parser->token.kind == '(';
    array_push(parser->arena, &parser->operand_stack, parse_call_list(parser, has_arguments));
    if (has_arguments ? !ptx_accept(parser, ',') : parser->token.kind != PTX_TOKEN_WORD) return;
    PtxOperand prototype = ptx_parse_name(parser);
    if (prototype.kind == PTX_OPERAND_FUNCTION) call->prototype = prototype.function;
}

static bool writes_first_operand(const PtxInstruction *instruction) {
    if (!instruction->operand_count) return false;
    PtxOperandKind kind = instruction->operands[0].kind;
    if (kind == PTX_OPERAND_ADDRESS || kind == PTX_OPERAND_INTEGER) return false;
    if (instruction->opcode == PTX_OP_BAR || instruction->opcode == PTX_OP_BARRIER)
        return ptx_has(instruction, PTX_MOD_RED);
    return ptx_opcodes[instruction->opcode].flags & PTX_RESULT;
}

static void parse_operands(PtxParser *parser, PtxInstruction *instruction) {
    if (instruction->opcode == PTX_OP_BRA) {
        instruction->operand_count = 1;
        instruction->operands = arena_new(parser->arena, PtxOperand);
        ptx_use_label(parser, instruction->operands, ptx_expect_word(parser));
        return;
    }
    if (instruction->opcode == PTX_OP_CALL) {
        push_call_operands(parser, instruction);
    } else if (parser->token.kind != ';') {
        do array_push(parser->arena, &parser->operand_stack, ptx_parse_operand(parser));
        while (ptx_accept(parser, ','));
    }
    PtxOperand all = ptx_pop_operands(parser, PTX_OPERAND_LIST, 0);
    instruction->operand_count = all.count;
    instruction->operands = all.elements;
    instruction->has_result = writes_first_operand(instruction);
}

// A space may stand before any modifier: `ld.global .u32`.
static PtxText parse_mnemonic(PtxParser *parser, PtxText *spelling) {
    PtxText mnemonic = *spelling = ptx_take_dotted(parser);
    if (parser->token.kind != PTX_TOKEN_DIRECTIVE) return mnemonic;
    Text joined = {.arena = parser->arena};
    text_add_bytes(&joined, mnemonic.start, mnemonic.length);
    while (parser->token.kind == PTX_TOKEN_DIRECTIVE) {
        PtxText part = ptx_take_dotted(parser);
        text_add_bytes(&joined, part.start, part.length);
        spelling->length = (uint32_t)(part.start + part.length - spelling->start);
    }
    return (PtxText){joined.bytes, (uint32_t)joined.length};
}

void ptx_parse_instruction(PtxParser *parser) {
    uint32_t guard = PTX_NO_GUARD;
    bool guard_negated = false;
    if (ptx_accept(parser, '@')) {
        guard_negated = ptx_accept(parser, '!');
        const char *where = parser->token.text.start;
        PtxOperand predicate = ptx_parse_name(parser);
        if (predicate.kind != PTX_OPERAND_REGISTER) ptx_fail_at(parser, where, "expected a predicate register");
        guard = predicate.index;
    }
    if (parser->token.kind != PTX_TOKEN_WORD) {
        ptx_fail_expecting(parser, "an instruction");
        return;
    }
    PtxText spelling;
    PtxInstruction instruction = *decode_mnemonic(parser, parse_mnemonic(parser, &spelling));
    instruction.mnemonic = spelling;
    instruction.guard = guard;
    instruction.guard_negated = guard_negated;
    instruction.no_unroll = parser->no_unroll;
    instruction.source_file = parser->source_file;
    instruction.source_line = parser->source_line;
    instruction.source_column = parser->source_column;
    parse_operands(parser, &instruction);
    ptx_expect(parser, ';');
    array_push(parser->arena, &parser->function->instructions, instruction);
    parser->no_unroll = false;
    parser->context->work++;
}
