// What a cubin asks of its loader: parameters, variables of each space, a stack, barriers and the system's functions.
// With an argument, only that step runs, so that one fault on a GPU does not hide the next.
// RUN: %emulate --backend=native %s | FileCheck %s
// RUN: %if gpu %{ briskcc -arch=sm_90 --backend=native -o %t.exe -run %s | FileCheck %s %}
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Mixed {
    char small;
    double real;
    short words[3];
};

__device__ int zeroed[4], filled[4] = {5, 6, 7, 8};
__device__ int *pointer = &filled[2];
__managed__ int counted = 30, unset;
__constant__ int table[4] = {10, 20, 30, 40};

__global__ void store(int *out) { out[threadIdx.x] = threadIdx.x; }

__global__ void parameters(int *out, char c, Mixed m, long long wide) {
    out[threadIdx.x] = c + m.small + int(m.real) + m.words[threadIdx.x % 3] + int(wide >> 32);
}

struct Large {
    int words[7000];
};

__global__ void large(int *out, Large large, int last) { out[threadIdx.x] = large.words[threadIdx.x * 111] + last; }
__global__ void managed(int *out) { out[threadIdx.x] = counted + threadIdx.x, unset = 9; }

__global__ void variables(int *out) { out[threadIdx.x] = zeroed[threadIdx.x % 4] + filled[threadIdx.x % 4] + *pointer; }
__global__ void constants(int *out) { out[threadIdx.x] = table[threadIdx.x % 4] + table[1]; }

__global__ void shared(int *out) {
    __shared__ int fixed[64];
    extern __shared__ int dynamic[];
    fixed[threadIdx.x] = threadIdx.x;
    dynamic[threadIdx.x] = 100 * threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = fixed[63 - threadIdx.x] + dynamic[threadIdx.x ^ 32];
}

__global__ void local(int *out) {
    volatile int values[100];
    for (int i = 0; i < 100; i++) values[i] = i * i;
    out[threadIdx.x] = values[threadIdx.x + 30];
}

__device__ __noinline__ int read(const int *place) { return *place; }

__global__ void generic(int *out) {
    __shared__ int common;
    int own = 1000 * threadIdx.x;
    common = 7;
    __syncthreads();
    const int *volatile places[] = {&common, &own, &filled[1], &table[3]};
    out[threadIdx.x] = read(places[threadIdx.x % 4]);
}

__global__ void print(int *out) {
    int kept = threadIdx.x * 3 + out[0];
    if (threadIdx.x == 5) printf("%s %d %.2f\n", "lane", kept, 0.25 * kept);
    assert(kept >= 0);
    __syncthreads();
    out[threadIdx.x] = kept;
}

__global__ void heap(int *out) {
    volatile int *block = (int *)malloc(16);
    block[3] = 2 * threadIdx.x;
    out[threadIdx.x] = block[3];
    free((void *)block);
}

int main(int count, char **arguments) {
    int *out, got[64];
    cudaMalloc(&out, sizeof(got));
    auto step = [&](const char *name, auto launch) {
        if (count > 1 && strcmp(arguments[1], name)) return;
        cudaMemset(out, 0, sizeof(got));
        launch();
        cudaError_t launched = cudaGetLastError(), ran = cudaMemcpy(got, out, sizeof(got), cudaMemcpyDeviceToHost);
        printf("%s: status %d %d, %d %d %d %d\n", name, launched, ran, got[0], got[1], got[2], got[63]);
    };
    // CHECK: store: status 0 0, 0 1 2 63
    step("store", [&] { store<<<1, 64>>>(out); });
    // CHECK: parameters: status 0 0, 114 214 314 114
    step("parameters", [&] { parameters<<<1, 64>>>(out, -2, Mixed{3, 4.5, {100, 200, 300}}, 9LL << 32); });
    // CHECK: large: status 0 0, 5 116 227 6998
    step("large", [&] {
        static Large value;
        for (int i = 0; i < 7000; i++) value.words[i] = i;
        large<<<1, 64>>>(out, value, 5);
    });
    // CHECK: managed: status 0 0, 40 41 42 103
    step("managed", [&] {
        counted++;
        managed<<<1, 64>>>(out);
        cudaDeviceSynchronize();
        counted += unset;
        managed<<<1, 64>>>(out);
    });
    // CHECK: variables: status 0 0, 12 13 14 15
    step("variables", [&] { variables<<<1, 64>>>(out); });
    // CHECK: constants: status 0 0, 30 40 50 60
    step("constants", [&] { constants<<<1, 64>>>(out); });
    // CHECK: symbols: status 0 0, 13 15 17 19
    step("symbols", [&] {
        const int values[] = {1, 2, 3, 4};
        cudaMemcpyToSymbol(zeroed, values, sizeof(values));
        variables<<<1, 64>>>(out);
    });
    // CHECK: shared: status 0 0, 3263 3362 3461 3100
    step("shared", [&] { shared<<<1, 64, 256>>>(out); });
    // CHECK: local: status 0 0, 900 961 1024 8649
    step("local", [&] { local<<<1, 64>>>(out); });
    // CHECK: generic: status 0 0, 7 1000 6 40
    step("generic", [&] { generic<<<1, 64>>>(out); });
    // CHECK: lane 15 3.75
    // CHECK: print: status 0 0, 0 3 6 189
    step("print", [&] { print<<<1, 64>>>(out); });
    // CHECK: heap: status 0 0, 0 2 4 126
    step("heap", [&] { heap<<<1, 64>>>(out); });
}
