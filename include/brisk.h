// Brisk's C API: one call compiles one CUDA C++ or PTX source for one GPU.
//
//     const char *options[] = {"-arch=sm_90"};
//     BriskRequest request = {.source = {"saxpy.cu", text, strlen(text)}, .options = options, .option_count = 1};
//     BriskResult *result;
//     if (brisk_compile(&request, &result) == BRISK_OK) load(brisk_result_output(result, BRISK_OUTPUT_CUBIN));
//     else fputs(brisk_result_output(result, BRISK_OUTPUT_LOG).data, stderr);
//     brisk_result_free(result);
//
// Any number of threads may compile at once. No call prints, exits or needs more than a few kilobytes of the
// caller's stack.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BRISK_API __attribute__((visibility("default")))

typedef enum {
    BRISK_OK,
    BRISK_ERROR_OPTION,    // an option is unknown or has a bad value
    BRISK_ERROR_SOURCE,    // the program is invalid, or needs something that Brisk lacks
    BRISK_ERROR_MEMORY,    // an allocation failed, or the compile passed --max-memory
    BRISK_ERROR_INTERNAL,  // a fault in Brisk; the log says how to report it
    BRISK_ERROR_TIME_FILE, // the file of --time or --fdevice-time-trace cannot be written
} BriskStatus;

// A file in memory. The text need not end in a zero byte.
typedef struct {
    const char *name;
    const char *text;
    size_t size;
} BriskFile;

typedef struct {
    BriskFile source;         // PTX if the name ends in ".ptx", otherwise CUDA C++
    const BriskFile *headers; // #include finds these by name, before any folder
    size_t header_count;
    const char *const *options; // as NVRTC spells them; see docs/options.md
    size_t option_count;
    const char *const *name_expressions; // kernels and variables to instantiate, such as "scale<float>"
    size_t name_expression_count;
} BriskRequest;

typedef enum {
    BRISK_OUTPUT_LOG,          // diagnostics, and the reports of --time and --resource-usage
    BRISK_OUTPUT_PREPROCESSED, // with -E
    BRISK_OUTPUT_PTX,
    BRISK_OUTPUT_CUBIN,       // for a real architecture: -arch=sm_90, not -arch=compute_90
    BRISK_OUTPUT_EXPLANATION, // with --explain
    BRISK_OUTPUT_COUNT,
} BriskOutput;

// `data` is never null, and a zero byte that `size` does not count follows it. It lives as long as its result.
typedef struct {
    const char *data;
    size_t size;
} BriskBytes;

typedef struct BriskResult BriskResult;

// Compiles the request. `*result` holds the log whatever the status is, and is null only if there was no memory for
// it. Every brisk_result_ function accepts null.
BRISK_API BriskStatus brisk_compile(const BriskRequest *request, BriskResult **result);

// An output that the compile did not make is empty.
BRISK_API BriskBytes brisk_result_output(const BriskResult *result, BriskOutput output);

// The symbol of the request's name expression `index`, or null if the compile failed.
BRISK_API const char *brisk_result_lowered_name(const BriskResult *result, size_t index);

BRISK_API void brisk_result_free(BriskResult *result);

// Such as "0.1.0".
BRISK_API const char *brisk_version(void);

#ifdef __cplusplus
}
#endif
