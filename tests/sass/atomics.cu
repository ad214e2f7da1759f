// Atomics on one address are done once for a warp, and give what the lanes would have got one after another.
// DEFINE: %{kernels} = reductions tickets wide_tickets mixed_trips histogram shared_floats
// RUN: %python %S/Inputs/agree.py %s %{kernels}
// RUN: %if gpu %{ %python %S/Inputs/agree.py --gpu %s %{kernels} %}
// RUN: %if nvdisasm %{ briskcc -arch=sm_90 -cubin %s -o %t.cubin && nvdisasm -c %t.cubin | FileCheck %s %}

// CHECK-DAG: REDUX.MIN.S32
// CHECK-DAG: @{{!?P[0-6]}} REDG.E.MIN.S32
extern "C" __global__ void reductions(unsigned *out) {
    __shared__ unsigned sum;
    unsigned t = threadIdx.x, x = t * 0x9e3779b9u;
    if (t == 0) sum = 0, out[3] = out[5] = ~0u;
    __syncthreads();
    if (t % 3) {
        atomicAdd(out, x), atomicAdd(out + 1, 7), atomicSub(out + 2, 1);
        atomicAnd(out + 3, x | 0xff00ff0f), atomicOr(out + 4, x & 0x10101), atomicMin(out + 5, x);
        atomicMax(out + 6, x), atomicXor(out + 7, x), atomicAdd(&sum, x);
        atomicMin((int *)out + 8, (int)x), atomicMax((int *)out + 9, (int)x);
    }
    __syncthreads();
    out[64 + t] = sum;
}

// Each ticket is drawn once, whichever lane draws it.
// CHECK-DAG: @{{!?P[0-6]}} ATOMG.E.ADD.STRONG
extern "C" __global__ void tickets(unsigned *out) {
    for (unsigned i = 0; i < threadIdx.x % 4; i++) {
        unsigned ticket = atomicAdd(out, 2);
        atomicAdd(out + 1 + ticket / 2, ticket + 1);
    }
}

extern "C" __global__ void wide_tickets(unsigned *out) {
    auto *counter = (unsigned long long *)out;
    if (threadIdx.x == 0) *counter = 0xffffffe0;
    __syncthreads();
    if (threadIdx.x % 5) {
        unsigned long long ticket = atomicAdd(counter, 3);
        atomicAdd(out + 2 + (ticket - 0xffffffe0) / 3, 1 + (ticket >> 32));
    }
}

// The address follows the loop's counter, and the lanes that meet at the __syncwarp are on different trips.
extern "C" __global__ void mixed_trips(unsigned *out) {
#pragma unroll 1
    for (unsigned i = 0; i < 4 + out[255]; i++) {
        if (i != threadIdx.x % 4) continue;
        __syncwarp();
        atomicMax(out + i, threadIdx.x);
        unsigned ticket = atomicAdd(out + 4 + i, 1);
        atomicAdd(out + 8 + 16 * i + ticket, 1);
    }
}

// CHECK-DAG: ATOMS.POPC.INC.32 RZ, [R{{[0-9]+}}+URZ+0x400]
extern "C" __global__ void histogram(unsigned *out) {
    __shared__ unsigned bins[64];
    bins[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x % 7) atomicAdd(&bins[threadIdx.x * threadIdx.x % 37], 1);
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

// CHECK-DAG: ATOMS.CAST.SPIN R
// CHECK-DAG: ATOMS.CAST.SPIN.64 R
extern "C" __global__ void shared_floats(unsigned *out) {
    __shared__ float floats[64];
    __shared__ double doubles[64];
    __shared__ unsigned long long greatest[64];
    unsigned t = threadIdx.x;
    floats[t] = doubles[t] = greatest[t] = 1;
    __syncthreads();
    for (unsigned i = 0; i < t % 3; i++) {
        atomicAdd(&floats[t % 5 * 8], t), atomicAdd(&floats[1], 2), atomicAdd(&doubles[t % 3], t * 4);
        atomicMax(&greatest[t & 1], t * 0x100000001ull);
    }
    __syncthreads();
    out[t] = floats[t], out[64 + t] = doubles[t], out[128 + t] = greatest[t] >> 30;
}
