// The instructions of sm_90: one row for each, which selection, scheduling, encoding and printing all read.
#pragma once
#include "sass/sm90/assembly_ops.h"
#include <stdbool.h>
#include <stdint.h>

// Modifiers are kept as they are encoded, in bits 40 to 103 of the word. This puts `value` at bit `position`.
#define SASS_AT(position, value) ((uint64_t)(value) << ((position)-40))
#define SASS_BIT(position) SASS_AT(position, 1)

// Predicate fields that no operand fills. An operand replaces what the row puts in its field.
#define SASS_NO_P SASS_AT(81, 7)
#define SASS_NO_Q SASS_AT(84, 7)
#define SASS_TRUE_X SASS_AT(87, 7)
#define SASS_FALSE_X SASS_AT(87, 15)
#define SASS_FALSE_Y SASS_AT(77, 15)
#define SASS_COMPARISON (SASS_NO_P | SASS_NO_Q | SASS_TRUE_X)
#define SASS_NO_CARRY (SASS_NO_P | SASS_FALSE_X)
#define SASS_WIDE_ADDRESS SASS_BIT(72)

// Where an instruction runs, which decides its timing. From SASS_UNIT_SPECIAL on, the latency varies.
typedef enum {
    SASS_UNIT_ALU,
    SASS_UNIT_FMA,
    SASS_UNIT_MULTIPLY, // the half of the FMA pipe that also does integers
    SASS_UNIT_WIDE,     // the same, with a 64-bit result
    SASS_UNIT_HALF,
    SASS_UNIT_DOUBLE,
    SASS_UNIT_SHORT_TENSOR, // a result within 18 cycles
    SASS_UNIT_TENSOR,       // within 25
    SASS_UNIT_LONG_TENSOR,  // within 34
    SASS_UNIT_DISPATCH,     // VOTE, CS2R and the like, which read predicates as early as a guard does
    SASS_UNIT_TO_UNIFORM,
    SASS_UNIT_CONTROL,
    SASS_UNIT_SPECIAL, // functions, conversions, special registers
    SASS_UNIT_NEAR,    // shared and constant memory, shuffles
    SASS_UNIT_LOCAL,
    SASS_UNIT_FAR, // global and generic memory
    SASS_UNIT_COUNT
} SassUnit;

typedef enum {
    SASS_FORM_B = 1 << 0,      // B may be an immediate, a constant or a uniform register; the encoder adds the form
    SASS_FORM_C = 1 << 1,      // so may C, but not both at once
    SASS_B_AS_C = 1 << 2,      // a B that is not a register is encoded with the forms of C
    SASS_COMMUTES = 1 << 3,    // in A and B
    SASS_READS = 1 << 4,       // memory, in the instruction's `space`
    SASS_WRITES = 1 << 5,      // likewise
    SASS_ORDERED = 1 << 6,     // never dropped, and keeps its place among all memory accesses and ordered instructions
    SASS_PINNED = 1 << 7,      // never dropped, and nothing at all moves past it
    SASS_CONVERGENT = 1 << 8,  // works across lanes: never guarded, and keeps its place among ordered instructions
    SASS_LONG_OFFSET = 1 << 9, // `offset` takes bits 32 to 63, not 40 to 63
    SASS_B_AS_D = 1 << 13,     // B is encoded where a result would be
    SASS_EARLY_OFFSET = 1 << 14, // `offset` takes bits 38 to 53
    SASS_COUNTS_GROUP = 1 << 12, // closes a group of asynchronous copies, which scoreboard 0 then counts
    SASS_SPLIT_B = 1 << 11,      // the second half of the group in B is encoded as C
    SASS_EARLY_RESULT = 1 << 10, // the results must not share registers with the sources
} SassProperty;

#define SASS_FORMS (SASS_FORM_B | SASS_FORM_C)
#define SASS_UPDATES (SASS_READS | SASS_WRITES)

