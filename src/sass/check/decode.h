// Reads an sm_90 instruction word back into its operands, for the hazard checker and the emulator.
// It has a table of its own, made from nvdisasm's reading of ptxas's code, so that a mistake in the encoder's table
// cannot cancel itself out. It also knows much that only ptxas emits.
#pragma once
#include "sass/machine.h"

// How an instruction is timed. From PIPE_VARIABLE on, results and sources are tracked by scoreboards.
typedef enum {
    PIPE_ALU,
    PIPE_FMA,
    PIPE_WIDE, // a 64-bit product
    PIPE_HALF,
    PIPE_DOUBLE,
    PIPE_TENSOR,
    PIPE_DISPATCH, // votes and fast reads of special registers
    PIPE_UNIFORM,
    PIPE_CONTROL,
    PIPE_VARIABLE,
    PIPE_COUNT
} WordPipe;

// X(name, bits 0 to 8 of the opcode, pipe, operands). The operands are letters:
//   d p q    results: a register, two predicates           a b c    sources, B and C in the forms of bits 9 to 11
//   x y z    predicate sources                             B C      a register at bit 32 or 64, whatever the form
//   D        a uniform result                              w        one source, at bit 32 or else in the wide slot
//   -        sources may be negated                        |        and their magnitudes taken
//   U        the opcode plus 0x80 does the same on uniform registers
//   @        A, with an offset and perhaps a uniform register, is an address
// clang-format off
#define WORD_OPS(X) \
    X(MOV, 0x002, ALU, "dbU") X(P2R, 0x003, ALU, "dabU") X(R2P, 0x004, ALU, "abU") X(CS2R, 0x005, DISPATCH, "d") \
    X(VOTE, 0x006, DISPATCH, "dpxU") X(SEL, 0x007, ALU, "dabxU") X(FSEL, 0x008, ALU, "dabx-|") \
    X(FMNMX, 0x009, ALU, "dabx-|") X(FSET, 0x00a, ALU, "dabx-|") X(FSETP, 0x00b, ALU, "pqabx-|") \
    X(ISETP, 0x00c, ALU, "pqabxzU") X(VIMNMX3, 0x00f, ALU, "dabcx") X(IADD3, 0x010, ALU, "dpqabcxy-U") \
    X(LEA, 0x011, ALU, "dpabcx-U") X(LOP3, 0x012, ALU, "dpabcxU") X(IABS, 0x013, ALU, "db") \
    X(VABSDIFF, 0x014, ALU, "dabc") X(VABSDIFF4, 0x015, ALU, "dabc") X(PRMT, 0x016, ALU, "dabcU") \
    X(SHF, 0x019, ALU, "dabcU") X(SGXT, 0x01a, ALU, "dabU") X(BMSK, 0x01b, ALU, "dabU") \
    X(PLOP3, 0x01c, ALU, "pqxyzU") X(PLOP3_B, 0x01d, ALU, "pqxbz") X(PLOP3_BC, 0x01e, ALU, "pqxbc") \
    X(PLOP3_ABC, 0x01f, ALU, "pqabc") \
    X(FMUL, 0x020, FMA, "dab-|") X(FADD, 0x021, FMA, "daw-|") X(FFMA, 0x023, FMA, "dabc-|") \
    X(IMAD, 0x024, FMA, "dpabcx-U") X(IMAD_WIDE, 0x025, WIDE, "dpabcx-U") X(IDP, 0x026, FMA, "dabc") \
    X(IMAD_HI, 0x027, WIDE, "dpabcx-") \
    X(DMUL, 0x028, DOUBLE, "dab-|") X(DADD, 0x029, DOUBLE, "dac-|") X(DSETP, 0x02a, DOUBLE, "pqawx-|") \
    X(DFMA, 0x02b, DOUBLE, "dabc-|") X(PREEXIT, 0x02d, CONTROL, "") X(ACQBULK, 0x02e, CONTROL, "") \
    X(ELECT, 0x02f, DISPATCH, "Dp") \
    X(HADD2, 0x030, HALF, "daw-|") X(HFMA2, 0x031, HALF, "dabc-|") X(HMUL2, 0x032, HALF, "dab-|") \
    X(HSET2, 0x033, HALF, "dawx-|") X(HSETP2, 0x034, HALF, "pqawx-|") X(HFMA2_MMA, 0x035, HALF, "dabc-|") \
    X(VIADD, 0x036, FMA, "dab-") X(IMMA, 0x037, TENSOR, "daBC") X(I2I, 0x038, ALU, "db") X(I2IP, 0x039, ALU, "dabc") \
    X(MOVM, 0x03a, VARIABLE, "da") X(LDSM, 0x03b, VARIABLE, "d@") X(HMMA, 0x03c, TENSOR, "daBC") \
    X(F2FP, 0x03e, ALU, "dabc-|") X(DMMA, 0x03f, VARIABLE, "daBC") X(HMNMX2, 0x040, HALF, "dabx-|") \
    X(F2IP, 0x043, ALU, "dabc") X(STSM, 0x044, VARIABLE, "@B") X(I2FP, 0x045, ALU, "db") \
    X(VIADDMNMX, 0x046, ALU, "dabcx-") X(VIMNMX, 0x048, ALU, "dabx") \
    X(ULDC, 0x0b9, UNIFORM, "Db") X(ULDC_INDEXED, 0x0bb, UNIFORM, "da") \
    X(UFLO, 0x0bd, UNIFORM, "dpb-") X(UBREV, 0x0be, UNIFORM, "db") \
    X(UPOPC, 0x0bf, UNIFORM, "db-") X(R2UR, 0x0ca, DISPATCH, "Dpa") \
    X(FLO, 0x100, VARIABLE, "dpb-") X(BREV, 0x101, VARIABLE, "db") X(FCHK, 0x102, VARIABLE, "pab-|") \
    X(F2F, 0x104, VARIABLE, "db-|") X(F2I, 0x105, VARIABLE, "db-|") X(I2F, 0x106, VARIABLE, "db") \
    X(FRND, 0x107, VARIABLE, "db-|") X(MUFU, 0x108, VARIABLE, "db-|") X(POPC, 0x109, VARIABLE, "db-") \
    X(F2F64, 0x110, VARIABLE, "db-|") X(F2I64, 0x111, VARIABLE, "db-|") X(I2F64, 0x112, VARIABLE, "db") \
    X(FRND64, 0x113, VARIABLE, "db-|") \
    X(NOP, 0x118, CONTROL, "") X(S2R, 0x119, VARIABLE, "d") X(DEPBAR, 0x11a, CONTROL, "") \
    X(ENDCOLLECTIVE, 0x11b, CONTROL, "") X(B2R, 0x11c, VARIABLE, "dp") X(BAR, 0x11d, CONTROL, "Bx") \
    X(BSYNC, 0x141, CONTROL, "x") X(BREAK, 0x142, CONTROL, "x") X(CALL_ABS, 0x143, CONTROL, "ax") \
    X(CALL, 0x144, CONTROL, "ax") X(BSSY, 0x145, CONTROL, "x") X(YIELD, 0x146, CONTROL, "x") \
    X(BRA, 0x147, CONTROL, "x") X(WARPSYNC, 0x148, CONTROL, "ax") X(BRX, 0x149, CONTROL, "ax") \
    X(EXIT, 0x14d, CONTROL, "x") X(LEPC, 0x14e, DISPATCH, "d") X(RET, 0x150, CONTROL, "ax") \
    X(BMOV_FROM, 0x155, VARIABLE, "d") X(BMOV_TO, 0x156, VARIABLE, "b") X(BPT, 0x15c, CONTROL, "") \
    X(NANOSLEEP, 0x15d, CONTROL, "bx") \
    X(LD, 0x180, VARIABLE, "d@") X(LDG, 0x181, VARIABLE, "d@") X(LDC, 0x182, VARIABLE, "da") \
    X(LDL, 0x183, VARIABLE, "d@") X(LDS, 0x184, VARIABLE, "d@") X(ST, 0x185, VARIABLE, "@B") \
    X(STG, 0x186, VARIABLE, "@B") X(STL, 0x187, VARIABLE, "@B") X(STS, 0x188, VARIABLE, "@B") \
    X(SHFL, 0x189, VARIABLE, "dpaBC") X(ATOM, 0x18a, VARIABLE, "dp@B") X(ATOM_CAS, 0x18b, VARIABLE, "dp@BC") \
    X(ATOMS, 0x18c, VARIABLE, "d@B") X(ATOMS_CAS, 0x18d, VARIABLE, "d@BC") X(REDG, 0x18e, VARIABLE, "@B") \
    X(CCTL, 0x18f, VARIABLE, "") X(MEMBAR, 0x192, CONTROL, "") X(MATCH, 0x1a1, VARIABLE, "dpa") \
    X(ATOM_REAL, 0x1a2, VARIABLE, "dp@B") X(ATOMG_REAL, 0x1a3, VARIABLE, "dp@B") X(REDG_REAL, 0x1a6, VARIABLE, "@B") \
    X(ATOMG, 0x1a8, VARIABLE, "dp@B") X(ATOMG_CAS, 0x1a9, VARIABLE, "dp@BC") X(QSPC, 0x1aa, VARIABLE, "dp@") \
    X(ERRBAR, 0x1ab, CONTROL, "") X(LDGSTS, 0x1ae, VARIABLE, "@x") X(LDGDEPBAR, 0x1af, VARIABLE, "") \
    X(S2UR, 0x1c3, VARIABLE, "D") X(REDUX, 0x1c4, VARIABLE, "Da")
