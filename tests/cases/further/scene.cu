// Inlining: a scene built from templates and lambdas, whose distance function is sampled seven times.
struct Point { float x, y, z; };

template <class Shape> __device__ auto moved(Shape shape, Point by) {
    return [=](Point p) { return shape(Point{p.x - by.x, p.y - by.y, p.z - by.z}); };
}

template <class A, class B> __device__ auto blended(A a, B b) {
    return [=](Point p) {
        float near = a(p), far = b(p), mix = fmaxf(0.3f - fabsf(near - far), 0);
        return fminf(near, far) - mix * mix;
    };
}

template <int Depth> __device__ auto cluster(float size) {
    if constexpr (Depth == 0)
        return [=](Point p) { return fmaxf(fabsf(p.x), fabsf(p.y)) * 0.5f + p.z * p.z * 0.25f - size; };
    else
        return blended(moved(cluster<Depth - 1>(size * 0.75f), {size, 0, Depth * 0.125f}),
                       moved(cluster<Depth - 1>(size * 0.5f), {0, -size, 0.25f}));
}

extern "C" __global__ void scene(float *out, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    auto distance = cluster<7>(1.0f);
    float x = in[i], y = in[i + 1], z = in[i + 2], step = 0.5f;
    out[i] = fabsf(distance({x, y, z})) + fabsf(distance({x + step, y, z})) + fabsf(distance({x - step, y, z})) +
             fabsf(distance({x, y + step, z})) + fabsf(distance({x, y - step, z})) +
             fabsf(distance({x, y, z + step})) + fabsf(distance({x, y, z - step}));
}

#ifndef __CUDACC_RTC__
#include "../case.h"
int main(int argc, char **) {
    int n = argc > 1 ? 1 << 20 : 64;
    float *in = random_array<float>(n + 4096), *out = random_array<float>(n);
    return run_case(argc > 1, "out", out, n, [=] { scene<<<n / 64, 64>>>(out, in); });
}
#endif
