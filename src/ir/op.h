// The operations of the IR, and the modifiers that they take.
//
// Integers have no sign; operations do. A pointer is an integer: I64 when generic or global, and I32 in the shared,
// constant, local and parameter spaces. I8 and I16 values are only moved, converted, loaded and stored: the builder
// widens arithmetic on them. Halves travel as I16 or packed I32, and are worked on by IR_ASSEMBLY.
#pragma once
#include "base/bits.h"

typedef enum { IR_VOID, IR_I1, IR_I8, IR_I16, IR_I32, IR_I64, IR_F32, IR_F64, IR_TUPLE } IrType;

typedef enum {
    IR_PURE = 1,        // depends on its operands alone and cannot trap, so it may be numbered, moved or dropped
    IR_FLOATING = 2,    // belongs to no block, and is available everywhere
    IR_COMMUTATIVE = 4, // in its first two operands; a constant is put second
    IR_DETAILED = 8,    // uses `detail`, and so keeps only two operands in place
    IR_TERMINATOR = 16,
} IrOpProperty;

// X(enumerator, text, properties, rough cost in machine instructions at 32 bits)
// clang-format off
#define IR_OPS(X) \
    X(IR_NOP,          "nop",          0, 0) \
    X(IR_CONSTANT,     "constant",     IR_PURE | IR_FLOATING, 0)               /* see ir_constant_bits */ \
    X(IR_UNDEFINED,    "undefined",    IR_PURE | IR_FLOATING, 0) \
    X(IR_PARAMETER,    "parameter",    IR_PURE | IR_FLOATING | IR_DETAILED, 0) /* detail: its index */ \
    X(IR_SLOT,         "slot",         IR_PURE | IR_FLOATING | IR_DETAILED, 0) /* local address of slot `detail` */ \
    X(IR_GLOBAL,       "global",       IR_PURE | IR_FLOATING | IR_DETAILED, 0) /* address, in its own space */ \
    X(IR_FUNCTION,     "function",     IR_PURE | IR_FLOATING | IR_DETAILED, 0) /* I64 address */ \
    X(IR_SPECIAL,      "special",      IR_PURE, 1)                             /* I32; mode: IrSpecial */ \
    X(IR_PHI,          "phi",          0, 0)                     /* an operand for each predecessor, in order */ \
    X(IR_RESULT,       "result",       IR_PURE | IR_DETAILED, 0) /* element `detail` of a tuple, in its block */ \
    X(IR_COPY,         "copy",         IR_PURE, 0)               /* these three exist only while building */ \
    X(IR_GET,          "get",          IR_DETAILED, 0) \
    X(IR_SET,          "set",          IR_DETAILED, 0) \
    /* Integers. `and`, `or` and `xor` also take I1. Not is xor with all ones; negation is 0 - x. */ \
    X(IR_ADD,          "add",          IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_SUB,          "sub",          IR_PURE, 1) \
    X(IR_MUL,          "mul",          IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_SMUL_HIGH,    "smul_high",    IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_UMUL_HIGH,    "umul_high",    IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_SDIV,         "sdiv",         IR_PURE, 20)              /* by zero gives some value, and no trap */ \
    X(IR_UDIV,         "udiv",         IR_PURE, 20) \
    X(IR_SREM,         "srem",         IR_PURE, 20) \
    X(IR_UREM,         "urem",         IR_PURE, 20) \
    X(IR_AND,          "and",          IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_OR,           "or",           IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_XOR,          "xor",          IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_SHL,          "shl",          IR_PURE, 1)               /* the amount is an unsigned I32, and clamps */ \
    X(IR_LSHR,         "lshr",         IR_PURE, 1) \
    X(IR_ASHR,         "ashr",         IR_PURE, 1) \
    X(IR_SMIN,         "smin",         IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_SMAX,         "smax",         IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_UMIN,         "umin",         IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_UMAX,         "umax",         IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_ABS,          "abs",          IR_PURE, 1) \
    X(IR_POPCOUNT,     "popcount",     IR_PURE, 1)               /* I32 result */ \
    X(IR_LEADING_ZEROS,"leading_zeros",IR_PURE, 2)               /* I32 result; the width, for zero */ \
    X(IR_REVERSE_BITS, "reverse_bits", IR_PURE, 1) \
    X(IR_FUNNEL_LEFT,  "funnel_left",  IR_PURE, 1)               /* shf.l.wrap: low, high, amount; I32 */ \
    X(IR_FUNNEL_RIGHT, "funnel_right", IR_PURE, 1)               /* shf.r.wrap */ \
    X(IR_PERMUTE,      "permute",      IR_PURE, 1)               /* prmt in its default mode: a, b, selector */ \
    X(IR_COMPARE,      "compare",      IR_PURE, 1)               /* I1 result; mode: IrCondition */ \
    X(IR_SELECT,       "select",       IR_PURE, 1)               /* condition, if true, if false; any type */ \
    X(IR_TRUNCATE,     "truncate",     IR_PURE, 0)               /* never to I1: the builder compares instead */ \
    X(IR_ZERO_EXTEND,  "zero_extend",  IR_PURE, 1)               /* also from I1 */ \
    X(IR_SIGN_EXTEND,  "sign_extend",  IR_PURE, 1) \
    X(IR_BITCAST,      "bitcast",      IR_PURE, 0) \
    X(IR_PACK,         "pack",         IR_PURE, 0)               /* an I64 from two I32: low, high */ \
    /* Addresses. `offset` is an addition that stays within the object that its first operand points to. */ \
    X(IR_OFFSET,       "offset",       IR_PURE, 1) \
    X(IR_TO_GENERIC,   "to_generic",   IR_PURE, 1)               /* from `space`; no bit changes for global */ \
    X(IR_TO_SPACE,     "to_space",     IR_PURE, 1)               /* generic to `space`; likewise */ \
    X(IR_IS_IN_SPACE,  "is_in_space",  IR_PURE, 1)               /* whether generic is in `space`; mode: the space that \
                                                                    it is known to be in, or 0 */ \
    /* Floats. mode: IrRounding. */ \
    X(IR_FADD,         "fadd",         IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_FSUB,         "fsub",         IR_PURE, 1) \
    X(IR_FMUL,         "fmul",         IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_FMA,          "fma",          IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_FDIV,         "fdiv",         IR_PURE, 10) \
    X(IR_FRECIPROCAL,  "freciprocal",  IR_PURE, 8) \
    X(IR_FSQRT,        "fsqrt",        IR_PURE, 8) \
    X(IR_FRSQRT,       "frsqrt",       IR_PURE, 3)               /* this and the next five are always approximate */ \
    X(IR_FEXP2,        "fexp2",        IR_PURE, 3) \
    X(IR_FLOG2,        "flog2",        IR_PURE, 3) \
    X(IR_FSIN,         "fsin",         IR_PURE, 2) \
    X(IR_FCOS,         "fcos",         IR_PURE, 2) \
    X(IR_FTANH,        "ftanh",        IR_PURE, 1) \
    X(IR_FNEGATE,      "fnegate",      IR_PURE, 0) \
    X(IR_FABS,         "fabs",         IR_PURE, 0) \
    X(IR_FMIN,         "fmin",         IR_PURE | IR_COMMUTATIVE, 1) /* a NaN operand is ignored */ \
    X(IR_FMAX,         "fmax",         IR_PURE | IR_COMMUTATIVE, 1) \
    X(IR_FROUND,       "fround",       IR_PURE, 1)               /* to a whole number of the same type */ \
    X(IR_FCOMPARE,     "fcompare",     IR_PURE, 1)               /* I1 result; mode: IrCondition */ \
    X(IR_FCONVERT,     "fconvert",     IR_PURE, 1)               /* float to float; same type only to flush or saturate */ \
    X(IR_FROM_SIGNED,  "from_signed",  IR_PURE, 1)               /* from I32 or I64 */ \
    X(IR_FROM_UNSIGNED,"from_unsigned",IR_PURE, 1) \
    X(IR_TO_SIGNED,    "to_signed",    IR_PURE, 1)               /* to I32 or I64, saturating as PTX's cvt does */ \
    X(IR_TO_UNSIGNED,  "to_unsigned",  IR_PURE, 1) \
    /* Memory. These use space, align_log2, order and scope. A vector's address is aligned to its whole size. */ \
    X(IR_LOAD,         "load",         IR_DETAILED, 1) /* address; a vector is a tuple of `detail` values of type `mode` */ \
    X(IR_STORE,        "store",        0, 1)           /* address, then 1, 2 or 4 values of one type; never I1 */ \
    X(IR_ATOMIC,       "atomic",       0, 2)           /* address, value; or address, expected, new. mode: IrAtomic */ \
    X(IR_COPY_MEMORY,  "copy_memory",  0, 8)           /* to, from (in space `mode`), I64 size; equal or apart */ \
    X(IR_FILL_MEMORY,  "fill_memory",  0, 8)           /* to, I8 value, I64 size. Back ends never see these two. */ \
    X(IR_FENCE,        "fence",        0, 2) \
    /* Threads working together. */ \
    X(IR_BARRIER,      "barrier",      0, 1)           /* bar.sync: its number, and perhaps a count of threads */ \
    X(IR_WARP_BARRIER, "warp_barrier", 0, 1)           /* mask */ \
    X(IR_SHUFFLE,      "shuffle",      0, 1)           /* I32 value, lane, clamp, mask; mode: IrShuffle */ \
    X(IR_VOTE,         "vote",         0, 1)           /* I1 condition, mask; mode: IrVote */ \
    /* A call or assembly has type VOID, its one result's type, or TUPLE. */ \
    X(IR_CALL,         "call",         IR_DETAILED, 8) /* the arguments; detail: the function */ \
    X(IR_CALL_POINTER, "call_pointer", IR_DETAILED, 8) /* the pointer, then the arguments; detail: the signature */ \
    X(IR_ASSEMBLY,     "assembly",     IR_DETAILED, 1) /* the inputs; detail: the IrAssembly */ \
    /* Terminators. Targets are the block's successors. */ \
    X(IR_JUMP,         "jump",         IR_TERMINATOR, 0) \
    X(IR_BRANCH,       "branch",       IR_TERMINATOR, 1)               /* condition; successors: true, false */ \
    X(IR_SWITCH,       "switch",       IR_TERMINATOR | IR_DETAILED, 4) /* I32 or I64; see ir_switch_cases */ \
    X(IR_RETURN,       "return",       IR_TERMINATOR, 1)               /* the results */ \
    X(IR_EXIT,         "exit",         IR_TERMINATOR, 1)               /* ends the thread, from any function */ \
    X(IR_TRAP,         "trap",         IR_TERMINATOR, 1) \
    X(IR_UNREACHABLE,  "unreachable",  IR_TERMINATOR, 0)

