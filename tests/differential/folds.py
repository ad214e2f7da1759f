"""Small programs aimed at folding and instruction selection: a few variables, so that operands repeat, whose values lie
at the edges of their types and near the constants that they meet."""

import operators
from dialect import Dialect

PRELUDE = f"""{operators.PRELUDE}typedef long long ll; typedef unsigned char byte; typedef unsigned short half;
__device__ const u edges[8] = {{0, 4, 32, 128, 256, 0x8000, 0x10000, 0x80000000}};
__device__ inline u edge(w x) {{ return x & 0x300 ? edges[x % 8] * (x & 64 ? -1 : 1) + u(x >> 32) % 5 - 2 : x >> 16; }}
__device__ inline w wide_edge(w x) {{ return x & 0x400 ? w(int(edge(x))) : w(edge(x >> 11)) << 32 | edge(x >> 3); }}
"""

SMALL = "`0|1|2|3|4|5|31|32|127|128|255|256`"
NUMBER = "`0u|1u|2u|4u|5u|32u|128u|255u|256u|0x8000u|0xffffu|0x7fffffffu|0x80000000u|-1u|-2u|-4u|-128u|-256u`"
MASK = "`1|3|0xf0|0xff|0xff00|0xffff|0xff0000|0xff00ff|0xff000000|0xffff0000|0x7fffffff|0x80000000|~1u|~0xffu`"
WIDE = "`0ull|1ull|32ull|0xffffffffull|0x100000000ull|0xffffffff00000000ull|0x7fffffffull|(1ull << 63)|-1ull|-4ull`"
SHIFT = "`1|2|4|7|8|8|15|16|16|24|24|31`"
LONG_SHIFT = "`1|2|8|16|24|31|32|32|33|40|48|56|63`"
RELATION = "`<|<=|==|!=|>=|>`"
CAST = "`u|int|int|short|half|byte|signed char`"

EXPRESSIONS = {
    "u": [
        *["($u `+|-|*|&|^` $u)", "($u | $u)", f"($u `+|-|*|^` {NUMBER})", f"($u & {MASK})", f"($u `<<|>>` {SHIFT})"]
        * 2,
        f"($u | {MASK})",
        f"({NUMBER} - $u)",
        f"u(int($u) >> {SHIFT})",
        "u(int($u) >> ($u & 31))",
        "($u `<<|>>` ($u & 31))",
        f"u(({CAST})$u)",
        f"u(({CAST})($u >> {SHIFT}) `*|+|-` ll(({CAST})$u))",
        "(`~|0u - `$u)",
        "($u `/|%` `1|2|3|7|8|255|0x80000000u|-3u`)",
        "u(int($u) `/|%` `1|2|3|4|-2|-7|256|(-2147483647 - 1)`)",
        "($b ? $u : $u)",
        f"($b ? {NUMBER} : `0u|1u|-1u|$u`)",
        "(`|0u - `u($b))",
        "u(`min|max`(int($u), `int($u)|0|-1|255`))",
        f"`min|max`($u, {NUMBER})",
        "u(abs(int($u) >> 1))",
        f"u($w >> {LONG_SHIFT})",
        "u($w)",
        f"(($u >> {SHIFT} & 255) << {SHIFT} | $u & {MASK})",
        "__byte_perm($u, $u, `0x3210|0x0123|0x7654|0x4440|0x5410|0x7632|0x0000`)",
        "u(`__popc|__clz|__ffs`($u))",
        "__umulhi($u, $u)",
        "bits($f)",
        "u(`__float2int_rz|__float2int_rn|__float2uint_rd`(number($f)))",
    ],
    "w": [
        *["($w `+|-|*|&|^` $w)", "($w | $w)", f"($w `+|-|*|&|^` {WIDE})", "w($u)", "w(int($u))"] * 2,
        f"($w `<<|>>` {LONG_SHIFT})",
        f"w(ll($w) >> {LONG_SHIFT})",
        "($w `<<|>>` ($u & `31|63`))",
        f"(w($u) << {LONG_SHIFT} | $u)",
        f"(w(({CAST})$u) * w(({CAST})$u) + `0|$w`)",
        "(`~|0ull - `$w)",
        "($w `/|%` `2|3|10|0x100000000ull|0xffffffffull|-3ull`)",
        "w(ll($w) `/|%` `2|3|-4|4294967296|-10`)",
        "($b ? $w : `$w|0|1`)",
        "w(`min|max`(ll($w), `ll($w)|0ll`))",
        "`min|max`($w, $w)",
        "bits($d)",
    ],
    "f": [
        "($f `+|-|*` $f)",
        "($f `+|-|*|/` `0.0f|-0.0f|1.0f|-1.0f|2.0f|0.25f|3.0f`)",
        "(`-|fabsf|-fabsf|__saturatef|truncf`($f))",
        "fmaf(`|-`$f, `$f|1.0f|-1.0f`, `$f|0.0f|-0.0f`)",
        "(fminf(fmaxf($f, `0.0f|$f`), `1.0f|$f`) + 0.0f)",
        "($b ? $f : `$f|0.0f|1.0f`)",
        f"f(({CAST})$u)",
        "f(`$w|ll($w)|$d|$b`)",
        "number(__uint_as_float($u))",
    ],
    "d": ["($d `+|-|*|/` $d)", "d($f)", "d($f)", "(`-|fabs`($d))", "d(`$u|int($u)|ll($w)`)", "($b ? $d : 0.0)"],
    "b": [
        *[f"($u {RELATION} `$u|$u + 1`)", f"($u {RELATION} {NUMBER})", f"(int($u) {RELATION} int({NUMBER}))"] * 2,
        f"(int($u) {RELATION} int($u))",
        f"(({CAST})$u {RELATION} `|-`{SMALL})",
        f"(($u & {MASK}) `==|!=` `0|$u`)",
        f"($w {RELATION} $w)",
        f"($w {RELATION} {WIDE})",
        f"(ll($w) {RELATION} ll({WIDE}))",
        f"($f {RELATION} `$f|0|1`)",
        f"($d {RELATION} `$d|0|0.1`)",
        *["($b && $b)", "($b || $b)", "($b `==|!=|&` $b)", "!$b"],
    ],
}

