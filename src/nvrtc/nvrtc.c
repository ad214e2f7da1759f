// NVRTC's exported functions. Brisk's handles are odd numbers, so that any other handle is known to be one that
// NVIDIA's library made, and each call on it is passed there.
#include "api/architecture.h"
#include "nvrtc/original.h"
#include <stdatomic.h>

static Program *own_program(void *handle) { return (uintptr_t)handle & 1 ? (Program *)((char *)handle - 1) : NULL; }

// The handle under which NVIDIA's library holds the program's outputs, or null if Brisk does.
static void *original_handle(void *handle) { return own_program(handle) ? own_program(handle)->delegate : handle; }

BRISK_API const char *nvrtcGetErrorString(NvrtcResult result) {
#define NAMED(code) [code] = #code
    static const char *const names[] = {
        NAMED(NVRTC_SUCCESS),
        NAMED(NVRTC_ERROR_OUT_OF_MEMORY),
        NAMED(NVRTC_ERROR_PROGRAM_CREATION_FAILURE),
        NAMED(NVRTC_ERROR_INVALID_INPUT),
        NAMED(NVRTC_ERROR_INVALID_PROGRAM),
        NAMED(NVRTC_ERROR_INVALID_OPTION),
        NAMED(NVRTC_ERROR_COMPILATION),
        NAMED(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE),
        NAMED(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION),
        NAMED(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION),
        NAMED(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID),
        NAMED(NVRTC_ERROR_INTERNAL_ERROR),
        NAMED(NVRTC_ERROR_TIME_FILE_WRITE_FAILED),
        NAMED(NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED),
        NAMED(NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED),
        NAMED(NVRTC_ERROR_PCH_CREATE),
        NAMED(NVRTC_ERROR_CANCELLED),
        NAMED(NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED),
        NAMED(NVRTC_ERROR_BUSY),
    };
    return (size_t)result < COUNT_OF(names) ? names[result] : "NVRTC_ERROR unknown";
}

BRISK_API NvrtcResult nvrtcVersion(int *major, int *minor) {
    if (!major || !minor) return NVRTC_ERROR_INVALID_INPUT;
    *major = NVRTC_MAJOR;
    *minor = original_minor_version();
    return NVRTC_SUCCESS;
}

static int list_architectures(int *list) {
    int count = 0;
    for (const uint32_t *number = architecture_numbers; *number; number++) {
        if (!architecture_is_current(*number, (Version){NVRTC_MAJOR, (uint32_t)original_minor_version()})) continue;
        if (list) list[count] = (int)*number;
        count++;
    }
    return count;
}

BRISK_API NvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    if (!count) return NVRTC_ERROR_INVALID_INPUT;
    *count = list_architectures(NULL);
    return NVRTC_SUCCESS;
}

BRISK_API NvrtcResult nvrtcGetSupportedArchs(int *list) {
    if (!list) return NVRTC_ERROR_INVALID_INPUT;
    list_architectures(list);
    return NVRTC_SUCCESS;
}

static bool has_strings(const char *const *strings, int count) {
    for (int i = 0; i < count; i++)
        if (!strings || !strings[i]) return false;
    return true;
}

NvrtcResult nvrtcCreateProgram(void **handle, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) {
    if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!source || header_count < 0 || !has_strings(headers, header_count) || !has_strings(header_names, header_count))
        return NVRTC_ERROR_INVALID_INPUT;
    Program *program = program_create(source, name, (size_t)header_count, headers, header_names);
    *handle = program ? (char *)program + 1 : NULL;
    return program ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

NvrtcResult nvrtcDestroyProgram(void **handle) {
    if (!handle || !*handle) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!own_program(*handle)) return ORIGINAL(nvrtcDestroyProgram, handle);
    program_destroy(own_program(*handle));
    *handle = NULL;
    return NVRTC_SUCCESS;
}

NvrtcResult nvrtcCompileProgram(void *handle, int option_count, const char *const *options) {
    if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!own_program(handle)) return ORIGINAL(nvrtcCompileProgram, handle, option_count, options);
    if (option_count < 0) return NVRTC_ERROR_INVALID_INPUT;
    if (!has_strings(options, option_count)) return NVRTC_ERROR_INVALID_OPTION;
    return program_compile(own_program(handle), (size_t)option_count, options);
}

NvrtcResult nvrtcAddNameExpression(void *handle, const char *expression) {
    if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
    Program *program = own_program(handle);
    if (!program) return ORIGINAL(nvrtcAddNameExpression, handle, expression);
    if (!expression) return NVRTC_ERROR_INVALID_INPUT;
    return program->was_compiled ? NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION
                                 : program_add_name(program, expression);
}

