"""Random CUDA programs whose results are fully defined, and a reducer that keeps them so.

A program is a tree of text templates. Divisors, shift counts and indices are guarded where they are used, NaNs never
reach an integer, threads share memory only between barriers, and barriers stand only where the whole block arrives.
So any statement may be dropped, and any expression replaced by a part of it, without making the program invalid.
"""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

BLOCK = 96  # three warps
BLOCKS = 2  # further blocks repeat the work of these, and add their results to the same words
COPIES = 1585  # of those blocks, at most: enough to fill a GPU, and odd, so that their sum loses nothing
INPUTS = 256
ARGUMENTS = ["u32:0", "u32:5", "u64:0x123456789abcdef", "f32:1.75"]
PARAMETERS = "u zero, u count, w big, f scale"
MAX_REPEATS = 48  # of one statement, by the loops and calls around it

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

# In a template, $u is an expression of type u, @u a variable of that type, # a number from 1 to 9, and `x|y` one of
# the choices. No expression has side effects.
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
    '{ u t = $u, v = $u; asm("add.cc.u32 %0, %0, %2; madc.hi.u32 %1, %1, %2, %1;" : "+r"(t), "+r"(v) : "r"($u));'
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
    "@f += `sinf|logf`($f);",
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
    ' asm volatile("mma.sync.aligned.m16n8k16.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"'
    ' : "+r"(t[0]), "+r"(t[1]), "+r"(t[2]), "+r"(t[3]) : "r"($u), "r"($u), "r"($u)); @u += t[0] ^ t[3]; @u -= t[1] * t[2]; }',
    '{ u t, v; asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;"'
    ' :: "r"(AT(common + threadIdx.x)), "l"(WORDS + $u % 99) : "memory"); __syncthreads();'
    ' asm volatile("ldmatrix.sync.aligned.m8n8.x2`|.trans`.shared.b16 {%0, %1}, [%2];"'
    ' : "=r"(t), "=r"(v) : "r"(AT(common + $u % 24 * 4)) : "memory"); @u += t - v; __syncthreads(); }',
    "{ u m = LANE & 8 ? 0xff00ff00 : 0x00ff00ff; @u += `__reduce_xor_sync|__match_any_sync|__ballot_sync`(m, $u % 3); }",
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


@dataclass
class Node:
    """Text with children. The kind is a type for an expression, `s` for a statement, and empty for what must stay."""

    kind: str
    parts: list["str | Node"]

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def children(self) -> list["Node"]:
        return [part for part in self.parts if isinstance(part, Node)]


