"""Programs made of what kernels are made of: signed indices, pointers into every space, values that are the same in all
threads, small classes, and the loops that optimizers look for. Their results hold with or without fused multiply-adds.

i is a signed number of at most 15 bits, and e a float that holds a whole number of at most 1,000: arithmetic on them is
exact. p points to eight aligned words of the thread's own, and c to eight that it may read. n and g are unsigned
numbers that start out the same in all threads.
"""

import operators
from dialect import BLOCK, BLOCKS, COPIES, INPUTS, Dialect

PRELUDE = f"""{operators.PRELUDE}
typedef int i; typedef float e; typedef u n; typedef w g; typedef u *p; typedef const u *c;
typedef unsigned char byte; typedef long long ll;
#define MIDDLE ((const int *)in + {INPUTS})
#define KEPT (kept + blockIdx.x * {BLOCK} + threadIdx.x)
__device__ p kept[{BLOCKS * COPIES * BLOCK}];
__device__ inline p tile() {{ SHARED words[{BLOCK}][8]; return words[threadIdx.x]; }}
__device__ __noinline__ p far_tile() {{ return tile(); }}
__device__ __noinline__ p either(p x, p y, u which) {{ return which & 2 ? x : y; }}
__device__ __noinline__ u peek(c x, u at) {{ return x[at % 8]; }}
__device__ __noinline__ u pure(u x) {{ u t = 0; for (; x % 5; x /= 3) t += x; return t; }}
__device__ __noinline__ void deepen(p x, u left) {{
    u t[2] = {{x[0], left}}; if (left) deepen(t, left - 1); x[1] += t[1]; }}
__device__ inline bool find(c x, u wanted, int &at) {{
    for (at = 0; at < 8; at++) if (x[at] % 4 == wanted % 4) return true; return false; }}
__device__ inline void add_to(u *__restrict__ to, const u *__restrict__ from, int count) {{
    for (int k = 0; k < count; k++) to[k % 2] += from[k]; }}
template <class T> __device__ void exchange(T &x, T &y) {{ T t = x; x = y; y = t; }}
struct Flags {{ u low : 3; int middle : 11; w high : 37; bool on : 1; }};
union Cell {{ w whole; u words[2]; short shorts[4]; signed char bytes[8]; }};
template <class T, int N> struct Row {{
    T at[N];
    __device__ T &operator[](u k) {{ return at[k % N]; }}
    __device__ Row operator+(const Row &other) const {{
        Row sum; for (int k = 0; k < N; k++) sum.at[k] = at[k] + other.at[N - 1 - k]; return sum; }}
    __device__ u total() const {{ u t = 0; for (T x : at) t = t * 31 + x; return t; }} }};
template <class T, int N> __device__ Row<T, N> row_of(u x) {{
    Row<T, N> row; for (T &part : row.at) part = T(x = x * 69069 + 1 >> 3); return row; }}
template <class R> __device__ __noinline__ R turned(R row, u k) {{ exchange(row[k], row[0]); return row; }}
struct Span {{
    p start; int size; __device__ p begin() {{ return start; }} __device__ p end() {{ return start + size; }} }};
struct Guard {{
    u &log; u mark;
    __device__ Guard(u &log, u mark) : log(log), mark(mark) {{ log = log * 3 + 1; }}
    __device__ ~Guard() {{ log = log * 5 + mark; }} }};
struct Link {{ Link *next; u value; }};
__device__ u (*const steps[])(u, f) = {{first, second, first}};
__constant__ __align__(16) u aligned_table[8] = {{5, 0x80000001u, 2, 0xfffffffeu, 64, 0, 999, 7}};
__constant__ Row<short, 5> rows[3] = {{{{1, -2, 3, -4, 5}}, {{-32768, 32767}}, {{9, 8, 7, 6, -5}}}};
"""

