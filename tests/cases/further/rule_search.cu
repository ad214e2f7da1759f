// Nested loops: five levels of a search, whose innermost tests 40 conditions that were computed outside them all.
extern "C" __global__ void rule_search(unsigned *out, const unsigned *in, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned score = in[i];
    bool allowed[40];
#pragma unroll
    for (int k = 0; k < 40; k++) allowed[k] = in[i + k + 1] % 5 > 1;
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int a = 0; a < 5; a++)
#pragma unroll
            for (int b = 0; b < 5; b++) {
                if (!allowed[a * 5 + b] && score % 4 == 0) continue;
#pragma unroll
                for (int c = 0; c < 6; c++)
#pragma unroll
                    for (int d = 0; d < 6; d++) {
                        if (allowed[(a + c * 6 + d) % 40] == allowed[(b * 7 + c + d * 3) % 40]) score = score * 5 + d;
                        if (allowed[39 - c] && score >> 29 == d) break;
                    }
            }
    out[i] = score;
}

#ifndef __CUDACC_RTC__
#include "../case.h"
int main(int argc, char **) {
    int n = argc > 1 ? 1 << 19 : 64;
    unsigned *in = random_array<unsigned>(n + 4096), *out = random_array<unsigned>(n);
    return run_case(argc > 1, "out", out, n, [=] { rule_search<<<n / 64, 64>>>(out, in, 3); });
}
#endif
