// The time and memory of each phase of a compile, for --time and --explain.
#pragma once
#include "api/compile.h"
#include "explain/explain.h"

typedef struct {
    Context *context;
    const CompileRequest *request;
    ExplainInput *report; // holds the phases
    double start;
    size_t peak;
} PhaseClock;

// Seconds from some fixed moment.
double phase_now(void);
// Ends the current phase and starts another, or with null none.
void phase_change(PhaseClock *clock, const char *name);
// The same, but abandons the compile if there have been errors.
void phase_enter(PhaseClock *clock, const char *name);
void phase_report(const PhaseClock *clock);
// In the format of Chrome's trace viewer.
void phase_write_trace(const PhaseClock *clock);
