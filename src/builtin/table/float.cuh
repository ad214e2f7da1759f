// Floating-point intrinsics: explicit rounding, conversions and fast approximations.

// R names a rounding mode in CUDA, and M in PTX.
#for R, M in rn, rn; rz, rz; ru, rp; rd, rm
#for O in add; sub; mul; div
float __f$O_$R(float, float) asm("$O.$M~.f32 %0, %1, %2;");
double __d$O_$R(double, double) asm("$O.$M.f64 %0, %1, %2;");
#end
#for O in rcp; sqrt
float __f$O_$R(float) asm("$O.$M~.f32 %0, %1;");
double __d$O_$R(double) asm("$O.$M.f64 %0, %1;");
#end
float __fmaf_$R(float, float, float) asm("fma.$M~.f32 %0, %1, %2, %3;");
float __fmaf_ieee_$R(float, float, float) asm("fma.$M.f32 %0, %1, %2, %3;");
double __fma_$R(double, double, double) asm("fma.$M.f64 %0, %1, %2, %3;");
float __double2float_$R(double) asm("cvt.$M~.f32.f64 %0, %1;");

#for N, T, S in int, int, s32; uint, unsigned, u32; ll, long long, s64; ull, unsigned long long, u64
$T __float2$N_$R(float) asm("cvt.$Mi~.$S.f32 %0, %1;");
$T __double2$N_$R(double) asm("cvt.$Mi.$S.f64 %0, %1;");
float __$N2float_$R($T) asm("cvt.$M.f32.$S %0, %1;");
double __$N2double_$R($T) asm("cvt.$M.f64.$S %0, %1;");
#end

#for O in add; mul
float2 __f$O2_$R(float2 a, float2 b) { return make_float2(__f$O_$R(a.x, b.x), __f$O_$R(a.y, b.y)); }
#end
float2 __ffma2_$R(float2 a, float2 b, float2 c) {
    return make_float2(__fmaf_$R(a.x, b.x, c.x), __fmaf_$R(a.y, b.y, c.y));
}
#end

// The older forms, which take the rounding mode as an argument. P are the parameters, and A the arguments.
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
#for T, F, D, P, A in double, fma, , double a\, double b\, double c, a, b, c;
    double, dadd, = cudaRoundNearest, double a\, double b, a, b; double, dsub, = cudaRoundNearest, double a\, double b, a, b;
    double, dmul, = cudaRoundNearest, double a\, double b, a, b;
    int, double2int, = cudaRoundZero, double a, a; unsigned, double2uint, = cudaRoundZero, double a, a;
    long long, double2ll, = cudaRoundZero, double a, a; unsigned long long, double2ull, = cudaRoundZero, double a, a;
    double, int2double, = cudaRoundNearest, int a, a; double, uint2double, = cudaRoundNearest, unsigned a, a;
    double, ll2double, = cudaRoundNearest, long long a, a; double, ull2double, = cudaRoundNearest, unsigned long long a, a
$T $F($P, cudaRoundMode mode $D) {
    return mode == cudaRoundNearest ? __$F_rn($A) : mode == cudaRoundZero ? __$F_rz($A)
           : mode == cudaRoundPosInf ? __$F_ru($A) : __$F_rd($A);
}
#end
double float2double(float a, cudaRoundMode = cudaRoundNearest) { return a; }

#for A, T, B, U in int, int, float, float; uint, unsigned, float, float; longlong, long long, double, double
$U __$A_as_$B($T) asm("@reinterpret");
$T __$B_as_$A($U) asm("@reinterpret");
#end
int __double2loint(double) asm("{ .reg .b32 t; mov.b64 {%0, t}, %1; }");
int __double2hiint(double) asm("{ .reg .b32 t; mov.b64 {t, %0}, %1; }");
double __hiloint2double(int, int) asm("mov.b64 %0, {%2, %1};");

float __saturatef(float) asm("cvt~.sat.f32.f32 %0, %1;");
float __frsqrt_rn(float) asm("__nv_frsqrt_rn");
float __fdividef(float, float) asm("div.approx~.f32 %0, %1, %2;");
float fdividef(float, float) asm("@divide||div.approx~.f32 %0, %1, %2;");
double fdivide(double, double) asm("@divide");

#for F in min; max
float $F(float, float) asm("$F~.f32 %0, %1, %2;");
double $F(double, double) asm("$F.f64 %0, %1, %2;");
double $F(float a, double b) { return f$F((double)a, b); }
double $F(double a, float b) { return f$F(a, (double)b); }
#end
float abs(float) asm("abs~.f32 %0, %1;");
double abs(double) asm("abs.f64 %0, %1;");
