// The parsed form of PTX text, independent of the IR. The parser resolves every name: scopes are gone, and an
// operand points at its variable or function, or holds the number of its register or label.
// Malformed text is an error. A well-formed instruction with a word that the tables lack is kept, and marked.
#pragma once

#include "base/context.h"
#include "ptx/table.h"

typedef struct PtxVariable PtxVariable;
typedef struct PtxFunction PtxFunction;

// A stretch of the parsed text, which must outlive the module.
typedef struct {
    const char *start;
    uint32_t length;
} PtxText;

typedef enum __attribute__((packed)) {
    PTX_OPERAND_REGISTER, // `index` into the function's registers
    PTX_OPERAND_SPECIAL,  // `index` is a PtxSpecial
    PTX_OPERAND_INTEGER,  // `bits`; constant expressions and WARP_SZ are evaluated
    PTX_OPERAND_FLOAT,    // `bits` of a float: 0f3F800000
    PTX_OPERAND_DOUBLE,   // `bits` of a double: 0d3FF0000000000000, 1.0. See ptx_immediate_bits.
    PTX_OPERAND_VARIABLE, // the address of `variable` in its own space, plus `offset`
    PTX_OPERAND_FUNCTION, // `function`; a .callprototype is a function without a body
    PTX_OPERAND_LABEL,    // `index` into the function's labels
    PTX_OPERAND_SINK,     // _
    PTX_OPERAND_ADDRESS,  // [elements[0] + offset]: a register, variable or integer. Textures: [elements[0], ...]
    PTX_OPERAND_VECTOR,   // {elements...}; also what the name of a vector register becomes
    PTX_OPERAND_LIST,     // (elements...); also what the name of a .branchtargets list becomes
    PTX_OPERAND_PAIR,     // elements[0] | elements[1]
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    bool negated;           // !%p, or -%r in a video instruction
    bool is_unsigned;       // an INTEGER's type, which matters only within constant expressions
    uint8_t selector_bits;  // video instructions: 8 for %r.b3210, 16 for %r.h10, otherwise 0
    uint8_t selector_count; // how many digits the selector has
    uint16_t selector;      // its digits, four bits each, the last one lowest
    uint32_t count;         // of elements
    union {
        uint32_t index;
        uint64_t bits;
        PtxVariable *variable;
        PtxFunction *function;
        struct PtxOperand *elements;
    };
    int64_t offset; // VARIABLE and ADDRESS; also REGISTER, for `%r + 4`
} PtxOperand;

#define PTX_NO_GUARD UINT32_MAX

// A call always has three operands: a LIST of results, the callee (a FUNCTION or a REGISTER), a LIST of arguments.
// The lists hold .param variables, registers or immediates.
typedef struct {
    PtxOpcode opcode;
    PtxType types[4]; // in the order written: cvt.f32.s32 has {F32, S32}
    uint8_t vector;   // 2, 4 or 8 for .v2, .v4 or .v8; otherwise 1
    bool guard_negated : 1;
    bool has_result : 1; // operands[0] is written
    bool is_unknown : 1; // the opcode or a modifier is not in the tables
    bool no_unroll : 1;  // .pragma "nounroll" came just before
    uint8_t modifier_count;
    uint16_t m, n, k; // .m16n8k16
    uint32_t guard;   // a register, or PTX_NO_GUARD
    uint32_t operand_count;
    const PtxModifier *modifiers; // in the order written
    PtxOperand *operands;
    const PtxFunction *prototype; // of a call through a register
    PtxText mnemonic;             // "ld.global.v4.f32"; its start also places the instruction in the text
    uint32_t source_file, source_line, source_column; // from the last .loc, or 0
} PtxInstruction;

typedef enum { PTX_LINK_INTERNAL, PTX_LINK_VISIBLE, PTX_LINK_EXTERN, PTX_LINK_WEAK, PTX_LINK_COMMON } PtxLinkage;

// An address within a variable's initial value.
typedef struct {
    uint64_t offset;       // where in the variable; the address takes 8 bytes
    PtxVariable *variable; // either this
    PtxFunction *function; // or this
    int64_t addend;
    bool is_generic; // generic(variable), as against the address within the variable's own space
} PtxRelocation;

