"""Programs that mix every operator and intrinsic at random, mostly on unsigned numbers that differ by thread."""

from dialect import BLOCK, BLOCKS, COPIES, INPUTS, Dialect

PRELUDE = f"""typedef unsigned u; typedef unsigned long long w; typedef float f; typedef double d; typedef bool b;
typedef short h; typedef unsigned __int128 huge;
struct Mixed {{ u a; unsigned char c; short h; w l; f x; u v[3]; }};
__constant__ u table[8] = {{3, 0x80000000u, 77, 0xffffffffu, 65536, 0, 12345, 255}};
__device__ const w wide_table[4] = {{1, 0x8000000000000000ull, 0xfedcba9876543210ull, 1ull << 32}};
__device__ inline u bits(f x) {{ return x == x ? __float_as_uint(x) : 1; }}
__device__ inline w bits(d x) {{ return x == x ? __double_as_longlong(x) : 1; }}
template <class T> __device__ T number(T x) {{ return x == x ? x : T(1); }}
template <class T> __device__ T quotient(T x, T y) {{ return y == T(0) || y == T(-1) ? x : x / y; }}
template <class T> __device__ T modulo(T x, T y) {{ return y == T(0) || y == T(-1) ? x : x % y; }}
template <int N> __device__ u chain(u x, u y) {{ return chain<N - 1>(y ^ x >> N, x + N) * 5; }}
template <> __device__ u chain<0>(u x, u y) {{ return x - y; }}
template <class F> __device__ u twice(F step, u x) {{ return step(step(x)); }}
__device__ __noinline__ u descend(u n, u x) {{ return n < 2 ? x + n : descend(n - 1, x * 3) ^ descend(n / 2, ~x); }}
__device__ __noinline__ u first(u x, f y) {{ return x + bits(y); }}
__device__ __noinline__ u second(u x, f y) {{ return y > 1 ? x * x : x >> 3; }}
__device__ __noinline__ void update(u *p, u x) {{ *p = *p * 3 + x; }}
__device__ __noinline__ Mixed remake(Mixed m, signed char c, d y, h z, b t, w v) {{
    m.v[m.a % 3] += c; m.l ^= v + bits(y); m.h = t ? z : m.c; return m; }}
struct Shape {{ u side; __device__ virtual u area(u x) const {{ return side + x; }} }};
struct Square : Shape {{ __device__ u area(u x) const override {{ return x & 4 ? side * side : x; }} }};
__device__ inline w fold(huge x) {{ return w(x >> 64) * 3 + w(x); }}
__device__ inline u halves(u x, u y) {{
    asm("fma.rn.f16x2 %0, %0, %1, %0; max.f16x2 %0, %0, %1;" : "+r"(x) : "r"(y & 0xbfffbfff)); return x; }}
__device__ inline f via_half(f x) {{
    asm("{{ .reg .b16 t; cvt.rn.f16.f32 t, %0; cvt.f32.f16 %0, t; }}" : "+f"(x)); return x; }}
__device__ uint4 arena[{BLOCKS * COPIES * BLOCK}][4];
#define NEAR ((u *)arena[blockIdx.x * {BLOCK} + threadIdx.x])
#define FAR (NEAR + zero)
#define SHARED __shared__ __align__(16) u
#define AT(p) u(__cvta_generic_to_shared(p))
#define LANE (threadIdx.x & 31)
#define WORDS ((const u *)in)
#define OWN own[threadIdx.x]
#define FINISH(hash) atomicAdd(out + blockIdx.x % {BLOCKS} * {BLOCK} + threadIdx.x, hash)
"""

