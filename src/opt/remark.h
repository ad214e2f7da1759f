// What the optimizer declined to do, and why: the raw material of --explain.
#pragma once
#include "ir/ir.h"

typedef enum { REMARK_NOT_INLINED, REMARK_NOT_UNROLLED, REMARK_LOCAL_MEMORY } RemarkKind;

typedef struct {
    RemarkKind kind;
    IrFunctionId function;   // where it happened
    SourceLocation location; // of the call, loop or object
    SourceLocation cause;    // of the access that kept an object in memory
    Name subject;            // the callee or the object
    uint64_t size;           // instructions that were saved, or the object's bytes
    const char *reason, *advice;
} Remark;

typedef Array(Remark) Remarks;
