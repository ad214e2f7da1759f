// Each figure is the shortest distance that gave right values on an H100, or else the shortest that ptxas leaves.
// So code that is refused is wrong or rests on nothing known; the scheduler may well be more careful than this.
#include "sass/check/latency.h"

enum { EARLY_PREDICATE = 13, WORD_SKEW = 2, LONGEST = 14 };

// From a result in a general register to its use: rows are producers, and columns consumers.
static const uint8_t register_latencies[PIPE_COUNT][PIPE_COUNT] = {
    // clang-format off
    //                 ALU FMA WIDE HALF DOUBLE TENSOR DISPATCH UNIFORM CONTROL VARIABLE
    [PIPE_ALU]      = {4,  5,  5,   5,   6,     6,     4,       0,      4,      4},
    [PIPE_FMA]      = {5,  4,  4,   5,   6,     6,     4,       0,      4,      4},
    [PIPE_WIDE]     = {5,  4,  4,   5,   6,     6,     5,       0,      5,      5},
    [PIPE_HALF]     = {5,  5,  5,   5,   6,     6,     5,       0,      5,      4},
    [PIPE_DOUBLE]   = {8,  8,  8,   8,   8,     8,     8,       0,      6,      6},
    [PIPE_DISPATCH] = {4,  5,  5,   5,   6,     6,     5,       0,      5,      5},
    // clang-format on
};

static uint32_t tensor_latency(const WordInst *inst) {
    WordShape shape = word_matrix_shape(inst);
    uint32_t work = shape.m * shape.k * shape.input_bits / 1024; // 1, 2 or 4
    return work == 1 ? 14 : work == 2 ? 16 : 24;
}

static uint32_t uniform_latency(const WordInst *producer, const WordInst *consumer) {
    if (producer->op == WORD_R2UR) return consumer->pipe == PIPE_UNIFORM ? 10 : 13;
    if (producer->op == WORD_VOTE && consumer->pipe == PIPE_UNIFORM) return 1;
    if (producer->op == WORD_MOV || producer->op == WORD_ULDC || producer->op == WORD_ULDC_INDEXED ||
        producer->op == WORD_VOTE || producer->op == WORD_ELECT)
        return 2;
    return consumer->pipe == PIPE_UNIFORM ? 4 : 6;
}

// Only the integer and float pipes take a predicate as an ordinary operand; all else needs it as early as a guard.
static uint32_t predicate_latency(const WordInst *producer, const WordInst *consumer, const WordOperand *use) {
    bool is_double = producer->pipe == PIPE_DOUBLE;
    if (use == &consumer->guard || consumer->pipe > PIPE_DOUBLE) return EARLY_PREDICATE + is_double;
    if (is_double) return 6;
    if (consumer->pipe == PIPE_DOUBLE) return 12;
    return register_latencies[producer->pipe][consumer->pipe];
}

static uint32_t own_latency(const WordInst *inst) {
    if (inst->pipe == PIPE_TENSOR) return tensor_latency(inst) - WORD_SKEW;
    return inst->pipe == PIPE_DOUBLE || inst->pipe == PIPE_VARIABLE ? 8 : 4;
}

uint32_t latency_between(const WordInst *producer, const WordOperand *result, const WordInst *consumer,
                         const WordOperand *use, uint32_t index) {
    if (use < consumer->operands + WORD_RESULTS) // the later result must land later
        return own_latency(producer) > own_latency(consumer) ? own_latency(producer) - own_latency(consumer) + 1 : 1;
    if (result->file == FILE_PREDICATE) return predicate_latency(producer, consumer, use);
    if (result->file != FILE_REGISTER) return uniform_latency(producer, consumer);
    if (producer->pipe == PIPE_TENSOR) return tensor_latency(producer) - (consumer->pipe == PIPE_VARIABLE ? 2 : 0);
    // A wide product gives its low word early, and takes the high word of its addend late.
    bool is_early = producer->op == WORD_IMAD_WIDE && index == result->index && consumer->pipe <= PIPE_WIDE;
    bool is_late = consumer->pipe == PIPE_WIDE && use == &consumer->c && index != use->index;
    return register_latencies[producer->pipe][consumer->pipe] - WORD_SKEW * (is_early || is_late);
}

uint32_t latency_limit(const WordInst *producer, const WordOperand *result) {
    return producer->pipe == PIPE_TENSOR ? tensor_latency(producer) : result->file == FILE_REGISTER ? 8 : LONGEST;
}

typedef enum {
    QUEUE_NONE,
    QUEUE_FUNCTION,
    QUEUE_DOUBLE,
    QUEUE_SPECIAL_REGISTER,
    QUEUE_CONSTANT,
    QUEUE_SHARED,
    QUEUE_MEMORY
} Queue;

static Queue queue_of(const WordInst *inst) {
    switch (inst->op) {
    case WORD_FLO ... WORD_POPC: return QUEUE_FUNCTION;
    case WORD_F2F64 ... WORD_FRND64: return QUEUE_DOUBLE;
    case WORD_S2R:
    case WORD_S2UR: return QUEUE_SPECIAL_REGISTER;
    case WORD_LDC: return QUEUE_CONSTANT;
    case WORD_LDS:
    case WORD_STS:
    case WORD_LDSM:
    case WORD_STSM:
    case WORD_QSPC:
    case WORD_SHFL:
    case WORD_ATOMS:
    case WORD_ATOMS_CAS: return QUEUE_SHARED;
    default:
        return inst->op >= WORD_LD && inst->op <= WORD_LDGSTS && inst->pipe == PIPE_VARIABLE ? QUEUE_MEMORY
                                                                                             : QUEUE_NONE;
    }
}

bool latency_reads_in_order(const WordInst *first, const WordInst *second) {
    Queue queue = queue_of(first), other = queue_of(second);
    return queue && (queue == other || (queue >= QUEUE_SHARED && other >= QUEUE_SHARED));
}

bool latency_writes_in_order(const WordInst *first, const WordInst *second) {
    Queue queue = queue_of(first);
    return queue && queue != QUEUE_MEMORY && queue == queue_of(second);
}
