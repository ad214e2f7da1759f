// Inline assembly: gives each operand the type of its constraint's register, and hands the text to the PTX reader.
#include "lower/state.h"

#include <ctype.h>
#include <stdlib.h>

IrValue lower_reinterpret(Lowering *lowering, IrType type, IrValue value, bool is_signed) {
    IrBuilder *builder = lowering->builder;
    IrType source = ir_type_of(builder, value);
    if (source == type) return value;
    if (ir_type_is_float(source)) value = ir_convert(builder, IR_BITCAST, ir_integer_type(ir_type_size(source)), value);
    if (type == IR_I1)
        return ir_compare(builder, IR_NOT_EQUAL, value, ir_constant(builder, ir_type_of(builder, value), 0));
    value = ir_resize(builder, ir_integer_type(ir_type_size(type)), value, is_signed);
    return ir_type_is_float(type) ? ir_convert(builder, IR_BITCAST, type, value) : value;
}

void lower_ptx(Lowering *lowering, PtxInlineStatement *statement) {
    if (!lowering->assembly_reader) lowering->assembly_reader = ptx_inline_reader_create(lowering->module);
    ptx_read_inline(lowering->assembly_reader, lowering->builder, statement);
}

static IrType register_type(char letter) {
    static const uint8_t types[] = {IR_I16, IR_I16, IR_I32, IR_I64, IR_F32, IR_F64};
    static const char letters[] = "chrlfd";
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? types[found - letters] : IR_VOID;
}

static uint32_t named_operand(Lowering *lowering, const Assembly *assembly, const char *text, size_t length) {
    Name name = name_find(lowering->context, text, length);
    for (uint32_t index = 0; name && index < assembly->operand_count; index++)
        if (assembly->operands[index].name == name) return index;
    lower_error(lowering, "the asm statement has no operand named '%.*s'", (int)length, text);
    return assembly->operand_count;
}

// The template with %[name] as a number, %= as a number of the statement's own, and every other % doubled.
static Name numbered_text(Lowering *lowering, const Assembly *assembly) {
    Text text = {.arena = &lowering->context->arena};
    uint32_t own_number = 0;
    for (const char *at = assembly->text, *end = at + assembly->text_size; at < end && *at; at++) {
        const char *close = at[0] == '%' && at[1] == '[' ? strchr(at, ']') : NULL;
        if (at[0] == '%' && at[1] == '=') {
            if (!own_number) own_number = ++lowering->constant_count;
            text_add_unsigned(&text, own_number);
            at++;
            continue;
        }
        text_add_char(&text, *at);
        if (close) {
            text_add_unsigned(&text, named_operand(lowering, assembly, at + 2, (size_t)(close - at - 2)));
            at = close;
        } else if (*at == '%' && (assembly->is_basic || !isdigit((unsigned char)at[1]))) {
            text_add_char(&text, '%');
            at += at[1] == '%';
        } else if (*at == '%' && strtoul(at + 1, NULL, 10) >= assembly->operand_count) {
            lower_error(lowering, "the asm statement refers to %%%lu, but its operands are only %u, counted from %%0",
                        strtoul(at + 1, NULL, 10), assembly->operand_count);
        }
    }
    return name_intern(lowering->context, text_string(&text), text.length);
}

// The characters of the constant array that a "C" operand points to.
static const char *constant_text(Lowering *lowering, Expr *pointer) {
    Expr *folded = constant_fold(lowering->front, pointer, "a \"C\" operand");
    ConstantImage image = folded && folded->kind == EXPR_CONSTANT ? constant_image(lowering->front, folded->constant)
                                                                  : (ConstantImage){0};
    if (!image.relocation_count) return "";
    const ConstantRelocation *target = image.relocations;
    const Constant *array =
        target->object ? target->object : constant_of_variable(lowering->front, target->decl, "a \"C\" operand");
    if (!array) return "";
    image = constant_image(lowering->front, array);
    return arena_string(&lowering->context->arena, (const char *)image.bytes + target->addend,
                        image.size - (size_t)target->addend);
}

// As with nvcc, a word is spelled as a signed number whatever its type.
static const char *integer_text(Lowering *lowering, const Expr *integer) {
    bool is_word = lower_word_type(lowering, integer->type) == IR_I32;
    return arena_format(&lowering->context->arena, "%lld",
                        is_word ? (int32_t)integer->integer : (long long)integer->integer);
}

