// The generators of curand_kernel.h. The expected numbers come from nvcc's build.
// REQUIRES: curand
// RUN: brisk-run -I%cuda/include -I%cuda/include/cccl %s | %same %S/Inputs/random.expected
#include <cuComplex.h>
#include <curand_kernel.h>

template <class State> __device__ void draw() {
    State state;
    curand_init(1234, 5, 6, &state);
    printf("%u\n", curand(&state));
    printf("%.6e\n", curand_uniform(&state));
    printf("%.6e\n", curand_normal_double(&state));
    printf("%u\n", curand_poisson(&state, 20.0));
}

__global__ void test() {
    draw<curandStateXORWOW_t>();
    draw<curandStatePhilox4_32_10_t>();
    draw<curandStateMRG32k3a_t>();
    cuDoubleComplex quotient = cuCdiv(make_cuDoubleComplex(threadIdx.x + 1, 2), make_cuDoubleComplex(3, 4));
    printf("%.6e %.6e\n", cuCreal(quotient), cuCabs(quotient));
}