EXPRESSIONS = {
    "u": [
        *["($u `+|-|*|&|^|+|-` $u)"] * 6,
        "($u | $u)",
        "($u + $u * `#|$u`)",
        "($u `<<|>>` `#|($u & 31)`)",
        "u(int($u) >> `#|($u & 31)`)",
        "(`~|0u - `$u)",
        "($b ? $u : $u)",
        "u($b)",
        "u($w`| >> 32| >> #`)",
        "u((`short|signed char|unsigned short|unsigned char`)$u)",
        "u(short($u) * (signed char)($u) + short($u) / #)",
        "`quotient|modulo`($u, $u)",
        "u(`quotient|modulo`(int($u), int($u)))",
        "($u `/|%` `#|7|1000|641|0x80000001u`)",
        "u(int($u) `/|%` `#|7|-3|16|-64`)",
        "`min|max|__umulhi|__umul24`($u, $u)",
        "u(`min|max|__mulhi`(int($u), int($u)))",
        "u(`__popc|__clz|__ffs|__brev`($u))",
        "u(`__popcll|__clzll`($w))",
        "`__funnelshift_l|__funnelshift_rc`($u, $u, $u)",
        "__byte_perm($u, $u, $u & 0x7777)",
        "bits($f)",
        "u(`__float2int_rz|__float2uint_rn|__float2int_rd`(number($f)))",
        "u(__double2int_rz(number($d)))",
        "table[$u % 8]",
        f"WORDS[$u % {INPUTS}]",
        "u(((const `signed char|unsigned short` *)in)[$u & 255])",
        "chain<#>($u, $u)",
        "u($h)",
        "u(($h `+|-|*` $h) `/|%|>>|+` #)",
        "u(abs($h) `-|*` (signed char)$h)",
        "(($u >> #) & `1|7|255|0xffff`)",
        "(($u & `0xff00ff|0xffff|~15u`) ^ ($u << `8|16|24`))",
        "`__dp4a|__sad|__vimax3_u32`($u, $u, $u)",
        "`__vadd4|__vabsdiffu4|__vmaxs2|halves`($u, $u)",
        "`NEAR|FAR`[`#|$u % 16`]",
        "__ldg(WORDS + `LANE + #|128 + (signed char)$h`)",
        "twice([=](u x) { return x * # + $u; }, $u)",
    ],
    "w": [
        *["($w `+|-|*|&|^` $w)"] * 3,
        "($w `<<|>>` `#|37|($u & 63)`)",
        "w((long long)$w >> ($u & 63))",
        "(w($u) `*|+|<< 32 ^` $u)",
        "w((long long)int($u) * int($u))",
        "w(int($u))",
        "($b ? $w : $w)",
        "`quotient|modulo`($w, $w >> ($u & 63))",
        "w((long long)$w `/|%` `#|10|-1000003`)",
        "`min|max|__umul64hi`($w, $w)",
        "bits($d)",
        "w(`__float2ll_rz|__float2ull_rn`(number($f)))",
        "wide_table[$u & 3]",
        "fold((huge($w) << `64|#|($u & 127)` ^ $w) `+|-|*` $w)",
        "w((long long)($h + #) * `$h|4|-24`)",
        f"in[$u % {INPUTS}]",
    ],
    "f": [
        *["($f `+|-|*` $f)"] * 3,
        "($f / $f)",
        "(-$f)",
        "`fmaf|__fmaf_rd`($f, $f, $f)",
        "`__fadd_ru|__fmul_rz`($f, $f)",
        "(`fminf|fmaxf`($f, $f) + 0.0f)",
        "`fabsf|sqrtf|floorf|rintf|truncf|__saturatef`($f)",
        "($b ? $f : $f)",
        "f(`$u|int($u)|short($u)|$w|$d`)",
        "(f($u & 1023) * 0.125f)",
        "via_half($f)",
        "(`1.0f / $f|$f / 3.0f|$f * 0.5f|-fabsf($f)`)",
    ],
    "d": [
        *["($d `+|-|*` $d)"] * 2,
        "($d / $d)",
        "fma($d, $d, -$d)",
        "`fabs|sqrt|ceil`($d)",
        "(`fmin|fmax`($d, $d) + 0.0)",
        "($b ? $d : $d)",
        "d(`$u|int($u)|(long long)$w|$f`)",
    ],
    "h": ["h($h `+|-|*|^` $h)", "h($u)", "h((`signed|unsigned` char)$h)", "($b ? $h : $h)", "h($h >> #)"],
    "b": [
        "($h `<|==|>=` `$h|#|-#`)",
        *["($u `<|>=|==|!=` $u)", "(($u & `1|2|3|8|32`) != 0)", "($u % # == 1)"] * 2,
        "(int($u) `<|>|<=` int($u))",
        "($w `<|==|>=` $w)",
        "((long long)$w < (long long)$w)",
        "($f `<|>=|==|!=` $f)",
        "($d `>|<=|!=` $d)",
        "($b && $b)",
        "($b || $b)",
        "($b != $b)",
        "!$b",
    ],
}

