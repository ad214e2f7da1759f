// The vocabulary of PTX: types, opcodes, modifiers and special registers, each in one table that the
// parser, the reader, the writer, the emulator and the native back end all expand.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { PTX_BITS, PTX_UNSIGNED, PTX_SIGNED, PTX_FLOATING, PTX_PREDICATE, PTX_OPAQUE } PtxTypeClass;

// X(NAME, spelling, class, bits in all, packed lanes)
#define PTX_TYPES(X)                                                                                                   \
    X(PRED, "pred", PTX_PREDICATE, 1, 1)                                                                               \
    X(B1, "b1", PTX_BITS, 1, 1)                                                                                        \
    X(B8, "b8", PTX_BITS, 8, 1)                                                                                        \
    X(B16, "b16", PTX_BITS, 16, 1)                                                                                     \
    X(B32, "b32", PTX_BITS, 32, 1)                                                                                     \
    X(B64, "b64", PTX_BITS, 64, 1)                                                                                     \
    X(B128, "b128", PTX_BITS, 128, 1)                                                                                  \
    X(U2, "u2", PTX_UNSIGNED, 2, 1)                                                                                    \
    X(U4, "u4", PTX_UNSIGNED, 4, 1)                                                                                    \
    X(U8, "u8", PTX_UNSIGNED, 8, 1)                                                                                    \
    X(U16, "u16", PTX_UNSIGNED, 16, 1)                                                                                 \
    X(U32, "u32", PTX_UNSIGNED, 32, 1)                                                                                 \
    X(U64, "u64", PTX_UNSIGNED, 64, 1)                                                                                 \
    X(U16X2, "u16x2", PTX_UNSIGNED, 32, 2)                                                                             \
    X(S2, "s2", PTX_SIGNED, 2, 1)                                                                                      \
    X(S4, "s4", PTX_SIGNED, 4, 1)                                                                                      \
    X(S8, "s8", PTX_SIGNED, 8, 1)                                                                                      \
    X(S16, "s16", PTX_SIGNED, 16, 1)                                                                                   \
    X(S32, "s32", PTX_SIGNED, 32, 1)                                                                                   \
    X(S64, "s64", PTX_SIGNED, 64, 1)                                                                                   \
    X(S16X2, "s16x2", PTX_SIGNED, 32, 2)                                                                               \
    X(F16, "f16", PTX_FLOATING, 16, 1)                                                                                 \
    X(F16X2, "f16x2", PTX_FLOATING, 32, 2)                                                                             \
    X(BF16, "bf16", PTX_FLOATING, 16, 1)                                                                               \
    X(BF16X2, "bf16x2", PTX_FLOATING, 32, 2)                                                                           \
    X(TF32, "tf32", PTX_FLOATING, 32, 1)                                                                               \
    X(F32, "f32", PTX_FLOATING, 32, 1)                                                                                 \
    X(F64, "f64", PTX_FLOATING, 64, 1)                                                                                 \
    X(E4M3, "e4m3", PTX_FLOATING, 8, 1)                                                                                \
    X(E5M2, "e5m2", PTX_FLOATING, 8, 1)                                                                                \
    X(E4M3X2, "e4m3x2", PTX_FLOATING, 16, 2)                                                                           \
    X(E5M2X2, "e5m2x2", PTX_FLOATING, 16, 2)                                                                           \
    X(TEXREF, "texref", PTX_OPAQUE, 64, 1)                                                                             \
    X(SAMPLERREF, "samplerref", PTX_OPAQUE, 64, 1)                                                                     \
    X(SURFREF, "surfref", PTX_OPAQUE, 64, 1)

// What an instruction does besides computing its results from its operands.
enum {
    PTX_RESULT = 1,     // the first operand is written, unless it is an address
    PTX_READS = 2,      // reads memory
    PTX_WRITES = 4,     // writes memory, or orders accesses to it
    PTX_CONVERGENT = 8, // involves other threads
    PTX_EFFECT = 16,    // has an effect of some other kind, so that it can be neither moved nor dropped
    PTX_CONTROL = 32,   // transfers control
    PTX_MEMORY = PTX_READS | PTX_WRITES,
    PTX_ANYTHING = PTX_MEMORY | PTX_CONVERGENT | PTX_EFFECT,
};

