// The time and memory of each phase of a compile, for --time and --explain.
#pragma once
#include "api/settings.h"
#include "explain/explain.h"

typedef struct {
    Context *context;
    ExplainInput *report; // holds the phases
    double start;
    size_t peak;
} PhaseClock;

// Seconds from some fixed moment.
double phase_now(void);
PhaseClock phase_start(Context *context, ExplainInput *report);
// Ends a phase and starts the next. Abandons the compile if there have been errors.
void phase_end(PhaseClock *clock, const char *name);
void phase_report(const PhaseClock *clock, const Settings *settings, const char *path);