// In the syntax, a lower-case letter is the operand in that slot, left out if there is none (see SassSlot), and `o` is
// the offset. {N:x|y|...} is the field at bit N, by the names of its values; {N#W} is W bits there, as a number.
#define SASS_TEXT_ROUND "{78:|.RM|.RP|.RZ}"
#define SASS_TEXT_WHOLE "{78:|.FLOOR|.CEIL|.TRUNC}"
#define SASS_TEXT_FLOAT "{80:|.FTZ}" SASS_TEXT_ROUND "{77:|.SAT}"
#define SASS_TEXT_COMPARE "{76:.F|.LT|.EQ|.LE|.GT|.NE|.GE|.NUM|.NAN|.LTU|.EQU|.LEU|.GTU|.NEU|.GEU|.T}"
#define SASS_TEXT_JOIN "{74:.AND|.OR|.XOR|}"
#define SASS_TEXT_MULTIPLY "{73:.U32|}{74:|.X} d, p, a, b, c, x"
#define SASS_TEXT_BOUND "{72:.U32||.U16x2|.S16x2}{76:|.RELU}"
#define SASS_TEXT_SHIFT "{76:.L|.R}{75:|.W}{73:.S64|.U64|.S32|.U32}{80:|.HI} d, a, b, c"
#define SASS_TEXT_SIZE "{73:.U8|.S8|.U16|.S16||.64|.128|}"
#define SASS_TEXT_EVICT "{84:.EF||.EL|.LU|.EU|.NA||}"
#define SASS_TEXT_ORDER "{77:||||.CONSTANT|.STRONG.SM||.STRONG.GPU|||.STRONG.SYS|||||}"
#define SASS_TEXT_ACCESS ".E" SASS_TEXT_EVICT SASS_TEXT_SIZE SASS_TEXT_ORDER
#define SASS_TEXT_ATOMIC "{87:.ADD|.MIN|.MAX|.INC|.DEC|.AND|.OR|.XOR|.EXCH|||||||}{73:|.S32|.64|.S64}"
#define SASS_TEXT_FLOAT_ATOMIC ".E.ADD{73:.F16x2|||.BF16x2||||||.F32.FTZ||||||.F64}.RN" SASS_TEXT_ORDER
#define SASS_ACCESS (SASS_WIDE_ADDRESS | SASS_NO_P)

