// RUN: briskcc -arch=sm_90 -ptx -w --explain %s -o %t.ptx | FileCheck %s --check-prefixes=CHECK,ESTIMATED
// RUN: briskcc -arch=sm_90 -cubin -w --backend=native --explain %s -o %t.cubin | FileCheck %s --check-prefixes=CHECK,BUILT
// RUN: briskcc -arch=sm_90 -ptx -G --explain %s -o %t.ptx | FileCheck %s --check-prefix=DEBUG

// Explaining changes no code.
// RUN: briskcc -arch=sm_90 -ptx -w --explain %s -o %t.ptx > %t.txt
// RUN: briskcc -arch=sm_90 -ptx -w %s -o %t.plain.ptx
// RUN: diff %t.ptx %t.plain.ptx

// RUN: echo '__device__ int lonely;' > %t.cu
// RUN: briskcc -ptx --explain %t.cu -o %t.ptx | FileCheck %s --check-prefix=EMPTY
// EMPTY: There are no kernels to explain.

template <int Depth> __device__ __forceinline__ unsigned stir(unsigned x) {
    if constexpr (Depth == 0) return x * x + (x >> 7);
    else return stir<Depth - 1>(stir<Depth - 1>(x));
}

// CHECK: text.cu:[[#@LINE+5]]: kernel 'big' for sm_90
// CHECK-NEXT: code: about {{[0-9]+,[0-9]+}} instructions, which overflows the instruction cache
// ESTIMATED-NEXT: registers: about
// BUILT-NEXT: registers: {{[0-9]+$}}
// CHECK-NEXT: memory: 0 bytes local, 0 bytes shared
__global__ void big(unsigned *data) {
    // CHECK: Instructions added by calls and loops:
    // CHECK-NEXT: {{99|100}}% {{.*}}text.cu:[[#@LINE+3]]: loop, unrolled 4 times
    // CHECK-NEXT: change: unroll it less
#pragma unroll 4
    for (int i = 0; i < 4; i++)
        // CHECK-NEXT: 99% {{.*}}text.cu:[[#@LINE+2]]: 'stir<10>', inlined 4 times
        // CHECK-NEXT: change: mark the function __noinline__
        data[i] = stir<10>(data[i]);
    // A recursive template counts once, however deeply it nests.
    // CHECK-NEXT: 99% {{.*}}text.cu:16: 'stir<9>' with other instances, inlined 8,184 times
}

__device__ int depth(const int *tree, int at) { return at < 0 ? 0 : 1 + max(depth(tree, tree[at]), depth(tree, tree[at + 1])); }
__device__ __noinline__ void fill(int *into, int count) { while (count--) into[count] = count; }

// CHECK-LABEL: kernel 'stuck'
// CHECK: memory: {{[0-9]+}} bytes local, 40,000 bytes shared
// CHECK-NEXT: occupancy: {{(about )?}}31% with blocks of 128 threads, limited by shared memory
// CHECK-NEXT: change: with at most 37,888 bytes of shared memory, one more block would fit
// CHECK: Functions that it calls:
// CHECK-DAG: text.cu:37: 'depth'
// CHECK-DAG: text.cu:38: 'fill'
// CHECK: Objects in local memory:
__global__ void __launch_bounds__(128) stuck(int *data, int count) {
    __shared__ int tile[10000];
    // CHECK-NEXT: text.cu:[[#@LINE+5]]: 'counts' takes 400 bytes
    // CHECK-NEXT: why: at {{.*}}text.cu:[[#@LINE+5]], it is indexed by a value known only at run time
    // CHECK-NEXT: change: make the index a constant
    // DEBUG: text.cu:[[#@LINE+2]]: 'counts' takes 400 bytes
    // DEBUG: why: optimization is off
    int counts[100] = {};
    counts[data[0]]++;
    // CHECK-NEXT: text.cu:[[#@LINE+2]]: 'lent' takes 32 bytes
    // CHECK-NEXT: why: at {{.*}}text.cu:[[#@LINE+2]], its address is passed to 'fill', which is not inlined
    int lent[8];
    fill(lent, count);
    // CHECK: Calls not inlined:
    // CHECK: text.cu:[[#@LINE+2]]: 'depth' ({{[0-9]+}} instructions) stays a call
    // CHECK: why: it is recursive
    tile[threadIdx.x] = counts[5] + lent[3] + depth(data, 0);
    __syncthreads();
    // CHECK: Loops not unrolled:
    // CHECK-NEXT: text.cu:[[#@LINE+3]]: the loop is not unrolled as asked
    // CHECK-NEXT: why: its trip count is not a constant
#pragma unroll
    for (int i = 0; i < count; i++) data[i] = tile[i];
}

// Where the trips of an inner loop vary, the most are counted, and only once.
// CHECK-LABEL: kernel 'triangle'
// CHECK: text.cu:[[#@LINE+7]]: 'mix', inlined 16 times
// BUILT: 'built-in udiv'
__device__ unsigned mix(unsigned x, unsigned y) { return x * y + (x >> 3); }
__global__ void triangle(unsigned long *data) {
    unsigned x = data[0], y = data[1];
    for (int i = 0; i < 4; i++)
        for (int j = 0; j <= i; j++)
            x = mix(x, y);
    data[2] /= data[x];
}
