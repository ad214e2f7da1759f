// An NVRTC program: the request that its calls build up, and who compiled it.
#pragma once
#include "brisk.h"
#include <stdbool.h>

typedef enum {
    NVRTC_SUCCESS,
    NVRTC_ERROR_OUT_OF_MEMORY,
    NVRTC_ERROR_PROGRAM_CREATION_FAILURE,
    NVRTC_ERROR_INVALID_INPUT,
    NVRTC_ERROR_INVALID_PROGRAM,
    NVRTC_ERROR_INVALID_OPTION,
    NVRTC_ERROR_COMPILATION,
    NVRTC_ERROR_BUILTIN_OPERATION_FAILURE,
    NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
    NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,
    NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
    NVRTC_ERROR_INTERNAL_ERROR,
    NVRTC_ERROR_TIME_FILE_WRITE_FAILED,
    NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED,
    NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED,
    NVRTC_ERROR_PCH_CREATE,
    NVRTC_ERROR_CANCELLED,
    NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED,
    NVRTC_ERROR_BUSY,
} NvrtcResult;

typedef int FlowCallback(void *payload, void *reserved);

typedef struct {
    BriskRequest request; // it owns the source, the headers and the name expressions
    size_t name_capacity;
    FlowCallback *callback;
    void *payload;
    bool was_compiled, succeeded;
    BriskResult *result;
    void *delegate; // the same program in NVIDIA's library, once that has compiled it
} Program;

// Null if there is no memory. The arguments have been checked.
Program *program_create(const char *source, const char *name, size_t header_count, const char *const *headers,
                        const char *const *header_names);
void program_destroy(Program *program);
NvrtcResult program_add_name(Program *program, const char *expression);
NvrtcResult program_compile(Program *program, size_t option_count, const char *const *options);

// Saves a request in a folder of its own under `parent` (dump.c). Returns an errno.
int program_dump(const BriskRequest *request, const char *parent);
