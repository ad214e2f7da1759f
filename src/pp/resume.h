// Stopping after the run of #includes that a source starts with, and going on later with another source that starts
// with the same text. The first part is preprocessed by itself, with pp_open and pp_run.
#pragma once

#include "pp/pp.h"

#include <time.h>

// Lengths of a source's first lines, up to an #include and the end of any conditional around it. 0 if there is none.
typedef struct {
    size_t leading; // to the last that only directives and comments come before
    size_t all;     // to the last that seems to stand between declarations
} PpIncludes;

PpIncludes pp_measure_includes(Context *context, const char *text, size_t length);

// All that the tokens so far owe to the world outside the text and the options.
typedef struct PpFootprint PpFootprint;

// NULL if another run could differ in a way that a footprint cannot tell: the source read the clock, or a file changed
// so shortly before `started` that a further change might not show in its times.
const PpFootprint *pp_footprint(Preprocessor *pp, struct timespec started);
// Whether the same text would give the same tokens now, in a source named `path`. Allocates nothing.
bool pp_footprint_holds(const PpFootprint *footprint, const char *path);

// Names the whole source, whose first `offset` bytes have been read. pp_run then gives the tokens of the rest.
void pp_resume(Preprocessor *pp, const char *path, const char *text, size_t length, size_t offset);
