// Removes redundant loads and overwritten stores from a function as a copier builds it. A zeroed tracker is ready.
#pragma once
#include "opt/alias.h"

typedef struct {
    IndexArray writes, reads;
    IrValue unknown_write, unknown_read; // the latest of which nothing more is known
} SpaceHistory;

typedef struct {
    IrValue seen;
    Map latest; // an address and a size -> the last load or store of them
    SpaceHistory spaces[IR_SPACE_LOCAL + 1];
} MemoryTracker;

// To be called after building anything that touches memory. Returns `value`, or an older value that equals that load.
IrValue opt_track_memory(MemoryTracker *tracker, IrBuilder *builder, IrValue value);
// To be called before opening a loop that writes to `spaces`.
void opt_forget_memory(MemoryTracker *tracker, IrBuilder *builder, unsigned spaces);