# The operands of these are x and y, so that one appears several times.
PAIRS = [
    f"if (x {RELATION} y) @u += `x|int(x)` {RELATION} `y|int(y)`; else @u ^= 2 + (`y|int(y)` {RELATION} `x|int(x)`);",
    f"if (int(x) {RELATION} int(y) && $b) {{ FAR[1]++; if (int(y) {RELATION} int(x)) FAR[2] += y; }}",
    f"if (`x|int(x)` {RELATION} `|-`{SMALL}) {{ FAR[3]++; @u += `x|int(x)` {RELATION} `|-`{SMALL}; }}"
    f" else @u -= `x|int(x)` {RELATION} {SMALL};",
    f"@u += int(x) >= `|-`{SMALL} `&&|&|!=` int(x) {RELATION} {SMALL};",
    f"@u += x == {SMALL} || x == {SMALL} || x - {SMALL} < 3;",
    f"@u = `x|int(x)` {RELATION} `y|int(y)|0` ? `x|y|-x|x - y` : `x|y|-x|y - x|0`;",
    "@u = (x `+|-|^|&` y) `+|-|^|&` `x|y|~x|(x & y)|(y ^ x)`;",
    "@u = (x | y) `-|^|&` (`x|~x` `&|^` y);",
    "@u = x & y | ~x & $u;",
    "@u = (x ^ u(int(`x|y`) >> 31)) - u(int(x) >> `31|30`);",
    "@u = x << (y & 31) | `x|x|y` >> (`-y|32 - y|31 - y` & 31);",
    "y = y % 31 + 1; @u = (x << y) `+|^` (x >> 32 - y);",
    "y &= 31; @u = x >> y | (y ? x << 32 - y : 0);",
    "@u = x >> 24 | x >> 8 & 0xff00 | `x|y` << 8 & 0xff0000 | `x|y|u(short(y))` << `24|16`;",
    f"@u = (`x|u(int(x) >> 8)` >> {SHIFT} << {SHIFT}) `+|^|&` u(int(y << {SHIFT}) >> {SHIFT});",
    "w t = $w, v = `t|$w`; int n = `1|8|31|32|33|56`; @w = t << n | v >> 64 - n;",
    "w t = w(x) `+|-|*` y; @u = u(t) `+|^` u(t >> 32);",
    "w t = $w, v = t + $w; @w = v; @u += v < t;",
    "y |= 1; @u = x / y * y + x % y + x / y;",
    f"f t = $f, v = $f; @f = (t {RELATION} `v|0` ? `t|v|-t` : `t|v|-t|0`);",
    "switch (`x % 9|x|int(x) % 8|byte(x)|w(x) - 2`) { case 0: y = #; break; case 1: y = 255; break;"
    " case 2: case 4: y = -#; break; case 3: y = `#|y|x`; break; case `5|6|32`: y = #00; break;"
    " case `7|127`: y = 0; `break;|` default: `y = #;|;` } @u += y;",
    "if ($b) { FAR[1] = x; `FAR|NEAR`[`2|y % 4`] = y; } else { FAR[`1|2`] = y; `FAR[2]|NEAR[y % 4]` = x * 3; }",
    "if ($b) { `;|NEAR[1]++;` @u = FAR[y % 4] + x * y; } else { `;|NEAR[y % 4] = x;` @u = FAR[y % 4] - x * y; }",
    "if ($b) { if ($b) OWN = x; else OWN = y; `;|FAR[0] = OWN;` } else OWN += #;",
    "for (int k = x % 4, end = y % 40; k < end; k++) @u += WORDS[k] `*|^|>> k % 8 ^` k;",
]
STATEMENTS = [
    *["@u `=|+=|^=` $u;", "FAR[#] += $u;", "NEAR[#] = NEAR[#] * 2 + $b;"] * 4,
    *["@w `=|+=|^=` $w;", "((w *)FAR)[`5|6|7`] += $w;", "@f = $f;", "@d = $d;", "@b = $b;"] * 2,
    *(f"{{ u x = $u, y = $u; {text} }}" for text in PAIRS),
]
LITERALS = {kind: operators.LITERALS[kind] for kind in EXPRESSIONS}
VARIABLES = {
    "u": (1, "edge({0})"),
    "w": (3, "wide_edge({0})"),
    "f": (3, "int(edge({0})) / 4.0f"),
    "d": (8, "int(edge({0})) / 4.0"),
    "b": (8, "{0} & 16"),
}

DIALECT = Dialect(
    "r",
    ["-fmad=false"],
    PRELUDE,
    EXPRESSIONS,
    LITERALS,
    VARIABLES,
    STATEMENTS,
    STATEMENTS,
    hashed=operators.HASHED,
    sizes=(2, 3, 4),
    functions=(0,),
    depth=2,
)
