// The math API. What is one instruction is written as PTX; the rest calls the toolkit's libdevice.
// A function F comes as Ff for float, as F for double and for float, and under GNU's names.

// P and S are the prefix and the suffix of the name. GNU's names without a suffix are for double alone.
#for P, S in , f; , ; __builtin_, f
// The float functions with an approximation A, which is also their meaning under fast math.
#for F, A in sin, sin.approx~.f32 %0, %1; cos, cos.approx~.f32 %0, %1; log2, lg2.approx~.f32 %0, %1
float $P$F$S(float) asm("__nv_$Ff||$A;");
#end
#for F in tan; tanh; exp; exp10; log; log10
float $P$F$S(float) asm("__nv_$Ff||__nv_fast_$Ff");
#end
float $Ppow$S(float, float) asm("__nv_powf||__nv_fast_powf");
#end
#for P in ; __builtin_
#for F in sin; cos; log2; tan; tanh; exp; exp10; log; log10
double $P$F(double) asm("__nv_$F");
#end
double $Ppow(double, double) asm("__nv_pow");
float $Pnanf(const char *) asm("mov.b32 %0, 0x7fc00000;");
#end

// T is the type, L libdevice's suffix, X the type in PTX, and Z says whether denormals may be flushed.
#for P, T, S, L, X, Z in , float, f, f, f32, ~; , float, , f, f32, ~; , double, , , f64, ;
    __builtin_, float, f, f, f32, ~; __builtin_, double, , , f64,
$T $Pfabs$S($T) asm("abs$Z.$X %0, %1;");
$T $Psqrt$S($T) asm("@square_root");
$T $Pfmin$S($T, $T) asm("min$Z.$X %0, %1, %2;");
$T $Pfmax$S($T, $T) asm("max$Z.$X %0, %1, %2;");
$T $Pfma$S($T, $T, $T) asm("fma.rn$Z.$X %0, %1, %2, %3;");
#for F in acos; acosh; asin; asinh; atan; atanh; cbrt; cosh; sinh; erf; erfc; exp2; expm1; lgamma; tgamma; log1p; logb;
    round
$T $P$F$S($T) asm("__nv_$F$L");
#end
#for F in atan2; fdim; fmod; hypot; nextafter; remainder
$T $P$F$S($T, $T) asm("__nv_$F$L");
#end
#for F in ldexp; scalbn
$T $P$F$S($T, int) asm("__nv_$F$L");
#end
$T $Pscalbln$S($T x, long n) { return scalbn(x, (int)max(min(n, 2147483647L), -2147483647L)); }
$T $Pfrexp$S($T, int *) asm("__nv_frexp$L");
$T $Pmodf$S($T, $T *) asm("__nv_modf$L");
$T $Premquo$S($T, $T, int *) asm("__nv_remquo$L");
int $Pilogb$S($T) asm("__nv_ilogb$L");
long $Plround$S($T) asm("__nv_llround$L");
long long $Pllround$S($T) asm("__nv_llround$L");
#for F, M in floor, rmi; ceil, rpi; trunc, rzi; rint, rni; nearbyint, rni
$T $P$F$S($T) asm("cvt.$M$Z.$X.$X %0, %1;");
#end
long $Plrint$S($T) asm("cvt.rni$Z.s64.$X %0, %1;");
long long $Pllrint$S($T) asm("cvt.rni$Z.s64.$X %0, %1;");
$T $Pcopysign$S($T, $T) asm("copysign.$X %0, %2, %1;");
#end

double nan(const char *) asm("mov.b64 %0, 0xfff8000000000000;");

// CUDA's additions to the standard functions.
#for T, S, L in float, f, f; float, , f; double, ,
#for F in rsqrt; rcbrt; sinpi; cospi; erfinv; erfcinv; erfcx; normcdf; normcdfinv; j0; j1; y0; y1; cyl_bessel_i0;
    cyl_bessel_i1
$T $F$S($T) asm("__nv_$F$L");
#end
$T jn$S(int, $T) asm("__nv_jn$L");
$T yn$S(int, $T) asm("__nv_yn$L");
void sincospi$S($T, $T *, $T *) asm("__nv_sincospi$L");
#end
#for T, S in float, f; double,
$T rhypot$S($T, $T) asm("__nv_rhypot$S");
#for R in ; r
$T $Rnorm3d$S($T, $T, $T) asm("__nv_$Rnorm3d$S");
$T $Rnorm4d$S($T, $T, $T, $T) asm("__nv_$Rnorm4d$S");
$T $Rnorm$S(int, const $T *) asm("__nv_$Rnorm$S");
#end
$T __builtin_powi$S($T, int) asm("__nv_powi$S");
#end
void sincosf(float, float *, float *) asm("__nv_sincosf||__nv_fast_sincosf");
void sincos(float, float *, float *) asm("__nv_sincosf||__nv_fast_sincosf");
void sincos(double, double *, double *) asm("__nv_sincos");