// X(name, opcode, unit, properties, bits that are set unless an operand takes their place, syntax)
// clang-format off
#define SASS_OPS(X) \
    /* Stand-ins, which are gone before encoding. See machine.h. */ \
    X(PHI,      0, ALU,     SASS_PINNED, 0, "PHI d, f") \
    X(ENTRY,    0, CONTROL, SASS_PINNED, 0, "ENTRY d") \
    X(MOVE,     0, ALU,     0, 0, "MOVE d, f") \
    X(SWAP,     0, ALU,     0, 0, "SWAP d") \
    X(DETOUR,   0, DISPATCH, 0, 0, "DETOUR d, f") \
    X(FALL,     0, CONTROL, SASS_PINNED, 0, "FALL") /* into the next block */ \
    X(SHARED,   0x802, ALU, 0, SASS_AT(72, 15), "MOV d, 0x0") /* linking gives the address of variable `offset` */ \
    X(REDUCE,   0, NEAR,    SASS_CONVERGENT, 0, "REDUCE d, a, b") /* REDUX, with its bits, of A; B is a partial mask */ \
    /* Integers. */ \
    X(MOV,      0x002, ALU,      SASS_FORM_B, SASS_AT(72, 15), "MOV d, b") \
    X(SEL,      0x007, ALU,      SASS_FORM_B, 0, "SEL d, a, b, x") \
    X(IADD3,    0x010, ALU,      SASS_FORM_B | SASS_COMMUTES, SASS_NO_CARRY | SASS_NO_Q | SASS_FALSE_Y, \
      "IADD3{74:|.X} d, p, q, a, b, c, x, y") \
    X(LEA,      0x011, ALU,      SASS_FORM_B, SASS_NO_CARRY | SASS_AT(64, 255), \
      "LEA{80:|.HI}{74:|.X}{73:|.SX32} d, p, a, b, c, {75#5}, x") \
    X(LOP3,     0x012, ALU,      SASS_FORM_B, SASS_NO_CARRY, "LOP3.LUT p, d, a, b, c, {72#8}") \
    X(IABS,     0x013, ALU,      SASS_FORM_B, 0, "IABS d, b") \
    X(PRMT,     0x016, ALU,      SASS_FORMS, 0, "PRMT{72:|.F4E|.B4E|.RC8|.ECL|.ECR|.RC16|} d, a, b, c") \
    X(SHF,      0x019, ALU,      SASS_FORMS, 0, "SHF" SASS_TEXT_SHIFT) \
    X(SGXT,     0x01a, ALU,      SASS_FORM_B, 0, "SGXT{75:|.W}{73:.U32|} d, a, b") \
    X(VIMNMX,   0x048, ALU,      SASS_FORM_B | SASS_COMMUTES, SASS_NO_P | SASS_NO_Q, \
      "VIMNMX" SASS_TEXT_BOUND " d, a, b, x") \
    X(VIMNMX3,  0x00f, ALU,      SASS_FORM_B | SASS_COMMUTES, 0, "VIMNMX3" SASS_TEXT_BOUND " d, a, b, c, x") \
    X(VIADDMNMX,0x046, ALU,      SASS_FORMS | SASS_COMMUTES, 0, "VIADDMNMX" SASS_TEXT_BOUND " d, a, b, c, x") \
    X(ISETP,    0x00c, ALU,      SASS_FORM_B, SASS_COMPARISON | SASS_AT(68, 7), \
      "ISETP{76:.F|.LT|.EQ|.LE|.GT|.NE|.GE|.T}{73:.U32|}" SASS_TEXT_JOIN "{72:|.EX} p, q, a, b, x, z") \
    X(PLOP3,    0x81c, ALU,      0, SASS_COMPARISON | SASS_AT(77, 7) | SASS_AT(68, 7), "PLOP3.LUT p, x, y, z, t, 0x0") \
    X(IMAD,     0x024, MULTIPLY, SASS_FORMS | SASS_COMMUTES, SASS_NO_CARRY, "IMAD" SASS_TEXT_MULTIPLY) \
    X(VIADD,    0x036, MULTIPLY, SASS_FORM_B, 0, "VIADD{73:|.16x2} d, a, b") \
    X(IMAD_WIDE,0x025, WIDE,     SASS_FORMS | SASS_COMMUTES, SASS_NO_CARRY, "IMAD.WIDE" SASS_TEXT_MULTIPLY) \
    X(IMAD_HI,  0x027, WIDE,     SASS_FORMS | SASS_COMMUTES, SASS_NO_CARRY, "IMAD.HI" SASS_TEXT_MULTIPLY) \
    X(FLO,      0x100, SPECIAL,  SASS_FORM_B, SASS_NO_P, "FLO{73:.U32|}{74:|.SH} d, b") \
    X(BREV,     0x101, SPECIAL,  SASS_FORM_B, 0, "BREV d, b") \
    X(POPC,     0x109, SPECIAL,  SASS_FORM_B, 0, "POPC d, b") \
    /* Floats. */ \
    X(FSEL,     0x008, ALU,      SASS_FORM_B, 0, "FSEL d, a, b, x") \
    X(FMNMX,    0x009, ALU,      SASS_FORM_B | SASS_COMMUTES, 0, "FMNMX{80:|.FTZ}{81:|.NAN} d, a, b, x") \
    X(FSETP,    0x00b, ALU,      SASS_FORM_B, SASS_COMPARISON, \
      "FSETP" SASS_TEXT_COMPARE "{80:|.FTZ}" SASS_TEXT_JOIN " p, q, a, b, x") \
    X(FMUL,     0x020, FMA,      SASS_FORM_B | SASS_COMMUTES, SASS_AT(84, 4), "FMUL" SASS_TEXT_FLOAT " d, a, b") \
    X(FADD,     0x021, FMA,      SASS_FORM_B | SASS_B_AS_C | SASS_COMMUTES, 0, "FADD" SASS_TEXT_FLOAT " d, a, b") \
    X(FFMA,     0x023, FMA,      SASS_FORMS | SASS_COMMUTES, 0, "FFMA" SASS_TEXT_FLOAT " d, a, b, c") \
    X(DMUL,     0x028, DOUBLE,   SASS_FORM_B | SASS_COMMUTES, 0, "DMUL" SASS_TEXT_ROUND " d, a, b") \
    X(DADD,     0x029, DOUBLE,   SASS_FORM_C, 0, "DADD" SASS_TEXT_ROUND " d, a, c") \
    X(DSETP,    0x02a, DOUBLE,   SASS_FORM_B | SASS_B_AS_C, SASS_COMPARISON, \
      "DSETP{76:.MIN|.LT|.EQ|.LE|.GT|.NE|.GE|.NUM|.NAN|.LTU|.EQU|.LEU|.GTU|.NEU|.GEU|.MAX}" SASS_TEXT_JOIN \
      " p, q, a, b, x") \
    X(DFMA,     0x02b, DOUBLE,   SASS_FORMS | SASS_COMMUTES, 0, "DFMA" SASS_TEXT_ROUND " d, a, b, c") \
    X(I2FP,     0x045, ALU,      SASS_FORM_B, SASS_AT(75, 2) | SASS_AT(84, 2), \
      "I2FP.F32{74:.U32|.S32}" SASS_TEXT_ROUND " d, b") \
    X(MUFU,     0x108, SPECIAL,  SASS_FORM_B, 0, \
      "MUFU{74:.COS|.SIN|.EX2|.LG2|.RCP|.RSQ|.RCP64H|.RSQ64H|.SQRT|.TANH||||||}{72:|.F16|.BF16|} d, b") \
    /* Conversions: log2 of the result's size at bit 75, and of the source's at 84. Those named 64 have such a side. */ \
    X(F2F,      0x104, SPECIAL,  SASS_FORM_B, 0, \
      "F2F{80:|.FTZ}{75:|.F16|.F32||.BF16|||}{84:|.F16|.F32||.BF16|||}" SASS_TEXT_ROUND " d, b") \
    X(F2F64,    0x110, SPECIAL,  SASS_FORM_B, 0, \
      "F2F{80:|.FTZ}{75:|.F16|.F32|.F64|.BF16|||}{84:|.F16|.F32|.F64|.BF16|||}" SASS_TEXT_ROUND " d, b") \
    X(F2I,      0x105, SPECIAL,  SASS_FORM_B, 0, \
      "F2I{80:|.FTZ}{75:{72:.U8|.S8}|{72:.U16|.S16}|{72:.U32|}|}{84:|.F16||}" SASS_TEXT_WHOLE "{77:|.NTZ} d, b") \
    X(F2I64,    0x111, SPECIAL,  SASS_FORM_B, 0, \
      "F2I{80:|.FTZ}{75:||{72:.U32|}|{72:.U64|.S64}}{84:|.F16||.F64}" SASS_TEXT_WHOLE " d, b") \
    X(I2F,      0x106, SPECIAL,  SASS_FORM_B, 0, \
      "I2F{75:|.F16||}{84:{74:.U8|.S8}|{74:.U16|.S16}|{74:.U32|}|}" SASS_TEXT_ROUND " d, b") \
    X(I2F64,    0x112, SPECIAL,  SASS_FORM_B, 0, \
      "I2F{75:|.F16||.F64}{84:||{74:.U32|}|{74:.U64|.S64}}" SASS_TEXT_ROUND " d, b") \
    X(FRND,     0x107, SPECIAL,  SASS_FORM_B, 0, "FRND{80:|.FTZ}" SASS_TEXT_WHOLE " d, b") \
    X(FRND64,   0x113, SPECIAL,  SASS_FORM_B, 0, "FRND.F64" SASS_TEXT_WHOLE " d, b") \
    /* Special registers, numbered at bit 72. */ \
    X(S2R,      0x919, SPECIAL,  0, 0, "S2R d, s") \
    X(CS2R,     0x805, DISPATCH, SASS_PINNED, 0, "CS2R{80:.32|} d, s") \
    X(P2R,      0x803, DISPATCH, 0, 0, "P2R d, PR, a, 0x7f") /* all the predicates, as bits of a register */ \
    X(R2P,      0x804, DISPATCH, 0, 0, "R2P PR, a, 0x7f") \
    /* Memory. */ \
    X(LDC,      0xb82, NEAR,  SASS_EARLY_OFFSET, 0, "LDC" SASS_TEXT_SIZE " d, c[{54#5}][ao]") \
    X(LDS,      0x984, NEAR,  SASS_READS, 0, "LDS" SASS_TEXT_SIZE " d, [ao]") \
    X(STS,      0x388, NEAR,  SASS_WRITES, 0, "STS" SASS_TEXT_SIZE " [ao], b") \
    X(LDL,      0x983, LOCAL, SASS_READS, 0, "LDL" SASS_TEXT_EVICT SASS_TEXT_SIZE " d, [ao]") \
    X(STL,      0x387, LOCAL, SASS_WRITES, 0, "STL" SASS_TEXT_EVICT SASS_TEXT_SIZE " [ao], b") \
    X(LDG,      0x381, FAR,   SASS_READS, SASS_ACCESS, "LDG" SASS_TEXT_ACCESS " d, [ao]") \
    X(STG,      0x386, FAR,   SASS_WRITES, SASS_WIDE_ADDRESS, "STG" SASS_TEXT_ACCESS " [ao], b") \
    X(LD,       0x980, FAR,   SASS_READS | SASS_LONG_OFFSET, SASS_WIDE_ADDRESS, "LD" SASS_TEXT_ACCESS " d, [ao]") \
    X(ST,       0x385, FAR,   SASS_WRITES | SASS_LONG_OFFSET, SASS_WIDE_ADDRESS, "ST" SASS_TEXT_ACCESS " [ao], c") \
    X(ATOMS,    0x38c, NEAR,  SASS_UPDATES, 0, "ATOMS" SASS_TEXT_ATOMIC " d, [ao], b") \
    X(ATOMS_COUNT,0xf8c, NEAR, SASS_UPDATES, SASS_AT(64, 63) | SASS_AT(87, 11) | SASS_BIT(91), "ATOMS.POPC.INC.32 d, [a+{91:|URZ}o]") \
    X(ATOMS_CAS,0x38d, NEAR,  SASS_UPDATES | SASS_SPLIT_B, 0, "ATOMS{87:.CAS|||.CAST.SPIN}{73:||.64|} d, [ao], b, c") \
    X(ATOMG,    0x3a8, FAR,   SASS_UPDATES, SASS_ACCESS, "ATOMG.E" SASS_TEXT_ATOMIC SASS_TEXT_ORDER " d, [ao], b") \
    X(ATOMG_FLOAT,0x3a3, FAR, SASS_UPDATES, SASS_ACCESS, "ATOMG" SASS_TEXT_FLOAT_ATOMIC " d, [ao], b") \
    X(ATOMG_CAS,0x3a9, FAR,   SASS_UPDATES | SASS_SPLIT_B, SASS_ACCESS, "ATOMG.E.CAS{73:||.64|}" SASS_TEXT_ORDER " d, [ao], b, c") \
    X(ATOM,     0x38a, FAR,   SASS_UPDATES, SASS_ACCESS, "ATOM.E" SASS_TEXT_ATOMIC SASS_TEXT_ORDER " p, d, [ao], b") \
    X(ATOM_CAS, 0x38b, FAR,   SASS_UPDATES | SASS_SPLIT_B, SASS_ACCESS, "ATOM.E.CAS{73:||.64|}" SASS_TEXT_ORDER " p, d, [ao], b, c") \
    X(REDG,     0x98e, FAR,   SASS_UPDATES, SASS_WIDE_ADDRESS, "REDG.E" SASS_TEXT_ATOMIC SASS_TEXT_ORDER " [ao], b") \
    X(REDG_FLOAT,0x9a6, FAR,  SASS_UPDATES, SASS_WIDE_ADDRESS, "REDG" SASS_TEXT_FLOAT_ATOMIC " [ao], b") \
    X(QSPC,     0x3aa, NEAR,  0, SASS_ACCESS, "QSPC.E{73:.G|.L|.S|.D} p, d, [ao]") \
    X(MEMBAR,   0x992, CONTROL, SASS_PINNED, 0, "MEMBAR{79:.SC|.ALL}{76:.CTA|.SM|.GPU|.SYS}") \
    X(ERRBAR,   0x9ab, CONTROL, SASS_PINNED, 0, "ERRBAR") \
    X(CGAERRBAR,0x5ab, CONTROL, SASS_PINNED, 0, "CGAERRBAR") \
    X(CCTL,     0x98f, NEAR,    SASS_PINNED, SASS_AT(87, 4), "CCTL.IVALL") \
    /* Threads working together. SHFL and BAR have a row for each choice of registers or immediates. */ \
    X(SHFL,     0x389, NEAR, SASS_CONVERGENT, SASS_NO_P, "SHFL{58:.IDX|.UP|.DOWN|.BFLY} p, d, a, b, c") \
    X(SHFL_RI,  0x589, NEAR, SASS_CONVERGENT, SASS_NO_P, "SHFL{58:.IDX|.UP|.DOWN|.BFLY} p, d, a, b, {40#13}") \
    X(SHFL_IR,  0x989, NEAR, SASS_CONVERGENT, SASS_NO_P, "SHFL{58:.IDX|.UP|.DOWN|.BFLY} p, d, a, {53#5}, c") \
    X(SHFL_II,  0xf89, NEAR, SASS_CONVERGENT, SASS_NO_P, "SHFL{58:.IDX|.UP|.DOWN|.BFLY} p, d, a, {53#5}, {40#13}") \
    X(VOTE,     0x806, DISPATCH, SASS_CONVERGENT, SASS_NO_P, "VOTE{72:.ALL|.ANY|.EQ|} d, p, x") \
    X(R2UR,     0x2ca, TO_UNIFORM, 0, SASS_NO_P, "R2UR d, a") \
    X(REDUX,    0x3c4, NEAR, SASS_CONVERGENT, 0, "REDUX{78:|.OR|.XOR|.SUM|.MIN|.MAX||}{73:|.S32} d, a") \
    X(BAR,      0x31d, NEAR, SASS_ORDERED | SASS_CONVERGENT, 0, SASS_TEXT_BARRIER " b, b, x") \
    X(BAR_RI,   0x51d, NEAR, SASS_ORDERED | SASS_CONVERGENT, 0, SASS_TEXT_BARRIER " b, {42#12}, x") \
    X(BAR_IR,   0x91d, NEAR, SASS_ORDERED | SASS_CONVERGENT, 0, SASS_TEXT_BARRIER " {54#4}, b, x") \
    X(BAR_II,   0xb1d, NEAR, SASS_ORDERED | SASS_CONVERGENT, 0, SASS_TEXT_BARRIER " {54#4}, {42#12}, x") \
    X(WARPSYNC, 0x348, CONTROL, SASS_ORDERED | SASS_CONVERGENT, SASS_TRUE_X, "WARPSYNC{85:|.EXCLUSIVE} a") \
    X(WARPSYNC_ALL, 0x948, CONTROL, SASS_ORDERED | SASS_CONVERGENT, SASS_TRUE_X, "WARPSYNC.ALL") \
    /* Control. A barrier register is a D with a fixed number; `l` is the target. */ \
    X(NOP,      0x918, CONTROL, SASS_ORDERED, 0, "NOP") \
    X(BRA,      0x947, CONTROL, SASS_PINNED, SASS_TRUE_X, "BRA l") \
    X(BRX,      0x949, CONTROL, SASS_PINNED, SASS_TRUE_X, "BRX a l") \
    X(BSSY,     0x945, CONTROL, SASS_PINNED, SASS_TRUE_X, "BSSY d, l") \
    X(BSYNC,    0x941, CONTROL, SASS_PINNED, SASS_TRUE_X, "BSYNC d") \
    X(BREAK,    0x942, CONTROL, SASS_PINNED, SASS_TRUE_X, "BREAK d") \
    X(YIELD,    0x946, CONTROL, SASS_PINNED, SASS_TRUE_X, "YIELD") \
    X(LEPC,     0x94e, DISPATCH, SASS_PINNED, 0, "LEPC d, l") \
    X(CALL,     0x944, CONTROL, SASS_PINNED, SASS_TRUE_X | SASS_BIT(86), "CALL.REL.NOINC l") \
    X(CALL_TABLE, 0x344, CONTROL, SASS_PINNED, SASS_TRUE_X | SASS_BIT(86), "CALL.REL.NOINC a l") \
    X(CALL_SYSTEM, 0x343, CONTROL, SASS_PINNED, SASS_TRUE_X | SASS_BIT(86), "CALL.ABS.NOINC a") \
    X(RET,      0x950, CONTROL, SASS_PINNED, SASS_TRUE_X | SASS_AT(85, 3), "RET.ABS.NODEC a 0x0") \
    X(EXIT,     0x94d, CONTROL, SASS_PINNED, SASS_TRUE_X, "EXIT") \
    X(TRAP,     0x95c, CONTROL, SASS_PINNED, SASS_AT(84, 3), "BPT.TRAP 0x1") \
    SASS_ASSEMBLY_OPS(X)