EXPRESSIONS = {
    "u": [
        *["($u `+|-|*|^|&` $u)", "u($i)", "$n", "($u `+|^|*` $n)", "$c[`0|1|2|3|7|$u % 8`]"] * 3,
        "($u `<<|>>` `#|($n & 31)`)",
        "($b ? $u : $u)",
        "($u `/|%` `#|($n % 999 + 1)`)",
        "u($i * $i `+|-` $i)",
        "u($i * # + # `/|%|>>` #)",
        "u(`$w|$g` >> `0|32|#`)",
        "u(int($e))",
        "bits($f)",
        "u($b) + u($b)",
        "u(MIDDLE[$i % 100 `+|-` `#|$i % 50|int(LANE)`])",
        "u(MIDDLE[(`$i|ll($i)` % 9 + #) * `2|3|-4` - #])",
        "WORDS[`byte|(unsigned short)byte`($u + `#|250`) + #]",
        "WORDS[(($u | 0xffffff00u) + `256|300`) `+|*` 1u]",
        "u(((const `signed char|short|byte` *)$c)[`0|1|2|3|$u % 16`])",
        "u(rows[$u % 3].at[`2|$n % 5|$u % 5`])",
        "`peek($c, $u)|pure($u)`",
        "u(flags.`low|middle|high|on`)",
        "u(cell.`words[1]|shorts[1]|bytes[5]|bytes[$u % 8]`)",
        'u("a string of sixteen"[$u % 16])',
        "($u << # | $u >> 32 - #)",
        "(1u << ($u & 31)) `-|+` 1",
        "u(1 << ($u & 31) < 0)",
    ],
    "w": [
        *["($w `+|-|*|^` $w)", "$g", "w(ll($i) * $i * $i)"],
        "(w($u) `*|+|<< 32 ^` $n)",
        "w(ll($i) `+|-|*` int($u))",
        "w(ll($w) `/|%|>>` `#|32`)",
        "($b ? $w : $g)",
        "((const w *)$c)[`0|1|$u % 4`]",
        "cell.whole",
        "bits($d)",
    ],
    "i": [
        "(($i `+|-` $i) `/ 2|% 30000|>> 2`)",
        "($i * $i `% 30000|/ 32768|>> 16`)",
        "(($i * # `+|-` #) / `16|10|-12`)",
        "($i `/|%` `#|-#|($i * 2 + 1)`)",
        "(-$i)",
        "`min|max`($i, $i)",
        "min(max($i * #, -#), 255)",
        "abs($i)",
        "($b ? $i : $i)",
        "($i < 0 ? -1 : $i > 0)",
        "(int(`$u|$n` `% 1000|& 255|>> 20`) - `0|#|500`)",
        "int((signed char)$u)",
        "int($e)",
        "(int(threadIdx.x) `-|*|/|%` #)",
        "(flags.middle * #)",
    ],
    "e": [
        "e(int($e * $e `+|-` $e) % 1000)",
        "e(int($e * $e `+|-` $e * $e) % 999)",
        "e(int(`-|`($e * $e) - `$e|#`) / 1002)",
        "e(int($e - d($e) * $e * $e + $e * 2.0) % 1000)",
        "floorf($e * 0.5f `+|-` $e / 4)",
        "`-|fabsf|-fabsf`($e)",
        "`fminf|fmaxf`($e, $e)",
        "($b ? $e : $e)",
        "e($i % 1000)",
    ],
    "n": [
        *["($n `+|-|*|&|^` $n)"] * 3,
        "($n | `#|$n`)",
        "($n `<<|>>` `#|($n & 31)`)",
        "n(int($n) >> #)",
        "($n `/|%` `#|($n % 99 + 1)`)",
        "($n `<|==|>` $n ? $n : $n)",
        "`min|max|__umulhi`($n, $n)",
        "n(`__popc|__clz|__brev|short|byte`($n))",
        "n($g >> `0|32|#`)",
        "`WORDS|table`[$n % 8]",
        f"`count|zero|blockIdx.x % {BLOCKS}|blockDim.x|threadIdx.x / 32|threadIdx.y` + 0",
        "bits(__fmul_rn(scale, f($n)))",
    ],
    "g": ["($g `+|-|*|^` $g)", "(g($n) `*|+` $n)", "g(int($n))", "($g `<<|>>` `#|40|($n & 63)`)", "big", "in[$n % 99]"],
    "p": [
        "($b ? $p : $p)",
        "either($p, $p, $u)",
        "(`NEAR|FAR` + `$u|$n` % 3 * 4)",
        "(local + ($u & 4))",
        "(p)(size_t($p) + zero)",
        "`tile|far_tile`()",
    ],
    "c": ["c($p)", "c($p)", "($b ? $c : $c)", "(WORDS + `$u|$n|LANE` % 64 * 4)"],
    "f": [
        "($f `+|-` `$f|__fmul_rn($f, $f)`)",
        "__fadd_rn($f * $f, $f)",
        "__fdiv_rn($f, $f)",
        "f(`$u|$i|$n|$d`)",
        "(-$f)",
    ],
    "d": ["($d `+|-` __dmul_rn($d, $d))", "fma($d, $d, $d)", "d(`$i|$g|$f`)", "($b ? $d : $d)"],
    "b": [
        *["($i `+ #|- #|* #|` `<|<=|==|>` $i `+ #|- #|`)", "($n `<|>=|!=` $n)", "(($n & `1|2|4`) != 0)"] * 2,
        "($u + # `<|>` $u)",
        "(($u & `1|2|3|8|32`) != 0)",
        "($i % `2|4|#` `==|!=|<` `0|1|-1`)",
        "(u($i) < `#00|$n`)",
        "(`ll|w`($i) `<|>=` `ll($n)|$i|int($u)`)",
        "($g `<|!=` $g)",
        "(`threadIdx.x|LANE|threadIdx.x / 32` `<|==|>=` `0|1|#|32`)",
        "($p `==|!=` $p)",
        "($e `<|==|>=` $e)",
        "($f `<|!=|>=` $f)",
        "($b && $b)",
        "($b || $b)",
        "!$b",
    ],
}
# The sign keeps nvcc from reading (u(int(x))) as a cast to the type of a function.
EXPRESSIONS = {kind: [f"({'+ ' * (kind != 'b')}{text})" for text in texts] for kind, texts in EXPRESSIONS.items()}