BRISK_API NvrtcResult nvrtcGetLoweredName(void *handle, const char *expression, const char **lowered) {
    if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
    if (original_handle(handle)) return ORIGINAL(nvrtcGetLoweredName, original_handle(handle), expression, lowered);
    const Program *program = own_program(handle);
    if (!expression || !lowered) return NVRTC_ERROR_INVALID_INPUT;
    if (!program->succeeded) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    for (size_t i = 0; i < program->request.name_expression_count; i++) {
        if (strcmp(program->request.name_expressions[i], expression) != 0) continue;
        if ((*lowered = brisk_result_lowered_name(program->result, i))) return NVRTC_SUCCESS;
    }
    return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

NvrtcResult nvrtcSetFlowCallback(void *handle, FlowCallback *callback, void *payload) {
    if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
    Program *program = own_program(handle);
    if (!program) return ORIGINAL(nvrtcSetFlowCallback, handle, callback, payload);
    if (!callback) return NVRTC_ERROR_INVALID_INPUT;
    program->callback = callback;
    program->payload = payload;
    return NVRTC_SUCCESS;
}

// The size of a text counts its zero byte. An output that Brisk never makes is BRISK_OUTPUT_COUNT, and empty.
static BriskBytes find_output(const Program *program, BriskOutput output) {
    BriskBytes bytes = brisk_result_output(program->result, output);
    bytes.size += output == BRISK_OUTPUT_LOG || output == BRISK_OUTPUT_PTX;
    return bytes;
}

static NvrtcResult get_size(void *handle, BriskOutput output, size_t *size, const char *function) {
    NvrtcResult (*original)(void *, size_t *) = original_handle(handle) ? original_function(function) : NULL;
    if (original) return original(original_handle(handle), size);
    if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!size) return NVRTC_ERROR_INVALID_INPUT;
    *size = find_output(own_program(handle), output).size;
    return NVRTC_SUCCESS;
}

static NvrtcResult get_bytes(void *handle, BriskOutput output, char *copy, const char *function) {
    NvrtcResult (*original)(void *, char *) = original_handle(handle) ? original_function(function) : NULL;
    if (original) return original(original_handle(handle), copy);
    if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!copy) return NVRTC_ERROR_INVALID_INPUT;
    BriskBytes bytes = find_output(own_program(handle), output);
    memcpy(copy, bytes.data, bytes.size);
    return NVRTC_SUCCESS;
}

#define GETTERS(function, output)                                                                                      \
    BRISK_API NvrtcResult function##Size(void *handle, size_t *size) {                                                 \
        return get_size(handle, output, size, __func__);                                                               \
    }                                                                                                                  \
    BRISK_API NvrtcResult function(void *handle, char *copy) { return get_bytes(handle, output, copy, __func__); }

GETTERS(nvrtcGetProgramLog, BRISK_OUTPUT_LOG)
GETTERS(nvrtcGetPTX, BRISK_OUTPUT_PTX)
GETTERS(nvrtcGetCUBIN, BRISK_OUTPUT_CUBIN)
GETTERS(nvrtcGetLTOIR, BRISK_OUTPUT_COUNT)
GETTERS(nvrtcGetOptiXIR, BRISK_OUTPUT_COUNT)
#if NVRTC_MAJOR == 12
GETTERS(nvrtcGetNVVM, BRISK_OUTPUT_COUNT)
#else
GETTERS(nvrtcGetTileIR, BRISK_OUTPUT_COUNT)

// Later releases of NVRTC 13 carry the toolkit's headers.
BRISK_API NvrtcResult nvrtcGetBundledHeadersInfo(void *information, const char **log) {
    return ORIGINAL(nvrtcGetBundledHeadersInfo, information, log);
}

BRISK_API NvrtcResult nvrtcInstallBundledHeaders(const char *folder, unsigned flags, const char **log) {
    return ORIGINAL(nvrtcInstallBundledHeaders, folder, flags, log);
}

BRISK_API NvrtcResult nvrtcRemoveBundledHeaders(const char *folder, const char **log) {
    return ORIGINAL(nvrtcRemoveBundledHeaders, folder, log);
}
#endif

// Brisk makes no precompiled headers, so the size of their heap is only remembered.
static atomic_size_t heap_size = 256 << 20;

BRISK_API NvrtcResult nvrtcGetPCHHeapSize(size_t *size) {
    if (!size) return NVRTC_ERROR_INVALID_INPUT;
    *size = heap_size;
    return NVRTC_SUCCESS;
}

BRISK_API NvrtcResult nvrtcSetPCHHeapSize(size_t size) {
    heap_size = bits_align_up(size, 4096);
    return NVRTC_SUCCESS;
}

BRISK_API NvrtcResult nvrtcGetPCHCreateStatus(void *handle) {
    if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
    if (original_handle(handle)) return ORIGINAL(nvrtcGetPCHCreateStatus, original_handle(handle));
    return NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED;
}

BRISK_API NvrtcResult nvrtcGetPCHHeapSizeRequired(void *handle, size_t *size) {
    return get_size(handle, BRISK_OUTPUT_COUNT, size, __func__);
}
