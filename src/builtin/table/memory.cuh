// Atomics, loads and stores with cache hints, and address spaces.

#for N, S in , ; _block, .cta; _system, .sys
#for T, X, B in int, s32, b32; unsigned, u32, b32; unsigned long long, u64, b64
$T atomicAdd$N($T *, $T) asm("!atom$S.add.$X %0, [%1], %2;");
$T atomicExch$N($T *, $T) asm("!atom$S.exch.$B %0, [%1], %2;");
$T atomicCAS$N($T *, $T, $T) asm("!atom$S.cas.$B %0, [%1], %2, %3;");
#end
#for T, X, B in int, s32, b32; unsigned, u32, b32; long long, s64, b64; unsigned long long, u64, b64
#for F, O in Min, min.$X; Max, max.$X; And, and.$B; Or, or.$B; Xor, xor.$B
$T atomic$F$N($T *, $T) asm("!atom$S.$O %0, [%1], %2;");
#end
#end
#for T in int; unsigned
$T atomicSub$N($T *, $T) asm("!{ .reg .s32 t; neg.s32 t, %2; atom$S.add.u32 %0, [%1], t; }");
#end
unsigned atomicInc$N(unsigned *, unsigned) asm("!atom$S.inc.u32 %0, [%1], %2;");
unsigned atomicDec$N(unsigned *, unsigned) asm("!atom$S.dec.u32 %0, [%1], %2;");
float atomicAdd$N(float *, float) asm("!atom$S.add.f32 %0, [%1], %2;");
double atomicAdd$N(double *, double) asm("!atom$S.add.f64 %0, [%1], %2;");
float2 atomicAdd$N(float2 *, float2) asm("!atom$S.add.v2.f32 {%0, %1}, [%2], {%3, %4};");
float4 atomicAdd$N(float4 *, float4) asm("!atom$S.add.v4.f32 {%0, %1, %2, %3}, [%4], {%5, %6, %7, %8};");
float atomicExch$N(float *, float) asm("!atom$S.exch.b32 %0, [%1], %2;");
unsigned short atomicCAS$N(unsigned short *, unsigned short, unsigned short) asm("!atom$S.cas.b16 %0, [%1], %2, %3;");

// The names by which the toolkit's headers define these, which some programs use too.
#for P, T, F in i, int, Add; u, unsigned, Add; ull, unsigned long long, Add; f, float, Add; d, double, Add;
    i, int, Exch; u, unsigned, Exch; ull, unsigned long long, Exch; f, float, Exch; u, unsigned, Inc; u, unsigned, Dec;
    ill, long long, Min; ill, long long, Max; ll, long long, And; ll, long long, Or; ll, long long, Xor
$T __$PAtomic$F$N($T *address, $T value) { return atomic$F$N(address, value); }
#end
#for P, T in i, int; u, unsigned; ull, unsigned long long
#for F in Min; Max; And; Or; Xor
$T __$PAtomic$F$N($T *address, $T value) { return atomic$F$N(address, value); }
#end
$T __$PAtomicCAS$N($T *address, $T old, $T value) { return atomicCAS$N(address, old, value); }
#end

ulong2 __exchange_128$N(void *, ulong2)
    asm("!{ .reg .b128 v, d; mov.b128 v, {%3, %4}; atom$S.exch.b128 d, [%2], v; mov.b128 {%0, %1}, d; }");
ulong2 __compare_and_swap_128$N(void *, ulong2, ulong2)
    asm("!{ .reg .b128 c, v, d; mov.b128 c, {%3, %4}; mov.b128 v, {%5, %6}; atom$S.cas.b128 d, [%2], c, v; mov.b128 {%0, %1}, d; }");
template <class T> typename __type_if<sizeof(T) == 16 && alignof(T) == 16, T>::type atomicExch$N(T *address, T value) {
    return __builtin_bit_cast(T, __exchange_128$N(address, __builtin_bit_cast(ulong2, value)));
}
template <class T> typename __type_if<sizeof(T) == 16 && alignof(T) == 16, T>::type atomicCAS$N(T *address, T old, T value) {
    return __builtin_bit_cast(
        T, __compare_and_swap_128$N(address, __builtin_bit_cast(ulong2, old), __builtin_bit_cast(ulong2, value)));
}
#end

