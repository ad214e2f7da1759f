// The state of the PTX parser, shared by its files. The first error sticks: from then on the lexer gives only
// PTX_TOKEN_END, on which every loop stops, so no function needs to pass failure upwards.
#pragma once

#include "ptx/syntax.h"

// A token of one character is that character.
enum {
    PTX_TOKEN_END = 0,
    PTX_TOKEN_WORD = 256,
    PTX_TOKEN_DIRECTIVE, // .word
    PTX_TOKEN_INTEGER,
    PTX_TOKEN_FLOAT,
    PTX_TOKEN_DOUBLE,
    PTX_TOKEN_STRING,
    PTX_TOKEN_SHIFT_LEFT,
    PTX_TOKEN_SHIFT_RIGHT,
    PTX_TOKEN_LESS_EQUAL,
    PTX_TOKEN_GREATER_EQUAL,
    PTX_TOKEN_EQUAL,
    PTX_TOKEN_NOT_EQUAL,
    PTX_TOKEN_AND_AND,
    PTX_TOKEN_OR_OR,
};

typedef struct {
    int kind;
    PtxText text;
    uint64_t bits; // of a number
} PtxToken;

// What a name stands for. `%r<count>` binds the name %r to a range of registers.
typedef struct {
    PtxOperand meaning;
    uint64_t range_count; // 0 unless it is a range
    PtxType range_type;
    uint32_t scope, shadowed;
} PtxBinding;

typedef struct {
    uint32_t parent, depth;
    bool is_closed;
} PtxScope;

typedef struct {
    PtxOperand *operand;
    PtxText name;
    uint32_t scope;
} PtxLabelUse;

typedef struct {
    Context *context;
    Arena *arena;
    const char *cursor, *end;
    PtxToken token;
    PtxError *error;

    PtxModule *module;
    PtxFunction *function;
    bool is_statement;      // of inline assembly
    uint32_t operand_count; // of that statement

    Array(PtxBinding) bindings; // the first is unused
    Array(PtxScope) scopes;
    uint32_t scope;
    Map names;           // Name, and whether it names a range -> its latest binding
    Map range_registers; // binding and number -> register + 1
    Map labels;          // scope and Name -> label + 1
    Map mnemonics;       // Name -> the PtxInstruction that it decodes to
    Array(PtxLabelUse) label_uses;
    Array(PtxOperand) operand_stack;
    uint32_t source_file, source_line, source_column;
    bool no_unroll;
} PtxParser;

// lexer.c
void ptx_advance(PtxParser *parser);
// Takes the current word with all the `.word` parts that follow it without a space.
PtxText ptx_take_dotted(PtxParser *parser);
void ptx_fail_at(PtxParser *parser, const char *where, const char *format, ...) PRINTF_LIKE(3);
void ptx_fail_expecting(PtxParser *parser, const char *wanted);
void ptx_expect(PtxParser *parser, char punctuation);
PtxText ptx_expect_word(PtxParser *parser);
uint64_t ptx_expect_integer(PtxParser *parser);

static inline bool ptx_accept(PtxParser *parser, int kind) {
    if (parser->token.kind != kind) return false;
    ptx_advance(parser);
    return true;
}

// For a word or a directive, which includes its dot.
static inline bool ptx_accept_word(PtxParser *parser, const char *word) {
    if (!ptx_text_is(parser->token.text, word)) return false;
    ptx_advance(parser);
    return true;
}

// scope.c
void ptx_open_scope(PtxParser *parser);
void ptx_close_scope(PtxParser *parser);
void ptx_bind(PtxParser *parser, PtxText name, PtxOperand meaning);
void ptx_bind_range(PtxParser *parser, PtxText prefix, uint64_t count, PtxType type);
bool ptx_look_up(PtxParser *parser, PtxText name, PtxOperand *meaning);
PtxOperand ptx_new_register(PtxParser *parser, PtxType type);
void ptx_define_label(PtxParser *parser, PtxText name);
void ptx_use_label(PtxParser *parser, PtxOperand *operand, PtxText name);
void ptx_resolve_labels(PtxParser *parser);
// Gives their names to the registers that are still in scope at the end of a statement of inline assembly.
void ptx_export_registers(PtxParser *parser);

// operand.c
// An INTEGER, FLOAT or DOUBLE operand.
PtxOperand ptx_parse_constant(PtxParser *parser);
int64_t ptx_parse_offset(PtxParser *parser);
bool ptx_at_name(const PtxParser *parser);
PtxOperand ptx_parse_name(PtxParser *parser);
PtxOperand ptx_parse_operand(PtxParser *parser);
// Moves the operands above `base` on the operand stack into an operand of their own.
PtxOperand ptx_pop_operands(PtxParser *parser, PtxOperandKind kind, uint32_t base);

// instruction.c
void ptx_parse_instruction(PtxParser *parser);

// variable.c
void ptx_parse_variables(PtxParser *parser, PtxLinkage linkage);
void ptx_parse_registers(PtxParser *parser);
PtxVariable *ptx_parse_parameter(PtxParser *parser);