LITERALS = {
    "u": "0u 1u 2u 3u 5u 16u 31u 255u 256u 65535u 0x7fffffffu 0x80000000u 0xffffffffu 0xfffffff0u 2654435761u".split(),
    "w": "0ull 1ull 9ull 0xffffffffull 0x100000000ull 0x8000000000000000ull ~0ull 0x9e3779b97f4a7c15ull".split(),
    "f": "0.0f 1.0f (-1.0f) 0.5f 2.0f 3.25f 0.1f 1e-40f 1e30f (-0.0f)".split(),
    "d": "0.0 1.0 (-2.0) 0.1 1e-310 1e200 4096.5".split(),
    "h": "h(0) h(1) h(-1) h(127) h(-128) h(32767) h(-32768)".split(),
    "b": ["true", "false"],
}

# These need the variables that every function declares: see `Generator.body`.
STATEMENTS = [
    *["@u `=|+=|^=|-=|*=` $u;"] * 8,
    *["@w `=|+=|^=` $w;", "@f `=|+=|*=` $f;"] * 3,
    "@d `=|+=` $d;",
    "@b = $b;",
    "@h `=|+=` $h;",
    *["`NEAR|FAR`[`#|$u % 16`] `=|+=` $u;", "@u += `NEAR|FAR`[`#|$u % 16`];"] * 2,
    "((unsigned char *)`NEAR|FAR|array`)[`#|$u % 24`] `=|+=` $u;",
    "((uint4 *)`NEAR|FAR`)[`1|$u & 3`] = make_uint4($u, $u, $u, $u);",
    "{ u *p = `NEAR|FAR` + `0|4|#`; p[0] = $u; p[1] `=|+=` $u; p[2] = p[`0|3`]; p[3] = $u; }",
    "{ w t; memcpy(&t, (char *)`NEAR|FAR|array` + #, 8); @w += t; memcpy(`NEAR|FAR|array` + `0|3`, &t, `8|7|3`); }",
    "@u += `atomicAdd|atomicMin|atomicExch|atomicInc`(`FAR + #|&OWN|$b ? &OWN : FAR`, $u);",
    "for (int k = `0|1|$u % 4`, n = `7|count|$u % 8`; k `<|<=` n; k += `1|1|2|3`)"
    " `NEAR|FAR`[`k|2 * k + 1|7 - k`] `=|+=` `NEAR[k + 1]|FAR[3]|WORDS[k * # + LANE]|$u` * #;",
    "for (const u *p = `NEAR|WORDS + LANE`, *end = p + `count|$u % 16`; p != end; p++) @u = @u * 3 + *p;",
    "for (`int|long long|h` k = `40|count * 8|$u % 50`; k >= `0|-3`; k--) @u += WORDS[k * `1|2|3` + 20] ^ k;",
    "{ u t[20] = {}; for (int k = 0; k < 20; k++) t[k] = t[k / 2] + $u; @u += t[`#|$u % 20`]; }",
    "mixed = remake(mixed, $h, $d, $h, $b, $w);",
    "{ Shape s; Square t; s.side = $u; t.side = $u; @u += ($b ? &s : &t)->area($u); }",
    '{ u t = $u, v = $u; asm("add.cc.u32 %0, %0, %2; madc.hi.u32 %1, %1, %0, %1;" : "+r"(t), "+r"(v) : "r"($u));'
    " @u += t ^ v; }",
    "{ u t = @u; @u = @u; @u = t; }",
    "array[`$u|#` % 6] `=|+=` $u;",
    "@u += array[`$u|#` % 6];",
    "mixed.`a|c|h|v[1]|v[$u % 3]` `=|^=` $u;",
    "@u ^= mixed.`a|c|h|v[2]|v[$u % 3]`;",
    "{ Mixed copy = mixed; copy.l += $w; copy.x = $f; if ($b) mixed = copy; }",
    "OWN `=|+=` $u;",
    "@u += OWN;",
    "{ u *p = $b ? &`@u|array[# % 6]|mixed.a` : &`@u|OWN|array[$u % 6]`; *p += $u; }",
    "update(&`@u|OWN|array[$u % 6]`, $u);",
    f"{{ uint4 v = ((const uint4 *)in)[$u % {INPUTS // 2}]; @u += v.x ^ v.w; @u -= v.y * v.z; }}",
    "{ volatile u t = $u; @u += t; }",
    "@u += descend($u % 4, $u);",
    "@u += ($b ? first : second)($u, $f);",
    "@f += `sinf|logf`($f + zero);",  # nvcc folds a constant with the host's library, whose last bit differs
    '{ u t = $u; asm("{ .reg .pred p; setp.lt.u32 p, %0, %1; @p xor.b32 %0, %0, %1; }" : "+r"(t) : "r"($u));'
    " @u += t; }",
]
COLLECTIVES = [
    "__syncthreads();",
    "@u += `__syncthreads_count|!!__syncthreads_or|!!__syncthreads_and`($b);",
    f"common[threadIdx.x] = $u; __syncthreads(); @u += common[$u % {BLOCK}]; __syncthreads();",
    "common[threadIdx.x] = 1; __syncthreads(); `atomicAdd|atomicXor|atomicMax`(&common[$u % 8], $u); __syncthreads();"
    " @u += common[$u % 8]; __syncthreads();",
    "common[threadIdx.x] = $u; __syncwarp(); @u ^= common[threadIdx.x ^ #]; __syncthreads();",
    "@u += `__shfl_sync|__shfl_xor_sync|__shfl_up_sync|__shfl_down_sync`(~0u, $u, `#|($u & 31)`, `32|32|8`);",
    "{ u t[4] = {$u, $u, $u, $u};"
    ' asm volatile("mma.sync.aligned.m16n8k16.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5}, {%6},'
    ' {%0, %1, %2, %3};"'
    ' : "+r"(t[0]), "+r"(t[1]), "+r"(t[2]), "+r"(t[3]) : "r"($u), "r"($u), "r"($u)); @u += t[0] ^ t[3];'
    " @u -= t[1] * t[2]; }",
    '{ u t, v; asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;"'
    ' :: "r"(AT(common + threadIdx.x)), "l"(WORDS + $u % 99) : "memory"); __syncthreads();'
    ' asm volatile("ldmatrix.sync.aligned.m8n8.x2`|.trans`.shared.b16 {%0, %1}, [%2];"'
    ' : "=r"(t), "=r"(v) : "r"(AT(common + $u % 24 * 4)) : "memory"); @u += t - v; __syncthreads(); }',
    "{ u m = LANE & 8 ? 0xff00ff00 : 0x00ff00ff;"
    " @u += `__reduce_xor_sync|__match_any_sync|__ballot_sync`(m, $u % 3); }",
    "@w ^= __shfl_xor_sync(~0u, $w, #);",
    "@f += __shfl_down_sync(~0u, $f, #);",
    "@u += `__ballot_sync|!!__any_sync|!!__all_sync`(~0u, $b);",
    "@u += `__reduce_add_sync|__reduce_max_sync|__match_any_sync`(~0u, $u % 5);",
    "{ b c = $b; u m = __ballot_sync(~0u, c); if (c) { @u += __shfl_sync(m, $u, __ffs(m) - 1); __syncwarp(m);"
    " @u ^= __ballot_sync(m, $b); } }",
    "{ u t = $u; if ($b) @u += __shfl_xor_sync(~0u, t, 1); else @u -= __shfl_xor_sync(~0u, t * 3, 1); }",
    "{ u t = $u; if (threadIdx.x == 0) common[0] = common[1] = 0; __syncthreads(); if (LANE % 8 == 1) {"
    " while (atomicCAS(&common[0], 0, 1)); __threadfence_block(); *(volatile u *)&common[1] += t;"
    " __threadfence_block(); atomicExch(&common[0], 0); } __syncthreads(); @u += common[1]; __syncthreads(); }",
]
VARIABLES = {
    "u": (1, "u({0})"),
    "w": (4, "{0}"),
    "f": (3, "short({0}) / 64.0f"),
    "d": (8, "int({0}) / 1024.0"),
    "b": (3, "{0} & 16"),
    "h": (8, "h({0})"),
}
HASHED = {"f": "bits({})", "d": "bits({})"}

DIALECT = Dialect(
    "p", ["-fmad=false"], PRELUDE, EXPRESSIONS, LITERALS, VARIABLES, STATEMENTS, COLLECTIVES, hashed=HASHED
)
