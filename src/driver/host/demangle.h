// Mangled names as text that a person, or the front end, can read.
#pragma once
#include "driver/build.h"

// One result for each name. A name that is not mangled stays as it is.
StringArray host_demangle(const Build *build, Context *context, StringArray names);
// In a demangled name, the bracket that `close` closes, or `start`.
const char *host_find_opening(const char *start, const char *close, char opening);
// `void ns::k<int>(int*)` becomes `ns::k<int>(int*)`.
const char *host_without_return_type(const char *demangled);
