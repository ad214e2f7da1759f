// Finds built-ins in the table that generate.c makes from table/*.cuh.
#include "builtin/entry.h"

#include "builtin_table.inc"

#include <string.h>

BuiltinSnippet builtin_find(BuiltinScope scope, const char *name, size_t length, bool hosted) {
    unsigned mode = hosted ? BUILTIN_IN_HOSTED : BUILTIN_IN_NVRTC;
    uint32_t hash = builtin_hash(scope, name, length);
    // Most names are no built-ins. The filter turns them away without touching the table's pages.
    uint32_t bit = hash / BUILTIN_SLOTS % BUILTIN_FILTER_BITS;
    if (!(builtin_filter[bit / 8] >> bit % 8 & 1)) return (BuiltinSnippet){0};
    for (;; hash++) {
        const BuiltinEntry *entry = &builtin_entries[hash % BUILTIN_SLOTS];
        if (!entry->name_length) return (BuiltinSnippet){0};
        if (entry->name_length == length && entry->scope == scope && (entry->modes & mode) &&
            memcmp(builtin_characters + entry->name, name, length) == 0)
            return (BuiltinSnippet){builtin_characters + entry->text, entry->length, entry->index};
    }
}

uint32_t builtin_snippet_count(void) { return BUILTIN_SNIPPETS; }

// The number that follows `prefix` in the name and ends it, or 0.
static unsigned number_after(const char *prefix, const char *name, size_t length) {
    size_t start = strlen(prefix);
    if (length <= start || length > start + 3 || memcmp(name, prefix, start) != 0) return 0;
    unsigned number = 0;
    for (size_t i = start; i < length; i++) {
        if (name[i] < '0' || name[i] > '9') return 0;
        number = number * 10 + (unsigned)(name[i] - '0');
    }
    return number;
}

const char *builtin_macro(const char *name, size_t length, unsigned sm, bool assertions) {
    unsigned provided = number_after("NV_PROVIDES_SM_", name, length);
    unsigned exact = number_after("NV_IS_EXACTLY_SM_", name, length);
    if (provided) return sm >= provided ? " 1" : " 0";
    if (exact) return sm == exact ? " 1" : " 0";
    if (!assertions && length == strlen("assert") && memcmp(name, "assert", length) == 0)
        return "(...) static_cast<void>(0)";
    return builtin_find(BUILTIN_MACRO, name, length, false).text;
}

// The toolkit's declarations of device functions are guarded off, since the table has them. The library headers are
// those that programs get from them under nvcc.
const char *builtin_hosted_prelude(void) {
    return "#define __COMMON_FUNCTIONS_H__\n"
           "#define __DEVICE_FUNCTIONS_H__\n"
           "#define __DEVICE_DOUBLE_FUNCTIONS_H__\n"
           "#define __DEVICE_ATOMIC_FUNCTIONS_H__\n"
           "#define __DEVICE_LAUNCH_PARAMETERS_H__\n"
           "#define __MATH_FUNCTIONS_H__\n"
           "#define __SM_20_ATOMIC_FUNCTIONS_H__\n"
           "#define __SM_20_INTRINSICS_H__\n"
           "#define __SM_30_INTRINSICS_H__\n"
           "#define __SM_32_ATOMIC_FUNCTIONS_H__\n"
           "#define __SM_32_INTRINSICS_H__\n"
           "#define __SM_60_ATOMIC_FUNCTIONS_H__\n"
           "#define __SM_61_INTRINSICS_H__\n"
           "#define __SURFACE_INDIRECT_FUNCTIONS_H__\n"
           "#define __TEXTURE_INDIRECT_FUNCTIONS_H__\n"
           "#define __VECTOR_FUNCTIONS_H__\n"
           "#define __VECTOR_TYPES_H__\n"
           "#define __NV_SILENCE_DEPRECATION_BEGIN\n"
           "#define __NV_SILENCE_DEPRECATION_END\n"
           "#include <cuda_runtime.h>\n"
           "#include <assert.h>\n"
           "#include <math.h>\n"
           "#include <stdio.h>\n"
           "#include <stdlib.h>\n"
           "#include <string.h>\n"
           "#include <time.h>\n"
           "#include <new>\n";
}
