// Unrolling: two nested pragmas ask for 4096 taps of a filter, each with a load and a condition.
extern "C" __global__ void long_filter(float *out, const float *__restrict__ in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0, centre = in[i];
#pragma unroll
    for (int row = 0; row < 64; row++)
#pragma unroll
        for (int column = 0; column < 64; column++) {
            float sample = in[i + row * 64 + column];
            if (sample > centre) sum += sample * (1 + (row ^ column) % 5);
        }
    out[i] = sum;
}

#ifndef __CUDACC_RTC__
#include "../case.h"
int main(int argc, char **) {
    int n = argc > 1 ? 1 << 19 : 64;
    float *in = random_array<float>(n + 4096), *out = random_array<float>(n);
    return run_case(argc > 1, "out", out, n, [=] { long_filter<<<n / 64, 64>>>(out, in); });
}
#endif