// The special registers that never change during a thread's life: X(enumerator, name in PTX, largest value).
#define IR_SPECIALS(X) \
    X(IR_THREAD_X, "tid.x", 1023)          X(IR_THREAD_Y, "tid.y", 1023)         X(IR_THREAD_Z, "tid.z", 63) \
    X(IR_BLOCK_SIZE_X, "ntid.x", 1024)     X(IR_BLOCK_SIZE_Y, "ntid.y", 1024)    X(IR_BLOCK_SIZE_Z, "ntid.z", 64) \
    X(IR_BLOCK_X, "ctaid.x", 0x7ffffffe)   X(IR_BLOCK_Y, "ctaid.y", 65534)       X(IR_BLOCK_Z, "ctaid.z", 65534) \
    X(IR_GRID_SIZE_X, "nctaid.x", 0x7fffffff) X(IR_GRID_SIZE_Y, "nctaid.y", 65535) X(IR_GRID_SIZE_Z, "nctaid.z", 65535) \
    X(IR_LANE, "laneid", 31) \
    X(IR_LANES_EQUAL, "lanemask_eq", UINT32_MAX) \
    X(IR_LANES_BELOW, "lanemask_lt", UINT32_MAX)   X(IR_LANES_UP_TO, "lanemask_le", UINT32_MAX) \
    X(IR_LANES_ABOVE, "lanemask_gt", UINT32_MAX)   X(IR_LANES_FROM, "lanemask_ge", UINT32_MAX) \
    X(IR_DYNAMIC_SHARED_SIZE, "dynamic_smem_size", 0xffffff)
