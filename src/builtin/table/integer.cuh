// Integer functions and intrinsics.

#for F in min; max
#for T, S, B in int, s32, u32; long, s64, u64; long long, s64, u64
$T $F($T, $T) asm("$F.$S %0, %1, %2;");
unsigned $T $F(unsigned $T, unsigned $T) asm("$F.$B %0, %1, %2;");
unsigned $T $F(unsigned $T, $T) asm("$F.$B %0, %1, %2;");
unsigned $T $F($T, unsigned $T) asm("$F.$B %0, %1, %2;");
#end
unsigned u$F(unsigned, unsigned) asm("$F.u32 %0, %1, %2;");
long long ll$F(long long, long long) asm("$F.s64 %0, %1, %2;");
unsigned long long ull$F(unsigned long long, unsigned long long) asm("$F.u64 %0, %1, %2;");
#end

#for P in ; __builtin_
int $Pabs(int) asm("abs.s32 %0, %1;");
long $Plabs(long) asm("abs.s64 %0, %1;");
long long $Pllabs(long long) asm("abs.s64 %0, %1;");
#end
long abs(long) asm("abs.s64 %0, %1;");
long long abs(long long) asm("abs.s64 %0, %1;");

#for U, T, S in , int, s; u, unsigned, u
$T __$Umulhi($T, $T) asm("mul.hi.$S32 %0, %1, %2;");
long long $T __$Umul64hi(long long $T, long long $T) asm("mul.hi.$S64 %0, %1, %2;");
$T __$Umul24($T, $T) asm("mul24.lo.$S32 %0, %1, %2;");
unsigned __$Usad($T, $T, unsigned) asm("sad.$S32 %0, %1, %2, %3;");
$T __$Uhadd($T a, $T b) { return (a & b) + ((a ^ b) >> 1); }
$T __$Urhadd($T a, $T b) { return (a | b) - ((a ^ b) >> 1); }
$T __dp4a($T, $T, $T) asm("dp4a.$S32.$S32 %0, %1, %2, %3;");
$T __dp4a($Uchar4 a, $Uchar4 b, $T c) { return __dp4a(__builtin_bit_cast($T, a), __builtin_bit_cast($T, b), c); }
#for H in lo; hi
$T __dp2a_$H($T, $T, $T) asm("dp2a.$H.$S32.$S32 %0, %1, %2, %3;");
$T __dp2a_$H($Ushort2 a, $Uchar4 b, $T c) { return __dp2a_$H(__builtin_bit_cast($T, a), __builtin_bit_cast($T, b), c); }
#end
#end

#for L, T, B in , int, b32; ll, long long, b64
int __clz$L($T) asm("clz.$B %0, %1;");
int __popc$L(unsigned $T) asm("popc.$B %0, %1;");
unsigned $T __brev$L(unsigned $T) asm("brev.$B %0, %1;");
int __ffs$L($T bits) { return bits ? __builtin_ctz$L(bits) + 1 : 0; }
#end

#for L, T, B in , int, b32; l, long, b64; ll, long long, b64
int __builtin_clz$L(unsigned $T) asm("clz.$B %0, %1;");
int __builtin_ctz$L(unsigned $T) asm("{ .reg .$B t; brev.$B t, %1; clz.$B %0, t; }");
int __builtin_popcount$L(unsigned $T) asm("popc.$B %0, %1;");
constexpr int __builtin_parity$L(unsigned $T bits) { return __builtin_popcount$L(bits) & 1; }
constexpr int __builtin_ffs$L($T bits) { return bits ? __builtin_ctz$L(bits) + 1 : 0; }
#end

#for P, L in __builtin_, long; __nv_, long long
constexpr unsigned short $Pbswap16(unsigned short bits) { return bits << 8 | bits >> 8; }
constexpr unsigned $Pbswap32(unsigned bits) {
    if (!__builtin_is_constant_evaluated()) return __byte_perm(bits, 0, 0x0123);
    return (unsigned)__builtin_bswap16(bits) << 16 | __builtin_bswap16(bits >> 16);
}
constexpr unsigned $L $Pbswap64(unsigned $L bits) {
    return (unsigned long)__builtin_bswap32(bits) << 32 | __builtin_bswap32(bits >> 32);
}
#end

unsigned __byte_perm(unsigned, unsigned, unsigned) asm("{ .reg .b32 t; and.b32 t, %3, 0x7777; prmt.b32 %0, %1, %2, t; }");
unsigned __fns(unsigned, unsigned, int) asm("fns.b32 %0, %1, %2, %3;");
#for D in l; r
unsigned __funnelshift_$D(unsigned, unsigned, unsigned) asm("shf.$D.wrap.b32 %0, %1, %2, %3;");
unsigned __funnelshift_$Dc(unsigned, unsigned, unsigned) asm("shf.$D.clamp.b32 %0, %1, %2, %3;");
#end

#in std hosted
#for F in abs; labs; llabs
using ::$F;
#end