LITERALS = {kind: operators.LITERALS[kind] for kind in "uwfdb"} | {
    "i": "0 1 (-1) 7 255 (-128) 32767 (-32767)".split(),
    "e": "0.0f 1.0f (-1.0f) 2.0f 1000.0f".split(),
    "n": [*operators.LITERALS["u"], "count", "zero"],
    "g": [*operators.LITERALS["w"], "big"],
    "p": ["(local + 0)", "NEAR", "(local + 4)", "(FAR + 4)", "tile()"],
    "c": ["(WORDS + 4)", "WORDS", "c(local)", "c(aligned_table)", "c(tile())"],
}

VARIABLES = {
    "u": (1, "u({0})"),
    "w": (8, "{0}"),
    "i": (2, "int({0}) % 30000"),
    "e": (6, "int({0}) % 1000"),
    "n": (2, "n({1})"),
    "g": (8, "{1}"),
    "p": (12, "{0} & 4 ? tile() : NEAR"),
    "c": (16, "WORDS + {1} % 9 * 4"),
    "f": (16, "short({0}) / 64.0f"),
    "d": (32, "int({1}) / 1024.0"),
    "b": (4, "{1} & 16"),
}
ROW = "`byte, 3|byte, 7|short, 5|u, 3|u, 9|w, 2|short, 40`"

