// The driver itself links the functions on graphs, so they need no -rdc. Any other function must be defined.
// REQUIRES: ptxas
// RUN: briskcc -arch=sm_90 -cubin %s -o %t.cubin && grep -a cudaGraphSetConditional %t.cubin
// RUN: not briskcc -arch=sm_90 -cubin -DOTHER %s -o %t.cubin 2>&1 | FileCheck %s
// CHECK: error: unresolved external function 'cudaGraphOther'

extern "C" __device__ void cudaGraphOther();

__global__ void again(cudaGraphConditionalHandle handle, cudaGraphDeviceNode_t node) {
    cudaGraphSetConditional(handle, 1);
    cudaGraphKernelNodeSetEnabled(node, true);
    cudaGraphLaunch(cudaGetCurrentGraphExec(), cudaStreamGraphTailLaunch);
#ifdef OTHER
    cudaGraphOther();
#endif
}
