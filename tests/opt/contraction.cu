// A product is fused only if all its uses are sums, as under nvcc; otherwise the bits would differ from its build's.
// RUN: %ptx | FileCheck %s

// CHECK-LABEL: .entry also_stored
// CHECK-NOT: fma
extern "C" __global__ void also_stored(float *out, float a, float b, float c) {
    out[0] = c - a * b;
    out[5] = a * b;
}

// CHECK-LABEL: .entry two_sums
// CHECK-NOT: mul.f32
// CHECK-COUNT-2: fma.rn.f32
extern "C" __global__ void two_sums(float *out, float a, float b, float c, float d) {
    out[0] = a * b + c;
    out[5] = d - a * b;
}

// CHECK-LABEL: .entry butterfly
// CHECK: mul.f32
// CHECK-NOT: mul.f32
// CHECK-COUNT-2: fma.rn.f32
extern "C" __global__ void butterfly(float *out, float a, float b, float c, float d) {
    out[0] = a * b + c * d;
    out[5] = a * b - c * d;
}

// RUN: briskcc --use_fast_math -ptx %s -o - | FileCheck %s --check-prefix=FAST
// FAST-LABEL: inverse_root
// FAST-NOT: div
// FAST: rsqrt.approx.ftz.f32
extern "C" __global__ void inverse_root(float *x) { *x = 1 / sqrtf(*x); }

// FAST-LABEL: inverse_power
// FAST: ex2.approx.ftz.f32
// FAST-NOT: {{div|rcp}}
// FAST: ret
extern "C" __global__ void inverse_power(float *x) { *x = 1 / powf(x[0], x[1]); }
