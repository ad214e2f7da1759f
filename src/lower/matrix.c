// The built-ins behind nvcuda::wmma. They take fragments by address; the instruction takes each as a list of registers.
#include "lower/builtin.h"

typedef struct {
    const PrimitiveCall *call;
    Text text;
    OperandArray operands;
    const char *counts; // a digit for each fragment still to come
    Place output;
} MatrixInstruction;

static const char *const layouts[] = {".row", ".col"};

static MatrixInstruction begin_instruction(const PrimitiveCall *call, const char *layout, const char *last_modifier) {
    MatrixInstruction instruction = {
        call, {.arena = &call->lowering->context->arena}, .counts = strchr(call->detail, ' ') + 1};
    const char *mark = strchr(call->detail, '^');
    text_format(&instruction.text, "%.*s%s%.*s%s ", (int)(mark - call->detail), call->detail, layout,
                (int)(instruction.counts - mark - 2), mark + 1, last_modifier);
    return instruction;
}

static Piece register_piece(IrType type, uint32_t index) { return (Piece){index * ir_type_size(type), type}; }

static void add_fragment(MatrixInstruction *instruction, uint32_t argument, bool is_output) {
    Lowering *lowering = instruction->call->lowering;
    Place fragment = lower_memory(instruction->call->arguments[argument]->type->base,
                                  lower_primitive_word(instruction->call, argument));
    IrType type = lower_word_type(lowering, fragment.type);
    uint32_t count = (uint32_t)(*instruction->counts++ - '0');
    lower_add_register_list(&instruction->text, instruction->operands.count, count);
    for (uint32_t i = 0; i < count; i++) {
        IrValue value = is_output ? 0 : lower_load_piece(lowering, fragment, register_piece(type, i));
        array_push(&lowering->context->arena, &instruction->operands, (PtxInlineOperand){type, is_output, value});
    }
    if (is_output) instruction->output = fragment;
}

static void add_scalar(MatrixInstruction *instruction, const char *before, uint32_t argument, const char *after) {
    text_format(&instruction->text, "%s%%%u%s", before, instruction->operands.count, after);
    lower_add_inputs(instruction->call->lowering, &instruction->operands, instruction->call->arguments[argument]);
}

static Value finish_instruction(MatrixInstruction *instruction) {
    Lowering *lowering = instruction->call->lowering;
    text_add_char(&instruction->text, ';');
    lower_run_ptx(lowering, text_string(&instruction->text), instruction->operands, true, instruction->call->type,
                  (Place){0});
    const PtxInlineOperand *operands = instruction->operands.items;
    for (uint32_t i = 0; operands[i].is_output; i++)
        lower_store_piece(lowering, instruction->output, register_piece(operands[i].type, i), operands[i].value);
    return (Value){0};
}

// The arguments are the fragment, the matrix, its stride and its layout.
Value lower_matrix_load(const PrimitiveCall *call) {
    MatrixInstruction instruction = begin_instruction(call, layouts[lower_primitive_choice(call, 3, 2)], "");
    add_fragment(&instruction, 0, true);
    add_scalar(&instruction, ", [", 1, "]");
    add_scalar(&instruction, ", ", 2, "");
    return finish_instruction(&instruction);
}

// The arguments are the matrix, the fragment, the stride and the layout.
Value lower_matrix_store(const PrimitiveCall *call) {
    MatrixInstruction instruction = begin_instruction(call, layouts[lower_primitive_choice(call, 3, 2)], "");
    add_scalar(&instruction, "[", 0, "], ");
    add_fragment(&instruction, 1, false);
    add_scalar(&instruction, ", ", 2, "");
    return finish_instruction(&instruction);
}

// The arguments are D, A, B and C, the layouts of A and B as two bits, and whether to saturate.
Value lower_matrix_multiply(const PrimitiveCall *call) {
    unsigned choice = lower_primitive_choice(call, 4, 4);
    const char *layout =
        arena_format(&call->lowering->context->arena, "%s%s", layouts[choice >> 1], layouts[choice & 1]);
    MatrixInstruction instruction =
        begin_instruction(call, layout, lower_primitive_choice(call, 5, 2) ? ".satfinite" : "");
    for (uint32_t i = 0; i < 4; i++) {
        if (i) text_add(&instruction.text, ", ");
        add_fragment(&instruction, i, i == 0);
    }
    return finish_instruction(&instruction);
}
