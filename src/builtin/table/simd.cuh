// Intrinsics on the halves and bytes of a word, and the three-operand minima and maxima.

int __nv_architecture() asm("@architecture");
#for S in s; u
unsigned __nv_distance_$S4(unsigned, unsigned, unsigned) asm("vabsdiff4.u32.$S32.$S32 %0, %1, %2, %3;");
unsigned __nv_total_distance_$S4(unsigned, unsigned, unsigned) asm("vabsdiff4.u32.$S32.$S32.add %0, %1, %2, %3;");
#end
unsigned __nv_add2(unsigned, unsigned) asm("add.u16x2 %0, %1, %2;");
#for F, S in max, s; max, u; min, s; min, u
unsigned __nv_$F$S2(unsigned, unsigned) asm("$F.$S16x2 %0, %1, %2;");
#end

// N lanes of W bits, with mask M, top bits H and low bits L. Tests give their answers in the top bits, and leave
// anything in the others.
#for N, W, M, H, L in 2, 16, 0xffff, 0x80008000, 0x10001; 4, 8, 0xff, 0x80808080, 0x1010101
unsigned __nv_spread$N(unsigned tops) { return (tops >> ($W - 1) & $L) * $M; }
unsigned __nv_choose$N(unsigned tops, unsigned a, unsigned b) { return b ^ ((a ^ b) & __nv_spread$N(tops)); }
unsigned __nv_ne$N(unsigned a, unsigned b) { return (((a ^ b) | $H) - $L) | (a ^ b); }
unsigned __nv_eq$N(unsigned a, unsigned b) { return ~__nv_ne$N(a, b); }
#for S, G in u, a & ~b; s, ~a & b
unsigned __nv_ge$S$N(unsigned a, unsigned b) { return ($G) | (~(a ^ b) & ((a | $H) - (b & ~$H))); }
unsigned __nv_le$S$N(unsigned a, unsigned b) { return __nv_ge$S$N(b, a); }
unsigned __nv_lt$S$N(unsigned a, unsigned b) { return ~__nv_ge$S$N(a, b); }
unsigned __nv_gt$S$N(unsigned a, unsigned b) { return ~__nv_ge$S$N(b, a); }
#end

#for C in eq; ne; lts; ltu; les; leu; gts; gtu; ges; geu
unsigned __vset$C$N(unsigned a, unsigned b) { return __nv_$C$N(a, b) >> ($W - 1) & $L; }
unsigned __vcmp$C$N(unsigned a, unsigned b) { return __nv_spread$N(__nv_$C$N(a, b)); }
#end

unsigned __vadd$N(unsigned a, unsigned b) {
    return $N == 2 && __nv_architecture() >= 90 ? __nv_add2(a, b) : ((a & ~$H) + (b & ~$H)) ^ ((a ^ b) & $H);
}
unsigned __vsub$N(unsigned a, unsigned b) { return ((a | $H) - (b & ~$H)) ^ ((a ^ ~b) & $H); }
unsigned __vhaddu$N(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1 & ~$H); }
unsigned __vavgu$N(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1 & ~$H); }
unsigned __vavgs$N(unsigned a, unsigned b) {
    unsigned biased = __vhaddu$N(a ^ $H, b ^ $H);
    return (biased ^ $H) + ((a ^ b) & biased >> ($W - 1) & $L);
}
unsigned __vaddus$N(unsigned a, unsigned b) {
    unsigned sum = __vadd$N(a, b);
    return sum | __nv_spread$N((a & b) | ((a | b) & ~sum));
}
unsigned __vsubus$N(unsigned a, unsigned b) { return __vmaxu$N(a, b) - b; }
#for F, B in add, ~b; sub, b
unsigned __v$Fss$N(unsigned a, unsigned b) {
    unsigned wrapped = __v$F$N(a, b);
    return __nv_choose$N((a ^ $B) & (a ^ wrapped), __nv_spread$N(a) ^ ~$H, wrapped);
}
#end
unsigned __vneg$N(unsigned a) { return __vsub$N(0, a); }
unsigned __vnegss$N(unsigned a) { return __vsubss$N(0, a); }
unsigned __vabs$N(unsigned a) { return __vabsdiffs$N(a, 0); }
unsigned __vabsss$N(unsigned a) {
    unsigned size = __vabs$N(a);
    return size - (size >> ($W - 1) & $L);
}

#for S, B in u, 0; s, $H
#for F, C in max, ge; min, le
unsigned __v$F$S$N(unsigned a, unsigned b) {
    return $N == 2 && __nv_architecture() >= 90 ? __nv_$F$S2(a, b) : __nv_choose$N(__nv_$C$S$N(a, b), a, b);
}
#end
unsigned __vabsdiff$S$N(unsigned a, unsigned b) {
    if ($N == 4 && __nv_architecture() >= 30) return __nv_distance_$S4(a, b, 0);
    unsigned greater = __vmax$S$N(a, b) ^ $B;
    return greater - (greater ^ a ^ b);
}
unsigned __vsad$S$N(unsigned a, unsigned b) {
    if ($N == 4 && __nv_architecture() >= 30) return __nv_total_distance_$S4(a, b, 0);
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