static PtxInlineOperand read_operand(Lowering *lowering, const AssemblyOperand *source, Place *output) {
    const char *letter = source->constraint + strspn(source->constraint, "=+&");
    Expr *expr = source->value;
    PtxInlineOperand operand = {register_type(*letter), output != NULL};
    if (*letter == 'C' && !output) return (PtxInlineOperand){.text = constant_text(lowering, expr)};
    if ((*letter == 'n' || *letter == 'i') && expr->kind == EXPR_INTEGER)
        return (PtxInlineOperand){.text = integer_text(lowering, expr)};
    if (operand.type == IR_VOID || !type_is_scalar(expr->type) || lower_is_wide(expr->type))
        diagnostic_fatal(lowering->context, expr->location,
                         "asm constraint '%s' is not supported for an operand of type '%s'", source->constraint,
                         front_type_name(lowering->front, expr->type));
    if (operand.type != MAX(lower_word_type(lowering, expr->type), *letter == 'c' ? IR_I16 : IR_I1))
        diagnostic_error(lowering->context, expr->location,
                         "asm constraint '%c' does not fit an operand of type '%s': 'h', 'r' and 'l' take integers of "
                         "2, 4 and 8 bytes, 'f' a float and 'd' a double",
                         *letter, front_type_name(lowering->front, expr->type));
    if (output) *output = lower_place(lowering, expr);
    if (output && source->constraint[0] != '+') return operand;
    Value value = output ? lower_load(lowering, *output) : lower_value(lowering, expr);
    operand.value = lower_reinterpret(lowering, operand.type, value.low,
                                      type_is_integer_or_enum(expr->type) && type_is_signed(expr->type));
    return operand;
}

// A "q" operand is a 128-bit register of the statement's own, moved from and to a pair of further operands.
typedef struct {
    Text before, after;
} WideMoves;

static bool is_wide_operand(const AssemblyOperand *operand) {
    return strchr(operand->constraint, 'q') && lower_is_wide(operand->value->type);
}

static PtxInlineOperand read_wide_operand(Lowering *lowering, const AssemblyOperand *source, Place *output,
                                          PtxInlineStatement *statement, WideMoves *moves) {
    uint32_t first = statement->operand_count;
    const char *name = arena_format(&lowering->context->arena, "$wide%u", first);
    Value value = {0};
    if (output) *output = lower_place(lowering, source->value);
    text_format(&moves->before, ".reg .b128 %s; ", name);
    if (source->constraint[0] != '=') {
        value = output ? lower_load(lowering, *output) : lower_value(lowering, source->value);
        text_format(&moves->before, "mov.b128 %s, {%%%u, %%%u}; ", name, first, first + 1);
    }
    if (output) text_format(&moves->after, "mov.b128 {%%%u, %%%u}, %s; ", first, first + 1, name);
    statement->operands[statement->operand_count++] = (PtxInlineOperand){IR_I64, output != NULL, value.low};
    statement->operands[statement->operand_count++] = (PtxInlineOperand){IR_I64, output != NULL, value.high};
    return (PtxInlineOperand){.text = name};
}

static void store_outputs(Lowering *lowering, const Assembly *assembly, const Place *outputs,
                          const PtxInlineOperand *operands) {
    const PtxInlineOperand *pair = operands + assembly->operand_count;
    for (uint32_t i = 0; i < assembly->output_count; i++) {
        if (operands[i].text) {
            lower_store(lowering, outputs[i], (Value){pair[0].value, pair[1].value});
            pair += 2;
        } else {
            IrType type = lower_word_type(lowering, outputs[i].type);
            lower_store(lowering, outputs[i], lower_word(lower_reinterpret(lowering, type, operands[i].value, false)));
        }
    }
}

void lower_assembly(Lowering *lowering, const Stmt *stmt) {
    const Assembly *assembly = stmt->assembly;
    Context *context = lowering->context;
    Arena *arena = &context->arena;
    Place *outputs = arena_new_array(arena, Place, assembly->output_count);
    uint32_t wide_count = 0;
    for (uint32_t i = 0; i < assembly->operand_count; i++) wide_count += is_wide_operand(&assembly->operands[i]);
    PtxInlineStatement statement = {
        .text = numbered_text(lowering, assembly),
        .operands = arena_new_array(arena, PtxInlineOperand, assembly->operand_count + 2 * wide_count),
        .operand_count = assembly->operand_count,
        .is_volatile = stmt->flags & STMT_IS_VOLATILE || !assembly->output_count,
        .clobbers_memory = assembly->clobbers_memory};
    WideMoves moves = {{.arena = arena}, {.arena = arena}};
    for (uint32_t i = 0; i < assembly->operand_count; i++) {
        const AssemblyOperand *source = &assembly->operands[i];
        Place *output = i < assembly->output_count ? &outputs[i] : NULL;
        statement.operands[i] = is_wide_operand(source)
                                    ? read_wide_operand(lowering, source, output, &statement, &moves)
                                    : read_operand(lowering, source, output);
    }
    if (wide_count)
        statement.text =
            name_from_string(context, arena_format(arena, "{ %s%s\n%s}", text_string(&moves.before),
                                                   name_text(context, statement.text), text_string(&moves.after)));
    lowering->builder->location = stmt->location;
    lower_ptx(lowering, &statement);
    store_outputs(lowering, assembly, outputs, statement.operands);
}