@dataclass(frozen=True)
class Scope:
    variables: dict[str, list[str]]  # by type; these may be assigned
    readable: dict[str, list[str]]
    uniform: list[str]  # of type u, and the same in all threads of the block
    converged: bool  # the whole block runs this together, and no thread may leave alone
    exits: list[str] = field(default_factory=list)  # the jumps that a thread may take by itself
    depth: int = 0
    repeats: int = 1


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.name = f"p{seed}"
        self.serial = 0
        self.functions: list[tuple[str, bool]] = []  # the template of a call, and whether it needs the whole block
        # Each program leaves out some of the templates, so that the rest meet more often.
        self.statements = self.some(STATEMENTS)
        self.collectives = self.some(COLLECTIVES)
        self.expressions = {kind: self.some(templates) for kind, templates in EXPRESSIONS.items()}

    def some(self, templates: list[str]) -> list[str]:
        share = self.rng.choice([0.2, 0.5, 1])
        return [templates[0], *(template for template in templates if self.rng.random() < share)]

    def fresh(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}{self.serial}"

    def fill(self, kind: str, template: str, scope: Scope, depth: int) -> Node:
        text = re.sub(r"`(.*?)`", lambda match: self.rng.choice(match[1].split("|")), template)
        parts: list[str | Node] = []
        for piece in re.split(r"([$@][uwfdbh]|#)", text):
            if piece == "#":
                parts.append(str(self.rng.randint(1, 9)))
            elif len(piece) == 2 and piece[0] == "@":
                parts.append(self.rng.choice(scope.variables[piece[1]]))
            elif len(piece) == 2 and piece[0] == "$":
                parts.append(self.expression(piece[1], scope, depth - 1))
            else:
                parts.append(piece)
        return Node(kind, parts)

    def expression(self, kind: str, scope: Scope, depth: int) -> Node:
        if depth > 0 and self.rng.random() < 0.75 or kind == "b" and depth >= 0 and self.rng.random() < 0.8:
            return self.fill(kind, self.rng.choice(self.expressions[kind]), scope, depth)
        return Node(kind, [self.rng.choice(scope.readable[kind] if self.rng.random() < 0.8 else LITERALS[kind])])

    def uniform(self, scope: Scope) -> str:
        return f"({self.rng.choice(scope.uniform)} >> {self.rng.randint(0, 2)} ^ {self.rng.choice(scope.uniform)})"

    def block(self, scope: Scope, most: int = 4) -> Node:
        inner = replace(scope, depth=scope.depth + 1)
        return Node("s", [self.statement(inner) for _ in range(self.rng.randint(1, most))])

    def branch(self, scope: Scope) -> Node:
        if scope.converged and self.rng.random() < 0.4:
            test: str | Node = f"{self.uniform(scope)} & 1"
        else:
            test, scope = self.expression("b", scope, 2), replace(scope, converged=False)
        otherwise = [self.block(scope)] if self.rng.random() < 0.5 else []
        return Node("s", ["if (", test, ") {\n", self.block(scope), "} else {\n", *otherwise, "}\n"])

    def switch(self, scope: Scope) -> Node:
        inner, stride = replace(scope, converged=False), self.rng.choice([1, 1, 7])
        parts: list[str | Node] = ["switch (", self.expression("u", scope, 1), f" % 10 * {stride}) {{\n"]
        labels = [f"case {value * stride}" for value in self.rng.sample(range(10), self.rng.randint(2, 7))]
        labels.insert(self.rng.randint(0, len(labels)), "default")
        for label in labels:
            parts += [
                f"{label}:;\n",
                self.block(replace(inner, depth=scope.depth + 1), 2),
                self.rng.choice(["", "break;", "break;"]),
            ]
        return Node("s", [*parts, "}\n"])

    def loop(self, scope: Scope) -> Node:
        trips, counter = self.rng.randint(2, min(12, MAX_REPEATS // scope.repeats)), self.fresh("i")
        together = scope.converged and self.rng.random() < 0.5
        bound: list[str | Node] = [str(trips)]
        if self.rng.random() < 0.6:
            bound = ["int(", self.uniform(scope) if together else self.expression("u", scope, 1), f" % {trips + 1})"]
        inner = replace(
            scope,
            readable=scope.readable | {"u": [*scope.readable["u"], *[f"u({counter})"] * 3, f"WORDS[{counter} + LANE]"]},
            uniform=[*scope.uniform, f"u({counter})"] if together else scope.uniform,
            converged=together,
            exits=[] if together else [*scope.exits, "break;", "continue;"],
            repeats=scope.repeats * trips,
        )
        pragma = self.rng.choice(
            ["", "", "#pragma unroll\n", "#pragma unroll 1\n", "#pragma unroll 2\n", "#pragma unroll 3\n"]
        )
        before, after, end = self.rng.choice(
            [
                (f"{pragma}for (int {counter} = 0; {counter} < ", f"; {counter}++) {{\n", "}\n"),
                (
                    f"{pragma}for (int {counter} = ",
                    f"; {counter} > 0; {counter} -= {self.rng.randint(1, 2)}) {{\n",
                    "}\n",
                ),
                (f"{{ int {counter} = ", f";\n{pragma}do {{\n", f"}} while (--{counter} > 0); }}\n"),
            ]
        )
        if "<" in before and len(bound) > 1:  # the body may change what the bound is made of
            before, after = f"{pragma}for (int {counter} = 0, end = ", f"; {counter} < end; {counter}++) {{\n"
        return Node("s", [before, *bound, after, self.block(inner), end])

    def tangle(self, scope: Scope) -> Node:
        """Labelled blocks with jumps among them in any direction, which makes loops that have several entries."""
        labels, fuel = [self.fresh("l") for _ in range(self.rng.randint(2, 4))], self.fresh("fuel")
        jumps = [f"if (--{fuel} > 0) goto {label};" for label in labels]
        inner = replace(scope, converged=False, exits=[*scope.exits, *jumps], repeats=scope.repeats * 3)
        parts: list[str | Node] = [f"{{ int {fuel} = 4;\n"]
        for label in labels:
            parts += [self.exit(inner), f"{label}:;\n", self.block(inner, 2)]
        return Node("s", [*parts, self.exit(inner), "}\n"])

    def exit(self, scope: Scope) -> Node:
        return Node("s", ["if (", self.expression("b", scope, 1), f") {{ {self.rng.choice(scope.exits)} }}\n"])

    def statement(self, scope: Scope) -> Node:
        roll, may_nest = self.rng.random(), scope.depth < 4
        if roll < 0.3 and may_nest:
            loops = [self.loop] * 4 + [self.tangle] if scope.repeats * 3 <= MAX_REPEATS else []
            return self.rng.choice([self.branch] * 4 + [self.switch] + loops)(scope)
        if roll < 0.38 and scope.exits:
            return self.exit(scope)
        calls = [call for call, needs_block in self.functions if scope.converged or not needs_block]
        templates = self.statements
        if roll > 0.92 and calls and scope.repeats <= 6:
            templates = calls
        elif roll > 0.75 and scope.converged:
            templates = self.collectives
        return self.fill("s", self.rng.choice(templates) + "\n", scope, self.rng.randint(1, 4))

    def body(self, seed: str, size: int, statements: int, converged: bool, finish: str) -> Node:
        """Declares variables, works on them, and hands their hash to `finish`, so that they are live throughout."""
        counts = {"u": size, "w": 1 + size // 4, "f": 1 + size // 3, "d": 1 + size // 8, "b": 1 + size // 3}
        counts["h"] = 1 + size // 8
        variables = {kind: [self.fresh(kind) for _ in range(count)] for kind, count in counts.items()}
        starts = {
            "u": "u({})",
            "w": "{}",
            "f": "short({}) / 64.0f",
            "d": "int({}) / 1024.0",
            "b": "{} & 16",
            "h": "h({})",
        }
        parts: list[str | Node] = [
            f"u array[6] = {{{seed}, 1, 2}}; Mixed mixed = {{{seed}, 2, -3, 4, 5}}; w hash = 0;\n"
        ]
        hashes = [f"array[{i}]" for i in range(6)] + [f"NEAR[{i}]" for i in range(16)]
        hashes += [f"mixed.{name}" for name in "a c h l v[0] v[1] v[2]".split()]
        for kind, names in variables.items():
            for name in names:
                loaded = starts[kind].format(f"in[({seed} + {self.rng.randrange(INPUTS)}) % {INPUTS}]")
                start = Node(kind, [loaded if self.rng.random() < 0.8 else self.rng.choice(LITERALS[kind])])
                parts.append(Node("s", [f"{kind} {name} = ", start, ";\n"]))
                hashes.append(f"bits({name})" if kind in "fd" else name)
        uniform = [f"(blockIdx.x % {BLOCKS})", "count", *(f"WORDS[{self.rng.randrange(INPUTS)}]" for _ in range(3))]
        readable = variables | {"u": [*variables["u"], "threadIdx.x", *uniform[:3]]}
        readable |= {"w": [*variables["w"], "big"], "f": [*variables["f"], "scale"]}
        scope = Scope(variables, readable, uniform, converged, [] if converged else ["goto done;"])
        parts += [self.statement(scope) for _ in range(statements)]
        leave = f"{finish.format(self.rng.choice(variables['u']))}; return{'' if 'FINISH' in finish else ' 0'};"
        parts.append(self.block(replace(scope, converged=False, exits=["goto done;", leave])))
        parts += ["done:\n", *(Node("s", [f"hash = hash * 1000003 + {value};\n"]) for value in hashes)]
        return Node("", [*parts, finish.format("hash") + ";\n"])

    def function(self) -> Node:
        name, converged = self.fresh(f"{self.name}_"), self.rng.random() < 0.3
        inlining = self.rng.choice(["", "__noinline__", "__forceinline__"])
        header = (
            f"template <int N> __device__ {inlining} w {name}(const w *in, {PARAMETERS}, u *own, u *common, u x, u &y,"
            " Mixed m) {\n"
        )
        body = self.body("(x + N + m.v[1])", self.rng.choice([2, 3, 12]), self.rng.randint(1, 4), converged, "y += {}")
        call = f"{{ u y = $u; w t = {name}<`1|2`>(in, zero, count, big, scale, own, common, $u, y, mixed);"
        call += " @w += t; @u += y; }"
        self.functions.append((call, converged))
        return Node("", [header, Node("s", [body]), "return m.l + y;\n}\n"])

    def program(self) -> Node:
        functions = [self.function() for _ in range(self.rng.choice([0, 0, 1, 2]))]
        bounds = self.rng.choice(["", "", f"__launch_bounds__({BLOCK}, 16)"])
        header = f'extern "C" __global__ void {bounds} {self.name}(const w *__restrict__ in, w *out, {PARAMETERS}) {{\n'
        shared = f"SHARED own[{BLOCK}], common[{BLOCK}]; OWN = threadIdx.x;\n"
        shared += "for (int k = 0; k < 4; k++) ((uint4 *)NEAR)[k] = make_uint4(k, LANE, count, 7);\n"
        size = self.rng.choice([2, 3, 4, 6, 10, 24, 60, 110])
        body = self.body(
            f"(threadIdx.x + blockIdx.x % {BLOCKS})", size, self.rng.randint(3, 12), True, "FINISH({} * 3ull + OWN)"
        )
        return Node("", [*functions, header, shared, body, "}\n"])


def generate(seed: int) -> Node:
    """The kernel is named p and the seed. The program needs PRELUDE before it, and -fmad=false."""
    return Generator(seed).program()


def inputs() -> bytes:
    return random.Random(0).randbytes(8 * INPUTS)


def simplifications(node: Node) -> Iterator[list[str | Node]]:
    """Other parts that the node could have, the most drastic first."""
    if node.kind == "s" and node.parts:
        yield []
    if node.kind in LITERALS and len(str(node)) > len(LITERALS[node.kind][1]) + 3:
        yield [LITERALS[node.kind][1]]
    if node.kind and any(isinstance(part, str) for part in node.parts):
        yield from (child.parts for child in node.children() if child.kind == node.kind)


def reduce(program: Node, still_fails: Callable[[], bool]) -> None:
    """Simplifies the program in place for as long as it fails. What no longer compiles must count as not failing."""

    def visit(node: Node) -> None:
        original = node.parts
        for parts in list(simplifications(node)):
            node.parts = parts
            if still_fails():
                return visit(node)
        node.parts = original
        for child in reversed(node.children()):
            visit(child)

    before = ""
    while before != str(program):
        before = str(program)
        visit(program)
