// Every intrinsic whose result is exactly defined. The expected hashes come from nvcc's build.
// RUN: brisk-run --block=8 %s | %same %S/Inputs/intrinsics.expected
#include "Inputs/digest.h"

#define ROUNDED(name, ...) \
    DIGEST(name##_rn(__VA_ARGS__)) DIGEST(name##_rz(__VA_ARGS__)) DIGEST(name##_ru(__VA_ARGS__)) DIGEST(name##_rd(__VA_ARGS__))
#define LANES(name, ...) DIGEST(name##2(__VA_ARGS__)) DIGEST(name##4(__VA_ARGS__))
#define PAIR(name) LANES(name, s.a, s.b)
#define ORDER(name) PAIR(name##s) PAIR(name##u)
#define TRIPLE(name) DIGEST(name(s.a, s.b, s.c))
#define EXTREME(name) \
    TRIPLE(name##_s32) TRIPLE(name##_u32) TRIPLE(name##_s16x2) TRIPLE(name##_u16x2) TRIPLE(name##_s32_relu) TRIPLE(name##_s16x2_relu)
#define WITH_FLAGS(name) \
    DIGEST([&] { bool p; int r = name##_s32(s.a, s.b, &p); return both(r, p); }()) \
    DIGEST([&] { bool p, q; unsigned r = name##_u16x2(s.a, s.b, &p, &q); return both(r, p * 2 + q); }())

__device__ void integers() {
    DIGEST(__mulhi(s.a, s.b)) DIGEST(__umulhi(s.a, s.b)) DIGEST(__mul64hi(s.l, s.m)) DIGEST(__umul64hi(s.l, s.m))
    DIGEST(__mul24(s.a, s.b)) DIGEST(__umul24(s.a, s.b)) TRIPLE(__sad) TRIPLE(__usad) TRIPLE(__byte_perm)
    DIGEST(__hadd((int)s.a, (int)s.b)) DIGEST(__rhadd(s.a, s.b)) DIGEST(__uhadd(s.a, s.b)) DIGEST(__urhadd(s.a, s.b))
    DIGEST(__clz(s.a)) DIGEST(__clzll(s.l)) DIGEST(__ffs(s.a)) DIGEST(__ffsll(s.l)) DIGEST(__popc(s.a)) DIGEST(__popcll(s.l))
    DIGEST(__brev(s.a)) DIGEST(__brevll(s.l)) DIGEST(__fns(s.a, s.b % 32, s.n))
    DIGEST(__nv_bswap16(s.a)) DIGEST(__nv_bswap32(s.a)) DIGEST(__nv_bswap64(s.l))
    TRIPLE(__funnelshift_l) TRIPLE(__funnelshift_lc) TRIPLE(__funnelshift_r) TRIPLE(__funnelshift_rc)
    TRIPLE(__dp4a) TRIPLE(__dp2a_lo) TRIPLE(__dp2a_hi) DIGEST(__dp4a((int)s.a, (int)s.b, (int)s.c))
    DIGEST(min(s.a, s.n)) DIGEST(max((int)s.a, s.n)) DIGEST(umin(s.a, s.b)) DIGEST(llmax(s.l, s.m)) DIGEST(ullmin(s.l, s.m))
    DIGEST(max((long)s.l, (long)s.m)) DIGEST(abs(s.n)) DIGEST(llabs(s.l | 1))
}

__device__ void lanes() {
    LANES(__vabs, s.a) LANES(__vabsss, s.a) LANES(__vneg, s.a) LANES(__vnegss, s.a)
    PAIR(__vadd) PAIR(__vaddss) PAIR(__vaddus) PAIR(__vsub) PAIR(__vsubss) PAIR(__vsubus) PAIR(__vhaddu)
    ORDER(__vavg) ORDER(__vabsdiff) ORDER(__vsad) ORDER(__vmax) ORDER(__vmin)
    PAIR(__vcmpeq) PAIR(__vcmpne) ORDER(__vcmplt) ORDER(__vcmple) ORDER(__vcmpgt) ORDER(__vcmpge)
    PAIR(__vseteq) PAIR(__vsetne) ORDER(__vsetlt) ORDER(__vsetle) ORDER(__vsetgt) ORDER(__vsetge)
    EXTREME(__vimax3) EXTREME(__vimin3) EXTREME(__viaddmax) EXTREME(__viaddmin) WITH_FLAGS(__vibmax) WITH_FLAGS(__vibmin)
    DIGEST(__vimax_s32_relu(s.a, s.b)) DIGEST(__vimin_s16x2_relu(s.a, s.b))
}

__device__ void floats() {
    ROUNDED(__fadd, s.f, s.g) ROUNDED(__fsub, s.f, s.g) ROUNDED(__fmul, s.f, s.g) ROUNDED(__fdiv, s.f, s.g)
    ROUNDED(__dadd, s.x, s.y) ROUNDED(__dsub, s.x, s.y) ROUNDED(__dmul, s.x, s.y) ROUNDED(__ddiv, s.x, s.y)
    ROUNDED(__frcp, s.f) ROUNDED(__fsqrt, s.f) ROUNDED(__drcp, s.x) ROUNDED(__dsqrt, s.x)
    ROUNDED(__fmaf, s.f, s.g, s.h) ROUNDED(__fmaf_ieee, s.f, s.g, s.h) ROUNDED(__fma, s.x, s.y, s.z)
    DIGEST(__saturatef(s.f)) DIGEST(min(s.f, s.x)) DIGEST(max(s.f, s.g)) DIGEST(abs(s.x))
}

__device__ void conversions() {
    ROUNDED(__float2int, s.f) ROUNDED(__float2uint, s.f) ROUNDED(__float2ll, s.f) ROUNDED(__float2ull, s.f)
    ROUNDED(__double2int, s.x) ROUNDED(__double2uint, s.x) ROUNDED(__double2ll, s.x) ROUNDED(__double2ull, s.x)
    ROUNDED(__int2float, s.a) ROUNDED(__uint2float, s.a) ROUNDED(__ll2float, s.l) ROUNDED(__ull2float, s.l)
    ROUNDED(__ll2double, s.l) ROUNDED(__ull2double, s.l) ROUNDED(__double2float, s.x)
    DIGEST(__int2double_rn(s.a)) DIGEST(__uint2double_rn(s.a)) DIGEST(__int_as_float(s.a)) DIGEST(__float_as_int(s.f))
    DIGEST(__double2hiint(s.x)) DIGEST(__double2loint(s.x)) DIGEST(__hiloint2double(s.a, s.b))
}

__global__ void test() {
    integers();
    lanes();
    floats();
    conversions();
}
