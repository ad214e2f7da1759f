// Loops that count: a phi that moves by the same step on each trip, and a test of it against a fixed bound.
#pragma once
#include "opt/optimizer.h"

typedef struct {
    IrValue phi, step, bound, test;
    bool tests_next;    // the value for the next trip, rather than the phi
    unsigned condition; // of the counter and the bound, under which the loop goes on
    IrBlockId block;    // whose branch does the test
    uint32_t stay;      // the index of its successor inside the loop
} Counter;

// Whether `block` ends in a branch out of the loop; if so, `stay` is the index of the other successor.
bool opt_is_exit_test(const IrFunction *function, const IrLoop *loop, IrBlockId block, uint32_t *stay);
// The conditions that the test in `block` joins, each of which alone can end the loop. Returns how many there are.
enum { OPT_MOST_TEST_PARTS = 4 };
unsigned opt_test_parts(const IrFunction *function, IrBlockId block, uint32_t stay, IrValue parts[OPT_MOST_TEST_PARTS]);
// The block whose test is the last thing that a trip does, or 0.
IrBlockId opt_bottom_test(const IrFunction *function, const IrLoop *loop);
// The step of a header's phi that is a counter, or 0.
IrValue opt_counter_step(const IrFunction *function, const IrLoop *loop, IrValue phi);
bool opt_find_counter(const IrFunction *function, const IrLoop *loop, IrBlockId block, Counter *counter);
