// Graphs, built node by node or captured from streams. An instance is a copy, and a launch runs its nodes one at a
// time.
#include "emu/runtime/runtime.h"
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" // flags and edge data change no result

typedef struct CUgraphNode_st {
    Work work; // owns the arguments of its kernel, or its graph
    size_t index;
    size_t *needed, needed_count; // the indices of the nodes that come before it
} Node;

struct CUgraph_st {
    Node **nodes;
    size_t count;
};

struct CUgraphExec_st {
    cudaGraph_t graph;
};

// ---- Work

static cudaError_t run_graph(cudaGraph_t graph);

static cudaError_t run(const Work *work) {
    cudaError_t error;
    switch (work->type) {
    case cudaGraphNodeTypeKernel: return runtime_launch(&work->kernel);
    case cudaGraphNodeTypeMemcpy: return runtime_copy(&work->copy);
    case cudaGraphNodeTypeMemset: return runtime_fill(&work->fill);
    case cudaGraphNodeTypeGraph: return run_graph(work->graph);
    case cudaGraphNodeTypeEventRecord: return cudaEventRecord(work->event, NULL);
    case cudaGraphNodeTypeHost:
        if (!(error = cudaDeviceSynchronize())) work->host.fn(work->host.userData);
        return error;
    default: return cudaSuccess;
    }
}

// Nodes are usually added after those that they need, and then one sweep runs them all.
static cudaError_t run_graph(cudaGraph_t graph) {
    bool *is_done = emu_new(graph->count, sizeof *is_done);
    cudaError_t error = cudaSuccess;
    for (size_t left = graph->count, before = 0; left && !error;) {
        if (left == before) error = runtime_fail(cudaErrorInvalidValue); // a cycle
        before = left;
        for (size_t i = 0; i < graph->count && !error; i++) {
            const Node *node = graph->nodes[i];
            bool is_ready = !is_done[i];
            for (size_t j = 0; j < node->needed_count; j++) is_ready &= is_done[node->needed[j]];
            if (is_ready) error = run(&node->work), is_done[i] = true, left--;
        }
    }
    free(is_done);
    return error;
}

// The pointers and the values that they point to share one block.
static cudaError_t keep_arguments(struct cudaKernelNodeParams *launch) {
    RUNTIME_ENTER();
    EmuKernel *kernel;
    cudaError_t error = runtime_find_kernel(launch->func, &kernel);
    if (error) return error;
    RUNTIME_REQUIRE(launch->kernelParams || !kernel->parameter_count, cudaErrorInvalidValue);
    void **kept = emu_new(kernel->parameter_count * sizeof *kept + kernel->parameter_bytes, 1);
    char *values = (char *)(kept + kernel->parameter_count);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        kept[i] = memcpy(values + kernel->parameters[i].offset, launch->kernelParams[i], kernel->parameters[i].size);
    launch->kernelParams = kept;
    return cudaSuccess;
}

static cudaError_t assign(Node *node, Work work) {
    RUNTIME_REQUIRE(node, cudaErrorInvalidValue);
    cudaError_t error = work.type == cudaGraphNodeTypeKernel  ? keep_arguments(&work.kernel)
                        : work.type == cudaGraphNodeTypeGraph ? cudaGraphClone(&work.graph, work.graph)
                                                              : cudaSuccess;
    if (error) return error;
    if (node->work.type == cudaGraphNodeTypeKernel) free((void *)node->work.kernel.kernelParams);
    if (node->work.type == cudaGraphNodeTypeGraph) cudaGraphDestroy(node->work.graph);
    node->work = work;
    return cudaSuccess;
}

// ---- Building

static void add_need(Node *node, size_t index) {
    node->needed = emu_resize(node->needed, ++node->needed_count, sizeof *node->needed);
    node->needed[node->needed_count - 1] = index;
}

static cudaError_t add_node(Node **result, cudaGraph_t graph, Node *const *needed, size_t count, Work work) {
    RUNTIME_ENTER();
    RUNTIME_REQUIRE(result && graph && (needed || !count), cudaErrorInvalidValue);
    Node node = {{cudaGraphNodeTypeEmpty}, graph->count};
    cudaError_t error = assign(&node, work);
    if (error) return error;
    for (size_t i = 0; i < count; i++) add_need(&node, needed[i]->index);
    graph->nodes = (Node **)emu_resize((void *)graph->nodes, ++graph->count, sizeof *graph->nodes);
    *(*result = graph->nodes[node.index] = emu_new(1, sizeof node)) = node;
    return cudaSuccess;
}