// clang-format on

#define IR_ENUMERATOR(enumerator, ...) enumerator,
typedef enum { IR_OPS(IR_ENUMERATOR) IR_OP_COUNT } IrOp;
typedef enum { IR_SPECIALS(IR_ENUMERATOR) IR_SPECIAL_COUNT } IrSpecial;

typedef enum {
    IR_NO_SIGNED_WRAP = 1 << 0,   // add, sub, mul, shl: signed overflow would be undefined
    IR_NO_UNSIGNED_WRAP = 1 << 1, // likewise
    IR_EXACT = 1 << 2,            // division and right shifts: there is no remainder
    IR_FLUSH = 1 << 3,            // .ftz
    IR_SATURATE = 1 << 4,         // .sat, on floats
    IR_APPROXIMATE = 1 << 5,      // .approx
    IR_FULL_RANGE = 1 << 6,       // with IR_APPROXIMATE on fdiv: div.full
    IR_CONTRACT = 1 << 7,         // fadd, fsub, fmul: may be fused
    IR_VOLATILE = 1 << 8,         // an access or assembly that is never dropped, merged, or moved past another
    IR_READ_ONLY = 1 << 9,        // a load of memory that does not change while the kernel runs (.nc)
    IR_READS_MEMORY = 1 << 10,    // these three describe assembly
    IR_WRITES_MEMORY = 1 << 11,
    IR_CONVERGENT = 1 << 12, // depends on which threads reach it together
    IR_LIKELY = 1 << 13,     // a branch whose condition is expected to be true
    IR_UNLIKELY = 1 << 14,
} IrFlag;

