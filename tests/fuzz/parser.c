// Fuzzes the front end, and lowering with whatever it accepts.
#include "builtin/builtin.h"
#include "front/front.h"
#include "fuzz.h"
#include "lower/lower.h"

static void fuzz_stage(Context *context, FuzzInput input) {
    if (fuzz_names_a_path(input)) return;
    Preprocessor *pp = pp_create(context, front_has_feature);
    pp_add_prelude(pp, "<built-in>", builtin_prelude(false), strlen(builtin_prelude(false)));
    pp_open(pp, "input.cu", input.text, input.length);
    Front *front = front_create(context, pp);
    front_parse(front);
    if (!context->diagnostics.error_count) lower_module(front);
}
