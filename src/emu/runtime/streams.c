// Streams and events. A stream never has work waiting, so an event is only the time at which it was recorded.
#include "emu/machine.h"
#include "emu/runtime/runtime.h"
#include <stdlib.h>
#include <time.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" // a stream's identity never matters

struct CUstream_st {
    unsigned flags;
};

struct CUevent_st {
    bool is_timed, is_recorded;
    struct timespec time;
};

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(stream, cudaErrorInvalidValue);
    *stream = emu_new(1, sizeof **stream);
    (*stream)->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = 0;
    return cudaSuccess;
}

static bool is_created(cudaStream_t stream) {
    return stream && stream != cudaStreamLegacy && stream != cudaStreamPerThread;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    *flags = is_created(stream) ? stream->flags : cudaStreamDefault;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    RUNTIME_REQUIRE(is_created(stream), cudaErrorInvalidResourceHandle);
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaDeviceSynchronize(); }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    *status = cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    cudaError_t error = cudaDeviceSynchronize();
    if (!error) function(data);
    return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags) {
    callback(stream, cudaDeviceSynchronize(), data);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(event, cudaErrorInvalidValue);
    *event = emu_new(1, sizeof **event);
    (*event)->is_timed = !(flags & cudaEventDisableTiming);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    RUNTIME_REQUIRE(event, cudaErrorInvalidResourceHandle);
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(event, cudaErrorInvalidResourceHandle);
    event->is_recorded = true;
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    RUNTIME_REQUIRE(event, cudaErrorInvalidResourceHandle);
    return cudaDeviceSynchronize();
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return cudaEventSynchronize(event);
}

static bool has_time(cudaEvent_t event) { return event && event->is_timed && event->is_recorded; }

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(has_time(start) && has_time(end), cudaErrorInvalidResourceHandle);
    *ms = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                  (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return cudaSuccess;
}

RUNTIME_ALIAS(cudaStreamGetFlags, _ptsz);
RUNTIME_ALIAS(cudaStreamSynchronize, _ptsz);
RUNTIME_ALIAS(cudaStreamQuery, _ptsz);
RUNTIME_ALIAS(cudaStreamIsCapturing, _ptsz);
RUNTIME_ALIAS(cudaStreamWaitEvent, _ptsz);
RUNTIME_ALIAS(cudaStreamAddCallback, _ptsz);
RUNTIME_ALIAS(cudaLaunchHostFunc, _ptsz);
RUNTIME_ALIAS(cudaEventRecord, _ptsz);
RUNTIME_ALIAS(cudaEventRecordWithFlags, _ptsz);
