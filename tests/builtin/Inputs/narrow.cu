// Every function of the math API on half and bfloat16 (with -DBFLOAT), and the conversions to 8, 6 and 4 bits. They are
// compared with nvcc's build on the same machine.
#include "digest.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#ifdef BFLOAT
using One = __nv_bfloat16;
using Two = __nv_bfloat162;
#define NAME(before, after) before##bfloat16##after
#else
using One = __half;
using Two = __half2;
#define NAME(before, after) before##half##after
#endif

// A number is a rounded float or any 16 bits.
__device__ __forceinline__ One one(float value, unsigned bits) { return bits >> 30 ? One(value) : NAME(__ushort_as_, )(bits); }
#define P one(s.f, s.a)
#define Q one(s.g, s.b)
#define R one(s.h, s.c)

__device__ unsigned long long bits_of(One value) {
    return is_any_nan(value != value) ? 1 : NAME(__, _as_ushort)(value);
}
__device__ unsigned long long bits_of(Two value) { return both(bits_of(value.x), bits_of(value.y)); }

#define ROUNDED(before, after, value) \
    DIGEST(NAME(before, after##_rn)(value)) DIGEST(NAME(before, after##_rz)(value)) \
    DIGEST(NAME(before, after##_ru)(value)) DIGEST(NAME(before, after##_rd)(value))
#define INTEGER(name) ROUNDED(__##name##2, , s.l) ROUNDED(__, 2##name, P)
#define UNARY(name) DIGEST(h##name(P)) DIGEST(h2##name(Two(P, Q)))
#define BINARY(name, suffix) DIGEST(__h##name##suffix(P, Q)) DIGEST(__h##name##2##suffix(Two(P, Q), Two(Q, R)))
#define TERNARY(suffix) DIGEST(__hfma##suffix(P, Q, R)) DIGEST(__hfma2##suffix(Two(P, Q), Two(Q, R), Two(R, P)))
#define ARITHMETIC(name) BINARY(name, ) BINARY(name, _rn) BINARY(name, _sat)
#define TEST(name) BINARY(name, ) DIGEST(__hb##name##2(Two(P, Q), Two(Q, R))) DIGEST(__h##name##2_mask(Two(P, Q), Two(Q, R)))
#define COMPARISON(name) TEST(name) TEST(name##u)

__device__ void conversions() {
    INTEGER(short) INTEGER(ushort) INTEGER(int) INTEGER(uint) INTEGER(ll) INTEGER(ull) ROUNDED(__float2, , s.f)
    DIGEST(NAME(__double2, )(s.x)) DIGEST(NAME(__, 2float)(P)) DIGEST(NAME(__, 2char_rz)(P)) DIGEST(NAME(__, 2uchar_rz)(P))
    DIGEST(NAME(__floats2, 2_rn)(s.f, s.g)) DIGEST(NAME(__float2, 2_rn)(s.f)) DIGEST(One(s.n)) DIGEST((bool)P)
    DIGEST(__low2float(Two(P, Q))) DIGEST(__high2float(Two(P, Q))) DIGEST(__lowhigh2highlow(Two(P, Q)))
    DIGEST(NAME(__lows2, 2)(Two(P, Q), Two(R, P))) DIGEST(NAME(__highs2, 2)(Two(P, Q), Two(R, P)))
}

__device__ void functions() {
    UNARY(trunc) UNARY(ceil) UNARY(floor) UNARY(rint) UNARY(sqrt) UNARY(rsqrt) UNARY(rcp) UNARY(log) UNARY(log2) UNARY(log10)
    UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(tanh) UNARY(tanh_approx) UNARY(cos) UNARY(sin)
    ARITHMETIC(add) ARITHMETIC(sub) ARITHMETIC(mul) BINARY(max, ) BINARY(min, ) BINARY(max, _nan) BINARY(min, _nan)
    TERNARY() TERNARY(_sat) TERNARY(_relu) DIGEST(__hcmadd(Two(P, Q), Two(Q, R), Two(R, P)))
    DIGEST(__hdiv(P, Q)) DIGEST(__h2div(Two(P, Q), Two(Q, R))) DIGEST(__hisinf(P)) DIGEST(__hisnan(P))
    DIGEST(__habs(P)) DIGEST(__habs2(Two(P, Q))) DIGEST(__hneg(P)) DIGEST(__hneg2(Two(P, Q))) DIGEST(__hisnan2(Two(P, Q)))
    COMPARISON(eq) COMPARISON(ne) COMPARISON(lt) COMPARISON(le) COMPARISON(gt) COMPARISON(ge)
}

#define SMALL(format) \
    DIGEST(__nv_##format(s.f).__x) DIGEST(__nv_##format(s.x).__x) DIGEST(__nv_##format(P).__x) DIGEST((float)__nv_##format(s.f))
#define SMALL_PAIR(format) DIGEST(__nv_##format(make_float2(s.f, s.g)).__x) DIGEST(__nv_##format(Two(P, Q)).__x)

__device__ void small_formats() {
    SMALL(fp8_e4m3) SMALL(fp8_e5m2) SMALL(fp8_e8m0) SMALL(fp6_e2m3) SMALL(fp6_e3m2) SMALL(fp4_e2m1)
    SMALL_PAIR(fp8x2_e4m3) SMALL_PAIR(fp8x2_e5m2) SMALL_PAIR(fp6x2_e2m3) SMALL_PAIR(fp4x2_e2m1)
    DIGEST(__nv_cvt_float_to_fp8(s.f, __NV_NOSAT, __NV_E4M3)) DIGEST(__nv_cvt_double_to_fp8(s.x, __NV_NOSAT, __NV_E5M2))
    DIGEST(__nv_cvt_fp8_to_halfraw(s.a, __NV_E4M3).x) DIGEST(__nv_cvt_fp8x2_to_halfraw2(s.a, __NV_E5M2).y)
}

__global__ void test() {
    conversions();
    functions();
    small_formats();
#ifndef FOLDED // neither compiler fuses constants
    DIGEST(P * Q + R) DIGEST(Two(P, Q) * Two(Q, R) - Two(R, P))
#endif
}