// clang-format on

#define SASS_TEXT_BARRIER "BAR{77:.SYNC|.ARV|.RED{74:.POPC|.AND|.OR|}|}{80:|.DEFER_BLOCKING}"

#define SASS_OP_ENUMERATOR(name, ...) SASS_##name,
typedef enum { SASS_OPS(SASS_OP_ENUMERATOR) SASS_OP_COUNT } SassOp;

typedef struct {
    uint16_t opcode, properties;
    uint8_t unit;
    uint64_t default_bits;
} SassOpInfo;

extern const SassOpInfo sass_ops[SASS_OP_COUNT];

static inline bool sass_unit_varies(unsigned unit) { return unit >= SASS_UNIT_SPECIAL; }

static inline bool sass_unit_is_tensor(unsigned unit) {
    return unit >= SASS_UNIT_SHORT_TENSOR && unit <= SASS_UNIT_LONG_TENSOR;
}

// Modifiers that several ops share. A comparison's condition (bit 76) and a rounding (78) have the IR's numbers.
#define SASS_SIGNED SASS_BIT(73)   // ISETP, IMAD, FLO, SGXT, REDUX
#define SASS_EXTENDED SASS_BIT(74) // .X: adds the carry in X; a negated source is then complemented
#define SASS_HIGH SASS_BIT(80)     // SHF, LEA
#define SASS_RIGHT SASS_BIT(76)    // SHF, as are the next five
#define SASS_WRAP SASS_BIT(75)
#define SASS_SHIFT_S64 SASS_AT(73, 0)
#define SASS_SHIFT_U64 SASS_AT(73, 1)
#define SASS_SHIFT_S32 SASS_AT(73, 2)
#define SASS_SHIFT_U32 SASS_AT(73, 3)
#define SASS_SIGNED_BOUND SASS_BIT(72) // VIMNMX and its kin, which take the least if X is true, as are the next two
#define SASS_HALVES SASS_BIT(73)       // also VIADD
#define SASS_RELU SASS_BIT(76)
#define SASS_FLUSH SASS_BIT(80)
#define SASS_SATURATE SASS_BIT(77)
#define SASS_ROUNDING(rounding) SASS_AT(78, rounding)
#define SASS_CONDITION(condition) SASS_AT(76, condition)
#define SASS_COMPARE_HIGH SASS_BIT(72) // ISETP.EX: Z holds the outcome for the low words
#define SASS_LEA_SHIFT(amount) SASS_AT(75, amount)
#define SASS_EVICT_LAST_USE SASS_AT(84, 3)
#define SASS_EVICT_NORMAL SASS_AT(84, 1) // for every access of local, global or generic memory
enum { SASS_ORDER_CONSTANT = 4, SASS_ORDER_BLOCK = 5, SASS_ORDER_DEVICE = 7, SASS_ORDER_SYSTEM = 10 };  // at 77
enum { SASS_REDUX_AND, SASS_REDUX_OR, SASS_REDUX_XOR, SASS_REDUX_ADD, SASS_REDUX_MIN, SASS_REDUX_MAX }; // at 78