// Atomics with a memory order and a scope. GNU's forms have no scope argument and act on the whole system.
enum __nv_atomic_order {
    __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST
};
enum __nv_thread_scope {
    __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};
#for P in __nv_; __
#for O in add; sub; and; or; xor; min; max
template <class T> T $Patomic_fetch_$O(volatile T *, typename __type_if<true, T>::type, int, int = 4) asm("@atomic $O");
#end
template <class T> T $Patomic_exchange_n(volatile T *, typename __type_if<true, T>::type, int, int = 4) asm("@atomic_exchange");
template <class T> T $Patomic_load_n(const volatile T *, int, int = 4) asm("@atomic_load");
template <class T> void $Patomic_store_n(volatile T *, typename __type_if<true, T>::type, int, int = 4) asm("@atomic_store");
template <class T> bool $Patomic_compare_exchange_n(volatile T *, T *, typename __type_if<true, T>::type, bool, int, int, int = 4)
    asm("@atomic_compare_exchange");
template <class T> void $Patomic_load(const volatile T *, T *, int, int = 4) asm("@atomic_load indirect");
template <class T> void $Patomic_store(volatile T *, T *, int, int = 4) asm("@atomic_store indirect");
template <class T> void $Patomic_exchange(volatile T *, T *, T *, int, int = 4) asm("@atomic_exchange indirect");
template <class T> bool $Patomic_compare_exchange(volatile T *, T *, T *, bool, int, int, int = 4)
    asm("@atomic_compare_exchange indirect");
void $Patomic_thread_fence(int, int = 4) asm("@fence");
#end
#for O in add; sub; and; or; xor; min; max
template <class T> void __nv_atomic_$O(volatile T *, typename __type_if<true, T>::type, int, int = 4) asm("@atomic $O");
#end
#for F in always; is
constexpr bool __atomic_$F_lock_free(unsigned long size, const volatile void *) { return size <= 8 && !(size & (size - 1)); }
#end

#for T in char; signed char; unsigned char; short; unsigned short; int; unsigned; long; unsigned long; long long;
    unsigned long long; float; double; char2; char4; uchar2; uchar4; short2; short4; ushort2; ushort4; int2; int4; uint2;
    uint4; longlong2; ulonglong2; float2; float4; double2
#for F, H in g, nc; ca, ca; cg, cg; cs, cs; lu, lu; cv, cv
$T __ld$F(const $T *) asm("@load $H");
#end
#for H in wb; cg; cs; wt
void __st$H($T *, $T) asm("@store $H");
#end
#end

#for F, N, S in Global, global, global; Shared, shared, shared; Constant, constant, const; Local, local, local;
    GridConstant, grid_constant, param
unsigned __is$F(const void *) asm("{ .reg .pred p; isspacep.$S p, %1; selp.u32 %0, 1, 0, p; }");
unsigned long __cvta_generic_to_$N(const void *) asm("cvta.to.$S.u64 %0, %1;");
void *__cvta_$N_to_generic(unsigned long) asm("cvta.$S.u64 %0, %1;");
#end
unsigned __isCtaShared(const void *address) { return __isShared(address); }
unsigned __isClusterShared(const void *) asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }");
unsigned __nvvm_get_smem_pointer(void *address) { return __cvta_generic_to_shared(address); }

void *__nv_associate_access_property(const void *, unsigned long long) asm("@first");
#for N in 4; 8; 16
void __nv_memcpy_async_shared_global_$N(void *, const void *, unsigned)
    asm("!{ .reg .u64 s, g; cvta.to.shared.u64 s, %0; cvta.to.global.u64 g, %1; cp.async.ca.shared.global [s], [g], $N, %2; }");
#end