// X(NAME, spelling, flags, the first architecture to have it)
#define PTX_OPCODES(X)                                                                                                 \
    X(ABS, "abs", PTX_RESULT, 10)                                                                                      \
    X(ACTIVEMASK, "activemask", PTX_RESULT | PTX_CONVERGENT | PTX_EFFECT, 30)                                          \
    X(ADD, "add", PTX_RESULT, 10)                                                                                      \
    X(ADDC, "addc", PTX_RESULT, 10)                                                                                    \
    X(ALLOCA, "alloca", PTX_RESULT | PTX_EFFECT, 52)                                                                   \
    X(AND, "and", PTX_RESULT, 10)                                                                                      \
    X(APPLYPRIORITY, "applypriority", PTX_EFFECT, 80)                                                                  \
    X(ATOM, "atom", PTX_RESULT | PTX_MEMORY, 11)                                                                       \
    X(BAR, "bar", PTX_ANYTHING, 10)                                                                                    \
    X(BARRIER, "barrier", PTX_ANYTHING, 30)                                                                            \
    X(BFE, "bfe", PTX_RESULT, 20)                                                                                      \
    X(BFI, "bfi", PTX_RESULT, 20)                                                                                      \
    X(BFIND, "bfind", PTX_RESULT, 20)                                                                                  \
    X(BMSK, "bmsk", PTX_RESULT, 70)                                                                                    \
    X(BRA, "bra", PTX_CONTROL, 10)                                                                                     \
    X(BREV, "brev", PTX_RESULT, 20)                                                                                    \
    X(BRKPT, "brkpt", PTX_EFFECT, 11)                                                                                  \
    X(BRX, "brx", PTX_CONTROL, 30)                                                                                     \
    X(CALL, "call", PTX_ANYTHING, 10)                                                                                  \
    X(CLZ, "clz", PTX_RESULT, 20)                                                                                      \
    X(CNOT, "cnot", PTX_RESULT, 10)                                                                                    \
    X(COPYSIGN, "copysign", PTX_RESULT, 20)                                                                            \
    X(COS, "cos", PTX_RESULT, 10)                                                                                      \
    X(CP, "cp", PTX_MEMORY | PTX_EFFECT, 80)                                                                           \
    X(CREATEPOLICY, "createpolicy", PTX_RESULT, 80)                                                                    \
    X(CVT, "cvt", PTX_RESULT, 10)                                                                                      \
    X(CVTA, "cvta", PTX_RESULT, 20)                                                                                    \
    X(DISCARD, "discard", PTX_WRITES, 80)                                                                              \
    X(DIV, "div", PTX_RESULT, 10)                                                                                      \
    X(DP2A, "dp2a", PTX_RESULT, 61)                                                                                    \
    X(DP4A, "dp4a", PTX_RESULT, 61)                                                                                    \
    X(ELECT, "elect", PTX_RESULT | PTX_CONVERGENT, 90)                                                                 \
    X(EX2, "ex2", PTX_RESULT, 10)                                                                                      \
    X(EXIT, "exit", PTX_CONTROL, 10)                                                                                   \
    X(FENCE, "fence", PTX_MEMORY, 70)                                                                                  \
    X(FMA, "fma", PTX_RESULT, 10)                                                                                      \
    X(FNS, "fns", PTX_RESULT, 30)                                                                                      \
    X(GETCTARANK, "getctarank", PTX_RESULT, 90)                                                                        \
    X(GRIDDEPCONTROL, "griddepcontrol", PTX_MEMORY | PTX_EFFECT, 90)                                                   \
    X(ISSPACEP, "isspacep", PTX_RESULT, 20)                                                                            \
    X(ISTYPEP, "istypep", PTX_RESULT, 30)                                                                              \
    X(LD, "ld", PTX_RESULT | PTX_READS, 10)                                                                            \
    X(LDMATRIX, "ldmatrix", PTX_RESULT | PTX_CONVERGENT | PTX_READS, 75)                                               \
    X(LDU, "ldu", PTX_RESULT | PTX_READS, 20)                                                                          \
    X(LG2, "lg2", PTX_RESULT, 10)                                                                                      \
    X(LOP3, "lop3", PTX_RESULT, 50)                                                                                    \
    X(MAD, "mad", PTX_RESULT, 10)                                                                                      \
    X(MAD24, "mad24", PTX_RESULT, 10)                                                                                  \
    X(MADC, "madc", PTX_RESULT, 20)                                                                                    \
    X(MAPA, "mapa", PTX_RESULT, 90)                                                                                    \
    X(MATCH, "match", PTX_RESULT | PTX_CONVERGENT, 70)                                                                 \
    X(MAX, "max", PTX_RESULT, 10)                                                                                      \
    X(MBARRIER, "mbarrier", PTX_RESULT | PTX_ANYTHING, 80)                                                             \
    X(MEMBAR, "membar", PTX_MEMORY, 10)                                                                                \
    X(MIN, "min", PTX_RESULT, 10)                                                                                      \
    X(MMA, "mma", PTX_RESULT | PTX_CONVERGENT, 70)                                                                     \
    X(MOV, "mov", PTX_RESULT, 10)                                                                                      \
    X(MOVMATRIX, "movmatrix", PTX_RESULT | PTX_CONVERGENT, 75)                                                         \
    X(MUL, "mul", PTX_RESULT, 10)                                                                                      \
    X(MUL24, "mul24", PTX_RESULT, 10)                                                                                  \
    X(MULTIMEM, "multimem", PTX_RESULT | PTX_MEMORY, 90)                                                               \
    X(NANOSLEEP, "nanosleep", PTX_EFFECT, 70)                                                                          \
    X(NEG, "neg", PTX_RESULT, 10)                                                                                      \
    X(NOT, "not", PTX_RESULT, 10)                                                                                      \
    X(OR, "or", PTX_RESULT, 10)                                                                                        \
    X(PMEVENT, "pmevent", PTX_EFFECT, 10)                                                                              \
    X(POPC, "popc", PTX_RESULT, 20)                                                                                    \
    X(PREFETCH, "prefetch", PTX_EFFECT, 20)                                                                            \
    X(PREFETCHU, "prefetchu", PTX_EFFECT, 20)                                                                          \
    X(PRMT, "prmt", PTX_RESULT, 20)                                                                                    \
    X(RCP, "rcp", PTX_RESULT, 10)                                                                                      \
    X(RED, "red", PTX_MEMORY, 11)                                                                                      \
    X(REDUX, "redux", PTX_RESULT | PTX_CONVERGENT, 80)                                                                 \
    X(REM, "rem", PTX_RESULT, 10)                                                                                      \
    X(RET, "ret", PTX_CONTROL, 10)                                                                                     \
    X(RSQRT, "rsqrt", PTX_RESULT, 10)                                                                                  \
    X(SAD, "sad", PTX_RESULT, 10)                                                                                      \
    X(SELP, "selp", PTX_RESULT, 10)                                                                                    \
    X(SET, "set", PTX_RESULT, 10)                                                                                      \
    X(SETMAXNREG, "setmaxnreg", PTX_ANYTHING, 90)                                                                      \
    X(SETP, "setp", PTX_RESULT, 10)                                                                                    \
    X(SHF, "shf", PTX_RESULT, 32)                                                                                      \
    X(SHFL, "shfl", PTX_RESULT | PTX_CONVERGENT, 30)                                                                   \
    X(SHL, "shl", PTX_RESULT, 10)                                                                                      \
    X(SHR, "shr", PTX_RESULT, 10)                                                                                      \
    X(SIN, "sin", PTX_RESULT, 10)                                                                                      \
    X(SLCT, "slct", PTX_RESULT, 10)                                                                                    \
    X(SQRT, "sqrt", PTX_RESULT, 10)                                                                                    \
    X(ST, "st", PTX_WRITES, 10)                                                                                        \
    X(STACKRESTORE, "stackrestore", PTX_EFFECT, 52)                                                                    \
    X(STACKSAVE, "stacksave", PTX_RESULT | PTX_EFFECT, 52)                                                             \
    X(STMATRIX, "stmatrix", PTX_CONVERGENT | PTX_WRITES, 90)                                                           \
    X(SUB, "sub", PTX_RESULT, 10)                                                                                      \
    X(SUBC, "subc", PTX_RESULT, 10)                                                                                    \
    X(SULD, "suld", PTX_RESULT | PTX_READS, 20)                                                                        \
    X(SUQ, "suq", PTX_RESULT, 20)                                                                                      \
    X(SURED, "sured", PTX_MEMORY, 20)                                                                                  \
    X(SUST, "sust", PTX_WRITES, 20)                                                                                    \
    X(SZEXT, "szext", PTX_RESULT, 70)                                                                                  \
    X(TANH, "tanh", PTX_RESULT, 75)                                                                                    \
    X(TENSORMAP, "tensormap", PTX_MEMORY, 90)                                                                          \
    X(TESTP, "testp", PTX_RESULT, 20)                                                                                  \
    X(TEX, "tex", PTX_RESULT | PTX_READS, 10)                                                                          \
    X(TLD4, "tld4", PTX_RESULT | PTX_READS, 20)                                                                        \
    X(TRAP, "trap", PTX_CONTROL, 10)                                                                                   \
    X(TXQ, "txq", PTX_RESULT, 10)                                                                                      \
    X(VABSDIFF, "vabsdiff", PTX_RESULT, 20)                                                                            \
    X(VABSDIFF2, "vabsdiff2", PTX_RESULT, 30)                                                                          \
    X(VABSDIFF4, "vabsdiff4", PTX_RESULT, 30)                                                                          \
    X(VADD, "vadd", PTX_RESULT, 20)                                                                                    \
    X(VADD2, "vadd2", PTX_RESULT, 30)                                                                                  \
    X(VADD4, "vadd4", PTX_RESULT, 30)                                                                                  \
    X(VAVRG2, "vavrg2", PTX_RESULT, 30)                                                                                \
    X(VAVRG4, "vavrg4", PTX_RESULT, 30)                                                                                \
    X(VMAD, "vmad", PTX_RESULT, 20)                                                                                    \
    X(VMAX, "vmax", PTX_RESULT, 20)                                                                                    \
    X(VMAX2, "vmax2", PTX_RESULT, 30)                                                                                  \
    X(VMAX4, "vmax4", PTX_RESULT, 30)                                                                                  \
    X(VMIN, "vmin", PTX_RESULT, 20)                                                                                    \
    X(VMIN2, "vmin2", PTX_RESULT, 30)                                                                                  \
    X(VMIN4, "vmin4", PTX_RESULT, 30)                                                                                  \
    X(VOTE, "vote", PTX_RESULT | PTX_CONVERGENT, 12)                                                                   \
    X(VSET, "vset", PTX_RESULT, 20)                                                                                    \
    X(VSET2, "vset2", PTX_RESULT, 30)                                                                                  \
    X(VSET4, "vset4", PTX_RESULT, 30)                                                                                  \
    X(VSHL, "vshl", PTX_RESULT, 20)                                                                                    \
    X(VSHR, "vshr", PTX_RESULT, 20)                                                                                    \
    X(VSUB, "vsub", PTX_RESULT, 20)                                                                                    \
    X(VSUB2, "vsub2", PTX_RESULT, 30)                                                                                  \
    X(VSUB4, "vsub4", PTX_RESULT, 30)                                                                                  \
    X(WGMMA, "wgmma", PTX_RESULT | PTX_ANYTHING, 90)                                                                   \
    X(WMMA, "wmma", PTX_RESULT | PTX_CONVERGENT | PTX_MEMORY, 70)                                                      \
    X(XOR, "xor", PTX_RESULT, 10)

