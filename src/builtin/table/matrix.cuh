// The warp-wide matrix operations that the toolkit's mma.h calls. A label gives the PTX instruction, where ^ stands for
// the layouts that the call's constant arguments choose, and then how many registers each fragment has.

// For each shape S, the registers of a fragment of A and of B in 8-bit integers and in bfloat16.
#for S, A, B, C, D in m16n16k16, 2, 2, 4, 4; m32n8k16, 4, 1, 8, 2; m8n32k16, 1, 4, 2, 8
#for M, I, H in a, $A, $C; b, $B, $D
void __hmma_$S_ld_$M(int *, const int *, unsigned, int) asm("@matrix_load wmma.load.$M.sync.aligned^.$S.f16 8");
void __mma_bf16_$S_ld_$M(int *, const int *, unsigned, int) asm("@matrix_load wmma.load.$M.sync.aligned^.$S.bf16 $H");
#for X in s8; u8
void __imma_$S_ld_$M_$X(int *, const int *, unsigned, int) asm("@matrix_load wmma.load.$M.sync.aligned^.$S.$X $I");
#end
#end
#for X, T, N in f16, int, 4; f32, float, 8
void __hmma_$S_ld_c_$X($T *, const $T *, unsigned, int) asm("@matrix_load wmma.load.c.sync.aligned^.$S.$X $N");
void __hmma_$S_st_c_$X($T *, const $T *, unsigned, int) asm("@matrix_store wmma.store.d.sync.aligned^.$S.$X $N");
#for Y, U, K in f16, int, 4; f32, float, 8
void __hmma_$S_mma_$X$Y($T *, const int *, const int *, const $U *, int, int)
    asm("@matrix_multiply wmma.mma.sync.aligned^.$S.$X.$Y $N88$K");
#end
#end
void __mma_bf16_$S_mma_f32(float *, const int *, const int *, const float *, int, int)
    asm("@matrix_multiply wmma.mma.sync.aligned^.$S.f32.bf16.bf16.f32 8$C$D8");
#for X in s8; u8
void __imma_$S_mma_$X(int *, const int *, const int *, const int *, int, int)
    asm("@matrix_multiply wmma.mma.sync.aligned^.$S.s32.$X.$X.s32 8$A$B8");
#end
#end

#for P, S, N in imma, m16n16k16, 8; imma, m32n8k16, 8; imma, m8n32k16, 8; imma, m8n8k32, 2; bmma, m8n8k128, 2
void __$P_$S_ld_c(int *, const int *, unsigned, int) asm("@matrix_load wmma.load.c.sync.aligned^.$S.s32 $N");
void __$P_$S_st_c_i32(int *, const int *, unsigned, int) asm("@matrix_store wmma.store.d.sync.aligned^.$S.s32 $N");
#end

#for M in a; b
#for P, S, X in imma, m8n8k32, s4; imma, m8n8k32, u4; bmma, m8n8k128, b1
void __$P_$S_ld_$M_$X(int *, const int *, unsigned, int) asm("@matrix_load wmma.load.$M.sync.aligned^.$S.$X 1");
#end
void __mma_tf32_m16n16k8_ld_$M(int *, const int *, unsigned, int) asm("@matrix_load wmma.load.$M.sync.aligned^.m16n16k8.tf32 4");
void __dmma_m8n8k4_ld_$M(double *, const double *, unsigned, int) asm("@matrix_load wmma.load.$M.sync.aligned^.m8n8k4.f64 1");
#end

#for X in s4; u4
void __imma_m8n8k32_mma_$X(int *, const int *, const int *, const int *, int, int)
    asm("@matrix_multiply wmma.mma.sync.aligned^.m8n8k32.s32.$X.$X.s32 2112");
#end
#for O in and; xor
void __bmma_m8n8k128_mma_$O_popc_b1(int *, const int *, const int *, const int *, int, int = 0)
    asm("@matrix_multiply wmma.mma.$O.popc.sync.aligned^.m8n8k128.s32.b1.b1.s32 2112");
#end

void __mma_tf32_m16n16k8_ld_c(float *, const float *, unsigned, int) asm("@matrix_load wmma.load.c.sync.aligned^.m16n16k8.f32 8");
void __mma_m16n16k8_st_c_f32(float *, const float *, unsigned, int) asm("@matrix_store wmma.store.d.sync.aligned^.m16n16k8.f32 8");
void __mma_tf32_m16n16k8_mma_f32(float *, const int *, const int *, const float *, int, int)
    asm("@matrix_multiply wmma.mma.sync.aligned^.m16n16k8.f32.tf32.tf32.f32 8448");

void __dmma_m8n8k4_ld_c(double *, const double *, unsigned, int) asm("@matrix_load wmma.load.c.sync.aligned^.m8n8k4.f64 2");
void __dmma_m8n8k4_st_c_f64(double *, const double *, unsigned, int) asm("@matrix_store wmma.store.d.sync.aligned^.m8n8k4.f64 2");
void __dmma_m8n8k4_mma_f64(double *, const double *, const double *, const double *, int, int)
    asm("@matrix_multiply wmma.mma.sync.aligned^.m8n8k4.f64.f64.f64.f64 2112");
