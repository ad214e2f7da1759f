// Lanes in different arms of a branch work together as they do in one, and code with no such arms pays nothing.
// RUN: %python %S/Inputs/agree.py %s shuffles votes reductions barriers callee three_ways regions
// RUN: %if gpu %{ %python %S/Inputs/agree.py --gpu %s shuffles votes reductions barriers callee three_ways regions %}
// RUN: briskcc -arch=sm_90 -cubin -DPLAIN %s -o %t.cubin
// RUN: %if nvdisasm %{ nvdisasm %t.cubin | FileCheck %s --implicit-check-not=CALL.REL %}
// CHECK: SHFL
// RUN: briskcc -arch=sm_90 -cubin -DREGIONS %s -o %t.cubin
// RUN: %if nvdisasm %{ nvdisasm %t.cubin | FileCheck %s --check-prefix=REGIONS --implicit-check-not=CALL.REL %}
// REGIONS-COUNT-4: CALL.REL

#ifndef PLAIN
// Odd lanes stay one shuffle ahead as far as the barrier. The shuffles after it have no rivals.
extern "C" __global__ void regions(unsigned *out) {
    unsigned t = threadIdx.x, x = t * t;
    if (t & 1) x += __shfl_xor_sync(~0u, x, 1);
    x += __shfl_xor_sync(~0u, x, 3);
    x += __shfl_xor_sync(~0u, x * 5, 5);
    if (!(t & 1)) x += __shfl_xor_sync(~0u, x, 7);
    __syncthreads();
    x += __shfl_xor_sync(~0u, x, 2);
    out[t] = x + __shfl_xor_sync(~0u, x, 4);
}
#endif

#ifdef PLAIN
extern "C" __global__ void one_after_another(unsigned *out, unsigned count, bool flag) {
    unsigned t = threadIdx.x;
    if (t >= count) return;
    out[t] = flag ? __shfl_up_sync(~0u, t, 1) : __shfl_down_sync(~0u, t, 1);
    if (t < 32) out[t] += __shfl_xor_sync(~0u, out[t], 1);
    __syncthreads();
    if (t < 64) out[t] += __shfl_xor_sync(~0u, out[t], 2);
}
#elif !defined REGIONS
extern "C" __global__ void shuffles(unsigned *out) {
    unsigned t = threadIdx.x, got;
    if (t % 3) {
        out[t] = __shfl_xor_sync(~0u, t * 5, 1);
        asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0, -1; @!p mov.b32 %0, 99; }" : "=r"(got) : "r"(t));
        out[64 + t] = got;
    } else {
        out[128 + t] = __shfl_xor_sync(~0u, t + 100, 2);
        out[192 + t] = __shfl_up_sync(~0u, t * t, 1);
    }
}

extern "C" __global__ void votes(unsigned *out) {
    unsigned t = threadIdx.x, half = t & 16 ? 0xffff0000 : 0xffff;
    if (t & 1) {
        out[t] = __ballot_sync(half, t % 5);
        out[64 + t] = __all_sync(half, t != 7) + 2;
    } else {
        out[128 + t] = ~__ballot_sync(half, t % 7);
        out[192 + t] = __all_sync(half, t != 40) * 7;
    }
}

extern "C" __global__ void reductions(unsigned *out) {
    unsigned t = threadIdx.x;
    if (t % 5 > 1) {
        out[t] = __reduce_add_sync(~0u, t);
        out[64 + t] = __match_any_sync(~0u, t % 3);
    } else {
        out[128 + t] = __reduce_add_sync(~0u, t * 1000) + t;
        out[192 + t] = ~__match_any_sync(~0u, t % 4);
    }
}

extern "C" __global__ void barriers(unsigned *out) {
    unsigned t = threadIdx.x;
    if (t & 2) {
        out[t] = t + 1;
        __syncwarp();
        out[64 + t] = out[t ^ 2];
        asm volatile("barrier.sync 1;" ::: "memory");
        out[128 + t] = out[t ^ 34] * 5;
    } else {
        out[t] = t * t;
        __syncwarp();
        out[64 + t] = out[t ^ 3] * 3;
        asm volatile("barrier.sync 1;" ::: "memory");
        out[192 + t] = out[t ^ 35];
    }
}

__device__ __noinline__ unsigned from_next(unsigned value) { return __shfl_down_sync(~0u, value, 1) * 3; }

extern "C" __global__ void callee(unsigned *out) {
    unsigned t = threadIdx.x;
    if (t & 1) {
        out[t] = from_next(t);
        return;
    }
    out[64 + t] = __shfl_down_sync(~0u, t + 7, 3);
}

extern "C" __global__ void three_ways(unsigned *out) {
    unsigned t = threadIdx.x, sum = t;
    for (unsigned i = 0; i < 5 + out[255]; i++) {
        switch ((t + i) % 3) {
        case 0: sum += __shfl_sync(~0u, sum, i); break;
        case 1: sum ^= __shfl_sync(~0u, sum * 3, t + 1); break;
        default: sum *= __shfl_sync(~0u, sum | 1, 5) | 1;
        }
    }
    out[t] = sum;
}
#endif