// An instruction has at most one modifier of each class, except of PTX_CLASS_OTHER and where noted.
typedef enum {
    PTX_CLASS_OTHER,
    PTX_CLASS_ROUNDING,
    PTX_CLASS_SPACE, // cp has two: the destination's, then the source's
    PTX_CLASS_COMPARE,
    PTX_CLASS_OPERATION, // of atom, red, redux, bar.red and the video instructions; what combines setp's predicate
    PTX_CLASS_ORDER,
    PTX_CLASS_SCOPE,
    PTX_CLASS_CACHE,  // hints, which change no result; there may be several
    PTX_CLASS_LAYOUT, // mma has two: A's, then B's
    PTX_CLASS_PERMUTE,
    PTX_CLASS_TEST,
    PTX_CLASS_GEOMETRY,
} PtxModifierClass;

// X(NAME, spelling, class). `lo` and `hi` also serve as the unsigned comparisons, and `cta` and `cluster` as
// parts of the barriers' names. `shared::cta`, `param::entry` and `param::func` are read as `shared` and `param`,
// and `mbarrier::complete_tx::bytes` as `complete_tx`.
#define PTX_MODIFIERS(X)                                                                                               \
    X(RN, "rn", ROUNDING)                                                                                              \
    X(RZ, "rz", ROUNDING)                                                                                              \
    X(RM, "rm", ROUNDING)                                                                                              \
    X(RP, "rp", ROUNDING)                                                                                              \
    X(RNA, "rna", ROUNDING)                                                                                            \
    X(RNI, "rni", ROUNDING)                                                                                            \
    X(RZI, "rzi", ROUNDING)                                                                                            \
    X(RMI, "rmi", ROUNDING)                                                                                            \
    X(RPI, "rpi", ROUNDING)                                                                                            \
    X(APPROX, "approx", ROUNDING)                                                                                      \
    X(FULL, "full", ROUNDING)                                                                                          \
    X(GLOBAL, "global", SPACE)                                                                                         \
    X(SHARED, "shared", SPACE)                                                                                         \
    X(LOCAL, "local", SPACE)                                                                                           \
    X(CONST, "const", SPACE)                                                                                           \
    X(PARAM, "param", SPACE)                                                                                           \
    X(SHARED_CLUSTER, "shared::cluster", SPACE)                                                                        \
    X(EQ, "eq", COMPARE)                                                                                               \
    X(NE, "ne", COMPARE)                                                                                               \
    X(LT, "lt", COMPARE)                                                                                               \
    X(LE, "le", COMPARE)                                                                                               \
    X(GT, "gt", COMPARE)                                                                                               \
    X(GE, "ge", COMPARE)                                                                                               \
    X(LS, "ls", COMPARE)                                                                                               \
    X(HS, "hs", COMPARE)                                                                                               \
    X(EQU, "equ", COMPARE)                                                                                             \
    X(NEU, "neu", COMPARE)                                                                                             \
    X(LTU, "ltu", COMPARE)                                                                                             \
    X(LEU, "leu", COMPARE)                                                                                             \
    X(GTU, "gtu", COMPARE)                                                                                             \
    X(GEU, "geu", COMPARE)                                                                                             \
    X(NUM, "num", COMPARE)                                                                                             \
    X(NAN, "nan", COMPARE)                                                                                             \
    X(ADD, "add", OPERATION)                                                                                           \
    X(AND, "and", OPERATION)                                                                                           \
    X(OR, "or", OPERATION)                                                                                             \
    X(XOR, "xor", OPERATION)                                                                                           \
    X(MIN, "min", OPERATION)                                                                                           \
    X(MAX, "max", OPERATION)                                                                                           \
    X(INC, "inc", OPERATION)                                                                                           \
    X(DEC, "dec", OPERATION)                                                                                           \
    X(EXCH, "exch", OPERATION)                                                                                         \
    X(CAS, "cas", OPERATION)                                                                                           \
    X(POPC, "popc", OPERATION)                                                                                         \
    X(WEAK, "weak", ORDER)                                                                                             \
    X(VOLATILE, "volatile", ORDER)                                                                                     \
    X(RELAXED, "relaxed", ORDER)                                                                                       \
    X(ACQUIRE, "acquire", ORDER)                                                                                       \
    X(RELEASE, "release", ORDER)                                                                                       \
    X(ACQ_REL, "acq_rel", ORDER)                                                                                       \
    X(SC, "sc", ORDER)                                                                                                 \
    X(CTA, "cta", SCOPE)                                                                                               \
    X(CLUSTER, "cluster", SCOPE)                                                                                       \
    X(GPU, "gpu", SCOPE)                                                                                               \
    X(GL, "gl", SCOPE)                                                                                                 \
    X(SYS, "sys", SCOPE)                                                                                               \
    X(CA, "ca", CACHE)                                                                                                 \
    X(CG, "cg", CACHE)                                                                                                 \
    X(CS, "cs", CACHE)                                                                                                 \
    X(LU, "lu", CACHE)                                                                                                 \
    X(CV, "cv", CACHE)                                                                                                 \
    X(WB, "wb", CACHE)                                                                                                 \
    X(WT, "wt", CACHE)                                                                                                 \
    X(L1_EVICT_NORMAL, "L1::evict_normal", CACHE)                                                                      \
    X(L1_EVICT_UNCHANGED, "L1::evict_unchanged", CACHE)                                                                \
    X(L1_EVICT_FIRST, "L1::evict_first", CACHE)                                                                        \
    X(L1_EVICT_LAST, "L1::evict_last", CACHE)                                                                          \
    X(L1_NO_ALLOCATE, "L1::no_allocate", CACHE)                                                                        \
    X(L2_EVICT_NORMAL, "L2::evict_normal", CACHE)                                                                      \
    X(L2_EVICT_UNCHANGED, "L2::evict_unchanged", CACHE)                                                                \
    X(L2_EVICT_FIRST, "L2::evict_first", CACHE)                                                                        \
    X(L2_EVICT_LAST, "L2::evict_last", CACHE)                                                                          \
    X(L2_CACHE_HINT, "L2::cache_hint", CACHE)                                                                          \
    X(L2_64B, "L2::64B", CACHE)                                                                                        \
    X(L2_128B, "L2::128B", CACHE)                                                                                      \
    X(L2_256B, "L2::256B", CACHE)                                                                                      \
    X(ROW, "row", LAYOUT)                                                                                              \
    X(COL, "col", LAYOUT)                                                                                              \
    X(F4E, "f4e", PERMUTE)                                                                                             \
    X(B4E, "b4e", PERMUTE)                                                                                             \
    X(RC8, "rc8", PERMUTE)                                                                                             \
    X(ECL, "ecl", PERMUTE)                                                                                             \
    X(ECR, "ecr", PERMUTE)                                                                                             \
    X(RC16, "rc16", PERMUTE)                                                                                           \
    X(FINITE, "finite", TEST)                                                                                          \
    X(INFINITE, "infinite", TEST)                                                                                      \
    X(NUMBER, "number", TEST)                                                                                          \
    X(NOTANUMBER, "notanumber", TEST)                                                                                  \
    X(NORMAL, "normal", TEST)                                                                                          \
    X(SUBNORMAL, "subnormal", TEST)                                                                                    \
    X(1D, "1d", GEOMETRY)                                                                                              \
    X(2D, "2d", GEOMETRY)                                                                                              \
    X(3D, "3d", GEOMETRY)                                                                                              \
    X(A1D, "a1d", GEOMETRY)                                                                                            \
    X(A2D, "a2d", GEOMETRY)                                                                                            \
    X(CUBE, "cube", GEOMETRY)                                                                                          \
    X(ACUBE, "acube", GEOMETRY)                                                                                        \
    X(LO, "lo", OTHER)                                                                                                 \
    X(HI, "hi", OTHER)                                                                                                 \
    X(WIDE, "wide", OTHER)                                                                                             \
    X(CC, "cc", OTHER)                                                                                                 \
    X(SAT, "sat", OTHER)                                                                                               \
    X(SATFINITE, "satfinite", OTHER)                                                                                   \
    X(FTZ, "ftz", OTHER)                                                                                               \
    X(NOFTZ, "noftz", OTHER)                                                                                           \
    X(RELU, "relu", OTHER)                                                                                             \
    X(XORSIGN, "xorsign", OTHER)                                                                                       \
    X(ABS, "abs", OTHER)                                                                                               \
    X(OOB, "oob", OTHER)                                                                                               \
    X(PACK, "pack", OTHER)                                                                                             \
    X(NC, "nc", OTHER)                                                                                                 \
    X(MMIO, "mmio", OTHER)                                                                                             \
    X(TO, "to", OTHER)                                                                                                 \
    X(UNI, "uni", OTHER)                                                                                               \
    X(L, "l", OTHER)                                                                                                   \
    X(R, "r", OTHER)                                                                                                   \
    X(WRAP, "wrap", OTHER)                                                                                             \
    X(CLAMP, "clamp", OTHER)                                                                                           \
    X(SHIFTAMT, "shiftamt", OTHER)                                                                                     \
    X(SYNC, "sync", OTHER)                                                                                             \
    X(ALIGNED, "aligned", OTHER)                                                                                       \
    X(WARP, "warp", OTHER)                                                                                             \
    X(ARRIVE, "arrive", OTHER)                                                                                         \
    X(WAIT, "wait", OTHER)                                                                                             \
    X(RED, "red", OTHER)                                                                                               \
    X(UP, "up", OTHER)                                                                                                 \
    X(DOWN, "down", OTHER)                                                                                             \
    X(BFLY, "bfly", OTHER)                                                                                             \
    X(IDX, "idx", OTHER)                                                                                               \
    X(ALL, "all", OTHER)                                                                                               \
    X(ANY, "any", OTHER)                                                                                               \
    X(BALLOT, "ballot", OTHER)                                                                                         \
    X(LOAD, "load", OTHER)                                                                                             \
    X(STORE, "store", OTHER)                                                                                           \
    X(MMA, "mma", OTHER)                                                                                               \
    X(A, "a", OTHER)                                                                                                   \
    X(B, "b", OTHER)                                                                                                   \
    X(C, "c", OTHER)                                                                                                   \
    X(D, "d", OTHER)                                                                                                   \
    X(G, "g", OTHER)                                                                                                   \
    X(P, "p", OTHER)                                                                                                   \
    X(SP, "sp", OTHER)                                                                                                 \
    X(TRANS, "trans", OTHER)                                                                                           \
    X(X1, "x1", OTHER)                                                                                                 \
    X(X2, "x2", OTHER)                                                                                                 \
    X(X4, "x4", OTHER)                                                                                                 \
    X(ASYNC, "async", OTHER)                                                                                           \
    X(BULK, "bulk", OTHER)                                                                                             \
    X(BULK_GROUP, "bulk_group", OTHER)                                                                                 \
    X(READ, "read", OTHER)                                                                                             \
    X(COMMIT_GROUP, "commit_group", OTHER)                                                                             \
    X(WAIT_GROUP, "wait_group", OTHER)                                                                                 \
    X(WAIT_ALL, "wait_all", OTHER)                                                                                     \
    X(MBARRIER, "mbarrier", OTHER)                                                                                     \
    X(NOINC, "noinc", OTHER)                                                                                           \
    X(INIT, "init", OTHER)                                                                                             \
    X(INVAL, "inval", OTHER)                                                                                           \
    X(ARRIVE_DROP, "arrive_drop", OTHER)                                                                               \
    X(TEST_WAIT, "test_wait", OTHER)                                                                                   \
    X(TRY_WAIT, "try_wait", OTHER)                                                                                     \
    X(PARITY, "parity", OTHER)                                                                                         \
    X(EXPECT_TX, "expect_tx", OTHER)                                                                                   \
    X(COMPLETE_TX, "complete_tx", OTHER)                                                                               \
    X(NOCOMPLETE, "noComplete", OTHER)                                                                                 \
    X(PENDING_COUNT, "pending_count", OTHER)                                                                           \
    X(PROXY, "proxy", OTHER)                                                                                           \
    X(L1, "L1", OTHER)                                                                                                 \
    X(L2, "L2", OTHER)                                                                                                 \
    X(LEVEL, "level", OTHER)                                                                                           \
    X(GRAD, "grad", OTHER)                                                                                             \
    X(BASE, "base", OTHER)                                                                                             \
    X(TRAP, "trap", OTHER)                                                                                             \
    X(ZERO, "zero", OTHER)                                                                                             \
    X(PO, "po", OTHER)                                                                                                 \
    X(SHR7, "shr7", OTHER)                                                                                             \
    X(SHR15, "shr15", OTHER)                                                                                           \
    X(FRACTIONAL, "fractional", OTHER)                                                                                 \
    X(RANGE, "range", OTHER)                                                                                           \
    X(LAUNCH_DEPENDENTS, "launch_dependents", OTHER)                                                                   \
    X(PROPAGATE_NAN, "NaN", OTHER)