// Captured work runs in the order in which it was asked for, which suits every stream and event.
cudaError_t runtime_submit(cudaStream_t stream, Work work) {
    cudaGraph_t graph = runtime_captured_graph(stream);
    return graph ? add_node(&(Node *){0}, graph, NULL, 0, work) : run(&work);
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    RUNTIME_REQUIRE(graph, cudaErrorInvalidValue);
    *graph = emu_new(1, sizeof **graph);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    RUNTIME_REQUIRE(graph, cudaErrorInvalidValue);
    cudaError_t error = cudaGraphCreate(clone, 0);
    for (size_t i = 0; i < graph->count && !error; i++) {
        Node *copy, *node = graph->nodes[i];
        error = add_node(&copy, *clone, NULL, 0, node->work);
        for (size_t j = 0; !error && j < node->needed_count; j++) add_need(copy, node->needed[j]);
    }
    return error;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    RUNTIME_REQUIRE(graph, cudaErrorInvalidValue);
    for (size_t i = 0; i < graph->count; i++) {
        assign(graph->nodes[i], (Work){cudaGraphNodeTypeEmpty});
        free(graph->nodes[i]->needed);
        free(graph->nodes[i]);
    }
    free((void *)graph->nodes);
    free(graph);
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, Node *const *from, Node *const *to,
                                     const cudaGraphEdgeData *edges, size_t count) {
#else
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, Node *const *from, Node *const *to, size_t count) {
#endif
    for (size_t i = 0; i < count; i++) add_need(to[i], from[i]->index);
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, Node **nodes, size_t *count) {
    RUNTIME_REQUIRE(graph && count, cudaErrorInvalidValue);
    for (size_t i = 0; nodes && i < *count; i++) nodes[i] = i < graph->count ? graph->nodes[i] : NULL;
    if (!nodes || *count > graph->count) *count = graph->count;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(Node *node, enum cudaGraphNodeType *type) {
    RUNTIME_REQUIRE(node && type, cudaErrorInvalidValue);
    *type = node->work.type;
    return cudaSuccess;
}

#define NEW_NODE Node **node, cudaGraph_t graph, Node *const *needed, size_t count

cudaError_t cudaGraphAddEmptyNode(NEW_NODE) {
    return add_node(node, graph, needed, count, (Work){cudaGraphNodeTypeEmpty});
}

cudaError_t cudaGraphAddChildGraphNode(NEW_NODE, cudaGraph_t child) {
    return add_node(node, graph, needed, count, (Work){cudaGraphNodeTypeGraph, .graph = child});
}

cudaError_t cudaGraphAddEventRecordNode(NEW_NODE, cudaEvent_t event) {
    return add_node(node, graph, needed, count, (Work){cudaGraphNodeTypeEventRecord, .event = event});
}

cudaError_t cudaGraphAddMemcpyNode1D(NEW_NODE, void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    return add_node(node, graph, needed, count, runtime_linear_copy(to, from, size, kind));
}

// A graph's memory is allocated as its node is added, and stays.
cudaError_t cudaGraphAddMemAllocNode(NEW_NODE, struct cudaMemAllocNodeParams *parameters) {
    cudaError_t error = cudaMalloc(&parameters->dptr, parameters->bytesize);
    return error ? error : add_node(node, graph, needed, count, (Work){cudaGraphNodeTypeMemAlloc});
}

cudaError_t cudaGraphAddMemFreeNode(NEW_NODE, void *pointer) {
    return add_node(node, graph, needed, count, (Work){cudaGraphNodeTypeMemFree});
}

static Node *instance_of(cudaGraphExec_t instance, const Node *node) {
    return instance && node && node->index < instance->graph->count ? instance->graph->nodes[node->index] : NULL;
}

#define NODE_KIND(Kind, Parameters, member)                                                                            \
    cudaError_t cudaGraphAdd##Kind##Node(NEW_NODE, const struct Parameters *parameters) {                              \
        return add_node(node, graph, needed, count, (Work){cudaGraphNodeType##Kind, .member = *parameters});           \
    }                                                                                                                  \
    cudaError_t cudaGraph##Kind##NodeGetParams(Node *node, struct Parameters *parameters) {                            \
        RUNTIME_REQUIRE(node && node->work.type == cudaGraphNodeType##Kind, cudaErrorInvalidValue);                    \
        return *parameters = node->work.member, cudaSuccess;                                                           \
    }                                                                                                                  \
    cudaError_t cudaGraph##Kind##NodeSetParams(Node *node, const struct Parameters *parameters) {                      \
        return assign(node, (Work){cudaGraphNodeType##Kind, .member = *parameters});                                   \
    }                                                                                                                  \
    cudaError_t cudaGraphExec##Kind##NodeSetParams(cudaGraphExec_t instance, Node *node,                               \
                                                   const struct Parameters *parameters) {                              \
        return cudaGraph##Kind##NodeSetParams(instance_of(instance, node), parameters);                                \
    }

NODE_KIND(Kernel, cudaKernelNodeParams, kernel)
NODE_KIND(Memcpy, cudaMemcpy3DParms, copy)
NODE_KIND(Memset, cudaMemsetParams, fill)
NODE_KIND(Host, cudaHostNodeParams, host)

// ---- Instances

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *instance, cudaGraph_t graph, unsigned long long flags) {
    RUNTIME_REQUIRE(instance && graph, cudaErrorInvalidValue);
    *instance = emu_new(1, sizeof **instance);
    return cudaGraphClone(&(*instance)->graph, graph);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *instance, cudaGraph_t graph, unsigned long long flags) {
    return cudaGraphInstantiate(instance, graph, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *info) {
    RUNTIME_REQUIRE(instance && graph && info, cudaErrorInvalidValue);
    bool fits = graph->count == instance->graph->count;
    *info =
        (cudaGraphExecUpdateResultInfo){fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    RUNTIME_REQUIRE(fits, cudaErrorGraphExecUpdateFailure);
    cudaGraphDestroy(instance->graph);
    return cudaGraphClone(&instance->graph, graph);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t instance, cudaStream_t stream) { return cudaSuccess; }

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
    RUNTIME_REQUIRE(instance, cudaErrorInvalidValue);
    return runtime_submit(stream, (Work){cudaGraphNodeTypeGraph, .graph = instance->graph});
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
    RUNTIME_REQUIRE(instance, cudaErrorInvalidValue);
    cudaGraphDestroy(instance->graph);
    free(instance);
    return cudaSuccess;
}

RUNTIME_ALIAS(cudaGraphUpload, _ptsz);
RUNTIME_ALIAS(cudaGraphLaunch, _ptsz);
