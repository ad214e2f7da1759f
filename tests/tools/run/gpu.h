// Runs kernels on a real GPU through the driver, which is loaded only when asked for. Any error ends the process.
#pragma once
#include "emu/emu.h"
#include <dlfcn.h>
#include <err.h>

enum { GPU_FAULT_STATUS = 2, GPU_MAX_DYNAMIC_SHARED = 8, GPU_STACK_LIMIT = 0 };

static void *gpu_driver;

static void *gpu_function(const char *name) {
    if (!gpu_driver && !(gpu_driver = dlopen("libcuda.so.1", RTLD_NOW))) errx(1, "%s", dlerror());
    void *function = dlsym(gpu_driver, name);
    if (!function) errx(1, "%s", dlerror());
    return function;
}

// Every argument of the functions used here is an integer or a pointer, so that one type serves for all.
static int gpu_try(const char *name, const uintptr_t a[11]) {
    typedef uintptr_t W;
    return ((int (*)(W, W, W, W, W, W, W, W, W, W, W))gpu_function(name))(a[0], a[1], a[2], a[3], a[4], a[5], a[6],
                                                                          a[7], a[8], a[9], a[10]);
}

static void gpu_require(const char *name, const uintptr_t arguments[11]) {
    int status = gpu_try(name, arguments);
    const char *error = "unknown error";
    if (status) gpu_try("cuGetErrorName", (uintptr_t[11]){status, (uintptr_t)&error});
    if (status) errx(GPU_FAULT_STATUS, "%s: %s", name, error);
}

#define GPU(name, ...) gpu_require(#name, (uintptr_t[11]){__VA_ARGS__})

static uintptr_t gpu_load(const void *image, size_t stack_limit) {
    uintptr_t context, module;
    GPU(cuInit, 0);
    GPU(cuDevicePrimaryCtxRetain, (uintptr_t)&context, 0);
    GPU(cuCtxSetCurrent, context);
    if (stack_limit) GPU(cuCtxSetLimit, GPU_STACK_LIMIT, stack_limit);
    GPU(cuModuleLoadData, (uintptr_t)&module, (uintptr_t)image);
    return module;
}

// Returns 0 if there is no such kernel.
static uintptr_t gpu_kernel(uintptr_t module, const char *name) {
    uintptr_t kernel;
    return gpu_try("cuModuleGetFunction", (uintptr_t[11]){(uintptr_t)&kernel, module, (uintptr_t)name}) ? 0 : kernel;
}

static void gpu_launch(uintptr_t kernel, const EmuLaunch *launch) {
    GPU(cuFuncSetAttribute, kernel, GPU_MAX_DYNAMIC_SHARED, launch->dynamic_shared);
    GPU(cuLaunchKernel, kernel, launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0], launch->block[1],
        launch->block[2], launch->dynamic_shared, 0, (uintptr_t)launch->arguments, 0);
    GPU(cuCtxSynchronize, 0);
}