// clang-format on

#define WORD_OP_ENUMERATOR(name, ...) WORD_##name,
typedef enum { WORD_UNKNOWN, WORD_OPS(WORD_OP_ENUMERATOR) WORD_OP_COUNT } WordOp;

typedef enum {
    FILE_NONE,
    FILE_REGISTER,
    FILE_UNIFORM,
    FILE_PREDICATE,
    FILE_UNIFORM_PREDICATE,
    FILE_IMMEDIATE,
    FILE_CONSTANT,
} WordFile;

typedef struct {
    uint8_t file;  // WordFile
    uint8_t index; // of the first register, or of the constant bank
    uint8_t width; // in registers
    bool negate : 1, absolute : 1;
    uint8_t part : 2; // which half or byte of it is meant, in the instruction's own numbering
    uint32_t value;   // an immediate, or a constant's offset
} WordOperand;

enum { WORD_RESULTS = 3, WORD_OPERANDS = 11, WORD_BYTES = 16 };

typedef struct {
    SassWord word;
    uint8_t op, pipe; // WordOp, WordPipe
    union {
        struct {
            WordOperand d, p, q, a, b, c, u, x, y, z, guard; // U is the uniform part of an address
        };
        WordOperand operands[WORD_OPERANDS];
    };
    int64_t offset; // of an address; or of a target, from the next instruction
    uint8_t stall, write_scoreboard, read_scoreboard, wait_mask;
} WordInst;