// Truth tables are written in terms of these, as in SASS_TABLE(SASS_A & ~SASS_B).
enum { SASS_A = 0xf0, SASS_B = 0xcc, SASS_C = 0xaa };
#define SASS_TABLE(table) SASS_AT(72, (table)&0xff)
#define SASS_PREDICATE_TABLE(table) (SASS_AT(64, (table)&7) | SASS_AT(72, ((table)&0xff) >> 3))

// The size of an access, at bit 73.
enum { SASS_SIZE_U8, SASS_SIZE_S8, SASS_SIZE_U16, SASS_SIZE_S16, SASS_SIZE_32, SASS_SIZE_64, SASS_SIZE_128 };

// MUFU's function, at bit 74.
enum { SASS_COS, SASS_SIN, SASS_EX2, SASS_LG2, SASS_RCP, SASS_RSQ, SASS_RCP64H, SASS_RSQ64H, SASS_SQRT, SASS_TANH };

// Special registers: X(enumerator, number, name).
// clang-format off
#define SASS_SPECIAL_REGISTERS(X) \
    X(LANE, 0x00, "LANEID")        X(CONFIGURATION, 0x02, "VIRTCFG") X(WARP, 0x03, "VIRTID") \
    X(THREAD_X, 0x21, "TID.X")     X(THREAD_Y, 0x22, "TID.Y")        X(THREAD_Z, 0x23, "TID.Z") \
    X(BLOCK_X, 0x25, "CTAID.X")    X(BLOCK_Y, 0x26, "CTAID.Y")       X(BLOCK_Z, 0x27, "CTAID.Z") \
    X(SHARED_WINDOW, 0x2f, "SWINHI") X(SHARED_SIZE, 0x32, "SMEMSZ")  X(LANES_EQUAL, 0x38, "EQMASK") \
    X(LANES_BELOW, 0x39, "LTMASK") X(LANES_UP_TO, 0x3a, "LEMASK")    X(LANES_ABOVE, 0x3b, "GTMASK") \
    X(LANES_FROM, 0x3c, "GEMASK")  X(PROCESSOR, 0x43, "VIRTUALSMID") X(CLOCK_LOW, 0x50, "CLOCKLO") \
    X(CLOCK_HIGH, 0x51, "CLOCKHI") X(TIMER_LOW, 0x52, "GLOBALTIMERLO") X(TIMER_HIGH, 0x53, "GLOBALTIMERHI") \
    X(CLUSTER_RANK, 0x88, "CgaCtaId")
// clang-format on

#define SASS_SPECIAL_ENUMERATOR(name, number, text) SASS_SR_##name = (number),
enum { SASS_SPECIAL_REGISTERS(SASS_SPECIAL_ENUMERATOR) };

// Offsets in constant bank 0.
enum {
    SASS_BANK0_BLOCK_SIZE = 0x0,
    SASS_BANK0_GRID_SIZE = 0xc,
    SASS_BANK0_LOCAL_WINDOW = 0x20,
    SASS_BANK0_STACK = 0x28,
    SASS_BANK0_DYNAMIC_SHARED = 0x2c,
    SASS_BANK0_CONSTANT_WINDOW = 0xd0,
    SASS_BANK0_PARAMETER_WINDOW = 0x198,
    SASS_BANK0_PARAMETERS = 0x210,
};

// Bank 3 holds the __constant__ variables, and bank 4 addresses and 64-bit literals.
enum { SASS_BANK_VARIABLES = 3, SASS_BANK_POOL = 4, SASS_SHARED_START = 0x400 };
