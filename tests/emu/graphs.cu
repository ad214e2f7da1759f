// Graphs, captured and built by hand, and copies in three dimensions. The output is that of nvcc's build on an H100.
// RUN: %emulate %s | diff - %S/Inputs/graphs.expected
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

int *number, *seen;

void print_seen(void *label) { printf("%s %d\n", (const char *)label, *seen); }

cudaGraph_t capture(cudaStream_t stream, int digit) {
    cudaStream_t side;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    cudaStreamCreate(&side);
    cudaEventCreate(&event);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    append<<<1, 1, 0, stream>>>(number, digit);
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(side, event);
    cudaStreamIsCapturing(side, &status);
    append<<<1, 1, 0, side>>>(number, digit + status);
    cudaEventRecord(event, side);
    cudaStreamWaitEvent(stream, event);
    cudaMemcpyAsync(seen, number, sizeof(int), cudaMemcpyDeviceToHost, stream);
    cudaLaunchHostFunc(stream, print_seen, (void *)"captured");
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaEventDestroy(event);
    cudaStreamDestroy(side);
    return graph;
}

void launch(cudaGraphExec_t instance, cudaStream_t stream) {
    cudaGraphLaunch(instance, stream);
    SHOW(cudaStreamSynchronize(stream));
}

void captured(cudaStream_t stream) {
    cudaGraph_t first = capture(stream, 1), second = capture(stream, 7);
    cudaGraphExec_t instance;
    cudaGraphExecUpdateResultInfo info;
    size_t count;
    cudaGraphGetNodes(first, nullptr, &count);
    printf("%zu nodes\n", count);
    cudaGraphInstantiate(&instance, first);
    cudaGraphDestroy(first);
    launch(instance, stream);
    launch(instance, stream);
    SHOW(cudaGraphExecUpdate(instance, second, &info));
    launch(instance, stream);
    cudaGraphDestroy(second);
    cudaGraphExecDestroy(instance);
}

// The nodes are added in the wrong order.
void by_hand(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaGraphNode_t fill, kernel, copy, host;
    int digit = 3;
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams call = {(void *)append, 1, 1, 0, arguments};
    cudaMemsetParams words = {number, 0, 45, 4, 1, 1};
    cudaHostNodeParams report = {print_seen, (void *)"by hand"};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &call);
    cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, seen, number, sizeof(int), cudaMemcpyDeviceToHost);
    cudaGraphAddHostNode(&host, graph, &copy, 1, &report);
    cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &words);
#if CUDART_VERSION >= 13000
    cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1);
#else
    cudaGraphAddDependencies(graph, &fill, &kernel, 1);
#endif
    digit = 9;
    cudaGraphInstantiate(&instance, graph);
    launch(instance, stream);
    SHOW(cudaGraphExecKernelNodeSetParams(instance, kernel, &call));
    launch(instance, stream);
    cudaGraphDestroy(graph);
    cudaGraphExecDestroy(instance);
}

void volumes() {
    char text[] = "abcdefghijklmnopqrstuvwx";
    cudaPitchedPtr device, host = {text, 4, 4, 3};
    cudaMalloc3D(&device, {4, 3, 2});
    cudaMemset3D(device, '.', {4, 3, 2});
    cudaMemcpy3DParms in = {nullptr, {1, 1, 0}, host, nullptr, {0, 0, 1}, device, {3, 2, 1}, cudaMemcpyHostToDevice};
    cudaMemcpy3DParms out = {nullptr, {}, device, nullptr, {}, host, {4, 3, 2}, cudaMemcpyDeviceToHost};
    SHOW(cudaMemcpy3D(&in));
    SHOW(cudaMemcpy3D(&out));
    puts(text);
    in.dstPos.z = 1 << 20;
    SHOW(cudaMemcpy3D(&in));
    cudaFree(device.ptr);
}

int main() {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamCreate(&stream);
    cudaMalloc(&number, sizeof(int));
    cudaMallocHost(&seen, sizeof(int));
    cudaMemset(number, 0, sizeof(int));
    captured(stream);
    by_hand(stream);
    volumes();
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaStreamDestroy(stream);
}
