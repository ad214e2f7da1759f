// Reads inline assembly. A statement is parsed as the body of a function whose first registers are its operands, once
// for each distinct text. Registers that a statement leaves in scope stay known to the later statements of the same
// function. A statement that cannot be understood goes to the assembler whole.
#include "ptx/ptx.h"
#include "ptx/read/reader.h"

typedef struct {
    const PtxFunction *body; // NULL if the text is not understood
    bool has_control_flow;
    int32_t lowest_depth, last_depth; // of braces, from where the statement starts
} Parsed;

// A shared register that a declaration in an inner block hides, until that block closes.
typedef struct {
    uint64_t key;
    PtxReadRegister *reg;
    int32_t depth;
} Hidden;

struct PtxInlineReader {
    IrModule *module;
    Map parsed; // text and operand count -> Parsed
    Map shared; // function and register name -> PtxReadRegister
    Array(Hidden) hidden;
    int32_t depth; // of the braces that statements have left open
    Array(PtxReadRegister) registers;
};

PtxInlineReader *ptx_inline_reader_create(IrModule *module) {
    PtxInlineReader *reader = arena_new(&module->context->arena, PtxInlineReader);
    reader->module = module;
    return reader;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Copies the text with constant operands put in. `numbers`, if given, renumbers the others, for an IR_ASSEMBLY;
// otherwise %% becomes %, for the parser.
static void substitute(Text *out, const PtxInlineStatement *statement, const uint32_t *numbers) {
    for (const char *at = name_text(out->arena->context, statement->text); *at;) {
        if (*at != '%') {
            text_add_char(out, *at++);
        } else if (!is_digit(at[1])) {
            text_add(out, numbers ? "%%" : "%");
            at += at[1] == '%' ? 2 : 1;
        } else {
            uint64_t index = 0;
            while (is_digit(*++at)) index = MIN(index * 10 + (uint64_t)(*at - '0'), UINT32_MAX);
            if (index < statement->operand_count && statement->operands[index].text) {
                text_add(out, statement->operands[index].text);
            } else {
                text_add(out, numbers && index >= statement->operand_count ? "%%" : "%");
                text_add_unsigned(out, numbers && index < statement->operand_count ? numbers[index] : index);
            }
        }
    }
}

static bool is_understood(const PtxFunction *body, Parsed *parsed) {
    bool has_branch = false;
    array_for_each (instruction, &body->instructions) {
        PtxOpcode opcode = instruction->opcode;
        if (!opcode || opcode == PTX_OP_RET || opcode == PTX_OP_CALL || opcode == PTX_OP_WGMMA) return false;
        if (instruction->no_unroll && !body->labels.count) return false;
        has_branch |= opcode == PTX_OP_BRA || opcode == PTX_OP_BRX;
        parsed->has_control_flow |= instruction->guard != PTX_NO_GUARD && !ptx_is_pure(instruction);
    }
    array_for_each (reg, &body->registers) {
        if (reg->type && (!ptx_ir_type(reg->type) || ptx_types[reg->type].bits == 8)) return false;
    }
    parsed->has_control_flow |= has_branch;
    return !body->variables.count && (has_branch || !body->labels.count); // a lone label serves another statement
}

static void count_braces(const char *text, Parsed *parsed) {
    for (; *text; text++) {
        parsed->last_depth += (*text == '{') - (*text == '}');
        parsed->lowest_depth = MIN(parsed->lowest_depth, parsed->last_depth);
    }
}

static const Parsed *parse(PtxInlineReader *reader, const PtxInlineStatement *statement) {
    Context *context = reader->module->context;
    bool has_constants = false;
    for (uint32_t i = 0; i < statement->operand_count; i++) has_constants |= statement->operands[i].text != NULL;
    uint64_t key = map_pair_key(statement->operand_count + 1, statement->text);
    Parsed *parsed = has_constants ? NULL : map_get_pointer(&reader->parsed, key);
    if (parsed) return parsed;

    Text text = {.arena = &context->arena};
    substitute(&text, statement, NULL);
    if (has_constants) {
        key = map_pair_key(statement->operand_count + 1, name_intern(context, text_string(&text), text.length));
        parsed = map_get_pointer(&reader->parsed, key);
        if (parsed) return parsed;
    }
    parsed = arena_new(&context->arena, Parsed);
    count_braces(text_string(&text), parsed);
    PtxError error;
    const PtxFunction *body =
        ptx_parse_statement(context, text_string(&text), text.length, statement->operand_count, &error);
    if (body && is_understood(body, parsed)) parsed->body = body;
    map_put_pointer(&context->arena, &reader->parsed, key, parsed);
    return parsed;
}

static const char *move_of(IrType type) {
    return type == IR_I1 ? "mov.pred" : type <= IR_I16 ? "mov.b16" : ir_type_bits(type) == 32 ? "mov.b32" : "mov.b64";
}

static unsigned declared_flags(const PtxInlineStatement *statement) {
    return (statement->is_volatile ? IR_VOLATILE : 0) |
           (statement->clobbers_memory ? IR_READS_MEMORY | IR_WRITES_MEMORY : 0);
}

// An operand that is both read and written is a result and an input. These come first among both, and the text opens
// with a %= for each.
static void pass_through(IrBuilder *builder, PtxInlineStatement *statement) {
    Context *context = builder->module->context;
    uint32_t count = statement->operand_count, result_count = 0, input_count = 0;
    uint32_t *numbers = arena_new_array(&context->arena, uint32_t, count);
    IrValue *inputs = arena_new_array(&context->arena, IrValue, count);
    uint8_t *types = arena_new_array(&context->arena, uint8_t, count);
    Text text = {.arena = &context->arena};
    for (int is_tied = 1; is_tied >= 0; is_tied--) {
        for (uint32_t i = 0; i < count; i++) {
            const PtxInlineOperand *operand = &statement->operands[i];
            if (!operand->is_output || (operand->value != 0) != is_tied) continue;
            types[result_count] = operand->type;
            numbers[i] = result_count++;
            if (!is_tied) continue;
            inputs[input_count++] = operand->value;
            text_add(&text, "%=");
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (statement->operands[i].text || statement->operands[i].is_output) continue;
        numbers[i] = result_count + input_count;
        inputs[input_count++] = statement->operands[i].value;
    }
    substitute(&text, statement, numbers);
    IrAssembly assembly = {0, name_intern(context, text_string(&text), text.length), result_count, types};
    unsigned flags = declared_flags(statement) | IR_CONVERGENT | (result_count ? 0 : IR_VOLATILE);
    if (flags & IR_VOLATILE) flags |= IR_READS_MEMORY | IR_WRITES_MEMORY; // as nvcc assumes, and so programs do
    IrValue tuple = ir_assembly(builder, ir_add_assembly(builder->module, assembly), flags, inputs, input_count);
    for (uint32_t i = 0; i < count; i++)
        if (statement->operands[i].is_output) statement->operands[i].value = ir_result(builder, tuple, numbers[i]);
}

// A statement with no instructions only keeps the optimizer from moving things across it.
static void add_barriers(IrBuilder *builder, PtxInlineStatement *statement) {
    IrModule *module = builder->module;
    unsigned flags = declared_flags(statement);
    if (statement->clobbers_memory) ir_assembly(builder, ir_add_assembly(module, (IrAssembly){0}), flags, NULL, 0);
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        PtxInlineOperand *operand = &statement->operands[i];
        if (!operand->is_output || !operand->value) continue;
        IrAssembly move = {name_from_string(module->context, move_of(operand->type)),
                           name_from_string(module->context, "%0, %1"), 1,
                           arena_copy(&module->context->arena, &(uint8_t){operand->type}, 1)};
        operand->value = ir_assembly(builder, ir_add_assembly(module, move), flags & IR_VOLATILE, &operand->value, 1);
    }
}

static PtxReadRegister in_variable(IrBuilder *builder, IrType type) {
    return (PtxReadRegister){type, .variable = ir_new_variable(builder, type), true};
}

static PtxReadRegister *find_shared(const PtxInlineReader *reader, const IrBuilder *builder, Name name) {
    return map_get_pointer(&reader->shared, map_pair_key(builder->function->id, name));
}

// False if the statement names something that no earlier one declared as a register.
static bool prepare_registers(PtxInlineReader *reader, IrBuilder *builder, const PtxInlineStatement *statement,
                              const Parsed *parsed) {
    Arena *arena = &reader->module->context->arena;
    const PtxRegister *declared = parsed->body->registers.items;
    uint32_t count = parsed->body->registers.count;
    for (uint32_t i = statement->operand_count; i < count; i++)
        if (!declared[i].type && !find_shared(reader, builder, declared[i].name)) return false;
    array_reserve(arena, &reader->registers, count);
    for (uint32_t i = 0; i < count; i++) {
        PtxReadRegister *reg = &reader->registers.items[i];
        *reg = (PtxReadRegister){ptx_ir_type(declared[i].type)};
        if (i < statement->operand_count)
            *reg = (PtxReadRegister){statement->operands[i].type, statement->operands[i].value};
        if (declared[i].name && !declared[i].type) {
            *reg = *find_shared(reader, builder, declared[i].name);
        } else if (declared[i].name || (parsed->has_control_flow && reg->type)) {
            IrValue value = reg->value;
            *reg = in_variable(builder, reg->type);
            if (value) ir_set(builder, reg->variable, value);
        }
    }
    return true;
}

static void follow_braces(PtxInlineReader *reader, const Parsed *parsed) {
    while (reader->hidden.count && array_last(&reader->hidden).depth > reader->depth + parsed->lowest_depth) {
        Hidden hidden = array_pop(&reader->hidden);
        map_put_pointer(&reader->module->context->arena, &reader->shared, hidden.key, hidden.reg);
    }
    reader->depth += parsed->last_depth;
}

static void share_registers(PtxInlineReader *reader, const IrBuilder *builder, const PtxFunction *body) {
    Arena *arena = &reader->module->context->arena;
    for (uint32_t i = 0; i < body->registers.count; i++) {
        const PtxRegister *declared = &body->registers.items[i];
        if (!declared->name || !declared->type) continue;
        Hidden hidden = {map_pair_key(builder->function->id, declared->name),
                         find_shared(reader, builder, declared->name), reader->depth};
        if (hidden.reg) array_push(arena, &reader->hidden, hidden);
        map_put_pointer(arena, &reader->shared, hidden.key,
                        arena_copy(arena, &reader->registers.items[i], sizeof(PtxReadRegister)));
    }
}

void ptx_read_inline(PtxInlineReader *inline_reader, IrBuilder *builder, PtxInlineStatement *statement) {
    const Parsed *parsed = parse(inline_reader, statement);
    bool is_readable = parsed->body && prepare_registers(inline_reader, builder, statement, parsed);
    follow_braces(inline_reader, parsed);
    if (!is_readable) {
        pass_through(builder, statement);
        return;
    }
    share_registers(inline_reader, builder, parsed->body);
    if (!parsed->body->instructions.count) {
        add_barriers(builder, statement);
        for (uint32_t i = 0; i < statement->operand_count; i++)
            inline_reader->registers.items[i].value = statement->operands[i].value;
    }
    PtxReader reader = {.context = builder->module->context,
                        .module = builder->module,
                        .builder = builder,
                        .function = parsed->body,
                        .registers = inline_reader->registers.items,
                        .effect_flags = declared_flags(statement)};
    if (statement->keeps_carry_inside && !parsed->has_control_flow) reader.carry = ir_undefined(builder, IR_I1);
    ptx_read_body(&reader);
    for (uint32_t i = 0; i < statement->operand_count; i++)
        if (statement->operands[i].is_output) statement->operands[i].value = ptx_get_register(&reader, i);
}
