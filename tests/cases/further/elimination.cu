// Arrays: an 8 x 8 system solved by elimination with row exchanges, through helpers and with no pragma.
constexpr int N = 8;

__device__ void exchange_if(bool needed, float *a, float *b) {
    for (int k = 0; k <= N; k++) {
        float first = a[k], second = b[k];
        a[k] = needed ? second : first;
        b[k] = needed ? first : second;
    }
}

__device__ void solve(float (*rows)[N + 1], float *x) {
    for (int pivot = 0; pivot < N; pivot++)
        for (int row = pivot + 1; row < N; row++) {
            exchange_if(fabsf(rows[row][pivot]) > fabsf(rows[pivot][pivot]), rows[pivot], rows[row]);
            float factor = __fdividef(rows[row][pivot], rows[pivot][pivot]);
            for (int k = pivot; k <= N; k++) rows[row][k] -= factor * rows[pivot][k];
        }
    for (int row = N - 1; row >= 0; row--) {
        x[row] = rows[row][N];
        for (int k = row + 1; k < N; k++) x[row] -= rows[row][k] * x[k];
        x[row] /= rows[row][row];
    }
}

extern "C" __global__ void elimination(float *out, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float rows[N][N + 1], x[N], sum = 0;
    for (int row = 0; row < N; row++)
        for (int k = 0; k <= N; k++) rows[row][k] = in[i + row * (N + 1) + k] + (k == (row + 3) % N ? 9 : 0);
    solve(rows, x);
    for (float value : x) sum += value;
    out[i] = sum;
}

#ifndef __CUDACC_RTC__
#include "../case.h"
int main(int argc, char **) {
    int n = argc > 1 ? 1 << 21 : 64;
    float *in = random_array<float>(n + 4096), *out = random_array<float>(n);
    return run_case(argc > 1, "out", out, n, [=] { elimination<<<n / 64, 64>>>(out, in); });
}
#endif