// X(NAME, spelling, bits, whether it may change while a thread runs, the first architecture to have it)
#define PTX_SPECIAL_REGISTERS(X)                                                                                       \
    X(TID_X, "%tid.x", 32, false, 10)                                                                                  \
    X(TID_Y, "%tid.y", 32, false, 10)                                                                                  \
    X(TID_Z, "%tid.z", 32, false, 10)                                                                                  \
    X(NTID_X, "%ntid.x", 32, false, 10)                                                                                \
    X(NTID_Y, "%ntid.y", 32, false, 10)                                                                                \
    X(NTID_Z, "%ntid.z", 32, false, 10)                                                                                \
    X(CTAID_X, "%ctaid.x", 32, false, 10)                                                                              \
    X(CTAID_Y, "%ctaid.y", 32, false, 10)                                                                              \
    X(CTAID_Z, "%ctaid.z", 32, false, 10)                                                                              \
    X(NCTAID_X, "%nctaid.x", 32, false, 10)                                                                            \
    X(NCTAID_Y, "%nctaid.y", 32, false, 10)                                                                            \
    X(NCTAID_Z, "%nctaid.z", 32, false, 10)                                                                            \
    X(CLUSTERID_X, "%clusterid.x", 32, false, 90)                                                                      \
    X(CLUSTERID_Y, "%clusterid.y", 32, false, 90)                                                                      \
    X(CLUSTERID_Z, "%clusterid.z", 32, false, 90)                                                                      \
    X(NCLUSTERID_X, "%nclusterid.x", 32, false, 90)                                                                    \
    X(NCLUSTERID_Y, "%nclusterid.y", 32, false, 90)                                                                    \
    X(NCLUSTERID_Z, "%nclusterid.z", 32, false, 90)                                                                    \
    X(CLUSTER_CTAID_X, "%cluster_ctaid.x", 32, false, 90)                                                              \
    X(CLUSTER_CTAID_Y, "%cluster_ctaid.y", 32, false, 90)                                                              \
    X(CLUSTER_CTAID_Z, "%cluster_ctaid.z", 32, false, 90)                                                              \
    X(CLUSTER_NCTAID_X, "%cluster_nctaid.x", 32, false, 90)                                                            \
    X(CLUSTER_NCTAID_Y, "%cluster_nctaid.y", 32, false, 90)                                                            \
    X(CLUSTER_NCTAID_Z, "%cluster_nctaid.z", 32, false, 90)                                                            \
    X(CLUSTER_CTARANK, "%cluster_ctarank", 32, false, 90)                                                              \
    X(CLUSTER_NCTARANK, "%cluster_nctarank", 32, false, 90)                                                            \
    X(AGGR_SMEM_SIZE, "%aggr_smem_size", 32, false, 90)                                                                \
    X(IS_EXPLICIT_CLUSTER, "%is_explicit_cluster", 1, false, 90)                                                       \
    X(LANEID, "%laneid", 32, false, 10)                                                                                \
    X(WARPID, "%warpid", 32, true, 10)                                                                                 \
    X(SMID, "%smid", 32, true, 10)                                                                                     \
    X(CLOCK, "%clock", 32, true, 10)                                                                                   \
    X(NWARPID, "%nwarpid", 32, false, 20)                                                                              \
    X(NSMID, "%nsmid", 32, false, 20)                                                                                  \
    X(LANEMASK_EQ, "%lanemask_eq", 32, false, 20)                                                                      \
    X(LANEMASK_LE, "%lanemask_le", 32, false, 20)                                                                      \
    X(LANEMASK_LT, "%lanemask_lt", 32, false, 20)                                                                      \
    X(LANEMASK_GE, "%lanemask_ge", 32, false, 20)                                                                      \
    X(LANEMASK_GT, "%lanemask_gt", 32, false, 20)                                                                      \
    X(TOTAL_SMEM_SIZE, "%total_smem_size", 32, false, 20)                                                              \
    X(DYNAMIC_SMEM_SIZE, "%dynamic_smem_size", 32, false, 20)                                                          \
    X(RESERVED_SMEM_OFFSET_0, "%reserved_smem_offset_0", 32, false, 80)                                                \
    X(RESERVED_SMEM_OFFSET_1, "%reserved_smem_offset_1", 32, false, 80)                                                \
    X(GRIDID, "%gridid", 64, false, 10)                                                                                \
    X(CLOCK_HI, "%clock_hi", 32, true, 20)                                                                             \
    X(CLOCK64, "%clock64", 64, true, 20)                                                                               \
    X(GLOBALTIMER, "%globaltimer", 64, true, 30)                                                                       \
    X(GLOBALTIMER_LO, "%globaltimer_lo", 32, true, 30)                                                                 \
    X(GLOBALTIMER_HI, "%globaltimer_hi", 32, true, 30)                                                                 \
    X(ENVREG0, "%envreg0", 32, false, 10)                                                                              \
    X(ENVREG1, "%envreg1", 32, false, 10)                                                                              \
    X(ENVREG2, "%envreg2", 32, false, 10)                                                                              \
    X(ENVREG3, "%envreg3", 32, false, 10)                                                                              \
    X(PM0, "%pm0", 32, true, 10)                                                                                       \
    X(PM1, "%pm1", 32, true, 10)                                                                                       \
    X(PM2, "%pm2", 32, true, 10)                                                                                       \
    X(PM3, "%pm3", 32, true, 10)