static inline uint64_t word_field(const WordInst *inst, unsigned position, unsigned width) {
    unsigned __int128 bits = (unsigned __int128)inst->word.high << 64 | inst->word.low;
    return (uint64_t)(bits >> position) & ((1ull << width) - 1);
}

static inline bool word_bit(const WordInst *inst, unsigned position) { return word_field(inst, position, 1); }

static inline int64_t word_signed_field(const WordInst *inst, unsigned position, unsigned width) {
    return (int64_t)(word_field(inst, position, width) << (64 - width)) >> (64 - width);
}

// Whether the operand names registers that can change: RZ, URZ and PT cannot.
static inline bool word_is_variable(const WordOperand *operand) {
    static const uint8_t fixed[] = {[FILE_REGISTER] = SASS_RZ,
                                    [FILE_UNIFORM] = SASS_URZ,
                                    [FILE_PREDICATE] = SASS_PT,
                                    [FILE_UNIFORM_PREDICATE] = SASS_PT};
    return operand->file && operand->file < FILE_IMMEDIATE && operand->index != fixed[operand->file];
}

// The bytes that a load, store or atomic moves for each lane.
uint32_t word_access_size(const WordInst *inst);

typedef struct {
    uint8_t m, n, k, input_bits, sum_bits;
} WordShape;
WordShape word_matrix_shape(const WordInst *inst);

// The op is WORD_UNKNOWN for an opcode that the table lacks.
WordInst word_decode(SassWord word);
const char *word_name(const WordInst *inst);
