// Blocks of memory that wait between compiles, because touching fresh pages would cost a small compile more than all
// its work. A block is owned by whoever swaps it out of its place, so there is no lock to be held across a fork.
// Nothing that a block holds is read again. Private to base.
#pragma once
#include "base/bits.h"
#include <stdatomic.h>

typedef struct {
    _Atomic(void *) places[24];
} Shelf;

// Null if the shelf is empty.
static inline void *shelf_take(Shelf *shelf) {
    for (size_t i = COUNT_OF(shelf->places); i--;) {
        void *block = shelf->places[i] ? atomic_exchange(&shelf->places[i], NULL) : NULL;
        if (block) return block;
    }
    return NULL;
}

// False if the shelf is full.
static inline bool shelf_put(Shelf *shelf, void *block) {
    for (size_t i = 0; i < COUNT_OF(shelf->places); i++) {
        void *empty = NULL;
        if (!shelf->places[i] && atomic_compare_exchange_strong(&shelf->places[i], &empty, block)) return true;
    }
    return false;
}