// clang-format off
#define PTX_ENUMERATE_TYPE(name, ...) PTX_TYPE_##name,
#define PTX_ENUMERATE_OPCODE(name, ...) PTX_OP_##name,
#define PTX_ENUMERATE_MODIFIER(name, ...) PTX_MOD_##name,
#define PTX_ENUMERATE_SPECIAL(name, ...) PTX_SPECIAL_##name,
typedef enum __attribute__((packed)) { PTX_TYPE_NONE, PTX_TYPES(PTX_ENUMERATE_TYPE) PTX_TYPE_COUNT } PtxType;
typedef enum __attribute__((packed)) { PTX_OP_UNKNOWN, PTX_OPCODES(PTX_ENUMERATE_OPCODE) PTX_OP_COUNT } PtxOpcode;
typedef enum __attribute__((packed)) { PTX_MOD_NONE, PTX_MODIFIERS(PTX_ENUMERATE_MODIFIER) PTX_MOD_COUNT } PtxModifier;
typedef enum { PTX_SPECIAL_UNKNOWN, PTX_SPECIAL_REGISTERS(PTX_ENUMERATE_SPECIAL) PTX_SPECIAL_COUNT } PtxSpecial;
// clang-format on

// The tables hold their strings in place, so that loading the library relocates nothing in them.
typedef struct {
    char name[12];
    uint8_t class, bits, lanes;
} PtxTypeInfo;

typedef struct {
    char name[16];
    uint8_t flags, first_architecture;
} PtxOpcodeInfo;

typedef struct {
    char name[23];
    uint8_t class;
} PtxModifierInfo;

typedef struct {
    char name[25];
    uint8_t bits;
    bool changes;
    uint8_t first_architecture;
} PtxSpecialInfo;

extern const PtxTypeInfo ptx_types[PTX_TYPE_COUNT];
extern const PtxOpcodeInfo ptx_opcodes[PTX_OP_COUNT];
extern const PtxModifierInfo ptx_modifiers[PTX_MOD_COUNT];
extern const PtxSpecialInfo ptx_specials[PTX_SPECIAL_COUNT];

// Each gives 0 for a word that its table lacks.
PtxType ptx_find_type(const char *word, size_t length);
PtxOpcode ptx_find_opcode(const char *word, size_t length);
PtxModifier ptx_find_modifier(const char *word, size_t length);
PtxSpecial ptx_find_special(const char *word, size_t length);
