// Fuzzes the front end, and the later stages with whatever it accepts.
#include "fuzz.h"

static void fuzz_stage(Context *context, FuzzInput input) {
    if (!fuzz_names_a_path(input)) fuzz_compile(context, input, false);
}
