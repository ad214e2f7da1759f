// Merges neighbouring loads, and neighbouring stores, into accesses of up to 16 bytes.
#pragma once
#include "opt/optimizer.h"

typedef struct Vectorizer Vectorizer;

// Null if the function has no neighbours to merge.
Vectorizer *opt_find_vectors(Optimizer *optimizer, const IrFunction *function);
// A copier's hook for loads and stores.
bool opt_vectorize_access(Vectorizer *vectorizer, IrCopier *copier, IrValue value);
