// The report, as all three of its forms show it. Sizes of code are in the optimizer's estimate of machine instructions.
#pragma once
#include "explain/explain.h"
#include <stdlib.h>

typedef uint32_t ExplainLineId; // 0 is nowhere

typedef struct {
    Name path;
    uint32_t number;
    SourceLocation location; // somewhere on it
} ExplainLine;

typedef enum { EXPLAIN_FUNCTION, EXPLAIN_CALL, EXPLAIN_LOOP, EXPLAIN_LINE } ExplainNodeKind;

// A function's code is a tree: inlined calls and unrolled loops, whose leaves are source lines. Calls of one function
// from one line share a node.
typedef struct {
    ExplainNodeKind kind;
    uint32_t parent; // an earlier node; the first is the function itself
    ExplainLineId line;
    IrFunctionId callee;
    uint64_t count; // of copies of the callee, or of the loop's body
    uint64_t size;
} ExplainNode;

// One call or loop of the source, over all the places in the tree where it appears.
typedef struct {
    ExplainNode total;
    uint32_t order;        // outer ones come first
    bool has_many_callees; // instances of one template
    const char *advice;    // null if it does no harm
} ExplainGrowth;

typedef struct {
    ExplainLineId line;
    uint64_t own_size, size; // the latter includes what is inlined or unrolled from the line
    uint32_t live_registers, spilled_values;
} ExplainCost;

typedef enum {
    EXPLAIN_LOCAL_MEMORY,
    EXPLAIN_SPILL,
    EXPLAIN_NOT_INLINED,
    EXPLAIN_NOT_UNROLLED,
    EXPLAIN_FINDING_KINDS
} ExplainFindingKind;

typedef struct {
    ExplainFindingKind kind;
    ExplainLineId line, cause;
    uint64_t weight; // by which those of a kind are ranked: bytes, values or instructions
    const char *subject, *summary, *reason, *advice;
} ExplainFinding;

typedef struct {
    const IrFunction *source;
    ExplainLineId line;
    uint64_t size, local_bytes;
    uint32_t live_registers;
    bool is_pressure_measured; // by the back end; otherwise it is estimated from the IR
    Array(ExplainNode) nodes;
    Array(ExplainGrowth) growth;    // the largest first
    Array(ExplainCost) costs;       // the largest first
    Array(ExplainFinding) findings; // by kind, then the heaviest first
    IndexArray callees, shared;     // of real calls, and the variables in shared memory
} ExplainFunction;

typedef enum { EXPLAIN_BY_WARPS, EXPLAIN_BY_BLOCKS, EXPLAIN_BY_REGISTERS, EXPLAIN_BY_SHARED_MEMORY } ExplainLimit;

// What one multiprocessor holds at once.
typedef struct {
    uint32_t threads; // of a block
    uint32_t blocks, warps, most_warps;
    ExplainLimit limit;
} ExplainOccupancy;

typedef struct {
    const ExplainFunction *function;
    Array(const ExplainFunction *) reached; // all that it calls, at any depth, the largest first
    uint64_t size;                          // with those
    uint64_t local_bytes, shared_bytes;
    uint32_t registers, spill_bytes;
    bool is_assembled;                 // otherwise `registers` is an estimate
    Array(ExplainOccupancy) occupancy; // for each size of block that it may have
    ExplainOccupancy usual;            // at the size of its launch bounds, or a common one
    const char *occupancy_advice;      // may be null
} ExplainKernel;

typedef struct {
    Context *context;
    const ExplainInput *input;
    const char *target;
    Array(ExplainLine) lines;
    Map lines_by_place;
    ExplainFunction *functions; // by number; `source` is null for those not in the output
    Array(ExplainKernel) kernels;
} ExplainReport;

// report.c
ExplainReport explain_gather(const ExplainInput *input);
ExplainLineId explain_line(ExplainReport *report, SourceLocation location);
const char *explain_plain_name(const ExplainReport *report, Name name);
const char *explain_function_name(const ExplainReport *report, IrFunctionId id);
// Such as "1 byte" or "12,288 bytes".
const char *explain_count(const ExplainReport *report, uint64_t count, const char *noun);

// growth.c: the size, nodes, growth and costs. `live` has the registers at each instruction, or is null.
void explain_measure_growth(ExplainReport *report, ExplainFunction *function, const uint32_t *live);
// pressure.c: the result is in the scratch arena.
const uint32_t *explain_estimate_pressure(Context *context, const IrFunction *function);
// findings.c
void explain_collect_findings(ExplainReport *report);
// cubin.c: fills in the kernels that the input's cubin has.
void explain_read_cubin(ExplainReport *report);
// occupancy.c
void explain_find_occupancy(const ExplainReport *report, ExplainKernel *kernel);
extern const char *const explain_limit_names[];

// text.c and json.c. Only the page's JSON holds source text.
void explain_write_text(const ExplainReport *report, Text *text);
void explain_write_json(ExplainReport *report, bool has_source, Text *text);

// A key of a map for four numbers. It is a hash, wide enough that no two are expected to meet.
static inline uint64_t explain_key(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return hash_combine(hash_combine(0, map_pair_key(a, b)), map_pair_key(c, d)) | 1;
}

// Orders for qsort. No two items compare equal, so that the result is the same with every C library.
static inline int explain_largest_first(uint64_t a, uint64_t b) { return (a < b) - (a > b); }
static inline int explain_smallest_first(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

#define explain_sort(array, compare)                                                                                   \
    ((array)->count ? qsort((void *)(array)->items, (array)->count, array_item_size(array), compare) : (void)0)