struct PtxVariable {
    PtxText name;
    PtxModifier space; // PTX_MOD_GLOBAL, _CONST, _SHARED, _LOCAL or _PARAM; PTX_MOD_NONE for a .reg parameter
    PtxType type;      // of the elements
    PtxLinkage linkage;
    bool is_array, is_managed;
    uint32_t alignment;
    uint64_t size;         // in bytes; 0 for `.extern .shared .b8 name[]`
    uint32_t index;        // numbers all variables of the module, parameters too: see PtxModule.variable_count
    uint32_t reg;          // a .reg parameter: the register that stands for it
    uint32_t mentions;     // how often the text names it
    PtxFunction *function; // in which it is declared, or NULL
    uint8_t *data;         // the first `data_size` bytes of the initial value; the rest is zero
    uint64_t data_size;
    Array(PtxRelocation) relocations;
};

// Registers are numbered densely, in order of first use. A vector register is split into scalars.
typedef struct {
    PtxType type; // PTX_TYPE_NONE in inline assembly, for an operand and for a name that an earlier statement declared
    Name name;    // in inline assembly, for a register that is shared with other statements; otherwise 0
    uint32_t mentions; // how often the text names it
} PtxRegister;

typedef struct {
    PtxText name;
    uint32_t position; // the index of the instruction that follows it, which may be one past the last
} PtxLabel;

struct PtxFunction {
    PtxText name;
    PtxLinkage linkage;
    bool is_kernel, has_body, is_noreturn;
    uint32_t index; // in the module's functions
    Array(PtxVariable *) parameters;
    Array(PtxVariable *) results;
    Array(PtxVariable *) variables; // those declared in the body: .local, .shared, and .param for calls
    Array(PtxRegister) registers;
    Array(PtxLabel) labels;
    Array(PtxInstruction) instructions;
    // From .maxntid, .reqntid, .reqnctapercluster, .minnctapersm, .maxnreg and .maxclusterrank; 0 where absent.
    uint32_t max_threads[3], required_threads[3], cluster_size[3];
    uint32_t min_blocks, max_registers, max_cluster_rank;
};

typedef struct {
    uint32_t number;
    PtxText path;
} PtxFile;

typedef struct {
    uint32_t version;               // 90 for ".version 9.0"
    uint32_t architecture;          // 90 for ".target sm_90a"
    char variant;                   // 'a', 'f' or 0
    Array(PtxVariable *) variables; // those at module scope
    Array(PtxFunction *) functions; // a declaration and its definition are one entry
    Array(PtxFile) files;
    uint32_t variable_count; // one more than the largest PtxVariable.index
} PtxModule;

typedef struct {
    const char *where; // within the text
    const char *message;
} PtxError;

// Parses `length` bytes, which a NUL must follow. On malformed text, returns NULL and fills in `error`.
PtxModule *ptx_parse_module(Context *context, const char *text, size_t length, PtxError *error);

// Parses one statement of inline assembly as the body of a function, whose first registers are the operands %0, %1, ...
PtxFunction *ptx_parse_statement(Context *context, const char *text, size_t length, uint32_t operand_count,
                                 PtxError *error);

// The bits of an INTEGER, FLOAT or DOUBLE operand when an instruction reads it as `type`.
uint64_t ptx_immediate_bits(const PtxOperand *operand, PtxType type);

static inline bool ptx_text_is(PtxText text, const char *word) {
    return text.length == strlen(word) && memcmp(text.start, word, text.length) == 0;
}

static inline bool ptx_has(const PtxInstruction *instruction, PtxModifier modifier) {
    for (uint32_t i = 0; i < instruction->modifier_count; i++)
        if (instruction->modifiers[i] == modifier) return true;
    return false;
}

// The instruction's first modifier of a class, or PTX_MOD_NONE.
static inline PtxModifier ptx_modifier(const PtxInstruction *instruction, PtxModifierClass class) {
    for (uint32_t i = 0; i < instruction->modifier_count; i++)
        if (ptx_modifiers[instruction->modifiers[i]].class == class) return instruction->modifiers[i];
    return PTX_MOD_NONE;
}
