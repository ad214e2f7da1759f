// Shortens what the host compiler has to read.
#pragma once
#include "api/compile.h"

// Adds preprocessed plain C++ to `output`, less what its system headers declare in vain. Returns false, and adds
// nothing, if all of it may be needed. The text is followed by SOURCE_PADDING zero bytes.
bool host_prune(Context *context, Bytes text, const char *toolkit_folder, Text *output);
