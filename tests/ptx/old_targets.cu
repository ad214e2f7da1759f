// The targets from sm_10 to sm_37 get PTX of their own version, which today's ptxas accepts and which runs right.
// DEFINE: %{arch} =
// DEFINE: %{version} =
// DEFINE: %{check} = briskcc -ptx -w --verify-ir -arch=%{arch} %s -o %t.ptx && \
// DEFINE:   grep -x '.version %{version}' %t.ptx && grep '^.target %{arch}' %t.ptx && \
// DEFINE:   %if ptxas %{ ptxas -arch=sm_90 %t.ptx -o %t.cubin && %} \
// DEFINE:   brisk-run %t.ptx --block=4 --out=f32:4:1,2,3,4 --arg=s32:3 | FileCheck %s
// REDEFINE: %{arch} = sm_10
// REDEFINE: %{version} = 1.4
// RUN: %{check}
// RUN: not grep -E 'cvta|call|\.func|(mul|add|fma)[a-z.]*\.f64' %t.ptx
// REDEFINE: %{arch} = sm_13
// RUN: %{check}
// REDEFINE: %{arch} = sm_20
// REDEFINE: %{version} = 5.0
// RUN: %{check}
// RUN: grep call %t.ptx
// REDEFINE: %{arch} = sm_30
// REDEFINE: %{version} = 6.5
// RUN: %{check}
// REDEFINE: %{arch} = sm_37
// REDEFINE: %{version} = 7.8
// RUN: %{check}
// CHECK: {{^}}1016 2012 3008 4004

// RUN: briskcc -ptx -arch=sm_12 %s -o %t.ptx 2>&1 | FileCheck %s --check-prefixes=NO-STACK,NO-DOUBLE
// RUN: briskcc -ptx -arch=sm_13 %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=NO-STACK --implicit-check-not=demoting
// NO-STACK-DAG: warning: 'sum{{.*}}' is inlined despite __noinline__: sm_1{{.}} has no stack
// NO-DOUBLE-DAG: warning: double is not supported before sm_13; demoting to float

__constant__ float weights[4] = {1, 1, 1, 1};

// Takes pointers into each space.
__device__ __noinline__ float sum(const float *values, int count) {
    float total = 0;
    for (int i = 0; i < count; i++) total += values[i];
    return total;
}

extern "C" __global__ void __launch_bounds__(64, 2) test(float *data, int count) {
    __shared__ float reversed[4];
    float own[40];
    unsigned me = threadIdx.x;
    reversed[3 - me] = data[me];
    __syncthreads();
    for (int i = 0; i < count; i++) own[i] = reversed[me];
    float root = sqrtf(data[me] * data[me]) * expf(logf(data[me])) / data[me];
    unsigned turned = me << count | me >> (32 - count);
    double scaled = rintf(root) * 1000.1 + sum(own, count) + sum(reversed + me, count - 2) * sum(weights, count) / 3;
    data[me] = floorf(scaled + 0.05) + (turned != 8 * me) + rintf(sinf(3.14159265f * me));
}
