// NVIDIA's own NVRTC, loaded beside this library on first need.
#pragma once
#include "nvrtc/program.h"

bool original_is_available(void);
// Never null: a missing function is replaced by one that gives NVRTC_ERROR_INTERNAL_ERROR.
void *original_function(const char *name);
// The minor version of NVIDIA's library, which is the one that Brisk answers to.
int original_minor_version(void);

// Calls NVIDIA's function of that name, which has the same type as ours.
#define ORIGINAL(function, ...) ((__typeof__(function) *)original_function(#function))(__VA_ARGS__)

NvrtcResult nvrtcCreateProgram(void **handle, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) BRISK_API;
NvrtcResult nvrtcDestroyProgram(void **handle) BRISK_API;
NvrtcResult nvrtcCompileProgram(void *handle, int option_count, const char *const *options) BRISK_API;
NvrtcResult nvrtcAddNameExpression(void *handle, const char *expression) BRISK_API;
NvrtcResult nvrtcSetFlowCallback(void *handle, FlowCallback *callback, void *payload) BRISK_API;