STATEMENTS = [
    *["@u `=|+=|^=` $u;", "@i = $i;", "@n `=|+=|^=` $n;"] * 5,
    *["@w `=|+=` $w;", "@g `=|+=` $g;", "@e = $e;", "@p = $p;", "@c = $c;", "@b = $b;"] * 2,
    "@f `=|+=` $f;",
    "@d `=|+=` $d;",
    *["$p[`0|1|2|3|7|$u % 8`] `=|+=` $u;"] * 4,
    "exchange(`@u|$p[1]|local[$u % 12]`, `@u|$p[2]|cell.words[1]`);",
    "exchange(@n, @n); exchange(@p, @p);",
    "flags.`low|middle|high|on` `=|+=|^=` $u;",
    "cell.`whole|words[1]|shorts[2]|bytes[1]|bytes[$u % 8]|shorts[$n % 4]` = $w;",
    # Neighbouring accesses, which may become one.
    "{ p x = $p; c y = $c; x[0] = y[1]; x[1] = y[0] + $u; x[2] = y[`2|3`]; x[3] = y[3] ^ x[`0|4`]; }",
    "{ auto x = (`byte|short` *)$p + `0|1|4`; auto y = (const `byte|signed char` *)$c; x[0] = y[0] + $u; x[1] = y[1];"
    " x[3] = y[`2|7`]; x[2] = y[3] >> 1; }",
    "{ uint4 v = *(const uint4 *)$c; p x = $p; x[1] = $u; *(uint2 *)(x + `0|2`) = make_uint2(v.w, x[1] + v.x); }",
    "{ u t[8]; memcpy(t, $c, 32); t[$u % 8]++; memcpy((char *)$p + `0|1|4`, (char *)t + `0|2|8`, `24|5|$u % 20`); }",
    "memset((char *)$p + `0|#`, `0|$u`, `#|16|$n % 16`);",
    # Pointers that go through memory.
    "KEPT[0] = $p; @p = KEPT[zero];",
    "{ p t[3] = {$p, $p, $p}; t[$u % 3][#u % 8] += $u; @c = t[`$u|$n` % 3]; }",
    "{ Link t[3] = {{t + 1, $u}, {t + 2, $u}, {nullptr, $u}}; if ($b) t[0].next = t[1].next;"
    " for (Link *at = t; at; at = at->next) @u = @u * 3 + at->value; }",
    "deepen($p, $u % 3);",
    "@u += steps[`$u|$n|#` % 3]($u, $f);",
    "@u += `atomicAdd|atomicMax|atomicOr|atomicDec`(`tile()|far_tile()|FAR` + `0|1|$u % 8`, $u);",
    "@w ^= `atomicAdd|atomicMin|atomicXor|atomicExch`((w *)(`tile()|FAR|$b ? FAR : tile()`) + 1, $w);",
    # Classes.
    f"{{ auto x = row_of<{ROW}>($u), y = x; y[$u] += $u; x = `x + y|turned(x + y, $u)|$b ? x : y`; @u += x.total(); }}",
    f"{{ typedef Row<{ROW}> R; R t[3] = {{}}; t[$u % 3][$u] = $u; t[$n % 3] = t[0] + t[1];"
    f" @u += t[`2|$u % 3`].total(); }}",
    "for (u &x : Span{$p, int(`$u|$n|#` % 9)}) x = x * # + $u;",
    "{ int at; if (find($c, $u, at) `&&|&& !` ($b)) @u += at; else @i = at - #; }",
    "{ u t[8] = {$u, $u, 3}; add_to($p, t, `8|$u % 9|count`); }",
    "{ const u t[] = {#, #0, #00, 0, #, 77}; @u += t[`$u|$n` % 6]; }",
    "switch (`$u|$n` % 12) { case 0: @u += #; case 1: @n = #; break; case 2: case 3: @i = -#; break; case 4: @u = $u;"
    " case 5: @u ^= #; break; case 7: @p = $p; break; case 8: @w++; break; case 9: @b = $b; default: @u--; }",
    # Loops.
    "{ p x = $p; c y = $c; for (int k = 0, end = `$u|$n` % 9; k < end; k++) x[`1|7`] `+=|^=|=` y[k] * x[`0|1`]; }",
    "{ p x = $p; for (int k = `1|2`, end = `8|$u % 9`; k < end; k++) x[k] += x[k - 1] `+|^` $u; }",
    "{ p x = $p; for (int k = 1; k < `4|8`; k++) { u t = x[k]; int j = k; for (; j > 0 && x[j - 1] > t;"
    " j--) x[j] = x[j - 1];"
    " x[j] = t; } }",
    "{ int step = `$u|$n` % 3 + 1, pitch = $i % 5; for (int k = $i % 9, end = $i % 20; k `<|<=` end; k += step)"
    " @u = @u * 3 + MIDDLE[k * pitch + `#|k|int(LANE)`]; }",
    "{ int end = $i % 9; for (`int|ll|short` k = end + `#|20|int($u % 30)`; k `>|>=` end;"
    " k -= `1|2|3`) @w += MIDDLE[`k|2 * k - 1|-k`]; }",
    "for (`byte|unsigned short|u|w` k = -`#|int($u % 9)`; k != `0|3`; k++) @u += WORDS[`byte(k)|k + 9 & 63`] `+ k|`;",
    "for (int k = 2147483647 - int($u % 20), end = 2147483647 - int($n % 3); k < end; k++) @w += k;",
    "for (u k = $u % 20; k-- `> 0|`;) @u += WORDS[k + `#|LANE`] >> k % 4;",
    "for (u k = `1|$u % 3 + 1`; k < `64|$n % 200`; k `*= 2|*= 3|+= k / 2 + 1`) @u ^= WORDS[k] + k;",
    "for (e k = 0, end = `4|$e / 128`; k < end; k += `1|0.5f|0.75f`) @u += int(k * 4);",
    "for (int y = 0, size = `3|4|$n % 5|$u % 5`; y < size; y++) for (int x = `0|y`; x < `size|y + 2`; x++)"
    " `@u|local[x]|NEAR[y]` += WORDS[y * size + x] * `local[y]|FAR[x]|#`;",
    "{ u t[5] = {$u, $u}; for (int k = 0, end = `7|$n % 9|$u % 9`; k < end; k++) { u next = t[0] + t[3] * WORDS[k];"
    " for (int j = 0; j < 4; j++) t[j] = t[j + 1]; t[4] = next; } @u += t[1] ^ t[4]; }",
    "{ e t[3][3] = {}, x = $e; for (int k = 0, end = `4|$n % 7`; k < end; k++) for (int r = 0; r < 3; r++)"
    " for (int s = 0; s < 3; s++) t[r][s] += (x + r) * (MIDDLE[k * 3 + s] % 99);"
    " @u += int(t[0][1] - t[2][2] + t[1][$u % 3]); }",
    "{ b wanted = $b; for (int k = 0, end = `$u|$n` % 12; k < end; k++) if (wanted) @u += WORDS[k];"
    " else $p[k % 8] ^= k; }",
    "{ u x = $u % 999, y = $n % 99; while (y) { x %= y; exchange(x, y); } @u += x; }",
    "for (u left = $u & 0x80101031; left; left &= left - 1) @n += __ffs(left);",
    "{ n k = 0; while (k < $u % 9 && WORDS[k] % #) k++; @n += k; }",
    "{ byte t[16] = {}; for (int k = 0; k < `6|count`; k++) t[WORDS[k + LANE] % 16]++; @u += t[$u % 16] + t[#]; }",
]
COMPOUNDS = [
    "{ Guard guard(`@u|local[3]|NEAR[2]`, $u); $s }",
    "[&] { $z }();",
    "{ auto work = [&](int KK) { if ($b) return; $z }; work(#); if ($b) work($i); }",
    "for (int KK : Row<int, 3>{#, -#, $i}.at) { $s }",
    "for (u KK = `LANE|$n % 32|$u % 32`; KK < `40|64`; KK += `32|16`) { $s }",
    "for (`int|ll|byte` KK = `$n|$u` % 5; KK-- > 0;) { $s }",
    "for (int KK = 0, KK_end = $n % 5; KK < KK_end; KK++) { $s }",
    "for (int KK = 0; KK < 4 && $b; KK++) { Guard guard(@u, KK); $s }",
    "{ b KK_found = false; for (int KK = 0; KK < 3 && !KK_found; KK++) { KK_found = $b; $s } if (KK_found) @u += #; }",
    "if (`$n & 1|$n < $n|threadIdx.x / 32 == 1|LANE == 0`) { $s } else if ($b) { $s }",
    "do { if ($b) break; $s } while (false);",
]
COLLECTIVES = [
    "__syncthreads();",
    "@n `=|+=` `__shfl_sync(~0u, $u, #)|__ballot_sync(~0u, $b)|__reduce_add_sync(~0u, $u)|__syncthreads_count($b)`;",
    "{ u t = $u; for (int k = 16; k; k `/= 2|>>= 1`) t += `__shfl_xor_sync|__shfl_down_sync`(~0u, t, k); @u += t; }",
    "{ u t = $u; for (u k = 1; k < 32; k *= 2) { u below = __shfl_up_sync(~0u, t, k); if (LANE >= k) t += below;"
    " } @u ^= t; }",
    "if (threadIdx.x / 32 `==|!=` `1|count % 3`) @n += __shfl_sync(~0u, $u, `0|$n % 32`);",
    "if (threadIdx.x < `16|32`) @u += __shfl_xor_sync(0xffff << (LANE & 16), $u, #);",
    "for (u left = $u % 4; __any_sync(~0u, left); left -= left > 0) @n += __ballot_sync(~0u, left > 1);",
    "for (u left = __ballot_sync(~0u, $b) & 0x11111111; left;"
    " left &= left - 1) @u += __shfl_sync(~0u, $u, __ffs(left) - 1);",
    "common[threadIdx.x] = $u; __syncthreads(); for (u k = `32|blockDim.x / 3`; k; k /= 2) {"
    " if (threadIdx.x < k) common[threadIdx.x] += common[threadIdx.x + k]; __syncthreads(); } @n += common[0];"
    " __syncthreads();",
    f"for (u k = threadIdx.x, t = $u; k < {BLOCK}; k += blockDim.x) common[{BLOCK - 1} - k] = t; __syncthreads();"
    " for (int k = 0; k < `8|count`; k++) @u += common[`k|LANE + k|LANE * 2 + k`] * WORDS[k]; __syncthreads();",
    "if (threadIdx.x == `0|#`) common[5] = $u; __syncthreads(); @n = common[5]; __syncthreads();",
    "for (u k = 0; k < count - 2; k++) { common[threadIdx.x] = $u + k; __syncthreads();"
    " @u += common[threadIdx.x ^ 1 << k]; __syncthreads(); }",
    "{ auto sums = (`f|d|w` *)common; if (threadIdx.x < 4) sums[threadIdx.x] = 0; __syncthreads();"
    " if ($b) atomicAdd(sums + `0|$u % 4`, $u % 99); __syncthreads(); @u += u(sums[$u % 4]); __syncthreads(); }",
    "if (!threadIdx.x) common[0] = 0; __syncthreads(); if ($b) { u t = $u, seen = 0, old;"
    " do old = seen, seen = atomicCAS(common, old, old + t); while (seen != old); } __syncthreads(); @n += common[0];"
    " __syncthreads();",
    "{ u t = $u, other; tile()[#u % 8] = t; __syncwarp(); other = (tile() + (LANE & 1 ? -8 : 8))[$u % 8];"
    " __syncwarp(); @u += other; }",
]

DIALECT = Dialect(
    "q",
    [],
    PRELUDE,
    EXPRESSIONS,
    LITERALS,
    VARIABLES,
    STATEMENTS,
    COLLECTIVES,
    COMPOUNDS,
    hashed=operators.HASHED | {"e": "int({})", "p": "{}[1]", "c": "{}[2]"},
    counters={"i": "{}", "n": "n({})"},
    start="for (int k = 0; k < 8; k++) tile()[k] = k * threadIdx.x;\n",
    objects="__align__(16) u local[12] = {count, LANE, 5}; Flags flags = {1, -2, 3}; Cell cell = {big};\n",
    object_words=[
        *(f"local[{k}]" for k in range(12)),
        *(f"tile()[{k}]" for k in range(8)),
        "flags.middle",
        "flags.high",
        "cell.whole",
    ],
)