typedef enum {
    IR_SPACE_GENERIC,
    IR_SPACE_GLOBAL,
    IR_SPACE_SHARED,
    IR_SPACE_CONSTANT,
    IR_SPACE_LOCAL,
    IR_SPACE_PARAMETER
} IrSpace;
typedef enum { IR_ROUND_NEAREST, IR_ROUND_DOWN, IR_ROUND_UP, IR_ROUND_ZERO } IrRounding;
typedef enum {
    IR_ORDER_NONE,
    IR_ORDER_RELAXED,
    IR_ORDER_ACQUIRE,
    IR_ORDER_RELEASE,
    IR_ORDER_ACQUIRE_RELEASE,
    IR_ORDER_SEQUENTIAL
} IrOrder;
typedef enum { IR_SCOPE_DEVICE, IR_SCOPE_BLOCK, IR_SCOPE_CLUSTER, IR_SCOPE_SYSTEM } IrScope;
typedef enum { IR_SHUFFLE_INDEX, IR_SHUFFLE_UP, IR_SHUFFLE_DOWN, IR_SHUFFLE_XOR } IrShuffle;
typedef enum { IR_VOTE_ALL, IR_VOTE_ANY, IR_VOTE_UNIFORM, IR_VOTE_BALLOT } IrVote; // a ballot is I32, the others I1

// The set of outcomes for which a comparison is true. C's != on floats is IR_NOT_EQUAL | IR_UNORDERED.
typedef enum {
    IR_LESS = 1,
    IR_EQUAL = 2,
    IR_LESS_EQUAL = 3,
    IR_GREATER = 4,
    IR_NOT_EQUAL = 5,
    IR_GREATER_EQUAL = 6,
    IR_ORDERED = 7,
    IR_UNORDERED = 8, // for floats
    IR_UNSIGNED = 8,  // for integers
} IrCondition;

typedef enum {
    IR_ATOMIC_ADD, // of integers or floats
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_INCREMENT,
    IR_ATOMIC_DECREMENT,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE,
} IrAtomic;

typedef struct {
    const char *text;
    uint8_t properties, cost;
} IrOpInfo;

typedef struct {
    const char *text;
    uint32_t largest;
} IrSpecialInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];
extern const IrSpecialInfo ir_specials[IR_SPECIAL_COUNT];

static inline bool ir_op_is(unsigned op, IrOpProperty property) { return ir_ops[op].properties & property; }
static inline bool ir_op_divides(unsigned op) { return op >= IR_SDIV && op <= IR_UREM; }
static inline bool ir_op_accesses(unsigned op) { return op >= IR_LOAD && op <= IR_FILL_MEMORY; }
static inline bool ir_type_is_integer(unsigned type) { return type >= IR_I1 && type <= IR_I64; }
static inline bool ir_type_is_float(unsigned type) { return type == IR_F32 || type == IR_F64; }

static inline unsigned ir_type_bits(unsigned type) {
    static const uint8_t bits[] = {0, 1, 8, 16, 32, 64, 32, 64, 0};
    return bits[type];
}

static inline unsigned ir_type_size(unsigned type) { return (ir_type_bits(type) + 7) / 8; }
// For 1, 2, 4 or 8 bytes.
static inline IrType ir_integer_type(unsigned size) { return (IrType)(IR_I8 + bits_log2(size)); }
static inline IrType ir_address_type(unsigned space) { return space <= IR_SPACE_GLOBAL ? IR_I64 : IR_I32; }

// The condition that gives the same answer with the operands exchanged.
static inline unsigned ir_condition_swapped(unsigned condition) {
    return (condition & (IR_EQUAL | IR_UNSIGNED)) | (condition & IR_LESS) << 2 | (condition & IR_GREATER) >> 2;
}