float __sinf(float) asm("sin.approx~.f32 %0, %1;");
float __cosf(float) asm("cos.approx~.f32 %0, %1;");
float __log2f(float) asm("lg2.approx~.f32 %0, %1;");
float __logf(float) asm("{ .reg .f32 t; lg2.approx~.f32 t, %1; mul~.f32 %0, t, 0f3F317218; }");
float __expf(float) asm("{ .reg .f32 t; mul~.f32 t, %1, 0f3FB8AA3B; ex2.approx~.f32 %0, t; }");
#for F in tan; tanh; exp10; log10
float __$Ff(float) asm("__nv_fast_$Ff");
#end
float __powf(float, float) asm("__nv_fast_powf");
void __sincosf(float, float *, float *) asm("__nv_fast_sincosf");

// Classification. N is the smallest normal number.
#for T, S, I, N in float, f, int, 1.17549435e-38f; double, , long long, 2.2250738585072014e-308
#for P in ; __builtin_
constexpr bool $Pisnan($T x) { return x != x; }
constexpr bool $Pisinf($T x) { return __builtin_fabs$S(x) == __builtin_inf$S(); }
constexpr bool $Pisfinite($T x) { return __builtin_fabs$S(x) < __builtin_inf$S(); }
constexpr bool $Psignbit($T x) { return __builtin_bit_cast($I, x) < 0; }
#end
#for F, G in isnan, isnan; isinf, isinf; finite, isfinite; signbit, signbit
int __$F$S($T x) { return $G(x); }
#end
constexpr bool __builtin_isnormal($T x) { return __builtin_isfinite(x) && __builtin_fabs$S(x) >= $N; }
constexpr int __builtin_isinf_sign($T x) { return !__builtin_isinf(x) ? 0 : x < 0 ? -1 : 1; }
constexpr int __builtin_fpclassify(int nan, int infinite, int normal, int subnormal, int zero, $T x) {
    return x != x ? nan : __builtin_isinf(x) ? infinite : __builtin_isnormal(x) ? normal : x == 0 ? zero : subnormal;
}
#end
#for F, E in isgreater, a > b; isgreaterequal, a >= b; isless, a < b; islessequal, a <= b; islessgreater, a < b || a > b;
    isunordered, a != a || b != b
template <class A, class B> constexpr bool __builtin_$F(A a, B b) { return $E; }
#end

#for F, A, B in inf, 7f800000, 7ff0; huge_val, 7f800000, 7ff0
float __builtin_$Ff() asm("mov.b32 %0, 0x$A;");
double __builtin_$F() asm("mov.b64 %0, 0x$B000000000000;");
long double __builtin_$Fl() asm("mov.b64 %0, 0x$B000000000000;");
#end
float __builtin_nansf(const char *) asm("mov.b32 %0, 0x7fa00000;");
#for F, B in nan, 7ff8; nans, 7ff4
double __builtin_$F(const char *) asm("mov.b64 %0, 0x$B000000000000;");
long double __builtin_$Fl(const char *) asm("mov.b64 %0, 0x$B000000000000;");
#end

// On the device a long double is a double.
#for F in isnan; isinf; isfinite; isnormal; signbit
constexpr bool __builtin_$F(long double x) { return __builtin_$F((double)x); }
#end
#for F in fabs; sqrt; cbrt; floor; ceil; trunc; round; rint; nearbyint; exp; exp2; expm1; log; log2; log10; log1p; logb;
    sin; cos; tan; asin; acos; atan; sinh; cosh; tanh; asinh; acosh; atanh; erf; erfc; lgamma; tgamma
constexpr long double __builtin_$Fl(long double x) { return __builtin_$F((double)x); }
#end
#for T, F in int, ilogb; long, lrint; long, lround; long long, llrint; long long, llround
constexpr $T __builtin_$Fl(long double x) { return __builtin_$F((double)x); }
#end
#for F in copysign; fmin; fmax; fmod; pow; atan2; hypot; fdim; remainder; nextafter
constexpr long double __builtin_$Fl(long double x, long double y) { return __builtin_$F((double)x, (double)y); }
#end
#for F, T in ldexp, int; scalbn, int; scalbln, long; frexp, int *
constexpr long double __builtin_$Fl(long double x, $T y) { return __builtin_$F((double)x, y); }
#end

// With the C++ library, these mixed overloads come from its templates.
#in global nvrtc
float pow(float, int) asm("__nv_powif");
double pow(double, int) asm("__nv_powi");
double copysign(float a, double b) { return copysign((double)a, b); }
double copysign(double a, float b) { return copysign(a, (double)b); }

#in std hosted
#for F in acos; acosh; asin; asinh; atan; atan2; atanh; cbrt; ceil; copysign; cos; cosh; erf; erfc; exp; exp2; expm1; fabs;
    fdim; floor; fma; fmax; fmin; fmod; frexp; hypot; ilogb; ldexp; lgamma; llrint; llround; log; log10; log1p; log2; logb;
    lrint; lround; modf; nearbyint; nextafter; pow; remainder; remquo; rint; round; scalbln; scalbn; sin; sinh; sqrt; tan;
    tanh; tgamma; trunc
using ::$F;
#end
#for F in isnan; isinf; isfinite; signbit
using ::$F;
#end
