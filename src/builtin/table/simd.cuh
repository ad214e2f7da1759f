// Intrinsics on the halves and bytes of a word, and the three-operand minima and maxima.

// N lanes of W bits, with mask M and top bits H; signed lanes lie in [-L - 1, L].
#for N, W, T, M, L, H in 2, 16, short, 0xffff, 32767, 0x80008000; 4, 8, char, 0xff, 127, 0x80808080
unsigned __vadd$N(unsigned a, unsigned b) { return ((a & ~$H) + (b & ~$H)) ^ ((a ^ b) & $H); }
unsigned __vsub$N(unsigned a, unsigned b) { return ((a | $H) - (b & ~$H)) ^ ((a ^ ~b) & $H); }
unsigned __vhaddu$N(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1 & ~$H); }
unsigned __vavgu$N(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1 & ~$H); }
unsigned __vneg$N(unsigned a) { return __vsub$N(0, a); }
unsigned __vnegss$N(unsigned a) { return __vsubss$N(0, a); }
unsigned __vabs$N(unsigned a) { return __vabsdiffs$N(a, 0); }
unsigned __vabsss$N(unsigned a) { return __vmaxs$N(a, __vnegss$N(a)); }

// Each lane of the result is E, of the lanes x and y.
#for F, S, E in addss, signed, max(min(x + y, $L), -$L - 1); subss, signed, max(min(x - y, $L), -$L - 1);
    addus, unsigned, min(x + y, $M); subus, unsigned, max(x - y, 0); avgs, signed, (x + y + (x + y >= 0)) >> 1;
    absdiffs, signed, abs(x - y); absdiffu, unsigned, abs(x - y);
    maxs, signed, max(x, y); maxu, unsigned, max(x, y); mins, signed, min(x, y); minu, unsigned, min(x, y);
    seteq, unsigned, x == y; setne, unsigned, x != y; setlts, signed, x < y; setltu, unsigned, x < y;
    setles, signed, x <= y; setleu, unsigned, x <= y; setgts, signed, x > y; setgtu, unsigned, x > y;
    setges, signed, x >= y; setgeu, unsigned, x >= y
unsigned __v$F$N(unsigned a, unsigned b) {
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += $W) {
        int x = ($S $T)(a >> shift), y = ($S $T)(b >> shift);
        result |= (($E) & $Mu) << shift;
    }
    return result;
}
#end

#for C in eq; ne; lts; ltu; les; leu; gts; gtu; ges; geu
unsigned __vcmp$C$N(unsigned a, unsigned b) { return __vset$C$N(a, b) * $M; }
#end

#for S in s; u
unsigned __vsad$S$N(unsigned a, unsigned b) {
    unsigned lanes = __vabsdiff$S$N(a, b), sum = 0;
    for (int shift = 0; shift < 32; shift += $W) sum += lanes >> shift & $M;
    return sum;
}
#end
#end

#for F, O in max, >=; min, <=
#for S, T, H in s, int, short; u, unsigned, unsigned short
$T __vi$F3_$S32($T a, $T b, $T c) { return $F($F(a, b), c); }
$T __viadd$F_$S32($T a, $T b, $T c) { return $F(($T)((unsigned)a + b), c); }
$T __vib$F_$S32($T a, $T b, bool *first) { *first = a $O b; return $F(a, b); }
unsigned __vi$F3_$S16x2(unsigned a, unsigned b, unsigned c) { return __v$F$S2(__v$F$S2(a, b), c); }
unsigned __viadd$F_$S16x2(unsigned a, unsigned b, unsigned c) { return __v$F$S2(__vadd2(a, b), c); }
unsigned __vib$F_$S16x2(unsigned a, unsigned b, bool *high, bool *low) {
    *high = ($H)(a >> 16) $O ($H)(b >> 16);
    *low = ($H)a $O ($H)b;
    return __v$F$S2(a, b);
}
#end
int __vi$F_s32_relu(int a, int b) { return max($F(a, b), 0); }
unsigned __vi$F_s16x2_relu(unsigned a, unsigned b) { return __vmaxs2(__v$Fs2(a, b), 0); }
#for G in $F3; add$F
int __vi$G_s32_relu(int a, int b, int c) { return max(__vi$G_s32(a, b, c), 0); }
unsigned __vi$G_s16x2_relu(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vi$G_s16x2(a, b, c), 0); }
#end
#end
