// Double precision: 128 generated reactions with no loop, each with an exp, a pow and a log10.
#define REACTION(n)                                                                                  \
    rate = (1 + (n) * 0.03) * pow(t, (n) % 7 * 0.25 - 0.6) * exp(-((n) % 11 + 1) * 0.1 / t);          \
    species[(n) % 8] += rate * log10(2 + species[((n) * 3 + 1) % 8]) * 0.01;
#define FOUR(n) REACTION(n) REACTION(n + 1) REACTION(n + 2) REACTION(n + 3)
#define SIXTEEN(n) FOUR(n) FOUR(n + 4) FOUR(n + 8) FOUR(n + 12)
#define SIXTY_FOUR(n) SIXTEEN(n) SIXTEEN(n + 16) SIXTEEN(n + 32) SIXTEEN(n + 48)

extern "C" __global__ void reactions(double *out, const double *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double t = in[i], rate, species[8], sum = 0;
    for (int k = 0; k < 8; k++) species[k] = in[i + k + 1];
    SIXTY_FOUR(0) SIXTY_FOUR(64)
    for (double amount : species) sum += amount;
    out[i] = sum;
}

#ifndef __CUDACC_RTC__
#include "../case.h"
int main(int argc, char **) {
    int n = argc > 1 ? 1 << 19 : 64;
    double *in = random_array<double>(n + 4096), *out = random_array<double>(n);
    return run_case(argc > 1, "out", out, n, [=] { reactions<<<n / 64, 64>>>(out, in); });
}
#endif
