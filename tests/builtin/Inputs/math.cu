// Every function of the math API. Its results depend on the toolkit's libdevice and on the chip's approximations, so
// they are compared with those of nvcc's build on the same machine.
#include "digest.h"

#define ONE(name) DIGEST(name##f(s.f)) DIGEST(name(s.x))
#define TWO(name) DIGEST(name##f(s.f, s.g)) DIGEST(name(s.x, s.y))
#define SCALED(name) DIGEST(name##f(s.f, s.n * 17)) DIGEST(name(s.x, s.n * 130))
#define OF_ORDER(name) DIGEST(name##f(s.n, s.f)) DIGEST(name(s.n, s.x))
#define WITH_OUTPUT(Type, call) DIGEST([&] { Type out; auto result = call; return both(result, out); }())
#define TWO_OUTPUTS(Type, name, value) DIGEST([&] { Type a, b; name(value, &a, &b); return both(a, b); }())
#define CLASS(name) DIGEST(!name(s.f)) DIGEST(!name(s.x))
#define NORMS(name) \
    DIGEST(name##3df(s.f, s.g, s.h)) DIGEST(name##3d(s.x, s.y, s.z)) \
    DIGEST(name##4df(s.f, s.g, s.h, 1)) DIGEST(name##4d(s.x, s.y, s.z, 1)) DIGEST(name##f(1, &s.f)) DIGEST(name(1, &s.x))

__device__ void standard() {
    ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) ONE(acosh) ONE(atanh)
    ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) ONE(logb) ONE(ilogb)
    ONE(sqrt) ONE(cbrt) ONE(erf) ONE(erfc) ONE(lgamma) ONE(tgamma) ONE(fabs)
    ONE(floor) ONE(ceil) ONE(trunc) ONE(round) ONE(rint) ONE(nearbyint) ONE(lrint) ONE(llrint) ONE(lround) ONE(llround)
    TWO(atan2) TWO(pow) TWO(hypot) TWO(fmod) TWO(remainder) TWO(fdim) TWO(fmin) TWO(fmax) TWO(copysign) TWO(nextafter)
    SCALED(ldexp) SCALED(scalbn) SCALED(scalbln) DIGEST(fmaf(s.f, s.g, s.h)) DIGEST(fma(s.x, s.y, s.z))
    WITH_OUTPUT(int, frexpf(s.f, &out)) WITH_OUTPUT(int, frexp(s.x, &out))
    WITH_OUTPUT(float, modff(s.f, &out)) WITH_OUTPUT(double, modf(s.x, &out))
    WITH_OUTPUT(int, remquof(s.f, s.g, &out)) WITH_OUTPUT(int, remquo(s.x, s.y, &out))
    CLASS(isnan) CLASS(isinf) CLASS(isfinite) CLASS(signbit)
    DIGEST(sin(s.f)) DIGEST(exp(s.f)) DIGEST(log(s.f)) DIGEST(sqrt(s.f)) DIGEST(pow(s.f, s.g)) DIGEST(pow(s.x, s.n))
}

__device__ void additions() {
    ONE(rsqrt) ONE(rcbrt) ONE(sinpi) ONE(cospi) ONE(erfinv) ONE(erfcinv) ONE(erfcx) ONE(normcdf) ONE(normcdfinv)
    ONE(j0) ONE(j1) ONE(y0) ONE(y1) ONE(cyl_bessel_i0) ONE(cyl_bessel_i1) OF_ORDER(jn) OF_ORDER(yn)
    TWO(rhypot) NORMS(norm) NORMS(rnorm)
    TWO_OUTPUTS(float, sincosf, s.f) TWO_OUTPUTS(double, sincos, s.x)
    TWO_OUTPUTS(float, sincospif, s.f) TWO_OUTPUTS(double, sincospi, s.x)
}

__device__ void approximations() {
    DIGEST(__sinf(s.f)) DIGEST(__cosf(s.f)) DIGEST(__tanf(s.f)) DIGEST(__tanhf(s.f)) TWO_OUTPUTS(float, __sincosf, s.f)
    DIGEST(__expf(s.f)) DIGEST(__exp10f(s.f)) DIGEST(__logf(s.f)) DIGEST(__log2f(s.f)) DIGEST(__log10f(s.f))
    DIGEST(__powf(s.f, s.g)) DIGEST(__fdividef(s.f, s.g)) DIGEST(fdividef(s.f, s.g)) DIGEST(__frsqrt_rn(s.f))
}

__device__ void operators() {
    DIGEST(s.f + s.g) DIGEST(s.f * s.g) DIGEST(s.f / s.g) DIGEST(1 / s.f) DIGEST(-s.f) DIGEST(s.f < s.g)
    DIGEST(s.x / s.y) DIGEST((float)s.x) DIGEST((double)s.f) DIGEST((int)s.f) DIGEST((float)s.l)
    DIGEST(s.f / 3) DIGEST(s.f / 4) DIGEST(s.x / 3) DIGEST(1 / s.x) DIGEST(1 / sqrtf(s.f)) DIGEST(s.f / sqrtf(s.g))
    DIGEST(s.f + 0) DIGEST(s.f * 1) DIGEST(s.f * -1) DIGEST(0 - s.f) DIGEST(s.f * 2) DIGEST(s.f - s.f) DIGEST((bool)s.f)
    DIGEST((unsigned)s.f) DIGEST((long long)s.x) DIGEST((unsigned long long)s.f) DIGEST((double)s.l) DIGEST((float)s.a)
    DIGEST((short)s.f) DIGEST((unsigned short)s.f) DIGEST((signed char)s.x) DIGEST((unsigned char)s.f)
    DIGEST(powf(s.f, 2)) DIGEST(powf(2, s.f)) DIGEST(pow(s.x, 2)) DIGEST(pow(s.x, 0.5)) DIGEST(pow(s.f, 3))
#ifndef FOLDED // a compiler may fuse these or not, and neither compiler fuses constants
    DIGEST(s.f * s.g + s.h) DIGEST(s.x * s.y - s.z) DIGEST(s.h - s.f * s.g)
    DIGEST(s.f * s.g + s.h * s.f) DIGEST(s.f * s.g - s.h * s.f) DIGEST(both(s.f * s.g + s.h, s.f * s.g))
    DIGEST(both(s.f * s.g + s.h * s.h, s.f * s.g - s.h * s.h)) DIGEST(s.f * s.f + s.g * s.g + s.h * s.h)
    DIGEST(s.f / 3 + s.g) DIGEST(s.f / s.g + s.h) DIGEST(__expf(s.f) * s.g + s.h) DIGEST(expf(s.f) + s.g) DIGEST(logf(s.f) - s.g)
    DIGEST(1 / (1 + expf(-s.f))) DIGEST(expf(s.f * s.g)) DIGEST(sinf(s.f * s.g) * cosf(s.f * s.g)) DIGEST(s.f * 3 * 5) DIGEST(s.f + 3 + 5)
#endif
}

__global__ void test() {
    standard();
    additions();
    approximations();
    operators();
}
