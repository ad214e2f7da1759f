// sm_1x gets the math functions and the operations on bits, although it has no instructions for many of their steps.
// Before sm_13, a function on doubles is its twin on floats.
// DEFINE: %{arch} =
// DEFINE: %{check} = briskcc -ptx -w --verify-ir -arch=%{arch} %s -o %t.ptx && \
// DEFINE:   %if ptxas %{ ptxas -arch=sm_90 %t.ptx -o %t.cubin && %} not grep -E 'popc|clz|brev|prmt' %t.ptx && \
// DEFINE:   brisk-run %t.ptx --out=s32:12:1000003,2309737967,19088743,48151 | FileCheck %s
// REDEFINE: %{arch} = sm_13
// RUN: %{check}
// RUN: %if ptxas %{ briskcc -ptx -arch=sm_20 %s -o %t.ptx && ptxas -arch=sm_90 %t.ptx -o %t.cubin %}
// REDEFINE: %{arch} = sm_10
// RUN: %{check}
// RUN: not grep -E '(mul|add|fma)[a-z.]*\.f64' %t.ptx
// CHECK: {{^}}479 -878 19 1 20 12 -139209327 7 -16724735 7 333 -1000{{$}}

extern "C" __global__ void test(int *data) {
    double angle = data[0], sine, cosine, whole;
    unsigned a = data[1], b = data[2], permuted;
    unsigned long long both = (unsigned long long)b << 32 | a;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(permuted) : "r"(a), "r"(b), "r"(data[3]));
    sincos(angle, &sine, &cosine);
    data[0] = lrint(1000 * sin(angle));
    data[1] = lrint(1000 * cosine);
    data[2] = ilogb(angle);
    data[3] = round(sine + 0.1);
    data[4] = __popc(a);
    data[5] = __popcll(both) - __popc(a);
    data[6] = __brev(a);
    data[7] = __clzll(both);
    data[8] = permuted;
    data[9] = __clz(b);
    data[10] = lrint(1000 * modf(angle / 300000.9, &whole));
    data[11] = lrint(-1000 * exp(whole - 3) * rsqrt(whole - 2) + log(whole - 2));
}
