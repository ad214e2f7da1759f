// Streams and events. A stream never has work waiting, so an event is only the time at which it was recorded.
#include "emu/machine.h"
#include "emu/runtime/runtime.h"
#include <stdlib.h>
#include <time.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" // priorities, modes and attributes change no result

// Streams and events join a capture, and may outlive it, so it is never freed.
typedef struct Capture {
    struct Capture *earlier;
    cudaGraph_t graph; // NULL once it has ended
} Capture;

struct CUstream_st {
    unsigned flags;
    Capture *capture;
};

struct CUevent_st {
    bool is_timed, is_recorded;
    struct timespec time;
    Capture *capture;
};

static Capture *captures;
static _Thread_local struct CUstream_st default_stream;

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

static cudaStream_t state_of(cudaStream_t stream) { return is_created(stream) ? stream : &default_stream; }

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return *flags = state_of(stream)->flags, cudaSuccess;
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) { return *priority = 0, cudaSuccess; }

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID name, const cudaStreamAttrValue *value) {
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    RUNTIME_REQUIRE(is_created(stream), cudaErrorInvalidResourceHandle);
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    RUNTIME_REQUIRE(!runtime_captured_graph(stream), cudaErrorStreamCaptureUnsupported);
    return cudaDeviceSynchronize();
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaGraph_t runtime_captured_graph(cudaStream_t stream) {
    const Capture *capture = state_of(stream)->capture;
    return capture ? capture->graph : NULL;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(!runtime_captured_graph(stream), cudaErrorIllegalState);
    Capture *capture = emu_new(1, sizeof *capture);
    capture->earlier = captures;
    state_of(stream)->capture = captures = capture;
    return cudaGraphCreate(&capture->graph, 0);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(*graph = runtime_captured_graph(stream), cudaErrorIllegalState);
    state_of(stream)->capture->graph = NULL;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    *status = runtime_captured_graph(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    return runtime_submit(stream, (Work){cudaGraphNodeTypeHost, .host = {function, data}});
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
    event->capture = state_of(stream)->capture;
    event->is_recorded = true;
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    if (flags & cudaEventRecordExternal)
        return runtime_submit(stream, (Work){cudaGraphNodeTypeEventRecord, .event = event});
    return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    RUNTIME_REQUIRE(event, cudaErrorInvalidResourceHandle);
    return cudaDeviceSynchronize();
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    if (event && event->capture && event->capture->graph) state_of(stream)->capture = event->capture;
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
RUNTIME_ALIAS(cudaStreamGetPriority, _ptsz);
RUNTIME_ALIAS(cudaStreamSetAttribute, _ptsz);
RUNTIME_ALIAS(cudaStreamBeginCapture, _ptsz);
RUNTIME_ALIAS(cudaStreamEndCapture, _ptsz);
RUNTIME_ALIAS(cudaStreamQuery, _ptsz);
RUNTIME_ALIAS(cudaStreamIsCapturing, _ptsz);
RUNTIME_ALIAS(cudaStreamWaitEvent, _ptsz);
RUNTIME_ALIAS(cudaStreamAddCallback, _ptsz);
RUNTIME_ALIAS(cudaLaunchHostFunc, _ptsz);
RUNTIME_ALIAS(cudaEventRecord, _ptsz);
RUNTIME_ALIAS(cudaEventRecordWithFlags, _ptsz);
