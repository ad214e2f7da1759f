// The native back end's figures for each kernel, as reports want them.
#pragma once
#include "sass/sass.h"

// In the format of `ptxas -v`, which scripts read.
void resources_describe(const IrModule *module, const SassOutput *machine, Text *text);
void resources_explain(const IrModule *module, const SassOutput *machine, ExplainInput *report);
