// Records how long each kernel of any CUDA program runs, with CUPTI. The driver loads this library when
// CUDA_INJECTION64_PATH names it, and it writes a line "nanoseconds name" for each launch to the file KERNEL_TIMES.
#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_SIZE = 1 << 20 };

static FILE *output;

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *record_limit) {
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *record_limit = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    (void)context, (void)stream, (void)size;
    for (CUpti_Activity *record = NULL; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
        const CUpti_ActivityKernel10 *kernel = (CUpti_ActivityKernel10 *)record;
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->end > kernel->start)
            fprintf(output, "%llu %s\n", (unsigned long long)(kernel->end - kernel->start), kernel->name);
    }
    free(buffer);
}

static void flush_records(void) { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }

int InitializeInjection(void) {
    const char *path = getenv("KERNEL_TIMES");
    output = path ? fopen(path, "a") : NULL;
    return output && !atexit(flush_records) &&
           cuptiActivityRegisterCallbacks(give_buffer, take_buffer) == CUPTI_SUCCESS &&
           cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS;
}
